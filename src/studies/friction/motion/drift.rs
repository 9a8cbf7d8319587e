//! Lets a model move a scene's bodies on its own, and measures how far they get from the cone's.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::findings::{BodyDrift, Drift};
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
        let drift = self.of_run(scene, model)?;
        Ok(Drift { turn, ..drift })
    }

    /// The seconds that the cone's motion lasts.
    pub fn duration(&self) -> f64 {
        let last = self.reference.samples.last();
        last.map_or(0.0, |sample| sample.time)
    }

    /// The drift on the cone, when each moving body starts faster by its entry of `speeds`, in a
    /// direction of its own.
    pub fn of_nudge(&self, speeds: &[f64], seed: u64) -> Result<Drift> {
        let mut generator = Pcg64Mcg::seed_from_u64(seed);
        let world = &self.scene.world;
        let mut scene = self.scene.clone();
        let bodies = scene.world.bodies.iter_mut();
        for (body, &speed) in bodies.filter(|body| world.is_free(body)).zip(speeds) {
            let mut direction = Vector::from_fn(|_, _| generator.random_range(-1.0..1.0));
            if world.space.is_planar() {
                direction.y = 0.0;
            }
            body.velocity += speed * direction.normalize();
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
            by_body: vec![BodyDrift::default(); lengths.len()],
            ..Drift::default()
        };
        for (sample, on_cone) in run.samples.iter().zip(&self.reference.samples) {
            let mut farthest: f64 = 0.0;
            for (body, length) in lengths.iter().enumerate() {
                let distance = (sample.centres[body] - on_cone.centres[body]).norm();
                farthest = farthest.max(distance);
                let share_of_path = distance / length;
                drift.share_of_path = drift.share_of_path.max(share_of_path);
                if distance > drift.by_body[body].distance {
                    drift.by_body[body] = BodyDrift {
                        distance,
                        share_of_path,
                    };
                }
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
