//! `ipm`: a primal-dual interior point applied to the friction law itself.
//!
//! With S = diag(1, μ, μ), the impulse y = Sx and the slack z = Sû both lie in the cone ‖·_T‖ ≤ ·_n.
//! The central path is x∘z = τe in the Jordan product x∘z = (x·z, x_n z_T + z_n x_T), with
//!
//!   z = S(ÑSx + r̃) + ‖z_T‖e   (the last term under Coulomb's law only).
//!
//! Both equations are linearised as they stand, slip term included, and followed by Mehrotra's
//! predictor-corrector. Unlike a scaled direction, this one keeps x and z aligned, so the natural
//! residual falls as τ and not as its root. A block that has lost its alignment takes Nesterov and
//! Todd's scaling for that step.

use std::rc::Rc;

use super::linear::{Factored, Matrix, Row, ScaledProblem, Vector, size, stepped};
use super::newtonian::{Iterate, Stepwise};
use super::progress::ProgressWatch;
use super::{Method, Solver, Started, Stop, Task};
use crate::common::{Result, ensure};
use crate::problems::FrictionModel;

/// Steps go this share of the way to the boundary.
const TO_BOUNDARY: f64 = 0.9;
const SHORT_STEP: f64 = 0.2;
const LONG_STEP: f64 = 0.5;
/// Keeps the Jacobian regular although contacts and joints are redundant.
const LEAST_REGULARISATION: f64 = 1e-11;
/// A block whose ‖(x∘z)_T‖ is above this many x·z can make the plain linearisation singular.
const MISALIGNED: f64 = 1.5;
/// The first impulses, in loads. A pile's are far above its load, and shrinking is quicker than growing.
pub(super) const FIRST_IMPULSE: f64 = 100.0;
/// The method has stalled after this many steps without progress. Under a mass ratio of 10¹² the
/// impulses creep for up to a hundred steps before the error falls again.
const PATIENCE: u32 = 150;
/// The path has ended when the gap is far below the defect, and the error has not halved in this many steps.
const STEPS_AT_END: u32 = 3;

pub(super) fn method() -> Method {
    Method::new(
        "ipm",
        "Primal-dual interior point on the friction law itself",
        |options| {
            ensure!(
                options.model(FrictionModel::COULOMB)?.facets().is_none(),
                "it works on round cones only; use newton or lemke on a pyramid"
            );
            Ok(Box::new(Ipm))
        },
    )
}

struct Ipm;

impl Solver for Ipm {
    fn iteration(&self) -> &str {
        "interior-point step"
    }

    fn start<'a>(&'a mut self, task: &Task<'a>) -> Result<Started<'a>, Stop> {
        let note = task.guess.map(|_| "an interior point cannot use the guess");
        let progress = ProgressWatch::of_method(task.settings, PATIENCE);
        Ok(Stepwise::started(
            IpmSolve::new(Rc::new(ScaledProblem::new(task)?), FIRST_IMPULSE, progress),
            note,
        ))
    }
}

pub(super) struct IpmSolve<'a> {
    scaled: Rc<ScaledProblem<'a>>,
    /// Each block's diagonal of S; `None` for a joint's row, whose x is free and whose z stays zero.
    cones: Vec<Option<Vector>>,
    coulomb: bool,
    x: Vec<Vector>,
    z: Vec<Vector>,
    /// The share of the slip term's derivative that the Jacobian has, and what is added to Ñ in it.
    /// Coulomb's law is not monotone, so its path can turn back; after a short step these two make the
    /// linearisation more like a convex problem's.
    trust: f64,
    regularisation: f64,
    progress: ProgressWatch,
    ending: ProgressWatch,
}

/// The matrix of v∘·.
fn arrow(v: &Vector) -> Matrix {
    Matrix::new(v.x, v.y, v.z, v.y, v.x, 0.0, v.z, 0.0, v.x)
}

/// Nesterov and Todd's scaling W, for which Wx = W⁻¹z, and its inverse.
fn balancing(x: &Vector, z: &Vector) -> [Matrix; 2] {
    let root = |v: &Vector| ((v.x - v.yz().norm()) * (v.x + v.yz().norm())).sqrt();
    let (ratio, x, z) = ((root(z) / root(x)).sqrt(), x / root(x), z / root(z));
    let w = Vector::new(z.x + x.x, z.y - x.y, z.z - x.z) / (2.0 + 2.0 * x.dot(&z)).sqrt();
    [(1.0, ratio), (-1.0, 1.0 / ratio)].map(|(sign, factor)| {
        let axis = Vector::new(1.0 + w.x, sign * w.y, sign * w.z);
        (axis * axis.transpose() / axis.x + Matrix::from_diagonal(&Vector::new(-1.0, 1.0, 1.0)))
            * factor
    })
}

