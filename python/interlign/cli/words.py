"""`interlign words` and `interlign dictionary`."""

from typing import Any

import click

import interlign
from interlign.cli import options

_encoding = click.option("--encoding", metavar="E", help="The files' encoding. Default: UTF-8.")


@click.command()
@click.argument("bitext")
@click.argument("target", required=False)
@options.output
@click.option("--link-scores", is_flag=True, help="Add each link's probability, as in 0-1:0.987.")
@click.option(
    "--labelled",
    nargs=2,
    metavar="TEXT GOLD",
    help="Fit the weights to a bitext with Pharaoh or NAACL links; 100 pairs are enough.",
)
@click.option("--grid", metavar="PATH", help="Draw the first pairs' links on an HTML page.")
@click.option("--save-model", metavar="PATH", help="Keep the trained model.")
@click.option("--model", metavar="PATH", help="Align with a saved model instead of training.")
@options.threads
@_encoding
@click.option(
    "--variant",
    type=click.Choice(["m", "mf", "mq", "mfq"]),
    help="Matching, with fertility, with pairs of links, or (the default) with both.",
)
@click.option(
    "--max-fertility",
    type=int,
    metavar="D",
    help="The most links for one word. Default: 4, or 2 with the paper's scorers.",
)
@click.option(
    "--scorer",
    type=click.Choice(["network", "paper", "paper-hmm"]),
    default="network",
    help="What scores a link. The paper's linear scorers need --labelled.",
)
@click.option(
    "--decoder",
    type=click.Choice(["search", "lp"]),
    default="search",
    help="Fast search, or the paper's linear program with rounding.",
)
@options.seed
def words(
    bitext: str, target: str | None, output: str | None, grid: str | None, **settings: Any
) -> None:
    """Link the words of parallel sentences.

    BITEXT has a tokenised `source ||| target` on each line; - is standard input. With TARGET, the
    two files are parallel by line. Prints a line of 0-based links such as `0-0 1-2` for each line.
    """
    from interlign.io.files import check_outputs

    inputs = [bitext, target, settings["model"], *(settings["labelled"] or ())]
    check_outputs([output or "-", settings["save_model"], grid], inputs)
    result = interlign.align_words(bitext, target, output=output or "-", **settings)
    if grid is not None:
        from interlign.report import write_grids

        write_grids(result, grid)


@click.command()
@click.argument("bitext")
@click.argument("target", required=False)
@options.output
@click.option(
    "--min-count",
    type=float,
    default=0.5,
    metavar="N",
    show_default=True,
    help="The fewest expected links for an entry.",
)
@click.option(
    "--min-weight",
    type=float,
    default=0.05,
    metavar="W",
    show_default=True,
    help="The lowest weight, from 0 to 1.",
)
@options.threads
@_encoding
def dictionary(bitext: str, target: str | None, output: str | None, **settings: Any) -> None:
    """Learn a weighted dictionary from parallel sentences.

    Reads what `interlign words` reads, and prints `source TAB target TAB weight` for
    `interlign align -d`.
    """
    interlign.learn_dictionary(bitext, target, output=output or "-", **settings)
