"""Terms for how a word sounds, which names and loanwords keep from script to script."""

import re

import numpy as np
import regex
from anyascii import anyascii
from numpy.typing import NDArray

from interlign.ragged import Ragged
from interlign.text.words import code_points

# Each string is a class of letters that transliteration confuses. Other letters are dropped.
_SPELLED = ["a", "e", "iy", "o", "u", "bp", "f", "vw", "kgqc", "dt", "sz", "j", "l", "r", "m", "n"]
_SKELETON = ["bpf", "vw", "kgqc", "dt", "szj", "lr", "m", "n"]
_GRAMS = [(_SPELLED, 4), (_SKELETON, 3), (_SKELETON, 4), (_SKELETON, 5)]
_RESPELLINGS = [(rb"ph", b"f"), (rb"x", b"ks"), (rb"c(?=[eiyh])", b"s"), (rb"eu", b"")]
# Their transliteration says little about the sound of a foreign name.
_UNSOUNDED = regex.compile(r"[\p{Han}\p{Hiragana}]")

_OTHER_SCRIPTS = 0x370

SOUND_TERMS = sum((len(classes) + 1) ** size for classes, size in _GRAMS)


def transliterate(words: bytes) -> bytes:
    """Each line in lower-case ASCII."""
    text = words.decode()
    present = np.flatnonzero(np.bincount(code_points(text))).tolist()
    return text.translate({point: _latin(point) for point in present}).encode()


def _latin(point: int) -> str:
    latin = anyascii(chr(point)).lower()
    # The c of other scripts is never a k.
    return "ch" if latin == "c" and point >= _OTHER_SCRIPTS else latin


def sound_terms(words: bytes) -> Ragged:
    """For each line's word, the n-grams of its spelling and of its consonant skeleton."""
    spelled = transliterate(_UNSOUNDED.sub("", words.decode()).encode())
    for pattern, replacement in _RESPELLINGS:
        spelled = re.sub(pattern, replacement, spelled)
    letters = np.frombuffer(b"\n" + spelled, np.uint8)

    owners, terms, first_term = [], [], 0
    for classes, size in _GRAMS:
        owner, gram = _grams(letters, classes, size)
        owners.append(owner)
        terms.append(gram + first_term)
        first_term += (len(classes) + 1) ** size
    owner = np.concatenate(owners)
    order = np.argsort(owner, kind="stable")
    lengths = np.bincount(owner, minlength=words.count(b"\n"))
    return Ragged.of_lengths(np.concatenate(terms)[order].astype(np.int32), lengths)


def _grams(
    letters: NDArray[np.uint8], classes: list[str], size: int
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """The word and the number of each n-gram. The start of a word counts as a letter, 0."""
    class_of = np.full(256, -1, np.int32)
    class_of[ord("\n")] = 0
    for number, members in enumerate(classes, 1):
        class_of[list(members.encode())] = number
    codes = class_of[letters]
    codes = codes[(codes == 0) | ((codes > 0) & (codes != np.roll(codes, 1)))]

    count = max(len(codes) - size + 1, 0)
    gram, inside = codes[:count], np.ones(count, bool)
    for shift in range(1, size):
        following = codes[shift : shift + count]
        gram = gram * (len(classes) + 1) + following
        inside &= following > 0
    owner = np.cumsum(codes[:count] == 0, dtype=np.int32) - 1
    return owner[inside], gram[inside]
