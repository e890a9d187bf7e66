"""The output formats of a sentence alignment."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from interlign.errors import InputError
from interlign.io.files import StrPath, atomic_output
from interlign.io.files.paths import COMPRESSED_SUFFIXES
from interlign.io.languages import UNKNOWN
from interlign.io.tables.beads import format_bead
from interlign.io.writers.formats import output_format
from interlign.io.writers.table import TABLE_FORMATS, on_one_line, write_table
from interlign.io.writers.tmx import language_tag, write_tmx

if TYPE_CHECKING:
    from interlign.sentences.result import SentenceAlignment

FORMATS = (*TABLE_FORMATS, "tmx", "moses", "bitext", "beads")
COLUMNS = ("source", "target", "score", "source_text", "target_text")

_log = logging.getLogger("interlign")


def sentence_format(path: StrPath | None, format: str | None) -> str:
    format = output_format(path, format, FORMATS)
    if format == "moses" and path == "-":
        raise InputError("the format moses is two files; name their common beginning with -o")
    return format


def moses_paths(path: StrPath, tags: Sequence[str]) -> list[str]:
    """PATH.en and PATH.de, before a suffix of compression; `src` and `tgt` for want of names."""
    names = list(map(language_tag, tags))
    if names[0] == names[1]:
        names = [UNKNOWN] * 2
    names = [side if n == UNKNOWN else n for n, side in zip(names, ("src", "tgt"), strict=True)]
    suffix = Path(path).suffix if Path(path).suffix.lower() in COMPRESSED_SUFFIXES else ""
    return [f"{os.fspath(path).removesuffix(suffix)}.{name}{suffix}" for name in names]


def write(result: "SentenceAlignment", path: StrPath | None, format: str | None) -> None:
    format = sentence_format("-" if path is None else path, format)
    blocks = (block.columns() for block in result.blocks())
    if format in TABLE_FORMATS:
        write_table(COLUMNS, blocks, path, format, decimals=3, one_line=COLUMNS[3:])
    elif format == "tmx":
        units = (
            [
                list(map(str, source)),
                list(map(str, target)),
                [f"{s:.3f}" for s in scores.tolist()],
                *texts,
            ]
            for source, target, scores, *texts in blocks
        )
        write_tmx(units, result.tags, path)
    elif format == "moses":
        with ExitStack() as stack:
            streams = [
                stack.enter_context(atomic_output(p)) for p in moses_paths(path or "", result.tags)
            ]
            for columns in blocks:
                for stream, texts in zip(streams, columns[3:], strict=True):
                    stream.write("\n".join([*on_one_line(texts), ""]))
            for stream in streams:  # A full disk must show before either file is replaced.
                stream.flush()
    else:
        pairs = (pair for columns in blocks for pair in zip(*columns[3:], strict=True))
        with atomic_output(path) as stream:
            stream.writelines(bitext_lines(pairs) if format == "bitext" else _bead_lines(result))


def bitext_lines(pairs: Iterable[Sequence[str]]) -> Iterator[str]:
    """`source ||| target`. A bar is a token of its own, so the text never holds the separator."""
    from interlign.io.collections.bitext import MAX_TOKENS
    from interlign.text.tokens import tokenise

    too_long = 0
    for pair in pairs:
        sides = list(map(tokenise, pair))
        if max(map(len, sides)) > MAX_TOKENS:
            too_long += 1
        else:
            yield " ||| ".join(map(" ".join, sides)) + "\n"
    if too_long:
        _log.warning("the bitext leaves out %d pair(s) of over %d tokens", too_long, MAX_TOKENS)


def _bead_lines(result: "SentenceAlignment") -> Iterator[str]:
    for pair in result.documents():
        if len(result.modes) > 1:
            yield "# " + "\t".join(on_one_line([str(pair.source), str(pair.target)])) + "\n"
        yield "".join(format_bead(*bead) + "\n" for bead in pair.beads)
