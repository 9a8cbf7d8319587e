import functools
import itertools
import pickle
import threading
import time

import numpy as np
import pytest
from conftest import jacobi, random_problem, sliding_contact

import conebench as cb


@pytest.mark.parametrize("model", [{"law": "relaxed"}, {"law": "coulomb"}, {"law": "relaxed", "facets": 6}])
@pytest.mark.parametrize("contacts", [1, 7, 50])
def test_a_python_solver_runs_as_the_same_algorithm_in_rust(contacts, model):
    problem = random_problem(contacts)
    ours = cb.solve(problem, jacobi, history=True, **model)
    theirs = cb.solve(problem, "pgj", history=True, **model)
    assert (ours.status, ours.iterations) == ("solved", theirs.iterations)
    # The two sum in different orders, and a residual of 1e-8 keeps half of the digits.
    assert ours.residual == pytest.approx(theirs.residual, rel=1e-5)
    assert [point.iteration for point in ours.history] == [point.iteration for point in theirs.history]
    assert ours.work == {"products": ours.iterations, "factorizations": 0, "projections": ours.iterations}


@pytest.mark.parametrize(("name", "tol"), [("sphere-stack", 1e-2), ("forklift", 1e-3), ("soft-tower", 1e-6)])
def test_they_also_agree_on_the_datasets(name, tol):
    ours = cb.solve(name, jacobi, law="relaxed", tol=tol, max_iter=3000)
    theirs = cb.solve(name, "pgj", law="relaxed", tol=tol, max_iter=3000)
    assert (ours.status, ours.iterations) == (theirs.status, theirs.iterations)
    assert ours.residual == pytest.approx(theirs.residual, rel=1e-6)


@pytest.mark.parametrize("history", [False, True])
@pytest.mark.parametrize("arrival", [1, 3, 11, 30, 44])
def test_a_sudden_arrival_is_counted_where_it_happens(arrival, history):
    problem = random_problem(100)
    answer = cb.solve(problem, tol=1e-12).impulses

    def sudden(problem, guess):
        for step in range(1, arrival):
            yield guess + 1e-3 * step
        yield answer
        raise np.linalg.LinAlgError("singular at the answer")

    run = cb.solve(problem, sudden, history=history)
    assert (run.status, run.iterations, run.label) == ("solved", arrival, "sudden")


def test_the_limits_and_the_verdicts_are_the_drivers():
    problem = random_problem(5)

    def slow(problem, guess):
        for impulses in jacobi(problem, guess, omega=1e-3):
            time.sleep(0.001)
            yield impulses

    def resting(problem, guess):
        yield from itertools.repeat(guess)

    def quitting(problem, guess):
        yield from itertools.islice(jacobi(problem, guess), 4)

    def not_finite(problem, guess):
        yield guess + 1
        while True:
            yield guess + np.nan

    assert cb.solve(problem, jacobi, max_iter=7).status == "iteration-limit"
    assert cb.solve(problem, jacobi, max_iter=7e2, tol=0).iterations == 700
    assert cb.solve(problem, slow, time_limit=0.05).status == "time-limit"
    assert cb.solve(problem, resting).status == "stalled"
    assert cb.solve(problem, cb.solver(may_rest=True)(resting), max_iter=500).status == "iteration-limit"
    assert cb.solve(problem, jacobi, omega=50).status == "diverged"
    quit_early = cb.solve(problem, quitting)
    assert (quit_early.status, quit_early.iterations) == ("inaccurate", 4)
    broken = cb.solve(problem, not_finite)
    assert (broken.status, broken.impulses.tolist()) == ("diverged", [1] * 15)


def test_a_returned_answer_is_a_last_iterate():
    def direct(problem, guess):
        yield guess
        return [1, -0.5, 0]

    run = cb.solve(sliding_contact(), direct)
    assert (run.status, run.iterations) == ("solved", 2)


