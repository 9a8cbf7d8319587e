//! Checks a solver's claim that the impulses can grow for ever along a direction d ∈ K.
//!
//! Every solution has dᵀu ≥ 0: under the relaxed law because u ∈ K*, and under Coulomb's if d has
//! no tangential part, because u_n ≥ 0. But dᵀu = (Nᵀd)ᵀγ + rᵀd. So if rᵀd < 0 and Nᵀd is in the
//! polar of K, no solution exists (Farkas' lemma).
//!
//! In floating point Nᵀd has an excess e = Π_K(Nᵀd), and the same argument shows only that every
//! solution has ‖γ‖ ≥ −rᵀd/‖e‖. A small ‖e‖/‖d‖ is not enough: where N is singular, d can be
//! swollen by a part that adds nothing to e or rᵀd. Norms are those of energy, with the weights
//! √m_i on impulses and 1/√m_i on velocities.
//!
//! On a bounded row, d may point only to a side that has no bound, and all of Nᵀd counts as excess.

use crate::problems::slices::{inner, max_abs, norm, unit_scale};
use crate::problems::{Block, BlockPart, Laws, Problem};

/// A product with N counts as zero below this share of its terms, which is what rounding leaves of
/// one. A problem whose condition number is under 10¹⁴ therefore never passes for singular.
const ROUNDING: f64 = 32.0 * f64::EPSILON;
/// rᵀd must be negative by this share of ‖r‖‖d‖, far above rounding.
const LEAST_DESCENT: f64 = 1e-9;
/// A direction must rule out solutions of up to this many times the load. The judge's rounding
/// floor leaves larger ones under three digits.
const LARGEST_SOLUTION: f64 = 1e13;

/// What a direction proves, to within the rounding of N, from the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum RayProof {
    Nothing,
    /// ½γᵀNγ + rᵀγ falls without bound along it. A solution may still exist.
    Unbounded,
    NoSolution,
}

/// What this direction proves once it is moved into the friction sets.
pub(super) fn proof(problem: &Problem, laws: &Laws, direction: &[f64]) -> RayProof {
    let size = max_abs(direction);
    if direction.len() != problem.rows() || !size.is_finite() {
        return RayProof::Nothing;
    }
    let unit = unit_scale(size);
    let direction: Vec<f64> = direction.iter().map(|value| unit * value).collect();

    let for_farkas = without_coulomb_friction(problem, laws, &direction);
    if rules_out_solutions(problem, laws, &admissible(problem, laws, for_farkas)) {
        return RayProof::NoSolution;
    }
    if is_unbounded_along(problem, &admissible(problem, laws, direction)) {
        return RayProof::Unbounded;
    }
    RayProof::Nothing
}

/// The nearest direction in which the impulses can grow for ever.
fn admissible(problem: &Problem, laws: &Laws, mut direction: Vec<f64>) -> Vec<f64> {
    for part in problem.block_parts() {
        let rows = &mut direction[part.rows.clone()];
        if part.block == Block::Bounded {
            rows[0] = part.bounds().recession_cone().nearest(rows[0]);
        } else {
            laws.constraint(&part).project(rows);
        }
    }
    direction
}

/// The direction with no tangential part at the contacts that are under Coulomb's law.
fn without_coulomb_friction(problem: &Problem, laws: &Laws, direction: &[f64]) -> Vec<f64> {
    let mut direction = direction.to_vec();
    for part in problem.block_parts() {
        if laws.constraint(&part).is_coulomb() {
            direction[part.rows][1..].fill(0.0);
        }
    }
    direction
}

/// Whether rᵀd < 0 and Π_K(Nᵀd) = 0.
fn rules_out_solutions(problem: &Problem, laws: &Laws, direction: &[f64]) -> bool {
    let mut excess = problem.transposed_response(direction);
    for part in problem.block_parts() {
        if part.block != Block::Bounded {
            laws.constraint(&part).project(&mut excess[part.rows]);
        }
    }
    for (value, scale) in excess.iter_mut().zip(problem.row_scales()) {
        *value /= scale.sqrt();
    }
    let excess = norm(&excess);
    let size = diagonal_energy(problem, direction).sqrt();
    let descent = descent(problem, direction);

    let descends = descent > LEAST_DESCENT * size;
    let excess_is_rounding = excess <= ROUNDING * size;
    // Any solution is at least descent/excess times the load.
    let rules_out_large_solutions = descent >= LARGEST_SOLUTION * excess;
    descends && excess_is_rounding && rules_out_large_solutions
}

/// Whether dᵀNd < 0, or dᵀNd = 0 and rᵀd < 0.
fn is_unbounded_along(problem: &Problem, direction: &[f64]) -> bool {
    let curvature = inner(direction, &problem.response(direction));
    let energy = diagonal_energy(problem, direction);
    if curvature.abs() > ROUNDING * energy {
        return curvature < 0.0;
    }
    // The slope is rᵀd only along a line from γ = 0, which a bound may forbid.
    let excludes_zero =
        |part: BlockPart<'_>| part.block == Block::Bounded && part.bounds().nearest(0.0) != 0.0;
    if problem.block_parts().any(excludes_zero) {
        return false;
    }
    // With a curvature c that rounding may hide, the objective would turn at (rᵀd)²/2c below zero.
    let hidden_curvature = curvature.max(0.0) + f64::EPSILON * energy;
    descent(problem, direction) > (LARGEST_SOLUTION * hidden_curvature).sqrt()
}

/// −rᵀd/‖r‖, with r on the rows that d loads. It is at most ‖d‖, and 0 if they have no load.
fn descent(problem: &Problem, direction: &[f64]) -> f64 {
    let free_velocities = problem.free_velocities();
    let mut loads = Vec::new();
    for (row, scale) in problem.row_scales().into_iter().enumerate() {
        if direction[row] != 0.0 {
            loads.push(free_velocities[row] / scale.sqrt());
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
fn diagonal_energy(problem: &Problem, direction: &[f64]) -> f64 {
    let mut energy = 0.0;
    for (value, scale) in direction.iter().zip(problem.row_scales()) {
        energy += scale * value * value;
    }
    energy
}
