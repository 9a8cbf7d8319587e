//! Reviews a solve that ran in one go.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use super::{Driver, Iterate, timed};
use crate::solvers::{Recording, Status, Stop};

const NEAR_MISS: f64 = 30.0;
const LOOK_BACK: usize = 12;
/// Fetching a history may take this many times the time limit. It decides nothing.
const HISTORY_BUDGET: f64 = 3.0;

static REPLAYS: AtomicU64 = AtomicU64::new(0);

/// The iterates fetched from recordings in this process. While it grows, no solver hangs.
pub(crate) fn replays_so_far() -> u64 {
    REPLAYS.load(Ordering::Relaxed)
}

impl Driver<'_> {
    /// Keeps the last iterate or, if that passes, the earliest that bisection finds to pass: the
    /// judge would have stopped a stepwise solver there.
    pub(super) fn review(&mut self, recording: &mut dyn Recording) -> Stop {
        let marks = recording.marks().to_vec();
        self.setup_seconds = marks
            .first()
            .filter(|mark| mark.iteration == 0)
            .map_or(0.0, |mark| mark.seconds);
        if recording.is_in_memory() {
            return self.review_in_turn(recording, marks.len());
        }
        let mut answer = marks.len().saturating_sub(1);
        let Some(last) = self.replay(recording, answer) else {
            return Stop::new(
                Status::Crashed,
                "the solver did not return one impulse for each row",
            );
        };
        if let Some(divergence) = self.keep(last) {
            return divergence;
        }
        let mut seen = BTreeSet::new();
        // Past the end of its accuracy a method can get worse again, so a near miss is looked behind.
        let near_miss = !self.passes(&self.kept)
            && self.kept.residual.first <= NEAR_MISS * self.task.settings.tolerance;
        for mark in (0..answer).rev().take(if near_miss && !self.out_of_time() {
            LOOK_BACK
        } else {
            0
        }) {
            let Some(iterate) = self.replay(recording, mark) else {
                continue;
            };
            seen.insert(mark);
            self.record(Some(&iterate));
            if self.passes(&iterate) {
                (self.kept, answer) = (iterate, mark);
                break;
            }
        }
        let mut first_candidate = if self.passes(&self.kept) { 0 } else { answer };
        while first_candidate < answer {
            let middle = first_candidate.midpoint(answer);
            let Some(iterate) = self.replay(recording, middle) else {
                break;
            };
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
            let (begun, budget) = (
                Instant::now(),
                self.task
                    .settings
                    .time_limit
                    .map_or(f64::INFINITY, |limit| HISTORY_BUDGET * limit),
            );
            for mark in missing
                .into_iter()
                .take_while(|_| begun.elapsed().as_secs_f64() < budget)
            {
                let iterate = self.replay(recording, mark);
                iterate.inspect(|iterate| self.record(Some(iterate)));
                seen.insert(mark);
            }
            if let left_out @ 1.. = (0..answer).filter(|mark| !seen.contains(mark)).count() {
                self.details.notes.push(format!(
                    "the history lacks {left_out} iterates, whose reruns would take too long"
                ));
            }
            self.history.sort_by_key(|point| point.iteration);
        }
        recording.stop()
    }

    /// Keeps the earliest iterate that passes. The run has diverged only if it did not come back.
    fn review_in_turn(&mut self, recording: &mut dyn Recording, count: usize) -> Stop {
        let mut divergence = None;
        for mark in 0..count {
            let Some(iterate) = self.replay(recording, mark) else {
                continue;
            };
            self.record(Some(&iterate));
            divergence = self.keep(iterate);
            if self.passes(&self.kept) {
                break;
            }
        }
        divergence.unwrap_or_else(|| recording.stop())
    }

    fn replay(&mut self, recording: &mut dyn Recording, index: usize) -> Option<Iterate> {
        REPLAYS.fetch_add(1, Ordering::Relaxed);
        if let Some(listener) = self.on_replay {
            listener();
        }
        let mark = *recording.marks().get(index)?;
        let impulses = timed(&mut self.judge_seconds, || recording.impulses(index))?;
        if impulses.len() != self.task.problem.rows() {
            return None;
        }
        let iterate = self.judged(mark.iteration, mark.seconds, impulses);
        self.natural_pass = self.natural_pass_with(&iterate);
        Some(iterate)
    }
}
