//! Vectors, rotations and poses in space.

use nalgebra::Quaternion;

pub(crate) type Vector = nalgebra::Vector3<f64>;
pub(crate) type Rotation = nalgebra::UnitQuaternion<f64>;
/// A frame: where its origin is, and how its axes are turned.
pub(crate) type Pose = nalgebra::Isometry3<f64>;

/// Where the cosine between an axis and x is this large, too little of x is left at right angles
/// to the axis to give an accurate direction.
const NEARLY_PARALLEL_COSINE: f64 = 0.9;

/// Where a point that is given in the pose's frame lies.
pub(crate) fn transform_point(pose: &Pose, point: Vector) -> Vector {
    pose.rotation * point + pose.translation.vector
}

/// The position, then the quaternion with its scalar part last.
pub(crate) fn pose_to_numbers(pose: &Pose) -> [f64; 7] {
    let [x, y, z] = pose.translation.vector.into();
    let [i, j, k, w] = pose.rotation.coords.into();
    [x, y, z, i, j, k, w]
}

/// The inverse of [`pose_to_numbers`], to the bit.
pub(crate) fn pose_from_numbers(&[x, y, z, i, j, k, w]: &[f64; 7]) -> Pose {
    let rotation = Rotation::new_unchecked(Quaternion::new(w, i, j, k));
    Pose::from_parts([x, y, z].into(), rotation)
}

/// A unit vector at right angles to the unit vector `axis`: as near to x as can be, or else to y.
pub(super) fn perpendicular(axis: Vector) -> Vector {
    let target = if axis.x.abs() < NEARLY_PARALLEL_COSINE {
        Vector::x()
    } else {
        Vector::y()
    };
    (target - axis * axis.dot(&target)).normalize()
}
