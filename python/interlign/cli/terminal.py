"""The library's log and progress, shown on standard error."""

import io
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from interlign.execution.progress import Advance, stage_display

if TYPE_CHECKING:
    from rich.progress import Progress


class _Lossy(io.FileIO):
    def write(self, content: Any) -> int:
        try:
            return super().write(content) or len(content)
        except OSError:
            return len(content)


def guard_standard_streams() -> None:
    """Messages may be lost to a closed or full standard error, but the work must go on."""
    # A closed descriptor would go to the next file that is opened, and so would what is written.
    for descriptor in range(3):
        try:
            os.fstat(descriptor)
        except OSError:
            os.open(os.devnull, os.O_RDWR)
    if sys.stderr is sys.__stderr__ and (os.name == "posix" or not os.isatty(2)):
        encoding = sys.stderr.encoding if sys.stderr else "utf-8"
        raw = _Lossy(2, "w", closefd=False)
        sys.stderr = io.TextIOWrapper(raw, encoding, "backslashreplace", write_through=True)


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        # Looked up on each call: a progress bar redirects the stream while it is drawn.
        print(prefix + record.getMessage(), file=sys.stderr)


class _Bars:
    """A bar for each running stage, cleared when the outermost one ends."""

    def __init__(self) -> None:
        self._progress: Progress | None = None

    @contextmanager
    def __call__(self, name: str, total: float | None) -> Iterator[Advance]:
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        if self._progress is None:
            console = Console(stderr=True)
            self._progress = Progress(console=console, transient=True, redirect_stdout=False)
            self._progress.start()
        progress = self._progress
        task = progress.add_task(escape(name), total=total)  # Paths may hold brackets.
        try:
            yield lambda amount: progress.advance(task, amount)
        finally:
            progress.remove_task(task)
            if not progress.tasks:
                progress.stop()
                self._progress = None


@contextmanager
def messages_and_progress() -> Iterator[None]:
    log, handler = logging.getLogger("interlign"), _Messages()
    level = log.level
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    token = stage_display.set(_Bars() if sys.stderr.isatty() else None)
    try:
        yield
    finally:
        stage_display.reset(token)
        log.removeHandler(handler)
        log.setLevel(level)
