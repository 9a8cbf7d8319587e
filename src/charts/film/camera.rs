//! A parallel projection that holds every frame of a film.

use nalgebra::Matrix3;

use super::frame::FilmFrame;
use super::mesh::Mesh;
use crate::dynamics::body::{PlacedShape, Prototype};
use crate::dynamics::scene::View;
use crate::dynamics::shape::Shape;
use crate::dynamics::world::World;
use crate::dynamics::{Vector, transform_point};

/// The blank around the bodies, as a share of the longest side of their box.
const MARGIN: f64 = 0.03;

/// A box whose sides are parallel to the axes.
#[derive(Clone, Copy)]
pub(super) struct AlignedBox {
    low: Vector,
    high: Vector,
}

impl AlignedBox {
    fn empty() -> Self {
        Self {
            low: Vector::repeat(f64::INFINITY),
            high: Vector::repeat(f64::NEG_INFINITY),
        }
    }

    /// Grows to hold a sphere.
    fn include(&mut self, centre: Vector, radius: f64) {
        self.low = self.low.inf(&centre.add_scalar(-radius));
        self.high = self.high.sup(&centre.add_scalar(radius));
    }

    fn sides(&self) -> Vector {
        self.high - self.low
    }

    fn corners(&self) -> Vec<Vector> {
        let mut corners = Vec::new();
        for z in [self.low.z, self.high.z] {
            for y in [self.low.y, self.high.y] {
                for x in [self.low.x, self.high.x] {
                    corners.push(Vector::new(x, y, z));
                }
            }
        }
        corners
    }

    pub fn centre(&self) -> Vector {
        self.low.lerp(&self.high, 0.5)
    }

    pub fn contains(&self, point: Vector) -> bool {
        // Vectors compare component by component.
        point >= self.low && point <= self.high
    }
}

pub(super) struct Camera {
    /// Its rows point right, down and towards the viewer.
    pub axes: Matrix3<f64>,
    /// Pixels to a unit of length.
    pub scale: f64,
    /// The picture's upper left corner, in the camera's axes and the world's unit.
    origin: Vector,
    /// Of the picture, in pixels.
    pub width: usize,
    pub height: usize,
    /// Around all that is shown. Planes are drawn within it.
    pub bounds: AlignedBox,
    /// Whether to leave out the near half of each fill.
    pub cutaway: bool,
}

impl Camera {
    /// A camera for pictures whose longer side has `size` pixels.
    pub fn new(world: &World, frames: &[FilmFrame], view: View, size: f64) -> Self {
        let axes = axes(view);
        let bounds = shown_box(world, frames);
        let mut seen = AlignedBox::empty();
        for corner in bounds.corners() {
            seen.include(axes * corner, 0.0);
        }
        let sides = seen.sides();
        let scale = size / sides.xy().max();
        Self {
            axes,
            scale,
            origin: seen.low,
            width: ((sides.x * scale) as usize).max(1),
            height: ((sides.y * scale) as usize).max(1),
            bounds,
            cutaway: view.cutaway,
        }
    }

    /// Column, row and nearness, in pixels.
    pub fn project(&self, point: Vector) -> Vector {
        (self.axes * point - self.origin) * self.scale
    }

    pub fn unproject(&self, pixel: Vector) -> Vector {
        self.axes.tr_mul(&(pixel / self.scale + self.origin))
    }

    /// Whether a point is on the viewer's side of the upright plane through `middle`.
    pub fn is_in_front(&self, point: Vector, middle: Vector) -> bool {
        let towards_viewer = self.axes.row(2).transpose();
        towards_viewer.xy().dot(&(point - middle).xy()) > 0.0
    }
}

fn axes(view: View) -> Matrix3<f64> {
    let (sin_azimuth, cos_azimuth) = view.azimuth.sin_cos();
    let (sin_elevation, cos_elevation) = view.elevation.sin_cos();
    let right = Vector::new(cos_azimuth, sin_azimuth, 0.0);
    let towards_viewer = Vector::new(
        sin_azimuth * cos_elevation,
        -cos_azimuth * cos_elevation,
        sin_elevation,
    );
    let down = right.cross(&towards_viewer);
    Matrix3::from_columns(&[right, down, towards_viewer]).transpose()
}

/// The box that holds every body in every frame, with a margin. Planes do not count.
fn shown_box(world: &World, frames: &[FilmFrame]) -> AlignedBox {
    let prototypes = world.prototypes.iter().map(AsRef::as_ref);
    let hulls: Vec<Vec<HullPoint>> = prototypes.map(hull_points).collect();
    let mut bounds = AlignedBox::empty();
    for frame in frames {
        for (body, pose) in world.bodies.iter().zip(&frame.poses) {
            for point in &hulls[body.prototype as usize] {
                bounds.include(transform_point(pose, point.centre), point.radius);
            }
        }
    }
    let is_length = |side: &f64| (0.0..f64::MAX).contains(side);
    if !bounds.sides().iter().all(is_length) {
        // There is nothing to show, or a body has flown off to infinity.
        bounds.low = Vector::repeat(-1.0);
        bounds.high = Vector::repeat(1.0);
    }
    if world.space.is_planar() {
        bounds.low.y = 0.0;
        bounds.high.y = 0.0;
    }
    let margin = MARGIN * bounds.sides().max();
    AlignedBox {
        low: bounds.low.add_scalar(-margin),
        high: bounds.high.add_scalar(margin),
    }
}

/// A sphere of a body, or with radius 0 a corner, in the body's frame.
struct HullPoint {
    centre: Vector,
    radius: f64,
}

fn hull_points(prototype: &Prototype) -> Vec<HullPoint> {
    let mut points = Vec::new();
    for PlacedShape { offset, shape } in &prototype.shapes {
        if let &Shape::Sphere(radius) = shape {
            let centre = offset.translation.vector;
            points.push(HullPoint { centre, radius });
        }
        for corner in Mesh::of(shape).corners {
            points.push(HullPoint {
                centre: transform_point(offset, corner),
                radius: 0.0,
            });
        }
    }
    points
}
