"""The public document sets, and cuts of them in which not every document has a partner."""

import json
import lzma
import os
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

DATA = Path(os.environ.get("INTERLIGN_DATA", Path(__file__).parents[3] / "shared" / "data"))
DICTIONARIES = DATA / "dictionaries"


@dataclass
class Task:
    source: dict
    target: dict
    gold: list

    def cut(self, pairs, single_source, single_target, random):
        """So many pairs, and so many documents of each side whose partner is gone."""
        gold = random.sample(self.gold, pairs + single_source + single_target)
        source = [key for key, _ in gold[: pairs + single_source]]
        target = [key for _, key in gold[:pairs] + gold[pairs + single_source :]]
        random.shuffle(target)
        return Task(
            {key: self.source[key] for key in source},
            {key: self.target[key] for key in target},
            gold[:pairs],
        )

    def partnered(self, share, random):
        """The largest cut in which this share of each side has a partner."""
        size = int(len(self.gold) / (2 - share))
        pairs = int(size * share)
        return self.cut(pairs, size - pairs, size - pairs, random)


@cache
def documents(name, language):
    with lzma.open(DATA / "documents" / name / f"{language}.jsonl.xz", "rb") as lines:
        return {record["id"]: record["text"] for record in map(json.loads, lines)}


SENTENCE_END = re.compile(r"(?<=[.!?。])\s+|\n+")


@cache
def sentences(language):
    """Pairs of single sentences: Europarl's or, for other languages, the help pages' lines."""
    path = DATA / "words" / f"europarl-en-{language}" / "train.txt.xz"
    if path.exists():
        with lzma.open(path, "rt", encoding="utf-8") as lines:
            rows = [line.strip().split(" ||| ") for line in lines]
    else:
        whole = load(f"office-en-{language}")
        pages = ([whole.source[s].split("\n"), whole.target[t].split("\n")] for s, t in whole.gold)
        rows = [row for a, b in pages if len(a) == len(b) for row in zip(a, b, strict=True)]
    distinct = {row[1]: row[0] for row in dict(r for r in rows if len(r) == 2).items()}
    rows = [(a, b) for b, a in distinct.items() if a.count(" ") >= 3 and a != b]
    sides = ({f"{side}{n}": row[k] for n, row in enumerate(rows)} for k, side in enumerate("st"))
    return Task(*sides, [(f"s{n}", f"t{n}") for n in range(len(rows))])


@cache
def stray_sentences(language):
    """For each side, sentences of Wikipedia articles of which the other side has none."""
    whole = load(f"wiki-en-{language}")
    return [
        [
            s
            for pair in whole.gold[k::2]
            for s in SENTENCE_END.split(side[pair[k]][:20_000])
            if 40 < len(s) < 300
        ]
        for k, side in enumerate((whole.source, whole.target))
    ]


@cache
def load(name, language=None):
    """A set such as lead-en-es or sentences-en-de, or news-army with its second language."""
    if name.startswith("sentences"):
        return sentences(name[-2:])
    gold = DATA / "documents" / name / (f"gold.en-{language}.tsv" if language else "gold.tsv")
    pairs = [tuple(line.split("\t")) for line in gold.read_text().splitlines()]
    return Task(documents(name, "en"), documents(name, language or name[-2:]), pairs)
