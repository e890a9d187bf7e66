"""The options of align_sentences."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Literal, TypeAlias

from interlign.options import common
from interlign.options.base import Flag
from interlign.options.common import StrPath

Mode: TypeAlias = Literal["auto", "monotone", "comparable"]


@dataclass(frozen=True)
class SentenceOptions(common.JobOptions, common.ReadingOptions):
    source: common.Positional
    target: common.Positional
    dictionary: common.Dictionaries = None
    _: KW_ONLY
    pairs: Annotated[
        common.Data | None,
        Flag(
            "Document pairs from `interlign align`. Without it, each file is one document.", "PATH"
        ),
    ] = None
    output: common.Output = None
    format: Annotated[
        str | None,
        Flag(
            "tsv, csv, jsonl, parquet, tmx, moses, bitext or beads. Default: by extension.",
            "F",
        ),
    ] = None
    report: Annotated[
        StrPath | None, Flag("Write an HTML page for judging the result.", "PATH")
    ] = None
    presplit: Annotated[bool, Flag("The text has a sentence a line.")] = False
    languages: common.Languages = None
    mode: Annotated[
        Mode, Flag("In order with merges, or in any order. Default: auto, for each document pair.")
    ] = "auto"
    min_score: Annotated[
        float | None, Flag("Keep pairs at least this likely. Default: 0.5.", "P", least=0, most=1)
    ] = None
    keep_all: Annotated[
        bool, Flag("Keep repeats, copies, and pairs without words or in the wrong language.")
    ] = False
    no_lexicon: common.NoLexicon = False
