//! An island's M, in tiles.

use super::envelope::EnvelopeMatrix;
use super::quad::{QUAD, Quad};
use super::system::PrimalSystem;

#[derive(Default)]
pub(super) struct IslandMass {
    /// The degrees of freedom that fill the last quad have a mass of 1.
    pub matrix: EnvelopeMatrix,
    /// 1/M_jj.
    pub inverse_diagonal: Vec<Quad>,
    /// Whether M is a positive diagonal, as that of free bodies in their own axes is.
    pub is_diagonal: bool,
}

impl IslandMass {
    /// Becomes the M of an island with these degrees of freedom, and leaves its envelope in
    /// `widths`. The island reverses their order, so its lower triangle is M's upper one.
    pub fn load(&mut self, system: &PrimalSystem<'_>, dofs: &[usize], widths: &mut Vec<usize>) {
        let (offsets, columns, values) = system.given.mass.compressed_rows();
        let local_dofs = system.local_dofs.as_slice();
        let quads = dofs.len().div_ceil(QUAD);
        widths.clear();
        widths.resize(quads, 0);
        self.is_diagonal = true;
        for (row, &dof) in dofs.iter().rev().enumerate() {
            let first_column = local_dofs[columns[offsets[dof + 1] - 1]];
            self.is_diagonal &= offsets[dof + 1] - offsets[dof] == 1
                && first_column == row
                && values[offsets[dof]] > 0.0;
            let width = (row / QUAD).saturating_sub(first_column / QUAD);
            widths[row / QUAD] = widths[row / QUAD].max(width);
        }
        self.matrix.reset(widths);
        for (row, &dof) in dofs.iter().rev().enumerate() {
            let span = offsets[dof]..offsets[dof + 1];
            for (&given, &value) in columns[span.clone()].iter().zip(&values[span]).rev() {
                let column = local_dofs[given];
                if column / QUAD > row / QUAD {
                    break;
                }
                self.matrix.tile_mut(row / QUAD, column / QUAD)[column % QUAD][row % QUAD] = value;
            }
        }
        for spare in dofs.len()..quads * QUAD {
            self.matrix.tile_mut(quads - 1, quads - 1)[spare % QUAD][spare % QUAD] = 1.0;
        }
        self.inverse_diagonal.resize(quads, Quad::default());
        for (quad, inverses) in self.inverse_diagonal.iter_mut().enumerate() {
            let tile = self.matrix.tile_mut(quad, quad);
            *inverses = std::array::from_fn(|lane| 1.0 / tile[lane][lane]);
        }
    }
}
