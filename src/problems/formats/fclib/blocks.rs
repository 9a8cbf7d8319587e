//! Reads the blocks of an FCLIB problem.

use std::iter::repeat_n;

use super::inventory::holds_values;
use super::layout::FclibLayout;
use super::matrix::read_indices;
use super::names::{BLOCK_KINDS_PATH, FclibForm, ROW_MAP_PATH};
use crate::common::{Error, Result, ensure, invalid};
use crate::problems::formats::contacts::{ROLLING_DIMENSION, contacts_of, rolling_contacts};
use crate::problems::formats::hdf5::Hdf5Reader;
use crate::problems::{Block, BlockKind, BlockList};

/// The problem's blocks, and where their rows stand in the file.
pub(super) fn read_blocks(file: &Hdf5Reader, form: FclibForm) -> Result<(BlockList, FclibLayout)> {
    if form == FclibForm::GlobalRolling {
        return read_rolling_blocks(file, form);
    }
    let contact = read_contact_kind(file, form)?;
    let dimension = contact.rows();
    let friction = file.reals(&form.vector_path("mu"))?;
    let equalities = read_equality_vector(file, form)?.len();
    if !file.has(BLOCK_KINDS_PATH) {
        let mut blocks = contacts_of(contact, &friction);
        blocks.extend(repeat_n(Block::Bilateral, equalities));
        let layout = FclibLayout::new(&blocks, dimension);
        return Ok((blocks.into(), layout));
    }

    let codes = read_indices(file, BLOCK_KINDS_PATH)?;
    let blocks = restore_blocks(&codes, &friction, dimension).ok_or_else(stale_row_map)?;
    let layout = FclibLayout::new(&blocks, dimension);
    let counts_fit =
        layout.friction.len() == friction.len() && layout.rows.equalities == equalities;
    if !counts_fit || layout.rows.row_map != read_indices(file, ROW_MAP_PATH)? {
        return Err(stale_row_map());
    }
    Ok((blocks.into(), layout))
}

fn read_rolling_blocks(file: &Hdf5Reader, form: FclibForm) -> Result<(BlockList, FclibLayout)> {
    let spacedim = file.integer(&form.path("spacedim"))?;
    ensure!(
        spacedim == ROLLING_DIMENSION as i64,
        "spacedim is {spacedim}; in /{} it must be {ROLLING_DIMENSION}",
        form.root()
    );
    let sliding = file.reals(&form.vector_path("mu"))?;
    let mut blocks = rolling_contacts(&sliding, &file.reals(&form.vector_path("mu_r"))?)?;
    for _ in read_equality_vector(file, form)? {
        blocks.push(Block::Bilateral);
    }
    let layout = FclibLayout::new(&blocks.blocks, ROLLING_DIMENSION);
    Ok((blocks, layout))
}

fn read_contact_kind(file: &Hdf5Reader, form: FclibForm) -> Result<BlockKind> {
    let spacedim = file.integer(&form.path("spacedim"))?;
    let dimension = usize::try_from(spacedim).ok();
    ensure!(
        dimension != Some(ROLLING_DIMENSION),
        "spacedim is {spacedim}, but FCLIB has rolling friction only in /{}",
        FclibForm::GlobalRolling.root()
    );
    dimension
        .and_then(BlockKind::contact_in_dimension)
        .ok_or_else(|| invalid!("spacedim is {spacedim}; it must be 2 or 3"))
}

/// The values on the equality rows: s or b, or none.
pub(super) fn read_equality_vector(file: &Hdf5Reader, form: FclibForm) -> Result<Vec<f64>> {
    let coupling = form.path(form.equality_matrices()[0]);
    if file.member(&coupling)?.is_none() || !holds_values(file, &coupling) {
        return Ok(Vec::new());
    }
    let name = form.row_vector().equalities;
    let values = file.reals(&form.vector_path(name))?;
    ensure!(
        !values.is_empty(),
        "/{coupling} gives equality rows, but vectors/{name} is empty"
    );
    Ok(values)
}

/// The blocks that were written as the file's contacts, with these μ, and its equality rows. `None`
/// if blocks of these kinds could not have been.
fn restore_blocks(codes: &[usize], friction: &[f64], dimension: usize) -> Option<Vec<Block>> {
    let mut friction = friction.iter().copied();
    let mut blocks = Vec::new();
    for &code in codes {
        let kind = BlockKind::from_code(code)?;
        let mu = match kind {
            BlockKind::Bilateral => 0.0,
            BlockKind::Unilateral => friction.next().filter(|&mu| mu == 0.0)?,
            BlockKind::PlanarContact | BlockKind::Contact => friction.next()?,
            BlockKind::Bounded | BlockKind::SetContact { .. } => return None,
        };
        if kind.rows() > dimension {
            return None;
        }
        blocks.push(kind.with_friction(mu));
    }
    Some(blocks)
}

fn stale_row_map() -> Error {
    invalid!(
        "/conebench/block_kinds and row_map do not fit the problem; delete them if you edited it"
    )
}
