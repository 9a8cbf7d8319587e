//! What an HDF5 file holds beside its problem: texts, the law, a solution and guesses.

use super::file_rows::FileRows;
use super::names::{IMPULSES, LAW_PATH, MODEL_PATH, SplitVector};
use crate::common::{Result, ensure, invalid};
use crate::problems::formats::hdf5::{Hdf5Reader, Hdf5Writer};
use crate::problems::{Problem, ProblemFile, Solution};

/// Adds them to the problem that was read from the group `root`.
pub(super) fn read_annex(
    file: &Hdf5Reader,
    root: &str,
    rows: &FileRows,
    result: &mut ProblemFile,
) -> Result<()> {
    result.title = file.text(&format!("{root}/info/title"));
    result.description = file.text(&format!("{root}/info/description"));
    result.math_info = file.text(&format!("{root}/info/math_info"));
    if file.has(LAW_PATH) {
        let law = file.text(LAW_PATH).parse();
        result.law = Some(law.map_err(|error| invalid!("/{LAW_PATH}: {error}"))?);
    }
    read_answers(file, rows, result);
    Ok(())
}

/// The solution and the guesses. The problem is good without them, so a fault only warns.
fn read_answers(file: &Hdf5Reader, rows: &FileRows, result: &mut ProblemFile) {
    if file.has("solution") {
        match read_impulses(file, rows, "solution") {
            Ok(impulses) => {
                let model = serde_json::from_str(&file.text(MODEL_PATH)).ok();
                result.solution = Some(Solution::new(impulses, model));
            }
            Err(error) => result.warn(format!("/solution was skipped: {error}")),
        }
    }
    for number in 1.. {
        let group = format!("guesses/{number}");
        if !file.has(&group) {
            break;
        }
        match read_impulses(file, rows, &group) {
            Ok(impulses) => result.guesses.push(impulses),
            Err(error) => result.warn(format!("/{group} was skipped: {error}")),
        }
    }
}

/// The impulses of a solution's or a guess's group, in the problem's row order.
fn read_impulses(file: &Hdf5Reader, rows: &FileRows, group: &str) -> Result<Vec<f64>> {
    let mut values = file.reals(&format!("{group}/{}", IMPULSES.contacts))?;
    if rows.equalities > 0 {
        values.extend(file.reals(&format!("{group}/{}", IMPULSES.equalities))?);
    }
    ensure!(
        values.len() == rows.count(),
        "it has {} impulses for {} rows",
        values.len(),
        rows.count()
    );
    Ok(rows.collect(&values))
}

/// Writes them beside the problem in the group `root`.
pub(super) fn write_annex(
    file: &mut Hdf5Writer,
    root: &str,
    rows: &FileRows,
    source: &ProblemFile,
) -> Result<()> {
    file.text(&format!("{root}/info/title"), &source.title)?;
    file.text(&format!("{root}/info/description"), &source.description)?;
    file.text(&format!("{root}/info/math_info"), &source.math_info)?;
    if let Some(law) = source.law {
        file.text(LAW_PATH, &law.to_string())?;
    }
    if let Some(solution) = &source.solution {
        write_answer(file, "solution", rows, &source.problem, &solution.impulses)?;
        if let Some(model) = solution.model {
            let json = serde_json::to_string(&model).map_err(|error| invalid!("{error}"))?;
            file.text(MODEL_PATH, &json)?;
        }
    }
    if !source.guesses.is_empty() {
        file.indices("guesses/number_of_guesses", &[source.guesses.len()])?;
    }
    for (number, guess) in (1..).zip(&source.guesses) {
        write_answer(
            file,
            &format!("guesses/{number}"),
            rows,
            &source.problem,
            guess,
        )?;
    }
    Ok(())
}

/// The impulses, with the contacts' velocities u and, if there are bodies, their velocities v.
fn write_answer(
    file: &mut Hdf5Writer,
    group: &str,
    rows: &FileRows,
    problem: &Problem,
    impulses: &[f64],
) -> Result<()> {
    write_split(file, group, &IMPULSES, rows, impulses)?;
    let velocities = rows.spread(&problem.velocities_at(impulses));
    file.values(&format!("{group}/u"), &velocities[rows.contact_range()])?;
    if let Some(of_bodies) = problem.body_velocities(impulses) {
        file.values(&format!("{group}/v"), &of_bodies)?;
    }
    Ok(())
}

/// A vector with a value for each of the problem's rows.
pub(super) fn write_split(
    file: &mut Hdf5Writer,
    group: &str,
    names: &SplitVector,
    rows: &FileRows,
    values: &[f64],
) -> Result<()> {
    let spread = rows.spread(values);
    let (contacts, equalities) = spread.split_at(rows.contact_rows);
    file.values(&format!("{group}/{}", names.contacts), contacts)?;
    if !equalities.is_empty() {
        file.values(&format!("{group}/{}", names.equalities), equalities)?;
    }
    Ok(())
}
