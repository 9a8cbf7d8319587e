//! Gauss-Seidel sweeps on SIMD lanes and threads that solve each block by its closed form.

use std::ops::Range;

use super::body::SweeperState;
use super::closed_form;
use super::instructions::Instructions;
use super::order::SweepOrder;
use super::packed::PackedSweeps;
use super::pass::PassMode;
use crate::problems::{FrictionModel, Laws, Problem};

/// The impulses and the bodies of a problem whose blocks all have the [`closed_form`].
pub(crate) struct ClosedFormSweeps<'a> {
    packed: PackedSweeps<'a>,
    laws: Laws,
    order: SweepOrder,
}

impl<'a> ClosedFormSweeps<'a> {
    /// Starts from zero impulses. `None` unless the bodies are rigid, every block has the closed
    /// form, and every sweep can use the same stages.
    pub fn new(problem: &'a Problem, model: FrictionModel, order: SweepOrder) -> Option<Self> {
        Self::on(Instructions::best(), problem, model, order)
    }

    pub(super) fn on(
        instructions: Instructions,
        problem: &'a Problem,
        model: FrictionModel,
        order: SweepOrder,
    ) -> Option<Self> {
        let system = problem.rigid_system()?;
        let inverse_diagonal = inverse_diagonal(problem)?;
        let stages = order.stages(problem, system)?;
        let mut packed = PackedSweeps::new(problem, system, &stages, instructions);
        packed.set_inverse_diagonal(&inverse_diagonal);
        Some(Self {
            packed,
            laws: Laws::new(model),
            order,
        })
    }

    pub fn copy_impulses(&self, impulses: &mut [f64]) {
        self.packed.copy_impulses(impulses);
    }

    pub fn set_impulses(&mut self, impulses: &[f64]) {
        self.packed.set_impulses(&self.laws, impulses);
    }

    /// The diagonal of N, laid out as the impulses of [`Self::state_mut`] are.
    pub fn diagonal(&self) -> Vec<f64> {
        self.packed
            .inverse_diagonal()
            .iter()
            .map(|inverse| 1.0 / inverse)
            .collect()
    }

    pub fn state_mut(&mut self) -> SweeperState<'_> {
        self.packed.state_mut()
    }

    /// Recomputes the bodies' velocities from the impulses.
    pub fn refresh(&mut self) {
        self.packed.refresh(&self.laws);
    }

    /// Does the sweeps with these numbers.
    pub fn sweep(&mut self, numbers: Range<u64>) {
        self.packed
            .sweep(&self.laws, PassMode::ClosedForm, self.order, numbers);
    }
}

/// 1/N_jj for each row; `None` unless the bodies are rigid and every block has the closed form.
fn inverse_diagonal(problem: &Problem) -> Option<Vec<f64>> {
    let system = problem.rigid_system()?;
    if problem.set_contacts().next().is_some() {
        return None;
    }
    let mut inverses = Vec::with_capacity(problem.rows());
    for part in problem.block_parts() {
        let mut matrix = system.diagonal_block(part.index, part.rows.len());
        for (place, row) in part.rows.enumerate() {
            if let Some(compliance) = problem.compliance() {
                matrix[place][place] += compliance[row];
            }
            inverses.push(1.0 / matrix[place][place]);
        }
        if !closed_form::applies(part.block.kind(), &matrix) {
            return None;
        }
    }
    Some(inverses)
}
