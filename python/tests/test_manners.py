"""Each of these takes a process of its own, or several threads."""

import signal
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import jacobi, random_problem

import conebench as cb

# A process that is not done by then has hung. It is no measure of speed.
HANG_SECONDS = 120

PRELUDE = """
import itertools, signal, time
import conebench as cb
signal.signal(signal.SIGINT, signal.default_int_handler)
ENDLESS = {"tol": 0, "max_iter": 10**15}

def idle(problem, guess):
    yield from itertools.repeat(guess)

def stuck(problem, guess):
    time.sleep(1e6)
    yield guess
"""


def start(code):
    words = [sys.executable, "-c", PRELUDE + textwrap.dedent(code)]
    return subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def output_of(process):
    try:
        output, errors = process.communicate(timeout=HANG_SECONDS)
    finally:
        process.kill()
    assert (process.returncode, errors) == (0, "")
    return output


@pytest.mark.parametrize(
    "endless",
    [
        "cb.solve('sphere-stack', 'pgs', **ENDLESS)",
        "cb.solve('forklift', idle, **ENDLESS)",
        "cb.solve('forklift', stuck)",
        "cb.compare('forklift', [stuck, 'pgs'], repeats=10**6)",
        "cb.simulate('incline', steps=10**12)",
        "cb.simulate('incline', stuck)",
    ],
)
def test_ctrl_c_ends_a_call_and_the_next_one_works(endless):
    process = start(f"""
        import os, threading
        threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            {endless}
        except KeyboardInterrupt:
            print("interrupted", cb.solve("soft-tower").status)
    """)
    assert output_of(process) == "interrupted solved\n"


def test_ctrl_c_ends_the_command():
    process = start("""
        import os, sys, threading
        from conebench.__main__ import main
        threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
        sys.argv[1:] = ["simulate", "incline", "--steps", "1e12"]
        main()
    """)
    process.communicate(timeout=HANG_SECONDS)
    assert process.returncode == -signal.SIGINT


def test_nothing_is_printed_unless_it_is_asked_for(capfd):
    process = start("""
        def faulty(problem, guess):
            yield 1 / 0
        cb.compare("forklift", max_iter=5, out="report")
        cb.compare("forklift", faulty)
        cb.simulate("incline", steps=3)
    """)
    assert output_of(process) == ""
    cb.compare("forklift", "pgs", max_iter=5, progress=True)
    assert "0/1 pgs on forklift" in capfd.readouterr().err


def test_other_threads_run_while_rust_works():
    has_begun = threading.Event()
    has_ended = threading.Event()

    def work():
        has_begun.set()
        cb.solve("sphere-stack", "pgs", tol=0, max_iter=10**15, time_limit=2, threads=1)
        has_ended.set()

    thread = threading.Thread(target=work)
    thread.start()
    has_begun.wait()
    turns = 0
    while not has_ended.wait(0.001):
        turns += 1
    thread.join()
    assert turns > 20


def test_threads_each_get_their_own_answer():
    problems = [random_problem(4, seed) for seed in range(8)]
    with ThreadPoolExecutor(4) as pool:
        side_by_side = list(pool.map(lambda problem: cb.solve(problem, jacobi).residual, problems))
    assert side_by_side == [cb.solve(problem, jacobi).residual for problem in problems]


def test_a_forked_process_can_use_the_bench():
    process = start("""
        import multiprocessing, warnings
        warnings.simplefilter("ignore", DeprecationWarning)
        def race(name):
            return cb.compare(cb.dataset("soft-tower"), ["newton", idle], out=name)
        race("parent")
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(*(run.status for run in pool.apply(race, ["child"])))
    """)
    assert output_of(process) == "solved stalled\n"


def test_numpy_is_all_that_it_needs():
    process = start("""
        import sys
        assert "numpy" not in sys.modules
        sys.modules.update(scipy=None, mujoco=None, pinocchio=None, scs=None)
        problem = cb.Problem([[2, 1], [1, 2]], [-1, -1], blocks=["unilateral"] * 2)
        print(problem.N.tolist(), cb.solve(problem).status, cb.solve(problem, "scs").reason)
    """)
    assert output_of(process) == "[[2.0, 1.0], [1.0, 2.0]] solved it needs the module scs; run pip install scs\n"
