"""The public document sets, and cuts of them in which not every document has a partner."""

import json
import lzma
from dataclasses import dataclass
from functools import cache

from common import DATA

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


def load(name, language=None):
    """A set such as lead-en-es, or news-army with its second language."""
    gold = DATA / "documents" / name / (f"gold.en-{language}.tsv" if language else "gold.tsv")
    pairs = [tuple(line.split("\t")) for line in gold.read_text().splitlines()]
    return Task(documents(name, "en"), documents(name, language or name[-2:]), pairs)
