//! Cuts a problem down to a few blocks on which a solver still fails, by Zeller's delta debugging.

use super::Observer;
use crate::common::{Result, ensure};
use crate::problems::Problem;
use crate::solvers::{Contender, Run, Settings, Status};

pub(crate) struct Shrunk {
    pub problem: Problem,
    /// The blocks of the original that are left.
    pub blocks: Vec<usize>,
    pub run: Run,
}

/// No single block can be taken from the result without the status changing.
pub(crate) fn shrink(
    original: &Problem,
    contender: &mut Contender,
    settings: &Settings,
    observer: &dyn Observer,
) -> Result<Shrunk> {
    let run = contender.run(original, settings)?.run;
    ensure!(
        run.status != Status::Solved,
        "{} solves this problem, so there is nothing to shrink",
        run.label
    );
    let unstarted = run.reason.as_ref().filter(|_| {
        run.process
            .as_ref()
            .is_some_and(|process| process.seconds == 0.0)
    });
    ensure!(
        unstarted.is_none(),
        "{}; mend the command",
        unstarted.cloned().unwrap_or_default()
    );
    let total = original.blocks().len();
    let mut smallest = Shrunk {
        problem: original.clone(),
        blocks: (0..total).collect(),
        run,
    };
    let mut size = total.div_ceil(2).max(1);
    loop {
        let (mut start, before) = (0, smallest.blocks.len());
        while start < smallest.blocks.len() && smallest.blocks.len() > 1 {
            observer.progress(
                (total - smallest.blocks.len()) as u64,
                total as u64,
                &format!("{} blocks left", smallest.blocks.len()),
            );
            let mut blocks = smallest.blocks.clone();
            blocks.drain(start..(start + size).min(blocks.len()));
            let problem = original.subset(&blocks)?;
            let run = contender.run(&problem, settings)?.run;
            if run.status == smallest.run.status {
                smallest = Shrunk {
                    problem,
                    blocks,
                    run,
                };
            } else {
                start += size;
            }
        }
        if size == 1 && smallest.blocks.len() == before {
            return Ok(smallest);
        }
        size = size.div_ceil(2);
    }
}
