"""What every extractor gives."""

import re
from collections.abc import Iterable
from typing import NamedTuple

# Scripts that put no space between words. Korean does.
_UNSPACED = "\u2e80-\u312f\u3190-\u9fff\uf900-\ufaff\uff00-\uff9f\U00020000-\U0003ffff"
_WRAP_IN_WORD = re.compile(
    rf"\n(?:(?<=[{_UNSPACED}]\n)|(?<=[{_UNSPACED}] \n))\s*+(?=[{_UNSPACED}])"
)


class Page(NamedTuple):
    text: str
    """A paragraph a line."""
    prose: str
    """The text without code and navigation."""
    language: str | None = None
    alternates: tuple[tuple[str, str], ...] = ()
    """The `hreflang` and `href` of each link to a translation."""

    @classmethod
    def of(cls, paragraphs: Iterable[str]) -> "Page":
        text = "\n".join(filter(None, map(unwrapped, paragraphs)))
        return cls(text, text)


def unwrapped(paragraph: str) -> str:
    """On one line. A line break in Chinese or Japanese is no space (CSS Text 3, section 4.1.3)."""
    if not paragraph.isascii():
        paragraph = paragraph.replace("\xad", "")
        if "\n" in paragraph:
            paragraph = _WRAP_IN_WORD.sub("\0", paragraph).replace(" \0", "").replace("\0", "")
    return " ".join(paragraph.split())
