"""Writes the built-in problems that have compliance, bounded rows or friction sets, beside this file.

Each is one time step of a small mechanism, in SI units. It needs NumPy and SciPy.
"""

import json
from dataclasses import dataclass, field
from itertools import combinations, product
from pathlib import Path
from typing import Any

import numpy as np
import scipy.linalg

Json = dict[str, Any]

STEP = 0.01
GRAVITY = 9.81
UP = np.array([0.0, 0.0, 1.0])
# Entries below this are the rounding of a zero.
NEGLIGIBLE = 1e-14
# Spheres whose centres are a diameter apart to within this share touch.
TOUCHING = 1e-9


@dataclass
class Body:
    centre: np.ndarray
    # The mass three times, and the moments of inertia about the world's axes.
    inertia: np.ndarray
    # Linear, then angular.
    velocity: np.ndarray


@dataclass
class Bodies:
    """Rigid bodies, and the rows of their contacts."""

    bodies: list[Body]
    gravity: np.ndarray = field(default_factory=lambda: -GRAVITY * UP)
    blocks: list[Json] = field(default_factory=list)
    rows: list[np.ndarray] = field(default_factory=list)

    def add_contact(
        self, upper: int, lower: int | None, point: np.ndarray, normal: np.ndarray, friction: list[list[float]]
    ) -> None:
        """A third row of friction is torsion. Two further ones are rolling. `lower` is None for the ground."""
        second = np.cross(normal, [1.0, 0.0, 0.0])
        second /= np.linalg.norm(second)
        first = np.cross(second, normal)
        torques = {2: [], 3: [normal], 4: [first, second]}[sum(map(len, friction))]
        wrenches = [(force, np.zeros(3)) for force in (normal, first, second)]
        wrenches += [(np.zeros(3), torque) for torque in torques]
        for force, torque in wrenches:
            row = np.zeros((len(self.bodies), 6))
            for body, sign in ((upper, 1), (lower, -1)):
                if body is not None:
                    arm = point - self.bodies[body].centre
                    row[body] = sign * np.concatenate([force, torque + np.cross(arm, force)])
            self.rows.append(row.ravel())
        self.blocks.append({"kind": "contact", "friction": friction})

    def problem(self) -> Json:
        masses = np.concatenate([body.inertia for body in self.bodies])
        kick = np.concatenate([STEP * self.gravity, np.zeros(3)])
        momentum = masses * np.concatenate([body.velocity + kick for body in self.bodies])
        return matrix_free(self.blocks, np.diag(masses), np.array(self.rows), momentum, np.zeros(len(self.rows)))


def sparse(matrix: np.ndarray) -> Json:
    entries = [[int(i), int(j), float(matrix[i, j])] for i, j in np.argwhere(np.abs(matrix) > NEGLIGIBLE)]
    return {"rows": matrix.shape[0], "columns": matrix.shape[1], "entries": entries}


def matrix_free(blocks: list[Json], mass: np.ndarray, rows: np.ndarray, momentum: np.ndarray, bias: np.ndarray) -> Json:
    return {"blocks": blocks, "M": sparse(mass), "D": sparse(rows.T), "k": momentum.tolist(), "b": bias.tolist()}


def box(centre: list[float], size: np.ndarray, mass: float, velocity: list[float]) -> Body:
    moments = mass * (np.sum(size**2) - size**2) / 12
    return Body(np.array(centre), np.concatenate([np.full(3, mass), moments]), np.array(velocity))


def rest_box(world: Bodies, upper: int, lower: int | None, size: np.ndarray, friction: list[list[float]]) -> None:
    """A contact at each lower corner."""
    for x, y in product((-0.5, 0.5), repeat=2):
        world.add_contact(upper, lower, world.bodies[upper].centre + size * [x, y, -0.5], UP, friction)


def soft_tower() -> Json:
    """Each row is a spring of stiffness K, which in one implicit step has the compliance 1/(Kh²)."""
    size = np.array([0.4, 0.4, 0.2])
    levels = 8
    normal_stiffness, tangent_stiffness = 1e7, 1e6
    world = Bodies([])
    for level in range(levels):
        push = 0.3 if level == levels - 1 else 0.0
        world.bodies.append(box([0, 0, size[2] * (level + 0.5)], size, 2.0**level, [push, push / 3, 0, 0, 0, 0]))
    for level in range(levels):
        rest_box(world, level, level - 1 if level else None, size, [[0.5, 0.5]])
    stiffnesses = np.tile([normal_stiffness, tangent_stiffness, tangent_stiffness], len(world.blocks))
    return world.problem() | {"compliance": (1 / (stiffnesses * STEP**2)).tolist()}


