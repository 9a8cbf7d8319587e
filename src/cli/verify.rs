//! `conebench verify`.

use std::path::{Path, PathBuf};

use clap::Args;
use serde::Serialize;

use super::console::{Console, Exit};
use super::flags::{JudgeFlags, ModelFlags};
use crate::common::Result;
use crate::common::words::scientific;
use crate::harness::Bench;
use crate::harness::Observer;
use crate::harness::source::Source;
use crate::problems::{
    Assessment, FrictionModel, Judge, MEASURE_VERSION, Measure, ModelFields, Problem, Solution,
};
use crate::solvers::{Settings, Status};

#[derive(Args)]
#[command(
    after_help = "The model defaults to the one saved with the answer, else to the Coulomb cone."
)]
pub(super) struct Verify {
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

#[derive(Serialize)]
struct Verdict {
    status: Status,
    /// Why it is not solved.
    reason: Option<String>,
    #[serde(flatten)]
    model: FrictionModel,
    #[serde(flatten)]
    assessment: Assessment,
    measure: Measure,
    measure_version: u32,
    notes: Vec<String>,
    tolerance: f64,
    contacts: usize,
}

impl Verify {
    pub fn run(self, _bench: &Bench, console: &Console) -> Result<Exit> {
        let Settings {
            tolerance, measure, ..
        } = self.judge.over(Settings::default())?;
        let problem = Source::one(&self.problem)?.load(console)?.problem;
        measure.check(&problem)?;
        let solution = fitted(
            Solution::read(&self.solution)?,
            &self.solution,
            &problem,
            console,
        )?;
        let model =
            ModelFields::from(self.model).over(solution.model.unwrap_or(FrictionModel::COULOMB))?;
        self.model.check_used([model])?;
        let judge = Judge::new(&problem, model, measure);
        let assessment = judge.assess(&solution.impulses)?;
        let status = if assessment.residual <= tolerance {
            Status::Solved
        } else {
            Status::Inaccurate
        };
        let obstacle = judge.examine(&solution.impulses)?.obstacle(tolerance);
        let reason = obstacle
            .or((status != Status::Solved)
                .then(|| "the residual is above the tolerance".to_owned()));
        let notes: Vec<String> = measure.caveat(&problem, model).into_iter().collect();
        if self.json {
            console.print_json(&Verdict {
                status,
                reason,
                model,
                assessment,
                measure,
                measure_version: MEASURE_VERSION,
                notes,
                tolerance,
                contacts: problem.contacts(),
            })?;
        } else {
            let mut facts = vec![
                ("model", model.to_string()),
                (
                    "status",
                    format!("{status}, at a tolerance of {tolerance:e}"),
                ),
                ("reason", reason.unwrap_or_default()),
            ];
            facts.extend(assessment_facts(&assessment, measure));
            facts.extend(notes.into_iter().map(|note| ("note", note)));
            console.print_facts(&facts)?;
        }
        Ok(Exit::done_if(status == Status::Solved))
    }
}

/// The impulses that were read from `path`, in this problem's row order.
pub(super) fn fitted(
    mut solution: Solution,
    path: &Path,
    problem: &Problem,
    console: &Console,
) -> Result<Solution> {
    if let Some(warning) = solution
        .fit_to(problem)
        .map_err(|error| error.in_file(path))?
    {
        console.warn(&format!("{}: {warning}", path.display()));
    }
    Ok(solution)
}

pub(super) fn assessment_facts(
    found: &Assessment,
    measure: Measure,
) -> Vec<(&'static str, String)> {
    let parts = format!(
        "natural {}, cross-check {}",
        scientific(found.natural),
        scientific(found.cross_check)
    );
    vec![
        ("residual", format!("{:.6e} ({measure})", found.residual)),
        (
            "its parts",
            if found.cross_check.is_nan() {
                String::new()
            } else {
                parts
            },
        ),
        ("objective", format!("{:.12e}", found.objective)),
        ("approach speed", scientific(found.approach_speed)),
        ("cone violation", scientific(found.cone_violation)),
        ("joint violation", scientific(found.joint_violation)),
        (
            "contacts",
            format!(
                "{} open, {} sticking, {} sliding",
                found.open, found.sticking, found.sliding
            ),
        ),
    ]
}
