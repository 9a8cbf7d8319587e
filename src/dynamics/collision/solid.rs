//! A convex shape at a pose, and how far it reaches along a direction.

use nalgebra::Matrix3;

use crate::dynamics::shape::Shape;
use crate::dynamics::{Pose, Vector};

/// A plane reaches infinitely far along any direction that is further than this from its normal.
const ALONG_NORMAL: f64 = 1e-9;

/// A shape in the world. It is a core, grown by [`Self::rounding`] in every direction.
#[derive(Clone, Copy)]
pub(super) struct Solid<'a> {
    pub shape: &'a Shape,
    /// The shape's origin, which lies inside it.
    pub centre: Vector,
    /// The columns are the shape's own axes.
    pub axes: Matrix3<f64>,
}

impl<'a> Solid<'a> {
    pub fn new(shape: &'a Shape, pose: &Pose) -> Self {
        Self {
            shape,
            centre: pose.translation.vector,
            axes: pose.rotation.to_rotation_matrix().into_inner(),
        }
    }

    /// Where a point of the shape's own frame lies.
    #[inline]
    pub fn place(&self, local: Vector) -> Vector {
        self.axes * local + self.centre
    }

    /// A direction in the shape's own axes.
    #[inline]
    pub fn local(&self, direction: Vector) -> Vector {
        self.axes.tr_mul(&direction)
    }

    /// The axis of a cylinder or a capsule.
    pub fn axis(&self) -> Option<Vector> {
        let has_axis = matches!(self.shape, Shape::Cylinder(_) | Shape::Capsule(_));
        has_axis.then(|| self.axes.column(1).into())
    }

    /// The core of a sphere is a point, and that of a capsule a segment.
    #[inline]
    pub fn rounding(&self) -> f64 {
        match self.shape {
            Shape::Sphere(radius) => *radius,
            Shape::Capsule(barrel) => barrel.radius,
            _ => 0.0,
        }
    }

    /// Whether it has no straight line on it, and so touches a convex shape at one point.
    pub fn is_strictly_convex(&self) -> bool {
        matches!(self.shape, Shape::Sphere(_) | Shape::Ellipsoid(_))
    }

    /// The core's farthest point along a direction.
    #[inline]
    pub fn core_support(&self, direction: Vector) -> Vector {
        self.place(local_support(self.shape, self.local(direction)))
    }

    /// The same for a core that has lost up to `depth` on each side.
    pub fn shrunk_support(&self, direction: Vector, depth: f64) -> Vector {
        let half_extents = match self.shape {
            Shape::Ellipsoid(semi_axes) => *semi_axes,
            Shape::Cylinder(barrel) | Shape::Capsule(barrel) => {
                Vector::new(barrel.radius, barrel.half_length, barrel.radius)
            }
            Shape::Polytope(polytope) => polytope.half_extents,
            Shape::Sphere(_) | Shape::Plane | Shape::Vessel(_) => return self.centre,
        };
        let scales = half_extents.map(|extent| (1.0 - depth / extent).max(0.0));
        let scaled_direction = self.local(direction).component_mul(&scales);
        self.place(local_support(self.shape, scaled_direction).component_mul(&scales))
    }

    /// The farthest point along a unit vector.
    #[inline]
    pub fn support(&self, direction: Vector) -> Vector {
        self.core_support(direction) + direction * self.rounding()
    }

    /// How far it reaches from `origin` along a unit vector.
    pub fn reach(&self, origin: Vector, direction: Vector) -> f64 {
        let is_unbounded = match self.shape {
            Shape::Plane => (self.local(direction) - Vector::z()).norm() > ALONG_NORMAL,
            Shape::Vessel(_) => true,
            _ => false,
        };
        if is_unbounded {
            return f64::INFINITY;
        }
        direction.dot(&(self.support(direction) - origin))
    }

    /// Calls `visit` with the outward normal of each flat face, and a point of its plane.
    #[inline]
    pub fn visit_flat_faces(&self, mut visit: impl FnMut(Vector, Vector)) {
        let mut visit_local = |normal: Vector, offset: f64| {
            let outwards = self.axes * normal;
            visit(outwards, self.centre + outwards * offset);
        };
        match self.shape {
            Shape::Polytope(polytope) => {
                for face in &polytope.faces {
                    visit_local(face.normal, face.offset);
                }
            }
            Shape::Cylinder(barrel) => {
                visit_local(Vector::y(), barrel.half_length);
                visit_local(-Vector::y(), barrel.half_length);
            }
            Shape::Plane => visit_local(Vector::z(), 0.0),
            Shape::Sphere(_) | Shape::Ellipsoid(_) | Shape::Capsule(_) | Shape::Vessel(_) => {}
        }
    }
}

/// The farthest point of a shape's core, in its own frame. A wall has none, and gives its origin.
#[inline]
fn local_support(shape: &Shape, direction: Vector) -> Vector {
    match shape {
        Shape::Sphere(_) | Shape::Plane | Shape::Vessel(_) => Vector::zeros(),
        // With A = diag(semi-axes), the farthest point along d is A²d/‖Ad‖.
        Shape::Ellipsoid(semi_axes) => {
            let stretched = semi_axes.component_mul(&direction);
            semi_axes.component_mul(&stretched.try_normalize(0.0).unwrap_or_default())
        }
        Shape::Capsule(barrel) => Vector::y() * barrel.half_length.copysign(direction.y),
        Shape::Cylinder(barrel) => {
            let radial = Vector::new(direction.x, 0.0, direction.z);
            let on_rim = radial.try_normalize(0.0).unwrap_or_default() * barrel.radius;
            on_rim + Vector::y() * barrel.half_length.copysign(direction.y)
        }
        Shape::Polytope(polytope) => polytope.vertices[polytope.farthest_vertex(direction)],
    }
}
