//! A problem that FCLIB cannot hold, in a group of this crate's own.
//!
//! Such a file has no FCLIB group, so that no other program takes it for a narrower problem. The
//! rows are in the problem's order, and the names are those of the JSON form.

use super::annex::{read_annex, write_annex};
use super::file_rows::FileRows;
use super::matrix::{read_indices, read_matrix, read_transposed, write_matrix};
use super::names::WIDER_PROBLEM;
use crate::common::text::excerpt;
use crate::common::{Result, ensure};
use crate::problems::formats::hdf5::{Hdf5Reader, Hdf5Writer};
use crate::problems::formats::row_laws::RowLaws;
use crate::problems::operator::global::GlobalSystem;
use crate::problems::{BlockList, Problem, ProblemFile};

/// What the group holds in either form, and in each of the two.
const SHARED_MEMBERS: &[&str] = &["lower", "upper", "set", "mu", "compliance", "info"];
const ASSEMBLED_MEMBERS: &[&str] = &["N", "r"];
const MATRIX_FREE_MEMBERS: &[&str] = &["M", "D", "k", "b"];

fn path(name: &str) -> String {
    format!("{WIDER_PROBLEM}/{name}")
}

pub(super) fn write_wider(file: &mut Hdf5Writer, source: &ProblemFile) -> Result<()> {
    let problem = &source.problem;
    let laws = RowLaws::of(problem);
    file.values(&path("lower"), &laws.lower)?;
    file.values(&path("upper"), &laws.upper)?;
    file.indices(&path("set"), &laws.set)?;
    file.values(&path("mu"), &laws.mu)?;
    if let Some(compliance) = problem.compliance() {
        file.values(&path("compliance"), compliance)?;
    }
    if let Some(system) = problem.global_system() {
        write_matrix(file, &path("M"), &system.mass)?;
        write_matrix(file, &path("D"), &system.jacobian.transposed())?;
        file.values(&path("k"), &system.momentum)?;
        file.values(&path("b"), &system.bias)?;
    } else {
        write_matrix(file, &path("N"), &problem.delassus_without_compliance())?;
        file.values(&path("r"), problem.free_velocities())?;
    }
    write_annex(file, WIDER_PROBLEM, &FileRows::unchanged(problem), source)
}

pub(super) fn read_wider(file: &Hdf5Reader) -> Result<ProblemFile> {
    let blocks = read_blocks(file)?;
    let rows = blocks.rows();
    let mut result = if file.has(&path("N")) {
        check_members(file, ASSEMBLED_MEMBERS)?;
        let delassus = read_matrix(file, &path("N"), rows, rows)?;
        Problem::assembled_from(blocks, delassus, file.reals(&path("r"))?)?.into()
    } else {
        check_members(file, MATRIX_FREE_MEMBERS)?;
        let momentum = file.reals(&path("k"))?;
        let dofs = momentum.len();
        let system = GlobalSystem {
            jacobian: read_transposed(file, &path("D"), dofs, rows)?,
            mass: read_matrix(file, &path("M"), dofs, dofs)?,
            momentum,
            bias: file.reals(&path("b"))?,
        };
        ProblemFile::of_system(blocks, system)?
    };
    let rows = FileRows::unchanged(&result.problem);
    read_annex(file, WIDER_PROBLEM, &rows, &mut result)?;
    Ok(result)
}

fn read_blocks(file: &Hdf5Reader) -> Result<BlockList> {
    let laws = RowLaws {
        lower: file.reals(&path("lower"))?,
        upper: file.reals(&path("upper"))?,
        set: read_indices(file, &path("set"))?,
        mu: file.reals(&path("mu"))?,
    };
    let mut blocks = laws.blocks()?;
    if file.member(&path("compliance"))?.is_some() {
        blocks.set_compliance(file.reals(&path("compliance"))?);
    }
    Ok(blocks)
}

/// Fails on a member that would not be read.
fn check_members(file: &Hdf5Reader, of_form: &[&str]) -> Result<()> {
    let known = [of_form, SHARED_MEMBERS].concat();
    for name in file.member_names(WIDER_PROBLEM)? {
        ensure!(
            known.contains(&name.as_str()),
            "/{} is not read, and could change the problem; the group holds {}",
            path(&excerpt(&name)),
            known.join(", ")
        );
    }
    Ok(())
}
