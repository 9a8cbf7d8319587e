//! Sweeps one block at a time, in any order and with any local update, on either form of problem.

use std::ops::Range;

use nalgebra::DMatrix;

use super::body::SweeperState;
use super::linked::LinkedBodies;
use super::matrix3x3::Matrix3x3;
use crate::problems::block::{padded, store_unpadded};
use crate::problems::operator::{BlockSparse, RowGroup};
use crate::problems::real::{add, componentwise, sub};
use crate::problems::{
    BlockPart, BlockVector, Constraint, Laws, PaddedLaw, Problem, SetConstraint,
};

/// What a method makes of one block's impulse and velocity: its new impulse.
pub(crate) trait LocalUpdate {
    /// For a block without friction sets, on vectors padded to three rows.
    fn padded(
        &mut self,
        block: usize,
        law: PaddedLaw<'_>,
        impulse: [f64; 3],
        velocity: [f64; 3],
    ) -> [f64; 3];

    /// For a contact with friction sets.
    fn sets(
        &mut self,
        block: usize,
        constraint: SetConstraint<'_>,
        impulse: &[f64],
        velocity: &[f64],
    ) -> BlockVector;
}

/// The impulses, and what it takes to find one block's velocity from them.
pub(crate) struct BlockwiseSweeps<'a> {
    problem: &'a Problem,
    impulses: Vec<f64>,
    coupling: BlockCoupling<'a>,
    /// R, where the coupling leaves it out.
    compliance: Option<&'a [f64]>,
}

/// How the blocks act on each other.
enum BlockCoupling<'a> {
    Matrix(BlockSparse),
    Bodies(LinkedBodies<'a>),
}

impl<'a> BlockwiseSweeps<'a> {
    /// Starts from zero impulses. N is assembled unless the bodies are rigid.
    pub fn new(problem: &'a Problem) -> Self {
        let system = problem.rigid_system();
        let coupling = match system {
            Some(system) => BlockCoupling::Bodies(LinkedBodies::new(system, problem.groups())),
            None => BlockCoupling::Matrix(problem.block_sparse()),
        };
        Self {
            problem,
            impulses: vec![0.0; problem.rows()],
            coupling,
            compliance: system.and(problem.compliance()),
        }
    }

    /// N_ii of a block of up to three rows, padded with zeros.
    pub fn padded_diagonal_block(&self, block: usize) -> Matrix3x3 {
        let group = self.problem.groups().get(block);
        self.tile(&group, &group)
    }

    /// N_ii of any block.
    pub fn diagonal_block(&self, block: usize) -> DMatrix<f64> {
        let groups = self.problem.groups();
        let size = groups.block_rows(block).len();
        let mut matrix = DMatrix::zeros(size, size);
        for rows in groups.of_block(block) {
            for columns in groups.of_block(block) {
                let tile = self.tile(&rows, &columns);
                for (entries, row) in tile.iter().zip(rows.in_block.clone()) {
                    for (&entry, column) in entries.iter().zip(columns.in_block.clone()) {
                        matrix[(row, column)] = entry;
                    }
                }
            }
        }
        matrix
    }

    /// N between two groups of one block.
    fn tile(&self, rows: &RowGroup, columns: &RowGroup) -> Matrix3x3 {
        let mut tile = match &self.coupling {
            BlockCoupling::Matrix(matrix) => matrix.tile(rows.index, columns.rows.clone()),
            BlockCoupling::Bodies(bodies) => {
                let (block, rows, columns) =
                    (rows.block, rows.in_block.clone(), columns.in_block.clone());
                bodies.system.diagonal_tile(block, rows, columns)
            }
        };
        if let Some(compliance) = self.compliance
            && rows.index == columns.index
        {
            for (place, row) in rows.rows.clone().enumerate() {
                tile[place][place] += compliance[row];
            }
        }
        tile
    }

    pub fn impulses(&self) -> &[f64] {
        &self.impulses
    }

    pub fn set_impulses(&mut self, impulses: &[f64]) {
        self.impulses.copy_from_slice(impulses);
        self.refresh();
    }

