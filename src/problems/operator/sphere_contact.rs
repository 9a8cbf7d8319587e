//! The compact Jacobian of a contact whose lever arms lie along its normal.

use crate::problems::real::{Real, add, cross, dot, scale, sub};

/// A rigid body's velocity, or a momentum.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Twist<R> {
    pub linear: [R; 3],
    pub angular: [R; 3],
}

impl Twist<f64> {
    #[inline(always)]
    pub fn from_array([x, y, z, p, q, r]: [f64; 6]) -> Self {
        Self {
            linear: [x, y, z],
            angular: [p, q, r],
        }
    }

    #[inline(always)]
    pub fn to_array(self) -> [f64; 6] {
        let [x, y, z] = self.linear;
        let [p, q, r] = self.angular;
        [x, y, z, p, q, r]
    }
}

/// Eight numbers in place of two 6×3 blocks. The second tangent is normal × tangent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SphereContact<R> {
    /// Points from the first body to the second.
    pub normal: [R; 3],
    pub tangent: [R; 3],
    /// The distance from each body's centre to the contact point.
    pub radii: [R; 2],
}

impl<R: Real> SphereContact<R> {
    /// Dᵀv: the contact point's velocity v₂ − v₁ − (r₁ω₁ + r₂ω₂) × n, in the contact's frame.
    #[inline(always)]
    pub fn velocity(&self, first: &Twist<R>, second: &Twist<R>) -> [R; 3] {
        let binormal = cross(self.normal, self.tangent);
        let drift = sub(second.linear, first.linear);
        let spin = add(
            scale(self.radii[0], first.angular),
            scale(self.radii[1], second.angular),
        );
        [
            dot(self.normal, drift),
            dot(self.tangent, drift) - dot(binormal, spin),
            dot(binormal, drift) + dot(self.tangent, spin),
        ]
    }

    /// Dγ: the momentum that each body receives.
    #[inline(always)]
    pub fn momenta(&self, impulse: [R; 3]) -> [Twist<R>; 2] {
        let binormal = cross(self.normal, self.tangent);
        let mut push = scale(impulse[0], self.normal);
        push = add(push, scale(impulse[1], self.tangent));
        push = add(push, scale(impulse[2], binormal));
        let turn = sub(scale(impulse[2], self.tangent), scale(impulse[1], binormal));
        [
            Twist {
                linear: [-push[0], -push[1], -push[2]],
                angular: scale(self.radii[0], turn),
            },
            Twist {
                linear: push,
                angular: scale(self.radii[1], turn),
            },
        ]
    }
}

impl SphereContact<f64> {
    /// Row `row` of Dᵀ: the momenta that a unit impulse along that axis of the frame gives.
    #[inline]
    pub fn jacobian_row(&self, row: usize) -> [Twist<f64>; 2] {
        let mut impulse = [0.0; 3];
        impulse[row] = 1.0;
        self.momenta(impulse)
    }
}
