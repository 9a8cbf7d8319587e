//! Turns a solver's ray into a direction that the judge can confirm.

use std::rc::Rc;

use super::linear::Scaled;
use super::newton::Proximal;
use super::newtonian::Iterate;
use super::progress::ProgressWatch;
use super::{Status, Stop, Task};
use crate::problems::{Block, Judge, Law, Measure, Problem, RayProof};

/// A solver leaves a direction with about ten right digits, and the judge needs fourteen. Newton's method
/// finds them in a few steps if they exist.
const MOST_STEPS: u32 = 40;
/// Small, so that a step removes nearly all of the direction that N does not annul.
const FIRST_SIGMA: f64 = 1e-4;

/// A direction in which the impulses may grow for ever, with what the judge finds that it proves.
pub(super) struct Ray {
    pub direction: Vec<f64>,
    pub proof: RayProof,
}

impl Ray {
    /// The given direction, or a more accurate one nearby that proves more.
    pub fn refined(task: &Task<'_>, direction: Vec<f64>) -> Self {
        let judge = Judge::new(task.problem, task.model, Measure::Scaled);
        let proof = judge.ray_proof(&direction);
        if proof != RayProof::NoSolution
            && let Some(direction) = proof_near(task, &judge, &direction)
        {
            return Self { direction, proof: RayProof::NoSolution };
        }
        Self { direction, proof }
    }
}

/// A direction near this one that rules out every solution. Such directions solve the problem with r = 0,
/// and the proximal method finds a solution near its start.
fn proof_near(task: &Task<'_>, judge: &Judge<'_>, direction: &[f64]) -> Option<Vec<f64>> {
    if direction.len() != task.problem.rows() || !direction.iter().all(|value| value.is_finite()) {
        return None;
    }
    let unloaded = unloaded(task)?;
    let scaled = Scaled::new(&Task { problem: &unloaded, ..*task }).ok()?;
    let mut newton = Proximal::new(Rc::new(scaled), Some(direction), FIRST_SIGMA, ProgressWatch::of_stage(MOST_STEPS));
    let mut refined = direction.to_vec();
    for _ in 0..MOST_STEPS {
        let stop = newton.step();
        newton.copy_impulses(&mut refined);
        if judge.ray_proof(&refined) == RayProof::NoSolution {
            return Some(refined);
        }
        if stop.is_some() {
            break;
        }
    }
    None
}

/// The problem with r = 0. Under Coulomb's law it has no friction, since a proof may use none.
fn unloaded(task: &Task<'_>) -> Option<Problem> {
    let problem = task.problem;
    let mut blocks = problem.blocks().to_vec();
    if task.model.law() == Law::Coulomb {
        for block in &mut blocks {
            if let Block::Contact(mu) | Block::PlanarContact(mu) = block {
                *mu = 0.0;
            }
        }
    }
    Problem::assembled(blocks, problem.delassus().into_owned(), vec![0.0; problem.rows()]).ok()
}

/// The stop that a claim of a ray has earned. Any other stop is returned as it is.
pub(super) fn checked(mut stop: Stop, task: &Task<'_>) -> Stop {
    if stop.status != Status::Ray {
        return stop;
    }
    let proof = stop.direction.take().map(|direction| Ray::refined(task, direction).proof);
    let finding = match proof {
        Some(RayProof::NoSolution) => "the judge confirms that no solution exists, to within the rounding of N",
        Some(RayProof::Unbounded) => "the judge confirms that the objective is unbounded; a solution may still exist",
        Some(RayProof::Nothing) => "the judge finds that this direction proves nothing",
        None => "the solver gave no direction that the judge could check",
    };
    if proof.is_none_or(|proof| proof == RayProof::Nothing) {
        stop.status = Status::Inaccurate;
    }
    stop.reason = format!("{}; {finding}", stop.reason);
    stop
}
