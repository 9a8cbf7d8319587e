//! A solver with its options set, and the running of it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};

use super::driver::{self, Conclusion, ReplayListener};
use super::method::Host;
use super::{
    BatchTime, Method, OptionHelp, Options, Outcome, Run, Settings, Solver, Spec, Task, leftovers,
};
use crate::common::{Error, Result, ensure};
use crate::kernels::with_threads;
use crate::problems::{FrictionModel, MEASURE_VERSION, ModelFields, Problem};

/// A solver with its options and its friction model, ready for any number of problems.
pub struct Contender {
    /// It is shared with a job on the host's thread, for as long as that lasts.
    solver: Arc<Mutex<Box<dyn Solver>>>,
    host: Option<Arc<Host>>,
    /// The method's name.
    pub(crate) name: String,
    /// The spec as it was given, with its keys sorted.
    pub(crate) spec: String,
    pub(crate) label: String,
    pub(crate) model: FrictionModel,
    /// Every option of the method, with the value that it took.
    pub(crate) options: Vec<OptionHelp>,
    /// False if [`Settings::device`] is known to mean nothing to it.
    pub(crate) may_use_device: bool,
    /// Remarks on the options, for each of its runs.
    pub(crate) option_notes: Vec<String>,
    on_replay: Option<Box<ReplayListener>>,
}

/// One problem of a batch.
#[derive(Clone, Copy)]
pub(crate) struct BatchMember<'a> {
    pub problem: &'a Problem,
    pub guess: Option<&'a [f64]>,
}

impl Contender {
    /// `shared` fills the parts of the model that the spec does not name.
    pub(super) fn new(method: &Method, spec: &Spec, shared: ModelFields) -> Result<Self> {
        let shared = ModelFields {
            law: shared.law.or(method.law()),
            ..shared
        };
        let mut options = Options::new(spec, shared)?;
        let solver = method.build(&mut options)?;
        let model = options.finish()?;
        Ok(Self {
            solver: Arc::new(Mutex::new(solver)),
            host: method.host(),
            name: spec.name.clone(),
            spec: spec.to_string(),
            label: spec.label(),
            model,
            options: options.declared,
            may_use_device: method.may_use_device(),
            option_notes: options.notes,
            on_replay: None,
        })
    }

    /// The spec's `label`, or else the spec with its keys sorted.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// The model that it solves and is judged on.
    pub fn model(&self) -> FrictionModel {
        self.model
    }

    /// Solves from zero impulses. A solver's failure is a status, not an error.
    ///
    /// It fails if the settings make no sense, and with [`Cancelled`](crate::Error::Cancelled) soon
    /// after [`Settings::cancellation`] is set.
    pub fn run(&mut self, problem: &Problem, settings: &Settings) -> Result<Outcome> {
        self.run_from(problem, None, settings)
    }

    /// As [`Self::run`], from a guess if there is one. A guess has a finite impulse for each row.
    pub fn run_from(
        &mut self,
        problem: &Problem,
        guess: Option<&[f64]>,
        settings: &Settings,
    ) -> Result<Outcome> {
        settings.check()?;
        check_guess(problem, guess)?;
        settings.cancellation.check()?;
        let task = self.task(problem, guess, settings);
        let conclusion = match &self.host {
            Some(host) => self.run_on_host(host.as_ref(), &task)?,
            None => with_threads(settings.threads, || {
                driver::run(lock(&self.solver).as_mut(), task, self.on_replay.as_deref())
            }),
        };
        settings.cancellation.check()?;
        Ok(self.outcome(&task, conclusion))
    }

    /// Whether it advances many problems at once, as a device does.
    pub(crate) fn takes_batches(&self) -> bool {
        self.host.is_none() && lock(&self.solver).as_batch_solver().is_some()
    }

    /// Whether all its runs are done on one thread, as an interpreter's are.
    pub(crate) fn has_host(&self) -> bool {
        self.host.is_some()
    }

