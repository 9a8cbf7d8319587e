//! Draws one frame. Walls that would hide the bodies are left out.

use super::camera::Camera;
use super::mesh::Mesh;
use super::palette::Shades;
use super::picture::Picture;
use super::raster::{Fragment, NO_OUTLINE, Raster};
use crate::dynamics::body::Prototype;
use crate::dynamics::shape::Shape;
use crate::dynamics::world::World;
use crate::dynamics::{Pose, Vector, transform_point};

/// In pixels. A shape with a smaller radius would be all outline, so it gets none.
const SMALLEST_OUTLINED: f64 = 4.0;
/// In pixels. A sphere with a smaller radius gets no pattern that shows its turning.
const SMALLEST_PATTERNED: f64 = 14.0;
/// In pixels: √½, the least radius at which a sphere always covers the centre of some pixel.
const SMALLEST_RADIUS: f64 = 0.71;

/// The unit vector to the light, which is at the viewer's upper left, in the camera's axes.
const LIGHT: Vector = Vector::new(-0.3, -0.6, 0.742);
/// The brightnesses here are chosen by eye. This is that of a surface in shadow.
const AMBIENT_BRIGHTNESS: f64 = 0.45;
/// What the light adds to a surface that faces it.
const DIFFUSE_BRIGHTNESS: f64 = 0.55;
/// Every other octant of a sphere is darkened by this factor.
const PATTERN_DARKENING: f64 = 0.86;
/// Planes are paler than bodies: they get the ambient light again, and this share of their own.
const PLANE_CONTRAST: f64 = 0.6;
/// Of the solid behind a plane that is seen edge on.
const SECTION_BRIGHTNESS: f64 = 0.85;

/// A plane is seen edge on if its unit normal has less than this towards the viewer.
const EDGE_ON: f64 = 1e-9;
/// In pixels. A point this far below a plane still counts as on it, in spite of rounding.
const PLANE_SLACK: f64 = 0.01;

/// Of a surface with this unit normal in the camera's axes.
fn brightness(normal: Vector) -> f64 {
    AMBIENT_BRIGHTNESS + DIFFUSE_BRIGHTNESS * normal.dot(&LIGHT).max(0.0)
}

/// One shape, where it is in this frame.
#[derive(Clone, Copy)]
struct ShapeInView {
    pose: Pose,
    shades: Shades,
    /// Its number among all shapes, or [`NO_OUTLINE`].
    number: u32,
}

/// The picture of the world's bodies at these poses.
pub(super) fn render(world: &World, poses: &[Pose], camera: &Camera) -> Picture {
    let prototypes = world.prototypes.iter().map(AsRef::as_ref);
    let meshes: Vec<Vec<Mesh>> = prototypes.map(meshes_of).collect();
    let copies = free_copies(world);
    let middle = camera.bounds.centre();
    let mut raster = Raster::new(camera.width, camera.height);
    let mut planes = Vec::new();
    let mut shapes_so_far = 0;

    for (body, pose) in world.bodies.iter().zip(poses) {
        let is_in_fill = copies[body.prototype as usize] > 1;
        if camera.cutaway && is_in_fill && camera.is_in_front(pose.translation.vector, middle) {
            continue;
        }
        let prototype = world.prototype(body);
        for (part, mesh) in prototype
            .shapes
            .iter()
            .zip(&meshes[body.prototype as usize])
        {
            shapes_so_far += 1;
            let pixel_radius = part.shape.bounding_radius(world.space) * camera.scale;
            let is_outlined = (SMALLEST_OUTLINED..f64::MAX).contains(&pixel_radius);
            let seen = ShapeInView {
                pose: pose * part.offset,
                shades: Shades::of(prototype.color),
                number: if is_outlined {
                    shapes_so_far
                } else {
                    NO_OUTLINE
                },
            };
            match part.shape {
                Shape::Sphere(radius) => draw_sphere(&mut raster, camera, &seen, radius),
                Shape::Plane => planes.push(seen),
                Shape::Vessel(_) => draw_far_half(&mut raster, camera, &seen, mesh),
                Shape::Ellipsoid(_)
                | Shape::Cylinder(_)
                | Shape::Capsule(_)
                | Shape::Polytope(_) => draw_mesh(&mut raster, camera, &seen, mesh),
            }
        }
    }
    for plane in &planes {
        draw_plane(&mut raster, camera, plane, &planes);
    }
    raster.outlined()
}

fn meshes_of(prototype: &Prototype) -> Vec<Mesh> {
    let shapes = prototype.shapes.iter();
    shapes.map(|part| Mesh::of(&part.shape)).collect()
}

