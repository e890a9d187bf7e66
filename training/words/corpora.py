"""The open bitexts behind the word aligner's weights; docs/words.md gives the sources."""

import gettext
import json
import lzma
import os
import random
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from interlign.text.tokens import tokenise

# Debian's wesnoth-1.16-{httt,utbs,trow,dm,ei,nr,sotbe,tsg,did}: narration and dialogue.
WESNOTH = "usr/share/games/wesnoth/1.16/locale"
WESNOTH_LABELLED = {"ja": 800, "zh_CN": 900, "fr": 600, "de": 400} | dict.fromkeys(
    ["ko", "tr", "hu", "fi", "ru", "cs", "it", "el", "vi", "id", "bg"], 400
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[\u3002\uff01\uff1f])(?![\uff01\uff1f\u300d\u201d])")


class Corpus(NamedTuple):
    name: str
    languages: tuple[str, str]
    lines: list[str]  # Tokenised `source ||| target`, of which the first are labelled.
    labelled: int


def corpora(data: Path) -> Iterator[Corpus]:
    """`data` holds the public corpora. Debian's packages are installed, or unpacked elsewhere."""
    for language in ("de", "es"):
        with lzma.open(data / f"words/europarl-en-{language}/train.txt.xz", "rt") as file:
            yield _corpus(f"europarl-{language}", ("en", language), file.read().splitlines(), 1300)
    yield _corpus("ntrex", ("ru", "ja"), _tokenised(_ntrex(data / "mining/ntrex-rus-jpn")), 400)
    locales = Path(os.environ.get("INTERLIGN_DEBIAN", "/"), WESNOTH)
    for locale, labelled in WESNOTH_LABELLED.items():
        lines = _tokenised(_messages(locales / locale))
        yield _corpus(f"wesnoth-{locale}", ("en", locale[:2]), lines, labelled)


def _corpus(name: str, languages: tuple[str, str], lines: list[str], labelled: int) -> Corpus:
    def is_ordinary(line: str) -> bool:
        n, m = (len(side.split()) for side in line.split("|||"))
        return 9 <= n <= 45 and 5 <= m <= 55 and 0.45 < m / n < 2.2

    random.Random(name).shuffle(lines)
    return Corpus(name, languages, sorted(lines, key=is_ordinary, reverse=True), labelled)


def _tokenised(pairs: Iterable[tuple[str, str]]) -> list[str]:
    sides = ([" ".join(tokenise(text)) for text in pair] for pair in dict(pairs).items())
    return [f"{source} ||| {target}" for source, target in sides if source and target]


def _messages(locale: Path) -> Iterator[tuple[str, str]]:
    """The sentences of messages whose translation has equally many."""
    for path in sorted(locale.glob("LC_MESSAGES/wesnoth-*.mo")):
        with path.open("rb") as file:
            catalogue = vars(gettext.GNUTranslations(file))["_catalog"]
        for pair in catalogue.items():
            if isinstance(pair[0], str) and pair[0] != pair[1] and not re.search("[$^]", pair[0]):
                source, target = (
                    list(filter(None, _SENTENCE_END.split(re.sub("<.*?>", "", text))))
                    for text in pair
                )
                if len(source) == len(target):
                    yield from zip(source, target, strict=True)


def _ntrex(folder: Path) -> Iterator[tuple[str, str]]:
    texts = []
    for language in ("ru", "ja"):
        with lzma.open(next(folder.glob(f"{language[0]}*.jsonl.xz")), "rt") as file:
            texts.append({row["id"]: row["text"] for row in map(json.loads, file)})
    for source, target in map(str.split, (folder / "gold.tsv").read_text().splitlines()):
        yield texts[0][source], texts[1][target]
