//! `conebench info`.

use std::path::PathBuf;

use clap::Args;

use super::console::{Console, Exit};
use crate::common::Result;
use crate::common::words::{counted, rounded, scientific};
use crate::harness::Bench;
use crate::harness::Observer;
use crate::harness::diagnosis::Diagnosis;
use crate::harness::source::Source;
use crate::problems::spectrum::Spectrum;

#[derive(Args)]
pub(super) struct Info {
    /// Files, folders of files or datasets
    #[arg(value_name = "PROBLEM", required = true)]
    problems: Vec<PathBuf>,
    /// Print one JSON object, or a list of them for a folder or for several problems
    #[arg(long)]
    json: bool,
}

impl Info {
    pub fn run(self, _bench: &Bench, console: &Console) -> Result<Exit> {
        let single = matches!(&self.problems[..], [only] if !only.is_dir());
        let mut found = Vec::new();
        for source in Source::all(&self.problems, console)? {
            match source.load(console) {
                Ok(file) => found.push(Diagnosis::new(source.name(), &file)),
                Err(error) => console.skip(&error),
            }
        }
        match &found[..] {
            [] => {}
            [only] if self.json && single => console.print_json(only)?,
            _ if self.json => console.print_json(&found)?,
            _ => {
                for (index, diagnosis) in found.iter().enumerate() {
                    console.print(if index == 0 { "" } else { "\n" })?;
                    console.print_facts(&facts(diagnosis))?;
                }
            }
        }
        Ok(Exit::Done)
    }
}

fn facts(found: &Diagnosis) -> Vec<(&'static str, String)> {
    let kinds = [
        (found.contacts - found.planar_contacts, "3D contact"),
        (found.planar_contacts, "2D contact"),
        (found.unilateral_rows, "unilateral row"),
        (found.bilateral_rows, "bilateral row"),
    ];
    let kinds: Vec<String> = kinds
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|&(count, kind)| counted(count, kind))
        .collect();
    let form = match (found.degrees_of_freedom, found.rigid_bodies) {
        (None, _) => "assembled".to_owned(),
        (Some(dofs), None) => format!("matrix-free, {dofs} degrees of freedom; sweeps assemble N"),
        (Some(dofs), Some(bodies)) => {
            format!(
                "matrix-free, {dofs} degrees of freedom; rigid bodies: {bodies}, sphere contacts: {}",
                found.sphere_contacts
            )
        }
    };
    let range = |[low, high]: [f64; 2]| {
        if low == high {
            format!("{low:?}")
        } else {
            format!("{low:?} to {high:?}")
        }
    };
    let mass = match (found.definite_mass, found.triangular_mass) {
        (None, _) => String::new(),
        (Some(definite), triangular) => format!(
            "{}{}",
            if definite {
                "positive definite"
            } else {
                "not positive definite, so the problem is not physical"
            },
            if triangular {
                "; the file holds one triangle, which was mirrored"
            } else {
                ""
            }
        ),
    };
    let advice = found.solvers.iter().map(|advice| {
        (
            if advice.suits { "suits" } else { "less suited" },
            format!("{}: {}", advice.solver, advice.reason),
        )
    });
    let mut advice: Vec<_> = advice.collect();
    advice.sort_by_key(|(heading, _)| *heading != "suits");
    let structure = vec![
        ("problem", found.problem.clone()),
        ("title", found.title.clone()),
        ("description", found.description.clone()),
        ("hash", found.problem_hash.clone()),
        ("rows", found.rows.to_string()),
        ("blocks", kinds.join(", ")),
        ("form", form),
        ("friction", found.friction.map(range).unwrap_or_default()),
        (
            "islands",
            format!(
                "{}; the largest has {}",
                found.islands,
                counted(found.largest_island_rows, "row")
            ),
        ),
        ("asymmetry", scientific(found.asymmetry)),
        ("mass matrix", mass),
        ("‖r‖", scientific(found.free_velocity_norm)),
        (
            "stored solution",
            found
                .stored_solution_residual
                .map(|residual| format!("residual {}", scientific(residual)))
                .unwrap_or_default(),
        ),
        (
            "stored guesses",
            if found.stored_guesses == 0 {
                String::new()
            } else {
                found.stored_guesses.to_string()
            },
        ),
    ];
    [
        structure,
        found
            .spectrum
            .as_ref()
            .map_or(Vec::new(), |spectrum| conditioning(spectrum, found.rows)),
        advice,
    ]
    .concat()
}

fn conditioning(spectrum: &Spectrum, rows: usize) -> Vec<(&'static str, String)> {
    let (about, at_least) = if spectrum.estimated {
        ("about ", "at least ")
    } else {
        ("", "")
    };
    let sign = if spectrum.indefinite {
        "; N is indefinite"
    } else {
        ""
    };
    vec![
        (
            "eigenvalues",
            format!(
                "{about}{} to {}, of the scaled N{sign}",
                rounded(spectrum.smallest),
                rounded(spectrum.largest)
            ),
        ),
        (
            "redundancy",
            format!(
                "{about}{} of {rows} eigenvalues are zero, to within {:.0e} of the largest",
                spectrum.redundant_rows, spectrum.resolution
            ),
        ),
        (
            "condition",
            format!("{at_least}{}, without those", rounded(spectrum.condition)),
        ),
    ]
}
