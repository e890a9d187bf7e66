"""Outputs that are written whole or not at all, and never over an input."""

import errno
import io
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from interlign.errors import InputError
from interlign.io.files.paths import (
    COMPRESSED_SUFFIXES,
    DATA_SUFFIXES,
    StrPath,
    format_suffix,
    is_path,
)


@contextmanager
def atomic_output(path: StrPath | None, binary: bool = False) -> Iterator[IO[Any]]:
    """A stream whose content replaces the file at `path` only if the block ends without an error.

    None or `-` is standard output. Pipes and devices cannot be replaced, so they get the content
    as it comes. Text is UTF-8 with line feeds; `.gz`, `.xz`, `.bz2` and `.zst` compress.
    """
    name = "-" if path is None else os.fspath(path)
    with naming_full_disk(_output_name(name)), ExitStack() as stack:
        stream: IO[Any]
        if _is_standard_output(name):
            if sys.stdout is None:
                raise InputError("standard output is closed; name a file with -o")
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


def write_outputs(*outputs: tuple[StrPath | None, Callable[[Any], object]]) -> None:
    """Call each `write(path)` whose path is not None, whatever happens to the others.

    Files come before pipes, which may block or close. The first failure is raised at the end.
    """
    asked = [(os.fspath(path), write) for path, write in outputs if path is not None]
    failures: list[Exception] = []
    for path, write in sorted(asked, key=lambda output: output[0] == "-" or _is_stream(output[0])):
        try:
            write(path)
        except (OSError, InputError) as error:
            failures.append(error)
    if failures:
        raise failures[0]


def check_outputs(outputs: Iterable[StrPath | None], inputs: Iterable[object]) -> None:
    """Refuse an output that cannot be written, or that is also an input or another output.

    Outputs that are None, and inputs that are neither paths nor lists of them, are ignored.
    """
    from interlign.io.collections.sources import is_shard, matches, path_list

    named = (path for x in inputs for path in ([os.fspath(x)] if is_path(x) else path_list(x)))
    sources = [path for name in named for path in matches(name) or [name]]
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
            is_inside = Path(source).is_dir() and real.is_relative_to(os.path.realpath(source))
            if is_inside and (format_suffix(name) not in DATA_SUFFIXES or is_shard(name)):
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
def naming_full_disk(name: str) -> Iterator[None]:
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
