//! Sweeps one block at a time, in any order and with any local update, on either form of problem.

use super::jacobian::{Rows, Sphere, Storage, resting_bodies, store_jacobian};
use super::lanes::Line;
use crate::problems::block::{padded, store_unpadded};
use crate::problems::real::{add, scale, sub};
use crate::problems::rigid::{Geometry, RigidSystem};
use crate::problems::{Problem, SparseMatrix};

/// By rows.
pub(crate) type Matrix3 = [[f64; 3]; 3];

/// The impulses, and what it takes to find one block's velocity from them.
pub(crate) struct BlockOperator<'a> {
    problem: &'a Problem,
    impulses: Vec<f64>,
    coupling: Coupling<'a>,
}

enum Coupling<'a> {
    Matrix(BlockRows),
    Bodies(LinkedBodies<'a>),
}

impl<'a> BlockOperator<'a> {
    /// Starts from zero impulses. N is assembled unless the bodies are rigid.
    pub fn new(problem: &'a Problem) -> Self {
        let coupling = match problem.rigid_system() {
            Some(system) => Coupling::Bodies(LinkedBodies::new(problem, system)),
            None => Coupling::Matrix(BlockRows::new(problem, &problem.delassus())),
        };
        Self {
            problem,
            impulses: vec![0.0; problem.rows()],
            coupling,
        }
    }

    /// N_ii, padded with zeros.
    pub fn diagonal_block(&self, block: usize) -> Matrix3 {
        let rows = self.problem.block_rows(block);
        let matrix = match &self.coupling {
            Coupling::Bodies(bodies) => return bodies.system.diagonal_block(block, rows.len()),
            Coupling::Matrix(matrix) => matrix,
        };
        let mut diagonal = [[0.0; 3]; 3];
        for (&column, entries) in matrix
            .entries(block)
            .filter(|(column, _)| rows.contains(&(**column as usize)))
        {
            (0..3).for_each(|row| diagonal[row][column as usize - rows.start] = entries[row]);
        }
        diagonal
    }

    pub fn impulses(&self) -> &[f64] {
        &self.impulses
    }

    pub fn set_impulses(&mut self, impulses: &[f64]) {
        self.impulses.copy_from_slice(impulses);
        self.refresh();
    }

    pub(super) fn linear_state(&mut self) -> [&mut [f64]; 2] {
        let bodies = if let Coupling::Bodies(bodies) = &mut self.coupling {
            bytemuck::cast_slice_mut(&mut bodies.lines)
        } else {
            &mut [][..]
        };
        [&mut self.impulses, bodies]
    }

    /// Recomputes the bodies' velocities from the impulses.
    pub fn refresh(&mut self) {
        if let Coupling::Bodies(bodies) = &mut self.coupling {
            bodies.lines.iter_mut().for_each(Line::bring_to_rest);
            for block in 0..self.problem.blocks().len() {
                bodies.push(
                    block,
                    padded(&self.impulses[self.problem.block_rows(block)]),
                );
            }
        }
    }

    /// The block's impulse and velocity.
    #[inline(always)]
    fn state(&self, block: usize) -> [[f64; 3]; 2] {
        let rows = self.problem.block_rows(block);
        let response = match &self.coupling {
            Coupling::Matrix(matrix) => matrix.response(block, &self.impulses),
            Coupling::Bodies(bodies) => bodies.response(block),
        };
        [
            padded(&self.impulses[rows.clone()]),
            add(response, padded(&self.problem.free_velocities()[rows])),
        ]
    }

    /// Replaces each block's impulse in turn by `update(block, impulse, velocity)`.
    #[inline]
    pub fn gauss_seidel(
        &mut self,
        blocks: impl Iterator<Item = usize>,
        mut update: impl FnMut(usize, [f64; 3], [f64; 3]) -> [f64; 3],
    ) {
        for block in blocks {
            let [impulse, velocity] = self.state(block);
            let updated = update(block, impulse, velocity);
            store_unpadded(updated, &mut self.impulses[self.problem.block_rows(block)]);
            if let Coupling::Bodies(bodies) = &mut self.coupling
                && updated != impulse
            {
                bodies.push(block, sub(updated, impulse));
            }
        }
    }

    /// Replaces all impulses at once. `next` is scratch space of their length.
    pub(super) fn jacobi(
        &mut self,
        next: &mut Vec<f64>,
        update: impl Fn(usize, [f64; 3], [f64; 3]) -> [f64; 3],
    ) {
        for block in 0..self.problem.blocks().len() {
            let [impulse, velocity] = self.state(block);
            store_unpadded(
                update(block, impulse, velocity),
                &mut next[self.problem.block_rows(block)],
            );
        }
        std::mem::swap(&mut self.impulses, next);
        self.refresh();
    }
}

