//! The projection, slip and natural map of each kind of block, on vectors padded to three rows.

use super::cone::{self, Projection};
use super::pyramid::Pyramid;
use crate::problems::bounds::clamp;
use crate::problems::real::{Real, pick3, sub, tangential_norm};
use crate::problems::{Bounds, Law};

/// The set K and the velocity û of a block's law, K ∋ γ ⊥ û ∈ K*.
///
/// μ is an argument, so that one law serves a pack of blocks in SIMD lanes. On dual numbers the
/// same functions give their derivatives.
#[derive(Clone, Copy)]
pub(crate) enum BlockLaw<'a> {
    /// A 3D contact with ‖γ_T‖ ≤ μγ_n.
    Cone(Law),
    /// A 3D contact whose K has the edges (1, μd_j).
    Pyramid(Law, &'a Pyramid),
    /// A 2D contact with |γ_t| ≤ μγ_n: the cone's section by a plane.
    Wedge(Law),
    /// γ ≥ 0: the cone of μ = 0.
    Unilateral,
    /// Any γ, so that K* = {0}.
    Bilateral,
    /// K is an interval and no cone, so its bounds must be scaled with the impulse.
    Bounded(Bounds),
}

/// The natural map at one point.
#[derive(Clone, Copy)]
pub(crate) struct NaturalMap<R: Real> {
    /// F = x − Π_K(x − û), which is zero exactly where the law holds.
    pub error: [R; 3],
    /// Π_K(x − û).
    pub nearest: Projection<R>,
}

impl<'a> BlockLaw<'a> {
    /// Whether it is a contact under Coulomb's law, so that û differs from u.
    #[inline(always)]
    pub fn is_coulomb(self) -> bool {
        match self {
            Self::Cone(law) | Self::Pyramid(law, _) | Self::Wedge(law) => law == Law::Coulomb,
            Self::Unilateral | Self::Bilateral | Self::Bounded(_) => false,
        }
    }

    /// K, if it is a pyramid.
    #[inline(always)]
    pub fn pyramid(self) -> Option<&'a Pyramid> {
        match self {
            Self::Pyramid(_, pyramid) => Some(pyramid),
            Self::Cone(_)
            | Self::Wedge(_)
            | Self::Unilateral
            | Self::Bilateral
            | Self::Bounded(_) => None,
        }
    }

    /// The law of `factor`·γ, for a positive factor.
    #[inline(always)]
    pub fn scaled(self, factor: f64) -> Self {
        match self {
            Self::Bounded(bounds) => Self::Bounded(bounds.times(factor)),
            Self::Cone(_)
            | Self::Pyramid(..)
            | Self::Wedge(_)
            | Self::Unilateral
            | Self::Bilateral => self,
        }
    }

    /// Π_K(z).
    #[inline(always)]
    pub fn project<R: Real>(self, z: [R; 3], mu: R) -> Projection<R> {
        match self {
            Self::Cone(_) | Self::Wedge(_) | Self::Unilateral => cone::project(z, mu),
            Self::Pyramid(_, pyramid) => pyramid.project(z, mu),
            Self::Bilateral => Projection {
                point: z,
                inside: mu.true_mask(),
            },
            Self::Bounded(bounds) => {
                let lower = mu.constant(bounds.lower);
                let upper = mu.constant(bounds.upper);
                Projection {
                    point: [clamp(z[0], lower, upper), z[1], z[2]],
                    inside: R::both(lower.at_most(z[0]), z[0].at_most(upper)),
                }
            }
        }
    }

    /// The nearest point of a contact's section at the height where μγ_n is `size`.
    #[inline(always)]
    pub fn project_on_section<R: Real>(self, tangent: [R; 2], size: R) -> [R; 2] {
        match self.pyramid() {
            Some(pyramid) => pyramid.project_on_section(tangent, size),
            None => cone::project_on_section(tangent, size),
        }
    }

    /// The slip speed as the shape sees it: ‖u_T‖, or max_j(−d_j·u_T). A single row's is 0.
    #[inline(always)]
    pub fn slip_speed<R: Real>(self, velocity: [R; 3]) -> R {
        match self {
            Self::Cone(_)
            | Self::Wedge(_)
            | Self::Unilateral
            | Self::Bilateral
            | Self::Bounded(_) => tangential_norm(velocity),
            Self::Pyramid(_, pyramid) => pyramid.support([-velocity[1], -velocity[2]]),
        }
    }

    /// û: under Coulomb's law u + μ·slip·e_n, and otherwise u.
    #[inline(always)]
    pub fn modified<R: Real>(self, velocity: [R; 3], mu: R) -> [R; 3] {
        if !self.is_coulomb() {
            return velocity;
        }
        let normal = velocity[0] + mu * self.slip_speed(velocity);
        [normal, velocity[1], velocity[2]]
    }

    /// The natural map for an impulse x that is scaled to a velocity. Where x − û lies in K, the
    /// error is û itself, however large x is.
    #[inline(always)]
    pub fn natural_map<R: Real>(self, impulse: [R; 3], velocity: [R; 3], mu: R) -> NaturalMap<R> {
        let modified = self.modified(velocity, mu);
        let nearest = self.project(sub(impulse, modified), mu);
        let error = pick3(nearest.inside, modified, sub(impulse, nearest.point));
        NaturalMap { error, nearest }
    }
}
