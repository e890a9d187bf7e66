"""The word alignment sets, cut the same way for every benchmark."""

import lzma
from typing import NamedTuple

from common import DATA

import interlign
from interlign.io.tables.links import read_links

XL_WA = ["es", "hu", "ru", "it", "nl", "bg"]
LABELLED = 100  # Of the test pairs, where a set has no dev part.


class WordSet(NamedTuple):
    text: list[str]  # The test pairs, the labelled pairs, then the rest.
    test_gold: list
    labelled: tuple[list[str], list]

    def error_rate(self, links):
        return (
            100 * interlign.evaluate("words", links[: len(self.test_gold)], self.test_gold)["aer"]
        )


def load(name):
    """`name` is a folder of words/, or a language of XL-WA."""
    folder = DATA / "words" / (f"xlwa-en-{name}" if name in XL_WA else name)

    def part(stem):
        text = (folder / f"{stem}.txt").read_text("utf-8").splitlines()
        return text, read_links(folder / f"{stem}.gold")

    test, test_gold = part("test")
    if name in XL_WA:
        text, gold = part("dev")
        train = (folder / "train.txt").read_text("utf-8")
    else:
        text, gold = part("trial") if (folder / "trial.txt").exists() else ([], [])
        text, gold = test[:LABELLED] + text, test_gold[:LABELLED] + gold
        test, test_gold = test[LABELLED:], test_gold[LABELLED:]
        train = lzma.decompress((folder / "train.txt.xz").read_bytes()).decode()
    return WordSet(test + text + train.split("\n")[:-1], test_gold, (text, gold))
