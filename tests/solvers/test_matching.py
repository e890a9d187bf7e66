"""Assignment and flow against SciPy's assignment and the HiGHS linear-programming solver."""

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import linear_sum_assignment, linprog
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from interlign import _core
from interlign.solvers import capacitated_flow, linear_assignment

FAMILIES = {
    "uniform": lambda rng, n, m: rng.random((n, m)),
    "negative": lambda rng, n, m: -1 - 100 * rng.random((n, m)),
    "ties": lambda rng, n, m: rng.integers(0, 4, (n, m)).astype(float),
    "constant": lambda rng, n, m: np.ones((n, m)),
    "points": lambda rng, n, m: cdist(rng.random((n, 2)), rng.random((m, 2))),
    "hubs": lambda rng, n, m: rng.random((n, m)) + 5 * rng.random(m) + rng.random((n, 1)),
    "products": lambda rng, n, m: np.outer(rng.random(n), rng.random(m)),
    "duplicates": lambda rng, n, m: rng.random((n, m))[rng.integers(0, 1 + n // 3, n)],
}
SEEDS = st.integers(0, 2**32 - 1)
PRICES = st.sampled_from([None, None, -20.0, 0.1, 1.0, 1000.0])
CAPACITIES = st.one_of(st.sampled_from([0.6, 0.3, 0.5, 1 / 3, 1, 2.5]), st.floats(0.02, 1))


def examples(count):
    return settings(max_examples=count, suppress_health_check=[HealthCheck.function_scoped_fixture])


@st.composite
def problems(draw, sides):
    """Dense costs with infinity for forbidden edges, and the same in the form to be solved."""
    rng = np.random.default_rng(draw(SEEDS))
    n = draw(sides)
    m = draw(st.one_of(st.just(n), st.just(n + 1), sides))
    costs = FAMILIES[draw(st.sampled_from(list(FAMILIES)))](rng, n, m)
    costs = costs.astype(draw(st.sampled_from([np.float32, np.float64])))
    costs[rng.random((n, m)) > draw(st.sampled_from([1, 1, 0.7, 8 / m, 3 / m]))] = np.inf
    form = draw(st.sampled_from([np.ascontiguousarray, np.asfortranarray, as_graph]))
    return costs.astype(float), form(costs)


def as_graph(costs):
    allowed = np.nonzero(np.isfinite(costs))
    return sparse.csr_array((costs[allowed], allowed), shape=costs.shape)


def best_assignment(costs, price):
    """SciPy's optimum, or None where there is none."""
    if price is not None:
        costs = np.minimum(costs, price)
    try:
        return costs[linear_sum_assignment(costs)].sum()
    except ValueError:
        return None


def best_flow(costs, capacity, price):
    """HiGHS's optimum, or None where there is none."""
    costs = costs.T if costs.shape[0] > costs.shape[1] else costs
    n, m = costs.shape
    rows, cols = np.nonzero(np.isfinite(costs))
    edges = np.arange(len(rows))
    size = len(edges) + n
    solved = linprog(
        np.r_[costs[rows, cols], np.full(n, price or 0)],
        sparse.coo_array((np.ones(len(edges)), (cols, edges)), shape=(m, size)),
        np.ones(m),
        sparse.coo_array((np.ones(size), (np.r_[rows, :n], np.arange(size)))),
        np.ones(n),
        bounds=[(0, capacity)] * len(edges) + [(0, price is not None)] * n,
        options={"dual_feasibility_tolerance": 1e-10, "primal_feasibility_tolerance": 1e-10},
    )
    return solved.fun


def check_assignment(costs, given_costs, price=None, maximize=False):
    sign = -1 if maximize else 1
    options = {"maximize": maximize, "unmatched_cost": price and sign * price}
    best = best_assignment(costs, price)
    if best is None:
        with pytest.raises(ValueError, match="infeasible"):
            linear_assignment(sign * given_costs, **options)
        return
    rows, cols = linear_assignment(sign * given_costs, **options)
    missing = min(costs.shape) - len(rows)
    assert (np.diff(rows) > 0).all()
    assert len(set(cols)) == len(cols)
    assert price is not None or missing == 0
    total = costs[rows, cols].sum() + missing * (price or 0)
    assert total == pytest.approx(best, rel=1e-12, abs=1e-11)


def check_flow(costs, given_costs, capacity, price=None):
    best = best_flow(costs, capacity, price)
    if best is None:
        with pytest.raises(ValueError, match="infeasible"):
            capacitated_flow(given_costs, capacity, unmatched_cost=price)
        return
    plan = capacitated_flow(given_costs, capacity, unmatched_cost=price).tocoo()
    missing = min(costs.shape) - plan.sum()
    assert plan.shape == costs.shape
    assert ((plan.data > 0) & (plan.data <= capacity)).all()
    assert max(plan.sum(axis=0).max(), plan.sum(axis=1).max()) < 1 + 1e-12
    assert price is not None or abs(missing) < 1e-10
    total = costs[plan.coords] @ plan.data + missing * (price or 0)
    assert total == pytest.approx(best, rel=1e-9, abs=1e-8)


def assert_no_cheaper_cycle(graph, plan, capacity, price):
    """Bellman-Ford on the residual graph, with the way out as a node, settles only if optimal."""
    if graph.shape[0] > graph.shape[1]:
        graph, plan = graph.T, plan.T
    edges, (n, m) = graph.tocoo(), graph.shape
    amounts = plan.tocsr()[edges.coords]
    kept, room = 1 - plan.sum(axis=1), 1 - plan.sum(axis=0)
    assert amounts.max() <= capacity
    assert amounts.sum() == pytest.approx(plan.sum())
    assert min(kept.min(), room.min()) > -1e-12
    assert price or kept.max() < 1e-12

    tails, heads = np.r_[edges.row, n : n + m, :n], np.r_[n + edges.col, np.full(n + m, n + m)]
    costs = np.r_[edges.data.astype(float), np.zeros(m), np.full(n, price or np.inf)]
    forward = np.r_[capacity - amounts, room, np.ones(n)] > 1e-12
    backward = np.r_[amounts, 1 - room, kept] > 1e-12
    tails, heads = np.r_[tails[forward], heads[backward]], np.r_[heads[forward], tails[backward]]
    costs = np.r_[costs[forward], -costs[backward]]
    distances = np.zeros(n + m + 1)
    for _ in distances:
        offers = distances[tails] + costs
        better = offers < distances[heads] - 1e-11 * max(1, price or 0)
        if not better.any():
            return
        np.minimum.at(distances, heads[better], offers[better])
    pytest.fail("the plan has a negative cycle")


@examples(200)
@given(problems(st.integers(1, 70)), PRICES, st.booleans())
def test_small_assignments_are_optimal(each_isa, problem, price, maximize):
    check_assignment(*problem, price, maximize)


@examples(20)
@given(problems(st.integers(680, 800)), PRICES, st.booleans())
def test_large_assignments_are_optimal(each_isa, problem, price, maximize):
    check_assignment(*problem, price, maximize)


@examples(100)
@given(problems(st.integers(1, 45)), CAPACITIES, PRICES)
def test_flows_are_optimal(each_isa, problem, capacity, price):
    check_flow(*problem, capacity, price)


@examples(30)
@given(problems(st.integers(120, 260)), CAPACITIES, PRICES)
def test_large_flows_leave_no_cheaper_cycle(each_isa, problem, capacity, price):
    costs, given_costs = problem
    try:
        plan = capacitated_flow(given_costs, capacity, unmatched_cost=price)
    except ValueError:
        assert price is None
        assert best_flow(costs, capacity, price) is None
        return
    assert_no_cheaper_cycle(as_graph(costs), plan, capacity, price)


def hard_graph(rng, family, n, m, degree=16):
    """Edges that admit a plan, but only by long paths."""
    cols, costs = rng.integers(0, m, (n, degree)), rng.random((n, degree))
    if family == "points":
        costs, cols = KDTree(rng.random((m, 2))).query(rng.random((n, 2)), degree)
        costs /= costs.max()
    elif family == "crowded":
        cols %= m - m // 30
    elif family == "hubs":
        costs = rng.random(m)[cols] + 0.01 * costs
    elif family == "heavy tails":
        costs = np.exp(3 * rng.standard_normal(costs.shape))
    elif family != "uniform":
        costs = np.floor(8 * costs) / {"integers": 1, "decimals": 10}[family]
    cols[:, -4:] = (rng.permutation(m)[:n, None] + np.arange(4)) % m
    costs[:, -4:] += 3
    offsets = np.arange(0, cols.size + 1, degree)
    graph = sparse.csr_array((costs.ravel(), cols.ravel(), offsets), shape=(n, m))
    graph.sum_duplicates()
    return graph


GRAPHS = ["uniform", "points", "crowded", "hubs", "heavy tails", "integers", "decimals"]


@pytest.mark.parametrize("family", GRAPHS)
@pytest.mark.parametrize(
    ("capacity", "price", "extra", "dtype"),
    [
        (0.6, None, 0, np.float32),
        (0.6, 2, 0, np.float64),
        (0.3, 100, 3, np.float32),
        (1, None, 40, np.float64),
        (1, 2, 0, np.float32),
    ],
)
def test_hard_sparse_flows_leave_no_cheaper_cycle(family, capacity, price, extra, dtype):
    graph = hard_graph(np.random.default_rng(0), family, 2500, 2500 + extra).astype(dtype)
    plan = capacitated_flow(graph, capacity, unmatched_cost=price)
    assert_no_cheaper_cycle(graph, plan, capacity, price)


@pytest.mark.parametrize("price", [2, 1e4])
def test_flow_that_must_cross_a_plane(price):
    rng = np.random.default_rng(0)
    sources, targets = rng.random((2, 4000, 2)) * [10, 1]
    distances, cols = KDTree(targets).query(sources, 24)
    ends = np.arange(cols.size) // 24, cols.ravel()
    graph = sparse.csr_array((distances.ravel(), ends), shape=(4000, 4000))
    assert_no_cheaper_cycle(graph, capacitated_flow(graph, unmatched_cost=price), 0.6, price)


@pytest.mark.parametrize("unit", [1, 0.1, np.float32(0.1)])
def test_ties_where_the_cheap_edges_do_not_suffice(unit):
    rng = np.random.default_rng(0)
    ends = np.arange(24 * 6000) // 24, rng.integers(0, 6000, 24 * 6000)
    costs = unit * rng.integers(0, 10, 24 * 6000, np.int8)
    graph = sparse.csr_array((costs, ends), shape=(6000, 6000))
    assert_no_cheaper_cycle(graph, capacitated_flow(graph, unmatched_cost=20), 0.6, 20)


def test_a_large_offset_rounds_no_difference_away():
    graph = hard_graph(np.random.default_rng(0), "integers", 2500, 2500)
    shifted = graph.copy()
    shifted.data += 2.0**48
    assert_no_cheaper_cycle(graph, capacitated_flow(shifted), 0.6, None)


def test_sparse_ties_fall_the_same_way_at_any_thread_count():
    graph = hard_graph(np.random.default_rng(0), "integers", 13_000, 13_000)
    first, second = (capacitated_flow(graph, unmatched_cost=9, threads=t) for t in (1, 3))
    assert (first != second).nnz == 0


@pytest.mark.parametrize("cols", [1200, 1210, 1400])
def test_costs_that_candidates_do_not_help(cols):
    rng = np.random.default_rng(0)
    x, y = rng.random(1200), rng.random(cols)
    products, distances = np.outer(x, y), np.abs(x[:, None] - y)
    # The rearrangement inequality gives the optimum.
    best = np.sort(x) @ np.sort(y)[:1200][::-1]
    assert products[linear_assignment(products)].sum() == pytest.approx(best, rel=1e-12)
    check_assignment(distances, distances)


@examples(200)
@given(SEEDS, st.integers(1, 9), st.integers(1, 9), st.integers(1, 3), st.booleans())
def test_matching_with_fertility_is_optimal(seed, n, m, most, ties):
    rng = np.random.default_rng(seed)
    draw = (lambda size: rng.integers(-2, 3, size) / 2) if ties else rng.standard_normal
    pairs = rng.permutation(n * m)[: rng.integers(1, n * m + 1)]
    rows, cols, costs = pairs // m, pairs % m, 2 * draw(len(pairs)) - 1
    prices = draw((n + m) * most).reshape(-1, most)
    prices[rng.random(prices.shape) < 0.15] = np.inf
    prices.sort(axis=1)

    chosen = _core.matching.match_with_fertility(
        list(zip(rows, cols, costs, strict=True)), prices[:n], prices[n:]
    )

    touches = np.vstack([np.eye(n)[:, rows], np.eye(m)[:, cols]])
    degrees = touches[:, chosen].sum(axis=1)
    allowed = np.isfinite(prices).ravel()
    best = linprog(
        np.r_[costs, prices.ravel()[allowed]],
        A_eq=np.hstack([touches, -np.repeat(np.eye(n + m), most, axis=1)[:, allowed]]),
        b_eq=np.zeros(n + m),
        bounds=(0, 1),
    )
    assert degrees.max() <= most
    paid = prices[np.arange(most) < degrees[:, None]].sum()
    assert costs[chosen].sum() + paid == pytest.approx(best.fun, abs=1e-9)
