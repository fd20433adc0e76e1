"""The HTML report, read without a browser."""

import html
import re


def report(archive):
    return archive.run("status", "--html", "-").stdout


def commands_in_report(archive):
    return [
        html.unescape(line) for line in re.findall(r'<code class="command">(.*?)</code>', report(archive))
    ]
