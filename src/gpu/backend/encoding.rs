//! Writes a problem's numbers in the layouts that the shaders' bindings describe.

use super::batch::{BatchForm, BatchKind, ETA, LOWER, MU, SCALE, SLICE, UPPER, stride_of};
use super::gather::{GatherTrees, SlotSum};
use crate::common::{Result, ensure};
use crate::gpu::interface::DeviceSchedule;
use crate::kernels::Relaxation;
use crate::kernels::jacobian::store_jacobian;
use crate::problems::operator::rigid::{Geometry, RigidSystem};
use crate::problems::operator::{Tile, TiledMatrix};
use crate::problems::slices::{max_abs, unit_scale};
use crate::problems::{FrictionModel, Laws, Problem};

/// An entry of `state` is a `vec4`.
pub(super) const NUMBERS_PER_STATE_ENTRY: usize = 4;
/// A slot holds a linear and an angular momentum.
const NUMBERS_PER_SLOT: usize = 6;
/// An entry of N is 3×3, whatever its blocks' kinds.
const NUMBERS_PER_TILE: usize = 9;
/// The most entries in a block's row of N. Software adapters silently end an invocation's loops
/// after 65,535 turns in all.
const LONGEST_ROW: usize = 60_000;
/// Stands for an absent bound, since WGSL need not know infinities. f32 holds it.
const FARTHEST_BOUND: f64 = 1e30;

/// The device's velocities and N are the problem's times these powers of two, which brings both
/// near 1 and so within the range of f32.
#[derive(Clone, Copy, Debug)]
pub(super) struct DeviceUnits {
    pub velocity: f64,
    pub mobility: f64,
}

impl DeviceUnits {
    pub fn of(problem: &Problem) -> Self {
        Self {
            velocity: unit_scale(max_abs(problem.free_velocities())),
            mobility: unit_scale(max_abs(problem.block_scales())),
        }
    }
}

/// `model` of `friction.wgsl`.
pub(super) fn model_numbers(model: FrictionModel, relaxation: Relaxation) -> Vec<f64> {
    let laws = Laws::new(model);
    let law = laws.of_contact();
    let is_coulomb = f64::from(law.is_coulomb());
    let mut numbers = vec![relaxation.omega, relaxation.lambda, is_coulomb];
    match law.pyramid() {
        Some(pyramid) => numbers.extend(pyramid.numbers()),
        // The cone has zero for both counts of mirrors, the inradius and the half side.
        None => numbers.extend([0.0; 4]),
    }
    numbers
}

/// `state` of `sweep.wgsl` for zero impulses: the bodies at rest, or zeros for a matrix.
pub(super) fn resting_state(problem: &Problem, units: DeviceUnits) -> Vec<f64> {
    let Some(system) = problem.rigid_system() else {
        return vec![0.0; NUMBERS_PER_STATE_ENTRY * problem.blocks().len()];
    };
    let mut state = Vec::with_capacity(2 * NUMBERS_PER_STATE_ENTRY * system.bodies.len());
    for body in &system.bodies {
        let mobility = body.whitened_mobility();
        state.extend([0.0, 0.0, 0.0, mobility.linear * units.mobility]);
        state.extend([0.0, 0.0, 0.0, mobility.angular * units.mobility]);
    }
    state
}

/// One batch's parts of `constants` and `links` in `sweep.wgsl`.
#[derive(Default)]
pub(super) struct EncodedBatch {
    pub constants: Vec<f64>,
    pub links: Vec<u32>,
    /// The numbers that it needs in `momenta`.
    pub momenta: usize,
    /// The levels of its gather trees; none if its blocks share no body.
    pub gather_levels: Vec<EncodedLevel>,
}

/// Where the sums of one level of the gather trees are among a batch's links.
pub(super) struct EncodedLevel {
    pub first_link: usize,
    pub sums: usize,
}

/// How the blocks act on each other.
enum DeviceCoupling<'a> {
    Bodies(&'a RigidSystem),
    Matrix(TiledMatrix),
}

/// Encodes the batches of one problem.
pub(super) struct BatchEncoder<'a> {
    problem: &'a Problem,
    coupling: DeviceCoupling<'a>,
    units: DeviceUnits,
    /// What each block's step is divided by.
    step_scales: &'a [f64],
}

impl<'a> BatchEncoder<'a> {
    /// Assembles N unless the bodies are rigid.
    pub fn new(problem: &'a Problem, units: DeviceUnits, step_scales: &'a [f64]) -> Self {
        let coupling = match problem.rigid_system() {
            Some(system) => DeviceCoupling::Bodies(system),
            None => DeviceCoupling::Matrix(problem.tiled()),
        };
        Self {
            problem,
            coupling,
            units,
            step_scales,
        }
    }

    /// The kind of batch that a block belongs in.
    pub fn kind_of(&self, block: usize) -> BatchKind {
        let form = match self.coupling {
            DeviceCoupling::Bodies(system) => match system.links[block].geometry {
                Geometry::Sphere(_) => BatchForm::Sphere,
                Geometry::Rows(_) => BatchForm::Rows,
            },
            DeviceCoupling::Matrix(_) => BatchForm::Matrix,
        };
        BatchKind {
            form,
            block: self.problem.blocks()[block].kind(),
            has_compliance: form != BatchForm::Matrix && self.problem.compliance().is_some(),
        }
    }

