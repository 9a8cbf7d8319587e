//! How a problem's blocks are held by an FCLIB file, which has only contacts of one dimension
//! followed by equality rows.

use super::file_rows::FileRows;
use super::names::FclibForm;
use crate::problems::formats::contacts::{ROLLING_DIMENSION, rolling_coefficient};
use crate::problems::{Block, BlockKind, Problem};

/// A unilateral row becomes a contact with μ = 0, and a 2D contact among 3D ones gains a row.
pub(crate) struct FclibLayout {
    /// The rows of each contact in the file: 2, 3, or 5 with rolling friction.
    pub(super) dimension: usize,
    /// μ of each contact in the file.
    pub(super) friction: Vec<f64>,
    pub rows: FileRows,
}

impl FclibLayout {
    /// The layout in which a problem is written: in 2D if it has contacts and all are planar.
    /// `None` if FCLIB cannot hold it.
    pub fn of(problem: &Problem) -> Option<Self> {
        if !problem.is_plain() {
            let layout = Self::new(problem.blocks(), ROLLING_DIMENSION);
            return (has_rolling_form(problem) && layout.rows.is_identity()).then_some(layout);
        }
        let has = |kind: BlockKind| problem.count_of(kind) > 0;
        let contact = if has(BlockKind::PlanarContact) && !has(BlockKind::Contact) {
            BlockKind::PlanarContact
        } else {
            BlockKind::Contact
        };
        Some(Self::new(problem.blocks(), contact.rows()))
    }

    /// The layout of these blocks in a file of this dimension.
    pub(super) fn new(blocks: &[Block], dimension: usize) -> Self {
        let contacts = blocks.iter().filter(|block| !block.is_bilateral()).count();
        let mut friction = Vec::with_capacity(contacts);
        let mut rows = FileRows {
            row_map: Vec::new(),
            contact_rows: dimension * contacts,
            equalities: 0,
        };
        for block in blocks {
            if block.is_bilateral() {
                rows.row_map.push(rows.count());
                rows.equalities += 1;
            } else {
                let first = dimension * friction.len();
                rows.row_map.extend(first..first + block.rows());
                friction.push(block.friction());
            }
        }
        Self {
            dimension,
            friction,
            rows,
        }
    }

    /// The form in which the problem that has this layout is written.
    pub(super) fn form(&self, problem: &Problem) -> FclibForm {
        if self.dimension == ROLLING_DIMENSION {
            FclibForm::GlobalRolling
        } else if problem.is_matrix_free() {
            FclibForm::Global
        } else {
            FclibForm::Local
        }
    }
}

/// μ_r of each contact with rolling friction.
pub(super) fn rolling_friction(problem: &Problem) -> Vec<f64> {
    let contacts = problem.set_contacts();
    contacts
        .filter_map(|part| rolling_coefficient(&part.set_contact().given))
        .collect()
}

/// Whether the problem is matrix-free, and has only contacts with rolling friction and equality
/// rows.
fn has_rolling_form(problem: &Problem) -> bool {
    let held_blocks = rolling_friction(problem).len() + problem.count_of(BlockKind::Bilateral);
    problem.is_matrix_free()
        && problem.compliance().is_none()
        && held_blocks == problem.blocks().len()
}
