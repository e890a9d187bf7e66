"""Each language's words, commonest first, spelled as LaBSE knows them best."""

import itertools
import math
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import numpy as np
import pycld2
import regex
import wordfreq
from scipy import sparse

from interlign.text.terms import Terms
from interlign.text.words import from_lines, to_lines
from training.lexicon.labse import Labse

# Each language with the number of its words, in the order of building.
_TIERS = {
    45_000: "en",
    30_000: "es de ko ru zh ja fr ar hu it nl bg si ta fa ro",
    24_000: "fi tr hi is th ka am km bo pt pl",
    18_000: "uk cs sv da no el he id vi bn ur ca hr sk sl lt lv mk ms tl",
    13_000: "sr bs et sw af sq hy az be kk eu gl te ml kn mr gu pa ne my lo mn uz cy ga eo or ky "
    "tg mt la ku",
    8_000: "tt ug yi as ceb co fy gd ht jv lb mi su yo ha ig mg ny rw sm sn so st tk xh zu haw hmn "
    "wo",
}
SIZES = {language: size for size, tier in _TIERS.items() for language in tier.split()}
_WORDFREQ = {"no": "nb", "tl": "fil", "hr": "sh", "bs": "sh", "sr": "sh"}
# Debian's tesseract-ocr-* packages, by our code.
_PACKAGES = """af:afr am:amh as:asm az:aze be:bel bo:bod ceb:ceb co:cos cy:cym eo:epo et:est eu:eus
fy:fry gd:gla ga:gle gl:glg gu:guj ht:hat hy:hye jv:jav kn:kan ka:kat kk:kaz km:khm ky:kir ku:kmr
lo:lao la:lat lb:ltz ml:mal mr:mar mt:mlt mn:mon mi:mri my:mya ne:nep or:ori pa:pan si:sin sq:sqi
sr:srp su:sun sw:swa te:tel tg:tgk th:tha ug:uig uz:uzb yi:yid yo:yor"""
TESSERACT = dict(pair.split(":") for pair in _PACKAGES.split())
# These have no list, or one with many foreign words. The detector finds only a third of a
# language's words, so those teach a model of its spelling.
_NOISY = """tt tk xh zu ha ig mg ny rw sm sn so st haw hmn wo et eu eo az af sq gl uz ku sw jv
la ug su lb fy gd ht ky be co mt yo cy"""
_BY_SPELLING = set(_NOISY.split())
# Here a piece that continues a run of letters may be a word.
_UNSPACED = {"th", "km", "lo", "my", "ja"}
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}\u200c\u200d]*(?:\u0f0b[\p{L}\p{M}]+)*")
_LATIN = regex.compile(r"\p{Latin}")
_UNKNOWN_PIECE = 100
_MOST_PIECES = 5
_EVERY_FORM = 0.3  # This share of a list takes every form of a word; the rest only new stems.


