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
//! free motion, which `free_rotation.rs` follows. `stabilize.rs` mends the errors that a step
//! leaves.

use std::borrow::Cow;

use super::assemble::StepAssembly;
use super::body::Body;
use super::failure::reason_to_reject;
use super::geometry::SpatialVector;
use super::integration::{IntegrationScheme, StepInterval};
use super::joint::JointRow;
use super::simulation::{Simulation, StepTally};
use super::slip_memory::StepMotion;
use super::stabilize::StepSolver;
use super::velocity_problem::VelocityProblem;
use super::warm_start::StepContacts;
use super::{Step, StepStatistics};
use crate::common::Result;
use crate::problems::BlockKind;
use crate::solvers::{Contender, Run, Settings};

impl Simulation {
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
            taut_links: &self.taut_links,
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
            failure = self.stabilize(&mut StepSolver {
                contender,
                settings,
                tally: &mut tally,
            })?;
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
                let is_compliant = pair.spring(&self.world).is_some();
                let theta = self
                    .integration
                    .theta_for(pair.approach(&self.world.bodies), is_compliant);
                interval.theta = interval.theta.max(theta);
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
        for (body, twist) in
            free_bodies.zip(SpatialVector::of_each_body(&velocities, self.world.space))
        {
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
            joint.follow(&self.world.bodies, interval.length);
        }
        if !self.taut_links.links.is_empty() {
            let rows = self.world.joint_rows(interval);
            let joint_impulses = &impulses[impulses.len() - rows.len()..];
            self.taut_links
                .adapt(&mut self.world, &rows, joint_impulses, interval.length);
        }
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
