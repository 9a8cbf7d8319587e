//! The eigenvalues of N, scaled as the sweeps scale it, and whether M is positive definite.

use nalgebra::DMatrix;
use rand::{RngExt, SeedableRng};
use serde::Serialize;

use super::Problem;
use super::factors::is_positive_definite;
use super::real::{inner, max_abs, norm};

/// Up to this many rows, every eigenvalue is computed.
const LARGEST_EXACT: usize = 700;
/// Lanczos takes as many steps as this many row visits allow, within [`LANCZOS_STEPS`].
const LANCZOS_WORK: usize = 50_000_000;
const LANCZOS_STEPS: [usize; 2] = [30, 400];
/// Relative to the largest eigenvalue, rounding leaves a zero one below this.
const ROUNDING: f64 = 1e-11;

/// Files with seven digits leave one below this.
const WIDEST_SCATTER: f64 = 1e-6;

/// Of S = W(N + Nᵀ)W/2, where W is diagonal with 1/√m_i.
#[derive(Serialize)]
pub(crate) struct Spectrum {
    pub largest: f64,
    pub smallest: f64,
    /// An eigenvalue counts as zero if it is within this share of the largest in size.
    pub resolution: f64,
    /// The largest eigenvalue over the smallest that is positive.
    pub condition: f64,
    /// The eigenvalues that are zero.
    pub redundant_rows: usize,
    pub indefinite: bool,
    /// Whether these are Lanczos' estimates.
    pub estimated: bool,
}

impl Spectrum {
    /// `None` for a problem with no rows, or whose numbers overflow.
    pub fn of(problem: &Problem) -> Option<Self> {
        let weights: Vec<f64> = problem
            .row_owners()
            .iter()
            .map(|&block| problem.block_scales()[block].sqrt().recip())
            .collect();
        let weighted = |vector: &[f64]| -> Vec<f64> {
            vector
                .iter()
                .zip(&weights)
                .map(|(value, weight)| value * weight)
                .collect()
        };
        let symmetric = problem
            .degrees_of_freedom()
            .is_none()
            .then(|| problem.delassus().symmetric_part());
        let apply = |vector: &[f64]| {
            let load = weighted(vector);
            weighted(
                &symmetric
                    .as_ref()
                    .map_or_else(|| problem.response(&load), |matrix| matrix.times(&load)),
            )
        };
        let (rows, estimated) = (problem.rows(), problem.rows() > LARGEST_EXACT);
        let steps = (LANCZOS_WORK / rows.max(1)).clamp(LANCZOS_STEPS[0], LANCZOS_STEPS[1]);
        let lines = if estimated {
            lanczos(rows, steps, apply)
        } else {
            exact(rows, apply)
        }?;
        let (smallest, largest) = lines
            .iter()
            .fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), line| {
                (low.min(line.0), high.max(line.0))
            });
        let size = max_abs(&[smallest, largest]);
        // Files with few digits scatter their zero eigenvalues to both sides.
        let scatter = Some(-2.0 * smallest / size)
            .filter(|&share| share <= WIDEST_SCATTER)
            .unwrap_or(0.0);
        // Near the end of a spectrum, k steps separate eigenvalues that are about 1/k² apart.
        let resolution = if estimated {
            1.6 / (steps * steps) as f64
        } else {
            ROUNDING
        }
        .max(scatter);
        let zero = resolution * size;
        let positive = lines
            .iter()
            .filter(|&&(value, count)| value > zero && count > 0.01)
            .map(|line| line.0);
        Some(Self {
            largest,
            smallest,
            resolution,
            condition: largest / positive.fold(f64::NAN, f64::min),
            redundant_rows: lines
                .iter()
                .filter(|line| line.0.abs() <= zero)
                .map(|line| line.1)
                .sum::<f64>()
                .round() as usize,
            indefinite: smallest < -zero,
            estimated,
        })
    }
}

fn is_tame(matrix: &DMatrix<f64>) -> bool {
    !matrix.is_empty() && matrix.iter().all(|value| value.abs() < 1e100)
}

/// Each eigenvalue, with a count of one.
fn exact(rows: usize, apply: impl Fn(&[f64]) -> Vec<f64>) -> Option<Vec<(f64, f64)>> {
    let unit = |column: usize| {
        (0..rows)
            .map(|row| f64::from(row == column))
            .collect::<Vec<_>>()
    };
    let matrix = DMatrix::from_iterator(
        rows,
        rows,
        (0..rows).flat_map(|column| apply(&unit(column))),
    );
    is_tame(&matrix).then(|| {
        ((matrix.transpose() + &matrix) * 0.5)
            .symmetric_eigenvalues()
            .iter()
            .map(|&value| (value, 1.0))
            .collect()
    })
}

/// Stochastic Lanczos quadrature: each Ritz value, with the number of eigenvalues that it stands for.
fn lanczos(
    rows: usize,
    steps: usize,
    apply: impl Fn(&[f64]) -> Vec<f64>,
) -> Option<Vec<(f64, f64)>> {
    let (mut generator, entry) = (
        rand_pcg::Pcg64Mcg::seed_from_u64(0),
        (rows as f64).sqrt().recip(),
    );
    let mut current: Vec<f64> = (0..rows)
        .map(|_| if generator.random() { entry } else { -entry })
        .collect();
    let (mut earlier, mut coupling, mut tridiagonal) =
        (vec![0.0; rows], 0.0, DMatrix::zeros(steps, steps));
    for step in 0..steps {
        let mut next = apply(&current);
        let diagonal = inner(&next, &current);
        next.iter_mut()
            .zip(current.iter().zip(&earlier))
            .for_each(|(next, (now, before))| *next -= diagonal * now + coupling * before);
        (tridiagonal[(step, step)], coupling) = (diagonal, norm(&next));
        if step + 1 == steps || coupling <= ROUNDING * diagonal.abs() {
            tridiagonal.resize_mut(step + 1, step + 1, 0.0);
            break;
        }
        (tridiagonal[(step + 1, step)], tridiagonal[(step, step + 1)]) = (coupling, coupling);
        earlier = std::mem::replace(
            &mut current,
            next.into_iter().map(|value| value / coupling).collect(),
        );
    }
    let eigen = is_tame(&tridiagonal).then(|| tridiagonal.symmetric_eigen())?;
    Some(
        eigen
            .eigenvalues
            .iter()
            .zip(eigen.eigenvectors.row(0))
            .map(|(&value, first)| (value, rows as f64 * first * first))
            .collect(),
    )
}

/// Whether M's symmetric part has a Cholesky factor; `None` for an assembled problem.
pub(crate) fn has_definite_mass(problem: &Problem) -> Option<bool> {
    // Rigid bodies are recognised only if theirs has.
    if problem.rigid_system().is_some() {
        return Some(true);
    }
    is_positive_definite(&problem.global_system()?.mass.symmetric_part())
}
