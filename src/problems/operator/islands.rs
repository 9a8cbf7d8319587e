//! The islands of a matrix-free problem: groups of blocks that share no degree of freedom, not even
//! through M.

use super::graph::connected_components;
use super::lists::IndexLists;
use super::patches::Patches;
use crate::problems::SparseMatrix;

/// The degrees of freedom in groups that M does not couple, such as bodies or whole robots.
#[derive(Clone, Debug)]
pub(crate) struct MassParts {
    /// Each part's degrees of freedom, rising.
    pub dofs: Vec<Vec<usize>>,
    /// For each degree of freedom, its part.
    part_of: Vec<usize>,
}

impl MassParts {
    pub fn new(mass: &SparseMatrix) -> Self {
        Self::of_bodies(mass, 1)
    }

    /// Parts that also keep each run of so many degrees of freedom together.
    pub fn of_bodies(mass: &SparseMatrix, dofs_per_body: usize) -> Self {
        let through_mass = mass.triplets().map(|(row, column, _)| (row, column));
        let within_bodies = (0..mass.rows()).map(|dof| (dof, dof - dof % dofs_per_body));
        let dofs = connected_components(mass.rows(), through_mass.chain(within_bodies));
        let mut part_of = vec![0; mass.rows()];
        for (part, members) in dofs.iter().enumerate() {
            for &dof in members {
                part_of[dof] = part;
            }
        }
        Self { dofs, part_of }
    }

    /// The degrees of freedom of all parts that these rows of Dᵀ load, rising.
    pub fn moved_by(&self, jacobian: &SparseMatrix, rows: &[usize]) -> Vec<usize> {
        let loaded = rows.iter().flat_map(|&row| jacobian.row(row));
        let mut parts: Vec<usize> = loaded.map(|(dof, _)| self.part_of[dof]).collect();
        parts.sort_unstable();
        parts.dedup();
        let mut dofs: Vec<usize> = parts
            .iter()
            .flat_map(|&part| &self.dofs[part])
            .copied()
            .collect();
        dofs.sort_unstable();
        dofs
    }
}

/// Each island's patches of blocks, and the degrees of freedom that they move.
///
/// Both come in the order of a breadth-first search, which keeps neighbours near each other. A
/// part of M stays together and in its own order.
#[derive(Debug)]
pub(crate) struct BodyIslands {
    pub patches: Patches,
    members: IndexLists,
    dofs: IndexLists,
}

impl BodyIslands {
    pub fn new(patches: Patches, parts: &MassParts) -> Self {
        let patches_of_parts = patches.dofs.inverted(parts.dofs.len(), &parts.part_of);
        let count = patches.dofs.count();
        let mut members = IndexLists::with_capacity(count, count);
        let mut dofs = IndexLists::with_capacity(count, parts.part_of.len());
        let mut is_patch_found = vec![false; count];
        let mut is_part_found = vec![false; parts.dofs.len()];
        for first in 0..count {
            if std::mem::replace(&mut is_patch_found[first], true) {
                continue;
            }
            // The patches that have been found are also the queue of the search.
            let mut next = members.entries.len();
            members.entries.push(first);
            while let Some(&patch) = members.entries.get(next) {
                next += 1;
                for &dof in patches.dofs(patch) {
                    let part = parts.part_of[dof];
                    if std::mem::replace(&mut is_part_found[part], true) {
                        continue;
                    }
                    dofs.entries.extend(parts.dofs[part].iter().copied());
                    for &neighbour in patches_of_parts.get(part) {
                        if !std::mem::replace(&mut is_patch_found[neighbour], true) {
                            members.entries.push(neighbour);
                        }
                    }
                }
            }
            members.end_list();
            dofs.end_list();
        }
        Self {
            patches,
            members,
            dofs,
        }
    }

    pub fn count(&self) -> usize {
        self.members.count()
    }

    /// Each island's blocks, rising.
    pub fn blocks(&self) -> Vec<Vec<usize>> {
        let mut islands = Vec::with_capacity(self.count());
        for island in 0..self.count() {
            let patches = self.members(island).iter();
            let mut blocks: Vec<usize> = patches
                .flat_map(|&patch| self.patches.blocks(patch))
                .collect();
            blocks.sort_unstable();
            islands.push(blocks);
        }
        islands
    }

    /// An island's patches.
    pub fn members(&self, island: usize) -> &[usize] {
        self.members.get(island)
    }

    pub fn dofs(&self, island: usize) -> &[usize] {
        self.dofs.get(island)
    }
}
