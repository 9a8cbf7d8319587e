//! The size of the change of velocity that some impulses give each body.

use crate::problems::slices::{inner, norm};
use crate::problems::{Problem, SparseMatrix};

/// A rigid body's degrees of freedom, of which the first is a translation.
const BODY_FREEDOMS: usize = 6;

/// Measures changes of velocity in one problem.
pub(super) struct SpeedMeter {
    /// M, if it is made of rigid bodies.
    rigid_mass: Option<SparseMatrix>,
}

impl SpeedMeter {
    pub fn of(problem: &Problem) -> Self {
        Self {
            rigid_mass: problem.rigid_system().and_then(|_| problem.mass()),
        }
    }

    /// Whether [`Self::speeds`] tells bodies apart.
    pub fn has_bodies(&self) -> bool {
        self.rigid_mass.is_some()
    }

    /// For each rigid body √(ΔvᵀMΔv/m), with Δv = M⁻¹Dγ. That is the root mean square of the
    /// change over its matter, so a spin counts too and a light body counts as much as a heavy one.
    ///
    /// Any other problem has one number: √(γᵀNγ) if M is known, and otherwise ‖Nγ‖.
    pub fn speeds(&self, problem: &Problem, impulses: &[f64]) -> Vec<f64> {
        if let Some(mass) = &self.rigid_mass
            && let Some(changes) = problem.body_response(impulses)
        {
            let momenta = mass.times(&changes);
            let mut speeds = Vec::new();
            for first in (0..changes.len()).step_by(BODY_FREEDOMS) {
                let body = first..first + BODY_FREEDOMS;
                let twice_energy = inner(&changes[body.clone()], &momenta[body]).max(0.0);
                speeds.push((twice_energy / mass.entry(first, first)).sqrt());
            }
            return speeds;
        }
        let response = problem.response(impulses);
        if problem.is_matrix_free() {
            vec![inner(impulses, &response).max(0.0).sqrt()]
        } else {
            vec![norm(&response)]
        }
    }
}
