//! One contact's LCP as a quadratic program (Renouf & Acary 2006, §3):
//!
//! ```text
//! min zᵀw     subject to     w = Mz + q,  z ≥ 0,  w ≥ 0,          z = (γ_n, β_1 … β_k, λ).
//! ```
//!
//! Its global minimum 0 solves the LCP. M is not symmetric and, under Coulomb's law, the program is
//! not convex, so the caller must judge the minimum that it gets.
//!
//! The active-set method is Wolfe's reduced gradient. Half of the variables (z, w) are *dependent*:
//! they are kept as affine functions of the others. Those others are either *held* at zero or
//! *released*, and conjugate gradients minimise over the released ones until a variable reaches
//! zero.

use crate::problems::slices::{inner, max_abs, unit_scale};
use crate::solvers::lemke::Lcp;
use crate::solvers::slices::set_to_zeros;

/// A derivative or a violation below this is zero. The problem is scaled so that its numbers are
/// near 1.
const NEGLIGIBLE: f64 = 1e-14;
/// A variable whose rate is below this fraction of the largest moves only by rounding, and so does
/// not end a step.
const NEGLIGIBLE_RATE: f64 = 1e-11;
/// The line searches that are allowed for each unknown of the LCP. The number is empirical.
const STEPS_PER_UNKNOWN: usize = 30;
/// How often γ_n is raised in the search for a feasible start. The number is empirical.
const MOST_STARTS: usize = 40;

/// The work space of the method. It serves one contact after another without allocating.
#[derive(Default)]
pub(super) struct ActiveSet {
    /// The unknowns of the LCP.
    size: usize,
    /// The variables: z, then w.
    point: Vec<f64>,
    /// The variable of each row of the tableau.
    dependent: Vec<usize>,
    /// The variable of each column.
    independent: Vec<usize>,
    /// ∂dependent/∂independent, by rows.
    tableau: Vec<f64>,
    /// For each column, whether its variable may move.
    released: Vec<bool>,
    /// For each column, the derivative of zᵀw.
    gradient: Vec<f64>,
    /// For each column, the search direction.
    direction: Vec<f64>,
    /// The rate of every variable along that direction.
    rates: Vec<f64>,
}

/// Where a line search ended.
enum SearchEnd {
    Minimum,
    Bound,
}

/// A variable that reaches zero after a step of some length.
#[derive(Clone, Copy)]
struct BlockingVariable {
    variable: usize,
    length: f64,
}

impl ActiveSet {
    /// The impulse at a local minimum, for a contact with friction. `None` if there is no feasible
    /// start, or the search breaks down.
    pub fn minimise(&mut self, lcp: &Lcp, free_velocity: [f64; 3]) -> Option<[f64; 3]> {
        let unit = unit_scale(max_abs(&free_velocity));
        self.reset(lcp);
        self.find_feasible_start(lcp, free_velocity.map(|part| part * unit))?;

        // The squared gradient of the last step. Infinity restarts the conjugate gradients.
        let mut last_steepness = f64::INFINITY;
        for _ in 0..STEPS_PER_UNKNOWN * self.size {
            self.reduce_gradient();
            let mut steepness = self.released_steepness();
            if steepness <= NEGLIGIBLE * NEGLIGIBLE {
                let Some(column) = self.steepest_descending_column() else {
                    break;
                };
                self.released[column] = true;
                steepness = self.gradient[column].powi(2);
                last_steepness = f64::INFINITY;
            }
            self.conjugate_direction(steepness / last_steepness);
            last_steepness = match self.line_search()? {
                SearchEnd::Minimum => steepness,
                SearchEnd::Bound => f64::INFINITY,
            };
        }
        Some(self.impulse(lcp, unit))
    }

    /// Makes z independent and w dependent, so that the tableau is M.
    fn reset(&mut self, lcp: &Lcp) {
        let size = lcp.size();
        self.size = size;
        set_to_zeros(&mut self.point, 2 * size);
        set_to_zeros(&mut self.rates, 2 * size);
        set_to_zeros(&mut self.gradient, size);
        set_to_zeros(&mut self.direction, size);
        set_to_zeros(&mut self.tableau, size * size);
        for row in 0..size {
            for (column, value) in lcp.matrix().row(row) {
                self.tableau[row * size + column] = value;
            }
        }
        self.independent.clear();
        self.independent.extend(0..size);
        self.dependent.clear();
        self.dependent.extend(size..2 * size);
    }

    /// Starts without friction: γ_n just large enough, and λ the slip that goes with it.
    fn find_feasible_start(&mut self, lcp: &Lcp, free_velocity: [f64; 3]) -> Option<()> {
        let size = self.size;
        let slip_column = size - 1;
        let normal_mobility = self.tableau[0];
        let mut pressure = (-lcp.constant(0, &free_velocity) / normal_mobility).max(0.0);
        for _ in 0..MOST_STARTS {
            let (z, w) = self.point.split_at_mut(size);
            for (row, value) in w.iter_mut().enumerate() {
                *value = lcp.constant(row, &free_velocity) + self.tableau[row * size] * pressure;
            }
            // The least λ that lifts each edge's d_j·u_T + λ to zero.
            let edges = &w[1..slip_column];
            let slip = edges.iter().map(|value| -value).fold(0.0, f64::max);
            for (row, value) in w.iter_mut().enumerate() {
                *value += self.tableau[row * size + slip_column] * slip;
            }
            z[0] = pressure;
            z[slip_column] = slip;
            if w[0] >= -NEGLIGIBLE {
                self.released.clear();
                self.released.extend(z.iter().map(|&value| value > 0.0));
                return Some(());
            }
            // The relaxed law needs u_n ≥ μλ, so γ_n grows by twice what would make up the lack.
            pressure -= 2.0 * w[0] / normal_mobility;
        }
        None
    }

