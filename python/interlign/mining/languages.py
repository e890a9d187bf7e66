"""The language of each page of a site, from its text, its URL and what it declares."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from interlign.execution.threads import check_abandoned
from interlign.io.languages import UNKNOWN
from interlign.io.locales import Locale, url_locales
from interlign.mining.site import Page, Site, chosen_lines
from interlign.text.languages import LanguageShares, confusable, detectable, identify

_SAMPLE_PIECES, _PIECE = 16, 200
_MIXED = 0.03  # The share of a second language from which a page is looked at more closely.
_PURER = 0.02
_BORROWED_WEIGHT = 0.1
_ENGLISH_WEIGHT = 0.5  # Commands, names and quotations put English on pages of any language.
_CLAIM_WEIGHT = 3
_SHORT = 200  # Characters; on fewer, CLD2 is often sure and wrong.
_LEAST_ADDRESSES = 3
_STRAY_RATIO = 3


def page_languages(site: Site, asked: Sequence[Locale]) -> list[str]:
    """A code for each page; this also finds out what the pages' URLs claim."""
    pages, wanted = site.pages, [locale.code for locale in asked]
    found = _detected([page.telling for page in pages])
    _read_addresses(pages, {*wanted, *found.codes[found.reliable, 0].tolist()})
    claims = [claim.code if (claim := p.addressed or p.declared) else None for p in pages]
    codes = _own_languages(site, found, claims)
    # CLD2 also calls a result unreliable for being mixed.
    reliable = (found.reliable | (found.shares[:, 1] >= _MIXED)).tolist()

    # What a claim is worth shows on the pages that are plain to see.
    seen = Counter(
        (claim, code) for claim, code, r in zip(claims, codes, reliable, strict=True) if r
    )
    unknown = {code for code in {*wanted, *filter(None, claims)} if not detectable(code)}
    for k, (page, claim, code) in enumerate(zip(pages, claims, codes, strict=True)):
        if code == UNKNOWN:
            code = str(identify([page.text[:10_000]], best_effort=True).codes[0, 0])
        if claim is None:
            if code not in wanted or not reliable[k]:
                code = next((own for own in wanted if own in unknown), code)
        elif confusable(claim, code):
            code = claim
        elif not reliable[k]:
            code = code if _STRAY_RATIO * seen[claim, code] > seen[claim, claim] else claim
        elif code not in (*wanted, "en") and (claim in unknown or len(page.text) < _SHORT):
            code = claim
        codes[k] = code
    return _with_strays(codes, claims, wanted)


def _detected(texts: list[str]) -> LanguageShares:
    def sample(text: str) -> str:
        check_abandoned()
        if (step := len(text) // _SAMPLE_PIECES) <= _PIECE:
            return text
        return " ".join(text[k * step : k * step + _PIECE] for k in range(_SAMPLE_PIECES))

    return identify(map(sample, texts))


def _read_addresses(pages: list[Page], known: set[str]) -> None:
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


def _own_languages(site: Site, found: LanguageShares, claims: list[str | None]) -> list[str]:
    """A page in several languages counts for that of its own text, however little there is.

    Text is borrowed if it also stands on a page that is more purely in one language: so it is with
    the rest of a partial translation, and with a footer.
    """
    codes: list[str] = found.codes[:, 0].tolist()
    mixed = np.flatnonzero(found.shares[:, 1] >= _MIXED).tolist()
    if not mixed:
        return codes
    purity = found.shares[:, 0] / found.shares.sum(axis=1).clip(0.01)
    purest = np.append(site.highest(purity), 0)
    texts = []
    for k in mixed:
        prose = site.pages[k].telling
        texts.append(chosen_lines(prose, purest[site.numbers(prose)] < purity[k] + _PURER))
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
    return codes


def _with_strays(codes: list[str], claims: list[str | None], wanted: list[str]) -> list[str]:
    """A few Bosnian pages among many Croatian ones are the detector's mistakes."""
    counts = Counter(codes)
    meant = {
        code: own
        for code in counts.keys() - wanted
        for own in wanted
        if confusable(code, own)
        and (_STRAY_RATIO * counts[code] < counts[own] or not detectable(own, exactly=True))
    }
    return [
        code if claim == code else meant.get(code, code)
        for code, claim in zip(codes, claims, strict=True)
    ]
