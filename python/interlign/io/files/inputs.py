"""Inputs as bytes, blocks of lines or lines, whether they are files or pipes, compressed or not."""

import codecs
import io
import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO

import numpy as np

from interlign.errors import InputError
from interlign.io.files.paths import StrPath, format_suffix
from interlign.io.files.pipes import PipeCopy
from interlign.io.files.signatures import binary_format

Stamp = tuple[int, int, int]

MIB = 1 << 20
MAX_DOCUMENT_BYTES = 256 * MIB
# Real text shrinks 3 to 30 times. A file that shrinks far more is a decompression bomb.
MAX_EXPANSION = 250
EXPANSION_ALLOWANCE = 64 * MIB
_USUAL_EXPANSION = 30
_BYTES_PER_LINE = 16  # Lines cost time too, however short.

_COMPRESSED_START = re.compile(
    rb"(?P<gz>\x1f\x8b)|(?P<xz>\xfd7zXZ\0)|(?P<bz2>BZh.(1AY&SY|\x17rE8P))"
    rb"|(?P<zst>\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18)"  # pzstd starts with a skippable frame
)


def compression(start: bytes) -> str | None:
    """The format of compressed bytes. The content decides, as extensions are often wrong."""
    match = _COMPRESSED_START.match(start)
    return match and match.lastgroup


def codec_name(encoding: str | None) -> str:
    try:
        "".encode(encoding or "utf-8")
    except (LookupError, ValueError):
        raise InputError(f"{encoding!r} is not a known text encoding") from None
    return codecs.lookup(encoding or "utf-8").name.removesuffix("-sig")


def undecodable(encoding: str) -> str:
    advice = (
        "save the file as UTF-8, or name its encoding with --encoding, such as cp1252, or utf-16 "
        "for Excel's Unicode Text"
        if encoding == "utf-8"
        else "--encoding holds for both sides, so if they differ, save both as UTF-8 and omit it"
    )
    return f"the bytes are not {encoding.upper()} text; {advice}"


def belies_encoding(start: bytes, encoding: str) -> bool:
    """Single-byte encodings would garble a file that is marked as UTF-8 without any error."""
    return encoding != "utf-8" and start.startswith(codecs.BOM_UTF8)


def stamp_of(status: os.stat_result) -> Stamp:
    """Changes with every edit, even one that keeps the size and puts the time back."""
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def changed(name: str) -> InputError:
    return InputError(f"{name}: the file changed while it was in use")


