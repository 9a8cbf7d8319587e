//! Semismooth Newton on one block: γ ← γ − F′(γ)⁻¹F(γ), for an F whose roots obey the block's law.
//!
//! F′ comes from evaluating F on dual numbers.

use super::local_problem::{LocalBlock, LocalProblem};
use crate::kernels::matrix3x3::inverse_times;
use crate::problems::BlockLaw;
use crate::problems::real::{dot, sub};
use crate::solvers::block_equation::{AlartCurnier, BlockEquation};
use crate::solvers::dual::Dual;

/// Newton's method is given up after this many steps. The number is empirical.
pub(super) const MOST_STEPS: usize = 12;
/// The start is accepted as it is when ‖F‖ ≤ ROOT_TOLERANCE·‖(γ, q)‖: a few roundings.
pub(super) const ROOT_TOLERANCE: f64 = 4.0 * f64::EPSILON;
/// After a step, this much is enough. The next sweep starts from it, so no accuracy is lost for
/// good.
pub(super) const STEP_TOLERANCE: f64 = 1e-12;
/// A ρ from this size on comes from a row of W that is all but zero, and 1 takes its place.
const LARGEST_RHO: f64 = 1e8;

/// Alart and Curnier's function, with each ρ the inverse of W's mean diagonal entry in its rows.
#[inline(always)]
fn alart_curnier_of<'a>(block: &LocalBlock, law: BlockLaw<'a>) -> AlartCurnier<'a> {
    let matrix = &block.matrix;
    let usable = |rho: f64| {
        if rho > 0.0 && rho < LARGEST_RHO {
            rho
        } else {
            1.0
        }
    };
    AlartCurnier {
        law,
        mu: block.mu,
        normal_rho: usable(1.0 / matrix[0][0]),
        tangent_rho: usable(2.0 / (matrix[1][1] + matrix[2][2])),
    }
}

/// The local solution near `start`, if Newton's method finds it.
#[inline]
pub(super) fn solve(local: &LocalProblem<'_>, start: [f64; 3]) -> Option<[f64; 3]> {
    // Each arm names its shape again, so that it is known where the method is compiled.
    match local.law {
        BlockLaw::Pyramid(law, pyramid) => {
            solve_under(BlockLaw::Pyramid(law, pyramid), local, start)
        }
        BlockLaw::Cone(law) | BlockLaw::Wedge(law) => {
            solve_under(BlockLaw::Cone(law), local, start)
        }
        BlockLaw::Unilateral | BlockLaw::Bilateral | BlockLaw::Bounded(_) => {
            let equation = BlockEquation::NaturalMap {
                law: local.law,
                mu: 0.0,
            };
            find_root(local, equation, start)
        }
    }
}

#[inline(always)]
fn solve_under(law: BlockLaw<'_>, local: &LocalProblem<'_>, start: [f64; 3]) -> Option<[f64; 3]> {
    if law.is_coulomb() {
        let function = alart_curnier_of(local.block, law);
        find_root(local, BlockEquation::AlartCurnier(function), start)
    } else {
        let mu = local.block.mu;
        find_root(local, BlockEquation::NaturalMap { law, mu }, start)
    }
}

#[inline(always)]
fn find_root(
    local: &LocalProblem<'_>,
    equation: BlockEquation<'_>,
    start: [f64; 3],
) -> Option<[f64; 3]> {
    let is_root = |error: [f64; 3], impulse: [f64; 3], tolerance: f64| {
        dot(error, error) <= tolerance * tolerance * local.squared_size(impulse)
    };
    let mut impulse = start;
    let mut velocity = local.velocity_at(impulse);
    for _ in 0..MOST_STEPS {
        // ∂γ/∂γ = I and ∂u/∂γ = W.
        let dual_impulse = Dual::vector(impulse, Dual::IDENTITY);
        let dual_velocity = Dual::vector(velocity, local.block.matrix);
        let linearised = equation.at(dual_impulse, dual_velocity);
        let error = linearised.map(|entry| entry.value);
        if is_root(error, impulse, ROOT_TOLERANCE) {
            return Some(impulse);
        }
        let jacobian = linearised.map(|entry| entry.slope);
        impulse = sub(impulse, inverse_times(jacobian, error));
        velocity = local.velocity_at(impulse);
        if is_root(equation.at(impulse, velocity), impulse, STEP_TOLERANCE) {
            return Some(impulse);
        }
    }
    None
}
