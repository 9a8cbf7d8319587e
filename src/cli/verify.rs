//! `conebench verify`.

use std::path::PathBuf;

use clap::Args;

use super::console::{Console, Exit, Facts};
use super::flags::{JudgeFlags, ModelFlags};
use crate::commands::verify::{Verification, Verify};
use crate::common::Result;
use crate::common::words::scientific;
use crate::harness::Bench;
use crate::problems::{Assessment, Measure};
use crate::solvers::Status;

#[derive(Args)]
#[command(
    after_help = "The model defaults to the one saved with the answer, else to the problem's \
                  own law, else to the Coulomb cone."
)]
pub(super) struct VerifyArgs {
    /// A file or a dataset
    problem: PathBuf,
    /// JSON with "impulses", plain numbers, or an FCLIB file with a solution
    solution: PathBuf,
    /// Print the verdict as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    judge: JudgeFlags,
    #[command(flatten)]
    model: ModelFlags,
}

impl VerifyArgs {
    pub fn run(self, bench: &Bench, console: &Console) -> Result<Exit> {
        let verify = Verify {
            tolerance: self.judge.tol,
            measure: self.judge.measure,
            model: self.model.into(),
            ..Verify::new(self.problem, self.solution)
        };
        let verification = verify.run(bench)?;
        if self.json {
            console.print_json(&verification)?;
        } else {
            console.print_facts(&facts(&verification))?;
        }
        Ok(Exit::done_if(verification.status == Status::Solved))
    }
}

fn facts(found: &Verification) -> Facts {
    let status = format!("{}, at a tolerance of {:e}", found.status, found.tolerance);
    let mut facts = vec![
        ("model", found.model.to_string()),
        ("status", status),
        ("reason", found.reason.clone().unwrap_or_default()),
    ];
    facts.extend(assessment_facts(&found.assessment, found.measure));
    for note in &found.notes {
        facts.push(("note", note.clone()));
    }
    facts
}

/// The lines that `solve` and `verify` share.
pub(super) fn assessment_facts(found: &Assessment, measure: Measure) -> Facts {
    let mut facts = vec![("residual", format!("{:.6e} ({measure})", found.residual))];
    if !found.cross_check.is_nan() {
        let natural = scientific(found.natural);
        let cross_check = scientific(found.cross_check);
        facts.push((
            "its parts",
            format!("natural {natural}, cross-check {cross_check}"),
        ));
    }
    let contacts = format!(
        "{} open, {} sticking, {} sliding",
        found.open, found.sticking, found.sliding
    );
    facts.extend([
        ("objective", format!("{:.12e}", found.objective)),
        ("approach speed", scientific(found.approach_speed)),
        ("cone violation", scientific(found.cone_violation)),
        ("joint violation", scientific(found.joint_violation)),
        ("contacts", contacts),
    ]);
    facts
}
