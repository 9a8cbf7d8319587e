//! `conebench info`.

use std::path::PathBuf;

use clap::Args;

use super::console::{Console, Exit, Facts};
use crate::commands::info::{Diagnosis, Info, Spectrum};
use crate::common::Result;
use crate::common::words::{counted, rounded, scientific};
use crate::harness::Bench;

#[derive(Args)]
pub(super) struct InfoArgs {
    /// Files, folders of files or datasets
    #[arg(value_name = "PROBLEM", required = true)]
    problems: Vec<PathBuf>,
    /// Print one JSON object, or a list of them for a folder or for several problems
    #[arg(long)]
    json: bool,
}

impl InfoArgs {
    pub fn run(self, bench: &Bench, console: &Console) -> Result<Exit> {
        let found = Info::new(self.problems).run(bench)?;
        if found.problems.is_empty() {
            // No problem could be read, and the console has said why.
            return Ok(Exit::BadInput);
        }
        if self.json {
            console.print_json(&found)?;
            return Ok(Exit::Done);
        }
        for (index, diagnosis) in found.problems.iter().enumerate() {
            if index > 0 {
                console.print("\n")?;
            }
            let mut facts = structure(diagnosis);
            if let Some(spectrum) = &diagnosis.spectrum {
                facts.extend(conditioning(spectrum, diagnosis.rows));
            }
            facts.extend(advice(diagnosis));
            console.print_facts(&facts)?;
        }
        Ok(Exit::Done)
    }
}

fn structure(found: &Diagnosis) -> Facts {
    let largest_island = counted(found.largest_island_rows, "row");
    let islands = format!("{}; the largest has {largest_island}", found.islands);
    let stored_solution = match found.stored_solution_residual {
        Some(residual) => format!("residual {}", scientific(residual)),
        None => String::new(),
    };
    let stored_guesses = match found.stored_guesses {
        0 => String::new(),
        count => count.to_string(),
    };
    vec![
        ("problem", found.problem.clone()),
        ("title", found.title.clone()),
        ("description", found.description.clone()),
        ("hash", found.problem_hash.clone()),
        ("rows", found.rows.to_string()),
        ("blocks", blocks(found)),
        ("form", form(found)),
        (
            "law",
            found.law.map(|law| law.to_string()).unwrap_or_default(),
        ),
        ("friction", friction(found)),
        ("compliance", compliance(found)),
        ("islands", islands),
        ("asymmetry", scientific(found.asymmetry)),
        ("mass matrix", mass_matrix(found)),
        ("‖r‖", scientific(found.free_velocity_norm)),
        ("stored solution", stored_solution),
        ("stored guesses", stored_guesses),
    ]
}

fn blocks(found: &Diagnosis) -> String {
    let plain_contacts = found.contacts - found.set_contacts;
    let mut kinds = Vec::new();
    for (count, kind) in [
        (plain_contacts - found.planar_contacts, "3D contact"),
        (found.planar_contacts, "2D contact"),
        (found.set_contacts, "friction-set contact"),
        (found.bounded_rows, "bounded row"),
        (found.unilateral_rows, "unilateral row"),
        (found.bilateral_rows, "bilateral row"),
    ] {
        if count > 0 {
            kinds.push(counted(count, kind));
        }
    }
    kinds.join(", ")
}

fn form(found: &Diagnosis) -> String {
    let Some(degrees) = found.degrees_of_freedom else {
        return found.form.to_string();
    };
    let spheres = found.sphere_contacts;
    let sweeps = match found.rigid_bodies {
        Some(bodies) => format!("rigid bodies: {bodies}, sphere contacts: {spheres}"),
        None => "sweeps assemble N".to_owned(),
    };
    format!("{}, {degrees} degrees of freedom; {sweeps}", found.form)
}

fn friction(found: &Diagnosis) -> String {
    match found.friction {
        None => String::new(),
        Some(range) if range.smallest == range.largest => format!("{:?}", range.smallest),
        Some(range) => format!("{:?} to {:?}", range.smallest, range.largest),
    }
}

fn compliance(found: &Diagnosis) -> String {
    let Some(range) = found.compliance else {
        return String::new();
    };
    let rows = format!("on {} of {}", range.rows, counted(found.rows, "row"));
    if range.smallest == range.largest {
        return format!("{} {rows}", rounded(range.smallest));
    }
    format!(
        "{} to {} {rows}",
        rounded(range.smallest),
        rounded(range.largest)
    )
}

fn mass_matrix(found: &Diagnosis) -> String {
    let definiteness = match found.definite_mass {
        None => return String::new(),
        Some(true) => "positive definite",
        Some(false) => "not positive definite, so the problem is not physical",
    };
    if found.triangular_mass {
        format!("{definiteness}; the file holds one triangle, which was mirrored")
    } else {
        definiteness.to_owned()
    }
}

fn conditioning(spectrum: &Spectrum, rows: usize) -> Facts {
    let about = if spectrum.estimated { "about " } else { "" };
    let at_least = if spectrum.estimated { "at least " } else { "" };
    let smallest = rounded(spectrum.smallest);
    let largest = rounded(spectrum.largest);
    let mut eigenvalues = format!("{about}{smallest} to {largest}, of the scaled N");
    if spectrum.indefinite {
        eigenvalues += "; N is indefinite";
    }
    let redundancy = format!(
        "{about}{} of {rows} eigenvalues are zero, to within {:.0e} of the largest",
        spectrum.redundant_rows, spectrum.resolution
    );
    let condition = format!("{at_least}{}, without those", rounded(spectrum.condition));
    vec![
        ("eigenvalues", eigenvalues),
        ("redundancy", redundancy),
        ("condition", condition),
    ]
}

/// The solvers that suit the problem, and then the others.
fn advice(found: &Diagnosis) -> Facts {
    let mut suited = Vec::new();
    let mut less_suited = Vec::new();
    for entry in &found.solvers {
        let text = format!("{}: {}", entry.solver, entry.advice.reason);
        if entry.advice.suits {
            suited.push(("suits", text));
        } else {
            less_suited.push(("less suited", text));
        }
    }
    [suited, less_suited].concat()
}