def test_an_exception_is_a_crashed_run_with_its_traceback_and_the_last_iterate():
    def faulty(problem, guess):
        guess += 1
        yield guess
        guess += 1
        return 1 / 0

    run = cb.solve(sliding_contact(), faulty)
    assert (run.status, run.iterations, run.impulses.tolist()) == ("crashed", 1, [1, 1, 1])
    assert run.reason.startswith("ZeroDivisionError: division by zero (in faulty, test_solvers.py, line")
    assert "Traceback" in run.reason and "return 1 / 0" in run.reason

    results = cb.compare(sliding_contact(), [faulty, "nsgs"])
    assert [run.status for run in results] == ["crashed", "solved"]
    assert "ZeroDivisionError" in str(results) and "Traceback" not in str(results)
    assert "return 1 / 0" in results._repr_html_()


@pytest.mark.parametrize(
    ("iterate", "words"),
    [(None, "not None"), (np.zeros(4), "there are 4 values"), (np.zeros(3) * 1j, "complex"), ("abc", "real numbers")],
)
def test_a_bad_iterate_is_a_crash_that_says_what_is_wrong(iterate, words):
    def wrong(problem, guess):
        yield iterate

    run = cb.solve(sliding_contact(), wrong)
    assert run.status == "crashed" and words in run.reason


def test_a_solver_may_refuse_a_problem():
    def choosy(problem, guess):
        raise cb.Unsupported("it needs M")
        yield

    run = cb.solve(sliding_contact(), choosy)
    assert (run.status, run.reason) == ("unsupported", "it needs M")


def test_options_are_keyword_arguments_however_they_are_given():
    problem = random_problem(3)
    expected = cb.solve(problem, "pgj:omega=0.5,law=coulomb").iterations
    ways = [jacobi.with_options(omega=0.5), functools.partial(jacobi, omega=np.float64(0.5)), "jacobi:omega=0.5"]
    runs = [cb.solve(problem, jacobi, omega=0.5), *(cb.solve(problem, way) for way in ways)]
    for run in runs:
        assert (run.iterations, run.label, run.options) == (expected, "jacobi:omega=0.5", {"omega": 0.5})
    assert cb.solve(problem, jacobi).options == {"omega": 0.2}
    assert cb.solve(problem, "pgj", omega=0.5, law="coulomb").iterations == expected
    with pytest.raises(ValueError, match="there is no option `omgea`; did you mean `omega`"):
        cb.solve(problem, jacobi, omgea=0.5)
    with pytest.raises(ValueError, match="a spec holds one number"):
        cb.solve(problem, "jacobi", omega=np.ones(9))


def test_any_object_can_be_an_option_and_arrives_as_itself():
    values = [None, "1", 1, True, "a, b", "", (1, 2), np.ones(99), np.ones(99), lambda: 1, lambda: 2, "none"]
    received = []

    def spy(problem, guess, value, **rest):
        received.append((value, rest))
        yield guess

    results = cb.compare(sliding_contact(), cb.sweep(spy, value=values, other=["x"]))
    assert len({run.label for run in results}) == len(values)
    assert all(value is given and rest == {"other": "x"} for (value, rest), given in zip(received, values, strict=True))
    cb.compare(sliding_contact(), cb.sweep(spy, value=[np.float32(0.5), np.inf, np.True_, np.str_("word")]))
    assert [repr(value) for value, _ in received[-4:]] == ["0.5", "inf", "True", "'word'"]
    with pytest.raises(ValueError, match="the option `value` has no default"):
        cb.solve(sliding_contact(), spy)


def test_a_sweep_crosses_its_axes_and_keeps_labels_apart():
    solvers = [cb.sweep(jacobi.with_options(label="mine"), omega=[0.3, 0.5]), cb.sweep("pgs", omega=[1], facets=[4, 8])]
    labels = [run.label for run in cb.compare(random_problem(2), solvers)]
    assert labels == ["mine omega=0.3", "mine omega=0.5", "pgs:facets=4,omega=1", "pgs:facets=8,omega=1"]
    assert cb.sweep("pgs:label=tuned", omega=[1.2]) == ["pgs:label=tuned omega=1.2,omega=1.2"]


