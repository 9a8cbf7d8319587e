//! A basis of w = Mz + dz₀ + q, with the inverse of its dense core.
//!
//! Let Z be the basic z (z₀ among them) and R the *tight* rows, whose w is not basic. Then
//!
//!   z_Z = −Cq_R,   C = M[R, Z]⁻¹,
//!
//! and the basic w follow from the sparse M. Only C is stored, so a pivot costs |Z|² and not the
//! square of the problem's size.

use super::index_set::IndexSet;
use super::lcp::Lcp;
use crate::problems::operator::factors::dense_inverse;
use crate::problems::slices::max_abs;
use crate::solvers::slices::{add_multiple, set_to_zeros};

/// A solve with C is refined while its residual exceeds this share of its size: one for the
/// variables' values, and one for their rates.
const VALUE_ACCURACY: f64 = 1e-14;
const RATE_ACCURACY: f64 = 1e-13;
/// The most products with C in one solve: the solve itself and three refinements.
const MOST_ROUNDS: usize = 4;
/// If the first product leaves a residual above this share, C has drifted and is computed anew.
const DRIFT: f64 = 1e-7;
/// Computing a large C anew costs as much as many pivots. Beyond `SMALL_CORE` rows it therefore
/// waits one pivot for each `ROWS_PER_PIVOT_WAITED` more. Both are empirical.
const SMALL_CORE: usize = 256;
const ROWS_PER_PIVOT_WAITED: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LcpVariable {
    W(usize),
    /// z₀ is the one at [`Lcp::artificial`].
    Z(usize),
}

impl LcpVariable {
    /// The other variable of the pair z_i ⊥ w_i.
    pub fn complement(self) -> Self {
        match self {
            Self::W(index) => Self::Z(index),
            Self::Z(index) => Self::W(index),
        }
    }
}

/// A number for each basic variable.
#[derive(Default)]
pub(super) struct BasicValues {
    /// By position in Z.
    pub z: Vec<f64>,
    /// By row. A tight row has 0.
    pub w: Vec<f64>,
}

#[derive(Default)]
pub(super) struct Basis {
    /// Z.
    basic: IndexSet,
    /// R.
    tight: IndexSet,
    /// The columns of C, one for each tight row r: ∂z_Z/∂w_r. Spare ones follow, to be reused.
    core: Vec<Vec<f64>>,
    /// Scratch for a change of z_Z.
    correction: Vec<f64>,
    pivots_since_refactoring: usize,
    /// How often C has been computed anew, until the caller takes the count.
    pub factorizations: u64,
}

impl Basis {
    /// Makes every w basic.
    pub fn reset(&mut self, lcp: &Lcp) {
        self.basic.reset(lcp.artificial() + 1);
        self.tight.reset(lcp.size());
        self.pivots_since_refactoring = 0;
    }

    pub fn is_basic(&self, column: usize) -> bool {
        self.basic.contains(column)
    }

    pub fn is_tight(&self, row: usize) -> bool {
        self.tight.contains(row)
    }

    /// The index of each basic z, with its number.
    pub fn z_entries(&self, values: &BasicValues) -> impl Iterator<Item = (usize, f64)> {
        let indices = self.basic.members().iter().copied();
        indices.zip(values.z.iter().copied())
    }

    /// A basic variable's number; 0 for any other.
    #[inline]
    pub fn entry(&self, values: &BasicValues, variable: LcpVariable) -> f64 {
        match variable {
            LcpVariable::W(row) => values.w[row],
            LcpVariable::Z(column) => self.basic.entry(&values.z, column),
        }
    }

    /// The basic variables for the constant q, refined from the z in `values`.
    pub fn solve(&mut self, lcp: &Lcp, constant: &[f64], values: &mut BasicValues) {
        values.w.clear();
        values.w.extend_from_slice(constant);
        for (&column, &value) in self.basic.members().iter().zip(&values.z) {
            lcp.add_column(column, value, &mut values.w);
        }
        self.zero_tight_rows(lcp, values, VALUE_ACCURACY);
    }

    /// How fast each basic variable changes as `entering` grows.
    pub fn rates(&mut self, lcp: &Lcp, entering: LcpVariable, rates: &mut BasicValues) {
        set_to_zeros(&mut rates.z, self.basic.len());
        set_to_zeros(&mut rates.w, lcp.size());
        match entering {
            LcpVariable::Z(column) => lcp.add_column(column, 1.0, &mut rates.w),
            LcpVariable::W(row) => rates.w[row] = -1.0,
        }
        self.zero_tight_rows(lcp, rates, RATE_ACCURACY);
    }

