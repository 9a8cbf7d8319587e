//! Joints, motors and limits as rows (Tasora & Anitescu 2011, §2.3).
//!
//! Each of a joint's two bodies carries a frame. The second has six coordinates in the first, and
//! the joint keeps some of them at zero: Ψ(q, t) = 0. A row's velocity is ∇Ψᵀv⁺ + ∂Ψ/∂t.

use std::f64::consts::{PI, TAU};

use super::body::Body;
use super::formula::Formula;
use super::geometry::SpatialVector;
use super::integration::StepInterval;
use super::joint_frames::{CoordinateValue, JointCoordinate, JointFrames};
use super::{Pose, Space};
use crate::common::named_enum;

/// An arm of less than this share of the joint's size has no direction but that of rounding.
const SHORTEST_ARM: f64 = 0.1;

named_enum! {
    pub(super) enum JointKind {
        Ball = "ball",
        Revolute = "revolute",
        Prismatic = "prismatic",
        Fixed = "fixed",
    }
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
    /// The largest torque or force; ∞ if there is no limit.
    pub max_effort: f64,
}

/// The range of a joint's free coordinate, from the start.
#[derive(Clone, Copy)]
pub(super) struct JointLimits {
    pub lower: f64,
    pub upper: f64,
}

#[derive(Clone)]
pub(crate) struct Joint {
    /// Its place among the world's joints.
    pub(super) index: usize,
    pub(super) kind: JointKind,
    /// Indices into the world's bodies. At least one of the two is free.
    pub bodies: [usize; 2],
    /// The joint's frame in each body. They coincide at the start, and z is the joint's axis.
    pub frames: [Pose; 2],
    pub(super) motor: Option<Motor>,
    pub(super) limits: Option<JointLimits>,
    /// The torque or force of dry friction on the free coordinate.
    pub(super) friction: f64,
    /// The free coordinate after the latest step. It counts the whole turns of a revolute joint.
    pub(super) travel: f64,
    /// The size of its smaller free body, in metres. An error is judged by it.
    pub(super) size: f64,
}

/// What a joint's row does.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum RowRole {
    /// Keeps Ψ = 0.
    Lock,
    /// Makes the free coordinate follow a formula.
    Drive,
    /// The same with at most this torque or force, so that it may fall behind.
    LimitedDrive(f64),
    /// Holds the free coordinate still, with at most this torque or force.
    Friction(f64),
    /// Keeps Ψ ≥ 0.
    Limit,
}

#[derive(Clone, Copy)]
pub(super) struct JointRow {
    /// An index into the world's joints.
    pub joint: usize,
    /// Indices into the world's bodies.
    pub bodies: [usize; 2],
    pub role: RowRole,
    /// Ψ, in metres or radians.
    pub error: f64,
    /// The Ψ that moves a body by about its own size: the joint's size, or one radian.
    pub unit: f64,
    pub is_rotation: bool,
    /// What the row's velocity holds besides ∇Ψᵀv⁺: ∂Ψ/∂t for a motor.
    pub rate: f64,
    /// ∇Ψ for each of the two bodies.
    pub gradients: [SpatialVector; 2],
}

impl JointRow {
    /// How far the bodies are from where the row must hold them, in metres or radians.
    pub fn violation(&self) -> f64 {
        match self.role {
            RowRole::Lock | RowRole::Drive => self.error.abs(),
            RowRole::Limit => (-self.error).max(0.0),
            RowRole::LimitedDrive(_) | RowRole::Friction(_) => 0.0,
        }
    }

    /// Of its two bodies among all of the world's, in rad/s.
    pub fn fastest_spin(&self, bodies: &[Body]) -> f64 {
        let [first, second] = self.bodies.map(|index| bodies[index].spin.norm());
        first.max(second)
    }

    /// ∇Ψᵀv, where `bodies` are all of the world's.
    pub fn speed(&self, bodies: &[Body]) -> f64 {
        let [first, second] = self.bodies.map(|index| bodies[index].twist());
        self.gradients[0].dot(&first) + self.gradients[1].dot(&second)
    }
}

impl Joint {
    /// Adds the joint's rows for one step: those of the locked coordinates, the motor's, that of
    /// friction, and the two limits. Their number never changes. `bodies` are all of the world's.
    pub(super) fn push_rows(
        &self,
        bodies: &[Body],
        space: Space,
        interval: StepInterval,
        rows: &mut Vec<JointRow>,
    ) {
        let frames = self.frames_in(bodies);
        for &coordinate in self.kind.locked_coordinates() {
            let locked = frames.measure(coordinate);
            if locked.can_change_in(space, coordinate) {
                rows.push(self.row(RowRole::Lock, coordinate, locked));
            }
        }
        if self.motor.is_none() && self.limits.is_none() && self.friction == 0.0 {
            return;
        }

        let free = self.free_coordinate(&frames);
        let free_row = self.row(RowRole::Drive, self.kind.motor_coordinate(), free);
        if let Some(motor) = &self.motor {
            rows.extend(self.motor_row(motor, free_row, interval));
        }
        if self.friction > 0.0 {
            rows.push(JointRow {
                role: RowRole::Friction(self.friction),
                error: 0.0,
                ..free_row
            });
        }
        if let Some(limits) = self.limits {
            rows.push(JointRow {
                role: RowRole::Limit,
                error: free.value - limits.lower,
                ..free_row
            });
            rows.push(JointRow {
                role: RowRole::Limit,
                error: limits.upper - free.value,
                gradients: free.gradients.map(|gradient| -gradient),
                ..free_row
            });
        }
    }

