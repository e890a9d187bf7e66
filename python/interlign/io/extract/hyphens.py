"""Words that were broken at the end of a line."""

import re
from collections import Counter

_BROKEN = re.compile(r"(?<!\w)(\w++)[-\xad‐]\n[ \t]*+(?=(\w++))")
_WORD = re.compile(r"\w++")
_COMPOUND = re.compile(r"(?<!\w)(?=(\w++-\w++))")
# In "pre- and postwar", the hyphen stands for the rest of a word.
_CONJUNCTIONS = ("and", "or", "und", "oder", "bzw", "och", "og", "eller")


def dehyphenated(text: str) -> str:
    """The hyphen stays where the rest of the text has it, or if no word could be broken so."""
    if not _BROKEN.search(text):
        return text
    whole = _BROKEN.sub("\0_", text).lower()
    counts = Counter(_WORD.findall(whole)) + Counter(_COMPOUND.findall(whole))

    def mended(match: re.Match[str]) -> str:
        head, tail = match.groups()
        joined, hyphenated = counts[(head + tail).lower()], counts[f"{head}-{tail}".lower()]
        if joined != hyphenated:
            return head + "-" * (hyphenated > joined)
        if tail in _CONJUNCTIONS:
            return head + "- "
        is_compound = (
            head[-1].isdigit() or tail[0].isdigit() or head[-1].isupper() != tail[0].isupper()
        )
        return head + "-" * is_compound

    return _BROKEN.sub(mended, text)
