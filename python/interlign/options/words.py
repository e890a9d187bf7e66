"""The options of `words` and `dictionary`."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, Literal

from interlign.options.base import Flag
from interlign.options.common import (
    INPUT,
    Data,
    Dictionaries,
    Languages,
    NoLexicon,
    Output,
    Positional,
    RunOptions,
    StrPath,
)

MAX_FERTILITY = 16
_PAPER = "The paper's model"


@dataclass(frozen=True)
class BitextOptions(RunOptions):
    bitext: Positional
    target: Annotated[Data | None, Flag(argument=True)] = None
    _: KW_ONLY
    output: Output = None
    encoding: Annotated[str | None, Flag("Of the files. Default: UTF-8.", "E", INPUT)] = None
    dictionary: Dictionaries = None
    languages: Languages = None
    no_lexicon: NoLexicon = False
    raw: Annotated[bool, Flag("Tokenise the text, in any script.", section=INPUT)] = False
    on_error: Annotated[
        Literal["stop", "skip"],
        Flag("What a bad line does; a skipped one has no links. Default: stop.", section=INPUT),
    ] = "stop"

    @property
    def reading(self) -> dict[str, Any]:
        """The options that Bitext takes."""
        given = {name: getattr(self, name) for name in ("encoding", "raw", "languages")}
        return given | {"skip": self.on_error == "skip"}


@dataclass(frozen=True, kw_only=True)
class WordOptions(BitextOptions):
    format: Annotated[
        Literal["pharaoh", "jsonl"] | None,
        Flag("jsonl gives each token's place in the text. Default: by extension."),
    ] = None
    link_scores: Annotated[bool, Flag("Add each link's probability, as in 0-1:0.987.")] = False
    labelled: Annotated[
        tuple[Data, Data] | None,
        Flag(
            "Fit the weights to a bitext with Pharaoh or NAACL links; 100 pairs are enough.",
            "TEXT GOLD",
            count=2,
        ),
    ] = None
    save_model: Annotated[StrPath | None, Flag("Keep the trained model.", "PATH")] = None
    model: Annotated[Any, Flag("Align with a saved model instead of training.", "PATH")] = None
    variant: Annotated[
        Literal["m", "mf", "mq", "mfq"] | None,
        Flag("Matching, with fertility, pairs of links, or (the default) both.", section=_PAPER),
    ] = None
    max_fertility: Annotated[
        int | None,
        Flag(
            "The most links for one word. Default: 4, or 2 with the paper's scorers.",
            "D",
            _PAPER,
            least=1,
            most=MAX_FERTILITY,
        ),
    ] = None
    scorer: Annotated[
        Literal["network", "paper", "paper-hmm"],
        Flag("What scores a link. The paper's linear scorers need --labelled.", section=_PAPER),
    ] = "network"
    decoder: Annotated[
        Literal["search", "lp"],
        Flag("Fast search, or the paper's linear program with rounding.", section=_PAPER),
    ] = "search"

    @property
    def inputs(self) -> list[Any]:
        return [self.bitext, self.target, self.model, *(self.labelled or ())]


@dataclass(frozen=True, kw_only=True)
class DictionaryOptions(BitextOptions):
    format: Annotated[
        Literal["tsv", "moses"], Flag("moses writes the lexical tables PATH.f2e and PATH.e2f.")
    ] = "tsv"
    min_count: Annotated[
        float, Flag("The fewest expected links for an entry. Default: 0.5.", "N", least=0)
    ] = 0.5
    min_weight: Annotated[
        float, Flag("The lowest weight. Default: 0.05.", "W", least=0, most=1)
    ] = 0.05
