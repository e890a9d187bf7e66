"""Options that several commands share."""

import click

from interlign.cli.sections import SectionedCommand, section


class TwoSidedCommand(SectionedCommand):
    """Takes SOURCE and TARGET. The Python functions take a dictionary third, so people try that."""

    allow_extra_args = True

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if extra := super().parse_args(ctx, args):
            ctx.fail(
                f"unexpected argument {extra[0]} after SOURCE and TARGET; a dictionary needs -d"
            )
        return []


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
    click.option(
        "--id-field",
        metavar="NAME",
        help="Default: id, url or a name like Article ID, else the row number.",
    ),
    click.option(
        "--text-field",
        metavar="NAME",
        multiple=True,
        help="Default: text. Repeat to join several, such as a title and a body.",
    ),
    click.option("--encoding", metavar="E", help="Of both sides. Default: UTF-8."),
    click.option(
        "--on-error",
        type=click.Choice(["stop", "skip"]),
        default="stop",
        help="What a bad record does. Default: stop.",
    ),
)
