//! One contact's LCP as the quadratic program min zᵀw subject to w = Mz + q, z ≥ 0, w ≥ 0
//! (Renouf & Acary 2006, §3). Its global minimum 0 solves the LCP. M is not symmetric and, under
//! Coulomb's law, the program is not convex, so the caller must judge the minimum that it gets.
//!
//! The active-set method is Wolfe's reduced gradient. Half of the variables (z, w) are kept as affine
//! functions of the others. Those others are either held at zero or released, and conjugate
//! gradients minimise over the released ones until a variable reaches zero.

use crate::solvers::lemke::Lcp;

/// A derivative below this is zero. The problem is scaled so that its numbers are near 1.
const FLAT: f64 = 1e-14;
const STEPS_PER_UNKNOWN: usize = 30;

#[derive(Default)]
pub(super) struct ActiveSet {
    size: usize,
    /// z, then w.
    point: Vec<f64>,
    /// Indices into `point`.
    dependent: Vec<usize>,
    independent: Vec<usize>,
    /// ∂dependent/∂independent, by rows.
    tableau: Vec<f64>,
    released: Vec<bool>,
    gradient: Vec<f64>,
    /// The search direction: of the independent variables, and of every variable.
    direction: Vec<f64>,
    motion: Vec<f64>,
}

impl ActiveSet {
    /// A local minimum for a contact with friction; `None` if no feasible start was found.
    pub fn minimise(&mut self, lcp: &Lcp, free_velocity: [f64; 3]) -> Option<[f64; 3]> {
        let unit =
            crate::problems::real::unit_scale(crate::problems::real::max_abs(&free_velocity));
        self.begin(lcp, free_velocity.map(|part| part * unit))?;
        let mut last_slope = f64::INFINITY;
        for _ in 0..STEPS_PER_UNKNOWN * self.size {
            self.reduce_gradient();
            let mut slope: f64 = (0..self.size)
                .filter(|&at| self.released[at])
                .map(|at| self.gradient[at].powi(2))
                .sum();
            if slope <= FLAT * FLAT {
                let steepest =
                    (0..self.size).min_by(|&a, &b| self.gradient[a].total_cmp(&self.gradient[b]));
                let Some(steepest) = steepest.filter(|&at| self.gradient[at] < -FLAT) else {
                    break;
                };
                self.released[steepest] = true;
                (slope, last_slope) = (self.gradient[steepest].powi(2), f64::INFINITY);
            }
            for at in 0..self.size {
                self.direction[at] = if self.released[at] {
                    self.direction[at] * (slope / last_slope) - self.gradient[at]
                } else {
                    0.0
                };
            }
            last_slope = if self.search()? { f64::INFINITY } else { slope };
        }
        let mut impulse = [0.0; 3];
        for index in 0..self.size {
            lcp.generators
                .row(index)
                .for_each(|(row, weight)| impulse[row] += weight * self.point[index] / unit);
        }
        Some(impulse)
    }

    /// Starts without friction: γ_n just large enough, and λ the slip that goes with it.
    fn begin(&mut self, lcp: &Lcp, free_velocity: [f64; 3]) -> Option<()> {
        let size = lcp.size();
        self.size = size;
        for (vector, length) in [
            (&mut self.point, 2 * size),
            (&mut self.motion, 2 * size),
            (&mut self.tableau, size * size),
            (&mut self.gradient, size),
            (&mut self.direction, size),
        ] {
            vector.clear();
            vector.resize(length, 0.0);
        }
        lcp.rows
            .triplets()
            .for_each(|(row, column, value)| self.tableau[row * size + column] = value);
        self.independent.splice(.., 0..size);
        self.dependent.splice(.., size..2 * size);
        let constant = |row: usize| -> f64 {
            lcp.generators
                .row(row)
                .map(|(at, weight)| weight * free_velocity[at])
                .sum()
        };
        let (slip, mut pressure) = (size - 1, (-constant(0) / self.tableau[0]).max(0.0));
        for _ in 0..40 {
            let without_slip = |row: usize| constant(row) + self.tableau[row * size] * pressure;
            (self.point[0], self.point[slip]) = (
                pressure,
                (1..slip).map(|row| -without_slip(row)).fold(0.0, f64::max),
            );
            for row in 0..size {
                self.point[size + row] =
                    without_slip(row) + self.tableau[row * size + slip] * self.point[slip];
            }
            if self.point[size] >= -FLAT {
                self.released
                    .splice(.., self.point[..size].iter().map(|&value| value > 0.0));
                return Some(());
            }
            // The relaxed law needs u_n ≥ μλ.
            pressure -= 2.0 * self.point[size] / self.tableau[0];
        }
        None
    }

