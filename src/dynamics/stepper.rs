//! The time stepper (Tasora & Anitescu 2011, §2 and §5.2), with any solver.
//!
//! A step of length h takes the positions q and the velocities v to q⁺ and v⁺:
//!
//! ```text
//! M(v⁺ − v) = Dγ + hf             momentum, with the impulses γ of the contacts and joints
//! u = Dᵀv⁺ + b                    γ and u obey each block's law
//! q⁺ = q + h(θv⁺ + (1 − θ)v)      θ = 1 in the plastic scheme
//! ```
//!
//! The first two lines are one frictional-contact problem, with N = DᵀM⁻¹D. `assemble.rs` builds it
//! from the contacts at q, and `integration.rs` says what b holds.

use std::time::Instant;

use super::assemble::{VelocityProblem, position_problem, velocity_problem};
use super::body::BodyKind;
use super::collision::CollisionDetector;
use super::failure::reason_to_reject;
use super::geometry::SpatialVector;
use super::integration::{IntegrationParameters, Stabilization, StepInterval};
use super::recycle::Recycler;
use super::warm_start::{ImpulseCache, StepContacts};
use super::world::World;
use super::{Scene, Space, Step, StepStatistics};
use crate::common::Result;
use crate::problems::{BlockKind, Problem};
use crate::solvers::{Contender, Run, Settings};

/// A scene in motion.
pub(crate) struct Simulation {
    pub world: World,
    pub steps_done: u64,
    pub(super) integration: IntegrationParameters,
    pub(super) recyclers: Vec<Recycler>,
    /// Between steps it holds the contacts of the present positions.
    pub(super) detector: CollisionDetector,
    pub(super) cache: ImpulseCache,
}

/// What a step adds up as it goes.
struct StepTally {
    number: u64,
    begun: Instant,
    recycled: usize,
    solve_seconds: f64,
    collision_seconds: f64,
}

impl Simulation {
    /// The scene at t = 0.
    pub fn new(scene: Scene) -> Self {
        let mut world = scene.world;
        world.drive(scene.integration.interval_after(0));
        let mut detector = CollisionDetector::new(&world);
        detector.detect(&world, &scene.integration);
        Self {
            world,
            steps_done: 0,
            integration: scene.integration,
            recyclers: scene.recyclers,
            detector,
            cache: ImpulseCache::default(),
        }
    }

    /// h, in seconds.
    pub fn step_size(&self) -> f64 {
        self.integration.step
    }

    /// The simulated seconds so far.
    pub fn time(&self) -> f64 {
        self.steps_done as f64 * self.step_size()
    }

    fn next_interval(&self) -> StepInterval {
        self.integration.interval_after(self.steps_done)
    }

    /// Takes one step. A solver's failure is no error, but the step's [`Step::failure`].
    pub fn step(&mut self, contender: &mut Contender, settings: &Settings) -> Result<Step> {
        let mut tally = StepTally {
            number: self.steps_done + 1,
            begun: Instant::now(),
            recycled: 0,
            solve_seconds: 0.0,
            collision_seconds: 0.0,
        };
        let interval = self.next_interval();
        self.world.check_formulas(interval)?;

        let posed = velocity_problem(&self.world, &self.detector, &self.integration, interval)?;
        let guess = self.warm_start(&posed);
        let outcome = contender.run_from(&posed.problem, guess.as_deref(), settings)?;
        tally.solve_seconds = outcome.run.seconds;

        let mut failure = reason_to_reject(&posed.problem, &outcome, contender);
        if failure.is_none() {
            self.cache_impulses(&posed, &outcome.impulses);
            self.advance_bodies(&posed.problem, &outcome.impulses);
            self.recycle_fallen_bodies(&mut tally);
            self.detect_contacts(&mut tally);
            if self.integration.stabilization == Stabilization::Post {
                failure = self.correct_positions(contender, settings, &mut tally)?;
                self.detect_contacts(&mut tally);
            }
        }

        Ok(Step {
            statistics: self.statistics(&posed, &outcome.run, &tally),
            problem: posed.problem,
            run: outcome.run,
            impulses: outcome.impulses,
            failure,
            guess,
            contacts: posed.contacts,
        })
    }

    /// The impulses of the step before, on this step's blocks. `None` if the scene starts cold.
    fn warm_start(&self, posed: &VelocityProblem) -> Option<Vec<f64>> {
        if !self.integration.warm_start {
            return None;
        }
        let contacts = StepContacts {
            world: &self.world,
            detector: &self.detector,
            posed,
        };
        Some(self.cache.guess(&contacts))
    }

