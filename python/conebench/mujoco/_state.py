"""The model and the state that a problem came from. MuJoCo's solvers take nothing else."""

from __future__ import annotations

import copy
import weakref
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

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
    # A copy, which later changes to the user's model leave alone. Origins share it, so it must not be changed.
    model: mujoco.MjModel
    state: State

    # The one that was made last, for as long as its problem lasts.
    latest: ClassVar[weakref.ref[Origin] | None] = None

    @classmethod
    def of(cls, model: mujoco.MjModel, data: mujoco.MjData) -> Origin:
        """A model with textures takes megabytes, so the problems of one motion share one copy."""
        earlier = cls.latest() if cls.latest else None
        if earlier is not None and _content(earlier.model) == _content(model):
            origin = cls(earlier.model, State.of(model, data))
        else:
            origin = cls(copy.copy(model), State.of(model, data))
        cls.latest = weakref.ref(origin)
        return origin


def _content(model: mujoco.MjModel) -> bytearray:
    content = bytearray(mujoco.mj_sizeModel(model))
    mujoco.mj_saveModel(model, buffer=np.frombuffer(content, dtype=np.uint8))
    return content


def save_model(model: mujoco.MjModel, recording: Path) -> None:
    (recording / FOLDER / MODEL_FILE).write_bytes(_content(model))


def origin_of(problem: Problem) -> Origin | None:
    """From memory, or from the recording that the problem's file lies in."""
    if isinstance(problem._origin, Origin):
        return problem._origin
    if problem.path is None:
        return None
    folder = problem.path.parent / FOLDER
    state_file = folder / f"{problem.hash}.npz"
    if not state_file.is_file():
        return None
    with np.load(state_file) as stored:
        if stored["version"] > STATE_VERSION:
            raise ValueError(f"{state_file}: its version is newer than this program's; upgrade conebench")
        state = State(stored["values"], {field: stored[field] for field in SLEEP_ARRAYS + SLEEP_COUNTS})
    return Origin(mujoco.MjModel.from_binary_path(str(folder / MODEL_FILE)), state)
