//! Writes FCLIB that libfclib and h5py open.

use std::ops::Range;
use std::path::Path;

use super::layout::FclibLayout;
use super::matrix::write_matrix;
use super::names::{
    BLOCK_KINDS_PATH, FclibForm, IMPULSES, LOWER_COUPLING_PATH, MODEL_PATH, ROW_MAP_PATH,
    SplitVector, VERSION, VERSION_PATH,
};
use crate::common::{Result, invalid};
use crate::problems::formats::hdf5::Hdf5Writer;
use crate::problems::operator::global::GlobalSystem;
use crate::problems::{Problem, ProblemFile, SparseMatrix, Triplet};

/// Writes a matrix-free problem in the global form, and an assembled one in the local form.
pub(crate) fn write(source: &ProblemFile, path: &Path) -> Result<()> {
    Hdf5Writer::with(path, |file| {
        let mut writer = FclibWriter {
            file,
            problem: &source.problem,
            layout: FclibLayout::of(&source.problem),
        };
        writer.write_own_group()?;
        let form = writer.write_problem()?;
        writer.write_texts(form, source)?;
        writer.write_answers(source)
    })
}

/// Writes a problem's numbers in the file's row order.
struct FclibWriter<'a> {
    file: &'a mut Hdf5Writer,
    problem: &'a Problem,
    layout: FclibLayout,
}

impl FclibWriter<'_> {
    /// The version, and what restores the blocks on reading if FCLIB's order is not theirs.
    fn write_own_group(&mut self) -> Result<()> {
        self.file.values(VERSION_PATH, &[VERSION])?;
        if self.layout.is_identity() {
            return Ok(());
        }
        let blocks = self.problem.blocks().iter();
        let codes: Vec<usize> = blocks.map(|block| block.kind().code()).collect();
        self.file.indices(BLOCK_KINDS_PATH, &codes)?;
        self.file.indices(ROW_MAP_PATH, &self.layout.row_map)
    }

    /// Returns the form that it chose.
    fn write_problem(&mut self) -> Result<FclibForm> {
        let form = if let Some(system) = self.problem.global_system() {
            self.write_global(&system)?;
            FclibForm::Global
        } else {
            self.write_local()?;
            FclibForm::Local
        };
        let file = &mut self.file;
        file.indices(&form.path("spacedim"), &[self.layout.dimension])?;
        file.values(&form.vector_path("mu"), &self.layout.friction)?;
        Ok(form)
    }

    /// N = [W V; Vᵀ R] and r = [q; s].
    fn write_local(&mut self) -> Result<()> {
        let form = FclibForm::Local;
        let entries = self.delassus_in_file_order();
        let contacts = self.layout.contact_range();
        let equalities = self.layout.equality_range();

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
        let free_velocities = self.problem.free_velocities();
        self.write_split(&form.path("vectors"), &form.row_vector(), free_velocities)
    }

    /// An added row gets its block's m_i on the diagonal. The block then stays regular for other
    /// programs' solvers, and its mean diagonal, on which the residual depends, stays the same.
    fn delassus_in_file_order(&self) -> Vec<Triplet> {
        let row_map = &self.layout.row_map;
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
        let form = FclibForm::Global;
        let mut directions = Vec::new();
        for (row, dof, value) in system.jacobian.triplets() {
            directions.push((dof, self.layout.row_map[row], value));
        }
        let dofs = 0..system.mass.rows();

        write_matrix(self.file, &form.path("M"), &system.mass)?;
        let of_contacts = submatrix(&directions, &dofs, &self.layout.contact_range());
        write_matrix(self.file, &form.path("H"), &of_contacts)?;
        if self.layout.equalities > 0 {
            let of_equalities = submatrix(&directions, &dofs, &self.layout.equality_range());
            write_matrix(self.file, &form.path("G"), &of_equalities)?;
        }
        self.file.values(&form.vector_path("f"), &system.momentum)?;
        self.write_split(&form.path("vectors"), &form.row_vector(), &system.bias)
    }

    fn write_texts(&mut self, form: FclibForm, source: &ProblemFile) -> Result<()> {
        let file = &mut self.file;
        file.text(&form.path("info/title"), &source.title)?;
        file.text(&form.path("info/description"), &source.description)?;
        file.text(&form.path("info/math_info"), &source.math_info)
    }

    /// The solution and the guesses.
    fn write_answers(&mut self, source: &ProblemFile) -> Result<()> {
        if let Some(solution) = &source.solution {
            self.write_answer("solution", &solution.impulses)?;
            if let Some(model) = solution.model {
                let json = serde_json::to_string(&model).map_err(|error| invalid!("{error}"))?;
                self.file.text(MODEL_PATH, &json)?;
            }
        }
        if !source.guesses.is_empty() {
            let count = source.guesses.len();
            self.file.indices("guesses/number_of_guesses", &[count])?;
        }
        for (number, guess) in (1..).zip(&source.guesses) {
            self.write_answer(&format!("guesses/{number}"), guess)?;
        }
        Ok(())
    }

    /// The impulses, with the contacts' velocities u and, if there are bodies, their velocities v.
    fn write_answer(&mut self, group: &str, impulses: &[f64]) -> Result<()> {
        self.write_split(group, &IMPULSES, impulses)?;
        let velocities = self.layout.spread(&self.problem.velocities_at(impulses));
        let of_contacts = &velocities[self.layout.contact_range()];
        self.file.values(&format!("{group}/u"), of_contacts)?;
        if let Some(of_bodies) = self.problem.body_velocities(impulses) {
            self.file.values(&format!("{group}/v"), &of_bodies)?;
        }
        Ok(())
    }

    /// A vector with a value for each of the problem's rows.
    fn write_split(&mut self, group: &str, names: &SplitVector, values: &[f64]) -> Result<()> {
        let spread = self.layout.spread(values);
        let (contacts, equalities) = spread.split_at(self.layout.contact_rows());
        let file = &mut self.file;
        file.values(&format!("{group}/{}", names.contacts), contacts)?;
        if !equalities.is_empty() {
            file.values(&format!("{group}/{}", names.equalities), equalities)?;
        }
        Ok(())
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
