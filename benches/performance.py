"""Prints the tables of docs/performance.md: `python3 benches/performance.py [TABLE...]`.

Programs take turns and each keeps its best round, so a slow spell of the machine favours none.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from programs import SHARED, Report, chrono, conebench, print_table, siconos

ROUNDS = 5
Rows = Iterator[Sequence[object]]


def best(*contestants: Callable[[], float], rounds: int = ROUNDS) -> list[float]:
    return [min(times) for times in zip(*([run() for run in contestants] for _ in range(rounds)), strict=True)]


def per_sweep(report: Report) -> float:
    """Nanoseconds for one contact in one sweep."""
    return float(1e9 * report["seconds"] / (report["iterations"] * report["contacts"]))


def sweep_row(file: Path, spec: str, peer: str) -> Sequence[object]:
    ours, theirs = best(
        lambda: per_sweep(conebench("solve", file, "-s", spec, "--tol", 0, "--max-iter", 1000)),
        lambda: per_sweep(siconos(file, peer, 1e-300, 1000)),
    )
    return file.name.split(".")[0], f"`{spec}`", ours, f"`{peer}`", theirs, theirs / ours


def sweeps() -> Rows:
    """Problem | conebench | ns | Siconos | ns | Ratio"""
    for spec in ("pgs:order=colored", "pgs:law=coulomb,order=colored", "pgs"):
        yield sweep_row(SHARED / "stacks/stack2000.hdf5", spec, "nsgs-proj")
    for name in ("KaplasTower-i1061-4.hdf5.dat", "RockPile_tob1.dat"):
        yield sweep_row(SHARED / "corpus/3d" / name, "nsgs", "nsgs")


def judging() -> Rows:
    """Problem | Solver | Sweeps | Solving, s | Judging adds"""
    for file, spec in [("stack220", "pgs:order=colored"), ("stack220", "nsgs"), ("stack2000", "pgs:order=colored")]:
        run = conebench("solve", SHARED / f"stacks/{file}.hdf5", "-s", spec)
        yield file, f"`{spec}`", run["iterations"], run["seconds"], f"{run['judge_seconds'] / run['seconds']:.1%}"


def last_steps(scene: Sequence[object], steps: int, measured: int) -> Report:
    """The whole run's report, with the time of one of its last steps under `step_seconds`."""
    whole, first = (conebench("simulate", *scene, "--steps", count) for count in (steps, steps - measured))
    return {**whole, "step_seconds": (whole["seconds"] - first["seconds"]) / measured}


def stepping() -> Rows:
    """Program | Contacts | A step, ms | Penetration, mm"""
    ours = last_steps(["sphere-stack", "--set", "bodies=2000", "--max-iter", 100], 500, 250)
    theirs = chrono("--bodies", 2000, "--iterations", 100)
    yield "conebench", ours["contacts"], 1e3 * ours["step_seconds"], 1e3 * ours["max_penetration"]
    yield "Chrono", theirs["contacts"], theirs["total_ms_per_step"], 1e3 * theirs["max_penetration_m"]
    yield "Ratio", "", theirs["total_ms_per_step"] / (1e3 * ours["step_seconds"]), ""


def growth() -> Rows:
    """Scene | Bodies | Blocks | A step, ms | µs a block | Peak memory, MiB | Bytes a block"""
    piles = [["sphere-stack", "--set", "start=dense", "--set", f"bodies={n}"] for n in (2000, 20_000, 200_000, 10**6)]
    fleets = [["forklift", "--set", f"trucks={n}"] for n in (400, 1600)]
    for scene in piles + fleets:
        steps = 2 if scene is piles[-1] else 10
        run = min((conebench("simulate", *scene, "--steps", steps) for _ in range(2)), key=lambda run: run["seconds"])
        blocks, seconds = run["contacts"] + run["bilateral_rows"], run["seconds"] / steps
        memory = round(run["memory"] / 2**20), round(run["memory"] / blocks)
        yield scene[0], run["bodies"], blocks, round(1e3 * seconds, 1), 1e6 * seconds / blocks, *memory


TABLES = {table.__name__: table for table in (sweeps, judging, stepping, growth)}

if __name__ == "__main__":
    for name in sys.argv[1:] or TABLES:
        print_table((TABLES[name].__doc__ or "").split(" | "), TABLES[name]())
