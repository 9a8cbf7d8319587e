//! Collision detection with an envelope.
//!
//! The broad phase lists the pairs of colliders that may touch, and the narrow phase finds each
//! pair's contact points. Contacts come sorted by their colliders, whatever the number of threads.

mod broad;
mod collider;
mod contact;
mod detector;
mod flat_face;
mod gjk;
mod grid;
mod line_contact;
mod lookahead;
mod narrow;
mod outline;
mod pair;
mod ricochet;
mod seams;
mod separation;
mod solid;
mod wall;

pub(super) use collider::{Collider, ITEMS_PER_TASK};
#[cfg(test)]
pub(super) use contact::ContactPoint;
pub(super) use contact::{ContactPair, DetectedContact};
pub(super) use detector::CollisionDetector;
pub(super) use grid::{GridPoint, UniformGrid};
pub(super) use pair::ColliderPair;
pub(super) use separation::rounding_at;
pub(super) use wall::wall_distance;
