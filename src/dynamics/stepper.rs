//! The time stepper (Tasora & Anitescu 2011, §2 and §5.2), with any solver.

use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::assemble::{position_problem, twist, velocity_problem};
use super::collision::Detector;
use super::recycle::Recycler;
use super::rules::{Rules, Stabilization};
use super::warm_start::Memory;
use super::world::{Mobility, World};
use super::{Scene, Vector, pose_from_numbers, pose_to_numbers};
use crate::common::{Result, nullable};
use crate::problems::Problem;
use crate::solvers::{Contender, Outcome, Run, Settings, Status};

/// A step has blown up if its residual is above this, and its impulses carry as many times the energy
/// of its load. Neither alone is a sign: a tiny load gives the first, and a tall pile the second.
const BLOW_UP: f64 = 1e3;

/// A method without usable intermediate iterates must get its residual below this.
const EXACT_ENOUGH: f64 = 1e-4;

/// A pose and a twist.
const BODY_NUMBERS: usize = 13;

pub(crate) struct Simulation {
    pub world: World,
    pub rules: Rules,
    pub steps_done: u64,
    recyclers: Vec<Recycler>,
    pub(super) detector: Detector,
    memory: Memory,
}

/// What one step solved, and how it went.
pub(crate) struct Step {
    pub problem: Problem,
    pub run: Run,
    pub impulses: Vec<f64>,
    pub statistics: StepStatistics,
    /// Why the simulation cannot go on. The answer at fault has not been applied to the bodies.
    pub failure: Option<String>,
    /// The impulses that a failed step started from.
    pub failed_guess: Option<Vec<f64>>,
}

/// Errors and energies are those after the step.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct StepStatistics {
    pub step: u64,
    pub time: f64,
    pub contacts: usize,
    pub bilateral_rows: usize,
    pub status: Status,
    pub iterations: u64,
    #[serde(deserialize_with = "nullable::or_infinity")]
    pub residual: f64,
    /// The deepest overlap.
    pub penetration: f64,
    /// The mean over the contacts that overlap.
    pub mean_penetration: f64,
    /// The largest speed at which the solver's answer lets two bodies close in on an overlap.
    pub approach_speed: f64,
    /// The largest |Ψ| over the joints' rows: metres for a translation, radians for a rotation.
    pub joint_error: f64,
    /// The largest error of a joint row's velocity.
    pub joint_speed_error: f64,
    pub kinetic_energy: f64,
    /// Of gravity, from the origin.
    pub potential_energy: f64,
    pub recycled: usize,
    /// Shapes too fast for the look-ahead, which may pass through others.
    pub too_fast: usize,
    /// The solver's time, post-stabilisation included.
    pub solve_seconds: f64,
    pub collision_seconds: f64,
    /// The whole step.
    pub seconds: f64,
}

impl Simulation {
    pub fn new(scene: Scene) -> Self {
        let Scene {
            mut world,
            rules,
            recyclers,
            ..
        } = scene;
        world.drive(0.0, rules.step);
        let mut detector = Detector::new(&world);
        detector.detect(&world, &rules);
        Self {
            world,
            rules,
            steps_done: 0,
            recyclers,
            detector,
            memory: Memory::default(),
        }
    }

    /// h, in seconds.
    pub fn step_size(&self) -> f64 {
        self.rules.step
    }

    pub fn time(&self) -> f64 {
        self.steps_done as f64 * self.step_size()
    }

    /// All that changes from step to step, as numbers.
    pub fn state(&self) -> Vec<f64> {
        let counters = std::iter::once(self.steps_done)
            .chain(self.recyclers.iter().map(|recycler| recycler.draws));
        let bodies = self.world.bodies.iter().flat_map(|body| {
            pose_to_numbers(&body.pose)
                .into_iter()
                .chain(twist([body.velocity, body.spin]))
        });
        counters
            .map(|count| count as f64)
            .chain(bodies)
            .chain(self.memory.numbers())
            .collect()
    }

