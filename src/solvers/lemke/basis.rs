//! A basis of w = Mz + dz₀ + q, with the inverse of its dense core.
//!
//! Let Z be the basic z (z₀ among them) and R the rows whose w is not basic. Then z_Z = −Cq_R with
//! C = M[R, Z]⁻¹, and the basic w follow from the sparse M. Only C is stored, so a pivot costs |Z|²
//! and not the square of the problem's size.

use super::lcp::Lcp;
use crate::problems::factors::dense_inverse;
use crate::problems::real::max_abs;

/// A solve with C is refined while its residual exceeds this share of its size.
const VALUE_ACCURACY: f64 = 1e-14;
const RATE_ACCURACY: f64 = 1e-13;
/// If the first residual exceeds this, C has drifted and is computed anew.
const REFACTOR_ABOVE: f64 = 1e-7;
const ABSENT: usize = usize::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Variable {
    W(usize),
    /// `Z(size)` is the artificial z₀.
    Z(usize),
}

/// A value for each basic z, by its place, and for every w, by its row.
#[derive(Default)]
pub(super) struct Values {
    pub z: Vec<f64>,
    pub w: Vec<f64>,
}

#[derive(Default)]
pub(super) struct Basis {
    /// Z and R, and the place of each index in them.
    pub basic: Vec<usize>,
    pub tight: Vec<usize>,
    basic_place: Vec<usize>,
    tight_place: Vec<usize>,
    /// The columns of C, one for each tight row: ∂z_Z/∂w_r. Spare ones follow, to be reused.
    core: Vec<Vec<f64>>,
    pivots_since_refactoring: usize,
}

/// Adds `factor` times a column of [M d].
fn add_column(lcp: &Lcp, column: usize, factor: f64, sum: &mut [f64]) {
    if column == lcp.size() {
        add_scaled(sum, factor, &lcp.cover);
    } else {
        lcp.columns
            .row(column)
            .for_each(|(row, value)| sum[row] += factor * value);
    }
}

fn add_scaled(sum: &mut [f64], factor: f64, addend: &[f64]) {
    if factor != 0.0 {
        sum.iter_mut()
            .zip(addend)
            .for_each(|(sum, addend)| *sum += factor * addend);
    }
}

fn zeroed(vector: &mut Vec<f64>, length: usize) {
    vector.clear();
    vector.resize(length, 0.0);
}

impl Basis {
    /// Makes every w basic.
    pub fn reset(&mut self, size: usize) {
        for (members, places) in [
            (&mut self.basic, &mut self.basic_place),
            (&mut self.tight, &mut self.tight_place),
        ] {
            members.clear();
            places.clear();
            places.resize(size + 1, ABSENT);
        }
        self.pivots_since_refactoring = 0;
    }

    pub fn is_basic(&self, column: usize) -> bool {
        self.basic_place[column] != ABSENT
    }

    pub fn is_tight(&self, row: usize) -> bool {
        self.tight_place[row] != ABSENT
    }

    /// A basic variable's entry; 0 for any other.
    pub fn entry(&self, values: &Values, variable: Variable) -> f64 {
        match variable {
            Variable::W(row) => values.w[row],
            Variable::Z(column) => values
                .z
                .get(self.basic_place[column])
                .copied()
                .unwrap_or(0.0),
        }
    }

    /// The basic variables for the constant q, refined from the z in `values`.
    pub fn solve(&mut self, lcp: &Lcp, constant: &[f64], values: &mut Values) {
        values.w.clear();
        values.w.extend(constant);
        self.basic
            .iter()
            .zip(&values.z)
            .for_each(|(&column, &value)| add_column(lcp, column, value, &mut values.w));
        self.settle(lcp, values, VALUE_ACCURACY);
    }

    /// If rounding has left a variable below zero, shifts q by as little to put it at zero. Pivoting on
    /// it as it is would step backwards, by a distance that a small pivot can make large.
    pub fn lift_to_zero(
        &self,
        lcp: &Lcp,
        variable: Variable,
        values: &mut Values,
        constant: &mut [f64],
    ) {
        let value = self.entry(values, variable);
        match variable {
            _ if value >= 0.0 => {}
            Variable::W(row) => (constant[row], values.w[row]) = (constant[row] - value, 0.0),
            Variable::Z(column) => {
                add_column(lcp, column, value, constant);
                values.z[self.basic_place[column]] = 0.0;
            }
        }
    }

    /// How fast each basic variable changes as `entering` grows.
    pub fn rates(&mut self, lcp: &Lcp, entering: Variable, rates: &mut Values) {
        zeroed(&mut rates.w, lcp.size());
        match entering {
            Variable::Z(column) => add_column(lcp, column, 1.0, &mut rates.w),
            Variable::W(row) => rates.w[row] = -1.0,
        }
        rates.z.clear();
        self.settle(lcp, rates, RATE_ACCURACY);
    }

