//! A list of distinct indices that also knows the position of each.

/// The position of an index that is not in the list. It lies beyond the end of any slice.
const ABSENT: usize = usize::MAX;

#[derive(Default)]
pub(super) struct IndexSet {
    members: Vec<usize>,
    positions: Vec<usize>,
}

impl IndexSet {
    /// Empties the list, for indices below `bound`.
    pub fn reset(&mut self, bound: usize) {
        self.members.clear();
        self.positions.clear();
        self.positions.resize(bound, ABSENT);
    }

    pub fn members(&self) -> &[usize] {
        &self.members
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }

    pub fn contains(&self, index: usize) -> bool {
        self.positions[index] != ABSENT
    }

    /// Of a member.
    pub fn position(&self, index: usize) -> usize {
        self.positions[index]
    }

    /// An index's entry among values that go by position; 0 if it is no member.
    #[inline]
    pub fn entry(&self, values: &[f64], index: usize) -> f64 {
        values.get(self.positions[index]).copied().unwrap_or(0.0)
    }

    pub fn push(&mut self, index: usize) {
        self.positions[index] = self.members.len();
        self.members.push(index);
    }

    /// Removes the member at this position. The last one takes its place.
    pub fn swap_remove(&mut self, position: usize) {
        let removed = self.members.swap_remove(position);
        self.positions[removed] = ABSENT;
        if let Some(&moved) = self.members.get(position) {
            self.positions[moved] = position;
        }
    }
}
