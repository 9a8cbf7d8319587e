//! `admm`: the alternating direction method of multipliers, in its Douglas–Rachford form.
//!
//! One vector v holds the impulse y = Π_K(v) and the velocity û = ρ(y − v). An iteration is
//!
//!   v ← v + (Ñ + ρI)⁻¹(ρy + û − r̃ − s) − y,
//!
//! where s is the slip term μ‖û_T‖e under Coulomb's law. It is a proximal step on Ñ, so redundant
//! contacts do no harm, and its factorisation serves until the penalty ρ changes. ρ follows the balance of
//! the two residuals, and Anderson's acceleration extrapolates from the last few iterations.

use std::collections::VecDeque;
use std::rc::Rc;

use nalgebra::{DMatrix, DVector};

use super::linear::{Factored, Matrix, Row, ScaledProblem, Vector, size, stepped};
use super::newtonian::{Iterate, Stepwise};
use super::options::POSITIVE;
use super::{Cadence, Method, Solver, Started, Stop, Task};
use crate::common::Result;
use crate::problems::FrictionModel;

/// ρ is reviewed this often, and changed if the residuals ask for more than this factor.
const REVIEW_PERIOD: u64 = 25;
const IMBALANCE: f64 = 3.0;
/// Anderson's acceleration costs the cube of its memory, and gains nothing from more than this.
const MOST_MEMORY: u64 = 100;

pub(super) fn method() -> Method {
    Method::new(
        "admm",
        "ADMM with an adaptive penalty and Anderson's acceleration",
        |options| {
            options.model(FrictionModel::COULOMB)?;
            Ok(Box::new(AdmmOptions {
                penalty: options.number(
                    "rho",
                    AdmmOptions::DEFAULT.penalty,
                    POSITIVE,
                    "the first penalty ρ, relative to each block's m_i",
                )?,
                adaptive: options.flag("adaptive", true, "adapt ρ to the residuals")?,
                memory: options.count_up_to(
                    "memory",
                    AdmmOptions::DEFAULT.memory as u64,
                    MOST_MEMORY,
                    "the iterations that Anderson's acceleration uses, 100 at most; 0 turns it off",
                )? as usize,
            }))
        },
    )
}

#[derive(Clone, Copy)]
pub(super) struct AdmmOptions {
    penalty: f64,
    adaptive: bool,
    memory: usize,
}

impl AdmmOptions {
    pub const DEFAULT: Self = Self {
        penalty: 0.1,
        adaptive: true,
        memory: 8,
    };
}

impl Solver for AdmmOptions {
    fn iteration(&self) -> &str {
        "linear solve"
    }

    fn start<'a>(&'a mut self, task: &Task<'a>) -> Result<Started<'a>, Stop> {
        Ok(Stepwise::started(
            AdmmSolve::new(Rc::new(ScaledProblem::new(task)?), task.guess, *self),
            None,
        ))
    }
}

pub(super) struct AdmmSolve<'a> {
    scaled: Rc<ScaledProblem<'a>>,
    options: AdmmOptions,
    system: Factored,
    state: Vec<Vector>,
    iterations: u64,
    next_review: u64,
    /// The last plain image of the state and its step, and the differences between earlier ones.
    last: Option<[Vec<Vector>; 2]>,
    differences: VecDeque<[Vec<Vector>; 2]>,
    gram: DMatrix<f64>,
}

fn factor(scaled: &ScaledProblem<'_>, penalty: f64) -> Factored {
    scaled.factor(vec![
        Row {
            own: Matrix::identity() * penalty,
            response: Matrix::identity(),
            scaling: Vector::repeat(1.0)
        };
        scaled.free.len()
    ])
}

fn inner(a: &[Vector], b: &[Vector]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a.dot(b)).sum()
}

impl<'a> AdmmSolve<'a> {
    pub fn new(scaled: Rc<ScaledProblem<'a>>, guess: Option<&[f64]>, options: AdmmOptions) -> Self {
        let mut state = scaled.scaled(guess);
        if guess.is_some() {
            let modified = scaled
                .laws()
                .zip(scaled.velocities(&state))
                .map(|((law, mu), velocity)| law.modified(velocity.into(), mu).into());
            state = stepped(
                &state,
                -1.0 / options.penalty,
                &modified.collect::<Vec<_>>(),
            );
        }
        let system = factor(&scaled, options.penalty);
        Self {
            scaled,
            options,
            system,
            state,
            iterations: 0,
            next_review: REVIEW_PERIOD,
            last: None,
            differences: VecDeque::new(),
            gram: DMatrix::zeros(0, 0),
        }
    }

    fn forget(&mut self) {
        (self.last, self.differences, self.gram) = (None, VecDeque::new(), DMatrix::zeros(0, 0));
    }

