//! Sorts the blocks into the stages of a sweep on the device.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;

use crate::gpu::interface::DeviceSchedule;
use crate::kernels::schedule::{self, COLORS};
use crate::problems::Problem;
use crate::problems::operator::rigid::RigidSystem;
use crate::problems::slices::inner;

/// Blocks that found no colour follow one another in up to this many stages, exactly as on the
/// processor. Beyond it, a body with very many contacts would serialise the sweep.
const MOST_OVERFLOW_STAGES: u32 = 192;

/// Whether a sweep with each block in this stage has too many stages.
pub(crate) fn is_crowded(stages: &[u32]) -> bool {
    stages
        .iter()
        .any(|&stage| stage >= COLORS + MOST_OVERFLOW_STAGES)
}

/// Blocks that are updated at the same time.
pub(super) struct DeviceStage {
    pub blocks: Vec<u32>,
    /// Unless it is `Colored`, the blocks may share bodies.
    pub schedule: DeviceSchedule,
}

/// One sweep.
pub(super) struct DeviceStages {
    pub stages: Vec<DeviceStage>,
    /// What each block's step is divided by, if masses are split: m_i, or more.
    pub split_scales: Option<Vec<f64>>,
    /// The blocks whose masses are split.
    pub split_blocks: usize,
}

impl DeviceStages {
    pub fn new(problem: &Problem, schedule: DeviceSchedule) -> Self {
        let mut sweep = Self {
            stages: Vec::new(),
            split_scales: None,
            split_blocks: 0,
        };
        if schedule == DeviceSchedule::Colored {
            sweep.add_colors(problem);
            return sweep;
        }
        let mut blocks: Vec<u32> = (0..problem.blocks().len() as u32).collect();
        if schedule == DeviceSchedule::Racy {
            blocks.shuffle(&mut Pcg64Mcg::seed_from_u64(0));
        }
        sweep.stages.push(DeviceStage { blocks, schedule });
        sweep
    }

    /// The processor's stages. If those are too many, the blocks without a colour take one Jacobi
    /// step together.
    fn add_colors(&mut self, problem: &Problem) {
        let stages = schedule::colored(problem);
        let stage_of = |block: u32| stages[block as usize];
        let mut blocks = schedule::sequence(&stages);
        let mut overflow = Vec::new();
        if let Some(system) = problem.rigid_system()
            && is_crowded(&stages)
        {
            let colored_count = blocks.partition_point(|&block| stage_of(block) < COLORS);
            overflow = blocks.split_off(colored_count);
            self.split_masses(problem, system, &overflow);
        }
        for stage in blocks.chunk_by(|&a, &b| stage_of(a) == stage_of(b)) {
            self.stages.push(DeviceStage {
                blocks: stage.to_vec(),
                schedule: DeviceSchedule::Colored,
            });
        }
        if !overflow.is_empty() {
            self.stages.push(DeviceStage {
                blocks: overflow,
                schedule: DeviceSchedule::Jacobi,
            });
        }
    }

    /// Mass splitting (Tonge, Benevolenski & Voroshilov 2012): a body that n of these blocks push
    /// at once counts as n times lighter in their steps, so that together they do not overshoot.
    fn split_masses(&mut self, problem: &Problem, system: &RigidSystem, blocks: &[u32]) {
        let scales = self.split_scales.insert(problem.step_scales().to_vec());
        let mut sharers = vec![0.0; system.bodies.len()];
        for &block in blocks {
            for body in system.links[block as usize].bodies {
                sharers[body as usize] += 1.0;
            }
        }
        for &block in blocks {
            let block = block as usize;
            let link = &system.links[block];
            let rows = problem.blocks()[block].rows();
            // The trace of N_ii with the lighter bodies.
            let mut trace = 0.0;
            for row in 0..rows {
                for (body, load) in link.bodies.into_iter().zip(system.jacobian_row(link, row)) {
                    let response = system.bodies[body as usize].velocity(load);
                    trace += sharers[body as usize] * inner(&load, &response);
                }
            }
            let mean_diagonal = trace / rows as f64;
            scales[block] = mean_diagonal.max(scales[block]);
        }
        self.split_blocks = blocks.len();
    }
}
