//! The faults that one state shows by itself: open joints, and bodies that turn too fast.

use super::warning::{Symptom, listed};
use crate::common::words::{rounded, scientific};
use crate::dynamics::body::Body;
use crate::dynamics::joint::{JointKind, JointRow, RowRole};
use crate::dynamics::{Simulation, Step, Vector};

/// A joint is open from this share of its smaller body's size, or this many radians.
const OPEN_SHARE: f64 = 0.02;

/// A step takes each point's path for straight. After a quarter turn, the point moves at right
/// angles to that path.
const LARGEST_TURN: f64 = std::f64::consts::FRAC_PI_2;

/// A driven body does not yield, and is past what it strikes before that has its speed.
const LARGEST_DRIVEN_TURN: f64 = 0.5;

/// The advised step turns the body by this many radians.
const ADVISED_TURN: f64 = 0.2;

pub(super) fn open_joint(simulation: &Simulation, step: &Step) -> Option<Symptom> {
    let rows = simulation.world.joint_rows(simulation.next_interval());
    let share = |row: &JointRow| row.violation() / row.unit;
    let worst = rows
        .iter()
        .max_by(|one, other| share(one).total_cmp(&share(other)))?;
    if share(worst) <= OPEN_SHARE {
        return None;
    }
    let fault = match worst.role {
        RowRole::Limit => "beyond its limit",
        RowRole::Drive => "off its motor's position",
        RowRole::Lock | RowRole::LimitedDrive(_) | RowRole::Friction(_) => "open",
    };
    let remedy = if simulation.integration.corrects_errors() {
        "use a smaller step, more iterations or a stronger solver such as auto, and see that \
         nothing blocks it"
    } else {
        "use stabilization = \"split\" or a smaller step"
    };
    Some(Symptom {
        step: step.statistics.step,
        bodies: worst.bodies.to_vec(),
        account: format!(
            "the joint between {} is {fault} by {} {}",
            listed(simulation, &worst.bodies),
            scientific(worst.violation()),
            if worst.is_rotation { "rad" } else { "m" }
        ),
        remedy: remedy.to_owned(),
    })
}

/// The fastest turn that a contact or a joint has to follow.
#[derive(Default)]
struct FastestTurn {
    body: usize,
    /// In rad/s.
    rate: f64,
    /// The rate over the largest turn that is allowed there.
    severity: f64,
}

impl FastestTurn {
    fn consider(&mut self, body: usize, rate: f64, largest_turn: f64) {
        let severity = rate / largest_turn;
        if severity > self.severity {
            *self = Self {
                body,
                rate,
                severity,
            };
        }
    }
}

/// A body in free flight may turn at any rate, and so may a wheel on its axle or a ball.
pub(super) fn fast_rotation(simulation: &Simulation, step: &Step) -> Option<Symptom> {
    let Simulation {
        world, detector, ..
    } = simulation;
    let step_size = simulation.step_size();
    let is_fast = |spin: Vector| spin.norm() * step_size > LARGEST_DRIVEN_TURN;
    let has_only_free_balls = detector.has_only_balls && world.joints.is_empty();
    let can_matter = |body: &Body| !(has_only_free_balls && world.is_free(body));
    if !world
        .bodies
        .iter()
        .any(|body| is_fast(body.spin) && can_matter(body))
    {
        return None;
    }

    let fastest = fastest_turn(simulation);
    let angle = fastest.rate * step_size;
    (fastest.severity * step_size > 1.0).then(|| Symptom {
        step: step.statistics.step,
        bodies: vec![fastest.body],
        account: format!(
            "{} turns by {} rad in a step, which its contacts and joints cannot follow",
            listed(simulation, &[fastest.body]),
            rounded(angle)
        ),
        remedy: format!(
            "use a step of at most {} s",
            scientific(ADVISED_TURN / fastest.rate)
        ),
    })
}

fn fastest_turn(simulation: &Simulation) -> FastestTurn {
    let Simulation {
        world, detector, ..
    } = simulation;
    let mut fastest = FastestTurn::default();
    for contact in &detector.contacts {
        let pair = detector.pair(world, contact);
        for collider in [pair.first, pair.second] {
            let body = collider.body(world);
            let arm = collider.centre_on(world, body) - body.centre();
            let size = arm.norm() + collider.bounding_radius;
            let swing = body.spin.cross(&arm).norm() / size;
            let largest_turn = if collider.is_free {
                LARGEST_TURN
            } else {
                LARGEST_DRIVEN_TURN
            };
            fastest.consider(
                collider.body as usize,
                swing.max(collider.tumbling_rate(world)),
                largest_turn,
            );
        }
    }
    for joint in &world.joints {
        for (side, &index) in joint.bodies.iter().enumerate() {
            let body = &world.bodies[index];
            fastest.consider(
                index,
                joint.swing_rate_of(side, &world.bodies),
                LARGEST_TURN,
            );
            if joint.kind != JointKind::Ball {
                let axis = body.pose.rotation * (joint.frames[side].rotation * Vector::z());
                fastest.consider(index, body.spin.cross(&axis).norm(), LARGEST_TURN);
            }
        }
    }
    fastest
}