    /// Goes on from a [`Self::state`] of the same scene, to the bit. Returns false, and changes nothing, if it is too short.
    pub fn restore(&mut self, state: &[f64]) -> bool {
        let parts =
            state
                .split_at_checked(1 + self.recyclers.len())
                .and_then(|(counters, rest)| {
                    let (bodies, memory) =
                        rest.split_at_checked(BODY_NUMBERS * self.world.bodies.len())?;
                    Some((counters, bodies, Memory::from_numbers(memory)?))
                });
        let Some((counters, bodies, memory)) = parts else {
            return false;
        };
        (self.steps_done, self.memory) = (counters[0] as u64, memory);
        self.recyclers
            .iter_mut()
            .zip(&counters[1..])
            .for_each(|(recycler, &draws)| recycler.draws = draws as u64);
        for (body, &[pose @ .., x, y, z, p, q, r]) in self
            .world
            .bodies
            .iter_mut()
            .zip(bodies.as_chunks::<BODY_NUMBERS>().0)
        {
            (body.pose, body.velocity, body.spin) = (
                pose_from_numbers(&pose),
                Vector::new(x, y, z),
                Vector::new(p, q, r),
            );
        }
        self.detect();
        true
    }

    pub fn step(&mut self, contender: &mut Contender, settings: &Settings) -> Result<Step> {
        let (begun, rules, number) = (Instant::now(), self.rules, self.steps_done + 1);
        self.world.check_formulas(self.time(), rules.step)?;
        let assembly = velocity_problem(&self.world, &self.detector, &rules, self.time())?;
        let guess = rules
            .warm_start
            .then(|| self.memory.recall(&self.world, &self.detector, &assembly));
        let outcome = contender.run_from(&assembly.problem, guess.as_deref(), settings)?;
        let run = &outcome.run;
        let velocities = assembly
            .problem
            .body_velocities(&outcome.impulses)
            .unwrap_or_default();
        let mut failure = failure_of(&assembly.problem, &outcome, contender);
        let failed_guess = guess.filter(|_| failure.is_some());
        let (mut solve_seconds, mut collision_seconds, mut recycled) = (run.seconds, 0.0, 0);
        if failure.is_none() {
            if rules.warm_start {
                self.memory
                    .remember(&self.world, &self.detector, &assembly, &outcome.impulses);
            }
            self.advance(&velocities);
            recycled = self
                .recyclers
                .iter_mut()
                .map(|recycler| recycler.apply(&mut self.world))
                .sum();
            collision_seconds += self.detect();
            if rules.stabilization == Stabilization::Post {
                let correction = self.correct_positions(contender, settings)?;
                (failure, solve_seconds) = (correction.0, solve_seconds + correction.1);
                collision_seconds += self.detect();
            }
        }
        let joint_rows = self
            .world
            .joints
            .iter()
            .flat_map(|joint| joint.rows(&self.world, self.time(), rules.step, 1.0));
        let statistics = StepStatistics {
            step: number,
            time: self.time(),
            contacts: assembly.contacts.len(),
            bilateral_rows: assembly.problem.blocks().len() - assembly.contacts.len(),
            status: run.status,
            iterations: run.iterations,
            residual: run.assessment.residual,
            penetration: self.detector.max_penetration(),
            mean_penetration: self.detector.mean_penetration(),
            approach_speed: run.assessment.approach_speed,
            joint_error: joint_rows.map(|row| row.error.abs()).fold(0.0, f64::max),
            joint_speed_error: run.assessment.joint_violation,
            kinetic_energy: self
                .world
                .free_bodies()
                .map(|(body, inertial)| inertial.kinetic_energy(body))
                .sum(),
            potential_energy: self
                .world
                .free_bodies()
                .map(|(body, inertial)| -inertial.mass * rules.gravity.dot(&body.centre()))
                .sum(),
            recycled,
            too_fast: self.detector.too_fast,
            solve_seconds,
            collision_seconds,
            seconds: begun.elapsed().as_secs_f64(),
        };
        Ok(Step {
            problem: assembly.problem,
            run: outcome.run,
            impulses: outcome.impulses,
            statistics,
            failure,
            failed_guess,
        })
    }

