//! A block's Jacobian, as the sweeps see them.

use super::lanes::{Lanes, Line};
use crate::problems::real::{add, dot, scale};
use crate::problems::rigid::{Geometry, Link, RigidSystem};
use crate::problems::sphere_contact::{SphereContact, Twist};

/// Every body with no velocity change.
pub(super) fn resting_bodies(system: &RigidSystem) -> Vec<Line> {
    system
        .bodies
        .iter()
        .map(|body| Line::resting_body(body.whitened_inverse()))
        .collect()
}

/// A way to store a block's Jacobian. Vectors are padded to three rows.
pub(super) trait Storage {
    const ROWS: usize;
    const FIELDS: usize;

    /// Dᵀv.
    fn velocity<L: Lanes>(pack: &[f64], bodies: [&Twist<L>; 2]) -> [L; 3];
    /// Dγ.
    fn momenta<L: Lanes>(pack: &[f64], impulse: [L; 3]) -> [Twist<L>; 2];
}

/// Writes the fields of a block's Jacobian, one every `stride` places.
#[inline]
pub(crate) fn store_jacobian(
    system: &RigidSystem,
    link: &Link,
    rows: usize,
    fields: &mut [f64],
    stride: usize,
) {
    let mut put = |first: usize, values: &[f64]| {
        values
            .iter()
            .enumerate()
            .for_each(|(offset, &value)| fields[(first + offset) * stride] = value);
    };
    match link.geometry {
        Geometry::Sphere(SphereContact {
            normal: [a, b, c],
            tangent: [d, e, f],
            radii: [g, h],
        }) => {
            put(0, &[a, b, c, d, e, f, g, h]);
        }
        Geometry::Rows(first) => {
            for (row, sides) in system.rows[first..first + rows].iter().enumerate() {
                for side in 0..2 {
                    put(
                        12 * row + 6 * side,
                        &system.bodies[link.bodies[side] as usize].whiten(sides[side]),
                    );
                }
            }
        }
    }
}

#[inline(always)]
fn vector<L: Lanes>(like: L, pack: &[f64], first: usize) -> [L; 3] {
    [
        like.field(pack, first),
        like.field(pack, first + 1),
        like.field(pack, first + 2),
    ]
}

pub(super) struct Sphere;

impl Sphere {
    #[inline(always)]
    fn contact<L: Lanes>(like: L, pack: &[f64]) -> SphereContact<L> {
        let radii = [like.field(pack, 6), like.field(pack, 7)];
        SphereContact {
            normal: vector(like, pack, 0),
            tangent: vector(like, pack, 3),
            radii,
        }
    }
}

impl Storage for Sphere {
    const ROWS: usize = 3;
    const FIELDS: usize = 8;

    #[inline(always)]
    fn velocity<L: Lanes>(pack: &[f64], [first, second]: [&Twist<L>; 2]) -> [L; 3] {
        Self::contact(first.linear[0], pack).velocity(first, second)
    }

    #[inline(always)]
    fn momenta<L: Lanes>(pack: &[f64], impulse: [L; 3]) -> [Twist<L>; 2] {
        Self::contact(impulse[0], pack).momenta(impulse)
    }
}

/// Twelve numbers for each of `N` rows.
pub(super) struct Rows<const N: usize>;

impl<const N: usize> Rows<N> {
    /// Three entries of Dγ, from field `first` of each row.
    #[inline(always)]
    fn combined<L: Lanes>(pack: &[f64], impulse: [L; 3], first: usize) -> [L; 3] {
        let mut sum = scale(impulse[0], vector(impulse[0], pack, first));
        for row in 1..N {
            sum = add(
                sum,
                scale(impulse[row], vector(impulse[0], pack, 12 * row + first)),
            );
        }
        sum
    }

    #[inline(always)]
    fn along<L: Lanes>(pack: &[f64], body: &Twist<L>, first: usize) -> L {
        let like = body.linear[0];
        dot(vector(like, pack, first), body.linear)
            + dot(vector(like, pack, first + 3), body.angular)
    }
}

impl<const N: usize> Storage for Rows<N> {
    const ROWS: usize = N;
    const FIELDS: usize = 12 * N;

    #[inline(always)]
    fn velocity<L: Lanes>(pack: &[f64], [first, second]: [&Twist<L>; 2]) -> [L; 3] {
        let mut velocity = [first.linear[0].constant(0.0); 3];
        for row in 0..N {
            velocity[row] =
                Self::along(pack, first, 12 * row) + Self::along(pack, second, 12 * row + 6);
        }
        velocity
    }

    #[inline(always)]
    fn momenta<L: Lanes>(pack: &[f64], impulse: [L; 3]) -> [Twist<L>; 2] {
        [
            Twist {
                linear: Self::combined(pack, impulse, 0),
                angular: Self::combined(pack, impulse, 3),
            },
            Twist {
                linear: Self::combined(pack, impulse, 6),
                angular: Self::combined(pack, impulse, 9),
            },
        ]
    }
}
