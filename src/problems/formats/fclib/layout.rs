//! Where a problem's rows stand in an FCLIB file, which has only contacts of one dimension
//! followed by equality rows.

use crate::problems::Block;

/// A unilateral row becomes a contact with μ = 0, and a 2D contact among 3D ones gains a row.
pub(crate) struct Layout {
    pub dimension: usize,
    /// μ of each contact in the file.
    pub friction: Vec<f64>,
    pub equalities: usize,
    /// The file's row for each row of the problem. Equality rows count on from the contact rows.
    pub row_map: Vec<usize>,
}

impl Layout {
    /// The layout in which a problem is written.
    pub fn of(problem: &crate::problems::Problem) -> Self {
        let planar = problem.blocks().iter().map(|block| block.rows()).max() == Some(2);
        Self::new(problem.blocks(), if planar { 2 } else { 3 })
    }

    pub fn new(blocks: &[Block], dimension: usize) -> Self {
        let friction: Vec<f64> = blocks
            .iter()
            .filter(|&&block| block != Block::Bilateral)
            .map(|block| block.friction())
            .collect();
        let (mut next_contact, mut equalities) = (0, 0);
        let mut row_map = Vec::new();
        for &block in blocks {
            if block == Block::Bilateral {
                row_map.push(dimension * friction.len() + equalities);
                equalities += 1;
            } else {
                row_map.extend(next_contact..next_contact + block.rows());
                next_contact += dimension;
            }
        }
        Self {
            dimension,
            friction,
            equalities,
            row_map,
        }
    }

    pub fn contact_rows(&self) -> usize {
        self.dimension * self.friction.len()
    }

    pub fn file_rows(&self) -> usize {
        self.contact_rows() + self.equalities
    }

    /// The number of rows of each block in the file.
    pub fn file_block_rows(&self) -> Vec<usize> {
        let mut rows = vec![self.dimension; self.friction.len()];
        rows.resize(rows.len() + self.equalities, 1);
        rows
    }

    pub fn is_identity(&self) -> bool {
        self.row_map.iter().copied().eq(0..self.file_rows())
    }

    /// A vector in the file's order, zero in the added rows.
    pub fn spread(&self, values: &[f64]) -> Vec<f64> {
        let mut spread = vec![0.0; self.file_rows()];
        self.row_map
            .iter()
            .zip(values)
            .for_each(|(&row, &value)| spread[row] = value);
        spread
    }

    /// The inverse of [`Self::spread`].
    pub fn collect(&self, values: &[f64]) -> Vec<f64> {
        self.row_map.iter().map(|&row| values[row]).collect()
    }

    /// The problem's row for each row of the file.
    pub fn origins(&self) -> Vec<Option<usize>> {
        let mut origins = vec![None; self.file_rows()];
        self.row_map
            .iter()
            .enumerate()
            .for_each(|(origin, &row)| origins[row] = Some(origin));
        origins
    }
}

/// A block's entry in `/conebench/block_kinds`: 0 if it is bilateral, else its number of rows.
pub(super) fn kind_code(block: Block) -> usize {
    if block == Block::Bilateral {
        0
    } else {
        block.rows()
    }
}
