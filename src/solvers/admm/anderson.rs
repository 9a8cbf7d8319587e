//! Anderson's (1965) acceleration of a fixed-point iteration v ← T(v), in the form of Walker & Ni
//! (2011).
//!
//! With the steps f = T(v) − v, and Δ for the difference between consecutive iterations,
//!
//!   v⁺ = T(v) − Σ θ_j ΔT_j,   where θ minimises ‖f − Σ θ_j Δf_j‖² + λ‖θ‖².
//!
//! That is the combination of the remembered images whose step is shortest.

use std::collections::VecDeque;

use nalgebra::{DMatrix, DVector};

use crate::solvers::linear::PaddedVector;

/// An extrapolation is undone if the step after it is this many times the one before. Empirical.
const MOST_STEP_GROWTH: f64 = 2.0;
/// λ holds this share of Σ‖Δf_j‖², since the Δf_j are nearly dependent.
const DAMPING_BY_DIFFERENCES: f64 = 1e-10;
/// λ holds this share of ‖f‖² too, which bounds θ where the steps hardly change.
const DAMPING_BY_STEP: f64 = 1e-9;

/// T(v) and T(v) − v, or the difference of two such pairs.
pub(super) struct MapSample {
    pub image: PaddedVector,
    pub step: PaddedVector,
}

pub(super) struct Anderson {
    /// The most differences that are kept. With 0, the iteration is the plain one.
    memory: usize,
    previous: Option<MapSample>,
    /// ΔT_j and Δf_j, oldest first.
    differences: VecDeque<MapSample>,
    /// Δf_i·Δf_j.
    gram: DMatrix<f64>,
}

impl Anderson {
    pub fn new(memory: usize) -> Self {
        Self {
            memory,
            previous: None,
            differences: VecDeque::new(),
            gram: DMatrix::zeros(0, 0),
        }
    }

    /// Starts afresh, as it must when T changes.
    pub fn forget(&mut self) {
        *self = Self::new(self.memory);
    }

    /// v⁺, given what T made of the last v.
    pub fn next_iterate(&mut self, sample: MapSample) -> PaddedVector {
        if self.memory == 0 {
            return sample.image;
        }
        if let Some(previous) = self.previous.take() {
            let has_extrapolated = !self.differences.is_empty();
            if has_extrapolated && sample.step.norm() > MOST_STEP_GROWTH * previous.step.norm() {
                self.forget();
                return previous.image;
            }
            self.remember(MapSample {
                image: &sample.image - &previous.image,
                step: &sample.step - &previous.step,
            });
        }
        let mut next = sample.image.clone();
        for (difference, weight) in self.differences.iter().zip(&self.weights(&sample.step)) {
            next = next.plus_scaled(-weight, &difference.image);
        }
        self.previous = Some(sample);
        next
    }

    fn remember(&mut self, difference: MapSample) {
        if self.differences.len() == self.memory {
            self.differences.pop_front();
            self.gram = std::mem::take(&mut self.gram)
                .remove_row(0)
                .remove_column(0);
        }
        let newest = self.differences.len();
        self.differences.push_back(difference);
        self.gram.resize_mut(newest + 1, newest + 1, 0.0);
        for (index, other) in self.differences.iter().enumerate() {
            let product = other.step.dot(&self.differences[newest].step);
            self.gram[(index, newest)] = product;
            self.gram[(newest, index)] = product;
        }
    }

    /// θ, from the normal equations; zero if they cannot be solved.
    fn weights(&self, step: &PaddedVector) -> DVector<f64> {
        let count = self.differences.len();
        let damping = DAMPING_BY_DIFFERENCES * self.gram.trace() + DAMPING_BY_STEP * step.dot(step);
        let damped_gram = &self.gram + DMatrix::identity(count, count) * damping;
        let overlaps = DVector::from_fn(count, |j, _| self.differences[j].step.dot(step));
        match damped_gram.cholesky() {
            Some(factors) => factors.solve(&overlaps),
            None => DVector::zeros(count),
        }
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::Vector3;

    use super::*;

    fn sample(from: &PaddedVector, image: Vector3<f64>) -> MapSample {
        let image = PaddedVector::from_iter([image]);
        MapSample {
            step: &image - from,
            image,
        }
    }

    /// The distance to the fixed point (10, 5, 2) of a slow linear contraction.
    fn error_after(iterations: usize, memory: usize) -> f64 {
        let rates = Vector3::new(0.9, 0.8, 0.5);
        let mut anderson = Anderson::new(memory);
        let mut iterate = PaddedVector::zeros(1);
        for _ in 0..iterations {
            let image = rates.component_mul(&iterate[0]).add_scalar(1.0);
            iterate = anderson.next_iterate(sample(&iterate, image));
        }
        (iterate[0] - Vector3::new(10.0, 5.0, 2.0)).norm()
    }

    #[test]
    fn a_linear_map_in_three_unknowns_is_solved_soon_after_three_differences() {
        assert!(error_after(7, 3) < 1e-6, "{}", error_after(7, 3));
    }

    #[test]
    fn without_memory_the_iteration_is_the_plain_one() {
        let expected = Vector3::new(10.0 * 0.9_f64.powi(7), 5.0 * 0.8_f64.powi(7), 2.0 / 128.0);
        assert!((error_after(7, 0) - expected.norm()).abs() < 1e-12);
    }

    #[test]
    fn an_extrapolation_that_lengthens_the_step_is_undone() {
        let mut anderson = Anderson::new(3);
        let first = anderson.next_iterate(sample(&PaddedVector::zeros(1), Vector3::x()));
        let extrapolated = anderson.next_iterate(sample(&first, Vector3::x() * 1.5));
        assert!((extrapolated[0].x - 2.0).abs() < 1e-6);
        let undone = anderson.next_iterate(sample(&extrapolated, Vector3::x() * 9.0));
        assert_eq!(undone[0], Vector3::x() * 1.5);
    }
}
