//! Draws one frame. Walls that would hide the bodies are left out.

use super::camera::Camera;
use super::mesh::{Mesh, mesh};
use super::picture::{Picture, Raster, shaded};
use crate::dynamics::shape::Shape;
use crate::dynamics::world::World;
use crate::dynamics::{Pose, Vector, placed};

/// Shapes with a smaller radius in pixels get no outline, and spheres no pattern that shows their turning.
const SMALLEST_OUTLINED: f64 = 4.0;
const SMALLEST_PATTERNED: f64 = 14.0;

/// Of a surface with this unit normal in the camera's axes, lit from the upper left.
fn brightness(normal: Vector) -> f64 {
    0.45 + 0.55 * normal.dot(&Vector::new(-0.3, -0.6, 0.742)).max(0.0)
}

pub(super) fn picture(world: &World, poses: &[Pose], camera: &Camera) -> Picture {
    let meshes: Vec<Vec<Mesh>> = world
        .prototypes
        .iter()
        .map(|made| made.parts.iter().map(|(_, shape)| mesh(shape)).collect())
        .collect();
    let (mut raster, mut planes, mut owner) = (Raster::new(camera.size), Vec::new(), 0);
    let mut copies = vec![0_usize; world.prototypes.len()];
    world
        .free_bodies()
        .for_each(|(body, _)| copies[body.prototype as usize] += 1);
    let middle = camera.bounds[0].lerp(&camera.bounds[1], 0.5);
    for (body, pose) in world.bodies.iter().zip(poses) {
        let prototype = world.prototype(body);
        if camera.cutaway
            && copies[body.prototype as usize] > 1
            && camera.is_in_front(pose.translation.vector, middle)
        {
            continue;
        }
        for ((offset, shape), mesh) in prototype.parts.iter().zip(&meshes[body.prototype as usize])
        {
            let pose = pose * offset;
            owner += 1;
            let owner = if (SMALLEST_OUTLINED..f64::MAX)
                .contains(&(shape.reach(world.planar) * camera.scale))
            {
                owner
            } else {
                0
            };
            match shape {
                Shape::Sphere(radius) => {
                    sphere(&mut raster, camera, &pose, *radius, owner, prototype.color)
                }
                Shape::Plane => planes.push((pose, prototype.color)),
                _ => {
                    for corners in mesh.triangles.iter().map(|triangle| {
                        triangle.map(|corner| placed(&pose, mesh.corners[corner as usize]))
                    }) {
                        let centre = corners.iter().sum::<Vector>() / 3.0;
                        if !(matches!(shape, Shape::Vessel(_))
                            && camera.is_in_front(centre, pose.translation.vector))
                        {
                            let corners = corners.map(|corner| camera.project(corner));
                            let normal = (corners[1] - corners[0])
                                .cross(&(corners[2] - corners[0]))
                                .normalize();
                            raster.triangle(
                                corners,
                                owner,
                                shaded(prototype.color, brightness(normal * normal.z.signum())),
                            );
                        }
                    }
                }
            }
        }
    }
    for (pose, color) in &planes {
        plane(&mut raster, camera, pose, *color, &planes);
    }
    raster.outlined()
}

fn sphere(
    raster: &mut Raster,
    camera: &Camera,
    pose: &Pose,
    radius: f64,
    owner: u32,
    color: usize,
) {
    let (centre, radius) = (
        camera.project(pose.translation.vector),
        (radius * camera.scale).max(0.71),
    );
    let to_body = (camera.axes * pose.rotation.to_rotation_matrix().into_inner()).transpose();
    raster.fill(
        centre.add_scalar(-radius),
        centre.add_scalar(radius),
        owner,
        |x, y| {
            let (x, y) = ((x - centre.x) / radius, (y - centre.y) / radius);
            let normal = Vector::new(x, y, (1.0 - x * x - y * y).sqrt());
            let darker = radius >= SMALLEST_PATTERNED && (to_body * normal).product() > 0.0;
            (normal.z >= 0.0).then(|| {
                (
                    centre.z + radius * normal.z,
                    shaded(color, brightness(normal) * if darker { 0.86 } else { 1.0 }),
                )
            })
        },
    );
}

/// The part of a plane that faces the viewer and that the other planes leave free. Seen edge on, as
/// in a planar scene, it is drawn as the solid behind it.
fn plane(
    raster: &mut Raster,
    camera: &Camera,
    pose: &Pose,
    color: usize,
    planes: &[(Pose, usize)],
) {
    let (origin, normal) = (
        camera.project(pose.translation.vector),
        camera.axes * (pose.rotation * Vector::z()),
    );
    let corner = Vector::new(camera.size[0] as f64, camera.size[1] as f64, 0.0);
    raster.fill(Vector::zeros(), corner, 0, |x, y| {
        let height = normal.x * (x - origin.x) + normal.y * (y - origin.y);
        if normal.z.abs() < 1e-9 {
            return (height <= 0.0).then(|| (f64::MIN, shaded(color, 0.85)));
        }
        let nearness = origin.z - height / normal.z;
        let point = camera.unproject(Vector::new(x, y, nearness));
        let is_clear = |(other, _): &(Pose, usize)| {
            other.inverse_transform_point(&point.into()).z * camera.scale >= -0.01
        };
        let shown = normal.z > 0.0
            && point >= camera.bounds[0]
            && point <= camera.bounds[1]
            && planes.iter().all(is_clear);
        shown.then(|| (nearness, shaded(color, 0.45 + 0.6 * brightness(normal))))
    });
}
