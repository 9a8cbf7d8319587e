//! Reads a free body's mass and inertia, or derives them from its shapes.

use nalgebra::Matrix3;

use super::scope::Scope;
use crate::common::Result;
use crate::common::document::Node;
use crate::dynamics::body::PlacedShape;
use crate::dynamics::mass_properties::MassProperties;
use crate::dynamics::{Space, Vector, transform_point};

/// Water's, in kg/m³. In a planar scene it is per area.
const DEFAULT_DENSITY: f64 = 1000.0;

/// An inertia that is this near to a multiple of the identity, relatively, differs from it by
/// rounding alone. It is made exact, since isotropic bodies have a faster path.
const ISOTROPY_TOLERANCE: f64 = 1e-12;

/// How a body's mass is distributed, in the frame in which its table places its shapes.
pub(super) struct MassDistribution {
    pub mass: f64,
    pub centre: Vector,
    /// About the centre.
    pub inertia: Matrix3<f64>,
}

/// The mass is spread evenly over the shapes, unless `inertia` says otherwise.
pub(super) fn read_mass(
    table: &Node,
    scope: &Scope,
    shapes: &[PlacedShape],
) -> Result<MassDistribution> {
    if shapes.iter().any(|placed| placed.shape.is_wall()) {
        return Err(table.error("a plane or a vessel cannot move freely; add fixed = true"));
    }
    let has_mass = table.get("mass").is_some();
    if has_mass && let Some(density) = table.get("density") {
        return Err(density.error("the body also has a mass; keep one of the two"));
    }

    let compound = compound_properties(shapes, scope.space);
    let density = scope.positive_or(table, "density", DEFAULT_DENSITY)?;
    let mass = scope.positive_or(table, "mass", density * compound.volume)?;
    let given_inertia = table.get("inertia");
    let mut inertia = match given_inertia {
        Some(node) => read_inertia(node, scope)?,
        None => compound.inertia * (mass / compound.volume),
    };
    if shapes.is_empty() && !(has_mass && given_inertia.is_some()) {
        return Err(table.error("a free body needs a shape, or else both mass and inertia"));
    }

    // In the plane only the moment about y counts.
    let isotropic = Matrix3::from_diagonal_element(inertia.m22);
    let is_isotropic = (inertia - isotropic).amax() <= ISOTROPY_TOLERANCE * inertia.m22;
    if scope.space.is_planar() || is_isotropic {
        inertia = isotropic;
    }
    Ok(MassDistribution {
        mass,
        centre: compound.centre,
        inertia,
    })
}

/// The shapes together at unit density. By the parallel-axis theorem, one with the rotation R and
/// the volume V at the arm a from the common centre adds R I Rᵀ − V [a]×[a]× to the inertia.
fn compound_properties(shapes: &[PlacedShape], space: Space) -> MassProperties {
    let parts: Vec<MassProperties> = shapes
        .iter()
        .map(|placed| MassProperties::of(&placed.shape, space))
        .collect();
    let volume: f64 = parts.iter().map(|part| part.volume).sum();

    let mut centre = Vector::zeros();
    for (placed, part) in shapes.iter().zip(&parts) {
        centre += transform_point(&placed.offset, part.centre) * (part.volume / volume);
    }

    let mut inertia = Matrix3::zeros();
    for (placed, part) in shapes.iter().zip(&parts) {
        let axes = placed.offset.rotation.to_rotation_matrix().into_inner();
        let arm = transform_point(&placed.offset, part.centre) - centre;
        let turned = axes * part.inertia * axes.transpose();
        inertia += turned - arm.cross_matrix() * arm.cross_matrix() * part.volume;
    }
    MassProperties {
        volume,
        centre,
        inertia,
    }
}

/// One moment, three about the body's axes, or the whole symmetric matrix.
fn read_inertia(node: &Node, scope: &Scope) -> Result<Matrix3<f64>> {
    if let [moment] = node.items() {
        return Ok(Matrix3::from_diagonal_element(scope.positive(moment)?));
    }
    if scope.space.is_planar() {
        return Err(node.error("expected one number in a planar scene"));
    }
    let is_matrix = matches!(node.items(), [first_row, _, _] if first_row.items().len() > 1);
    if !is_matrix {
        return Ok(Matrix3::from_diagonal(&scope.extents(node)?));
    }
    let matrix = Matrix3::from_columns(&scope.vectors(node)?);
    if matrix != matrix.transpose() || matrix.cholesky().is_none() {
        return Err(node.error("the matrix must be symmetric and positive definite"));
    }
    Ok(matrix)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dynamics::Pose;
    use crate::dynamics::shape::Shape;

    #[test]
    fn two_unequal_pieces_of_a_box_have_the_whole_boxs_inertia() {
        let piece = |middle: f64, length: f64| PlacedShape {
            offset: Pose::translation(middle, 0.0, 0.0),
            shape: Shape::cuboid(Vector::new(length, 2.0, 3.0), Space::Spatial),
        };
        let whole = compound_properties(&[piece(0.5, 1.0), piece(2.5, 3.0)], Space::Spatial);
        // A box of 4 × 2 × 3 has the moments V(b² + c²)/12.
        let moments = Vector::new(4.0 + 9.0, 16.0 + 9.0, 16.0 + 4.0) * (24.0 / 12.0);
        assert!((whole.volume - 24.0).abs() < 1e-12);
        assert!((whole.centre - Vector::new(2.0, 0.0, 0.0)).norm() < 1e-12);
        assert!((whole.inertia - Matrix3::from_diagonal(&moments)).amax() < 1e-12);
    }
}
