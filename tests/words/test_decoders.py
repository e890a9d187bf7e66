"""The search and the linear program against exact answers."""

import itertools

import numpy as np
import pytest

import interlign
from interlign import _core
from interlign.words.arrays import WordLinks, owners, texts_of
from interlign.words.assignment import AlignmentGraph, WordPotentials
from interlign.words.bitext import Bitext, offsets_of
from interlign.words.decoding import decode
from interlign.words.relaxation import relax

PATTERNS = [(1, 1), (1, -1), (0, 1), (1, 0)]


def random_problems(count, size, fertility, bonus, seed=0):
    """Scores that fall away from the diagonal, noisy enough for many close calls."""
    random = np.random.default_rng(seed)
    block = Bitext([(list(map(str, range(size))),) * 2] * count).blocks[0]
    forms = _core.words.forms(
        ["a"] * size, ["a"] * size, np.tile(np.arange(size), (3, 1)), [False] * size
    )
    i, j = np.tile(np.indices((size, size), np.int32).reshape(2, -1), count)
    scores = (random.normal(0.5, 1.5, len(i)) - 1.5 * abs(i - j)).astype(np.float32)
    terms = [
        WordPotentials(
            random.uniform(0, 1.5, (size, fertility - 1)).cumsum(axis=1).astype(np.float32),
            random.uniform(0, bonus, (size, 4)).astype(np.float32),
        )
        for _ in range(2)
    ]
    return (
        texts_of(block, [forms] * 2),
        WordLinks(offsets_of([size * size] * count), i, j, scores),
        terms,
    )


def plain_objective(links, terms):
    """Of {(i, j): score}, straight from the paper's objective."""
    objective = sum(links.values())
    for side, own in enumerate(terms):
        for word, degree in enumerate(np.bincount([link[side] for link in links], minlength=1)):
            if degree > own.fertility_costs.shape[1] + 1:
                return -np.inf
            objective -= own.fertility_costs[word, : max(degree - 1, 0)].sum()
    for (i, j), (pattern, (down, across)) in itertools.product(links, enumerate(PATTERNS)):
        if (i + down, j + across) in links:
            objective += terms[0].bonuses[i, pattern] + terms[1].bonuses[j, pattern]
    return objective


def objectives(graph, chosen, terms):
    """Of each sentence's choice, which must be feasible."""
    count, sentences = len(graph.edges.offsets) - 1, owners(graph.edges.offsets)
    both = chosen[graph.first] & chosen[graph.second]
    total = np.bincount(sentences, graph.edges.values * chosen, count)
    total += np.bincount(sentences[graph.first], graph.bonuses(terms) * both, count)
    for side, own in enumerate(terms):
        paid = np.pad(own.fertility_costs, ((0, 0), (2, 0))).cumsum(axis=1)
        fertility_costs = paid[graph.words[side], graph.degrees(side, chosen).astype(int)]
        total -= np.bincount(owners(graph.texts[side].offsets), fertility_costs, count)
    return total


def share_optimal(texts, edges, terms, decoder):
    graph = AlignmentGraph(texts, edges)
    best = objectives(graph, relax(graph, terms, integral=True) > 0.5, terms)
    found = objectives(graph, decode(texts, edges, terms, decoder, 2), terms)
    assert (found <= best + 1e-3).all()
    return (found > best - 1e-3).mean()


@pytest.mark.parametrize("fertility", [1, 2, 3])
def test_the_integer_program_is_the_papers_objective(fertility):
    texts, edges, terms = random_problems(3, 3, fertility, 0.6)
    graph = AlignmentGraph(texts, edges)
    solved = objectives(graph, relax(graph, terms, integral=True) > 0.5, terms)
    for scores, found in zip(edges.values.reshape(-1, 9), solved, strict=True):
        cells = list(zip(np.ndindex(3, 3), scores, strict=True))
        choices = (itertools.compress(cells, bits) for bits in itertools.product((0, 1), repeat=9))
        assert found == pytest.approx(
            max(plain_objective(dict(c), terms) for c in choices), abs=1e-4
        )


@pytest.mark.parametrize("decoder", ["search", "lp"])
@pytest.mark.parametrize("fertility", [1, 3])
def test_without_pairs_both_decoders_are_exact(decoder, fertility):
    assert share_optimal(*random_problems(40, 8, fertility, 0), decoder) == 1


@pytest.mark.parametrize("fertility", [1, 2, 4])
def test_the_search_finds_the_optimum_of_noisy_problems(fertility):
    assert share_optimal(*random_problems(100, 6, fertility, 0.4), "search") >= 0.99


def test_rounding_keeps_to_the_greatest_fertility():
    texts, edges, terms = random_problems(30, 8, 1, 3)
    graph = AlignmentGraph(texts, edges)
    shares = relax(graph, terms)
    assert (abs(shares - 0.5) < 0.4).any()
    chosen = decode(texts, edges, terms, "lp", 1)
    assert chosen[shares > 0.99].all() and not chosen[shares < 0.49].any()
    assert max(graph.degrees(side, chosen).max() for side in (0, 1)) == 1


@pytest.mark.parametrize("scorer", ["network", "paper"])
def test_the_search_finds_the_optimum_of_real_sentences(data, scorer):
    folder = data / "words" / "hansards"
    labelled = None if scorer == "network" else (folder / "trial.txt", folder / "trial.gold")
    model = interlign.align_words(folder / "test.txt", labelled=labelled, scorer=scorer).model
    lines = (folder / "test.txt").read_text("utf-8").splitlines()[100:300]
    # With the paper's large bonuses, the exact solver takes minutes over long sentences.
    bitext = Bitext([line for line in lines if scorer == "network" or len(line.split()) < 18])
    texts = texts_of(bitext.blocks[0], model.statistics.forms(bitext))
    assert share_optimal(texts, model.candidates(texts, 2)[0], model.terms, "search") >= 0.99
