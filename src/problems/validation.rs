//! The checks that a problem's numbers must pass, with messages that name what is wrong.

use super::{Block, SparseMatrix};
use crate::common::{Result, ensure};

/// Far beyond this friction coefficient, μ² overflows in the projection.
const LARGEST_FRICTION: f64 = 1e100;

pub(super) fn check_friction(blocks: &[Block]) -> Result<()> {
    let contacts = blocks.iter().filter(|block| block.is_contact());
    for (index, contact) in contacts.enumerate() {
        let mu = contact.friction();
        ensure!(
            (0.0..=LARGEST_FRICTION).contains(&mu),
            "contact {index} (counted from 0) has the friction coefficient mu = {mu:?}; it must be \
             finite and at least 0"
        );
    }
    Ok(())
}

pub(super) fn check_shape(
    name: &str,
    matrix: &SparseMatrix,
    rows: usize,
    columns: usize,
) -> Result<()> {
    let found_rows = matrix.rows();
    let found_columns = matrix.columns();
    ensure!(
        found_rows == rows && found_columns == columns,
        "{name} is {found_rows} by {found_columns}, but must be {rows} by {columns}"
    );
    Ok(())
}

pub(super) fn check_vector(name: &str, values: &[f64], length: usize) -> Result<()> {
    ensure!(
        values.len() == length,
        "{name} has {} entries, but must have {length}",
        values.len()
    );
    for (index, value) in values.iter().enumerate() {
        ensure!(
            value.is_finite(),
            "entry {index} of {name} is {value}; it must be finite"
        );
    }
    Ok(())
}
