"""The options of align."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Annotated, Literal, TypeAlias

from interlign.errors import InputError
from interlign.options import common
from interlign.options.base import Flag
from interlign.options.common import LARGE_JOBS, StrPath

if TYPE_CHECKING:
    from interlign.documents.config import AutoConfig
    from interlign.documents.model import DocumentModel

MORE_OUTPUT, METHODS = "More output", "Methods"

GroupBy: TypeAlias = Annotated[
    str | None,
    Flag(
        "Pair only documents that agree in this field, or in their URL's host or domain.",
        "FIELD|host|domain",
        LARGE_JOBS,
    ),
]


@dataclass(frozen=True, kw_only=True)
class MatchOptions(common.JobOptions, common.ReadingOptions):
    """Those that decide the pairs."""

    languages: common.Languages = None
    min_score: Annotated[
        float | None,
        Flag(
            "Write pairs at least this likely. Default: 0.5; 0 pairs as many as it can.",
            "P",
            least=-1,
            most=1,
        ),
    ] = None
    top: Annotated[
        int | None,
        Flag(
            "Write K ranked candidates for each source document instead of a matching.",
            "K",
            least=1,
            most=1000,
        ),
    ] = None
    no_lexicon: common.NoLexicon = False

    group_by: GroupBy = None
    window: Annotated[
        float | None,
        Flag("Pair only documents this close in date.", "DAYS", LARGE_JOBS, least=0, most=1e6),
    ] = None
    date_field: Annotated[str | None, Flag("Default: date.", "NAME", LARGE_JOBS)] = None

    method: Annotated[
        Literal["auto", "paper", "word-by-word", "cca", "opca"] | None,
        Flag("Default: auto. The others score by cosine and write every pair.", None, METHODS),
    ] = None
    capacity: Annotated[
        float | None,
        Flag("The most flow on one pair, for paper. Default: 0.6.", "C", METHODS, least=1e-6),
    ] = None
    rank: Annotated[
        int | None,
        Flag("Dimensions of the vectors. Default: 300; for auto, 1024.", "K", METHODS, least=1),
    ] = None
    refine: Annotated[
        int | None,
        Flag("Refine the subspace by the paper's Eqs. 6 and 7.", "N", METHODS, least=0, most=1000),
    ] = None
    vocabulary: Annotated[
        int | Literal["all"] | None,
        Flag(
            "Words a side in the subspace. Default: 2000; 30000 for auto.",
            "N|all",
            METHODS,
            least=1,
        ),
    ] = None
    regularisation: Annotated[
        float | None, Flag("Default: 0.5 for cca, 0.1 for opca.", "L", METHODS, least=1e-6)
    ] = None
    train: Annotated[
        Sequence[common.Data] | None,
        Flag("Known pairs, for cca and opca.", "SOURCE TARGET GOLD", METHODS, count=3),
    ] = None
    config: "AutoConfig | None" = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.date_field is not None and self.window is None:
            raise InputError("date_field needs a window: how many days partners may lie apart")

    @property
    def fields(self) -> dict[str, str]:
        """The extra fields to read, by what they are for."""
        date = None if self.window is None else self.date_field or "date"
        return {use: name for use, name in [("group", self.group_by), ("date", date)] if name}


@dataclass(frozen=True)
class AlignOptions(MatchOptions):
    source: common.Positional
    target: common.Positional
    dictionary: common.Dictionaries = None
    _: KW_ONLY
    output: common.Output = None
    format: Annotated[
        str | None,
        Flag(
            "tsv, csv, jsonl, parquet, bitextor or wmt16. Default: by extension, else tsv.",
            "F",
            MORE_OUTPUT,
        ),
    ] = None
    with_text: Annotated[bool, Flag("Add the two texts to each pair.", None, MORE_OUTPUT)] = False
    unmatched: Annotated[
        StrPath | None, Flag("List the documents left without a partner.", "PATH", MORE_OUTPUT)
    ] = None
    report: Annotated[
        StrPath | None, Flag("Write an HTML page for judging the result.", "PATH", MORE_OUTPUT)
    ] = None
    save_dictionary: Annotated[
        StrPath | None, Flag("Write the translations that were learned.", "PATH", MORE_OUTPUT)
    ] = None
    save_model: Annotated[
        StrPath | None, Flag("Save what was learned, for --model.", "PATH", MORE_OUTPUT)
    ] = None
    model: Annotated[
        "DocumentModel | StrPath | None",
        Flag("Align with a saved model, without learning.", "PATH", LARGE_JOBS),
    ] = None
