"""`interlign words` and `interlign dictionary`."""

from functools import partial
from typing import Any

import click

import interlign
from interlign.cli.command import command
from interlign.options.words import DictionaryOptions, WordOptions

_GRID = click.Option(
    ["--grid"], metavar="PATH", help="Draw the first pairs' links on an HTML page."
)


@command(WordOptions, _GRID)
def words(output: str = "-", grid: str | None = None, **settings: Any) -> None:
    """Link the words of parallel sentences.

    BITEXT has `source ||| target` on each line, tokenised unless --raw is given, or is any output
    of `interlign sentences`; - is standard input. With TARGET, the two files are parallel by line.
    Prints a line of 0-based links such as `0-0 1-2` for each pair.
    """
    from interlign.io.files import check_outputs, write_outputs

    options = WordOptions(**settings)
    check_outputs(
        [output, options.save_model, grid], [*options.inputs, *settings.get("dictionary", ())]
    )
    if grid is None:
        interlign.align_words(output=output, **settings)
        return
    from interlign.report import write_grids
    from interlign.words.result import links_format

    format = settings["format"] = links_format(output, options.format)
    result = interlign.align_words(**settings)
    links = partial(result.write, link_scores=options.link_scores, format=format)
    write_outputs((output, links), (grid, partial(write_grids, result)))


@command(DictionaryOptions)
def dictionary(output: str = "-", **settings: Any) -> None:
    """Learn a weighted dictionary from parallel sentences.

    Reads what `interlign words` reads, and prints `source TAB target TAB weight` for
    `interlign align -d`.
    """
    interlign.learn_dictionary(output=output, **settings)
