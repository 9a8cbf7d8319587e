//! Energy from nowhere.
//!
//! Contacts, friction and joints never add energy. So over any stretch of steps
//!
//! ```text
//! Δ(kinetic + potential + elastic energy) ≤ the work of forces, motors and driven bodies.
//! ```
//!
//! In free fall the θ-method keeps E + (θ − ½)h Σ m g·v, and not E itself. That sum is followed.

use super::warning::{Symptom, listed};
use crate::common::words::rounded;
use crate::dynamics::body::{Body, Inertial};
use crate::dynamics::integration::Stabilization;
use crate::dynamics::step::StepBalance;
use crate::dynamics::{Simulation, Step};
use crate::solvers::Status;

/// A gain counts from this share of the largest kinetic energy of the run so far.
const GAIN_SHARE: f64 = 0.02;

/// It must also be enough to give every body the speed of this many steps of free fall, since a
/// pile at rest trembles by about one.
const NOISE_STEPS_OF_FALL: f64 = 2.0;

/// Without gravity, that speed moves the smallest body by this share of its radius of gyration in a
/// step.
const NOISE_SHARE_OF_SIZE: f64 = 1e-4;

/// A loss fades by this factor in each step, so that it excuses a lift for some tens of steps.
const LOSS_MEMORY: f64 = 0.9;

pub(super) struct EnergyBalance {
    /// All in joules. The energy after the latest step.
    energy: f64,
    /// The largest gain beyond the work over any stretch that ends now.
    gain: f64,
    /// What has been lost lately, and not lifted back.
    losses: f64,
    largest_kinetic: f64,
    noise: f64,
}

impl EnergyBalance {
    pub fn new(simulation: &Simulation) -> Self {
        let world = &simulation.world;
        let step = simulation.step_size();
        let mass: f64 = world.free_bodies().map(|(_, inertial)| inertial.mass).sum();
        let mut size = f64::INFINITY;
        for (_, inertial) in world.free_bodies() {
            size = size.min(inertial.gyration_radius());
        }
        let speed = NOISE_STEPS_OF_FALL * simulation.integration.gravity.norm() * step
            + NOISE_SHARE_OF_SIZE * size / step;
        Self {
            energy: total_energy(simulation, world.kinetic_energy()),
            gain: 0.0,
            losses: 0.0,
            largest_kinetic: world.kinetic_energy(),
            noise: 0.5 * mass * speed * speed,
        }
    }

    /// Adds a step's change of energy beyond the work. Lifting a body out of an overlap may give
    /// back what it has just lost by sinking in.
    fn book(&mut self, change: f64, balance: &StepBalance) {
        let unlifted = self.gain + change - balance.lift;
        // An impact on a driven body counts as negative work.
        self.losses = LOSS_MEMORY * self.losses + (-unlifted).max(0.0) + (-balance.work).max(0.0);
        let given_back = balance.lift.clamp(0.0, self.losses);
        self.losses -= given_back;
        self.gain = (unlifted.max(0.0) + balance.lift - given_back).max(0.0);
    }

    /// `before` are the bodies at the start of the step.
    pub fn check(
        &mut self,
        simulation: &Simulation,
        step: &Step,
        before: &[Body],
    ) -> Option<Symptom> {
        let energy = total_energy(simulation, step.statistics.kinetic_energy);
        let mut work = step.balance.work;
        for &index in &step.balance.recycled {
            work += body_energy(simulation, &simulation.world.bodies[index]);
            work -= body_energy(simulation, &before[index]);
        }
        self.book(energy - self.energy - work, &step.balance);
        self.energy = energy;
        self.largest_kinetic = self.largest_kinetic.max(step.statistics.kinetic_energy);
        if self.gain <= GAIN_SHARE * self.largest_kinetic + self.noise {
            return None;
        }

        let bodies = vec![fastest_gainer(simulation, step, before)];
        let remedy = if simulation.integration.stabilization == Stabilization::Full {
            "use stabilization = \"split\", a smaller step or more iterations"
        } else if step.run.status == Status::Solved {
            "use a smaller step"
        } else {
            "use a smaller step, more iterations or a stronger solver such as auto"
        };
        Some(Symptom {
            step: step.statistics.step,
            account: format!(
                "the bodies have gained {} J beyond the work done on them, against a kinetic \
                 energy of at most {} J, and {} gains the most",
                rounded(self.gain),
                rounded(self.largest_kinetic),
                listed(simulation, &bodies)
            ),
            remedy: remedy.to_owned(),
            bodies,
        })
    }
}

/// With the world's `kinetic` energy, which each step has at hand.
fn total_energy(simulation: &Simulation, kinetic: f64) -> f64 {
    let Simulation {
        world, detector, ..
    } = simulation;
    let mut energy = kinetic + simulation.taut_links.energy(world);
    for (body, inertial) in world.free_bodies() {
        energy += potential_energy(simulation, body, inertial);
    }
    if detector.has_springs {
        for contact in &detector.contacts {
            if let Some(spring) = detector.pair(world, contact).spring(world) {
                energy += spring.energy(contact.point.gap);
            }
        }
    }
    energy
}

/// With the θ-method's term.
fn potential_energy(simulation: &Simulation, body: &Body, inertial: &Inertial) -> f64 {
    let integration = &simulation.integration;
    let lead = (integration.theta - 0.5) * integration.step;
    -inertial.mass
        * integration
            .gravity
            .dot(&(body.centre() - body.velocity * lead))
}

/// Kinetic and potential; 0 unless the body is free.
fn body_energy(simulation: &Simulation, body: &Body) -> f64 {
    let Some(inertial) = simulation.world.inertial(body) else {
        return 0.0;
    };
    inertial.kinetic_energy(body) + potential_energy(simulation, body, inertial)
}

/// The index of the free body whose energy rose the most in the step.
fn fastest_gainer(simulation: &Simulation, step: &Step, before: &[Body]) -> usize {
    let bodies = &simulation.world.bodies;
    let gain = |&index: &usize| {
        body_energy(simulation, &bodies[index]) - body_energy(simulation, &before[index])
    };
    (0..bodies.len())
        .filter(|index| simulation.world.is_free(&bodies[*index]))
        .filter(|index| !step.balance.recycled.contains(index))
        .max_by(|one, other| gain(one).total_cmp(&gain(other)))
        .unwrap_or_default()
}