    /// Encodes blocks of one kind, from a stage with this schedule.
    pub fn encode(
        &self,
        kind: BatchKind,
        blocks: &[u32],
        schedule: DeviceSchedule,
    ) -> Result<EncodedBatch> {
        let mut batch = EncodedBatch {
            constants: self.constants(kind, blocks),
            ..EncodedBatch::default()
        };
        match &self.coupling {
            DeviceCoupling::Bodies(system) => batch.append_bodies(system, blocks, schedule),
            DeviceCoupling::Matrix(matrix) => batch.append_matrix(matrix, self.units, blocks)?,
        }
        Ok(batch)
    }

    /// The fields r, μ, η and m, then any bounds and compliance, and then those of the Jacobian.
    fn constants(&self, kind: BatchKind, blocks: &[u32]) -> Vec<f64> {
        let problem = self.problem;
        let rows = kind.block.rows();
        let stride = stride_of(blocks.len());
        let first_jacobian = rows + kind.first_jacobian_field();
        let mut constants = vec![0.0; (first_jacobian + kind.jacobian_fields()) * stride];
        for (item, &block) in blocks.iter().enumerate() {
            let block = block as usize;
            let fields = &mut constants[item..];
            let free_velocity = &problem.free_velocities()[problem.block_rows(block)];
            for (row, free) in free_velocity.iter().enumerate() {
                fields[row * stride] = free * self.units.velocity;
            }
            let eta = 1.0 / (self.units.mobility * self.step_scales[block]);
            fields[(rows + MU) * stride] = problem.blocks()[block].friction();
            fields[(rows + ETA) * stride] = eta;
            fields[(rows + SCALE) * stride] = self.units.mobility * problem.block_scales()[block];
            if let Some(bounds) = problem.bounds(block) {
                let bounds = bounds.times(self.units.velocity / self.units.mobility);
                fields[(rows + LOWER) * stride] = bounds.lower.max(-FARTHEST_BOUND);
                fields[(rows + UPPER) * stride] = bounds.upper.min(FARTHEST_BOUND);
            }
            if kind.has_compliance
                && let Some(compliance) = problem.compliance()
            {
                let first = rows + kind.first_compliance_field();
                for (field, row) in (first..).zip(problem.block_rows(block)) {
                    fields[field * stride] = compliance[row] * self.units.mobility;
                }
            }
            if let DeviceCoupling::Bodies(system) = self.coupling {
                let jacobian = &mut fields[first_jacobian * stride..];
                store_jacobian(system, &system.links[block], 0..rows, jacobian, stride);
            }
        }
        constants
    }
}

impl EncodedBatch {
    /// Each block's bodies and, where blocks may share them, the trees that gather their momenta.
    fn append_bodies(&mut self, system: &RigidSystem, blocks: &[u32], schedule: DeviceSchedule) {
        let pairs: Vec<[u32; 2]> = blocks
            .iter()
            .map(|&block| system.links[block as usize].bodies)
            .collect();
        self.append_links(&pairs);
        if schedule == DeviceSchedule::Colored {
            return;
        }
        let trees = GatherTrees::new(&pairs);
        self.append_links(&trees.slots);
        self.momenta = NUMBERS_PER_SLOT * trees.slot_count;
        for level in &trees.levels {
            self.gather_levels.push(EncodedLevel {
                first_link: self.links.len(),
                sums: level.len(),
            });
            let sums: Vec<[u32; 3]> = level.iter().map(SlotSum::fields).collect();
            self.append_links(&sums);
        }
    }

    /// The blocks' rows of N in the sliced ELLPACK format: the rows of a slice take as much space
    /// as its longest, so that their entries interleave.
    fn append_matrix(
        &mut self,
        matrix: &TiledMatrix,
        units: DeviceUnits,
        blocks: &[u32],
    ) -> Result<()> {
        let mut heads = Vec::with_capacity(blocks.len());
        let mut columns = Vec::new();
        let first_value = self.constants.len();
        for slice in blocks.chunks(SLICE) {
            let first_entry = columns.len() / SLICE;
            for (lane, &block) in slice.iter().enumerate() {
                let mut tiles: Vec<&Tile> = matrix.row(block as usize).iter().collect();
                tiles.sort_by_key(|tile| tile.group);
                ensure!(
                    tiles.len() <= LONGEST_ROW,
                    "block {block} is coupled to over {LONGEST_ROW} others"
                );
                heads.push([block, first_entry as u32, tiles.len() as u32]);

                let length = columns.len().max((first_entry + tiles.len()) * SLICE);
                columns.resize(length, 0);
                self.constants
                    .resize(first_value + NUMBERS_PER_TILE * length, 0.0);
                for (entry, tile) in (first_entry..).zip(tiles) {
                    columns[entry * SLICE + lane] = tile.group as u32;
                    let first = first_value + NUMBERS_PER_TILE * entry * SLICE + lane;
                    // A tile is stored by columns, here as there.
                    for (index, value) in tile.entries.iter().enumerate() {
                        self.constants[first + index * SLICE] = value * units.mobility;
                    }
                }
            }
        }
        self.append_links(&heads);
        self.links.extend(columns);
        Ok(())
    }

    /// Appends each field for all the items in turn.
    fn append_links<const FIELDS: usize>(&mut self, items: &[[u32; FIELDS]]) {
        for field in 0..FIELDS {
            let end = self.links.len() + stride_of(items.len());
            self.links.extend(items.iter().map(|item| item[field]));
            self.links.resize(end, 0);
        }
    }
}
