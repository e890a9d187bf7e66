"""Each labelled corpus as users bring it: in any amount, either way round, in any language."""

from collections.abc import Iterator

import numpy as np

from interlign.words.arrays import WordLinks, owners
from interlign.words.bitext import Bitext, offsets_of
from interlign.words.glossary import Glossaries, builtin_glossaries
from interlign.words.statistics import learn_statistics, untrained_statistics
from interlign.words.supervised import GoldLinks, make_gold
from interlign.words.unsupervised import SCHEDULE
from training.words.corpora import Corpus

# The share of the labelled pairs, the pairs that EM sees, and whether they include those labelled.
# If not, the labelled pairs are new, as to a saved model.
SIZES = [
    (0.02, 0, True),
    (0.02, 0, True),
    (0.08, 100, True),
    (0.18, 400, True),
    (0.3, 1300, True),
    (0.3, 1300, True),
    (0.15, 1500, False),
    (0.15, 5000, False),
    (0.8, 20_000, True),
]
LOWER_CASE, NO_LEXICON, ONLY_ENGLISH = 0.2, 0.08, 0.1  # Shares of the scenarios.


def trained(corpus: Corpus, labels: WordLinks, random: np.random.Generator) -> Iterator[GoldLinks]:
    for share, size, is_seen in SIZES:
        rows = random.permutation(corpus.labelled)[: max(4, round(share * corpus.labelled))]
        pairs, links, glossaries = _varied(corpus, labels, rows, len(rows) + size, random)
        unlabelled = pairs[: max(size, len(rows))] if is_seen else pairs[len(rows) :]
        statistics, _ = learn_statistics(Bitext(unlabelled), None, SCHEDULE, 1, glossaries)
        text = Bitext(pairs[: len(rows)])
        yield make_gold(statistics, text, statistics.forms(text), links)


def untrained(
    corpus: Corpus, labels: WordLinks, random: np.random.Generator
) -> Iterator[GoldLinks]:
    for rows in np.array_split(random.permutation(corpus.labelled), 8):
        pairs, links, glossaries = _varied(corpus, labels, rows, len(rows), random)
        statistics, text = untrained_statistics(glossaries), Bitext(pairs)
        yield make_gold(statistics, text, statistics.forms(text), links)


def _varied(
    corpus: Corpus, labels: WordLinks, rows: np.ndarray, size: int, random: np.random.Generator
) -> tuple[list[list[list[str]]], WordLinks, Glossaries]:
    """`size` pairs that begin with `rows`, the links of those, and the lexicon for them."""
    rows, order = np.sort(rows), random.choice([1, -1])
    others = random.permutation(np.setdiff1d(np.arange(len(corpus.lines)), rows))
    lines = [corpus.lines[k] for k in [*rows, *others][:size]]
    if random.random() < LOWER_CASE:
        lines = list(map(str.lower, lines))
    pairs = [[side.split() for side in line.split("|||")[::order]] for line in lines]

    kept = np.isin(owners(labels.offsets), rows)
    sources, targets = (labels.sources[kept], labels.targets[kept])[::order]
    by_row = np.lexsort((targets, sources, owners(labels.offsets)[kept]))
    offsets = offsets_of(np.diff(labels.offsets)[rows])
    links = WordLinks(offsets, sources[by_row], targets[by_row], labels.values[kept][by_row])

    chance = random.random()
    known = [] if chance < NO_LEXICON else ["en"] if chance > 1 - ONLY_ENGLISH else corpus.languages
    languages = [code if code in known else "und" for code in corpus.languages[::order]]
    return pairs, links, builtin_glossaries(languages)
