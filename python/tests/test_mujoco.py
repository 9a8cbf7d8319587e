import copy
import gc
import pickle
from pathlib import Path

import numpy as np
import pytest
from conftest import SHARED, needs_shared, sliding_contact

import conebench as cb

mujoco = pytest.importorskip("mujoco")

# Contacts of 1, 3, 4 and 6 rows, unequal tangents, friction and limits of a joint and a tendon, and a closed loop.
WORKSHOP = """
<mujoco>
  <option timestep="0.004" impratio="3"/>
  <worldbody>
    <geom name="floor" type="plane" size="3 3 0.1" condim="1" zaxis="0.2 0.1 1"/>
    <body pos="0 0 0.1"><freejoint/><geom size="0.1" condim="1"/></body>
    <body pos="0 1 0"><freejoint/><geom size="0.1" condim="4"/></body>
    <body pos="0 -1 0.2"><freejoint/><geom type="ellipsoid" size="0.1 0.15 0.08" condim="6"/></body>
    <body pos="1 0 -0.1"><freejoint/><geom name="crate" type="box" size="0.1 0.1 0.1"/></body>
    <body name="post" pos="1 1 -0.15"><freejoint/><geom type="box" size="0.1 0.2 0.1"/></body>
    <body pos="-1 0 1">
      <joint name="shoulder" axis="0 1 0" range="-10 10" frictionloss="0.1" damping="0.1"/>
      <geom type="capsule" size="0.03" fromto="0 0 0 0.3 0 0"/>
      <body pos="0.3 0 0"><joint name="elbow" axis="0 1 0"/><geom type="capsule" size="0.03" fromto="0 0 0 0.3 0 0"/>
        <body pos="0.3 0 0"><joint name="wrist" axis="0 1 0"/><geom size="0.04" pos="0.1 0 0"/></body>
      </body>
    </body>
  </worldbody>
  <contact><pair geom1="floor" geom2="crate" friction="0.1 0.5"/></contact>
  <tendon><fixed range="-0.2 0.2" frictionloss="0.05"><joint joint="elbow" coef="1"/></fixed></tendon>
  <equality><joint joint1="wrist" joint2="elbow"/></equality>
  <actuator><motor joint="elbow"/></actuator>
</mujoco>
"""
JELLY = """
<mujoco>
  <option integrator="{integrator}" timestep="0.0002"/>
  <worldbody>
    <geom type="plane" size="1 1 0.1"/>
    <flexcomp name="jelly" type="grid" dim="3" count="2 2 2" spacing="0.1 0.1 0.1" pos="0 0 0.05" radius="0.005">
      <contact selfcollide="none"/><elasticity young="1e4"/>
    </flexcomp>
  </worldbody>
</mujoco>
"""
CAPSTAN = """
<mujoco>
  <worldbody>
    <site name="a" pos="-1 0 0"/><site name="b" pos="0 0 1"/>
    <body pos="1 0 0"><joint type="slide" axis="0 0 1"/><geom size="0.1"/><site name="c"/></body>
  </worldbody>
  <tendon>
    <spatial stiffness="10" springlength="1"><site site="a"/><site site="b" capstan="0.3"/><site site="c"/></spatial>
  </tendon>
</mujoco>
"""
CONES = [mujoco.mjtCone.mjCONE_ELLIPTIC, mujoco.mjtCone.mjCONE_PYRAMIDAL]
JACOBIANS = [mujoco.mjtJacobian.mjJAC_DENSE, mujoco.mjtJacobian.mjJAC_SPARSE]


def stepped(model, steps, **options):
    for key, value in options.items():
        setattr(model.opt, key, value)
    data = mujoco.MjData(model)
    for _ in range(steps):
        mujoco.mj_step(model, data)
    return model, data


def workshop(steps=100, **options):
    return stepped(mujoco.MjModel.from_xml_string(WORKSHOP), steps, **options)


def exact_forces(model, data):
    """MuJoCo's answer to the digits that it can reach."""
    model, data = copy.copy(model), copy.copy(data)
    model.opt.tolerance, model.opt.iterations = 1e-30, 300
    mujoco.mj_forward(model, data)
    return data.efc_force


def assert_gives_mujocos_forces(model, data):
    run = cb.solve(cb.mujoco.problem(model, data), tol=1e-10)
    expected = exact_forces(model, data)
    assert run.status == "solved" and np.linalg.norm(expected) > 0
    assert np.linalg.norm(run.impulses / model.opt.timestep - expected) <= 1e-6 * np.linalg.norm(expected)


@pytest.mark.parametrize("jacobian", JACOBIANS)
@pytest.mark.parametrize("cone", CONES)
def test_every_kind_of_row_gives_mujocos_forces(cone, jacobian):
    model, data = workshop(cone=cone, jacobian=jacobian)
    data.ctrl[:] = -0.3
    assert_gives_mujocos_forces(model, data)
    mujoco.mj_forward(model, data)
    assert len(set(data.efc_type)) == 7 and set(data.contact.dim) == {1, 3, 4, 6}


