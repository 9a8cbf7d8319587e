//! A problem laid out for the device, and the dispatches that work on it.
//!
//! Blocks of one stage and one kind form a *batch*, which is one dispatch. Batches fill *segments*,
//! each within the size of a binding, so only the bodies must fit in one.

use std::collections::BTreeMap;

use rand::SeedableRng;
use rand::seq::SliceRandom;

use super::context::Kernel;
use super::gather::Gather;
use crate::common::{Result, ensure};
use crate::kernels::schedule::{self, COLORS};
use crate::kernels::store_jacobian;
use crate::problems::real::{max_abs, unit_scale};
use crate::problems::rigid::{Geometry, RigidSystem};
use crate::problems::{Block, Problem, SparseMatrix};

/// As in `sweep.wgsl`.
pub(super) const GROUP: usize = 64;
const SLICE: usize = 32;
/// Every adapter can dispatch 65,535 workgroups, and a gather has up to two tasks for each block.
const LARGEST_BATCH: usize = 2_000_000;
/// Blocks that found no colour follow one another in up to this many stages, exactly as on the
/// processor. Beyond it, a body with very many contacts would serialise the sweep.
const MOST_OVERFLOW_STAGES: u32 = 192;
/// Software adapters silently end an invocation's loops after 65,535 turns in all.
const LONGEST_ROW: usize = 60_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Schedule {
    Colored,
    Jacobi,
    /// All blocks at once, in a shuffled order, with no care for their bodies.
    Racy,
}

/// `Batch` of `sweep.wgsl`, padded to the alignment that every adapter takes for a uniform.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Batch {
    pub count: u32,
    pub stride: u32,
    form: u32,
    rows: u32,
    bilateral: u32,
    deferred: u32,
    constants: u32,
    links: u32,
    pub impulses: u32,
    momenta: u32,
    sums: u32,
    padding: [u32; 21],
    more_padding: [u32; 32],
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    Sphere,
    Rows,
    Matrix,
}

#[derive(Clone, Copy)]
pub(super) struct Dispatch {
    pub kernel: Kernel,
    pub segment: usize,
    /// An index into [`Plan::batches`].
    pub batch: usize,
}

#[derive(Default)]
pub(super) struct Segment {
    pub constants: Vec<f64>,
    pub links: Vec<u32>,
    pub impulses: usize,
    pub momenta: usize,
    /// Each batch's first impulse, its stride and its blocks.
    pub members: Vec<(usize, usize, Vec<u32>)>,
}

pub(crate) struct Plan {
    pub(super) segments: Vec<Segment>,
    pub(super) batches: Vec<Batch>,
    /// The bodies at rest, or zeros for a matrix.
    pub(super) state: Vec<f64>,
    pub(super) sums: usize,
    /// One sweep; recomputing `state` from the impulses; the natural map's norm.
    pub(super) sweep: Vec<Dispatch>,
    pub(super) load: Vec<Dispatch>,
    pub(super) measure: Vec<Dispatch>,
    /// The device's velocities and N are the problem's times these powers of two, which brings both
    /// near 1 and so within the range of f32.
    pub(super) velocity_unit: f64,
    pub(super) mobility_unit: f64,
    /// The blocks that are updated together although they share a body, each with a shortened step.
    pub split_blocks: usize,
}

struct Builder<'a> {
    problem: &'a Problem,
    system: Option<&'a RigidSystem>,
    delassus: Option<(std::borrow::Cow<'a, SparseMatrix>, Vec<usize>)>,
    /// The most numbers in a binding.
    capacity: usize,
    /// The m_i that steps are divided by.
    step_scales: Vec<f64>,
    plan: Plan,
}

