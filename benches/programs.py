"""Runs conebench and its peers, each of which prints JSON."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SHARED = Path(os.environ.get("CONEBENCH_SHARED", ROOT.parent / "shared"))
SCRATCH = ROOT / "target" / "benchmarks"
BINARY = ROOT / "target" / "release" / "conebench"
Report = dict[str, Any]


def run(words: Sequence[object], folder: Path | None = None) -> Report:
    """The JSON of a program that runs in this folder, with its peak memory in bytes under `memory`."""
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        process = subprocess.Popen([str(word) for word in words], stdout=out, stderr=err, env=environment, cwd=folder)
        _, _, usage = os.wait4(process.pid, 0)
        out.seek(0)
        err.seek(0)
        try:
            return {**json.load(out), "memory": 1024 * usage.ru_maxrss}
        except json.JSONDecodeError:
            raise RuntimeError(f"{words} printed no result: {err.read().decode()[-500:]}") from None


def conebench(*words: object) -> Report:
    return run([BINARY, *words, "--threads", 1, "--json"])


@cache
def siconos_binary() -> Path:
    """Compiles the Siconos peer, unless it is there."""
    SCRATCH.mkdir(parents=True, exist_ok=True)
    hdf5 = subprocess.check_output(["pkg-config", "--cflags", "--libs", "hdf5"], text=True).split()
    headers = [f"-isystem/usr/include/{folder}" for folder in ("siconos", "siconos/numerics", "suitesparse")]
    source = SHARED / "tools" / "siconos_peer.c"
    program = SCRATCH / "siconos_peer"
    libraries = ["-lsiconos_numerics", "-lfclib", "-lm"]
    if not program.exists():
        subprocess.run(["cc", "-O2", "-o", program, source, *headers, *hdf5, *libraries], check=True)
    return program


def siconos(*words: object) -> Report:
    return run([siconos_binary(), *words])


def chrono(*words: object) -> Report:
    """CHRONO_PYTHON names a Python that has conda-forge's pychrono."""
    return run([os.environ.get("CHRONO_PYTHON", sys.executable), SHARED / "tools" / "chrono_peer.py", "stack", *words])


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print("|", " | ".join(header), "|")
    print("|" + "---|" * len(header))
    for row in rows:
        cells = [f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row]
        print("|", " | ".join(cells), "|", flush=True)
    print()
