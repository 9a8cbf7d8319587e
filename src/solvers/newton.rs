//! `newton`: a proximal point method whose subproblems are solved by semismooth Newton on all contacts
//! at once (Acary, Brémond & Huber 2018).
//!
//! Around a centre c, the velocity is replaced by Ñy + r̃ + σ(y − c), which makes the Jacobian regular
//! although contacts are redundant. Once that problem's error has fallen well, its solution becomes the
//! centre and σ shrinks; if Newton's method makes no headway, σ grows.
//!
//! There is no line search. Steps must cross the kinks between open, sticking and sliding to be of use,
//! and on redundant boxes a search that stops at them fails twice as often. The centre is the safeguard.

use std::rc::Rc;

use super::dual::Dual;
use super::linear::{Matrix, Row, ScaledProblem, Vector, size, stepped};
use super::newtonian::{Iterate, Stepwise};
use super::nsgs::alart_curnier;
use super::options::POSITIVE;
use super::progress::ProgressWatch;
use super::{Method, Solver, Started, Stop, Task};
use crate::common::Result;
use crate::problems::FrictionModel;
use crate::problems::friction::BlockLaw;
use crate::problems::real::Real;

pub(super) const FIRST_SIGMA: f64 = 0.1;
const SMALLEST_SIGMA: f64 = 1e-11;
/// A subproblem is solved when its error is this share of the one that it began with.
const INNER_REDUCTION: f64 = 0.1;
const MOST_INNER_STEPS: u32 = 12;
/// The method has stalled when its error has made no progress in this many steps. It is not monotone: on
/// a badly scaled problem it can climb and wander for 700 steps before it finds the solution.
const PATIENCE: u32 = 1000;

pub(super) fn method() -> Method {
    Method::new(
        "newton",
        "Proximal semismooth Newton on all contacts at once",
        |options| {
            options.model(FrictionModel::COULOMB)?;
            Ok(Box::new(Newton(options.number(
                "sigma",
                FIRST_SIGMA,
                POSITIVE,
                "the first proximal weight σ, relative to each block's m_i",
            )?)))
        },
    )
}

struct Newton(f64);

impl Solver for Newton {
    fn iteration(&self) -> &str {
        "Newton step"
    }

    fn start<'a>(&'a mut self, task: &Task<'a>) -> Result<Started<'a>, Stop> {
        let progress = ProgressWatch::of_method(task.settings, PATIENCE);
        Ok(Stepwise::started(
            NewtonSolve::new(
                Rc::new(ScaledProblem::new(task)?),
                task.guess,
                self.0,
                progress,
            ),
            None,
        ))
    }
}

pub(super) struct NewtonSolve<'a> {
    scaled: Rc<ScaledProblem<'a>>,
    centre: Vec<Vector>,
    point: Vec<Vector>,
    sigma: f64,
    /// The error at the centre, which is that of the problem itself.
    centre_error: f64,
    inner_steps: u32,
    /// The best point of this subproblem, and its error.
    best: (Vec<Vector>, f64),
    progress: ProgressWatch,
}

/// Zero exactly where the block's law holds.
fn equation<R: Real>(law: BlockLaw<'_>, mu: f64, impulse: [R; 3], velocity: [R; 3]) -> [R; 3] {
    if law.coulomb && law.pyramid.is_none() {
        alart_curnier(impulse, velocity, mu, [1.0; 2])
    } else {
        law.natural_map(impulse, velocity, impulse[0].constant(mu))
            .0
    }
}

impl<'a> NewtonSolve<'a> {
    pub fn new(
        scaled: Rc<ScaledProblem<'a>>,
        guess: Option<&[f64]>,
        sigma: f64,
        progress: ProgressWatch,
    ) -> Self {
        let point = scaled.scaled(guess);
        let mut this = Self {
            scaled,
            centre: point.clone(),
            point,
            sigma,
            centre_error: 0.0,
            inner_steps: 0,
            best: (Vec::new(), 0.0),
            progress,
        };
        this.recentre();
        this
    }

