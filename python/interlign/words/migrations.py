"""Turns the members of older model files into those of the present format."""

from typing import Any

import numpy as np

# Format 1 knew its features by their places.
_FORMAT_1_FEATURES = [
    prefix + name
    for prefixes, names in [
        ("", "dice next_dice distance distance_squared distance_root dice_by_proximity same_token"),
        ("", "same_spelling same_consonants common_subsequence both_short log_rank_difference"),
        ("", "ibm2.source ibm2.target ibm2.mean bias hmm.source hmm.target hmm.mean"),
        ("word. prefix5. prefix3.", "given_source given_target count log_product"),
        ("hmm. ibm2.", "log_source log_target"),
        ("", "bigram_dice common_prefix association"),
        ("association. hmm.", "previous_source next_source previous_target next_target"),
        ("", "log_length_ratio"),
        (
            "source. target.",
            "log_frequency linked_rate emitted_rate fertility multi_link_rate monotone_rate "
            "inverted_rate joins_next_rate joins_previous_rate rarity length is_punctuation "
            "has_digit is_capitalised linked previous.is_boundary previous.log_frequency "
            "previous.linked_rate next.is_boundary next.log_frequency next.linked_rate",
        ),
        ("window.-2. window.-1. window.0. window.1. window.2.", "-2 -1 0 1 2"),
        (
            "row. column.",
            "sum_of_others best_other near_best previous_best next_best after_anchor before_anchor "
            "left_diagonal right_diagonal",
        ),
    ]
    for prefix in prefixes.split(" ")
    for name in names.split()
]


def from_format_1(
    meta: dict[str, Any], old: dict[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    new = {key.replace(".habits", ".word_statistics"): value for key, value in old.items()}
    new |= {
        f"arrays/{key.replace('prices', 'fertility_costs')}": old[key]
        for key in old
        if key.startswith(("stage", "edge", "prices", "bonuses"))
    }
    for stage in (key.removesuffix(".output") for key in old if key.endswith(".output")):
        depth, output = sum(key.startswith(f"{stage}.bias") for key in old), old[f"{stage}.output"]
        network = {
            f"{part}{k}": old[f"{stage}.{part}{k}"]
            for k in range(depth)
            for part in ("weights", "bias")
        }
        network |= {
            f"weights{depth}": np.reshape(output[:-1], (-1, 1)),
            f"bias{depth}": output[-1:],
            "inputs": _FORMAT_1_FEATURES,
        }
        new |= {f"networks/{stage}/{key}": value for key, value in network.items()}
    return meta | {"longest_whole": 2500}, new  # Format 1 cut no pair into pieces.
