//! Moves bodies out of their overlaps and back on their joints, and leaves their speeds.
//!
//! It takes a second, frictionless problem (Tasora & Anitescu 2011, §5.2):
//!
//! ```text
//! MΔq = Dβ        0 ≤ Φ + ∇ΦᵀΔq ⊥ β ≥ 0        Ψ + ∇ΨᵀΔq = 0
//! ```

use nalgebra::Matrix3;

use super::collision::{CollisionDetector, ContactPair};
use super::integration::{IntegrationParameters, Stabilization, StepInterval};
use super::joint::{JointRow, RowRole};
use super::problem_builder::RigidProblemBuilder;
use super::taut_links::TautLinks;
use super::world::World;
use crate::common::Result;
use crate::problems::{Block, Bounds, Problem};

/// An overlap of less than this share of the half thickness is not worth a solve.
const NEGLIGIBLE_OVERLAP: f64 = 1e-6;

/// Nor is a joint's error of less than this share of its size, or this many radians.
const NEGLIGIBLE_JOINT_ERROR: f64 = 1e-4;

/// A body that turns by this many radians in a step has twice its inertia in a correction.
const GYROSCOPIC_TURN: f64 = 0.03;

/// It never has more than this many times as much, which keeps the problem well scaled.
const STIFFEST_GYROSCOPE: f64 = 1e3;

/// A body swings about a joint if the sine between its spin and the arm to the joint is above this.
const SWINGING_SINE: f64 = 0.5;

/// Which overlaps are removed. Those of compliant contacts never are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Overlaps {
    All,
    /// Those that the next step's velocities may not undo.
    Excessive,
}

/// Two bodies that overlap.
#[derive(Clone, Copy, Debug)]
pub(super) struct Overlap {
    pub bodies: [usize; 2],
    /// In metres.
    pub depth: f64,
    /// The depth over the half thickness of the thinner free shape.
    pub share: f64,
    pub is_compliant: bool,
}

impl Overlap {
    /// The one with the largest share, if any two bodies overlap.
    pub fn worst(world: &World, detector: &CollisionDetector) -> Option<Self> {
        let mut worst: Option<Self> = None;
        for contact in detector
            .contacts
            .iter()
            .filter(|contact| contact.point.gap < 0.0)
        {
            let pair = detector.pair(world, contact);
            let depth = -contact.point.gap;
            let share = depth / pair.half_thickness();
            if worst.is_none_or(|worst| share > worst.share) {
                worst = Some(Self {
                    bodies: pair.bodies(),
                    depth,
                    share,
                    is_compliant: pair.spring(world).is_some(),
                });
            }
        }
        worst
    }
}

pub(super) struct PositionCorrection<'a> {
    world: &'a World,
    detector: &'a CollisionDetector,
    integration: &'a IntegrationParameters,
    overlaps: Overlaps,
    joint_rows: Vec<JointRow>,
}

impl<'a> PositionCorrection<'a> {
    /// For the positions at the start of this interval.
    pub fn new(
        world: &'a World,
        detector: &'a CollisionDetector,
        integration: &'a IntegrationParameters,
        interval: StepInterval,
        overlaps: Overlaps,
    ) -> Self {
        Self {
            world,
            detector,
            integration,
            overlaps,
            joint_rows: world.joint_rows(interval),
        }
    }

    /// Whether it would move anything by enough to matter.
    pub fn is_needed(&self) -> bool {
        let is_open = |row: &JointRow| row.violation() > NEGLIGIBLE_JOINT_ERROR * row.unit;
        let mut overlapping = self
            .detector
            .contacts
            .iter()
            .filter(|one| one.point.gap < 0.0);
        self.joint_rows.iter().any(is_open)
            || overlapping.any(|contact| {
                let pair = self.detector.pair(self.world, contact);
                let depth = -contact.point.gap;
                depth > NEGLIGIBLE_OVERLAP * pair.half_thickness() && self.removes(&pair)
            })
    }

    fn removes(&self, pair: &ContactPair<'_>) -> bool {
        if pair.spring(self.world).is_some() {
            return false;
        }
        let approach = pair.approach(&self.world.bodies);
        self.overlaps == Overlaps::All
            || self
                .integration
                .is_excessive(approach, pair.passing_speed(self.world))
    }

    /// Turning a gyroscope would turn its angular momentum without any torque, and in time tip it
    /// over. So a body resists turning the more, the faster it spins. A link that swings about a
    /// joint is no gyroscope.
    fn gyroscopic_inertias(&self) -> Vec<f64> {
        let bodies = &self.world.bodies;
        let mut added = Vec::new();
        for body in bodies {
            let inertial = self.world.inertial(body);
            // An isotropic body keeps its spin when it is turned.
            let anisotropic = inertial.filter(|inertial| inertial.isotropic_moment().is_none());
            let moment = anisotropic.map_or(0.0, |inertial| inertial.inertia.diagonal().max());
            let angle = self.integration.step * body.spin.norm();
            added.push(moment * (angle / GYROSCOPIC_TURN).powi(2).min(STIFFEST_GYROSCOPE));
        }
        for joint in &self.world.joints {
            for (side, &index) in joint.bodies.iter().enumerate() {
                if joint.swing_rate_of(side, bodies) > SWINGING_SINE * bodies[index].spin.norm() {
                    added[index] = 0.0;
                }
            }
        }
        added
    }

    /// What this problem calls the bodies' velocities are the displacements Δq.
    pub fn problem(&self, taut_links: &TautLinks) -> Result<Problem> {
        let mut gyroscopic = Vec::new();
        if self.integration.stabilization == Stabilization::Split {
            gyroscopic = self.gyroscopic_inertias();
        }
        let added_inertia = |body: usize| {
            let moment = gyroscopic.get(body).copied().filter(|&moment| moment > 0.0);
            let parts = moment
                .map(Matrix3::from_diagonal_element)
                .into_iter()
                .chain(taut_links.added_inertia(body));
            parts.reduce(|sum, part| sum + part)
        };
        let contacts = &self.detector.contacts;
        let most_blocks = contacts.len() + self.joint_rows.len();
        let mut builder =
            RigidProblemBuilder::new(self.world, &self.world.bodies, added_inertia, most_blocks)?;
        for contact in contacts {
            let pair = self.detector.pair(self.world, contact);
            let point = pair.point;
            let stays = point.gap < 0.0 && !self.removes(&pair);
            let gap = if stays { 0.0 } else { point.gap };
            builder.add_contact(&pair, Block::Unilateral, &[point.normal], &[gap]);
        }
        for row in &self.joint_rows {
            match row.role {
                RowRole::Lock | RowRole::Drive => {
                    builder.add_joint_row(row, Bounds::NONE, row.error)
                }
                RowRole::Limit => builder.add_joint_row(row, Bounds::NOT_NEGATIVE, row.error),
                RowRole::LimitedDrive(_) | RowRole::Friction(_) => {}
            }
        }
        builder.finish_at_rest()
    }
}
