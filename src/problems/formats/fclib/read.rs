//! Reads FCLIB files as people have them.

use std::iter::repeat_n;
use std::path::Path;

use super::inventory::{Inventory, holds_values};
use super::layout::FclibLayout;
use super::matrix::{read_indices, read_matrix};
use super::names::{
    BLOCK_KINDS_PATH, FclibForm, IMPULSES, LOWER_COUPLING_PATH, MODEL_PATH, ROW_MAP_PATH,
    SYMMETRIC_PACKED, VERSION, VERSION_PATH,
};
use crate::common::{Error, Result, ensure, invalid};
use crate::problems::formats::contacts::{ROLLING_DIMENSION, ROLLING_FRICTION, contacts_of};
use crate::problems::formats::hdf5::Hdf5Reader;
use crate::problems::{Block, BlockKind, Problem, ProblemFile, Solution, SparseMatrix, Triplet};

pub(crate) fn read(path: &Path) -> Result<ProblemFile> {
    Hdf5Reader::with(path, read_open_file)
}

fn read_open_file(file: &Hdf5Reader) -> Result<ProblemFile> {
    let form = find_form(file)?;
    check_version(file)?;
    let (blocks, layout) = read_blocks(file, form)?;
    let inventory = Inventory::take(file, form)?;
    let reader = FclibReader { file, form, layout };
    let mut result = match form {
        FclibForm::Local => reader.local_problem(blocks, &inventory)?,
        FclibForm::Global => reader.global_problem(blocks)?,
    };

    result.warnings.extend(inventory.warning());
    let global = FclibForm::Global.root();
    if form == FclibForm::Local && file.has(global) {
        result.warn(format!(
            "it holds two problems; /{} was read, and /{global} was not",
            form.root()
        ));
    }
    let free_velocities = result.problem.free_velocities();
    if !free_velocities.is_empty() && free_velocities.iter().all(|&value| value == 0.0) {
        result.warn(
            "the free velocities are all zero, which is also how a dataset reads that was never \
             written",
        );
    }
    reader.add_texts(&mut result);
    reader.add_answers(&mut result);
    Ok(result)
}

/// The local form, if a file has both.
fn find_form(file: &Hdf5Reader) -> Result<FclibForm> {
    ensure!(!file.has("fclib_global_rolling"), "{ROLLING_FRICTION}");
    for form in [FclibForm::Local, FclibForm::Global] {
        if file.has(form.root()) {
            return Ok(form);
        }
    }
    Err(invalid!(
        "this HDF5 file is not FCLIB: it has no /{} or /{} group",
        FclibForm::Local.root(),
        FclibForm::Global.root()
    ))
}

fn check_version(file: &Hdf5Reader) -> Result<()> {
    if file.has("conebench") {
        let version = file.integer(VERSION_PATH)?;
        ensure!(
            version <= i64::from(VERSION),
            "format version {version} is newer than this program's; upgrade conebench"
        );
    }
    Ok(())
}

/// The problem's blocks, and where their rows stand in the file.
fn read_blocks(file: &Hdf5Reader, form: FclibForm) -> Result<(Vec<Block>, FclibLayout)> {
    let contact = read_contact_kind(file, form)?;
    let dimension = contact.rows();
    let friction = file.reals(&form.vector_path("mu"))?;
    let equalities = read_equality_vector(file, form)?.len();
    if !file.has(BLOCK_KINDS_PATH) {
        let mut blocks = contacts_of(contact, &friction);
        blocks.extend(repeat_n(Block::Bilateral, equalities));
        let layout = FclibLayout::new(&blocks, dimension);
        return Ok((blocks, layout));
    }

    let codes = read_indices(file, BLOCK_KINDS_PATH)?;
    let blocks = restore_blocks(&codes, &friction, dimension).ok_or_else(stale_row_map)?;
    let layout = FclibLayout::new(&blocks, dimension);
    let counts_fit = layout.friction.len() == friction.len() && layout.equalities == equalities;
    if !counts_fit || layout.row_map != read_indices(file, ROW_MAP_PATH)? {
        return Err(stale_row_map());
    }
    Ok((blocks, layout))
}

fn read_contact_kind(file: &Hdf5Reader, form: FclibForm) -> Result<BlockKind> {
    let spacedim = file.integer(&form.path("spacedim"))?;
    let dimension = usize::try_from(spacedim).ok();
    ensure!(dimension != Some(ROLLING_DIMENSION), "{ROLLING_FRICTION}");
    dimension
        .and_then(BlockKind::contact_in_dimension)
        .ok_or_else(|| invalid!("spacedim is {spacedim}; it must be 2 or 3"))
}

