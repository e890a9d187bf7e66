"""Nearest neighbours between a language's words and the English ones."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from training.lexicon.linking import Neighbours

COUNT = 12
_SEARCH_DIMENSIONS = 256
_GROUP = 64


def _nearest(queries: Tensor, keys: Tensor, basis: Tensor) -> tuple[NDArray, NDArray]:
    """Search on the leading principal components, then score the best in full."""
    short_queries, short_keys = (
        functional.normalize(vectors @ basis).bfloat16() for vectors in (queries, keys)
    )
    short_keys = functional.pad(short_keys, (0, 0, 0, -len(keys) % _GROUP))
    groups, found = len(short_keys) // _GROUP, []
    for start in range(0, len(queries), 256):
        rough = short_queries[start : start + 256] @ short_keys.T
        # Positive floats sort as their bits do. The best keys lie in the groups of best maxima.
        rough = rough.view(torch.int16)
        best = rough.view(-1, _GROUP, groups).amax(1).topk(COUNT).indices
        members = (best[:, :, None] + groups * torch.arange(_GROUP)).flatten(1)
        ids = members.gather(1, rough.gather(1, members).topk(COUNT).indices)
        ids = ids.clamp_(max=len(keys) - 1)
        cosines = (keys[ids] * queries[start : start + 256, None]).sum(2)
        cosines, order = cosines.sort(descending=True)
        found.append((ids.gather(1, order).int(), cosines))
    ids, cosines = (torch.cat(part).numpy() for part in zip(*found, strict=True))
    return ids, cosines


def find_neighbours(foreign: NDArray[np.float32], english: NDArray[np.float32]) -> Neighbours:
    """Each language is centred first, which takes out the direction that tells the language."""
    x, y = (functional.normalize(torch.from_numpy(v - v.mean(0))) for v in (foreign, english))
    basis = torch.linalg.eigh(y[::4].T @ y[::4]).eigenvectors[:, -_SEARCH_DIMENSIONS:]
    return Neighbours(*_nearest(x, y, basis), *_nearest(y, x, basis))
