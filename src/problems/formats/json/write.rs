//! Writes a problem as JSON that reads back exactly.

use super::document::{FORMAT, JsonBlock, JsonFriction, ProblemDocument, VERSION};
use super::matrix::JsonMatrix;
use crate::common::text::readable_json;
use crate::common::{Result, ensure};
use crate::problems::{Block, BlockKind, ProblemFile};

pub(crate) fn print(file: &ProblemFile) -> Result<String> {
    let mut stored_values = file.stored_impulses().flatten();
    ensure!(
        stored_values.all(|value| value.is_finite()),
        "JSON cannot hold the stored NaN or infinite impulses; write .hdf5"
    );
    let mut document = ProblemDocument {
        format: FORMAT.to_owned(),
        version: VERSION,
        title: file.title.clone(),
        description: file.description.clone(),
        math_info: file.math_info.clone(),
        solution: file.solution.clone(),
        guesses: file.guesses.clone(),
        ..ProblemDocument::default()
    };
    let problem = &file.problem;
    describe_blocks(problem.blocks(), &mut document);
    if let Some(system) = problem.global_system() {
        document.mass = Some(JsonMatrix::of(&system.mass));
        document.directions = Some(JsonMatrix::of(&system.jacobian.transposed()));
        document.momentum = Some(system.momentum.clone());
        document.bias = Some(system.bias.clone());
    } else {
        document.delassus = Some(JsonMatrix::of(&problem.delassus()));
        document.free_velocities = Some(problem.free_velocities().to_vec());
    }
    readable_json(&document)
}

/// Sets `mu`, and `dimension` if all blocks are contacts of one kind, or else `blocks`.
fn describe_blocks(blocks: &[Block], document: &mut ProblemDocument) {
    let contacts = blocks.iter().filter(|block| block.is_contact());
    let friction = contacts.map(|block| block.friction()).collect();
    document.mu = Some(JsonFriction::Each(friction));

    for kind in [BlockKind::Contact, BlockKind::PlanarContact] {
        if blocks.iter().all(|block| block.kind() == kind) {
            document.dimension = Some(kind.rows());
            return;
        }
    }
    let listed = blocks.iter().map(|block| JsonBlock::of(block.kind()));
    document.blocks = Some(listed.collect());
}