    /// Takes the free bodies' new velocities, and moves all bodies through the step.
    fn advance(&mut self, velocities: &[f64]) {
        let Rules { step, theta, .. } = self.rules;
        let mut twists = twists(velocities, self.world.planar);
        for body in &mut self.world.bodies {
            let before = [body.velocity, body.spin];
            match self.world.prototypes[body.prototype as usize].mobility {
                Mobility::Fixed => continue,
                Mobility::Driven(_) => {}
                Mobility::Free(_) => [body.velocity, body.spin] = twists.next().unwrap_or(before),
            }
            body.displace(
                before[0].lerp(&body.velocity, theta) * step,
                before[1].lerp(&body.spin, theta) * step,
            );
        }
        self.steps_done += 1;
        self.world.drive(self.time(), step);
    }

    /// Finds the contacts, and returns the seconds that it took.
    fn detect(&mut self) -> f64 {
        let begun = Instant::now();
        self.detector.detect(&self.world, &self.rules);
        begun.elapsed().as_secs_f64()
    }

    /// Post-stabilisation. Returns its failure, if any, and the solver's seconds.
    fn correct_positions(
        &mut self,
        contender: &mut Contender,
        settings: &Settings,
    ) -> Result<(Option<String>, f64)> {
        let problem = position_problem(&self.world, &self.detector, &self.rules, self.time())?;
        let max_iterations = if contender.solver.approximates() {
            self.rules.position_iterations
        } else {
            settings.max_iterations
        };
        let outcome = contender.run(
            &problem,
            &Settings {
                max_iterations,
                ..settings.clone()
            },
        )?;
        let failure = failure_of(&problem, &outcome, contender)
            .map(|reason| format!("in post-stabilisation, {reason}"));
        if failure.is_none() {
            let displacements = problem
                .body_velocities(&outcome.impulses)
                .unwrap_or_default();
            let (prototypes, planar) = (&self.world.prototypes, self.world.planar);
            let free = self.world.bodies.iter_mut().filter(|body| {
                matches!(
                    prototypes[body.prototype as usize].mobility,
                    Mobility::Free(_)
                )
            });
            free.zip(twists(&displacements, planar))
                .for_each(|(body, [shift, turn])| body.displace(shift, turn));
        }
        Ok((failure, outcome.run.seconds))
    }
}

/// Each body's linear and angular part. In a planar scene nothing resists motion out of the plane, so
/// the rounding errors in that direction are cut off before they can grow.
fn twists(flat: &[f64], planar: bool) -> impl Iterator<Item = [Vector; 2]> + '_ {
    flat.as_chunks().0.iter().map(move |&[x, y, z, p, q, r]| {
        if planar {
            [Vector::new(x, 0.0, z), Vector::new(0.0, q, 0.0)]
        } else {
            [Vector::new(x, y, z), Vector::new(p, q, r)]
        }
    })
}

/// Why an answer must not be applied to the bodies. One that is merely unfinished is applied, if it approximates.
fn failure_of(problem: &Problem, outcome: &Outcome, contender: &Contender) -> Option<String> {
    let run = &outcome.run;
    let unusable = !contender.solver.approximates()
        && run.assessment.residual > run.tolerance.max(EXACT_ENOUGH);
    if unusable
        || run.status.declined()
        || matches!(run.status, Status::Diverged | Status::Crashed | Status::Ray)
    {
        return Some(format!(
            "the solver ended as {}: {}",
            run.status,
            run.reason.as_deref().unwrap_or_default()
        ));
    }
    let residual = run.assessment.residual;
    if residual <= BLOW_UP {
        return None;
    }
    // γᵀNγ is twice the kinetic energy of the change in velocity, and Σ r²/m_i is the load's.
    let energy: f64 =
        crate::problems::real::inner(&outcome.impulses, &problem.response(&outcome.impulses));
    let load: f64 = problem
        .row_owners()
        .iter()
        .zip(problem.free_velocities())
        .map(|(&block, free)| free * free / problem.block_scales()[block])
        .sum();
    (energy > BLOW_UP * load || !energy.is_finite())
        .then(|| format!("the solver diverged: its residual is {residual:.1e}"))
}
