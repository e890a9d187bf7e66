"""Time the solvers against their peers, on the same cores, at equal optimum or accuracy.

    python bench/solvers.py [ties] [assignment] [large] [odd] [flow] [svd] [product] [sparse]

Each row is the worst of several seeds. Assignment and flow are timed in CPU seconds on one thread,
as their peers have only one; the SVD is timed by the clock on all cores.
Needs lap, lapjv, ortools, scikit-learn, a C++ compiler and LEMON's headers (liblemon-dev).
"""

import argparse
import itertools
import multiprocessing
import subprocess
import tempfile
import time
from fractions import Fraction
from functools import partial
from pathlib import Path

from common import print_table

# isort: split
import lap
import lapjv
import numpy as np
import solver_problems as problems
from ortools.graph.python.min_cost_flow import SimpleMinCostFlow
from scipy.optimize import linear_sum_assignment
from sklearn.utils import extmath

from interlign.solvers import capacitated_flow, linear_assignment, randomized_svd

# The flow peers take only integers.
COST_UNITS = 10**9
PEER_SECONDS = 4.0
RANK = 300
SEEDS, TIE_SEEDS = range(3), range(20)
FAMILIES = {
    "document distances": problems.shuffled_documents,
    "uniform": problems.uniform,
    "2-D Euclidean": problems.euclidean,
}


def timed(call, clock=time.process_time, seconds=0.3):
    """The best of as many calls as fit in so many seconds, and the result."""
    times = []
    while sum(times) < seconds and len(times) < 200:
        start = clock()
        result = call()
        times.append(clock() - start)
    return min(times), result


def worst(rows):
    """The row whose last cell, the peer's time over ours, is least."""
    *cells, ratio = min(rows, key=lambda row: row[-1])
    return *cells, f"{ratio:.1f}x"


def assignment_peers(costs):
    """Each peer as a call that gives rows and columns. lapjv takes only square matrices."""

    def with_lap():
        cols = lap.lapjv(costs, extend_cost=not square, return_cost=False)[0]
        return (rows, cols) if square else (rows[cols >= 0], cols[cols >= 0])

    def with_lapjv():
        return rows, lapjv.lapjv(costs, force_doubles=costs.dtype == np.float64)[0]

    rows, square = np.arange(len(costs)), costs.shape[0] == costs.shape[1]
    peers = {"SciPy": partial(linear_sum_assignment, costs), "lap": with_lap}
    return peers | {"lapjv": with_lapjv} if square else peers


def timed_within(call, limit):
    """timed() in a process of its own, or None if the call outlasts the limit."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(target=lambda: sender.send(timed(call)))
    child.start()
    sender.close()
    outcome = receiver.recv() if receiver.poll(limit) else None
    child.kill()
    child.join()
    return outcome


def assignment_row(name, costs):
    """A peer is stopped once it cannot win, or at PEER_SECONDS; the ratio is then a lower bound."""
    ours, pairs = timed(partial(linear_assignment, costs, threads=1))
    optimum = costs[pairs].sum(dtype=float)
    fastest, theirs = "all stopped", PEER_SECONDS
    for peer, call in reversed(assignment_peers(costs).items()):
        if outcome := timed_within(call, min(PEER_SECONDS, theirs + 0.7)):
            seconds, pairs = outcome
            assert optimum <= costs[pairs].sum(dtype=float) * (1 + 1e-12), (name, peer)
            theirs, fastest = min((theirs, fastest), (seconds, peer))
    shape = "{:,} x {:,}".format(*costs.shape)
    return name, shape, costs.dtype, 1000 * ours, fastest, 1000 * theirs, theirs / ours


def assignment_table(title, problems):
    header = ["Costs", "Size", "Type", "Ours, ms", "Fastest peer", "Peer, ms", "Ratio"]
    rows = (worst(assignment_row(name, make(seed)) for seed in SEEDS) for name, make in problems)
    print_table(title, header, rows)


def assignment(side):
    def problem(make, dtype, seed):
        return make(side, seed).astype(dtype)

    cases = itertools.product(FAMILIES.items(), (np.float32, np.float64))
    assignment_table(
        f"Assignment, {side:,} a side",
        [(name, partial(problem, make, dtype)) for (name, make), dtype in cases],
    )


def odd_assignments():
    def corner(make, rows, cols, seed):
        return make(2500, seed)[:rows, :cols].copy()

    shapes = [(50, 50), (150, 150), (500, 500), (50, 500), (2400, 2500), (2500, 1000)]
    assignment_table(
        "Assignment with heavy ties, and small or rectangular",
        [(name, partial(make, n)) for name, make in problems.TIES.items() for n in (50, 500, 2500)]
        + [(name, partial(corner, make, *s)) for name, make in FAMILIES.items() for s in shapes],
    )


def ties():
    """SciPy and lapjv race only on the first seed, unless one of them wins there."""

    def ratios(side, values):
        names = ["SciPy", "lapjv", "lap"]
        for seed in TIE_SEEDS:
            costs = np.random.default_rng(seed).integers(0, values, (side, side)).astype(float)
            ours, pairs = timed(partial(linear_assignment, costs, threads=1), seconds=0.02)
            peers = assignment_peers(costs)
            theirs, name, best = min(
                (t, n, p) for n in names for t, p in [timed(peers[n], seconds=0.02)]
            )
            assert costs[pairs].sum() == costs[best].sum()
            names = [name]
            yield (theirs / ours,)

    values = 2, 10, 50, 100, 200
    rows = ((f"{n:,}", *(worst(ratios(n, k))[0] for k in values)) for n in (1000, 2000, 4000))
    print_table(
        "Random integers: the fastest peer's time over ours", ["Side", *map(str, values)], rows
    )


def lemon_flow(program, units, share):
    line = [program, *map(str, (len(units), share.denominator, share.numerator))]
    done = subprocess.run(line, input=units.tobytes(), stdout=subprocess.PIPE, check=True)
    return tuple(map(float, done.stdout.split()))


def ortools_flow(units, share):
    side = len(units)
    rows, cols = np.divmod(np.arange(units.size, dtype=np.int32), side)
    solver = SimpleMinCostFlow()
    capacities = np.full(units.size, share.numerator)
    solver.add_arcs_with_capacity_and_unit_cost(rows, side + cols, capacities, units.ravel())
    solver.set_nodes_supplies(np.arange(2 * side), np.repeat([1, -1], side) * share.denominator)
    start = time.process_time()
    assert solver.solve() == solver.OPTIMAL
    return time.process_time() - start, solver.optimal_cost()


def flow():
    """The peers are timed without building their graphs."""

    def row(capacity, name, peer, seed):
        costs, share = problems.shuffled_documents(2500, seed), Fraction(capacity)
        ours, plan = timed(partial(capacitated_flow, costs, float(capacity), threads=1))
        seconds, total = peer(np.round(costs * COST_UNITS).astype(np.int64), share)
        assert np.isclose((plan * costs).sum(), total / COST_UNITS / share.denominator, 1e-9)
        return capacity, ours, name, seconds, seconds / ours

    def rows(program):
        peers = {"LEMON": partial(lemon_flow, program), "OR-Tools": ortools_flow}
        for peer, capacity in itertools.product(peers.items(), ("0.6", "0.3")):
            yield worst(row(capacity, *peer, seed) for seed in SEEDS)

    with tempfile.TemporaryDirectory() as folder:
        program, source = Path(folder, "lemon_flow"), Path(__file__).with_name("lemon_flow.cpp")
        subprocess.run(["c++", "-O3", "-march=native", "-w", source, "-o", program], check=True)
        header = ["Capacity", "Ours, s", "Peer", "Peer, s", "Ratio"]
        print_table("Flow on document distances, 2,500 a side", header, rows(program))


def svd_row(name, factors, with_peer):
    """Accuracy is the Frobenius norm of what the result leaves out, ours over the peer's."""
    runs = [timed(partial(randomized_svd, factors, RANK, seed=s), time.perf_counter) for s in SEEDS]
    ours, (theirs, their_result) = max(run[0] for run in runs), timed(with_peer, time.perf_counter)

    whole = factors[-1].toarray()
    for factor in reversed(factors[:-1]):
        whole = factor @ whole

    def error(u, s, vt):
        return np.sqrt(np.square(whole - (u * s) @ vt).sum(dtype=float))

    accuracy = max(error(*run[1]) for run in runs) / error(*their_result)
    shape = f"{factors[0].shape[0]:,} x {factors[-1].shape[1]:,}"
    return name, shape, factors[0].dtype, ours, theirs, f"{theirs / ours:.1f}x", f"{accuracy:.4f}"


