//! `nsgs`: block Gauss-Seidel that solves each contact exactly (Renouf & Acary 2006, §4).

mod contact;
mod newton;
mod slip;

use contact::{Contact, LocalProblem};

use super::projected::read_order;
use super::{Details, Method, Progress, Solve, Solver, Started, Stop, Task};
use crate::kernels::{BlockOperator, Itinerary, Order, REFRESH_PERIOD};
use crate::problems::friction::Friction;
use crate::problems::{FrictionModel, Problem, named_enum};

/// A fallback's answer counts as a local solution up to this [`LocalProblem::error`].
const ACCEPTED_ERROR: f64 = 1e-9;

named_enum! {
    enum Local {
        Newton = "newton",
    }
}

pub(super) fn method() -> Method {
    Method::new("nsgs", "Block Gauss-Seidel with an exact solve of each contact (Renouf & Acary 2006)", |options| {
        let local = options.variant("local", "the solver of one contact")?;
        options.model(FrictionModel::COULOMB)?;
        let (order, seed) = read_order(options)?;
        Ok(Box::new(Nsgs { local, order, seed }))
    })
}

struct Nsgs {
    local: Local,
    order: Order,
    seed: u64,
}

impl Solver for Nsgs {
    fn iteration(&self) -> &str {
        "sweep"
    }

    fn start<'a>(&'a mut self, task: &Task<'a>) -> Result<Started<'a>, Stop> {
        let problem = task.problem;
        let mut operator = BlockOperator::new(problem);
        if let Some(guess) = task.guess {
            operator.set_impulses(guess);
        }
        let contacts = problem.blocks().iter().enumerate().map(|(index, block)| {
            Contact::new(operator.diagonal_block(index), block.rows(), block.friction(), problem.block_scales()[index])
        });
        Ok(Started::Stepwise(Box::new(Sweeping {
            problem,
            friction: Friction::new(task.model),
            contacts: contacts.collect(),
            operator,
            itinerary: Itinerary::new(problem, self.order, self.seed),
            local_solver: LocalSolver { kind: self.local, rescued: 0, unsolved: 0 },
            sweeps_done: 0,
        })))
    }
}

struct Sweeping<'a> {
    problem: &'a Problem,
    friction: Friction,
    contacts: Vec<Contact>,
    operator: BlockOperator<'a>,
    itinerary: Itinerary,
    local_solver: LocalSolver,
    sweeps_done: u64,
}

impl Solve for Sweeping<'_> {
    fn advance(&mut self, iterations: u64) -> Progress {
        for _ in 0..iterations {
            self.operator.gauss_seidel(self.itinerary.of_sweep(self.sweeps_done), |index, impulse, velocity| {
                let law = self.friction.law_of(self.problem.blocks()[index]);
                self.local_solver.solve(&LocalProblem::new(&self.contacts[index], law, impulse, velocity))
            });
            self.sweeps_done += 1;
            if self.sweeps_done.is_multiple_of(REFRESH_PERIOD) {
                self.operator.refresh();
            }
        }
        Progress::Continuing
    }

    fn copy_impulses(&mut self, impulses: &mut [f64]) {
        impulses.copy_from_slice(self.operator.impulses());
    }

    fn describe(&self, details: &mut Details) {
        let LocalSolver { kind, rescued, unsolved } = self.local_solver;
        if rescued + unsolved > 0 {
            details.notes.push(format!(
                "local={kind} failed {} times: a fallback solved {rescued} of those, and {unsolved} took a projection step",
                rescued + unsolved
            ));
        }
    }
}

struct LocalSolver {
    kind: Local,
    rescued: u64,
    unsolved: u64,
}

impl LocalSolver {
    #[inline(always)]
    fn solve(&mut self, local: &LocalProblem<'_>) -> [f64; 3] {
        if !local.law.bilateral && local.takes_off() {
            return [0.0; 3];
        }
        let sticking = local.law.project(local.sticking_impulse(), local.contact.mu);
        if sticking.inside && !sticking.point[0].is_nan() {
            return sticking.point;
        }
        let start = if local.impulse[0] > 0.0 || sticking.point[0].is_nan() { local.impulse } else { sticking.point };
        newton::solve(local, start).unwrap_or_else(|| self.fall_back(local))
    }

    #[cold]
    fn fall_back(&mut self, local: &LocalProblem<'_>) -> [f64; 3] {
        let mut candidates = Vec::new();
        if local.contact.rows > 1 {
            candidates = slip::candidates(local);
        }
        let judged = candidates.into_iter().map(|impulse| (local.error(impulse), impulse));
        match judged.filter(|(error, _)| *error <= ACCEPTED_ERROR).min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, impulse)) => {
                self.rescued += 1;
                impulse
            }
            None => {
                self.unsolved += 1;
                local.projection_step()
            }
        }
    }
}
