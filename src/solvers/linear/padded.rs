//! A vector over a problem's rows, held as three numbers for each group of rows.

use std::ops::{Add, Deref, DerefMut, Sub};

use nalgebra::Vector3;

use crate::problems::BlockVector;
use crate::problems::block::padded;
use crate::problems::operator::{GROUP_ROWS, RowGroups};

/// One part for each group, where part i holds the first rows of block i. Rows that a group lacks
/// are zero.
#[derive(Clone, Debug)]
pub(crate) struct PaddedVector(Vec<Vector3<f64>>);

impl PaddedVector {
    pub fn zeros(groups: usize) -> Self {
        Self(vec![Vector3::zeros(); groups])
    }

    /// From a vector in the problem's row order.
    pub(super) fn from_rows(groups: &RowGroups, rows: &[f64]) -> Self {
        let parts = groups.iter().map(|group| padded(&rows[group.rows]));
        parts.map(Vector3::from).collect()
    }

    /// The first `length` rows of these groups, one after another.
    pub(super) fn rows(&self, groups: impl Iterator<Item = usize>, length: usize) -> BlockVector {
        let entries = groups.flat_map(|group| self[group].iter().copied());
        entries.take(length).collect()
    }

    /// The inverse of [`Self::rows`].
    pub(super) fn set_rows(&mut self, groups: impl Iterator<Item = usize>, rows: &[f64]) {
        for (group, part) in groups.zip(rows.chunks(GROUP_ROWS)) {
            self[group] = padded(part).into();
        }
    }

    /// The product entry by entry.
    pub fn component_mul(&self, other: &Self) -> Self {
        let pairs = self.iter().zip(&other.0);
        pairs.map(|(a, b)| a.component_mul(b)).collect()
    }

    /// The Euclidean norm.
    pub fn norm(&self) -> f64 {
        let squared_norm: f64 = self.iter().map(Vector3::norm_squared).sum();
        squared_norm.sqrt()
    }

    pub fn dot(&self, other: &Self) -> f64 {
        self.iter().zip(&other.0).map(|(a, b)| a.dot(b)).sum()
    }

    /// self + factor·other.
    pub fn plus_scaled(&self, factor: f64, other: &Self) -> Self {
        let pairs = self.iter().zip(&other.0);
        pairs.map(|(a, b)| a + b * factor).collect()
    }
}

impl Add for &PaddedVector {
    type Output = PaddedVector;

    fn add(self, other: Self) -> PaddedVector {
        self.iter().zip(&other.0).map(|(a, b)| a + b).collect()
    }
}

impl Sub for &PaddedVector {
    type Output = PaddedVector;

    fn sub(self, other: Self) -> PaddedVector {
        self.iter().zip(&other.0).map(|(a, b)| a - b).collect()
    }
}

impl Deref for PaddedVector {
    type Target = [Vector3<f64>];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for PaddedVector {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl FromIterator<Vector3<f64>> for PaddedVector {
    fn from_iter<Parts: IntoIterator<Item = Vector3<f64>>>(parts: Parts) -> Self {
        Self(parts.into_iter().collect())
    }
}
