//! A problem given by sparse M and D, as files hold it: Mv = Dγ + k, u = Dᵀv + b.

use nalgebra::DMatrix;

use super::cholesky::SparseCholesky;
use super::factors::{SparseLu, as_column};
use super::mass_factors::MassFactors;
use crate::common::{Interruption, Result, ensure, invalid};
use crate::problems::SparseMatrix;

/// Parts of M up to this many coupled rows are inverted; beyond it, the inverse would be too full.
const LARGEST_INVERTED_PART: usize = 48;
/// M counts as symmetric up to this ‖M − Mᵀ‖/‖M‖, which is a few roundings.
pub(crate) const LARGEST_MASS_ASYMMETRY: f64 = 1e-14;

/// M, D, k and b.
#[derive(Clone, Debug)]
pub(crate) struct GlobalSystem {
    /// M.
    pub mass: SparseMatrix,
    /// Dᵀ: one row for each row of the problem.
    pub jacobian: SparseMatrix,
    /// k.
    pub momentum: Vec<f64>,
    /// b.
    pub bias: Vec<f64>,
}

/// M⁻¹.
#[derive(Debug)]
pub(super) enum InverseMass {
    /// The inverse itself, where M is made of small parts such as bodies.
    Explicit(SparseMatrix),
    /// The factors of M, where it couples many degrees of freedom as finite elements do.
    Factored(MassFactors),
}

impl InverseMass {
    /// Fails if M is singular.
    pub fn new(mass: &SparseMatrix, parts: &[Vec<usize>], asymmetry: f64) -> Result<Self> {
        for row in 0..mass.rows() {
            ensure!(
                mass.row(row).next().is_some(),
                "the mass matrix M is singular: its row {row} is zero"
            );
        }
        if parts.iter().any(|part| part.len() > LARGEST_INVERTED_PART) {
            Self::factor(mass, asymmetry)
        } else {
            Self::invert_parts(mass, parts)
        }
    }

    fn invert_parts(mass: &SparseMatrix, parts: &[Vec<usize>]) -> Result<Self> {
        let mut entries = Vec::with_capacity(mass.stored());
        for part in parts {
            // A diagonal M is the usual one, and is spared a dense matrix for each entry.
            if let [dof] = part[..]
                && let inverse = 1.0 / mass.entry(dof, dof)
                && inverse.is_finite()
            {
                entries.push((dof, dof, inverse));
                continue;
            }
            let size = part.len();
            let dense = DMatrix::from_fn(size, size, |i, j| mass.entry(part[i], part[j]));
            let inverse = finite_inverse(dense)
                .ok_or_else(|| invalid!("the mass matrix M is singular at its row {}", part[0]))?;
            for (i, &row) in part.iter().enumerate() {
                for (j, &column) in part.iter().enumerate() {
                    entries.push((row, column, inverse[(i, j)]));
                }
            }
        }
        let inverse = SparseMatrix::assemble(mass.rows(), mass.rows(), entries);
        Ok(Self::Explicit(inverse))
    }

    fn factor(mass: &SparseMatrix, asymmetry: f64) -> Result<Self> {
        if asymmetry <= LARGEST_MASS_ASYMMETRY
            && let Ok(factor) = SparseCholesky::of(mass)
        {
            return Ok(Self::Factored(MassFactors::Cholesky(Box::new(factor))));
        }
        // faer reports a zero pivot by a panic or by infinities, depending on its algorithm.
        let Ok(Some(factors)) = std::panic::catch_unwind(|| SparseLu::of(mass)) else {
            return Err(invalid!(
                "the mass matrix M is singular, or too large to factor"
            ));
        };
        let mut probe = vec![1.0; mass.rows()];
        factors.solve(as_column(&mut probe));
        ensure!(
            probe.iter().all(|value| value.is_finite()),
            "the mass matrix M is singular"
        );
        Ok(Self::Factored(MassFactors::Lu(factors)))
    }

    /// out ← M⁻¹x.
    pub fn apply(&self, out: &mut [f64], x: &[f64]) {
        match self {
            Self::Explicit(inverse) => inverse.apply(out, x),
            Self::Factored(factors) => {
                out.copy_from_slice(x);
                factors.solve(as_column(out));
            }
        }
    }

    /// M⁻¹x.
    pub fn times(&self, x: &[f64]) -> Vec<f64> {
        let mut product = vec![0.0; x.len()];
        self.apply(&mut product, x);
        product
    }

    /// N = DᵀM⁻¹D; `None` if it is interrupted.
    pub fn delassus(
        &self,
        jacobian: &SparseMatrix,
        interruption: Interruption<'_>,
    ) -> Option<SparseMatrix> {
        match self {
            Self::Explicit(inverse) => {
                Some(jacobian.product(inverse).product(&jacobian.transposed()))
            }
            Self::Factored(factors) => factors.delassus(jacobian, interruption),
        }
    }

    /// The diagonal of N: dᵀM⁻¹d for each column d of D.
    pub fn delassus_diagonal(&self, jacobian: &SparseMatrix) -> Vec<f64> {
        match self {
            Self::Explicit(inverse) => diagonal_from_inverse(inverse, jacobian),
            Self::Factored(factors) => factors.delassus_diagonal(jacobian),
        }
    }
}

fn finite_inverse(matrix: DMatrix<f64>) -> Option<DMatrix<f64>> {
    let inverse = matrix.lu().try_inverse()?;
    let is_finite = inverse.iter().all(|value| value.is_finite());
    is_finite.then_some(inverse)
}

/// Touches only the degrees of freedom that each row loads, so it takes no longer than reading D.
fn diagonal_from_inverse(inverse: &SparseMatrix, jacobian: &SparseMatrix) -> Vec<f64> {
    let mut diagonal = Vec::with_capacity(jacobian.rows());
    let mut direction = vec![0.0; jacobian.columns()];
    for row in 0..jacobian.rows() {
        for (dof, value) in jacobian.row(row) {
            direction[dof] = value;
        }
        let mut entry = 0.0;
        for (dof, value) in jacobian.row(row) {
            entry += value * inverse.row_times(dof, &direction);
        }
        diagonal.push(entry);
        for (dof, _) in jacobian.row(row) {
            direction[dof] = 0.0;
        }
    }
    diagonal
}