class InputFile:
    """A path, `-` or a pipe, compressed or not. Every method reads from the start."""

    def __init__(self, path: StrPath, encoding: str | None = None) -> None:
        self.path = Path(path).absolute()
        self.suffix = format_suffix(path)
        self.encoding = codec_name(encoding)
        self.name = os.fspath(path)
        self.share_read = 0.0  # How far into the stored bytes the latest read has come.
        self._copy: PipeCopy | None = None
        if self.name == "-":
            if sys.stdin is None:
                raise InputError("standard input is closed")
            self.name, self._copy = "standard input", PipeCopy(_chunks(sys.stdin.buffer))
            return
        with self._os_errors():
            status = os.stat(path)  # noqa: PTH116 (Path("") would be the current folder)
            self._stamp = stamp_of(status)
            if not stat.S_ISREG(status.st_mode):
                with self.path.open("rb") as pipe:
                    self._copy = PipeCopy(_chunks(pipe))

    @property
    def is_pipe(self) -> bool:
        return self._copy is not None

    @property
    def size(self) -> int:
        return self._copy.size if self._copy else self._stamp[0]

    def check_unchanged(self) -> None:
        with self._os_errors():
            if not self._copy and stamp_of(self.path.stat()) != self._stamp:
                raise changed(self.name)

    def raw(self) -> IO[bytes]:
        """The bytes as stored, seekable."""
        self.check_unchanged()
        with self._os_errors():
            return self._copy.open() if self._copy else self.path.open("rb")

    def chunks(self, size: int = MIB) -> Iterator[bytes]:
        """The decompressed bytes, in pieces."""
        with self.raw() as raw:
            format, stored = compression(raw.read(10)), raw.seek(0, os.SEEK_END)
            raw.seek(0)
            for chunk in self._expanded(raw, format, size) if format else _chunks(raw, size):
                self.share_read = raw.tell() / max(stored, 1)
                yield chunk
        self.check_unchanged()

    def check_expansion(self, expanded: int, stored: int) -> None:
        if expanded > max(EXPANSION_ALLOWANCE, MAX_EXPANSION * stored):
            raise InputError(
                f"{self.name}: expands to over {MAX_EXPANSION} times its size, as a "
                "decompression bomb does; if it is genuine, store it uncompressed"
            )

    def read_bytes(self, limit: int = MAX_DOCUMENT_BYTES) -> bytes:
        return self._join(self.chunks(), limit)

    def read_blocks(self, limit: int = MAX_DOCUMENT_BYTES) -> bytes:
        """All of blocks() as one."""
        return self._join((block for _, block in self.blocks()), limit)

    def head(self) -> str:
        """The first 64 kB or so, for telling the format; never fails on their encoding."""
        start = next(self.chunks(1 << 16), b"").decode(self.encoding, "replace")
        return start.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")

    def blocks(self, chunk_size: int = MIB) -> Iterator[tuple[int, bytes]]:
        """Runs of whole lines as unchecked UTF-8 with line feeds, and their first line's number.

        A lone carriage return ends a line only in a file that starts without line feeds.
        """
        if what := binary_format(next(self.chunks(512), b"")):
            raise InputError(f"{self.name}: this is {what}")
        chunks = self.chunks(chunk_size) if self.encoding == "utf-8" else self._recoded()
        first = next(chunks, b"").removeprefix(codecs.BOM_UTF8)
        if first[:64].count(0) > len(first[:64]) // 4:
            raise InputError.at(self.name, 1, undecodable(self.encoding))
        chunks = chain([first], chunks)
        if b"\n" not in first and b"\r" in first[:-1]:
            chunks = (chunk.replace(b"\r", b"\n") for chunk in chunks)
        number, size = 1, 0
        waiting: list[bytes] = []
        for chunk in chunks:
            end = chunk.rfind(b"\n") + 1
            if end:
                block = b"".join([*waiting, memoryview(chunk)[:end]])
                waiting, size = [], 0
                yield number, block.replace(b"\r\n", b"\n") if b"\r" in block else block
                number += _line_count(block)
            waiting.append(chunk[end:])
            size += len(chunk) - end
            if size > MAX_DOCUMENT_BYTES:
                cause = f"the line is longer than the limit of {MAX_DOCUMENT_BYTES // MIB} MiB"
                raise InputError.at(self.name, number, cause)
        if size:
            yield number, b"".join(waiting).removesuffix(b"\r") + b"\n"

    def lines(self) -> Iterator[tuple[int, str]]:
        """Every line with its 1-based number, without its line end."""
        for number, block in self.blocks():
            yield from enumerate(self.decode(block, number).split("\n")[:-1], number)

    def decode(self, block: bytes, first_line: int) -> str:
        """The text of one of blocks()."""
        try:
            return block.decode()
        except UnicodeDecodeError as error:
            line = first_line + block.count(b"\n", 0, error.start)
            raise InputError.at(self.name, line, undecodable(self.encoding)) from None

    def _expanded(self, raw: IO[bytes], format: str, size: int) -> Iterator[bytes]:
        from xopen import xopen

        total = 0
        try:
            with xopen(raw, "rb", threads=0, format=format) as stream:
                while chunk := stream.read(size):
                    total += len(chunk)
                    if total > _USUAL_EXPANSION * raw.tell():
                        total += _BYTES_PER_LINE * _line_count(chunk)
                    self.check_expansion(total, raw.tell())
                    yield chunk
        except (InputError, MemoryError):
            raise
        except Exception as error:  # Each decompressor has exceptions of its own.
            raise InputError(f"{self.name}: truncated or damaged archive ({error})") from None

    def _recoded(self) -> Iterator[bytes]:
        if belies_encoding(next(self.chunks(3), b""), self.encoding):
            raise InputError.at(self.name, 1, undecodable(self.encoding))
        # Bad bytes stay bad in UTF-8, so that they are reported with their line.
        try:
            for text in codecs.iterdecode(self.chunks(), self.encoding, "surrogateescape"):
                yield text.encode("utf-8", "surrogatepass")
        except UnicodeError:
            raise InputError(f"{self.name}: {undecodable(self.encoding)}") from None

    def _join(self, parts: Iterable[bytes], limit: int) -> bytes:
        whole = io.BytesIO()  # Unlike a join, it needs no room for a second copy.
        for part in parts:
            whole.write(part)
            if whole.tell() > limit:
                raise InputError(f"{self.name}: larger than the limit of {limit // MIB} MiB")
        return whole.getvalue()

    @contextmanager
    def _os_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"{self.name}: {error.strerror}") from error


def _chunks(stream: IO[bytes], size: int = MIB) -> Iterator[bytes]:
    return iter(partial(stream.read, size), b"")


def _line_count(block: bytes) -> int:
    """Four times as fast as bytes.count."""
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
