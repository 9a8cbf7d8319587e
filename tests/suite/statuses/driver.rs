//! The driver's verdicts, on solvers from outside the crate.

use conebench::{Progress, Settings, Solve, Solver, Started, Status, Stop, Task};

use crate::support::{dataset, limits, one_contact, solve_with, solve_with_own};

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

/// The status and the normal impulse that a script ends with, on a contact whose answer is 1.
fn verdict(script: fn(u64) -> Option<f64>, settings: &Settings) -> (Status, f64) {
    let problem = one_contact(0.5, [-1.0, 0.0, 0.0]);
    let outcome = solve_with_own(&problem, Scripted { script, done: 0 }, settings);
    let run = outcome.run;
    assert_eq!(run.reason.is_none(), run.status == Status::Solved);
    (run.status, outcome.impulses[0])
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
    let overflows = |done: u64| Some(if done < 4 { 0.5 } else { f64::NAN });
    assert_eq!(verdict(overflows, &settings), (Status::Diverged, 0.5));
    let panics = |done: u64| {
        assert!(done < 4, "on purpose");
        Some(0.5)
    };
    assert_eq!(verdict(panics, &settings), (Status::Crashed, 0.5));
    let mut timed = limits(0.0, u64::MAX);
    timed.time_limit = Some(0.01);
    assert_eq!(verdict(|_| Some(0.5), &timed), (Status::TimeLimit, 0.5));
}

#[test]
fn neither_a_history_nor_a_distant_time_limit_changes_a_run() {
    let problem = dataset("forklift");
    for spec in ["pgs:order=random", "pgj", "nsgs", "socp", "lemke"] {
        let mut settings = limits(1e-6, 5000);
        let plain = solve_with(&problem, spec, &settings);
        settings.history = true;
        settings.time_limit = Some(1e6);
        let recorded = solve_with(&problem, spec, &settings);
        assert!(plain.impulses == recorded.impulses, "{spec}");
        assert_eq!(plain.run.iterations, recorded.run.iterations, "{spec}");
        assert!(plain.run.history.is_empty(), "{spec}");

        let history = &recorded.run.history;
        assert!(history.len() > 5, "{spec}");
        assert_eq!(history[0].iteration, 0, "{spec}");
        for pair in history.windows(2) {
            assert!(pair[0].iteration < pair[1].iteration, "{spec}");
            assert!(pair[0].seconds <= pair[1].seconds, "{spec}");
        }
        let last = history.last().unwrap();
        assert_eq!(last.assessment.residual, plain.run.assessment.residual);

        let middle = history[history.len() / 2];
        let rerun = solve_with(&problem, spec, &limits(0.0, middle.iteration)).run;
        assert_eq!(
            rerun.assessment.residual, middle.assessment.residual,
            "{spec}"
        );
    }
}
