"""The language of each page of a site, from its text, its URL and what it declares."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import compress

import numpy as np

from interlign.execution.threads import check_abandoned
from interlign.io.languages import UNKNOWN
from interlign.io.locales import Locale, url_locales
from interlign.mining.site import Site, SitePage, chosen_lines
from interlign.text.languages import LanguageShares, confusable, detectable, identify

_SAMPLE_PIECES, _PIECE = 16, 200
_MIXED = 0.03  # The share of a second language from which a page is looked at more closely.
_PURER = 0.02
_BORROWED_WEIGHT = 0.1
_ENGLISH_WEIGHT = 0.5  # Commands, names and quotations put English on pages of any language.
_CLAIM_WEIGHT = 3
_SHORT = 200  # Characters; on fewer, CLD2 is often sure and wrong.
_PLAIN_SHARE = 0.8
_LEAST_ADDRESSES = 3
_STRAY_RATIO = 3
_SAMPLE_LETTERS, _KNOWN_LETTERS = 500, 0.98

_LETTER = re.compile(r"[^\W\d_]")


def page_languages(site: Site, asked: Sequence[Locale]) -> list[str]:
    """A code for each page; this also fills in the pages' other fields."""
    pages, wanted = site.pages, [locale.code for locale in asked]
    found = _detected([page.telling for page in pages])
    _read_addresses(pages, {*wanted, *found.codes[found.reliable, 0].tolist()})
    for page, code, share in zip(
        pages, found.codes[:, 0].tolist(), found.shares[:, 0], strict=True
    ):
        page.plain_language = code if share > _PLAIN_SHARE else None
    claims = [named.code if (named := p.addressed or p.declared) else None for p in pages]
    codes, borrows = _own_languages(site, found, claims)
    codes = _with_untold(pages, codes, found, wanted)
    codes = _with_claims(pages, codes, found, claims, wanted)
    # A page that counts for its own text is no mistake, though most of it is in another language.
    sure = [
        len(page.text) >= _SHORT and (found.shares[k, 0] > _PLAIN_SHARE or borrows[k])
        for k, page in enumerate(pages)
    ]
    return _with_strays(pages, codes, sure, claims, wanted)


