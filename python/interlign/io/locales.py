"""The languages that URLs, file names and tags claim, with their regional variants."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import pycld2

from interlign.io.languages import language_code

_NAMES = {
    name.lower(): language_code({"iw": "he", "jw": "jv"}.get(code, code))
    for name, code in pycld2.LANGUAGES
    if len(code) == 2 and code not in ("un", "xx") and name.isalpha()
}
_CODES = {*_NAMES.values(), "nb", "nn"}
_SCRIPTS = {"cn": "hans", "sg": "hans", "tw": "hant", "hk": "hant", "mo": "hant"}

_TAG = r"(?P<tag>[a-z]{2,12}(?:[-_@](?:[a-z]{2}|han[st]|latn|latin|cyrl|419))?)"
_PLACES = [
    re.compile(pattern)
    for pattern in (
        rf"[?&](?:lang|language|locale|hl|lng)={_TAG}(?=&|$)",
        rf"(?<![^/]){_TAG}(?=/|$)",
        rf"(?<=//){_TAG}(?=\.[^/.]+\.)",
        # guide.de.html, guide.html.de, guide_de-AT.pdf; then de-guide.pdf.
        rf"(?<=[._ (-])(?={_TAG}\)?(?:\.\w+){{0,2}}$)",
        r"(?<![^/])(?P<tag>[a-z]{2})(?=[._ -][^/]*$)",
        # manual-de/a.html, but neither a host nor a slug such as /how-to-do-it/.
        r"(?<=[_ -])(?P<tag>[a-z]{2})(?=/[^/]+\.\w+$)",
    )
]


class Locale(NamedTuple):
    code: str
    variant: str = ""
    """A region or a script, in lower case."""


@lru_cache(1024)
def locale_of(tag: str) -> Locale:
    """For `pt-BR`, `zh_TW` or `German`. `eng_Latn` has no variant, since that says nothing more."""
    code, (base, *rest) = language_code(tag), re.split("[-_@]", tag.strip().lower())
    variant = rest[0] if rest else ""
    if code == "zh":
        variant = _SCRIPTS.get(variant, variant)
    elif len(base) == 3 and len(variant) == 4:
        variant = ""
    return Locale("no" if code == "nb" else code, variant)


def spellings(code: str) -> list[str]:
    """How a URL may name a language, in lower case."""
    return [code, *(name for name, own in _NAMES.items() if own == code)]


def url_locales(url: str, rare_codes: frozenset[str]) -> Iterator[tuple[Locale, str]]:
    """Each part that could name a language, likeliest first, and the URL without that part.

    Of codes with three letters, only `rare_codes` count: most short words are some language's.
    """
    url = url.lower()
    for pattern in _PLACES:
        for match in pattern.finditer(url):
            tag, (start, end) = match["tag"], match.span("tag")
            base = re.split("[-_@]", tag)[0]
            if base in _CODES or base in _NAMES or base in rare_codes:
                yield locale_of(_NAMES.get(base, base) + tag[len(base) :]), url[:start] + url[end:]