/// N by rows of blocks: for each column that a block's rows use, its three entries.
struct BlockRows {
    starts: Vec<usize>,
    columns: Vec<u32>,
    values: Vec<[f64; 3]>,
}

impl BlockRows {
    fn new(problem: &Problem, delassus: &SparseMatrix) -> Self {
        let room = delassus.stored() / 3;
        let mut matrix = Self {
            starts: vec![0],
            columns: Vec::with_capacity(room),
            values: Vec::with_capacity(room),
        };
        let mut place = vec![usize::MAX; problem.rows()];
        for block in 0..problem.blocks().len() {
            let start = matrix.columns.len();
            for (offset, row) in problem.block_rows(block).enumerate() {
                for (column, value) in delassus.row(row) {
                    if !(start..matrix.columns.len()).contains(&place[column]) {
                        place[column] = matrix.columns.len();
                        matrix.columns.push(column as u32);
                        matrix.values.push([0.0; 3]);
                    }
                    matrix.values[place[column]][offset] = value;
                }
            }
            matrix.starts.push(matrix.columns.len());
        }
        matrix
    }

    fn entries(&self, block: usize) -> impl Iterator<Item = (&u32, &[f64; 3])> {
        let span = self.starts[block]..self.starts[block + 1];
        self.columns[span.clone()].iter().zip(&self.values[span])
    }

    #[inline(always)]
    fn response(&self, block: usize, impulses: &[f64]) -> [f64; 3] {
        let span = self.starts[block]..self.starts[block + 1];
        let term = |column: u32, entries: [f64; 3]| scale(impulses[column as usize], entries);
        // Summing in threes shortens the chain of dependent additions.
        let (columns, last_columns) = self.columns[span.clone()].as_chunks::<3>();
        let (values, last_values) = self.values[span].as_chunks::<3>();
        let sum = columns.iter().zip(values).fold([0.0; 3], |sum, (at, by)| {
            add(
                sum,
                add(
                    add(term(at[0], by[0]), term(at[1], by[1])),
                    term(at[2], by[2]),
                ),
            )
        });
        last_columns
            .iter()
            .zip(last_values)
            .fold(sum, |sum, (&column, &entries)| {
                add(sum, term(column, entries))
            })
    }
}

/// The bodies' velocity changes, and each block's Jacobian in file order.
struct LinkedBodies<'a> {
    system: &'a RigidSystem,
    lines: Vec<Line>,
    links: Vec<StoredLink>,
    fields: Vec<f64>,
}

#[derive(Clone, Copy)]
struct StoredLink {
    bodies: [u32; 2],
    first_field: usize,
    /// 0 for a sphere contact.
    general_rows: usize,
}

impl<'a> LinkedBodies<'a> {
    fn new(problem: &Problem, system: &'a RigidSystem) -> Self {
        let mut fields = Vec::new();
        let links = system
            .links
            .iter()
            .zip(problem.blocks())
            .map(|(link, block)| {
                let general_rows = if let Geometry::Rows(_) = link.geometry {
                    block.rows()
                } else {
                    0
                };
                let first_field = fields.len();
                fields.resize(
                    first_field + Sphere::FIELDS.max(general_rows * Rows::<1>::FIELDS),
                    0.0,
                );
                store_jacobian(system, link, block.rows(), &mut fields[first_field..], 1);
                StoredLink {
                    bodies: link.bodies,
                    first_field,
                    general_rows,
                }
            });
        Self {
            system,
            lines: resting_bodies(system),
            links: links.collect(),
            fields,
        }
    }

    #[inline(always)]
    fn response(&self, block: usize) -> [f64; 3] {
        let link = self.links[block];
        let [first, second] = link.bodies.map(|body| self.lines[body as usize].change());
        let (pack, pair) = (&self.fields[link.first_field..], [&first, &second]);
        match link.general_rows {
            0 => Sphere::velocity(pack, pair),
            1 => Rows::<1>::velocity(pack, pair),
            2 => Rows::<2>::velocity(pack, pair),
            _ => Rows::<3>::velocity(pack, pair),
        }
    }

    #[inline(always)]
    fn push(&mut self, block: usize, impulse: [f64; 3]) {
        let link = self.links[block];
        let pack = &self.fields[link.first_field..];
        let momenta = match link.general_rows {
            0 => Sphere::momenta(pack, impulse),
            1 => Rows::<1>::momenta(pack, impulse),
            2 => Rows::<2>::momenta(pack, impulse),
            _ => Rows::<3>::momenta(pack, impulse),
        };
        for (body, momentum) in link.bodies.into_iter().zip(&momenta) {
            self.lines[body as usize].receive(momentum);
        }
    }
}
