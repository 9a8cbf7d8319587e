//! Turns a solver's ray into a direction that the judge can confirm.

use std::sync::Arc;

use super::admm::{AdmmOptions, AdmmSolve};
use super::linear::ScaledProblem;
use super::{Solve, Status, Stop, Task};
use crate::problems::slices::max_abs;
use crate::problems::{BlockList, Judge, Law, Measure, Problem, RayProof};

/// A solver leaves a direction with about ten right digits, and the judge needs fourteen. This many
/// steps of ADMM, which cost about as much as the solve did, find them if they exist.
const MOST_REFINEMENT_STEPS: u32 = 300;
/// A block whose part of a direction is below this share of the largest holds only the solver's
/// error. Such blocks are set to zero, since they would leave every later iterate on a kink.
const NEGLIGIBLE_SHARE: f64 = 1e-7;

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
            && let Some(direction) = certificate_near(task, &judge, &direction)
        {
            return Self {
                direction,
                proof: RayProof::NoSolution,
            };
        }
        Self { direction, proof }
    }
}

/// The stop that a claim of a ray has earned. Any other stop is returned as it is.
pub(super) fn check_claim(mut stop: Stop, task: &Task<'_>) -> Stop {
    if stop.status != Status::Ray {
        return stop;
    }
    let direction = stop.direction.take();
    let proof = direction.map(|direction| Ray::refined(task, direction).proof);
    let finding = match proof {
        Some(RayProof::NoSolution) => {
            "the judge confirms that no solution exists, to within the rounding of N"
        }
        Some(RayProof::Unbounded) => {
            "the judge confirms that the objective is unbounded; a solution may still exist"
        }
        Some(RayProof::Nothing) => "the judge finds that this direction proves nothing",
        None => "the solver gave no direction that the judge could check",
    };
    if matches!(proof, None | Some(RayProof::Nothing)) {
        stop.status = Status::Inaccurate;
    }
    stop.reason = format!("{}; {finding}", stop.reason);
    stop
}

/// A direction near this one that rules out every solution.
///
/// Such directions solve the problem with r = 0. ADMM, which is a proximal method, finds a solution
/// near its start however degenerate that is.
fn certificate_near(task: &Task<'_>, judge: &Judge<'_>, direction: &[f64]) -> Option<Vec<f64>> {
    let problem = task.problem;
    if direction.len() != problem.rows() || !direction.iter().all(|value| value.is_finite()) {
        return None;
    }
    let blocks = significant_blocks(problem, direction);
    let rows: Vec<usize> = blocks
        .iter()
        .flat_map(|&block| problem.block_rows(block))
        .collect();
    let homogeneous = homogeneous_problem(task, &blocks, &rows)?;
    let homogeneous_task = Task {
        problem: &homogeneous,
        ..*task
    };
    let scaled = ScaledProblem::new(&homogeneous_task).ok()?;

    let mut on_rows: Vec<f64> = rows.iter().map(|&row| direction[row]).collect();
    let mut admm = AdmmSolve::new(Arc::new(scaled), Some(&on_rows), AdmmOptions::DEFAULT).ok()?;
    let mut refined = vec![0.0; problem.rows()];
    for _ in 0..MOST_REFINEMENT_STEPS {
        if task.settings.cancellation.is_cancelled() {
            break;
        }
        admm.advance(1);
        admm.copy_impulses(&mut on_rows);
        for (&row, &value) in rows.iter().zip(&on_rows) {
            refined[row] = value;
        }
        if judge.ray_proof(&refined) == RayProof::NoSolution {
            return Some(refined);
        }
    }
    None
}

/// The blocks whose part of the direction, weighted by √m_i, is not negligible.
fn significant_blocks(problem: &Problem, direction: &[f64]) -> Vec<usize> {
    let sizes: Vec<f64> = problem
        .block_parts()
        .map(|part| part.scale.sqrt() * max_abs(&direction[part.rows]))
        .collect();
    let largest = sizes.iter().copied().fold(0.0, f64::max);
    (0..sizes.len())
        .filter(|&block| sizes[block] > NEGLIGIBLE_SHARE * largest)
        .collect()
}

/// The problem of these blocks, which have these rows, with r = 0 and each bound moved to zero;
/// `None` if there are no blocks. Under Coulomb's law it has no friction, since a proof may use
/// none.
fn homogeneous_problem(task: &Task<'_>, blocks: &[usize], rows: &[usize]) -> Option<Problem> {
    if blocks.is_empty() {
        return None;
    }
    let problem = task.problem;
    let mut kept = BlockList::new();
    for &index in blocks {
        let block = problem.blocks()[index];
        if let Some(bounds) = problem.bounds(index) {
            let cone = bounds.recession_cone();
            kept.push_bounded(cone.lower, cone.upper);
        } else if block.is_contact() && task.model.law() == Law::Coulomb {
            kept.push_contact(&[vec![0.0; block.rows() - 1]]);
        } else {
            kept.push_copy(problem.block_list(), index);
        }
    }
    let delassus = problem.delassus().principal(rows);
    Problem::assembled_from(kept, delassus, vec![0.0; rows.len()]).ok()
}
