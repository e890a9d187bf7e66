"""An option is one annotated field, which gives its type, its check and its flag."""

import inspect
import math
import os
from collections.abc import Callable, Iterator, Sized
from dataclasses import dataclass, fields
from functools import wraps
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, ParamSpec, TypeVar, Union, get_args, get_origin

from interlign.errors import InputError

Parameters = ParamSpec("Parameters")
Given = TypeVar("Given", bound="Options")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Flag:
    """How a field appears on the command line, and the limits of its value."""

    help: str = ""
    metavar: str | None = None
    section: str = "Options"
    short: str | None = None
    least: float = -math.inf
    most: float = math.inf
    count: int = 1
    """The number of values that it takes at once."""
    repeat: bool = False
    argument: bool = False
    """Positional on the command line."""


class Option(NamedTuple):
    name: str
    default: Any
    flag: Flag
    types: tuple[Any, ...]
    """The members of the field's union, without its literals."""
    choices: tuple[str, ...]


@dataclass(frozen=True)
class Options:
    """Subclasses declare `name: Annotated[type, Flag(...)]`; a plain field has no flag or check."""

    def __post_init__(self) -> None:
        for option in self.declared():
            value = getattr(self, option.name)
            if wanted := _violation(option, value):
                raise InputError(f"{option.name} must be {wanted}, not {value!r:.80}")

    @classmethod
    def declared(cls) -> Iterator[Option]:
        for field in fields(cls):
            if hasattr(field.type, "__metadata__"):
                kind, flag = get_args(field.type)
                members = get_args(kind) if get_origin(kind) in (Union, UnionType) else (kind,)
                types = tuple(m for m in members if get_origin(m) is not Literal)
                choices = tuple(c for m in members if m not in types for c in get_args(m))
                yield Option(field.name, field.default, flag, types, choices)


def _violation(option: Option, value: Any) -> str | None:
    """What the value should have been. Collections and dictionaries are left to their readers."""
    flag, types = option.flag, set(option.types) - {NoneType}
    if value is None:
        return None if NoneType in option.types or not _checkable(option) else "given"
    if isinstance(value, str) and value in option.choices:
        return None
    if flag.count > 1:
        fits = isinstance(value, Sized) and not isinstance(value, str) and len(value) == flag.count
        return None if fits else f"{flag.count} values ({flag.metavar})"
    if not _checkable(option):
        return None
    if not types:
        return f"one of {', '.join(option.choices)}"
    if types == {bool}:
        return None if value in (True, False) else "True or False"
    if str in types:
        fits = isinstance(value, str) or (len(types) > 1 and isinstance(value, os.PathLike))
        return None if fits else "a path" if len(types) > 1 else "a string"
    number: Any = value if isinstance(value, Integral if int in types else Real) else math.nan
    if flag.least <= number <= flag.most and not isinstance(value, bool):
        return None
    least, most = f"{flag.least:g}", f"{flag.most:g}"
    limits = f"of at least {least}" if flag.most == math.inf else f"from {least} to {most}"
    return " or ".join([f"a {'whole ' * (int in types)}number {limits}", *option.choices])


def _checkable(option: Option) -> bool:
    return set(option.types) <= {NoneType, bool, int, float, str, os.PathLike[str]}


def takes(
    options: Callable[Parameters, Given],
) -> Callable[[Callable[[Given], Result]], Callable[Parameters, Result]]:
    """Turn a function of one options object into a function of that class's fields."""

    def decorate(function: Callable[[Given], Result]) -> Callable[Parameters, Result]:
        @wraps(function)
        def public(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
            return function(options(*args, **kwargs))

        parameters = inspect.signature(options).parameters.values()
        public.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
            [p.replace(annotation=p.empty) for p in parameters],
            return_annotation=function.__annotations__["return"],
        )
        return public

    return decorate
