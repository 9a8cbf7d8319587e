//! An answer block by block, the worst first.

use std::cmp::Reverse;
use std::path::PathBuf;

use serde::Serialize;

use crate::problems::slices::{difference, norm};
use crate::problems::{BlockState, FrictionModel, Judge, Measure, Problem};
use crate::solvers::Status;

/// The blocks that hold the error are the fewest that have this share of ‖F‖².
pub(super) const HELD_SHARE: f64 = 0.9;

/// A block keeps switching if its state changes this often. One that settles may change once or
/// twice on its way.
const FEWEST_SWITCHES: usize = 3;

/// Where an answer's error sits.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The problem's name.
    pub problem: String,
    /// The model that the answer was judged on.
    #[serde(flatten)]
    pub model: FrictionModel,
    /// [`Status::Solved`] or [`Status::Inaccurate`].
    pub status: Status,
    /// The judge's residual.
    pub residual: f64,
    /// How it was measured.
    pub measure: Measure,
    /// The residual that counts as solved.
    pub tolerance: f64,
    /// The problem's blocks, listed here or not.
    pub block_count: usize,
    /// The fewest blocks that hold 90% of ‖F‖².
    pub holders: usize,
    /// The answer that this one is compared with, if there is one.
    pub reference: Option<ReferenceAnswer>,
    /// The solver that went on from the answer, to show which blocks keep changing their state.
    pub watched_solver: Option<String>,
    /// The iterations for which it did.
    pub watched_iterations: usize,
    /// The blocks that kept changing their state meanwhile, the most restless first.
    pub switching: Vec<ExplainedBlock>,
    /// What a reader should know.
    pub notes: Vec<String>,
    /// The blocks, the worst first.
    pub blocks: Vec<ExplainedBlock>,
    /// The report's `index.html`, if there is a folder for it.
    #[serde(skip)]
    pub page: Option<PathBuf>,
    /// How many blocks each table shows.
    #[serde(skip)]
    pub(crate) shown_blocks: usize,
}

/// The answer that another is compared with.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ReferenceAnswer {
    /// Where it comes from.
    pub origin: String,
    /// Its own residual.
    pub residual: f64,
    /// The blocks whose state is not the same in both.
    pub other_states: usize,
}

/// One block of an answer.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ExplainedBlock {
    /// Its index, from 0.
    pub block: usize,
    /// What it does.
    pub state: BlockState,
    /// Its share of ‖F‖², which is 0 for every block if F is.
    pub share: f64,
    /// ‖F_i‖: a velocity, under a scaled measure.
    pub error: f64,
    /// The first of its rows, from 0.
    pub first_row: usize,
    /// γ_i.
    pub impulse: Vec<f64>,
    /// u_i.
    pub velocity: Vec<f64>,
    /// The moving bodies that it acts on, from 0. It has none unless they are rigid.
    pub bodies: Vec<usize>,
    /// How often its state changed while the solver was watched.
    pub switches: Option<usize>,
    /// The same block in the reference.
    pub reference: Option<ReferenceBlock>,
}

/// How a block differs from the same one in a reference answer.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ReferenceBlock {
    /// What it does there.
    pub state: BlockState,
    /// The distance between the two u_i.
    pub velocity_difference: f64,
    /// That between the two γ_i. Where N is singular, two right answers differ in this.
    pub impulse_difference: f64,
}

impl Explanation {
    /// Takes in the states of the iterates that a solver went through from this answer.
    pub(crate) fn add_switches(&mut self, solver: String, iterates: &[Vec<BlockState>]) {
        for block in &mut self.blocks {
            let pairs = iterates.array_windows();
            let changes =
                pairs.filter(|[earlier, later]| earlier[block.block] != later[block.block]);
            block.switches = Some(changes.count());
            if block.switches >= Some(FEWEST_SWITCHES) {
                self.switching.push(block.clone());
            }
        }
        self.switching.sort_by_key(|block| Reverse(block.switches));
        self.watched_solver = Some(solver);
        self.watched_iterations = iterates.len();
    }
}

