//! One moment of a film.

use crate::dynamics::Pose;

/// Where the bodies were after some steps.
pub(crate) struct FilmFrame {
    pub step: u64,
    /// In seconds.
    pub time: f64,
    /// One for each of the world's bodies.
    pub poses: Vec<Pose>,
}
