"""Ingest by file and shuffle by group: a collection's documents, stored with each group's together.

A task reads some files and sorts each shard by the hash of the group, so that a set of groups is a
few ranges of each shard. A stored record is a line of JSON with the metadata, then the text, and
then the prose if that differs and is wanted.
"""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from interlign._core import text as core
from interlign.corpus.ids import Ids
from interlign.corpus.store import Selection, Store
from interlign.execution.progress import Advance, stage
from interlign.execution.runner import Runner
from interlign.execution.shards import Columns, Shard
from interlign.execution.threads import check_abandoned
from interlign.io.collections import Batch, Collection, DistinctIds, LeftOut
from interlign.io.collections.batches import BATCH_CHARACTERS
from interlign.ragged import Ragged
from interlign.text.words import to_lines

SHARD_BYTES = 32 << 20
_METADATA = ("ids", "urls", "languages", "dates", "alternates")

Grouping = Callable[[Batch], Iterable[str]]
"""Names each document's group. Its repr must tell it from others, for resuming."""

_to_json = json.JSONEncoder(default=str, separators=(",", ":"), check_circular=False).encode


@dataclass
class Subset:
    """Some stored documents. It reads like a collection, and is small enough to send."""

    name: str
    field_names: list[str]
    pieces: list[tuple[Selection, NDArray[np.intp]]]
    """Records as they are stored, and the order in which the collection had them."""
    lines: NDArray[np.int64]
    skipped: int = 0
    left_out: Sequence[LeftOut] = ()

    def batches(self) -> Iterator[Batch]:
        done = 0
        for selection, order in self.pieces:
            records = selection.load()
            for rows in _runs(order, records.lengths[order], BATCH_CHARACTERS):
                content = records.ids.data
                bounds = records.offsets[rows].tolist(), records.offsets[rows + 1].tolist()
                parts = [
                    str(content[i:j], "utf-8", "surrogatepass").partition("\n")
                    for i, j in zip(*bounds, strict=True)
                ]
                rows_json = "[" + ",".join([part[0] for part in parts]) + "]"
                cuts, *columns = map(list, zip(*json.loads(rows_json), strict=True))
                metadata = dict(zip(_METADATA, columns, strict=False))
                metadata["alternates"] = [tuple(map(tuple, a)) for a in metadata["alternates"]]
                texts = prose = [part[2] for part in parts]
                if any(cuts):
                    prose = [both[cut:] for both, cut in zip(texts, cuts, strict=True)]
                    texts = [both[: cut or None] for both, cut in zip(texts, cuts, strict=True)]
                yield Batch(
                    texts=texts,
                    prose=prose,
                    fields=dict(zip(self.field_names, columns[len(_METADATA) :], strict=True)),
                    lines=self.lines[done : done + len(rows)].tolist(),
                    progress=(done + len(rows)) / len(self.lines),
                    **metadata,
                )
                done += len(rows)


