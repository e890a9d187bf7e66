"""The options of mine."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Literal

from interlign.options import common
from interlign.options.base import Flag
from interlign.options.common import INPUT, StrPath


@dataclass(frozen=True)
class MineOptions(common.JobOptions, common.ReadingOptions):
    inputs: Annotated[common.Data, Flag(metavar="INPUT...", repeat=True, argument=True)]
    _: KW_ONLY
    languages: Annotated[
        Sequence[str],
        Flag("The first is paired with each of the others.", "CODE CODE...", repeat=True),
    ]
    output: Annotated[
        StrPath | None, Flag("The folder for the corpora and the report.", "DIR", short="-o")
    ] = None
    format: Annotated[
        Literal["tsv", "tmx", "moses", "jsonl", "parquet"],
        Flag("Of the sentence pairs. Default: tsv."),
    ] = "tsv"
    dictionary: common.Dictionaries = None
    no_lexicon: common.NoLexicon = False
    min_score: Annotated[
        float | None,
        Flag(
            "Keep pairs of documents and of sentences at least this likely. Default: 0.5.",
            "P",
            least=0,
            most=1,
        ),
    ] = None
    group_by: Annotated[
        str | None,
        Flag(
            "Pair only pages that agree in this. Default: domain, for those that have a URL.",
            "FIELD|host|domain|none",
        ),
    ] = None
    unmatched: Annotated[
        StrPath | None, Flag("List every page that is in no pair, with the reason.", "PATH")
    ] = None
    encoding: Annotated[
        str | None, Flag("Of files that declare none. Default: UTF-8.", "E", INPUT)
    ] = None
    on_error: Annotated[
        Literal["stop", "skip"], Flag("What a bad record does. Default: skip.", section=INPUT)
    ] = "skip"
