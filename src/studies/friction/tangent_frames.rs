//! Rotations of the contacts' tangent frames. A pyramid's answer depends on them, and a
//! cone's does not.

use std::f64::consts::TAU;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::problems::{Block, BlockKind, Problem, SparseMatrix};

/// The number of the set of frames that the file has.
pub(super) const OWN_FRAMES: u32 = 0;

/// The angles that are drawn for a problem by default, over all its contacts and rotations. Over
/// many contacts the angles average out, while a few contacts need many tries to meet their worst.
const DEFAULT_ANGLES: usize = 400;
const FEWEST_DEFAULT_ROTATIONS: usize = 2;
const MOST_DEFAULT_ROTATIONS: usize = 200;
/// A set's number goes into the seed's bits from this one up, which a small seed leaves free.
const SET_NUMBER_SHIFT: u32 = 48;

/// The sets of frames to try: the file's own, and the rotations. Friction sets alone have none.
pub(super) fn frame_count(problem: &Problem, rotations: Option<u32>) -> u32 {
    let has_sets = problem.set_contacts().next().is_some();
    if has_sets && problem.count_of(BlockKind::Contact) == 0 {
        return 1;
    }
    1 + rotations.unwrap_or(default_rotations(problem))
}

/// The rotations that are tried unless the user gives their number.
fn default_rotations(problem: &Problem) -> u32 {
    let rotations = DEFAULT_ANGLES / problem.contacts().max(1);
    rotations.clamp(FEWEST_DEFAULT_ROTATIONS, MOST_DEFAULT_ROTATIONS) as u32
}

/// The matrix that takes vectors from the file's tangent frames to the set with the number
/// `frames`. It turns each 3D contact about its normal by a random angle of its own. Friction sets
/// stay, since their coefficients belong to their axes.
pub(super) fn rotation(problem: &Problem, seed: u64, frames: u32) -> SparseMatrix {
    let mut generator = Pcg64Mcg::seed_from_u64(seed ^ (u64::from(frames) << SET_NUMBER_SHIFT));
    // An angle is drawn for every block, whether it turns or not.
    turn_contacts(problem, || {
        let drawn: f64 = generator.random_range(0.0..TAU);
        if frames == OWN_FRAMES { 0.0 } else { drawn }
    })
}

/// The same with one angle for all contacts, in radians.
pub(super) fn common_turn(problem: &Problem, angle: f64) -> SparseMatrix {
    turn_contacts(problem, || angle)
}

fn turn_contacts(problem: &Problem, mut next_angle: impl FnMut() -> f64) -> SparseMatrix {
    let mut entries = Vec::new();
    for (index, block) in problem.blocks().iter().enumerate() {
        let angle = next_angle();
        let rows = problem.block_rows(index);
        match block {
            Block::Contact(_) => entries.extend(turn_about_normal(rows.start, angle)),
            Block::PlanarContact(_)
            | Block::Unilateral
            | Block::Bilateral
            | Block::Bounded
            | Block::SetContact { .. } => {
                entries.extend(rows.map(|row| (row, row, 1.0)));
            }
        }
    }
    SparseMatrix::assemble(problem.rows(), problem.rows(), entries)
}

/// The entries (row, column, value) for the contact whose normal has this row.
fn turn_about_normal(normal: usize, angle: f64) -> [(usize, usize, f64); 5] {
    let first = normal + 1;
    let second = normal + 2;
    let (sin, cos) = angle.sin_cos();
    [
        (normal, normal, 1.0),
        (first, first, cos),
        (first, second, sin),
        (second, first, -sin),
        (second, second, cos),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rotation_turns_only_the_tangents_of_3d_contacts() {
        let blocks = vec![
            Block::Contact(0.5),
            Block::PlanarContact(0.5),
            Block::Bilateral,
        ];
        let identity = SparseMatrix::assemble(6, 6, (0..6).map(|row| (row, row, 1.0)));
        let problem = Problem::assembled(blocks, identity, vec![0.0; 6]).unwrap();
        let vector = [1.0, 3.0, 4.0, 5.0, 6.0, 7.0];
        assert_eq!(rotation(&problem, 1, OWN_FRAMES).times(&vector), vector);

        let turned = rotation(&problem, 1, 1).times(&vector);
        assert_eq!(turned[0], vector[0]);
        assert_eq!(turned[3..], vector[3..]);
        assert_ne!(turned[1], vector[1]);
        assert!((turned[1].hypot(turned[2]) - 5.0).abs() < 1e-14);
    }
}
