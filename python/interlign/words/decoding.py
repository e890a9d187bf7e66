"""The choice of decoder."""

from interlign import _core
from interlign.words.arrays import BlockSide, Flags, WordLinks
from interlign.words.assignment import AlignmentGraph, WordPotentials


def decode(
    texts: list[BlockSide],
    edges: WordLinks,
    terms: list[WordPotentials],
    decoder: str,
    threads: int,
) -> Flags:
    """Whether each edge, whose value is its score, is chosen."""
    if decoder == "search":
        return _core.words.decode(texts, edges, edges.values, terms, threads).view(bool)
    from interlign.words.relaxation import relax, round_links

    graph = AlignmentGraph(texts, edges)
    return round_links(graph, relax(graph, terms), terms)
