//! The checks that a problem's numbers must pass, with messages that name what is wrong.

use super::{Block, BlockList, Bounds, FrictionSets, SparseMatrix};
use crate::common::{Result, ensure, invalid};

/// Far beyond this friction coefficient, μ² overflows in the projection.
const LARGEST_FRICTION: f64 = 1e100;

pub(super) fn check_blocks(list: &BlockList) -> Result<()> {
    for (index, &block) in list.blocks.iter().enumerate() {
        if !block.is_plain() {
            check_details(list, index)
                .map_err(|error| invalid!("block {index} (counted from 0) {error}"))?;
        }
    }
    check_friction(&list.blocks)?;
    if let Some(compliance) = &list.compliance {
        check_compliance(compliance, list.rows())?;
    }
    Ok(())
}

fn check_details(list: &BlockList, index: usize) -> Result<()> {
    if let Some(bounds) = list.bounds(index) {
        return check_bounds(bounds);
    }
    if let Some(contact) = list.set_contact(index) {
        return check_sets(&contact.given);
    }
    Err(invalid!(
        "lacks its bounds or its friction sets; add it with BlockList::push_bounded or push_contact"
    ))
}

fn check_bounds(Bounds { lower, upper }: Bounds) -> Result<()> {
    ensure!(
        lower <= upper && lower < f64::INFINITY && upper > f64::NEG_INFINITY,
        "has the bounds lower = {lower:?} and upper = {upper:?}, between which no impulse lies"
    );
    Ok(())
}

fn check_sets(sets: &FrictionSets) -> Result<()> {
    for set in sets.iter() {
        ensure!(
            !set.is_empty(),
            "has a friction set with no coefficient; remove that set"
        );
        for mu in set {
            ensure!(
                (0.0..=LARGEST_FRICTION).contains(mu),
                "has the friction coefficient {mu:?}; it must be finite and at least 0"
            );
        }
    }
    Ok(())
}

fn check_compliance(compliance: &[f64], rows: usize) -> Result<()> {
    check_vector("the compliance", compliance, rows)?;
    for (row, &value) in compliance.iter().enumerate() {
        ensure!(
            value >= 0.0,
            "the compliance of row {row} (counted from 0) is {value:?}; it must be at least 0"
        );
    }
    Ok(())
}

fn check_friction(blocks: &[Block]) -> Result<()> {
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
