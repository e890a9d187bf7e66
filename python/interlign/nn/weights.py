"""Weights in a file (io/archive.py): named networks and arrays, and what made them.

Network N has the members networks/N/inputs, and networks/N/weightsK and biasK for its layer K.
Array A is arrays/A. A model's file may hold these members beside its own.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from interlign.errors import InputError
from interlign.io.archive import read_archive, write_archive
from interlign.io.files import StrPath
from interlign.nn.network import Layer, Network

KIND, VERSION = "weights", 1


@dataclass(frozen=True, eq=False)
class Weights:
    networks: dict[str, Network]
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)
    provenance: dict[str, Any] = field(default_factory=dict)
    """The data and the settings of the fit, as JSON values."""

    def save(self, path: StrPath) -> None:
        write_archive(path, KIND, VERSION, self.provenance, self.members())

    @classmethod
    def load(cls, path: StrPath, inputs: Mapping[str, Sequence[str]]) -> "Weights":
        """Read the networks that `inputs` names, each arranged to take the columns listed there."""
        _, provenance, members = read_archive(path, KIND, VERSION)
        try:
            stored = cls.from_members(members)
        except (KeyError, TypeError, ValueError):
            raise InputError(f"{path}: the weights are damaged") from None
        networks = {}
        for name, columns in inputs.items():
            if name not in stored.networks:
                raise InputError(f"{path}: there is no network {name!r}; refit the weights")
            try:
                networks[name] = stored.networks[name].arranged(columns)
            except ValueError as error:
                raise InputError(f"{path}: refit the network {name!r}; {error}") from None
        return cls(networks, stored.arrays, provenance)

    def members(self) -> dict[str, Any]:
        members: dict[str, Any] = {f"arrays/{name}": array for name, array in self.arrays.items()}
        for name, network in self.networks.items():
            members[f"networks/{name}/inputs"] = network.inputs
            for k, layer in enumerate(network.layers):
                members |= {f"networks/{name}/{key}{k}": a for key, a in layer._asdict().items()}
        return members

    @classmethod
    def from_members(cls, members: Mapping[str, Any]) -> "Weights":
        """Raises KeyError, TypeError or ValueError unless they are finite and fit together."""
        networks, arrays = {}, {}
        for key, value in members.items():
            if key.startswith("arrays/"):
                arrays[key.removeprefix("arrays/")] = _finite(value, None)
            elif key.startswith("networks/") and key.endswith("/inputs"):
                folder = key.removesuffix("inputs")
                depth = sum(other.startswith(folder + "bias") for other in members)
                layers = tuple(
                    Layer(*(_finite(members[f"{folder}{f}{k}"], np.float32) for f in Layer._fields))
                    for k in range(depth)
                )
                networks[folder.split("/", 1)[1][:-1]] = Network(tuple(map(str, value)), layers)
        return cls(networks, arrays)


def _finite(value: Any, dtype: Any) -> NDArray[Any]:
    array = np.asarray(value, dtype)
    if not np.isfinite(array).all():
        raise ValueError("a weight is not finite")
    return array
