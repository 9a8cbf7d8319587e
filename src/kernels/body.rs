//! What a sweep keeps: each body in one cache line, beside the impulses.

use bytemuck::{Pod, Zeroable};

use crate::problems::operator::rigid::RigidSystem;
use crate::problems::operator::sphere_contact::Twist;
use crate::problems::real::{add, scale};

/// The numbers in a cache line of 64 bytes.
pub(super) const LINE_LENGTH: usize = 8;

/// The unit of arrays that SIMD lanes read, which keeps them aligned.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct CacheLine([f64; LINE_LENGTH]);

/// A body's part of M⁻¹Dγ and of M⁻¹, in coordinates where its mass is isotropic. Each half fills
/// a register of four lanes, and the whole one of eight.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct BodyLine {
    pub linear: [f64; 3],
    pub inverse_mass: f64,
    pub angular: [f64; 3],
    pub inverse_inertia: f64,
}

impl BodyLine {
    pub const ZERO: Self = Self {
        linear: [0.0; 3],
        inverse_mass: 0.0,
        angular: [0.0; 3],
        inverse_inertia: 0.0,
    };

    /// Every body, the ground included, with no velocity change.
    pub fn all_at_rest(system: &RigidSystem) -> Vec<Self> {
        let mut lines = Vec::with_capacity(system.bodies.len());
        for body in &system.bodies {
            let mobility = body.whitened_mobility();
            lines.push(Self {
                inverse_mass: mobility.linear,
                inverse_inertia: mobility.angular,
                ..Self::ZERO
            });
        }
        lines
    }

    pub fn bring_to_rest(&mut self) {
        self.linear = [0.0; 3];
        self.angular = [0.0; 3];
    }

    /// The change of velocity that the impulses have caused.
    #[inline(always)]
    pub fn change(&self) -> Twist<f64> {
        Twist {
            linear: self.linear,
            angular: self.angular,
        }
    }

    /// Δv += M⁻¹p.
    #[inline(always)]
    pub fn receive(&mut self, momentum: &Twist<f64>) {
        self.linear = add(self.linear, scale(self.inverse_mass, momentum.linear));
        self.angular = add(self.angular, scale(self.inverse_inertia, momentum.angular));
    }

    /// The fields in their order.
    #[inline(always)]
    pub fn numbers(&self) -> &[f64; LINE_LENGTH] {
        bytemuck::cast_ref(self)
    }

    #[inline(always)]
    pub fn from_numbers(numbers: [f64; LINE_LENGTH]) -> Self {
        bytemuck::cast(numbers)
    }
}

/// All that sweeps change, in their own layout. An affine combination of two states is a state.
pub(crate) struct SweeperState<'a> {
    pub impulses: &'a mut [f64],
    /// Empty unless the bodies are rigid.
    pub bodies: &'a mut [f64],
}
