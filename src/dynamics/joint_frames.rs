//! The six coordinates of one frame in another, and their gradients.

use super::body::Body;
use super::geometry::SpatialVector;
use super::{Pose, Space, Vector};

/// A translation along, or a rotation about, an axis of the joint's first frame.
#[derive(Clone, Copy)]
pub(super) enum JointCoordinate {
    AlongX,
    AlongY,
    AlongZ,
    AboutX,
    AboutY,
    AboutZ,
}

impl JointCoordinate {
    pub fn is_rotation(self) -> bool {
        matches!(self, Self::AboutX | Self::AboutY | Self::AboutZ)
    }
}

/// A coordinate at one instant.
#[derive(Clone, Copy)]
pub(super) struct CoordinateValue {
    /// In metres or radians.
    pub value: f64,
    /// For each of the two bodies.
    pub gradients: [SpatialVector; 2],
}

impl CoordinateValue {
    /// A planar scene has no motion along y and none about x or z, so rows for them would be idle.
    pub fn can_change_in(&self, space: Space, coordinate: JointCoordinate) -> bool {
        let [_, gradient] = self.gradients;
        if coordinate.is_rotation() {
            space == Space::Spatial || !space.contains(gradient.angular)
        } else {
            space.contains(gradient.linear)
        }
    }
}

/// A joint's two frames in the world, at one instant.
pub(super) struct JointFrames {
    first: FrameAxes,
    second: FrameAxes,
    /// From the first frame's origin to the second's.
    separation: Vector,
    /// From each body's centre to the second frame's origin.
    first_arm: Vector,
    second_arm: Vector,
}

/// A frame's axes in the world.
struct FrameAxes {
    x: Vector,
    y: Vector,
    z: Vector,
}

impl FrameAxes {
    fn of(frame: &Pose) -> Self {
        Self {
            x: frame.rotation * Vector::x(),
            y: frame.rotation * Vector::y(),
            z: frame.rotation * Vector::z(),
        }
    }
}

impl JointFrames {
    /// Each of the `frames` is given in its body.
    pub fn new(frames: &[Pose; 2], [first_body, second_body]: [&Body; 2]) -> Self {
        let first_frame = first_body.pose * frames[0];
        let second_frame = second_body.pose * frames[1];
        let anchor = second_frame.translation.vector;
        Self {
            first: FrameAxes::of(&first_frame),
            second: FrameAxes::of(&second_frame),
            separation: anchor - first_frame.translation.vector,
            first_arm: anchor - first_body.centre(),
            second_arm: anchor - second_body.centre(),
        }
    }

    /// The tilts about x and y stay small, so their sines serve; the angle about z may be large,
    /// and lies between −π and π.
    pub fn measure(&self, coordinate: JointCoordinate) -> CoordinateValue {
        let FrameAxes { x, y, z } = self.first;
        let second = &self.second;
        match coordinate {
            JointCoordinate::AlongX => self.translation(x),
            JointCoordinate::AlongY => self.translation(y),
            JointCoordinate::AlongZ => self.translation(z),
            JointCoordinate::AboutX => self.rotation(-y.dot(&second.z), y.cross(&second.z)),
            JointCoordinate::AboutY => self.rotation(x.dot(&second.z), second.z.cross(&x)),
            JointCoordinate::AboutZ => {
                let angle = f64::atan2(y.dot(&second.x), x.dot(&second.x));
                self.rotation(angle, z)
            }
        }
    }

    fn translation(&self, axis: Vector) -> CoordinateValue {
        CoordinateValue {
            value: axis.dot(&self.separation),
            gradients: [
                -SpatialVector::along(axis, self.first_arm),
                SpatialVector::along(axis, self.second_arm),
            ],
        }
    }

    fn rotation(&self, value: f64, axis: Vector) -> CoordinateValue {
        CoordinateValue {
            value,
            gradients: [SpatialVector::about(-axis), SpatialVector::about(axis)],
        }
    }
}
