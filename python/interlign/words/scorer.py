"""The weights that turn features into links, and their form in a file."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from interlign import _core
from interlign.io.archive import read_archive, write_archive
from interlign.io.collections.bitext import MAX_TOKENS
from interlign.io.files import StrPath
from interlign.words.arrays import Floats, checked
from interlign.words.assignment import Structure
from interlign.words.network import Layer, Network

DEFAULT_WEIGHTS = Path(__file__).with_name("default.weights")
# A linear scorer describes every pair of tokens, not a few candidates.
MAX_LINEAR_TOKENS = 1000
_KIND, _VERSION = "word weights", 1


class Scorer(NamedTuple):
    stages: list[Network]  # The last one gives a link's log-odds.
    edge: Floats  # The assignment scores an edge at edge[0] * log-odds + edge[1].
    structure: Structure

    @property
    def max_tokens(self) -> int:
        return MAX_TOKENS if self.stages[0].layers else MAX_LINEAR_TOKENS

    def arrays(self) -> dict[str, Any]:
        arrays = {"edge": self.edge, **self.structure._asdict()}
        for number, network in enumerate(self.stages):
            arrays |= {
                f"stage{number}.{name}": getattr(network, name) for name in network._fields[1:]
            }
            for depth, layer in enumerate(network.layers):
                arrays |= {f"stage{number}.{name}{depth}": a for name, a in layer._asdict().items()}
        return arrays

    @classmethod
    def of(cls, arrays: dict[str, Any]) -> "Scorer":
        """Raises KeyError or ValueError unless the arrays fit together."""
        stages = [_network(arrays, "stage0.")]
        while f"stage{len(stages)}.output" in arrays:
            stages.append(_network(arrays, f"stage{len(stages)}."))
        shapes = Structure.zeros()._asdict()
        structure = Structure(
            *(checked(arrays[name], *like.shape) for name, like in shapes.items())
        )
        return cls(stages, checked(arrays["edge"], 2), structure)

    def save(self, path: StrPath) -> None:
        write_archive(path, _KIND, _VERSION, {}, self.arrays())


def _network(arrays: dict[str, Any], stage: str) -> Network:
    layers: list[Layer] = []
    width = _core.words.FEATURES
    while f"{stage}weights{len(layers)}" in arrays:
        weights = checked(arrays[f"{stage}weights{len(layers)}"], width, None)
        width = weights.shape[1]
        if width % _core.words.COLUMN_BLOCK:
            raise ValueError(width)
        layers.append(Layer(weights, checked(arrays[f"{stage}bias{len(layers)}"], width)))
    words = [checked(arrays[stage + name], None, None) for name in Network._fields[2:]]
    if any(len(table) and layers and table.shape[1] != len(layers[0].bias) for table in words[:2]):
        raise ValueError(stage)
    return Network(layers, checked(arrays[f"{stage}output"], width + 1), *words)


@cache
def default_scorer() -> Scorer:
    return Scorer.of(read_archive(DEFAULT_WEIGHTS, _KIND, _VERSION).arrays)
