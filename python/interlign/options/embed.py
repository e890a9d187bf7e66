"""The options of embed()."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from interlign.options import common
from interlign.options.base import Flag


@dataclass(frozen=True)
class EmbedOptions(common.ReadingOptions):
    documents: common.Positional
    language: Annotated[str | None, Flag("Default: detected for each document.")] = None
    _: KW_ONLY
    threads: Annotated[int | None, Flag(least=1, most=common.MAX_THREADS)] = None
