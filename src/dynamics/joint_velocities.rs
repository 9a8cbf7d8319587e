//! Takes out the velocities that break a joint, which Moreau's scheme would reflect for ever.
//!
//! They come from a scene's starting values, from an impact, or from a swing that is too fast for
//! the step. The projection MΔv = Dβ, ∇Ψᵀ(v + Δv) = 0 is a plastic impact, and adds no energy.
//! A mechanism that swings freely is left alone, and keeps its energy.

use super::collision::CollisionDetector;
use super::integration::StepInterval;
use super::joint::{JointRow, RowRole};
use super::problem_builder::RigidProblemBuilder;
use super::taut_links::TautLinks;
use super::world::World;
use crate::common::Result;
use crate::problems::{Bounds, Problem};

/// An impact has broken a joint if that moves at over this share of the speed at which its bodies
/// turn. A smooth swing has far less.
const SMOOTH_SHARE: f64 = 0.25;

/// A swing is too fast for the step from this many radians.
const LARGEST_SWING: f64 = 1.0;

/// A velocity that would open a joint by less than this share of its size in a step is noise.
const NEGLIGIBLE_SHARE: f64 = 1e-6;

/// The state at the start of an interval.
pub(super) struct JointVelocities<'a> {
    pub world: &'a World,
    pub detector: &'a CollisionDetector,
    pub interval: StepInterval,
}

impl JointVelocities<'_> {
    /// The projection, if a mechanism needs it. What the problem calls the bodies' velocities are
    /// the changes Δv.
    pub fn problem(&self, taut_links: &TautLinks) -> Result<Option<Problem>> {
        let world = self.world;
        let mut rows = world.joint_rows(self.interval);
        if rows.is_empty() {
            return Ok(None);
        }
        let mechanisms = world.mechanisms();
        let mechanism_of = |row: &JointRow| {
            let [first, second] = row.bodies.map(|body| mechanisms[body]);
            first.or(second).unwrap_or_default()
        };
        let mut can_be_struck = vec![false; mechanisms.len()];
        for row in rows.iter().filter(|row| row.role != RowRole::Lock) {
            can_be_struck[mechanism_of(row)] = true;
        }
        // A link's added inertia jolts it too, as it grows.
        for (body, mechanism) in mechanisms.iter().enumerate() {
            if let Some(mechanism) = *mechanism {
                can_be_struck[mechanism] |= taut_links.added_inertia(body).is_some();
            }
        }
        for contact in &self.detector.contacts {
            let bodies = self.detector.pair(world, contact).bodies();
            for mechanism in bodies.into_iter().filter_map(|body| mechanisms[body]) {
                can_be_struck[mechanism] = true;
            }
        }

        rows.retain(|row| row.role == RowRole::Lock);
        let mut is_broken = vec![false; mechanisms.len()];
        for row in &rows {
            let mechanism = mechanism_of(row);
            is_broken[mechanism] |= self.breaks(row, can_be_struck[mechanism]);
        }
        rows.retain(|row| is_broken[mechanism_of(row)]);
        if rows.is_empty() {
            return Ok(None);
        }
        let added_inertia = |body: usize| taut_links.added_inertia(body);
        let mut builder =
            RigidProblemBuilder::new(world, &world.bodies, added_inertia, rows.len())?;
        for row in &rows {
            builder.add_joint_row(row, Bounds::NONE, self.misfit(row));
        }
        builder.finish_at_rest().map(Some)
    }

    fn breaks(&self, row: &JointRow, can_be_struck: bool) -> bool {
        let bodies = &self.world.bodies;
        let step = self.interval.length;
        let share_in_step = step * self.misfit(row).abs() / row.unit;
        let is_struck =
            can_be_struck && share_in_step > SMOOTH_SHARE * step * row.fastest_spin(bodies);
        let is_too_fast = step * self.world.joints[row.joint].swing_rate(bodies) > LARGEST_SWING;
        share_in_step > NEGLIGIBLE_SHARE && (self.interval.start == 0.0 || is_struck || is_too_fast)
    }

    /// ∇Ψᵀv. A driven body has its mean velocity of the coming step, and not that of this instant,
    /// so a joint on one is taken as it is.
    fn misfit(&self, row: &JointRow) -> f64 {
        let is_driven = |&index: &usize| {
            let body = &self.world.bodies[index];
            !self.world.is_free(body) && !body.twist().is_zero()
        };
        if row.bodies.iter().any(is_driven) {
            0.0
        } else {
            row.speed(&self.world.bodies)
        }
    }
}
