"""The features of a candidate pair; literals.py and cpp/documents/features.hpp define them."""

from interlign._core import documents as core

LITERAL = (
    *(f"{kind}_{name}" for name in ("in_order", "reordered", "replaced", "unmatched")
      for kind in ("numbers", "names")),
    "literal_gain", "literal_loss",
)  # fmt: skip
FEATURES = (*LITERAL, *core.FEATURES)
DIRECTED = core.FEATURES[core.FIRST_DIRECTED :]
