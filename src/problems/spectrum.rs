//! The eigenvalues of N, scaled as the sweeps scale it, and whether M is positive definite.

use nalgebra::DMatrix;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde::Serialize;

use super::operator::factors::is_positive_definite;
use super::slices::{inner, max_abs, norm};
use super::{Problem, SparseMatrix};

/// Up to this many rows, every eigenvalue is computed.
const LARGEST_EXACT: usize = 700;
/// Lanczos takes as many steps as this many row visits allow, within the two bounds below.
const LANCZOS_WORK: usize = 50_000_000;
const FEWEST_LANCZOS_STEPS: usize = 30;
const MOST_LANCZOS_STEPS: usize = 400;
/// Near the end of a spectrum, k steps separate eigenvalues that are about this many times 1/k² of
/// the largest apart. The factor is empirical.
const LANCZOS_RESOLUTION: f64 = 1.6;
/// A Ritz value that stands for less than this share of one eigenvalue does not enter the condition
/// number. The share is empirical.
const LEAST_MULTIPLICITY: f64 = 0.01;
/// Relative to the largest eigenvalue, rounding leaves a zero one below this.
const ROUNDING: f64 = 1e-11;
/// Files with seven digits leave a zero eigenvalue below this share of the largest.
const WIDEST_SCATTER: f64 = 1e-6;
/// Such files scatter their zero eigenvalues to both sides. The scatter is taken to reach this many
/// times as far as the most negative one. The factor is empirical.
const SCATTER_MARGIN: f64 = 2.0;
/// The dense eigensolver is given only entries below this, whose squares are far from overflow.
const LARGEST_ENTRY: f64 = 1e100;

/// The spectrum of S = W(N + Nᵀ)W/2, where W is diagonal with 1/√m_i.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Spectrum {
    /// The largest eigenvalue.
    pub largest: f64,
    /// The smallest eigenvalue.
    pub smallest: f64,
    /// An eigenvalue counts as zero if it is within this share of the largest in size.
    pub resolution: f64,
    /// The largest eigenvalue over the smallest that is positive.
    pub condition: f64,
    /// The eigenvalues that are zero.
    pub redundant_rows: usize,
    /// Whether an eigenvalue is negative, and too large to count as zero.
    pub indefinite: bool,
    /// Whether these are Lanczos' estimates.
    pub estimated: bool,
}

/// An eigenvalue, or a Ritz value with the number of eigenvalues that it stands for.
struct Eigenvalue {
    value: f64,
    multiplicity: f64,
}

impl Spectrum {
    /// `None` for a problem with no rows, or whose numbers overflow.
    pub(crate) fn of(problem: &Problem) -> Option<Self> {
        let operator = SymmetricOperator::new(problem);
        let rows = problem.rows();
        if rows <= LARGEST_EXACT {
            return Some(Self::summarise(&exact_eigenvalues(&operator)?, ROUNDING));
        }
        let steps = (LANCZOS_WORK / rows).clamp(FEWEST_LANCZOS_STEPS, MOST_LANCZOS_STEPS);
        let resolution = LANCZOS_RESOLUTION / (steps * steps) as f64;
        let mut spectrum = Self::summarise(&ritz_values(&operator, steps)?, resolution);
        spectrum.estimated = true;
        Some(spectrum)
    }

    /// `resolution` is that of the method which found these eigenvalues.
    fn summarise(eigenvalues: &[Eigenvalue], mut resolution: f64) -> Self {
        let mut smallest = f64::INFINITY;
        let mut largest = f64::NEG_INFINITY;
        for eigenvalue in eigenvalues {
            smallest = smallest.min(eigenvalue.value);
            largest = largest.max(eigenvalue.value);
        }
        let size = max_abs(&[smallest, largest]);
        let scatter = -SCATTER_MARGIN * smallest / size;
        if scatter <= WIDEST_SCATTER {
            resolution = resolution.max(scatter);
        }

        let zero = resolution * size;
        let mut zeros = 0.0;
        // It stays NaN if no eigenvalue is positive.
        let mut smallest_positive = f64::NAN;
        for eigenvalue in eigenvalues {
            if eigenvalue.value.abs() <= zero {
                zeros += eigenvalue.multiplicity;
            } else if eigenvalue.value > zero && eigenvalue.multiplicity > LEAST_MULTIPLICITY {
                smallest_positive = smallest_positive.min(eigenvalue.value);
            }
        }
        Self {
            largest,
            smallest,
            resolution,
            condition: largest / smallest_positive,
            redundant_rows: zeros.round() as usize,
            indefinite: smallest < -zero,
            estimated: false,
        }
    }
}

/// S. A matrix-free N is taken to be symmetric as it is.
struct SymmetricOperator<'a> {
    problem: &'a Problem,
    /// (N + Nᵀ)/2 of an assembled problem.
    symmetric_part: Option<SparseMatrix>,
    /// The diagonal of W.
    weights: Vec<f64>,
}

impl<'a> SymmetricOperator<'a> {
    fn new(problem: &'a Problem) -> Self {
        let symmetric_part = if problem.is_matrix_free() {
            None
        } else {
            Some(problem.delassus().symmetric_part())
        };
        let scales = problem.row_scales();
        Self {
            problem,
            symmetric_part,
            weights: scales.iter().map(|scale| scale.sqrt().recip()).collect(),
        }
    }

    fn rows(&self) -> usize {
        self.weights.len()
    }

    /// Sx.
    fn times(&self, x: &[f64]) -> Vec<f64> {
        let impulses = self.weighted(x);
        let response = match &self.symmetric_part {
            Some(matrix) => matrix.times(&impulses),
            None => self.problem.response(&impulses),
        };
        self.weighted(&response)
    }

