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

pub(crate) struct Frame {
    pub step: u64,
    pub time: f64,
    pub poses: Vec<Pose>,
}

pub(crate) struct Film {
    view: View,
    /// The steps between frames.
    interval: u64,
    pub frames: Vec<Frame>,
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
    pub fn of(view: View, frames: Vec<Frame>) -> Self {
        Self {
            view,
            interval: 1,
            frames,
        }
    }

    /// Takes a frame if one is due or this is the last step, and says whether it did.
    pub fn offer(&mut self, world: &World, step: u64, time: f64, last: bool) -> bool {
        let due = (last || step.is_multiple_of(self.interval))
            && self.frames.last().is_none_or(|frame| frame.step != step);
        if due {
            self.frames.push(Frame {
                step,
                time,
                poses: world.bodies.iter().map(|body| body.pose).collect(),
            });
        }
        due
    }

    /// Up to `count` evenly spaced frames, each at most `size` pixels wide and high.
    pub fn stills(&self, world: &World, count: usize, size: f64) -> Vec<(&Frame, Picture)> {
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
        let pictures = self.stills(world, usize::MAX, 560.0);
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
