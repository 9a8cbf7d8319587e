//! A problem's islands as `workgroup.wgsl` reads them. Laying them out needs no device.

use super::shapes::WorkgroupShapes;
use super::split::IslandSplit;
use super::turns::{IslandSize, TurnCounts, row_turns};
use crate::common::{Result, ensure};
use crate::gpu::backend::encoding::{
    DeviceCoupling, DeviceUnits, EncodedPart, NUMBERS_PER_STATE_ENTRY, PartEncoder, resting_body,
};
use crate::gpu::backend::part::PartKind;
use crate::gpu::backend::pipelines::WorkgroupShape;
use crate::gpu::interface::{DeviceMethod, DeviceSchedule, DeviceTask};
use crate::problems::Problem;
use crate::problems::operator::rigid::GROUND;

/// As in `workgroup.wgsl`.
pub(super) const WORDS_PER_ISLAND: usize = 8;
const WORDS_PER_BLOCK: usize = 4;
/// In choosing the size of a team, a block's update counts as this many entries of its row.
const UPDATE_IN_ENTRIES: usize = 4;

/// One problem, laid out.
pub(crate) struct ProblemIslands {
    pub(super) islands: Vec<EncodedIsland>,
}

/// One workgroup's numbers, with offsets that count from the island's own start.
pub(super) struct EncodedIsland {
    pub constants: Vec<f64>,
    pub links: Vec<u32>,
    pub impulses: Vec<f64>,
    pub state: Vec<f64>,
    pub layout: IslandLayout,
}

/// What the host keeps of an island once it is uploaded.
pub(super) struct IslandLayout {
    pub shape: WorkgroupShape,
    /// Each block, with the place of its impulse.
    pub blocks: Vec<PlacedBlock>,
    entries: usize,
    rounds: usize,
    team: usize,
    pub turns: TurnCounts,
}

#[derive(Clone, Copy)]
pub(super) struct PlacedBlock {
    pub index: u32,
    pub first_impulse: u32,
}

impl ProblemIslands {
    /// Fails if an island is too large for a workgroup, or for a binding of `capacity` numbers.
    pub fn new(
        encoder: &mut PartEncoder<'_>,
        split: &IslandSplit,
        task: DeviceTask<'_>,
        method: &DeviceMethod,
        shapes: WorkgroupShapes,
        capacity: usize,
    ) -> Result<Self> {
        let states = number_within_islands(encoder, split);
        let builder = IslandBuilder {
            encoder,
            split,
            task,
            method,
            shapes,
        };
        let mut islands = Vec::new();
        for (blocks, state) in split.islands.iter().zip(states) {
            let island = builder.build(blocks, state)?;
            ensure!(
                island.largest_array() + WORDS_PER_ISLAND <= capacity,
                "an island needs {} numbers in one binding, and the adapter's hold {capacity}",
                island.largest_array() + WORDS_PER_ISLAND
            );
            islands.push(island);
        }
        Ok(Self { islands })
    }
}

/// Numbers each island's bodies from 1, or its blocks from 0 for a matrix. Returns each island's
/// `state` at rest.
fn number_within_islands(encoder: &mut PartEncoder<'_>, split: &IslandSplit) -> Vec<Vec<f64>> {
    let problem = encoder.problem();
    let mut states = Vec::new();
    let Some(system) = problem.rigid_system() else {
        let numbering = encoder.numbering.insert(vec![0; problem.blocks().len()]);
        for blocks in &split.islands {
            for (number, &block) in (0..).zip(blocks) {
                numbering[block as usize] = number;
            }
            states.push(vec![0.0; NUMBERS_PER_STATE_ENTRY * blocks.len()]);
        }
        return states;
    };
    let numbering = encoder.numbering.insert(vec![GROUND; system.bodies.len()]);
    for blocks in &split.islands {
        let mut bodies = vec![GROUND as usize];
        for &block in blocks {
            for body in system.links[block as usize].bodies {
                if body != GROUND && numbering[body as usize] == GROUND {
                    numbering[body as usize] = bodies.len() as u32;
                    bodies.push(body as usize);
                }
            }
        }
        let at_rest = |body: usize| resting_body(system, body, encoder.units);
        states.push(bodies.into_iter().flat_map(at_rest).collect());
    }
    states
}

struct IslandBuilder<'a> {
    encoder: &'a PartEncoder<'a>,
    split: &'a IslandSplit,
    task: DeviceTask<'a>,
    method: &'a DeviceMethod,
    shapes: WorkgroupShapes,
}

