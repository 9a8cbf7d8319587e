"""Makes the five exhibits of a paper on the solver in spectral.py, and sets the paper if pdflatex is installed.

python examples/paper/exhibits.py
"""

import argparse
import shutil
import subprocess
from pathlib import Path
from typing import Any

from spectral import spectral

import conebench as cb

HERE = Path(__file__).parent
STYLE = HERE / "style.toml"
RIVALS = ["pgs", "apgd"]
# The solver is in NumPy and its rivals in Rust, so they are compared by their products with N, not by time.
COST = "products"


def single_problems(out: Path) -> None:
    """Convergence, the profile and the table all come from one run of the new solver, beside the stored rivals."""
    results = cb.compare(cb.datasets(), spectral, time_limit=60, cost=COST, out=out / "datasets")
    beside_rivals: dict[str, Any] = {"stored": True, "solver": ["spectral", *RIVALS], "cost": COST, "style": STYLE}
    cb.plot(results, out / "convergence.pdf", problem="brazil-nut", **beside_rivals)
    cb.plot(results, out / "profile.pdf", profile=True, tol=1e-4, **beside_rivals)
    print(cb.table(results, out / "table.tex", tol=1e-6, **beside_rivals))


def scaling(out: Path) -> None:
    sizes = {"bodies": [4, 8, 16, 32, 64]}
    results = cb.compare("tower", [spectral, RIVALS], grid=sizes, tol=1e-6, cost=COST, out=out / "towers")
    cb.plot(results, out / "scaling.pdf", against="bodies", cost=COST, style=STYLE)


def warm_starts(out: Path) -> None:
    pile = out / "pile"
    cb.simulate("sphere-stack", "auto:law=relaxed", set={"bodies": 40}, steps=250, tol=1e-6, record=pile)
    warm = cb.compare(pile, [spectral, "apgd"], warm="own", tol=1e-3, cost=COST, out=out / "warm")
    cold = cb.compare(pile, spectral, warm="none", tol=1e-3, cost=COST, out=out / "cold")
    cb.plot([warm, cold], out / "sequence.pdf", against="step", cost=COST, style=STYLE)
    print(cb.table([warm, cold], cost=COST, style=STYLE))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--out", type=Path, default="conebench-paper", help="the folder for the paper")
    out = parser.parse_args().out
    single_problems(out)
    scaling(out)
    warm_starts(out)
    shutil.copy(HERE / "paper.tex", out)
    if shutil.which("pdflatex") is None:
        print(f"The exhibits are in {out}. There is no pdflatex to set {out / 'paper.tex'}.")
        return
    command = ["pdflatex", "-interaction=batchmode", "-halt-on-error", "paper.tex"]
    subprocess.run(command, cwd=out, check=True, stdout=subprocess.DEVNULL)
    print(f"The paper is {out / 'paper.pdf'}.")


if __name__ == "__main__":
    main()
