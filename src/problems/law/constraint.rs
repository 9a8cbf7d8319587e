//! The law of any kind of block, on the block's own rows.

use super::block_law::BlockLaw;
use super::padded_law::PaddedLaw;
use super::pyramid::Pyramid;
use super::set_law::SetLaw;
use crate::problems::block::{padded, store_unpadded};
use crate::problems::real::{dot, scale, sub};
use crate::problems::slices::{difference, inner, norm};
use crate::problems::{BlockVector, Law, SetContact};

/// A block's law with its numbers.
#[derive(Clone, Copy)]
pub(crate) enum Constraint<'a> {
    Padded(PaddedLaw<'a>),
    Sets(SetConstraint<'a>),
}

/// The law of a contact with friction sets, in each of its coordinates.
#[derive(Clone, Copy)]
pub(crate) struct SetConstraint<'a> {
    pub contact: &'a SetContact,
    pub(super) law: Law,
    pub(super) pyramid: Option<&'a Pyramid>,
}

/// One block's rows of γ and u, which the judge takes as x = `unit`·`scale`·γ and `unit`·u.
#[derive(Clone, Copy)]
pub(crate) struct BlockPoint<'v> {
    pub impulse: &'v [f64],
    pub velocity: &'v [f64],
    /// m_i, or 1 under a published measure.
    pub scale: f64,
    /// A power of two that keeps the squares in range.
    pub unit: f64,
}

/// The size of F or G at one block, and of what it was computed from.
pub(crate) struct BlockError {
    /// ‖F‖² or ‖G‖².
    pub square: f64,
    /// Whether the error is exactly zero, which its square may be by underflow.
    pub is_zero: bool,
    /// ‖x‖².
    pub impulse_square: f64,
    /// ‖u‖².
    pub velocity_square: f64,
}

/// What a contact does, as Π_K(x − û) shows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ContactState {
    /// The projection is zero.
    Open,
    /// x − û lies in K and is not zero.
    Sticking,
    /// The projection lies on the boundary of K.
    Sliding,
}

impl Constraint<'_> {
    /// Whether it is a contact under Coulomb's law, so that û differs from u.
    pub fn is_coulomb(self) -> bool {
        match self {
            Self::Padded(padded) => padded.law.is_coulomb(),
            Self::Sets(sets) => sets.law == Law::Coulomb,
        }
    }

    /// Replaces z by Π_K(z).
    #[inline(always)]
    pub fn project(self, z: &mut [f64]) {
        match self {
            Self::Padded(law) => store_unpadded(law.project(padded(z)), z),
            Self::Sets(sets) => z.copy_from_slice(&sets.given().project(z).point),
        }
    }

    /// ‖z − Π_K(z)‖.
    pub fn distance(self, z: &[f64]) -> f64 {
        match self {
            Self::Padded(law) => {
                let offset = sub(padded(z), law.project(padded(z)));
                dot(offset, offset).sqrt()
            }
            Self::Sets(sets) => norm(&difference(z, &sets.given().project(z).point)),
        }
    }

    /// What Coulomb's law adds to u_n, such as μ‖u_T‖ on the cone.
    pub fn slip_term(self, velocity: &[f64]) -> f64 {
        match self {
            Self::Padded(PaddedLaw { law, mu }) => mu * law.slip_speed(padded(velocity)),
            Self::Sets(sets) => sets.given().slip_term(velocity),
        }
    }

    /// The natural map F = x − Π_K(x − û).
    #[inline(always)]
    pub fn natural_map(self, point: BlockPoint<'_>) -> BlockError {
        match self {
            Self::Padded(law) => {
                let at = point.padded(law);
                at.sizes(at.law.natural_map(at.impulse, at.velocity).error)
            }
            Self::Sets(sets) => sets.error(point, SetLaw::natural_map),
        }
    }

    /// G: Alart and Curnier's function for a contact under Coulomb's law, and otherwise F.
    #[inline(always)]
    pub fn alart_curnier(self, point: BlockPoint<'_>) -> BlockError {
        match self {
            Self::Padded(law) => {
                let at = point.padded(law);
                at.sizes(at.law.alart_curnier(at.impulse, at.velocity))
            }
            Self::Sets(sets) => sets.error(point, SetLaw::alart_curnier),
        }
    }

    /// `None` unless the block is a contact.
    pub fn state(self, point: BlockPoint<'_>) -> Option<ContactState> {
        match self {
            Self::Padded(law) => match law.law {
                BlockLaw::Cone(_) | BlockLaw::Pyramid(..) | BlockLaw::Wedge(_) => {
                    let at = point.padded(law);
                    let map = at.law.natural_map(at.impulse, at.velocity);
                    Some(ContactState::of(map.nearest.point[0], map.nearest.inside))
                }
                BlockLaw::Unilateral | BlockLaw::Bilateral | BlockLaw::Bounded(_) => None,
            },
            Self::Sets(sets) => {
                let (impulse, velocity) = (sets.round_impulse(point), sets.round_velocity(point));
                let nearest = sets.round().projected_step(&impulse, &velocity);
                Some(ContactState::of(nearest.point[0], nearest.inside))
            }
        }
    }
}