/// The number of free bodies of each prototype.
fn free_copies(world: &World) -> Vec<usize> {
    let mut copies = vec![0; world.prototypes.len()];
    for (body, _) in world.free_bodies() {
        copies[body.prototype as usize] += 1;
    }
    copies
}

/// The mesh's triangles in the world.
fn triangles(mesh: &Mesh, pose: &Pose) -> impl Iterator<Item = [Vector; 3]> {
    let place = |corner: u32| transform_point(pose, mesh.corners[corner as usize]);
    mesh.triangles.iter().map(move |corners| corners.map(place))
}

fn draw_mesh(raster: &mut Raster, camera: &Camera, seen: &ShapeInView, mesh: &Mesh) {
    for corners in triangles(mesh, &seen.pose) {
        draw_triangle(raster, camera, seen, corners);
    }
}

/// Leaves out the half of a vessel that would hide what is in it.
fn draw_far_half(raster: &mut Raster, camera: &Camera, seen: &ShapeInView, mesh: &Mesh) {
    for corners in triangles(mesh, &seen.pose) {
        let centre = corners.iter().sum::<Vector>() / 3.0;
        if !camera.is_in_front(centre, seen.pose.translation.vector) {
            draw_triangle(raster, camera, seen, corners);
        }
    }
}

fn draw_triangle(raster: &mut Raster, camera: &Camera, seen: &ShapeInView, corners: [Vector; 3]) {
    let [a, b, c] = corners.map(|corner| camera.project(corner));
    let normal = (b - a).cross(&(c - a)).normalize();
    let facing_viewer = normal * normal.z.signum();
    let color = seen.shades.at(brightness(facing_viewer));
    raster.triangle([a, b, c], seen.number, color);
}

fn draw_sphere(raster: &mut Raster, camera: &Camera, seen: &ShapeInView, radius: f64) {
    let centre = camera.project(seen.pose.translation.vector);
    let radius = (radius * camera.scale).max(SMALLEST_RADIUS);
    let body_axes = seen.pose.rotation.to_rotation_matrix().into_inner();
    let camera_to_body = (camera.axes * body_axes).transpose();
    let surface = |column: f64, row: f64| {
        let x = (column - centre.x) / radius;
        let y = (row - centre.y) / radius;
        let normal = Vector::new(x, y, (1.0 - x * x - y * y).sqrt());
        if normal.z.is_nan() {
            // The pixel is outside the sphere's disc.
            return None;
        }
        let mut light = brightness(normal);
        if radius >= SMALLEST_PATTERNED && (camera_to_body * normal).product() > 0.0 {
            light *= PATTERN_DARKENING;
        }
        Some(Fragment {
            nearness: centre.z + radius * normal.z,
            color: seen.shades.at(light),
        })
    };
    let low = centre.add_scalar(-radius);
    let high = centre.add_scalar(radius);
    raster.fill(low, high, seen.number, surface);
}

/// The part of a plane that faces the viewer and that the other planes leave free. Seen edge on, as
/// in a planar scene, it is drawn as the solid behind it.
fn draw_plane(raster: &mut Raster, camera: &Camera, seen: &ShapeInView, planes: &[ShapeInView]) {
    let origin = camera.project(seen.pose.translation.vector);
    let normal = camera.axes * (seen.pose.rotation * Vector::z());
    // Of a pixel at the origin's nearness, above the plane.
    let height = |x: f64, y: f64| normal.x * (x - origin.x) + normal.y * (y - origin.y);
    let far_corner = Vector::new(camera.width as f64, camera.height as f64, 0.0);

    if normal.z.abs() < EDGE_ON {
        let color = seen.shades.at(SECTION_BRIGHTNESS);
        raster.fill(Vector::zeros(), far_corner, NO_OUTLINE, |x, y| {
            let nearness = f64::MIN;
            (height(x, y) <= 0.0).then_some(Fragment { nearness, color })
        });
    } else if normal.z > 0.0 {
        let light = AMBIENT_BRIGHTNESS + PLANE_CONTRAST * brightness(normal);
        let color = seen.shades.at(light);
        raster.fill(Vector::zeros(), far_corner, NO_OUTLINE, |x, y| {
            let nearness = origin.z - height(x, y) / normal.z;
            let point = camera.unproject(Vector::new(x, y, nearness));
            let is_shown = camera.bounds.contains(point) && is_above_all(point, planes, camera);
            is_shown.then_some(Fragment { nearness, color })
        });
    }
}

fn is_above_all(point: Vector, planes: &[ShapeInView], camera: &Camera) -> bool {
    planes.iter().all(|plane| {
        let height = plane.pose.inverse_transform_point(&point.into()).z;
        height * camera.scale >= -PLANE_SLACK
    })
}