def _detected(texts: list[str]) -> LanguageShares:
    def sample(text: str) -> str:
        check_abandoned()
        if (step := len(text) // _SAMPLE_PIECES) <= _PIECE:
            return text
        return " ".join(text[k * step : k * step + _PIECE] for k in range(_SAMPLE_PIECES))

    return identify(map(sample, texts))


def _read_addresses(pages: list[SitePage], known: set[str]) -> None:
    """`/it/` or `-is.html` names a language only if the site has that, or many such URLs."""
    rare = frozenset(known)
    options = [list(url_locales(page.url, rare)) if page.url else [] for page in pages]
    counts = Counter(own[0][0].code for own in options if own)
    # A folder such as `en-de/` around all pages says less than what tells them apart.
    everywhere = set.intersection(*({locale for locale, _ in own} for own in options))
    for page, own in zip(pages, options, strict=True):
        own = [o for o in own if o[0].code in known or counts[o[0].code] >= _LEAST_ADDRESSES]
        own.sort(key=lambda o: (o[0] in everywhere, o[0].code not in known))
        page.addressed, page.stem = own[0] if own else (None, None)


def _own_languages(
    site: Site, found: LanguageShares, claims: list[str | None]
) -> tuple[list[str], list[bool]]:
    """A page in several languages counts for that of its own text, however little there is.

    Text is borrowed if it also stands on a page that is more purely in one language: so it is with
    the rest of a partial translation, and with a footer. Also gives which pages borrow.
    """
    codes: list[str] = found.codes[:, 0].tolist()
    mixed = np.flatnonzero(found.shares[:, 1] >= _MIXED).tolist()
    borrows = [False] * len(codes)
    if not mixed:
        return codes, borrows
    purity = found.shares[:, 0] / found.shares.sum(axis=1).clip(0.01)
    purest = np.append(site.highest(purity), 0)
    texts = []
    for k in mixed:
        prose = site.pages[k].telling
        is_own = purest[site.numbers(prose)] < purity[k] + _PURER
        texts.append(chosen_lines(prose, is_own))
        borrows[k] = not is_own.all()
    own = _detected(texts)
    for row, (k, text) in enumerate(zip(mixed, texts, strict=True)):
        weights: Counter[str] = Counter()
        for shares, at, size in [
            (own, row, len(text.encode())),
            (found, k, _BORROWED_WEIGHT * len(site.pages[k].telling.encode(errors="replace"))),
        ]:
            for code, share in zip(shares.codes[at].tolist(), shares.shares[at], strict=True):
                weights[code] += size * share * (_ENGLISH_WEIGHT if code == "en" else 1)
        weights[claims[k] or UNKNOWN] *= _CLAIM_WEIGHT
        del weights[UNKNOWN]
        codes[k] = max(weights, key=weights.__getitem__, default=UNKNOWN)
    return codes, borrows


def _with_untold(
    pages: list[SitePage], codes: list[str], found: LanguageShares, wanted: list[str]
) -> list[str]:
    """CLD2 drops text that it cannot place among relatives, which leaves English words or nothing.

    Such a page, if many of its letters are not ASCII, is in the one language that has them here.
    """
    alphabets: dict[str, set[str]] = {code: set() for code in wanted if code != "en"}
    for page, code in zip(pages, codes, strict=True):
        if code in alphabets:
            alphabets[code].update(page.telling[:_SAMPLE_LETTERS])

    def guess(page: SitePage, code: str) -> str:
        letters = _LETTER.findall(page.telling[:_SAMPLE_LETTERS])
        rare = [letter for letter in letters if not letter.isascii()]
        least = _KNOWN_LETTERS * len(rare)
        fitting = [c for c, own in alphabets.items() if sum(map(own.__contains__, rare)) >= least]
        if len(fitting) == 1 and len(rare) > (1 - _PLAIN_SHARE) * len(letters):
            return fitting[0]
        return _best_guess(page) if code == UNKNOWN else code

    untold = (found.shares.sum(axis=1) < _PLAIN_SHARE).tolist()
    return [
        guess(page, code) if code == UNKNOWN or (code == "en" and is_untold) else code
        for page, code, is_untold in zip(pages, codes, untold, strict=True)
    ]


def _with_claims(
    pages: list[SitePage],
    codes: list[str],
    found: LanguageShares,
    claims: list[str | None],
    wanted: list[str],
) -> list[str]:
    """A claim decides what the text leaves open, unless the site's plain pages belie it."""
    # CLD2 also calls a result unreliable for being mixed.
    reliable = (found.reliable | (found.shares[:, 1] >= _MIXED)).tolist()
    seen = Counter(compress(zip(claims, codes, strict=True), reliable))
    lacking = [code for code in wanted if not detectable(code)]

    def decide(page: SitePage, code: str, claim: str | None, is_reliable: bool) -> str:
        if claim is None:
            return lacking[0] if lacking and not (is_reliable and code in wanted) else code
        if confusable(claim, code):
            return claim
        if not is_reliable:
            return code if _STRAY_RATIO * seen[claim, code] > seen[claim, claim] else claim
        if not detectable(claim):
            return code if code in (wanted[0], "en") else claim
        return claim if len(page.text) < _SHORT and code not in (*wanted, "en") else code

    return list(map(decide, pages, codes, claims, reliable))


def _best_guess(page: SitePage, expected: str | None = None) -> str:
    return str(identify([page.text[:10_000]], best_effort=True, hint=expected).codes[0, 0])


def _with_strays(
    pages: list[SitePage],
    codes: list[str],
    sure: list[bool],
    claims: list[str | None],
    wanted: list[str],
) -> list[str]:
    """A few Bosnian pages among many Croatian ones are the detector's mistakes.

    So are a few short Serbian ones among Russian, if they pass for Russian when that is expected.
    """
    counts = Counter(codes)

    def passes_for(k: int, own: str) -> bool:
        count, named = counts[codes[k]], detectable(own, exactly=True)
        if confusable(codes[k], own) and (not named or _STRAY_RATIO * count < counts[own]):
            return True
        is_doubtful = codes[k] == UNKNOWN or not sure[k]
        is_rare = count < max(counts[own] / _STRAY_RATIO, _STRAY_RATIO)
        # Any long page has enough English words to pass for English.
        if not (named and is_doubtful and is_rare) or (
            own == "en" and len(pages[k].text) >= _SHORT
        ):
            return False
        return _best_guess(pages[k], own) == own

    def meant(k: int) -> str:
        fitting = [own for own in dict.fromkeys(wanted) if passes_for(k, own)]
        return fitting[0] if len(fitting) == 1 else codes[k]

    return [code if code in (*wanted, claims[k]) else meant(k) for k, code in enumerate(codes)]
