//! The momentum of `nncg` (Silcowitz-Hansen, Niebe & Erleben 2010).
//!
//! A sweep's step stands for the negative gradient, and β is Fletcher and Reeves' ratio:
//!
//!   y⁺ = S(y) + βp,   p = y − y⁻,   β = ‖W(S(y) − y)‖²/‖W(S(y⁻) − y⁻)‖².
//!
//! The paper has no weights W, which keep heavy bodies from drowning light ones. If
//! β is above 1, then y⁺ = S(y) and the direction p restarts from zero.

use super::step::{Momentum, StepReport, SweepStep};
use crate::kernels::SweeperState;
use crate::solvers::nsgs::ExactSweeper;
use crate::solvers::previous::is_refresh_due;

pub(super) struct ConjugateMomentum {
    diagonal: Vec<f64>,
    /// y and y⁻.
    latest: StateCopy,
    earlier: StateCopy,
    /// Of the last step.
    last_square: f64,
    /// β; `None` for a restart.
    ratio: Option<f64>,
    steps: u64,
}

#[derive(Default)]
struct StateCopy {
    impulses: Vec<f64>,
    bodies: Vec<f64>,
}

impl StateCopy {
    fn copy(&mut self, state: &SweeperState<'_>) {
        state.impulses.as_ref().clone_into(&mut self.impulses);
        state.bodies.as_ref().clone_into(&mut self.bodies);
    }
}

impl ConjugateMomentum {
    pub fn new(sweeper: &ExactSweeper<'_>) -> Self {
        Self {
            diagonal: sweeper.diagonal(),
            latest: StateCopy::default(),
            earlier: StateCopy::default(),
            last_square: 0.0,
            ratio: None,
            steps: 0,
        }
    }
}

impl Momentum for ConjugateMomentum {
    fn restart(&mut self) {
        self.ratio = None;
    }

    fn extrapolate(&mut self, sweeper: &mut ExactSweeper<'_>) {
        if let Some(beta) = self.ratio {
            let state = sweeper.state_mut();
            add_direction(
                state.impulses,
                beta,
                &self.latest.impulses,
                &self.earlier.impulses,
            );
            add_direction(
                state.bodies,
                beta,
                &self.latest.bodies,
                &self.earlier.bodies,
            );
        }
        self.steps += 1;
        if is_refresh_due(self.steps) {
            sweeper.refresh();
        }
        std::mem::swap(&mut self.latest, &mut self.earlier);
        self.latest.copy(&sweeper.state_mut());
        if self.ratio.is_none() {
            self.earlier.copy(&sweeper.state_mut());
        }
    }

    fn examine(&mut self, sweeper: &mut ExactSweeper<'_>) -> Option<StepReport> {
        let step = SweepStep {
            start: &self.latest.impulses,
            end: sweeper.state_mut().impulses,
            diagonal: &self.diagonal,
        };
        let square = step.square();
        let ratio = square / self.last_square;
        self.last_square = square;
        // The first step restarts too, and so do two steps of zero, which give no number.
        self.ratio = (ratio <= 1.0).then_some(ratio);
        Some(StepReport {
            square,
            restarts: self.ratio.is_none(),
        })
    }
}

/// x ← x + β(y − y⁻).
fn add_direction(values: &mut [f64], beta: f64, latest: &[f64], earlier: &[f64]) {
    for (value, (latest, earlier)) in values.iter_mut().zip(latest.iter().zip(earlier)) {
        *value += beta * (latest - earlier);
    }
}
