//! The judge, and attempts to fool it.

mod cross_check;
mod published;
mod random_bodies;
mod residual;
