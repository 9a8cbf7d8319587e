//! Reads FCLIB files as people have them.

use std::path::Path;

use super::annex::read_annex;
use super::blocks::{read_blocks, read_equality_vector};
use super::inventory::{Inventory, holds_values};
use super::layout::FclibLayout;
use super::matrix::{read_matrix, read_transposed};
use super::names::{
    COMPLIANCE, FclibForm, LOWER_COUPLING_PATH, SYMMETRIC_PACKED, VERSION, VERSION_PATH,
    WIDER_PROBLEM,
};
use super::wider::read_wider;
use crate::common::{Result, ensure, invalid};
use crate::problems::formats::hdf5::Hdf5Reader;
use crate::problems::operator::global::GlobalSystem;
use crate::problems::{BlockList, Problem, ProblemFile, SparseMatrix, Triplet};

pub(crate) fn read(path: &Path) -> Result<ProblemFile> {
    Hdf5Reader::with(path, read_open_file)
}

fn read_open_file(file: &Hdf5Reader) -> Result<ProblemFile> {
    check_version(file)?;
    let mut forms = FclibForm::ALL
        .into_iter()
        .filter(|form| file.has(form.root()));
    let (root, mut result) = if file.has(WIDER_PROBLEM) {
        (WIDER_PROBLEM, read_wider(file)?)
    } else if let Some(form) = forms.next() {
        (form.root(), read_form(file, form)?)
    } else {
        return Err(invalid!(
            "this HDF5 file is not FCLIB: it has no /{} or /{} group",
            FclibForm::Local.root(),
            FclibForm::Global.root()
        ));
    };
    for unread in forms {
        result.warn(format!(
            "it holds two problems; /{root} was read, and /{} was not",
            unread.root()
        ));
    }
    Ok(result)
}

fn read_form(file: &Hdf5Reader, form: FclibForm) -> Result<ProblemFile> {
    let (blocks, layout) = read_blocks(file, form)?;
    let inventory = Inventory::take(file, form)?;
    let reader = FclibReader { file, form, layout };
    let mut result = match form {
        FclibForm::Local => reader.local_problem(blocks, &inventory)?,
        FclibForm::Global | FclibForm::GlobalRolling => reader.compliant_global_problem(blocks)?,
    };

    result.warnings.extend(inventory.warning());
    let free_velocities = result.problem.free_velocities();
    if !free_velocities.is_empty() && free_velocities.iter().all(|&value| value == 0.0) {
        result.warn(
            "the free velocities are all zero, which is also how a dataset reads that was never \
             written",
        );
    }
    read_annex(file, form.root(), &reader.layout.rows, &mut result)?;
    Ok(result)
}

fn check_version(file: &Hdf5Reader) -> Result<()> {
    if file.has(VERSION_PATH) {
        let version = file.integer(VERSION_PATH)?;
        ensure!(
            version <= i64::from(VERSION),
            "format version {version} is newer than this program's; upgrade conebench"
        );
    }
    Ok(())
}

/// One of the file's matrices, as a part of N or Dᵀ.
struct Submatrix {
    /// The file's row and column of its first entry.
    top: usize,
    left: usize,
    matrix: SparseMatrix,
}

impl Submatrix {
    fn at(top: usize, left: usize, matrix: SparseMatrix) -> Self {
        Self { top, left, matrix }
    }

    /// Its entries, at their places in the whole.
    fn triplets(&self) -> impl Iterator<Item = Triplet> {
        let entries = self.matrix.triplets();
        entries.map(|(row, column, value)| (self.top + row, self.left + column, value))
    }
}

/// Reads the numbers of a file whose blocks are known, and puts them in the problem's row order.
struct FclibReader<'a> {
    file: &'a Hdf5Reader,
    form: FclibForm,
    layout: FclibLayout,
}

