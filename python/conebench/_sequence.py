"""Writes the steps of any simulator as a sequence, which `compare` solves in order from warm starts."""

from __future__ import annotations

import json
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ._problem import Problem

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from ._types import PathLike

FILE_NAME = "sequence.json"
FORMAT = "conebench-sequence"
VERSION = 1
# The digits of a step's number in its file's name, so that the names sort in order.
STEP_DIGITS = 6
STEP_FILES = "step-" + "[0-9]" * STEP_DIGITS + "*.json"


class Step(NamedTuple):
    """One time step of a motion."""

    problem: Problem
    # One for each block. A block has the same key in every step, and keys are compared as texts.
    keys: Sequence[Hashable]
    # The impulses that the simulator started from, for `warm="recorded"`.
    guess: ArrayLike | None = None
    # By default, one more than that of the step before.
    number: int | None = None


def write_sequence(out: PathLike, steps: Iterable[Step], *, overwrite: bool = False) -> list[Path]:
    """Writes each step's problem and `sequence.json` to the folder `out`, and returns the problems' files.

    Args:
        steps: In order. They are written one at a time, so a generator needs no memory for them.
        overwrite: Whether to replace a sequence that `out` already holds.
    """
    folder = Path(out)
    clear_folder(folder, overwrite)
    files: list[Path] = []
    entries = []
    number = 0
    for given in steps:
        step = Step(*given)
        if step.number is not None and step.number <= number and files:
            raise ValueError(f"step {step.number} follows step {number}; their numbers must rise")
        number = number + 1 if step.number is None else int(step.number)
        keys = _checked_keys(step, number)
        files.append(folder / f"step-{number:0{STEP_DIGITS}}.json")
        handle = step.problem._handle
        (handle if step.guess is None else handle.with_guess(step.guess)).write(files[-1])
        entries.append(json.dumps({"step": number, "problem": files[-1].name, "keys": keys}))
    if entries:
        lines = ",\n  ".join(entries)
        content = f'{{"format": "{FORMAT}", "version": {VERSION}, "steps": [\n  {lines}\n]}}\n'
        (folder / FILE_NAME).write_text(content, encoding="utf-8")
    return files


def _checked_keys(step: Step, number: int) -> list[str]:
    keys = [str(key) for key in step.keys]
    blocks = len(step.problem.offsets) - 1
    if len(keys) != blocks:
        raise ValueError(f"step {number} has {len(keys)} keys, but its problem has {blocks} blocks")
    if len(set(keys)) < blocks:
        raise ValueError(f"step {number} has one key twice; each block needs its own")
    return keys


def clear_folder(folder: Path, overwrite: bool, others: Iterable[Path] = ()) -> None:
    """The steps of two recordings must never be mixed. `others` are further files of an earlier one."""
    earlier = [*folder.glob(FILE_NAME), *folder.glob(STEP_FILES), *others]
    if earlier and not overwrite:
        raise ValueError(f"{folder} holds a recording; name another folder, or pass overwrite=True")
    try:
        for file in earlier:
            file.unlink()
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ValueError(f"{folder}: cannot be written: {error.strerror}") from None
