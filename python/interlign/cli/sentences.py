"""`interlign sentences`."""

from typing import Any

import click

from interlign.cli import options
from interlign.cli.sections import section


@click.command(cls=options.TwoSidedCommand)
@click.argument("source")
@click.argument("target")
@section(
    "Options",
    click.option(
        "--pairs",
        metavar="PATH",
        help="Document pairs from `interlign align`. Without it, each file is one document.",
    ),
    click.option("-d", "--dictionary", metavar="PATH", multiple=True, help="May be repeated."),
    options.output,
    click.option(
        "--format",
        type=click.Choice(["tsv", "csv", "tmx", "bitext", "beads"]),
        help="Default: the output's extension, or else tsv.",
    ),
    click.option("--presplit", is_flag=True, help="The text has a sentence a line."),
    click.option("--languages", nargs=2, metavar="SRC TGT", help="Detected when omitted."),
    click.option(
        "--min-score",
        type=float,
        metavar="P",
        help="Keep pairs at least this likely. Default: 0.5.",
    ),
    options.threads,
    options.seed,
)
@options.reading
def sentences(output: str | None, **arguments: Any) -> None:
    """Find the sentences that translate each other in paired documents.

    Translations are aligned in order, with merges and gaps. Of comparable articles, only the
    sentences that are translations are paired, wherever they stand.
    """
    import interlign

    interlign.align_sentences(output=output or "-", **arguments)
