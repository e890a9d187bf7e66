"""The features of candidate pairs, as 16-bit multiples of FEATURE_UNIT / 2."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from interlign._core import documents as core
from interlign.corpus.paging import Pile
from interlign.documents.edges import DocIds, Edges
from interlign.documents.evidence.literals import literal_features
from interlign.documents.evidence.names import DIRECTED, FEATURES, LITERAL
from interlign.documents.rounds import Round
from interlign.lexicon.bags import TermBags
from interlign.lexicon.table import Parameters
from interlign.ragged import Ragged


def pair_features(state: Round, edges: Edges) -> NDArray[np.int16]:
    """FEATURES, summed over both directions; then DIRECTED, of the row less the column's."""
    shape = len(state.prepared.bags[0]), len(state.prepared.bags[1])
    numbers = sparse.csr_array(
        (np.arange(len(edges), dtype=np.int32), (edges.rows, edges.cols)), shape=shape
    )
    shares = Pile(np.int16), Pile(np.int16)  # They wait until the bags are released.
    for side, lines in enumerate((numbers, by_col := numbers.tocsc())):
        candidates = Ragged(lines.indices, lines.indptr.astype(np.int64))
        items = ((shard, candidates.select(shard)) for shard in state.shards[side])
        for (share,) in state.map(compare, side, items, state.tables[side].parameters):
            shares[side].append(share)
    features = np.zeros((len(edges), len(FEATURES) + len(DIRECTED)), np.int16)
    literal_features(state, edges, features)
    # Term rates rest on the target's documents, so the direction with more of them counts more.
    trust = np.array(
        [1 / (1 + 30 / max(bags.frequencies.documents, 1)) for bags in state.prepared.bags]
    )
    for side, places in enumerate((numbers.data, by_col.data)):
        start, weight = 0, np.float32(2 * trust[1 - side] / trust.sum())
        for share in (part.reshape(-1, len(core.FEATURES)) for part in shares[side].parts()):
            undirected, directed = np.split(share, [core.FIRST_DIRECTED], axis=1)
            if abs(weight - 1) > 0.02:
                undirected = (undirected * weight).astype(np.int16)
            columns = [undirected, directed, -directed if side else directed]
            features[places[start : start + len(share)], len(LITERAL) :] += np.hstack(columns)
            start += len(share)
    return features


def compare(
    item: tuple[DocIds, Ragged], source: TermBags, target: TermBags, table: Parameters
) -> tuple[NDArray[np.int16]]:
    documents, candidates = item
    found = core.compare(
        table.between(source, target), documents, candidates.ids, candidates.offsets
    )
    return (found,)
