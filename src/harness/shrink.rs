//! Cuts a problem down to a few blocks on which a solver still fails.
//!
//! This is delta debugging (Zeller & Hildebrandt 2002): try the problem without each stretch of
//! blocks, keep every cut after which the status is the same, and halve the stretches.

use super::bench::Bench;
use super::executor::{RunRequest, Runner};
use crate::common::{Result, ensure, invalid};
use crate::problems::{Problem, ProblemFile};
use crate::solvers::{Run, Status};

/// A part of a problem, and the solver's failure on it.
pub(crate) struct FailingPart {
    pub problem: Problem,
    /// The blocks of the original that are left.
    pub blocks: Vec<usize>,
    pub run: Run,
}

struct Shrinker<'a> {
    bench: &'a Bench,
    runner: Runner<'a>,
    request: &'a RunRequest,
    original: &'a ProblemFile,
    smallest: FailingPart,
}

/// A part from which no single block can be taken without the status changing.
pub(crate) fn smallest_failing_part(
    bench: &Bench,
    original: &ProblemFile,
    request: &RunRequest,
) -> Result<FailingPart> {
    let mut runner = Runner::new(bench);
    let run = runner
        .solve_under(&original.problem, original.law, request)?
        .run;
    check_is_failure(&run)?;
    let block_count = original.problem.blocks().len();
    let smallest = FailingPart {
        problem: original.problem.clone(),
        blocks: (0..block_count).collect(),
        run,
    };
    let mut shrinker = Shrinker {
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
            let run = self
                .runner
                .solve_under(&problem, self.original.law, self.request)?
                .run;
            if run.status == self.smallest.run.status {
                self.smallest = FailingPart {
                    problem,
                    blocks,
                    run,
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
