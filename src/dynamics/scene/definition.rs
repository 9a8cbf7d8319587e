//! A scene that is ready to be stepped.

use crate::dynamics::integration::IntegrationParameters;
use crate::dynamics::recycle::Recycler;
use crate::dynamics::world::World;
use crate::problems::{Law, ModelFields};
use crate::solvers::{Contender, Settings};

/// A world at t = 0, and how to step it.
#[derive(Clone)]
pub(crate) struct Scene {
    pub world: World,
    pub(in crate::dynamics) integration: IntegrationParameters,
    pub(in crate::dynamics) recyclers: Vec<Recycler>,
    /// The length of a run.
    pub steps: u64,
    /// The defaults of `--max-iter` and `--tol`.
    pub(super) max_iterations: u64,
    pub(super) tolerance: f64,
    /// The law of every solver whose spec names none.
    pub law: Option<Law>,
    pub view: View,
    /// Every so many steps go into a stored trajectory. By default their number decides.
    pub trajectory_every: Option<u64>,
}

impl Scene {
    /// The limits of each step. A recipe's are meant for solvers that can be cut short.
    pub fn settings(&self, contender: &Contender) -> Settings {
        if !contender.approximates() {
            return Settings::default();
        }
        Settings {
            max_iterations: self.max_iterations,
            tolerance: self.tolerance,
            ..Settings::default()
        }
    }

    /// What the scene says of the friction model.
    pub fn model(&self) -> ModelFields {
        ModelFields {
            law: self.law,
            ..ModelFields::default()
        }
    }
}

/// How pictures show a scene. Angles are in radians; with both zero, x points right and z up.
#[derive(Clone, Copy)]
pub(crate) struct View {
    pub azimuth: f64,
    pub elevation: f64,
    /// Whether to leave out the near half of each fill.
    pub cutaway: bool,
}