/// How far `point` can move along `direction` within the cone.
fn room(point: &Vector, direction: &Vector) -> f64 {
    let lorentz = |a: &Vector, b: &Vector| a.x * b.x - a.y * b.y - a.z * b.z;
    let slip = point.yz().norm();
    let (a, b, c) = (
        lorentz(direction, direction),
        lorentz(point, direction),
        (point.x - slip) * (point.x + slip),
    );
    // The least positive root of at² + 2bt + c. Along the axis it is double, and rounding could hide it.
    let divisor = (b * b - a * c).max(0.0).sqrt() - b;
    if divisor > 0.0 {
        c.max(0.0) / divisor
    } else {
        f64::INFINITY
    }
}

impl<'a> IpmSolve<'a> {
    /// Starts on the cones' axes, with impulses `weight` times the load.
    pub fn new(scaled: Rc<ScaledProblem<'a>>, weight: f64, progress: ProgressWatch) -> Self {
        let cones: Vec<_> = scaled
            .laws()
            .map(|(law, mu)| (!law.bilateral).then(|| Vector::new(1.0, mu, mu)))
            .collect();
        let on_axis = |length: f64| {
            if length > 0.0 {
                Vector::x() * length
            } else {
                Vector::zeros()
            }
        };
        // A wide gap starts with its own slack, and as much less impulse.
        let slacks: Vec<f64> = cones
            .iter()
            .zip(&scaled.free)
            .map(|(cone, free)| cone.map_or(0.0, |_| free.x.max(1.0)))
            .collect();
        let x = slacks
            .iter()
            .map(|&slack| on_axis(if slack > 0.0 { weight / slack } else { 0.0 }))
            .collect();
        let coulomb = scaled.laws().any(|(law, _)| law.coulomb);
        Self {
            scaled,
            cones,
            coulomb,
            x,
            z: slacks.into_iter().map(on_axis).collect(),
            trust: 1.0,
            regularisation: LEAST_REGULARISATION,
            progress,
            ending: ProgressWatch::of_stage(STEPS_AT_END),
        }
    }

    fn stretched(&self, vectors: &[Vector]) -> Vec<Vector> {
        vectors
            .iter()
            .zip(&self.cones)
            .map(|(vector, cone)| cone.map_or(*vector, |cone| cone.component_mul(vector)))
            .collect()
    }

    /// The mean of x·z.
    fn gap(&self, x: &[Vector], z: &[Vector]) -> f64 {
        x.iter().zip(z).map(|(x, z)| x.dot(z)).sum::<f64>()
            / self.cones.iter().flatten().count().max(1) as f64
    }

    fn longest_step(&self, dx: &[Vector], dz: &[Vector]) -> f64 {
        let conic = (0..dx.len()).filter(|&block| self.cones[block].is_some());
        conic
            .map(|block| room(&self.x[block], &dx[block]).min(room(&self.z[block], &dz[block])))
            .fold(f64::INFINITY, f64::min)
    }
}

/// One block's part of the linearised path.
#[derive(Clone, Copy)]
struct Linearised {
    /// Δz = lift·(SÑSΔx + defect). It undoes the derivative of z − ‖z_T‖e.
    lift: Matrix,
    defect: Vector,
    /// The product is linearised as (Wx)∘(W⁻¹z), with this W and its inverse.
    frame: [Matrix; 2],
    /// The derivative of the product by z.
    partner: Matrix,
    /// Rows of one size let the factorisation pick its pivots well.
    weight: f64,
}

