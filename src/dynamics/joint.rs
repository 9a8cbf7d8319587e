//! Joints and motors as bilateral rows Ψ(q, t) = 0 (Tasora & Anitescu 2011, §2.3).
//!
//! Each of a joint's two bodies carries a frame. The second has six coordinates in the first, and
//! the joint keeps some of them at zero. A row's velocity is ∇Ψᵀv⁺ + ∂Ψ/∂t.

use std::f64::consts::{PI, TAU};

use super::body::Body;
use super::formula::Formula;
use super::geometry::SpatialVector;
use super::integration::StepInterval;
use super::{Pose, Space, Vector};
use crate::common::named_enum;

/// In a planar scene each of a joint's axes is y or at right angles to y, so its y component is
/// about ±1 or about 0. This tells the two apart.
const ALONG_Y: f64 = 0.5;

named_enum! {
    pub(super) enum JointKind {
        Ball = "ball",
        Revolute = "revolute",
        Prismatic = "prismatic",
        Fixed = "fixed",
    }
}

/// A translation along, or a rotation about, an axis of the joint's first frame.
#[derive(Clone, Copy)]
enum JointCoordinate {
    AlongX,
    AlongY,
    AlongZ,
    AboutX,
    AboutY,
    AboutZ,
}

impl JointKind {
    /// The coordinates that the joint keeps at zero.
    fn locked_coordinates(self) -> &'static [JointCoordinate] {
        use JointCoordinate::{AboutX, AboutY, AboutZ, AlongX, AlongY, AlongZ};
        match self {
            Self::Ball => &[AlongX, AlongY, AlongZ],
            Self::Revolute => &[AlongX, AlongY, AlongZ, AboutX, AboutY],
            Self::Prismatic => &[AlongX, AlongY, AboutX, AboutY, AboutZ],
            Self::Fixed => &[AlongX, AlongY, AlongZ, AboutX, AboutY, AboutZ],
        }
    }

    /// Whether the joint leaves exactly one coordinate free, for a motor to act on.
    pub fn takes_motor(self) -> bool {
        matches!(self, Self::Revolute | Self::Prismatic)
    }

    fn motor_coordinate(self) -> JointCoordinate {
        if self == Self::Prismatic {
            JointCoordinate::AlongZ
        } else {
            JointCoordinate::AboutZ
        }
    }
}

/// What a motor's formula prescribes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum MotorKind {
    /// The angle or the displacement from the start, by one more row.
    Position,
    /// Its rate, by one more row.
    Speed,
    /// A torque or a force between the bodies, with no row.
    Effort,
}

/// What acts on the free coordinate of a revolute or prismatic joint.
#[derive(Clone)]
pub(super) struct Motor {
    pub kind: MotorKind,
    /// A formula of time.
    pub formula: Formula,
}

#[derive(Clone)]
pub(crate) struct Joint {
    pub(super) kind: JointKind,
    /// Indices into the world's bodies. At least one of the two is free.
    pub bodies: [usize; 2],
    /// The joint's frame in each body. They coincide at the start, and z is the joint's axis.
    pub frames: [Pose; 2],
    pub(super) motor: Option<Motor>,
}

/// One bilateral row.
#[derive(Clone, Copy)]
pub(super) struct JointRow {
    /// Indices into the world's bodies.
    pub bodies: [usize; 2],
    /// Ψ, in metres or radians.
    pub error: f64,
    /// What the row's velocity holds besides ∇Ψᵀv⁺: ∂Ψ/∂t for a motor.
    pub rate: f64,
    /// ∇Ψ for each of the two bodies.
    pub gradients: [SpatialVector; 2],
}

impl Joint {
    /// Adds the joint's rows for one step: those of the locked coordinates, then the motor's.
    pub(super) fn push_rows(
        &self,
        bodies: [&Body; 2],
        space: Space,
        interval: StepInterval,
        rows: &mut Vec<JointRow>,
    ) {
        let stepped = SteppedJoint::new(self, bodies, interval);
        for &coordinate in self.kind.locked_coordinates() {
            let row = stepped.row(coordinate);
            if space == Space::Spatial || acts_in_plane(coordinate, &row) {
                rows.push(row);
            }
        }
        if let Some(motor) = &self.motor {
            let free_row = stepped.row(self.kind.motor_coordinate());
            rows.extend(self.motor_row(motor, free_row, interval));
        }
    }

    /// The row by which a motor prescribes the coordinate of `free_row`, if it has one.
    fn motor_row(
        &self,
        motor: &Motor,
        free_row: JointRow,
        interval: StepInterval,
    ) -> Option<JointRow> {
        match motor.kind {
            MotorKind::Position => {
                let at_start = motor.formula.at_time(interval.start);
                let at_end = motor.formula.at_time(interval.end());
                let mut error = free_row.error - at_start;
                if self.kind == JointKind::Revolute {
                    // The angle is known only up to whole turns.
                    error = (error + PI).rem_euclid(TAU) - PI;
                }
                Some(JointRow {
                    error,
                    rate: (at_start - at_end) / interval.length,
                    ..free_row
                })
            }
            MotorKind::Speed => Some(JointRow {
                error: 0.0,
                rate: -motor.formula.at_time(interval.middle()),
                ..free_row
            }),
            MotorKind::Effort => None,
        }
    }

