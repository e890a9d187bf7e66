"""`interlign align`."""

from typing import Any

import click

from interlign.cli import options
from interlign.cli.sections import section


def _vocabulary(value: str) -> int | str:
    return value if value == "all" else int(value)


@click.command(cls=options.TwoSidedCommand)
@click.argument("source")
@click.argument("target")
@section(
    "Options",
    click.option(
        "-d",
        "--dictionary",
        multiple=True,
        metavar="PATH",
        help="A bilingual dictionary; repeat for several.",
    ),
    options.output,
    click.option("--languages", nargs=2, metavar="SRC TGT", help="Default: detected."),
    click.option(
        "--min-score",
        type=float,
        metavar="P",
        help="Write pairs at least this likely. Default: 0.5; 0 pairs as many as it can.",
    ),
    click.option(
        "--top",
        type=int,
        metavar="K",
        help="Write K ranked candidates for each source document instead of a matching.",
    ),
    options.threads,
)
@section(
    "More output",
    click.option(
        "--format",
        metavar="F",
        help="tsv, csv, jsonl, parquet, bitextor or wmt16. Default: by extension, else tsv.",
    ),
    click.option("--with-text", is_flag=True, help="Add the two texts to each pair."),
    click.option("--unmatched", metavar="PATH", help="List the documents left without a partner."),
    click.option("--report", metavar="PATH", help="Write an HTML page for judging the result."),
    click.option(
        "--save-dictionary", metavar="PATH", help="Write the translations that were learned."
    ),
    click.option("--save-model", metavar="PATH", help="Save what was learned, for --model."),
)
@options.reading
@section(
    "Crawls and large jobs",
    click.option(
        "--group-by",
        metavar="FIELD|host",
        help="Pair only documents that agree in this field, or in their URL's host.",
    ),
    click.option(
        "--window", type=float, metavar="DAYS", help="Pair only documents this close in date."
    ),
    click.option("--date-field", metavar="NAME", help="Default: date."),
    click.option("--model", metavar="PATH", help="Align with a saved model, without learning."),
    click.option(
        "--work-dir",
        metavar="DIR",
        help="Keep progress here; the same command resumes a killed run.",
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address."),
)
@section(
    "Methods",
    click.option(
        "--method",
        metavar="M",
        help="auto (the default), paper, word-by-word, cca or opca. "
        "All but auto score by cosine and write every pair.",
    ),
    click.option(
        "--capacity",
        type=float,
        default=0.6,
        metavar="C",
        help="The most flow on one pair, for paper. Default: 0.6.",
    ),
    click.option(
        "--rank",
        type=int,
        default=300,
        metavar="K",
        help="Dimensions of the subspace. Default: 300.",
    ),
    click.option(
        "--refine",
        type=int,
        default=0,
        metavar="N",
        help="Refine the subspace N times by the paper's Eqs. 6 and 7.",
    ),
    click.option(
        "--vocabulary",
        type=_vocabulary,
        metavar="N|all",
        help="Words a side in the subspace. Default: 2000; 30000 for auto.",
    ),
    click.option(
        "--regularisation", type=float, metavar="L", help="Default: 0.5 for cca, 0.1 for opca."
    ),
    click.option(
        "--train", nargs=3, metavar="SOURCE TARGET GOLD", help="Known pairs, for cca and opca."
    ),
    options.seed,
)
def align(
    source: str, target: str, dictionary: tuple[str, ...], output: str | None, **flags: Any
) -> None:
    """Find which documents of two collections correspond.

    SOURCE and TARGET are files (JSON Lines, CSV, TSV, Parquet, a document a line; compressed or
    not), folders of text, Markdown or HTML, or - for standard input. The output has the columns
    source, target and score, best pair first.
    """
    import interlign

    interlign.align(source, target, list(dictionary), output=output or "-", **flags)
