//! Where a problem's rows stand in an FCLIB file, which has only contacts of one dimension
//! followed by equality rows.

use std::ops::Range;

use crate::problems::{Block, BlockKind, Problem};

/// A unilateral row becomes a contact with μ = 0, and a 2D contact among 3D ones gains a row.
pub(crate) struct FclibLayout {
    /// The rows of each contact in the file: 2 or 3.
    pub dimension: usize,
    /// μ of each contact in the file.
    pub friction: Vec<f64>,
    /// The number of equality rows.
    pub equalities: usize,
    /// The file's row for each row of the problem. Equality rows count on from the contact rows.
    pub row_map: Vec<usize>,
}

impl FclibLayout {
    /// The layout in which a problem is written: in 2D if it has contacts and all are planar.
    pub fn of(problem: &Problem) -> Self {
        let has = |kind: BlockKind| problem.count_of(kind) > 0;
        let contact = if has(BlockKind::PlanarContact) && !has(BlockKind::Contact) {
            BlockKind::PlanarContact
        } else {
            BlockKind::Contact
        };
        Self::new(problem.blocks(), contact.rows())
    }

    /// The layout of these blocks in a file of this dimension.
    pub(super) fn new(blocks: &[Block], dimension: usize) -> Self {
        let contacts = blocks.iter().filter(|block| !block.is_bilateral()).count();
        let first_equality_row = dimension * contacts;
        let mut layout = Self {
            dimension,
            friction: Vec::with_capacity(contacts),
            equalities: 0,
            row_map: Vec::new(),
        };
        for block in blocks {
            match block.kind() {
                BlockKind::Bilateral => {
                    layout.row_map.push(first_equality_row + layout.equalities);
                    layout.equalities += 1;
                }
                BlockKind::Unilateral | BlockKind::PlanarContact | BlockKind::Contact => {
                    let first = layout.contact_rows();
                    layout.row_map.extend(first..first + block.rows());
                    layout.friction.push(block.friction());
                }
            }
        }
        layout
    }

    /// The number of rows that the file's contacts have.
    pub fn contact_rows(&self) -> usize {
        self.dimension * self.friction.len()
    }

    /// The number of all rows in the file.
    pub fn file_rows(&self) -> usize {
        self.contact_rows() + self.equalities
    }

    /// The file's rows of contacts.
    pub(super) fn contact_range(&self) -> Range<usize> {
        0..self.contact_rows()
    }

    /// The file's equality rows.
    pub(super) fn equality_range(&self) -> Range<usize> {
        self.contact_rows()..self.file_rows()
    }

    /// The number of rows of each block in the file.
    pub fn file_block_rows(&self) -> Vec<usize> {
        let mut rows = vec![self.dimension; self.friction.len()];
        rows.extend(std::iter::repeat_n(1, self.equalities));
        rows
    }

    /// Whether the file has exactly the problem's rows, in their order.
    pub(super) fn is_identity(&self) -> bool {
        self.row_map.iter().copied().eq(0..self.file_rows())
    }

    /// A vector in the file's order, zero in the added rows.
    pub fn spread(&self, values: &[f64]) -> Vec<f64> {
        let mut spread = vec![0.0; self.file_rows()];
        for (&row, &value) in self.row_map.iter().zip(values) {
            spread[row] = value;
        }
        spread
    }

    /// The inverse of [`Self::spread`].
    pub fn collect(&self, values: &[f64]) -> Vec<f64> {
        self.row_map.iter().map(|&row| values[row]).collect()
    }

    /// The problem's row for each row of the file; `None` for an added row.
    pub(super) fn origins(&self) -> Vec<Option<usize>> {
        let mut origins = vec![None; self.file_rows()];
        for (origin, &row) in self.row_map.iter().enumerate() {
            origins[row] = Some(origin);
        }
        origins
    }
}
