//! Triangles for the shapes that are not drawn exactly.

use std::f64::consts::{PI, TAU};

use crate::dynamics::Vector;
use crate::dynamics::shape::{Barrel, Shape};

/// The sides of a round body, and the bands of an ellipsoid from pole to pole. Chosen by eye.
const BODY_SECTORS: u32 = 24;
/// The sides of a vessel, which fills the picture and so needs more.
const VESSEL_SECTORS: u32 = 64;

/// A surface in its shape's own frame.
#[derive(Default)]
pub(super) struct Mesh {
    pub corners: Vec<Vector>,
    /// Indices of corners.
    pub triangles: Vec<[u32; 3]>,
}

impl Mesh {
    /// Empty for spheres and planes.
    pub fn of(shape: &Shape) -> Self {
        match shape {
            Shape::Sphere(_) | Shape::Plane => Self::default(),
            Shape::Vessel(profile) => Self::revolved(profile, VESSEL_SECTORS),
            Shape::Ellipsoid(semi_axes) => Self::ellipsoid(semi_axes),
            Shape::Cylinder(barrel) => Self::cylinder(*barrel),
            Shape::Capsule(barrel) => Self::capsule(*barrel),
            Shape::Polytope(polytope) => Self {
                corners: polytope.vertices.clone(),
                triangles: polytope.triangles(),
            },
        }
    }

    fn ellipsoid(semi_axes: &Vector) -> Self {
        let mut meridian = Vec::new();
        for band in 0..=BODY_SECTORS {
            let (sin, cos) = (PI * f64::from(band) / f64::from(BODY_SECTORS)).sin_cos();
            meridian.push([sin, cos]);
        }
        let mut mesh = Self::revolved(&meridian, BODY_SECTORS);
        for corner in &mut mesh.corners {
            corner.component_mul_assign(semi_axes);
        }
        mesh
    }

    fn cylinder(
        Barrel {
            radius,
            half_length,
        }: Barrel,
    ) -> Self {
        let profile = [
            [0.0, -half_length],
            [radius, -half_length],
            [radius, half_length],
            [0.0, half_length],
        ];
        Self::revolved_about_y(&profile)
    }

    fn capsule(
        Barrel {
            radius,
            half_length,
        }: Barrel,
    ) -> Self {
        let bands_per_end = BODY_SECTORS / 4;
        let mut profile = Vec::new();
        for (centre, first_band) in [(-half_length, 0), (half_length, bands_per_end)] {
            for band in first_band..=first_band + bands_per_end {
                let (sin, cos) = (TAU * f64::from(band) / f64::from(BODY_SECTORS)).sin_cos();
                profile.push([radius * sin, centre - radius * cos]);
            }
        }
        Self::revolved_about_y(&profile)
    }

    /// A polyline of (radius, y), turned about the y axis.
    fn revolved_about_y(profile: &[[f64; 2]]) -> Self {
        let mut mesh = Self::revolved(profile, BODY_SECTORS);
        for corner in &mut mesh.corners {
            *corner = corner.yzx();
        }
        mesh
    }

    /// A polyline of (radius, z), turned about the z axis.
    fn revolved(profile: &[[f64; 2]], sectors: u32) -> Self {
        let mut mesh = Self::default();
        for &[radius, z] in profile {
            for sector in 0..sectors {
                let (sin, cos) = (TAU * f64::from(sector) / f64::from(sectors)).sin_cos();
                mesh.corners
                    .push(Vector::new(radius * cos, radius * sin, z));
            }
        }
        // Two triangles join each side of a ring to the same side of the next.
        for ring in 0..profile.len() as u32 - 1 {
            for sector in 0..sectors {
                let here = ring * sectors + sector;
                let beside = ring * sectors + (sector + 1) % sectors;
                mesh.triangles.push([here, beside, here + sectors]);
                mesh.triangles
                    .push([beside, beside + sectors, here + sectors]);
            }
        }
        mesh
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ellipsoids_mesh_is_closed_and_nearly_fills_it() {
        let mesh = Mesh::of(&Shape::Ellipsoid(Vector::new(1.0, 2.0, 3.0)));
        // By the divergence theorem, a closed surface has this volume about any point.
        let apex = Vector::new(10.0, 20.0, -30.0);
        let mut volume = 0.0;
        for triangle in &mesh.triangles {
            let [a, b, c] = triangle.map(|corner| mesh.corners[corner as usize] - apex);
            volume += a.dot(&b.cross(&c)) / 6.0;
        }
        let share = volume.abs() / (4.0 / 3.0 * PI * 6.0);
        assert!((0.98..1.0).contains(&share), "{share}");
    }
}
