//! The driver, on solvers whose every iterate is scripted.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::common::{Error, Result};
use crate::problems::{Block, Problem, SparseMatrix};
use crate::solvers::{
    Cadence, Contender, Mark, Method, Outcome, Progress, Recording, Registry, Settings, Solve,
    Solver, Started, Status, Stop, Task,
};

/// One bilateral row with u = γ − 1, whose residual is |γ − 1|.
fn one_row() -> Problem {
    let delassus = SparseMatrix::from_rows(&[[1.0]]).unwrap();
    Problem::assembled(vec![Block::Bilateral], delassus, vec![-1.0]).unwrap()
}

fn limits(tolerance: f64, max_iterations: u64) -> Settings {
    Settings {
        tolerance,
        max_iterations,
        threads: 1,
        ..Settings::default()
    }
}

/// A solver whose state after n iterations is a function of n.
#[derive(Clone)]
struct Script {
    impulse: fn(u64) -> f64,
    hidden_state: fn(u64) -> f64,
    cadence: Cadence,
    /// It runs this many iterations in one go and returns a recording.
    recorded_iterations: Option<u64>,
    /// It cancels its own run on reaching this iteration, or on being asked for it in a recording.
    cancels_at: Option<u64>,
    /// The iterations done or replayed.
    calls: Arc<AtomicU64>,
}

impl Script {
    fn new(impulse: fn(u64) -> f64) -> Self {
        Self {
            impulse,
            hidden_state: |_| 0.0,
            cadence: Cadence::Sweeps,
            recorded_iterations: None,
            cancels_at: None,
            calls: Arc::default(),
        }
    }

    fn contender(&self) -> Contender {
        let script = self.clone();
        let method = Method::new("script", "", move |_| Ok(Box::new(script.clone())));
        let mut registry = Registry::standard();
        registry.add(method).unwrap();
        registry.contender("script").unwrap()
    }

    fn run(&self, settings: &Settings) -> Result<Outcome> {
        self.contender().run(&one_row(), settings)
    }
}

impl Solver for Script {
    fn iteration(&self) -> &str {
        "step"
    }

    fn start<'a>(&'a mut self, task: &Task<'a>) -> Result<Started<'a>, Stop> {
        task.problem.count_factorizations(1);
        let mut solve = Box::new(ScriptedSolve {
            script: self,
            task: *task,
            done: 0,
            marks: Vec::new(),
        });
        let Some(last) = self.recorded_iterations else {
            return Ok(Started::Stepwise(solve));
        };
        solve.marks = (0..=last).map(|done| Mark::new(done, 0.0)).collect();
        Ok(Started::Recorded(solve))
    }
}

struct ScriptedSolve<'a> {
    script: &'a Script,
    task: Task<'a>,
    done: u64,
    marks: Vec<Mark>,
}

impl ScriptedSolve<'_> {
    fn reach(&mut self, iteration: u64) {
        self.done = iteration;
        self.task.problem.count_products(1);
        self.script.calls.fetch_add(1, Ordering::Relaxed);
        if self.script.cancels_at == Some(iteration) {
            self.task.settings.cancellation.cancel();
        }
    }
}

impl Solve for ScriptedSolve<'_> {
    fn advance(&mut self, iterations: u64) -> Progress {
        for _ in 0..iterations {
            self.reach(self.done + 1);
        }
        Progress::Continuing
    }

    fn copy_impulses(&mut self, impulses: &mut [f64]) {
        // Fetching is judging, so this product must not count as the solver's work.
        self.task.problem.count_products(1);
        impulses[0] = (self.script.impulse)(self.done);
    }

    fn hidden_state(&self) -> Vec<f64> {
        vec![(self.script.hidden_state)(self.done)]
    }

    fn cadence(&self) -> Cadence {
        self.script.cadence
    }
}

impl Recording for ScriptedSolve<'_> {
    fn marks(&self) -> &[Mark] {
        &self.marks
    }

    fn impulses(&mut self, mark: usize) -> Option<Vec<f64>> {
        self.reach(mark as u64);
        Some(vec![(self.script.impulse)(self.done)])
    }

    fn stop(&self) -> Stop {
        Stop::finished("the script is over")
    }
}

/// The residual halves at each iteration, so 27 are the first to pass 10⁻⁸.
fn halving(iterations: u64) -> f64 {
    1.0 - 0.5_f64.powi(iterations as i32)
}