def test_a_declared_law_yields_to_the_call_but_not_to_the_problem():
    declared = cb.solver(law="relaxed", name="declared")(jacobi.function)
    posed_under_coulomb = sliding_contact(law="coulomb")
    run = cb.solve(posed_under_coulomb, declared)
    assert run.law == "relaxed" and np.allclose(run.impulses, [1.6, -0.8, 0])
    assert np.allclose(cb.solve(posed_under_coulomb, declared, law="coulomb").impulses, [1, -0.5, 0])
    assert cb.solve(sliding_contact(law="relaxed"), jacobi).law == "relaxed"
    assert cb.solve(sliding_contact(), jacobi).law == "coulomb"
    assert cb.simulate("incline", declared, steps=1, set={"law": "coulomb"}).law == "relaxed"


def test_what_cannot_be_a_solver_is_refused_when_it_is_defined():
    def no_yield(problem, guess):
        return guess

    def no_guess(problem):
        yield

    def takes_law(problem, guess, law="relaxed"):
        yield guess

    for function, words in [(no_yield, "no generator"), (no_guess, "first two"), (takes_law, "problem.law")]:
        with pytest.raises(ValueError, match=words):
            cb.solver(function)
    with pytest.raises(ValueError, match="coulomb, relaxed"):
        cb.solver(law="convex")(jacobi.function)
    with pytest.raises(ValueError, match="is no solver"):
        cb.solve(sliding_contact(), 3)


def test_names_never_stand_for_two_solvers():
    def pgj(problem, guess):
        yield from jacobi(problem, guess)

    assert [run.label for run in cb.compare(sliding_contact(), [pgj, "pgj"])] == ["py.pgj", "pgj"]
    with pytest.raises(ValueError, match="two solvers are named `jacobi`"):
        cb.compare(sliding_contact(), [jacobi, cb.Solver(pgj, name="jacobi")])


def test_a_solver_runs_on_the_calling_thread_and_is_closed_after_its_run():
    events = []

    def watched(problem, guess):
        try:
            events.append((threading.current_thread(), np.geterr()["over"]))
            yield from jacobi(problem, guess)
        finally:
            events.append("closed")

    with np.errstate(over="raise"):
        cb.compare(sliding_contact(), watched, repeats=2)
    assert events == [(threading.current_thread(), "raise"), "closed"] * 2


def test_a_solver_may_call_the_bench_and_pays_for_that_work():
    def outer(problem, guess):
        problem.count(factorizations=2)
        inner = cb.solve(problem, jacobi, guess=guess)
        assert cb.judge(problem, inner.impulses) == inner.residual
        yield inner.impulses

    problem = random_problem(2)
    run = cb.solve(problem, outer, facets=5)
    assert (run.status, run.iterations, run.work.factorizations) == ("solved", 1, 2)
    assert run.work.products >= cb.solve(problem, jacobi, facets=5).iterations


def test_the_clock_holds_the_solvers_time_and_not_the_conversion_of_its_iterates():
    class Costly:
        def __array__(self, dtype=None, copy=None):
            time.sleep(0.3)
            return np.array([1, -0.5, 0])

    def lazy(problem, guess):
        time.sleep(0.01)
        yield Costly()

    begun = time.perf_counter()
    run = cb.solve(sliding_contact(), lazy)
    assert run.status == "solved"
    assert 0.01 <= run.seconds <= time.perf_counter() - begun - 0.3


def restarted_jacobi(calls, sloppiness):
    """It stops by its own test, which is `sloppiness` times looser than the judge's."""

    @cb.restarted(iteration="sweep")
    def wrapped(problem, guess):
        def attempt(max_iter, tol):
            calls.append(max_iter)
            for done, impulses in enumerate(jacobi(problem, guess), start=1):
                if done == max_iter or cb.judge(problem, impulses) < sloppiness * tol:
                    return cb.Attempt(impulses, done, seconds=1e-3 * done)

        return attempt

    return wrapped


@pytest.mark.parametrize("sloppiness", [0, 1e3])
def test_a_restarted_solver_arrives_when_the_judge_says_and_has_one_runs_time(sloppiness):
    problem = random_problem(2)
    expected = cb.solve(problem, jacobi, tol=1e-4).iterations
    calls = []
    run = cb.solve(problem, restarted_jacobi(calls, sloppiness), tol=1e-4)
    assert (run.status, run.iterations, run.seconds) == ("solved", expected, 1e-3 * expected)
    assert run.process["self_reported"] and len(calls) < 25
    assert bool(run.notes) == bool(sloppiness)

    with_history = cb.solve(problem, restarted_jacobi([], sloppiness), tol=1e-4, history=True)
    assert with_history.iterations == expected and len(with_history.history) > 10


