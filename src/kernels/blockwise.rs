//! Sweeps one block at a time, in any order and with any local update, on either form of problem.

use super::body::{BodyLine, SweeperState};
use super::jacobian::{GeneralRows, PackKind, SphereJacobian, StoredJacobian, store_jacobian};
use super::matrix3x3::Matrix3x3;
use crate::problems::Problem;
use crate::problems::block::{padded, store_unpadded};
use crate::problems::operator::BlockSparse;
use crate::problems::operator::rigid::RigidSystem;
use crate::problems::real::{add, sub};

/// The impulses, and what it takes to find one block's velocity from them. A block's vectors are
/// padded to three rows.
pub(crate) struct BlockwiseSweeps<'a> {
    problem: &'a Problem,
    impulses: Vec<f64>,
    coupling: BlockCoupling<'a>,
}

/// How the blocks act on each other.
enum BlockCoupling<'a> {
    Matrix(BlockSparse),
    Bodies(LinkedBodies<'a>),
}

impl<'a> BlockwiseSweeps<'a> {
    /// Starts from zero impulses. N is assembled unless the bodies are rigid.
    pub fn new(problem: &'a Problem) -> Self {
        let coupling = match problem.rigid_system() {
            Some(system) => BlockCoupling::Bodies(LinkedBodies::new(problem, system)),
            None => BlockCoupling::Matrix(problem.block_sparse()),
        };
        Self {
            problem,
            impulses: vec![0.0; problem.rows()],
            coupling,
        }
    }

    /// N_ii, padded with zeros.
    pub fn diagonal_block(&self, block: usize) -> Matrix3x3 {
        match &self.coupling {
            BlockCoupling::Matrix(matrix) => matrix.diagonal_block(block),
            BlockCoupling::Bodies(bodies) => {
                let rows = self.problem.blocks()[block].rows();
                bodies.system.diagonal_block(block, rows)
            }
        }
    }

    pub fn impulses(&self) -> &[f64] {
        &self.impulses
    }

    pub fn set_impulses(&mut self, impulses: &[f64]) {
        self.impulses.copy_from_slice(impulses);
        self.refresh();
    }

    pub(super) fn state_mut(&mut self) -> SweeperState<'_> {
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
        for block in 0..self.problem.blocks().len() {
            let impulse = padded(&self.impulses[self.problem.block_rows(block)]);
            bodies.push(block, impulse);
        }
    }

    /// Replaces each block's impulse in turn by `update(block, impulse, velocity)`.
    #[inline]
    pub fn gauss_seidel(
        &mut self,
        blocks: impl Iterator<Item = usize>,
        mut update: impl FnMut(usize, [f64; 3], [f64; 3]) -> [f64; 3],
    ) {
        for block in blocks {
            let rows = self.problem.block_rows(block);
            let velocity = self.velocity(block);
            let impulse = padded(&self.impulses[rows.clone()]);
            let updated = update(block, impulse, velocity);
            store_unpadded(updated, &mut self.impulses[rows]);
            if let BlockCoupling::Bodies(bodies) = &mut self.coupling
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
            let rows = self.problem.block_rows(block);
            let velocity = self.velocity(block);
            let impulse = padded(&self.impulses[rows.clone()]);
            store_unpadded(update(block, impulse, velocity), &mut next[rows]);
        }
        std::mem::swap(&mut self.impulses, next);
        self.refresh();
    }

    /// The block's rows of u = Nγ + r.
    #[inline(always)]
    fn velocity(&self, block: usize) -> [f64; 3] {
        let rows = self.problem.block_rows(block);
        let response = match &self.coupling {
            BlockCoupling::Matrix(matrix) => matrix.row_times(block, &self.impulses),
            BlockCoupling::Bodies(bodies) => bodies.response(block),
        };
        add(response, padded(&self.problem.free_velocities()[rows]))
    }
}

/// The bodies' velocity changes, and each block's Jacobian as a pack of one lane, in file order.
struct LinkedBodies<'a> {
    system: &'a RigidSystem,
    lines: Vec<BodyLine>,
    links: Vec<StoredLink>,
    fields: Vec<f64>,
}

#[derive(Clone, Copy)]
struct StoredLink {
    bodies: [u32; 2],
    kind: PackKind,
    /// Where its Jacobian starts in [`LinkedBodies::fields`].
    first_field: usize,
}

impl<'a> LinkedBodies<'a> {
    fn new(problem: &Problem, system: &'a RigidSystem) -> Self {
        let mut links = Vec::with_capacity(system.links.len());
        let mut fields = Vec::new();
        for (link, &block) in system.links.iter().zip(problem.blocks()) {
            let kind = PackKind::of(block, link);
            let first_field = fields.len();
            fields.resize(first_field + kind.jacobian_fields(), 0.0);
            store_jacobian(system, link, block.rows(), &mut fields[first_field..], 1);
            links.push(StoredLink {
                bodies: link.bodies,
                kind,
                first_field,
            });
        }
        Self {
            system,
            lines: BodyLine::all_at_rest(system),
            links,
            fields,
        }
    }

    /// The block's rows of Dᵀv.
    #[inline(always)]
    fn response(&self, block: usize) -> [f64; 3] {
        let link = self.links[block];
        let first = &self.lines[link.bodies[0] as usize].change();
        let second = &self.lines[link.bodies[1] as usize].change();
        let pack = &self.fields[link.first_field..];
        match link.kind {
            PackKind::Sphere => SphereJacobian::velocity(pack, first, second),
            PackKind::Contact => GeneralRows::<3>::velocity(pack, first, second),
            PackKind::PlanarContact => GeneralRows::<2>::velocity(pack, first, second),
            PackKind::Unilateral | PackKind::Bilateral => {
                GeneralRows::<1>::velocity(pack, first, second)
            }
        }
    }

    /// v += M⁻¹D·`impulse`, for an impulse of one block.
    #[inline(always)]
    fn push(&mut self, block: usize, impulse: [f64; 3]) {
        let link = self.links[block];
        let pack = &self.fields[link.first_field..];
        let momenta = match link.kind {
            PackKind::Sphere => SphereJacobian::momenta(pack, impulse),
            PackKind::Contact => GeneralRows::<3>::momenta(pack, impulse),
            PackKind::PlanarContact => GeneralRows::<2>::momenta(pack, impulse),
            PackKind::Unilateral | PackKind::Bilateral => GeneralRows::<1>::momenta(pack, impulse),
        };
        for side in 0..2 {
            self.lines[link.bodies[side] as usize].receive(&momenta[side]);
        }
    }
}
