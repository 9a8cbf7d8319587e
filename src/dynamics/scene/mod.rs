//! Scenes: TOML recipes for a world and its stepper. `docs/scenes.md` describes the format.

mod builder;
mod definition;
mod fill;
mod inertia;
mod joints;
mod names;
mod prototype;
mod recipe;
mod scope;
mod settings;
mod shapes;
mod surfaces;

pub(crate) use definition::{Scene, View};
pub(crate) use recipe::Recipe;
