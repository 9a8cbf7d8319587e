from pathlib import Path

import numpy as np
import pytest

import conebench as cb

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="there is no ../shared")


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "error::conebench.BenchWarning")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def random_arrays(contacts, seed=1):
    """N, r and μ, with N well conditioned."""
    rng = np.random.default_rng(seed)
    rows = 3 * contacts
    root = rng.normal(size=(rows, 2 * rows))
    return root @ root.T / (2 * rows), rng.normal(size=rows), rng.uniform(0.2, 0.8, contacts)


def random_problem(contacts, seed=1, **keywords):
    return cb.Problem(*random_arrays(contacts, seed), **keywords)


def sliding_contact(**keywords):
    """Under Coulomb's law γ = (1, −0.5, 0), and under the relaxed one (1.6, −0.8, 0)."""
    return cb.Problem(np.eye(3), [-1, 2, 0], 0.5, **keywords)


@cb.solver
def jacobi(problem, guess, omega=0.2):
    """The algorithm of the built-in `pgj`, under any model."""
    impulses = guess
    while True:
        velocities = problem.with_slip(problem.velocities(impulses))
        impulses = problem.project(impulses - omega * velocities / problem.scales)
        yield impulses