class Shuffled:
    """A stored collection. Rows are numbered as the collection has them, whatever their place."""

    def __init__(self, collection: Collection, shards: list[Shard], lines: NDArray[Any]) -> None:
        self.collection, self.lines = collection, lines
        self.store: Store[Any] = Store(dict, shards)
        self._starts = np.cumsum([0, *(shard.layout["place"][1][0] for shard in shards)])
        firsts = np.repeat(self._starts[:-1].astype(np.int32), np.diff(self._starts))
        self._places = firsts + self._column("place")
        self._field_names = list(_json(shards[0], "fields"))
        self._rows: slice | NDArray[np.integer] = slice(None)

    def __len__(self) -> int:
        return len(self.lines)

    def only(self, rows: NDArray[np.integer]) -> "Shuffled":
        """Some ascending rows of the whole, numbered afresh. Nothing is stored again."""
        view = copy(self)
        view._rows, view._places, view.lines = rows, self._places[rows], self.lines[rows]
        view.ids = Ids(self.ids, rows)
        return view

    def groups(self) -> NDArray[np.uint64]:
        """The hash of each document's group."""
        return self._column("group")[self._rows]

    def sizes(self) -> NDArray[np.int64]:
        """The characters in each text."""
        return self._column("size")[self._rows]

    def fields(self) -> dict[str, list[Any]]:
        fields: dict[str, list[Any]] = {name: [] for name in self._field_names}
        seen: dict[str, str] = {}  # Equal strings share their memory.
        for shard in self.store.shards:
            for name, values in _json(shard, "fields").items():
                fields[name] += [seen.setdefault(v, v) if type(v) is str else v for v in values]
        if isinstance(self._rows, slice):
            return fields
        return {name: [values[row] for row in self._rows] for name, values in fields.items()}

    @cached_property
    def ids(self) -> Ids:
        if not all(shard["plain"][0] for shard in self.store.shards):
            return Ids([key for batch in self.collection.batches() for key in batch.ids])
        ids = Ids(Ragged.of_lengths(self._column("ids"), self._column("id_size")))
        hashes = np.sort(self._column("id_hash"))
        return Ids(DistinctIds()(list(ids))) if (hashes[1:] == hashes[:-1]).any() else ids

    def subset(self, rows: NDArray[np.integer], runner: Runner | None = None) -> Subset:
        """The documents of these ascending rows, in a form that the runner's tasks can read."""
        places, pieces = self._places[rows], []
        shards = np.searchsorted(self._starts, places, "right")
        ends = np.cumsum(self.store.lengths("record", places)) // BATCH_CHARACTERS
        pieces_of = ends[np.searchsorted(shards, shards)]  # No shard is read in two pieces.
        for own in filter(len, np.split(places, np.flatnonzero(np.diff(pieces_of)) + 1)):
            selection = self.store.select("record", np.sort(own))
            if runner and not runner.can_read(source for source, _ in selection.reads):
                selection = selection.detached()
            pieces.append((selection, np.searchsorted(np.sort(own), own)))
        return Subset(self.collection.name, self._field_names, pieces, self.lines[rows])

    def digests(self) -> NDArray[np.uint8]:
        """A hash of all that is stored, and of the choice of rows."""
        chosen = np.frombuffer(hashlib.sha256(self._places.data).digest(), np.uint8)
        return np.append(self._column("digest"), chosen)

    def _column(self, name: str) -> NDArray[Any]:
        return np.concatenate([shard[name] for shard in self.store.shards])


def shuffle(
    collection: Collection, grouping: Grouping, runner: Runner, *, prose: bool = False
) -> Shuffled:
    """Workers read the files if they see those and the folder."""
    parts = collection.parts()
    sizes = np.array([part.stored_bytes or 0 for part in parts], np.int64)
    runs = _runs(np.arange(len(parts)), sizes, SHARD_BYTES)
    tasks = [[parts[k] for k in run] for run in runs] or [[collection]]
    name = "ingest" if parts and runner.folder else ""
    if not (name and runner.reaches(collection.files)):
        runner = runner.local()
    if name:
        names = [part.name for part in parts]
        digests = runner.map(_digest, tasks)
        runner.identify(chain([collection.settings, repr((grouping, prose, names))], digests))
    shards, lines, notes, last_line = [], [], [], 0
    with stage(f"Reading {collection.name}", len(tasks)) as advance:
        ingest = partial(_ingest, make=partial(_shard, grouping, prose, runner.folder is not None))
        done = [0.0] * len(tasks)

        def report(number: int, share: float) -> None:
            advance(share - done[number])
            done[number] = share

        # Only a task of this process can tell how far it has read.
        items = ((t, None if runner.cluster else partial(report, k)) for k, t in enumerate(tasks))
        for number, (*made, last) in enumerate(runner.store(ingest, items, name=name)):
            shards += made
            lines += [shard["line"] + last_line for shard in made]
            last_line = lines[-1][-1] if lines else 0
            notes += _json(last, "notes")
            report(number, 1)
    for part, (left_out, skipped, first_error) in zip(parts, notes, strict=False):
        part.left_out = [LeftOut(*entry) for entry in left_out]
        part.skipped, part.first_error = skipped, first_error
    if parts:
        collection.note_left_out(parts, not shards)
    return Shuffled(collection, shards, np.concatenate(lines))


