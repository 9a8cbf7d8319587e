//! Siconos `.dat`: local, global, plain LCP and mixed problems.

use super::raw::{ROLLING_FRICTION, global_file};
use super::tokens::Tokens;
use crate::common::text::excerpt;
use crate::common::{Error, Result, ensure, invalid};
use crate::problems::{Block, Problem, ProblemFile};

type Layout = fn(&mut Tokens<'_>) -> Result<ProblemFile>;

/// The file does not say which layout it has. Each one that its first numbers allow is tried; if
/// all fail, the error is that of the one that read furthest.
pub(super) fn parse(text: &str) -> Result<ProblemFile> {
    let head: Vec<usize> = text
        .split_whitespace()
        .take(5)
        .map_while(|word| word.parse().ok())
        .collect();
    let layouts: [(bool, Layout); 4] = [
        (
            matches!(head[..], [2 | 3 | 5, _, 0..=2, rows, columns] if rows == columns),
            with_dimension,
        ),
        (
            matches!(head[..], [1, rows, columns, ..] if rows == columns),
            mixed,
        ),
        (
            matches!(head[..], [size, 0..=2, rows, columns, ..] if [rows, columns] == [size; 2]),
            lcp,
        ),
        (
            matches!(head[..], [contacts, 0..=2, rows, columns, ..] if [rows, columns] == [contacts.saturating_mul(3); 2]),
            |tokens| contacts(tokens, 3),
        ),
    ];
    let mut furthest: Option<(usize, Error)> = None;
    for (_, layout) in layouts.into_iter().filter(|(plausible, _)| *plausible) {
        let mut tokens = Tokens::new(text);
        match layout(&mut tokens) {
            Ok(file) => return Ok(note_leftovers(file, &tokens)),
            Err(error)
                if furthest
                    .as_ref()
                    .is_none_or(|(best, _)| tokens.position > *best) =>
            {
                furthest = Some((tokens.position, error));
            }
            Err(_) => {}
        }
    }
    Err(furthest.map_or_else(
        || {
            let start = excerpt(&text.split_whitespace().take(5).collect::<Vec<_>>().join(" "));
            invalid!("`{start}` is not the header of a problem; expected FCLIB HDF5, Siconos .dat or JSON")
        },
        |(_, error)| error,
    ))
}

/// Real files end with one stray number or with prose. More numbers mean a wrong header.
fn note_leftovers(mut file: ProblemFile, tokens: &Tokens<'_>) -> ProblemFile {
    let numbers = tokens
        .rest()
        .take_while(|word| super::text::real(word).is_some())
        .count();
    if numbers > 1 {
        file.warnings.push(format!(
            "{numbers} numbers after the last vector were ignored; check the header's sizes"
        ));
    }
    file
}

fn with_dimension(tokens: &mut Tokens<'_>) -> Result<ProblemFile> {
    let dimension = tokens.count(&"the dimension")?;
    if dimension == 5 {
        // An LCP of size 5 can start alike, so only a file that goes on as one is called rolling.
        tokens.count(&"the number of contacts")?;
        tokens.matrix("W")?;
        return Err(invalid!("{ROLLING_FRICTION}"));
    }
    contacts(tokens, dimension)
}

fn contacts(tokens: &mut Tokens<'_>, dimension: usize) -> Result<ProblemFile> {
    let contacts = tokens.count(&"the number of contacts")?;
    let rows = contacts.saturating_mul(dimension);
    let claims_local = tokens.rest().nth(1) == Some(&rows.to_string());
    let (mut first, _) = tokens.matrix(if claims_local { "W" } else { "M" })?;
    let next: Vec<usize> = tokens
        .rest()
        .take(3)
        .map_while(|word| word.parse().ok())
        .collect();
    // A local q could start with the same three integers as H, but then the file would end sooner.
    let second_matrix = matches!(next[..], [0..=2, dofs, columns] if (dofs, columns) == (first.rows, rows))
        && tokens
            .rest()
            .nth(rows.saturating_add(contacts).saturating_add(1))
            .is_some();
    let blocks = |tokens: &mut Tokens<'_>| -> Result<Vec<Block>> {
        Ok(tokens
            .reals(contacts, "mu")?
            .into_iter()
            .map(|mu| Block::contact(dimension, mu))
            .collect())
    };
    if claims_local && !second_matrix {
        let free_velocities = tokens.reals(rows, "q")?;
        return Ok(Problem::assembled(
            blocks(tokens)?,
            first.with_shape(rows, rows)?,
            free_velocities,
        )?
        .into());
    }
    ensure!(
        matches!(next[..], [0..=2, dofs, _] if dofs == first.rows),
        "the first matrix has {} rows, not the {rows} that {contacts} contacts need, and no matrix H follows it; \
         the header is wrong or the file is truncated",
        first.rows
    );
    first.name = "M".to_owned();
    let (directions, _) = tokens.matrix("H")?;
    let (momentum, bias) = (tokens.reals(first.rows, "f")?, tokens.reals(rows, "w")?);
    global_file(
        blocks(tokens)?,
        first,
        &directions.with_shape(momentum.len(), rows)?,
        momentum,
        bias,
    )
}

fn lcp(tokens: &mut Tokens<'_>) -> Result<ProblemFile> {
    let rows = tokens.count(&"the size")?;
    let (matrix, _) = tokens.matrix("M")?;
    let free_velocities = tokens.reals(rows, "q")?;
    Ok(Problem::assembled(
        vec![Block::Unilateral; rows],
        matrix.with_shape(rows, rows)?,
        free_velocities,
    )?
    .into())
}

fn mixed(tokens: &mut Tokens<'_>) -> Result<ProblemFile> {
    let (matrix, row_starts) = tokens.matrix("W")?;
    let rows = matrix.rows;
    let free_velocities = tokens.reals(rows, "q")?;
    let mut blocks = Vec::new();
    for (index, span) in row_starts.windows(2).enumerate() {
        let size = span[1] - span[0];
        match (
            tokens.count(&format_args!("the type of block {index}"))?,
            size,
        ) {
            (0, _) => blocks.extend(std::iter::repeat_n(Block::Unilateral, size)),
            (2, _) => blocks.extend(std::iter::repeat_n(Block::Bilateral, size)),
            (4, 3) => blocks.push(Block::Contact(
                tokens.real(&format_args!("mu of block {index}"))?,
            )),
            (kind, _) => {
                return Err(invalid!(
                    "block {index} has type {kind} and {size} rows; expected 0 (LCP), 2 (equality) or 4 (contact, 3 rows)"
                ));
            }
        }
    }
    Ok(Problem::assembled(blocks, matrix.with_shape(rows, rows)?, free_velocities)?.into())
}
