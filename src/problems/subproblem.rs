//! Problems made from a problem: its islands, a subset of its blocks, other friction or frames.

use super::operator::{BodyIslands, MassParts, Patches, connected_components};
use super::{BlockList, Problem, SparseMatrix};
use crate::common::{Result, ensure};

/// Some blocks of a problem, as a problem of their own.
pub(crate) struct Subproblem {
    pub problem: Problem,
    /// Its rows in the whole problem.
    pub rows: Vec<usize>,
}

impl Problem {
    /// The groups of blocks that do not affect each other. Groups and their members come in rising
    /// order.
    pub(crate) fn islands(&self) -> Vec<Vec<usize>> {
        if let Some(form) = self.global_form() {
            return form.islands.blocks();
        }
        let Some(system) = self.global_system() else {
            return self.islands_of_delassus();
        };
        let patches = Patches::new(&system.jacobian, self.groups());
        BodyIslands::new(patches, &MassParts::new(&system.mass)).blocks()
    }

    fn islands_of_delassus(&self) -> Vec<Vec<usize>> {
        let owners = self.row_owners();
        let delassus = self.delassus_without_compliance();
        let (offsets, columns, _) = delassus.compressed_rows();
        let mut couplings = Vec::new();
        // For each block, the last one that was found to depend on it.
        let mut last_dependent = vec![usize::MAX; self.blocks().len()];
        for part in self.block_parts() {
            for &column in &columns[offsets[part.rows.start]..offsets[part.rows.end]] {
                if std::mem::replace(&mut last_dependent[owners[column]], part.index) != part.index
                {
                    couplings.push((part.index, owners[column]));
                }
            }
        }
        connected_components(self.blocks().len(), couplings)
    }

    /// The problem of these blocks alone, whose indices rise. It keeps the form, and the bodies
    /// that they move.
    pub(crate) fn subset(&self, kept: &[usize]) -> Result<Self> {
        Ok(self.subproblems(&[kept.to_vec()])?.remove(0).problem)
    }

    /// [`Self::subset`] of each list of blocks.
    pub(crate) fn subproblems(&self, lists: &[Vec<usize>]) -> Result<Vec<Subproblem>> {
        let system = self.global_system();
        let bodies = system
            .as_ref()
            .map(|system| MassParts::of_bodies(&system.mass, self.dofs_per_body()));
        let mut subproblems = Vec::with_capacity(lists.len());
        for kept in lists {
            let mut blocks = BlockList::new();
            let mut rows = Vec::new();
            for &block in kept {
                blocks.push_copy(self.block_list(), block);
                rows.extend(self.block_rows(block));
            }
            if let Some(compliance) = self.compliance() {
                blocks.set_compliance(pick(compliance, &rows));
            }
            let problem = if let (Some(system), Some(bodies)) = (&system, &bodies) {
                let dofs = bodies.moved_by(&system.jacobian, &rows);
                Self::matrix_free_from(
                    blocks,
                    system.mass.principal(&dofs),
                    &system.jacobian.part(&rows, &dofs).transposed(),
                    pick(&system.momentum, &dofs),
                    pick(&system.bias, &rows),
                )?
            } else {
                let delassus = self.delassus_without_compliance().principal(&rows);
                Self::assembled_from(blocks, delassus, pick(self.free_velocities(), &rows))?
            };
            subproblems.push(Subproblem { problem, rows });
        }
        Ok(subproblems)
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

    /// The same problem with this μ at every contact.
    pub(crate) fn with_friction(&self, mu: f64) -> Result<Self> {
        ensure!(
            self.contacts() > 0 || self.rows() == 0,
            "the problem has no contact, so mu would change nothing"
        );
        let blocks = self.block_list().with_friction(mu);
        let Some(system) = self.global_system() else {
            let delassus = self.delassus_without_compliance().into_owned();
            return Self::assembled_from(blocks, delassus, self.free_velocities().to_vec());
        };
        let system = system.into_owned();
        let directions = system.jacobian.transposed();
        Self::matrix_free_from(
            blocks,
            system.mass,
            &directions,
            system.momentum,
            system.bias,
        )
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

fn pick<T: Copy>(values: &[T], indices: &[usize]) -> Vec<T> {
    indices.iter().map(|&index| values[index]).collect()
}
