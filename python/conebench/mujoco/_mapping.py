"""How MuJoCo's constraint problem becomes the bench's.

MuJoCo finds the forces f, within their cones and bounds, that minimise

    ½ fᵀ(J M⁻¹ Jᵀ + R) f + fᵀ(J a₀ − a_ref),

where a₀ is the acceleration without constraints. With γ = hf that is the relaxed law for

    D = Jᵀ,    k = Mv + h·qfrc_smooth,    b = −Jv − h·a_ref,

and then M⁻¹(Dγ + k) is the velocity after an explicit step.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import mujoco
import numpy as np

from .. import _arrays
from .._problem import Problem

if TYPE_CHECKING:
    from .._types import Block, Indices

ROW_TYPES = {
    int(row_type): name.removeprefix("mjCNSTR_") for name, row_type in mujoco.mjtConstraint.__members__.items()
}
UNILATERAL_ROWS = ("LIMIT_JOINT", "LIMIT_TENDON", "CONTACT_FRICTIONLESS", "CONTACT_PYRAMIDAL")
BOUNDED_ROWS = ("FRICTION_DOF", "FRICTION_TENDON")
# Under these, a flex's elasticity is a force like any other.
EXPLICIT_INTEGRATORS = ("mjINT_EULER", "mjINT_RK4")
MEMORY_WARNINGS = [int(mujoco.mjtWarning.mjWARN_CONTACTFULL), int(mujoco.mjtWarning.mjWARN_CNSTRFULL)]


def check_model(model: mujoco.MjModel, data: mujoco.MjData) -> None:
    """Refuses a model under which MuJoCo's forces do not solve the problem above."""
    if not (isinstance(model, mujoco.MjModel) and isinstance(data, mujoco.MjData)):
        raise ValueError("give a mujoco.MjModel and then its mujoco.MjData")
    if data.qpos.shape != (model.nq,) or data.xpos.shape != (model.nbody, 3):
        raise ValueError("this MjData belongs to another model")

    integrator = mujoco.mjtIntegrator(model.opt.integrator).name
    causes = []
    if model.opt.noslip_iterations > 0:
        causes.append(
            "no-slip iterations change the friction forces after the solve, so that they solve no one problem; "
            "set model.opt.noslip_iterations = 0"
        )
    if integrator == "mjINT_DISCRETE":
        causes.append(
            "the discrete integrator adds stiffness and damping to M within the solve; set model.opt.integrator to "
            "another, such as mjINT_EULER"
        )
    if integrator not in EXPLICIT_INTEGRATORS and _has_flex_elasticity(model):
        causes.append(
            "flex elasticity enters the solve's M unless it is integrated explicitly; use mjINT_EULER or mjINT_RK4, "
            "with a small time step"
        )
    if causes:
        raise ValueError("MuJoCo would solve another problem than the bench can hold: " + ". Also, ".join(causes))


def _has_flex_elasticity(model: mujoco.MjModel) -> bool:
    return bool(model.nflex and (np.any(model.flex_stiffness) or np.any(model.flex_bending)))


def pose(model: mujoco.MjModel, data: mujoco.MjData) -> None:
    """`mj_forward` up to the solve, without the sensors and the control callback."""
    if not (np.all(np.isfinite(data.qpos)) and np.all(np.isfinite(data.qvel))):
        raise ValueError("the state holds a number that is not finite")
    with enough_memory(data):
        mujoco.mj_fwdPosition(model, data)
    mujoco.mj_fwdVelocity(model, data)
    mujoco.mj_fwdActuation(model, data)
    mujoco.mj_fwdAcceleration(model, data)


@contextmanager
def enough_memory(data: mujoco.MjData) -> Iterator[None]:
    """Fails if MuJoCo runs out of memory. It would only warn and drop the constraints, and may crash after that."""
    # It prints a warning only while its count is 0.
    data.warning.number[MEMORY_WARNINGS] = 1
    yield
    if np.any(data.warning.number[MEMORY_WARNINGS] > 1):
        raise ValueError('MuJoCo has too little memory for the constraints; raise <size memory="..."/> in the model')


def problem_of(model: mujoco.MjModel, data: mujoco.MjData, name: str | None) -> Problem:
    """Of data that has been posed."""
    step = model.opt.timestep
    momentum = np.empty(model.nv)
    mujoco.mj_mulM(model, data, momentum, data.qvel)
    row_velocities = np.zeros(data.nefc)
    if data.nefc:
        mujoco.mj_mulJacVec(model, data, row_velocities, data.qvel)
    return Problem.matrix_free(
        _mass(model, data),
        _directions(model, data),
        momentum + step * data.qfrc_smooth,
        -row_velocities - step * data.efc_aref,
        blocks=_blocks(data, step),
        compliance=data.efc_R,
        law="relaxed",
        name=name,
    )


def _blocks(data: mujoco.MjData, step: float) -> list[Block]:
    blocks: list[Block] = []
    row_types = data.efc_type.tolist()
    row = 0
    while row < data.nefc:
        row_type = ROW_TYPES[row_types[row]]
        rows = 1
        if row_type == "EQUALITY":
            blocks.append("bilateral")
        elif row_type in UNILATERAL_ROWS:
            blocks.append("unilateral")
        elif row_type in BOUNDED_ROWS:
            bound = step * data.efc_frictionloss[row]
            blocks.append({"kind": "bounded", "lower": -bound, "upper": bound})
        elif row_type == "CONTACT_ELLIPTIC":
            contact = data.contact[data.efc_id[row]]
            rows = contact.dim
            blocks.append({"kind": "contact", "friction": [contact.friction[: rows - 1]]})
        else:
            words = row_type.lower().replace("_", " ")
            raise ValueError(f"MuJoCo's rows of {words} (mjCNSTR_{row_type}) have no block in the bench; remove them")
        row += rows
    return blocks


def _mass(model: mujoco.MjModel, data: mujoco.MjData) -> _arrays.Triplets:
    """MuJoCo stores the lower triangle."""
    rows, places = _stored_entries(model.M_rowadr, model.M_rownnz)
    columns = model.M_colind[places]
    values = data.M[places]
    below = rows != columns
    return _arrays.of_entries(
        "M",
        (model.nv, model.nv),
        np.concatenate([rows, columns[below]]),
        np.concatenate([columns, rows[below]]),
        np.concatenate([values, values[below]]),
    )


def _directions(model: mujoco.MjModel, data: mujoco.MjData) -> _arrays.Triplets:
    """D = Jᵀ."""
    if not mujoco.mj_isSparse(model):
        jacobian = data.efc_J[: data.nefc * model.nv].reshape(data.nefc, model.nv)
        return _arrays.triplets("D", jacobian.T)
    rows, places = _stored_entries(data.efc_J_rowadr, data.efc_J_rownnz)
    return _arrays.of_entries("D", (model.nv, data.nefc), data.efc_J_colind[places], rows, data.efc_J[places])


def _stored_entries(starts: Indices, counts: Indices) -> tuple[Indices, Indices]:
    """Each entry's row, and its place among the values. MuJoCo may leave room between two rows."""
    rows = np.repeat(np.arange(len(counts)), counts)
    entries_before_row = np.cumsum(counts) - counts
    place_in_row = np.arange(len(rows)) - entries_before_row[rows]
    return rows, starts[rows] + place_in_row
