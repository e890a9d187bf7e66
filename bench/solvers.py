"""Time the solvers against their peers, on the same cores, at equal optimum or accuracy.

    python bench/solvers.py [PART ...]

Each part prints a table of docs/solvers.md, and each figure is the worst of several seeds. Dense
assignment and flow are timed in CPU seconds on one thread, as their peers have only one; the rest
is timed by the clock on all cores.
Needs lap, lapjv, ortools, scikit-learn, a C++ compiler and LEMON's headers (liblemon-dev).
"""

import argparse
import itertools
import multiprocessing
import subprocess
import tempfile
import time
from collections import defaultdict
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
DTYPES = np.float32, np.float64
BY_TYPE = ["float32: ours", "Peer", "Ratio", "float64: ours", "Peer", "Ratio"]
FAMILIES = {
    "Document distances": problems.shuffled_documents,
    "Uniform": problems.uniform,
    "2-D Euclidean": problems.euclidean,
}
ODD_FAMILIES = FAMILIES | {
    "Rounded document distances": problems.rounded_documents,
    "Rounded Euclidean": problems.rounded_euclidean,
    "10% empty documents": problems.empty_documents,
    "Each row 20 times": problems.repeated_rows,
    "Rank one": problems.rank_one,
    "Points on a line": problems.on_a_line,
    "Heavy-tailed": problems.heavy_tailed,
}


def timed(call, clock=time.process_time, seconds=0.3):
    """The best of as many calls as fit in so many seconds, and the result."""
    times = []
    while sum(times) < seconds and len(times) < 200:
        start = clock()
        result = call()
        times.append(clock() - start)
    return min(times), result


def worst(races):
    """Our time, the peer's and their ratio as cells, from the race that we won by least."""
    ours, theirs = min(races, key=lambda race: race[1] / race[0])
    return ours, theirs, f"{theirs / ours:.1f}x"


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


def timed_within(call, limit, seconds):
    """timed() in a process of its own, or None if the call outlasts the limit."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sender.send(timed(call, seconds=seconds))
    )
    child.start()
    sender.close()
    outcome = receiver.recv() if receiver.poll(limit) else None
    child.kill()
    child.join()
    return outcome


def assignment_race(costs, seconds):
    """Our time and the fastest peer's. A peer is stopped once it cannot win, or at PEER_SECONDS."""
    ours, pairs = timed(partial(linear_assignment, costs, threads=1), seconds=seconds)
    optimum, theirs = costs[pairs].sum(dtype=float), PEER_SECONDS
    for peer, call in reversed(assignment_peers(costs).items()):
        if outcome := timed_within(call, min(PEER_SECONDS, theirs + seconds + 0.3), seconds):
            taken, pairs = outcome
            assert optimum <= costs[pairs].sum(dtype=float) * (1 + 1e-12), peer
            theirs = min(theirs, taken)
    return ours, theirs


def assignment_cells(matrices, seconds=0.3):
    """Milliseconds and their ratio, which is a lower bound if every peer was stopped."""
    ours, theirs, ratio = worst(assignment_race(costs, seconds) for costs in matrices)
    over = "over " if theirs == PEER_SECONDS else ""
    return f"{1000 * ours:,.0f}", f"{over}{1000 * theirs:,.0f}", over + ratio


def assignment(side):
    def row(name, make):
        yield from (name, f"{side:,}")
        for dtype in DTYPES:
            yield from assignment_cells(make(side, seed).astype(dtype) for seed in SEEDS)

    rows = itertools.starmap(row, FAMILIES.items())
    print_table("Assignment, in milliseconds", ["Costs", "Side", *BY_TYPE], rows)


def odd_assignments():
    shapes = [(50, 50), (500, 500), (50, 500), (1450, 1500), (1500, 1500)]

    def row(name, make):
        yield name
        for rows, cols in shapes:
            side = 2500 if make is problems.shuffled_documents else cols
            matrices = (make(side, seed)[:rows, :cols].copy() for seed in SEEDS)
            yield assignment_cells(matrices, seconds=0.02)[-1]

    header = ["Costs", *(f"{rows:,} x {cols:,}" for rows, cols in shapes)]
    rows = itertools.starmap(row, ODD_FAMILIES.items())
    print_table("Assignment: the fastest peer's time over ours", header, rows)