    /// Solves the problems at once, if it [takes batches](Self::takes_batches).
    pub(crate) fn run_batch(
        &mut self,
        members: &[BatchMember<'_>],
        settings: &Settings,
    ) -> Result<Vec<Outcome>> {
        settings.check()?;
        let mut tasks = Vec::with_capacity(members.len());
        for member in members {
            check_guess(member.problem, member.guess)?;
            tasks.push(self.task(member.problem, member.guess, settings));
        }
        let ended = with_threads(settings.threads, || {
            driver::run_batch(lock(&self.solver).as_mut(), &tasks)
        });
        settings.cancellation.check()?;

        let taken = ended
            .conclusions
            .iter()
            .filter(|own| !own.status.declined());
        let batch = BatchTime {
            problems: taken.count(),
            seconds: ended.clock.seconds,
            setup_seconds: ended.clock.setup_seconds,
        };
        let mut outcomes = Vec::with_capacity(tasks.len());
        for (task, conclusion) in tasks.iter().zip(ended.conclusions) {
            let mut outcome = self.outcome(task, conclusion);
            outcome.run.take_share_of(batch);
            outcome.run.judge_seconds += ended.clock.fetch_seconds / tasks.len() as f64;
            outcomes.push(outcome);
        }
        Ok(outcomes)
    }

    /// Hands the whole run to the host, so that no iteration waits for another thread.
    fn run_on_host(&self, host: &Host, task: &Task<'_>) -> Result<Conclusion> {
        // The driver waits for them too, but the host's thread may be the one that must cancel.
        leftovers::wait_for_all(&task.settings.cancellation);
        let solver = Arc::clone(&self.solver);
        let problem = task.problem.clone();
        let model = task.model;
        let guess = task.guess.map(<[f64]>::to_vec);
        let settings = task.settings.clone();
        let (sender, conclusion) = mpsc::channel();
        host(Box::new(move || {
            let task = Task {
                problem: &problem,
                model,
                guess: guess.as_deref(),
                settings: &settings,
                deadline: None,
            };
            _ = sender.send(driver::run(lock(&solver).as_mut(), task, None));
        }));
        conclusion.recv().map_err(|_| Error::Cancelled)
    }

    /// See [`Solver::approximates`].
    pub(crate) fn approximates(&self) -> bool {
        lock(&self.solver).approximates()
    }

    /// See [`Solver::iteration`].
    pub(crate) fn iteration_unit(&self) -> String {
        lock(&self.solver).iteration().to_owned()
    }

    /// Has `listener` called each time that a run fetches an iterate from a recording. That comes
    /// after the solve and may outlast its time limit, so it tells a watchdog that nothing hangs.
    pub(crate) fn on_replay(&mut self, listener: impl Fn() + Send + Sync + 'static) {
        self.on_replay = Some(Box::new(listener));
    }

    /// The outcome of a run that was lost before its first iteration.
    pub(crate) fn unstarted(&self, problem: &Problem, settings: &Settings) -> Outcome {
        let task = self.task(problem, None, settings);
        self.outcome(&task, driver::unstarted(task))
    }

    fn task<'a>(
        &self,
        problem: &'a Problem,
        guess: Option<&'a [f64]>,
        settings: &'a Settings,
    ) -> Task<'a> {
        Task {
            problem,
            model: self.model,
            guess,
            settings,
            deadline: None,
        }
    }

    fn outcome(&self, task: &Task<'_>, conclusion: Conclusion) -> Outcome {
        let settings = task.settings;
        let mut notes = conclusion.details.notes;
        notes.extend_from_slice(&self.option_notes);
        notes.extend(settings.measure.caveat(task.problem, task.model));
        notes.extend(task.model.caveat(task.problem));
        let mut options = BTreeMap::new();
        for option in &self.options {
            options.insert(option.key.clone(), option.value.clone());
        }
        let run = Run {
            solver: self.name.clone(),
            spec: self.spec.clone(),
            label: self.label.clone(),
            options,
            model: self.model,
            status: conclusion.status,
            reason: conclusion.reason,
            machine_fault: conclusion.is_machine_fault,
            iterations: conclusion.answer.iteration,
            iteration_unit: self.iteration_unit(),
            assessment: conclusion.answer.assessment,
            increment: conclusion.answer.increment,
            measure: settings.measure,
            measure_version: MEASURE_VERSION,
            natural_pass: conclusion.natural_pass,
            tolerance: settings.tolerance,
            contacts: task.problem.contacts(),
            threads: settings.threads,
            seconds: conclusion.answer.seconds,
            setup_seconds: conclusion.setup_seconds,
            judge_seconds: conclusion.judge_seconds,
            work: conclusion.answer.work,
            work_is_partial: conclusion.work_is_partial,
            notes,
            device: conclusion.details.device,
            process: conclusion.details.process,
            batch: None,
            history: conclusion.history,
        };
        Outcome {
            run,
            impulses: conclusion.impulses,
            velocities: conclusion.velocities,
            work: conclusion.work,
        }
    }
}

fn check_guess(problem: &Problem, guess: Option<&[f64]>) -> Result<()> {
    if let Some(guess) = guess {
        problem.check_impulses(guess)?;
        ensure!(
            guess.iter().all(|value| value.is_finite()),
            "the guess holds a number that is not finite"
        );
    }
    Ok(())
}

fn lock(solver: &Mutex<Box<dyn Solver>>) -> MutexGuard<'_, Box<dyn Solver>> {
    solver.lock().unwrap_or_else(PoisonError::into_inner)
}
