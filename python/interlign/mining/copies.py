"""Pages that only stand in for another: untranslated fallbacks, other editions and error pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import filterfalse

import numpy as np
from numpy.typing import NDArray

from interlign.execution.threads import check_abandoned
from interlign.io.languages import UNKNOWN
from interlign.io.locales import Locale
from interlign.mining.site import Site, chosen_lines
from interlign.text.languages import confusable, identify

_PROBES, _MOST_RIVALS = 3, 6
_MOST_HOLDERS = 200  # A line on more pages belongs to the template.
_LEAST_OVERLAP = 0.5
_LEAST_MENU_PAGES, _LEAST_MENU_LINES, _MENU_BYTES = 4, 2, 100
_SAMPLED_PAGES, _RARE = 1000, 2
_ERROR_PAGES, _ERROR_CHARACTERS = 5, 1000

_WORD = re.compile(r"[^\W\d_]+")


class Fallbacks:
    """Finds pages that repeat another of their language, but are of another language's edition.

    Left in, they would take the original's translation. A page without an original stays.
    """

    def __init__(self, site: Site, code: str, among: Sequence[int]) -> None:
        self._site, self._code, self._among = site, code, among
        self._counts, self._marks = site.holders.lengths, np.zeros(len(site.holders), bool)
        self._prose = lru_cache(1024)(lambda k: (n := site.numbers(site.pages[k].telling))[n >= 0])

    def __iter__(self) -> Iterator[int]:
        site, standing = self._site, np.zeros(len(self._site.pages), bool)
        standing[self._among] = True
        beaten: Counter[int] = Counter()
        doubtful = [k for k in self._among if self._claim(site.pages[k].addressed) < 1]
        compare = cache(self._compare)
        # By the second pass, the originals are known by the copies that they have beaten.
        for page in (k for again in (0, 1) if beaten or not again for k in doubtful if standing[k]):
            check_abandoned()
            shared = {k: n for k, n in self._rivals(page).items() if standing[k] and k != page}
            for other in sorted(shared, key=lambda k: (-beaten[k], -shared[k], k))[:_MOST_RIVALS]:
                if not standing[page]:
                    break
                if verdict := compare(*(pair := sorted((page, other)))):
                    original, copy = pair[::verdict]
                    if self._claim(site.pages[copy].addressed) < 1:
                        beaten[original] += 1
                        standing[copy] = False
                        yield copy

    def _rivals(self, page: int) -> dict[int, int]:
        """The pages that hold most of the longest lines which this one shares, and how many."""
        lines = self._prose(page)
        lines = lines[(self._counts[lines] > 1) & (self._counts[lines] <= _MOST_HOLDERS)]
        longest = lines[np.argsort(-self._site.sizes[lines], kind="stable")[:_PROBES]]
        shared = Counter(self._site.holders.select(longest).ids.tolist())
        return {k: count for k, count in shared.items() if 2 * count >= len(longest)}

    def _compare(self, page: int, other: int) -> int:
        """1 if `other` is a fallback of `page`, -1 for the reverse, else 0."""
        one, two, sizes = self._prose(page), self._prose(other), self._site.sizes
        size = max(sizes[one].sum(), sizes[two].sum())
        if sizes[one[self._held(one, two)]].sum() < _LEAST_OVERLAP * size:
            return 0
        for own, rival in zip(self._signs(page, other), self._signs(other, page), strict=True):
            if (own < 0) != (rival < 0):
                return 1 if rival < 0 else -1
        return int((self._hint(page, other) - self._hint(other, page)) / 2)

    def _signs(self, k: int, other: int) -> Iterator[int]:
        """1 for being in our language, -1 for another and 0 for neither; the surest sign first.

        They are its URL, its declaration, and the menus and the words that the other page lacks.
        """
        site, page = self._site, self._site.pages[k]
        yield from map(self._claim, (page.addressed, page.declared))
        lines = site.lines_in(k)
        alone = ~self._held(lines, site.lines_in(other))
        menus = (
            alone & (self._counts[lines] >= _LEAST_MENU_PAGES) & (site.sizes[lines] < _MENU_BYTES)
        )
        enough = menus.sum() >= _LEAST_MENU_LINES
        yield self._sign(chosen_lines(page.text, menus), guess=True) if enough else 0
        yield self._sign(" ".join(self._own_words(k, other)), guess=False)

    def _hint(self, k: int, other: int) -> int:
        """A weak sign, for as little as a title: it counts only against its opposite."""
        words = self._own_words(k, other)
        usual = sum(len(word) for word in words if self._word_counts[word.lower()] > _RARE)
        if 2 * usual > sum(map(len, words)):
            return 1
        return min(self._sign(" ".join(words), guess=True), 0)

    def _own_words(self, k: int, other: int) -> list[str]:
        site = self._site
        lines = site.lines_in(k), site.lines_in(other)
        own, rest = (
            _WORD.findall(chosen_lines(site.pages[page].text, ~self._held(*both)))
            for page, both in ((k, lines), (other, lines[::-1]))
        )
        return list(filterfalse(set(rest).__contains__, own))

    @cached_property
    def _word_counts(self) -> Counter[str]:
        """How often each word stands in the distinct lines of a sample of the pages."""
        pages = self._among[:: len(self._among) // _SAMPLED_PAGES + 1]
        lines = {line for k in pages for line in self._site.pages[k].text[:5000].split("\n")}
        return Counter(_WORD.findall(" ".join(lines).lower()))

    def _claim(self, claim: Locale | None) -> int:
        return 0 if claim is None else 1 if confusable(claim.code, self._code) else -1

    def _sign(self, text: str, guess: bool) -> int:
        found = identify([text], best_effort=guess)
        if found.codes[0, 0] == UNKNOWN or not (guess or found.reliable[0]):
            return 0
        return 1 if 2 * found.share_of(self._code)[0] > found.shares.sum() else -1

    def _held(self, lines: NDArray[np.integer], others: NDArray[np.integer]) -> NDArray[np.bool_]:
        """np.isin, without its sorting."""
        self._marks[others] = True
        found, self._marks[others] = self._marks[lines], False
        return found


def other_editions(
    site: Site, codes: Sequence[str], among: Sequence[int], asked: Locale
) -> Iterator[int]:
    """Of `/en-us/a` and `/en-gb/a` one is kept: that of the variant asked for, else the larger."""
    editions, by_stem = Counter(site.pages[k].addressed for k in among), defaultdict(list)
    for k in among:
        if (locale := site.pages[k].addressed) and locale.code == codes[k]:
            rank = locale.variant != asked.variant, -editions[locale], locale
            by_stem[site.pages[k].stem].append((rank, k))
    for pages in by_stem.values():
        best = min(pages)[0]
        yield from (k for rank, k in pages if rank != best)


def error_pages(site: Site, among: Sequence[int]) -> Iterator[int]:
    """All but one of the many addresses of one short text, as servers answer for missing pages."""
    by_text = defaultdict(list)
    for k in among:
        if (page := site.pages[k]).url and len(page.text) < _ERROR_CHARACTERS:
            by_text[page.text].append(k)
    for pages in by_text.values():
        if len(pages) >= _ERROR_PAGES:
            yield from pages[1:]
