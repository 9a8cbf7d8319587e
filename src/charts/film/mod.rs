//! Pictures of a simulation: stills, an animated GIF and files for ParaView.

mod camera;
mod mesh;
mod picture;
mod render;
pub(crate) mod vtk;

use camera::Camera;
pub(crate) use picture::Picture;
use rayon::prelude::*;

use crate::common::{Result, invalid};
use crate::dynamics::Pose;
use crate::dynamics::scene::View;
use crate::dynamics::world::World;

const MOST_FRAMES: u64 = 60;
/// Frames are kept until the end, when the camera can be set to hold them all. This bounds their memory.
const MOST_POSES: u64 = 4_000_000;
/// Hundredths of a second for a frame of the animation.
const FRAME_DELAY: u16 = 8;

pub(crate) struct FilmFrame {
    pub step: u64,
    pub time: f64,
    pub poses: Vec<Pose>,
}

#[deprecated(note = "use FilmFrame")]
pub(crate) type Frame = FilmFrame;

pub(crate) struct Film {
    view: View,
    /// The steps between frames.
    interval: u64,
    pub frames: Vec<FilmFrame>,
}

impl Film {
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

    #[deprecated(note = "use `(last || film.is_due(step)) && film.capture(world, step, time)`")]
    pub fn offer(&mut self, world: &World, step: u64, time: f64, last: bool) -> bool {
        (last || self.is_due(step)) && self.capture(world, step, time)
    }

    pub fn is_due(&self, step: u64) -> bool {
        step.is_multiple_of(self.interval)
    }

    pub fn capture(&mut self, world: &World, step: u64, time: f64) -> bool {
        if self.frames.last().is_some_and(|frame| frame.step == step) {
            return false;
        }
        let poses = world.bodies.iter().map(|body| body.pose).collect();
        self.frames.push(FilmFrame { step, time, poses });
        true
    }

    pub fn captioned_stills(&self, world: &World, count: usize, size: f64) -> Vec<Still> {
        self.pictures(world, count, size)
            .into_iter()
            .map(|(frame, picture)| Still {
                caption: format!("t = {} s", crate::common::words::rounded(frame.time)),
                picture,
            })
            .collect()
    }

    #[deprecated(note = "use page.gallery(name, film.captioned_stills(world, count, size))")]
    pub fn stills(&self, world: &World, count: usize, size: f64) -> Vec<(&FilmFrame, Picture)> {
        self.pictures(world, count, size)
    }

    /// Up to `count` evenly spaced frames, each at most `size` pixels wide and high.
    fn pictures(&self, world: &World, count: usize, size: f64) -> Vec<(&FilmFrame, Picture)> {
        let camera = Camera::new(world, &self.frames, self.view, size);
        let (count, last) = (
            count.min(self.frames.len()),
            self.frames.len().saturating_sub(1),
        );
        let chosen = (0..count).into_par_iter().map(|index| {
            &self.frames[if count == 1 {
                last
            } else {
                index * last / (count - 1)
            }]
        });
        chosen
            .map(|frame| (frame, render::picture(world, &frame.poses, &camera)))
            .collect()
    }

    pub fn gif(&self, world: &World) -> Result<Vec<u8>> {
        let pictures = self.pictures(world, usize::MAX, 560.0);
        let [width, height] = pictures.first().map_or([1, 1], |(_, picture)| {
            picture.size.map(|length| length as u16)
        });
        let encode = || -> Result<Vec<u8>, gif::EncodingError> {
            let mut encoder =
                gif::Encoder::new(Vec::new(), width, height, picture::palette().as_flattened())?;
            encoder.set_repeat(gif::Repeat::Infinite)?;
            for (_, picture) in &pictures {
                let buffer = picture.pixels.as_slice().into();
                encoder.write_frame(&gif::Frame {
                    width,
                    height,
                    buffer,
                    delay: FRAME_DELAY,
                    ..gif::Frame::default()
                })?;
            }
            encoder.into_inner()
        };
        encode().map_err(|error| invalid!("cannot encode the animation: {error}"))
    }
}

pub(crate) struct Still {
    pub caption: String,
    pub picture: Picture,
}
