"""Markdown, by way of the HTML that a CommonMark parser makes of it."""

import re

from interlign.io.extract.html import html_page
from interlign.io.extract.page import Page

# YAML or TOML: after any comments, a key. Otherwise the dashes are a rule.
_FRONT_MATTER = re.compile(
    r"(---|\+\+\+) *+\n((?:#[^\n]*+\n| *+\n)*+[\"']?\w[\w .-]*+[\"']?[:=].{0,50000}?\n)"
    r"(?:\1|\.\.\.) *+$",
    re.DOTALL | re.MULTILINE,
)
_TITLE = re.compile(r"""^title *+[:=] *+["']?+(?![>|])(.*?)["']?$""", re.MULTILINE)
_IMAGE = re.compile(r'<img src="[^"]*+" alt="([^"]*+)"[^<>]*+>')


def markdown_page(content: str) -> Page:
    """Of the front matter, only the title is text. An image stands for its description."""
    from pyromark import Options, html

    if front := _FRONT_MATTER.match(content):
        content = "".join(f"# {t}\n\n" for t in _TITLE.findall(front[2])) + content[front.end() :]
    options = Options.ENABLE_TABLES | Options.ENABLE_STRIKETHROUGH | Options.ENABLE_TASKLISTS
    return html_page(_IMAGE.sub(r"\1", html(content, options=options)))
