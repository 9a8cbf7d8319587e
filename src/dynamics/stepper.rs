//! The time stepper (Tasora & Anitescu 2011, §2 and §5.2), with any solver.
//!
//! A step of length h takes the positions q and the velocities v to q⁺ and v⁺. The bodies move
//! freely for (1 − θ)h, receive all of the step's impulses at once, and move freely for θh:
//!
//! ```text
//! M(v⁺ − v) = Dγ + hf             momentum, with the impulses γ of the contacts and joints
//! u = Dᵀv⁺ + b                    γ and u obey each block's law
//! q⁺ = q + h(θv⁺ + (1 − θ)v)      θ = 1 in the plastic scheme
//! ```
//!
//! The first two lines are one frictional-contact problem, with N = DᵀM⁻¹D. `assemble.rs` builds it
//! from the contacts at q, and `integration.rs` says what b holds. Gyroscopic torques belong to the
//! free motion, which `free_rotation.rs` follows.

use std::borrow::Cow;
use std::time::Instant;

use super::assemble::StepAssembly;
use super::body::Body;
use super::collision::CollisionDetector;
use super::correction::{Overlap, Overlaps, PositionCorrection, pay_for_lift};
use super::failure::reason_to_reject;
use super::geometry::SpatialVector;
use super::integration::{IntegrationParameters, IntegrationScheme, Stabilization, StepInterval};
use super::joint::JointRow;
use super::recycle::Recycler;
use super::slip_memory::{SlipMemory, StepMotion};
use super::step::StepBalance;
use super::taut_links::TautLinks;
use super::velocity_problem::VelocityProblem;
use super::warm_start::{ImpulseCache, StepContacts};
use super::world::World;
use super::{Scene, Space, Step, StepStatistics};
use crate::common::Result;
use crate::problems::BlockKind;
use crate::solvers::{Contender, Run, Settings};

/// A correction is linear, so a large one leaves an error for another.
const MOST_CORRECTIONS: usize = 3;

/// Bodies that start in a deep overlap turn as they part, so it takes several corrections.
const MOST_INITIAL_CORRECTIONS: usize = 8;

/// A scene in motion.
pub(crate) struct Simulation {
    pub world: World,
    pub steps_done: u64,
    pub(super) integration: IntegrationParameters,
    pub(super) recyclers: Vec<Recycler>,
    /// Between steps it holds the contacts of the present positions.
    pub(super) detector: CollisionDetector,
    pub(super) cache: ImpulseCache,
    pub(super) slip: SlipMemory,
    pub(super) taut_links: TautLinks,
    /// The worst overlap before the bodies were moved apart at t = 0, if they were.
    pub(super) initial_overlap: Option<Overlap>,
}

/// What a step adds up as it goes.
struct StepTally {
    number: u64,
    begun: Instant,
    solve_seconds: f64,
    collision_seconds: f64,
    balance: StepBalance,
}

/// A solver, and its limits for one step.
struct StepSolver<'a> {
    contender: &'a mut Contender,
    settings: &'a Settings,
}

impl StepTally {
    fn new(number: u64) -> Self {
        Self {
            number,
            begun: Instant::now(),
            solve_seconds: 0.0,
            collision_seconds: 0.0,
            balance: StepBalance::default(),
        }
    }
}

