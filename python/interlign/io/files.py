"""Inputs that can be read more than once, and outputs that are written whole or not at all."""

import codecs
import errno
import io
import os
import shutil
import stat
import sys
import threading
import weakref
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any, TypeGuard

import numpy as np

from interlign.errors import InputError

StrPath = str | os.PathLike[str]

MIB = 1 << 20
MAX_DOCUMENT_BYTES = 256 * MIB
# Real text shrinks 3 to 30 times. A file that shrinks far more is a decompression bomb.
MAX_EXPANSION = 250
EXPANSION_ALLOWANCE = 64 * MIB
_USUAL_EXPANSION = 30
_BYTES_PER_LINE = 16  # Lines cost time too, however short.

COMPRESSED_SUFFIXES = (".gz", ".xz", ".bz2", ".zst")
# Never documents of a folder, so results under these names may be written into one.
DATA_SUFFIXES = frozenset({".tsv", ".csv", ".json", ".jsonl", ".parquet", ".tmx"})
_COMPRESSED_STARTS = (b"\x1f\x8b", b"\xfd7zXZ\0", b"\x28\xb5\x2f\xfd")


def is_path(value: object) -> TypeGuard[StrPath]:
    return isinstance(value, str | os.PathLike)


def format_suffix(path: StrPath) -> str:
    """The extension that tells the format: `.jsonl` for `News.JSONL.gz`."""
    stem, suffix = os.path.splitext(os.fspath(path).lower())  # noqa: PTH122
    return os.path.splitext(stem)[1] if suffix in COMPRESSED_SUFFIXES else suffix  # noqa: PTH122


def is_compressed(start: bytes) -> bool:
    is_bzip2 = start[:3] == b"BZh" and start[4:10] in (b"1AY&SY", b"\x17rE8P\x90")
    return is_bzip2 or start.startswith(_COMPRESSED_STARTS)


def codec_name(encoding: str | None) -> str:
    try:
        "".encode(encoding or "utf-8")
    except (LookupError, ValueError):
        raise InputError(f"{encoding!r} is not a known text encoding") from None
    return codecs.lookup(encoding or "utf-8").name.removesuffix("-sig")


def undecodable(encoding: str) -> str:
    return f"the bytes are not {encoding.upper()} text; name the encoding with --encoding"


class InputFile:
    """A path, `-` or a pipe, compressed or not. Every method reads from the start."""

    def __init__(self, path: StrPath, encoding: str | None = None) -> None:
        self.path = Path(path)
        self.suffix = format_suffix(path)
        self.encoding = codec_name(encoding)
        self.name = os.fspath(path)
        self._spool: _Spool | None = None
        if self.name == "-":
            self.name, self._spool = "standard input", _Spool(sys.stdin.buffer)
            return
        with self._os_errors():
            self._seen = os.stat(path)  # noqa: PTH116 (Path("") would be the current folder)
            if not stat.S_ISREG(self._seen.st_mode):
                with self.path.open("rb") as pipe:
                    self._spool = _Spool(pipe)

    def raw(self) -> IO[bytes]:
        """The bytes as stored, seekable."""
        if self._spool:
            return io.BufferedReader(_SpoolReader(self._spool))
        with self._os_errors():
            now = self.path.stat()
            if (now.st_size, now.st_mtime_ns) != (self._seen.st_size, self._seen.st_mtime_ns):
                raise InputError(f"{self.name}: the file changed while it was in use")
            return self.path.open("rb")

    def chunks(self, size: int = MIB) -> Iterator[bytes]:
        """The decompressed bytes, in pieces."""
        with self.raw() as raw:
            chunk = raw.read(10)
            raw.seek(0)
            if not is_compressed(chunk):
                while chunk := raw.read(size):
                    yield chunk
                return
            from xopen import xopen

            total = 0
            try:
                # A nameless stream, so that the content decides and a wrong extension does not.
                with xopen(io.BufferedReader(_Nameless(raw)), "rb", threads=0) as stream:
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

    def read_text(self, limit: int = MAX_DOCUMENT_BYTES) -> str:
        """All the text, every line ending in a line feed."""
        return self.decode(self.read_blocks(limit), 1)

    def head(self) -> str:
        """The first 64 kB or so, for telling the format; never fails on their encoding."""
        start = next(self.chunks(1 << 16), b"").decode(self.encoding, "replace")
        return start.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")

    def blocks(self, chunk_size: int = MIB) -> Iterator[tuple[int, bytes]]:
        """Runs of whole lines as unchecked UTF-8 with line feeds, and their first line's number.

        A lone carriage return ends a line only in a file that starts without line feeds.
        """
        chunks = self.chunks(chunk_size) if self.encoding == "utf-8" else self._recoded()
        first = next(chunks, b"").removeprefix(codecs.BOM_UTF8)
        if self.encoding == "utf-8" and first[:64].count(0) > len(first[:64]) // 4:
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

    def _recoded(self) -> Iterator[bytes]:
        # Bad bytes stay bad in UTF-8, so that they are reported with their line.
        try:
            for text in codecs.iterdecode(self.chunks(), self.encoding, "surrogateescape"):
                yield text.encode("utf-8", "surrogatepass")
        except UnicodeError:
            raise InputError(f"{self.name}: {undecodable(self.encoding)}") from None

    def _join(self, parts: Iterable[bytes], limit: int) -> bytes:
        kept, size = [], 0
        for part in parts:
            kept.append(part)
            size += len(part)
            if size > limit:
                raise InputError(f"{self.name}: larger than the limit of {limit // MIB} MiB")
        return b"".join(kept)

    @contextmanager
    def _os_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"{self.name}: {error.strerror}") from error


