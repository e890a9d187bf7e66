"""The language of each page of a site, from its text, its URL and what it declares."""

import re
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
_PLAIN_SHARE = 0.8
_LEAST_ADDRESSES = 3
_STRAY_RATIO = 3
_SAMPLE_LETTERS, _KNOWN_LETTERS = 500, 0.98

_LETTER = re.compile(r"[^\W\d_]")


def page_languages(site: Site, asked: Sequence[Locale]) -> list[str]:
    """A code for each page; this also finds out what the pages' URLs claim."""
    pages, wanted = site.pages, [locale.code for locale in asked]
    found = _detected([page.telling for page in pages])
    _read_addresses(pages, {*wanted, *found.codes[found.reliable, 0].tolist()})
    claims = [named.code if (named := p.addressed or p.declared) else None for p in pages]
    codes, borrows = _own_languages(site, found, claims)
    # CLD2 also calls a result unreliable for being mixed.
    reliable = (found.reliable | (found.shares[:, 1] >= _MIXED)).tolist()

    # What a claim is worth shows on the pages that are plain to see.
    seen = Counter(
        (claim, code) for claim, code, r in zip(claims, codes, reliable, strict=True) if r
    )
    unknown = {code for code in {*wanted, *filter(None, claims)} if not detectable(code)}
    alphabets: dict[str, set[str]] = {code: set() for code in wanted if code != "en"}
    for page, code in zip(pages, codes, strict=True):
        if code in alphabets:
            alphabets[code].update(page.telling[:_SAMPLE_LETTERS])
    for k, (page, claim, code) in enumerate(zip(pages, claims, codes, strict=True)):
        # CLD2 drops text that it cannot place among relatives, which leaves the English words.
        if code in ("en", UNKNOWN) and found.shares[k].sum() < _PLAIN_SHARE:
            code = _by_letters(page, alphabets) or code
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


def _by_letters(page: Page, alphabets: dict[str, set[str]]) -> str | None:
    """The one language whose other pages have this one's letters, if many are not ASCII."""
    letters = _LETTER.findall(page.telling[:_SAMPLE_LETTERS])
    foreign = [letter for letter in letters if not letter.isascii()]
    if len(foreign) <= (1 - _PLAIN_SHARE) * len(letters):
        return None
    least = _KNOWN_LETTERS * len(foreign)
    fitting = [c for c, own in alphabets.items() if sum(map(own.__contains__, foreign)) >= least]
    return fitting[0] if len(fitting) == 1 else None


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


def _with_strays(
    pages: list[Page],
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
        text = pages[k].text[:10_000]
        # Any long page has enough English words to pass for English.
        if not (named and is_doubtful and is_rare) or (own == "en" and len(text) >= _SHORT):
            return False
        return bool(identify([text], best_effort=True, hint=own).codes[0, 0] == own)

    def meant(k: int) -> str:
        fitting = [own for own in dict.fromkeys(wanted) if passes_for(k, own)]
        return fitting[0] if len(fitting) == 1 else codes[k]

    return [code if code in (*wanted, claims[k]) else meant(k) for k, code in enumerate(codes)]
