"""The progress that stages report to whoever displays it."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Advance = Callable[[float], None]
StageDisplay = Callable[[str, float | None], AbstractContextManager[Advance]]

stage_display: ContextVar[StageDisplay | None] = ContextVar("stage_display", default=None)


@contextmanager
def stage(name: str, total: float | None = None) -> Iterator[Advance]:
    """Name a stage of work for whoever displays progress; yields advance(amount done since)."""
    display = stage_display.get()
    if display is None:
        yield lambda amount: None
    else:
        with display(name, total) as advance:
            yield advance


@contextmanager
def hidden_stages() -> Iterator[None]:
    """For a task of a larger stage, which shows the progress itself."""
    token = stage_display.set(None)
    try:
        yield
    finally:
        stage_display.reset(token)
