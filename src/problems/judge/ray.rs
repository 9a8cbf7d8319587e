//! Checks a solver's claim that the impulses can grow for ever along a direction d ∈ K.
//!
//! Every solution has dᵀu ≥ 0: under the relaxed law because u ∈ K*, and under Coulomb's if d has no
//! tangential part, because u_n ≥ 0. But dᵀu = (Nᵀd)ᵀγ + rᵀd. So if rᵀd < 0 and Nᵀd is in the polar of K,
//! no solution exists (Farkas' lemma).
//!
//! In floating point Nᵀd has an excess e = Π_K(Nᵀd), and the same argument shows only that every solution has
//! ‖γ‖ ≥ −rᵀd/‖e‖. A small ‖e‖/‖d‖ is not enough: where N is singular, d can be swollen by a part that adds
//! nothing to e or rᵀd. Norms are those of energy, with the weights √m_i on impulses and 1/√m_i on velocities.

use super::Judge;
use crate::problems::block::{padded, store_unpadded};
use crate::problems::real::{dot, inner, max_abs, norm, scale, unit_scale};

/// A product with N counts as zero below this share of its terms, which is what rounding leaves of one.
/// A problem whose condition number is under 10¹⁴ therefore never passes for singular.
const ROUNDING: f64 = 32.0 * f64::EPSILON;
/// rᵀd must be negative by this share of ‖r‖‖d‖, far above rounding.
const LEAST_DESCENT: f64 = 1e-9;
/// A direction must rule out solutions of up to this many times the load. The judge's rounding floor leaves
/// larger ones under three digits.
const LARGEST_SOLUTION: f64 = 1e13;

/// What a direction proves, to within the rounding of N.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum RayProof {
    Nothing,
    /// ½γᵀNγ + rᵀγ falls without bound along it. A solution may still exist.
    Unbounded,
    NoSolution,
}

impl Judge<'_> {
    /// What this direction proves once it is moved into the friction sets.
    pub(crate) fn ray_proof(&self, direction: &[f64]) -> RayProof {
        if direction.len() != self.problem.rows() || !max_abs(direction).is_finite() {
            return RayProof::Nothing;
        }
        if self.rules_out_solutions(&self.admissible_direction(direction, true)) {
            RayProof::NoSolution
        } else if self.is_unbounded_along(&self.admissible_direction(direction, false)) {
            RayProof::Unbounded
        } else {
            RayProof::Nothing
        }
    }

    /// The nearest direction in K, at a size near 1. `for_farkas` also drops its friction under Coulomb's law.
    fn admissible_direction(&self, direction: &[f64], for_farkas: bool) -> Vec<f64> {
        let unit = unit_scale(max_abs(direction));
        let mut admissible = direction.to_vec();
        for (index, &block) in self.problem.blocks().iter().enumerate() {
            let rows = &mut admissible[self.problem.block_rows(index)];
            let law = self.friction.law_of(block);
            if for_farkas && law.coulomb {
                rows[1..].fill(0.0);
            }
            store_unpadded(
                law.project(scale(unit, padded(rows)), block.friction())
                    .point,
                rows,
            );
        }
        admissible
    }

    /// Whether rᵀd < 0 and Π_K(Nᵀd) = 0.
    fn rules_out_solutions(&self, direction: &[f64]) -> bool {
        let response = self.problem.transposed_response(direction);
        let mut excess_square = 0.0;
        for (index, &block) in self.problem.blocks().iter().enumerate() {
            let part = padded(&response[self.problem.block_rows(index)]);
            let excess = self
                .friction
                .law_of(block)
                .project(part, block.friction())
                .point;
            excess_square += dot(excess, excess) / self.problem.block_scales()[index];
        }
        let excess = excess_square.sqrt();
        let size = self.diagonal_energy(direction).sqrt();
        let descent = self.descent(direction);
        let descends = descent > LEAST_DESCENT * size;
        let excess_is_rounding = excess <= ROUNDING * size;
        // Any solution is at least descent/excess times the load.
        let rules_out_large_solutions = descent >= LARGEST_SOLUTION * excess;
        descends && excess_is_rounding && rules_out_large_solutions
    }

    /// Whether dᵀNd < 0, or dᵀNd = 0 and rᵀd < 0.
    fn is_unbounded_along(&self, direction: &[f64]) -> bool {
        let curvature = inner(direction, &self.problem.response(direction));
        let energy = self.diagonal_energy(direction);
        if curvature.abs() > ROUNDING * energy {
            return curvature < 0.0;
        }
        // With a curvature c that rounding may hide, the objective would turn at (rᵀd)²/2c below zero.
        let hidden_curvature = curvature.max(0.0) + f64::EPSILON * energy;
        self.descent(direction) > (LARGEST_SOLUTION * hidden_curvature).sqrt()
    }

    /// −rᵀd/‖r‖, with r on the rows that d loads. It is at most ‖d‖, and 0 if they have no load.
    fn descent(&self, direction: &[f64]) -> f64 {
        let free_velocities = self.problem.free_velocities();
        let mut loads = Vec::new();
        for (index, block_scale) in self.problem.block_scales().iter().enumerate() {
            for row in self
                .problem
                .block_rows(index)
                .filter(|&row| direction[row] != 0.0)
            {
                loads.push(free_velocities[row] / block_scale.sqrt());
            }
        }
        let load = norm(&loads);
        if load > 0.0 {
            -inner(direction, free_velocities) / load
        } else {
            0.0
        }
    }

    /// Σ m_i‖d_i‖², the size of the terms of dᵀNd.
    fn diagonal_energy(&self, direction: &[f64]) -> f64 {
        let mut energy = 0.0;
        for (index, block_scale) in self.problem.block_scales().iter().enumerate() {
            let part = padded(&direction[self.problem.block_rows(index)]);
            energy += block_scale * dot(part, part);
        }
        energy
    }
}