    /// The force and the torque on each body, if the joint has an effort motor.
    pub(super) fn motor_loads(&self, bodies: [&Body; 2], time: f64) -> Option<[SpatialVector; 2]> {
        let motor = self.motor.as_ref()?;
        if motor.kind != MotorKind::Effort {
            return None;
        }
        let effort = motor.formula.at_time(time);
        let row = JointFrames::new(self, bodies).row(self.kind.motor_coordinate());
        Some(row.gradients.map(|gradient| gradient * effort))
    }
}

/// A planar scene has no motion along y and none about x or z, so rows for them would be idle.
fn acts_in_plane(coordinate: JointCoordinate, row: &JointRow) -> bool {
    use JointCoordinate::{AboutX, AboutY, AboutZ, AlongX, AlongY, AlongZ};
    let [_, gradient] = row.gradients;
    match coordinate {
        AlongX | AlongY | AlongZ => gradient.linear.y.abs() < ALONG_Y,
        AboutX | AboutY | AboutZ => gradient.angular.y.abs() > ALONG_Y,
    }
}

/// A joint through one step.
///
/// With θ < 1 it is the mean velocity θv⁺ + (1 − θ)v that must keep the joint, along gradients
/// taken at mid-step. Divided by θ, that row is ∇Ψᵀv⁺ + ((1 − θ)/θ)∇Ψᵀv.
struct SteppedJoint {
    at_start: JointFrames,
    /// Where the old velocities would take the frames. `None` if θ = 1.
    at_midstep: Option<JointFrames>,
    /// The bodies' old velocities.
    twists: [SpatialVector; 2],
    theta: f64,
}

impl SteppedJoint {
    fn new(joint: &Joint, bodies: [&Body; 2], interval: StepInterval) -> Self {
        let mut at_midstep = None;
        if interval.theta < 1.0 {
            let mut coasted = bodies.map(|body| *body);
            for body in &mut coasted {
                body.displace(body.twist() * (0.5 * interval.length));
            }
            at_midstep = Some(JointFrames::new(joint, coasted.each_ref()));
        }
        Self {
            at_start: JointFrames::new(joint, bodies),
            at_midstep,
            twists: bodies.map(Body::twist),
            theta: interval.theta,
        }
    }

    fn row(&self, coordinate: JointCoordinate) -> JointRow {
        let mut row = self.at_start.row(coordinate);
        if let Some(at_midstep) = &self.at_midstep {
            row.gradients = at_midstep.row(coordinate).gradients;
            let [first, second] = row.gradients;
            let old_speed = first.dot(&self.twists[0]) + second.dot(&self.twists[1]);
            row.rate = (1.0 - self.theta) / self.theta * old_speed;
        }
        row
    }
}

/// A joint's two frames in the world, at one instant.
struct JointFrames {
    bodies: [usize; 2],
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
    fn new(joint: &Joint, [first_body, second_body]: [&Body; 2]) -> Self {
        let first_frame = first_body.pose * joint.frames[0];
        let second_frame = second_body.pose * joint.frames[1];
        let anchor = second_frame.translation.vector;
        Self {
            bodies: joint.bodies,
            first: FrameAxes::of(&first_frame),
            second: FrameAxes::of(&second_frame),
            separation: anchor - first_frame.translation.vector,
            first_arm: anchor - first_body.centre(),
            second_arm: anchor - second_body.centre(),
        }
    }

    /// The row that keeps a coordinate at zero. The tilts about x and y stay small, so their sines
    /// serve; the angle about z may be large.
    fn row(&self, coordinate: JointCoordinate) -> JointRow {
        let FrameAxes { x, y, z } = self.first;
        let second = &self.second;
        match coordinate {
            JointCoordinate::AlongX => self.translation_row(x),
            JointCoordinate::AlongY => self.translation_row(y),
            JointCoordinate::AlongZ => self.translation_row(z),
            JointCoordinate::AboutX => self.rotation_row(-y.dot(&second.z), y.cross(&second.z)),
            JointCoordinate::AboutY => self.rotation_row(x.dot(&second.z), second.z.cross(&x)),
            JointCoordinate::AboutZ => {
                let angle = f64::atan2(y.dot(&second.x), x.dot(&second.x));
                self.rotation_row(angle, z)
            }
        }
    }

    fn translation_row(&self, axis: Vector) -> JointRow {
        JointRow {
            bodies: self.bodies,
            error: axis.dot(&self.separation),
            rate: 0.0,
            gradients: [
                -SpatialVector::along(axis, self.first_arm),
                SpatialVector::along(axis, self.second_arm),
            ],
        }
    }

    fn rotation_row(&self, error: f64, axis: Vector) -> JointRow {
        JointRow {
            bodies: self.bodies,
            error,
            rate: 0.0,
            gradients: [SpatialVector::about(-axis), SpatialVector::about(axis)],
        }
    }
}
