"""The library's log and progress, shown on standard error."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from interlign.execution.progress import Advance, stage_display

if TYPE_CHECKING:
    from rich.progress import Progress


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
