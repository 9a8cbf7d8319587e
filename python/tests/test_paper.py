"""A paper's experiments from Python: work counts, sequences, studies, exhibits and diagnosis."""

import pickle
import runpy
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT, jacobi, random_problem

import conebench as cb


@cb.solver(iteration="sweep")
def gauss_seidel(problem, guess):
    """The algorithm of the built-in `pgs`, under any model."""
    impulses = guess
    while True:
        for block, (start, end) in enumerate(zip(problem.offsets, problem.offsets[1:], strict=False)):
            velocity = problem.with_slip(problem.velocities(impulses, block=block), block=block)
            impulses[start:end] = problem.project(impulses[start:end] - velocity / problem.scales[start], block=block)
        yield impulses


@pytest.mark.parametrize("law", ["relaxed", "coulomb"])
@pytest.mark.parametrize("problem", [random_problem(7), "tower;bodies=5", "chain;bodies=4"])
def test_gauss_seidel_in_python_reports_the_work_of_pgs(problem, law):
    ours, built_in = cb.compare(problem, [gauss_seidel, "pgs"], law=law).runs
    assert ours.status == "solved"
    assert ours.work == built_in.work == {"products": built_in.iterations, "factorizations": 0}
    assert [point.work for point in ours.history] == [point.work for point in built_in.history]


def test_a_blocks_rows_are_those_of_the_whole_for_every_kind_of_block():
    for name in cb.datasets()[2:]:
        problem = cb.dataset(name)
        impulses = np.random.default_rng(1).normal(size=problem.rows)
        velocities = problem.velocities(impulses)
        for block, rows in enumerate(map(slice, problem.offsets, problem.offsets[1:])):
            assert problem.velocities(impulses, block=block) == pytest.approx(velocities[rows])
            assert np.array_equal(problem.project(impulses[rows], block=block), problem.project(impulses)[rows])
    with pytest.raises(ValueError, match="there is no block"):
        problem.velocities(impulses, block=10**6)


def test_a_solvers_own_counter_is_a_cost_like_any_other():
    @cb.solver
    def counting(problem, guess):
        for impulses in jacobi(problem, guess):
            problem.count(restarts=2)
            yield impulses

    results = cb.compare(random_problem(3), counting, cost="restarts", budget=11)
    assert [point["work.restarts"] for point in results.histories()[1:]] == [2, 4, 6, 8, 10]
    assert "restarts" in repr(results)
    cb.plot(results, "f.svg", against="restarts")
    assert ",restarts,10.0," in Path("f.csv").read_text()
    with pytest.raises(ValueError, match="cannot name a counter"):
        random_problem(1).count(seconds=1)


def test_products_that_the_bench_cannot_see_rank_nowhere_and_slip_no_budget():
    @cb.solver(law="relaxed")
    def hidden(problem, guess):
        impulses = problem.project(guess - 0.2 * problem.velocities(guess) / problem.scales)
        while True:
            yield impulses
            impulses = problem.project(impulses - 0.2 * (problem.N @ impulses + problem.r) / problem.scales)

    tables = cb.table(cb.compare([random_problem(2), random_problem(3)], [hidden, "pgj"]), cost="products")
    assert "hidden" not in tables.text
    assert tables.remarks[0].endswith("their products: hidden.")
    assert cb.compare(random_problem(2), hidden, cost="products", budget=20).runs[0].status == "unsupported"


def test_problems_in_memory_make_a_study():
    # Jacobi's error on 0 ≤ γ ⊥ γ − 1 ≥ 0 falls by 1 − ω each time, so it needs about ln(1/tol)/ω steps.
    problem = cb.Problem([[1.0]], [-1.0], blocks=["unilateral"], name="row")
    results = cb.compare(problem, cb.sweep(jacobi, omega=[0.002, 0.004, 0.008, 0.016]))
    (fit,) = cb.plot(results, "f.svg", against="omega", cost="products").fits
    assert (fit.label, fit.exponent) == ("jacobi", pytest.approx(-1, abs=0.02))

    problems = [random_problem(size).with_parameters(size=size) for size in np.arange(2, 6)]
    results = cb.compare(pickle.loads(pickle.dumps(problems)), jacobi, grid={"mu": [0.1, 0.2]})
    assert results.runs[1].parameters == {"size": 2, "mu": 0.2}
    assert len(cb.plot(results, "f.svg", against="size", cost="iterations").fits) == 2


