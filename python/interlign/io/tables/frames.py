"""The tables of pandas, Polars and Arrow, known by their methods so that none is imported."""

from typing import Any


def frame_columns(value: Any) -> list[tuple[Any, list[Any]]] | None:
    """Each column's name and values; None for what is no such table."""
    if hasattr(value, "collect_schema"):
        return list(value.lazy().collect().to_dict(as_series=False).items())
    if hasattr(value, "to_pydict"):
        return list(value.to_pydict().items())
    if hasattr(value, "iloc") and value.ndim == 2:
        return [(name, column.tolist()) for name, column in value.items()]
    return None
