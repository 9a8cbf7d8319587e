"""Rejudges the answers listed in a JSON file with the independent judge, which must be on PYTHONPATH."""

import functools
import json
import math
import sys
from pathlib import Path

import judge
import numpy as np

read_problem = functools.cache(judge.read_problem)
disagreements = 0
for entry in json.loads(Path(sys.argv[1]).read_text()):
    printed, saved = entry["printed"], judge.read_impulses(entry["answer"])
    for file in entry["files"]:
        problem = read_problem(file)
        impulses = saved
        if problem.r.size != saved.size or "GMP" in printed["problem"]:
            # FCLIB puts contacts first and pads unilateral rows; the file's row map says where each went.
            with judge.h5py.File(file) as written:
                places = written["conebench/row_map"][()] if "conebench/row_map" in written else slice(None)
            impulses = np.zeros(problem.r.size)
            impulses[places] = saved
        model = printed["law"], printed["facets"] or 0, printed["measure"], printed["fit"] or "inner"
        found = judge.residual(problem, impulses, *model), judge.objective(problem, impulses)
        for ours, theirs in zip((printed["residual"], printed["objective"]), found, strict=True):
            if not math.isclose(ours, theirs, rel_tol=1e-7, abs_tol=1e-13):
                print(file, printed["problem"], model, ours, theirs)
                disagreements += 1
sys.exit(disagreements > 0)
