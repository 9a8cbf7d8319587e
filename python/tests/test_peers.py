import numpy as np
import pytest
from conftest import random_arrays, random_problem, sliding_contact

import conebench as cb

MODULES = {"pinocchio-admm": "pinocchio", "pinocchio-pgs": "pinocchio", "scs": "scs"}
LAWS = {"pinocchio-admm": ["relaxed", "coulomb"], "pinocchio-pgs": ["coulomb"], "scs": ["relaxed"]}


@pytest.fixture(params=MODULES)
def peer(request):
    pytest.importorskip(MODULES[request.param])
    return request.param


def test_a_peer_finds_the_closed_forms(peer):
    for law, impulses in {"relaxed": [1.6, -0.8, 0], "coulomb": [1, -0.5, 0]}.items():
        run = cb.solve(sliding_contact(), peer, law=law)
        if law in LAWS[peer]:
            assert run.status == "solved" and np.allclose(run.impulses, impulses)
        else:
            assert run.status == "unsupported" and "law" in run.reason


@pytest.mark.parametrize("is_sparse", [False, True])
def test_a_peer_agrees_with_our_solver_on_contacts_among_other_rows(peer, is_sparse):
    bounded = [{"kind": "bounded", "lower": -0.1, "upper": 0.2}, {"kind": "bounded", "upper": -0.3}]
    blocks = ["bilateral", "contact", *bounded, "contact", "unilateral", "unilateral", "bilateral"]
    delassus, free_velocities, _ = random_arrays(4)
    copies = 12 if is_sparse else 1
    problem = cb.Problem(
        np.kron(np.eye(copies), delassus),
        np.tile(free_velocities, copies),
        [0.3, 0.9] * copies,
        blocks=blocks * copies,
        compliance=np.linspace(0.1, 1, 12 * copies),
        law=LAWS[peer][0],
    )
    run = cb.solve(problem, peer, tol=1e-7, history=True)
    assert run.status == "solved" and len(run.history) > 3
    assert np.allclose(run.impulses, cb.solve(problem, "newton").impulses, atol=1e-5)
    assert cb.solve(problem, peer, tol=1e-7, max_iter=2).iterations == 2


def test_a_peer_refuses_a_pyramid(peer):
    assert cb.solve(sliding_contact(), peer, facets=4).status == "unsupported"


@pytest.mark.parametrize("name", ["rolling-pile", "brushed-floor"])
def test_scs_takes_friction_sets_and_pinocchio_refuses_them(peer, name):
    run = cb.solve(name, peer, law="relaxed", tol=1e-5)
    assert run.status == ("solved" if peer == "scs" else "unsupported")


def test_pinocchios_sweeps_are_counted_as_ours():
    pytest.importorskip("pinocchio")
    delassus, free_velocities, _ = random_arrays(2)
    problem = cb.Problem(delassus, free_velocities, blocks=["unilateral"] * 6)
    for sweeps in (1, 3):
        ours, theirs = (cb.solve(problem, name, tol=0, max_iter=sweeps) for name in ("pgs", "pinocchio-pgs"))
        assert theirs.iterations == sweeps and np.allclose(theirs.impulses, ours.impulses, rtol=1e-12)


def test_a_peers_own_settings_are_its_options():
    pytest.importorskip("pinocchio")
    problem = random_problem(4)
    specs = ["pinocchio-admm", "pinocchio-admm:admm_update_rule=CONSTANT,rho_init=30"]
    usual, changed = cb.compare(problem, specs, law="relaxed")
    assert usual.status == changed.status == "solved" and changed.iterations > usual.iterations
    with pytest.raises(ValueError, match="there is no option `rho`"):
        cb.solve(problem, "pinocchio-admm:rho=1")


def test_a_simulation_says_that_a_peer_timed_itself(peer):
    assert cb.simulate("incline", peer, steps=2, law=LAWS[peer][0]).self_timed
    assert not cb.simulate("incline", steps=2).self_timed


def test_pinocchios_pgs_goes_on_where_its_own_test_sees_no_error():
    pytest.importorskip("pinocchio")
    # Each row's update is exact in binary, so right after it that row has no error at all.
    problem = cb.Problem([[1, 0.5], [0.5, 1]], [-1, -1], blocks=["unilateral"] * 2)
    run = cb.solve(problem, "pinocchio-pgs")
    assert (run.status, run.iterations) == ("solved", cb.solve(problem, "pgs").iterations)
