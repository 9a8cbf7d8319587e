//! What the methods on the scaled problem have in common.

use super::linear::{ScaledProblem, Vector};
use super::{Cadence, Details, Progress, Solve, Started, Stop};

/// A method that improves scaled impulses step by step.
pub(super) trait Iterate {
    const CADENCE: Cadence = Cadence::EveryIteration;

    /// One iteration; a stop if the method can do no more.
    fn step(&mut self) -> Option<Stop>;
    fn scaled(&self) -> &ScaledProblem<'_>;
    fn impulses(&self) -> Vec<Vector>;

    /// As [`Solve::hidden_state`].
    fn hidden_state(&self) -> Vec<f64> {
        Vec::new()
    }

    fn copy_impulses(&self, impulses: &mut [f64]) {
        self.scaled().unscale(&self.impulses(), impulses);
    }
}

pub(super) struct Stepwise<Method> {
    method: Method,
    note: Option<&'static str>,
}

impl<Method: Iterate> Stepwise<Method> {
    pub fn started<'a>(method: Method, note: Option<&'static str>) -> Started<'a>
    where
        Method: 'a,
    {
        Started::Stepwise(Box::new(Self { method, note }))
    }
}

impl<Method: Iterate> Solve for Stepwise<Method> {
    fn advance(&mut self, iterations: u64) -> Progress {
        Progress::of_each(iterations, || self.method.step())
    }

    fn copy_impulses(&mut self, impulses: &mut [f64]) {
        self.method.copy_impulses(impulses);
    }

    fn hidden_state(&self) -> Vec<f64> {
        self.method.hidden_state()
    }

    fn cadence(&self) -> Cadence {
        Method::CADENCE
    }

    fn describe(&self, details: &mut Details) {
        details.notes.extend(self.note.map(str::to_owned));
    }
}
