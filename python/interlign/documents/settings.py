"""The options that decide a result, checked once."""

import math
from dataclasses import dataclass
from numbers import Integral, Real

from interlign.errors import InputError

METHODS = ("auto", "paper", "word-by-word", "cca", "opca")
SUPERVISED = ("cca", "opca")
MOST_CANDIDATES = 1000


@dataclass(frozen=True)
class Settings:
    method: str = "auto"
    languages: tuple[str, str] | None = None
    min_score: float | None = None
    top: int | None = None
    capacity: float = 0.6
    rank: int = 300
    refine: int = 0
    vocabulary: int | str | None = None
    regularisation: float | None = None
    group_by: str | None = None
    date_field: str | None = None
    window: float | None = None
    skip_bad_records: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise InputError(f"method must be one of {', '.join(METHODS)}, not {self.method!r}")
        _check("min-score", self.min_score, Real, 0 if self.method == "auto" else -1, 1)
        _check("top", self.top, Integral, 1, MOST_CANDIDATES)
        _check("capacity", self.capacity, Real, 1e-6)
        _check("rank", self.rank, Integral, 1)
        _check("refine", self.refine, Integral, 0, 1000)
        _check("regularisation", self.regularisation, Real, 1e-6)
        _check("window", self.window, Real, 0, 1e6)
        _check("seed", self.seed, Integral, 0)
        if self.vocabulary != "all":
            _check("vocabulary", self.vocabulary, Integral, 1)
        if self.method == "cca":
            _check("regularisation", self.regularisation, Real, 1e-6, 1)
        if self.regularisation is not None and self.method not in SUPERVISED:
            raise InputError("regularisation applies only to the methods cca and opca")
        if self.date_field is not None and self.window is None:
            raise InputError("date-field needs a window: how many days partners may lie apart")

    @property
    def fields(self) -> dict[str, str]:
        """The extra fields to read, by what they are for."""
        date = None if self.window is None else self.date_field or "date"
        return {use: name for use, name in [("group", self.group_by), ("date", date)] if name}

    @property
    def threshold(self) -> float:
        """The lowest score that is written."""
        if self.min_score is None and self.method == "auto" and self.top is None:
            return 0.5
        return self.min_score or -math.inf


def _check(name: str, value: object, kind: type, least: float, most: float = math.inf) -> None:
    if value is None:
        return
    if not (isinstance(value, kind) and least <= value <= most):  # type: ignore[operator]
        number = "a whole number" if kind is Integral else "a number"
        limits = f"of at least {least:g}" if most == math.inf else f"from {least:g} to {most:g}"
        raise InputError(f"{name} must be {number} {limits}, not {value!r}")
