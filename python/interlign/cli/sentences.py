"""`interlign sentences`."""

from typing import Any

import interlign
from interlign.cli.command import command
from interlign.options.sentences import SentenceOptions


@command(SentenceOptions)
def sentences(output: str = "-", **options: Any) -> None:
    """Find the sentences that translate each other in paired documents.

    Translations are aligned in order, with merges and gaps. Of comparable articles, only the
    sentences that are translations are paired, wherever they stand.
    """
    interlign.align_sentences(output=output, **options)
