"""Word links in the Pharaoh (`0-0 1?2`) and NAACL (`1 1 1 S`) formats."""

import operator
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from interlign.errors import InputError
from interlign.io.files import InputFile, StrPath, is_path

MAX_NAACL_SENTENCES = 1_000_000

Link = tuple[int, int]

# A score may follow, as in `0-1:0.98`.
_PHARAOH = re.compile(r"(\d{1,9})([-?pP])(\d{1,9})(?::[-+.\deE]+)?", re.ASCII)
_NAACL = re.compile(r"(\d{1,9})\s+(\d{1,9})\s+(\d{1,9})(?:\s+([SPsp]))?(?:\s+[.\d]+)?", re.ASCII)


class Links(NamedTuple):
    """One sentence pair's links as 0-based (source, target). `possible` includes `sure`."""

    sure: set[Link]
    possible: set[Link]


def read_links(path: StrPath, *, encoding: str | None = None) -> list[Links]:
    """The links of each sentence pair; the format is told from the content."""
    file = InputFile(path, encoding)
    if any(_NAACL.fullmatch(line.strip()) for line in file.head().split("\n", 20)[:20]):
        return _read_naacl(file)
    sentences = []
    for number, line in file.lines():
        try:
            sentences.append(parse_pharaoh(line))
        except InputError as error:
            raise InputError.at(file.name, number, str(error)) from None
    return sentences


def parse_pharaoh(line: str) -> Links:
    links = Links(set(), set())
    for token in line.split():
        match = _PHARAOH.fullmatch(token)
        if not match:
            raise InputError(f"expected a link such as 0-1 or 0?1, not {token[:40]!r}")
        link = int(match[1]), int(match[3])
        links.possible.add(link)
        if match[2] == "-":
            links.sure.add(link)
    return links


def format_pharaoh(links: Iterable[Link]) -> str:
    return " ".join(f"{source}-{target}" for source, target in links)


def _read_naacl(file: InputFile) -> list[Links]:
    sentences: list[Links] = []
    for number, line in file.lines():
        if not line.strip() or line.startswith("#"):
            continue
        match = _NAACL.fullmatch(line.strip())
        if not match:
            raise InputError.at(file.name, number, "expected `sentence i j`, then S or P")
        sentence, source, target = map(int, match.group(1, 2, 3))
        if not 1 <= sentence <= MAX_NAACL_SENTENCES:
            cause = f"sentences are numbered from 1 to {MAX_NAACL_SENTENCES:,}, not {sentence}"
            raise InputError.at(file.name, number, cause)
        while len(sentences) < sentence:
            sentences.append(Links(set(), set()))
        if source and target:  # 0 is the null word
            sentences[sentence - 1].possible.add((source - 1, target - 1))
            if match[4] not in ("P", "p"):
                sentences[sentence - 1].sure.add((source - 1, target - 1))
    return sentences


def links_of(source: Any, encoding: str | None) -> list[Links]:
    """From a path, a result, or a Pharaoh line or (i, j) links for each sentence pair."""
    if is_path(source):
        return read_links(source, encoding=encoding)
    try:
        return [_links(sentence) for sentence in getattr(source, "links", source)]
    except (TypeError, LookupError):
        raise InputError("expected a Pharaoh line or (i, j) links for each sentence pair") from None


def _links(sentence: Any) -> Links:
    if isinstance(sentence, Links):
        return sentence
    if isinstance(sentence, str):
        return parse_pharaoh(sentence)
    links = {(operator.index(link[0]), operator.index(link[1])) for link in sentence}
    return Links(links, links)