def _line_count(block: bytes) -> int:
    """Four times as fast as bytes.count."""
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))


class _Spool:
    """A pipe's content, in a temporary file that has no name and so cannot be left behind."""

    def __init__(self, pipe: IO[bytes]) -> None:
        import tempfile

        self.file = tempfile.TemporaryFile()  # noqa: SIM115
        self.lock = threading.Lock()
        weakref.finalize(self, self.file.close)
        with _naming_full_disk(tempfile.gettempdir()):
            shutil.copyfileobj(pipe, self.file, MIB)
            self.file.flush()
        self.size = self.file.tell()


class _SpoolReader(io.RawIOBase):
    def __init__(self, spool: _Spool) -> None:
        self._spool, self._position = spool, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._spool.size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        with self._spool.lock:
            self._spool.file.seek(self._position)
            count = self._spool.file.readinto(buffer)
        self._position += count
        return count


class _Nameless(io.RawIOBase):
    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return int(self._stream.readinto(buffer))


@contextmanager
def atomic_output(path: StrPath | None, binary: bool = False) -> Iterator[IO[Any]]:
    """A stream whose content replaces the file at `path` only if the block ends without an error.

    None or `-` is standard output. Pipes and devices cannot be replaced, so they get the content
    as it comes. Text is UTF-8 with line feeds; `.gz`, `.xz`, `.bz2` and `.zst` compress.
    """
    name = "-" if path is None else os.fspath(path)
    with _naming_full_disk(_output_name(name)), ExitStack() as stack:
        stream: IO[Any]
        if _is_standard_output(name):
            if not binary and not hasattr(sys.stdout, "buffer"):  # as in a notebook
                yield sys.stdout
                return
            sys.stdout.flush()
            stream = sys.stdout.buffer
        elif _is_stream(name):
            stream = stack.enter_context(Path(name).open("ab"))
        else:
            stream = stack.enter_context(_replacing(name))
        stack.callback(stream.flush)
        if (suffix := Path(name).suffix.lower()) in COMPRESSED_SUFFIXES:
            from xopen import xopen

            stream = stack.enter_context(xopen(stream, "wb", threads=0, format=suffix[1:]))
        if not binary:
            stream = text = io.TextIOWrapper(stream, "utf-8", newline="")
            stack.callback(text.detach)
        yield stream


def check_outputs(outputs: Iterable[StrPath | None], inputs: Iterable[object]) -> None:
    """Refuse an output that cannot be written, or that is also an input or another output.

    Outputs that are None and inputs that are not paths are ignored; lists of paths are not
    looked into.
    """
    sources = [os.fspath(source) for source in inputs if is_path(source)]
    if sources.count("-") > 1:
        raise InputError("standard input (-) can stand for only one of the inputs")
    taken: list[str] = []
    for name in (os.fspath(output) for output in outputs if output is not None):
        if name == os.devnull:
            continue
        if any(_same_file(name, other) for other in taken):
            raise InputError(f"{_output_name(name)}: two outputs cannot go to the same place")
        taken.append(name)
        if name == "-" or _is_stream(name):
            continue
        real = Path(os.path.realpath(name))
        for source in sources:
            if _same_file(name, source):
                raise InputError(f"{name}: the output is also an input and would overwrite it")
            if Path(source).is_dir() and format_suffix(name) not in DATA_SUFFIXES:  # noqa: SIM102
                if real.is_relative_to(os.path.realpath(source)):
                    raise InputError(f"{name}: the output is inside the input folder {source}")
        _check_writable(name)


def _check_writable(name: str) -> None:
    real = Path(os.path.realpath(name))
    if real.is_dir() or name.endswith(("/", os.sep)):
        raise InputError(f"{name}: the output must be a file, not a folder")
    if not real.parent.is_dir():
        raise InputError(f"{name}: the folder {Path(name).parent} does not exist")
    if not os.access(real.parent, os.W_OK) or (real.exists() and not os.access(real, os.W_OK)):
        raise InputError(f"{name}: no permission to write")


@contextmanager
def _replacing(name: str) -> Iterator[IO[bytes]]:
    _check_writable(name)
    real = Path(os.path.realpath(name))
    draft = real.with_name(f".{real.name[:40]}.{os.urandom(6).hex()}.part")
    try:
        with draft.open("xb") as stream:
            if real.exists():
                shutil.copymode(real, draft)
            yield stream
            os.fsync(stream.fileno())
        draft.replace(real)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _naming_full_disk(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) and not error.filename:
            error.filename = name
        raise


def _output_name(name: str) -> str:
    return "standard output" if name == "-" else name


def _is_standard_output(name: str) -> bool:
    return name in ("-", "/dev/stdout", "/dev/fd/1")


def _is_stream(name: str) -> bool:
    if name.startswith(("/dev/std", "/dev/fd/", "/proc/self/fd/")):
        return True
    path = Path(name)
    return path.exists() and not (path.is_file() or path.is_dir())


def _same_file(first: str, second: str) -> bool:
    if _is_standard_output(first) or _is_standard_output(second):
        return _is_standard_output(first) and _is_standard_output(second)
    try:
        return Path(first).samefile(second)
    except OSError:
        return os.path.realpath(first) == os.path.realpath(second)
