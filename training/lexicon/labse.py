"""LaBSE (Feng et al. 2022) for single words, in 8-bit integers, with its vectors cached on disk."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import BertWordPieceTokenizer
from torch import Tensor
from torch.nn import functional

REPOSITORY = "sentence-transformers/LaBSE"
_LAYERS, _HEADS, _WIDTH = 12, 12, 768
_BATCH_TOKENS = 384
_CLS_FROM = 8  # The first layer in which [CLS] is computed.
_OUTLIERS = 64  # Inputs of a layer that stay in floating point (Dettmers et al. 2022).
_CLS, _SEP = 101, 102


def _file(name: str) -> str:
    try:
        return hf_hub_download(REPOSITORY, name, local_files_only=True)
    except OSError:
        return hf_hub_download(REPOSITORY, name)


class Linear:
    """A layer that records its inputs' range until `quantise` (SmoothQuant, Xiao et al. 2023)."""

    def __init__(self, weight: Tensor, bias: Tensor, activation: str = "none") -> None:
        self.weight, self.bias, self.activation = weight, bias, activation
        self.low, self.high = torch.zeros(2, weight.shape[1])
        self.packed: Tensor | None = None

    def quantise(self) -> None:
        half = (self.high - self.low).clamp(min=1e-3) / 2
        self.outliers = half.topk(_OUTLIERS if len(half) > _WIDTH else 0).indices
        self.exact = self.weight[:, self.outliers].T.contiguous()
        half[self.outliers] = half.median()
        smoothing = (half / self.weight.abs().amax(0)) ** 0.5
        step = smoothing * (half / smoothing).max() / 127
        middle = (self.high + self.low) / 2
        zero = (128 - middle / step).round()
        self.factor, self.offset = 1 / step, zero + 0.5
        zero[self.outliers] = 0
        weight = (self.weight * step).index_fill(1, self.outliers, 0)
        self.scales = weight.abs().amax(1) / 127
        integers = (weight / self.scales[:, None]).round()
        self.bias = self.bias - (integers @ zero) * self.scales
        self.zeros = torch.zeros(len(weight), dtype=torch.long)
        self.packed = torch.ops.onednn.qlinear_prepack(integers.to(torch.int8), None)
        del self.weight

    def __call__(self, x: Tensor) -> Tensor:
        rows = x.reshape(-1, x.shape[-1])
        if self.packed is None:
            self.low, self.high = self.low.minimum(rows.amin(0)), self.high.maximum(rows.amax(0))
            y = functional.linear(rows, self.weight, self.bias)
            y = functional.gelu(y) if self.activation == "gelu" else y
        else:
            levels = torch.addcmul(self.offset, rows, self.factor).clamp_(0, 255).to(torch.uint8)
            y = torch.ops.onednn.qlinear_pointwise(
                *(levels, 1.0, 0, self.packed, self.scales, self.zeros, self.bias),
                *(1.0, 0, torch.float32, self.activation, [], "none"),
            )
            if len(self.outliers):
                y.addmm_(rows.index_select(1, self.outliers), self.exact)
        return y.view(*x.shape[:-1], -1)


