"""Model files: JSON metadata, NumPy arrays and lists of strings. Loading one runs no code.

The layout is MAGIC, the header's length in 8 bytes, the JSON header, each member at a multiple of
64 bytes, and a CRC-32 of all that. Numbers are little-endian; a list of strings is a JSON array.
"""

import re
import zlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

from interlign.errors import InputError
from interlign.io.files import InputFile, StrPath, atomic_output

MAGIC = b"\x89interlign\r\n\x1a\n\0\0"
_HEADER_START = len(MAGIC) + 8
_ALIGNMENT = 64
_NUMBER_KINDS = "biuf"
_NUMBER_TYPE = re.compile(f"[<|][{_NUMBER_KINDS}][1248]")


class Archive(NamedTuple):
    version: int
    meta: dict[str, Any]
    arrays: dict[str, Any]


def write_archive(
    path: StrPath,
    kind: str,
    version: int,
    meta: Mapping[str, Any],
    arrays: Mapping[str, NDArray[Any] | Sequence[str]],
) -> None:
    """Save a model. The same content gives the same bytes."""
    members, bodies = [], []
    for name, value in sorted(arrays.items()):
        body: bytes | memoryview
        if isinstance(value, np.ndarray):
            if value.dtype.kind not in _NUMBER_KINDS:
                raise TypeError(f"{name}: an array of {value.dtype} cannot be stored")
            array = value.astype(value.dtype.newbyteorder("<"), order="C", copy=False)
            body = array.reshape(-1).view(np.uint8).data
            member = {"type": array.dtype.str, "shape": array.shape}
        else:
            body, member = orjson.dumps(list(value)), {"type": "strings"}
        members.append({"name": name, "bytes": len(body), **member})
        bodies.append(body)
    header = orjson.dumps(
        {"kind": kind, "version": version, "meta": dict(meta), "members": members},
        option=orjson.OPT_SORT_KEYS | orjson.OPT_SERIALIZE_NUMPY,
    )
    checksum = 0
    with atomic_output(path, binary=True) as stream:
        for part in (MAGIC + len(header).to_bytes(8, "little") + header, *bodies):
            for piece in (part, bytes(-len(part) % _ALIGNMENT)):
                stream.write(piece)
                checksum = zlib.crc32(piece, checksum)
        stream.write(checksum.to_bytes(4, "little"))


def read_archive(path: StrPath, kind: str, newest_version: int) -> Archive:
    """Load a model of the given kind, written in any version up to `newest_version`."""
    file = InputFile(path)
    header, offset = _read_header(file)
    if header["kind"] != kind:
        raise InputError(f"{file.name}: this is a {header['kind']} model, not a {kind} model")
    if header["version"] > newest_version:
        raise InputError(
            f"{file.name}: the model is from a newer interlign (format {header['version']}, and "
            f"this one reads up to {newest_version}); upgrade interlign"
        )
    content = bytearray()
    for chunk in file.chunks():
        content += chunk
    view = memoryview(content)
    if zlib.crc32(view[:-4]) != int.from_bytes(view[-4:], "little"):
        raise _damaged(file)
    arrays = {}
    try:
        for member in header["members"]:
            offset += -offset % _ALIGNMENT
            arrays[member["name"]] = _member(member, view[offset : offset + member["bytes"]])
            offset += member["bytes"]
        return Archive(header["version"], dict(header["meta"]), arrays)
    except (KeyError, TypeError, ValueError, OverflowError):
        raise _damaged(file) from None


def archive_kind(path: StrPath) -> str:
    return str(_read_header(InputFile(path))[0]["kind"])


def _read_header(file: InputFile) -> tuple[dict[str, Any], int]:
    """The header, and the offset of its end."""
    chunks = file.chunks(1 << 16)
    start = bytearray(next(chunks, b""))
    if not start.startswith(MAGIC):
        raise InputError(f"{file.name}: not an interlign model")
    end = _HEADER_START + int.from_bytes(start[len(MAGIC) : _HEADER_START], "little")
    while len(start) < end and (chunk := next(chunks, b"")):
        start += chunk
    try:
        header = orjson.loads(start[_HEADER_START:end])
        if isinstance(header["kind"], str) and isinstance(header["version"], int):
            return header, end
    except (KeyError, TypeError, ValueError):
        pass
    raise _damaged(file)


def _member(member: dict[str, Any], body: memoryview) -> Any:
    if member["type"] == "strings":
        strings = orjson.loads(body)
        if type(strings) is list and set(map(type, strings)) <= {str}:
            return strings
    elif _NUMBER_TYPE.fullmatch(member["type"]):
        return np.frombuffer(body, member["type"]).reshape(member["shape"])
    raise ValueError


def _damaged(file: InputFile) -> InputError:
    return InputError(f"{file.name}: the model is truncated or damaged")
