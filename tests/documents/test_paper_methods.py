import numpy as np
import pytest
from scipy import linalg, sparse

import interlign
from interlign.documents import subspace
from interlign.documents.methods import paper, supervised, vectors
from interlign.options.align import MatchOptions


@pytest.fixture(params=["complete", "candidates"])
def graph(request, monkeypatch):
    if request.param == "candidates":
        monkeypatch.setattr(vectors, "COMPLETE_PAIRS", 5)


@pytest.mark.usefixtures("graph")
@pytest.mark.parametrize("method", ["paper", "word-by-word"])
@pytest.mark.parametrize(("pairs", "extra"), [(1, 0), (2, 0), (3, 4), (120, 0), (120, 30)])
def test_every_document_of_the_smaller_side_is_paired(make_world, method, pairs, extra):
    world = make_world(pairs + extra, known=0.9)
    world.source = dict(list(world.source.items())[:pairs])
    result = interlign.align(world.source, world.target, world.dictionary, method=method)
    assert len(result.pairs) == pairs
    assert world.right(result.pairs) >= 0.9 * pairs
    assert all(0 < score <= 1 for score in result.pairs.score)


@pytest.mark.usefixtures("graph")
@pytest.mark.parametrize("method", ["cca", "opca"])
def test_supervised_methods_need_no_dictionary(make_world, method):
    world, known = make_world(80), make_world(500, seed=1)
    train = known.source, known.target, sorted(known.gold)
    result = interlign.align(world.source, world.target, method=method, train=train, rank=150)
    assert world.right(result.pairs) >= 70


@pytest.mark.parametrize("documents", [8, 60])
def test_cca_and_opca_solve_their_eigenproblems(documents):
    generator = np.random.default_rng(0)
    x, y = (generator.normal(size=(documents, n)).astype(np.float32) for n in (12, 10))
    identity, variance = np.eye(22), linalg.block_diag(x.T @ x, y.T @ y)
    cross = np.hstack([x, y]).T @ np.hstack([x, y]) - variance
    problems = [
        (supervised._cca, cross, 0.7 * variance + 0.3 * identity),
        (supervised._opca, variance, (variance - cross) / 2 + 0.3 * identity),
    ]
    for fit, signal, noise in problems:
        found = np.vstack(fit(x, y, 0.3, MatchOptions(rank=3), 1))
        expected = linalg.eigh(signal, noise)[1][:, -3:]
        assert linalg.subspace_angles(found, expected).max() < 0.02


def test_the_vocabulary_rule_and_how_it_gives_way(monkeypatch):
    # Five documents repeat words 0 and 1; word 2 is the commonest, but in one document.
    counts = np.array([[2, 3, 0, 1]] * 5 + [[0, 0, 99, 1]], np.float32)

    def chosen(size):
        return vectors.choose_vocabulary(sparse.csr_array(counts), size).terms.tolist()

    assert (chosen(1), chosen(2), chosen(3), chosen(None)) == ([1], [0, 1], [0, 1, 2], [0, 1, 2, 3])
    monkeypatch.setattr(vectors, "VOCABULARY", 2)
    assert chosen("all") == [0, 1]


def test_distances_are_between_bags_of_dictionary_entries():
    generator = np.random.default_rng(0)
    x, y = generator.random((4, 3), np.float32), generator.random((5, 2), np.float32)
    entries = [(0, 0), (0, 1), (2, 1)]
    table = sparse.csr_array((np.ones(3, np.float32), np.array(entries).T), shape=(3, 2))
    bags = [side[:, words] for side, words in zip((x, y), np.array(entries).T, strict=True)]
    bags = [bag / np.linalg.norm(bag, axis=1, keepdims=True) for bag in bags]
    found = paper.entry_bags((sparse.csr_array(x), sparse.csr_array(y)), table)
    assert vectors.dot_products(*found, 2) == pytest.approx(bags[0] @ bags[1].T, abs=1e-6)


@pytest.fixture
def factors():
    generator = np.random.default_rng(0)
    shapes = (90, 70), (70, 70), (70, 80)
    return [sparse.random_array(shape, density=0.2, rng=generator).tocsr() for shape in shapes]


def test_eqs_6_and_7_leave_an_exact_svd_unchanged(factors):
    u, _, vt = np.linalg.svd((factors[0] @ factors[1] @ factors[2]).toarray())
    refined_u, refined_v = subspace.refine(factors, vt[:10].T, threads=2)
    signs = np.sign((refined_u * u[:, :10]).sum(axis=0))
    assert refined_u * signs == pytest.approx(u[:, :10], abs=1e-6)
    assert refined_v * signs == pytest.approx(vt[:10].T, abs=1e-6)


def test_eqs_6_and_7_improve_a_rough_svd(factors):
    product = (factors[0] @ factors[1] @ factors[2]).toarray()
    v, objectives = np.linalg.qr(np.random.default_rng(0).normal(size=(80, 10)))[0], []
    for _ in range(30):
        u, v = subspace.refine(factors, v, threads=1)
        objectives.append(np.square(u.T @ product @ v).sum())
    assert objectives[0] < objectives[1] < objectives[2]
    assert objectives[-1] == pytest.approx(np.square(linalg.svdvals(product)[:10]).sum(), rel=1e-6)


@pytest.mark.usefixtures("graph")
@pytest.mark.parametrize("top", [None, 15])
def test_pairs_stay_within_their_groups(make_world, top):
    world = make_world(120, known=0.9)
    site = {key: n % 3 for n, pair in enumerate(sorted(world.gold)) for key in pair}
    source, target = (
        [{"id": key, "text": text, "site": site[key]} for key, text in side.items()]
        for side in (world.source, world.target)
    )
    options = {"method": "paper", "group_by": "site", "top": top}
    pairs = interlign.align(source, target, world.dictionary, **options).pairs
    assert len(pairs) == 120 * (top or 1)
    assert all(site[a] == site[b] for a, b in zip(pairs.source, pairs.target, strict=True))
    assert world.right(pairs) >= 110


def test_documents_without_known_words_are_paired_last(make_world, monkeypatch):
    monkeypatch.setattr(vectors, "COMPLETE_PAIRS", 1000)
    world = make_world(100, known=0.9)
    source = world.source | {f"x{n}": f"zzq{n}" for n in range(20)}
    target = world.target | {f"y{n}": f"wwk{n}" for n in range(20)}
    pairs = interlign.align(source, target, world.dictionary, method="word-by-word").pairs
    assert len(pairs) == 120
    assert world.right(pairs) >= 90


@pytest.mark.parametrize("dictionary", [None, [("hund", "chien")]])
def test_the_paper_needs_a_dictionary_that_fits(dictionary):
    with pytest.raises(interlign.InputError, match="needs a dictionary"):
        interlign.align(["one"], ["uno"], dictionary, method="paper", no_lexicon=True)
