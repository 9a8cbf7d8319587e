//! The further solves by which `split` and `post` stabilisation mend a step's errors.

use super::correction::{Overlap, Overlaps, PositionCorrection};
use super::failure::reason_to_reject;
use super::geometry::SpatialVector;
use super::integration::{IntegrationScheme, Stabilization};
use super::joint_velocities::JointVelocities;
use super::lift::pay_for_lift;
use super::simulation::{Simulation, StepTally};
use crate::common::Result;
use crate::problems::Problem;
use crate::solvers::{Contender, Settings};

/// A correction is linear, so a large one leaves an error for another.
const MOST_CORRECTIONS: usize = 3;

/// Bodies that start in a deep overlap turn as they part, so it takes several corrections.
const MOST_INITIAL_CORRECTIONS: usize = 8;

/// The run's solver, its limits for one step, and that step's tally.
pub(super) struct StepSolver<'a> {
    pub contender: &'a mut Contender,
    pub settings: &'a Settings,
    pub tally: &'a mut StepTally,
}

/// What a further solve gives.
enum Correction {
    /// One for each free body.
    Motions(Vec<SpatialVector>),
    /// Why its answer cannot be applied.
    Failed(String),
}

impl Simulation {
    /// Under `split` stabilisation, moves apart the bodies that start in an overlap. It is part of
    /// building the scene, so its time is no step's.
    pub(super) fn separate_at_start(
        &mut self,
        contender: &mut Contender,
        settings: &Settings,
    ) -> Result<()> {
        let has_values = self.world.check_formulas(self.next_interval()).is_ok();
        if self.integration.stabilization != Stabilization::Split || !has_values {
            return Ok(());
        }
        let solver = &mut StepSolver {
            contender,
            settings,
            tally: &mut StepTally::new(0),
        };
        if self.correction(Overlaps::All).is_needed() {
            self.initial_overlap = Overlap::worst(&self.world, &self.detector);
            self.correct_while_needed(Overlaps::All, MOST_INITIAL_CORRECTIONS, solver)?;
        }
        self.correct_joint_velocities(solver)
    }

    /// Mends the errors of a step, if the stabilisation does that. Returns the reason if the run
    /// cannot go on.
    pub(super) fn stabilize(&mut self, solver: &mut StepSolver<'_>) -> Result<Option<String>> {
        if self.integration.stabilization == Stabilization::Post {
            let failure = self.correct_positions(Overlaps::All, solver)?;
            return Ok(failure.map(|reason| format!("in post-stabilisation, {reason}")));
        }
        if self.integration.stabilization == Stabilization::Split {
            if self.correction(Overlaps::Excessive).is_needed() {
                solver.tally.balance.removed_overlap = Overlap::worst(&self.world, &self.detector);
                let uncorrected = self.world.bodies.clone();
                self.correct_while_needed(Overlaps::Excessive, MOST_CORRECTIONS, solver)?;
                if self.integration.scheme == IntegrationScheme::Moreau {
                    let unpaid = self.world.kinetic_energy();
                    pay_for_lift(&mut self.world, &uncorrected, self.integration.gravity);
                    solver.tally.balance.lift += self.world.kinetic_energy() - unpaid;
                    // The look-ahead follows the velocities.
                    self.detect_contacts(solver.tally);
                }
            }
            self.correct_joint_velocities(solver)?;
        }
        Ok(None)
    }

    fn correction(&self, overlaps: Overlaps) -> PositionCorrection<'_> {
        let interval = self.next_interval();
        PositionCorrection::new(
            &self.world,
            &self.detector,
            &self.integration,
            interval,
            overlaps,
        )
    }

    /// A correction that fails leaves the errors, and the run's warnings tell of them.
    fn correct_while_needed(
        &mut self,
        overlaps: Overlaps,
        rounds: usize,
        solver: &mut StepSolver<'_>,
    ) -> Result<()> {
        for _ in 0..rounds {
            let failure = self.correct_positions(overlaps, solver)?;
            if failure.is_some() || !self.correction(overlaps).is_needed() {
                break;
            }
        }
        Ok(())
    }

    /// Returns the reason if the solver's answer cannot be applied.
    fn correct_positions(
        &mut self,
        overlaps: Overlaps,
        solver: &mut StepSolver<'_>,
    ) -> Result<Option<String>> {
        let problem = self.correction(overlaps).problem(&self.taut_links)?;
        let displacements = match self.solve_correction(&problem, solver)? {
            Correction::Motions(displacements) => displacements,
            Correction::Failed(reason) => return Ok(Some(reason)),
        };
        let gravity = self.integration.gravity;
        solver.tally.balance.lift -= self.world.potential_energy(gravity);
        self.world.displace_free_bodies(displacements.into_iter());
        solver.tally.balance.lift += self.world.potential_energy(gravity);
        self.detect_contacts(solver.tally);
        Ok(None)
    }

    fn correct_joint_velocities(&mut self, solver: &mut StepSolver<'_>) -> Result<()> {
        let velocities = JointVelocities {
            world: &self.world,
            detector: &self.detector,
            interval: self.next_interval(),
        };
        if self.integration.scheme == IntegrationScheme::Moreau
            && let Some(problem) = velocities.problem(&self.taut_links)?
            && let Correction::Motions(changes) = self.solve_correction(&problem, solver)?
        {
            self.world.accelerate_free_bodies(changes.into_iter());
            // The look-ahead follows the velocities.
            self.detect_contacts(solver.tally);
        }
        Ok(())
    }

    fn solve_correction(
        &self,
        problem: &Problem,
        solver: &mut StepSolver<'_>,
    ) -> Result<Correction> {
        let mut settings = solver.settings.clone();
        if solver.contender.approximates() {
            self.integration.limit_correction(&mut settings);
        }
        let outcome = solver.contender.run(problem, &settings)?;
        solver.tally.solve_seconds += outcome.run.seconds;
        if let Some(reason) = reason_to_reject(problem, &outcome, solver.contender) {
            return Ok(Correction::Failed(reason));
        }
        let numbers = problem
            .body_velocities(&outcome.impulses)
            .unwrap_or_default();
        Ok(Correction::Motions(
            SpatialVector::of_each_body(&numbers, self.world.space).collect(),
        ))
    }
}
