"""Sentence alignments as beads: `[0]:[0, 1]` joins source sentence 0 to target 0 and 1."""

import re
from collections.abc import Iterable

from interlign.errors import InputError
from interlign.io.files import InputFile, StrPath

Bead = tuple[tuple[int, ...], tuple[int, ...]]

_SIDE = r"\[\s*+((?:\d{1,9}+(?:\s*+,\s*+|\s*+))*+)\]"
# Vecalign adds a cost after another colon.
_BEAD = re.compile(rf"{_SIDE}\s*+:\s*+{_SIDE}(?:\s*+[:\t]\s*+[-+.\deE]++)?", re.ASCII)


def format_bead(source: Iterable[int], target: Iterable[int]) -> str:
    return f"[{', '.join(map(str, source))}]:[{', '.join(map(str, target))}]"


def read_beads(path: StrPath, *, encoding: str | None = None) -> list[Bead]:
    """The beads of a file about one document pair."""
    documents = read_bead_documents(path, encoding=encoding)
    if len(documents) > 1:
        raise InputError(f"{path}: expected the beads of one document pair, not {len(documents)}")
    return next(iter(documents.values()))


def read_bead_documents(path: StrPath, *, encoding: str | None = None) -> dict[str, list[Bead]]:
    """The beads under each heading `# source id TAB target id`; under "" if there is none."""
    file = InputFile(path, encoding)
    documents: dict[str, list[Bead]] = {}
    heading = ""
    for number, line in file.lines():
        if line.startswith("#") and "\t" in line:
            documents.setdefault(heading := line[1:].strip(), [])
        elif line.strip() and not line.startswith("#"):
            match = _BEAD.fullmatch(line.strip())
            if not match:
                cause = f"expected a bead such as [0]:[0, 1], not {line[:40]!r}"
                raise InputError.at(file.name, number, cause)
            documents.setdefault(heading, []).append((_indices(match[1]), _indices(match[2])))
    return documents or {"": []}


def _indices(side: str) -> tuple[int, ...]:
    return (
        (int(side),) if side.isdigit() else tuple(sorted(map(int, side.replace(",", " ").split())))
    )
