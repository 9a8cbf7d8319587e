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
    law, facets, fit = printed["law"], printed["facets"] or 0, printed["fit"] or "inner"
    problem = read_blocks(file) if printed["measure"] == "scaled" else read_problem(file)
    impulses = in_file_order(saved, file, problem.r.size)
    found = {"objective": judge.objective(problem, impulses)}
    if printed["measure"] == "scaled":
        return found | judge_blocks.assess(problem, impulses, law, facets, fit)
    return found | {"residual": judge.residual(problem, impulses, law, facets, FIRST_NAMES[printed["measure"]], fit)}


def allowance(key, found):
    if key == "cross_check":
        return CROSS_CHECK_ROUNDING
    if key == "residual" and "cross_check" in found:
        return CROSS_CHECK_ROUNDING / judge_blocks.CROSS_CHECK_SLACK
    return ROUNDING


disagreements = 0
for entry in json.loads(Path(sys.argv[1]).read_text()):
    printed, saved = entry["printed"], judge.read_impulses(entry["answer"])
    for file in entry["files"]:
        found = opinion(file, saved, printed)
        if printed["status"] == "solved" and found["residual"] > printed["tolerance"]:
            print(file, printed["spec"], "is called solved, but its residual is", found["residual"])
            disagreements += 1
        for key, theirs in found.items():
            if not math.isclose(printed[key], theirs, rel_tol=1e-7, abs_tol=allowance(key, found)):
                print(file, printed["spec"], printed["law"], printed["facets"], key, printed[key], theirs)
                disagreements += 1
sys.exit(disagreements > 0)
