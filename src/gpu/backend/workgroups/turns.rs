//! How many sweeps a workgroup may do in one dispatch, from a count of the turns of its loops.

use crate::gpu::backend::progress::test_interval;
use crate::gpu::interface::DeviceMethod;
use crate::problems::Laws;

/// The most turns of loops that one invocation takes in a dispatch. Mesa's software adapter
/// silently ends an invocation's loops after 65,535.
const MOST_TURNS: usize = 60_000;
/// So many teams do those turns in about half a second on a card with slow f64, which is within any
/// watchdog's patience. A workgroup runs on one multiprocessor, so one with more teams gets fewer.
const TEAMS_AT_MOST_TURNS: usize = 64;
/// A block's projection and slip pass through a pyramid's mirrors in this many loops, counting both
/// sides of each branch.
const MIRROR_LOOPS: usize = 5;
/// The other loops that a sweep enters or passes over, each at the cost of a last, idle turn.
const LOOPS_PER_SWEEP: usize = 6;
/// The first sweeps, which are each followed by a test.
const SHORTEST_STRETCH: u32 = 32;

/// What an island's loops run over.
pub(super) struct IslandSize {
    pub lanes: usize,
    pub team: usize,
    pub rounds: usize,
    pub blocks: usize,
    /// In entries of N; `None` for bodies.
    pub longest_row: Option<usize>,
    /// Of `state`, without and with its second copy.
    pub entries: usize,
    pub held_entries: usize,
}

/// The turns of summing a row of N, and then a team's sums.
pub(super) fn row_turns(longest_row: Option<usize>, team: usize) -> usize {
    longest_row.map_or(0, |length| length.div_ceil(team) + 2 + sum_turns(team))
}

fn sum_turns(lanes: usize) -> usize {
    lanes.ilog2() as usize + 1
}

/// The turns of loops that an invocation takes, at most. A loop takes one even if it is empty.
#[derive(Clone, Copy)]
pub(super) struct TurnCounts {
    /// The part of a sweep's that its rounds take.
    pub of_rounds: usize,
    sweep: usize,
    refresh: usize,
    test: usize,
    /// Of copying the state in and out.
    dispatch: usize,
    /// What a dispatch may take, unless its one sweep needs more.
    allowed: usize,
}

impl TurnCounts {
    pub fn new(size: &IslandSize, method: &DeviceMethod) -> Self {
        // The pipelines for the cone have no loop over mirrors.
        let laws = Laws::new(method.model);
        let pyramid = laws.of_contact().pyramid();
        let mirrors = pyramid.map_or(0, |pyramid| MIRROR_LOOPS * (pyramid.mirror_count() + 1));
        let block = 1 + row_turns(size.longest_row, size.team) + mirrors;
        let state = size.held_entries.div_ceil(size.lanes) + 1;
        // A sweep without a test still passes through the loops of one block's test.
        let mut sweep = (size.rounds + 1) * block + LOOPS_PER_SWEEP;
        if size.held_entries > size.entries {
            sweep += state;
        }
        if method.has_momentum() {
            sweep += sum_turns(size.lanes);
        }
        Self {
            of_rounds: size.rounds * block,
            sweep,
            refresh: size.rounds + state,
            test: size.blocks.div_ceil(size.lanes / size.team) * block + sum_turns(size.lanes),
            dispatch: 2 * state,
            allowed: MOST_TURNS / (size.lanes / size.team).div_ceil(TEAMS_AT_MOST_TURNS),
        }
    }

    /// The most sweeps that one dispatch may do after so many.
    pub fn most_sweeps(&self, done: u32, method: &DeviceMethod) -> u32 {
        match self.sweeps_within(self.allowed, done, method) {
            0 => self.sweeps_within(MOST_TURNS, done, method).min(1),
            sweeps => sweeps,
        }
    }

    fn sweeps_within(&self, turns: usize, done: u32, method: &DeviceMethod) -> u32 {
        let refreshes_in_a_row = if method.has_momentum() { 2 } else { 1 };
        let refresh = refreshes_in_a_row * self.refresh;
        let once = self.dispatch + refresh + self.test;
        let mut turns_left = turns.saturating_sub(once);
        let mut sweeps = 0;
        // The tests thin out, so the count goes on by stretches, each at its first spacing.
        loop {
            let interval = test_interval(done.wrapping_add(sweeps)) as usize;
            let per_sweep = self.sweep
                + self.test.div_ceil(interval)
                + refresh.div_ceil(method.refresh_period as usize);
            let stretch = done.saturating_add(sweeps).max(SHORTEST_STRETCH) as usize;
            if turns_left < stretch * per_sweep {
                return sweeps + (turns_left / per_sweep) as u32;
            }
            turns_left -= stretch * per_sweep;
            sweeps += stretch as u32;
        }
    }
}
