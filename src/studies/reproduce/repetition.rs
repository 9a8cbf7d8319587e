//! The passes over which a figure's claims get their intervals.

/// How often a figure's experiment is done. Its plots show the first pass.
#[derive(Clone, Copy)]
pub(super) enum Repetition {
    /// Nothing in it is random, and no claim is timed.
    Once,
    /// With the scenes' seeds from 1 to this. Each pass is also a repeat of whatever is timed.
    Seeds(u64),
    /// Nothing in it is random, but a claim is timed.
    Repeats(u64),
}

impl Repetition {
    pub fn passes(self) -> u64 {
        match self {
            Self::Once => 1,
            Self::Seeds(passes) | Self::Repeats(passes) => passes,
        }
    }
}
