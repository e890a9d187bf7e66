"""Features of the literals of candidate pairs, as sequences."""

import numpy as np
from numpy.typing import NDArray

from interlign._core import documents as core
from interlign.documents.edges import Edges
from interlign.documents.rounds import Round

_LOG_1P = (np.log1p(np.arange(2000)) / (core.FEATURE_UNIT / 2)).astype(np.int16)
_MATCH_WORTH = 4
_NO_COMPETITOR = -1000


def literal_features(state: Round, edges: Edges, out: NDArray[np.int16]) -> None:
    """log(1 + count) for each of LITERAL. Gain and loss are over both ends' competitors."""
    counts = core.compare_literals(
        *state.prepared.literals, edges.rows, edges.cols, state.runner.threads
    )
    own, other, common, in_order = counts.reshape(-1, 2, 4).transpose(2, 1, 0)
    scores = (_MATCH_WORTH * in_order.astype(np.float32) - own - other).sum(axis=0)
    gain, loss = np.zeros((2, len(edges)), np.float32)
    for ends, bags in zip((edges.rows, edges.cols), state.prepared.bags, strict=True):
        first, second = core.leading_scores(ends, scores, _NO_COMPETITOR, len(bags), 2)[ends].T
        gain += (scores - second).clip(0) * (second > _NO_COMPETITOR)
        loss += first - scores
    columns = (
        *in_order,
        *(common - in_order),
        *(np.minimum(own, other) - common),
        *(own + other - 2 * common),
        *(lead.astype(np.int16) for lead in (gain, loss)),
    )
    for k, column in enumerate(columns):
        out[:, k] = _LOG_1P[column]