    fn recentre(&mut self) {
        self.centre.clone_from(&self.point);
        (self.centre_error, self.inner_steps) = (
            size(&self.errors(&self.point, &self.velocities(&self.point))),
            0,
        );
        self.best = (self.point.clone(), self.centre_error);
    }

    /// Of the subproblem.
    fn velocities(&self, point: &[Vector]) -> Vec<Vector> {
        stepped(
            &self.scaled.velocities(point),
            self.sigma,
            &stepped(point, -1.0, &self.centre),
        )
    }

    fn errors(&self, point: &[Vector], velocities: &[Vector]) -> Vec<Vector> {
        let parts = self.scaled.laws().zip(point.iter().zip(velocities));
        parts
            .map(|((law, mu), (&impulse, &velocity))| {
                equation(law, mu, impulse.into(), velocity.into()).into()
            })
            .collect()
    }

    fn rows(&self, velocities: &[Vector]) -> Vec<Row> {
        let row = |(block, (law, mu)): (usize, (BlockLaw<'_>, f64))| {
            let (impulse, velocity, rows) = (
                self.point[block].into(),
                velocities[block].into(),
                self.scaled.problem.blocks()[block].rows(),
            );
            let slope = |by_impulse, by_velocity| {
                let found = equation(
                    law,
                    mu,
                    Dual::vector(impulse, by_impulse),
                    Dual::vector(velocity, by_velocity),
                );
                Matrix::from_fn(|row, column| {
                    if row.max(column) < rows {
                        found[row].slope[column]
                    } else {
                        0.0
                    }
                })
            };
            let response = slope([[0.0; 3]; 3], Dual::IDENTITY);
            let padding = Matrix::from_fn(|row, column| f64::from(row == column && row >= rows));
            Row {
                own: slope(Dual::IDENTITY, [[0.0; 3]; 3]) + response * self.sigma + padding,
                response,
                scaling: Vector::repeat(1.0),
            }
        };
        self.scaled.laws().enumerate().map(row).collect()
    }
}

impl Iterate for NewtonSolve<'_> {
    fn step(&mut self) -> Option<Stop> {
        let velocities = self.velocities(&self.point);
        let errors = self.errors(&self.point, &velocities);
        let system = self.scaled.factor(self.rows(&velocities));
        self.point = stepped(
            &self.point,
            -1.0,
            &self.scaled.solve_refined(&system, &errors, 1e-4),
        );
        let error = size(&self.errors(&self.point, &self.velocities(&self.point)));
        self.inner_steps += 1;
        if error < self.best.1 {
            self.best = (self.point.clone(), error);
        }
        let solved = error <= INNER_REDUCTION * self.centre_error;
        if solved || !error.is_finite() || self.inner_steps >= MOST_INNER_STEPS {
            let factor = match self.inner_steps {
                _ if !solved => 3.0,
                ..=2 => 0.1,
                3..=5 => 0.4,
                _ => 0.8,
            };
            self.sigma = (self.sigma * factor).clamp(SMALLEST_SIGMA, 1e3);
            self.point = std::mem::take(&mut self.best.0);
            self.recentre();
        }
        if self.centre_error <= f64::EPSILON * size(&self.centre) {
            return Some(Stop::finished(
                "the error is at the limit of double precision",
            ));
        }
        self.progress.observe(self.centre_error);
        self.progress.stop("steps")
    }

    fn scaled(&self) -> &ScaledProblem<'_> {
        &self.scaled
    }

    fn impulses(&self) -> Vec<Vector> {
        self.best.0.clone()
    }
}

impl super::Solve for NewtonSolve<'_> {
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

#[deprecated(note = "use NewtonSolve")]
pub(super) type Proximal<'a> = NewtonSolve<'a>;
