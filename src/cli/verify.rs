//! `conebench verify`.

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use super::flags::{JudgeFlags, ModelFlags};
use super::{Console, Exit};
use crate::harness::source::Source;
use crate::harness::words::scientific;
use crate::problems::{Assessment, FrictionModel, Judge, Measure, ModelFields, Result, Solution};
use crate::solvers::{Settings, Status};

#[derive(Args)]
#[command(after_help = "The model defaults to the one saved with the answer, else to the Coulomb cone.")]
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
    #[serde(flatten)]
    model: FrictionModel,
    #[serde(flatten)]
    assessment: Assessment,
    measure: Measure,
    tolerance: f64,
    contacts: usize,
}

impl Verify {
    pub fn run(self, console: &Console) -> Result<Exit> {
        let Settings { tolerance, measure, .. } = self.judge.over(Settings::default())?;
        let problem = Source::one(&self.problem)?.load(console)?.problem;
        let solution = Solution::read(&self.solution)?;
        let model = ModelFields::from(self.model).over(solution.model.unwrap_or(FrictionModel::COULOMB))?;
        self.model.check_used([model])?;
        let assessment = Judge::new(&problem, model, measure)
            .assess(&solution.impulses)
            .map_err(|error| error.in_file(&self.solution))?;
        let status = if assessment.residual <= tolerance { Status::Solved } else { Status::Inaccurate };
        if self.json {
            console.print_json(&Verdict {
                status,
                model,
                assessment,
                measure,
                tolerance,
                contacts: problem.contacts(),
            })?;
        } else {
            let head = [("model", model.to_string()), ("status", format!("{status}, at a tolerance of {tolerance:e}"))];
            console.print_facts(&[&head[..], &assessment_facts(&assessment, measure)].concat())?;
        }
        Ok(Exit::done_if(status == Status::Solved))
    }
}

pub(super) fn assessment_facts(found: &Assessment, measure: Measure) -> Vec<(&'static str, String)> {
    vec![
        ("residual", format!("{:.6e} ({measure})", found.residual)),
        ("objective", format!("{:.12e}", found.objective)),
        ("approach speed", scientific(found.approach_speed)),
        ("cone violation", scientific(found.cone_violation)),
        ("joint violation", scientific(found.joint_violation)),
        ("contacts", format!("{} open, {} sticking, {} sliding", found.open, found.sticking, found.sliding)),
    ]
}
