//! Collision shapes in their own frames, and their mass.

use std::f64::consts::PI;
use std::sync::Arc;

use nalgebra::Matrix3;
use parry3d_f64::math::Vector as ParryVector;
use parry3d_f64::shape::SharedShape;

use super::Vector;

/// A planar scene's polygons are prisms this many times deeper than wide, so that the nearest way out
/// of an overlap never leaves the plane.
const PRISM_DEPTH: f64 = 8.0;

#[derive(Clone)]
pub(crate) enum Shape {
    /// A disk in a planar scene.
    Sphere(f64),
    /// The semi-axes. An ellipse in a planar scene.
    Ellipsoid(Vector),
    /// A box, a cylinder along y or a convex hull.
    Convex(SharedShape),
    /// Everything below z = 0.
    Plane,
    /// A thin wall: the (radius, z) polyline turned about the z axis. It holds spheres only.
    Vessel(Arc<[[f64; 2]]>),
}

/// Mass, centre and inertia about the centre, at unit density.
pub(super) struct Bulk {
    pub mass: f64,
    pub centre: Vector,
    pub inertia: Matrix3<f64>,
}

pub(super) fn to_parry(vector: Vector) -> ParryVector {
    ParryVector::from_array(vector.into())
}

pub(crate) fn from_parry(vector: ParryVector) -> Vector {
    vector.to_array().into()
}

impl Shape {
    pub(super) fn cuboid(mut size: Vector, planar: bool) -> Self {
        if planar {
            size.y = PRISM_DEPTH * size.x.max(size.z);
        }
        Self::Convex(SharedShape::cuboid(
            0.5 * size.x,
            0.5 * size.y,
            0.5 * size.z,
        ))
    }

    /// `None` if the points enclose no volume, or in a planar scene no area.
    pub(super) fn hull(points: &[Vector], planar: bool) -> Option<Self> {
        let size = points.iter().map(|point| point.norm()).fold(0.0, f64::max);
        let ends = |point: &Vector| {
            [-1.0, 1.0].map(|side| Vector::new(point.x, side * PRISM_DEPTH * size, point.z))
        };
        let corners: Vec<Vector> = if planar {
            points.iter().flat_map(ends).collect()
        } else {
            points.to_vec()
        };
        let corners: Vec<ParryVector> = corners.into_iter().map(to_parry).collect();
        let (vertices, faces) = parry3d_f64::transformation::try_convex_hull(&corners).ok()?;
        let hull = SharedShape::convex_mesh(vertices, &faces)?;
        (hull.mass_properties(1.0).mass() > 1e-9 * size.powi(3)).then_some(Self::Convex(hull))
    }

    #[deprecated(note = "use bounding_radius")]
    pub fn reach(&self, planar: bool) -> f64 {
        self.bounding_radius(planar)
    }

    /// The distance from the origin to the farthest point; ∞ for planes and vessels.
    pub fn bounding_radius(&self, planar: bool) -> f64 {
        match self {
            Self::Sphere(radius) => *radius,
            Self::Ellipsoid(axes) => axes.max(),
            Self::Plane | Self::Vessel(_) => f64::INFINITY,
            Self::Convex(convex) => {
                if let Some(cylinder) = convex.as_cylinder() {
                    return cylinder.radius.hypot(cylinder.half_height);
                }
                let corner = [convex.compute_local_aabb().maxs];
                let corners = convex
                    .as_convex_polyhedron()
                    .map_or(&corner[..], |hull| hull.points());
                corners
                    .iter()
                    .map(|corner| {
                        if planar {
                            corner.x.hypot(corner.z)
                        } else {
                            corner.length()
                        }
                    })
                    .fold(0.0, f64::max)
            }
        }
    }

    /// In a planar scene the mass is per unit area, and only the inertia about y counts.
    pub(super) fn bulk(&self, planar: bool) -> Bulk {
        let ellipsoid = |axes: Vector| -> Bulk {
            let (mass, spread) = if planar {
                (PI * axes.x * axes.z, 0.25)
            } else {
                (4.0 / 3.0 * PI * axes.product(), 0.2)
            };
            let [x, y, z]: [f64; 3] = axes.component_mul(&axes).into();
            let inertia =
                Matrix3::from_diagonal(&Vector::new(y + z, z + x, x + y)) * (spread * mass);
            Bulk {
                mass,
                centre: Vector::zeros(),
                inertia,
            }
        };
        match self {
            Self::Sphere(radius) => ellipsoid(Vector::repeat(*radius)),
            Self::Ellipsoid(axes) => ellipsoid(*axes),
            Self::Plane | Self::Vessel(_) => ellipsoid(Vector::zeros()),
            Self::Convex(convex) => {
                let found = convex.mass_properties(if planar {
                    1.0 / convex.compute_local_aabb().extents().y
                } else {
                    1.0
                });
                let inertia =
                    Matrix3::from_column_slice(&found.reconstruct_inertia_matrix().to_cols_array());
                Bulk {
                    mass: found.mass(),
                    centre: from_parry(found.local_com),
                    inertia,
                }
            }
        }
    }
}
