//! `nsgs`: block Gauss-Seidel that solves each contact exactly (Renouf & Acary 2006, §4).

mod contact;
mod local;
mod newton;
mod qp;
mod slip;
mod sphere;

use contact::{Contact, LocalProblem};
use local::{Local, LocalSolver};
pub(super) use newton::alart_curnier;

use super::lemke::read_pyramid;
use super::projected::read_order;
use super::{Details, Method, Progress, Solve, Solver, Started, Status, Stop, Task};
use crate::kernels::{BlockOperator, Itinerary, Order, REFRESH_PERIOD};
use crate::problems::friction::Friction;
use crate::problems::{FrictionModel, Problem};

pub(super) fn method() -> Method {
    Method::new(
        "nsgs",
        "Block Gauss-Seidel with an exact solve of each contact (Renouf & Acary 2006)",
        |options| {
            let local = options.variant("local", "the solver of one contact")?;
            match local {
                Local::Newton | Local::Sphere => options.model(FrictionModel::COULOMB)?,
                Local::Lemke | Local::Qp => read_pyramid(options)?,
            };
            let (order, seed) = read_order(options)?;
            Ok(Box::new(Nsgs { local, order, seed }))
        },
    )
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
        let sweeping = Sweeping::new(task, task.guess, self);
        if let Some(index) = sweeping
            .contacts
            .iter()
            .position(|contact| self.local == Local::Sphere && !sphere::applies(contact))
        {
            let reason = format!(
                "block {index} is not diagonal with equal tangents, as local=sphere needs; use local=newton"
            );
            return Err(Stop::new(Status::Unsupported, reason));
        }
        Ok(Started::Stepwise(Box::new(sweeping)))
    }
}

/// The sweeps in file order, with the quickest local solver that suits every contact.
pub(super) fn sweeping<'a>(task: &Task<'a>, guess: Option<&[f64]>) -> Started<'a> {
    let mut sweeping = Sweeping::new(
        task,
        guess,
        &Nsgs {
            local: Local::Newton,
            order: Order::File,
            seed: 0,
        },
    );
    if sweeping.contacts.iter().all(sphere::applies) {
        sweeping.local_solver.kind = Local::Sphere;
    }
    Started::Stepwise(Box::new(sweeping))
}

impl<'a> Sweeping<'a> {
    fn new(task: &Task<'a>, guess: Option<&[f64]>, options: &Nsgs) -> Self {
        let problem = task.problem;
        let mut operator = BlockOperator::new(problem);
        guess.inspect(|guess| operator.set_impulses(guess));
        let contacts = problem.blocks().iter().enumerate().map(|(index, block)| {
            Contact::new(
                operator.diagonal_block(index),
                block.rows(),
                block.friction(),
                problem.block_scales()[index],
            )
        });
        Self {
            problem,
            friction: Friction::new(task.model),
            contacts: contacts.collect(),
            operator,
            itinerary: Itinerary::new(problem, options.order, options.seed),
            local_solver: LocalSolver::new(options.local, problem.blocks().len()),
            sweeps_done: 0,
        }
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
            self.operator.gauss_seidel(
                self.itinerary.of_sweep(self.sweeps_done),
                |index, impulse, velocity| {
                    let law = self.friction.law_of(self.problem.blocks()[index]);
                    self.local_solver.solve(
                        index,
                        &LocalProblem::new(&self.contacts[index], law, impulse, velocity),
                        &self.friction,
                    )
                },
            );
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
        details.notes.extend(self.local_solver.note());
    }
}
