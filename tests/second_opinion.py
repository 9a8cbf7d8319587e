"""Rejudges the answers listed in a JSON file with the independent judges, which must be on PYTHONPATH."""

import functools
import json
import math
import sys
from pathlib import Path

import judge
import judge_blocks
import numpy as np

read_problem = functools.cache(judge.read_problem)
read_blocks = functools.cache(judge_blocks.read_problem)
# judge.py has version 1 of each measure, under the name that it had then.
FIRST_NAMES = {"natural": "scaled", "siconos-local": "siconos", "fclib-pooled": "fclib", "faf": "faf"}
# How far rounding alone may move a value. The cross-check's divisor can be a millionth of the velocities, so
# it magnifies their last bits, which in SciPy depend on the processor.
ROUNDING = 1e-13
CROSS_CHECK_ROUNDING = 1e-9


def in_file_order(saved, file, rows):
    """FCLIB puts contacts first and pads unilateral rows; the file's row map says where each went."""
    if not judge.h5py.is_hdf5(file):
        return saved
    with judge.h5py.File(file) as written:
        places = written["conebench/row_map"][()] if "conebench/row_map" in written else slice(None)
    impulses = np.zeros(rows)
    impulses[places] = saved
    return impulses


def opinion(file, saved, printed):
    """What the independent judge finds in the saved impulses, under the keys that conebench prints."""
    law = printed["law"]
    facets = printed["facets"] or 0
    fit = printed["fit"] or "inner"
    problem = read_blocks(file) if printed["measure"] == "scaled" else read_problem(file)
    impulses = in_file_order(saved, file, problem.r.size)
    found = {"objective": judge.objective(problem, impulses)}
    if printed["measure"] == "scaled":
        return found | judge_blocks.assess(problem, impulses, law, facets, fit)
    measure = FIRST_NAMES[printed["measure"]]
    return found | {"residual": judge.residual(problem, impulses, law, facets, measure, fit)}


def allowance(key, found):
    if key == "cross_check":
        return CROSS_CHECK_ROUNDING
    if key == "residual" and "cross_check" in found:
        return CROSS_CHECK_ROUNDING / judge_blocks.CROSS_CHECK_SLACK
    return ROUNDING


def disagreements(file, saved, printed):
    found = opinion(file, saved, printed)
    if printed["status"] == "solved" and found["residual"] > printed["tolerance"]:
        yield f"it is called solved, but its residual is {found['residual']}"
    for key, theirs in found.items():
        if not math.isclose(printed[key], theirs, rel_tol=1e-7, abs_tol=allowance(key, found)):
            yield f"{key} is printed as {printed[key]}, but is {theirs}"


def main(answers_path):
    status = 0
    for entry in json.loads(Path(answers_path).read_text()):
        printed = entry["printed"]
        saved = judge.read_impulses(entry["answer"])
        for file in entry["files"]:
            for disagreement in disagreements(file, saved, printed):
                print(file, printed["spec"], printed["law"], printed["facets"], disagreement)
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
