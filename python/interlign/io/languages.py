"""Language codes as users and files spell them."""

import re
from collections.abc import Sequence
from functools import lru_cache

import pycld2

from interlign.errors import InputError

UNKNOWN = "und"

# Codes that need no look-up; importing langcodes takes 40 ms.
_PLAIN = {code for _, code in pycld2.LANGUAGES if len(code) == 2} - {"iw", "jw", "un", "xx"}
_PLAIN |= {"he", "jv", "nb"}


@lru_cache(maxsize=1024)
def _look_up(name: str) -> str | None:
    base = re.split("[-_]", name := name.strip().lower())[0]
    if base in _PLAIN or base == UNKNOWN:
        return base
    import langcodes

    try:
        is_code = base.isalpha() and len(base) <= 3 and langcodes.tag_is_valid(base)
        language = langcodes.get(base) if is_code else langcodes.find(name[:80])
    except (LookupError, ValueError):
        return None
    code = language.prefer_macrolanguage().language
    return "tl" if code == "fil" else code


def language_code(name: str) -> str:
    """The shortest code for `en-GB`, `eng_Latn` or `English`; an unknown name, in lower case."""
    return _look_up(name) or re.split("[-_]", name.strip().lower())[0]


def checked_language(name: object) -> str:
    """The code of a language that the user named."""
    if not isinstance(name, str) or (code := _look_up(name)) is None:
        raise InputError(
            f"{name!r:.80} is not a language; give a code such as de or deu, a name such as "
            "German, or und for a language without a code"
        )
    return code


def language_pair(names: Sequence[str] | None) -> tuple[str, str] | None:
    """The codes for a `languages` option."""
    if names is None:
        return None
    if isinstance(names, str) or len(names) != 2:
        raise InputError(f"languages must be two codes, such as ('en', 'de'), not {names!r}")
    return checked_language(names[0]), checked_language(names[1])


def is_language(name: str) -> bool:
    """Whether a column's name is that of a widely written language.

    Most short words are the code of some language: `src` is Sardinian and `in` Indonesian.
    """
    match = re.fullmatch(r"([^\W\d_]+)([-_][A-Za-z]{2,4})?", name.lower())
    if not match or len(match[1]) <= 2:
        return bool(match and match[1] in _PLAIN)
    code = _look_up(name)
    return code in _PLAIN and match[1] not in ("src", "als", "min")
