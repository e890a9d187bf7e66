"""The pages of one site, with an index of the sentences that they share."""

from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from interlign._core import text as core
from interlign.execution.threads import check_abandoned
from interlign.io.locales import Locale
from interlign.ragged import Ragged

_LEAST_PROSE = 200


@dataclass
class SitePage:
    id: str
    text: str
    prose: str
    url: str | None
    declared: Locale | None
    addressed: Locale | None = None
    """The language that its URL names."""
    stem: str | None = None
    """Its URL without that."""
    plain_language: str | None = None
    """The language of most of its text, if there is one."""

    @property
    def telling(self) -> str:
        """Its prose, since menus are translated around any text; or all, if there is little."""
        return self.prose if len(self.prose) >= _LEAST_PROSE else self.text


def lines_of(text: str) -> bytes:
    """Roughly a sentence a line. The cuts need only be the same in a page and in its copies."""
    return text.encode(errors="replace").replace(b". ", b".\n") + b"\n"


class Site:
    def __init__(self, pages: list[SitePage]) -> None:
        self.pages = pages
        hashes, sizes = [], []
        for page in pages:
            check_abandoned()
            lines = lines_of(page.text)
            hashes.append(core.hash_lines(lines))
            ends = np.flatnonzero(np.frombuffer(lines, np.uint8) == ord("\n"))
            sizes.append(np.diff(ends, prepend=-1).astype(np.int32))
        self._hashes, numbers = np.unique(np.concatenate(hashes), return_inverse=True)
        self.lines = Ragged.of_lengths(numbers.astype(np.int32), np.array([*map(len, hashes)]))
        """The numbers of each page's lines."""
        self.sizes = np.zeros(len(self._hashes), np.int32)
        """The bytes in each distinct line."""
        self.sizes[numbers] = np.concatenate(sizes)

    def lines_in(self, page: int) -> NDArray[np.int32]:
        return self.lines.ids[self.lines.offsets[page] : self.lines.offsets[page + 1]]

    @cached_property
    def holders(self) -> Ragged:
        """The pages that hold each line, ascending."""
        pages = np.repeat(np.arange(len(self.pages)), self.lines.lengths)
        both = np.sort(self.lines.ids.astype(np.int64) << 32 | pages)
        both = both[np.diff(both, prepend=-1) > 0]
        return Ragged.of_lengths(both.astype(np.int32), np.bincount(both >> 32))

    def highest(self, values: NDArray[np.float32]) -> NDArray[np.float32]:
        """For each line, the highest of the values of the pages that hold it."""
        return np.maximum.reduceat(values[self.holders.ids], self.holders.offsets[:-1])

    def numbers(self, text: str) -> NDArray[np.intp]:
        """Those of a text's lines; -1 for a line that no page has."""
        hashes = core.hash_lines(lines_of(text))
        places = self._hashes.searchsorted(hashes).clip(max=len(self._hashes) - 1)
        return np.where(self._hashes[places] == hashes, places, -1)


def chosen_lines(text: str, chosen: NDArray[np.bool_]) -> str:
    return b"\n".join(compress(lines_of(text).split(b"\n"), chosen.tolist())).decode()