    /// Finds the z that bring the tight rows of `values.w` to zero, and adds their effect to it. What
    /// is left on those rows is the residual, so repeating the step is iterative refinement.
    fn settle(&mut self, lcp: &Lcp, values: &mut Values, accuracy: f64) {
        let count = self.basic.len();
        values.z.resize(2 * count, 0.0);
        for round in 0..4 {
            let (total, correction) = values.z.split_at_mut(count);
            let residual = self
                .tight
                .iter()
                .fold(0.0, |largest: f64, &row| largest.max(values.w[row].abs()));
            if residual <= accuracy * max_abs(total) {
                break;
            }
            // Refactoring a large core costs as much as many pivots, so it must not come at each.
            let drifted = round == 1 && residual > REFACTOR_ABOVE * max_abs(total);
            if drifted && self.pivots_since_refactoring > count.saturating_sub(256) / 16 {
                self.refactor(lcp);
            }
            correction.fill(0.0);
            self.tight
                .iter()
                .zip(&self.core)
                .for_each(|(&row, column)| add_scaled(correction, -values.w[row], column));
            for (&column, &change) in self
                .basic
                .iter()
                .zip(&*correction)
                .filter(|(_, change)| **change != 0.0)
            {
                add_column(lcp, column, change, &mut values.w);
            }
            add_scaled(total, 1.0, correction);
        }
        values.z.truncate(count);
        self.tight.iter().for_each(|&row| values.w[row] = 0.0);
    }

    fn refactor(&mut self, lcp: &Lcp) {
        self.pivots_since_refactoring = 0;
        let (count, mut whole) = (self.basic.len(), Vec::new());
        let mut matrix = faer::Mat::<f64>::zeros(count, count);
        for (place, &column) in self.basic.iter().enumerate() {
            zeroed(&mut whole, lcp.size());
            add_column(lcp, column, 1.0, &mut whole);
            self.tight
                .iter()
                .enumerate()
                .for_each(|(at, &row)| matrix[(at, place)] = whole[row]);
        }
        let inverse = dense_inverse(matrix);
        if (0..count).all(|place| max_abs(inverse.col_as_slice(place)).is_finite()) {
            (0..count)
                .for_each(|place| self.core[place].copy_from_slice(inverse.col_as_slice(place)));
        }
    }

    /// ∂(a basic variable)/∂w_r for the tight row r.
    pub fn slope(&self, lcp: &Lcp, variable: Variable, row: usize) -> f64 {
        let column = &self.core[self.tight_place[row]];
        let of_z = |index: usize| column.get(self.basic_place[index]).copied().unwrap_or(0.0);
        match variable {
            Variable::Z(index) => of_z(index),
            Variable::W(own) => {
                let cover = lcp.cover[own] * of_z(lcp.size());
                lcp.matrix()
                    .row(own)
                    .fold(cover, |sum, (index, value)| sum + value * of_z(index))
            }
        }
    }

    /// Swaps two variables, given the rates of the entering one, and moves the z of `values` along.
    /// It is a Gauss-Jordan exchange on C.
    pub fn exchange(
        &mut self,
        lcp: &Lcp,
        entering: Variable,
        leaving: Variable,
        rates: &Values,
        values: &mut Values,
    ) {
        let (pivot, count) = (self.entry(rates, leaving), self.basic.len());
        let length = -self.entry(values, leaving) / pivot;
        add_scaled(&mut values.z, length, &rates.z);
        values.z.push(length);
        for place in 0..count {
            let factor = -self.slope(lcp, leaving, self.tight[place]) / pivot;
            add_scaled(&mut self.core[place], factor, &rates.z);
            self.core[place].push(factor);
        }
        if self.core.len() == count {
            self.core.push(Vec::new());
        }
        self.core[count].clear();
        self.core[count].extend(rates.z.iter().chain(&[1.0]).map(|rate| rate / pivot));

        // C now has a row for the entering variable and a column for the leaving one. A w has no row
        // and a z no column, so one of each goes again.
        let index = |variable: Variable| match variable {
            Variable::W(index) | Variable::Z(index) => index,
        };
        let dropped_rows = [
            matches!(entering, Variable::W(_)).then_some(count),
            matches!(leaving, Variable::Z(_)).then(|| self.basic_place[index(leaving)]),
        ];
        let dropped_columns = [
            matches!(leaving, Variable::Z(_)).then_some(count),
            matches!(entering, Variable::W(_)).then(|| self.tight_place[index(entering)]),
        ];
        if dropped_rows[0].is_none() {
            self.basic_place[index(entering)] = count;
            self.basic.push(index(entering));
        }
        if dropped_columns[0].is_none() {
            self.tight_place[index(leaving)] = count;
            self.tight.push(index(leaving));
        }
        for place in dropped_rows.into_iter().flatten() {
            self.core[..=count]
                .iter_mut()
                .chain([&mut values.z])
                .for_each(|column| _ = column.swap_remove(place));
        }
        if let Some(place) = dropped_rows[1] {
            remove(&mut self.basic, &mut self.basic_place, place);
        }
        if let Some(place) = dropped_columns[1] {
            self.core.swap(place, self.tight.len() - 1);
            remove(&mut self.tight, &mut self.tight_place, place);
        }
        self.pivots_since_refactoring += 1;
    }
}

fn remove(members: &mut Vec<usize>, places: &mut [usize], place: usize) {
    places[members.swap_remove(place)] = ABSENT;
    if let Some(&moved) = members.get(place) {
        places[moved] = place;
    }
}
