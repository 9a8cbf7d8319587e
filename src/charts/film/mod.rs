//! Pictures of a simulation: stills, an animated GIF and files for ParaView.

mod camera;
mod frame;
mod mesh;
mod palette;
mod picture;
mod raster;
mod recording;
mod render;
pub(crate) mod vtk;

pub(crate) use frame::FilmFrame;
pub(crate) use picture::Still;
pub(crate) use recording::Film;
