//! Rigid bodies, joints, collision detection, time stepping and scenes.

mod assemble;
mod collision;
mod formula;
mod joint;
mod recycle;
mod rules;
pub(crate) mod scene;
pub(crate) mod shape;
mod stepper;
#[cfg(test)]
mod tests;
mod warm_start;
pub(crate) mod world;

pub(crate) use scene::Scene;
pub(crate) use stepper::{Simulation, Step, StepStatistics};

pub(crate) type Vector = nalgebra::Vector3<f64>;
pub(crate) type Rotation = nalgebra::UnitQuaternion<f64>;
pub(crate) type Pose = nalgebra::Isometry3<f64>;

/// Where a point that is given in the pose's frame lies.
pub(crate) fn placed(pose: &Pose, point: Vector) -> Vector {
    pose.rotation * point + pose.translation.vector
}

/// The position, then the quaternion.
pub(crate) fn pose_numbers(pose: &Pose) -> [f64; 7] {
    let (place, turn) = (pose.translation.vector, pose.rotation.coords);
    [place.x, place.y, place.z, turn.x, turn.y, turn.z, turn.w]
}

pub(crate) fn pose_from(&[x, y, z, i, j, k, w]: &[f64; 7]) -> Pose {
    Pose::from_parts(
        [x, y, z].into(),
        Rotation::new_unchecked(nalgebra::Quaternion::new(w, i, j, k)),
    )
}

/// A unit vector at right angles to the unit vector `axis`: as near to x as can be, or else to y.
fn perpendicular(axis: Vector) -> Vector {
    let seed = if axis.x.abs() < 0.9 {
        Vector::x()
    } else {
        Vector::y()
    };
    (seed - axis * axis.dot(&seed)).normalize()
}