impl IslandBuilder<'_> {
    fn build(&self, blocks: &[u32], mut state: Vec<f64>) -> Result<EncodedIsland> {
        let entries = state.len() / NUMBERS_PER_STATE_ENTRY;
        if self.method.has_momentum() || self.method.schedule == DeviceSchedule::Jacobi {
            state.extend_from_within(..);
        }
        let mut layout = self.layout(blocks, entries, state.len() / NUMBERS_PER_STATE_ENTRY);
        ensure!(
            layout.turns.most_sweeps(0, self.method) > 0,
            "an island of {} blocks is too much for one workgroup",
            blocks.len()
        );

        let mut encoded = EncodedPart {
            links: vec![0; WORDS_PER_BLOCK * blocks.len()],
            ..EncodedPart::default()
        };
        let mut first_of_round = 0;
        for stage in self.split.stages_of(blocks) {
            for round in stage.chunks(layout.shape.lanes / layout.team) {
                encoded.links.push(first_of_round);
                first_of_round += round.len() as u32;
            }
        }
        encoded.links.push(first_of_round);

        let mut impulses = Vec::new();
        for (place, &block) in blocks.iter().enumerate() {
            let kind = self.encoder.kind_of(block as usize);
            let record = [
                shape_word(kind),
                encoded.constants.len() as u32,
                encoded.links.len() as u32,
                impulses.len() as u32,
            ];
            encoded.links[WORDS_PER_BLOCK * place..][..WORDS_PER_BLOCK].copy_from_slice(&record);
            self.encoder
                .append(kind, &[block], DeviceSchedule::Colored, &mut encoded)?;
            layout.blocks.push(PlacedBlock {
                index: block,
                first_impulse: impulses.len() as u32,
            });
            self.append_guess(block as usize, kind, &mut impulses);
        }
        Ok(EncodedIsland {
            constants: encoded.constants,
            links: encoded.links,
            impulses,
            state,
            layout,
        })
    }

    fn append_guess(&self, block: usize, kind: PartKind, impulses: &mut Vec<f64>) {
        let end = impulses.len() + kind.impulse_fields();
        if let Some(guess) = self.task.guess {
            let own = &guess[self.task.problem.block_rows(block)];
            impulses.extend(own.iter().map(|value| value * self.encoder.units.impulse()));
        }
        impulses.resize(end, 0.0);
    }

    /// The shape and the rounds of an island, without its blocks. `held_entries` counts the second
    /// copy of the state too.
    fn layout(&self, blocks: &[u32], entries: usize, held_entries: usize) -> IslandLayout {
        let longest_row = match &self.encoder.coupling {
            DeviceCoupling::Bodies(_) => None,
            DeviceCoupling::Matrix(matrix) => blocks
                .iter()
                .map(|&block| matrix.row(block as usize).len())
                .max(),
        };
        let stages: Vec<usize> = self.split.stages_of(blocks).map(<[u32]>::len).collect();
        let updates = blocks.len() * longest_row.unwrap_or(1) / stages.len();
        let shape = self
            .shapes
            .choose(longest_row.is_some(), held_entries, updates);
        let rounds_with = |team: usize| -> usize {
            stages
                .iter()
                .map(|size| size.div_ceil(shape.lanes / team))
                .sum()
        };
        let teams = (0..=shape.lanes.ilog2()).map(|power| 1 << power);
        let time_with =
            |&team: &usize| rounds_with(team) * (UPDATE_IN_ENTRIES + row_turns(longest_row, team));
        let team = teams.min_by_key(time_with).unwrap_or(1);

        let rounds = rounds_with(team);
        let size = IslandSize {
            lanes: shape.lanes,
            team,
            rounds,
            blocks: blocks.len(),
            longest_row,
            entries,
            held_entries,
        };
        IslandLayout {
            shape,
            blocks: Vec::with_capacity(blocks.len()),
            entries,
            rounds,
            team,
            turns: TurnCounts::new(&size, self.method),
        }
    }
}

/// The first word of a block's record.
fn shape_word(kind: PartKind) -> u32 {
    let part = kind.uniform();
    part.form | part.kind << 4 | part.rows << 8 | part.compliance << 12 | part.jacobian << 16
}

impl EncodedIsland {
    /// A block has more constants than impulses, so those need no look.
    fn largest_array(&self) -> usize {
        self.constants
            .len()
            .max(self.links.len())
            .max(self.state.len())
    }

    /// `Island` of `workgroup.wgsl`, where its arrays start at these places.
    pub fn header(&self, start: IslandOffsets) -> [u32; WORDS_PER_ISLAND] {
        let layout = &self.layout;
        let fields = [
            start.constants,
            start.links,
            start.impulses,
            start.state / NUMBERS_PER_STATE_ENTRY,
            layout.entries,
            layout.blocks.len(),
            layout.rounds,
            layout.team,
        ];
        fields.map(|field| field as u32)
    }

    /// The bytes that a sweep must read and write if each body is moved once.
    pub fn sweep_bytes(&self, bytes_per_number: usize) -> usize {
        let numbers = self.constants.len() + 2 * (self.impulses.len() + self.state.len());
        numbers * bytes_per_number + size_of_val(self.links.as_slice())
    }
}

/// A place in each of the arrays, in numbers or words.
#[derive(Clone, Copy, Default)]
pub(super) struct IslandOffsets {
    pub constants: usize,
    pub links: usize,
    pub impulses: usize,
    pub state: usize,
}

impl IslandLayout {
    /// In updates by one invocation, idle ones included.
    pub fn work_per_sweep(&self) -> f64 {
        (self.shape.lanes * self.turns.of_rounds) as f64
    }

    /// Copies the island's impulses to their rows of `all`.
    pub fn unpack(&self, problem: &Problem, units: DeviceUnits, packed: &[f64], all: &mut [f64]) {
        for block in &self.blocks {
            let own = &packed[block.first_impulse as usize..];
            for (row, value) in problem.block_rows(block.index as usize).zip(own) {
                all[row] = value / units.impulse();
            }
        }
    }
}