def test_a_restarted_solver_keeps_to_the_limits():
    problem = random_problem(2)
    limited = cb.solve(problem, restarted_jacobi([], 0), max_iter=21)
    assert (limited.status, limited.iterations) == ("iteration-limit", 21)
    late = cb.solve(problem, restarted_jacobi([], 0), time_limit=0.02)
    assert late.status == "time-limit" and late.seconds <= 0.02
    assert cb.solve(problem, restarted_jacobi([], np.inf)).status == "inaccurate"


def test_a_restarted_solver_has_no_count_of_work():
    assert cb.solve(random_problem(2), restarted_jacobi([], 0), tol=1e-4).work is None


def test_work_that_the_bench_cannot_see_is_never_shown_as_none_done():
    def with_own_products(problem, guess, counts=False, first_by_kernel=False):
        impulses = guess - 0.2 * problem.velocities(guess) if first_by_kernel else guess
        while True:
            impulses = problem.project(impulses - 0.2 * (problem.N @ impulses + problem.r))
            if counts:
                problem.count(products=1)
            yield impulses

    def run(**options):
        return cb.solve(random_problem(2), with_own_products, max_iter=9, **options)

    assert run().work is None
    assert (run(counts=True).work.products, run(counts=True).notes) == (9, [])
    assert "its work leaves out" in run(first_by_kernel=True).notes[0]


def test_the_time_limit_holds_when_iterations_suddenly_slow_down():
    slow_iterations = []

    def slowing(problem, guess):
        yield from itertools.repeat(guess, 1100)
        while True:
            time.sleep(0.25)
            slow_iterations.append(1)
            yield guess

    assert cb.solve(sliding_contact(), slowing, tol=0, time_limit=0.5).status == "time-limit"
    assert len(slow_iterations) <= 2


def test_the_time_before_a_crash_counts():
    def late_failure(problem, guess):
        yield guess
        time.sleep(0.02)
        raise RuntimeError

    assert cb.solve(sliding_contact(), late_failure).seconds >= 0.02


def test_labels_tell_the_instances_of_a_class_apart():
    class Stepper:
        def __init__(self, omega):
            self.omega = omega

        def __call__(self, problem, guess):
            yield from jacobi(problem, guess, omega=self.omega)

    results = cb.compare(random_problem(2), {"short": Stepper(0.2), "long": Stepper(0.4)})
    short, long = results
    assert (short.label, long.label) == ("short", "long") and short.iterations > long.iterations
    assert {run.verdict for run in cb.check(results).runs} == {"unchanged"}


def test_wrapping_a_solver_never_drops_its_options():
    cautious = jacobi.with_options(omega=0.1)

    @functools.wraps(cautious)
    def wrapper(*arguments, **options):
        yield from cautious(*arguments, **options)

    problem = random_problem(3)
    expected = cb.solve(problem, "pgj:omega=0.1", law="relaxed")
    assert cb.solve(problem, wrapper, law="relaxed").iterations == expected.iterations
    with pytest.raises(ValueError, match="jacobi is already a solver"):
        cb.solver(name="cautious")(cautious)


def test_a_solver_can_be_pickled():
    restored = pickle.loads(pickle.dumps(jacobi.with_options(omega=0.4)))
    assert (restored.__name__, restored.__doc__) == ("jacobi", jacobi.function.__doc__)
    assert (restored.function, restored.options) == (jacobi.function, {"omega": 0.4})


def test_a_keyword_that_is_also_the_solvers_option_is_warned_of():
    def nested(problem, guess, tol=0.1):
        yield from jacobi(problem, guess)

    with pytest.warns(cb.BenchWarning, match="tol= goes to the bench"):
        cb.solve(sliding_contact(), nested, tol=1e-3)
    run = cb.solve(sliding_contact(), cb.Solver(nested).with_options(tol=0.5), tol=1e-3)
    assert (run.tolerance, run.options) == (1e-3, {"tol": 0.5})
