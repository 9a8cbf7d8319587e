//! A vector over a problem's rows, held as three numbers for each block.

use std::ops::{Add, Deref, DerefMut, Sub};

use nalgebra::Vector3;

/// One part for each block, ordered normal, tangent 1, tangent 2. Rows that a block lacks are zero.
#[derive(Clone, Debug)]
pub(crate) struct PaddedVector(Vec<Vector3<f64>>);

impl PaddedVector {
    pub fn zeros(blocks: usize) -> Self {
        Self(vec![Vector3::zeros(); blocks])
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
