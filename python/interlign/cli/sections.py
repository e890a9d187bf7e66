"""Help in which options stand under headings."""

from collections.abc import Callable
from itertools import groupby
from typing import Any

import click

Decorator = Callable[[Any], Any]


def section(heading: str, *options: Decorator) -> Decorator:
    """Add options to a SectionedCommand under one heading."""

    def add(function: Any) -> Any:
        for option in reversed(options):
            function = option(function)
            function.__click_params__[-1].heading = heading
        return function

    return add


class SectionedCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = [param for param in self.get_params(ctx) if isinstance(param, click.Option)]
        for heading, members in groupby(options, lambda option: getattr(option, "heading", "Help")):
            with formatter.section(heading):
                formatter.write_dl(
                    [row for option in members if (row := option.get_help_record(ctx))]
                )
