//! Projected Gauss-Seidel and Jacobi sweeps on the fastest layout that suits the problem.

use super::blockwise::BlockOperator;
use super::order::{Itinerary, Order};
use super::packed::Packed;
use super::pass::{Instructions, Mode};
use super::schedule;
use super::update::Relaxation;
use crate::problems::friction::Friction;
use crate::problems::{FrictionModel, Problem};

/// Body velocities are sums of increments. Recomputing them this often keeps the rounding errors
/// of a long solve from adding up.
pub(crate) const REFRESH_PERIOD: u64 = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scheme {
    GaussSeidel { order: Order, seed: u64 },
    Jacobi,
}

pub(crate) struct Sweeper<'a> {
    problem: &'a Problem,
    friction: Friction,
    scheme: Scheme,
    engine: Engine<'a>,
    sweeps_done: u64,
}

enum Engine<'a> {
    Packed(Packed<'a>),
    Blockwise {
        operator: BlockOperator<'a>,
        itinerary: Option<Itinerary>,
        etas: Vec<f64>,
        scratch: Vec<f64>,
    },
}

impl<'a> Sweeper<'a> {
    /// Starts from zero impulses.
    pub fn new(problem: &'a Problem, model: FrictionModel, scheme: Scheme) -> Self {
        let engine = match (problem.rigid_system(), scheme) {
            (
                Some(system),
                Scheme::Jacobi
                | Scheme::GaussSeidel {
                    order: Order::Colored,
                    ..
                },
            ) => Engine::Packed(Packed::new(
                problem,
                system,
                &schedule::colored(problem),
                Instructions::best(),
            )),
            (
                Some(system),
                Scheme::GaussSeidel {
                    order: Order::File | Order::Symmetric,
                    ..
                },
            ) => Engine::Packed(Packed::new(
                problem,
                system,
                &schedule::file_order(system),
                Instructions::best(),
            )),
            _ => {
                let (itinerary, scratch) = match scheme {
                    Scheme::GaussSeidel { order, seed } => {
                        (Some(Itinerary::new(problem, order, seed)), Vec::new())
                    }
                    Scheme::Jacobi => (None, vec![0.0; problem.rows()]),
                };
                let etas = problem
                    .block_scales()
                    .iter()
                    .map(|scale| 1.0 / scale)
                    .collect();
                Engine::Blockwise {
                    operator: BlockOperator::new(problem),
                    itinerary,
                    etas,
                    scratch,
                }
            }
        };
        Self {
            problem,
            friction: Friction::new(model),
            scheme,
            engine,
            sweeps_done: 0,
        }
    }

    pub fn copy_impulses(&self, impulses: &mut [f64]) {
        match &self.engine {
            Engine::Packed(packed) => packed.copy_impulses(impulses),
            Engine::Blockwise { operator, .. } => impulses.copy_from_slice(operator.impulses()),
        }
    }

    pub fn set_impulses(&mut self, impulses: &[f64]) {
        match &mut self.engine {
            Engine::Packed(packed) => packed.set_impulses(&self.friction, impulses),
            Engine::Blockwise { operator, .. } => operator.set_impulses(impulses),
        }
    }

    /// Recomputes the bodies' velocities from the impulses.
    pub fn refresh(&mut self) {
        match &mut self.engine {
            Engine::Packed(packed) => packed.refresh(&self.friction),
            Engine::Blockwise { operator, .. } => operator.refresh(),
        }
    }

    /// The impulses, in the sweeper's own layout, and the bodies. An affine combination of two states is a state.
    pub fn linear_state(&mut self) -> [&mut [f64]; 2] {
        match &mut self.engine {
            Engine::Packed(packed) => packed.linear_state(),
            Engine::Blockwise { operator, .. } => operator.linear_state(),
        }
    }

    /// Does `count` sweeps. The iterates do not depend on how the sweeps are split over calls.
    pub fn sweep(&mut self, relaxation: Relaxation, count: u64) {
        let end = self.sweeps_done + count;
        while self.sweeps_done < end {
            let sweeps =
                self.sweeps_done..end.min((self.sweeps_done + 1).next_multiple_of(REFRESH_PERIOD));
            self.sweeps_done = sweeps.end;
            let refresh = sweeps.end.is_multiple_of(REFRESH_PERIOD);
            match &mut self.engine {
                Engine::Packed(packed) => {
                    let (mode, alternate) = match self.scheme {
                        Scheme::GaussSeidel { order, .. } => {
                            (Mode::GaussSeidel(relaxation), order == Order::Symmetric)
                        }
                        Scheme::Jacobi => (Mode::Jacobi(relaxation), false),
                    };
                    packed.sweep(&self.friction, mode, sweeps, alternate);
                }
                Engine::Blockwise {
                    operator,
                    itinerary,
                    etas,
                    scratch,
                } => {
                    let update =
                        |index: usize, impulse: [f64; 3], velocity: [f64; 3]| -> [f64; 3] {
                            let block = self.problem.blocks()[index];
                            relaxation.update(
                                self.friction.law_of(block),
                                impulse,
                                velocity,
                                block.friction(),
                                etas[index],
                            )
                        };
                    for number in sweeps {
                        match itinerary {
                            Some(itinerary) => {
                                operator.gauss_seidel(itinerary.of_sweep(number), update)
                            }
                            None => operator.jacobi(scratch, update),
                        }
                    }
                }
            }
            if refresh {
                self.refresh();
            }
        }
    }
}
