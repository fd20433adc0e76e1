"""The report: one page with its style inside it, no script, and nothing to fetch."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined


def render_report(helpers: Mapping[str, Callable[..., Any]], **facts: object) -> Iterator[str]:
    """`helpers` become the template's filters."""
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(helpers, n="{:,}".format, sentence=lambda text: text[:1].upper() + text[1:])
    return environment.get_template("report.html").generate(facts)
