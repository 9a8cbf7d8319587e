//! Reads a problem from JSON.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer};

use super::blocks::{JsonBlock, JsonKind};
use super::document::{FORMAT, JsonCompliance, JsonFriction, ProblemDocument, VERSION};
use crate::common::text::{lenient_json, versioned_json};
use crate::common::{Error, Result, ensure, invalid};
use crate::problems::formats::contacts::ROLLING_DIMENSION;
use crate::problems::{BlockList, Law, Problem, ProblemFile};

/// The dimension of a problem that gives neither `dimension` nor `blocks`.
const DEFAULT_DIMENSION: usize = 3;
const ROLLING_EXAMPLE: &str = r#"{"kind": "contact", "friction": [[0.5, 0.5], [0.01, 0.01]]}"#;

/// Whether the start of a JSON text has a key that a problem has, and not the one of results.
pub(crate) fn suggests_problem(head: &str) -> bool {
    let has = |word: &str| head.contains(&format!("\"{word}\""));
    [FORMAT, "N", "M", "D", "mu", "blocks", "compliance"]
        .into_iter()
        .any(has)
        && !has("problem_hash")
}

pub(crate) fn parse(text: &str) -> Result<ProblemFile> {
    lenient_json(text, parse_strictly)
}

fn parse_strictly(text: &str) -> Result<ProblemFile> {
    let mut document: ProblemDocument = versioned_json(text, FORMAT, VERSION)?;
    let mut file = take_problem(&mut document)?;
    file.law = stated_law(&document);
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

/// A simulator's file has no `format`, and says its law with the simulator's own answer. In a file
/// that conebench wrote, the answer's law is only that of one run.
fn stated_law(document: &ProblemDocument) -> Option<Law> {
    if document.law.is_some() || !document.format.is_empty() {
        return document.law;
    }
    Some(document.solution.as_ref()?.model?.law())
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
            Ok(Problem::assembled_from(blocks, delassus, free_velocities)?.into())
        }
        ((None, None), (Some(mass), Some(directions), Some(momentum), Some(bias))) => {
            let rows = bias.len();
            let directions = directions.into_raw("D")?.with_shape(momentum.len(), rows)?;
            let blocks = blocks(document, rows)?;
            let mass = mass.into_raw("M")?;
            ProblemFile::with_raw_mass(blocks, mass, &directions, momentum, bias)
        }
        _ => Err(invalid!(
            "a problem needs either the keys N and r, or the keys M, D, k and b"
        )),
    }
}

impl BlockList {
    /// The blocks that a JSON problem's keys `blocks`, `dimension`, `mu` and `compliance` describe,
    /// for a problem of this many rows.
    ///
    /// ```
    /// let keys = serde_json::json!({"blocks": ["contact", "bilateral"], "mu": 0.5});
    /// assert_eq!(conebench::BlockList::described(&keys, 4)?.rows(), 4);
    /// # Ok::<(), conebench::Error>(())
    /// ```
    pub fn described<'de>(keys: impl Deserializer<'de>, rows: usize) -> Result<Self> {
        let document = ProblemDocument::deserialize(keys).map_err(|error| invalid!("{error}"))?;
        blocks(&document, rows)
    }
}

/// The blocks of a problem whose vectors have this many rows.
fn blocks(document: &ProblemDocument, rows: usize) -> Result<BlockList> {
    let listed = listed_blocks(document, rows)?;
    let mut friction = friction_of_contacts(document, &listed)?.into_iter();
    let mut blocks = BlockList::new();
    for block in listed.iter() {
        let mu = if block.takes_mu() {
            friction.next()
        } else {
            None
        };
        block.add_to(&mut blocks, mu.unwrap_or(0.0));
    }
    let needed = blocks.rows();
    ensure!(
        needed == rows,
        "the blocks have {needed} rows in all, but the vectors have {rows}"
    );
    match &document.compliance {
        Some(JsonCompliance::Shared(compliance)) => blocks.set_compliance(vec![*compliance; rows]),
        Some(JsonCompliance::Each(compliance)) => blocks.set_compliance(compliance.clone()),
        None => {}
    }
    Ok(blocks)
}

/// What `blocks` lists, or else contacts of `dimension` on all rows.
fn listed_blocks(document: &ProblemDocument, rows: usize) -> Result<Cow<'_, [JsonBlock]>> {
    if let Some(listed) = &document.blocks {
        ensure!(
            document.dimension.is_none(),
            "give either dimension or blocks, not both"
        );
        return Ok(listed.into());
    }
    let dimension = document.dimension.unwrap_or(DEFAULT_DIMENSION);
    let kind = match dimension {
        2 => JsonKind::PlanarContact,
        3 => JsonKind::Contact,
        ROLLING_DIMENSION => {
            return Err(invalid!(
                "for rolling friction, list blocks such as {ROLLING_EXAMPLE} in place of dimension"
            ));
        }
        _ => return Err(invalid!("dimension is {dimension}; it must be 2 or 3")),
    };
    ensure!(
        rows.is_multiple_of(dimension),
        "{rows} rows do not make contacts of {dimension} rows each; set dimension to 2 or 3, or \
         list the blocks"
    );
    Ok(vec![JsonBlock::Named(kind); rows / dimension].into())
}

/// μ for each of the blocks that take it from `mu`.
fn friction_of_contacts(document: &ProblemDocument, listed: &[JsonBlock]) -> Result<Vec<f64>> {
    let contacts = listed.iter().filter(|block| block.takes_mu()).count();
    let has_objects = listed
        .iter()
        .any(|block| matches!(block, JsonBlock::Described(_)));
    let which = if has_objects {
        " without a friction of their own"
    } else {
        ""
    };
    let friction = match &document.mu {
        Some(JsonFriction::Shared(mu)) => vec![*mu; contacts],
        Some(JsonFriction::Each(friction)) => friction.clone(),
        None => Vec::new(),
    };
    ensure!(
        friction.len() == contacts,
        "mu has {} values for {contacts} contacts{which}; give one number for all, or a list with \
         one for each",
        friction.len()
    );
    Ok(friction)
}
