//! Collision shapes in their own frames.

use std::sync::Arc;

use super::polytope::Polytope;
use super::{Space, Vector};

/// A planar scene's polygons are prisms this many times deeper than wide, so that the nearest way
/// out of an overlap never leaves the plane.
const PRISM_DEPTH: f64 = 8.0;

#[derive(Clone)]
pub(crate) enum Shape {
    /// The radius. A disk in a planar scene.
    Sphere(f64),
    /// The semi-axes. An ellipse in a planar scene.
    Ellipsoid(Vector),
    /// With flat ends.
    Cylinder(Barrel),
    /// A cylinder with half a sphere on each end.
    Capsule(Barrel),
    /// A box or a convex hull.
    Polytope(Arc<Polytope>),
    /// Everything below z = 0.
    Plane,
    /// A thin wall: the polyline of [radius, z] turned about the z axis. It holds spheres only.
    Vessel(Arc<[[f64; 2]]>),
}

/// The straight part of a cylinder or a capsule, along y.
#[derive(Clone, Copy)]
pub(crate) struct Barrel {
    pub radius: f64,
    pub half_length: f64,
}

/// A convex hull, moved so that its origin lies inside it.
pub(super) struct CentredHull {
    pub shape: Shape,
    /// Where that origin is among the given points.
    pub origin: Vector,
}

impl CentredHull {
    /// `None` if the points enclose no volume, or in a planar scene no area.
    pub fn of(points: &[Vector], space: Space) -> Option<Self> {
        let origin = points.iter().sum::<Vector>() / points.len() as f64;
        let mut corners: Vec<Vector> = points.iter().map(|point| point - origin).collect();
        if space.is_planar() {
            let radius = corners.iter().map(Vector::norm).fold(0.0, f64::max);
            let half_depth = Vector::y() * (PRISM_DEPTH * radius);
            let both_ends = |corner: &Vector| [corner - half_depth, corner + half_depth];
            corners = corners.iter().flat_map(both_ends).collect();
        }
        let shape = Shape::Polytope(Arc::new(Polytope::hull(&corners)?));
        Some(Self { shape, origin })
    }
}

impl Shape {
    /// A box with these full lengths.
    pub(super) fn cuboid(mut size: Vector, space: Space) -> Self {
        if space.is_planar() {
            size.y = PRISM_DEPTH * size.x.max(size.z);
        }
        Self::Polytope(Arc::new(Polytope::cuboid(0.5 * size)))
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
            Self::Cylinder(barrel) => barrel.radius.hypot(barrel.half_length),
            Self::Capsule(barrel) => barrel.radius + barrel.half_length,
            Self::Polytope(polytope) => {
                // A prism's depth is no part of its polygon.
                let distance = |vertex: &Vector| space.flattened(*vertex).norm();
                polytope.vertices.iter().map(distance).fold(0.0, f64::max)
            }
            Self::Plane | Self::Vessel(_) => f64::INFINITY,
        }
    }

    /// Half of its least width, by which overlaps are judged; ∞ for a wall.
    pub(super) fn half_thickness(&self) -> f64 {
        match self {
            Self::Sphere(radius) => *radius,
            Self::Ellipsoid(semi_axes) => semi_axes.min(),
            Self::Cylinder(barrel) => barrel.radius.min(barrel.half_length),
            Self::Capsule(barrel) => barrel.radius,
            Self::Polytope(polytope) => polytope.half_thickness(),
            Self::Plane | Self::Vessel(_) => f64::INFINITY,
        }
    }

    /// The part of a spin that moves its outline, both in its own axes. A wheel that turns on its
    /// axle comes no nearer to anything.
    pub(super) fn tumbling(&self, spin: Vector) -> Vector {
        match self {
            Self::Sphere(_) => Vector::zeros(),
            Self::Cylinder(_) | Self::Capsule(_) => Vector::new(spin.x, 0.0, spin.z),
            Self::Plane | Self::Vessel(_) => Vector::new(spin.x, spin.y, 0.0),
            Self::Polytope(_) => spin,
            Self::Ellipsoid(semi_axes) => {
                let is_round = |axis: usize| semi_axes[(axis + 1) % 3] == semi_axes[(axis + 2) % 3];
                Vector::from_fn(|axis, _| if is_round(axis) { 0.0 } else { spin[axis] })
            }
        }
    }

    /// The point about which it rolls when it touches something at `point`, both in its own frame.
    /// `None` for a shape that pivots or lies flat instead.
    pub(super) fn rolling_centre(&self, point: Vector) -> Option<Vector> {
        match self {
            Self::Sphere(_) | Self::Ellipsoid(_) => Some(Vector::zeros()),
            Self::Cylinder(barrel) | Self::Capsule(barrel) => {
                Some(Vector::y() * point.y.clamp(-barrel.half_length, barrel.half_length))
            }
            Self::Polytope(_) | Self::Plane | Self::Vessel(_) => None,
        }
    }
}
