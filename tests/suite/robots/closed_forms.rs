//! One time step of small mechanisms whose answers are known, with every solver that takes them.

use conebench::{Block, BlockList, Problem, SparseMatrix, Status};

use crate::support::{
    COULOMB_CONE, MODELS, RELAXED_CONE, assert_solver, diagonal_matrix, distance, limits, norm,
    solve, solve_with_all,
};

const STEP: f64 = 0.01;
const GRAVITY: f64 = 9.81;
const MASS: f64 = 2.0;
/// The impulse of the weight in one step.
const WEIGHT: f64 = MASS * GRAVITY * STEP;
const RADIUS: f64 = 0.1;
/// Of a solid ball.
const INERTIA: f64 = 0.4 * MASS * RADIUS * RADIUS;

/// Of the expected impulses' norm.
const ACCURACY: f64 = 1e-6;
/// Clarabel's own accuracy can end above the tolerance, so `socp` is held to its impulses alone.
const CLARABELS_ACCURACY: f64 = 1e-5;

/// A diagonal M with these velocities in the absence of impulses. `rows` are those of Dᵀ.
fn mechanism<const DOFS: usize>(
    blocks: BlockList,
    masses: [f64; DOFS],
    free_motion: [f64; DOFS],
    rows: &[[f64; DOFS]],
    bias: &[f64],
) -> Problem {
    let mut entries = Vec::new();
    for (row, values) in rows.iter().enumerate() {
        entries.extend((0..DOFS).map(|dof| (dof, row, values[dof])));
    }
    let directions = SparseMatrix::from_triplets(DOFS, rows.len(), entries).unwrap();
    let momentum = (0..DOFS)
        .map(|dof| masses[dof] * free_motion[dof])
        .collect();
    let mass = diagonal_matrix(&masses);
    Problem::matrix_free_from(blocks, mass, &directions, momentum, bias.to_vec()).unwrap()
}

/// `measured` takes from the impulses what is unique about them.
#[track_caller]
fn assert_all_reach(
    problem: &Problem,
    models: &[&str],
    expected: &[f64],
    measured: fn(&[f64]) -> Vec<f64>,
) {
    let has_sets = problem.friction_sets(0).is_some();
    for form in [problem, &problem.to_assembled().unwrap()] {
        for outcome in solve_with_all(form, models, &limits(1e-10, 100_000)) {
            let run = &outcome.run;
            let may_decline = ["lemke", "nsgs:"]
                .iter()
                .any(|name| run.spec.starts_with(name));
            let needs_sphere = run.spec.contains("local=sphere");
            if run.status == Status::Unsupported && may_decline && (has_sets || needs_sphere) {
                assert!(run.reason.as_ref().unwrap().contains("block "), "{run:?}");
                continue;
            }
            let is_clarabel = run.solver == "socp";
            let accuracy = if is_clarabel {
                CLARABELS_ACCURACY
            } else {
                ACCURACY
            };
            let error = distance(&measured(&outcome.impulses), expected);
            let is_right = error <= accuracy * norm(expected);
            assert_solver(&outcome, is_right, &format!("reach {expected:?}"));
            assert_solver(
                &outcome,
                is_clarabel || run.status == Status::Solved,
                "solve this",
            );
        }
    }
}

#[track_caller]
fn assert_impulses(problem: &Problem, models: &[&str], expected: &[f64]) {
    assert_all_reach(problem, models, expected, <[f64]>::to_vec);
}

/// A spring of stiffness K at the height x pushes with γ = −Kh(x + hv), which is the row
/// u = v + x/h + γ/(Kh²).
#[test]
fn a_block_on_a_spring_rests_at_its_static_deflection_and_else_takes_an_implicit_step() {
    const STIFFNESS: f64 = 5000.0;
    let on_spring = |height: f64| {
        let mut blocks = BlockList::from(vec![Block::Unilateral]);
        blocks.set_compliance(vec![1.0 / (STIFFNESS * STEP * STEP)]);
        mechanism(
            blocks,
            [MASS],
            [-GRAVITY * STEP],
            &[[1.0]],
            &[height / STEP],
        )
    };
    assert_impulses(&on_spring(-MASS * GRAVITY / STIFFNESS), &MODELS, &[WEIGHT]);

    // From rest at x = 0: mv = −mgh − Kh²v.
    let velocity = -WEIGHT / (MASS + STIFFNESS * STEP * STEP);
    assert_impulses(
        &on_spring(0.0),
        &MODELS,
        &[-STIFFNESS * STEP * STEP * velocity],
    );
}

