import json
from dataclasses import dataclass

import numpy as np
import pytest

SYLLABLES = [
    [c + v for c in "bdfgklmnprst" for v in "aeiou"],
    [c + v for c in "бвгджзклмнпрст" for v in "аеиоу"],
]
WORDS, TOPICS = 4000, 40


@dataclass
class World:
    """Two collections in invented languages; source s7 and target t7 are partners."""

    source: dict
    target: dict
    dictionary: list
    translations: dict

    @property
    def gold(self):
        return {(key, "t" + key[1:]) for key in self.source if "t" + key[1:] in self.target}

    def right(self, pairs):
        return len(self.gold & {(pair[0], pair[1]) for pair in pairs})

    def write(self, folder, **fields):
        """Write source.jsonl, target.jsonl and words.tsv; each field is a function of the id."""
        for name, side in (("source", self.source), ("target", self.target)):
            with (folder / f"{name}.jsonl").open("w") as lines:
                for key, text in side.items():
                    extra = {field: value(key) for field, value in fields.items()}
                    print(json.dumps({"id": key, "text": text, **extra}), file=lines)
        entries = "".join(f"{a}\t{b}\n" for a, b in self.dictionary)
        (folder / "words.tsv").write_text(entries, encoding="utf-8")
        return folder / "source.jsonl", folder / "target.jsonl", folder / "words.tsv"


def vocabulary(side):
    generator = np.random.default_rng(side)
    words = ("".join(generator.choice(SYLLABLES[side], 3)) for _ in range(2 * WORDS))
    return np.array(list(dict.fromkeys(words))[:WORDS])


@pytest.fixture(scope="session")
def make_world():
    languages = vocabulary(0), vocabulary(1)
    zipf = 1 / np.arange(3, WORDS + 3)

    def make(pairs, singles=0, known=0.6, words=60, seed=0):
        generator = np.random.default_rng(seed)
        sides = {}, {}
        for number in range(pairs + 2 * singles):
            topical = np.arange(WORDS) % TOPICS == generator.integers(TOPICS)
            chances = zipf * np.where(topical, 12, 1)
            draft = generator.choice(WORDS, words, p=chances / chances.sum())
            for side in (0, 1) if number < pairs else (number % 2,):
                kept = draft[generator.random(words) < 0.85]
                sides[side][f"{'st'[side]}{number}"] = " ".join(languages[side][kept])
        targets = list(sides[1].items())
        shuffled = dict(targets[k] for k in generator.permutation(len(targets)))
        entries = list(zip(*(words.tolist() for words in languages), strict=True))
        given = [entry for entry in entries if generator.random() < known]
        return World(sides[0], shuffled, given, dict(entries))

    return make