def _ingest(
    item: tuple[list[Collection], Advance | None], make: Callable[[list[Batch]], Columns]
) -> Iterator[Columns]:
    batches: list[Batch] = []
    (parts, report), size, last_line = item, 0, 0
    for number, part in enumerate(parts):
        offset = last_line
        for batch in part.batches():
            check_abandoned()
            batch.lines = [line + offset for line in batch.lines]
            batches.append(batch)
            size += sum(map(len, batch.texts)) + 200 * len(batch.ids)
            last_line = batch.lines[-1]
            if report:
                report((number + batch.progress) / len(parts))
            if size >= SHARD_BYTES:
                yield make(batches)
                batches, size = [], 0
    if batches:
        yield make(batches)
    yield {"notes": _array([(part.left_out, part.skipped, part.first_error) for part in parts])}


def _shard(grouping: Grouping, with_prose: bool, hashed: bool, batches: list[Batch]) -> Columns:
    def joined(column: str) -> list[Any]:
        return [value for batch in batches for value in getattr(batch, column)]

    ids, *metadata = map(joined, _METADATA)
    plain = set(map(type, ids)) <= {str, int}
    ids, texts = ids if plain else list(map(str, ids)), joined("texts")
    fields = {name: [v for b in batches for v in b.fields[name]] for name in batches[0].fields}
    sizes = np.fromiter(map(len, texts), np.int64, len(texts))
    groups = core.hash_lines(to_lines(map(ascii, chain.from_iterable(map(grouping, batches)))))
    order = np.argsort(groups, kind="stable")
    cuts = [0] * len(texts)
    for k, prose in enumerate(joined("prose") if with_prose else ()):
        if prose != texts[k]:
            cuts[k], texts[k] = len(texts[k]), texts[k] + prose
    rows = list(zip(cuts, ids, *metadata, *fields.values(), strict=True))
    packed = Ragged.of_bytes([f"{_to_json(key)},".encode() for key in ids])
    content, offsets = bytearray(), [0]
    for k in order.tolist():
        content += f"{_to_json(rows[k])}\n{texts[k]}".encode("utf-8", "surrogatepass")
        offsets.append(len(content))
    return {
        "record": Ragged(np.frombuffer(content, np.uint8), np.array(offsets)),
        "place": np.argsort(order).astype(np.int32),
        "group": groups,
        "size": sizes,
        "line": np.array(joined("lines"), np.int64),
        "ids": packed.ids,
        "id_size": packed.lengths,
        "id_hash": core.hash_lines(to_lines(map(ascii, map(str, ids)))),
        "plain": np.array([plain]),
        "fields": _array(fields),
        "digest": np.frombuffer(hashlib.sha256(content).digest() if hashed else b"", np.uint8),
    }


def _digest(parts: Sequence[Collection]) -> bytes:
    digests: list[bytes] = []
    for path in chain.from_iterable(part.files for part in parts):
        with Path(path).open("rb") as stream:
            digests += path.encode("unicode_escape"), hashlib.file_digest(stream, "sha256").digest()
    return hashlib.sha256(b"".join(digests)).digest()


def _runs(items: NDArray[Any], sizes: NDArray[np.int64], size: int) -> list[NDArray[Any]]:
    """The items in runs of about this total size."""
    cuts = np.flatnonzero(np.diff((np.cumsum(sizes) - sizes) // size)) + 1
    return [items[i:j] for i, j in pairwise([0, *cuts.tolist(), len(items)]) if i < j]


def _array(value: Any) -> NDArray[np.uint8]:
    return np.frombuffer(_to_json(value).encode(), np.uint8)


def _json(shard: Shard, name: str) -> Any:
    return json.loads(shard[name].tobytes())
