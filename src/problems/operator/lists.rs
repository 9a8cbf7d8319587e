//! Lists of indices, stored one after another.

/// The entries after the last list's end make up the list that is being written.
#[derive(Debug)]
pub(super) struct IndexLists {
    /// Where each list starts, and then where the last ends.
    starts: Vec<usize>,
    pub entries: Vec<usize>,
}

impl IndexLists {
    pub fn with_capacity(lists: usize, entries: usize) -> Self {
        let mut starts = Vec::with_capacity(lists + 1);
        starts.push(0);
        Self {
            starts,
            entries: Vec::with_capacity(entries),
        }
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub fn get(&self, list: usize) -> &[usize] {
        &self.entries[self.starts[list]..self.starts[list + 1]]
    }

    /// Where the list that is being written starts.
    pub fn open_start(&self) -> usize {
        self.starts[self.count()]
    }

    /// Ends the list that is being written.
    pub fn end_list(&mut self) {
        self.starts.push(self.entries.len());
    }

    /// For each number below `count`, the lists with an entry that `number_of` maps to it. A list
    /// comes once for each run of such entries.
    pub fn inverted(&self, count: usize, number_of: &[usize]) -> Self {
        let mut starts = vec![0; count + 1];
        self.for_each_run(number_of, |_, number| starts[number] += 1);
        for number in 0..count {
            starts[number + 1] += starts[number];
        }
        // Each start is now its list's end, and moves down as the list fills.
        let mut entries = vec![0; starts[count]];
        self.for_each_run(number_of, |list, number| {
            starts[number] -= 1;
            entries[starts[number]] = list;
        });
        Self { starts, entries }
    }

    /// Calls `visit` with the list and the number of each run, from the last list to the first.
    #[inline(always)]
    fn for_each_run(&self, number_of: &[usize], mut visit: impl FnMut(usize, usize)) {
        for list in (0..self.count()).rev() {
            let mut last = usize::MAX;
            for &entry in self.get(list) {
                if number_of[entry] != last {
                    last = number_of[entry];
                    visit(list, last);
                }
            }
        }
    }
}
