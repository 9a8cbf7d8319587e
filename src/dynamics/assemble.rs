//! The problem of one time step: contacts first, then the rows of the joints.
//!
//! The motion of a fixed or driven body goes into b.

use smallvec::SmallVec;

use super::Vector;
use super::body::Body;
use super::collision::{CollisionDetector, ContactPair};
use super::geometry::SpatialVector;
use super::integration::{IntegrationParameters, IntegrationScheme, StepInterval, time_of_impact};
use super::joint::{JointRow, RowRole};
use super::problem_builder::{RigidProblemBuilder, turning_axes};
use super::slip_memory::SlipMemory;
use super::taut_links::TautLinks;
use super::velocity_problem::VelocityProblem;
use super::work::EnergySources;
use super::world::World;
use crate::common::Result;
use crate::problems::Bounds;

/// A limited motor that has fallen behind aims to make up this share of that in a step. With all of
/// it, an unfinished solve would oscillate.
const CATCH_UP_SHARE: f64 = 0.2;

/// A joint's next error is foreseen while its bodies swing by at most this many radians in a step.
/// Beyond that, a wrong guess feeds a whipping chain with energy.
const FORESEEABLE_TURN: f64 = 0.3;

/// Nor is it foreseen for a top or a wheel that spins by more than this many. Such errors are left
/// to the correction of the positions.
const LINEAR_TURN: f64 = 1.0;

/// What a step's problem is made from.
pub(super) struct StepAssembly<'a> {
    /// At the start of the step.
    pub world: &'a World,
    /// Its bodies at t + (1 − θ)h, when the impulses act.
    pub at_impulse: &'a [Body],
    pub detector: &'a CollisionDetector,
    pub integration: &'a IntegrationParameters,
    pub interval: StepInterval,
    pub slip: &'a SlipMemory,
    pub taut_links: &'a TautLinks,
}

/// The parts of a [`VelocityProblem`] as they grow.
struct ProblemDraft {
    builder: RigidProblemBuilder,
    sources: EnergySources,
}