impl FclibReader<'_> {
    /// N = [W V; Vᵀ R] and r = [q; s].
    fn local_problem(&self, blocks: BlockList, inventory: &Inventory<'_>) -> Result<ProblemFile> {
        let free_velocities = self.row_vector()?;
        let contact_rows = self.layout.rows.contact_rows;
        let equalities = self.layout.rows.equalities;

        let mut triangular = Vec::new();
        let on_contacts = self.matrix("W", contact_rows, contact_rows)?;
        if on_contacts.is_one_triangle() {
            triangular.push("W");
        }
        let mut parts = vec![Submatrix::at(0, 0, on_contacts)];
        if equalities > 0 {
            let upper_coupling = self.matrix("V", contact_rows, equalities)?;
            let lower_coupling = self.lower_coupling(&upper_coupling)?;
            let on_equalities = self.matrix("R", equalities, equalities)?;
            if on_equalities.is_one_triangle() {
                triangular.push("R");
            }
            parts.push(Submatrix::at(0, contact_rows, upper_coupling));
            parts.push(Submatrix::at(contact_rows, 0, lower_coupling));
            parts.push(Submatrix::at(contact_rows, contact_rows, on_equalities));
        }

        let delassus = self.in_problem_order(parts);
        let mut result =
            ProblemFile::from(Problem::assembled_from(blocks, delassus, free_velocities)?);
        for name in triangular {
            check_unmarked_triangle(name, inventory, &mut result)?;
        }
        Ok(result)
    }

    /// Vᵀ, unless this crate has stored the part of an unsymmetric N that stands there.
    fn lower_coupling(&self, upper: &SparseMatrix) -> Result<SparseMatrix> {
        if !self.file.has(LOWER_COUPLING_PATH) {
            return Ok(upper.transposed());
        }
        read_matrix(
            self.file,
            LOWER_COUPLING_PATH,
            upper.columns(),
            upper.rows(),
        )
    }

    /// The global problem with FFCLIB's C, if it has one. A diagonal C is a compliance. Any other
    /// is added to N, so the problem is then assembled.
    fn compliant_global_problem(&self, mut blocks: BlockList) -> Result<ProblemFile> {
        let Some(compliance) = self.compliance_matrix()? else {
            return self.global_problem(blocks);
        };
        if compliance.triplets().all(|(row, column, _)| row == column) {
            let diagonal = (0..compliance.rows()).map(|row| compliance.entry(row, row));
            blocks.set_compliance(diagonal.collect());
            return self.global_problem(blocks);
        }
        let mut result = self.global_problem(blocks.clone())?;
        let delassus = result.problem.delassus().sum(&compliance);
        let free_velocities = result.problem.free_velocities().to_vec();
        result.problem = Problem::assembled_from(blocks, delassus, free_velocities)?;
        result.warn(format!(
            "{COMPLIANCE} is not diagonal, so it was added to N; the problem is now assembled, \
             without M and D"
        ));
        Ok(result)
    }

    /// C, on the problem's rows.
    fn compliance_matrix(&self) -> Result<Option<SparseMatrix>> {
        let path = self.form.path(COMPLIANCE);
        if self.file.member(&path)?.is_none() || !holds_values(self.file, &path) {
            return Ok(None);
        }
        let rows = &self.layout.rows;
        ensure!(
            rows.equalities > 0,
            "/{path} is FFCLIB's compliance of the equality rows, but there is no G to give any"
        );
        let matrix = self.matrix(COMPLIANCE, rows.equalities, rows.equalities)?;
        ensure!(
            !matrix.is_one_triangle(),
            "/{path} holds one triangle, but a compliance is symmetric; store all of it, or mark \
             it {SYMMETRIC_PACKED} to have it mirrored"
        );
        for row in 0..rows.equalities {
            let entry = matrix.entry(row, row);
            ensure!(
                entry >= 0.0,
                "/{path} has {entry:?} on its diagonal in row {row}; it must be at least 0"
            );
        }
        let placed = Submatrix::at(rows.contact_rows, rows.contact_rows, matrix);
        Ok(Some(self.in_problem_order(vec![placed])))
    }

    /// The square matrix of these parts. Entries in rows that only the file has are dropped.
    fn in_problem_order(&self, mut parts: Vec<Submatrix>) -> SparseMatrix {
        if self.has_only_contacts_in_order() {
            return parts.remove(0).matrix;
        }
        let origins = self.layout.rows.origins();
        let entries = parts
            .iter()
            .flat_map(Submatrix::triplets)
            .filter_map(|(row, column, value)| Some((origins[row]?, origins[column]?, value)));
        let rows = self.layout.rows.row_map.len();
        SparseMatrix::assemble(rows, rows, entries)
    }

    /// M, D = [H G], k = f and b = [w; b].
    fn global_problem(&self, blocks: BlockList) -> Result<ProblemFile> {
        let momentum = self.file.reals(&self.form.vector_path("f"))?;
        let bias = self.row_vector()?;
        let dofs = momentum.len();
        let system = GlobalSystem {
            jacobian: self.jacobian(dofs)?,
            mass: self.matrix("M", dofs, dofs)?,
            momentum,
            bias,
        };
        ProblemFile::of_system(blocks, system)
    }

    /// Dᵀ = [H G]ᵀ, in the problem's row order.
    fn jacobian(&self, dofs: usize) -> Result<SparseMatrix> {
        let rows = &self.layout.rows;
        let transposed = |name: &str, columns: usize| {
            read_transposed(self.file, &self.form.path(name), dofs, columns)
        };
        let of_contacts = transposed("H", rows.contact_rows)?;
        if self.has_only_contacts_in_order() {
            return Ok(of_contacts);
        }
        let mut parts = vec![Submatrix::at(0, 0, of_contacts)];
        if rows.equalities > 0 {
            let of_equalities = transposed("G", rows.equalities)?;
            parts.push(Submatrix::at(rows.contact_rows, 0, of_equalities));
        }
        let origins = rows.origins();
        let entries = parts
            .iter()
            .flat_map(Submatrix::triplets)
            .filter_map(|(row, dof, value)| Some((origins[row]?, dof, value)));
        Ok(SparseMatrix::assemble(rows.row_map.len(), dofs, entries))
    }

    /// Whether W or Hᵀ is the problem's matrix as it stands.
    fn has_only_contacts_in_order(&self) -> bool {
        self.layout.rows.equalities == 0 && self.layout.rows.is_identity()
    }

    /// A matrix of the problem's group, which must have this shape.
    fn matrix(&self, name: &str, rows: usize, columns: usize) -> Result<SparseMatrix> {
        read_matrix(self.file, &self.form.path(name), rows, columns)
    }

    /// q and s, or w and b, in the problem's row order.
    fn row_vector(&self) -> Result<Vec<f64>> {
        let name = self.form.row_vector().contacts;
        let mut values = self.file.reals(&self.form.vector_path(name))?;
        ensure!(
            values.len() == self.layout.rows.contact_rows,
            "vectors/{name} has {} entries, but the {} contacts in mu need {}",
            values.len(),
            self.layout.friction.len(),
            self.layout.rows.contact_rows
        );
        values.extend(read_equality_vector(self.file, self.form)?);
        Ok(self.layout.rows.collect(&values))
    }
}

/// W or R holds one triangle and is not marked so. It is read as it stands, unless the file calls
/// it symmetric in some other way.
fn check_unmarked_triangle(
    name: &str,
    inventory: &Inventory<'_>,
    result: &mut ProblemFile,
) -> Result<()> {
    if let Some(claim) = inventory.symmetry_claim(name) {
        return Err(invalid!(
            "{claim} speaks of symmetry, but {name} holds one triangle; store all of it, or mark \
             it {SYMMETRIC_PACKED} to have it mirrored"
        ));
    }
    // Plain complementarity problems are often triangular, but mechanical ones are not.
    if result.problem.contacts() > 0 {
        result.warn(format!(
            "{name} is triangular, and was not mirrored; to have it so, mark it {SYMMETRIC_PACKED}"
        ));
    }
    Ok(())
}
