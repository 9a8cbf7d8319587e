//! Writes a problem's numbers in the layouts that the shaders' bindings describe.

use smallvec::SmallVec;

use super::gather::{GatherTrees, SlotSum};
use super::part::{
    ETA, LOWER, MU, PartForm, PartKind, SCALE, SLICE, TANGENT_ETA, UPPER, stride_of,
};
use crate::common::{Result, ensure};
use crate::gpu::interface::{DeviceMethod, DeviceSchedule, DeviceUpdate, Precision, SINGLE_FLOOR};
use crate::kernels::jacobian::store_jacobian;
use crate::kernels::matrix3x3::Matrix3x3;
use crate::problems::operator::rigid::{Geometry, RigidSystem};
use crate::problems::operator::{Tile, TiledMatrix};
use crate::problems::slices::{max_abs, unit_scale};
use crate::problems::{Laws, Problem};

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

    /// The device's impulses are the problem's times this.
    pub fn impulse(self) -> f64 {
        self.velocity / self.mobility
    }
}

/// `model` of `friction.wgsl`.
pub(super) fn model_numbers(method: &DeviceMethod, precision: Precision) -> Vec<f64> {
    let laws = Laws::new(method.model);
    let law = laws.of_contact();
    let mut numbers = match method.update {
        DeviceUpdate::Projected(relaxation) => vec![relaxation.omega, relaxation.lambda],
        DeviceUpdate::Accelerated => vec![1.0, 1.0],
    };
    numbers.push(f64::from(law.is_coulomb()));
    numbers.push(f64::from(method.schedule == DeviceSchedule::Jacobi));
    numbers.push(f64::from(method.refresh_period));
    numbers.push(match precision {
        Precision::Double => 0.0,
        Precision::Single => SINGLE_FLOOR * SINGLE_FLOOR,
    });
    if let Some(pyramid) = law.pyramid() {
        numbers.extend(pyramid.numbers());
    }
    numbers
}

/// A body's two entries of `state`, at rest.
pub(super) fn resting_body(system: &RigidSystem, body: usize, units: DeviceUnits) -> [f64; 8] {
    let mobility = system.bodies[body].whitened_mobility();
    let linear = mobility.linear * units.mobility;
    let angular = mobility.angular * units.mobility;
    [0.0, 0.0, 0.0, linear, 0.0, 0.0, 0.0, angular]
}

/// The `constants` and `links` of one part, or of several in turn.
#[derive(Default)]
pub(super) struct EncodedPart {
    pub constants: Vec<f64>,
    pub links: Vec<u32>,
    /// The numbers that it needs in `momenta`.
    pub momenta: usize,
    /// The levels of its gather trees; none if its blocks share no body.
    pub gather_levels: Vec<EncodedLevel>,
}

/// Where the sums of one level of the gather trees are among a part's links.
pub(super) struct EncodedLevel {
    pub first_link: usize,
    pub sums: usize,
}

/// How the blocks act on each other.
pub(super) enum DeviceCoupling<'a> {
    Bodies(&'a RigidSystem),
    Matrix(TiledMatrix),
}

/// Encodes the parts of one problem.
pub(super) struct PartEncoder<'a> {
    problem: &'a Problem,
    pub coupling: DeviceCoupling<'a>,
    pub units: DeviceUnits,
    has_momentum: bool,
    /// What each block's step is divided by, if masses are split.
    pub split_scales: Option<Vec<f64>>,
    /// Each body's number on the device, or each block's for a matrix. `None` keeps the problem's.
    pub numbering: Option<Vec<u32>>,
}

impl<'a> PartEncoder<'a> {
    /// Assembles N unless the bodies are rigid.
    pub fn new(problem: &'a Problem, method: &DeviceMethod) -> Self {
        let coupling = match problem.rigid_system() {
            Some(system) => DeviceCoupling::Bodies(system),
            None => DeviceCoupling::Matrix(problem.tiled()),
        };
        Self {
            problem,
            coupling,
            units: DeviceUnits::of(problem),
            has_momentum: method.has_momentum(),
            split_scales: None,
            numbering: None,
        }
    }

