"""The commands and their errors. Each imports the library when it runs, to keep `--help` quick."""

import gc
import os
import sys
from typing import NoReturn

import click

from interlign import __version__
from interlign.cli import align, evaluate, mine, sentences, words
from interlign.cli.terminal import guard_standard_streams, messages_and_progress
from interlign.errors import InputError

BAD_INPUT = 2
BROKEN_PIPE = 141


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # click would exit with 1
            os._exit(BROKEN_PIPE)


@click.group(
    cls=_Group, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(__version__, prog_name="interlign")
def interlign() -> None:
    """Align documents, sentences and words across languages, on a CPU."""


interlign.add_command(align.align)
interlign.add_command(evaluate.evaluate)
interlign.add_command(mine.mine)
interlign.add_command(sentences.sentences)
interlign.add_command(words.words)
interlign.add_command(words.dictionary)


def run() -> NoReturn:
    guard_standard_streams()
    # Our own threads do the parallel work; idle BLAS threads would only slow start-up.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports and readers make many objects and next to no cycles, so looking for them is waste.
    gc.set_threshold(100_000)
    try:
        with messages_and_progress():
            status = interlign.main(prog_name="interlign", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(BAD_INPUT)
    except click.ClickException as error:
        _fail(error.format_message())
    except InputError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        _fail("out of memory")
    gc.freeze()  # Spares the collections at exit.
    sys.exit(status or 0)


def _fail(message: str) -> NoReturn:
    click.echo(f"interlign: error: {' '.join(message.splitlines())}", err=True)
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError:  # Python would try again at exit, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    sys.exit(BAD_INPUT)
