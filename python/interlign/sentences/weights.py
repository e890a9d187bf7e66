"""The weights that ship with the package; bench/sentences_fit.py fits them."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from interlign.io.archive import read_archive

PATH = Path(__file__).with_name("default.weights")
KIND, VERSION = "sentence weights", 1


class Weights(NamedTuple):
    links: NDArray[np.float32]  # For the features of lexicon.Choices.
    # The network of cpp/sentences/pair.hpp.
    weights: NDArray[np.float32]
    bias: NDArray[np.float32]
    output: NDArray[np.float32]


@cache
def default_weights() -> Weights:
    return Weights(**read_archive(PATH, KIND, VERSION).arrays)
