//! Problems made from a problem: its islands, a subset of its blocks, and a change of frames.

use super::operator::connected_components;
use super::operator::global::GlobalSystem;
use super::{BlockList, Problem, SparseMatrix};
use crate::common::Result;

impl Problem {
    /// The groups of blocks that do not affect each other. Groups and their members come in rising
    /// order.
    pub(crate) fn islands(&self) -> Vec<Vec<usize>> {
        let blocks = self.blocks().len();
        let owners = self.row_owners();
        let Some(system) = self.global_system() else {
            let delassus = self.delassus_without_compliance();
            let entries = delassus.triplets();
            let couplings = entries.map(|(row, column, _)| (owners[row], owners[column]));
            return connected_components(blocks, couplings);
        };
        // The degrees of freedom join the graph after the blocks, so that N is not needed.
        let node_of = |dof: usize| blocks + dof;
        let loads = system.jacobian.triplets();
        let loads = loads.map(|(row, dof, _)| (owners[row], node_of(dof)));
        let couplings = system.mass.triplets();
        let couplings = couplings.map(|(first, second, _)| (node_of(first), node_of(second)));
        let mut islands = connected_components(blocks + system.mass.rows(), loads.chain(couplings));
        for island in &mut islands {
            island.retain(|&node| node < blocks);
        }
        islands.retain(|island| !island.is_empty());
        islands
    }

    /// The problem of these blocks alone, whose indices rise. It keeps the form, and the bodies
    /// that they move.
    pub(crate) fn subset(&self, kept: &[usize]) -> Result<Self> {
        let mut blocks = BlockList::new();
        let mut rows = Vec::new();
        for &block in kept {
            blocks.push_copy(self.block_list(), block);
            rows.extend(self.block_rows(block));
        }
        if let Some(compliance) = self.compliance() {
            blocks.set_compliance(pick(compliance, &rows));
        }
        let Some(system) = self.global_system() else {
            let delassus = self.delassus_without_compliance().principal(&rows);
            return Self::assembled_from(blocks, delassus, pick(self.free_velocities(), &rows));
        };
        let dofs = moved_dofs(&system, &rows, self.dofs_per_body());
        Self::matrix_free_from(
            blocks,
            system.mass.principal(&dofs),
            &system.jacobian.part(&rows, &dofs).transposed(),
            pick(&system.momentum, &dofs),
            pick(&system.bias, &rows),
        )
    }

    /// How many consecutive degrees of freedom make a body; 1 unless there are rigid bodies.
    fn dofs_per_body(&self) -> usize {
        if let Some(rigid) = self.rigid_system()
            && let Some(dofs) = self.degrees_of_freedom()
            && rigid.moving_bodies() > 0
        {
            return dofs / rigid.moving_bodies();
        }
        1
    }

    /// The assembled problem whose N holds the compliance. It has the same answers.
    pub(crate) fn with_compliance_in_delassus(&self) -> Result<Self> {
        let mut blocks = self.block_list().clone();
        blocks.compliance = None;
        let delassus = self.delassus().into_owned();
        Self::assembled_from(blocks, delassus, self.free_velocities().to_vec())
    }

    /// The problem whose impulses and velocities are this one's times an orthogonal matrix, which
    /// must map each block's set onto itself.
    pub(crate) fn in_frames(&self, rotation: &SparseMatrix) -> Result<Self> {
        if let Some(compliance) = self.compliance() {
            let mut entries = rotation.triplets();
            let stays_diagonal =
                entries.all(|(row, column, _)| compliance[row] == compliance[column]);
            if !stays_diagonal {
                return self.with_compliance_in_delassus()?.in_frames(rotation);
            }
        }
        let blocks = self.block_list().clone();
        let Some(system) = self.global_system() else {
            let rotated_rows = rotation.product(&self.delassus_without_compliance());
            let delassus = rotated_rows.product(&rotation.transposed());
            return Self::assembled_from(blocks, delassus, rotation.times(self.free_velocities()));
        };
        Self::matrix_free_from(
            blocks,
            system.mass.clone(),
            &rotation.product(&system.jacobian).transposed(),
            system.momentum.clone(),
            rotation.times(&system.bias),
        )
    }
}

/// The degrees of freedom that these rows load, with the rest of their bodies and all that M
/// couples to them, in rising order.
fn moved_dofs(system: &GlobalSystem, rows: &[usize], dofs_per_body: usize) -> Vec<usize> {
    let dofs = system.mass.rows();
    let mut is_loaded = vec![false; dofs];
    for &row in rows {
        for (dof, _) in system.jacobian.row(row) {
            is_loaded[dof] = true;
        }
    }
    let through_mass = system.mass.triplets().map(|(row, column, _)| (row, column));
    let within_bodies = (0..dofs).map(|dof| (dof, dof - dof % dofs_per_body));
    let mut moved = Vec::new();
    for part in connected_components(dofs, through_mass.chain(within_bodies)) {
        if part.iter().any(|&dof| is_loaded[dof]) {
            moved.extend(part);
        }
    }
    moved.sort_unstable();
    moved
}

fn pick<T: Copy>(values: &[T], indices: &[usize]) -> Vec<T> {
    indices.iter().map(|&index| values[index]).collect()
}