/// One joint with a bounded torque, which tries to give it the speed `wanted`.
fn joint(torque_limit: f64, free_speed: f64, wanted: f64) -> Problem {
    let mut blocks = BlockList::new();
    blocks.push_bounded(-torque_limit * STEP, torque_limit * STEP);
    mechanism(blocks, [INERTIA], [free_speed], &[[1.0]], &[-wanted])
}

#[test]
fn a_motor_reaches_its_speed_or_else_gives_its_torque_limit() {
    const LIMIT: f64 = 4.0;
    // The limit gives 5 rad/s in one step.
    assert_impulses(&joint(LIMIT, 0.0, 3.0), &MODELS, &[3.0 * INERTIA]);
    assert_impulses(&joint(LIMIT, 0.0, 30.0), &MODELS, &[LIMIT * STEP]);
    assert_impulses(&joint(LIMIT, 0.0, -30.0), &MODELS, &[-LIMIT * STEP]);
}

#[test]
fn joint_friction_holds_a_small_torque_and_slips_under_a_large_one() {
    const FRICTION: f64 = 0.5;
    let under = |torque: f64| joint(FRICTION, torque * STEP / INERTIA, 0.0);
    assert_impulses(&under(0.3), &MODELS, &[-0.3 * STEP]);
    assert_impulses(&under(0.8), &MODELS, &[-FRICTION * STEP]);
    assert_impulses(&under(-0.8), &MODELS, &[FRICTION * STEP]);
}

/// The rows of a ball's contact with the plane below it: the normal and two of sliding.
const BALL_ROWS: [[f64; 6]; 3] = [
    [0.0, 0.0, 1.0, 0.0, 0.0, 0.0],
    [1.0, 0.0, 0.0, 0.0, -RADIUS, 0.0],
    [0.0, 1.0, 0.0, RADIUS, 0.0, 0.0],
];

/// A ball on a plane, whose further rows are the torques about these axes.
fn ball(sets: &[Vec<f64>], axes: &[usize], free_motion: [f64; 6]) -> Problem {
    let mut blocks = BlockList::new();
    blocks.push_contact(sets);
    let mut rows = BALL_ROWS.to_vec();
    for axis in axes {
        rows.push(std::array::from_fn(|dof| f64::from(dof == 3 + axis)));
    }
    let masses = [MASS, MASS, MASS, INERTIA, INERTIA, INERTIA];
    mechanism(blocks, masses, free_motion, &rows, &vec![0.0; rows.len()])
}

/// In metres.
const TORSION: f64 = 0.02;

fn spinning_ball(spin: f64) -> Problem {
    let free_motion = [0.0, 0.0, -GRAVITY * STEP, 0.0, 0.0, spin];
    ball(&[vec![0.6, 0.6, TORSION]], &[2], free_motion)
}

#[test]
fn torsion_brakes_a_spinning_ball_with_its_full_torque_until_it_can_hold_it() {
    let both_laws = [COULOMB_CONE, RELAXED_CONE];
    assert_impulses(
        &spinning_ball(0.3),
        &both_laws,
        &[WEIGHT, 0.0, 0.0, -0.3 * INERTIA],
    );

    let fast = spinning_ball(5.0);
    assert_impulses(
        &fast,
        &[COULOMB_CONE],
        &[WEIGHT, 0.0, 0.0, -TORSION * WEIGHT],
    );
    // The relaxed law lifts the ball at μ|ω|: γ/m − gh = μ(ω − μγ/I).
    let pressure = (GRAVITY * STEP + TORSION * 5.0) / (1.0 / MASS + TORSION * TORSION / INERTIA);
    assert_impulses(
        &fast,
        &[RELAXED_CONE],
        &[pressure, 0.0, 0.0, -TORSION * pressure],
    );
}

#[test]
fn torsion_stops_a_spinning_ball_in_the_time_that_a_constant_torque_takes() {
    const FIRST_SPIN: f64 = 5.0;
    let mut spin = FIRST_SPIN;
    let mut steps = 0.0;
    while spin > ACCURACY {
        spin = solve(&spinning_ball(spin), "auto").velocities[3];
        steps += 1.0;
    }
    let stopping_time = INERTIA * FIRST_SPIN / (TORSION * MASS * GRAVITY);
    assert_eq!(steps, (stopping_time / STEP).ceil());
    assert!(spin.abs() < ACCURACY);
}

