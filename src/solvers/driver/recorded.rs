//! Reviews a solve that ran in one go.
//!
//! The judge would have stopped a stepwise solver at its first iterate that passes, so the review
//! looks for that one. Iterates are named by their index among the recording's marks.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use super::state::{JudgedIterate, RunState};
use crate::problems::Work;
use crate::solvers::{Recording, Status, Stop};

/// Past the end of its accuracy a method can get worse again. So if the last residual is within
/// this many tolerances, an earlier iterate may pass. The value is empirical.
const NEAR_MISS_IN_TOLERANCES: f64 = 30.0;
/// After a near miss this many earlier iterates are tried, each at the cost of a rerun.
const ITERATES_TRIED_AFTER_NEAR_MISS: usize = 12;

/// Is called before each iterate is fetched from a recording.
pub(in crate::solvers) type ReplayListener = dyn Fn() + Send + Sync;

/// Makes the earliest iterate that is found to pass the run's answer, or else the last one.
pub(super) fn review(
    recording: &mut dyn Recording,
    state: &mut RunState<'_>,
    on_replay: Option<&ReplayListener>,
) -> Stop {
    state.setup_seconds = match recording.marks().first() {
        Some(mark) if mark.iteration == 0 => mark.seconds,
        _ => 0.0,
    };
    let is_in_memory = recording.is_in_memory();
    let mut usable = recording.marks().len();
    let mut ending = recording.stop();
    if let Some(budget) = &state.task.settings.budget {
        let marks = recording.marks();
        if !marks
            .iter()
            .any(|mark| budget.cost.is_counted_in(mark.work))
        {
            return Stop::budget_uncounted(budget);
        }
        let last_covered = marks
            .iter()
            .rposition(|mark| budget.covers(mark.spending()));
        usable = last_covered.map_or(0, |last| last + 1);
        if usable < marks.len() {
            ending = Stop::budget_spent(budget);
        }
        if usable == 0 {
            state.work = Work::default();
            return ending;
        }
    }
    let mut review = RecordingReview {
        recording,
        state,
        on_replay,
        usable,
        recorded: BTreeSet::new(),
    };
    let reviewed = if is_in_memory {
        review.judge_in_turn()
    } else {
        review.judge_by_bisection()
    };
    if let Some(work) = state.answer.work {
        state.work = work;
    }
    match reviewed {
        Ok(()) => ending,
        Err(failure) => failure,
    }
}

struct RecordingReview<'run, 'task> {
    recording: &'run mut dyn Recording,
    state: &'run mut RunState<'task>,
    on_replay: Option<&'run ReplayListener>,
    /// This many iterates, from the first, lie within the budget.
    usable: usize,
    /// The iterates that have been offered to the history.
    recorded: BTreeSet<usize>,
}

impl RecordingReview<'_, '_> {
    /// For iterates that cost nothing. The run has diverged only if it did not come back.
    fn judge_in_turn(&mut self) -> Result<(), Stop> {
        let mut latest_verdict = Ok(());
        for index in 0..self.usable {
            let Some(iterate) = self.replay_and_record(index) else {
                continue;
            };
            latest_verdict = self.state.accept(iterate);
            if self.state.answer_passes() {
                break;
            }
        }
        latest_verdict
    }

    /// For iterates that each cost a rerun.
    fn judge_by_bisection(&mut self) -> Result<(), Stop> {
        let mut answer = self.usable.saturating_sub(1);
        let Some(last) = self.replay(answer) else {
            let reason = "the solver did not return one impulse for each row";
            return Err(Stop::new(Status::Crashed, reason));
        };
        self.state.accept(last)?;
        if self.is_near_miss() && !self.state.is_out_of_time() {
            answer = self.look_behind(answer);
        }
        if self.state.answer_passes() {
            answer = self.bisect_up_to(answer);
        }
        if self.state.task.settings.history {
            self.complete_history_up_to(answer);
        }
        Ok(())
    }

    fn is_near_miss(&self) -> bool {
        let widened_tolerance = NEAR_MISS_IN_TOLERANCES * self.state.task.settings.tolerance;
        !self.state.answer_passes() && self.state.answer.residual.first <= widened_tolerance
    }

    /// Goes back from `last` to an iterate that passes, if one is near. Returns the answer's index.
    fn look_behind(&mut self, last: usize) -> usize {
        for index in (0..last).rev().take(ITERATES_TRIED_AFTER_NEAR_MISS) {
            if self.has_time_for(index)
                && let Some(iterate) = self.replay_and_record(index)
                && self.state.passes(&iterate)
            {
                self.state.answer = iterate;
                return index;
            }
        }
        last
    }

    /// Moves an answer that passes to the earliest that bisection finds, and returns its index.
    fn bisect_up_to(&mut self, mut answer: usize) -> usize {
        let mut first_candidate: usize = 0;
        while first_candidate < answer {
            let middle = first_candidate.midpoint(answer);
            if !self.has_time_for(middle) {
                let note = "an earlier iterate may pass too; the time limit left no room for the \
                            reruns that would find it";
                self.state.details.notes.push(note.to_owned());
                break;
            }
            let Some(iterate) = self.replay_and_record(middle) else {
                break;
            };
            if self.state.passes(&iterate) {
                self.state.answer = iterate;
                answer = middle;
            } else {
                first_candidate = middle + 1;
            }
        }
        answer
    }

    /// Goes from coarse to fine, so that the curve is only thinner if time runs out.
    fn complete_history_up_to(&mut self, answer: usize) {
        let mut missing: Vec<usize> = (0..answer)
            .filter(|index| !self.recorded.contains(index))
            .collect();
        missing.sort_by_key(|index| Reverse(index.trailing_zeros()));
        let mut left_out = 0;
        for index in missing {
            if self.has_time_for(index) {
                self.replay_and_record(index);
            } else {
                left_out += 1;
            }
        }
        if left_out > 0 {
            self.state.details.notes.push(format!(
                "the history lacks {left_out} iterates, whose reruns would take too long"
            ));
        }
        self.state.history.sort_by_key(|point| point.iteration);
    }

    /// Whether a rerun up to this iterate would end in time.
    fn has_time_for(&self, index: usize) -> bool {
        let Some(end) = self.state.task.latest_end() else {
            return true;
        };
        let left = end.saturating_duration_since(Instant::now());
        left > Duration::ZERO && self.recording.marks()[index].seconds <= left.as_secs_f64()
    }

    fn replay_and_record(&mut self, index: usize) -> Option<JudgedIterate> {
        let iterate = self.replay(index)?;
        self.state.record(&iterate);
        self.recorded.insert(index);
        Some(iterate)
    }

    /// Fetches an iterate and judges it. `None` if it cannot be had, or the run is cancelled.
    fn replay(&mut self, index: usize) -> Option<JudgedIterate> {
        if self.state.is_cancelled() {
            return None;
        }
        if let Some(listener) = self.on_replay {
            listener();
        }
        let mark = *self.recording.marks().get(index)?;
        let state = &mut *self.state;
        let impulses = state.as_judging(|_| self.recording.impulses(index))?;
        if impulses.len() != state.task.problem.rows() {
            return None;
        }
        let iterate = state.judge_iterate(mark.spending(), impulses);
        state.note_natural_pass(&iterate);
        Some(iterate)
    }
}
