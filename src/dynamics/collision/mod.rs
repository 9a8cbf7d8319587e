//! Collision detection with an envelope.
//!
//! The broad phase lists the pairs of colliders that may touch, and the narrow phase finds each
//! pair's contact points. Contacts come sorted by their colliders, whatever the number of threads.

mod broad;
mod collider;
mod contact;
mod detector;
mod grid;
mod narrow;
mod wall;

pub(super) use collider::ITEMS_PER_TASK;
pub(super) use contact::{ContactPair, DetectedContact};
pub(super) use detector::CollisionDetector;
pub(super) use grid::{GridPoint, UniformGrid};
pub(super) use wall::wall_distance;