impl Plan {
    /// Fails if the problem cannot be cut into bindings of `capacity` numbers.
    pub fn new(problem: &Problem, schedule: Schedule, capacity: usize) -> Result<Self> {
        let system = problem.rigid_system();
        let mobility_unit = unit_scale(max_abs(problem.block_scales()));
        let state = match system {
            Some(system) => {
                let inverses = system
                    .bodies
                    .iter()
                    .flat_map(|body| body.whitened_inverse());
                inverses
                    .flat_map(|inverse| [0.0, 0.0, 0.0, inverse * mobility_unit])
                    .collect()
            }
            None => vec![0.0; 4 * problem.blocks().len()],
        };
        ensure!(
            state.len() <= capacity,
            "the bodies need {} numbers in one binding, and the adapter's hold {capacity}",
            state.len()
        );
        let plan = Self {
            segments: vec![Segment::default()],
            batches: Vec::new(),
            state,
            sums: 1,
            sweep: Vec::new(),
            load: Vec::new(),
            measure: Vec::new(),
            velocity_unit: unit_scale(max_abs(problem.free_velocities())),
            mobility_unit,
            split_blocks: 0,
        };
        let delassus = system
            .is_none()
            .then(|| (problem.delassus(), problem.row_owners()));
        let mut builder = Builder {
            problem,
            system,
            delassus,
            capacity,
            step_scales: problem.block_scales().to_vec(),
            plan,
        };
        builder.add_rest();
        let mut blocks: Vec<u32> = (0..problem.blocks().len() as u32).collect();
        match schedule {
            Schedule::Colored => builder.add_colors()?,
            Schedule::Jacobi => builder.add_stage(&blocks, schedule)?,
            Schedule::Racy => {
                blocks.shuffle(&mut rand_pcg::Pcg64Mcg::seed_from_u64(0));
                builder.add_stage(&blocks, schedule)?;
            }
        }
        let total = builder.dispatch(
            Kernel::Total,
            Batch {
                count: 1,
                sums: builder.plan.sums as u32,
                ..bytemuck::Zeroable::zeroed()
            },
        );
        builder.plan.measure.push(total);
        Ok(builder.plan)
    }
}

