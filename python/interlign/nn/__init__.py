"""The one network behind the document, sentence and word scorers: its fitting and its files."""

from interlign.nn.fitting import Adam, fit_logistic, sigmoid
from interlign.nn.network import Layer, Network, average
from interlign.nn.weights import Weights

__all__ = ["Adam", "Layer", "Network", "Weights", "average", "fit_logistic", "sigmoid"]
