"""Types and options that several functions share."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Protocol, TypeAlias

from interlign.options.base import Flag, Options

MAX_THREADS = 1024


class ArrowTable(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


StrPath: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = StrPath | Iterable[Any] | ArrowTable
"""A path, or the values themselves as a list, a mapping or a table."""

Positional: TypeAlias = Annotated[Data, Flag(argument=True)]
Dictionaries: TypeAlias = Annotated[
    Data | None,
    Flag("A bilingual dictionary; repeat for several.", "PATH", short="-d", repeat=True),
]
Output: TypeAlias = Annotated[
    StrPath | None, Flag("Write here instead of to standard output.", "PATH", short="-o")
]
Languages: TypeAlias = Annotated[
    Sequence[str] | None, Flag("Default: detected.", "SRC TGT", count=2)
]
NoLexicon: TypeAlias = Annotated[bool, Flag("Leave out the built-in lexicon.")]

INPUT, LARGE_JOBS, RUNNING = "Input", "Crawls and large jobs", "Running"


@dataclass(frozen=True, kw_only=True)
class RunOptions(Options):
    threads: Annotated[
        int | None, Flag("Default: every core.", "N", RUNNING, least=1, most=MAX_THREADS)
    ] = None
    seed: Annotated[int, Flag("Seed of random choices.", "N", RUNNING, least=0)] = 0


@dataclass(frozen=True, kw_only=True)
class JobOptions(RunOptions):
    work_dir: Annotated[
        StrPath | None,
        Flag("Keep progress here; the same command resumes a killed run.", "DIR", RUNNING),
    ] = None
    scheduler: Annotated[
        Any, Flag("Run on the Dask cluster at this address.", "ADDRESS", RUNNING)
    ] = None


@dataclass(frozen=True, kw_only=True)
class ReadingOptions(Options):
    input_format: Annotated[str | None, Flag("Default: by extension or content.", "F", INPUT)] = (
        None
    )
    id_field: Annotated[
        str | None,
        Flag("Default: id, url or a name like Article ID, else the row number.", "NAME", INPUT),
    ] = None
    text_field: Annotated[
        str | Sequence[str] | None,
        Flag(
            "Default: text. Repeat to join several, such as a title and a body.",
            "NAME",
            INPUT,
            repeat=True,
        ),
    ] = None
    encoding: Annotated[str | None, Flag("Of both sides. Default: UTF-8.", "E", INPUT)] = None
    on_error: Annotated[
        Literal["stop", "skip"], Flag("What a bad record does. Default: stop.", section=INPUT)
    ] = "stop"

    @property
    def reading(self) -> dict[str, Any]:
        """These options, as open_collection takes them."""
        return {option.name: getattr(self, option.name) for option in ReadingOptions.declared()}