/// It holds while tan θ ≤ μ_r/ρ, which is 0.2 here.
#[test]
fn rolling_friction_holds_a_ball_on_a_gentle_slope_and_slows_it_on_a_steep_one() {
    const ROLLING: f64 = 0.02;
    let on_slope = |sin: f64, cos: f64| {
        let free_motion = [
            GRAVITY * STEP * sin,
            0.0,
            -GRAVITY * STEP * cos,
            0.0,
            0.0,
            0.0,
        ];
        ball(&[vec![0.6; 2], vec![ROLLING; 2]], &[0, 1], free_motion)
    };
    let (sin, cos) = 0.15_f64.sin_cos();
    let held = [
        WEIGHT * cos,
        -WEIGHT * sin,
        0.0,
        0.0,
        -RADIUS * WEIGHT * sin,
    ];
    assert_impulses(&on_slope(sin, cos), &[COULOMB_CONE, RELAXED_CONE], &held);

    // It rolls without sliding, with the acceleration (5/7)g(sin θ − (μ_r/ρ)cos θ).
    let (sin, cos) = 0.4_f64.sin_cos();
    let momentum = 5.0 / 7.0 * WEIGHT * (sin - ROLLING / RADIUS * cos);
    let rolling = [
        WEIGHT * cos,
        momentum - WEIGHT * sin,
        0.0,
        0.0,
        -ROLLING * WEIGHT * cos,
    ];
    assert_impulses(&on_slope(sin, cos), &[COULOMB_CONE], &rolling);
}

/// Along and across the grain.
const GROUND: [f64; 2] = [0.2, 0.8];

/// A flat square box on its four corners, with this velocity before friction acts.
fn box_on_ground([along, across]: [f64; 2]) -> Problem {
    let mut blocks = BlockList::new();
    let mut rows = Vec::new();
    for [x, y] in [[0.5, 0.5], [0.5, -0.5], [-0.5, 0.5], [-0.5, -0.5]] {
        blocks.push_contact(&[GROUND]);
        rows.push([0.0, 0.0, 1.0, y, -x, 0.0]);
        rows.push([1.0, 0.0, 0.0, 0.0, 0.0, -y]);
        rows.push([0.0, 1.0, 0.0, 0.0, 0.0, x]);
    }
    let masses = [MASS, MASS, MASS, MASS / 4.0, MASS / 4.0, MASS / 2.0];
    let free_motion = [along, across, -GRAVITY * STEP, 0.0, 0.0, 0.0];
    mechanism(blocks, masses, free_motion, &rows, &[0.0; 12])
}

/// Four contacts share their load in many ways.
fn total_impulse(impulses: &[f64]) -> Vec<f64> {
    let total = |row: usize| impulses.iter().skip(row).step_by(3).sum();
    (0..3).map(total).collect()
}

#[test]
fn a_box_on_anisotropic_ground_sticks_within_the_ellipse_and_slides_against_its_normal() {
    // Half of its weight is too much along the grain, and not across it.
    let push = 0.5 * GRAVITY * STEP;
    let held = [WEIGHT, 0.0, -0.5 * WEIGHT];
    assert_all_reach(&box_on_ground([0.0, push]), &MODELS, &held, total_impulse);
    let braked = [WEIGHT, -GROUND[0] * WEIGHT, 0.0];
    let diamond = "law=coulomb,facets=4";
    assert_all_reach(
        &box_on_ground([push, 0.0]),
        &[COULOMB_CONE, diamond],
        &braked,
        total_impulse,
    );

    // The friction that dissipates most at the velocity u is −γ_n μ²∘u/‖μ∘u‖.
    let slide = [0.3, 0.1];
    let support = (GROUND[0] * slide[0]).hypot(GROUND[1] * slide[1]);
    let friction = [0, 1].map(|axis| -WEIGHT * GROUND[axis].powi(2) * slide[axis] / support);
    let problem = box_on_ground([0, 1].map(|axis| slide[axis] - friction[axis] / MASS));
    let expected = [WEIGHT, friction[0], friction[1]];
    assert_all_reach(&problem, &[COULOMB_CONE], &expected, total_impulse);
}