def brushed_floor() -> Json:
    size = np.array([0.3, 0.2, 0.1])
    count = 8
    world = Bodies([])
    for index in range(count):
        angle = np.pi * index / count
        speed = 0.02 * 2.0 ** (index % 4)
        velocity = [speed * np.cos(angle), speed * np.sin(angle), 0, 0, 0, 0.1 * (index % 3)]
        world.bodies.append(box([index, 0, size[2] / 2], size, 1.0, velocity))
    for index in range(count):
        rest_box(world, index, None, size, [[0.2, 0.8]])
    return world.problem()


def ball_pile(friction: list[list[float]], gravity: np.ndarray, spin: float) -> Json:
    """14 balls in a square pyramid. Neighbours of one layer are a little apart, and the balls spin by turns."""
    radius, mass, spacing = 0.1, 1.0, 0.22
    rise = np.sqrt(4 * radius**2 - spacing**2 / 2)
    inertia = np.repeat([mass, 0.4 * mass * radius**2], 3)
    world = Bodies([], gravity)
    for layer, side in enumerate((3, 2, 1)):
        for i, j in product(range(side), repeat=2):
            centre = np.array([(i + layer / 2) * spacing, (j + layer / 2) * spacing, radius + layer * rise])
            turn = spin * (len(world.bodies) % 3 - 1)
            world.bodies.append(Body(centre, inertia, np.array([0, 0, 0, 0, 0, turn])))
    for index, ball in enumerate(world.bodies):
        if ball.centre[2] == radius:
            world.add_contact(index, None, ball.centre - radius * UP, UP, friction)
    for lower, upper in combinations(range(len(world.bodies)), 2):
        offset = world.bodies[upper].centre - world.bodies[lower].centre
        if abs(np.linalg.norm(offset) / (2 * radius) - 1) < TOUCHING:
            world.add_contact(upper, lower, world.bodies[lower].centre + offset / 2, offset / (2 * radius), friction)
    return world.problem()


def robot_arm() -> Json:
    """A planar arm of uniform rods, in joint angles, at rest with its tip on a table. Each motor asks for a speed."""
    length, mass = 0.3, 2.0
    headings = np.radians([70, 40, 5, -25, -55, -80])
    wanted_speeds = [-0.4, 0.02, -0.3, 0.0, 0.5, -0.05]
    torque_limits = [60, 60, 30, 30, 3, 3]
    friction_torque = 0.5
    joints = len(headings)
    rods = length * np.column_stack([np.cos(headings), np.sin(headings)])
    pivots = np.cumsum(rods, axis=0) - rods

    def jacobian(link: int, point: np.ndarray) -> np.ndarray:
        """The velocity along x, the velocity upwards and the spin of a point on a link."""
        arms = point - pivots
        rows: np.ndarray = np.array([-arms[:, 1], arms[:, 0], np.ones(joints)]) * (np.arange(joints) <= link)
        return rows

    of_centres = np.vstack([jacobian(link, pivots[link] + rods[link] / 2) for link in range(joints)])
    rod_inertia = np.diag([mass, mass, mass * length**2 / 12])
    mass_matrix = of_centres.T @ scipy.linalg.block_diag(*[rod_inertia] * joints) @ of_centres
    momentum = of_centres.T @ np.tile([0, -STEP * mass * GRAVITY, 0], joints)

    along, upwards, _ = jacobian(joints - 1, pivots[-1] + rods[-1])
    rows = np.vstack([np.eye(joints), np.eye(joints), upwards, along])
    limits = [*torque_limits, *[friction_torque] * joints]
    blocks: list[Json] = [{"kind": "bounded", "lower": -STEP * limit, "upper": STEP * limit} for limit in limits]
    blocks.append({"kind": "contact", "friction": [[0.6]]})
    bias = np.concatenate([np.negative(wanted_speeds), np.zeros(joints + 2)])
    return matrix_free(blocks, (mass_matrix + mass_matrix.T) / 2, rows, momentum, bias)


def main() -> None:
    slope = np.radians(12)
    downhill = GRAVITY * np.array([np.sin(slope), 0, -np.cos(slope)])
    problems = {
        "soft-tower": soft_tower(),
        "robot-arm": robot_arm(),
        "spinning-pile": ball_pile([[0.5, 0.5, 0.02]], -GRAVITY * UP, spin=1.0),
        "rolling-pile": ball_pile([[0.5, 0.5], [0.01, 0.01]], downhill, spin=0.0),
        "brushed-floor": brushed_floor(),
    }
    for name, problem in problems.items():
        document = {"format": "conebench-problem", "version": 2, "title": name} | problem
        Path(__file__).with_name(f"{name}.json").write_text(json.dumps(document, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
