import json
import math
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas
import pytest
from conftest import SHARED, jacobi, needs_shared, random_problem, sliding_contact

import conebench as cb


def command(*words):
    program = Path(sys.executable).with_name("conebench")
    return subprocess.run([program, *words], capture_output=True, text=True, check=False)


def test_solve_and_judge_give_the_closed_forms():
    problem = sliding_contact()
    run = cb.solve(problem, "nsgs")
    assert (run.status, run["status"], run.history) == ("solved", "solved", [])
    assert np.allclose(run.impulses, [1, -0.5, 0]) and np.allclose(run.velocities, [0, 1.5, 0])
    assert cb.judge(problem, [1, -0.5, 0]) < 1e-15
    assert cb.judge(problem, [1.6, -0.8, 0], law="relaxed") < 1e-15
    assert cb.judge(problem, [1.6, -0.8, 0]) > 0.1
    assert cb.judge(problem, [np.nan, 0, 0]) == math.inf
    assert cb.verify(problem, run.impulses).sliding == 1
    assert cb.solve(problem, "nsgs", guess=run.impulses).iterations == 0


def test_a_run_is_what_the_command_prints():
    printed = json.loads(command("solve", "forklift", "-s", "pgs:omega=1.2", "--max-iter", "50", "--json").stdout)
    run = cb.solve("forklift", "pgs:omega=1.2", max_iter=50, save="answer.json")
    for key, value in printed.items():
        assert "seconds" in key or run[key] == value, key
    assert cb.judge("forklift", "answer.json") == run.residual


@pytest.mark.parametrize(
    ("keywords", "flags"),
    [
        ({"solver": "pgss"}, ["-s", "pgss"]),
        ({"solver": "pgs:omega=-1"}, ["-s", "pgs:omega=-1"]),
        ({"tol": -1}, ["--tol", "-1"]),
        ({"threads": 0}, ["--threads", "0"]),
        ({"facets": 2}, ["--facets", "2"]),
        ({"fit": "outer"}, ["--fit", "outer"]),
        ({"save": "answer.txt"}, ["--save", "answer.txt"]),
    ],
)
def test_bad_input_has_the_command_lines_message(keywords, flags):
    with pytest.raises(ValueError) as caught:
        cb.solve("forklift", **keywords)
    assert command("solve", "forklift", *flags).stderr == f"error: {caught.value}\n"


@pytest.mark.parametrize(
    "keywords", [{"max_iter": -1}, {"max_iter": 2.5}, {"tol": "1e-8"}, {"law": "exact"}, {"save": 3}, {"tolerance": 1}]
)
def test_a_keyword_of_the_wrong_kind_is_named(keywords):
    with pytest.raises(ValueError, match=next(iter(keywords))):
        cb.solve(sliding_contact(), **keywords)


def test_an_answer_never_replaces_its_problem():
    sliding_contact().write("problem.json")
    with pytest.raises(ValueError, match="own file"):
        cb.solve("problem.json", save="./problem.json")
    assert cb.read("problem.json").hash == sliding_contact().hash


def test_compare_writes_a_report_only_when_asked_and_pandas_takes_its_records(tmp_path):
    problems = [random_problem(4, name="<b>mine</b>"), {"named": sliding_contact()}, "soft-tower"]
    solvers = [jacobi, {"theirs": "nsgs"}]
    results = cb.compare(problems, solvers, max_iter=300, repeats=2)
    assert results.page is None and not list(tmp_path.iterdir())

    table = pandas.DataFrame(results.records())
    assert len(table) == 12 and list(table.problem.unique()) == ["<b>mine</b>", "named", "soft-tower"]
    assert set(table.label) == {"jacobi", "theirs"} and table["options.omega"].min() == 0.2
    assert not any(isinstance(value, list | dict) for value in table.to_numpy().flat)
    curves = pandas.DataFrame(results.histories())
    assert curves.groupby(["problem", "label"]).iteration.max().max() == table.iterations.max()

    shown = results._repr_html_()
    assert "<table" in shown and "data:image/svg+xml" in shown and "<b>" not in shown
    assert "<img" in cb.solve(random_problem(4), jacobi, history=True)._repr_html_()

    written = cb.compare(problems, solvers, max_iter=300, out=tmp_path / "report")
    assert written.page == tmp_path / "report" / "index.html" and written.page.is_file()
    for other in (cb.read_results("report"), pickle.loads(pickle.dumps(written))):
        assert [run.residual for run in other] == [run.residual for run in written]


