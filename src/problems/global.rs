//! A problem given by sparse M and D, as files hold it: Mv = Dγ + k, u = Dᵀv + b.

use std::sync::Arc;

use nalgebra::DMatrix;

use super::SparseMatrix;
use super::factors::SparseLu;
use super::islands::components;
use crate::common::{Result, ensure, invalid};

/// Parts of M up to this many coupled rows are inverted; beyond it, the inverse would be too full.
const LARGEST_INVERTED_PART: usize = 48;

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

#[derive(Clone, Debug)]
pub(crate) enum InverseMass {
    Explicit(SparseMatrix),
    Factored(Arc<SparseLu>),
}

impl InverseMass {
    pub fn new(mass: &SparseMatrix) -> Result<Self> {
        let dofs = mass.rows();
        if let Some(row) = (0..dofs).find(|&row| mass.row(row).next().is_none()) {
            return Err(invalid!(
                "the mass matrix M is singular: its row {row} is zero"
            ));
        }
        let parts = components(dofs, mass.triplets().map(|(row, column, _)| (row, column)));
        if parts.iter().any(|part| part.len() > LARGEST_INVERTED_PART) {
            return Self::factor(mass);
        }
        let mut entries = Vec::with_capacity(mass.stored());
        for part in parts {
            let dense =
                DMatrix::from_fn(part.len(), part.len(), |i, j| mass.entry(part[i], part[j]));
            let inverse = dense
                .lu()
                .try_inverse()
                .filter(|inverse| inverse.iter().all(|value| value.is_finite()));
            let inverse = inverse
                .ok_or_else(|| invalid!("the mass matrix M is singular at its row {}", part[0]))?;
            for (i, &row) in part.iter().enumerate() {
                entries.extend(
                    part.iter()
                        .enumerate()
                        .map(|(j, &column)| (row, column, inverse[(i, j)])),
                );
            }
        }
        Ok(Self::Explicit(SparseMatrix::assemble(dofs, dofs, entries)))
    }

    fn factor(mass: &SparseMatrix) -> Result<Self> {
        // faer reports a zero pivot by a panic or by infinities, depending on its algorithm.
        let factors = std::panic::catch_unwind(|| SparseLu::of(mass))
            .ok()
            .flatten();
        let factors = factors
            .ok_or_else(|| invalid!("the mass matrix M is singular, or too large to factor"))?;
        let inverse = Self::Factored(Arc::new(factors));
        let probe = inverse.times(vec![1.0; mass.rows()]);
        ensure!(
            probe.iter().all(|value| value.is_finite()),
            "the mass matrix M is singular"
        );
        Ok(inverse)
    }

    /// M⁻¹x.
    pub fn times(&self, mut vector: Vec<f64>) -> Vec<f64> {
        match self {
            Self::Explicit(inverse) => inverse.times(&vector),
            Self::Factored(factors) => {
                factors.solve(&mut vector);
                vector
            }
        }
    }

    /// M⁻¹ times column `row` of D.
    fn response(&self, jacobian: &SparseMatrix, row: usize) -> Vec<f64> {
        let mut load = vec![0.0; jacobian.columns()];
        for (dof, value) in jacobian.row(row) {
            load[dof] = value;
        }
        self.times(load)
    }

    /// N = DᵀM⁻¹D.
    pub fn delassus(&self, jacobian: &SparseMatrix) -> SparseMatrix {
        let rows = jacobian.rows();
        match self {
            Self::Explicit(inverse) => jacobian.product(inverse).product(&jacobian.transposed()),
            Self::Factored(_) => {
                let entries = (0..rows).flat_map(|column| {
                    let values = jacobian
                        .times(&self.response(jacobian, column))
                        .into_iter()
                        .enumerate();
                    values
                        .filter(|&(_, value)| value != 0.0)
                        .map(move |(row, value)| (row, column, value))
                });
                SparseMatrix::assemble(rows, rows, entries)
            }
        }
    }

    /// The diagonal of N.
    pub fn delassus_diagonal(&self, jacobian: &SparseMatrix) -> Vec<f64> {
        let mut scattered = vec![0.0; jacobian.columns()];
        let mut entry = |row: usize| -> f64 {
            let Self::Explicit(inverse) = self else {
                let response = self.response(jacobian, row);
                return jacobian
                    .row(row)
                    .map(|(dof, value)| value * response[dof])
                    .sum();
            };
            jacobian
                .row(row)
                .for_each(|(dof, value)| scattered[dof] = value);
            let response = |dof: usize| -> f64 {
                inverse
                    .row(dof)
                    .map(|(other, value)| value * scattered[other])
                    .sum()
            };
            let entry = jacobian
                .row(row)
                .map(|(dof, value)| value * response(dof))
                .sum();
            jacobian.row(row).for_each(|(dof, _)| scattered[dof] = 0.0);
            entry
        };
        (0..jacobian.rows()).map(&mut entry).collect()
    }
}
