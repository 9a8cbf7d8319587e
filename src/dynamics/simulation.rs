//! A scene in motion: all that it carries from one step to the next.

use std::time::Instant;

use super::Scene;
use super::collision::CollisionDetector;
use super::correction::Overlap;
use super::integration::{IntegrationParameters, Stabilization, StepInterval};
use super::recycle::Recycler;
use super::slip_memory::SlipMemory;
use super::step::StepBalance;
use super::taut_links::TautLinks;
use super::warm_start::ImpulseCache;
use super::world::World;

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
pub(super) struct StepTally {
    pub number: u64,
    pub begun: Instant,
    pub solve_seconds: f64,
    pub collision_seconds: f64,
    pub balance: StepBalance,
}

impl StepTally {
    pub fn new(number: u64) -> Self {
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

    pub(super) fn detect_contacts(&mut self, tally: &mut StepTally) {
        let begun = Instant::now();
        self.detector.detect(&self.world, &self.integration);
        tally.collision_seconds += begun.elapsed().as_secs_f64();
    }
}