impl Builder<'_> {
    fn dispatch(&mut self, kernel: Kernel, batch: Batch) -> Dispatch {
        self.plan.batches.push(batch);
        Dispatch {
            kernel,
            segment: self.plan.segments.len() - 1,
            batch: self.plan.batches.len() - 1,
        }
    }

    fn add_rest(&mut self) {
        let entries = self.plan.state.len() / 4;
        for first in (0..entries).step_by(LARGEST_BATCH) {
            let batch = Batch {
                count: LARGEST_BATCH.min(entries - first) as u32,
                links: first as u32,
                ..bytemuck::Zeroable::zeroed()
            };
            let rest = self.dispatch(Kernel::Rest, batch);
            self.plan.load.push(rest);
        }
    }

    fn add_colors(&mut self) -> Result<()> {
        let stages = schedule::colored(self.problem);
        let mut blocks = schedule::sequence(&stages);
        let mut overflow = Vec::new();
        if let Some(system) = self.system.filter(|_| {
            stages
                .iter()
                .any(|&stage| stage >= COLORS + MOST_OVERFLOW_STAGES)
        }) {
            overflow =
                blocks.split_off(blocks.partition_point(|&block| stages[block as usize] < COLORS));
            self.split_masses(system, &overflow);
        }
        for stage in blocks.chunk_by(|&a, &b| stages[a as usize] == stages[b as usize]) {
            self.add_stage(stage, Schedule::Colored)?;
        }
        self.add_stage(&overflow, Schedule::Jacobi)
    }

    /// Mass splitting (Tonge, Benevolenski & Voroshilov 2012): a body that n of these blocks push at
    /// once counts as n times lighter in their steps, so that together they do not overshoot.
    fn split_masses(&mut self, system: &RigidSystem, blocks: &[u32]) {
        let mut sharers = vec![0.0; system.bodies.len()];
        blocks
            .iter()
            .flat_map(|&block| system.links[block as usize].bodies)
            .for_each(|body| sharers[body as usize] += 1.0);
        for &block in blocks {
            let (link, rows) = (
                &system.links[block as usize],
                self.problem.blocks()[block as usize].rows(),
            );
            let share = |(row, side): (usize, usize)| {
                let (body, load) = (
                    link.bodies[side] as usize,
                    system.jacobian_row(link, row)[side],
                );
                sharers[body]
                    * crate::problems::real::inner(&load, &system.bodies[body].velocity(load))
            };
            let split = (0..rows)
                .flat_map(|row| [(row, 0), (row, 1)])
                .map(share)
                .sum::<f64>()
                / rows as f64;
            self.step_scales[block as usize] = split.max(self.step_scales[block as usize]);
        }
        self.plan.split_blocks = blocks.len();
    }

    fn add_stage(&mut self, blocks: &[u32], schedule: Schedule) -> Result<()> {
        let mut kinds: BTreeMap<(Form, usize, bool), Vec<u32>> = BTreeMap::new();
        for &index in blocks {
            let form = match self
                .system
                .map(|system| system.links[index as usize].geometry)
            {
                Some(Geometry::Sphere(_)) => Form::Sphere,
                Some(Geometry::Rows(_)) => Form::Rows,
                None => Form::Matrix,
            };
            let block = self.problem.blocks()[index as usize];
            kinds
                .entry((form, block.rows(), block == Block::Bilateral))
                .or_default()
                .push(index);
        }
        let mut after_updates = Vec::new();
        for ((form, rows, bilateral), blocks) in kinds {
            // The widest fields are a general contact's 42 constants.
            for blocks in blocks.chunks(LARGEST_BATCH.min(self.capacity / 48).max(1)) {
                let shape = Batch {
                    form: form as u32,
                    rows: rows as u32,
                    bilateral: bilateral.into(),
                    ..bytemuck::Zeroable::zeroed()
                };
                let (direct, gathers) =
                    self.add_batch(blocks, form, shape, schedule != Schedule::Colored)?;
                let deferred = Batch {
                    deferred: 1,
                    ..direct
                };
                let [sweep, load, measure] = [
                    (
                        Kernel::Sweep,
                        if schedule == Schedule::Jacobi {
                            deferred
                        } else {
                            direct
                        },
                    ),
                    (
                        Kernel::Load,
                        if gathers.is_empty() { direct } else { deferred },
                    ),
                    (Kernel::Measure, direct),
                ]
                .map(|(kernel, batch)| self.dispatch(kernel, batch));
                self.plan.sweep.push(sweep);
                self.plan.load.extend([load].iter().chain(&gathers));
                self.plan.measure.push(measure);
                if schedule == Schedule::Jacobi {
                    after_updates.extend(if form == Form::Matrix {
                        vec![load]
                    } else {
                        gathers
                    });
                }
            }
        }
        self.plan.sweep.extend(after_updates);
        Ok(())
    }

    /// Stores a batch, and returns it with the dispatches that gather its momenta if it is `shared`.
    fn add_batch(
        &mut self,
        blocks: &[u32],
        form: Form,
        shape: Batch,
        shared: bool,
    ) -> Result<(Batch, Vec<Dispatch>)> {
        let (rows, stride) = (shape.rows as usize, blocks.len().next_multiple_of(SLICE));
        let jacobian_fields = [8, 12 * rows, 0][form as usize];
        let (mut constants, mut links) =
            (vec![0.0; (rows + 3 + jacobian_fields) * stride], Vec::new());
        for (item, &block) in blocks.iter().enumerate() {
            let (block, unit) = (block as usize, self.plan.mobility_unit);
            let free = self.problem.free_velocities()[self.problem.block_rows(block)]
                .iter()
                .map(|free| free * self.plan.velocity_unit);
            let law = [
                self.problem.blocks()[block].friction(),
                1.0 / (unit * self.step_scales[block]),
                unit * self.problem.block_scales()[block],
            ];
            free.chain(law)
                .enumerate()
                .for_each(|(field, value)| constants[field * stride + item] = value);
            if let Some(system) = self.system {
                store_jacobian(
                    system,
                    &system.links[block],
                    rows,
                    &mut constants[(rows + 3) * stride + item..],
                    stride,
                );
            }
        }
        let (mut levels, mut momenta) = (Vec::new(), 0);
        if let Some(system) = self.system {
            let pairs: Vec<[u32; 2]> = blocks
                .iter()
                .map(|&block| system.links[block as usize].bodies)
                .collect();
            append_fields(&mut links, &pairs);
            if shared {
                let gather = Gather::new(&pairs);
                append_fields(&mut links, &gather.slots);
                momenta = 6 * gather.slot_count;
                levels.extend(
                    gather
                        .levels
                        .iter()
                        .map(|tasks| (tasks.len(), append_fields(&mut links, tasks))),
                );
            }
        } else {
            self.append_matrix(blocks, &mut constants, &mut links)?;
        }
        ensure!(
            constants.len() <= self.capacity,
            "N needs {} numbers in one binding, and the adapter's hold {}",
            constants.len(),
            self.capacity
        );

        let fits = |segment: &Segment| {
            (segment.constants.len() + constants.len())
                .max(segment.momenta + momenta)
                .max(segment.links.len() + links.len())
                <= self.capacity
        };
        if !self.plan.segments.last().is_some_and(fits) {
            self.plan.segments.push(Segment::default());
        }
        let last = self.plan.segments.len() - 1;
        let segment = &mut self.plan.segments[last];
        let batch = Batch {
            count: blocks.len() as u32,
            stride: stride as u32,
            constants: segment.constants.len() as u32,
            links: segment.links.len() as u32,
            impulses: segment.impulses as u32,
            momenta: segment.momenta as u32,
            sums: self.plan.sums as u32,
            ..shape
        };
        segment.constants.extend(constants);
        segment.links.extend(links);
        segment
            .members
            .push((segment.impulses, stride, blocks.to_vec()));
        segment.impulses += stride * if rows == 1 { 1 } else { 3 };
        segment.momenta += momenta;
        self.plan.sums += blocks.len().div_ceil(GROUP);
        let gathers = levels.into_iter().map(|(count, first)| {
            let level = Batch {
                count: count as u32,
                stride: count.next_multiple_of(SLICE) as u32,
                links: batch.links + first as u32,
                ..batch
            };
            self.dispatch(Kernel::Gather, level)
        });
        Ok((batch, gathers.collect()))
    }

    /// N in 3×3 entries. The blocks of a slice take as much room as its longest, so their entries interleave.
    fn append_matrix(
        &self,
        blocks: &[u32],
        constants: &mut Vec<f64>,
        links: &mut Vec<u32>,
    ) -> Result<()> {
        let Some((delassus, owners)) = &self.delassus else {
            return Ok(());
        };
        let (mut heads, mut columns, first_value) = (Vec::new(), Vec::new(), constants.len());
        for slice in blocks.chunks(SLICE) {
            let start = columns.len() / SLICE;
            for (lane, &block) in slice.iter().enumerate() {
                let mut entries: BTreeMap<usize, [f64; 9]> = BTreeMap::new();
                for (offset, row) in self.problem.block_rows(block as usize).enumerate() {
                    for (column, value) in delassus.row(row) {
                        let within = column - self.problem.block_rows(owners[column]).start;
                        entries.entry(owners[column]).or_default()[3 * within + offset] =
                            value * self.plan.mobility_unit;
                    }
                }
                ensure!(
                    entries.len() <= LONGEST_ROW,
                    "block {block} is coupled to over {LONGEST_ROW} others"
                );
                heads.push([block, start as u32, entries.len() as u32]);
                columns.resize(columns.len().max((start + entries.len()) * SLICE), 0);
                constants.resize(first_value + 9 * columns.len(), 0.0);
                for (entry, (other, values)) in (start..).zip(entries) {
                    columns[entry * SLICE + lane] = other as u32;
                    (0..9).for_each(|at| {
                        constants[first_value + (9 * entry + at) * SLICE + lane] = values[at]
                    });
                }
            }
        }
        append_fields(links, &heads);
        links.extend(columns);
        Ok(())
    }
}

/// Appends each field for all the items in turn, and returns where the first starts.
fn append_fields<const FIELDS: usize>(links: &mut Vec<u32>, items: &[[u32; FIELDS]]) -> usize {
    let first = links.len();
    for field in 0..FIELDS {
        links.extend(items.iter().map(|item| item[field]));
        links.resize(first + (field + 1) * items.len().next_multiple_of(SLICE), 0);
    }
    first
}
