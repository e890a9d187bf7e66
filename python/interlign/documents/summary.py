"""What a run found, in numbers and in words."""

import logging
from dataclasses import dataclass

import numpy as np

from interlign.documents.prepare import Prepared
from interlign.lexicon import builtin
from interlign.lexicon.bags import NUMBER
from interlign.text.words import word_widths

_UNKNOWN_WORDS = 50
_FEW_PAIRS = 0.03
_POOR_COVERAGE = 0.2

_log = logging.getLogger("interlign")


@dataclass
class SideSummary:
    language: str
    documents: int
    unmatched: int
    empty: int
    duplicates: int
    """Documents beyond the first with the same words, or nearly the same."""
    copies: int
    """Untranslated copies, which stay unmatched."""
    foreign: list[str]
    """The ids, as text, of the documents in a third language, which stay unmatched."""
    skipped: int
    left_out: int
    """Files and pages that are no documents; the collection lists them."""
    coverage: float
    """The share of the running words, numbers aside, that the dictionaries know."""
    unknown_words: dict[str, int]
    """The commonest of the others, with their counts."""
    lexicon_lacks: bool = False


@dataclass
class Summary:
    method: str
    threshold: float | None
    pairs: int
    source: SideSummary
    target: SideSummary

    def __str__(self) -> str:
        lines = []
        for name, side in (("source", self.source), ("target", self.target)):
            notes = [
                (side.copies, "untranslated copy", "untranslated copies"),
                (len(side.foreign), "in a third language", "in a third language"),
                (side.duplicates, "duplicate", "duplicates"),
                (side.empty, "empty", "empty"),
                (side.skipped, "bad record skipped", "bad records skipped"),
                (side.left_out, "file left out", "files left out"),
            ]
            extra = "".join(f", {_counted(*note)}" for note in notes if note[0])
            if side.coverage:
                extra += f"; dictionary coverage {side.coverage:.0%}"
            if side.lexicon_lacks:
                extra += "; the built-in lexicon lacks this language"
            documents = _counted(side.documents, "document", "documents")
            lines.append(
                f"{name} ({side.language}): {documents}, {side.unmatched:,} unmatched{extra}"
            )
        limit = f" with a score of at least {self.threshold:g}" if self.threshold else ""
        return "\n".join([*lines, _counted(self.pairs, "pair", "pairs") + limit])


def _counted(count: int, one: str, several: str) -> str:
    return f"{count:,} {one if count == 1 else several}"


def summarise_side(prepared: Prepared, side: int, unmatched: int) -> SideSummary:
    corpus, index, vocabulary = (
        prepared.corpora[side],
        prepared.indexes[side],
        prepared.vocabularies[side],
    )
    known = np.zeros(len(vocabulary.terms), bool)
    known[(prepared.entries.source, prepared.entries.target)[side]] = True
    widths = word_widths(vocabulary.words)
    weights = (
        vocabulary.word_counts
        * widths
        * (prepared.bags[side].kinds[vocabulary.word_terms] != NUMBER)
    )
    is_known = known[vocabulary.word_terms]
    if (widths == 1).any():
        # A character counts as known if it is part of an entry that these documents hold.
        held = np.flatnonzero(known & (prepared.bags[side].frequencies.counts[: len(known)] > 0))
        known[vocabulary.terms.parts(held).ids] = True
        is_known |= (widths == 1) & known[vocabulary.word_terms]
    return SideSummary(
        vocabulary.terms.language,
        len(corpus),
        unmatched,
        int(np.count_nonzero(corpus.texts.lengths == 0)),
        len(index.members.ids) - len(index),
        int(prepared.copies[side].sum()),
        [str(corpus.ids[row]) for row in np.flatnonzero(prepared.foreign[side]).tolist()],
        corpus.collection.skipped,
        max(len(corpus.collection.left_out) - corpus.collection.skipped, 0),
        float(weights[is_known].sum() / max(weights.sum(), 1)),
        corpus.commonest(vocabulary.word_counts * ((weights > 0) & ~is_known), _UNKNOWN_WORDS),
        prepared.uses_lexicon and not builtin.covers(vocabulary.terms.language),
    )


def announce(summary: Summary, likely_pairs: int, grouped: bool) -> None:
    """Log the summary and, if hardly a pair was found, the likeliest cause."""
    _log.info("%s", summary)
    sides = summary.source, summary.target
    fewest = min(side.documents for side in sides)
    if summary.pairs and likely_pairs >= _FEW_PAIRS * fewest:
        return
    # Only what was counted is named as a cause.
    unknown = [side for side in sides if side.coverage < _POOR_COVERAGE]
    if any(2 * side.empty > side.documents for side in sides):
        cause = "most documents of one side have no words; is the text in another field?"
    elif 2 * sum(side.copies for side in sides) > fewest:
        cause = "most documents are untranslated copies; are both sides in one language?"
    elif any(2 * len(side.foreign) > side.documents for side in sides):
        cause = "most documents of one side are in a third language; check --languages"
    elif likely_pairs >= max(_FEW_PAIRS * fewest, 1):
        cause = "the minimum score is too high"
    else:
        cause = f"no {'other ' * bool(likely_pairs)}document has a candidate that stands out"
        cause += " within its group or window" * grouped
        if unknown:
            cause += f"; dictionaries know {unknown[0].coverage:.0%} of the words, and -d adds more"
    count = min(summary.pairs, likely_pairs)
    _log.warning(
        "%s: %s", f"only {count:,} likely pair(s) found" if count else "no pairs found", cause
    )
