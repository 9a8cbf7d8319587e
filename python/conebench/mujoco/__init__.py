"""MuJoCo's constraint problems, as problems of the bench. It needs `pip install mujoco`.

MuJoCo solves for forces and accelerations. Times the time step h they are the bench's impulses and velocities, so
`run.impulses / model.opt.timestep` is `data.efc_force`, row for row. `conebench.peers` has MuJoCo's own solvers.
"""

from __future__ import annotations

import copy
import operator
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import mujoco

from .._call import warn
from .._problem import Problem
from .._sequence import Step, clear_folder, write_sequence
from . import _keys, _mapping, _state

if TYPE_CHECKING:
    from .._types import PathLike

__all__ = ["problem", "record"]

# What a control callback may set during a step.
CONTROLS = ("ctrl", "qfrc_applied", "xfrc_applied")


def problem(model: mujoco.MjModel, data: mujoco.MjData, *, name: str | None = None) -> Problem:
    """The constraint problem of the present state and controls: the one that the next `mj_step` would solve.

    It is matrix-free and compliant, and states the relaxed law. Under the pyramidal cone each of a pyramid's edges is
    a unilateral row, as in MuJoCo. Its `solution` is MuJoCo's own answer, to the model's tolerance.

    It works on a copy, so `data` needs no `mj_forward` and is left as it is. No control callback is called.

    Raises:
        ValueError: If MuJoCo would solve another problem than the bench can hold. The message names the cause.
    """
    _mapping.check_model(model, data)
    posed = _posed(model, copy.copy(data), name)
    posed._origin = _state.Origin.of(model, data)
    return posed


def record(
    model: mujoco.MjModel,
    data: mujoco.MjData,
    steps: int,
    out: PathLike,
    *,
    every: int = 1,
    control: Callable[[mujoco.MjModel, mujoco.MjData], object] | None = None,
    overwrite: bool = False,
) -> list[Path]:
    """Advances `data` by this many steps, writes their problems to the folder `out` as a sequence, and returns those
    files. A step's recorded guess is MuJoCo's own answer to the step before it, written or not.

    A step without constraints has no file, since every solver would solve it. The hidden folder `.mujoco` gets the
    model and the states, from which MuJoCo's own solvers can race on the files later.

    Args:
        every: Writes only every so many steps' problems.
        control: Is called with the model and the data before each step, to set the controls.
        overwrite: Whether to replace a recording that `out` already holds.
    """
    _mapping.check_model(model, data)
    if model.opt.integrator == mujoco.mjtIntegrator.mjINT_RK4 and mujoco.get_mjcb_control() is not None:
        raise ValueError(
            "under RK4 a control callback sets other controls at each of a step's four stages, and the first are lost; "
            "pass it as control= instead"
        )
    steps = _positive_count("steps", steps)
    every = _positive_count("every", every)
    folder = Path(out)
    states = folder / _state.FOLDER
    clear_folder(folder, overwrite, states.glob("*.npz"))
    states.mkdir(exist_ok=True)
    _state.save_model(model, folder)
    files = write_sequence(folder, _recorded_steps(model, data, range(1, steps + 1), every, control, folder))
    if not files:
        warn(f"no recorded step had a constraint, so {folder} holds no problem")
    return files


def _recorded_steps(
    model: mujoco.MjModel,
    data: mujoco.MjData,
    numbers: range,
    every: int,
    control: Callable[[mujoco.MjModel, mujoco.MjData], object] | None,
    folder: Path,
) -> Iterator[Step]:
    """Advances `data`, and saves the state of each step that it yields."""
    keys = _keys.BlockKeys()
    before = mujoco.MjData(model)
    for number in numbers:
        is_recorded = number % every == 0
        if is_recorded:
            # The data still holds the constraints of the step before, with their forces.
            earlier_rows = keys.rows_by_key(data)
            earlier_impulses = model.opt.timestep * data.efc_force
        if control is not None:
            control(model, data)
        if not is_recorded:
            mujoco.mj_step(model, data)
            continue
        _mapping.check_model(model, data)
        mujoco.mj_copyData(before, model, data)
        mujoco.mj_step(model, data)
        for field in CONTROLS:
            getattr(before, field)[...] = getattr(data, field)
        state = _state.State.of(model, before)
        posed = _posed(model, before, None)
        if posed.rows > 0:
            state.save(posed, folder)
            rows = keys.rows_by_key(before)
            yield Step(posed, list(rows), _keys.carried(earlier_impulses, earlier_rows, rows), number)


def _posed(model: mujoco.MjModel, scratch: mujoco.MjData, name: str | None) -> Problem:
    """The problem of this state, with MuJoCo's answer."""
    _mapping.pose(model, scratch)
    posed = _mapping.problem_of(model, scratch, name)
    mujoco.mj_fwdConstraint(model, scratch)
    posed._handle = posed._handle.annotated({"law": posed.law}, model.opt.timestep * scratch.efc_force)
    return posed


def _positive_count(keyword: str, given: int) -> int:
    if not hasattr(given, "__index__") or operator.index(given) < 1:
        raise ValueError(f"{keyword}={given!r} is not allowed; give a whole number of at least 1")
    return operator.index(given)
