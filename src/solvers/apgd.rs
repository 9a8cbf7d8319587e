//! `apgd`: Nesterov's accelerated projected gradient with adaptive restart (Mazhar et al. 2015), on the
//! sweeps of `pgj`.
//!
//!   γ⁺ = Π_K(y − ηû(y)/L),   y = γ + β(γ − γ⁻),   β = (k − 1)/(k + 2),
//!
//! where L bounds the spectrum of ηN, and k returns to 1 whenever the momentum points uphill.

use super::{Method, Progress, Solve, Solver, Started, Stop, Task};
use crate::common::{Result, ensure};
use crate::kernels::{Relaxation, Scheme, Sweeper};
use crate::problems::real::{inner, norm};
use crate::problems::{FrictionModel, Law, Problem};

const POWER_ITERATIONS: usize = 24;
/// The power method approaches L from below. The iteration is stable up to 4/3 of the right step.
const SAFETY: f64 = 1.1;
/// Momentum amplifies the drift of the bodies' velocities, so they are recomputed this often.
const REFRESH_PERIOD: u64 = 64;

pub(super) fn method() -> Method {
    Method::new(
        "apgd",
        "Accelerated projected gradient with restart, matrix-free",
        |options| {
            ensure!(
                options.model(FrictionModel::RELAXED)?.law() == Law::Relaxed,
                "Coulomb's law is no minimisation; use law=relaxed, or nsgs"
            );
            Ok(Box::new(Apgd))
        },
    )
}

struct Apgd;

impl Solver for Apgd {
    fn iteration(&self) -> &str {
        "sweep"
    }

    fn start<'a>(&'a mut self, task: &Task<'a>) -> Result<Started<'a>, Stop> {
        Ok(Started::Stepwise(Box::new(ApgdSolve::new(
            task, task.guess,
        ))))
    }
}

pub(super) struct ApgdSolve<'a> {
    sweeper: Sweeper<'a>,
    relaxation: Relaxation,
    /// m_i, laid out as the sweeper's impulses are.
    weights: Vec<f64>,
    /// The sweeper's state an iteration ago, and the impulses that the last sweep started from.
    previous: [Vec<f64>; 2],
    extrapolated: Vec<f64>,
    since_restart: f64,
    iterations: u64,
}

/// The largest eigenvalue of ηN, from below.
fn spectral_radius(problem: &Problem, scales: &[f64]) -> f64 {
    let roots: Vec<f64> = scales.iter().map(|scale| 1.0 / scale.sqrt()).collect();
    let weighted = |vector: Vec<f64>| -> Vec<f64> {
        vector
            .into_iter()
            .zip(&roots)
            .map(|(value, root)| value * root)
            .collect()
    };
    let (mut vector, mut radius): (Vec<f64>, f64) = (
        (0..roots.len())
            .map(|row| (1.0 + (row * row % 9973) as f64).sin())
            .collect(),
        1.0,
    );
    for _ in 0..POWER_ITERATIONS {
        let length = norm(&vector).max(f64::MIN_POSITIVE);
        vector = weighted(problem.response(&weighted(
            vector.iter().map(|value| value / length).collect(),
        )));
        radius = norm(&vector);
    }
    radius.max(1.0)
}

impl<'a> ApgdSolve<'a> {
    pub fn new(task: &Task<'a>, guess: Option<&[f64]>) -> Self {
        let problem = task.problem;
        let scales: Vec<f64> = problem
            .row_owners()
            .into_iter()
            .map(|block| problem.block_scales()[block])
            .collect();
        let mut sweeper = Sweeper::new(problem, task.model, Scheme::Jacobi);
        sweeper.set_impulses(&scales);
        let weights = sweeper.linear_state()[0].to_vec();
        sweeper.set_impulses(guess.unwrap_or(&vec![0.0; problem.rows()]));
        Self {
            previous: sweeper.linear_state().map(|part| part.to_vec()),
            sweeper,
            relaxation: Relaxation {
                omega: 1.0 / (SAFETY * spectral_radius(problem, &scales)),
                lambda: 1.0,
            },
            extrapolated: weights.clone(),
            weights,
            since_restart: 1.0,
            iterations: 0,
        }
    }

    fn iterate(&mut self) {
        let momentum = (self.since_restart - 1.0) / (self.since_restart + 2.0);
        for (state, previous) in self
            .sweeper
            .linear_state()
            .into_iter()
            .zip(&mut self.previous)
        {
            state
                .iter_mut()
                .zip(previous)
                .for_each(|(value, previous)| {
                    *value += momentum * (*value - std::mem::replace(previous, *value))
                });
        }
        self.extrapolated
            .copy_from_slice(self.sweeper.linear_state()[0]);
        self.sweeper.sweep(self.relaxation, 1);
        self.iterations += 1;
        // Twice in a row, since the momentum is the difference of two states.
        if (self.iterations + 1) % REFRESH_PERIOD < 2 {
            self.sweeper.refresh();
        }
        let [impulses, _] = self.sweeper.linear_state();
        self.extrapolated
            .iter_mut()
            .zip(&*impulses)
            .zip(&self.previous[0])
            .for_each(|((start, end), before)| *start = (*start - end) * (end - before));
        self.since_restart = if lane_sum(&self.extrapolated, &self.weights) > 0.0 {
            1.0
        } else {
            self.since_restart + 1.0
        };
    }
}

/// aᵀb, summed in eight strands so that it is not one long chain of additions.
fn lane_sum(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest), mut sums) = (a.as_chunks::<8>(), b.as_chunks::<8>(), [0.0; 8]);
    a.iter()
        .zip(b)
        .for_each(|(a, b)| (0..8).for_each(|lane| sums[lane] += a[lane] * b[lane]));
    sums.iter().sum::<f64>() + inner(a_rest, b_rest)
}

impl Solve for ApgdSolve<'_> {
    fn advance(&mut self, iterations: u64) -> Progress {
        (0..iterations).for_each(|_| self.iterate());
        Progress::Continuing
    }

    fn copy_impulses(&mut self, impulses: &mut [f64]) {
        self.sweeper.copy_impulses(impulses);
    }
}

#[deprecated(note = "use ApgdSolve")]
pub(super) type Accelerated<'a> = ApgdSolve<'a>;
