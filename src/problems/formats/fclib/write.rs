//! Writes FCLIB that libfclib and h5py open.

use std::ops::Range;
use std::path::Path;

use super::layout::{Layout, kind_code};
use super::{GLOBAL, LOCAL, VERSION};
use crate::common::{Result, invalid};
use crate::problems::formats::hdf5::Writer;
use crate::problems::global::GlobalSystem;
use crate::problems::{Block, Problem, ProblemFile, SparseMatrix, Triplet};

pub(in crate::problems::formats) fn write(source: &ProblemFile, path: &Path) -> Result<()> {
    let problem = &source.problem;
    let layout = Layout::of(problem);
    Writer::with(path, |file| {
        file.values("conebench/format_version", &[VERSION as i32])?;
        if !layout.is_identity() {
            file.indices(
                "conebench/block_kinds",
                &problem
                    .blocks()
                    .iter()
                    .copied()
                    .map(kind_code)
                    .collect::<Vec<_>>(),
            )?;
            file.indices("conebench/row_map", &layout.row_map)?;
        }
        let root = match problem.global_system() {
            Some(system) => global(file, &system, &layout).map(|()| GLOBAL)?,
            None => local(file, problem, &layout).map(|()| LOCAL)?,
        };
        file.indices(&format!("{root}/spacedim"), &[layout.dimension])?;
        file.values(&format!("{root}/vectors/mu"), &layout.friction)?;
        for (name, text) in [
            ("title", &source.title),
            ("description", &source.description),
            ("math_info", &source.math_info),
        ] {
            file.text(&format!("{root}/info/{name}"), text)?;
        }
        if let Some(solution) = &source.solution {
            answer(file, "solution", problem, &solution.impulses, &layout)?;
            if let Some(model) = solution.model {
                file.text(
                    "conebench/model",
                    &serde_json::to_string(&model).map_err(|error| invalid!("{error}"))?,
                )?;
            }
        }
        if !source.guesses.is_empty() {
            file.indices("guesses/number_of_guesses", &[source.guesses.len()])?;
        }
        let mut guesses = source.guesses.iter().zip(1..);
        guesses.try_for_each(|(guess, number)| {
            answer(file, &format!("guesses/{number}"), problem, guess, &layout)
        })
    })
}

fn local(file: &mut Writer, problem: &Problem, layout: &Layout) -> Result<()> {
    let map = &layout.row_map;
    let mut entries: Vec<Triplet> = problem
        .delassus()
        .triplets()
        .map(|(i, j, value)| (map[i], map[j], value))
        .collect();
    // An added row gets the block's m_i on its diagonal: the block stays regular for other
    // programs' solvers, and its mean diagonal, on which the residual depends, stays the same.
    for (index, &block) in problem
        .blocks()
        .iter()
        .enumerate()
        .filter(|(_, block)| **block != Block::Bilateral)
    {
        let first = map[problem.block_rows(index).start];
        entries.extend(
            (first + block.rows()..first + layout.dimension)
                .map(|row| (row, row, problem.block_scales()[index])),
        );
    }
    let (contacts, equalities) = (
        0..layout.contact_rows(),
        layout.contact_rows()..layout.file_rows(),
    );
    matrix(
        file,
        &format!("{LOCAL}/W"),
        &part(&entries, &contacts, &contacts),
    )?;
    if !equalities.is_empty() {
        let (coupling, transposed) = (
            part(&entries, &contacts, &equalities),
            part(&entries, &equalities, &contacts),
        );
        matrix(file, &format!("{LOCAL}/V"), &coupling)?;
        matrix(
            file,
            &format!("{LOCAL}/R"),
            &part(&entries, &equalities, &equalities),
        )?;
        if transposed != coupling.transposed() {
            matrix(file, "conebench/Vt", &transposed)?;
        }
    }
    split_vector(
        file,
        &format!("{LOCAL}/vectors"),
        ["q", "s"],
        problem.free_velocities(),
        layout,
    )
}

fn global(file: &mut Writer, system: &GlobalSystem, layout: &Layout) -> Result<()> {
    let entries: Vec<Triplet> = system
        .jacobian
        .triplets()
        .map(|(row, dof, value)| (dof, layout.row_map[row], value))
        .collect();
    let dofs = 0..system.mass.rows();
    matrix(file, &format!("{GLOBAL}/M"), &system.mass)?;
    matrix(
        file,
        &format!("{GLOBAL}/H"),
        &part(&entries, &dofs, &(0..layout.contact_rows())),
    )?;
    if layout.equalities > 0 {
        matrix(
            file,
            &format!("{GLOBAL}/G"),
            &part(
                &entries,
                &dofs,
                &(layout.contact_rows()..layout.file_rows()),
            ),
        )?;
    }
    file.values(&format!("{GLOBAL}/vectors/f"), &system.momentum)?;
    split_vector(
        file,
        &format!("{GLOBAL}/vectors"),
        ["w", "b"],
        &system.bias,
        layout,
    )
}

fn answer(
    file: &mut Writer,
    group: &str,
    problem: &Problem,
    impulses: &[f64],
    layout: &Layout,
) -> Result<()> {
    split_vector(file, group, ["r", "l"], impulses, layout)?;
    file.values(
        &format!("{group}/u"),
        &layout.spread(&problem.velocities_at(impulses))[..layout.contact_rows()],
    )?;
    problem
        .body_velocities(impulses)
        .map_or(Ok(()), |velocities| {
            file.values(&format!("{group}/v"), &velocities)
        })
}

/// Writes a vector's contact rows under the first name, and its equality rows, if any, under the second.
fn split_vector(
    file: &mut Writer,
    group: &str,
    names: [&str; 2],
    values: &[f64],
    layout: &Layout,
) -> Result<()> {
    let spread = layout.spread(values);
    let (contacts, equalities) = spread.split_at(layout.contact_rows());
    file.values(&format!("{group}/{}", names[0]), contacts)?;
    if equalities.is_empty() {
        Ok(())
    } else {
        file.values(&format!("{group}/{}", names[1]), equalities)
    }
}

fn part(entries: &[Triplet], rows: &Range<usize>, columns: &Range<usize>) -> SparseMatrix {
    let inside = entries
        .iter()
        .filter(|(row, column, _)| rows.contains(row) && columns.contains(column));
    let shifted =
        inside.map(|&(row, column, value)| (row - rows.start, column - columns.start, value));
    SparseMatrix::assemble(rows.len(), columns.len(), shifted)
}

/// In compressed columns, the only storage that libfclib's merit function reads.
fn matrix(file: &mut Writer, group: &str, matrix: &SparseMatrix) -> Result<()> {
    let transposed = matrix.transposed();
    let (offsets, rows, values) = transposed.compressed_rows();
    for (name, value) in [
        ("m", matrix.rows()),
        ("n", matrix.columns()),
        ("nzmax", values.len()),
    ] {
        file.indices(&format!("{group}/{name}"), &[value])?;
    }
    file.values(&format!("{group}/nz"), &[-1_i32])?;
    file.indices(&format!("{group}/p"), offsets)?;
    file.indices(&format!("{group}/i"), rows)?;
    file.values(&format!("{group}/x"), values)
}
