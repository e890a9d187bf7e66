"""Options that several commands share."""

import click

output = click.option(
    "-o", "--output", metavar="PATH", help="Write here instead of to standard output."
)
threads = click.option("--threads", type=int, metavar="N", help="Default: every core.")
seed = click.option(
    "--seed", type=click.IntRange(min=0), default=0, metavar="N", help="Seed of random choices."
)