def test_an_unreadable_file_is_skipped_with_a_warning_unless_nothing_is_left(tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder" / "bad.dat").write_text("3 nonsense")
    with pytest.raises(ValueError, match="bad.dat"):
        cb.compare("folder", "nsgs")
    sliding_contact().write("folder/good.json")
    with pytest.warns(cb.BenchWarning, match="bad.dat"):
        results = cb.compare("folder", "nsgs")
    assert (len(results.runs), len(results.skipped)) == (1, 1)
    with pytest.raises(ValueError, match="list of problems is empty"):
        cb.compare(tmp_path.glob("*.hdf5"), "nsgs")


def test_the_friction_study_finds_the_edge_of_an_octagon():
    # It slides at 45° to its tangents: between two edges of a square, and along an edge of an octagon.
    study = cb.friction(cb.Problem(np.eye(3), [-1, 5, 5], 0.5), facets=[4, 8], rotations=0)
    table = pandas.DataFrame(study.records()).query("law == 'coulomb' and fit == 'inner'").set_index("facets")
    assert table.error[8] < 1e-5 and table.error[4] > 0.01
    assert "facets needed" in str(study) and "<img" in study._repr_html_()
    assert pickle.loads(pickle.dumps(study)).records() == study.records()


def test_the_friction_study_follows_a_scene_without_a_report():
    # A block that slides at 45°: along an edge of an octagon, and at a right angle to a side of a square.
    throw = {"angle": 0, "speed": 2, "throw_heading": 45, "steps": 10}
    study = cb.friction(scene="incline", set=throw, facets=[4, 8], rotations=0)
    assert study.problems == [] and study.motions[0].recommendations[0]["facets"] == 8
    table = pandas.DataFrame(study.records()).query("law == 'coulomb' and fit == 'inner'").set_index("facets")
    assert table.error[4] == pytest.approx(0.5 * (1 - 0.5**0.5) / 1.25**0.5)


def test_a_python_solver_steps_a_scene_as_the_same_algorithm_in_rust():
    keywords = {"set": {"angle": 40}, "steps": 20, "max_iter": 60, "tol": 0, "law": "coulomb"}
    ours = cb.simulate("incline", jacobi, **keywords)
    theirs = cb.simulate("incline", "pgj", **keywords)
    assert (ours.failure, ours.steps, ours.solver, ours.iterations) == (None, 20, "jacobi", theirs.iterations)
    assert ours.kinetic_energy == pytest.approx(theirs.kinetic_energy, rel=1e-9) and ours.kinetic_energy > 0
    assert ours.problem.contacts == ours.contacts
    assert pandas.DataFrame(ours.records()).steps[0] == 20 and "<table" in ours._repr_html_()


def test_a_failed_step_ends_a_simulation_with_a_warning_and_its_problem(tmp_path):
    def faulty(problem, guess):
        raise KeyError("lost")
        yield

    with pytest.warns(cb.BenchWarning, match="step 1: the solver ended as crashed: KeyError"):
        simulation = cb.simulate("incline", faulty, steps=5)
    assert simulation.steps == 0 and simulation.problem.contacts > 0 and not list(tmp_path.iterdir())


def test_check_reruns_the_latest_definition_of_a_python_solver():
    def define(omega):
        @cb.solver(law="relaxed")
        def gated(problem, guess):
            yield from jacobi(problem, guess, omega=omega)

        return gated

    problem = random_problem(3, name="mine")
    baseline = cb.compare([problem, "soft-tower"], [define(0.4), "apgd"], max_iter=500, out="baseline")
    assert cb.check(baseline) and cb.check("baseline", problems=problem)
    with pytest.raises(ValueError, match="mine"):
        cb.check("baseline")

    slower = define(0.2)
    outcome = cb.check(baseline, junit="junit.xml")
    assert not outcome and not outcome.passed and Path("junit.xml").is_file()
    assert {run.label for run in outcome.runs if run.verdict == "regressed"} == {"gated"}
    assert not cb.check(baseline, cb.compare([problem, "soft-tower"], [slower, "apgd"], max_iter=500))
    cb.check("baseline", problems=problem, update=True)
    assert cb.check("baseline", problems=problem)


def test_check_keeps_the_objects_among_a_solvers_options_or_asks_for_them():
    @cb.solver
    def scheduled(problem, guess, steps=(0.2,)):
        yield from jacobi(problem, guess, omega=steps[0] + 0.0)

    solvers = cb.sweep(scheduled, steps=[(0.3, 0.2), np.full(99, 0.4), np.full(99, 0.5)])
    results = cb.compare("soft-tower", solvers, max_iter=50, out="baseline")
    for outcome in (cb.check(results), cb.check("baseline", solvers=solvers)):
        assert [run.verdict for run in outcome.runs] == ["unchanged"] * 3
    with pytest.raises(ValueError, match="only names an object"):
        cb.check("baseline")


def test_a_run_is_judged_on_its_own_model():
    run = cb.solve(sliding_contact(), "pgs", facets=5)
    assert cb.judge(sliding_contact(), run) == run.residual
    assert cb.judge(sliding_contact(), run, law="coulomb") > 0.1


def test_the_command_runs_a_campaign_in_workers(tmp_path):
    (tmp_path / "suite.toml").write_text('problems = ["soft-tower"]\nsolvers = ["newton"]\n')
    # A worker must not import what lies in the working folder.
    (tmp_path / "signal.py").write_text("raise SystemExit('the wrong module')")
    ran = command("run", "suite.toml", "--out", "campaign", "--memory-limit", "300")
    assert ran.returncode == 0, ran.stderr
    assert [run.status for run in cb.read_results("campaign")] == ["solved"]
    assert command("--version").stdout == f"conebench {cb.__version__}\n"


@needs_shared
def test_the_shared_judge_agrees_on_the_corpus(monkeypatch):
    monkeypatch.syspath_prepend(SHARED / "tools")
    import judge_blocks

    for file in [SHARED / "robots" / "every-row.json", SHARED / "robots" / "humanoid.json"]:
        run = cb.solve(file, jacobi, max_iter=40)
        expected = judge_blocks.residual(judge_blocks.read_problem(file), run.impulses, "relaxed")
        assert run.residual == pytest.approx(expected, rel=1e-9)


def test_a_simulation_warns_and_is_gated_by_its_trajectory(tmp_path):
    assert cb.simulate("incline", steps=10, out=tmp_path / "old").warnings == []
    cb.simulate("incline", set={"angle": 36}, steps=10, out=tmp_path / "new")
    assert cb.check(tmp_path / "old", tmp_path / "new", tol=0.01).passed
    outcome = cb.check(tmp_path / "old", tmp_path / "new")
    assert not outcome.passed
    assert outcome.motion["first_difference"]["body"] == "block"

    with pytest.warns(cb.BenchWarning) as caught:
        starved = cb.simulate("sphere-stack", set={"start": "dense"}, steps=20, max_iter=2)
    assert "unconverged" in [warning["kind"] for warning in starved.warnings]
    assert [str(raised.message) for raised in caught] == [warning["message"] for warning in starved.warnings]