/// The values on the equality rows: s or b, or none.
fn read_equality_vector(file: &Hdf5Reader, form: FclibForm) -> Result<Vec<f64>> {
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

/// One of the file's matrices, as a part of N or D.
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
    fn local_problem(&self, blocks: Vec<Block>, inventory: &Inventory<'_>) -> Result<ProblemFile> {
        let free_velocities = self.row_vector()?;
        let contact_rows = self.layout.contact_rows();
        let equalities = self.layout.equalities;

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

        // Entries move to the problem's rows. Those in rows that only the file has are dropped.
        let origins = self.layout.origins();
        let entries = parts
            .iter()
            .flat_map(Submatrix::triplets)
            .filter_map(|(row, column, value)| Some((origins[row]?, origins[column]?, value)));
        let rows = free_velocities.len();
        let delassus = SparseMatrix::assemble(rows, rows, entries);
        let mut result = ProblemFile::from(Problem::assembled(blocks, delassus, free_velocities)?);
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
        read_matrix(self.file, LOWER_COUPLING_PATH)?.with_shape(upper.columns(), upper.rows())
    }

    /// M, D = [H G], k = f and b = [w; b].
    fn global_problem(&self, blocks: Vec<Block>) -> Result<ProblemFile> {
        let momentum = self.file.reals(&self.form.vector_path("f"))?;
        let bias = self.row_vector()?;
        let dofs = momentum.len();
        let contact_rows = self.layout.contact_rows();

        let of_contacts = self.matrix("H", dofs, contact_rows)?;
        let mut parts = vec![Submatrix::at(0, 0, of_contacts)];
        if self.layout.equalities > 0 {
            let of_equalities = self.matrix("G", dofs, self.layout.equalities)?;
            parts.push(Submatrix::at(0, contact_rows, of_equalities));
        }
        let mass = read_matrix(self.file, &self.form.path("M"))?;

        let origins = self.layout.origins();
        let entries = parts
            .iter()
            .flat_map(Submatrix::triplets)
            .filter_map(|(dof, column, value)| Some((dof, origins[column]?, value)));
        let directions = SparseMatrix::assemble(dofs, bias.len(), entries);
        ProblemFile::matrix_free(blocks, mass, &directions, momentum, bias)
    }

    /// A matrix of the problem's group, which must have this shape.
    fn matrix(&self, name: &str, rows: usize, columns: usize) -> Result<SparseMatrix> {
        read_matrix(self.file, &self.form.path(name))?.with_shape(rows, columns)
    }

    /// q and s, or w and b, in the problem's row order.
    fn row_vector(&self) -> Result<Vec<f64>> {
        let name = self.form.row_vector().contacts;
        let mut values = self.file.reals(&self.form.vector_path(name))?;
        ensure!(
            values.len() == self.layout.contact_rows(),
            "vectors/{name} has {} entries, but the {} contacts in mu need {}",
            values.len(),
            self.layout.friction.len(),
            self.layout.contact_rows()
        );
        values.extend(read_equality_vector(self.file, self.form)?);
        Ok(self.layout.collect(&values))
    }

    fn add_texts(&self, result: &mut ProblemFile) {
        result.title = self.file.text(&self.form.path("info/title"));
        result.description = self.file.text(&self.form.path("info/description"));
        result.math_info = self.file.text(&self.form.path("info/math_info"));
    }

    /// The solution and the guesses. The problem is good without them, so a fault only warns.
    fn add_answers(&self, result: &mut ProblemFile) {
        if self.file.has("solution") {
            match self.impulses("solution") {
                Ok(impulses) => {
                    let model = serde_json::from_str(&self.file.text(MODEL_PATH)).ok();
                    result.solution = Some(Solution::new(impulses, model));
                }
                Err(error) => result.warn(format!("/solution was skipped: {error}")),
            }
        }
        for number in 1.. {
            let group = format!("guesses/{number}");
            if !self.file.has(&group) {
                break;
            }
            match self.impulses(&group) {
                Ok(impulses) => result.guesses.push(impulses),
                Err(error) => result.warn(format!("/{group} was skipped: {error}")),
            }
        }
    }

    /// The impulses of a solution's or a guess's group, in the problem's row order.
    fn impulses(&self, group: &str) -> Result<Vec<f64>> {
        let mut values = self.file.reals(&format!("{group}/{}", IMPULSES.contacts))?;
        if self.layout.equalities > 0 {
            let path = format!("{group}/{}", IMPULSES.equalities);
            values.extend(self.file.reals(&path)?);
        }
        ensure!(
            values.len() == self.layout.file_rows(),
            "it has {} impulses for {} rows",
            values.len(),
            self.layout.file_rows()
        );
        Ok(self.layout.collect(&values))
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