impl StepAssembly<'_> {
    /// M(v⁺ − v) = Dγ + hf, where γ and u = Dᵀv⁺ + b obey the blocks' laws.
    pub fn velocity_problem(&self) -> Result<VelocityProblem> {
        let joint_rows = self.joint_rows();
        let detected = &self.detector.contacts;
        let most_blocks = detected.len() + joint_rows.len();
        let mut draft = ProblemDraft {
            builder: RigidProblemBuilder::new(
                self.world,
                self.at_impulse,
                |body| self.taut_links.added_inertia(body),
                most_blocks,
            )?,
            sources: EnergySources::default(),
        };
        let first_impacts = self.first_impacts();
        let mut contacts = Vec::with_capacity(detected.len());
        for (index, contact) in (0..).zip(detected) {
            let pair = self.detector.pair(self.world, contact);
            if let Some(normal_bias) = self.normal_bias(&pair, &first_impacts, &mut draft.builder) {
                self.add_contact(&pair, normal_bias, &mut draft);
                contacts.push(index);
            }
        }
        for row in &joint_rows {
            self.add_joint_row(row, &mut draft);
        }
        let free_motion = self.free_motion(&mut draft);
        Ok(VelocityProblem {
            problem: draft.builder.finish(free_motion)?,
            contacts,
            sources: draft.sources,
        })
    }

    /// For each free body, the seconds until its first fast impact, and ∞ for the other bodies.
    /// Empty in the plastic scheme, which has no use for them.
    fn first_impacts(&self) -> Vec<f64> {
        if self.integration.scheme == IntegrationScheme::Plastic {
            return Vec::new();
        }
        let mut times = vec![f64::INFINITY; self.world.bodies.len()];
        for contact in &self.detector.contacts {
            let pair = self.detector.pair(self.world, contact);
            let approach = pair.approach(self.at_impulse);
            for collider in [pair.first, pair.second] {
                if collider.is_free && self.integration.sinks_deep(approach, 1.0) {
                    let time = &mut times[collider.body as usize];
                    *time = time.min(time_of_impact(approach.gap, approach.speed));
                }
            }
        }
        times
    }

    /// What b holds of a contact's gap; `None` if the contact takes no part in the step. A
    /// compliant one gives the builder its R.
    #[inline]
    fn normal_bias(
        &self,
        pair: &ContactPair<'_>,
        first_impacts: &[f64],
        builder: &mut RigidProblemBuilder,
    ) -> Option<f64> {
        if let Some(spring) = pair.spring(self.world) {
            let speed = pair.normal_velocity(self.at_impulse);
            let row = spring.row(
                pair.point.gap,
                speed,
                self.interval.length,
                self.interval.theta,
            );
            builder.soften_next_row(row.compliance);
            return Some(row.bias);
        }
        match self.integration.scheme {
            IntegrationScheme::Plastic => {
                let passing_speed = || pair.passing_speed(self.world);
                Some(
                    self.integration
                        .plastic_contact_bias(pair.point.gap, passing_speed),
                )
            }
            IntegrationScheme::Moreau => {
                let approach = pair.approach(self.at_impulse);
                let [first, second] = pair.bodies().map(|body| first_impacts[body]);
                let slip = self.slip.at(pair);
                let sticking = slip
                    .and_then(|slip| self.integration.moreau_sticking_bias(approach, slip.norm()));
                sticking.or_else(|| {
                    self.integration
                        .moreau_contact_bias(approach, first.min(second))
                })
            }
        }
    }

    #[inline]
    fn add_contact(&self, pair: &ContactPair<'_>, normal_bias: f64, draft: &mut ProblemDraft) {
        let kind = self.world.space.contact_kind();
        let rows = kind.rows();
        let axes = self.world.contact_axes(pair.point.normal);
        let first_row = draft.builder.rows();

        let mut bias = [0.0; 3];
        let prescribed = pair.prescribed_velocity();
        if prescribed != Vector::zeros() {
            bias = axes.map(|axis| axis.dot(&prescribed));
            for (row, &axis) in (first_row..).zip(&axes[..rows]) {
                self.add_source(row, pair.bodies(), pair.gradients(axis), draft);
            }
        }
        bias[0] += normal_bias;
        if let Some(slip) = self.slip.at(pair) {
            // In the plastic scheme the gap already holds the part along the normal.
            let is_plastic = self.integration.scheme == IntegrationScheme::Plastic;
            for row in usize::from(is_plastic)..rows {
                bias[row] += axes[row].dot(&slip) / self.interval.length;
            }
        }

        if !pair.is_plain() {
            let surface = pair.surface(self.world);
            let turning = turning_axes(&surface, &axes, self.world.space);
            if !turning.is_empty() {
                let spin = pair.prescribed_spin();
                let mut all_bias = SmallVec::<[f64; 6]>::from_slice(&bias[..rows]);
                all_bias.extend(turning.iter().map(|axis| axis.dot(&spin)));
                if spin != Vector::zeros() {
                    for (row, &axis) in (first_row + rows..).zip(&turning) {
                        self.add_source(
                            row,
                            pair.bodies(),
                            [-axis, axis].map(SpatialVector::about),
                            draft,
                        );
                    }
                }
                let all_axes = [&axes[..rows], &turning[..]];
                draft
                    .builder
                    .add_contact_with_torques(pair, &surface, all_axes, &all_bias);
                return;
            }
        }
        let block = kind.with_friction(pair.friction());
        draft
            .builder
            .add_contact(pair, block, &axes[..rows], &bias[..rows]);
    }

    /// The joints' rows, each with the `rate` that keeps it closed along a curved path.
    fn joint_rows(&self) -> Vec<JointRow> {
        let mut rows = self.world.joint_rows(self.interval);
        if rows.is_empty() {
            return rows;
        }
        if self.interval.theta < 1.0 {
            self.hold_mean_velocities(&mut rows);
        } else if self.integration.foresees_joint_errors() {
            self.foresee_errors(&mut rows);
        }
        rows
    }

    /// The joints' rows once the bodies have moved freely for some seconds.
    fn rows_after(&self, seconds: f64) -> Vec<JointRow> {
        self.world
            .joint_rows_of(&self.world.coasted(seconds), self.interval)
    }

    /// With θ < 1 it is the mean velocity θv⁺ + (1 − θ)v that must keep a joint, along the gradient
    /// at mid-step. Divided by θ, that row is ∇Ψᵀv⁺ + ((1 − θ)/θ)∇Ψᵀv.
    fn hold_mean_velocities(&self, rows: &mut [JointRow]) {
        let StepInterval { length, theta, .. } = self.interval;
        for (row, midstep) in rows.iter_mut().zip(self.rows_after(0.5 * length)) {
            row.gradients = midstep.gradients;
            if row.role == RowRole::Lock {
                row.rate = (1.0 - theta) / theta * row.speed(self.at_impulse);
            }
        }
    }

    /// Adds what Ψ will gain in the step beyond h∇Ψᵀv⁺, as the old velocities foretell it.
    fn foresee_errors(&self, rows: &mut [JointRow]) {
        let step = self.interval.length;
        for (row, coasted) in rows.iter_mut().zip(self.rows_after(step)) {
            let is_foreseeable = self.swing(row) <= FORESEEABLE_TURN
                && step * row.fastest_spin(self.at_impulse) <= LINEAR_TURN;
            if row.role == RowRole::Lock && is_foreseeable {
                row.rate = (coasted.error - row.error) / step - row.speed(self.at_impulse);
            }
        }
    }

    /// The radians by which a body swings about a row's joint in this step.
    fn swing(&self, row: &JointRow) -> f64 {
        self.interval.length * self.world.joints[row.joint].swing_rate(self.at_impulse)
    }

    fn add_joint_row(&self, row: &JointRow, draft: &mut ProblemDraft) {
        let step = self.interval.length;
        let bounds = match row.role {
            RowRole::Lock | RowRole::Drive => Bounds::NONE,
            RowRole::Limit => Bounds::NOT_NEGATIVE,
            RowRole::LimitedDrive(effort) | RowRole::Friction(effort) => Bounds {
                lower: -step * effort,
                upper: step * effort,
            },
        };
        let error_bias = match row.role {
            RowRole::Lock | RowRole::Drive | RowRole::Friction(_) => {
                self.integration.joint_bias(row.error)
            }
            RowRole::Limit if row.error < 0.0 => self.integration.joint_bias(row.error),
            // A gap may close within the step.
            RowRole::Limit => row.error / step,
            RowRole::LimitedDrive(_) => CATCH_UP_SHARE * row.error / step,
        };
        let mut prescribed = 0.0;
        for (&index, gradient) in row.bodies.iter().zip(&row.gradients) {
            let body = &self.world.bodies[index];
            if !self.world.is_free(body) {
                prescribed += gradient.dot(&body.twist());
            }
        }
        if prescribed != 0.0 || matches!(row.role, RowRole::Drive | RowRole::LimitedDrive(_)) {
            self.add_source(draft.builder.rows(), row.bodies, row.gradients, draft);
        }
        draft
            .builder
            .add_joint_row(row, bounds, error_bias + row.rate + prescribed);
    }

    /// Notes that a motor or a driven body acts through the row with this index.
    fn add_source(
        &self,
        row: usize,
        bodies: [usize; 2],
        gradients: [SpatialVector; 2],
        draft: &mut ProblemDraft,
    ) {
        for (body, gradient) in bodies.into_iter().zip(gradients) {
            if self.world.is_free(&self.world.bodies[body]) {
                draft.sources.add_row(row, body, gradient);
            }
        }
    }

    /// v + hM⁻¹f, for the ground and then each free body: the velocities if there were no impulses.
    fn free_motion(&self, draft: &mut ProblemDraft) -> Vec<[f64; 6]> {
        let step = self.interval.length;
        let time = self.interval.load_time();
        let motor_loads = self.motor_loads(time);
        let mut twists = Vec::with_capacity(self.at_impulse.len());
        twists.push([0.0; 6]);
        for (index, body) in self.at_impulse.iter().enumerate() {
            let Some(inertial) = self.world.inertial(body) else {
                continue;
            };
            let mut load = motor_loads.get(index).copied().unwrap_or_default();
            load.linear += inertial.force.at_time(time);
            load.angular += inertial.torque.at_time(time);

            let mut twist = body.twist();
            twist.linear += self.integration.gravity * step;
            if !load.is_zero() {
                twist += draft.builder.response(index, load * step);
                draft.sources.add_load(index, load * step);
            }
            twists.push(twist.to_array());
        }
        twists
    }

    /// The force and the torque of the effort motors on each body. Empty if there are no joints.
    fn motor_loads(&self, time: f64) -> Vec<SpatialVector> {
        if self.world.joints.is_empty() {
            return Vec::new();
        }
        let mut totals = vec![SpatialVector::default(); self.at_impulse.len()];
        for joint in &self.world.joints {
            if let Some(loads) = joint.motor_loads(self.at_impulse, time) {
                for (&body, load) in joint.bodies.iter().zip(loads) {
                    totals[body] += load;
                }
            }
        }
        totals
    }
}
