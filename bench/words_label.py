"""Label Europarl and LibreOffice's help with LaBSE (Apache-2.0), for words_fit.py.

    python bench/words_label.py FOLDER

Needs torch and transformers. For each corpus it writes NAME.txt, shuffled, and NAME.links, with
`i-j:probability` for the first LABELLED pairs.
"""

import json
import lzma
import random
import re
import sys
from pathlib import Path

import numpy as np
import torch
from common import DATA
from transformers import AutoModel, AutoTokenizer

ENCODER, LAYER, TEMPERATURE = "sentence-transformers/LaBSE", 6, 3
LABELLED = 1300


def europarl(language):
    with lzma.open(DATA / f"words/europarl-en-{language}/train.txt.xz", "rt") as lines:
        return lines.read().splitlines()


def help_text(language):
    """Paragraphs of the pages whose two versions have equally many."""
    folder = DATA / f"documents/office-en-{language}"
    pages = []
    for side in ("en", language):
        with lzma.open(folder / f"{side}.jsonl.xz", "rt") as lines:
            pages.append({page["id"]: page["text"].splitlines() for page in map(json.loads, lines)})
    pairs = {}
    for source, target in map(str.split, (folder / "gold.tsv").read_text().splitlines()):
        if len(pages[0][source]) == len(pages[1][target]):
            for pair in zip(pages[0][source], pages[1][target], strict=True):
                english, other = (" ".join(re.findall(r"\w+|\S", text)) for text in pair)
                if english != other:
                    pairs[english] = other
    return [f"{english} ||| {other}" for english, other in pairs.items()]


def is_plain(line):
    n, m = (len(side.split()) for side in line.split("|||"))
    return 7 <= n <= 32 and 5 <= m <= 34 and 0.6 < m / n < 1.5


def encode(sentences, tokenizer, encoder):
    """Each sentence's subword vectors, and the token of each."""
    for start in range(0, len(sentences), 16):
        batch = sentences[start : start + 16]
        pieces = tokenizer(batch, is_split_into_words=True, padding=True, return_tensors="pt")
        with torch.no_grad():
            vectors = encoder(**pieces).last_hidden_state.float()
        for row in range(len(batch)):
            tokens = pieces.word_ids(row)
            inside = [place for place, token in enumerate(tokens) if token is not None]
            yield vectors[row, inside], np.array([tokens[place] for place in inside])


def links(source, target):
    """A link that both directions choose is sure; one that a single direction chooses, even."""
    similarity = source[0] @ target[0].T / TEMPERATURE
    votes = np.zeros((2, source[1].max() + 1, target[1].max() + 1))
    for axis in (0, 1):
        np.maximum.at(
            votes[axis], (source[1][:, None], target[1]), similarity.softmax(axis).numpy()
        )
    truth = np.clip((votes.sum(axis=0) - 0.3) / 0.8, 0, 1).round(2)
    return " ".join(f"{i}-{j}:{truth[i, j]}" for i, j in zip(*truth.nonzero(), strict=True))


def main(folder):
    tokenizer = AutoTokenizer.from_pretrained(ENCODER)
    encoder = AutoModel.from_pretrained(ENCODER, num_hidden_layers=LAYER).to(torch.bfloat16).eval()
    corpora = {
        "europarl-es": europarl("es"),
        "europarl-de": europarl("de"),
        "office-ru": help_text("ru"),
    }
    folder.mkdir(exist_ok=True)
    for name, lines in corpora.items():
        random.Random(0).shuffle(lines)
        lines.sort(key=is_plain, reverse=True)
        sides = ([line.split("|||")[side].split() for line in lines[:LABELLED]] for side in (0, 1))
        labels = map(links, *(encode(side, tokenizer, encoder) for side in sides))
        (folder / f"{name}.txt").write_text("\n".join(lines) + "\n", "utf-8")
        (folder / f"{name}.links").write_text("\n".join(labels) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
