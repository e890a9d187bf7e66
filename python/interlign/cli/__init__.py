"""The `interlign` command. Nothing is imported until Ctrl-C can be answered."""

import signal
import sys


def main() -> None:
    received = [signal.SIGINT.value]

    def interrupt(number: int, _: object) -> None:
        """Unwind as on Ctrl-C, which removes the drafts of outputs."""
        received.append(number)
        for name in stops:  # A second signal must not cut that short.
            signal.signal(name, signal.SIG_IGN)
        raise KeyboardInterrupt

    stops = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    for stop in stops:
        if signal.getsignal(stop) == signal.SIG_DFL:  # nohup ignores one
            signal.signal(stop, interrupt)
    try:
        from interlign.cli.commands import run

        run()
    except BaseException as error:
        # click, and extension modules while they load, wrap the interrupt in errors of their own.
        cause: BaseException | None = error
        while cause is not None:
            if isinstance(cause, KeyboardInterrupt):
                sys.exit(128 + received[-1])
            cause = cause.__context__
        raise
