"""The options of `evaluate`."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, Literal

from interlign.options.base import Flag, Options
from interlign.options.common import INPUT, RUNNING


@dataclass(frozen=True)
class EvaluateOptions(Options):
    kind: Annotated[Literal["documents", "sentences", "words"], Flag(argument=True)]
    predicted: Annotated[Any, Flag(argument=True)]
    gold: Annotated[Any, Flag(argument=True)]
    _: KW_ONLY
    one_based: Annotated[bool, Flag("The gold's word positions count from 1.")] = False
    seed: Annotated[int, Flag("Seed of the bootstrap.", "N", RUNNING, least=0)] = 0
    encoding: Annotated[str | None, Flag("Of the files. Default: UTF-8.", "E", INPUT)] = None
