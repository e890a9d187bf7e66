"""URLs, file names and `hreflang` links as evidence, in the model of Fellegi and Sunter (1969).

A pair that agrees in some way gets log(m / u). Here m is how often the pairs that the text alone
makes sure agree in that way, on this site and in this run, and u is how often chance would. Names
that mislead have m = u, and so change nothing.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from interlign.documents.decode.posterior import decode
from interlign.documents.edges import DocIds, Edges
from interlign.documents.prepare import Prepared
from interlign.documents.prepare.blocking import SPAN
from interlign.documents.rounds import LogOdds, Round
from interlign.io.collections.urls import url_key
from interlign.io.locales import spellings

_SURE = 0.9
_MOST_RIVALS = 8  # A name that more documents share proposes no pair.
_LEAST_RECURRENCE = 2
_LEAST_DISAGREEMENT = 0.05  # However regular a site is, a page may have moved.

_TOKEN = re.compile(r"[^\W\d_]+|\d+")
_LONG_WORD = re.compile(r"[^\W_]{3,}")
_EXTENSION = re.compile(r"\.(?:pdf|docx|odt|epub|rtf|txt|md|srt|vtt|x?html?|php)(?:\.gz)?$")


class _Names:
    """The names of a run's documents, and what the sure pairs have shown about them."""

    def __init__(self, prepared: Prepared) -> None:
        self._corpora = prepared.corpora
        self.groups = [index.keys // SPAN for index in prepared.indexes]
        self._named = [
            [
                (document, group, row, _name(url))
                for document, group, row in zip(
                    index.member_documents.tolist(),
                    groups[index.member_documents].tolist(),
                    index.members.ids.tolist(),
                    strict=True,
                )
                if (url := corpus.urls[row])
            ]
            for corpus, index, groups in zip(
                self._corpora, prepared.indexes, self.groups, strict=True
            )
        ]
        words = "|".join(word for terms in prepared.terms for word in spellings(terms.language))
        self._locale = re.compile(rf"(?<![a-z])(?:{words})(?:[-_](?:[a-z]{{2}}|han[st]))?(?![a-z])")
        self._markers: dict[int, frozenset[str]] = {}
        self._partners = np.full(len(self.groups[0]), -1)
        self.proposals = [self._sharing(keys) for keys in (self._links, self._words, self._stem)]
        """For each way to agree, the pairs that do. A score is the number of rivals, itself too."""

    @property
    def sure(self) -> Edges:
        rows = np.flatnonzero(self._partners >= 0)
        return Edges.of(rows, self._partners[rows], np.ones(len(rows)))

    def learn(self, sure: Edges) -> None:
        """A difference that recurs between sure pairs' names, as `_e` and `_f`, marks language."""
        self._partners[sure.rows] = sure.cols
        source, target = ({entry[0]: entry[3] for entry in side} for side in self._named)
        differences = Counter(
            (self.groups[0][row], frozenset(self._tokens(one)) ^ frozenset(self._tokens(other)))
            for row, col in enumerate(self._partners.tolist())
            if (one := source.get(row)) and (other := target.get(col))
        )
        markers: dict[int, frozenset[str]] = {}
        for (group, tokens), count in differences.items():
            if tokens and count >= _LEAST_RECURRENCE:
                markers[group] = markers.get(group, frozenset()) | tokens
        if markers != self._markers:
            self._markers = markers
            self.proposals[-1] = self._sharing(self._stem)

    def stem(self, name: str, group: int) -> tuple[str, ...]:
        """A name without its marks of language."""
        markers = self._markers.get(group, ())
        return tuple(token for token in self._tokens(name) if token not in markers)

    def _tokens(self, name: str) -> list[str]:
        return _TOKEN.findall(self._locale.sub(" ", name))

    def _links(self, name: str, side: int, row: int, group: int) -> Iterable[Hashable]:
        links = ((1 - side, _name(url)) for _, url in self._corpora[side].alternates[row])
        return [(side, name), *links]

    def _words(self, name: str, side: int, row: int, group: int) -> Iterable[Hashable]:
        """An article's number, say, beside a title that is translated."""
        return _LONG_WORD.findall(name)

    def _stem(self, name: str, side: int, row: int, group: int) -> Iterable[Hashable]:
        return [self.stem(name, group)]

    def _sharing(self, keys: Callable[[str, int, int, int], Iterable[Hashable]]) -> Edges:
        """The pairs of one group that share a key."""
        holders: list[dict[Hashable, set[int]]] = [defaultdict(set), defaultdict(set)]
        for side, named in enumerate(self._named):
            for document, group, row, name in named:
                for key in keys(name, side, row, group):
                    holders[side][group, key].add(document)
        most = 1 if keys == self._words else _MOST_RIVALS
        pairs = {
            (row, col)
            for key, rows in holders[0].items()
            if len(rows) <= most and len(cols := holders[1].get(key, ())) <= most
            for row in rows
            for col in cols
        }
        left, right = np.array(sorted(pairs), np.int32).reshape(-1, 2).T
        return Edges.of(left, right, np.maximum(np.bincount(left)[left], np.bincount(right)[right]))


def _name(url: str) -> str:
    return _EXTENSION.sub("", url_key(url).lower())


def _names(state: Round) -> _Names:
    if __name__ not in state.memory:
        state.memory[__name__] = _Names(state.prepared)
    names: _Names = state.memory[__name__]
    return names


def url_candidates(state: Round) -> Iterator[tuple[DocIds, DocIds]]:
    for pairs in _names(state).proposals:
        free = np.isin(pairs.rows, state.pools[0]) & np.isin(pairs.cols, state.pools[1])
        yield pairs.rows[free], pairs.cols[free]


def url_evidence(state: Round, edges: Edges) -> LogOdds:
    """It follows the evidence of the text, whose sure pairs calibrate it."""
    names = _names(state)
    matched = decode(state, edges)[1]
    names.learn(matched[matched.scores >= _SURE])

    sure, count = names.sure, max(int(side.max()) for side in names.groups) + 1
    groups, sure_groups = names.groups[0][edges.rows], names.groups[0][sure.rows]
    pooled = zip(names.groups, state.pools, strict=True)
    choices = np.maximum(*(np.bincount(side[pool], minlength=count) for side, pool in pooled))

    def rate(hits: NDArray[np.bool_], trials: NDArray[np.bool_], prior: float) -> NDArray[Any]:
        """By group. The run counts as one trial of each group, and `prior` as one of the run."""
        hit, tried = (np.bincount(sure_groups, x, count) for x in (hits, trials))
        return np.asarray((hit + (hit.sum() + prior) / (tried.sum() + 1)) / (tried + 1))

    ratios, disagreeing = np.zeros(len(edges)), np.ones(len(sure), bool)
    for proposed in names.proposals:
        confirmed = _scores_in(proposed, sure) > 0
        tested = np.isin(sure.rows, proposed.rows) | np.isin(sure.cols, proposed.cols)
        disagreeing &= ~confirmed
        rivals = _scores_in(proposed, edges)
        ratio = (rate(confirmed, tested, 0) * choices)[groups] / rivals.clip(1)
        ratios = np.maximum(ratios, ratio.clip(1) * (rivals > 0))
    otherwise = rate(disagreeing, np.ones(len(sure), bool), 1).clip(_LEAST_DISAGREEMENT)
    return np.log(np.where(ratios > 0, ratios, otherwise[groups]), dtype=np.float32)


def _scores_in(known: Edges, edges: Edges) -> NDArray[np.float64]:
    """Each edge's score among the known ones, which are in order; 0 if it is not there."""
    keys, wanted = (e.rows.astype(np.int64) << 32 | e.cols for e in (known, edges))
    places = keys.searchsorted(wanted)
    return np.asarray(np.append(known.scores, 0)[places] * (np.append(keys, -1)[places] == wanted))


def order_duplicates(prepared: Prepared, pairs: Edges) -> None:
    """Duplicates are paired in their order, so those whose names agree go first on both sides."""
    members = [index.members for index in prepared.indexes]
    several = pairs[(members[0].lengths[pairs.rows] > 1) | (members[1].lengths[pairs.cols] > 1)]
    if not len(several):
        return
    names = _Names(prepared)
    names.learn(pairs[pairs.scores >= _SURE])
    for ends in zip(several.rows.tolist(), several.cols.tolist(), strict=True):
        rows = [m.ids[m.offsets[k] : m.offsets[k + 1]] for m, k in zip(members, ends, strict=True)]
        group = names.groups[0][ends[0]]
        source, target = (
            {
                names.stem(_name(url), group): row
                for row in own.tolist()
                if (url := corpus.urls[row])
            }
            for corpus, own in zip(prepared.corpora, rows, strict=True)
        )
        shared = sorted(source.keys() & target.keys())
        for own, by_stem in zip(rows, (source, target), strict=True):
            own[:] = list(dict.fromkeys([*map(by_stem.__getitem__, shared), *own.tolist()]))
