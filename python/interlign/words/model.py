"""A trained word aligner, and its file."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from interlign import _core
from interlign.errors import InputError
from interlign.io.archive import read_archive, write_archive
from interlign.io.files import StrPath
from interlign.nn import Weights, sigmoid
from interlign.options.words import MAX_FERTILITY
from interlign.text.words import from_lines, to_lines
from interlign.words.arrays import (
    BlockSide,
    Floats,
    Forms,
    SparseTable,
    WordLinks,
    checked,
    texts_of,
)
from interlign.words.assignment import (
    Variant,
    lowest_useful_score,
    word_terms,
)
from interlign.words.bitext import Bitext
from interlign.words.decoding import decode
from interlign.words.glossary import GLOSS_IDS, Glossary
from interlign.words.migrations import from_format_1
from interlign.words.pair import AlignedPair, aligned_pairs
from interlign.words.pieces import LONGEST_WHOLE, best_translations, in_pieces, long_pairs, rejoined
from interlign.words.scorer import LinkScorer
from interlign.words.statistics import BitextStatistics
from interlign.words.unsupervised import WORD_STATISTICS, AlignmentCounts, SideCounts
from interlign.words.vocabulary import WordVocabulary

KIND, VERSION = "words", 2
_SIDES = ("source", "target")
_CHECKED_TOKENS = 2000


class WordModel:
    """Aligns sentence pairs of the two languages that it was trained on."""

    def __init__(
        self,
        statistics: BitextStatistics,
        scorer: LinkScorer,
        variant: Variant,
        longest_whole: int = LONGEST_WHOLE,
    ) -> None:
        self.longest_whole = longest_whole
        self.statistics, self.scorer, self.variant = statistics, scorer, variant
        self.terms = word_terms(scorer.structure, statistics.word_features, variant)
        slope, bias = scorer.edge.tolist()
        self._floor = (lowest_useful_score(self.terms) - bias) / slope if slope > 0 else -np.inf

    def __repr__(self) -> str:
        source, target = (len(vocabulary.words) for vocabulary in self.statistics.vocabularies)
        return f"<WordModel of {source:,} source and {target:,} target words>"

    def align(
        self, source: str | Sequence[str], target: str | Sequence[str], *, raw: bool = False
    ) -> AlignedPair:
        """Align one pair. Each is a list of tokens or a string, which is tokenised if `raw`."""
        bitext = Bitext([(source, target)], max_tokens=self.scorer.max_tokens, raw=raw)
        links = self.links(texts_of(bitext.blocks[0], self.forms(bitext)), "search", 1)
        return next(aligned_pairs(bitext, 0, links))

    def forms(self, bitext: Bitext) -> list[Forms]:
        """Refuses a text if each of its sides is far better known as the other language."""
        source, target = self.statistics.vocabularies
        sides = (bitext.strings(side)[:_CHECKED_TOKENS] for side in (0, 1))
        if all(
            other.count_known(tokens) > 2 * own.count_known(tokens) + 2
            for tokens, own, other in zip(sides, (source, target), (target, source), strict=True)
        ):
            raise InputError(
                f"{bitext.name}: the model was trained the other way round; "
                "swap the source and the target"
            )
        return self.statistics.forms(bitext)

    def candidates(self, texts: list[BlockSide], threads: int) -> tuple[WordLinks, Floats]:
        """The links that could be chosen, scored for the assignment, and their log-odds."""
        edges = self.statistics.score(texts, self.scorer.stages, self._floor, threads)
        slope, bias = self.scorer.edge
        return edges._replace(values=edges.values * slope + bias), edges.values

    def links(self, texts: list[BlockSide], decoder: str, threads: int) -> WordLinks:
        """The chosen links of a block, with their probabilities."""
        if long := long_pairs(texts, self.longest_whole):
            pieces, firsts = in_pieces(texts, long, self._best_translations)
            return rejoined(self._whole_links(pieces, decoder, threads), pieces, firsts)
        return self._whole_links(texts, decoder, threads)

    @cached_property
    def _best_translations(self) -> Any:
        return best_translations(self.statistics.counts.links)

    def _whole_links(self, texts: list[BlockSide], decoder: str, threads: int) -> WordLinks:
        edges, log_odds = self.candidates(texts, threads)
        chosen = decode(texts, edges, self.terms, decoder, threads)
        return edges._replace(values=sigmoid(log_odds)).select(chosen)

    def save(self, path: StrPath) -> None:
        counts = self.statistics.counts
        arrays = {"diagonals": counts.diagonals, **self.scorer.weights().members()}
        parts: dict[str, Any] = {
            "links": counts.links._asdict(),
            "dice": self.statistics.dice._asdict(),
        }
        for name, vocabulary, own in zip(
            _SIDES, self.statistics.vocabularies, counts.sides, strict=True
        ):
            known = {key: getattr(vocabulary, key) for key in ("words", "spellings", "frequency")}
            parts[name] = known | own._asdict()
            for k, glossary in enumerate(self.statistics.glossaries[_SIDES.index(name)]):
                parts[f"{name}.glossary{k}"] = glossary.glosses._asdict() | {
                    "words": from_lines(glossary.lines),
                    "ranks": glossary.ranks,
                    "classes": glossary.classes,
                }
        arrays |= {
            f"{part}.{key}": value
            for part in parts
            for key, value in parts[part].items()
            if key != "width"
        }
        meta = self.variant._asdict() | {"longest_whole": self.longest_whole}
        write_archive(path, KIND, VERSION, meta, arrays)


def load_model(path: StrPath) -> WordModel:
    """Open a model that `interlign words --save-model` or WordModel.save wrote."""
    version, meta, arrays = read_archive(path, KIND, VERSION)
    try:
        meta, arrays = from_format_1(meta, arrays) if version == 1 else (meta, arrays)
        longest_whole = int(meta.pop("longest_whole"))
        vocabularies, sides = zip(*(_side(arrays, name) for name in _SIDES), strict=True)
        shape = [vocabulary.sizes[0] for vocabulary in vocabularies]
        links, dice = (_table(arrays, name, *shape) for name in ("links", "dice"))
        glossaries = _glossaries(arrays, "source"), _glossaries(arrays, "target")
        counts = AlignmentCounts(
            links, _counts(arrays["diagonals"], _core.words.DIAGONALS), list(sides)
        )
        variant = Variant(**meta)
        if variant.fertility not in range(1, MAX_FERTILITY + 1):
            raise ValueError(variant)
        return WordModel(
            BitextStatistics(list(vocabularies), counts, dice, glossaries),
            LinkScorer.of(Weights.from_members(arrays)),
            variant,
            longest_whole,
        )
    except (AttributeError, LookupError, TypeError, ValueError):
        raise InputError(f"{path}: the model's parts do not fit together") from None


def _side(arrays: dict[str, Any], name: str) -> tuple[WordVocabulary, SideCounts]:
    words, spellings = arrays[f"{name}.words"], arrays[f"{name}.spellings"]
    size = len(words) + 1
    if len(set(words)) != len(spellings) or len(words) != len(spellings):
        raise ValueError(name)
    jumps = _core.words.JUMP_CLASSES, _core.words.JUMPS
    shapes = zip(SideCounts._fields, [(size, WORD_STATISTICS), jumps, jumps], strict=True)
    counts = SideCounts(*(_counts(arrays[f"{name}.{key}"], *shape) for key, shape in shapes))
    return WordVocabulary(words, spellings, _counts(arrays[f"{name}.frequency"], size)), counts


def _glossaries(arrays: dict[str, Any], side: str) -> tuple[Glossary, ...]:
    glossaries: list[Glossary] = []
    while (name := f"{side}.glossary{len(glossaries)}") + ".words" in arrays:
        lines = to_lines(arrays[f"{name}.words"])
        size, classes = lines.count(b"\n"), np.asarray(arrays[f"{name}.classes"], np.uint8)
        glosses = _table(arrays, name, size, GLOSS_IDS)
        glossaries.append(Glossary(lines, glosses, _counts(arrays[f"{name}.ranks"], size), classes))
    return tuple(glossaries)


def _table(arrays: dict[str, Any], name: str, rows: int, width: int) -> SparseTable:
    columns = np.ascontiguousarray(arrays[f"{name}.columns"], np.int32).ravel()
    offsets = np.ascontiguousarray(arrays[f"{name}.offsets"], np.int64).reshape(rows + 1)
    table = SparseTable(_counts(arrays[f"{name}.values"], len(columns)), columns, offsets, width)
    if offsets[0] != 0 or offsets[-1] != len(columns) or ((columns < 0) | (columns >= width)).any():
        raise ValueError(name)
    if (np.diff(offsets) < 0).any():
        raise ValueError(name)
    return table


def _counts(array: Any, *shape: int) -> Floats:
    counts = checked(array, *shape)
    if counts.min(initial=0) < 0 or counts.max(initial=0) > 1e15:
        raise ValueError(shape)
    return counts
