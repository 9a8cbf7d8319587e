//! `conebench info`.

use std::path::PathBuf;

use clap::Args;

use super::{Console, Exit};
use crate::harness::Observer;
use crate::harness::diagnosis::Diagnosis;
use crate::harness::source::Source;
use crate::harness::words::{counted, scientific};
use crate::problems::Result;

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
    pub fn run(self, console: &Console) -> Result<Exit> {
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
    let kinds: Vec<String> =
        kinds.iter().filter(|(count, _)| *count > 0).map(|&(count, kind)| counted(count, kind)).collect();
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
    let range = |[low, high]: [f64; 2]| if low == high { format!("{low:?}") } else { format!("{low:?} to {high:?}") };
    vec![
        ("problem", found.problem.clone()),
        ("title", found.title.clone()),
        ("description", found.description.clone()),
        ("hash", found.problem_hash.clone()),
        ("rows", found.rows.to_string()),
        ("blocks", kinds.join(", ")),
        ("form", form),
        ("friction", found.friction.map(range).unwrap_or_default()),
        ("islands", found.islands.to_string()),
        ("asymmetry", scientific(found.asymmetry)),
        ("‖r‖", scientific(found.free_velocity_norm)),
        (
            "stored solution",
            found
                .stored_solution_residual
                .map(|residual| format!("residual {}", scientific(residual)))
                .unwrap_or_default(),
        ),
        ("stored guesses", if found.stored_guesses == 0 { String::new() } else { found.stored_guesses.to_string() }),
    ]
}
