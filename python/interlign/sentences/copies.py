"""Untranslated copies: sentences that stand unchanged on the other language's side."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from interlign.sentences.store import Store
from interlign.text.words import from_lines, normalise, split, word_widths

# Formulas, identifiers and addresses, whose words are in no language.
_CODE = re.compile(r"(?<![!-~])(?=[!-~]*(?:[_=@]|://))[!-~]+")
# Names seldom have this many words.
_PROSE = 5
# A name is about as common on both sides. A word that is this much commoner on one gets translated.
_ONE_SIDED = 2.0


def find_copies(stores: Sequence[Store], texts: Sequence[list[str]]) -> NDArray[np.bool_]:
    """Mark the pairs of texts that repeat words which a translation would have changed."""
    bare = [[text.replace(" ", "") for text in side] for side in texts]
    # A merge can join a copy to a translated heading, so one side may only contain the other.
    rows = [row for row, (a, b) in enumerate(zip(*bare, strict=True)) if a in b or b in a]
    copies = np.zeros(len(texts[0]), bool)
    if not rows:
        return copies
    cut = split([_CODE.sub(" ", min(texts[0][row], texts[1][row], key=len)) for row in rows])
    words = normalise(cut.strings)
    # Numbers, cell names and the letters of a formula are the same in every language.
    spelled = [len(word.encode()) > 1 and not re.search(r"\d", word) for word in from_lines(words)]
    sizes = np.array(spelled, bool) * word_widths(words) / 2  # A Han character is half a word.
    rates = [store.word_rates(words) for store in stores]
    one_sided = sizes * (np.maximum(*rates) > _ONE_SIDED * np.minimum(*rates))
    equal = np.array([bare[0][row] == bare[1][row] for row in rows])
    copies[rows] = (cut.texts.sums(sizes) >= _PROSE) | (equal & (cut.texts.sums(one_sided) > 0))
    return copies
