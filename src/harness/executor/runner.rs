//! Runs, one after another, in this process.

use super::request::RunRequest;
use crate::common::Result;
use crate::harness::bench::Bench;
use crate::problems::{ModelFields, Problem};
use crate::solvers::{Contender, Outcome};

/// Does the runs of one thread. Every run outside a simulation's steps goes through it: each of the
/// executor's jobs has one, and work whose next run depends on the last one calls it directly.
///
/// It keeps each solver from one problem to the next, so that devices and buffers are reused.
pub(crate) struct Runner<'a> {
    bench: &'a Bench,
    solvers: Vec<KeptSolver>,
}

/// A solver, and the request's fields that it was built from.
struct KeptSolver {
    spec: String,
    model: ModelFields,
    contender: Contender,
}

impl<'a> Runner<'a> {
    pub fn new(bench: &'a Bench) -> Self {
        Self {
            bench,
            solvers: Vec::new(),
        }
    }

    /// One run, which stops when the bench is cancelled. A solver's failure is a status.
    pub fn solve(&mut self, problem: &Problem, request: &RunRequest) -> Result<Outcome> {
        let settings = self.bench.cancellable(&request.settings);
        let contender = self.contender(request)?;
        contender.run_from(problem, request.guess.as_deref(), &settings)
    }

    /// The solver that does this request's runs. It is built when it is first asked for.
    pub fn contender(&mut self, request: &RunRequest) -> Result<&mut Contender> {
        let is_wanted =
            |kept: &KeptSolver| kept.spec == request.spec && kept.model == request.model;
        let index = match self.solvers.iter().position(is_wanted) {
            Some(index) => index,
            None => {
                self.solvers.push(KeptSolver {
                    spec: request.spec.clone(),
                    model: request.model,
                    contender: request.contender(self.bench.registry())?,
                });
                self.solvers.len() - 1
            }
        };
        Ok(&mut self.solvers[index].contender)
    }
}
