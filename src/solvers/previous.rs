//! The iterate before the present one, from which a method with momentum extrapolates.

use crate::kernels::SweeperState;

/// Momentum amplifies the drift of the bodies' velocities, so they are recomputed once in this many
/// steps.
pub(super) const REFRESH_PERIOD: u64 = 64;

/// γ⁻ and the bodies' velocities that go with it, in a sweeper's own layout.
pub(super) struct PreviousState {
    impulses: Vec<f64>,
    bodies: Vec<f64>,
    steps: u64,
}

impl PreviousState {
    /// At the start, γ⁻ = γ.
    pub fn new(state: &SweeperState<'_>) -> Self {
        Self {
            impulses: state.impulses.to_vec(),
            bodies: state.bodies.to_vec(),
            steps: 0,
        }
    }

    pub fn impulses(&self) -> &[f64] {
        &self.impulses
    }

    /// Begins a step: moves the state from γ to γ + β(γ − γ⁻), and keeps γ. The bodies' velocities
    /// are affine in γ, so they move alike.
    pub fn extrapolate(&mut self, state: &mut SweeperState<'_>, beta: f64) {
        add_momentum(state.impulses, &mut self.impulses, beta);
        add_momentum(state.bodies, &mut self.bodies, beta);
        self.steps += 1;
    }

    /// [`is_refresh_due`] of the step that was begun last.
    pub fn is_refresh_due(&self) -> bool {
        is_refresh_due(self.steps)
    }
}

/// Whether the bodies' velocities are to be recomputed in this step. That is twice in a row, since
/// the momentum is the difference of two states.
pub(super) fn is_refresh_due(step: u64) -> bool {
    step.is_multiple_of(REFRESH_PERIOD) || (step + 1).is_multiple_of(REFRESH_PERIOD)
}

/// x ← x + β(x − x⁻), and x⁻ ← the x before that.
fn add_momentum(values: &mut [f64], previous_values: &mut [f64], beta: f64) {
    for (value, previous) in values.iter_mut().zip(previous_values) {
        let change = *value - *previous;
        *previous = *value;
        *value += beta * change;
    }
}
