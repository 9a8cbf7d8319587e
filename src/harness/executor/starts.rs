//! The starts of the runs along a sequence, and what records say of their place.

use std::collections::HashMap;

use super::request::RunRequest;
use crate::harness::results::{PreparedProblem, Record};
use crate::harness::sequence::{CarriedImpulses, Warm};
use crate::harness::source::Source;

/// Tells a run from the others on its step, and finds it again on the next.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct RunPlace {
    /// The index of its request.
    pub request: usize,
    pub repeat: u32,
}

/// Each run's answer to the latest step of one sequence.
#[derive(Default)]
pub(super) struct WarmStarts(HashMap<RunPlace, CarriedImpulses>);

impl WarmStarts {
    /// `None` for a start from zero.
    pub fn guess(
        &self,
        warm: Warm,
        place: RunPlace,
        step: &PreparedProblem,
        keys: &[String],
    ) -> Option<Vec<f64>> {
        match warm {
            Warm::Own => Some(self.0.get(&place)?.guess(&step.problem, keys)),
            Warm::Recorded => step.guess.clone(),
            Warm::None => None,
        }
    }

    /// Keeps a run's answer for the next step. After a breakdown or a refusal there is none, and
    /// that step starts from zero.
    pub fn keep(
        &mut self,
        place: RunPlace,
        step: &PreparedProblem,
        keys: &[String],
        record: &Record,
        impulses: &[f64],
    ) {
        let status = record.run.status;
        if status.broke_down() || status.declined() || impulses.len() != step.problem.rows() {
            self.0.remove(&place);
        } else {
            let carried = CarriedImpulses::new(&step.problem, keys, impulses);
            self.0.insert(place, carried);
        }
    }
}

/// Whether the next step of a sequence starts from this run's answer.
pub(super) fn passes_answer_on(source: &Source, request: &RunRequest) -> bool {
    request.warm == Warm::Own && source.place().is_some()
}

/// Gives a record its parameters, and its place in a sequence if it has one.
pub(super) fn describe_place(record: &mut Record, source: &Source, request: &RunRequest) {
    record.parameters = request.parameters.clone();
    record.parameters.extend(source.parameters());
    let Some(place) = source.place() else {
        return;
    };
    record.sequence = Some(place.name);
    record.step = Some(place.step.step);
    record.start = Some(request.warm);
    if request.warm == Warm::Recorded && request.guess.is_none() && record.rows > 0 {
        let note = "a step whose file holds no guess starts from zero";
        record.run.notes.push(note.to_owned());
    }
}
