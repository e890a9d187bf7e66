"""The weights that turn features into links. cpp/words/scorer.hpp runs them."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from interlign import _core
from interlign.io.collections.bitext import MAX_TOKENS
from interlign.nn import Network, Weights
from interlign.words.arrays import Floats, checked
from interlign.words.assignment import Structure

FEATURES = _core.words.FEATURES
DEFAULT_WEIGHTS = Path(__file__).with_name("default.weights")
UNTRAINED_WEIGHTS = Path(__file__).with_name("untrained.weights")  # For pairs without a corpus.
# A linear scorer describes every pair of tokens, not a few candidates.
MAX_LINEAR_TOKENS = 1000

_STAGES = {DEFAULT_WEIGHTS: 2, UNTRAINED_WEIGHTS: 3}
_NONE: Floats = np.zeros((0, 0), np.float32)


class Stage(NamedTuple):
    """A network, and tables for one bitext's commonest words, which only labels fill.

    A word's row is its embedding, added to the first layer. A pair's cell is added to the score.
    """

    network: Network
    source_words: Floats = _NONE
    target_words: Floats = _NONE
    word_pairs: Floats = _NONE

    @property
    def is_linear(self) -> bool:
        return len(self.network.layers) == 1


class LinkScorer(NamedTuple):
    stages: list[Stage]  # Each sees the last one's probabilities; the last gives the log odds.
    edge: Floats  # The assignment scores an edge at edge[0] * log odds + edge[1].
    structure: Structure

    @property
    def max_tokens(self) -> int:
        return MAX_LINEAR_TOKENS if self.stages[0].is_linear else MAX_TOKENS

    def weights(self, **provenance: Any) -> Weights:
        networks, arrays = {}, {"edge": self.edge, **self.structure._asdict()}
        for k, stage in enumerate(self.stages):
            networks[f"stage{k}"] = stage.network
            arrays |= {f"stage{k}.{name}": getattr(stage, name) for name in Stage._fields[1:]}
        return Weights(networks, arrays, provenance)

    @classmethod
    def of(cls, weights: Weights) -> "LinkScorer":
        """Raises KeyError or ValueError unless they fit together. Newer features weigh nothing."""
        stages, arrays = [], weights.arrays
        for name in (f"stage{k}" for k in range(max(len(weights.networks), 1))):
            network = weights.networks[name].arranged(FEATURES, allow_new=True)
            tables = [checked(arrays[f"{name}.{key}"], None, None) for key in Stage._fields[1:]]
            if any(len(t) and t.shape[1] != len(network.layers[0].bias) for t in tables[:2]):
                raise ValueError(name)
            stages.append(Stage(network, *tables))
        shapes = Structure.zeros()._asdict().items()
        structure = Structure(*(checked(arrays[name], *like.shape) for name, like in shapes))
        if min(array.min() for array in structure) < 0:
            raise ValueError(structure)
        return cls(stages, checked(arrays["edge"], 2), structure)


@cache
def default_scorer(path: Path = DEFAULT_WEIGHTS) -> LinkScorer:
    return LinkScorer.of(Weights.load(path, {f"stage{k}": FEATURES for k in range(_STAGES[path])}))
