//! The iterates of one run of Clarabel. It shows none while it runs, so an earlier one comes from a
//! rerun that stops there.

use std::time::Instant;

use super::engine::{ClarabelEngine, ClarabelRun, MOST_STEPS};
use crate::solvers::{Details, Mark, Recording, Stop, Task};

pub(super) struct ClarabelRecording<'a> {
    task: Task<'a>,
    engine: ClarabelEngine<'a>,
    run: ClarabelRun,
}

impl<'a> ClarabelRecording<'a> {
    /// Runs Clarabel to its end, or to a limit. The marks count seconds from `begun`.
    pub fn new(
        task: &Task<'a>,
        mut engine: ClarabelEngine<'a>,
        begun: Instant,
    ) -> Result<Self, Stop> {
        let most_steps = task.settings.max_iterations.min(MOST_STEPS);
        let run = engine.solve(most_steps, begun)?;
        Ok(Self {
            task: *task,
            engine,
            run,
        })
    }
}

impl Recording for ClarabelRecording<'_> {
    fn marks(&self) -> &[Mark] {
        &self.run.marks
    }

    fn impulses(&mut self, mark: usize) -> Option<Vec<f64>> {
        if mark + 1 == self.run.marks.len() {
            return Some(self.run.impulses.clone());
        }
        self.engine.impulses_after(self.run.marks[mark].iteration)
    }

    fn stop(&self) -> Stop {
        self.run.stop(self.task.settings)
    }

    fn describe(&self, details: &mut Details) {
        self.engine.describe(details);
        if self.task.guess.is_some() {
            let note = "an interior point cannot use the guess";
            details.notes.push(note.to_owned());
        }
    }
}
