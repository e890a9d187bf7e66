"""Numbers, symbols and names as sequences. The texts are model-written."""

import itertools
import random
from collections import Counter
from functools import cache

import numpy as np
import pytest

import interlign
from interlign._core import documents as core
from interlign.ragged import Ragged


def ragged(lists):
    ids = np.fromiter(itertools.chain(*lists), np.int32)
    return Ragged.of_lengths(ids, np.array(list(map(len, lists))))


@cache
def common_subsequence(a, b):
    if not (a and b):
        return 0
    if a[0] == b[0]:
        return 1 + common_subsequence(a[1:], b[1:])
    return max(common_subsequence(a[1:], b), common_subsequence(a, b[1:]))


def test_counts_agree_with_their_definitions():
    chance = random.Random(0)
    texts = [chance.choices(range(9), k=chance.choice([0, 3, 20, 150])) for _ in range(24)]
    codes, rows = np.arange(9) - 1, np.arange(len(texts))
    literals = Ragged(*core.find_literals(ragged(texts), rows, codes, 2))
    counts = core.compare_literals(literals, literals, rows, rows[::-1], 2).reshape(-1, 2, 4)
    for row, kind in itertools.product(rows, (0, 1)):
        a, b = (
            tuple(code for code in codes[text] if code >= 0 and code % 2 == kind)[:32]
            for text in (texts[row], texts[-1 - row])
        )
        common = (Counter(a) & Counter(b)).total()
        assert counts[row, kind].tolist() == [len(a), len(b), common, common_subsequence(a, b)]


def test_the_hash_heeds_the_order_of_numbers_but_not_of_names():
    lists = ragged([[2, 1, 4, 3], [3, 2, 4, 1], [4, 1, 2, 3], [2, 1, 4, 5]])
    hashes = core.hash_literals(lists, np.arange(4))
    assert (hashes == hashes[0]).tolist() == [True, True, False, False]


CLUBS = ["Arnhem", "Breda", "Enschede", "Groningen", "Heerlen", "Tilburg", "Utrecht", "Zwolle"]
GRIDS = {
    "matches": [
        (
            f"{home} scored {x} and {away} scored {y} in the game on Saturday.",
            f"Im Spiel am Samstag erzielte {home} {x} Tore und {away} erzielte {y}.",
        )
        for (home, away), x, y in itertools.product(
            itertools.permutations(CLUBS, 2), range(5), range(5)
        )
    ],
    "parcels": [
        (
            f"Parcel {a} by {b}. We pack it with care in our own house, send it on the day of your "
            f"order and take it back within a month if you do not like it. Its weight is {c} kg.",
            f"Paket {a} x {b}. Wir packen es sorgfältig in unserem Haus, senden es am Tag der "
            "Bestellung und nehmen es innerhalb eines Monats zurück, wenn es Ihnen nicht gefällt. "
            f"Sein Gewicht ist {c} kg.",
        )
        for a, b, c in itertools.product(range(20, 130, 10), range(15, 125, 10), range(1, 12))
    ],
    "boxes": [
        (
            f"This box is {a} cm long, {b} cm wide and {c} cm high. We deliver it soon.",
            f"Die Kiste ist {a} cm lang, {b} cm breit und {c} cm hoch. Wir liefern sie bald.",
        )
        for a, b, c in itertools.product(range(20, 130, 10), repeat=3)
    ],
}


@pytest.mark.parametrize("kind", GRIDS)
@pytest.mark.parametrize(("pairs", "sources", "targets"), [(60, 60, 1200), (70, 650, 650)])
def test_many_pages_of_one_template_in_which_every_value_is_common(kind, pairs, sources, targets):
    rows = random.Random(0).sample(GRIDS[kind], len(GRIDS[kind]))
    source = {n: rows[n][0] for n in range(sources)}
    target = {
        n: rows[n][1] for n in [*range(pairs), *range(sources, sources + targets - pairs)][::-1]
    }
    found = interlign.align(source, target, languages=("en", "de")).pairs
    assert 2 * sum(pair.source == pair.target for pair in found) / (len(found) + pairs) >= 0.9
