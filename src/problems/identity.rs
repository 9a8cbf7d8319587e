//! Short stand-ins for a problem and for an answer, so that results can be matched and compared.

use std::hash::Hasher;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use twox_hash::XxHash64;

use super::{Problem, SparseMatrix};

/// With 32 sums, the distance between two fingerprints has a standard error of about 13%.
const FINGERPRINT_LENGTH: usize = 32;

impl Problem {
    /// A hash of the parsed numbers, as 16 hex digits. It ignores the file's name, format and
    /// storage order, but tells the assembled form from the matrix-free one.
    pub fn hash(&self) -> String {
        let mut digest = Digest(XxHash64::with_seed(0));
        digest.word(self.blocks().len() as u64);
        for (index, &block) in self.blocks().iter().enumerate() {
            digest.word(block.kind().code() as u64);
            digest.numbers(&[block.friction()]);
            if let Some(bounds) = self.bounds(index) {
                digest.numbers(&[bounds.lower, bounds.upper]);
            }
            if let Some(sets) = self.friction_sets(index) {
                digest.word(block.rows() as u64);
                for set in sets.iter() {
                    digest.word(set.len() as u64);
                    digest.numbers(set);
                }
            }
        }
        if let Some(system) = self.global_system() {
            digest.matrix(&system.mass);
            digest.matrix(&system.jacobian);
            digest.numbers(&system.momentum);
            digest.numbers(&system.bias);
        } else {
            digest.matrix(&self.delassus_without_compliance());
            digest.numbers(self.free_velocities());
        }
        digest.numbers(self.compliance().unwrap_or_default());
        format!("{:016x}", digest.0.finish())
    }
}

/// A running hash of 64-bit words, which is the same on every platform.
struct Digest(XxHash64);

impl Digest {
    fn word(&mut self, word: u64) {
        self.0.write(&word.to_le_bytes());
    }

    fn numbers(&mut self, values: &[f64]) {
        for value in values {
            // Adding zero turns −0 into 0.
            self.word((value + 0.0).to_bits());
        }
    }

    fn matrix(&mut self, matrix: &SparseMatrix) {
        self.word(matrix.stored() as u64);
        for (row, column, value) in matrix.triplets() {
            self.word((row as u64) << 32 | column as u64);
            self.numbers(&[value]);
        }
    }
}

/// A fixed random projection: each entry is a sum of all velocities with random signs. The
/// Euclidean distance between two fingerprints estimates that between their velocities.
///
/// Stored results hold these, so the generator and its seed are part of the file format.
pub(crate) fn fingerprint(velocities: &[f64]) -> Vec<f64> {
    let mut signs = Pcg64Mcg::seed_from_u64(0);
    let mut sums = [0.0; FINGERPRINT_LENGTH];
    for &velocity in velocities {
        let bits = signs.next_u32();
        for (bit, sum) in sums.iter_mut().enumerate() {
            // A set bit turns the sign, without a branch that could not be predicted.
            let sign = u64::from(bits >> bit) << (u64::BITS - 1);
            *sum += f64::from_bits(velocity.to_bits() ^ sign);
        }
    }
    let root_length = (FINGERPRINT_LENGTH as f64).sqrt();
    sums.iter().map(|sum| sum / root_length).collect()
}
