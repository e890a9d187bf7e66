import numpy as np
import pytest
from scipy import sparse

from interlign._core import evidence, search


def problem(seed):
    generator = np.random.default_rng(seed)
    documents = sparse.csr_array(generator.random((300, 80)) < 0.3 / np.arange(1, 81) ** 0.5)
    queries = sparse.random_array((40, 80), density=0.2, dtype=np.float32, rng=generator).tocsr()
    scales = generator.random(300, np.float32) * (generator.random(300) < 0.9)
    begins = generator.integers(0, 200, 40) * (generator.random(40) < 0.5)
    ends = np.minimum(begins + generator.choice([0, 8, 100, 300], 40), 300)
    exact = (queries @ documents.T).toarray() * scales
    exact *= (begins[:, None] <= np.arange(300)) & (np.arange(300) < ends[:, None])
    return search.Index(documents, scales, 3), (queries, begins, ends), exact


@pytest.mark.parametrize("seed", range(5))
def test_search_is_exact_within_its_budget(seed):
    index, queries, exact = problem(seed)
    found = sparse.csr_array(index.search(*queries, 5, 15, 10**6, 2), exact.shape).toarray()
    assert np.sort(found)[:, -5:] == pytest.approx(np.sort(exact)[:, -5:], abs=1e-5)


@pytest.mark.parametrize("postings", [1, 30, 150])
def test_a_small_budget_still_gives_true_scores(postings):
    index, queries, exact = problem(0)
    found = sparse.csr_array(index.search(*queries, 5, 15, postings, 2), exact.shape).tocoo()
    assert found.nnz >= 20
    assert found.data == pytest.approx(exact[found.coords], abs=1e-5)


def test_beliefs_are_exact_on_a_graph_without_cycles():
    # The path r0 - c0 - r1 - c1 has the matchings {}, {a}, {b}, {c} and {a, c}.
    ratios, prior = np.array([8.0, 3.0, 5.0]), 1.5 / 1.5**2
    odds = evidence.pair_odds(np.array([0, 1, 1]), np.array([0, 0, 1]), np.log(ratios), 2, 2, 1, 0)
    a, b, c = ratios * prior
    expected = np.array([a + a * c, b, c + a * c]) / (1 + a + b + c + a * c)
    assert odds / (1 + odds) == pytest.approx(expected, rel=1e-5)