SVD_HEADER = ["Matrix", "Size", "Type", "Ours, s", "Peer, s", "Ratio", "Error, ours / peer's"]
peer_svd = partial(extmath.randomized_svd, n_components=RANK, random_state=0)


def svd():
    def rows():
        for name, side, words in [
            ("Wikipedia", 2500, 2000),
            ("Wikipedia", 2500, None),
            ("Hansards", 10_000, None),
        ]:
            for dtype in (np.float32, np.float64):
                terms = problems.term_matrices(side, words)[0].astype(dtype)
                yield svd_row(name, [terms], partial(peer_svd, terms))

    print_table("SVD of a sparse term matrix, against scikit-learn", SVD_HEADER, rows())


def product():
    plan = capacitated_flow(problems.document_distances(2500))

    def form_then_solve(x, plan, y):
        return peer_svd((x @ plan @ y).toarray())

    def rows():
        for words in (2000, 5000):
            source, target = problems.term_matrices(2500, words)
            for dtype in (np.float32, np.float64):
                factors = [factor.astype(dtype) for factor in (source.T, plan, target)]
                yield svd_row("Wikipedia", factors, partial(form_then_solve, *factors))

    print_table("SVD of X Π Yᵀ, against forming it for scikit-learn", SVD_HEADER, rows())


def sparse_graphs():
    def run(price, seed):
        graph = problems.candidate_graph(1_000_000, partnered=0.5, seed=seed)
        seconds, pairs = timed(partial(linear_assignment, graph, unmatched_cost=price))
        flow_seconds, _ = timed(partial(capacitated_flow, graph, unmatched_cost=price))
        return len(pairs[0]) / graph.shape[0], seconds, flow_seconds

    def rows():
        for price in (0.7, 0.9, 2):
            matched, *seconds = np.max([run(price, seed) for seed in SEEDS], axis=0)
            yield str(price), f"{matched:.1%}", *seconds

    header = ["unmatched_cost", "Rows matched", "Assignment, s", "Flow, s"]
    print_table("A sparse graph of 1,000,000 a side, 24 edges a row", header, rows())


PARTS = {
    "ties": ties,
    "assignment": partial(assignment, 2500),
    "large": partial(assignment, 10_000),
    "odd": odd_assignments,
    "flow": flow,
    "svd": svd,
    "product": product,
    "sparse": sparse_graphs,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="|".join(PARTS), help="all by default")
    for part in parser.parse_args().parts or PARTS:
        PARTS.get(part, partial(parser.error, f"there is no part {part!r}"))()
