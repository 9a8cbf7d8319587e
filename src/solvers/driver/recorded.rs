//! Reviews a solve that ran in one go.

use std::collections::BTreeSet;

use super::{Driver, Iterate, timed};
use crate::solvers::{Recording, Status, Stop};

impl Driver<'_> {
    /// Keeps the last iterate or, if that passes, the earliest that bisection finds to pass: the
    /// judge would have stopped a stepwise solver there.
    pub(super) fn review(&mut self, recording: &mut dyn Recording) -> Stop {
        let marks = recording.marks().to_vec();
        self.setup_seconds = marks.first().filter(|mark| mark.iteration == 0).map_or(0.0, |mark| mark.seconds);
        let mut answer = marks.len().saturating_sub(1);
        let Some(last) = self.replay(recording, answer) else {
            return Stop::new(Status::Crashed, "the solver did not return one impulse for each row");
        };
        if let Some(divergence) = self.keep(last) {
            return divergence;
        }
        let mut seen = BTreeSet::new();
        let mut first_candidate = if self.passes(&self.kept) { 0 } else { answer };
        while first_candidate < answer {
            let middle = first_candidate.midpoint(answer);
            let Some(iterate) = self.replay(recording, middle) else { break };
            seen.insert(middle);
            self.record(Some(&iterate));
            if self.passes(&iterate) {
                (self.kept, answer) = (iterate, middle);
            } else {
                first_candidate = middle + 1;
            }
        }
        if self.task.settings.history {
            // Coarse to fine, so that the curve is only thinner if time runs out.
            let mut missing: Vec<usize> = (0..answer).filter(|mark| !seen.contains(mark)).collect();
            missing.sort_by_key(|mark| std::cmp::Reverse(mark.trailing_zeros()));
            for mark in missing {
                let Some(iterate) = self.replay(recording, mark) else { break };
                self.record(Some(&iterate));
            }
            self.history.sort_by_key(|point| point.iteration);
        }
        recording.stop()
    }

    fn replay(&mut self, recording: &mut dyn Recording, index: usize) -> Option<Iterate> {
        let mark = *recording.marks().get(index)?;
        let impulses = timed(&mut self.judge_seconds, || recording.impulses(index))?;
        (impulses.len() == self.task.problem.rows()).then(|| self.judged(mark.iteration, mark.seconds, impulses))
    }
}
