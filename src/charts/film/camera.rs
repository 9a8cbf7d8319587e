//! A parallel projection that holds every frame of a film.

use nalgebra::Matrix3;

use super::FilmFrame;
use super::mesh::mesh;
use crate::dynamics::scene::View;
use crate::dynamics::shape::Shape;
use crate::dynamics::world::World;
use crate::dynamics::{Vector, placed};

pub(super) struct Camera {
    /// Its rows point right, down and towards the viewer.
    pub axes: Matrix3<f64>,
    /// Pixels to a unit of length.
    pub scale: f64,
    offset: Vector,
    pub size: [usize; 2],
    /// The corners of a box around all that is shown. Planes are drawn within it.
    pub bounds: [Vector; 2],
    pub cutaway: bool,
}

impl Camera {
    pub fn new(world: &World, frames: &[FilmFrame], view: View, size: f64) -> Self {
        let ((sin_azimuth, cos_azimuth), (sin_elevation, cos_elevation)) =
            (view.azimuth.sin_cos(), view.elevation.sin_cos());
        let right = Vector::new(cos_azimuth, sin_azimuth, 0.0);
        let towards = Vector::new(
            sin_azimuth * cos_elevation,
            -cos_azimuth * cos_elevation,
            sin_elevation,
        );
        let axes = Matrix3::from_columns(&[right, right.cross(&towards), towards]).transpose();

        // Points with radii that outline each prototype.
        let outlines: Vec<Vec<(Vector, f64)>> = world
            .prototypes
            .iter()
            .map(|prototype| {
                let points = prototype
                    .parts
                    .iter()
                    .flat_map(|(offset, shape)| match shape {
                        Shape::Sphere(radius) => vec![(offset.translation.vector, *radius)],
                        _ => mesh(shape)
                            .corners
                            .into_iter()
                            .map(|corner| (placed(offset, corner), 0.0))
                            .collect(),
                    });
                points.collect()
            })
            .collect();
        let mut bounds = [
            Vector::repeat(f64::INFINITY),
            Vector::repeat(f64::NEG_INFINITY),
        ];
        for (body, pose) in frames
            .iter()
            .flat_map(|frame| world.bodies.iter().zip(&frame.poses))
        {
            for &(point, radius) in &outlines[body.prototype as usize] {
                let point = placed(pose, point);
                bounds = [
                    bounds[0].inf(&point.add_scalar(-radius)),
                    bounds[1].sup(&point.add_scalar(radius)),
                ];
            }
        }
        if !(bounds[1] - bounds[0])
            .iter()
            .all(|length| (0.0..f64::MAX).contains(length))
        {
            bounds = [Vector::repeat(-1.0), Vector::repeat(1.0)];
        }
        if world.planar {
            (bounds[0].y, bounds[1].y) = (0.0, 0.0);
        }
        let margin = 0.03 * (bounds[1] - bounds[0]).max();
        let bounds = [bounds[0].add_scalar(-margin), bounds[1].add_scalar(margin)];
        let corners =
            (0..8).map(|corner| axes * Vector::from_fn(|axis, _| bounds[corner >> axis & 1][axis]));
        let (low, high) = corners.fold(
            (axes * bounds[0], axes * bounds[0]),
            |(low, high), corner| (low.inf(&corner), high.sup(&corner)),
        );
        let scale = size / (high - low).xy().max();
        let size = [0, 1].map(|axis| (((high - low)[axis] * scale) as usize).max(1));
        Self {
            axes,
            scale,
            offset: low,
            size,
            bounds,
            cutaway: view.cutaway,
        }
    }

    /// Column, row and nearness, in pixels.
    pub fn project(&self, point: Vector) -> Vector {
        (self.axes * point - self.offset) * self.scale
    }

    pub fn unproject(&self, pixel: Vector) -> Vector {
        self.axes.tr_mul(&(pixel / self.scale + self.offset))
    }

    /// Whether a point is on the viewer's side of the upright plane through `middle`.
    pub fn is_in_front(&self, point: Vector, middle: Vector) -> bool {
        self.axes
            .row(2)
            .transpose()
            .xy()
            .dot(&(point - middle).xy())
            > 0.0
    }
}
