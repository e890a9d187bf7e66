"""Large collections with known pairs, made from the sentences of hansards-large."""

import json
import lzma
import string
from contextlib import ExitStack
from functools import cache, lru_cache
from itertools import compress
from pathlib import Path

import numpy as np
import orjson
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


def composed(size, lines=LINES_PER_DOCUMENT, seed=0, names=True):
    """Documents of random sentences, `size` a side, half of them without a partner (None).

    Partners keep different sentences and different names of a common draft. Names and numbers
    follow a Zipf law without end, so the vocabulary grows with the collection.
    """
    generator, count = np.random.default_rng(seed), max(lines // 4, 1) * names
    sentences = [np.array(side, object) for side in zip(*sentence_pairs(), strict=True)]
    order = np.argsort(np.append(np.arange(lines), np.linspace(0, lines, count)))
    for start in range(0, size // 2 * 3, 3000):
        drafts = min(3000, size // 2 * 3 - start)
        chosen = generator.integers(len(sentences[0]), size=(drafts, lines))
        ranks = (generator.zipf(1.12, drafts * count) % 10**9).tolist()
        words = np.array([_name(rank) if rank % 3 else str(rank) for rank in ranks], object)
        parts = [
            np.hstack([side[chosen], words.reshape(drafts, count)])[:, order].tolist()
            for side in sentences
        ]
        kept = (generator.random((2, drafts, len(order))) < KEPT).tolist()
        for number in range(drafts):
            texts = [None, None]
            for side in ((0, 1), (0,), (1,))[number % 3]:
                texts[side] = " ".join(compress(parts[side][number], kept[side][number]))
            yield texts


@lru_cache(1 << 16)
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


def write_sites(documents, folder, sites, shards):
    """Folders en and fr of shards, over which each site is spread, and gold.tsv.

    The k-th site has a share of 1 / k: of 10,000, the first holds a tenth of the documents.
    """
    folder, generator = Path(folder), np.random.default_rng(0)
    paths = folder / "en", folder / "fr", folder / "gold.tsv"
    if paths[2].exists():
        return paths
    shares = np.cumsum(1 / np.arange(1, sites + 1))
    with ExitStack() as stack:
        for path in paths[:2]:
            path.mkdir(parents=True, exist_ok=True)
        files = [
            [stack.enter_context((path / f"{k:04}.jsonl").open("wb")) for k in range(shards)]
            for path in paths[:2]
        ]
        gold = stack.enter_context((folder / "draft").open("w"))
        for number, texts in enumerate(documents):
            if number % 4096 == 0:
                draws = generator.integers(2**62, size=(4096, 3)).tolist()
                hosts = np.searchsorted(shares, generator.random(4096) * shares[-1]).tolist()
            name, *places = draws[number % 4096]
            ids, site = (f"s{number}", f"t{name:x}"), f"site{hosts[number % 4096]}.example"
            for key, text, own, place in zip(ids, texts, files, places, strict=True):
                if text is not None:
                    record = orjson.dumps({"id": key, "text": text, "site": site})
                    own[place % shards].write(record + b"\n")
            if None not in texts:
                gold.write("\t".join(ids) + "\n")
    (folder / "draft").rename(paths[2])
    return paths