    pub fn problem(&self) -> &'a Problem {
        self.problem
    }

    /// The kind of part that a block belongs in.
    pub fn kind_of(&self, block: usize) -> PartKind {
        let form = match self.coupling {
            DeviceCoupling::Bodies(system) => match system.links[block].geometry {
                Geometry::Sphere(_) => PartForm::Sphere,
                Geometry::Rows(_) => PartForm::Rows,
            },
            DeviceCoupling::Matrix(_) => PartForm::Matrix,
        };
        PartKind {
            form,
            block: self.problem.blocks()[block].kind(),
            has_compliance: form != PartForm::Matrix && self.problem.compliance().is_some(),
            has_momentum: self.has_momentum,
        }
    }

    /// Adds a part of these blocks to `target`. They are of one kind, and from a stage with this
    /// schedule.
    pub fn append(
        &self,
        kind: PartKind,
        blocks: &[u32],
        schedule: DeviceSchedule,
        target: &mut EncodedPart,
    ) -> Result<()> {
        self.append_constants(kind, blocks, &mut target.constants);
        match &self.coupling {
            DeviceCoupling::Bodies(system) => {
                let bodies_of = |&block: &u32| system.links[block as usize].bodies;
                let pairs = blocks.iter().map(bodies_of);
                let pairs: SmallVec<[[u32; 2]; 1]> = pairs
                    .map(|pair| pair.map(|body| self.number_of(body)))
                    .collect();
                target.append_bodies(&pairs, schedule);
            }
            DeviceCoupling::Matrix(matrix) => self.append_matrix(matrix, blocks, target)?,
        }
        Ok(())
    }

    fn number_of(&self, index: u32) -> u32 {
        match &self.numbering {
            Some(numbering) => numbering[index as usize],
            None => index,
        }
    }

    /// What the steps of a block's normal row and of its tangents are divided by.
    fn step_scales(&self, block: usize) -> StepScales {
        let unsplit = self.problem.step_scales()[block];
        let split = self
            .split_scales
            .as_ref()
            .map_or(unsplit, |scales| scales[block]);
        if !self.has_momentum {
            return StepScales {
                normal: split,
                tangent: split,
            };
        }
        let bound = StepScales::above(&self.diagonal_block(block), unsplit);
        StepScales {
            normal: bound.normal * (split / unsplit),
            tangent: bound.tangent * (split / unsplit),
        }
    }

    /// N_ii, padded with zeros.
    fn diagonal_block(&self, block: usize) -> Matrix3x3 {
        let rows = self.problem.block_rows(block);
        match &self.coupling {
            DeviceCoupling::Bodies(system) => {
                let mut matrix = system.diagonal_block(block, rows.len());
                if let Some(compliance) = self.problem.compliance() {
                    for (place, row) in rows.enumerate() {
                        matrix[place][place] += compliance[row];
                    }
                }
                matrix
            }
            DeviceCoupling::Matrix(matrix) => {
                let own = matrix.row(block).iter().find(|tile| tile.group == block);
                own.map_or([[0.0; 3]; 3], |tile| tile.entries.transpose().into())
            }
        }
    }

    /// The fields r, μ, η and m, then any bounds and compliance, and then those of the Jacobian.
    fn append_constants(&self, kind: PartKind, blocks: &[u32], all: &mut Vec<f64>) {
        let problem = self.problem;
        let rows = kind.block.rows();
        let stride = stride_of(blocks.len());
        let first_jacobian = rows + kind.first_jacobian_field();
        let start = all.len();
        all.resize(
            start + (first_jacobian + kind.jacobian_fields()) * stride,
            0.0,
        );
        let constants = &mut all[start..];
        for (item, &block) in blocks.iter().enumerate() {
            let block = block as usize;
            let fields = &mut constants[item..];
            let free_velocity = &problem.free_velocities()[problem.block_rows(block)];
            for (row, free) in free_velocity.iter().enumerate() {
                fields[row * stride] = free * self.units.velocity;
            }
            let scales = self.step_scales(block);
            fields[(rows + MU) * stride] = problem.blocks()[block].friction();
            fields[(rows + ETA) * stride] = 1.0 / (self.units.mobility * scales.normal);
            if kind.has_tangent_eta() {
                fields[(rows + TANGENT_ETA) * stride] =
                    1.0 / (self.units.mobility * scales.tangent);
            }
            fields[(rows + SCALE) * stride] = self.units.mobility * problem.block_scales()[block];
            if let Some(bounds) = problem.bounds(block) {
                let bounds = bounds.times(self.units.impulse());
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
    }

    /// The blocks' rows of N in the sliced ELLPACK format: the rows of a slice take as much space
    /// as its longest, so that their entries interleave.
    fn append_matrix(
        &self,
        matrix: &TiledMatrix,
        blocks: &[u32],
        target: &mut EncodedPart,
    ) -> Result<()> {
        let width = SLICE.min(blocks.len());
        let mut heads = Vec::with_capacity(blocks.len());
        let mut columns = Vec::new();
        let first_value = target.constants.len();
        for slice in blocks.chunks(width) {
            let first_entry = columns.len() / width;
            for (lane, &block) in slice.iter().enumerate() {
                let mut tiles: Vec<&Tile> = matrix.row(block as usize).iter().collect();
                tiles.sort_by_key(|tile| tile.group);
                ensure!(
                    tiles.len() <= LONGEST_ROW,
                    "block {block} is coupled to over {LONGEST_ROW} others"
                );
                heads.push([
                    self.number_of(block),
                    first_entry as u32,
                    tiles.len() as u32,
                ]);

                let length = columns.len().max((first_entry + tiles.len()) * width);
                columns.resize(length, 0);
                let values = &mut target.constants;
                values.resize(first_value + NUMBERS_PER_TILE * length, 0.0);
                for (entry, tile) in (first_entry..).zip(tiles) {
                    columns[entry * width + lane] = self.number_of(tile.group as u32);
                    let first = first_value + NUMBERS_PER_TILE * entry * width + lane;
                    // A tile is stored by columns, here as there.
                    for (index, value) in tile.entries.iter().enumerate() {
                        values[first + index * width] = value * self.units.mobility;
                    }
                }
            }
        }
        target.append_links(&heads);
        target.links.extend(columns);
        Ok(())
    }
}

/// The a and b of a matrix diag(a, b, b).
#[derive(Clone, Copy, Debug, PartialEq)]
struct StepScales {
    normal: f64,
    tangent: f64,
}

impl StepScales {
    /// Such a matrix that is no less than N_ii, so that a local solve with it never overshoots. It
    /// is N_ii itself where that has the form. Each row gets its diagonal entry times Gershgorin's
    /// bound for the matrix scaled to a unit diagonal. `fallback` serves where that entry is zero.
    fn above(matrix: &Matrix3x3, fallback: f64) -> Self {
        let bound = |row: usize| {
            let mut sum = 0.0;
            for column in (0..3).filter(|&column| matrix[column][column] > 0.0) {
                let ratio = matrix[row][row].max(0.0) / matrix[column][column];
                sum += matrix[row][column].abs() * ratio.sqrt();
            }
            sum
        };
        let or_fallback = |scale: f64| if scale > 0.0 { scale } else { fallback };
        Self {
            normal: or_fallback(bound(0)),
            tangent: or_fallback(bound(1).max(bound(2))),
        }
    }
}

impl EncodedPart {
    /// Each block's bodies and, where blocks may share them, the trees that gather their momenta.
    fn append_bodies(&mut self, pairs: &[[u32; 2]], schedule: DeviceSchedule) {
        self.append_links(pairs);
        if schedule == DeviceSchedule::Colored {
            return;
        }
        let trees = GatherTrees::new(pairs);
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

    /// Appends each field for all the items in turn.
    fn append_links<const FIELDS: usize>(&mut self, items: &[[u32; FIELDS]]) {
        for field in 0..FIELDS {
            let end = self.links.len() + stride_of(items.len());
            self.links.extend(items.iter().map(|item| item[field]));
            self.links.resize(end, 0);
        }
    }
}
