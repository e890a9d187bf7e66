"""What every extractor gives."""

from collections.abc import Iterable
from typing import NamedTuple

from interlign._core.html import unwrapped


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
