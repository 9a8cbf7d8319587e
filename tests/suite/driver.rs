//! The driver's verdicts, on solvers from outside the crate.

use conebench::{Method, Progress, Registry, Settings, Solve, Solver, Started, Status, Stop, Task};

use crate::support::{contact, dataset, limits, solve_with};

/// A solver whose normal impulse after n iterations is `script(n)`; `None` claims success.
#[derive(Clone, Copy)]
struct Scripted {
    script: fn(u64) -> Option<f64>,
    done: u64,
}

impl Solver for Scripted {
    fn iteration(&self) -> &str {
        "step"
    }

    fn start<'a>(&'a mut self, _: &Task<'a>) -> Result<Started<'a>, Stop> {
        Ok(Started::Stepwise(Box::new(*self)))
    }
}

impl Solve for Scripted {
    fn advance(&mut self, iterations: u64) -> Progress {
        Progress::of_each(iterations, || {
            self.done += 1;
            match (self.script)(self.done) {
                Some(_) => None,
                None => Some(Stop::new(Status::Solved, "trust me")),
            }
        })
    }

    fn copy_impulses(&mut self, impulses: &mut [f64]) {
        impulses[0] = (self.script)(self.done).unwrap_or(0.0);
    }
}

fn verdict(script: fn(u64) -> Option<f64>, settings: &Settings) -> (Status, f64) {
    let mut registry = Registry::standard();
    registry
        .add(Method::new("scripted", "", move |_| {
            Ok(Box::new(Scripted { script, done: 0 }))
        }))
        .unwrap();
    let outcome = registry
        .contender("scripted")
        .unwrap()
        .run(&contact(0.5, [-1.0, 0.0, 0.0]), settings)
        .unwrap();
    assert_eq!(
        outcome.run.reason.is_none(),
        outcome.run.status == Status::Solved
    );
    (outcome.run.status, outcome.impulses[0])
}

#[test]
fn every_ending_has_its_status_and_keeps_a_finite_iterate() {
    let settings = limits(1e-8, 1000);
    assert_eq!(verdict(|_| Some(1.0), &settings), (Status::Solved, 1.0));
    assert_eq!(verdict(|_| None, &settings), (Status::Inaccurate, 0.0));
    assert_eq!(verdict(|_| Some(0.5), &settings), (Status::Stalled, 0.5));
    assert_eq!(
        verdict(|_| Some(0.5), &limits(0.0, 1000)),
        (Status::IterationLimit, 0.5)
    );
    assert_eq!(
        verdict(|n| Some(if n < 4 { 0.5 } else { f64::NAN }), &settings),
        (Status::Diverged, 0.5)
    );
    assert_eq!(
        verdict(
            |n| if n < 4 {
                Some(0.5)
            } else {
                panic!("on purpose")
            },
            &settings
        ),
        (Status::Crashed, 0.5)
    );
    let mut timed = limits(0.0, u64::MAX);
    timed.time_limit = Some(0.01);
    assert_eq!(verdict(|_| Some(0.5), &timed), (Status::TimeLimit, 0.5));
}

#[test]
fn neither_a_history_nor_a_distant_time_limit_changes_a_run() {
    let problem = dataset("forklift");
    for spec in ["pgs:order=random", "pgj", "nsgs", "socp", "lemke"] {
        let mut watched = limits(1e-6, 5000);
        let plain = solve_with(&problem, spec, &watched);
        watched.history = true;
        watched.time_limit = Some(1e6);
        let recorded = solve_with(&problem, spec, &watched);
        assert!(
            plain.impulses == recorded.impulses && plain.run.iterations == recorded.run.iterations,
            "{spec}"
        );
        let history = &recorded.run.history;
        assert!(
            plain.run.history.is_empty() && history.len() > 5 && history[0].iteration == 0,
            "{spec}"
        );
        assert!(
            history
                .windows(2)
                .all(|pair| pair[0].iteration < pair[1].iteration
                    && pair[0].seconds <= pair[1].seconds),
            "{spec}"
        );
        assert_eq!(
            history.last().unwrap().assessment.residual,
            plain.run.assessment.residual
        );
        let point = history[history.len() / 2];
        assert_eq!(
            solve_with(&problem, spec, &limits(0.0, point.iteration))
                .run
                .assessment
                .residual,
            point.assessment.residual,
            "{spec}"
        );
    }
}