class Network:
    """BERT on batches of equal length, so with no padding and no mask.

    [SEP] hardly depends on the word, nor does [CLS] in the early layers. Their mean states over
    the calibration words stand in for them, which spares half the work on a word of one piece.
    """

    def __init__(self) -> None:
        self.file = safe_open(_file("model.safetensors"), "pt")
        self.pieces = self.file.get_tensor("embeddings.word_embeddings.weight")
        self.positions = self.file.get_tensor("embeddings.position_embeddings.weight")
        self.positions = self.positions + self._get("embeddings.token_type_embeddings")[0]
        self.first_norm = self._norm("embeddings")
        self.layers = []
        for name in (f"encoder.layer.{k}." for k in range(_LAYERS)):
            qkv = [f"{name}attention.self.{part}" for part in ("query", "key", "value")]
            self.layers.append(
                (
                    self._linear(*qkv),
                    self._linear(name + "attention.output.dense"),
                    self._norm(name + "attention.output"),
                    self._linear(name + "intermediate.dense", activation="gelu"),
                    self._linear(name + "output.dense"),
                    self._norm(name + "output"),
                )
            )
        self.pooler = self._linear("pooler.dense")
        self.ends: list[list[tuple[Tensor, Tensor]]] = [[] for _ in self.layers]
        self.calibrated = False

    def _get(self, name: str, part: str = "weight") -> Tensor:
        return self.file.get_tensor(f"{name}.{part}")

    def _linear(self, *names: str, activation: str = "none") -> Linear:
        weight, bias = (torch.cat([self._get(n, p) for n in names]) for p in ("weight", "bias"))
        return Linear(weight, bias, activation)

    def _norm(self, name: str) -> Callable[[Tensor], Tensor]:
        weight, bias = (self._get(f"{name}.LayerNorm", part) for part in ("weight", "bias"))
        return lambda x: functional.layer_norm(x, (_WIDTH,), weight, bias, 1e-12)

    def calibrate(self, batches: Sequence[Tensor]) -> list[Tensor]:
        """Fix the mean states and the integer scales. Returns the batches' exact vectors."""
        exact = [self(batch) for batch in batches]
        self.means = [
            [torch.cat(states).mean(0) for states in zip(*seen, strict=True)] for seen in self.ends
        ]
        self.calibrated = True
        linears = [part for layer in self.layers for part in layer if isinstance(part, Linear)]
        for linear in linears:
            linear.low, linear.high = torch.zeros(2, len(linear.low))
        for batch in batches:
            self(batch)
        for linear in linears:
            linear.quantise()
        return exact

    def __call__(self, ids: Tensor) -> Tensor:
        """The vector of each row of pieces, which starts with [CLS] and ends with [SEP]."""
        count = len(ids)
        x = self.first_norm(self.pieces[ids] + self.positions[: ids.shape[1]])
        x = x[:, 1:-1] if self.calibrated else x
        for k, (project, merge, norm, widen, narrow, last_norm) in enumerate(self.layers):
            if self.calibrated and k == _CLS_FROM:
                x = torch.cat([self.means[k][0].expand(count, 1, -1), x], 1)
            qkv = project(x)
            if self.calibrated:
                fixed = self.means[k][1][int(k >= _CLS_FROM) :]
                qkv = torch.cat([qkv, fixed.expand(count, -1, -1)], 1)
            else:
                self.ends[k].append((x[:, 0], qkv[:, [0, -1]]))
            x = x[:, :1] if k == _LAYERS - 1 else x
            query, key, value = qkv.view(count, -1, 3, _HEADS, 64).permute(2, 0, 3, 1, 4)
            mixed = functional.scaled_dot_product_attention(query[:, :, : x.shape[1]], key, value)
            x = norm(merge(mixed.transpose(1, 2).flatten(2)).add_(x))
            x = last_norm(narrow(widen(x)).add_(x))
        return functional.normalize(self.pooler(x[:, 0]).tanh())


class Labse:
    """Encodes each distinct string once, whichever language asks for it."""

    def __init__(self, cache: Path) -> None:
        self.vocabulary = Path(_file("vocab.txt")).read_text("utf-8").split("\n")[:-1]
        self._tokeniser = BertWordPieceTokenizer(_file("vocab.txt"), lowercase=False)
        self._cache = cache
        self._files: list[NDArray[np.float16]] = []
        self._rows: dict[str, int] = {}
        cache.mkdir(parents=True, exist_ok=True)
        for path in sorted(cache.glob("*.txt")):
            self._open(path)

    def _open(self, path: Path) -> None:
        words = path.read_text("utf-8").split("\n")
        self._rows.update({word: len(self._files) << 32 | k for k, word in enumerate(words)})
        self._files.append(np.load(path.with_suffix(".npy"), mmap_mode="r"))

    def pieces(self, words: Sequence[str]) -> list[list[int]]:
        return [self._tokeniser.encode(word, add_special_tokens=False).ids for word in words]

    def _batches(self, words: Sequence[str]) -> Iterator[tuple[list[int], Tensor]]:
        pieces, by_length = self.pieces(words), defaultdict(list)
        for k, ids in enumerate(pieces):
            by_length[len(ids)].append(k)
        for length, members in by_length.items():
            size = _BATCH_TOKENS // length
            for rows in (members[k : k + size] for k in range(0, len(members), size)):
                yield rows, torch.tensor([[_CLS, *pieces[k], _SEP] for k in rows])

    @cached_property
    def _network(self) -> Network:
        whole = [word for word in self.vocabulary[20_000::600] if word.isalpha()]
        # Pieces that continue a word make words of several pieces when they stand alone.
        several = [word[2:] for word in self.vocabulary[20_001::500] if word.startswith("##")]
        batches = [ids for _, ids in self._batches(whole + several)]
        network = Network()
        exact = torch.cat(network.calibrate(batches))
        fast = torch.cat([network(ids) for ids in batches])
        cosine = functional.cosine_similarity(exact - exact.mean(0), fast - fast.mean(0)).mean()
        print(f"mean cosine to the exact centred vectors: {cosine:.3f}", flush=True)
        return network

    @torch.inference_mode()
    def encode(self, words: Sequence[str]) -> NDArray[np.float32]:
        if new := [word for word in dict.fromkeys(words) if word not in self._rows]:
            computed = np.empty((len(new), _WIDTH), np.float16)
            for rows, ids in self._batches(new):
                computed[rows] = self._network(ids).half().numpy()
            path = self._cache / f"{len(self._files):04}.txt"
            np.save(path.with_suffix(".npy"), computed)
            path.write_text("\n".join(new), "utf-8")
            self._open(path)
        files, places = np.divmod([self._rows[word] for word in words], 1 << 32)
        vectors = np.empty((len(words), _WIDTH), np.float16)
        for file in np.unique(files):
            vectors[files == file] = self._files[file][places[files == file]]
        return torch.from_numpy(vectors).float().numpy()
