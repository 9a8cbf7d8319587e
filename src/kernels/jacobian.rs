//! A block's Jacobian as the sweeps store it, and its two products Dᵀv and Dγ.
//!
//! General rows are stored in each body's whitened coordinates, where its mass is isotropic, so a
//! sweep needs only two numbers of M⁻¹ for any body.

use std::ops::Range;

use super::lanes::Lanes;
use crate::problems::operator::rigid::{Geometry, Link, RigidSystem};
use crate::problems::operator::sphere_contact::{SphereContact, Twist};
use crate::problems::real::{add, dot, scale};
use crate::problems::{Block, BlockKind, BlockLaw, Laws};

// The first field of each part of a sphere contact.
const NORMAL: usize = 0;
const TANGENT: usize = 3;
const RADII: usize = 6;
/// A normal, a tangent and two radii.
pub(crate) const SPHERE_FIELDS: usize = 8;

// The first field of each part of one body's side of a general row.
const LINEAR: usize = 0;
const ANGULAR: usize = 3;
const FIELDS_PER_SIDE: usize = 6;
/// A linear and an angular part for each of the two bodies.
pub(crate) const FIELDS_PER_ROW: usize = 2 * FIELDS_PER_SIDE;

/// A block's kind together with the form of its Jacobian. One pack holds one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum PackKind {
    /// A 3D contact with the compact Jacobian. All the others have general rows.
    Sphere,
    Contact,
    PlanarContact,
    Unilateral,
    Bilateral,
    Bounded,
}

impl PackKind {
    pub const ALL: [Self; 6] = [
        Self::Sphere,
        Self::Contact,
        Self::PlanarContact,
        Self::Unilateral,
        Self::Bilateral,
        Self::Bounded,
    ];

    /// # Panics
    /// On a contact with friction sets, which is never packed.
    #[inline]
    pub fn of(block: Block, link: &Link) -> Self {
        if let Geometry::Sphere(_) = link.geometry {
            return Self::Sphere;
        }
        match block.kind() {
            BlockKind::Contact => Self::Contact,
            BlockKind::PlanarContact => Self::PlanarContact,
            BlockKind::Unilateral => Self::Unilateral,
            BlockKind::Bilateral => Self::Bilateral,
            BlockKind::Bounded => Self::Bounded,
            BlockKind::SetContact { .. } => panic!("friction sets are not packed"),
        }
    }

    #[inline(always)]
    pub const fn rows(self) -> usize {
        match self {
            Self::Sphere | Self::Contact => BlockKind::Contact.rows(),
            Self::PlanarContact => BlockKind::PlanarContact.rows(),
            Self::Unilateral | Self::Bilateral | Self::Bounded => 1,
        }
    }

    /// The law of all its lanes; `None` for bounded rows, whose bounds differ from lane to lane.
    #[inline(always)]
    pub fn law(self, laws: &Laws) -> Option<BlockLaw<'_>> {
        match self {
            Self::Sphere | Self::Contact => Some(laws.of_contact()),
            Self::PlanarContact => Some(laws.of_planar_contact()),
            Self::Unilateral => Some(BlockLaw::Unilateral),
            Self::Bilateral => Some(BlockLaw::Bilateral),
            Self::Bounded => None,
        }
    }

    /// The fields that [`store_jacobian`] writes.
    #[inline(always)]
    pub const fn jacobian_fields(self) -> usize {
        match self {
            Self::Sphere => SPHERE_FIELDS,
            Self::Contact
            | Self::PlanarContact
            | Self::Unilateral
            | Self::Bilateral
            | Self::Bounded => FIELDS_PER_ROW * self.rows(),
        }
    }
}

/// Writes the fields of the Jacobian of up to three of a block's rows, one every `stride` places.
#[inline(always)]
pub(crate) fn store_jacobian(
    system: &RigidSystem,
    link: &Link,
    rows: Range<usize>,
    fields: &mut [f64],
    stride: usize,
) {
    match link.geometry {
        Geometry::Sphere(contact) => {
            store_spaced(&contact.normal, NORMAL, fields, stride);
            store_spaced(&contact.tangent, TANGENT, fields, stride);
            store_spaced(&contact.radii, RADII, fields, stride);
        }
        Geometry::Rows(first_row) => {
            for (place, row) in rows.enumerate() {
                for side in 0..2 {
                    let body = &system.bodies[link.bodies[side] as usize];
                    let whitened = body.whiten(system.rows[first_row + row][side]);
                    let first_field = FIELDS_PER_ROW * place + FIELDS_PER_SIDE * side;
                    store_spaced(&whitened, first_field, fields, stride);
                }
            }
        }
    }
}