    /// The derivative of zᵀw by each variable is its complement.
    fn reduce_gradient(&mut self) {
        let complement = |index: usize| {
            self.point[if index < self.size {
                index + self.size
            } else {
                index - self.size
            }]
        };
        self.gradient
            .iter_mut()
            .zip(&self.independent)
            .for_each(|(slope, &index)| *slope = complement(index));
        for (row, &index) in self.tableau.chunks(self.size).zip(&self.dependent) {
            self.gradient
                .iter_mut()
                .zip(row)
                .for_each(|(slope, entry)| *slope += complement(index) * entry);
        }
    }

    /// Moves to the minimum along the direction or to the first bound, and says whether it met a bound.
    fn search(&mut self) -> Option<bool> {
        use crate::problems::real::{inner, max_abs};
        let size = self.size;
        for at in 0..size {
            self.motion[self.independent[at]] = self.direction[at];
            self.motion[self.dependent[at]] =
                inner(&self.tableau[at * size..][..size], &self.direction);
        }
        let curvature = 2.0 * inner(&self.motion[..size], &self.motion[size..]);
        let to_minimum = if curvature > 0.0 {
            -inner(&self.gradient, &self.direction) / curvature
        } else {
            f64::INFINITY
        };
        let smallest = 1e-11 * max_abs(&self.motion);
        let falling = (0..2 * size).filter(|&index| self.motion[index] < -smallest);
        let bounds = falling.map(|index| (self.point[index].max(0.0) / -self.motion[index], index));
        let bound = bounds
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .filter(|&(length, _)| length <= to_minimum);
        let length = Some(bound.map_or(to_minimum, |(length, _)| length))
            .filter(|length| length.is_finite())?;
        self.point
            .iter_mut()
            .zip(&self.motion)
            .for_each(|(value, rate)| *value += length * rate);
        if let Some((_, index)) = bound {
            self.point[index] = 0.0;
            self.hold(index)?;
        }
        Some(bound.is_some())
    }

    /// Holds a variable at zero. A dependent one first changes places with a released one.
    fn hold(&mut self, index: usize) -> Option<()> {
        let size = self.size;
        let Some(row) = self.dependent.iter().position(|&other| other == index) else {
            return self
                .independent
                .iter()
                .position(|&other| other == index)
                .map(|at| self.released[at] = false);
        };
        let weight = |column: &usize| self.tableau[row * size + column].abs();
        let column = (0..size)
            .filter(|&at| self.released[at])
            .max_by(|a, b| weight(a).total_cmp(&weight(b)))?;
        let pivot = std::mem::replace(&mut self.tableau[row * size + column], -1.0);
        self.tableau[row * size..][..size]
            .iter_mut()
            .for_each(|entry| *entry /= -pivot);
        for other in (0..size).filter(|&other| other != row) {
            let factor = std::mem::take(&mut self.tableau[other * size + column]);
            (0..size).for_each(|at| {
                self.tableau[other * size + at] += factor * self.tableau[row * size + at]
            });
        }
        std::mem::swap(&mut self.dependent[row], &mut self.independent[column]);
        self.released[column] = false;
        Some(())
    }
}
