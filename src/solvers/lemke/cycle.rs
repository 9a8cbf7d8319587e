//! Brent's (1980) detection of a cycle, on a hash of the basis.

use twox_hash::XxHash64;

use super::basis::LcpVariable;

#[derive(Default)]
pub(super) struct CycleWatch {
    /// The exclusive or of the hashes of all the variables that have entered or left. It depends on
    /// the basis alone, and not on the path to it.
    hash: u64,
    /// The hash when the pivots were last a power of two.
    remembered: u64,
    pivots: u64,
    has_cycled: bool,
}

impl CycleWatch {
    /// Takes note of a pivot.
    pub fn observe(&mut self, entering: LcpVariable, leaving: LcpVariable) {
        self.hash ^= hash_of(entering) ^ hash_of(leaving);
        self.pivots += 1;
        self.has_cycled = self.hash == self.remembered;
        if self.pivots.is_power_of_two() {
            self.remembered = self.hash;
        }
    }

    /// Whether the last pivot has led back to the remembered basis.
    pub fn has_cycled(&self) -> bool {
        self.has_cycled
    }
}

/// The seed tells a w from its z.
fn hash_of(variable: LcpVariable) -> u64 {
    match variable {
        LcpVariable::Z(index) => XxHash64::oneshot(0, &index.to_le_bytes()),
        LcpVariable::W(index) => XxHash64::oneshot(1, &index.to_le_bytes()),
    }
}
