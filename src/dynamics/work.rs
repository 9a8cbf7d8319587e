//! The work that forces, motors and driven bodies do on the free bodies in one step.
//!
//! An impulse p changes a body's kinetic energy by p·v̄, with the mean v̄ of its velocities before
//! and after. Gravity is left out, since it has a potential.

use super::body::Body;
use super::geometry::SpatialVector;
use super::joint::JointRow;
use super::world::World;

/// What can put energy into a step.
#[derive(Default)]
pub(super) struct EnergySources {
    loads: Vec<AppliedLoad>,
    motors: Vec<MotorRow>,
    supports: Vec<MovingSupport>,
}

/// The impulse hf on the body with this index.
struct AppliedLoad {
    body: usize,
    impulse: SpatialVector,
}

struct MotorRow {
    /// The index of the row in the problem.
    index: usize,
    row: JointRow,
}

/// A row whose b holds this speed of a driven body. That body does the work −γ·speed, of which
/// the row itself may dissipate a part.
struct MovingSupport {
    index: usize,
    speed: f64,
}

impl EnergySources {
    pub fn add_load(&mut self, body: usize, impulse: SpatialVector) {
        self.loads.push(AppliedLoad { body, impulse });
    }

    pub fn add_motor(&mut self, index: usize, row: JointRow) {
        self.motors.push(MotorRow { index, row });
    }

    /// `speeds` has one for each row from `first_row` on.
    pub fn add_supports(&mut self, first_row: usize, speeds: &[f64]) {
        for (index, &speed) in (first_row..).zip(speeds) {
            if speed != 0.0 {
                self.supports.push(MovingSupport { index, speed });
            }
        }
    }

    /// In joules. The impulses took the world's bodies from the velocities `before` to `after`.
    pub fn work(&self, world: &World, impulses: &[f64], [before, after]: [&[Body]; 2]) -> f64 {
        let mean_twist = |body: usize| before[body].twist().lerp(&after[body].twist(), 0.5);
        let mut work = 0.0;
        for load in &self.loads {
            work += load.impulse.dot(&mean_twist(load.body));
        }
        for MotorRow { index, row } in &self.motors {
            for (&body, gradient) in row.bodies.iter().zip(&row.gradients) {
                if world.is_free(&before[body]) {
                    work += impulses[*index] * gradient.dot(&mean_twist(body));
                }
            }
        }
        for support in &self.supports {
            work -= impulses[support.index] * support.speed;
        }
        work
    }
}
