//! Keeps frames while a simulation runs, and draws them when it has ended.

use rayon::prelude::*;

use super::camera::Camera;
use super::frame::FilmFrame;
use super::picture::{Picture, Still, animated_gif};
use super::render::render;
use crate::common::words::rounded;
use crate::common::{Result, invalid};
use crate::dynamics::scene::View;
use crate::dynamics::world::World;

/// After the first frame. At the GIF's rate they last about five seconds.
const MOST_FRAMES: u64 = 60;
/// Frames are kept until the end, when the camera can be set to hold them all. This bounds their
/// memory.
const MOST_POSES: u64 = 4_000_000;
/// The longer side of the animation, in pixels.
const GIF_SIZE: f64 = 560.0;

/// The frames of one simulation, and how to look at them.
pub(crate) struct Film {
    view: View,
    /// The steps between frames.
    interval: u64,
    pub frames: Vec<FilmFrame>,
}

impl Film {
    /// An empty film for a simulation of this many steps.
    pub fn new(world: &World, view: View, steps: u64) -> Self {
        let frames = (MOST_POSES / world.bodies.len() as u64).clamp(1, MOST_FRAMES);
        Self {
            view,
            interval: steps.div_ceil(frames).max(1),
            frames: Vec::new(),
        }
    }

    /// A finished film.
    pub fn of(view: View, frames: Vec<FilmFrame>) -> Self {
        Self {
            view,
            interval: 1,
            frames,
        }
    }

    /// Whether this is one of the evenly spaced steps that get a frame.
    pub fn is_due(&self, step: u64) -> bool {
        step.is_multiple_of(self.interval)
    }

    /// Takes a frame unless the last one is of this step, and says whether it did.
    pub fn capture(&mut self, world: &World, step: u64, time: f64) -> bool {
        if self.frames.last().is_some_and(|frame| frame.step == step) {
            return false;
        }
        let poses = world.bodies.iter().map(|body| body.pose).collect();
        self.frames.push(FilmFrame { step, time, poses });
        true
    }

    /// Up to `count` evenly spaced frames with their times, each at most `size` pixels wide and
    /// high.
    pub fn captioned_stills(&self, world: &World, count: usize, size: f64) -> Vec<Still> {
        let frames = self.evenly_spaced(count);
        let mut stills = Vec::new();
        for (frame, picture) in frames.iter().zip(self.pictures(world, &frames, size)) {
            let caption = format!("t = {} s", rounded(frame.time));
            stills.push(Still { caption, picture });
        }
        stills
    }

    /// All frames, as a GIF that repeats.
    pub fn gif(&self, world: &World) -> Result<Vec<u8>> {
        let frames: Vec<&FilmFrame> = self.frames.iter().collect();
        let pictures = self.pictures(world, &frames, GIF_SIZE);
        animated_gif(&pictures).map_err(|error| invalid!("cannot encode the animation: {error}"))
    }

    /// Up to `count` frames from the first to the last. A single one is the last.
    fn evenly_spaced(&self, count: usize) -> Vec<&FilmFrame> {
        let count = count.min(self.frames.len());
        let last = self.frames.len().saturating_sub(1);
        if count == 1 {
            return vec![&self.frames[last]];
        }
        let frame = |index: usize| &self.frames[index * last / (count - 1)];
        (0..count).map(frame).collect()
    }

    /// Draws some of the frames with a camera that holds all of them.
    fn pictures(&self, world: &World, frames: &[&FilmFrame], size: f64) -> Vec<Picture> {
        let camera = Camera::new(world, &self.frames, self.view, size);
        let draw = |frame: &&FilmFrame| render(world, &frame.poses, &camera);
        frames.par_iter().map(draw).collect()
    }
}
