"""MuJoCo's constraint problems, as problems of the bench. It needs `pip install mujoco`.

MuJoCo solves for forces and accelerations. Times the time step h they are the bench's impulses and velocities, so
`run.impulses / model.opt.timestep` is `data.efc_force`, row for row. `conebench.peers` has MuJoCo's own solvers.
"""

from __future__ import annotations

import copy
import operator
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import mujoco

from .._call import warn
from .._problem import Problem
from . import _mapping, _state

if TYPE_CHECKING:
    from .._types import PathLike

__all__ = ["problem", "record"]

# What a control callback may set during a step.
CONTROLS = ("ctrl", "qfrc_applied", "xfrc_applied")
# The digits of a step's number in its file's name, so that the names sort in order.
STEP_DIGITS = 6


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
    """Advances `data` by this many steps, writes each step's problem to the folder `out`, and returns the files.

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
    _prepare_folder(folder, overwrite)
    _state.save_model(model, folder)

    files = []
    before = mujoco.MjData(model)
    for step in range(1, steps + 1):
        if control is not None:
            control(model, data)
        if step % every != 0:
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
            files.append(folder / f"step-{step:0{STEP_DIGITS}}.json")
            state.save(posed, folder)
            posed.write(files[-1])
    if not files:
        warn(f"no recorded step had a constraint, so {folder} holds no problem")
    return files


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


def _prepare_folder(folder: Path, overwrite: bool) -> None:
    """The steps of two recordings must never be mixed."""
    states = folder / _state.FOLDER
    earlier = [*folder.glob("step-" + "[0-9]" * STEP_DIGITS + "*.json"), *states.glob("*.npz")]
    if earlier and not overwrite:
        raise ValueError(f"{folder} holds a recording; name another folder, or pass overwrite=True")
    try:
        for file in earlier:
            file.unlink()
        states.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ValueError(f"{folder}: cannot be written: {error.strerror}") from None
