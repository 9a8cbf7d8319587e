//! Gathers islands into the buffers of their dispatches.

use super::island::{EncodedIsland, IslandLayout, IslandOffsets, WORDS_PER_ISLAND};
use crate::gpu::backend::buffers::{BufferPool, STORAGE};
use crate::gpu::backend::link::DeviceLink;
use crate::gpu::backend::pipelines::Kernel;
use crate::gpu::backend::progress::SolveProgress;
use crate::gpu::interface::DeviceResult;

/// Every adapter can dispatch this many workgroups.
const MOST_WORKGROUPS: usize = 65_535;

/// An island, and where it lies on the device.
pub(super) struct ResidentIsland {
    pub layout: IslandLayout,
    pub segment: usize,
    /// Its workgroup in that segment's dispatch.
    pub workgroup: usize,
    pub first_impulse: usize,
}

/// The islands of one dispatch: of one shape, and as many as fit one binding of each buffer.
pub(super) struct IslandSegment {
    pub kernel: Kernel,
    pub bindings: wgpu::BindGroup,
    pub impulses: wgpu::Buffer,
    pub impulse_count: usize,
    /// One for each island.
    pub progress: Vec<SolveProgress>,
    pub progress_buffer: wgpu::Buffer,
}

/// An [`IslandSegment`] on the host.
pub(super) struct StagedSegment {
    kernel: Kernel,
    /// Their places in `links` do not yet allow for the headers that come first.
    headers: Vec<[u32; WORDS_PER_ISLAND]>,
    constants: Vec<f64>,
    links: Vec<u32>,
    impulses: Vec<f64>,
    state: Vec<f64>,
}

impl StagedSegment {
    fn new(kernel: Kernel) -> Self {
        Self {
            kernel,
            headers: Vec::new(),
            constants: Vec::new(),
            links: Vec::new(),
            impulses: Vec::new(),
            state: Vec::new(),
        }
    }

    fn has_space_for(&self, island: &EncodedIsland, capacity: usize) -> bool {
        let islands = self.headers.len() + 1;
        islands <= MOST_WORKGROUPS
            && self.constants.len() + island.constants.len() <= capacity
            && WORDS_PER_ISLAND * islands + self.links.len() + island.links.len() <= capacity
            && self.state.len() + island.state.len() <= capacity
    }

    fn add(&mut self, island: &EncodedIsland) {
        self.headers.push(island.header(IslandOffsets {
            constants: self.constants.len(),
            links: self.links.len(),
            impulses: self.impulses.len(),
            state: self.state.len(),
        }));
        self.constants.extend(&island.constants);
        self.links.extend(&island.links);
        self.impulses.extend(&island.impulses);
        self.state.extend(&island.state);
    }

    pub fn upload(
        self,
        link: &mut DeviceLink,
        pool: &mut BufferPool,
        model: &wgpu::Buffer,
    ) -> DeviceResult<IslandSegment> {
        let islands = self.headers.len();
        let mut words = Vec::with_capacity(WORDS_PER_ISLAND * islands + self.links.len());
        for [constants, links, rest @ ..] in self.headers {
            words.extend([constants, links + (WORDS_PER_ISLAND * islands) as u32]);
            words.extend(rest);
        }
        words.extend(self.links);
        let constants = link.numbers_buffer(pool, &self.constants)?;
        let links = link.words_buffer(pool, &words)?;
        let impulses = link.numbers_buffer(pool, &self.impulses)?;
        let state = link.numbers_buffer(pool, &self.state)?;
        let progress_bytes = islands * SolveProgress::bytes(link.context.precision);
        let progress_buffer = pool.take(&link.context, STORAGE, progress_bytes)?;
        let buffers = [
            model,
            &constants,
            &links,
            &impulses,
            &state,
            &progress_buffer,
        ];
        Ok(IslandSegment {
            kernel: self.kernel,
            bindings: link.bind(self.kernel, &buffers),
            impulses,
            impulse_count: self.impulses.len(),
            progress: vec![SolveProgress::default(); islands],
            progress_buffer,
        })
    }
}

/// Adds an island to the last segment of its shape, or to a new one.
pub(super) fn stage(
    segments: &mut Vec<StagedSegment>,
    island: EncodedIsland,
    capacity: usize,
) -> ResidentIsland {
    let kernel = Kernel::Workgroup(island.layout.shape);
    let last = segments
        .iter()
        .rposition(|segment| segment.kernel == kernel);
    let open = last.filter(|&last| segments[last].has_space_for(&island, capacity));
    let segment = open.unwrap_or_else(|| {
        segments.push(StagedSegment::new(kernel));
        segments.len() - 1
    });
    let staged = &mut segments[segment];
    let workgroup = staged.headers.len();
    let first_impulse = staged.impulses.len();
    staged.add(&island);
    ResidentIsland {
        layout: island.layout,
        segment,
        workgroup,
        first_impulse,
    }
}
