"""Pages that only stand in for another: fallbacks, other editions and formats, and error pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache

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
_LEAST_MENU_PAGES, _LEAST_MENU_LINES, _MENU_BYTES = 4, 3, 100
_NEW_CHARACTERS = 200  # With so much of its own in our language, a page is no copy.
_ABROAD = 0.15  # With this share of its pages in other languages, a line belongs to none.
_LEAST_SHARE = 0.3
_SAMPLED_PAGES, _RARE = 1000, 2
_ERROR_PAGES, _ERROR_CHARACTERS = 5, 1000

_WORD, _LATIN = re.compile(r"[^\W\d_]+"), re.compile("[a-z]")
_UNIT = re.compile(r"[\u0e00-\u0eff\u2e80-\u9fff]|[^\W\u0e00-\u0eff\u2e80-\u9fff]+")
# Those whose paragraphs are surest come first.
_FORMATS = ("html", "htm", "xhtml", "docx", "odt", "epub", "md", "rtf", "pdf", "txt")


class Fallbacks:
    """Finds pages that repeat another of their language, but are of another language's edition.

    Left in, they would take the original's translation. A page without an original stays.
    """

    def __init__(self, site: Site, code: str, among: Sequence[int], codes: set[str]) -> None:
        """`among` are the pages in the language `code`, and `codes` all the site's languages."""
        self._others = {other for other in codes - {UNKNOWN} if not confusable(other, code)}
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
        first, second = self._site.pages[page], self._site.pages[other]
        for claims in ((first.addressed, second.addressed), (first.declared, second.declared)):
            own, rival = (self._claim(claim) < 0 for claim in claims)
            if own != rival:
                return rival - own
        mine, theirs = self._own_words(page, other), self._own_words(other, page)
        both = identify([" ".join(mine), " ".join(theirs)])
        if both.reliable.all() and both.codes[0, 0] == both.codes[1, 0]:
            return 0  # They are versions, as of a translation with different parts left undone.
        own = self._looks_foreign(page, other, mine, theirs)
        return self._looks_foreign(other, page, theirs, mine) - own

    def _looks_foreign(self, page: int, other: int, words: list[str], theirs: list[str]) -> bool:
        """Whether what the other page lacks is in another language: text, menus or just a title."""
        found = identify([text := " ".join(words)])
        if found.share_of(self._code)[0] > min(0.5, _NEW_CHARACTERS / max(len(text), 1)):
            return False
        # Names and figures, as products of one template differ in, also stand in translations.
        site, lines = self._site, self._site.lines_in(other)
        abroad = self._abroad[lines] - _ABROAD
        has_menus = np.count_nonzero(abroad[self._menus(other, page)] < 0) >= _LEAST_MENU_LINES
        if not has_menus and (site.sizes[lines] * abroad) @ self._own_lines(other, page) > 0:
            return False
        # New English paragraphs are more often a later version than an English edition.
        others = self._others - {"en"}
        if found.reliable[0] and found.codes[0, 0] in others:
            return True
        if (menus := self._menus(page, other)).sum() >= _LEAST_MENU_LINES:
            found = identify([chosen_lines(site.pages[page].text, menus)], best_effort=True)
            unsure = found.share_of("en")[0] * (not found.reliable[0])
            return bool(max(found.share_of(self._code)[0], unsure) < _LEAST_SHARE)
        found = identify([text], best_effort=True)
        if theirs and "".join(theirs).isascii() and not (text.isascii() or _LATIN.search(text)):
            return not found.share_of(self._code)[0]
        is_rare = self._are_usual(theirs) and not self._are_usual(words)
        return is_rare and found.codes[0, 0] in others

    def _menus(self, page: int, other: int) -> NDArray[np.bool_]:
        """Which of the page's own lines are short, and stand on several pages."""
        lines, own = self._site.lines_in(page), self._own_lines(page, other)
        is_short = self._site.sizes[lines] < _MENU_BYTES
        return own & is_short & (self._counts[lines] >= _LEAST_MENU_PAGES)

    def _own_lines(self, page: int, other: int) -> NDArray[np.bool_]:
        return ~self._held(self._site.lines_in(page), self._site.lines_in(other))

    @cached_property
    def _abroad(self) -> NDArray[np.float64]:
        """For each line, the share of its pages that are plainly in another language."""
        plain = np.array([page.plain_language in self._others for page in self._site.pages])
        return self._site.holders.sums(plain) / self._counts

    def _are_usual(self, words: list[str]) -> bool:
        usual = sum(len(word) for word in words if self._word_counts[word.lower()] > _RARE)
        return 2 * usual > sum(map(len, words))

    def _own_words(self, k: int, other: int) -> list[str]:
        """Those in no trigram of the other page, so that new sentences stay running text."""
        own, rest = (
            _WORD.findall(chosen_lines(self._site.pages[a].text, self._own_lines(a, b)))
            for a, b in ((k, other), (other, k))
        )
        shared = [False, False, *map(set(_trigrams(rest)).__contains__, _trigrams(own))]
        return [word for at, word in enumerate(own) if not any(shared[at : at + 3])]

    @cached_property
    def _word_counts(self) -> Counter[str]:
        """How often each word stands in the distinct lines of a sample of the pages."""
        pages = self._among[:: len(self._among) // _SAMPLED_PAGES + 1]
        lines = {line for k in pages for line in self._site.pages[k].text[:5000].split("\n")}
        return Counter(_WORD.findall(" ".join(lines).lower()))

    def _claim(self, claim: Locale | None) -> int:
        return 0 if claim is None else 1 if confusable(claim.code, self._code) else -1

    def _held(self, lines: NDArray[np.integer], others: NDArray[np.integer]) -> NDArray[np.bool_]:
        """np.isin, without its sorting."""
        self._marks[others] = True
        found, self._marks[others] = self._marks[lines], False
        return np.asarray(found)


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


def other_formats(site: Site, among: Sequence[int]) -> Iterator[int]:
    """Of `guide.docx` and `guide.pdf` with much the same text, the one that reads best is kept.

    Left in, they would compete for a translation, and give its sentences again in worse shape.
    """
    by_stem = defaultdict(list)
    for k in among:
        stem, _, suffix = site.pages[k].id.removesuffix(".gz").rpartition(".")
        if suffix.lower() in _FORMATS:
            by_stem[stem].append((_FORMATS.index(suffix.lower()), k))
    for pages in (pages for pages in by_stem.values() if len(pages) > 1):
        kept: list[set[tuple[str, ...]]] = []
        for _, k in sorted(pages):
            # Trigrams, since each format breaks its lines elsewhere.
            own = set(_trigrams(_UNIT.findall(site.pages[k].text)))
            if any(len(own & other) > _LEAST_OVERLAP * max(len(own), len(other)) for other in kept):
                yield k
            else:
                kept.append(own)


def _trigrams(words: list[str]) -> Iterator[tuple[str, ...]]:
    return zip(words, words[1:], words[2:], strict=False)


def error_pages(site: Site, among: Sequence[int]) -> Iterator[int]:
    """All but one of the many addresses of one short text, as servers answer for missing pages."""
    by_text = defaultdict(list)
    for k in among:
        if (page := site.pages[k]).url and len(page.text) < _ERROR_CHARACTERS:
            by_text[page.text].append(k)
    for pages in by_text.values():
        if len(pages) >= _ERROR_PAGES:
            yield from pages[1:]
