"""Large collections with known pairs, made from the sentences of hansards-large."""

import json
import lzma
import string
from functools import cache
from pathlib import Path

import numpy as np
from common import DATA

DICTIONARY = DATA / "dictionaries" / "muse.en-fr.txt"
LINES_PER_DOCUMENT, KEPT = 22, 0.85
SYLLABLES = [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]


@cache
def sentence_pairs():
    with lzma.open(DATA / "words" / "hansards-large" / "train.txt.xz", "rt") as lines:
        return [line.rstrip("\n").split(" ||| ") for line in lines]


def runs_of_three():
    """Real text: three consecutive lines to a document, without those that occur twice."""
    pairs, seen = sentence_pairs(), (set(), set())
    for start in range(0, len(pairs) - 2, 3):
        texts = [" ".join(side) for side in zip(*pairs[start : start + 3], strict=True)]
        if not any(text in known for text, known in zip(texts, seen, strict=True)):
            for text, known in zip(texts, seen, strict=True):
                known.add(text)
            yield texts


def composed(size, lines=LINES_PER_DOCUMENT, seed=0):
    """Documents of random sentences, `size` a side, half of them without a partner (None).

    Partners keep different sentences and different names of a common draft. Names and numbers
    follow a Zipf law without end, so the vocabulary grows with the collection.
    """
    generator = np.random.default_rng(seed)
    sentences = [np.array(side, object) for side in zip(*sentence_pairs(), strict=True)]
    for number in range(size // 2 * 3):
        draft = generator.integers(len(sentences[0]), size=lines)
        ranks = (generator.zipf(1.12, max(lines // 4, 1)) % 10**9).tolist()
        names = np.array([_name(rank) if rank % 3 else str(rank) for rank in ranks], object)
        texts = [None, None]
        for side in ((0, 1), (0,), (1,))[number % 3]:
            parts = np.append(sentences[side][draft], names)
            order = np.argsort(np.append(np.arange(lines), np.linspace(0, lines, len(names))))
            texts[side] = " ".join(parts[order][generator.random(len(parts)) < KEPT])
        yield texts


def _name(rank):
    syllables = []
    while rank or len(syllables) < 3:
        rank, syllable = divmod(rank, len(SYLLABLES))
        syllables.append(SYLLABLES[syllable])
    return string.capwords("".join(syllables))


def write(documents, folder, groups=1):
    """en.jsonl, fr.jsonl with its rows shuffled, and gold.tsv; kept if they are there already."""
    folder = Path(folder)
    paths = folder / "en.jsonl", folder / "fr.jsonl", folder / "gold.tsv"
    if not paths[2].exists():
        folder.mkdir(parents=True, exist_ok=True)
        generator, targets, gold = np.random.default_rng(0), [], []
        with paths[0].open("w") as sources:
            for number, (source, target) in enumerate(documents):
                ids, site = (f"s{number}", f"t{generator.integers(2**62):x}"), number // 3 % groups
                if source is not None:
                    print(json.dumps({"id": ids[0], "text": source, "site": site}), file=sources)
                if target is not None:
                    targets.append(json.dumps({"id": ids[1], "text": target, "site": site}) + "\n")
                if source is not None and target is not None:
                    gold.append("\t".join(ids) + "\n")
        generator.shuffle(targets)
        with paths[1].open("w") as lines:
            lines.writelines(targets)
        paths[2].write_text("".join(gold))
    return paths
