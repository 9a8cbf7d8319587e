//! The stepper against closed forms and the papers' scenes.

mod collisions;
mod contacts;
mod joints;
mod pairs;
mod scenes;
mod stepping;
mod support;