impl<'a> SetConstraint<'a> {
    /// On γ and u themselves.
    pub fn given(self) -> SetLaw<'a> {
        SetLaw::new(self.law, self.pyramid, &self.contact.given)
    }

    /// In the coordinates of [`SetContact::balanced`].
    pub fn balanced(self) -> SetLaw<'a> {
        SetLaw::new(self.law, self.pyramid, &self.contact.balanced.sets)
    }

    /// In the coordinates of [`SetContact::round`].
    fn round(self) -> SetLaw<'a> {
        SetLaw::new(self.law, self.pyramid, &self.contact.round.sets)
    }

    fn round_impulse(self, point: BlockPoint<'_>) -> BlockVector {
        let factor = point.unit * point.scale;
        self.contact.round.impulse(point.impulse, factor)
    }

    fn round_velocity(self, point: BlockPoint<'_>) -> BlockVector {
        self.contact.round.times(point.velocity, point.unit)
    }

    #[inline(never)]
    fn error(
        self,
        point: BlockPoint<'_>,
        function: fn(SetLaw<'a>, &[f64], &[f64]) -> BlockVector,
    ) -> BlockError {
        let impulse = self.round_impulse(point);
        let velocity = self.round_velocity(point);
        let error = function(self.round(), &impulse, &velocity);
        BlockError {
            square: inner(&error, &error),
            is_zero: error.iter().all(|&value| value == 0.0),
            impulse_square: inner(&impulse, &impulse),
            velocity_square: inner(&velocity, &velocity),
        }
    }
}

/// A [`BlockPoint`] of a block without friction sets: x and u, and the law that x obeys.
struct PaddedPoint<'a> {
    law: PaddedLaw<'a>,
    impulse: [f64; 3],
    velocity: [f64; 3],
}

impl BlockPoint<'_> {
    #[inline(always)]
    fn padded(self, law: PaddedLaw<'_>) -> PaddedPoint<'_> {
        PaddedPoint {
            law: law.scaled(self.unit).scaled(self.scale),
            impulse: scale(self.scale, scale(self.unit, padded(self.impulse))),
            velocity: scale(self.unit, padded(self.velocity)),
        }
    }
}

impl PaddedPoint<'_> {
    /// Takes F or G at this point.
    #[inline(always)]
    fn sizes(&self, error: [f64; 3]) -> BlockError {
        BlockError {
            square: dot(error, error),
            is_zero: error == [0.0; 3],
            impulse_square: dot(self.impulse, self.impulse),
            velocity_square: dot(self.velocity, self.velocity),
        }
    }
}

impl ContactState {
    /// From the normal part of Π_K(x − û), and whether x − û lay in K.
    fn of(pressure: f64, is_inside: bool) -> Self {
        let is_pressed = pressure > 0.0;
        if !is_pressed {
            Self::Open
        } else if is_inside {
            Self::Sticking
        } else {
            Self::Sliding
        }
    }
}