def ties():
    """SciPy and lapjv race only on the first seed, unless one of them wins there."""

    def races(side, values):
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
            yield ours, theirs

    values = 2, 10, 50, 100, 200
    rows = ((f"{n:,}", *(worst(races(n, k))[-1] for k in values)) for n in (1000, 2000, 4000))
    print_table(
        "Random integers: the fastest peer's time over ours",
        ["Side", *(f"{k} values" for k in values)],
        rows,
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


def flow(name, peer):
    """The peer is timed without building its graph."""

    def race(capacity, seed):
        costs, share = problems.shuffled_documents(2500, seed), Fraction(capacity)
        ours, plan = timed(partial(capacitated_flow, costs, float(capacity), threads=1))
        theirs, total = peer(np.round(costs * COST_UNITS).astype(np.int64), share)
        assert np.isclose((plan * costs).sum(), total / COST_UNITS / share.denominator, 1e-9)
        return ours, theirs

    rows = ((c, *worst(race(c, seed) for seed in SEEDS)) for c in ("0.6", "0.3"))
    print_table("Flow, in seconds", ["Capacity", "Ours", name, "Ratio"], rows)


def flow_against_lemon():
    with tempfile.TemporaryDirectory() as folder:
        program, source = Path(folder, "lemon_flow"), Path(__file__).with_name("lemon_flow.cpp")
        subprocess.run(["c++", "-O3", "-march=native", "-w", source, "-o", program], check=True)
        flow("LEMON's network simplex", partial(lemon_flow, program))


def svd_race(factors, with_peer):
    """Our time and the peer's, and our Frobenius error over the peer's."""
    runs = [timed(partial(randomized_svd, factors, RANK, seed=s), time.perf_counter) for s in SEEDS]
    theirs, their_result = timed(partial(with_peer, *factors), time.perf_counter)

    whole = factors[-1].toarray()
    for factor in reversed(factors[:-1]):
        whole = factor @ whole

    def error(u, s, vt):
        return np.sqrt(np.square(whole - (u * s) @ vt).sum(dtype=float))

    accuracy = max(error(*result) for _, result in runs) / error(*their_result)
    return worst((ours, theirs) for ours, _ in runs), accuracy


def svd_table(matrices, with_peer):
    accuracies = []

    def row(name, factors):
        yield from (name, f"{factors[0].shape[0]:,} x {factors[-1].shape[1]:,}")
        for dtype in DTYPES:
            cells, accuracy = svd_race([factor.astype(dtype) for factor in factors], with_peer)
            accuracies.append(accuracy)
            yield from cells

    print_table("SVD, in seconds", ["Matrix", "Size", *BY_TYPE], itertools.starmap(row, matrices))
    print(f"\nOur Frobenius error is {min(accuracies):.3f} to {max(accuracies):.3f} of the peer's.")


peer_svd = partial(extmath.randomized_svd, n_components=RANK, random_state=0)


def svd():
    cases = [("Wikipedia", 2500, 2000), ("Wikipedia", 2500, None), ("Hansards", 10_000, None)]
    terms = ((f"{name} terms", problems.term_matrices(*size)[:1]) for name, *size in cases)
    svd_table(terms, peer_svd)


def product():
    plan = capacitated_flow(problems.document_distances(2500))
    sides = (problems.term_matrices(2500, words) for words in (2000, 5000))
    products = (("X Π Yᵀ", [source.T, plan, target]) for source, target in sides)
    svd_table(products, lambda x, plan, y: peer_svd((x @ plan @ y).toarray()))


def sparse_table(first_header, cases):
    """cases(seed) gives each row's name, graph and unmatched cost."""
    runs = defaultdict(list)
    for seed in SEEDS:
        for name, graph, price in cases(seed):
            (seconds, (rows, _)), (flow_seconds, _) = (
                timed(partial(solve, graph, unmatched_cost=price), time.perf_counter)
                for solve in (linear_assignment, capacitated_flow)
            )
            runs[name].append((len(rows) / graph.shape[0], seconds, flow_seconds))
    worsts = ((name, *np.max(seeds, axis=0)) for name, seeds in runs.items())
    rows = ((name, f"{share:.0%}", f"{a:.1f}", f"{b:.1f}") for name, share, a, b in worsts)
    header = [first_header, "Rows matched", "Assignment", "Flow"]
    print_table("Sparse graphs, in seconds", header, rows)


def million_rows(seed):
    graph = problems.candidate_graph(1_000_000, seed)
    return [(str(price), graph, price) for price in (0.7, 0.9, 2)]


def graph_shapes(seed):
    return ((name, graph, 2) for name, graph in problems.graph_shapes(100_000, seed))


PARTS = {
    "ties": ties,
    "assignment": partial(assignment, 2500),
    "large": partial(assignment, 10_000),
    "odd": odd_assignments,
    "flow": flow_against_lemon,
    "ortools": partial(flow, "OR-Tools", ortools_flow),
    "svd": svd,
    "product": product,
    "sparse": partial(sparse_table, "`unmatched_cost`", million_rows),
    "graphs": partial(sparse_table, "Costs", graph_shapes),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="|".join(PARTS), help="all by default")
    for part in parser.parse_args().parts or PARTS:
        PARTS.get(part, partial(parser.error, f"there is no part {part!r}"))()