    pub fn state_mut(&mut self) -> SweeperState<'_> {
        let bodies: &mut [f64] = match &mut self.coupling {
            BlockCoupling::Matrix(_) => &mut [],
            BlockCoupling::Bodies(bodies) => bytemuck::cast_slice_mut(&mut bodies.lines),
        };
        SweeperState {
            impulses: &mut self.impulses,
            bodies,
        }
    }

    /// Recomputes the bodies' velocities from the impulses.
    pub fn refresh(&mut self) {
        let BlockCoupling::Bodies(bodies) = &mut self.coupling else {
            return;
        };
        for line in &mut bodies.lines {
            line.bring_to_rest();
        }
        for group in self.problem.groups().iter() {
            bodies.push(group.index, padded(&self.impulses[group.rows]));
        }
    }

    /// Updates each block's impulse in turn.
    #[inline]
    pub fn gauss_seidel(
        &mut self,
        laws: &Laws,
        blocks: impl Iterator<Item = usize>,
        update: &mut impl LocalUpdate,
    ) {
        let problem = self.problem;
        for block in blocks {
            let part = problem.part(block);
            match laws.constraint(&part) {
                Constraint::Padded(law) => {
                    let velocity = self.velocity(block, part.rows.clone());
                    let impulse = padded(part.of(&self.impulses));
                    let updated = update.padded(block, law, impulse, velocity);
                    self.replace(block, part.rows, impulse, updated);
                }
                Constraint::Sets(constraint) => self.update_sets(block, constraint, update),
            }
        }
    }

    #[inline(never)]
    fn update_sets(
        &mut self,
        block: usize,
        constraint: SetConstraint<'_>,
        update: &mut impl LocalUpdate,
    ) {
        let problem = self.problem;
        let updated = self.updated_sets(&problem.part(block), constraint, update);
        for group in problem.groups().of_block(block) {
            let impulse = padded(&self.impulses[group.rows.clone()]);
            self.replace(
                group.index,
                group.rows,
                impulse,
                padded(&updated[group.in_block]),
            );
        }
    }

    /// Updates all impulses at once. `next` is scratch space of their length.
    pub(super) fn jacobi(
        &mut self,
        laws: &Laws,
        next: &mut Vec<f64>,
        update: &mut impl LocalUpdate,
    ) {
        for part in self.problem.block_parts() {
            match laws.constraint(&part) {
                Constraint::Padded(law) => {
                    let velocity = self.velocity(part.index, part.rows.clone());
                    let impulse = padded(part.of(&self.impulses));
                    let updated = update.padded(part.index, law, impulse, velocity);
                    store_unpadded(updated, &mut next[part.rows]);
                }
                Constraint::Sets(constraint) => {
                    let updated = self.updated_sets(&part, constraint, update);
                    next[part.rows].copy_from_slice(&updated);
                }
            }
        }
        std::mem::swap(&mut self.impulses, next);
        self.refresh();
    }

    /// The new impulse of a contact with friction sets.
    #[inline(never)]
    fn updated_sets(
        &self,
        part: &BlockPart<'_>,
        constraint: SetConstraint<'_>,
        update: &mut impl LocalUpdate,
    ) -> BlockVector {
        let mut velocity = BlockVector::new();
        for group in self.problem.groups().of_block(part.index) {
            let rows = group.rows.len();
            velocity.extend_from_slice(&self.velocity(group.index, group.rows)[..rows]);
        }
        update.sets(part.index, constraint, part.of(&self.impulses), &velocity)
    }

    /// Changes the impulse of a group, which has these rows.
    #[inline(always)]
    fn replace(&mut self, group: usize, rows: Range<usize>, impulse: [f64; 3], updated: [f64; 3]) {
        store_unpadded(updated, &mut self.impulses[rows]);
        if let BlockCoupling::Bodies(bodies) = &mut self.coupling
            && updated != impulse
        {
            bodies.push(group, sub(updated, impulse));
        }
    }

    /// u = Nγ + r of a group, which has these rows.
    #[inline(always)]
    fn velocity(&self, group: usize, rows: Range<usize>) -> [f64; 3] {
        let mut response = match &self.coupling {
            BlockCoupling::Matrix(matrix) => matrix.row_times(group, &self.impulses),
            BlockCoupling::Bodies(bodies) => bodies.response(group),
        };
        if let Some(compliance) = self.compliance {
            let impulse = padded(&self.impulses[rows.clone()]);
            response = add(
                response,
                componentwise(padded(&compliance[rows.clone()]), impulse),
            );
        }
        add(response, padded(&self.problem.free_velocities()[rows]))
    }
}
