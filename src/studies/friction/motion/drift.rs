//! Lets a model move a scene's bodies on its own, and measures how far they get from the cone's.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::findings::Drift;
use crate::common::Result;
use crate::dynamics::{Scene, Vector};
use crate::harness::Bench;
use crate::problems::FrictionModel;
use crate::studies::friction::trajectory::{AccurateStepper, Trajectory};

pub(super) struct DriftMeter<'a> {
    pub bench: &'a Bench,
    pub scene: &'a Scene,
    /// The scene on the Coulomb cone.
    pub reference: &'a Trajectory,
    /// Of the moving bodies.
    pub body_labels: &'a [String],
    /// Seconds for each step.
    pub time_limit: f64,
}

impl DriftMeter<'_> {
    /// The drift of a model whose pyramids are turned by so many degrees.
    pub fn of_model(&self, model: FrictionModel, turn: f64) -> Result<Drift> {
        let mut scene = self.scene.clone();
        scene.world.tangent_turn = turn.to_radians();
        self.of_run(scene, model)
    }

    /// The drift on the cone, when each body starts this much faster in a direction of its own.
    pub fn of_nudge(&self, speed: f64, seed: u64) -> Result<Drift> {
        let mut generator = Pcg64Mcg::seed_from_u64(seed);
        let mut scene = self.scene.clone();
        for body in &mut scene.world.bodies {
            if self.scene.world.is_free(body) {
                let mut direction = Vector::from_fn(|_, _| generator.random_range(-1.0..1.0));
                if self.scene.world.space.is_planar() {
                    direction.y = 0.0;
                }
                body.velocity += speed * direction.normalize();
            }
        }
        self.of_run(scene, FrictionModel::COULOMB)
    }

    fn of_run(&self, scene: Scene, model: FrictionModel) -> Result<Drift> {
        let last_step = self
            .reference
            .samples
            .last()
            .map_or(0, |sample| sample.step);
        let stepper = AccurateStepper {
            bench: self.bench,
            model,
            time_limit: self.time_limit,
        };
        let run = stepper.run_to(scene, last_step, Vec::new())?;
        let lengths = self.body_lengths();
        let mut drift = Drift {
            is_complete: run.is_complete,
            ..Drift::default()
        };
        for (sample, on_cone) in run.samples.iter().zip(&self.reference.samples) {
            let mut farthest: f64 = 0.0;
            for (body, length) in lengths.iter().enumerate() {
                let distance = (sample.centres[body] - on_cone.centres[body]).norm();
                farthest = farthest.max(distance);
                drift.share_of_path = drift.share_of_path.max(distance / length);
                if distance > drift.distance {
                    drift.distance = distance;
                    drift.body = Some(self.body_labels[body].clone());
                    drift.time = sample.time;
                }
            }
            drift.history.push([sample.time, farthest]);
        }
        Ok(drift)
    }

    /// For each moving body, the length of its path on the cone, or its radius if that is more.
    fn body_lengths(&self) -> Vec<f64> {
        let world = &self.scene.world;
        let mut lengths = Vec::new();
        for (index, (body, _)) in world.free_bodies().enumerate() {
            let mut path = 0.0;
            for [earlier, later] in self.reference.samples.array_windows() {
                path += (later.centres[index] - earlier.centres[index]).norm();
            }
            lengths.push(world.bounding_radius(body).max(path));
        }
        lengths
    }
}