impl IpmSolve<'_> {
    fn linearise(&self, block: usize, velocity: Vector) -> (Linearised, Row) {
        let (x, z, identity) = (&self.x[block], &self.z[block], Matrix::identity());
        let Some(cone) = self.cones[block] else {
            let own = Matrix::from_diagonal(&Vector::new(LEAST_REGULARISATION, 1.0, 1.0));
            let joint = Linearised {
                lift: identity,
                defect: velocity,
                frame: [identity; 2],
                partner: identity,
                weight: 1.0,
            };
            return (
                joint,
                Row {
                    own,
                    response: identity,
                    scaling: Vector::repeat(1.0),
                },
            );
        };
        let (slip, mut lift) = (if self.coulomb { z.yz().norm() } else { 0.0 }, identity);
        if slip > 0.0 {
            (lift.m12, lift.m13) = (self.trust * z.y / slip, self.trust * z.z / slip);
        }
        let product = arrow(x) * z;
        let balanced = (product.yz().norm() > MISALIGNED * product.x).then(|| balancing(x, z));
        let [forth, back] = balanced
            .filter(|[forth, back]| (forth + back).sum().is_finite())
            .unwrap_or([identity; 2]);
        let partner = arrow(&(forth * x)) * back;
        let own = arrow(&(back * z)) * forth + partner * lift * self.regularisation;
        let response = partner * lift * Matrix::from_diagonal(&cone);
        let (defect, weight) = (
            cone.component_mul(&velocity) + Vector::x() * slip - z,
            1.0 / (own.amax() + response.amax()),
        );
        (
            Linearised {
                lift,
                defect,
                frame: [forth, back],
                partner,
                weight,
            },
            Row {
                own: own * weight,
                response: response * weight,
                scaling: cone,
            },
        )
    }

    /// The Δx and Δz that bring each block's product to its target.
    fn direction(
        &self,
        parts: &[Linearised],
        system: &Factored,
        target: impl Fn(usize) -> Vector,
        accuracy: f64,
    ) -> [Vec<Vector>; 2] {
        let right = parts
            .iter()
            .enumerate()
            .map(|(block, part)| match self.cones[block] {
                None => -part.defect,
                Some(_) => {
                    (target(block) - part.partner * (self.z[block] + part.lift * part.defect))
                        * part.weight
                }
            });
        let dx = self
            .scaled
            .solve_refined(system, &right.collect::<Vec<_>>(), accuracy);
        let response = stepped(
            &self.stretched(&self.scaled.response(&self.stretched(&dx))),
            self.regularisation,
            &dx,
        );
        let dz = parts
            .iter()
            .zip(&self.cones)
            .zip(response)
            .map(|((part, cone), response)| {
                cone.map_or_else(Vector::zeros, |_| part.lift * (response + part.defect))
            });
        [dx, dz.collect()]
    }
}

impl Iterate for IpmSolve<'_> {
    fn step(&mut self) -> Option<Stop> {
        let velocities = self
            .scaled
            .velocities(&self.impulses())
            .into_iter()
            .enumerate();
        let (parts, rows): (Vec<Linearised>, Vec<Row>) = velocities
            .map(|(block, velocity)| self.linearise(block, velocity))
            .unzip();
        let system = self.scaled.factor(rows);
        let (gap, defect) = (
            self.gap(&self.x, &self.z),
            parts
                .iter()
                .map(|part| part.defect.norm_squared())
                .sum::<f64>()
                .sqrt(),
        );

        let [dx, dz] = self.direction(&parts, &system, |_| Vector::zeros(), 1e-2);
        let reach = self.longest_step(&dx, &dz).min(1.0);
        let predicted = self.gap(&stepped(&self.x, reach, &dx), &stepped(&self.z, reach, &dz));
        let target = if gap > 0.0 {
            gap * (predicted / gap).clamp(0.0, 1.0).powi(2)
        } else {
            0.0
        };
        // The second-order term of a predictor that was cut short would mislead.
        let second_order = |block: usize| {
            arrow(&(parts[block].frame[0] * dx[block]))
                * (parts[block].frame[1] * dz[block])
                * if reach < LONG_STEP { reach } else { 1.0 }
        };
        let [dx, dz] = self.direction(
            &parts,
            &system,
            |block| Vector::x() * target - second_order(block),
            1e-7,
        );
        let length = (TO_BOUNDARY * self.longest_step(&dx, &dz)).min(1.0);
        if !(size(&dx) + size(&dz)).is_finite() || length < 1e-8 {
            return Some(Stop::finished(
                "the path cannot be followed further in double precision",
            ));
        }
        (self.x, self.z) = (stepped(&self.x, length, &dx), stepped(&self.z, length, &dz));

        if length < SHORT_STEP && self.coulomb {
            self.trust *= 0.5;
            self.regularisation = (self.regularisation * 10.0)
                .max(defect / size(&self.x))
                .min(1.0);
        } else if length > LONG_STEP {
            self.trust = self.trust.midpoint(1.0);
            self.regularisation = (self.regularisation * 0.1).max(LEAST_REGULARISATION);
        }
        // Under a wide mass ratio the impulses must first grow for many steps, and that is headway too.
        let error = (gap + defect) / size(&self.x).clamp(1.0, 1e12).powi(2);
        self.progress.observe(error);
        self.ending.observe(error);
        if gap + 1e-10 * defect < 1e-24 || defect > 1e12 * gap && self.ending.has_stalled() {
            return Some(Stop::finished(
                "the path has ended, at the limit of double precision",
            ));
        }
        self.progress.stop("steps")
    }

    fn scaled(&self) -> &ScaledProblem<'_> {
        &self.scaled
    }

    fn impulses(&self) -> Vec<Vector> {
        self.stretched(&self.x)
    }
}

impl super::Solve for IpmSolve<'_> {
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

#[deprecated(note = "use IpmSolve")]
pub(super) type Path<'a> = IpmSolve<'a>;

#[deprecated(note = "use FIRST_IMPULSE")]
pub(super) const FIRST_WEIGHT: f64 = FIRST_IMPULSE;