    /// The combination of the remembered images whose step is shortest.
    fn accelerate(&mut self, image: Vec<Vector>, step: Vec<Vector>) -> Vec<Vector> {
        if let Some([last_image, last_step]) = self.last.take() {
            if !self.differences.is_empty() && size(&step) > 2.0 * size(&last_step) {
                self.forget();
                return last_image;
            } else if self.differences.len() == self.options.memory {
                self.differences.pop_front();
                self.gram = std::mem::take(&mut self.gram)
                    .remove_row(0)
                    .remove_column(0);
            }
            self.differences.push_back([
                stepped(&image, -1.0, &last_image),
                stepped(&step, -1.0, &last_step),
            ]);
            let newest = self.differences.len() - 1;
            self.gram.resize_mut(newest + 1, newest + 1, 0.0);
            for (index, [_, change]) in self.differences.iter().enumerate() {
                self.gram[(index, newest)] = inner(change, &self.differences[newest][1]);
                self.gram[(newest, index)] = self.gram[(index, newest)];
            }
        }
        let count = self.differences.len();
        let damped = &self.gram
            + DMatrix::identity(count, count)
                * (1e-10 * self.gram.trace() + 1e-9 * inner(&step, &step));
        let overlaps = DVector::from_iterator(
            count,
            self.differences
                .iter()
                .map(|[_, change]| inner(change, &step)),
        );
        let weights = damped
            .cholesky()
            .map_or_else(|| DVector::zeros(count), |factors| factors.solve(&overlaps));
        let combined = self
            .differences
            .iter()
            .zip(&weights)
            .fold(image.clone(), |sum, ([change, _], weight)| {
                stepped(&sum, -weight, change)
            });
        self.last = Some([image, step]);
        combined
    }

    /// Moves ρ towards where the step changes the impulse and the velocity by like shares.
    fn review(&mut self, before: &[Vector], step: &[Vector]) {
        let (after, old) = (self.impulses(), self.options.penalty);
        let (moved, pull) = (
            stepped(&after, -1.0, before),
            stepped(&after, -1.0, &self.state),
        );
        let shares = [
            size(&stepped(step, -1.0, &moved)) / size(&after),
            size(&moved) / size(&pull).max(1.0 / old),
        ];
        let factor_wanted = (shares[0] / shares[1]).sqrt().clamp(0.1, 10.0);
        if factor_wanted.max(1.0 / factor_wanted) > IMBALANCE {
            self.options.penalty = (old * factor_wanted).clamp(1e-8, 1e4);
            (self.state, self.system) = (
                stepped(&after, -old / self.options.penalty, &pull),
                factor(&self.scaled, self.options.penalty),
            );
            self.forget();
        }
    }
}

impl Iterate for AdmmSolve<'_> {
    const CADENCE: Cadence = Cadence::Sweeps;

    fn step(&mut self) -> Option<Stop> {
        let (impulses, penalty) = (self.impulses(), self.options.penalty);
        // The step itself is solved for, so that the factors' error shrinks with it.
        let mismatch = self
            .scaled
            .laws()
            .zip(self.scaled.velocities(&impulses))
            .zip(impulses.iter().zip(&self.state))
            .map(|(((law, mu), velocity), (impulse, state))| {
                let modified = (impulse - state) * penalty;
                modified * 2.0 - Vector::from(law.modified(modified.into(), mu)) - velocity
            });
        let step = self
            .scaled
            .solve(&self.system, &mismatch.collect::<Vec<_>>());
        let image = stepped(&self.state, 1.0, &step);
        self.iterations += 1;
        if self.options.adaptive && self.iterations == self.next_review {
            // Ever rarer reviews let ρ settle, as convergence needs.
            self.next_review += REVIEW_PERIOD.max(self.iterations / 8);
            self.state = image;
            self.review(&impulses, &step);
        } else {
            self.state = if self.options.memory > 0 {
                self.accelerate(image, step)
            } else {
                image
            };
        }
        None
    }

    fn scaled(&self) -> &ScaledProblem<'_> {
        &self.scaled
    }

    /// v holds the multipliers, which move also where the projection hides it.
    fn hidden_state(&self) -> Vec<f64> {
        self.state.iter().flatten().copied().collect()
    }

    fn impulses(&self) -> Vec<Vector> {
        self.scaled
            .laws()
            .zip(&self.state)
            .map(|((law, mu), &state)| law.project(state.into(), mu).point.into())
            .collect()
    }
}

impl super::Solve for AdmmSolve<'_> {
    fn advance(&mut self, iterations: u64) -> super::Progress {
        super::Progress::of_each(iterations, || self.step())
    }

    fn copy_impulses(&mut self, impulses: &mut [f64]) {
        Iterate::copy_impulses(self, impulses);
    }

    fn hidden_state(&self) -> Vec<f64> {
        Iterate::hidden_state(self)
    }

    fn cadence(&self) -> super::Cadence {
        Self::CADENCE
    }
}

#[deprecated(note = "use AdmmSolve")]
pub(super) type Splitting<'a> = AdmmSolve<'a>;

#[deprecated(note = "use AdmmOptions")]
pub(super) type Admm = AdmmOptions;
