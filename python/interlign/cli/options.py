"""Options that several commands share."""

import click

from interlign.cli.sections import section

output = click.option(
    "-o", "--output", metavar="PATH", help="Write here instead of to standard output."
)
threads = click.option("--threads", type=int, metavar="N", help="Default: every core.")
seed = click.option(
    "--seed", type=click.IntRange(min=0), default=0, metavar="N", help="Seed of random choices."
)
reading = section(
    "Input",
    click.option("--input-format", metavar="F", help="Default: by extension or content."),
    click.option("--id-field", metavar="NAME", help="Default: id or url, else the row number."),
    click.option("--text-field", metavar="NAME", help="Default: text."),
    click.option("--encoding", metavar="E", help="Default: UTF-8."),
    click.option(
        "--on-error",
        type=click.Choice(["stop", "skip"]),
        default="stop",
        help="What a bad record does. Default: stop.",
    ),
)
