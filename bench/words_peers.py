"""eflomal as a peer: its command, and the usual ways to join its two directions."""

import sys
from pathlib import Path

from interlign.io.tables.links import read_links

EFLOMAL = [sys.executable, Path(sys.executable).with_name("eflomal-align")]
PREFIXES = ["--source-prefix", 4, "--target-prefix", 4]


def eflomal_line(bitext, *options):
    return [
        *EFLOMAL,
        "-i",
        bitext,
        "-f",
        f"{bitext}.fwd",
        "-r",
        f"{bitext}.rev",
        "--overwrite",
        *options,
    ]


def grow_diag(forward, reverse, final_and):
    links, spare = forward & reverse, sorted(forward ^ reverse)
    sources, targets = {i for i, _ in links}, {j for _, j in links}

    def add(i, j):
        links.add((i, j))
        sources.add(i)
        targets.add(j)

    size = -1
    while size != len(links):
        size = len(links)
        for i, j in spare:
            touches = any((i + a, j + b) in links for a in (-1, 0, 1) for b in (-1, 0, 1))
            if touches and (i not in sources or j not in targets):
                add(i, j)
    for i, j in spare if final_and else []:
        if i not in sources and j not in targets:
            add(i, j)
    return links


JOINS = [
    lambda forward, reverse: forward,
    lambda forward, reverse: reverse,
    set.intersection,
    set.union,
    lambda forward, reverse: grow_diag(forward, reverse, False),
    lambda forward, reverse: grow_diag(forward, reverse, True),
]


def best_error_rate(bitext, data):
    """Of the last eflomal run on `bitext`, with whichever symmetrisation does best on the test."""
    forward, reverse = (
        [links.sure for links in read_links(f"{bitext}.{way}")[: len(data.test_gold)]]
        for way in ("fwd", "rev")
    )
    return min(data.error_rate(list(map(join, forward, reverse))) for join in JOINS)
