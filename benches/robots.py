"""The models on which `speed.py` races MuJoCo."""

from pathlib import Path
from typing import NamedTuple

from programs import SCRATCH, SHARED

MODELS = SHARED / "robots" / "models"

HUMANOIDS = """
<mujoco>
  <option timestep="0.005"/>
  <size memory="500M"/>
  <asset><model name="humanoid" file="{humanoid}"/></asset>
  <worldbody>
    <geom type="plane" size="50 50 0.1"/>
    <replicate count="10" offset="4 0 0" sep="x">
      <replicate count="10" offset="0 4 0" sep="y">
        <attach model="humanoid" body="torso" prefix="robot"/>
      </replicate>
    </replicate>
  </worldbody>
</mujoco>
"""

SPHERES = """
<mujoco>
  <option timestep="0.005"/>
  <size memory="500M"/>
  <worldbody>
    <geom type="plane" size="1 1 0.1"/>
    <geom type="plane" size="1 1 0.1" pos="0.5 0 0" zaxis="-1 0 0"/>
    <geom type="plane" size="1 1 0.1" pos="-0.5 0 0" zaxis="1 0 0"/>
    <geom type="plane" size="1 1 0.1" pos="0 0.5 0" zaxis="0 -1 0"/>
    <geom type="plane" size="1 1 0.1" pos="0 -0.5 0" zaxis="0 1 0"/>
    <replicate count="10" offset="0.055 0.001 0">
      <replicate count="10" offset="0.001 0.055 0">
        <replicate count="10" offset="0.003 0.002 0.055">
          <body pos="-0.27 -0.27 0.04"><freejoint/><geom size="0.025"/></body>
        </replicate>
      </replicate>
    </replicate>
  </worldbody>
</mujoco>
"""


class Robot(NamedTuple):
    name: str
    model: Path
    # The steps before the one that is solved, and the size of the random controls during them.
    steps: int
    effort: float = 0
    # MuJoCo's PGS takes minutes on the large models, and does not reach the residual.
    solvers: tuple[str, ...] = ("newton", "cg", "pgs")
    rounds: int = 8


def written(name: str, text: str) -> Path:
    path = SCRATCH / name
    path.write_text(text)
    return path


def robots() -> list[Robot]:
    humanoids = written("humanoids.xml", HUMANOIDS.format(humanoid=(MODELS / "humanoid.xml").resolve()))
    return [
        Robot("humanoid", MODELS / "humanoid.xml", steps=500, effort=1),
        Robot("every-row", MODELS / "every-row.xml", steps=300),
        Robot("22 humanoids", MODELS / "22_humanoids.xml", steps=500, effort=1),
        Robot("humanoid and 100 objects", MODELS / "humanoid100.xml", steps=500),
        Robot("dominos", MODELS / "dominos.xml", steps=500),
        Robot("stonehenge", MODELS / "stonehenge.xml", steps=500),
        Robot("100 humanoids", humanoids, steps=500, effort=1, solvers=("newton", "cg"), rounds=4),
        Robot("1,000 spheres", written("spheres.xml", SPHERES), steps=200, solvers=("newton", "cg"), rounds=3),
    ]