impl ExplainedBlock {
    /// Whether there is a reference, and its state there is another.
    pub(crate) fn has_other_state(&self) -> bool {
        let reference = self.reference.as_ref();
        reference.is_some_and(|other| other.state != self.state)
    }
}

/// How ‖F‖ is spread over an answer's blocks.
pub(crate) struct ErrorShares {
    /// ‖F_i‖ of each.
    errors: Vec<f64>,
    /// ‖F‖.
    pub total: f64,
}

impl ErrorShares {
    pub fn new(judge: &Judge<'_>, impulses: &[f64], velocities: &[f64]) -> Self {
        let errors = judge.block_errors(impulses, velocities);
        let is_finite = errors.iter().all(|error| error.is_finite());
        let total = if is_finite {
            norm(&errors)
        } else {
            f64::INFINITY
        };
        Self { errors, total }
    }

    /// A block's share of ‖F‖². The blocks whose error is not finite share all of it equally.
    pub fn shares(&self) -> Vec<f64> {
        let broken = self
            .errors
            .iter()
            .filter(|error| !error.is_finite())
            .count();
        let share = |error: &f64| {
            if !error.is_finite() {
                1.0 / broken as f64
            } else if *error == 0.0 {
                0.0
            } else {
                (error / self.total).powi(2)
            }
        };
        self.errors.iter().map(share).collect()
    }

    /// The blocks, the worst first, and in their own order where they are equal.
    fn ranking(&self) -> Vec<usize> {
        let mut blocks: Vec<usize> = (0..self.errors.len()).collect();
        blocks.sort_by(|&a, &b| self.errors[b].total_cmp(&self.errors[a]));
        blocks
    }

    /// The fewest blocks that have [`HELD_SHARE`] of the error, the worst first. None if F is 0.
    pub fn holders(&self) -> Vec<usize> {
        let shares = self.shares();
        let mut holders = Vec::new();
        let mut held = 0.0;
        for block in self.ranking() {
            if held >= HELD_SHARE || shares[block] == 0.0 {
                break;
            }
            held += shares[block];
            holders.push(block);
        }
        holders
    }
}

/// The blocks of an answer, the worst first, with no count of switches yet. There is one impulse
/// for each row, in the reference too.
pub(crate) fn explained_blocks(
    problem: &Problem,
    judge: &Judge<'_>,
    impulses: &[f64],
    reference: Option<&[f64]>,
) -> Vec<ExplainedBlock> {
    let velocities = problem.velocities_at(impulses);
    let states = judge.block_states(impulses, &velocities);
    let errors = ErrorShares::new(judge, impulses, &velocities);
    let shares = errors.shares();
    let mut references = vec![None; states.len()];
    if let Some(other_impulses) = reference {
        let other_velocities = problem.velocities_at(other_impulses);
        let other_states = judge.block_states(other_impulses, &other_velocities);
        for part in problem.block_parts() {
            let distance =
                |one: &[f64], other: &[f64]| norm(&difference(part.of(one), part.of(other)));
            references[part.index] = Some(ReferenceBlock {
                state: other_states[part.index],
                velocity_difference: distance(&velocities, &other_velocities),
                impulse_difference: distance(impulses, other_impulses),
            });
        }
    }
    let mut blocks = Vec::new();
    for block in errors.ranking() {
        let rows = problem.block_rows(block);
        blocks.push(ExplainedBlock {
            block,
            state: states[block],
            share: shares[block],
            error: errors.errors[block],
            first_row: rows.start,
            impulse: impulses[rows.clone()].to_vec(),
            velocity: velocities[rows].to_vec(),
            bodies: problem.bodies_of(block),
            switches: None,
            reference: references[block].take(),
        });
    }
    blocks
}
