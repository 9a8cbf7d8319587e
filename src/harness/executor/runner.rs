//! Runs, one after another, in this process.

use super::request::RunRequest;
use crate::common::Result;
use crate::harness::bench::Bench;
use crate::problems::{Law, ModelFields, Problem};
use crate::solvers::{Contender, Outcome};

/// Does the runs of one thread. Every run outside a simulation's steps goes through it: each of the
/// executor's jobs has one, and work whose next run depends on the last one calls it directly.
///
/// It keeps each solver from one problem to the next, so that devices and buffers are reused.
pub(crate) struct Runner<'a> {
    bench: &'a Bench,
    solvers: Vec<KeptSolver>,
}

/// A solver, and what it was built from.
struct KeptSolver {
    spec: String,
    model: ModelFields,
    file_law: Option<Law>,
    contender: Contender,
}

impl<'a> Runner<'a> {
    pub fn new(bench: &'a Bench) -> Self {
        Self {
            bench,
            solvers: Vec::new(),
        }
    }

    pub fn bench(&self) -> &'a Bench {
        self.bench
    }

    /// One run, which stops when the bench is cancelled. A solver's failure is a status.
    pub fn solve(&mut self, problem: &Problem, request: &RunRequest) -> Result<Outcome> {
        self.solve_under(problem, None, request)
    }

    /// The same for a problem whose file may state its law.
    pub fn solve_under(
        &mut self,
        problem: &Problem,
        file_law: Option<Law>,
        request: &RunRequest,
    ) -> Result<Outcome> {
        let settings = self.bench.cancellable(&request.settings);
        let contender = self.contender(request, file_law)?;
        contender.run_from(problem, request.guess.as_deref(), &settings)
    }

    /// The solver that does this request's runs. It is built when it is first asked for.
    pub fn contender(
        &mut self,
        request: &RunRequest,
        file_law: Option<Law>,
    ) -> Result<&mut Contender> {
        let is_wanted = |kept: &KeptSolver| {
            kept.spec == request.spec && kept.model == request.model && kept.file_law == file_law
        };
        let index = match self.solvers.iter().position(is_wanted) {
            Some(index) => index,
            None => {
                self.solvers.push(KeptSolver {
                    spec: request.spec.clone(),
                    model: request.model,
                    file_law,
                    contender: request.contender_under(self.bench.registry(), file_law)?,
                });
                self.solvers.len() - 1
            }
        };
        Ok(&mut self.solvers[index].contender)
    }
}
