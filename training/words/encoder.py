"""Link probabilities from LaBSE (Apache-2.0). Needs torch and transformers."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

ENCODER, LAYER, TEMPERATURE = "sentence-transformers/LaBSE", 6, 3


def attention(lines: list[str]) -> Iterator[Any]:
    """For each pair, [direction, source, target]: how strongly a token chooses one across.

    A softmax over the subwords' dot products (Dou and Neubig 2021), summed over the chosen token's
    subwords, at its greatest over the choosing token's. In direction 0 the source chooses.
    """
    sides = ([line.split("|||")[side].split() for line in lines] for side in (0, 1))
    for (source, of_source), (target, of_target) in zip(*map(_encode, sides), strict=True):
        similarity = source @ target.T / TEMPERATURE
        forward = similarity.softmax(1).numpy() @ of_target.T
        backward = of_source @ similarity.softmax(0).numpy()
        yield np.stack(
            [
                (of_source[:, :, None] * forward).max(axis=1),
                (of_target.T * backward[:, :, None]).max(axis=1),
            ]
        )


@cache
def _model() -> tuple[Any, Any]:
    import torch
    from transformers import AutoModel, AutoTokenizer

    model = AutoModel.from_pretrained(ENCODER, num_hidden_layers=LAYER, dtype=torch.bfloat16)
    return AutoTokenizer.from_pretrained(ENCODER), model.eval().requires_grad_(False)


def _encode(sentences: list[list[str]]) -> list[tuple[Any, Any]]:
    """Each sentence's subword vectors, and a matrix [token, subword] of which is in which."""
    tokenizer, model = _model()
    lengths = list(map(len, tokenizer(sentences, is_split_into_words=True)["input_ids"]))
    order, encoded = np.argsort(lengths, kind="stable").tolist(), {}
    for start in range(0, len(order), 32):
        batch = order[start : start + 32]
        pieces = tokenizer([sentences[k] for k in batch], is_split_into_words=True, padding=True)
        vectors = model(**pieces.convert_to_tensors("pt")).last_hidden_state.float()
        for row, k in enumerate(batch):
            tokens = np.array(pieces.word_ids(row), float)
            inside = ~np.isnan(tokens)
            members = np.arange(len(sentences[k]))[:, None] == tokens[inside]
            encoded[k] = vectors[row, inside], members.astype(np.float32)
    return [encoded[k] for k in range(len(sentences))]
