//! The stepper against closed forms and the papers' scenes.

mod collisions;
mod contacts;
mod invariants;
mod joints;
mod pairs;
mod resting;
mod robots;
mod scenes;
mod stepping;
mod support;
mod warnings;