def test_any_simulator_writes_a_sequence():
    def step(free_velocities, keys, guess=None):
        rows = len(keys)
        return cb.Step(cb.Problem(np.eye(rows), free_velocities, blocks=["unilateral"] * rows), keys, guess)

    cb.write_sequence("s", [step([-3, -4], [(0, 1), (1, 2)]), step([-4, -3], [(1, 2), (0, 1)], guess=[4, 0])])
    starts = {
        warm: cb.compare("s", jacobi, warm=warm).runs[1].history[0].residual for warm in ["own", "recorded", "none"]
    }
    assert starts == pytest.approx({"own": 0, "recorded": 0.6, "none": 1}, abs=1e-7)
    with pytest.raises(ValueError, match="holds a recording"):
        cb.write_sequence("s", [])
    with pytest.raises(ValueError, match="one key twice"):
        cb.write_sequence("t", [step([-3, -4], [0, 0])])


@pytest.mark.parametrize("cone", ["pyramidal", "elliptic"])
def test_mujocos_steps_carry_their_impulses_by_key(cone):
    mujoco = pytest.importorskip("mujoco")
    model = mujoco.MjModel.from_xml_string(f"""
        <mujoco><option cone="{cone}"/><worldbody><geom type="plane" size="5 5 0.1"/>
          <body pos="0 0 0.11" euler="3 2 0"><freejoint/><geom type="box" size="0.1 0.15 0.1"/></body>
          <body pos="1 0 1"><joint axis="0 1 0" range="-1 1" frictionloss="0.1"/><geom pos="0.3 0 0" size="0.1"/></body>
        </worldbody></mujoco>""")
    files = cb.mujoco.record(model, mujoco.MjData(model), 300, "fall", every=3)
    totals = {}
    for warm in ["own", "recorded", "none"]:
        runs = cb.compare("fall", "pgs", warm=warm, tol=1e-4).runs
        assert [run.step for run in runs] == [int(file.stem[-6:]) for file in files]
        totals[warm] = sum(run.iterations for run in runs)
    assert totals["recorded"] <= totals["own"] < totals["none"] / 2


def test_a_suite_takes_a_solver_in_python():
    Path("suite.toml").write_text(
        'problems = [{ scene = "tower", grid = { bodies = [1, 2] } }]\n'
        'solvers = [{ spec = "jacobi:law=relaxed", grid = { omega = [0.2] } }, "pgj"]\n'
    )
    runs = cb.run("suite.toml", out="campaign").runs
    assert runs[2].parameters == {"bodies": 2, "omega": 0.2}
    assert runs[2].work.products == runs[3].work.products


def test_a_failure_of_a_python_solver_is_explained_and_shrunk():
    stiff = cb.Problem(np.diag([1, 1, 1, 7, 1, 1]), [1, 0, 0, -1, 0, 0], 0.5)
    run = cb.solve(stiff, jacobi, omega=1, max_iter=9)
    explanation = cb.explain(stiff, run, watch=20)
    assert (explanation.blocks[0].block, explanation.blocks[0].share) == (1, 1)
    assert [block.switches for block in explanation.switching] == [19]
    shrunk = cb.shrink(stiff, jacobi.with_options(omega=1), max_iter=9)
    assert shrunk.blocks == [1]
    assert shrunk.problem.N[0, 0] == 7


def test_the_example_makes_its_five_exhibits(monkeypatch):
    folder = ROOT / "examples" / "paper"
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setattr(sys, "argv", ["exhibits.py"])
    runpy.run_path(str(folder / "exhibits.py"), run_name="__main__")
    for name in ["convergence", "profile", "scaling", "sequence", "table"]:
        assert "Spectral" in Path("conebench-paper", f"{name}.tex").read_text(encoding="utf-8")
    assert Path("conebench-paper/paper.pdf").is_file() == (shutil.which("pdflatex") is not None)
