//! Semismooth Newton on one contact.

use super::contact::{LocalProblem, solve3};
use crate::problems::real::{Real, dot, sub, tangential_norm};
use crate::solvers::dual::Dual;

const MAX_STEPS: usize = 12;
/// A root is accepted when ‖F‖ ≤ ROOT_TOLERANCE·‖(γ, q)‖: a few roundings.
const ROOT_TOLERANCE: f64 = 4.0 * f64::EPSILON;
/// After a step, this much is enough. The next sweep starts from it, so no accuracy is lost for good.
const STEP_TOLERANCE: f64 = 1e-12;

/// The function of Alart & Curnier (1991), zero exactly at the solutions of Coulomb's law:
///
///   F_n = γ_n − p with p = max(0, γ_n − ρ_n u_n),   F_T = γ_T − Π_{disc(μp)}(γ_T − ρ_T u_T).
#[inline(always)]
pub(in crate::solvers) fn alart_curnier<R: Real>(
    impulse: [R; 3],
    velocity: [R; 3],
    mu: f64,
    [normal_rho, tangent_rho]: [f64; 2],
) -> [R; 3] {
    let constant = |value: f64| impulse[0].constant(value);
    let step = [
        velocity[0] * constant(normal_rho),
        velocity[1] * constant(tangent_rho),
        velocity[2] * constant(tangent_rho),
    ];
    let trial = sub(impulse, step);
    let pressure = trial[0].positive_part();
    let (radius, slip) = (pressure * constant(mu), tangential_norm(trial));
    let shrink = R::pick(radius.below(slip), radius / slip, constant(1.0));
    sub(impulse, [pressure, shrink * trial[1], shrink * trial[2]])
}

/// The local solution near `start`, if Newton's method finds it. The Coulomb cone uses Alart and
/// Curnier's function, and the other models the natural map.
#[inline]
pub(super) fn solve(local: &LocalProblem<'_>, start: [f64; 3]) -> Option<[f64; 3]> {
    let (matrix, mu) = (&local.contact.matrix, local.contact.mu);
    if local.law.coulomb && local.law.pyramid.is_none() {
        let rho = [1.0 / matrix[0][0], 2.0 / (matrix[1][1] + matrix[2][2])];
        let rho = rho.map(|rho| if rho > 0.0 && rho < 1e8 { rho } else { 1.0 });
        let value = |impulse, velocity| alart_curnier(impulse, velocity, mu, rho);
        find_root(local, start, value, |impulse, velocity| {
            alart_curnier(impulse, velocity, mu, rho)
        })
    } else {
        let value = |impulse, velocity| local.law.natural_map(impulse, velocity, mu).0;
        find_root(local, start, value, |impulse, velocity| {
            local.law.natural_map(impulse, velocity, Dual::fixed(mu)).0
        })
    }
}

#[inline(always)]
fn find_root(
    local: &LocalProblem<'_>,
    mut impulse: [f64; 3],
    value: impl Fn([f64; 3], [f64; 3]) -> [f64; 3],
    linearised: impl Fn([Dual; 3], [Dual; 3]) -> [Dual; 3],
) -> Option<[f64; 3]> {
    let load = dot(local.free_velocity, local.free_velocity);
    let is_root = |error: [f64; 3], impulse: [f64; 3], tolerance: f64| -> bool {
        // The bound keeps a runaway impulse from excusing its own error.
        dot(error, error) <= tolerance * tolerance * (load + dot(impulse, impulse).min(1e8 * load))
    };
    let mut velocity = local.velocity_at(impulse);
    for _ in 0..MAX_STEPS {
        let function = linearised(
            Dual::vector(impulse, Dual::IDENTITY),
            Dual::vector(velocity, local.contact.matrix),
        );
        let error = function.map(|entry| entry.value);
        if is_root(error, impulse, ROOT_TOLERANCE) {
            return Some(impulse);
        }
        impulse = sub(impulse, solve3(function.map(|entry| entry.slope), error));
        velocity = local.velocity_at(impulse);
        if is_root(value(impulse, velocity), impulse, STEP_TOLERANCE) {
            return Some(impulse);
        }
    }
    None
}
