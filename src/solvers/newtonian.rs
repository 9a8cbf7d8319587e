//! What the methods on the scaled problem have in common.

use super::linear::{Scaled, Vector};
use super::{Cadence, Details, Progress, Solve, Started, Status, Stop};

/// A method that improves scaled impulses step by step.
pub(super) trait Iterate {
    const CADENCE: Cadence = Cadence::EveryIteration;

    /// One iteration; a stop if the method can do no more.
    fn step(&mut self) -> Option<Stop>;
    fn scaled(&self) -> &Scaled<'_>;
    fn impulses(&self) -> Vec<Vector>;

    fn copy_impulses(&self, impulses: &mut [f64]) {
        self.scaled().unscale(&self.impulses(), impulses);
    }
}

/// Watches whether an error still halves now and then.
#[derive(Default)]
pub(super) struct Headway {
    least: Option<f64>,
    steps_since: u32,
}

impl Headway {
    pub fn has_stalled(&mut self, error: f64, patience: u32) -> Option<Stop> {
        self.steps_since += 1;
        if self.least.is_none_or(|least| error < 0.5 * least) {
            (self.least, self.steps_since) = (Some(error), 0);
        }
        self.has_waited(patience)
            .then(|| Stop::new(Status::Stalled, format!("the error has not halved in {patience} steps")))
    }

    pub fn has_waited(&self, steps: u32) -> bool {
        self.steps_since >= steps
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

    fn cadence(&self) -> Cadence {
        Method::CADENCE
    }

    fn describe(&self, details: &mut Details) {
        details.notes.extend(self.note.map(str::to_owned));
    }
}
