//! The volume, the centre and the inertia of a shape.

use std::f64::consts::PI;

use nalgebra::Matrix3;

use super::polytope::Polytope;
use super::shape::{Barrel, Shape};
use super::{Space, Vector};

/// A shape's mass and inertia at unit density, in its own frame.
pub(super) struct MassProperties {
    /// The volume, or in a planar scene the area.
    pub volume: f64,
    pub centre: Vector,
    /// About the centre. In a planar scene only the moment about the plane's normal counts.
    pub inertia: Matrix3<f64>,
}

impl MassProperties {
    pub fn of(shape: &Shape, space: Space) -> Self {
        match shape {
            Shape::Sphere(radius) => Self::of_ellipsoid(Vector::repeat(*radius), space),
            Shape::Ellipsoid(semi_axes) => Self::of_ellipsoid(*semi_axes, space),
            Shape::Cylinder(barrel) => Self::of_cylinder(*barrel),
            Shape::Capsule(barrel) if space.is_planar() => Self::of_planar_capsule(*barrel),
            Shape::Capsule(barrel) => Self::of_capsule(*barrel),
            Shape::Polytope(polytope) => Self::of_polytope(polytope, space),
            Shape::Plane | Shape::Vessel(_) => Self::centred(0.0, Vector::zeros()),
        }
    }

    /// With the centre at the origin, and these moments about x, y and z.
    fn centred(volume: f64, moments: Vector) -> Self {
        Self {
            volume,
            centre: Vector::zeros(),
            inertia: Matrix3::from_diagonal(&moments),
        }
    }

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
        Self::centred(volume, sums * (moment_factor * volume))
    }

    /// With the half length l, the moments are mr²/2 about the axis and m(r²/4 + l²/3) across it.
    fn of_cylinder(barrel: Barrel) -> Self {
        let rr = barrel.radius.powi(2);
        let volume = 2.0 * PI * rr * barrel.half_length;
        let across = rr / 4.0 + barrel.half_length.powi(2) / 3.0;
        Self::centred(volume, Vector::new(across, rr / 2.0, across) * volume)
    }

    /// The two ends make a sphere. Each half's centre lies 3r/8 beyond the end of the cylinder.
    fn of_capsule(barrel: Barrel) -> Self {
        let Barrel {
            radius,
            half_length,
        } = barrel;
        let middle = Self::of_cylinder(barrel);
        let ends = Self::of_ellipsoid(Vector::repeat(radius), Space::Spatial);
        let shift = ends.volume * half_length * (half_length + 0.75 * radius);
        let moments = (middle.inertia + ends.inertia).diagonal() + Vector::new(shift, 0.0, shift);
        Self::centred(middle.volume + ends.volume, moments)
    }

    /// A rectangle and two half disks, whose centres lie 4r/3π beyond its ends.
    fn of_planar_capsule(barrel: Barrel) -> Self {
        let Barrel {
            radius,
            half_length,
        } = barrel;
        let middle = 4.0 * radius * half_length;
        let ends = PI * radius * radius;
        let shift = half_length * (half_length + 8.0 * radius / (3.0 * PI));
        let moment = middle * (radius.powi(2) + half_length.powi(2)) / 3.0
            + ends * (radius.powi(2) / 2.0 + shift);
        Self::centred(middle + ends, Vector::repeat(moment))
    }

    /// A sum over the tetrahedra from the origin to each triangle a, b, c. With s = a + b + c, one
    /// of volume V has ∫x = Vs/4 and ∫xxᵀ = V(aaᵀ + bbᵀ + ccᵀ + ssᵀ)/20.
    fn of_polytope(polytope: &Polytope, space: Space) -> Self {
        // A prism of this density has the mass of its polygon.
        let density = match space {
            Space::Planar => 0.5 / polytope.half_extents.y,
            Space::Spatial => 1.0,
        };
        let mut volume = 0.0;
        let mut first_moment = Vector::zeros();
        let mut second_moment = Matrix3::zeros();
        for triangle in polytope.triangles() {
            let [a, b, c] = triangle.map(|corner| polytope.vertices[corner as usize]);
            let part = density * a.dot(&b.cross(&c)) / 6.0;
            let sum = a + b + c;
            volume += part;
            first_moment += sum * (part / 4.0);
            for point in [a, b, c, sum] {
                second_moment += point * point.transpose() * (part / 20.0);
            }
        }
        let centre = space.flattened(first_moment / volume);
        let spread = second_moment - centre * centre.transpose() * volume;
        let [xx, yy, zz] = spread.diagonal().into();
        let mut inertia = -spread;
        inertia.set_diagonal(&Vector::new(yy + zz, zz + xx, xx + yy));
        Self {
            volume,
            centre,
            inertia,
        }
    }
}
