"""A key for each block of MuJoCo's constraint problem, which stays the same for as long as its constraint lasts."""

from __future__ import annotations

import itertools
from collections import Counter, defaultdict
from typing import TYPE_CHECKING

import mujoco
import numpy as np

from ._mapping import ROW_TYPES

if TYPE_CHECKING:
    from .._types import Vector

# The points at which two shapes touch, by their numbers.
Points = dict[int, "Vector"]


class BlockKeys:
    """Follows the constraints of a motion.

    A contact's key names its two shapes and its point, which takes over the number of the nearest earlier point. Any
    other row's names its kind and its joint, tendon or equality. A last number counts the blocks of one constraint.
    """

    def __init__(self) -> None:
        self.earlier: dict[str, Points] = {}

    def rows_by_key(self, data: mujoco.MjData) -> dict[str, slice]:
        """The rows of each block of data that has been posed, in their order."""
        contact_names = self.contact_names(data)
        rows = {}
        blocks_of: Counter[str] = Counter()
        row = 0
        while row < data.nefc:
            row_type = ROW_TYPES[int(data.efc_type[row])]
            owner = int(data.efc_id[row])
            name = contact_names[owner] if row_type.startswith("CONTACT") else f"{row_type.lower()}-{owner}"
            size = int(data.contact.dim[owner]) if row_type == "CONTACT_ELLIPTIC" else 1
            rows[f"{name}/{blocks_of[name]}"] = slice(row, row + size)
            blocks_of[name] += 1
            row += size
        return rows

    def contact_names(self, data: mujoco.MjData) -> dict[int, str]:
        places: defaultdict[str, Points] = defaultdict(dict)
        for index in range(data.ncon):
            places[_pair_name(data, index)][index] = _place(data, index)
        names = {}
        numbered = {}
        for pair, points in places.items():
            numbers = _numbers(points, self.earlier.get(pair, {}))
            numbered[pair] = {number: points[index] for index, number in numbers.items()}
            names.update({index: f"{pair}.{number}" for index, number in numbers.items()})
        self.earlier = numbered
        return names


def _pair_name(data: mujoco.MjData, index: int) -> str:
    contact = data.contact[index]
    sides = []
    for geom, flex, element, vertex in zip(contact.geom, contact.flex, contact.elem, contact.vert, strict=True):
        sides.append(f"geom{geom}" if geom >= 0 else f"flex{flex}:{element}:{vertex}")
    return "-".join(sides)


def _place(data: mujoco.MjData, index: int) -> Vector:
    """In the frame of the second shape, where a corner stays put however its body moves."""
    contact = data.contact[index]
    geom = contact.geom[1]
    if geom < 0:
        return np.array(contact.pos)
    place: Vector = (contact.pos - data.geom_xpos[geom]) @ data.geom_xmat[geom].reshape(3, 3)
    return place


def _numbers(points: Points, earlier: Points) -> dict[int, int]:
    """Pairs the points with earlier ones, the nearest first. One that is left over gets a number that is free."""
    pairs = itertools.product(points, earlier)
    numbers: dict[int, int] = {}
    for index, number in sorted(pairs, key=lambda pair: float(np.linalg.norm(points[pair[0]] - earlier[pair[1]]))):
        if index not in numbers and number not in numbers.values():
            numbers[index] = number
    free = (number for number in itertools.count() if number not in earlier)
    return {index: numbers[index] if index in numbers else next(free) for index in points}


def carried(impulses: Vector, earlier: dict[str, slice], later: dict[str, slice]) -> Vector:
    """The impulses on the `earlier` rows, for the `later` ones. A block that is new starts from zero."""
    guess = np.zeros(max((rows.stop for rows in later.values()), default=0))
    for key, rows in later.items():
        if key in earlier and len(impulses[earlier[key]]) == len(guess[rows]):
            guess[rows] = impulses[earlier[key]]
    return guess
