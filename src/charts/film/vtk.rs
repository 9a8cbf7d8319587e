//! VTK's XML formats, for ParaView.
//!
//! A sphere is a vertex with its `radius`, to be shown with the Glyph filter or as a point
//! Gaussian. Other shapes are triangles, whose points have radius 0. Planes are left out.

use maud::html;
use vtkio::model::{
    Attribute, Attributes, ByteOrder, DataSet, PolyDataPiece, Version, VertexNumbers, Vtk,
};

use super::frame::FilmFrame;
use super::mesh::Mesh;
use crate::common::{Result, invalid};
use crate::dynamics::shape::Shape;
use crate::dynamics::world::World;
use crate::dynamics::{Vector, transform_point};

const XML_DECLARATION: &str = "<?xml version=\"1.0\"?>";

/// The name of the file with the world after this step.
pub(crate) fn file_name(step: u64) -> String {
    format!("step-{step:06}.vtp")
}

/// The world as a `.vtp` file.
pub(crate) fn poly_data(world: &World) -> Result<Vec<u8>> {
    let file = Vtk {
        version: Version::new_xml(1, 0),
        title: String::new(),
        byte_order: ByteOrder::LittleEndian,
        data: DataSet::inline(PolyArrays::of(world).into_piece()),
        file_path: None,
    };
    let mut bytes = Vec::new();
    file.write_xml(&mut bytes)
        .map_err(|error| invalid!("cannot write the VTK file: {error}"))?;
    // vtkio has no way to name the array of coordinates.
    let root = String::from_utf8_lossy(&bytes).replacen("Name=\"Points\"", "Name=\"position\"", 1);
    // It also claims this range for every array. Without the claim, readers find the true one.
    let root = root.replace(" RangeMin=\"0\" RangeMax=\"0\"", "");
    Ok(format!("{XML_DECLARATION}\n{root}\n").into_bytes())
}

/// The arrays of a PolyData file.
#[derive(Default)]
struct PolyArrays {
    /// Three numbers for each point.
    positions: Vec<f32>,
    velocities: Vec<f32>,
    /// One number for each point.
    radii: Vec<f32>,
    bodies: Vec<i32>,
    prototypes: Vec<i32>,
    /// The point of each sphere.
    vertices: Vec<u64>,
    /// The three points of each triangle.
    triangles: Vec<u64>,
}

impl PolyArrays {
    fn of(world: &World) -> Self {
        let mut arrays = Self::default();
        for (index, body) in world.bodies.iter().enumerate() {
            for part in &world.prototype(body).shapes {
                let pose = body.pose * part.offset;
                let first_point = arrays.radii.len() as u64;
                if let Shape::Sphere(radius) = part.shape {
                    arrays.vertices.push(first_point);
                    arrays.add_point(world, index, pose.translation.vector, radius);
                }
                let mesh = Mesh::of(&part.shape);
                for corner in mesh.corners {
                    arrays.add_point(world, index, transform_point(&pose, corner), 0.0);
                }
                for &corner in mesh.triangles.as_flattened() {
                    arrays.triangles.push(first_point + u64::from(corner));
                }
            }
        }
        arrays
    }

    fn add_point(&mut self, world: &World, body_index: usize, position: Vector, radius: f64) {
        let body = &world.bodies[body_index];
        let velocity = body.velocity_at(position);
        self.positions.extend(position.cast::<f32>().iter());
        self.velocities.extend(velocity.cast::<f32>().iter());
        self.radii.push(radius as f32);
        self.bodies.push(body_index as i32);
        self.prototypes.push(body.prototype as i32);
    }

    fn into_piece(self) -> PolyDataPiece {
        let point = vec![
            Attribute::scalars("radius", 1).with_data(self.radii),
            Attribute::vectors("velocity").with_data(self.velocities),
            Attribute::generic("body", 1).with_data(self.bodies),
            Attribute::generic("kind", 1).with_data(self.prototypes),
        ];
        PolyDataPiece {
            points: self.positions.into(),
            verts: Some(cells(self.vertices, 1)),
            polys: Some(cells(self.triangles, 3)),
            lines: None,
            strips: None,
            data: Attributes {
                point,
                cell: Vec::new(),
            },
        }
    }
}

/// Cells of `points_per_cell` points each. VTK's offsets are those of the cells' ends.
fn cells(connectivity: Vec<u64>, points_per_cell: u64) -> VertexNumbers {
    let count = connectivity.len() as u64 / points_per_cell;
    VertexNumbers::XML {
        connectivity,
        offsets: (1..=count).map(|cell| cell * points_per_cell).collect(),
    }
}

/// The `.pvd` file that gives each frame's file in `folder` its time. The format is ParaView's
/// own, and vtkio does not have it.
pub(crate) fn collection(folder: &str, frames: &[FilmFrame]) -> String {
    let root = html! {
        VTKFile type="Collection" version="0.1" byte_order="LittleEndian" {
            "\n"
            Collection {
                @for frame in frames {
                    DataSet timestep=(frame.time) file={ (folder) "/" (file_name(frame.step)) } {}
                    "\n"
                }
            }
        }
    };
    format!("{XML_DECLARATION}\n{}\n", root.into_string())
}

/// The steps whose files a [`collection`] lists.
pub(crate) fn steps_in_collection(collection: &str) -> Vec<u64> {
    let mut steps = Vec::new();
    for after_prefix in collection.split("/step-") {
        if let Some((digits, _)) = after_prefix.split_once(".vtp")
            && let Ok(step) = digits.parse()
        {
            steps.push(step);
        }
    }
    steps
}