#[test]
fn a_stall_says_whether_the_impulses_rest_or_cycle() {
    let settings = limits(1e-8, 1000);
    let resting = Script::new(|_| 0.5).run(&settings).unwrap().run;
    assert_eq!(resting.status, Status::Stalled);
    assert_eq!(
        resting.reason.unwrap(),
        "the impulses have not changed since iteration 16"
    );

    let cycling = Script::new(|done| if done % 2 == 0 { 0.0 } else { 2.0 });
    let reason = cycling.run(&settings).unwrap().run.reason.unwrap();
    assert_eq!(reason, "the iterates go round in a cycle since iteration 0");
}

#[test]
fn neither_a_slow_drift_nor_a_moving_hidden_state_is_a_stall() {
    let drifting = Script::new(|done| 0.5 + 1e-13 * done as f64);
    let moving_within = Script {
        hidden_state: |done| done as f64,
        ..Script::new(|_| 0.5)
    };
    for script in [drifting, moving_within] {
        let run = script.run(&limits(1e-8, 1000)).unwrap().run;
        assert_eq!(run.status, Status::IterationLimit);
    }
}

#[test]
fn a_cancellation_ends_a_run_that_has_no_limit_and_no_check() {
    for cadence in [Cadence::Sweeps, Cadence::EveryIteration, Cadence::AtEnd] {
        let script = Script {
            cadence,
            cancels_at: Some(1000),
            ..Script::new(|_| 0.5)
        };
        let outcome = script.run(&limits(0.0, u64::MAX));
        assert!(matches!(outcome, Err(Error::Cancelled)), "{cadence:?}");
        // Calls of 1, 16, 256 and 4,096 iterations are the most that it can come to.
        assert!(script.calls.load(Ordering::Relaxed) <= 4369, "{cadence:?}");
    }
}

#[test]
fn a_cancellation_ends_the_reruns_of_a_recording() {
    let script = Script {
        recorded_iterations: Some(100),
        cancels_at: Some(100),
        ..Script::new(halving)
    };
    let mut settings = limits(1e-8, 1000);
    settings.history = true;
    assert!(matches!(script.run(&settings), Err(Error::Cancelled)));
    assert_eq!(script.calls.load(Ordering::Relaxed), 1);
}

#[test]
fn bisection_finds_the_first_iterate_that_passes_and_reports_each_replay() {
    let script = Script {
        recorded_iterations: Some(100),
        ..Script::new(halving)
    };
    let heard = Arc::new(AtomicU64::new(0));
    let count = Arc::clone(&heard);
    let mut contender = script.contender();
    contender.on_replay(move || {
        count.fetch_add(1, Ordering::Relaxed);
    });
    let outcome = contender.run(&one_row(), &limits(1e-8, 1000)).unwrap();
    assert_eq!(outcome.run.iterations, 27);
    let replays = script.calls.load(Ordering::Relaxed);
    assert!(replays <= 8, "{replays}");
    assert_eq!(heard.load(Ordering::Relaxed), replays);
    assert_eq!(outcome.work.products, 0);
}

#[test]
fn the_review_looks_behind_a_near_miss_only() {
    let status_of = |impulse| {
        let script = Script {
            recorded_iterations: Some(35),
            ..Script::new(impulse)
        };
        script.run(&limits(1e-8, 1000)).unwrap().run.status
    };
    let near = status_of(|done| if done < 33 { halving(done) } else { 1.0 + 1e-7 });
    assert_eq!(near, Status::Solved);
    let far = status_of(|done| if done < 33 { halving(done) } else { 1.0 + 1e-6 });
    assert_eq!(far, Status::Inaccurate);
}

#[test]
fn work_is_the_solvers_alone_with_or_without_a_history() {
    let problem = one_row();
    let mut contender = Script::new(halving).contender();
    for history in [false, true] {
        let mut settings = limits(1e-8, 1000);
        settings.history = history;
        let outcome = contender.run(&problem, &settings).unwrap();
        assert_eq!(outcome.work.products, 27);
        assert_eq!(outcome.work.factorizations, 1);
    }
    assert_eq!(problem.work().products, 0);
}

#[test]
fn a_hosted_method_runs_on_its_hosts_thread_and_a_dropped_job_cancels_it() {
    let hosted = |host: fn(Box<dyn FnOnce() + Send>)| {
        let on_host = |_| f64::from(std::thread::current().name() == Some("host"));
        let method = Method::new("script", "", move |_| Ok(Box::new(Script::new(on_host))));
        let mut registry = Registry::standard();
        registry.add(method.with_host(host)).unwrap();
        let mut contender = registry.contender("script").unwrap();
        contender.run(&one_row(), &limits(1e-8, 10))
    };
    let outcome = hosted(|job| {
        let thread = std::thread::Builder::new().name("host".to_owned());
        thread.spawn(job).unwrap();
    });
    assert_eq!(outcome.unwrap().run.status, Status::Solved);
    assert!(matches!(hosted(drop), Err(Error::Cancelled)));
}
