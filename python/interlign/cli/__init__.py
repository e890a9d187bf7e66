"""The `interlign` command. Nothing is imported until Ctrl-C can be answered."""

import sys

INTERRUPTED = 130


def main() -> None:
    try:
        from interlign.cli.commands import run

        run()
    except BaseException as error:
        # click, and extension modules while they load, wrap the interrupt in errors of their own.
        cause: BaseException | None = error
        while cause is not None:
            if isinstance(cause, KeyboardInterrupt):
                sys.exit(INTERRUPTED)
            cause = cause.__context__
        raise
