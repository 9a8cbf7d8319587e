//! The momentum of `ansgs`: Nesterov's, with two kinds of restart.
//!
//!   y = γ + β(γ − γ⁻),   β = k/(k + delay),   γ⁺ = S(y),
//!
//! where k counts the steps since the last restart. It restarts when the sweep pushes back against
//! the momentum, (γ⁺ − y)·(γ⁺ − γ) < 0 (O'Donoghue & Candès 2015), and when the step has grown.
//! The second test is for Coulomb's law, which is no minimisation: there momentum can feed an
//! oscillation that never points uphill.
//!
//! Where a sweep turns the error round more than it shrinks it, as on stacked boxes, even a modest
//! β makes the step grow. Under the relaxed law that shows as an early restart with little gain,
//! and β then rises more slowly for the rest of the run. Under Coulomb's law piles restart so too.

use super::step::{Momentum, StepReport, SweepStep};
use crate::problems::Law;
use crate::solvers::nsgs::ExactSweeper;
use crate::solvers::previous::PreviousState;

/// Nesterov's own delay.
const RELAXED_DELAY: f64 = 3.0;
/// Under Coulomb's law a slower rise of β restarts a third as often, and saves sweeps on piles.
const COULOMB_DELAY: f64 = 10.0;
/// The step has grown when its square is this many times the least since the restart. Empirical.
const GROWTH_TO_RESTART: f64 = 2.0;
/// A restart is early if k is under this many delays, where β is 0.92. Piles restart later.
const EARLY_RESTART_IN_DELAYS: f64 = 12.0;
/// It has gained little if the least squared step is above this share of the one before. Empirical.
const LITTLE_GAIN: f64 = 0.1;
/// The delay then grows by this factor. Empirical.
const DELAY_GROWTH: f64 = 4.0;
/// Measuring a step costs a third of a sweep on SIMD lanes, so only one step in so many is.
const STEPS_PER_MEASURE: u32 = 4;
/// But each of this many steps after a restart is, since an easy problem restarts that soon.
const FIRST_MEASURED_STEPS: u32 = 8;

pub(super) struct NesterovMomentum {
    law: Law,
    delay: f64,
    diagonal: Vec<f64>,
    previous: PreviousState,
    /// The y of the last step that was measured.
    extrapolated: Vec<f64>,
    /// k.
    since_restart: u32,
    /// The least squared step since the restart.
    least_square: f64,
    /// The same between the last two restarts.
    earlier_least_square: f64,
}

impl NesterovMomentum {
    pub fn new(sweeper: &mut ExactSweeper<'_>, law: Law) -> Self {
        Self {
            law,
            delay: match law {
                Law::Relaxed => RELAXED_DELAY,
                Law::Coulomb => COULOMB_DELAY,
            },
            diagonal: sweeper.diagonal(),
            previous: PreviousState::new(&sweeper.state_mut()),
            extrapolated: Vec::new(),
            since_restart: 0,
            least_square: f64::INFINITY,
            earlier_least_square: f64::INFINITY,
        }
    }

    /// Is called when the step has grown.
    fn adapt_delay(&mut self) {
        let is_early = f64::from(self.since_restart) < EARLY_RESTART_IN_DELAYS * self.delay;
        let has_gained_little = self.least_square > LITTLE_GAIN * self.earlier_least_square;
        if self.law == Law::Relaxed && is_early && has_gained_little {
            self.delay *= DELAY_GROWTH;
        }
    }

    fn is_measured(&self) -> bool {
        self.since_restart < FIRST_MEASURED_STEPS
            || self.since_restart.is_multiple_of(STEPS_PER_MEASURE)
    }
}

impl Momentum for NesterovMomentum {
    fn restart(&mut self) {
        self.since_restart = 0;
        self.least_square = f64::INFINITY;
    }

    fn extrapolate(&mut self, sweeper: &mut ExactSweeper<'_>) {
        let steps = f64::from(self.since_restart);
        let beta = steps / (steps + self.delay);
        let mut state = sweeper.state_mut();
        self.previous.extrapolate(&mut state, beta);
        if self.is_measured() {
            state.impulses.as_ref().clone_into(&mut self.extrapolated);
        }
    }

    fn examine(&mut self, sweeper: &mut ExactSweeper<'_>) -> Option<StepReport> {
        if self.previous.is_refresh_due() {
            sweeper.refresh();
        }
        let is_measured = self.is_measured();
        self.since_restart = self.since_restart.saturating_add(1);
        if !is_measured {
            return None;
        }
        let step = SweepStep {
            start: &self.extrapolated,
            end: sweeper.state_mut().impulses,
            diagonal: &self.diagonal,
        };
        let square = step.square();
        self.least_square = self.least_square.min(square);
        let has_grown = square > GROWTH_TO_RESTART * self.least_square;
        let restarts = has_grown || step.along_way_from(self.previous.impulses()) < 0.0;
        if has_grown {
            self.adapt_delay();
        }
        if restarts {
            self.earlier_least_square = self.least_square;
            self.restart();
        }
        Some(StepReport { square, restarts })
    }
}