    fn cache_impulses(&mut self, posed: &VelocityProblem, impulses: &[f64]) {
        if !self.integration.warm_start {
            return;
        }
        let contacts = StepContacts {
            world: &self.world,
            detector: &self.detector,
            posed,
        };
        self.cache.store(&contacts, impulses);
    }

    /// Gives the free bodies v⁺, and moves all bodies to q⁺ = q + h(θv⁺ + (1 − θ)v).
    fn advance_bodies(&mut self, problem: &Problem, impulses: &[f64]) {
        let IntegrationParameters { step, theta, .. } = self.integration;
        let velocities = problem.body_velocities(impulses).unwrap_or_default();
        let mut new_twists = body_motions(&velocities, self.world.space);
        for body in &mut self.world.bodies {
            let old_twist = body.twist();
            let new_twist = match self.world.prototypes[body.prototype as usize].kind {
                BodyKind::Fixed => continue,
                BodyKind::Driven(_) => old_twist,
                BodyKind::Free(_) => new_twists.next().unwrap_or(old_twist),
            };
            body.set_twist(new_twist);
            body.displace(old_twist.lerp(&new_twist, theta) * step);
        }
        self.steps_done += 1;
        self.world.drive(self.next_interval());
    }

    fn recycle_fallen_bodies(&mut self, tally: &mut StepTally) {
        for recycler in &mut self.recyclers {
            tally.recycled += recycler.recycle(&mut self.world);
        }
    }

    fn detect_contacts(&mut self, tally: &mut StepTally) {
        let begun = Instant::now();
        self.detector.detect(&self.world, &self.integration);
        tally.collision_seconds += begun.elapsed().as_secs_f64();
    }

    /// Post-stabilisation: moves the bodies out of their overlaps and back on their joints, and
    /// leaves their velocities. Returns the reason if the solver's answer cannot be applied.
    fn correct_positions(
        &mut self,
        contender: &mut Contender,
        settings: &Settings,
        tally: &mut StepTally,
    ) -> Result<Option<String>> {
        let problem = position_problem(&self.world, &self.detector, self.next_interval())?;
        let mut settings = settings.clone();
        if contender.approximates() {
            settings.max_iterations = self.integration.position_iterations;
        }
        let outcome = contender.run(&problem, &settings)?;
        tally.solve_seconds += outcome.run.seconds;
        if let Some(reason) = reason_to_reject(&problem, &outcome, contender) {
            return Ok(Some(format!("in post-stabilisation, {reason}")));
        }

        // What the problem calls the bodies' velocities are the displacements Δq.
        let displacements = problem.body_velocities(&outcome.impulses);
        let displacements = displacements.unwrap_or_default();
        let mut motions = body_motions(&displacements, self.world.space);
        for body in &mut self.world.bodies {
            if let BodyKind::Free(_) = self.world.prototypes[body.prototype as usize].kind
                && let Some(motion) = motions.next()
            {
                body.displace(motion);
            }
        }
        Ok(None)
    }

    /// The largest |Ψ| at the present positions.
    fn joint_error(&self) -> f64 {
        let rows = self.world.joint_rows(self.next_interval().implicit());
        rows.iter().map(|row| row.error.abs()).fold(0.0, f64::max)
    }

    fn statistics(&self, posed: &VelocityProblem, run: &Run, tally: &StepTally) -> StepStatistics {
        StepStatistics {
            step: tally.number,
            time: self.time(),
            contacts: posed.contacts.len(),
            bilateral_rows: posed.problem.count_of(BlockKind::Bilateral),
            status: run.status,
            iterations: run.iterations,
            residual: run.assessment.residual,
            penetration: self.detector.max_penetration(),
            mean_penetration: self.detector.mean_penetration(),
            approach_speed: run.assessment.approach_speed,
            joint_error: self.joint_error(),
            joint_speed_error: run.assessment.joint_violation,
            kinetic_energy: self.world.kinetic_energy(),
            potential_energy: self.world.potential_energy(self.integration.gravity),
            recycled: tally.recycled,
            too_fast: self.detector.too_fast,
            solve_seconds: tally.solve_seconds,
            collision_seconds: tally.collision_seconds,
            seconds: tally.begun.elapsed().as_secs_f64(),
        }
    }
}

/// Each free body's motion, from a problem's six numbers a body.
fn body_motions(numbers: &[f64], space: Space) -> impl Iterator<Item = SpatialVector> + '_ {
    let (bodies, _) = numbers.as_chunks();
    bodies
        .iter()
        .map(move |&body| SpatialVector::from_array(body).within(space))
}
