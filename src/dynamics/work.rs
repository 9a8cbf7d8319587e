//! The work that forces, motors and driven bodies do on the free bodies in one step.
//!
//! An impulse p changes a body's kinetic energy by p·v̄, with the mean v̄ of its velocities before
//! and after. Gravity is left out, since it has a potential.

use super::body::Body;
use super::geometry::SpatialVector;

/// What can put energy into a step.
#[derive(Default)]
pub(super) struct EnergySources {
    sources: Vec<EnergySource>,
}

struct EnergySource {
    /// An index into the world's bodies.
    body: usize,
    /// The impulse on it, or with a `row`, that of a unit impulse in this row of the problem.
    impulse: SpatialVector,
    row: Option<usize>,
}

impl EnergySources {
    /// Adds the impulse hf on a free body.
    pub fn add_load(&mut self, body: usize, impulse: SpatialVector) {
        self.sources.push(EnergySource {
            body,
            impulse,
            row: None,
        });
    }

    /// Adds a row through which a motor or a driven body acts on a free body.
    pub fn add_row(&mut self, row: usize, body: usize, gradient: SpatialVector) {
        self.sources.push(EnergySource {
            body,
            impulse: gradient,
            row: Some(row),
        });
    }

    /// In joules. The impulses took the world's bodies from the velocities `before` to `after`.
    pub fn work(&self, impulses: &[f64], before: &[Body], after: &[Body]) -> f64 {
        let mut work = 0.0;
        for EnergySource { body, impulse, row } in &self.sources {
            let mean_twist = before[*body].twist().lerp(&after[*body].twist(), 0.5);
            work += row.map_or(1.0, |row| impulses[row]) * impulse.dot(&mean_twist);
        }
        work
    }
}
