"""The model and the state that a problem came from. MuJoCo's solvers take nothing else."""

from __future__ import annotations

import copy
import weakref
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import mujoco
import numpy as np

if TYPE_CHECKING:
    from .._problem import Problem
    from .._types import Indices, Vector

# Within a recording. The bench passes over hidden folders when it looks for problems.
FOLDER = ".mujoco"
MODEL_FILE = "model.mjb"
STATE_VERSION = 1
WHOLE_STATE = mujoco.mjtState.mjSTATE_INTEGRATION
# What sleeps is no part of MuJoCo's state vector.
SLEEP_ARRAYS = ("tree_asleep", "tree_awake", "body_awake", "body_awake_ind", "parent_awake_ind", "dof_awake_ind")
SLEEP_COUNTS = ("ntree_awake", "nbody_awake", "nparent_awake", "nv_awake")


class State(NamedTuple):
    values: Vector
    # By the names of MjData's fields.
    sleep: dict[str, Indices]

    @classmethod
    def of(cls, model: mujoco.MjModel, data: mujoco.MjData) -> State:
        values = np.empty(mujoco.mj_stateSize(model, WHOLE_STATE))
        mujoco.mj_getState(model, data, values, WHOLE_STATE)
        return cls(values, {field: np.array(getattr(data, field)) for field in SLEEP_ARRAYS + SLEEP_COUNTS})

    def as_data(self, model: mujoco.MjModel) -> mujoco.MjData:
        data = mujoco.MjData(model)
        mujoco.mj_setState(model, data, self.values, WHOLE_STATE)
        # A sleeping tree keeps the poses and the inertia that it had, so those are found while it is awake.
        mujoco.mj_fwdPosition(model, data)
        for field in SLEEP_ARRAYS:
            getattr(data, field)[:] = self.sleep[field]
        for field in SLEEP_COUNTS:
            setattr(data, field, int(self.sleep[field]))
        return data

    def save(self, problem: Problem, recording: Path) -> None:
        file = recording / FOLDER / f"{problem.hash}.npz"
        arrays: dict[str, Any] = {"version": STATE_VERSION, "values": self.values, **self.sleep}
        np.savez(file, **arrays)


@dataclass
class Origin:
    problem_hash: str
    # A copy, which later changes to the user's model leave alone. Origins share it, so it must not be changed.
    model: mujoco.MjModel
    state: State

    def __reduce__(self) -> tuple[Any, ...]:
        return _registered, (self.problem_hash, self.model, self.state)


# By their problems' hashes, since a solver is given only a problem's numbers. Each lasts as long as its problem.
_ORIGINS: weakref.WeakValueDictionary[str, Origin] = weakref.WeakValueDictionary()


def remember(problem: Problem, model: mujoco.MjModel, data: mujoco.MjData) -> Origin:
    """The problem must keep what this returns."""
    return _registered(problem.hash, _shared_copy(model), State.of(model, data))


def _registered(problem_hash: str, model: mujoco.MjModel, state: State) -> Origin:
    return _ORIGINS.setdefault(problem_hash, Origin(problem_hash, model, state))


def _shared_copy(model: mujoco.MjModel) -> mujoco.MjModel:
    """A model with textures takes megabytes, so the problems of one motion share one copy."""
    origins = list(_ORIGINS.values())
    if origins and _content(origins[-1].model) == _content(model):
        return origins[-1].model
    return copy.copy(model)


def _content(model: mujoco.MjModel) -> bytearray:
    content = bytearray(mujoco.mj_sizeModel(model))
    mujoco.mj_saveModel(model, buffer=np.frombuffer(content, dtype=np.uint8))
    return content


def save_model(model: mujoco.MjModel, recording: Path) -> None:
    (recording / FOLDER / MODEL_FILE).write_bytes(_content(model))


def origin_of(problem: Problem) -> Origin | None:
    """From memory, or from the recording that the problem's file lies in."""
    origin = _ORIGINS.get(problem.hash)
    if origin is not None or problem.path is None:
        return origin
    folder = problem.path.parent / FOLDER
    state_file = folder / f"{problem.hash}.npz"
    if not state_file.is_file():
        return None
    with np.load(state_file) as stored:
        if stored["version"] > STATE_VERSION:
            raise ValueError(f"{state_file}: its version is newer than this program's; upgrade conebench")
        state = State(stored["values"], {field: stored[field] for field in SLEEP_ARRAYS + SLEEP_COUNTS})
    return Origin(problem.hash, mujoco.MjModel.from_binary_path(str(folder / MODEL_FILE)), state)
