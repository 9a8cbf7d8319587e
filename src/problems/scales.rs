//! The m_i of a problem's blocks, by which impulses are scaled to velocities.

use super::BlockList;

/// A projected step diverges on a diagonal entry above 2m_i, and crawls on one just below.
const LARGEST_OVERSHOOT: f64 = 1.8;

#[derive(Debug)]
pub(super) struct BlockScales {
    /// m_i: the mean diagonal entry of N_ii with its friction sets made round, or 1 if that is not
    /// positive.
    pub of_blocks: Vec<f64>,
    /// The blocks whose m_i is 1 for want of a positive diagonal.
    pub unscaled_blocks: usize,
    /// What a projected step divides by, where that is not m_i for every block.
    pub of_steps: Option<Vec<f64>>,
}

impl BlockScales {
    /// From the diagonal of N, by which it also balances the list's friction sets.
    pub fn new(list: &mut BlockList, diagonal: &[f64]) -> Self {
        let mut scales = Self {
            of_blocks: Vec::with_capacity(list.blocks.len()),
            unscaled_blocks: 0,
            of_steps: None,
        };
        let mut first_row = 0;
        for index in 0..list.blocks.len() {
            let entries = &diagonal[first_row..first_row + list.blocks[index].rows()];
            first_row += entries.len();
            if let Some(contact) = list.set_contact_mut(index) {
                let scale = scales.push(contact.round_trace(entries), entries.len());
                contact.balance(entries, scale);
            } else {
                scales.push(entries.iter().sum(), entries.len());
            }
        }
        if list.compliance.is_some() {
            scales.shorten_soft_steps(list, diagonal);
        }
        scales
    }

    /// A contact that is soft along its normal alone has a diagonal entry of nearly 3m_i, on which
    /// a step of 1/m_i overshoots for ever. It takes the step of that entry.
    fn shorten_soft_steps(&mut self, list: &BlockList, diagonal: &[f64]) {
        let mut first_row = 0;
        for (index, block) in list.blocks.iter().enumerate() {
            let entries = &diagonal[first_row..first_row + block.rows()];
            first_row += entries.len();
            let largest = entries.iter().copied().fold(0.0, f64::max);
            if block.is_plain() && largest > LARGEST_OVERSHOOT * self.of_blocks[index] {
                self.of_steps.get_or_insert_with(|| self.of_blocks.clone())[index] = largest;
            }
        }
    }

    /// Adds the m_i of a block with this trace, and returns it.
    fn push(&mut self, trace: f64, rows: usize) -> f64 {
        let mean = trace / rows as f64;
        if mean > 0.0 {
            self.of_blocks.push(mean);
            return mean;
        }
        self.unscaled_blocks += 1;
        self.of_blocks.push(1.0);
        1.0
    }
}
