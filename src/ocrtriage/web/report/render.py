"""The report: one page with its style inside it, no script, and nothing to fetch."""

import re
import time
from collections.abc import Iterator

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from ocrtriage import wording

_LETTER = "[\u0590-\u08ff\u200f\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
_RIGHT_TO_LEFT = re.compile(rf"({_LETTER}(?:[^/\\,:\nA-Za-z]*{_LETTER})?)")


def render_report(**facts: object) -> Iterator[str]:
    """Yield the HTML of `report.html` in pieces, with `facts` as the template's variables."""
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        n="{:,}".format,
        sentence=lambda text: text[:1].upper() + text[1:],
        percent=wording.percent,
        duration=wording.duration,
        when=lambda seconds: time.strftime("%Y-%m-%d %H:%M %Z", time.localtime(seconds)),
        in_order=in_order,
        in_order_as_text=lambda text: _RIGHT_TO_LEFT.sub("\u2068\\g<0>\u2069", text),
    )
    return environment.get_template("report.html").generate(facts)


def in_order(text: str) -> Markup:
    """Mark up a path or a command so that its parts stay in order, though some run from right to left.

    Elements do this, since control characters would be copied along with the text.
    """
    parts = enumerate(_RIGHT_TO_LEFT.split(text))
    return Markup().join(Markup("<bdi>%s</bdi>") % part if index % 2 else part for index, part in parts)
