//! Does the runs that figures ask for, or finds them in the store.

use std::hash::Hasher;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;
use twox_hash::XxHash64;

use super::trial::{Packed, Trace, Trial};
use super::{Request, Size};
use crate::common::Result;
use crate::dynamics::Simulation;
use crate::harness::jobs::each;
use crate::harness::results::Provenance;
use crate::harness::{Observer, store};
use crate::kernels::with_threads;
use crate::problems::{Law, ModelFields, Problem};
use crate::solvers::{Contender, Run, Settings, Spec, Status};

/// The steps of a simulation under `--quick`.
const QUICK_STEPS: u64 = 30;
/// A simulation saves its state this often, so an interruption costs no more.
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(30);

pub(super) struct Lab<'a> {
    registry: &'a crate::solvers::Registry,
    request: &'a Request,
    observer: &'a dyn Observer,
    /// The runs of this build of the program.
    store: PathBuf,
    /// The place of the current figure in the request.
    figure: usize,
    log: Mutex<Log>,
}

/// What happened to a figure's runs.
#[derive(Default)]
pub(super) struct Log {
    pub failures: Vec<String>,
    pub cut_short: bool,
    pub device: Option<String>,
}

/// A run with its impulses.
pub(super) type Answer = (Run, Packed);

fn gave_nothing(run: &Run) -> bool {
    run.status.declined() || run.status == Status::Crashed
}

impl<'a> Lab<'a> {
    pub fn new(
        registry: &'a crate::solvers::Registry,
        request: &'a Request,
        folder: &Path,
        observer: &'a dyn Observer,
    ) -> Self {
        let store = folder
            .join("runs")
            .join(format!("{:016x}", store::program_hasher().finish()));
        Self {
            registry,
            request,
            observer,
            store,
            figure: 0,
            log: Mutex::default(),
        }
    }

    pub fn begin(&mut self, figure: usize) {
        self.figure = figure;
    }

    pub fn end(&mut self) -> Log {
        std::mem::take(&mut self.log())
    }

    pub fn is_full(&self) -> bool {
        self.request.size == Size::Full
    }

    pub fn sized<T>(&self, default: T, full: T) -> T {
        if self.is_full() { full } else { default }
    }

    pub fn threads(&self) -> usize {
        self.request.machine.threads
    }

