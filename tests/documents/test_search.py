from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse

from interlign._core import documents as core
from interlign._core import search


def query_terms(queries, chances=1):
    data = np.empty(queries.nnz, search.QUERY_TERM)
    data["weight"], data["probability"] = queries.data, chances
    return SimpleNamespace(
        data=data, indices=queries.indices, indptr=queries.indptr, shape=queries.shape
    )


def problem(seed, size):
    """Common and rare terms, documents that cannot be found, and ranges of all lengths."""
    generator = np.random.default_rng(seed)
    rates = 0.4 / np.arange(1, 81) ** 1.2
    documents = sparse.csr_array(generator.random((size, 80), np.float32) < rates)
    queries = sparse.random_array((40, 80), density=0.3, dtype=np.float32, rng=generator).tocsr()
    scales = (0.2 + generator.random(size, np.float32)) * (generator.random(size) < 0.9)
    begins = generator.integers(0, size, 40) * (generator.random(40) < 0.5)
    ends = np.minimum(begins + generator.choice([0, 8, size // 3, size], 40), size)
    exact = (queries @ documents.T).toarray() * scales
    exact *= (begins[:, None] <= np.arange(size)) & (np.arange(size) < ends[:, None])
    return search.Index(documents, scales, 3), (query_terms(queries), begins, ends), exact


@pytest.mark.parametrize("size", [300, 5000, 300_000])
def test_search_is_exact_within_its_budget(size, each_isa):
    index, queries, exact = problem(size, size)
    found = sparse.csr_array(index.search(*queries, 5, 15, 10**7, 2), exact.shape).toarray()
    assert np.sort(found)[:, -5:] == pytest.approx(np.sort(exact)[:, -5:], abs=1e-5)


def test_rare_terms_are_searched_exactly_without_a_scan():
    generator = np.random.default_rng(0)
    documents, queries = (
        sparse.random_array((rows, 3000), density=density, dtype=np.float32, rng=generator).tocsr()
        for rows, density in ((300_000, 0.001), (30, 0.02))
    )
    scales = 0.2 + generator.random(300_000, np.float32)
    exact = (queries @ (documents > 0).T).toarray() * scales
    exact[:, :1000] = 0
    ranges = np.full(30, 1000), np.full(30, 300_000)
    hits = search.Index(documents, scales, 2).search(query_terms(queries), *ranges, 5, 9, 10**7, 2)
    found = sparse.csr_array(hits, exact.shape).toarray()
    assert np.sort(found)[:, -5:] == pytest.approx(np.sort(exact)[:, -5:], abs=1e-5)


@pytest.mark.parametrize("budget", [1, 100, 400])
def test_a_small_budget_still_gives_true_scores(budget):
    index, queries, exact = problem(0, 5000)
    found = sparse.csr_array(index.search(*queries, 5, 15, budget, 2), exact.shape).tocoo()
    assert found.nnz >= 20
    assert found.data == pytest.approx(exact[found.coords], abs=1e-5)


def test_a_small_budget_goes_to_the_likelier_term():
    documents = sparse.csr_array(np.eye(1000))
    query = sparse.csr_array(([2.0, 1.0], [7, 500], [0, 2]), shape=(1, 1000))
    index = search.Index(documents, np.ones(1000), 1)
    for chances, expected in (([1, 1], 7), ([0.1, 1], 500)):
        _, found, _ = index.search(query_terms(query, chances), [0], [1000], 1, 1, 1, 1)
        assert found.tolist() == [expected]


def test_ties_go_to_the_earlier_documents():
    documents = sparse.csr_array(np.ones((200_000, 1)))
    index = search.Index(documents, np.ones(200_000), 2)
    _, found, _ = index.search(query_terms(documents[:1]), [700], [200_000], 3, 9, 10**6, 1)
    assert found.tolist() == [700, 701, 702]


def test_beliefs_do_not_depend_on_the_threads():
    generator = np.random.default_rng(0)
    rows, cols = (
        sparse.random_array((20_000, 20_000), density=5e-4, rng=generator).tocsr().nonzero()
    )
    problem = rows, cols, generator.normal(5, 4, len(rows)), *np.zeros((2, 20_000), int)
    odds = core.pair_odds(*problem, 1, (0, 0, 0))
    assert np.array_equal(odds, core.pair_odds(*problem, 3, (0, 0, 0)))
    assert np.bincount(cols, odds / (1 + odds)).max() < 1.001


def test_beliefs_are_exact_on_a_graph_without_cycles():
    # A document with two candidates: its partner is one, the other or none.
    ratios, row_blocks, col_blocks = np.array([8.0, 3.0]), np.zeros(1, int), np.zeros(5, int)
    odds = core.pair_odds(
        np.zeros(2, int), np.arange(2), np.log(ratios), row_blocks, col_blocks, 1, (0, 0, 0)
    )
    # Even odds of a partner, shared among five.
    assert odds / (1 + odds) == pytest.approx(ratios / (5 + ratios.sum()), rel=1e-5)


def test_each_block_has_its_own_share_of_pairs():
    ends, blocks = np.arange(200), np.arange(200) // 100
    evidence = np.where(blocks == 0, 20.0, -20.0)
    evidence[[0, 100]] = 2
    odds = core.pair_odds(ends, ends, evidence, blocks, blocks, 1, (0, 0, 0))
    assert odds[0] > 10 and odds[100] < 0.1


def test_a_few_pairs_in_a_large_pool_are_believed():
    ends, blocks = np.arange(200), np.zeros(50_000, int)
    odds = core.pair_odds(ends, ends, np.full(200, 16.3), blocks, blocks, 1, (0.2, 0.005, 5000))
    assert (
        odds.min()
        > 1
        > core.pair_odds(ends, ends, np.full(200, 16.3), blocks, blocks, 1, (0.2, 0, 5000)).max()
    )
