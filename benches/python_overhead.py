"""What the bench adds to an iteration of a Python solver, and how soon Ctrl-C is met.

`pip install . && python3 benches/python_overhead.py`
"""

import functools
import itertools
import os
import signal
import statistics
import threading
import time
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray
from programs import print_table

import conebench as cb

Vector = NDArray[np.float64]

CONTACTS = 50
RUN_LENGTHS = (200, 1000, 5000)
# The two sides take turns, and the median difference counts, since a shared machine's speed drifts.
ROUNDS = 41
# Seconds from the start of a call to its interruption.
PATIENCE = 1.0


@cb.solver(law="relaxed", may_rest=True)
def idle(problem: cb.Problem, guess: Vector) -> Iterator[Vector]:
    while True:
        yield guess


@cb.solver(law="relaxed")
def gradient(problem: cb.Problem, guess: Vector, step: float = 1e-3) -> Iterator[Vector]:
    impulses = guess
    while True:
        impulses = problem.project(impulses - step * problem.velocities(impulses))
        yield impulses


def dense_problem() -> cb.Problem:
    """Its N is full, which is the dearest to judge."""
    generator = np.random.default_rng(1)
    rows = 3 * CONTACTS
    root = generator.normal(size=(rows, rows))
    return cb.Problem(root @ root.T / rows, generator.normal(size=rows), 0.5, name="full N")


def pile_of(changes: dict[str, object]) -> cb.Problem:
    pile = cb.simulate("sphere-stack", set={"duration": 3, **changes}).problem
    assert pile is not None
    return pile.named(f"pile of {pile.contacts} contacts")


def seconds_of(work: Callable[[], object]) -> float:
    begun = time.perf_counter()
    work()
    return time.perf_counter() - begun


def overhead(problem: cb.Problem, solver: cb.Solver, iterations: int, history: bool) -> list[object]:
    """By the wall clock around the whole call, so judging counts too."""

    def bare_loop() -> None:
        for _ in itertools.islice(solver(problem, np.zeros(problem.rows)), iterations):
            pass

    def in_bench() -> None:
        assert cb.solve(problem, solver, max_iter=iterations, history=history).iterations == iterations

    bare_times = []
    added_times = []
    for _ in range(ROUNDS):
        bare_times.append(seconds_of(bare_loop))
        added_times.append(seconds_of(in_bench) - bare_times[-1])
    microseconds = [1e6 * statistics.median(times) / iterations for times in (bare_times, added_times)]
    return [problem.name, solver.name, iterations, history, *microseconds]


def seconds_to_interrupt(work: Callable[[], object]) -> float:
    threading.Timer(PATIENCE, os.kill, (os.getpid(), signal.SIGINT)).start()
    begun = time.perf_counter()
    try:
        work()
    except KeyboardInterrupt:
        return time.perf_counter() - begun - PATIENCE
    raise RuntimeError("the work ended before it was interrupted")


def main() -> None:
    problems = [pile_of({"bodies": 18, "width": 7.5}), dense_problem()]
    cases = itertools.product(problems, (idle, gradient), RUN_LENGTHS, (False, True))
    rows = [overhead(*case) for case in cases]
    print_table(["problem", "solver", "iterations", "history", "bare iteration, µs", "added, µs"], rows)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    pile = pile_of({"bodies": 2000})
    delays = []
    solvers: list[str | cb.Solver] = [gradient, "pgs", "nsgs", "ipm", "newton", "socp"]
    for solver in solvers:
        endless = functools.partial(cb.solve, pile, solver, tol=0, max_iter=10**15)
        delays.append([getattr(solver, "name", solver), seconds_to_interrupt(endless)])
    print_table([f"solver, on {pile.contacts} contacts", "seconds from Ctrl-C to the exception"], delays)


if __name__ == "__main__":
    main()