    /// Notes how far the joint has gone in a step of this length. `bodies` are all of the world's.
    pub(super) fn follow(&mut self, bodies: &[Body], step: f64) {
        if self.motor.is_none() && self.limits.is_none() {
            return;
        }
        let frames = self.frames_in(bodies);
        let coordinate = self.kind.motor_coordinate();
        // The speed tells the whole turns apart, however many a step makes.
        self.travel += step
            * self
                .row(RowRole::Drive, coordinate, frames.measure(coordinate))
                .speed(bodies);
        self.travel = self.free_coordinate(&frames).value;
    }

    /// The faster of the rates at which its two bodies swing about it, in rad/s. A wheel on its
    /// axle and a top on its tip do not swing. `bodies` are all of the world's.
    pub(super) fn swing_rate(&self, bodies: &[Body]) -> f64 {
        self.swing_rate_of(0, bodies)
            .max(self.swing_rate_of(1, bodies))
    }

    /// The same for its first or its second body.
    pub(super) fn swing_rate_of(&self, side: usize, bodies: &[Body]) -> f64 {
        let body = &bodies[self.bodies[side]];
        let arm = body.pose.rotation * self.frames[side].translation.vector;
        body.spin.cross(&arm).norm() / arm.norm().max(SHORTEST_ARM * self.size)
    }

    fn frames_in(&self, bodies: &[Body]) -> JointFrames {
        JointFrames::new(&self.frames, self.bodies.map(|index| &bodies[index]))
    }

    /// Of a revolute or prismatic joint, with its whole turns.
    fn free_coordinate(&self, frames: &JointFrames) -> CoordinateValue {
        let mut free = frames.measure(self.kind.motor_coordinate());
        if self.kind == JointKind::Revolute {
            free.value += TAU * ((self.travel - free.value) / TAU).round();
        }
        free
    }

    fn row(&self, role: RowRole, coordinate: JointCoordinate, now: CoordinateValue) -> JointRow {
        JointRow {
            joint: self.index,
            bodies: self.bodies,
            role,
            error: now.value,
            unit: if coordinate.is_rotation() {
                1.0
            } else {
                self.size
            },
            is_rotation: coordinate.is_rotation(),
            rate: 0.0,
            gradients: now.gradients,
        }
    }

    /// The row by which a motor prescribes the coordinate of `free_row`, if it has one.
    ///
    /// With θ = 1, v⁺ is the velocity through the whole step. With θ = ½ it is that at its end. So
    /// the row asks for the speed at (1 − θ)h after the middle.
    fn motor_row(
        &self,
        motor: &Motor,
        free_row: JointRow,
        interval: StepInterval,
    ) -> Option<JointRow> {
        let lead = (1.0 - interval.theta) * interval.length;
        let mut row = free_row;
        if motor.max_effort.is_finite() {
            row.role = RowRole::LimitedDrive(motor.max_effort);
        }
        match motor.kind {
            MotorKind::Position => {
                let [at_start, at_middle, at_end] =
                    interval.samples().map(|time| motor.formula.at_time(time));
                row.error -= at_start;
                if self.kind == JointKind::Revolute && row.role == RowRole::Drive {
                    // It never falls behind, so a whole turn is no error.
                    row.error = (row.error + PI).rem_euclid(TAU) - PI;
                }
                let acceleration =
                    4.0 * (at_start - 2.0 * at_middle + at_end) / interval.length.powi(2);
                row.rate = (at_start - at_end) / interval.length - lead * acceleration;
            }
            MotorKind::Speed => {
                row.error = 0.0;
                row.rate = -motor.formula.at_time(interval.middle() + lead);
            }
            MotorKind::Effort => return None,
        }
        Some(row)
    }

    /// The force and the torque on each body, if the joint has an effort motor.
    pub(super) fn motor_loads(&self, bodies: &[Body], time: f64) -> Option<[SpatialVector; 2]> {
        let motor = self.motor.as_ref()?;
        if motor.kind != MotorKind::Effort {
            return None;
        }
        let effort = motor
            .formula
            .at_time(time)
            .clamp(-motor.max_effort, motor.max_effort);
        let free = self.frames_in(bodies).measure(self.kind.motor_coordinate());
        Some(free.gradients.map(|gradient| gradient * effort))
    }
}
