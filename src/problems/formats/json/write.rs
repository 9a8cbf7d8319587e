//! Writes a problem as JSON that reads back exactly.

use super::blocks::JsonBlock;
use super::document::{
    FORMAT, JsonCompliance, JsonFriction, PLAIN_VERSION, ProblemDocument, VERSION,
};
use super::matrix::JsonMatrix;
use crate::common::text::readable_json;
use crate::common::{Result, ensure};
use crate::problems::{BlockKind, Problem, ProblemFile};

pub(crate) fn print(file: &ProblemFile) -> Result<String> {
    let mut stored_values = file.stored_impulses().flatten();
    ensure!(
        stored_values.all(|value| value.is_finite()),
        "JSON cannot hold the stored NaN or infinite impulses; write .hdf5"
    );
    let problem = &file.problem;
    let is_plain = problem.is_plain() && file.law.is_none();
    let mut document = ProblemDocument {
        format: FORMAT.to_owned(),
        version: if is_plain { PLAIN_VERSION } else { VERSION },
        title: file.title.clone(),
        description: file.description.clone(),
        math_info: file.math_info.clone(),
        law: file.law,
        compliance: problem
            .compliance()
            .map(<[f64]>::to_vec)
            .map(JsonCompliance::Each),
        solution: file.solution.clone(),
        guesses: file.guesses.clone(),
        ..ProblemDocument::default()
    };
    describe_blocks(problem, &mut document);
    if let Some(system) = problem.global_system() {
        document.mass = Some(JsonMatrix::of(&system.mass));
        document.directions = Some(JsonMatrix::of(&system.jacobian.transposed()));
        document.momentum = Some(system.momentum.clone());
        document.bias = Some(system.bias.clone());
    } else {
        document.delassus = Some(JsonMatrix::of(&problem.delassus_without_compliance()));
        document.free_velocities = Some(problem.free_velocities().to_vec());
    }
    readable_json(&document)
}

/// Sets `mu`, and `dimension` if all blocks are contacts of one kind, or else `blocks`.
fn describe_blocks(problem: &Problem, document: &mut ProblemDocument) {
    let blocks = problem.blocks();
    let contacts = blocks
        .iter()
        .filter(|block| block.is_contact() && block.is_plain());
    let friction = contacts.map(|block| block.friction()).collect();
    document.mu = Some(JsonFriction::Each(friction));

    for kind in [BlockKind::Contact, BlockKind::PlanarContact] {
        if blocks.iter().all(|block| block.kind() == kind) {
            document.dimension = Some(kind.rows());
            return;
        }
    }
    let listed = problem.block_parts().map(|part| JsonBlock::of(&part));
    document.blocks = Some(listed.collect());
}
