//! VTK's XML formats, for ParaView.
//!
//! A sphere is a vertex with its `radius`, to be shown with the Glyph filter or as a point Gaussian.
//! Other shapes are triangles, whose points have radius 0. Planes are left out.

use std::fmt::Display;

use maud::{Markup, html};

use super::FilmFrame;
use super::mesh::mesh;
use crate::dynamics::placed;
use crate::dynamics::shape::Shape;
use crate::dynamics::world::World;

pub(crate) fn file_name(step: u64) -> String {
    format!("step-{step:06}.vtp")
}

fn array(
    name: &str,
    kind: &str,
    components: u8,
    values: impl IntoIterator<Item = impl Display>,
) -> Markup {
    html! {
        DataArray type=(kind) Name=(name) NumberOfComponents=(components) format="ascii" { @for value in values { (value) " " } }
        "\n"
    }
}

fn document(kind: &str, content: Markup) -> String {
    let root =
        html! { VTKFile type=(kind) version="0.1" byte_order="LittleEndian" { "\n" (content) } };
    format!("<?xml version=\"1.0\"?>\n{}\n", root.into_string())
}

#[deprecated(note = "use vtk::poly_data(world)?, which gives the bytes")]
pub(crate) fn snapshot(world: &World) -> String {
    text(world)
}

/// The world as PolyData.
pub(crate) fn poly_data(world: &World) -> crate::common::Result<Vec<u8>> {
    Ok(text(world).into_bytes())
}

fn text(world: &World) -> String {
    let (mut points, mut vertices, mut triangles) = (Vec::new(), Vec::new(), Vec::new());
    for (index, body) in world.bodies.iter().enumerate() {
        for (offset, shape) in &world.prototype(body).parts {
            let (pose, mesh, first) = (body.pose * offset, mesh(shape), points.len());
            if let Shape::Sphere(radius) = shape {
                vertices.push(first);
                points.push((index, pose.translation.vector, *radius));
            }
            points.extend(
                mesh.corners
                    .into_iter()
                    .map(|corner| (index, placed(&pose, corner), 0.0)),
            );
            triangles.extend(
                mesh.triangles
                    .as_flattened()
                    .iter()
                    .map(|&corner| first + corner as usize),
            );
        }
    }
    let components = |vector: crate::dynamics::Vector| -> [f32; 3] { vector.cast().into() };
    let cells = |corners: &[usize], each: usize| {
        html! { (array("connectivity", "Int64", 1, corners)) (array("offsets", "Int64", 1, (each..=corners.len()).step_by(each))) }
    };
    let piece = html! {
        PolyData { Piece NumberOfPoints=(points.len()) NumberOfVerts=(vertices.len()) NumberOfPolys=(triangles.len() / 3) {
            Points { (array("position", "Float32", 3, points.iter().flat_map(|&(_, point, _)| components(point)))) }
            PointData Scalars="radius" Vectors="velocity" {
                (array("radius", "Float32", 1, points.iter().map(|&(_, _, radius)| radius as f32)))
                (array("velocity", "Float32", 3, points.iter().flat_map(|&(body, point, _)| components(world.bodies[body].velocity_at(point)))))
                (array("body", "Int32", 1, points.iter().map(|(body, ..)| body)))
                (array("kind", "Int32", 1, points.iter().map(|&(body, ..)| world.bodies[body].prototype)))
            }
            Verts { (cells(&vertices, 1)) }
            Polys { (cells(&triangles, 3)) }
        } }
    };
    document("PolyData", piece)
}

/// The `.pvd` file that gives each snapshot in `folder` its time.
pub(crate) fn collection(folder: &str, frames: &[FilmFrame]) -> String {
    let sets = html! {
        Collection { @for frame in frames { DataSet timestep=(frame.time) file={ (folder) "/" (file_name(frame.step)) } {} "\n" } }
    };
    document("Collection", sets)
}
