"""Words that were broken at the end of a line."""

import re
from collections import Counter

_BROKEN = re.compile(r"(?<!\w)(\w++)[-\xad‐]\n[ \t]*+(?=(\w++))")
_WORD = re.compile(r"\w++")
_COMPOUND = re.compile(r"(?<!\w)(?=(\w++-\w++))")
# In "pre- and postwar", the hyphen stands for the rest of a word.
_CONJUNCTIONS = ("and", "or", "und", "oder", "bzw", "och", "og", "eller")
_LEAST_COMPOUNDS = 2


def dehyphenated(text: str) -> str:
    """The hyphen stays where the rest of the text has it, or if no word could be broken so."""
    if not (broken := _BROKEN.findall(text)):
        return text
    whole = _BROKEN.sub("\0_", text).lower()
    counts = Counter(_WORD.findall(whole)) + Counter(_COMPOUND.findall(whole))

    def lead_of_hyphen(head: str, tail: str) -> int:
        return counts[f"{head}-{tail}".lower()] - counts[(head + tail).lower()]

    # By default, word processors break a line only at a hyphen that is there already.
    leads = [lead_of_hyphen(*parts) for parts in broken]
    keeps_words_whole = min(leads) >= 0 and sum(lead > 0 for lead in leads) >= _LEAST_COMPOUNDS

    def mended(match: re.Match[str]) -> str:
        head, tail = match.groups()
        if lead := lead_of_hyphen(head, tail):
            return head + "-" * (lead > 0)
        if tail in _CONJUNCTIONS:
            return head + "- "
        has_digit = head[-1].isdigit() or tail[0].isdigit()
        changes_case = head[-1].isupper() != tail[0].isupper() or tail.istitle()
        return head + "-" * (has_digit or changes_case or keeps_words_whole)

    return _BROKEN.sub(mended, text)