    /// The figure's own solvers, then the user's.
    pub fn with_guests<'s>(&'s self, own: &[&'s str]) -> Vec<&'s str> {
        own.iter()
            .copied()
            .chain(self.request.guests.iter().map(String::as_str))
            .collect()
    }

    /// As [`Self::with_guests`], without those that have no answer after a given number of iterations.
    pub fn with_approximating_guests<'s>(&'s self, own: &'s str) -> Vec<&'s str> {
        let approximates = |spec: &&str| {
            self.contender(spec, None)
                .is_ok_and(|contender| contender.solver.approximates())
        };
        let (kept, dropped): (Vec<&str>, Vec<&str>) =
            self.with_guests(&[own]).into_iter().partition(approximates);
        dropped.iter().for_each(|spec| {
            self.note(
                spec,
                Some("is left out, since it cannot be cut short".to_owned()),
                None,
            )
        });
        kept
    }

    /// Solves a problem from zero with each spec, under the relaxed law unless it names another. Runs
    /// with a history are timed, and so go one at a time.
    pub fn solve(
        &self,
        problem: &Problem,
        specs: &[impl AsRef<str> + Sync],
        limits: &Settings,
    ) -> Result<Vec<Answer>> {
        let (jobs, threads) = self.share(limits.history);
        let (settings, hash) = (
            Settings {
                threads,
                device: self.request.machine.device.clone(),
                ..limits.clone()
            },
            problem.hash(),
        );
        let answers: Vec<Answer> = each(specs, jobs, |spec| {
            let spec = spec.as_ref();
            self.stored(
                &self.place(spec, &(&hash, &settings))?,
                |(run, _): &Answer| !gave_nothing(run),
                || {
                    self.report(spec);
                    let outcome = self.contender(spec, None)?.run(problem, &settings)?;
                    Ok((outcome.run, Packed(outcome.impulses)))
                },
            )
        })?;
        for (run, _) in &answers {
            let failure = gave_nothing(run).then(|| {
                format!(
                    "ended as {}: {}",
                    run.status,
                    run.reason.as_deref().unwrap_or_default()
                )
            });
            self.note(
                &run.spec,
                failure,
                run.device.as_ref().map(|device| &device.name),
            );
        }
        Ok(answers)
    }

    /// The solver of a spec. If it names no law, it gets `law` or the relaxed one, where it can solve that.
    pub fn contender(&self, spec: &str, law: Option<Law>) -> Result<Contender> {
        let shared = ModelFields {
            law: law.or(Some(Law::Relaxed)),
            ..ModelFields::default()
        };
        self.registry
            .contender_with(spec, shared)
            .or_else(|_| self.registry.contender(spec))
    }

    /// Runs the trials side by side.
    pub fn simulate(&self, trials: &[Trial]) -> Result<Vec<Trace>> {
        self.run_trials(trials, false)
    }

    /// Runs the trials one at a time, so that their times count.
    pub fn time(&self, trials: &[Trial]) -> Result<Vec<Trace>> {
        self.run_trials(trials, true)
    }

    /// A row of runs for each of `rows`, with a run for each of `columns`.
    pub fn sweep<R: Copy, C: Copy>(
        &self,
        rows: &[R],
        columns: &[C],
        trial: impl Fn(R, C) -> Trial,
    ) -> Result<Vec<Vec<Trace>>> {
        let pairs = rows
            .iter()
            .flat_map(|&row| columns.iter().map(move |&column| (row, column)));
        let mut traces = self
            .simulate(
                &pairs
                    .map(|(row, column)| trial(row, column))
                    .collect::<Vec<_>>(),
            )?
            .into_iter();
        Ok(rows
            .iter()
            .map(|_| traces.by_ref().take(columns.len()).collect())
            .collect())
    }

    /// The runs at once, and the threads of each.
    fn share(&self, timed: bool) -> (usize, usize) {
        if timed {
            (1, self.threads())
        } else {
            (self.threads(), 1)
        }
    }

    fn run_trials(&self, trials: &[Trial], timed: bool) -> Result<Vec<Trace>> {
        let ((jobs, threads), quick) = (self.share(timed), self.request.size == Size::Quick);
        // The figure's name stands for its probes. Threads change nothing but times.
        let context = (
            self.request.figures[self.figure].name,
            quick,
            timed.then_some(threads),
            &self.request.machine.device,
        );
        let traces: Vec<Trace> = each(trials, jobs, |trial| {
            let path = self.place(&trial.spec, &(trial, context))?;
            let checkpoint = path.with_extension("checkpoint.json");
            let mut trace = self.stored(
                &path,
                |trace: &Trace| trace.failure.is_none(),
                || with_threads(threads, || self.run_trial(trial, threads, &checkpoint)),
            )?;
            _ = std::fs::remove_file(checkpoint);
            trace.timed = timed;
            Ok(trace)
        })?;
        self.log().cut_short |= quick;
        for (trial, trace) in trials.iter().zip(&traces) {
            let failure = trace
                .failure
                .as_ref()
                .map(|reason| format!("stopped on {} {reason}", trial.description()));
            self.note(&trial.spec, failure, trace.device.as_ref());
        }
        Ok(traces)
    }

    fn run_trial(&self, trial: &Trial, threads: usize, checkpoint: &Path) -> Result<Trace> {
        let scene = trial.scene()?;
        let mut contender = self.contender(&trial.spec, scene.law)?;
        let settings = Settings {
            threads,
            device: self.request.machine.device.clone(),
            ..scene.settings(&contender)
        };
        let steps = if self.request.size == Size::Quick {
            scene.steps.min(QUICK_STEPS)
        } else {
            scene.steps
        };
        let mut simulation = Simulation::new(scene);
        let (start, mut trace) = (
            simulation.world.clone(),
            trial.begin(&simulation, &contender, steps),
        );
        if let Some(stored) = store::load::<(Trace, Packed)>(checkpoint)
            && simulation.restore(&stored.outcome.1.0)
        {
            trace = stored.outcome.0;
        }
        let (description, mut saved) = (
            format!("{} on {}", trial.spec, trial.description()),
            Instant::now(),
        );
        while simulation.steps_done < steps && trace.failure.is_none() {
            self.report(&format!(
                "step {} of {steps}, {description}",
                simulation.steps_done + 1
            ));
            if saved.elapsed() > CHECKPOINT_INTERVAL {
                store::save(
                    checkpoint,
                    Provenance::here(threads),
                    &(&trace, Packed(simulation.state())),
                )?;
                saved = Instant::now();
            }
            match simulation.step(&mut contender, &settings) {
                Ok(step) => trial.record(&mut trace, step, &start, &simulation, steps),
                Err(error) => {
                    trace.failure = Some(format!("at step {}, {error}", simulation.steps_done + 1))
                }
            }
        }
        Ok(trace)
    }

    /// The file of the run that a spec and these inputs give.
    fn place(&self, spec: &str, inputs: &impl Serialize) -> Result<PathBuf> {
        let mut hasher = XxHash64::with_seed(0);
        hasher.write(serde_json::json!([spec, inputs]).to_string().as_bytes());
        store::hash_external(
            &self.request.externals,
            &spec.parse::<Spec>()?.name,
            &mut hasher,
        );
        Ok(self.store.join(format!("{:016x}.json", hasher.finish())))
    }

    /// A failure is not stored: its cause, such as a missing package or driver, may be mended by the next try.
    fn stored<T: Serialize + DeserializeOwned>(
        &self,
        path: &Path,
        succeeded: impl Fn(&T) -> bool,
        run: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        if let Some(stored) = store::load(path) {
            return Ok(stored.outcome);
        }
        let outcome = run()?;
        if succeeded(&outcome) {
            store::save(path, Provenance::here(self.threads()), &outcome)?;
        }
        Ok(outcome)
    }

    fn report(&self, work: &str) {
        let figures = &self.request.figures;
        self.observer.progress(
            self.figure as u64,
            figures.len() as u64,
            &format!("{}: {work}", figures[self.figure].name),
        );
    }

    fn log(&self) -> std::sync::MutexGuard<'_, Log> {
        self.log.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Only a solver's first failure in a figure is told.
    fn note(&self, spec: &str, failure: Option<String>, device: Option<&String>) {
        let (mut log, subject) = (self.log(), format!("{spec} "));
        let first =
            failure.filter(|_| !log.failures.iter().any(|known| known.starts_with(&subject)));
        log.failures.extend(first.map(|failure| subject + &failure));
        log.device = log.device.take().or(device.cloned());
    }
}
