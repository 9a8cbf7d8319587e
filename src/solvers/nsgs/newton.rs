//! Semismooth Newton on one block: γ ← γ − F′(γ)⁻¹F(γ), for an F whose roots obey the block's law.
//!
//! F′ comes from evaluating F on dual numbers.

use super::local_problem::{LocalBlock, LocalProblem};
use crate::kernels::matrix3x3::inverse_times;
use crate::problems::BlockLaw;
use crate::problems::real::{Real, dot, sub, tangential_norm};
use crate::solvers::dual::Dual;

/// Newton's method is given up after this many steps. The number is empirical.
const MOST_STEPS: usize = 12;
/// The start is accepted as it is when ‖F‖ ≤ ROOT_TOLERANCE·‖(γ, q)‖: a few roundings.
const ROOT_TOLERANCE: f64 = 4.0 * f64::EPSILON;
/// After a step, this much is enough. The next sweep starts from it, so no accuracy is lost for
/// good.
const STEP_TOLERANCE: f64 = 1e-12;
/// A ρ from this size on comes from a row of W that is all but zero, and 1 takes its place.
const LARGEST_RHO: f64 = 1e8;

/// The function of Alart & Curnier (1991), which is zero exactly where Coulomb's law holds:
///
/// ```text
/// F_n = γ_n − p,     F_T = γ_T − Π_{disc(μp)}(γ_T − ρ_T u_T),     p = max(0, γ_n − ρ_n u_n).
/// ```
#[derive(Clone, Copy)]
pub(in crate::solvers) struct AlartCurnier {
    pub mu: f64,
    /// ρ_n > 0, which turns a velocity into an impulse.
    pub normal_rho: f64,
    /// ρ_T > 0.
    pub tangent_rho: f64,
}

impl AlartCurnier {
    /// With each ρ the inverse of W's mean diagonal entry in its rows.
    #[inline(always)]
    fn of(block: &LocalBlock) -> Self {
        let matrix = &block.matrix;
        let usable = |rho: f64| {
            if rho > 0.0 && rho < LARGEST_RHO {
                rho
            } else {
                1.0
            }
        };
        Self {
            mu: block.mu,
            normal_rho: usable(1.0 / matrix[0][0]),
            tangent_rho: usable(2.0 / (matrix[1][1] + matrix[2][2])),
        }
    }

    /// F(γ, u).
    #[inline(always)]
    pub fn at<R: Real>(self, impulse: [R; 3], velocity: [R; 3]) -> [R; 3] {
        let constant = |value: f64| impulse[0].constant(value);
        let step = [
            velocity[0] * constant(self.normal_rho),
            velocity[1] * constant(self.tangent_rho),
            velocity[2] * constant(self.tangent_rho),
        ];
        let trial = sub(impulse, step);
        let pressure = trial[0].positive_part();
        let radius = pressure * constant(self.mu);
        let friction = tangential_norm(trial);
        let shrink = R::pick(radius.below(friction), radius / friction, constant(1.0));
        sub(impulse, [pressure, shrink * trial[1], shrink * trial[2]])
    }
}

/// The F whose root is sought.
#[derive(Clone, Copy)]
enum LocalEquation<'a> {
    AlartCurnier(AlartCurnier),
    NaturalMap { law: BlockLaw<'a>, mu: f64 },
}

impl LocalEquation<'_> {
    #[inline(always)]
    fn at<R: Real>(self, impulse: [R; 3], velocity: [R; 3]) -> [R; 3] {
        match self {
            Self::AlartCurnier(function) => function.at(impulse, velocity),
            Self::NaturalMap { law, mu } => {
                let mu = impulse[0].constant(mu);
                law.natural_map(impulse, velocity, mu).error
            }
        }
    }
}

/// The local solution near `start`, if Newton's method finds it. The Coulomb cone uses Alart and
/// Curnier's function, and the other models the natural map.
#[inline]
pub(super) fn solve(local: &LocalProblem<'_>, start: [f64; 3]) -> Option<[f64; 3]> {
    let law = local.law;
    // Each call is compiled for its own equation.
    if law.is_coulomb() && law.pyramid().is_none() {
        let function = AlartCurnier::of(local.block);
        find_root(local, LocalEquation::AlartCurnier(function), start)
    } else {
        let mu = local.block.mu;
        find_root(local, LocalEquation::NaturalMap { law, mu }, start)
    }
}

#[inline(always)]
fn find_root(
    local: &LocalProblem<'_>,
    equation: LocalEquation<'_>,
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
