"""`interlign mine`."""

import os
import re
from pathlib import Path
from typing import Any

import click

import interlign
from interlign.cli.command import command
from interlign.options.mine import MineOptions

_CODES = re.compile(r"[A-Za-z]{2,3}(?:[-_][A-Za-z]{2,4})?")


def _spread_languages(args: list[str]) -> list[str]:
    """`--languages en de` as `--languages en --languages de`: click takes no open-ended lists.

    The list ends at the next option or input.
    """
    spread, listing = [], False
    for arg in args:
        flag, _, value = arg.partition("=")
        if flag == "--languages":
            listing, arg = True, value
        elif not _CODES.fullmatch(arg) and (re.search(r"^-|[./*]", arg) or os.path.lexists(arg)):
            listing = False
        names = filter(None, arg.split(","))
        spread += [f"--languages={name}" for name in names] if listing else [arg]
    return spread


@command(MineOptions, rewrite=_spread_languages)
def mine(inputs: tuple[str, ...], output: str | None = None, **options: Any) -> None:
    """Make parallel corpora from a crawl, or a folder of documents, in mixed languages.

    An INPUT is a WARC file, a mirrored site, a folder of HTML, PDF or office files, or shards of
    JSON Lines or Parquet. For `--languages en de ja -o DIR`, DIR gets the sentence pairs en-de.tsv
    and en-ja.tsv, the page pairs en-de.documents.tsv and en-ja.documents.tsv, and report.html.
    """
    if output is None:
        raise click.UsageError("name a folder for the results with -o")
    interlign.mine(
        inputs[0] if len(inputs) == 1 else [*map(Path, inputs)], output=output, **options
    )
