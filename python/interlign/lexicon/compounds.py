"""Compounds that no word list holds, as the listed stems that they are made of."""

import numpy as np
from numpy.typing import NDArray

from interlign._core import text as core
from interlign.ragged import Ragged
from interlign.text.words import code_points

_SHORTEST_PART, _LONGEST_JOINT, _LONGEST_COMPOUND = 4, 2, 32


def compound_parts(stems: bytes, wanted: NDArray[np.bool_], listed: core.StringTable) -> Ragged:
    """For each wanted line, none or two listed stems: the longest end, and a start before it.

    At most two letters, such as the s of `Arbeitszeit`, may lie between the two.
    """
    points = code_points(stems.decode()).view(np.int32)
    ends = np.flatnonzero(points == ord("\n"))
    lengths = np.diff(ends, prepend=-1) - 1
    starts, found = ends - lengths, np.full((len(ends), 2), -1, np.int32)

    def find(first: NDArray[np.int64], last: NDArray[np.int64]) -> NDArray[np.int32]:
        letters = core.gather(points, first, last - first + 1)
        letters[np.cumsum(last - first + 1) - 1] = ord("\n")
        return listed.find(letters.astype("<u4").tobytes().decode("utf-32-le").encode())

    rows = np.flatnonzero(wanted & (lengths <= _LONGEST_COMPOUND))
    for cut in range(_SHORTEST_PART, _LONGEST_COMPOUND):
        rows = rows[(lengths[rows] >= cut + _SHORTEST_PART) & (found[rows, 0] < 0)]
        if not len(rows):
            break
        heads = find(starts[rows] + cut, ends[rows])
        headed, heads = rows[heads >= 0], heads[heads >= 0]
        for size in range(max(cut - _LONGEST_JOINT, _SHORTEST_PART), cut + 1):
            modifiers = find(starts[headed], starts[headed] + size)
            found[headed[modifiers >= 0]] = np.stack([modifiers, heads], axis=1)[modifiers >= 0]
    return Ragged.of_lengths(found[found >= 0], 2 * (found[:, 0] >= 0))