impl Simulation {
    /// The scene at t = 0.
    pub fn new(scene: Scene) -> Self {
        let mut world = scene.world;
        world.drive(scene.integration.interval_after(0));
        let taut_links = match scene.integration.stabilization {
            Stabilization::Split => TautLinks::new(&world),
            _ => TautLinks::default(),
        };
        let mut detector = CollisionDetector::new(&world);
        detector.detect(&world, &scene.integration);
        Self {
            world,
            steps_done: 0,
            integration: scene.integration,
            recyclers: scene.recyclers,
            detector,
            cache: ImpulseCache::default(),
            slip: SlipMemory::default(),
            taut_links,
            initial_overlap: None,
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

    pub(super) fn next_interval(&self) -> StepInterval {
        self.integration.interval_after(self.steps_done)
    }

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
        let mut solver = StepSolver {
            contender,
            settings,
        };

        if self.correction(Overlaps::All).is_needed() {
            self.initial_overlap = Overlap::worst(&self.world, &self.detector);
            let tally = &mut StepTally::new(0);
            self.correct_while_needed(Overlaps::All, MOST_INITIAL_CORRECTIONS, &mut solver, tally)?;
        }
        Ok(())
    }

    /// Takes one step. A solver's failure is no error, but the step's [`Step::failure`].
    pub fn step(&mut self, contender: &mut Contender, settings: &Settings) -> Result<Step> {
        let mut tally = StepTally::new(self.steps_done + 1);
        let interval = self.interval_against_tunnelling();
        self.world.check_formulas(interval)?;
        let at_impulse = if interval.theta < 1.0 {
            Cow::Owned(self.world.coasted((1.0 - interval.theta) * interval.length))
        } else {
            Cow::Borrowed(&self.world.bodies[..])
        };
        let assembly = StepAssembly {
            world: &self.world,
            at_impulse: &at_impulse,
            detector: &self.detector,
            integration: &self.integration,
            interval,
            slip: &self.slip,
            added_inertias: &self.taut_links.added_inertias,
        };
        let posed = assembly.velocity_problem()?;
        let guess = self.warm_start(&posed);
        let outcome = contender.run_from(&posed.problem, guess.as_deref(), settings)?;
        tally.solve_seconds = outcome.run.seconds;

        let mut failure = reason_to_reject(&posed.problem, &outcome, contender);
        if failure.is_none() {
            let pushed = self.pushed(&at_impulse, &posed, &outcome.impulses);
            tally.balance.work = posed.sources.work(&outcome.impulses, &at_impulse, &pushed);

            self.cache_impulses(&posed, &outcome.impulses);
            self.advance_bodies(interval, pushed, &posed, &outcome.impulses);
            for recycler in &mut self.recyclers {
                tally
                    .balance
                    .recycled
                    .extend(recycler.recycle(&mut self.world));
            }
            self.detect_contacts(&mut tally);
            failure = self.stabilize(
                &mut StepSolver {
                    contender,
                    settings,
                },
                &mut tally,
            )?;
        }

        Ok(Step {
            statistics: self.statistics(&posed, &outcome.run, &tally),
            problem: posed.problem,
            run: outcome.run,
            impulses: outcome.impulses,
            failure,
            guess,
            contacts: posed.contacts,
            balance: tally.balance,
        })
    }

    /// The next step's interval. Under Moreau's scheme a fast impact may raise its θ.
    fn interval_against_tunnelling(&self) -> StepInterval {
        let mut interval = self.next_interval();
        if self.integration.scheme == IntegrationScheme::Moreau {
            for contact in &self.detector.contacts {
                let pair = self.detector.pair(&self.world, contact);
                if pair.spring(&self.world).is_none() {
                    let theta = self
                        .integration
                        .theta_for(pair.approach(&self.world.bodies));
                    interval.theta = interval.theta.max(theta);
                }
            }
        }
        interval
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

    /// The bodies once the impulses have given the free ones v⁺.
    fn pushed(&self, at_impulse: &[Body], posed: &VelocityProblem, impulses: &[f64]) -> Vec<Body> {
        let velocities = posed.problem.body_velocities(impulses).unwrap_or_default();
        let mut pushed = at_impulse.to_vec();
        let free_bodies = pushed.iter_mut().filter(|body| self.world.is_free(body));
        for (body, twist) in free_bodies.zip(body_motions(&velocities, self.world.space)) {
            body.set_twist(twist);
        }
        pushed
    }

    /// Moves the bodies on from the impulses to the end of the step.
    fn advance_bodies(
        &mut self,
        interval: StepInterval,
        pushed: Vec<Body>,
        posed: &VelocityProblem,
        impulses: &[f64],
    ) {
        self.steps_done += 1;
        let mut moved = pushed.clone();
        for body in &mut moved {
            self.world.coast(body, interval.theta * interval.length);
            self.world.prototype(body).drive(body, self.next_interval());
        }
        if self.integration.corrects_errors() {
            let motion = StepMotion {
                interval,
                world: &self.world,
                detector: &self.detector,
                pushed: &pushed,
                moved: &moved,
            };
            self.slip.update(&motion, posed, impulses);
        }
        self.world.bodies = moved;
        for joint in &mut self.world.joints {
            joint.follow(&self.world.bodies);
        }
        if !self.taut_links.is_empty() {
            let rows = self.world.joint_rows(interval);
            let joint_impulses = &impulses[impulses.len() - rows.len()..];
            self.taut_links
                .adapt(&mut self.world, &rows, joint_impulses, interval.length);
        }
    }

    fn detect_contacts(&mut self, tally: &mut StepTally) {
        let begun = Instant::now();
        self.detector.detect(&self.world, &self.integration);
        tally.collision_seconds += begun.elapsed().as_secs_f64();
    }

    /// Corrects the positions after a step, if the stabilisation has that. Returns the reason if
    /// the run cannot go on.
    fn stabilize(
        &mut self,
        solver: &mut StepSolver<'_>,
        tally: &mut StepTally,
    ) -> Result<Option<String>> {
        match self.integration.stabilization {
            Stabilization::Post => {
                let failure = self.correct_positions(Overlaps::All, solver, tally)?;
                Ok(failure.map(|reason| format!("in post-stabilisation, {reason}")))
            }
            Stabilization::Split if self.correction(Overlaps::Excessive).is_needed() => {
                tally.balance.removed_overlap = Overlap::worst(&self.world, &self.detector);

                let uncorrected = self.world.bodies.clone();
                self.correct_while_needed(Overlaps::Excessive, MOST_CORRECTIONS, solver, tally)?;
                if self.integration.scheme == IntegrationScheme::Moreau {
                    pay_for_lift(&mut self.world, &uncorrected, self.integration.gravity);
                }
                Ok(None)
            }
            _ => Ok(None),
        }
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
        tally: &mut StepTally,
    ) -> Result<()> {
        for _ in 0..rounds {
            let failure = self.correct_positions(overlaps, solver, tally)?;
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
        tally: &mut StepTally,
    ) -> Result<Option<String>> {
        let problem = self
            .correction(overlaps)
            .problem(&self.taut_links.added_inertias)?;
        let mut settings = solver.settings.clone();
        if solver.contender.approximates() {
            self.integration.limit_correction(&mut settings);
        }
        let outcome = solver.contender.run(&problem, &settings)?;
        tally.solve_seconds += outcome.run.seconds;
        if let Some(reason) = reason_to_reject(&problem, &outcome, solver.contender) {
            return Ok(Some(reason));
        }
        let displacements = problem.body_velocities(&outcome.impulses);
        let displacements = displacements.unwrap_or_default();
        self.world
            .displace_free_bodies(body_motions(&displacements, self.world.space));
        self.detect_contacts(tally);
        Ok(None)
    }

    fn statistics(&self, posed: &VelocityProblem, run: &Run, tally: &StepTally) -> StepStatistics {
        let joint_rows = self.world.joint_rows(self.next_interval());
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
            joint_error: joint_rows
                .iter()
                .map(JointRow::violation)
                .fold(0.0, f64::max),
            joint_speed_error: run.assessment.joint_violation,
            kinetic_energy: self.world.kinetic_energy(),
            potential_energy: self.world.potential_energy(self.integration.gravity),
            recycled: tally.balance.recycled.len(),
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