    /// The derivative of zᵀw by one variable is its complement. The chain rule does the rest.
    fn reduce_gradient(&mut self) {
        let size = self.size;
        for column in 0..size {
            self.gradient[column] = self.complement(self.independent[column]);
        }
        for (row, entries) in self.tableau.chunks(size).enumerate() {
            let derivative = self.complement(self.dependent[row]);
            for (sum, entry) in self.gradient.iter_mut().zip(entries) {
                *sum += derivative * entry;
            }
        }
    }

    /// The value of w_i for z_i, and of z_i for w_i.
    fn complement(&self, variable: usize) -> f64 {
        if variable < self.size {
            self.point[variable + self.size]
        } else {
            self.point[variable - self.size]
        }
    }

    fn released_columns(&self) -> impl Iterator<Item = usize> {
        (0..self.size).filter(|&column| self.released[column])
    }

    /// The squared norm of the gradient over the released variables.
    fn released_steepness(&self) -> f64 {
        self.released_columns()
            .map(|column| self.gradient[column].powi(2))
            .sum()
    }

    /// The column whose growth lowers the objective the most; `None` at a local minimum.
    fn steepest_descending_column(&self) -> Option<usize> {
        let gradient = &self.gradient;
        let steepest = (0..self.size).min_by(|&a, &b| gradient[a].total_cmp(&gradient[b]))?;
        (gradient[steepest] < -NEGLIGIBLE).then_some(steepest)
    }

    /// d ← βd − g on the released variables, with the β of Fletcher and Reeves.
    fn conjugate_direction(&mut self, beta: f64) {
        for column in 0..self.size {
            self.direction[column] = if self.released[column] {
                self.direction[column] * beta - self.gradient[column]
            } else {
                0.0
            };
        }
    }

    /// Moves to the minimum along the direction, or to the first bound before it. `None` if there
    /// is neither.
    fn line_search(&mut self) -> Option<SearchEnd> {
        self.find_rates();
        let (z_rates, w_rates) = self.rates.split_at(self.size);
        let curvature = 2.0 * inner(z_rates, w_rates);
        let to_minimum = if curvature > 0.0 {
            -inner(&self.gradient, &self.direction) / curvature
        } else {
            f64::INFINITY
        };
        match self.first_blocking_variable() {
            Some(blocking) if blocking.length <= to_minimum => {
                self.step(blocking.length)?;
                self.point[blocking.variable] = 0.0;
                self.hold(blocking.variable)?;
                Some(SearchEnd::Bound)
            }
            _ => {
                self.step(to_minimum)?;
                Some(SearchEnd::Minimum)
            }
        }
    }

    fn find_rates(&mut self) {
        for (column, &variable) in self.independent.iter().enumerate() {
            self.rates[variable] = self.direction[column];
        }
        for (entries, &variable) in self.tableau.chunks(self.size).zip(&self.dependent) {
            self.rates[variable] = inner(entries, &self.direction);
        }
    }

    /// The ratio test.
    fn first_blocking_variable(&self) -> Option<BlockingVariable> {
        let slowest_fall = NEGLIGIBLE_RATE * max_abs(&self.rates);
        let mut first: Option<BlockingVariable> = None;
        for (variable, &rate) in self.rates.iter().enumerate() {
            if rate < -slowest_fall {
                let length = self.point[variable].max(0.0) / -rate;
                if first.is_none_or(|first| length.total_cmp(&first.length).is_lt()) {
                    first = Some(BlockingVariable { variable, length });
                }
            }
        }
        first
    }

    /// Moves along the direction. `None` if the length is not finite.
    fn step(&mut self, length: f64) -> Option<()> {
        if !length.is_finite() {
            return None;
        }
        for (value, rate) in self.point.iter_mut().zip(&self.rates) {
            *value += length * rate;
        }
        Some(())
    }

    /// Holds a variable at zero. A dependent one first changes places with the released one that
    /// gives the largest pivot.
    fn hold(&mut self, variable: usize) -> Option<()> {
        let column = match self.dependent.iter().position(|&other| other == variable) {
            Some(row) => {
                let pivot_size = |column: usize| self.tableau[row * self.size + column].abs();
                let column = self
                    .released_columns()
                    .max_by(|&a, &b| pivot_size(a).total_cmp(&pivot_size(b)))?;
                self.exchange(row, column);
                column
            }
            None => self
                .independent
                .iter()
                .position(|&other| other == variable)?,
        };
        self.released[column] = false;
        Some(())
    }

    /// A Jordan exchange: solves the row for the column's variable, and puts that into the others.
    fn exchange(&mut self, row: usize, column: usize) {
        let size = self.size;
        let pivot = self.tableau[row * size + column];
        self.tableau[row * size + column] = -1.0;
        for entry in &mut self.tableau[row * size..][..size] {
            *entry /= -pivot;
        }
        for other in 0..size {
            if other == row {
                continue;
            }
            let factor = self.tableau[other * size + column];
            self.tableau[other * size + column] = 0.0;
            for at in 0..size {
                self.tableau[other * size + at] += factor * self.tableau[row * size + at];
            }
        }
        std::mem::swap(&mut self.dependent[row], &mut self.independent[column]);
    }

    /// γ = Gz, for a q that was scaled by `unit`.
    fn impulse(&self, lcp: &Lcp, unit: f64) -> [f64; 3] {
        let mut impulse = [0.0; 3];
        for (unknown, &value) in self.point[..self.size].iter().enumerate() {
            for (row, weight) in lcp.generators().row(unknown) {
                impulse[row] += weight * value / unit;
            }
        }
        impulse
    }
}
