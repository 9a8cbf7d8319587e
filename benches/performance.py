"""Prints the tables of docs/performance.md.

    `cargo build --release && python3 benches/performance.py [TABLE...]`.

Programs take turns and each keeps its best round, so a slow spell of the machine favours none.
"""

import json
import math
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from programs import SCRATCH, SHARED, Report, binary, chrono, conebench, print_table, run, siconos, siconos_binary

ROUNDS = 5
Rows = Iterator[Sequence[object]]


def best(*contestants: Callable[[], float], rounds: int = ROUNDS) -> list[float]:
    return [min(times) for times in zip(*([timed() for timed in contestants] for _ in range(rounds)), strict=True)]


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
        report = conebench("solve", SHARED / f"stacks/{file}.hdf5", "-s", spec)
        share = report["judge_seconds"] / report["seconds"]
        yield file, f"`{spec}`", report["iterations"], report["seconds"], f"{share:.1%}"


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
        reports = [conebench("simulate", *scene, "--steps", steps) for _ in range(1 if scene is piles[-1] else 2)]
        report = min(reports, key=lambda report: report["seconds"])
        blocks, seconds = report["contacts"] + report["bilateral_rows"], report["seconds"] / steps
        memory = round(report["memory"] / 2**20), round(report["memory"] / blocks)
        yield scene[0], report["bodies"], blocks, round(1e3 * seconds, 1), 1e6 * seconds / blocks, *memory


def against_chrono() -> Rows:
    """Program | Contacts | ns"""
    pile = SCRATCH / "pile.hdf5"
    conebench(
        "simulate", "sphere-stack", "--set", "bodies=20000", "--set", "start=dense", "--steps", 4, "--export", pile
    )
    runs = [conebench("solve", pile, "-s", "pgs:order=colored", "--tol", 0, "--max-iter", 100) for _ in range(ROUNDS)]
    ours, theirs = min(map(per_sweep, runs)), chrono("--bodies", 20000, "--steps", 4, "--measure", 3)
    yield "conebench `pgs:order=colored`, set-up included", runs[0]["contacts"], ours
    yield "Chrono PSOR", theirs["contacts"], theirs["ns_per_contact_iteration"]
    yield "Ratio", "", theirs["ns_per_contact_iteration"] / ours


def siconos_seconds(file: Path, solver: str, patience: float) -> float:
    """Infinite unless the solver reaches 1e-8 by Siconos' own measure."""
    try:
        report = run(["timeout", patience + 0.3, siconos_binary(), file, solver, 1e-8, 100_000])
    except RuntimeError:
        return math.inf
    if report["status"] != "solved":
        return math.inf
    return float(report["seconds"] + (0 if solver.startswith(("global", "ipm")) else report["setup_seconds"]))


def auto_seconds(file: Path) -> float:
    report = conebench("solve", file, "--measure", "siconos-local", "--time-limit", 5)
    return float(report["seconds"] + report["judge_seconds"]) if report["status"] == "solved" else math.inf


def race_row(file: Path) -> tuple[str, str, float, float, float]:
    times: dict[str, float] = {}
    for solver in ("nsgs", "nsgs-ac", "admm-adaptive", "prox", "nsn-ac", "admm", "global-admm", "ipm-coulomb"):
        times[solver] = siconos_seconds(file, solver, min(5, *times.values(), 5))
    winner = min(times, key=times.__getitem__)
    rounds = 3 if times[winner] < math.inf else 1
    ours, theirs = best(lambda: auto_seconds(file), lambda: siconos_seconds(file, winner, 5), rounds=rounds)
    theirs = min(theirs, times[winner])
    return (
        file.name.split(".")[0],
        f"`{winner}`" if theirs < math.inf else "none",
        1e3 * theirs,
        1e3 * ours,
        theirs / ours,
    )


def auto() -> Rows:
    """Problem | Best of Siconos | ms | `auto`, ms | Ratio"""
    files = sorted((SHARED / "corpus/3d").iterdir())
    rows = [race_row(file) for file in files if run([binary(), "info", file, "--json"])["contacts"] >= 20]
    yield from rows
    ratios = [row[4] for row in rows if row[2] < math.inf]
    yield f"Geometric mean of the {len(ratios)} that Siconos solves", "", "", "", math.prod(ratios) ** (1 / len(ratios))
    yield race_row(SHARED / "stacks/stack220.hdf5")


def interior_points() -> Rows:
    """Problem | Solver | Tolerance | Steps | Seconds | Residual"""
    for file in ("stack220", "stack2000"):
        for spec, tolerance in [("socp", "1e-8"), ("ipm:law=relaxed", "1e-8"), ("ipm:law=relaxed", "0")]:
            report = conebench("solve", SHARED / f"stacks/{file}.hdf5", "-s", spec, "--tol", tolerance)
            yield file, f"`{spec}`", tolerance, report["iterations"], report["seconds"], report["residual"]


def campaign() -> Rows:
    """Problems | Runs | ms a run | Peak memory, MiB"""
    for count in (300, 3000):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            for index in range(count):
                problem = {"N": [[2, 0.1, 0], [0.1, 1, 0], [0, 0, 1]], "r": [-1, index / 100, 1], "mu": 0.5}
                (folder / f"{index}.json").write_text(json.dumps(problem))
            (folder / "suite.toml").write_text("problems = '*.json'\nsolvers = ['nsgs', 'pgs']")
            begun = time.perf_counter()
            report = conebench("run", folder / "suite.toml", "--out", folder / "out")
            runs = len(report["runs"])
            yield count, runs, 1e3 * (time.perf_counter() - begun) / runs, round(report["memory"] / 2**20)


def write_dat(path: Path, contacts: int) -> None:
    """Separate contacts, in Siconos' block storage."""
    ends, numbers = (" ".join(map(str, span)) for span in (range(3, 3 * contacts + 1, 3), range(contacts)))
    with path.open("w") as file:
        print(3, contacts, 1, 3 * contacts, 3 * contacts, contacts, contacts, contacts, ends, ends, file=file)
        print(contacts + 1, contacts, numbers, contacts, numbers, file=file)
        file.writelines(f"{block} {' 1.2345678901234567e+00' * 9}\n" for block in range(contacts))
        print("-1.2345678901234567e+00\n" * (3 * contacts), "0.5\n" * contacts, file=file)


def reading() -> Rows:
    """Format | Contacts | MiB | Seconds | µs a contact | Peak memory, MiB"""
    for extension in ("hdf5", "json", "dat"):
        for contacts in (10**4, 10**5, 10**6):
            with tempfile.TemporaryDirectory() as name:
                file = Path(name) / f"pile.{extension}"
                if extension == "dat":
                    write_dat(file, contacts)
                else:
                    size = ["--set", "start=dense", "--set", f"bodies={round(contacts / 3.5)}"]
                    conebench("simulate", "sphere-stack", *size, "--steps", 1, "--max-iter", 0, "--export", file)
                begun = time.perf_counter()
                report = conebench("solve", file, "-s", "pgj", "--max-iter", 0)
                seconds = time.perf_counter() - begun - report["seconds"] - report["judge_seconds"]
                sizes = report["contacts"], file.stat().st_size / 2**20
                yield extension, *sizes, seconds, 1e6 * seconds / sizes[0], round(report["memory"] / 2**20)


TABLES = {
    table.__name__: table
    for table in (sweeps, against_chrono, judging, auto, interior_points, stepping, growth, campaign, reading)
}

if __name__ == "__main__":
    for name in sys.argv[1:] or TABLES:
        print_table((TABLES[name].__doc__ or "").split(" | "), TABLES[name]())
