//! How the momenta of a batch reach its bodies without atomics: each block writes to slots of its
//! own, and a body sums its slots. A body with many sums them in a tree, so it holds nothing up.

use crate::problems::rigid::GROUND;

/// The most slots that one invocation sums.
const FAN_IN: u32 = 32;
/// Marks a destination as a body.
const TO_BODY: u32 = 1 << 31;

pub(super) struct Gather {
    /// Each block's slot for each of its bodies.
    pub slots: Vec<[u32; 2]>,
    /// The levels of the trees. A task is its first slot, its number of slots and its destination.
    pub levels: Vec<Vec<[u32; 3]>>,
    pub slot_count: usize,
}

impl Gather {
    pub fn new(pairs: &[[u32; 2]]) -> Self {
        let moving = || {
            pairs
                .as_flattened()
                .iter()
                .copied()
                .filter(|&body| body != GROUND)
        };
        let (lowest, highest) = (moving().min().unwrap_or(0), moving().max().unwrap_or(0));
        let mut next = vec![0_u32; (highest - lowest) as usize + 1];
        moving().for_each(|body| next[(body - lowest) as usize] += 1);
        let (mut open, mut used) = (Vec::new(), 0);
        for (body, entry) in (lowest..).zip(&mut next).filter(|(_, count)| **count > 0) {
            let count = std::mem::replace(entry, used);
            open.push([used, count, body]);
            used += count;
        }
        let mut take_slot = |body: u32| {
            let slot = &mut next[body.saturating_sub(lowest) as usize];
            std::mem::replace(slot, *slot + u32::from(body != GROUND))
        };
        let slots = pairs.iter().map(|pair| pair.map(&mut take_slot)).collect();
        let mut levels = Vec::new();
        while !open.is_empty() {
            let mut tasks = Vec::with_capacity(open.len());
            for [first, count, body] in std::mem::take(&mut open) {
                if count <= FAN_IN {
                    tasks.push([first, count, TO_BODY | body]);
                    continue;
                }
                let parts = count.div_ceil(FAN_IN);
                tasks.extend((0..parts).map(|part| {
                    [
                        first + part * FAN_IN,
                        FAN_IN.min(count - part * FAN_IN),
                        used + part,
                    ]
                }));
                open.push([used, parts, body]);
                used += parts;
            }
            levels.push(tasks);
        }
        Self {
            slots,
            levels,
            slot_count: used as usize,
        }
    }
}