    /// Changes z_Z so that the tight rows of `values.w` become zero. What a round leaves on those
    /// rows is its residual, so the later rounds are iterative refinement.
    fn zero_tight_rows(&mut self, lcp: &Lcp, values: &mut BasicValues, accuracy: f64) {
        for round in 0..MOST_ROUNDS {
            let tight_values = self.tight.members().iter().map(|&row| values.w[row].abs());
            let residual = tight_values.fold(0.0, f64::max);
            let size = max_abs(&values.z);
            if residual <= accuracy * size {
                break;
            }
            let has_drifted = round == 1 && residual > DRIFT * size;
            if has_drifted && self.may_refactor() {
                self.refactor(lcp);
            }
            self.correct(lcp, values);
        }
        for &row in self.tight.members() {
            values.w[row] = 0.0;
        }
    }

    /// z_Z ← z_Z − Cw_R, with its effect on w.
    fn correct(&mut self, lcp: &Lcp, values: &mut BasicValues) {
        set_to_zeros(&mut self.correction, self.basic.len());
        for (&row, column) in self.tight.members().iter().zip(&self.core) {
            add_multiple(&mut self.correction, -values.w[row], column);
        }
        for (&column, &change) in self.basic.members().iter().zip(&self.correction) {
            if change != 0.0 {
                lcp.add_column(column, change, &mut values.w);
            }
        }
        add_multiple(&mut values.z, 1.0, &self.correction);
    }

    fn may_refactor(&self) -> bool {
        let wait = self.basic.len().saturating_sub(SMALL_CORE) / ROWS_PER_PIVOT_WAITED;
        self.pivots_since_refactoring > wait
    }

    /// Computes C from M. If that is singular to rounding, the C at hand stays.
    fn refactor(&mut self, lcp: &Lcp) {
        self.pivots_since_refactoring = 0;
        self.factorizations += 1;
        let count = self.basic.len();
        let mut matrix = faer::Mat::<f64>::zeros(count, count);
        let mut whole_column = Vec::new();
        for (j, &column) in self.basic.members().iter().enumerate() {
            set_to_zeros(&mut whole_column, lcp.size());
            lcp.add_column(column, 1.0, &mut whole_column);
            for (i, &row) in self.tight.members().iter().enumerate() {
                matrix[(i, j)] = whole_column[row];
            }
        }
        let inverse = dense_inverse(matrix);
        if (0..count).all(|j| max_abs(inverse.col_as_slice(j)).is_finite()) {
            for j in 0..count {
                self.core[j].copy_from_slice(inverse.col_as_slice(j));
            }
        }
    }

    /// If rounding has left a variable below zero, shifts q by as little to put it at zero.
    /// Pivoting on it as it is would step backwards, by a distance that a small pivot can make
    /// large.
    pub fn lift_to_zero(
        &self,
        lcp: &Lcp,
        variable: LcpVariable,
        values: &mut BasicValues,
        constant: &mut [f64],
    ) {
        let value = self.entry(values, variable);
        if value >= 0.0 {
            return;
        }
        match variable {
            LcpVariable::W(row) => {
                constant[row] -= value;
                values.w[row] = 0.0;
            }
            LcpVariable::Z(column) => {
                lcp.add_column(column, value, constant);
                values.z[self.basic.position(column)] = 0.0;
            }
        }
    }

    /// ∂(a basic variable)/∂w_r for the tight row r.
    pub fn slope(&self, lcp: &Lcp, variable: LcpVariable, tight_row: usize) -> f64 {
        let z_slopes = &self.core[self.tight.position(tight_row)];
        match variable {
            LcpVariable::Z(column) => self.basic.entry(z_slopes, column),
            LcpVariable::W(row) => {
                let mut slope = lcp.cover()[row] * self.basic.entry(z_slopes, lcp.artificial());
                for (column, value) in lcp.matrix().row(row) {
                    slope += value * self.basic.entry(z_slopes, column);
                }
                slope
            }
        }
    }

