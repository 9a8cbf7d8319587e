//! Moves bodies out of their overlaps and back on their joints, and leaves their speeds.
//!
//! It takes a second, frictionless problem (Tasora & Anitescu 2011, §5.2):
//!
//! ```text
//! MΔq = Dβ        0 ≤ Φ + ∇ΦᵀΔq ⊥ β ≥ 0        Ψ + ∇ΨᵀΔq = 0
//! ```

use super::collision::{CollisionDetector, ContactPair};
use super::integration::{IntegrationParameters, StepInterval};
use super::joint::{JointRow, RowRole};
use super::problem_builder::RigidProblemBuilder;
use super::world::World;
use crate::common::Result;
use crate::problems::{Block, Bounds, Problem};

/// An overlap of less than this share of the half thickness is not worth a solve.
const NEGLIGIBLE_OVERLAP: f64 = 1e-6;

/// Nor is a joint's error of less than this share of its size, or this many radians.
const NEGLIGIBLE_JOINT_ERROR: f64 = 1e-4;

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

    /// What this problem calls the bodies' velocities are the displacements Δq.
    pub fn problem(&self) -> Result<Problem> {
        let contacts = &self.detector.contacts;
        let most_blocks = contacts.len() + self.joint_rows.len();
        let mut builder = RigidProblemBuilder::new(self.world, &self.world.bodies, most_blocks)?;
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