@needs_shared
@pytest.mark.parametrize("cone", CONES)
@pytest.mark.parametrize("file", sorted((SHARED / "robots" / "models").glob("*.xml")), ids=lambda file: file.stem)
def test_the_corpus_models_give_mujocos_forces(file, cone):
    assert_gives_mujocos_forces(*stepped(mujoco.MjModel.from_xml_path(str(file)), 120, cone=cone))


def test_the_data_is_left_alone_and_the_problem_holds_mujocos_answer():
    model, data = workshop()
    before = pickle.dumps(data)
    problem = cb.mujoco.problem(model, data, name="workshop")
    assert pickle.dumps(data) == before
    mujoco.mj_forward(model, data)
    assert np.allclose(problem.solution, model.opt.timestep * data.efc_force)
    assert (problem.law, problem.name) == ("relaxed", "workshop")


def test_a_state_without_constraints_is_an_empty_problem():
    model = mujoco.MjModel.from_xml_string(
        '<mujoco><worldbody><body><freejoint/><geom size="1"/></body></worldbody></mujoco>'
    )
    data = mujoco.MjData(model)
    problem = cb.mujoco.problem(model, data)
    assert problem.rows == 0 and [run.status for run in cb.compare(problem, ["auto", "mujoco-cg"])] == ["solved"] * 2
    with pytest.warns(cb.BenchWarning, match="no recorded step had a constraint"):
        assert cb.mujoco.record(model, data, 3, "empty") == []


def test_what_breaks_the_mapping_is_refused_by_name():
    def refusal(xml, **options):
        model, data = stepped(mujoco.MjModel.from_xml_string(xml), 0, **options)
        with pytest.raises(ValueError) as caught:
            cb.mujoco.problem(model, data)
        return str(caught.value)

    assert "no-slip" in refusal(WORKSHOP, noslip_iterations=3)
    assert "discrete integrator" in refusal(WORKSHOP, integrator=mujoco.mjtIntegrator.mjINT_DISCRETE)
    assert "flex elasticity" in refusal(JELLY.format(integrator="discrete"))
    assert "capstan" in refusal(CAPSTAN)
    with pytest.raises(ValueError, match="another model"):
        cb.mujoco.problem(mujoco.MjModel.from_xml_string(CAPSTAN), workshop(0)[1])


def test_explicit_flex_elasticity_keeps_the_mapping():
    assert_gives_mujocos_forces(*stepped(mujoco.MjModel.from_xml_string(JELLY.format(integrator="Euler")), 50))


def test_a_recording_holds_the_problems_that_the_steps_solved():
    def control(model, data):
        data.ctrl[:] = np.sin(40 * data.time)

    model, data = workshop(tolerance=1e-30)
    replayed = copy.copy(data)
    files = cb.mujoco.record(model, data, 6, "motion", every=2, control=control)
    assert [file.name for file in files] == ["step-000002.json", "step-000004.json", "step-000006.json"]
    for file in files:
        for _ in range(2):
            control(model, replayed)
            mujoco.mj_step(model, replayed)
        assert cb.judge(file, model.opt.timestep * replayed.efc_force) < 1e-8
    assert np.array_equal(replayed.qpos, data.qpos)

    assert {run.status for run in cb.compare("motion", ["auto", "mujoco-newton"])} == {"solved"}
    with pytest.raises(ValueError, match="holds a recording"):
        cb.mujoco.record(model, data, 1, "motion")
    cb.mujoco.record(model, data, 1, "motion", overwrite=True)
    assert [file.name for file in Path("motion").glob("step*")] == ["step-000001.json"]


def test_a_recording_follows_a_control_callback_and_calls_it_once_a_step():
    model, data = workshop(tolerance=1e-30)
    calls = []

    def control(model, data):
        calls.append(data.time)
        data.ctrl[:] = len(calls)

    mujoco.set_mjcb_control(control)
    try:
        files = cb.mujoco.record(model, data, 2, "motion")
        model.opt.integrator = mujoco.mjtIntegrator.mjINT_RK4
        with pytest.raises(ValueError, match="under RK4 a control callback"):
            cb.mujoco.record(model, data, 2, "stages")
    finally:
        mujoco.set_mjcb_control(None)
    assert len(calls) == 2 and cb.judge(files[-1], model.opt.timestep * data.efc_force) < 1e-8