    /// Swaps two variables, given the rates of the entering one, and moves the z of `values` along.
    pub fn exchange(
        &mut self,
        lcp: &Lcp,
        entering: LcpVariable,
        leaving: LcpVariable,
        rates: &BasicValues,
        values: &mut BasicValues,
    ) {
        let count = self.basic.len();
        let pivot = self.entry(rates, leaving);
        let length = -self.entry(values, leaving) / pivot;
        add_multiple(&mut values.z, length, &rates.z);
        values.z.push(length);
        self.border_core(lcp, leaving, rates, pivot);

        // C has gained a row for the entering variable and a column for the leaving one. But only
        // a basic z has a row, and only the w of a tight row has a column.
        match entering {
            LcpVariable::Z(column) => self.basic.push(column),
            LcpVariable::W(_) => remove_row(&mut self.core[..=count], &mut values.z, count),
        }
        match leaving {
            LcpVariable::W(row) => self.tight.push(row),
            LcpVariable::Z(column) => {
                let position = self.basic.position(column);
                remove_row(&mut self.core[..=count], &mut values.z, position);
                self.basic.swap_remove(position);
            }
        }
        if let LcpVariable::W(row) = entering {
            let position = self.tight.position(row);
            self.core.swap(position, self.tight.len() - 1);
            self.tight.swap_remove(position);
        }
        self.pivots_since_refactoring += 1;
    }

    /// The Gauss-Jordan step on C. It adds a last row for the entering variable, and a last column
    /// for the leaving one.
    fn border_core(&mut self, lcp: &Lcp, leaving: LcpVariable, rates: &BasicValues, pivot: f64) {
        let count = self.tight.len();
        for (position, &row) in self.tight.members().iter().enumerate() {
            let factor = -self.slope(lcp, leaving, row) / pivot;
            add_multiple(&mut self.core[position], factor, &rates.z);
            self.core[position].push(factor);
        }
        if self.core.len() == count {
            self.core.push(Vec::new());
        }
        let last_column = &mut self.core[count];
        last_column.clear();
        last_column.extend(rates.z.iter().map(|rate| rate / pivot));
        last_column.push(1.0 / pivot);
    }
}

/// Removes a row of C, and the z that goes with it. The last one takes its place.
fn remove_row(columns: &mut [Vec<f64>], z: &mut Vec<f64>, position: usize) {
    for column in columns {
        column.swap_remove(position);
    }
    z.swap_remove(position);
}

#[cfg(test)]
mod tests {
    use nalgebra::DMatrix;
    use rand::{RngExt, SeedableRng};

    use super::LcpVariable::{W, Z};
    use super::*;
    use crate::problems::{Block, FrictionModel, Laws, SparseMatrix};
    use crate::solvers::lemke::unknowns::LcpBlock;

    #[test]
    fn after_each_kind_of_exchange_the_core_is_the_inverse_of_its_submatrix() {
        let mut generator = rand_pcg::Pcg64Mcg::seed_from_u64(3);
        let mut random_row = || -> [f64; 5] { std::array::from_fn(|_| generator.random()) };
        let rows: Vec<[f64; 5]> = (0..5).map(|_| random_row()).collect();
        let constant = random_row();
        let matrix = SparseMatrix::from_rows(&rows).unwrap();
        let laws = Laws::new(FrictionModel::COULOMB);
        let blocks =
            [Block::Unilateral; 5].map(|block| LcpBlock::of_padded(laws.of_plain(block), 1.0));
        let lcp = Lcp::new(&blocks, &matrix);

        let mut basis = Basis::default();
        let mut values = BasicValues::default();
        let mut rates = BasicValues::default();
        basis.reset(&lcp);
        basis.solve(&lcp, &constant, &mut values);
        let growing = [(Z(0), W(1)), (Z(2), W(3)), (Z(4), W(0))];
        let others = [(Z(1), Z(0)), (W(1), W(2)), (W(3), Z(1))];
        for (entering, leaving) in growing.into_iter().chain(others) {
            basis.rates(&lcp, entering, &mut rates);
            basis.exchange(&lcp, entering, leaving, &rates, &mut values);

            let count = basis.basic.len();
            let tight = basis.tight.members();
            let basic = basis.basic.members();
            let part = DMatrix::from_fn(count, count, |i, j| rows[tight[i]][basic[j]]);
            let core = DMatrix::from_fn(count, count, |i, j| basis.core[j][i]);
            assert!((core * &part - DMatrix::identity(count, count)).norm() < 1e-11);
            let z = DMatrix::from_column_slice(count, 1, &values.z);
            let tight_constant = DMatrix::from_fn(count, 1, |i, _| constant[tight[i]]);
            assert!((part * z + tight_constant).norm() < 1e-11);
            basis.solve(&lcp, &constant, &mut values);
        }
        assert_eq!(basis.factorizations, 0);
    }
}
