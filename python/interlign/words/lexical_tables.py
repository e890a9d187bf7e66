"""The lexical translation tables of Moses (Koehn, Och and Marcu 2003), which Marian also reads."""

import os
from functools import partial

import numpy as np

from interlign import _core
from interlign.io.files import StrPath, atomic_output, write_outputs
from interlign.words.arrays import SparseTable, texts_of
from interlign.words.result import WordAlignment


def table_paths(path: StrPath) -> list[str]:
    return [f"{os.fspath(path)}.f2e", f"{os.fspath(path)}.e2f"]


def write_lexical_tables(result: WordAlignment, path: StrPath) -> None:
    """PATH.f2e has `target source p(target | source)`, and PATH.e2f the reverse.

    They are relative frequencies of links between tokens as written; no link counts for NULL.
    """
    words = [[*result.bitext.strings(side), "NULL"] for side in (0, 1)]
    counter = _core.words.PairCounter()
    for block, links in result.blocks():
        texts = texts_of(block, [np.empty(0, np.uint8)] * 2)
        places = links.tokens(texts)
        ends = [[text.tokens[own]] for text, own in zip(texts, places, strict=True)]
        for side, text in enumerate(texts):
            has_other = np.repeat(block.has_both_sides(), block.lengths(side))
            loose = text.tokens[
                has_other & (np.bincount(places[side], None, len(text.tokens)) == 0)
            ]
            ends[side].append(loose)
            ends[1 - side].append(np.full(len(loose), len(words[1 - side]) - 1, np.int32))
        source, target = map(np.concatenate, ends)
        counter.add(source, target, np.ones(len(source), np.float32))
    table = SparseTable(*counter.table(len(words[0]), len(words[1])))
    terms = table.rows(), table.columns

    def write(side: int, path: StrPath) -> None:
        given, other = terms[side], terms[1 - side]
        shares = table.values / np.bincount(given, table.values)[given]
        rows = zip(other.tolist(), given.tolist(), shares.tolist(), strict=True)
        with atomic_output(path) as stream:
            stream.writelines(
                f"{words[1 - side][a]} {words[side][b]} {max(p, 1e-7):.7f}\n" for a, b, p in rows
            )

    write_outputs(*((own, partial(write, side)) for side, own in enumerate(table_paths(path))))
