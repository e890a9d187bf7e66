"""`interlign evaluate`."""

from typing import Any

import click

from interlign.cli.command import command
from interlign.options.evaluate import EvaluateOptions


@command(
    EvaluateOptions,
    click.Argument(["more"], nargs=-1, metavar="[PREDICTED GOLD]..."),
    click.Option(["--json", "as_json"], is_flag=True, help="Print one JSON object."),
    click.Option(["-o", "--output"], metavar="PATH", help="Default: standard output."),
)
def evaluate(
    kind: Any,
    predicted: str,
    gold: str,
    more: tuple[str, ...] = (),
    as_json: bool = False,
    output: str | None = None,
    **settings: Any,
) -> None:
    """Score an alignment against gold, with 95% bootstrap intervals.

    \b
    documents  pairs of ids: precision, recall and F1, and recall at K for ranked candidates
    sentences  beads such as [0]:[0, 1]: strict and lax F1; further files are pooled
    words      Pharaoh or NAACL links: alignment error rate, precision and recall
    """
    import json

    import interlign
    from interlign.io.files import atomic_output, check_outputs

    if more and (kind != "sentences" or len(more) % 2):
        raise click.UsageError("only sentences takes further files, in pairs: PREDICTED GOLD")
    files = [predicted, gold, *more]
    check_outputs([output], files)
    sides = (files[::2], files[1::2]) if more else (predicted, gold)
    scores = interlign.evaluate(kind, sides[0], sides[1], **settings)
    with atomic_output(output) as stream:
        print(json.dumps(scores) if as_json else scores, file=stream)
