//! Turns a solver's ray into a direction that the judge can confirm.

use std::rc::Rc;

use super::admm::{Admm, Splitting};
use super::linear::Scaled;
use super::newtonian::Iterate;
use super::{Status, Stop, Task};
use crate::problems::real::max_abs;
use crate::problems::{Block, Judge, Law, Measure, Problem, RayProof};

/// A solver leaves a direction with about ten right digits, and the judge needs fourteen. These many steps
/// of ADMM, which cost about as much as the solve did, find them if they exist.
const MOST_STEPS: u32 = 300;
/// A block whose part of a direction is below this share of the largest holds only the solver's error. Such
/// blocks are set to zero, since they would leave every later iterate on a kink.
const NEGLIGIBLE: f64 = 1e-7;
/// Ordinary piles have mγ up to some thousand times Nγ. An interior point on a ray ends near 10¹⁵.
const RUNAWAY: f64 = 1e10;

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
            return Self {
                direction,
                proof: RayProof::NoSolution,
            };
        }
        Self { direction, proof }
    }
}

/// Whether these impulses are so much larger than the velocities that they cause that they may lie on a ray.
pub(super) fn has_run_away(problem: &Problem, impulses: &[f64]) -> bool {
    let caused = max_abs(&problem.response(impulses));
    let mut blocks = problem.block_scales().iter().enumerate();
    blocks.any(|(block, scale)| {
        scale * max_abs(&impulses[problem.block_rows(block)]) > RUNAWAY * caused
    })
}

/// A direction near this one that rules out every solution. Such directions solve the problem with r = 0,
/// and ADMM, which is a proximal method, finds a solution near its start however degenerate that is.
fn proof_near(task: &Task<'_>, judge: &Judge<'_>, direction: &[f64]) -> Option<Vec<f64>> {
    if direction.len() != task.problem.rows() || !direction.iter().all(|value| value.is_finite()) {
        return None;
    }
    let problem = task.problem;
    let size = |block: usize| {
        problem.block_scales()[block].sqrt() * max_abs(&direction[problem.block_rows(block)])
    };
    let largest = (0..problem.blocks().len()).map(size).fold(0.0, f64::max);
    let loaded: Vec<usize> = (0..problem.blocks().len())
        .filter(|&block| size(block) > NEGLIGIBLE * largest)
        .collect();
    let rows: Vec<usize> = loaded
        .iter()
        .flat_map(|&block| problem.block_rows(block))
        .collect();
    let unloaded = unloaded(task, &loaded, &rows)?;
    let scaled = Scaled::new(&Task {
        problem: &unloaded,
        ..*task
    })
    .ok()?;
    let mut part: Vec<f64> = rows.iter().map(|&row| direction[row]).collect();
    let mut admm = Splitting::new(Rc::new(scaled), Some(&part), Admm::DEFAULT);
    let mut refined = vec![0.0; problem.rows()];
    for _ in 0..MOST_STEPS {
        admm.step();
        admm.copy_impulses(&mut part);
        for (&row, &value) in rows.iter().zip(&part) {
            refined[row] = value;
        }
        if judge.ray_proof(&refined) == RayProof::NoSolution {
            return Some(refined);
        }
    }
    None
}

/// The problem of these blocks, which have these rows, with r = 0; `None` if there are none. Under Coulomb's law
/// it has no friction, since a proof may use none.
fn unloaded(task: &Task<'_>, kept: &[usize], rows: &[usize]) -> Option<Problem> {
    if kept.is_empty() {
        return None;
    }
    let mut blocks: Vec<Block> = kept
        .iter()
        .map(|&block| task.problem.blocks()[block])
        .collect();
    if task.model.law() == Law::Coulomb {
        for block in &mut blocks {
            if let Block::Contact(mu) | Block::PlanarContact(mu) = block {
                *mu = 0.0;
            }
        }
    }
    Problem::assembled(
        blocks,
        task.problem.delassus().principal(rows),
        vec![0.0; rows.len()],
    )
    .ok()
}

/// The stop that a claim of a ray has earned. Any other stop is returned as it is.
pub(super) fn checked(mut stop: Stop, task: &Task<'_>) -> Stop {
    if stop.status != Status::Ray {
        return stop;
    }
    let proof = stop
        .direction
        .take()
        .map(|direction| Ray::refined(task, direction).proof);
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
    if proof.is_none_or(|proof| proof == RayProof::Nothing) {
        stop.status = Status::Inaccurate;
    }
    stop.reason = format!("{}; {finding}", stop.reason);
    stop
}
