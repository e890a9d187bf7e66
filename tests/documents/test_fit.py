import interlign
from interlign.documents.evidence import text
from interlign.nn import Weights
from training.documents import build


def test_a_toy_fit_needs_no_weights_and_aligns(make_world, tmp_path, monkeypatch):
    monkeypatch.setattr(text, "shipped_weights", None)
    build(tmp_path, toy=True)
    weights = Weights.load(tmp_path / "documents/evidence/text.weights", text.INPUTS)
    assert weights.provenance["data"] == "toy"
    monkeypatch.setattr(text, "shipped_weights", lambda: weights)
    world = make_world(40, words=25)
    pairs = interlign.align(world.source, world.target, world.dictionary, min_score=0).pairs
    assert world.right(pairs) >= 36
