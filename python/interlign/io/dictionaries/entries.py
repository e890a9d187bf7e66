"""What the readers of dictionary files give."""

from collections.abc import Sequence
from typing import NamedTuple


class EntryColumns(NamedTuple):
    source: list[str]
    target: list[str]
    weight: Sequence[float] | None = None
    languages: tuple[str, str] | None = None
