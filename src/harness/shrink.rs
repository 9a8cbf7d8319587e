//! Cuts a problem down to a few blocks on which a solver still fails.
//!
//! This is delta debugging (Zeller & Hildebrandt 2002): try the problem without each stretch of
//! blocks, keep every cut after which the failure is the same, and halve the stretches.
//!
//! The status alone does not make it the same: nearly any part of a hard problem can be brought to
//! an iteration limit. So the error must also stay in the blocks that held it, and keep its size.

use super::bench::Bench;
use super::executor::{RunRequest, Runner};
use super::explanation::ErrorShares;
use crate::common::{Result, ensure, invalid};
use crate::problems::{Judge, Problem, ProblemFile};
use crate::solvers::{Outcome, Run, Status};

/// The blocks that held the original's error must hold this share of a part's ‖F‖².
const LEAST_SHARE_IN_PLACE: f64 = 0.5;
/// A part's ‖F‖ may differ from the original's by this factor, which allows for the phase of a
/// cycle at which a run is stopped.
const LARGEST_ERROR_FACTOR: f64 = 10.0;

/// A part of a problem, and the solver's failure on it.
pub(crate) struct FailingPart {
    pub problem: Problem,
    /// The blocks of the original that are left.
    pub blocks: Vec<usize>,
    pub run: Run,
}

/// What a part must repeat of the original's run.
struct OriginalFailure {
    status: Status,
    /// Its reason, without the numbers.
    symptom: String,
    /// ‖F‖, which unlike the residual is not divided by a load that the cuts change.
    error: f64,
    /// The blocks that hold the error, in rising order.
    holders: Vec<usize>,
}

struct Shrinker<'a> {
    failure: OriginalFailure,
    bench: &'a Bench,
    runner: Runner<'a>,
    request: &'a RunRequest,
    original: &'a ProblemFile,
    smallest: FailingPart,
}

/// A part from which no single block can be taken without the failure changing.
pub(crate) fn smallest_failing_part(
    bench: &Bench,
    original: &ProblemFile,
    request: &RunRequest,
) -> Result<FailingPart> {
    let mut runner = Runner::new(bench);
    let outcome = runner.solve_under(&original.problem, original.law, request)?;
    check_is_failure(&outcome.run)?;
    let failure = OriginalFailure::of(&original.problem, &outcome);
    let block_count = original.problem.blocks().len();
    let smallest = FailingPart {
        problem: original.problem.clone(),
        blocks: (0..block_count).collect(),
        run: outcome.run,
    };
    let mut shrinker = Shrinker {
        failure,
        bench,
        runner,
        request,
        original,
        smallest,
    };
    let mut stretch = block_count.div_ceil(2).max(1);
    loop {
        let before = shrinker.smallest.blocks.len();
        shrinker.try_cuts(stretch)?;
        if stretch == 1 && shrinker.smallest.blocks.len() == before {
            return Ok(shrinker.smallest);
        }
        stretch = stretch.div_ceil(2);
    }
}

/// A solved run has no failure to keep, and a program that never started fails on anything.
fn check_is_failure(run: &Run) -> Result<()> {
    ensure!(
        run.status != Status::Solved,
        "{} solves this problem, so there is nothing to shrink",
        run.label
    );
    if let Some(process) = &run.process
        && process.seconds == 0.0
        && let Some(reason) = &run.reason
    {
        return Err(invalid!("{reason}; mend the command"));
    }
    Ok(())
}

impl OriginalFailure {
    fn of(problem: &Problem, outcome: &Outcome) -> Self {
        let errors = errors_of(problem, outcome);
        let mut holders = errors.holders();
        holders.sort_unstable();
        Self {
            status: outcome.run.status,
            symptom: symptom_of(&outcome.run),
            error: errors.total,
            holders,
        }
    }

    /// Whether this is the failure of the part that has these `blocks` of the original.
    fn is_repeated(&self, part: &Problem, blocks: &[usize], outcome: &Outcome) -> bool {
        if outcome.run.status != self.status {
            return false;
        }
        match self.status {
            // These leave no answer that tells where they went wrong.
            Status::Crashed | Status::Ray | Status::Unsupported | Status::TooLarge => {
                symptom_of(&outcome.run) == self.symptom
            }
            // How far it has grown depends on when the driver looked.
            Status::Diverged => self.is_in_place(&errors_of(part, outcome), blocks),
            _ => {
                let errors = errors_of(part, outcome);
                let sizes = self.error / LARGEST_ERROR_FACTOR..=self.error * LARGEST_ERROR_FACTOR;
                sizes.contains(&errors.total) && self.is_in_place(&errors, blocks)
            }
        }
    }

    fn is_in_place(&self, errors: &ErrorShares, blocks: &[usize]) -> bool {
        let mut held = 0.0;
        for (block, share) in blocks.iter().zip(errors.shares()) {
            if self.holders.binary_search(block).is_ok() {
                held += share;
            }
        }
        self.holders.is_empty() || held >= LEAST_SHARE_IN_PLACE
    }
}

fn errors_of(problem: &Problem, outcome: &Outcome) -> ErrorShares {
    let judge = Judge::new(problem, outcome.run.model, outcome.run.measure);
    ErrorShares::new(&judge, &outcome.impulses, &outcome.velocities)
}

/// The words of a run's reason. Its numbers, and the paths of its files, change with the problem.
fn symptom_of(run: &Run) -> String {
    let is_word =
        |word: &&str| !word.contains(|letter: char| letter.is_ascii_digit() || letter == '/');
    Vec::from_iter(run.short_reason().split_whitespace().filter(is_word)).join(" ")
}

impl Shrinker<'_> {
    /// One pass over the blocks that are left, which tries to cut each `stretch` of them in turn.
    fn try_cuts(&mut self, stretch: usize) -> Result<()> {
        let mut start = 0;
        while start < self.smallest.blocks.len() && self.smallest.blocks.len() > 1 {
            self.show_progress();
            let mut blocks = self.smallest.blocks.clone();
            let end = blocks.len().min(start + stretch);
            blocks.drain(start..end);
            let problem = self.original.problem.subset(&blocks)?;
            let outcome = self
                .runner
                .solve_under(&problem, self.original.law, self.request)?;
            if self.failure.is_repeated(&problem, &blocks, &outcome) {
                self.smallest = FailingPart {
                    problem,
                    blocks,
                    run: outcome.run,
                };
            } else {
                start = end;
            }
        }
        Ok(())
    }

    fn show_progress(&self) {
        let total = self.original.problem.blocks().len() as u64;
        let left = self.smallest.blocks.len() as u64;
        self.bench
            .observer()
            .progress(total - left, total, &format!("{left} blocks left"));
    }
}
