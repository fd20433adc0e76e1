"""Text formats that spell some characters otherwise than a reader sees them: XML, JSON and calendars."""

import html
import json
import re
from contextlib import suppress

_JSON_START = re.compile(r'\s*[\[{][\s\[{]*"')
_JSON_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*+"')
_CALENDAR_START = re.compile(r"\s*BEGIN:(VCALENDAR|VCARD)\b", re.IGNORECASE)


def unescaped(text: str) -> str:
    """Undo the escapes of XML, JSON or a calendar, if the text starts like one."""
    if text.lstrip().startswith("<"):
        return html.unescape(text)
    if _JSON_START.match(text):
        return _JSON_STRING.sub(_json_string, text)
    if _CALENDAR_START.match(text):
        unfolded = re.sub(r"\r?\n[ \t]", "", text)
        return re.sub(r"\\([nN,;\\])", lambda match: "\n" if match[1] in "nN" else match[1], unfolded)
    return text


def _json_string(match: re.Match[str]) -> str:
    with suppress(ValueError):
        if "\\" in match[0]:
            return '"' + str(json.loads(match[0])).encode(errors="replace").decode() + '"'
    return match[0]
