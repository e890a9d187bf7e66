"""From terms back to words that people can read: why a pair holds, and what was learned."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from interlign._core import documents as core
from interlign.documents.learn import AdaptedLexicon
from interlign.documents.prepare import Prepared
from interlign.io.dictionaries import Dictionary
from interlign.lexicon.bags import WORD, WordTerms
from interlign.lexicon.table import TranslationTable
from interlign.text.sounds import sound_terms
from interlign.text.words import from_lines, to_lines, word_widths

_LEAST_LLR, _FURTHER_SHARE = 0.25, 0.05
_LEAST_SEEN, _LEAST_WEIGHT = 1.4, 0.1


class Support(NamedTuple):
    """Two words or phrases, in lower case, and the evidence in nats that both being there gives."""

    source: str
    target: str
    weight: float


def explain(
    prepared: Prepared,
    tables: tuple[TranslationTable, TranslationTable],
    documents: tuple[int, int],
) -> list[Support]:
    *forward, llrs = core.find_support(tables[0], *documents)
    *backward, back_llrs = core.find_support(tables[1], *documents[::-1])
    llrs = np.concatenate([llrs, back_llrs])
    telling = llrs >= _LEAST_LLR
    spelled = []
    for side, document in enumerate(documents):
        terms = np.concatenate([forward[side], backward[1 - side]])[telling]
        words = prepared.corpora[side].texts.select(prepared.indexes[side].rows[[document]]).ids
        spelled.append(_spell(prepared, side, terms, np.array(list(dict.fromkeys(words.tolist())))))
    # Two words may share many sounds, and each direction finds them; the best counts in full.
    found: dict[tuple[str, str], list[float]] = {}
    for source, target, llr in zip(*spelled, llrs[telling].tolist(), strict=True):
        if source and target:
            found.setdefault((source, target), []).append(llr)
    supports = [
        Support(*words, max(each) + _FURTHER_SHARE * (sum(each) - max(each)))
        for words, each in found.items()
    ]
    return sorted(supports, key=lambda support: -support.weight)


def learned_dictionary(
    prepared: Prepared, adapted: AdaptedLexicon, words: list[NDArray[np.intp]]
) -> Dictionary:
    """The translations that both tables saw, best attested first, spelled by these words."""
    forward, backward = adapted.learned
    seen = forward.counts.multiply(backward.counts.T).sqrt().tocoo()
    weights = seen.data / np.sqrt((forward.totals[seen.row] + 1) * (backward.totals[seen.col] + 1))
    kept = (seen.data >= _LEAST_SEEN) & (weights >= _LEAST_WEIGHT)
    kept &= (prepared.bags[0].kinds[seen.row] == WORD) & (prepared.bags[1].kinds[seen.col] == WORD)
    order = np.flatnonzero(kept)[np.argsort(-(seen.data * weights)[kept], kind="stable")]
    source, target = (
        np.array(_spell(prepared, side, terms[order], words[side]), object)
        for side, terms in enumerate(seen.coords)
    )
    spelled = (source != "") & (target != "")
    weights = weights[order[spelled]].astype(np.float32)
    return Dictionary(list(source[spelled]), list(target[spelled]), weights, "learned dictionary")


def _spell(
    prepared: Prepared, side: int, terms: NDArray[np.integer], words: NDArray[np.integer]
) -> list[str]:
    """Each term as the first of these words that has it."""
    vocabulary: WordTerms = prepared.vocabularies[side]
    lines, first_sound = prepared.corpora[side].words.select(words), len(vocabulary.terms)
    spellings = from_lines(lines)
    spelling_of = dict(
        zip(vocabulary.word_terms[words].tolist()[::-1], spellings[::-1], strict=True)
    )
    if (terms >= first_sound).any():
        sounds = sound_terms(lines)
        wanted = np.isin(sounds.ids + first_sound, terms)
        ids, owners = sounds.ids[wanted], np.repeat(np.arange(len(words)), sounds.lengths)[wanted]
        # Sounds come from rare words.
        for k in np.argsort(vocabulary.word_counts[words][owners], kind="stable")[::-1].tolist():
            spelling_of[int(ids[k]) + first_sound] = spellings[owners[k]]

    phrases = np.array(
        [t for t in set(terms.tolist()) if t < first_sound and t not in spelling_of], int
    )
    parts = vocabulary.terms.parts(phrases)
    for number, phrase in enumerate(phrases.tolist()):
        own = parts.ids[parts.offsets[number] : parts.offsets[number + 1]].tolist()
        pieces = [spelling_of.get(part, "") for part in own]
        widths = word_widths(to_lines(pieces))
        # Characters of a script without spaces join up; their overlapping pairs drop out.
        joined = "".join(("", p, f" {p} ")[w] for p, w in zip(pieces, widths.tolist(), strict=True))
        spelling_of[phrase] = " ".join(joined.split()) if all(pieces) else ""
    return [spelling_of.get(term, "") for term in terms.tolist()]
