//! Triangles for the shapes that are not drawn exactly.

use std::f64::consts::{PI, TAU};

use crate::dynamics::Vector;
use crate::dynamics::shape::{Shape, from_parry};

#[derive(Default)]
pub(super) struct Mesh {
    pub corners: Vec<Vector>,
    pub triangles: Vec<[u32; 3]>,
}

/// Empty for spheres and planes.
pub(super) fn mesh(shape: &Shape) -> Mesh {
    match shape {
        Shape::Sphere(_) | Shape::Plane => Mesh::default(),
        Shape::Vessel(profile) => revolved(profile, 64),
        Shape::Ellipsoid(axes) => {
            let meridian: Vec<[f64; 2]> = (0..=24)
                .map(|step| (PI * f64::from(step) / 24.0).sin_cos().into())
                .collect();
            let mut sphere = revolved(&meridian, 24);
            sphere
                .corners
                .iter_mut()
                .for_each(|corner| corner.component_mul_assign(axes));
            sphere
        }
        Shape::Convex(convex) => {
            let found = convex.as_cuboid().map(|cuboid| cuboid.to_trimesh());
            let found =
                found.or_else(|| convex.as_cylinder().map(|cylinder| cylinder.to_trimesh(24)));
            let (corners, triangles) = found
                .or_else(|| convex.as_convex_polyhedron().map(|hull| hull.to_trimesh()))
                .unwrap_or_default();
            Mesh {
                corners: corners.into_iter().map(from_parry).collect(),
                triangles,
            }
        }
    }
}

fn revolved(profile: &[[f64; 2]], sectors: u32) -> Mesh {
    let ring = |&[radius, z]: &[f64; 2]| {
        (0..sectors)
            .map(move |sector| (TAU * f64::from(sector) / f64::from(sectors)).sin_cos())
            .map(move |(sin, cos)| Vector::new(radius * cos, radius * sin, z))
    };
    let quad = |here: u32| {
        let beside = here - here % sectors + (here + 1) % sectors;
        [
            [here, beside, here + sectors],
            [beside, beside + sectors, here + sectors],
        ]
    };
    Mesh {
        corners: profile.iter().flat_map(ring).collect(),
        triangles: (0..(profile.len() as u32 - 1) * sectors)
            .flat_map(quad)
            .collect(),
    }
}