/// Writes `values` to the fields from `first` on, of which there is one every `stride` places.
#[inline(always)]
pub(super) fn store_spaced(values: &[f64], first: usize, fields: &mut [f64], stride: usize) {
    for (offset, &value) in values.iter().enumerate() {
        fields[(first + offset) * stride] = value;
    }
}

/// Reads a pack that starts with what [`store_jacobian`] wrote. Vectors are padded to three rows.
pub(super) trait StoredJacobian {
    const ROWS: usize;

    /// Dᵀv.
    fn velocity<L: Lanes>(pack: &[f64], first: &Twist<L>, second: &Twist<L>) -> [L; 3];

    /// Dγ, for each of the two bodies.
    fn momenta<L: Lanes>(pack: &[f64], impulse: [L; 3]) -> [Twist<L>; 2];
}

/// The eight numbers of a [`SphereContact`].
pub(super) struct SphereJacobian;

impl SphereJacobian {
    #[inline(always)]
    fn contact<L: Lanes>(like: L, pack: &[f64]) -> SphereContact<L> {
        SphereContact {
            normal: three_fields(like, pack, NORMAL),
            tangent: three_fields(like, pack, TANGENT),
            radii: [like.field(pack, RADII), like.field(pack, RADII + 1)],
        }
    }
}

impl StoredJacobian for SphereJacobian {
    const ROWS: usize = 3;

    #[inline(always)]
    fn velocity<L: Lanes>(pack: &[f64], first: &Twist<L>, second: &Twist<L>) -> [L; 3] {
        Self::contact(first.linear[0], pack).velocity(first, second)
    }

    #[inline(always)]
    fn momenta<L: Lanes>(pack: &[f64], impulse: [L; 3]) -> [Twist<L>; 2] {
        Self::contact(impulse[0], pack).momenta(impulse)
    }
}

/// Twelve numbers for each of `N` rows.
pub(super) struct GeneralRows<const N: usize>;

impl<const N: usize> GeneralRows<N> {
    /// One body's part of a row of Dᵀv. Its side of the row starts at field `first`.
    #[inline(always)]
    fn side_velocity<L: Lanes>(pack: &[f64], first: usize, body: &Twist<L>) -> L {
        let like = body.linear[0];
        let linear = dot(three_fields(like, pack, first + LINEAR), body.linear);
        let angular = dot(three_fields(like, pack, first + ANGULAR), body.angular);
        linear + angular
    }

    /// One body's part of Dγ. Its side of each row starts at field `first` of that row.
    #[inline(always)]
    fn side_momentum<L: Lanes>(pack: &[f64], first: usize, impulse: [L; 3]) -> Twist<L> {
        Twist {
            linear: Self::weighted_rows(pack, first + LINEAR, impulse),
            angular: Self::weighted_rows(pack, first + ANGULAR, impulse),
        }
    }

    /// The sum over the rows of the row's impulse times three of its fields, from `first` on.
    #[inline(always)]
    fn weighted_rows<L: Lanes>(pack: &[f64], first: usize, impulse: [L; 3]) -> [L; 3] {
        let like = impulse[0];
        let mut sum = scale(impulse[0], three_fields(like, pack, first));
        for row in 1..N {
            let direction = three_fields(like, pack, FIELDS_PER_ROW * row + first);
            sum = add(sum, scale(impulse[row], direction));
        }
        sum
    }
}

impl<const N: usize> StoredJacobian for GeneralRows<N> {
    const ROWS: usize = N;

    #[inline(always)]
    fn velocity<L: Lanes>(pack: &[f64], first: &Twist<L>, second: &Twist<L>) -> [L; 3] {
        let mut velocity = [first.linear[0].constant(0.0); 3];
        for row in 0..N {
            let start = FIELDS_PER_ROW * row;
            velocity[row] = Self::side_velocity(pack, start, first)
                + Self::side_velocity(pack, start + FIELDS_PER_SIDE, second);
        }
        velocity
    }

    #[inline(always)]
    fn momenta<L: Lanes>(pack: &[f64], impulse: [L; 3]) -> [Twist<L>; 2] {
        [
            Self::side_momentum(pack, 0, impulse),
            Self::side_momentum(pack, FIELDS_PER_SIDE, impulse),
        ]
    }
}

#[inline(always)]
fn three_fields<L: Lanes>(like: L, pack: &[f64], first: usize) -> [L; 3] {
    [
        like.field(pack, first),
        like.field(pack, first + 1),
        like.field(pack, first + 2),
    ]
}
