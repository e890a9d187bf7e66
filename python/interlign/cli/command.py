"""Makes a command from a class of options."""

from collections.abc import Callable
from dataclasses import MISSING
from typing import Any

import click

from interlign.cli.startup import defer_numpy_extras
from interlign.options.base import Option, Options
from interlign.options.common import INPUT, RUNNING


class _Command(click.Command):
    allow_extra_args = True
    sections: dict[str | None, str]
    rewrite: Callable[[list[str]], list[str]]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if extra := super().parse_args(ctx, self.rewrite(args)):
            # The Python functions take a dictionary third, so people try that here.
            advice = "; a dictionary needs -d" * ("dictionary" in self.sections)
            last = " and ".join(p.human_readable_name for p in self.params if p.required)
            ctx.fail(f"unexpected argument {extra[0]} after {last}{advice}")
        return []

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        rows: dict[str, list[tuple[str, str]]] = {"Options": []}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (row := parameter.get_help_record(ctx)):
                rows.setdefault(self.sections.get(parameter.name, RUNNING), []).append(row)
        for title in sorted(rows, key=lambda title: (title == RUNNING, title == INPUT)):
            with formatter.section(title):
                formatter.write_dl(rows[title])


def command(
    options: type[Options],
    *extra: click.Parameter,
    name: str | None = None,
    rewrite: Callable[[list[str]], list[str]] = list,
) -> Callable[[Callable[..., None]], click.Command]:
    """The function is called with the values that were given, under their fields' names.

    `rewrite` changes the arguments before click reads them.
    """

    def decorate(function: Callable[..., None]) -> click.Command:
        def call(**values: Any) -> None:
            defer_numpy_extras()
            function(**{key: value for key, value in values.items() if value not in (None, ())})

        parameters = [*map(_parameter, options.declared()), *extra]
        made = _Command(name or function.__name__, None, call, parameters, function.__doc__)
        made.rewrite = rewrite
        made.sections = {option.name: option.flag.section for option in options.declared()}
        made.sections |= {parameter.name: "Options" for parameter in extra}
        return made

    return decorate


def _parameter(option: Option) -> click.Parameter:
    flag = option.flag
    if flag.argument:
        count, required = -1 if flag.repeat else 1, option.default is MISSING
        return click.Argument([option.name], required, nargs=count, metavar=flag.metavar)
    names = [*filter(None, [flag.short]), "--" + option.name.replace("_", "-")]
    if bool in option.types:
        return click.Option(names, is_flag=True, help=flag.help)
    number = int if int in option.types else float if float in option.types else None

    def word_or_number(value: str) -> Any:
        return number(value) if number and value.isdecimal() else value

    return click.Option(
        names,
        type=word_or_number if option.choices else number,
        metavar=flag.metavar or "|".join(option.choices),
        nargs=flag.count,
        multiple=flag.repeat,
        required=option.default is MISSING,
        help=flag.help,
    )
