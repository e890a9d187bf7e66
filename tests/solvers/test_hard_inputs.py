"""Inputs of the kinds that have broken other solvers, bad arguments, and Ctrl-C."""

import _thread
import signal
import subprocess
import sys
import threading
import time
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import min_weight_full_bipartite_matching
from scipy.spatial.distance import cdist

from interlign import InputError
from interlign.solvers import capacitated_flow, linear_assignment, randomized_svd
from interlign.solvers.products import matmul

SOLVERS = [linear_assignment, capacitated_flow]
# Each size takes another way through the core.
SIDES = [3, 70, 750]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def random_graph(rng, side, degree):
    """Random edges, among which a perfect matching is hidden."""
    cols = rng.integers(0, side, (side, degree))
    cols[:, 0] = rng.permutation(side)
    offsets = np.arange(0, cols.size + 1, degree)
    return sparse.csr_array((1 + rng.random(cols.size), cols.ravel(), offsets), shape=(side, side))


def assert_optimal(costs, **options):
    best = costs[linear_sum_assignment(costs, **options)].sum(dtype=float)
    assert costs[linear_assignment(costs, **options)].sum(dtype=float) == pytest.approx(best, 1e-12)


@pytest.mark.parametrize("solve", SOLVERS)
@pytest.mark.parametrize("form", [np.asarray, np.float32, sparse.csr_array])
@pytest.mark.parametrize("bad", [np.nan, -np.inf])
def test_nan_and_minus_infinity_are_refused_anywhere(each_isa, rng, solve, form, bad):
    for side in SIDES:
        for place in [(0, 0), (-1, -1), (1, side // 2)]:
            costs = rng.random((side, side))
            costs[place[0], 1] = np.inf
            costs[place] = bad
            with pytest.raises(ValueError, match="invalid numeric entries"):
                solve(form(costs))


@pytest.mark.parametrize("side", SIDES)
def test_a_row_without_edges_is_infeasible_or_stays_unmatched(rng, side):
    costs = rng.random((side, side))
    costs[1] = np.inf
    for solve in SOLVERS:
        with pytest.raises(ValueError, match="infeasible"):
            solve(costs)
    assert set(linear_assignment(costs, unmatched_cost=9)[0]) == set(range(side)) - {1}


def test_a_large_graph_without_a_full_matching(rng):
    graph = random_graph(rng, 5000, 8)
    graph.indices %= 4900
    with pytest.raises(ValueError, match="infeasible"):
        linear_assignment(graph)
    pairs = [linear_assignment(graph, unmatched_cost=price) for price in (1e4, 1e300)]
    assert len(pairs[0][0]) == len(pairs[1][0]) == 4900
    assert graph[pairs[0]].sum() == pytest.approx(graph[pairs[1]].sum(), abs=1e-6)


@pytest.mark.skipif(sys.platform != "linux", reason="counts on untouched pages costing nothing")
def test_more_than_2_to_the_31_cells():
    rows, cols = 2**11 + 1, 2**20
    try:
        costs = np.zeros((rows, cols), np.float32)
    except MemoryError:
        pytest.skip("needs 8 GB of address space")
    costs[-1, -1] = -1
    assert linear_assignment(costs, unmatched_cost=-0.5) == ([rows - 1], [cols - 1])


@pytest.mark.parametrize("shape", [(4, 9), (90, 50), (720, 900)])
@pytest.mark.parametrize("maximize", [False, True])
def test_rectangular_negative_costs_with_infinities(rng, shape, maximize):
    costs = -1 - rng.random(shape)
    costs[rng.random(shape) < 0.4] = -np.inf if maximize else np.inf
    assert_optimal(costs, maximize=maximize)


@pytest.mark.parametrize("side", [30, 900])
@pytest.mark.parametrize("huge", [1e32, np.finfo(float).max])
@pytest.mark.parametrize("degree", [4, 10, 2000])
def test_huge_costs_beside_tiny_ones(rng, side, huge, degree):
    tiny = 1e-3 * random_graph(rng, side, degree).toarray()
    costs = np.where(tiny > 0, tiny + 1e-7 * rng.random(tiny.shape), huge)
    allowed = np.where(tiny > 0, costs, np.inf)
    best = costs[linear_sum_assignment(allowed)].sum()
    assert costs[linear_assignment(costs)].sum() == pytest.approx(best, 1e-12)
    plans = [capacitated_flow(matrix, unmatched_cost=1) for matrix in (costs, allowed)]
    assert (plans[0] * costs).sum() == pytest.approx((plans[1] * costs).sum(), 1e-12)


@pytest.mark.parametrize("price", [None, 1.4, 50])
def test_a_large_graph_agrees_with_scipy(rng, price):
    graph = random_graph(rng, 3000, 8)
    rows, cols = linear_assignment(graph, unmatched_cost=price)
    padded = sparse.hstack([graph, (price or 1e4) * sparse.eye_array(3000)], format="csr")
    padded.sum_duplicates()
    best = padded[min_weight_full_bipartite_matching(padded)].sum()
    assert graph[rows, cols].sum() + (3000 - len(rows)) * (price or 0) == pytest.approx(best, 1e-12)


def test_many_tiny_components(rng):
    blocks = rng.integers(1, 4, (10_000, 2, 2))
    graph = sparse.bsr_array((blocks, np.arange(10_000), np.arange(10_001))).tocsr()
    best = np.minimum(blocks[:, 0, 0] + blocks[:, 1, 1], blocks[:, 0, 1] + blocks[:, 1, 0]).sum()
    assert graph[linear_assignment(graph, unmatched_cost=100)].sum() == best


def test_a_stored_zero_is_an_edge_and_the_input_is_left_alone():
    graph = sparse.csr_array(([5.0, 0.0, 1.0, 1.0], [1, 0, 1, 1], [0, 2, 4]), shape=(2, 2))
    assert np.array_equal(linear_assignment(graph), [[0, 1], [0, 1]])
    assert graph.indices.tolist() == [1, 0, 1, 1]


@pytest.mark.parametrize("dtype", ["?", "u1", "i4", "i8", "u8", "f2", ">f4", ">f8"])
def test_any_real_type_and_any_memory_order(rng, dtype):
    costs = rng.integers(0, 100, (40, 60)).astype(dtype)
    for view in (costs, costs.T, costs[::-2, ::3], costs.T[::2]):
        assert_optimal(view)
        assert_optimal(view, maximize=True)


@pytest.mark.parametrize("shape", [(0, 0), (0, 9), (9, 0)])
@pytest.mark.parametrize("form", [np.zeros, sparse.csr_array])
def test_empty_matrices(shape, form):
    rows, cols = linear_assignment(form(shape))
    assert rows.shape == cols.shape == (0,)
    assert rows.dtype == cols.dtype == np.intp
    assert capacitated_flow(form(shape)).shape == shape


def test_too_few_columns_for_the_capacity():
    with pytest.raises(ValueError, match="infeasible"):
        capacitated_flow([[1.0]], 0.6)
    assert capacitated_flow([[1.0]], 0.6, unmatched_cost=2).toarray() == [[0.6]]
    assert capacitated_flow(np.ones((3, 3)), 1 / 3).toarray() == pytest.approx(np.ones((3, 3)) / 3)


@pytest.mark.parametrize(
    "costs", [pd.DataFrame([[1, 2], [0, 5]], dtype="Int64"), [[10**20, 1], [1, 2]]]
)
def test_numbers_that_numpy_holds_as_objects(costs):
    assert linear_assignment(costs)[1].tolist() == [1, 0]


@pytest.mark.parametrize(
    ("costs", "options", "message"),
    [
        ([1, 2], {}, "2-D array"),
        ([["a"]], {}, "real numbers"),
        ([[10**400]], {}, "real numbers"),
        (pd.DataFrame([[1, None], [0, 5]], dtype="Int64"), {}, "real numbers"),
        ([[1]], {"capacity": 0}, "capacity"),
        ([[1]], {"capacity": np.nan}, "capacity"),
        ([[1]], {"unmatched_cost": np.inf}, "unmatched_cost"),
        ([[1]], {"threads": 0}, "threads"),
    ],
)
def test_bad_arguments_are_named(costs, options, message):
    with pytest.raises(InputError, match=message):
        capacitated_flow(costs, **options)


@pytest.mark.parametrize("solve", [*SOLVERS, randomized_svd])
def test_indices_outside_the_matrix_are_refused(solve):
    with pytest.raises(ValueError, match="indices"):
        solve(sparse.csr_array(([1.0, 1.0], [0, 7], [0, 1, 2]), shape=(2, 2)))


@pytest.mark.parametrize("forbidden", [np.inf, 1e32])
@pytest.mark.parametrize("share", [0, 0.9])
@pytest.mark.parametrize("sign", [1, -1])
def test_clear_partners_among_columns_of_unequal_appeal(each_isa, rng, forbidden, share, sign):
    side = 803
    costs = 1 + 0.1 * rng.random(side) + 0.1 * rng.random((side, side))
    costs[rng.random(costs.shape) < share] = forbidden
    partnered = rng.permutation(side)[:700]
    costs[partnered, rng.permutation(side)[:700]] = 0.5 + 0.3 * rng.random(700)
    pairs = linear_assignment(sign * costs, maximize=sign < 0)
    assert sorted(pairs[1]) == list(range(side))
    assert costs[pairs].sum() == pytest.approx(costs[linear_sum_assignment(costs)].sum(), rel=1e-13)


def test_ties_fall_the_same_way_at_any_thread_count_and_memory_order(rng):
    costs = np.round(cdist(rng.random((900, 2)), rng.random((900, 2))), 2)
    runs = [(costs, 1), (costs, 3), (np.asfortranarray(costs), 2)]
    assert len({linear_assignment(c, threads=t)[1].tobytes() for c, t in runs}) == 1
    assert len({capacitated_flow(c, threads=t).toarray().tobytes() for c, t in runs}) == 1


def test_svd_memory_follows_the_columns_in_use(rng):
    cols = rng.integers(0, 2_000_000, 330 * 10)
    wide = sparse.csr_array(
        (rng.random(3300), cols, np.arange(0, 3301, 10)), shape=(330, 2_000_000)
    )
    tracemalloc.start()
    _, s, vt = randomized_svd(wide, 5, oversampling=325)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.5 * vt.nbytes
    assert s**2 == pytest.approx(np.linalg.eigvalsh((wide @ wide.T).toarray())[:-6:-1])
    assert np.linalg.norm(wide @ vt.T, axis=0) == pytest.approx(s)


def _slow_assignment(rng):
    costs = np.outer(rng.random(400), rng.random(100_000)).astype(np.float32) - 1
    return lambda: linear_assignment(costs, maximize=True)


def _slow_flow(rng):
    graph = random_graph(rng, 200_000, 8)
    return lambda: capacitated_flow(graph, 0.3, unmatched_cost=100)


def _slow_svd(rng):
    matrix = rng.random((400, 400))
    return lambda: randomized_svd(matrix, 50, power_iterations=10**5)


def _slow_product(rng):
    wide = np.broadcast_to(rng.random((400, 1)), (400, 3_000_000))
    return lambda: matmul(wide, wide.T)


@pytest.mark.parametrize("prepare", [_slow_assignment, _slow_flow, _slow_svd, _slow_product])
def test_ctrl_c_stops_a_long_call(rng, prepare):
    call = prepare(rng)
    # A background job starts with Ctrl-C ignored.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    # The timer can only fire on time if the core has released the GIL.
    timer = threading.Timer(0.1, _thread.interrupt_main)
    start = time.perf_counter()
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            call()
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, handler)
    assert time.perf_counter() - start < 2


def test_importing_the_solvers_leaves_out_heavy_modules():
    # What scipy.sparse itself brings differs between versions.
    script = (
        "import sys, scipy.sparse; before = set(sys.modules); "
        "import interlign.solvers; print(*set(sys.modules) - before)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"scipy.linalg", "scipy.optimize"} & set(loaded)