    /// Wx.
    fn weighted(&self, x: &[f64]) -> Vec<f64> {
        let pairs = x.iter().zip(&self.weights);
        pairs.map(|(value, weight)| value * weight).collect()
    }
}

/// Whether the dense eigensolver can take this matrix.
fn is_in_range(matrix: &DMatrix<f64>) -> bool {
    !matrix.is_empty() && matrix.iter().all(|value| value.abs() < LARGEST_ENTRY)
}

/// Every eigenvalue, from S as a dense matrix.
fn exact_eigenvalues(operator: &SymmetricOperator<'_>) -> Option<Vec<Eigenvalue>> {
    let rows = operator.rows();
    let mut columns = Vec::with_capacity(rows * rows);
    for column in 0..rows {
        let mut unit_vector = vec![0.0; rows];
        unit_vector[column] = 1.0;
        columns.extend(operator.times(&unit_vector));
    }
    let matrix = DMatrix::from_vec(rows, rows, columns);
    if !is_in_range(&matrix) {
        return None;
    }
    let symmetric = (matrix.transpose() + &matrix) * 0.5;
    let mut eigenvalues = Vec::with_capacity(rows);
    for &value in &symmetric.symmetric_eigenvalues() {
        eigenvalues.push(Eigenvalue {
            value,
            multiplicity: 1.0,
        });
    }
    Some(eigenvalues)
}

/// Stochastic Lanczos quadrature: the square of an eigenvector's first entry is the share of the
/// spectrum that its Ritz value stands for.
fn ritz_values(operator: &SymmetricOperator<'_>, steps: usize) -> Option<Vec<Eigenvalue>> {
    let tridiagonal = lanczos(operator, steps);
    if !is_in_range(&tridiagonal) {
        return None;
    }
    let eigen = tridiagonal.symmetric_eigen();
    let mut values = Vec::with_capacity(steps);
    for (index, &value) in eigen.eigenvalues.iter().enumerate() {
        let first_entry = eigen.eigenvectors[(0, index)];
        values.push(Eigenvalue {
            value,
            multiplicity: operator.rows() as f64 * first_entry * first_entry,
        });
    }
    Some(values)
}

/// The tridiagonal matrix of up to this many steps of
///
///   β_j q_{j+1} = Sq_j − α_j q_j − β_{j−1}q_{j−1}.
fn lanczos(operator: &SymmetricOperator<'_>, steps: usize) -> DMatrix<f64> {
    let mut tridiagonal = DMatrix::zeros(steps, steps);
    let mut previous = vec![0.0; operator.rows()];
    let mut current = random_signs(operator.rows());
    let mut beta = 0.0;
    for step in 0..steps {
        let mut next = operator.times(&current);
        let alpha = inner(&next, &current);
        for (row, value) in next.iter_mut().enumerate() {
            *value -= alpha * current[row] + beta * previous[row];
        }
        beta = norm(&next);
        tridiagonal[(step, step)] = alpha;
        let is_exhausted = beta <= ROUNDING * alpha.abs();
        if is_exhausted || step + 1 == steps {
            tridiagonal.resize_mut(step + 1, step + 1, 0.0);
            break;
        }
        tridiagonal[(step + 1, step)] = beta;
        tridiagonal[(step, step + 1)] = beta;
        previous = current;
        current = next.into_iter().map(|value| value / beta).collect();
    }
    tridiagonal
}

/// A unit vector whose entries differ only in their signs, the same on every call.
fn random_signs(rows: usize) -> Vec<f64> {
    let mut generator = Pcg64Mcg::seed_from_u64(0);
    let entry = (rows as f64).sqrt().recip();
    (0..rows)
        .map(|_| if generator.random() { entry } else { -entry })
        .collect()
}

/// Whether M's symmetric part has a Cholesky factor; `None` for an assembled problem.
pub(crate) fn has_definite_mass(problem: &Problem) -> Option<bool> {
    // Rigid bodies are recognised only if each one's mass matrix is positive definite.
    if problem.rigid_system().is_some() {
        return Some(true);
    }
    is_positive_definite(&problem.global_system()?.mass.symmetric_part())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problems::Block;

    /// Pairs of equal unilateral rows: half of the eigenvalues are 0, and the others 2.
    fn doubled_rows(pairs: usize) -> Spectrum {
        let rows = 2 * pairs;
        let mut entries = Vec::new();
        for row in 0..rows {
            entries.push((row, row, 5.0));
            entries.push((row, row ^ 1, 5.0));
        }
        let delassus = SparseMatrix::from_triplets(rows, rows, entries).unwrap();
        let problem = Problem::assembled(vec![Block::Unilateral; rows], delassus, vec![0.0; rows]);
        Spectrum::of(&problem.unwrap()).unwrap()
    }

    #[test]
    fn a_small_problems_redundant_rows_are_counted() {
        let spectrum = doubled_rows(4);
        assert_eq!(spectrum.redundant_rows, 4);
        assert!((spectrum.largest - 2.0).abs() < 1e-14);
        assert!(!spectrum.estimated && !spectrum.indefinite);
    }

    #[test]
    fn a_large_problems_redundant_rows_are_estimated() {
        let spectrum = doubled_rows(1000);
        assert!(spectrum.estimated);
        assert!((spectrum.largest - 2.0).abs() < 1e-10);
        // Each pair of random signs counts as 0 or 2 rows, so the standard error is √1000.
        assert!(spectrum.redundant_rows.abs_diff(1000) < 130);
    }
}
