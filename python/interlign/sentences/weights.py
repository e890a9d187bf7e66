"""The weights that ship with the package; training/sentences fits them."""

from functools import cache
from pathlib import Path

from interlign._core import sentences as core
from interlign.nn import Weights
from interlign.sentences.priors import LINK_FEATURES

PATH = Path(__file__).with_name("default.weights")
INPUTS = {"links": LINK_FEATURES, "comparable": core.FEATURES}
"""The inputs of each network."""


@cache
def default_weights() -> Weights:
    return Weights.load(PATH, INPUTS)
