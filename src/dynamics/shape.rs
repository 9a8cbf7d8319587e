//! Collision shapes in their own frames, and their mass.

use std::f64::consts::PI;
use std::sync::Arc;

use nalgebra::Matrix3;
use parry3d_f64::math::Vector as ParryVector;
use parry3d_f64::shape::SharedShape;
use parry3d_f64::transformation::try_convex_hull;

use super::{Space, Vector};

/// A planar scene's polygons are prisms this many times deeper than wide, so that the nearest way
/// out of an overlap never leaves the plane.
const PRISM_DEPTH: f64 = 8.0;

/// A hull is flat, up to rounding, if its volume is at most this share of its radius cubed.
const FLAT_HULL_VOLUME: f64 = 1e-9;

#[derive(Clone)]
pub(crate) enum Shape {
    /// The radius. A disk in a planar scene.
    Sphere(f64),
    /// The semi-axes. An ellipse in a planar scene.
    Ellipsoid(Vector),
    /// A box, a cylinder along y or a convex hull.
    Convex(SharedShape),
    /// Everything below z = 0.
    Plane,
    /// A thin wall: the polyline of [radius, z] turned about the z axis. It holds spheres only.
    Vessel(Arc<[[f64; 2]]>),
}

/// A shape's mass and inertia at unit density, in its own frame.
pub(super) struct MassProperties {
    /// The volume, or in a planar scene the area.
    pub volume: f64,
    pub centre: Vector,
    /// About the centre. In a planar scene only the moment about y counts.
    pub inertia: Matrix3<f64>,
}

pub(super) fn to_parry(vector: Vector) -> ParryVector {
    ParryVector::from_array(vector.into())
}

pub(crate) fn from_parry(vector: ParryVector) -> Vector {
    vector.to_array().into()
}

impl Shape {
    /// A box with these full lengths.
    pub(super) fn cuboid(mut size: Vector, space: Space) -> Self {
        if space.is_planar() {
            size.y = PRISM_DEPTH * size.x.max(size.z);
        }
        let half = 0.5 * size;
        Self::Convex(SharedShape::cuboid(half.x, half.y, half.z))
    }

    /// A cylinder along y.
    pub(super) fn cylinder(length: f64, radius: f64) -> Self {
        Self::Convex(SharedShape::cylinder(0.5 * length, radius))
    }

    /// `None` if the points enclose no volume, or in a planar scene no area.
    pub(super) fn hull(points: &[Vector], space: Space) -> Option<Self> {
        let radius = points.iter().map(|point| point.norm()).fold(0.0, f64::max);
        let half_depth = PRISM_DEPTH * radius;
        let mut corners = Vec::new();
        for &point in points {
            match space {
                Space::Spatial => corners.push(to_parry(point)),
                Space::Planar => {
                    corners.push(ParryVector::new(point.x, -half_depth, point.z));
                    corners.push(ParryVector::new(point.x, half_depth, point.z));
                }
            }
        }
        let (vertices, faces) = try_convex_hull(&corners).ok()?;
        let hull = SharedShape::convex_mesh(vertices, &faces)?;
        let volume = hull.mass_properties(1.0).mass();
        let is_solid = volume > FLAT_HULL_VOLUME * radius.powi(3);
        is_solid.then_some(Self::Convex(hull))
    }

    pub(super) fn is_sphere(&self) -> bool {
        matches!(self, Self::Sphere(_))
    }

    /// Whether it is a plane or a vessel, which has no bounding sphere and no mass.
    pub(super) fn is_wall(&self) -> bool {
        matches!(self, Self::Plane | Self::Vessel(_))
    }

    /// The distance from the origin to the farthest point; ∞ for a wall.
    pub fn bounding_radius(&self, space: Space) -> f64 {
        match self {
            Self::Sphere(radius) => *radius,
            Self::Ellipsoid(semi_axes) => semi_axes.max(),
            Self::Convex(convex) => convex_bounding_radius(convex, space),
            Self::Plane | Self::Vessel(_) => f64::INFINITY,
        }
    }

    pub(super) fn mass_properties(&self, space: Space) -> MassProperties {
        match self {
            Self::Sphere(radius) => MassProperties::of_ellipsoid(Vector::repeat(*radius), space),
            Self::Ellipsoid(semi_axes) => MassProperties::of_ellipsoid(*semi_axes, space),
            Self::Convex(convex) => MassProperties::of_convex(convex, space),
            Self::Plane | Self::Vessel(_) => MassProperties::of_ellipsoid(Vector::zeros(), space),
        }
    }
}

fn convex_bounding_radius(convex: &SharedShape, space: Space) -> f64 {
    if let Some(cylinder) = convex.as_cylinder() {
        return cylinder.radius.hypot(cylinder.half_height);
    }
    // A prism's depth is no part of its polygon.
    let distance = |corner: &ParryVector| match space {
        Space::Planar => corner.x.hypot(corner.z),
        Space::Spatial => corner.length(),
    };
    match convex.as_convex_polyhedron() {
        Some(hull) => hull.points().iter().map(distance).fold(0.0, f64::max),
        // All the corners of a box are equally far.
        None => distance(&convex.compute_local_aabb().maxs),
    }
}

impl MassProperties {
    /// About the third axis the moment is m(a² + b²)/5, or for an ellipse m(a² + b²)/4.
    fn of_ellipsoid(semi_axes: Vector, space: Space) -> Self {
        let volume = match space {
            Space::Planar => PI * semi_axes.x * semi_axes.z,
            Space::Spatial => 4.0 / 3.0 * PI * semi_axes.product(),
        };
        let moment_factor = match space {
            Space::Planar => 0.25,
            Space::Spatial => 0.2,
        };
        let [xx, yy, zz] = semi_axes.component_mul(&semi_axes).into();
        let sums = Vector::new(yy + zz, zz + xx, xx + yy);
        Self {
            volume,
            centre: Vector::zeros(),
            inertia: Matrix3::from_diagonal(&sums) * (moment_factor * volume),
        }
    }

    fn of_convex(convex: &SharedShape, space: Space) -> Self {
        // A prism of this density has the mass of its polygon.
        let density = match space {
            Space::Planar => 1.0 / convex.compute_local_aabb().extents().y,
            Space::Spatial => 1.0,
        };
        let properties = convex.mass_properties(density);
        let inertia = properties.reconstruct_inertia_matrix().to_cols_array();
        Self {
            volume: properties.mass(),
            centre: from_parry(properties.local_com),
            inertia: Matrix3::from_column_slice(&inertia),
        }
    }
}
