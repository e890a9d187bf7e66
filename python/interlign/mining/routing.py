"""Sorts the stored pages by language, site by site, and sets aside those that are of no use."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from interlign.corpus.shuffle import Shuffled, Subset
from interlign.execution.progress import stage
from interlign.execution.runner import Arrays, Runner
from interlign.io.collections import Batch
from interlign.io.collections.urls import domain_of, host_of, is_url, mirrored_url
from interlign.io.locales import Locale, locale_of
from interlign.mining.copies import Fallbacks, error_pages, other_editions, other_formats
from interlign.mining.languages import page_languages
from interlign.mining.site import Site, SitePage

TASK_CHARACTERS = 8_000_000


class Aside(IntEnum):
    """Why a page takes no part. A page that does has its language's place among those asked for."""

    LANGUAGE = -1
    FALLBACK = -2
    EDITION = -3
    REPEAT = -4
    EMPTY = -5
    FORMAT = -6


@dataclass
class Routes:
    """For each page."""

    codes: NDArray[np.str_]
    places: NDArray[np.int16]

    def rows(self, place: int) -> NDArray[np.intp]:
        return np.flatnonzero(self.places == place)


@dataclass(frozen=True)
class ByDomain:
    """Documents without a URL are one group."""

    def __call__(self, batch: Batch) -> Iterator[str]:
        for url in batch.urls:
            host = host_of(url if not url or is_url(url) else mirrored_url(url))
            yield domain_of(host) if host else ""


@dataclass(frozen=True)
class AllTogether:
    def __call__(self, batch: Batch) -> list[str]:
        return [""] * len(batch.ids)


def route(pages: Shuffled, asked: Sequence[Locale], runner: Runner) -> Routes:
    groups = pages.groups()
    order = np.argsort(groups, kind="stable")
    sizes = pages.sizes()[order] + 200
    # A task takes whole groups, in the order in which they are stored.
    tasks = ((np.cumsum(sizes) - sizes) // TASK_CHARACTERS)[
        groups[order].searchsorted(groups[order])
    ]
    parts = [np.sort(rows) for rows in np.split(order, np.flatnonzero(np.diff(tasks)) + 1)]
    routes = Routes(np.empty(len(pages), "U3"), np.empty(len(pages), np.int16))
    runner.identify([pages.digests(), groups, repr((asked, TASK_CHARACTERS))])
    with stage("Finding languages", len(pages)) as advance:
        items = ((pages.subset(rows, runner), groups[rows]) for rows in parts)
        for rows, found in zip(parts, runner.map(_route, items, (asked,), "routes"), strict=True):
            routes.codes[rows], routes.places[rows] = found
            advance(len(rows))
    return routes


def _route(item: tuple[Subset, NDArray[np.uint64]], asked: Sequence[Locale]) -> Arrays:
    subset, groups = item
    pages = [
        SitePage(str(key), text, prose, url, locale_of(tag) if tag else None)
        for b in subset.batches()
        for key, text, prose, url, tag in zip(
            b.ids, b.texts, b.prose, b.urls, b.languages, strict=True
        )
    ]
    codes, places = np.empty(len(pages), "U3"), np.empty(len(pages), np.int16)
    order = np.argsort(groups, kind="stable")
    for own in np.split(order, np.flatnonzero(np.diff(groups[order])) + 1):
        # Ties go to the shortest name, whatever the order of the input.
        rows = sorted(own.tolist(), key=lambda k: (len(pages[k].id), pages[k].id))
        codes[rows], places[rows] = route_site(Site([pages[k] for k in rows]), asked)
    return codes, places


def route_site(site: Site, asked: Sequence[Locale]) -> tuple[list[str], NDArray[np.int16]]:
    codes = page_languages(site, asked)
    places = np.array([*map(_place, site.pages, codes, [asked] * len(codes))], np.int16)

    def among(place: int) -> list[int]:
        return list(map(int, np.flatnonzero(places == place)))

    for place, locale in enumerate(asked):
        places[list(other_formats(site, among(place)))] = Aside.FORMAT
        places[list(Fallbacks(site, locale.code, among(place), set(codes)))] = Aside.FALLBACK
        places[list(other_editions(site, codes, among(place), locale))] = Aside.EDITION
        places[list(error_pages(site, among(place)))] = Aside.REPEAT
    return codes, places


def _place(page: SitePage, code: str, asked: Sequence[Locale]) -> int:
    if not page.text or page.text.isspace():
        return Aside.EMPTY
    places = [place for place, locale in enumerate(asked) if locale.code == code]
    claims = (page.addressed, page.declared)
    variant = next((c.variant for c in claims if c and c.code == code and c.variant), "")
    for place in places:
        if asked[place].variant == variant:
            return place
    # One variant stands in for another, unless both were asked for or their scripts differ.
    for place in places:
        own = asked[place].variant
        if not (own and variant) or (len(places) == 1 and len(own) != 4):
            return place
    return Aside.EDITION if places else Aside.LANGUAGE
