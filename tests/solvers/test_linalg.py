"""Products and the randomized SVD against NumPy's dense routines."""

from functools import reduce

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy import sparse

from interlign import InputError
from interlign.solvers import randomized_svd
from interlign.solvers.products import matmul, sampled_product

SEEDS = st.integers(0, 2**32 - 1)
DTYPES = st.sampled_from([np.float32, np.float64])
DENSE_FORMS = [np.asarray, np.asfortranarray, lambda a: np.repeat(a[::-1], 2, axis=1)[::-1, ::2]]
FORMS = [*DENSE_FORMS, sparse.csr_array, sparse.csc_array, sparse.coo_matrix]
examples = settings(max_examples=120, suppress_health_check=[HealthCheck.function_scoped_fixture])


def random_matrix(rng, shape, dtype, density=0.3):
    return (rng.standard_normal(shape) * (rng.random(shape) < density)).astype(dtype)


def with_spectrum(values, shape, dtype):
    rng = np.random.default_rng(0)
    left, right = (np.linalg.qr(rng.standard_normal((side, len(values))))[0] for side in shape)
    return ((left * values) @ right.T).astype(dtype)


def assert_orthonormal(u, vt, tolerance):
    for gram in (u.T.astype(float) @ u, vt.astype(float) @ vt.T):
        np.testing.assert_allclose(gram, np.eye(len(gram)), atol=tolerance)


@examples
@given(
    SEEDS,
    st.tuples(*[st.one_of(st.integers(0, 70), st.integers(380, 530))] * 3),
    DTYPES,
    st.tuples(st.sampled_from(FORMS), st.sampled_from(DENSE_FORMS)).flatmap(st.permutations),
)
def test_products_agree_with_numpy(each_isa, seed, sizes, dtype, forms):
    rng = np.random.default_rng(seed)
    a, b = random_matrix(rng, sizes[:2], dtype), random_matrix(rng, sizes[1:], dtype)
    product = matmul(forms[0](a), forms[1](b))
    assert product.dtype == dtype
    assert product.shape == sizes[::2]
    assert np.abs(product - a.astype(float) @ b).max(initial=0) < 500 * np.finfo(dtype).eps


@examples
@given(
    SEEDS,
    st.lists(st.integers(1, 50), min_size=2, max_size=4),
    st.integers(1, 60),
    DTYPES,
    st.sampled_from([0, 0.03, 0.3, 1]),
    st.sampled_from(FORMS),
)
def test_an_svd_that_samples_the_whole_range_is_exact(
    each_isa, seed, sizes, rank, dtype, density, form
):
    rng = np.random.default_rng(seed)
    factors = [random_matrix(rng, sizes[k : k + 2], dtype, density) for k in range(len(sizes) - 1)]
    product = reduce(np.matmul, factors, np.eye(sizes[0]))
    exact = np.linalg.svd(product, compute_uv=False)

    u, s, vt = randomized_svd(
        list(map(form, factors)), rank, oversampling=max(0, min(sizes) - rank)
    )

    tolerance = 1e-4 if dtype == np.float32 else 1e-7
    assert u.dtype == s.dtype == vt.dtype == dtype
    assert_orthonormal(u, vt, tolerance)
    np.testing.assert_allclose(s, exact[:rank], atol=tolerance * exact[0])
    error = np.linalg.norm(product - (u * s) @ vt, 2)
    assert error <= exact[rank:].max(initial=0) + tolerance * exact[0]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("scale", [1e-25, 1, 1e25])
@pytest.mark.parametrize("decay", [0.5, 1, 3])
def test_a_truncated_svd_is_close_to_the_best(each_isa, dtype, scale, decay):
    exact = np.arange(1, 201.0) ** -decay
    matrix = with_spectrum(scale * exact, (300, 200), dtype)
    u, s, vt = randomized_svd(matrix, 30)
    assert_orthonormal(u, vt, 1e-4)
    np.testing.assert_allclose(s / scale, exact[:30], rtol=5e-3)
    error = np.linalg.norm((matrix.astype(float) - (u * s) @ vt) / scale)
    assert error < 1.001 * np.linalg.norm(exact[30:])


