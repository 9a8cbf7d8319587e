//! Joints and motors as bilateral rows Ψ(q, t) = 0 (Tasora & Anitescu 2011, §2.3).

use std::f64::consts::{PI, TAU};

use super::formula::Formula;
use super::world::{Body, World};
use super::{Pose, Vector};
use crate::common::named_enum;

named_enum! {
    pub(crate) enum JointKind {
        Ball = "ball",
        Revolute = "revolute",
        Prismatic = "prismatic",
        Fixed = "fixed",
    }
}

/// What acts on a revolute or prismatic joint's free coordinate, as a formula of time.
#[derive(Clone)]
pub(crate) enum Motor {
    /// One more row, which prescribes the angle or the displacement from the start.
    Position(Formula),
    /// One more row, which prescribes its rate.
    Speed(Formula),
    /// A torque or a force between the bodies, and no row.
    Effort(Formula),
}

#[derive(Clone)]
pub(crate) struct Joint {
    pub kind: JointKind,
    pub bodies: [usize; 2],
    /// The joint's frame in each body. They coincide at the start, and z is the joint's axis.
    pub frames: [Pose; 2],
    pub motor: Option<Motor>,
}

/// One coordinate of the second frame in the first.
#[derive(Clone, Copy)]
pub(super) struct JointRow {
    /// Ψ, in metres or radians.
    pub error: f64,
    /// What the row's velocity holds besides ∇Ψᵀv⁺: ∂Ψ/∂t for a motor.
    pub rate: f64,
    /// ∇Ψ for each body: the linear part, then the angular.
    pub gradient: [[Vector; 2]; 2],
}

impl JointRow {
    /// One body's part of ∇Ψᵀv.
    pub fn speed(&self, side: usize, body: &Body) -> f64 {
        self.gradient[side][0].dot(&body.velocity) + self.gradient[side][1].dot(&body.spin)
    }
}

impl Joint {
    /// Translations along x, y and z of the first frame, then rotations about them.
    fn coordinates(&self, [first, second]: [&Body; 2]) -> [JointRow; 6] {
        let frames = [first.pose * self.frames[0], second.pose * self.frames[1]];
        let [[x, y, z], [other_x, _, other_z]] = frames
            .map(|frame| [Vector::x(), Vector::y(), Vector::z()].map(|axis| frame.rotation * axis));
        let anchor = frames[1].translation.vector;
        let slide = |axis: Vector| JointRow {
            error: axis.dot(&(anchor - frames[0].translation.vector)),
            rate: 0.0,
            gradient: [
                [-axis, -(anchor - first.centre()).cross(&axis)],
                [axis, (anchor - second.centre()).cross(&axis)],
            ],
        };
        let turn = |error: f64, axis: Vector| JointRow {
            error,
            rate: 0.0,
            gradient: [[Vector::zeros(), -axis], [Vector::zeros(), axis]],
        };
        [
            slide(x),
            slide(y),
            slide(z),
            turn(-y.dot(&other_z), y.cross(&other_z)),
            turn(x.dot(&other_z), other_z.cross(&x)),
            turn(y.dot(&other_x).atan2(x.dot(&other_x)), z),
        ]
    }

    /// The coordinate that a motor acts on.
    fn free_coordinate(&self) -> usize {
        if self.kind == JointKind::Prismatic {
            2
        } else {
            5
        }
    }

    /// The rows for the step from `time`, in which positions advance with θv⁺ + (1 − θ)v.
    pub(super) fn rows(
        &self,
        world: &World,
        time: f64,
        step: f64,
        theta: f64,
    ) -> impl Iterator<Item = JointRow> + use<> {
        let bodies = self.bodies.map(|body| &world.bodies[body]);
        let mut coordinates = self.coordinates(bodies);
        if theta < 1.0 {
            // It is that mean velocity which must keep the joint, along gradients taken at mid-step.
            let mut halfway = bodies.map(|body| *body);
            halfway.iter_mut().for_each(|body| {
                body.displace(body.velocity * (0.5 * step), body.spin * (0.5 * step))
            });
            for (row, ahead) in coordinates
                .iter_mut()
                .zip(self.coordinates(halfway.each_ref()))
            {
                *row = JointRow {
                    error: row.error,
                    rate: (1.0 - theta) / theta
                        * (ahead.speed(0, bodies[0]) + ahead.speed(1, bodies[1])),
                    ..ahead
                };
            }
        }
        let locked: &[usize] = match self.kind {
            JointKind::Ball => &[0, 1, 2],
            JointKind::Revolute => &[0, 1, 2, 3, 4],
            JointKind::Prismatic => &[0, 1, 3, 4, 5],
            JointKind::Fixed => &[0, 1, 2, 3, 4, 5],
        };
        let free = coordinates[self.free_coordinate()];
        let driven = match &self.motor {
            Some(Motor::Position(position)) => {
                let (now, next) = (position.at(&[time]), position.at(&[time + step]));
                let error = free.error - now;
                let error = if self.kind == JointKind::Revolute {
                    (error + PI).rem_euclid(TAU) - PI
                } else {
                    error
                };
                Some(JointRow {
                    error,
                    rate: (now - next) / step,
                    ..free
                })
            }
            Some(Motor::Speed(speed)) => Some(JointRow {
                error: 0.0,
                rate: -speed.at(&[time + 0.5 * step]),
                ..free
            }),
            _ => None,
        };
        // A planar scene has no motion along y and none about x or z, so rows for them would be idle.
        let planar = world.planar;
        let acts = move |&index: &usize| -> bool {
            let [linear, angular] = coordinates[index].gradient[1];
            !planar
                || if index < 3 {
                    linear.y.abs() < 0.5
                } else {
                    angular.y.abs() > 0.5
                }
        };
        locked
            .iter()
            .copied()
            .filter(acts)
            .map(move |index| coordinates[index])
            .chain(driven)
    }

    /// The force and the torque that an effort motor puts on each body.
    pub(super) fn loads(&self, world: &World, time: f64) -> Option<[[Vector; 2]; 2]> {
        let Some(Motor::Effort(effort)) = &self.motor else {
            return None;
        };
        let gradient = self.coordinates(self.bodies.map(|body| &world.bodies[body]))
            [self.free_coordinate()]
        .gradient;
        let size = effort.at(&[time]);
        Some(gradient.map(|parts| parts.map(|part| part * size)))
    }
}
