//! A simulation's state as numbers, from which it can go on to the bit.
//!
//! They are the steps done, each recycler's draws, each joint's travel, the inertias added to
//! light links, each body's pose and twist, the slips of sticking bodies, and the impulses for the
//! warm start.

use super::geometry::SpatialVector;
use super::slip_memory::SlipMemory;
use super::warm_start::ImpulseCache;
use super::{Simulation, pose_from_numbers, pose_to_numbers};

/// A pose's seven, and a twist's six.
const NUMBERS_PER_BODY: usize = 13;

/// A state, split into its parts.
struct SavedState<'a> {
    steps_done: u64,
    draws: &'a [f64],
    travels: &'a [f64],
    added_inertias: &'a [f64],
    bodies: &'a [[f64; NUMBERS_PER_BODY]],
    slip: SlipMemory,
    cache: ImpulseCache,
}

impl<'a> SavedState<'a> {
    /// `None` if there are too few numbers for this simulation.
    fn split(numbers: &'a [f64], simulation: &Simulation) -> Option<Self> {
        let body_numbers = NUMBERS_PER_BODY * simulation.world.bodies.len();
        let (&steps_done, rest) = numbers.split_first()?;
        let (draws, rest) = rest.split_at_checked(simulation.recyclers.len())?;
        let (travels, rest) = rest.split_at_checked(simulation.world.joints.len())?;
        let links = simulation.taut_links.links.len();
        let (added_inertias, rest) = rest.split_at_checked(links)?;
        let (bodies, mut rest) = rest.split_at_checked(body_numbers)?;
        let (bodies, _) = bodies.as_chunks();
        Some(Self {
            steps_done: steps_done as u64,
            draws,
            travels,
            added_inertias,
            bodies,
            slip: SlipMemory::take_numbers(&mut rest)?,
            cache: ImpulseCache::from_numbers(rest)?,
        })
    }
}

impl Simulation {
    /// All that changes from step to step.
    pub fn state(&self) -> Vec<f64> {
        let mut numbers = vec![self.steps_done as f64];
        for recycler in &self.recyclers {
            numbers.push(recycler.draws as f64);
        }
        numbers.extend(self.world.joints.iter().map(|joint| joint.travel));
        numbers.extend(self.taut_links.links.iter().map(|link| link.added_moment));
        for body in &self.world.bodies {
            numbers.extend(pose_to_numbers(&body.pose));
            numbers.extend(body.twist().to_array());
        }
        self.slip.push_numbers(&mut numbers);
        self.cache.push_numbers(&mut numbers);
        numbers
    }

    /// Goes on from a [`Self::state`] of the same scene. Returns false, and changes nothing, if the
    /// state is too short.
    pub fn restore(&mut self, state: &[f64]) -> bool {
        let Some(saved) = SavedState::split(state, self) else {
            return false;
        };
        self.steps_done = saved.steps_done;
        for (recycler, &draws) in self.recyclers.iter_mut().zip(saved.draws) {
            recycler.draws = draws as u64;
        }
        for (body, numbers) in self.world.bodies.iter_mut().zip(saved.bodies) {
            let [pose @ .., x, y, z, p, q, r] = *numbers;
            body.pose = pose_from_numbers(&pose);
            body.set_twist(SpatialVector::from_array([x, y, z, p, q, r]));
        }
        for (joint, &travel) in self.world.joints.iter_mut().zip(saved.travels) {
            joint.travel = travel;
        }
        for (link, &moment) in self.taut_links.links.iter_mut().zip(saved.added_inertias) {
            link.added_moment = moment;
        }
        self.slip = saved.slip;
        self.cache = saved.cache;
        self.detector.detect(&self.world, &self.integration);
        true
    }
}
