"""Time the solvers against their peers, on the same cores, at equal optimum or accuracy.

    python bench/solvers.py [assignment] [large] [odd] [flow] [svd] [product] [sparse]

Needs lap, lapjv, ortools, scikit-learn, a C++ compiler and LEMON's headers (liblemon-dev).
"""

import argparse
import multiprocessing
import statistics
import subprocess
import tempfile
import time
from fractions import Fraction
from functools import partial
from pathlib import Path

from common import best_time, print_table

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
FAMILIES = {
    "document distances": problems.document_distances,
    "uniform": problems.uniform,
    "2-D Euclidean": problems.euclidean,
}


def timed(call):
    """The best of as many calls as fit in 0.3 s, and the result."""
    first, result = best_time(call, 1)
    repeats = min(200, int(0.3 / first))
    return min(first, best_time(call, repeats)[0]) if repeats else first, result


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
    ours, pairs = timed(partial(linear_assignment, costs))
    optimum = costs[pairs].sum(dtype=float)
    fastest, theirs = "all stopped", PEER_SECONDS
    for peer, call in reversed(assignment_peers(costs).items()):
        if outcome := timed_within(call, min(PEER_SECONDS, theirs + 0.7)):
            seconds, pairs = outcome
            assert optimum <= costs[pairs].sum(dtype=float) * (1 + 1e-12), (name, peer)
            theirs, fastest = min((theirs, fastest), (seconds, peer))
    shape = "{:,} x {:,}".format(*costs.shape)
    return name, shape, costs.dtype, 1000 * ours, fastest, 1000 * theirs, theirs / ours


def assignment_table(title, rows):
    ratios = []

    def noted():
        for *cells, ratio in rows:
            ratios.append(ratio)
            yield *cells, f"{ratio:.1f}x"

    header = ["Costs", "Size", "Type", "Ours, ms", "Fastest peer", "Peer, ms", "Ratio"]
    print_table(title, header, noted())
    print(
        f"\nLeast ratio {min(ratios):.1f}x; geometric mean {statistics.geometric_mean(ratios):.1f}x"
    )


def assignment(side):
    def rows():
        for name, make in FAMILIES.items():
            for dtype in (np.float32, np.float64):
                yield assignment_row(name, make(side).astype(dtype))

    assignment_table(f"Assignment, {side:,} a side", rows())


def odd_assignments():
    def rows():
        for name, make in problems.TIES.items():
            for side in (50, 500, 2500):
                yield assignment_row(name, make(side))
        for name, make in FAMILIES.items():
            for shape in [(50, 50), (150, 150), (500, 500), (50, 500), (2400, 2500), (2500, 1000)]:
                yield assignment_row(name, make(2500)[: shape[0], : shape[1]].copy())

    assignment_table("Assignment with heavy ties, and small or rectangular", rows())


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
    start = time.perf_counter()
    assert solver.solve() == solver.OPTIMAL
    return time.perf_counter() - start, solver.optimal_cost()


def flow():
    """The peers are timed without building their graphs."""
    costs = problems.document_distances(2500)
    units = np.round(costs * COST_UNITS).astype(np.int64)

    def rows(program):
        for capacity in ("0.6", "0.3"):
            share = Fraction(capacity)
            ours, plan = timed(partial(capacitated_flow, costs, float(capacity)))
            cells = [capacity, ours]
            for seconds, total in (lemon_flow(program, units, share), ortools_flow(units, share)):
                assert np.isclose(
                    (plan * costs).sum(), total / COST_UNITS / share.denominator, 1e-9
                )
                cells += [seconds, f"{seconds / ours:.0f}x"]
            yield cells

    with tempfile.TemporaryDirectory() as folder:
        program, source = Path(folder, "lemon_flow"), Path(__file__).with_name("lemon_flow.cpp")
        subprocess.run(["c++", "-O3", "-march=native", "-w", source, "-o", program], check=True)
        header = ["Capacity", "Ours, s", "LEMON, s", "Ratio", "OR-Tools, s", "Ratio"]
        print_table("Flow on document distances, 2,500 a side", header, rows(program))


def svd_row(name, factors, with_peer):
    """Accuracy is the Frobenius norm of what the result leaves out, ours over the peer's."""
    ours, our_result = timed(partial(randomized_svd, factors, RANK))
    theirs, their_result = timed(with_peer)

    whole = factors[-1].toarray()
    for factor in reversed(factors[:-1]):
        whole = factor @ whole

    def error(u, s, vt):
        return np.sqrt(np.square(whole - (u * s) @ vt).sum(dtype=float))

    accuracy = error(*our_result) / error(*their_result)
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
    graph = problems.candidate_graph(1_000_000, partnered=0.5)

    def rows():
        for price in (0.7, 0.9, 2):
            seconds, pairs = timed(partial(linear_assignment, graph, unmatched_cost=price))
            flow_seconds, _ = timed(partial(capacitated_flow, graph, unmatched_cost=price))
            yield str(price), f"{len(pairs[0]) / graph.shape[0]:.1%}", seconds, flow_seconds

    header = ["unmatched_cost", "Rows matched", "Assignment, s", "Flow, s"]
    print_table("A sparse graph of 1,000,000 a side, 24 edges a row", header, rows())


PARTS = {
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
