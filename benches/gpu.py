"""Prints the GPU's tables of docs/performance.md.

    `cargo build --release && python3 benches/gpu.py [TABLE...]`.

The counts need no card. A time is given only if the adapter is a real one.
"""

import sys
import tempfile
from pathlib import Path

from performance import CONTACTS_PER_SPHERE, Rows, dense_pile
from programs import BINARY, Report, conebench, print_table, run

KIB = 2**10
BATCH_PROBLEMS = 4096
# A pile of 50 contacts, which the batch takes at frictions from the first to the last.
BATCH_PILE = (*dense_pile(19), "--set", "width=9.7")
LEAST_FRICTION = 0.1
MOST_FRICTION = 0.9
# The piles are not solved, since a software adapter would take hours.
PILE_SWEEPS = 100
# On a card the batches take turns, and each keeps its best time.
BATCH_REPEATS = 3


def traffic_cells(report: Report) -> list[object]:
    device = report["device"]
    uploaded = round(device["uploaded_bytes"] / KIB)
    return [device["dispatches"], device["read_backs"], uploaded, round(device["read_bytes"] / KIB)]


def traffic_row(name: str, problem: object, spec: str, *flags: object) -> list[object]:
    report = conebench("solve", problem, "-s", spec, *flags)
    path = report["device"]["path"]
    return [name, report["contacts"], f"`{spec}`", path, report["iterations"], *traffic_cells(report)]


def traffic() -> Rows:
    """Problem | Contacts | Solver | Path | Sweeps | Dispatches | Read-backs | KiB up | KiB down"""
    for dataset in ("forklift", "sphere-stack"):
        for spec in ("ansgs-gpu:law=relaxed", "ansgs-gpu:law=relaxed,path=grid"):
            yield traffic_row(dataset, dataset, spec, "--time-limit", 600)
    for contacts in (10**5, 10**6):
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder) / "pile.hdf5"
            pile = dense_pile(round(contacts / CONTACTS_PER_SPHERE))
            conebench("simulate", *pile, "--steps", 1, "--max-iter", 0, "--export", file)
            yield traffic_row("a dense pile", file, "pgs-gpu", "--max-iter", PILE_SWEEPS, "--time-limit", 600)


def has_card() -> bool:
    return not run([BINARY, "list", "--json"])["adapters"][0]["software"]


def batch_runs(*specs: str) -> list[Report]:
    """The runs of these solvers on all the problems at once. The processor's have all its cores."""
    spacing = (MOST_FRICTION - LEAST_FRICTION) / (BATCH_PROBLEMS - 1)
    frictions = ",".join(f"{LEAST_FRICTION + index * spacing:.6f}" for index in range(BATCH_PROBLEMS))
    solvers = [word for spec in specs for word in ("-s", spec)]
    repeats = BATCH_REPEATS if has_card() else 1
    flags = ["--grid", f"mu={frictions}", "--batch", "--law", "relaxed", "--repeats", repeats, "--json"]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "pile.json"
        conebench("simulate", *BATCH_PILE, "--steps", 1, "--export", file)
        runs: list[Report] = run([BINARY, "compare", file, *solvers, *flags])["runs"]
    return runs


def least_seconds(runs: list[Report]) -> float:
    return float(min(report["batch"]["seconds"] for report in runs))


def batch() -> Rows:
    """Solver | Solved | Contacts | Most sweeps | Dispatches | Read-backs | KiB up | KiB down | Speed over all cores'"""
    for on_device, on_processor in [("ansgs-gpu", "ansgs:order=colored"), ("pgs-gpu", "pgs:order=colored")]:
        runs = batch_runs(on_device, on_processor)
        device_runs = [report for report in runs if report["solver"] == on_device]
        processor_runs = [report for report in runs if report["solver"] != on_device]
        first_runs = [report for report in device_runs if report["repeat"] == 0]
        solved = sum(report["status"] == "solved" for report in first_runs)
        ratio = least_seconds(processor_runs) / least_seconds(device_runs)
        yield (
            f"`{on_device}`",
            f"{solved} of {len(first_runs)}",
            first_runs[0]["contacts"],
            max(report["iterations"] for report in first_runs),
            *traffic_cells(first_runs[0]),
            ratio if has_card() else "needs a card",
        )


TABLES = {table.__name__: table for table in (traffic, batch)}

if __name__ == "__main__":
    for name in sys.argv[1:] or TABLES:
        print_table((TABLES[name].__doc__ or "").split(" | "), TABLES[name]())
