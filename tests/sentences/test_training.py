import subprocess
import sys
from pathlib import Path

from interlign.nn import Weights
from interlign.sentences.weights import INPUTS


def test_a_toy_fit_starts_from_no_weights(tmp_path):
    line = [sys.executable, "-m", "training", "sentences", "--toy", "--output", tmp_path]
    subprocess.run(line, cwd=Path(__file__).parents[2], check=True)
    weights = Weights.load(tmp_path / "sentences" / "default.weights", INPUTS)
    assert weights.provenance["data"] == ["made-up languages"]
    links = weights.networks["links"]
    assert links.layers[0].weights[links.inputs.index("listed")] > 0
