"""Many problems at once."""

import os

import numpy as np
import pytest

import conebench as cb


def sliding_contacts(count):
    """With N = I and r = (-k, 2k, 0), Coulomb's law gives the impulse k(1, -0.5, 0)."""
    return [cb.Problem(np.eye(3), [-k, 2 * k, 0], 0.5) for k in range(1, count + 1)]


def projected_steps(problem, guess):
    impulses = guess
    while True:
        impulses = problem.project(impulses - problem.with_slip(problem.velocities(impulses)))
        yield impulses


@pytest.fixture
def adapter():
    run = cb.solve(sliding_contacts(1)[0], "pgs-gpu")
    if run.status == "unsupported" and "CONEBENCH_REQUIRE_GPU" not in os.environ:
        pytest.skip(run.reason)


def assert_closed_form(runs):
    for k, run in enumerate(runs, start=1):
        assert run.status == "solved" and run.batch["problems"] == len(runs)
        np.testing.assert_allclose(run.impulses, [k, -0.5 * k, 0], rtol=1e-6)
    assert sum(run.seconds for run in runs) == pytest.approx(runs[0].batch["seconds"])


def test_a_gpu_solves_a_batch_in_one_dispatch(adapter):
    runs = cb.solve_batch(sliding_contacts(100))
    assert_closed_form(runs)
    assert runs[0].device["dispatches"] == 1


def test_other_solvers_go_side_by_side_and_one_in_python_in_turn():
    assert_closed_form(cb.solve_batch(sliding_contacts(20), "nsgs"))
    runs = cb.solve_batch(sliding_contacts(20), projected_steps, law="coulomb", threads=2)
    assert_closed_form(runs)
    assert runs[0].threads == 1


def test_each_problem_has_its_own_guess():
    problems = sliding_contacts(2)
    runs = cb.solve_batch(problems, "nsgs", guesses=[None, [2, -1, 0]])
    assert [run.iterations for run in runs] == [1, 0]
    with pytest.raises(ValueError, match="1 guesses for 2 problems"):
        cb.solve_batch(problems, "nsgs", guesses=[None])
    with pytest.raises(ValueError, match="guess 1"):
        cb.solve_batch(problems, "nsgs", guesses=[None, [1, 2]])


def test_a_comparison_marks_its_times_as_a_batchs(adapter):
    results = cb.compare(sliding_contacts(3), ["ansgs-gpu", "nsgs"], batch=True)
    assert [run.label for run in results] == ["ansgs-gpu", "nsgs"] * 3
    assert all(run.status == "solved" and run.batch["problems"] == 3 for run in results)
    assert "nsgs [batch]" in repr(results)
