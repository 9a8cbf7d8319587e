//! How the momenta of a part reach its bodies without atomics.
//!
//! Each block writes to slots of its own, and a body sums its slots. A body with many sums them in
//! a tree, so that it holds nothing up.

use crate::problems::operator::rigid::GROUND;

/// The most slots that one invocation sums.
const FAN_IN: u32 = 32;
/// Marks a destination as a body, as in `grid.wgsl`.
const TO_BODY: u32 = 1 << 31;

/// The slots of one part, and the sums that empty them.
pub(super) struct GatherTrees {
    /// Each block's slot for each of its two bodies. The ground's is never used.
    pub slots: Vec<[u32; 2]>,
    /// The levels of the trees, from the leaves. Each is one dispatch.
    pub levels: Vec<Vec<SlotSum>>,
    /// The blocks' slots and those of the partial sums.
    pub slot_count: usize,
}

/// One invocation's work: the sum of some consecutive slots.
#[derive(Clone, Copy, Debug)]
pub(super) struct SlotSum {
    first: u32,
    count: u32,
    destination: SumDestination,
}

#[derive(Clone, Copy, Debug)]
enum SumDestination {
    Body(u32),
    /// A slot that the next level reads.
    Slot(u32),
}

impl SlotSum {
    /// Its fields in `links` of `grid.wgsl`.
    pub fn fields(&self) -> [u32; 3] {
        let destination = match self.destination {
            SumDestination::Body(body) => TO_BODY | body,
            SumDestination::Slot(slot) => slot,
        };
        [self.first, self.count, destination]
    }
}

impl GatherTrees {
    /// `pairs` holds the two bodies of each block.
    pub fn new(pairs: &[[u32; 2]]) -> Self {
        let mut trees = Self {
            slots: vec![[0; 2]; pairs.len()],
            levels: Vec::new(),
            slot_count: 0,
        };
        let mut pending = trees.assign_slots(pairs);
        while !pending.is_empty() {
            pending = trees.add_level(&pending);
        }
        trees
    }

    /// Gives each moving body consecutive slots in its blocks' order, and returns each body's sum.
    fn assign_slots(&mut self, pairs: &[[u32; 2]]) -> Vec<SlotSum> {
        let bodies = pairs.as_flattened();
        let moving = || bodies.iter().copied().filter(|&body| body != GROUND);
        // A part may touch few of the bodies, so the tables start at its lowest.
        let lowest = moving().min().unwrap_or(0);
        let highest = moving().max().unwrap_or(0);
        let mut counts = vec![0; (highest - lowest) as usize + 1];
        for body in moving() {
            counts[(body - lowest) as usize] += 1;
        }

        let mut sums = Vec::new();
        let mut next_slots = Vec::with_capacity(counts.len());
        for (body, count) in (lowest..).zip(counts) {
            let first = self.take_slots(count);
            next_slots.push(first);
            if count > 0 {
                sums.push(SlotSum {
                    first,
                    count,
                    destination: SumDestination::Body(body),
                });
            }
        }

        for (slot, &body) in self.slots.as_flattened_mut().iter_mut().zip(bodies) {
            if body != GROUND {
                let next_slot = &mut next_slots[(body - lowest) as usize];
                *slot = *next_slot;
                *next_slot += 1;
            }
        }
        sums
    }

    /// Adds a level that does the short sums and shortens the others, which it returns.
    fn add_level(&mut self, pending: &[SlotSum]) -> Vec<SlotSum> {
        let mut level = Vec::with_capacity(pending.len());
        let mut shortened = Vec::new();
        for &sum in pending {
            if sum.count <= FAN_IN {
                level.push(sum);
                continue;
            }
            let parts = sum.count.div_ceil(FAN_IN);
            let first_partial = self.take_slots(parts);
            for part in 0..parts {
                level.push(SlotSum {
                    first: sum.first + part * FAN_IN,
                    count: FAN_IN.min(sum.count - part * FAN_IN),
                    destination: SumDestination::Slot(first_partial + part),
                });
            }
            shortened.push(SlotSum {
                first: first_partial,
                count: parts,
                destination: sum.destination,
            });
        }
        self.levels.push(level);
        shortened
    }

    /// Returns the first of `count` new slots.
    fn take_slots(&mut self, count: u32) -> u32 {
        let first = self.slot_count as u32;
        self.slot_count += count as usize;
        first
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_body_receives_the_sum_of_its_own_momenta() {
        // Body 3 has more than FAN_IN² blocks, so its tree has three levels.
        let mut pairs: Vec<[u32; 2]> = (0..1100).map(|block| [3, 5 + block % 40]).collect();
        pairs.extend([[GROUND, 7], [50, GROUND]]);
        let trees = GatherTrees::new(&pairs);
        assert_eq!(trees.levels.len(), 3);

        let mut expected = [0_usize; 51];
        let mut slots = vec![None; trees.slot_count];
        for (index, &body) in pairs.as_flattened().iter().enumerate() {
            if body != GROUND {
                let momentum = index * index;
                expected[body as usize] += momentum;
                let slot = trees.slots.as_flattened()[index] as usize;
                assert_eq!(slots[slot].replace(momentum), None);
            }
        }

        let mut received = [0; 51];
        for level in &trees.levels {
            // The sums of one level run at once, so none may need another's result.
            let before = slots.clone();
            for sum in level {
                assert!(sum.count <= FAN_IN);
                let terms = &before[sum.first as usize..][..sum.count as usize];
                let total: usize = terms.iter().map(|term| term.unwrap()).sum();
                match sum.destination {
                    SumDestination::Body(body) => received[body as usize] += total,
                    SumDestination::Slot(slot) => slots[slot as usize] = Some(total),
                }
            }
        }
        assert_eq!(received, expected);
    }
}