class WordLists:
    def __init__(self, labse: Labse, tessdata: Path) -> None:
        self._labse, self._tessdata = labse, tessdata
        # The vocabulary is sorted by frequency, after its single characters.
        self._rank = {word: k for k, word in enumerate(labse.vocabulary)}
        self._spelling: dict[str, str] = {}
        for word, rank in self._rank.items():
            if self._rank.get(word.lower(), math.inf) < 2 * rank:
                word = word.lower()
            self._spelling.setdefault(word.casefold(), word)

    def __call__(self, language: str) -> list[str]:
        listed = _WORDFREQ.get(language, language)
        sources = []
        if listed in wordfreq.available_languages():
            sources.append(self._from_wordfreq(listed))
        if language in TESSERACT or language in ("ko", "ta") or not sources:
            sources.append(self._without_frequencies(language))
        words = filter(None, itertools.chain.from_iterable(itertools.zip_longest(*sources)))
        return list(itertools.islice(self._select(language, words), SIZES[language]))

    def _select(self, language: str, words: Iterator[str]) -> Iterator[str]:
        terms, seen, stems = Terms(language), set(), set()
        while batch := list(itertools.islice(words, 2000)):
            folded = [word.casefold() for word in batch]
            batch_stems = from_lines(terms.stems(to_lines(folded)))
            for word, key, stem in zip(batch, folded, batch_stems, strict=True):
                wanted = stem not in stems or len(seen) < _EVERY_FORM * SIZES[language]
                if key not in seen and (wanted or language in _UNSPACED):
                    spelled, cost = self._spell(word)
                    if cost < math.inf:
                        seen.add(key)
                        stems.add(stem)
                        yield spelled

    def _spell(self, word: str) -> tuple[str, float]:
        """The word's likeliest casing, and its negative log probability under Zipf's law."""
        if known := self._spelling.get(word.casefold()):
            return known, math.log(self._rank[known])
        lower = regex.sub("σ$", "ς", word.lower())
        forms = list(dict.fromkeys([lower, lower.capitalize()]))
        costs = [
            sum(map(math.log, ids)) + 3 * k
            if 0 < len(ids) <= _MOST_PIECES and _UNKNOWN_PIECE not in ids
            else math.inf
            for k, ids in enumerate(self._labse.pieces(forms))
        ]
        return forms[costs.index(min(costs))], min(costs)

    def _from_wordfreq(self, language: str) -> Iterator[str]:
        words = list(filter(_WORD.fullmatch, wordfreq.top_n_list(language, 150_000)))
        return iter(_in_main_script(words))

    @cached_property
    def _pieces_by_language(self) -> dict[str, list[str]]:
        """LaBSE's pieces, each under the language that the detector gives it."""
        found = defaultdict(list)
        for piece in self._labse.vocabulary:
            word = piece.removeprefix("##")
            if _WORD.fullmatch(word):
                code = pycld2.detect(word, bestEffort=True)[2][0][1]
                if word == piece or code in _UNSPACED:
                    found[{"jw": "jv"}.get(code, code)].append(word)
        return found

    @cached_property
    def _claimed(self) -> set[str]:
        """The words that some language of wordfreq has."""
        languages = wordfreq.available_languages("small")
        return {word for code in languages for word in wordfreq.top_n_list(code, 30_000, "small")}

    @cached_property
    def _ngrams(self) -> tuple[list[str], sparse.csr_array]:
        """LaBSE's whole words, by their n-grams of two to four letters."""
        words = [w for w in self._spelling if _WORD.fullmatch(w) and "a" <= w[0] < "\u0700"]
        numbers: dict[str, int] = {}
        ids, offsets = [], [0]
        for word in map(" {} ".format, words):
            grams = (word[k : k + n] for n in (2, 3, 4) for k in range(len(word) - n + 1))
            ids += [numbers.setdefault(gram, len(numbers)) for gram in grams]
            offsets.append(len(ids))
        return words, sparse.csr_array((np.ones(len(ids), np.float32), ids, offsets))

    def _spelling_odds(self, seeds: list[str]) -> dict[str, float]:
        """Naive Bayes: each word's mean log odds for an n-gram, of the seeds against all words."""
        (words, grams), chosen = self._ngrams, {seed.casefold() for seed in seeds}
        own, every = np.array([word in chosen for word in words]) @ grams, grams.sum(axis=0)
        ratios = np.log((own + 0.5) / (every * own.sum() / every.sum() + 0.5)) - 0.5 * (own == 0)
        return dict(zip(words, (grams @ ratios / grams.sum(axis=1)).tolist(), strict=True))

    def _without_frequencies(self, language: str) -> Iterator[str]:
        words = seeds = self._pieces_by_language[language]
        if language in TESSERACT:
            words = _in_main_script(words + self._from_tesseract(TESSERACT[language]))
        odds = self._spelling_odds(seeds) if language in _BY_SPELLING else {}
        if odds and language not in TESSERACT:
            words = _in_main_script(words + [word for word in odds if odds[word] > 0.3])
        english = set(wordfreq.top_n_list("en", 20_000))
        words = [w for w in dict.fromkeys(words) if len(w) < 4 or w.lower() not in english]
        whole = [word for word in words if word.casefold() in self._spelling]
        costs = {word: self._spell(word)[1] for word in whole}
        if odds or len(whole) < 3 * SIZES[language]:
            rest = sorted((word for word in words if word not in costs), key=len)
            costs |= {word: self._spell(word)[1] for word in rest[: 4 * SIZES[language]]}
        if language in _UNSPACED:
            costs |= {w: math.log(self._rank[f"##{w}"]) for w in costs if f"##{w}" in self._rank}
        for word in costs if odds else ():
            # A larger language's word owes its frequency to that, unless its spelling is native.
            doubt = min(max(0.8 - odds.get(word.casefold(), 0), 0), 1) * (
                word.casefold() in self._claimed
            )
            costs[word] = max(costs[word], 6) + doubt * min(3 * max(len(word) - 1.5, 1), 10)
        return iter(sorted(costs, key=costs.__getitem__))

    def _from_tesseract(self, name: str) -> list[str]:
        with tempfile.TemporaryDirectory() as folder:
            for command in (
                ["combine_tessdata", "-u", self._tessdata / f"{name}.traineddata", "x."],
                ["dawg2wordlist", "x.lstm-unicharset", "x.lstm-word-dawg", "words"],
            ):
                subprocess.run(command, cwd=folder, check=True, capture_output=True)
            words = Path(folder, "words").read_text("utf-8").lower().split()
        return list(filter(_WORD.fullmatch, (word.strip("\u0f0b") for word in words)))


def foreign_words(english: list[str]) -> list[bool]:
    """Which of these words are rare in English and 20 times as common in another language."""
    words = [word.casefold() for word in english]
    highest = [0.0] * len(words)
    for language in wordfreq.available_languages("small"):
        frequencies = wordfreq.get_frequency_dict(language, "small")
        highest = [max(most, frequencies.get(w, 0)) for most, w in zip(highest, words, strict=True)]
    own = map(wordfreq.get_frequency_dict("en").get, words, itertools.repeat(0))
    return [share < 1e-5 and most > 20 * share for share, most in zip(own, highest, strict=True)]


def _in_main_script(words: list[str]) -> list[str]:
    latin = Counter(bool(_LATIN.match(word)) for word in words).most_common(1)[0][0]
    return [word for word in words if bool(_LATIN.match(word)) == latin]