@pytest.mark.parametrize("cone", CONES)
@pytest.mark.parametrize("peer", ["mujoco-newton", "mujoco-cg", "mujoco-pgs"])
def test_mujocos_solvers_are_held_to_the_judges_tolerance(peer, cone):
    model, data = workshop(cone=cone)
    problem = cb.mujoco.problem(model, data)
    # The problem has its own copy of all that the peer needs.
    model.geom_friction[:] = data.qvel[:] = 0
    problem = pickle.loads(pickle.dumps(problem))
    gc.collect()

    run = cb.solve(problem, peer, tol=1e-6)
    assert run.status == "solved" and cb.judge(problem, run.impulses) <= 1e-6
    assert cb.solve(problem, peer, tol=1e-6, max_iter=run.iterations // 2).status != "solved"
    assert cb.solve(problem, peer, tol=1e-6, guess=cb.solve(problem, tol=1e-12).impulses).iterations <= 1


def test_mujocos_solvers_refuse_what_is_not_theirs():
    assert "only its own problems" in cb.solve(sliding_contact(), cb.peers.mujoco_newton).reason
    run = cb.solve(cb.mujoco.problem(*workshop()), "mujoco-newton", law="coulomb")
    assert (run.status, run.reason) == ("unsupported", "MuJoCo solves only the relaxed law")


def test_sleeping_bodies_are_left_out_as_in_mujoco():
    xml = """
    <mujoco><option><flag sleep="enable"/></option><worldbody><geom type="plane" size="9 9 1"/>
      <body pos="0 1 0.1"><freejoint/><geom type="box" size="0.1 0.1 0.1"/></body>
      <body pos="0 0 0.1"><freejoint name="ball"/><geom size="0.1"/></body>
    </worldbody></mujoco>"""
    model, data = stepped(mujoco.MjModel.from_xml_string(xml), 0)
    data.joint("ball").qvel[0] = 1
    mujoco.mj_step(model, data, 500)
    assert (data.tree_asleep >= 0).tolist() == [True, False]
    assert_gives_mujocos_forces(model, data)
    assert cb.solve(cb.mujoco.problem(model, data), "mujoco-newton").status == "solved"


def test_too_little_memory_is_an_error_and_never_a_smaller_problem(capfd):
    def raft(memory):
        balls = "".join(f'<geom size="0.1" pos="{x} {y} 0"/>' for x in range(10) for y in range(10))
        world = f'<geom type="plane" size="9 9 1"/><body pos="0 0 0.099"><freejoint/>{balls}</body>'
        model = mujoco.MjModel.from_xml_string(
            f'<mujoco><size memory="{memory}"/><worldbody>{world}</worldbody></mujoco>'
        )
        return cb.mujoco.problem(model, mujoco.MjData(model))

    # N, of 400 rows, takes 1.3 MB. Each of PGS's runs forms it anew.
    assert cb.solve(raft("3M"), "mujoco-pgs", tol=0, max_iter=100).iterations == 100
    assert "too little memory" in cb.solve(raft("1M"), "mujoco-pgs", tol=1e-7).reason
    with pytest.raises(ValueError, match="too little memory"):
        raft("100K")
    assert capfd.readouterr() == ("", "")


def crowd(**options):
    """25 lone balls, and then the only island that takes many iterations."""
    balls = "".join(f'<body pos="{x} 3 0.099"><freejoint/><geom size="0.1"/></body>' for x in range(25))
    box = '<body pos="{} 0 {}"><freejoint/><geom type="box" size="0.1 0.1 0.1"/></body>'
    tower = "".join(box.format(0.03 * level, 0.099 + 0.199 * level) for level in range(4))
    xml = f'<mujoco><worldbody><geom type="plane" size="99 9 1"/>{balls}{tower}</worldbody></mujoco>'
    return cb.mujoco.problem(*stepped(mujoco.MjModel.from_xml_string(xml), 0, gravity=[6, 2, -8], **options))


@pytest.mark.parametrize("peer", ["mujoco-newton", "mujoco-cg"])
def test_the_count_covers_islands_that_mujoco_keeps_no_count_of(peer):
    problem = crowd()
    run = cb.solve(problem, peer, tol=1e-6)
    assert run.status == "solved" and run.iterations > 1
    assert cb.solve(problem, peer, tol=1e-6, max_iter=run.iterations).status == "solved"
    assert cb.solve(problem, peer, tol=1e-6, max_iter=run.iterations - 1).status == "iteration-limit"


def test_problems_with_the_same_numbers_each_keep_their_own_model():
    def residuals(problems):
        return [run.residual for run in cb.compare(problems, "mujoco-cg", tol=0, max_iter=5)]

    no_islands = {"disableflags": int(mujoco.mjtDisableBit.mjDSBL_ISLAND)}
    apart = residuals(crowd()) + residuals(crowd(**no_islands))
    together = {"islands": crowd(), "whole": crowd(**no_islands)}
    assert together["islands"].hash == together["whole"].hash
    assert residuals(together) == apart and apart[0] != apart[1]
