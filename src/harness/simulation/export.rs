//! Saves the problems of a simulation's steps: those that `--export` asks for, and a failed one.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::SimulationJob;
use super::convergence::{Convergence, as_note};
use crate::common::Result;
use crate::common::staging::Staging;
use crate::common::words::{counted, slug};
use crate::dynamics::{Simulation, Step, StepObserver};
use crate::harness::paths::folder_of;
use crate::problems::{ProblemFile, Solution};

pub(super) struct ProblemExporter<'a> {
    job: &'a SimulationJob<'a>,
    /// Where the exports wait until the run ends.
    drafts: PathBuf,
    convergence: Convergence,
    /// What the user should know of the latest export.
    warning: Option<String>,
}

impl<'a> ProblemExporter<'a> {
    pub fn new(job: &'a SimulationJob<'a>, staging: &mut Staging) -> Result<Self> {
        let mut drafts = PathBuf::new();
        if let Some(path) = job.export {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            drafts = staging.draft_folder(folder_of(path), &name)?;
        }
        Ok(Self {
            job,
            drafts,
            convergence: Convergence::new(&job.settings),
            warning: None,
        })
    }

    /// Says so if the steps before the latest export did not converge.
    pub fn warning(&self) -> Option<&str> {
        self.warning.as_deref()
    }

    /// Says so if files of the series' name are not this run's. They may be the only copy, and
    /// stay.
    pub fn leftover_warning(&self) -> Option<String> {
        let path = self
            .job
            .export
            .filter(|_| self.job.export_every.is_some())?;
        let stem = format!("{}-", path.file_stem()?.to_str()?);
        let mut leftovers = Vec::new();
        for entry in std::fs::read_dir(folder_of(path)).ok()?.flatten() {
            let file = PathBuf::from(entry.file_name());
            let digits = file
                .file_stem()
                .and_then(|own| own.to_str()?.strip_prefix(&stem));
            if let Some(number) = digits.and_then(|digits| digits.parse().ok())
                && numbered(path, number).ends_with(&file)
                && !self.drafts.join(&file).exists()
            {
                leftovers.push(number);
            }
        }
        let first = numbered(path, *leftovers.iter().min()?);
        Some(format!(
            "the series also holds {} of an earlier run, such as {}; remove those, or export \
             under another name",
            counted(leftovers.len(), "file"),
            first.display()
        ))
    }

    /// Saves the problem of the step that ended the run, if the job has a folder for it, and
    /// returns its path. If the step had a warm start, its guess and its answer are saved too, so
    /// that the failure can be repeated.
    pub fn save_failed(&self, step: &Step) -> Result<Option<PathBuf>> {
        let export_folder = self.job.export.and_then(Path::parent);
        let Some(folder) = self.job.out.or(export_folder).or(self.job.failure_folder) else {
            return Ok(None);
        };
        let mut file = self.problem_file(step);
        if let Some(guess) = &step.guess {
            file.solution = Some(Solution::new(step.impulses.clone(), Some(step.run.model)));
            file.guesses.push(guess.clone());
        }
        let path = self.failure_path(folder, step.statistics.step);
        file.write(&path)?;
        Ok(Some(path))
    }

    /// The problem of the latest step, with a description of where it comes from.
    fn problem_file(&self, step: &Step) -> ProblemFile {
        let mut file = ProblemFile::from(step.problem.clone());
        file.title = self.job.scene_title();
        file.description = self.job.step_description(&step.run, step.statistics.step);
        if let Some(warning) = self.convergence.warning() {
            file.description += &format!(" {}", as_note(&warning));
        }
        file
    }

    /// Where the problem of the step with this number goes, if it is wanted.
    fn export_path(&self, number: u64) -> Option<PathBuf> {
        let path = self.job.export?;
        match self.job.export_every {
            None if number == self.job.steps => Some(path.to_owned()),
            Some(every) if number.is_multiple_of(every) => Some(numbered(path, number)),
            _ => None,
        }
    }

    /// A name that no file in the folder has.
    fn failure_path(&self, folder: &Path, number: u64) -> PathBuf {
        let stem = format!("{}-failed-step-{number}", slug(&self.job.scene_title()));
        let mut path = folder.join(format!("{stem}.hdf5"));
        let mut copy: u64 = 1;
        while path.exists() {
            copy += 1;
            path = folder.join(format!("{stem}-{copy}.hdf5"));
        }
        path
    }
}

impl StepObserver for ProblemExporter<'_> {
    fn after_step(&mut self, _simulation: &Simulation, step: &Step) -> Result<ControlFlow<()>> {
        self.convergence.add(step);
        if step.failure.is_none()
            && let Some(path) = self.export_path(step.statistics.step)
        {
            let draft = self.drafts.join(path.file_name().unwrap_or_default());
            self.problem_file(step).write(draft)?;
            let warning = self.convergence.warning();
            self.warning = warning.map(|warning| format!("{}: {warning}", path.display()));
        }
        Ok(ControlFlow::Continue(()))
    }
}

/// `steps.hdf5` becomes `steps-000120.hdf5`.
fn numbered(path: &Path, step: u64) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{step:06}."));
    name.push(path.extension().unwrap_or_default());
    path.with_file_name(name)
}
