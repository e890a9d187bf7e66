"""`interlign align`."""

from typing import Any

import interlign
from interlign.cli.command import command
from interlign.options.align import AlignOptions


@command(AlignOptions)
def align(output: str = "-", **options: Any) -> None:
    """Find which documents of two collections correspond.

    SOURCE and TARGET are files (JSON Lines, CSV, TSV, Parquet, a document a line; compressed or
    not), folders of documents, or - for standard input. The output has the columns source, target
    and score, best pair first.
    """
    interlign.align(output=output, **options)
