//! Reads a problem from JSON.

use super::document::{FORMAT, JsonFriction, ProblemDocument, VERSION};
use crate::common::text::{lenient_json, versioned_json};
use crate::common::{Error, Result, ensure, invalid};
use crate::problems::formats::contacts::{ROLLING_DIMENSION, ROLLING_FRICTION, contact_kind};
use crate::problems::{Block, BlockKind, Problem, ProblemFile};

/// The dimension of a problem that gives neither `dimension` nor `blocks`.
const DEFAULT_DIMENSION: usize = 3;

/// Whether the start of a JSON text has a key that a problem has, and not the one of results.
pub(crate) fn suggests_problem(head: &str) -> bool {
    let has = |word: &str| head.contains(&format!("\"{word}\""));
    [FORMAT, "N", "M", "D", "mu"].into_iter().any(has) && !has("problem_hash")
}

pub(crate) fn parse(text: &str) -> Result<ProblemFile> {
    lenient_json(text, parse_strictly)
}

fn parse_strictly(text: &str) -> Result<ProblemFile> {
    let mut document: ProblemDocument = versioned_json(text, FORMAT, VERSION)?;
    let mut file = take_problem(&mut document)?;
    file.title = document.title;
    file.description = document.description;
    file.math_info = document.math_info;
    file.solution = document.solution;
    file.guesses = document.guesses;

    let misfit = |error: Error| invalid!("in a stored solution or guess, {error}");
    if let Some(solution) = &mut file.solution
        && let Some(warning) = solution.fit_to(&file.problem).map_err(misfit)?
    {
        file.warn(warning);
    }
    for guess in &file.guesses {
        file.problem.check_impulses(guess).map_err(misfit)?;
    }
    Ok(file)
}

/// Takes the matrices and vectors of either form out of the document.
fn take_problem(document: &mut ProblemDocument) -> Result<ProblemFile> {
    let assembled = (document.delassus.take(), document.free_velocities.take());
    let matrix_free = (
        document.mass.take(),
        document.directions.take(),
        document.momentum.take(),
        document.bias.take(),
    );
    match (assembled, matrix_free) {
        ((Some(delassus), Some(free_velocities)), (None, None, None, None)) => {
            let rows = free_velocities.len();
            let blocks = blocks(document, rows)?;
            let delassus = delassus.into_raw("N")?.with_shape(rows, rows)?;
            Ok(Problem::assembled(blocks, delassus, free_velocities)?.into())
        }
        ((None, None), (Some(mass), Some(directions), Some(momentum), Some(bias))) => {
            let rows = bias.len();
            let directions = directions.into_raw("D")?.with_shape(momentum.len(), rows)?;
            let blocks = blocks(document, rows)?;
            let mass = mass.into_raw("M")?;
            ProblemFile::matrix_free(blocks, mass, &directions, momentum, bias)
        }
        _ => Err(invalid!(
            "a problem needs either the keys N and r, or the keys M, D, k and b"
        )),
    }
}

/// The blocks of a problem whose vectors have this many rows.
fn blocks(document: &ProblemDocument, rows: usize) -> Result<Vec<Block>> {
    let kinds = block_kinds(document, rows)?;
    let mut blocks: Vec<Block> = kinds.iter().map(|kind| kind.with_friction(0.0)).collect();

    let contacts = blocks.iter().filter(|block| block.is_contact()).count();
    let friction = friction_of_contacts(document, contacts)?;
    let contact_blocks = blocks.iter_mut().filter(|block| block.is_contact());
    for (block, mu) in contact_blocks.zip(friction) {
        *block = block.kind().with_friction(mu);
    }

    let needed: usize = blocks.iter().map(|block| block.rows()).sum();
    ensure!(
        needed == rows,
        "the blocks have {needed} rows in all, but the vectors have {rows}"
    );
    Ok(blocks)
}

/// The kinds that `blocks` lists, or else contacts of `dimension` on all rows.
fn block_kinds(document: &ProblemDocument, rows: usize) -> Result<Vec<BlockKind>> {
    ensure!(
        document.dimension != Some(ROLLING_DIMENSION),
        "{ROLLING_FRICTION}"
    );
    if let Some(listed) = &document.blocks {
        ensure!(
            document.dimension.is_none(),
            "give either dimension or blocks, not both"
        );
        return Ok(listed.iter().map(|block| block.kind()).collect());
    }
    let dimension = document.dimension.unwrap_or(DEFAULT_DIMENSION);
    let kind = contact_kind(dimension)?;
    ensure!(
        rows.is_multiple_of(dimension),
        "{rows} rows do not make contacts of {dimension} rows each; set dimension to 2 or 3, or \
         list the blocks"
    );
    Ok(vec![kind; rows / dimension])
}

/// μ for each of so many contacts.
fn friction_of_contacts(document: &ProblemDocument, contacts: usize) -> Result<Vec<f64>> {
    let friction = match &document.mu {
        Some(JsonFriction::Shared(mu)) => vec![*mu; contacts],
        Some(JsonFriction::Each(friction)) => friction.clone(),
        None => Vec::new(),
    };
    ensure!(
        friction.len() == contacts,
        "mu has {} values for {contacts} contacts; give one number for all, or a list with one for \
         each",
        friction.len()
    );
    Ok(friction)
}
