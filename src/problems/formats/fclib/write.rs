//! Writes FCLIB that libfclib and h5py open.

use std::ops::Range;
use std::path::Path;

use super::annex::{write_annex, write_split};
use super::layout::{FclibLayout, rolling_friction};
use super::matrix::{MatrixStorage, write_matrix, write_transposed};
use super::names::{
    BLOCK_KINDS_PATH, FclibForm, LOWER_COUPLING_PATH, PLAIN_VERSION, ROW_MAP_PATH, VERSION,
    VERSION_PATH,
};
use super::wider::write_wider;
use crate::common::Result;
use crate::problems::formats::hdf5::Hdf5Writer;
use crate::problems::operator::global::GlobalSystem;
use crate::problems::{Problem, ProblemFile, SparseMatrix, Triplet};

/// Writes a matrix-free problem in the global form, and an assembled one in the local form. One
/// that FCLIB cannot hold goes to a group of this crate's own. `global_storage` is that of M, H and
/// G.
pub(crate) fn write(
    source: &ProblemFile,
    path: &Path,
    global_storage: MatrixStorage,
) -> Result<()> {
    Hdf5Writer::with(path, |file| {
        let Some(layout) = FclibLayout::of(&source.problem) else {
            file.values(VERSION_PATH, &[VERSION])?;
            return write_wider(file, source);
        };
        let mut writer = FclibWriter {
            file,
            problem: &source.problem,
            form: layout.form(&source.problem),
            layout,
            global_storage,
        };
        writer.write_own_group()?;
        writer.write_problem()?;
        write_annex(writer.file, writer.form.root(), &writer.layout.rows, source)
    })
}

/// Writes a problem's numbers in the file's row order.
struct FclibWriter<'a> {
    file: &'a mut Hdf5Writer,
    problem: &'a Problem,
    form: FclibForm,
    layout: FclibLayout,
    global_storage: MatrixStorage,
}

impl FclibWriter<'_> {
    /// The version, and what restores the blocks on reading if FCLIB's order is not theirs.
    fn write_own_group(&mut self) -> Result<()> {
        self.file.values(VERSION_PATH, &[PLAIN_VERSION])?;
        if self.layout.rows.is_identity() {
            return Ok(());
        }
        let blocks = self.problem.blocks().iter();
        let codes: Vec<usize> = blocks.map(|block| block.kind().code()).collect();
        self.file.indices(BLOCK_KINDS_PATH, &codes)?;
        self.file.indices(ROW_MAP_PATH, &self.layout.rows.row_map)
    }

    fn write_problem(&mut self) -> Result<()> {
        match self.problem.global_system() {
            Some(system) => self.write_global(&system)?,
            None => self.write_local()?,
        }
        let form = self.form;
        let file = &mut self.file;
        file.indices(&form.path("spacedim"), &[self.layout.dimension])?;
        file.values(&form.vector_path("mu"), &self.layout.friction)?;
        if form == FclibForm::GlobalRolling {
            file.values(&form.vector_path("mu_r"), &rolling_friction(self.problem))?;
        }
        Ok(())
    }

    /// r or b.
    fn write_row_vector(&mut self, values: &[f64]) -> Result<()> {
        let group = self.form.path("vectors");
        write_split(
            self.file,
            &group,
            &self.form.row_vector(),
            &self.layout.rows,
            values,
        )
    }

    /// N = [W V; Vᵀ R] and r = [q; s].
    fn write_local(&mut self) -> Result<()> {
        let form = self.form;
        let entries = self.delassus_in_file_order();
        let contacts = self.layout.rows.contact_range();
        let equalities = self.layout.rows.equality_range();

        let on_contacts = submatrix(&entries, &contacts, &contacts);
        write_matrix(self.file, &form.path("W"), &on_contacts)?;
        if !equalities.is_empty() {
            let upper_coupling = submatrix(&entries, &contacts, &equalities);
            let lower_coupling = submatrix(&entries, &equalities, &contacts);
            let on_equalities = submatrix(&entries, &equalities, &equalities);
            write_matrix(self.file, &form.path("V"), &upper_coupling)?;
            write_matrix(self.file, &form.path("R"), &on_equalities)?;
            if lower_coupling != upper_coupling.transposed() {
                write_matrix(self.file, LOWER_COUPLING_PATH, &lower_coupling)?;
            }
        }
        self.write_row_vector(self.problem.free_velocities())
    }

    /// An added row gets its block's m_i on the diagonal. The block then stays regular for other
    /// programs' solvers, and its mean diagonal, on which the residual depends, stays the same.
    fn delassus_in_file_order(&self) -> Vec<Triplet> {
        let row_map = &self.layout.rows.row_map;
        let mut entries = Vec::new();
        for (row, column, value) in self.problem.delassus().triplets() {
            entries.push((row_map[row], row_map[column], value));
        }
        for part in self.problem.block_parts() {
            if part.block.is_bilateral() {
                continue;
            }
            let first = row_map[part.rows.start];
            for added in first + part.block.rows()..first + self.layout.dimension {
                entries.push((added, added, part.scale));
            }
        }
        entries
    }

    /// M, D = [H G], k = f and b = [w; b].
    fn write_global(&mut self, system: &GlobalSystem) -> Result<()> {
        let form = self.form;
        let storage = self.global_storage;
        let rows = &self.layout.rows;
        let jacobian_rows = |file_rows: Range<usize>| {
            let entries = system.jacobian.triplets();
            let inside = entries.filter(|(row, ..)| file_rows.contains(&rows.row_map[*row]));
            let shifted =
                inside.map(|(row, dof, value)| (rows.row_map[row] - file_rows.start, dof, value));
            SparseMatrix::assemble(file_rows.len(), system.mass.rows(), shifted)
        };

        write_transposed(
            self.file,
            &form.path("M"),
            &system.mass.transposed(),
            storage,
        )?;
        let of_contacts = jacobian_rows(rows.contact_range());
        write_transposed(self.file, &form.path("H"), &of_contacts, storage)?;
        if rows.equalities > 0 {
            let of_equalities = jacobian_rows(rows.equality_range());
            write_transposed(self.file, &form.path("G"), &of_equalities, storage)?;
        }
        self.file.values(&form.vector_path("f"), &system.momentum)?;
        self.write_row_vector(&system.bias)
    }
}

/// The entries in these rows and columns, as a matrix of their own.
fn submatrix(entries: &[Triplet], rows: &Range<usize>, columns: &Range<usize>) -> SparseMatrix {
    let inside = entries
        .iter()
        .filter(|(row, column, _)| rows.contains(row) && columns.contains(column));
    let shifted =
        inside.map(|&(row, column, value)| (row - rows.start, column - columns.start, value));
    SparseMatrix::assemble(rows.len(), columns.len(), shifted)
}