def test_power_iterations_buy_accuracy():
    exact = np.arange(1, 201.0) ** -0.5
    matrix = with_spectrum(exact, (200, 300), float)
    found = [randomized_svd(matrix, 20, power_iterations=count)[1] for count in (0, 2, 20)]
    errors = np.abs(found - exact[:20]).max(axis=1)
    assert errors[0] > errors[1] > 1e-9 > errors[2]


@pytest.mark.parametrize("scale", [1e-60, 1e-40, 1, 1e37, 1e60])
@pytest.mark.parametrize("decay", [0.5, 2, 4])
def test_early_rounds_in_single_precision_cost_sparse_doubles_no_accuracy(scale, decay):
    matrix = with_spectrum(scale * np.arange(1, 201.0) ** -decay, (300, 200), float)
    found = randomized_svd(sparse.csr_array(matrix), 30)
    assert_orthonormal(found[0], found[2], 1e-9)
    np.testing.assert_allclose(found[1], randomized_svd(matrix, 30)[1], rtol=1e-6)


def test_sparse_factors_may_cancel_beyond_single_precision():
    matrix = with_spectrum(np.arange(1, 201.0) ** -0.5, (300, 200), float)
    large = 1e5 * np.random.default_rng(1).standard_normal(matrix.shape)
    factors = [np.hstack([large + matrix, large]), np.vstack([np.eye(200), -np.eye(200)])]
    values = randomized_svd(list(map(sparse.csr_array, factors)), 30)[1]
    np.testing.assert_allclose(values, randomized_svd(matrix, 30)[1], rtol=1e-6)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_identical_rows_still_give_orthonormal_vectors(dtype):
    u, s, vt = randomized_svd(np.ones((60, 90), dtype), 20)
    assert_orthonormal(u, vt, 1e-4)
    np.testing.assert_allclose(s / np.sqrt(60 * 90), np.eye(20)[0], atol=1e-3)


def test_bytes_depend_on_the_seed_and_not_on_threads():
    rng = np.random.default_rng(0)
    tall = random_matrix(rng, (3000, 400), np.float32)
    factors = [sparse.csr_array(tall), tall.T]

    def run(threads, seed=0):
        arrays = [matmul(tall.T, tall, threads=threads)]
        arrays += randomized_svd(factors, 70, seed=seed, threads=threads)
        return [array.tobytes() for array in arrays]

    assert run(1) == run(2) == run(5) != run(1, seed=1)


def test_nested_lists_are_a_matrix_and_empty_ones_have_no_values():
    assert randomized_svd([[3, 0], [0, 4]])[1] == pytest.approx([4, 3])
    assert [a.shape for a in randomized_svd(np.zeros((0, 5)))] == [(0, 0), (0,), (0, 5)]


@pytest.mark.parametrize("bad", [np.nan, np.inf])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_entries_that_are_not_finite_are_refused(bad, form):
    with pytest.raises(ValueError, match="NaN, infinite"):
        randomized_svd(form(np.diag([1, bad, 3])), 2)


def test_bad_arguments_are_named():
    with pytest.raises(InputError, match="rank must be at least 1"):
        randomized_svd(np.eye(3), 0)
    with pytest.raises(InputError, match=r"shapes \(3, 3\) and \(4, 4\)"):
        randomized_svd([np.eye(3), np.eye(4)])
    with pytest.raises(InputError, match="real numbers"):
        randomized_svd(np.eye(3) * 1j)


@pytest.mark.parametrize("left", [np.asfortranarray, sparse.csr_array])
@pytest.mark.parametrize("right", [np.asarray, sparse.csc_array])
def test_a_sampled_product_is_part_of_the_whole(left, right):
    rng = np.random.default_rng(0)
    a, b = (rng.random((n, 37)) * (rng.random((n, 37)) < 0.4) for n in (300, 200))
    rows, cols = np.sort(rng.integers(0, 300, 40_000)), rng.integers(0, 200, 40_000)
    found = sampled_product(left(a), right(b), rows, cols, threads=3)
    np.testing.assert_allclose(found, (a @ b.T)[rows, cols], atol=1e-5)
