"""Under a date window, a dated document searches the undated ones of its group too."""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace

from interlign.documents.edges import DocIds
from interlign.documents.retrieve.lexical import lexical_candidates
from interlign.documents.rounds import Round


def undated_candidates(state: Round) -> Iterator[tuple[DocIds, DocIds]]:
    prepared = copy(state.prepared)
    prepared.ranges = prepared.undated_ranges
    if any((begins < ends).any() for begins, ends in prepared.ranges):
        name = f"{state.name} undated"
        yield from lexical_candidates(
            replace(state, name=name, prepared=prepared, advance=lambda _: None)
        )
