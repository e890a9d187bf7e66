import random
from itertools import accumulate

import pytest

ALPHABETS = {
    "latin": "abcdefghijklmnopqrstuvwxyz",
    "greek": "αβγδεζηθικλμνξπρστυφχψω",
    "arabic": "بتثجحخدذرزسشصضطظعغفقكلمنهوي",
    "tamil": [consonant + vowel for consonant in "கசடதபறமயரல" for vowel in ("", "ா", "ி")],
    "han": [chr(code) for code in range(0x4E00, 0x5600)],
    "thai": [consonant + vowel for consonant in "กขคงจชดตทนบปพมยรลวสห" for vowel in ("", "ิ")],
}


class Languages:
    """Two made-up languages whose words translate one to one and sound nothing alike."""

    def __init__(self, script="greek", size=1500):
        self.rng = random.Random(0)
        self.space = "" if script in ("han", "thai") else " "
        self.entries = list(zip(self._words("latin", size), self._words(script, size), strict=True))
        self.dictionary = self.entries[::2]
        self._weights = list(accumulate(1 / (rank + 5) for rank in range(size)))

    def _words(self, script, size):
        length = {"han": 2, "tamil": 3}.get(script, 5)
        words = ("".join(self.rng.choices(ALPHABETS[script], k=length)) for _ in range(2 * size))
        return list(dict.fromkeys(words))[:size]

    def sentences(self, count):
        """Source and target lists. A target drops a word now and then."""
        source, target = [], []
        for _ in range(count):
            size = self.rng.randint(7, 25)
            entries = self.rng.choices(self.entries, cum_weights=self._weights, k=size)
            source.append(" ".join(word for word, _ in entries) + ".")
            target.append(self.space.join(w for _, w in entries if self.rng.random() > 0.05) + ".")
        return source, target


@pytest.fixture
def make_languages():
    return Languages


@pytest.fixture
def made_up():
    return Languages()
