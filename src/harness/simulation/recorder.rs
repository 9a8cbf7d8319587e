//! Records a simulation as a sequence: every step's problem, with its guess and its blocks' keys.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::SimulationJob;
use super::convergence::Convergence;
use crate::common::staging::Staging;
use crate::common::{Error, Result};
use crate::dynamics::{ContactKeys, Simulation, Step, StepObserver};
use crate::harness::sequence::{FILE_NAME, RecordingLimits, Sequence, SequenceStep};
use crate::problems::ProblemFile;
use crate::solvers::Contender;

pub(super) struct SequenceRecorder<'a> {
    job: &'a SimulationJob<'a>,
    folder: &'a Path,
    /// Where the files wait until the run ends.
    drafts: PathBuf,
    /// The steps' files of the recording that this one replaces.
    replaced: Vec<PathBuf>,
    sequence: Sequence,
    keys: ContactKeys,
    convergence: Convergence,
}

impl<'a> SequenceRecorder<'a> {
    /// Fails if a step would replace a file that belongs to no recording.
    pub fn new(
        job: &'a SimulationJob<'a>,
        folder: &'a Path,
        contender: &Contender,
        staging: &mut Staging,
    ) -> Result<Self> {
        let replaced = recorded_files(folder)?;
        for number in 1..=job.steps {
            let path = folder.join(file_name(number));
            if path.exists() && !replaced.contains(&path) {
                let cause = "belongs to no recording, and would be replaced; name another folder";
                return Err(Error::file(&path, cause));
            }
        }
        let drafts = staging.draft_folder(folder, "sequence")?;
        let mut sequence = Sequence::new(format!("The conebench scene {}.", job.scene_command()));
        sequence.recorded_with = Some(RecordingLimits {
            solver: contender.spec.clone(),
            tolerance: job.settings.tolerance,
            max_iterations: job.settings.max_iterations,
        });
        Ok(Self {
            job,
            folder,
            drafts,
            replaced,
            sequence,
            keys: ContactKeys::default(),
            convergence: Convergence::new(&job.settings),
        })
    }

    /// Stages the recording in the place of an earlier one, unless no step could be posed.
    pub fn finish(mut self, staging: &mut Staging) -> Result<()> {
        if self.sequence.steps.is_empty() {
            return Ok(());
        }
        staging.mark_with(self.folder.join(FILE_NAME));
        staging.remove_on_commit(self.replaced);
        self.sequence.warning = self.convergence.warning();
        self.sequence.write(&self.drafts.join(FILE_NAME))
    }
}

impl StepObserver for SequenceRecorder<'_> {
    fn before_step(&mut self, simulation: &Simulation) -> Result<()> {
        self.keys.before_step(simulation);
        Ok(())
    }

    fn after_step(&mut self, _simulation: &Simulation, step: &Step) -> Result<ControlFlow<()>> {
        let number = step.statistics.step;
        let name = file_name(number);
        let mut file = ProblemFile::from(step.problem.clone());
        file.title = self.job.scene_title();
        file.description = self.job.step_description(&step.run, number);
        file.law = self.job.named_law;
        file.guesses.extend(step.guess.clone());
        file.write(self.drafts.join(&name))?;

        self.convergence.add(step);
        self.sequence.steps.push(SequenceStep {
            step: number,
            problem: name,
            iterations: Some(step.run.iterations),
            keys: self.keys.keys_of(step),
        });
        Ok(ControlFlow::Continue(()))
    }
}

fn file_name(step: u64) -> String {
    format!("step-{step:06}.hdf5")
}

/// The steps' files of the recording in this folder, if it has one. Fails for a sequence that
/// `simulate` did not record, whose files may be the only copy.
fn recorded_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let Some(path) = Sequence::file_at(folder) else {
        return Ok(Vec::new());
    };
    let earlier = Sequence::read(&path)?;
    let mut files = Vec::new();
    for step in &earlier.steps {
        if earlier.recorded_with.is_none() || step.problem != file_name(step.step) {
            let cause =
                "was not recorded by `simulate`, and would be replaced; name another folder";
            return Err(Error::file(&path, cause));
        }
        files.push(folder.join(&step.problem));
    }
    Ok(files)
}
