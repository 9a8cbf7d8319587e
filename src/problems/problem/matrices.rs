//! A problem's matrices and vectors, in each of the forms that solvers take them in.

use std::borrow::Cow;

use nalgebra::Vector3;

use super::Problem;
use crate::common::Interruption;
use crate::problems::SparseMatrix;
use crate::problems::operator::global::GlobalSystem;
use crate::problems::operator::rigid::RigidSystem;
use crate::problems::operator::{BlockSparse, Delassus, GlobalForm, TiledMatrix, WhitenedJacobian};

/// # Matrices and vectors
impl Problem {
    /// r: the velocities in the absence of impulses.
    #[inline]
    pub fn free_velocities(&self) -> &[f64] {
        &self.data.free_velocities
    }

    /// N, with the compliance on its diagonal. Unless the problem is assembled and has no
    /// compliance, it is formed anew on each call.
    pub fn delassus(&self) -> Cow<'_, SparseMatrix> {
        let rigid_part = self.delassus_without_compliance();
        match self.compliance() {
            Some(compliance) => Cow::Owned(rigid_part.sum(&SparseMatrix::diagonal(compliance))),
            None => rigid_part,
        }
    }

    /// N as it was given, or DᵀM⁻¹D.
    pub(crate) fn delassus_without_compliance(&self) -> Cow<'_, SparseMatrix> {
        if let Some(formed) = self.formed_delassus.get() {
            return Cow::Borrowed(formed);
        }
        let matrix = self
            .data
            .delassus
            .assembled(self.blocks(), Interruption::default());
        matrix.expect("nothing interrupts it")
    }

    /// As [`Self::delassus_without_compliance`], but formed only once for this problem and its
    /// clones.
    pub(super) fn kept_delassus(&self) -> &SparseMatrix {
        match self.delassus_without_compliance() {
            Cow::Borrowed(matrix) => matrix,
            Cow::Owned(formed) => self.formed_delassus.get_or_init(|| formed),
        }
    }

    /// Forms N where sweeps need it, which is where M is not made of rigid bodies, and keeps it for
    /// this problem and its clones. Returns false if that is interrupted.
    pub(crate) fn form_delassus(&self, interruption: Interruption<'_>) -> bool {
        let is_needed = self.is_matrix_free() && self.rigid_system().is_none();
        if !is_needed || self.formed_delassus.get().is_some() {
            return true;
        }
        let Some(matrix) = self.data.delassus.assembled(self.blocks(), interruption) else {
            return false;
        };
        self.formed_delassus.get_or_init(|| matrix.into_owned());
        true
    }

    /// The number of degrees of freedom; `None` for an assembled problem.
    pub fn degrees_of_freedom(&self) -> Option<usize> {
        self.data.delassus.degrees_of_freedom()
    }

    /// A copy of M; `None` for an assembled problem. [`Self::matrix_free`] has an example.
    pub fn mass(&self) -> Option<SparseMatrix> {
        Some(self.global_system()?.mass.clone())
    }

    /// A copy of D, which has a row for each degree of freedom; `None` for an assembled problem.
    pub fn directions(&self) -> Option<SparseMatrix> {
        Some(self.global_system()?.jacobian.transposed())
    }

    /// A copy of k; `None` for an assembled problem.
    pub fn momentum(&self) -> Option<Vec<f64>> {
        Some(self.global_system()?.momentum.clone())
    }

    /// A copy of b; `None` for an assembled problem.
    pub fn bias(&self) -> Option<Vec<f64>> {
        Some(self.global_system()?.bias.clone())
    }

    /// The entries of N that a sweep reads: none if the bodies are rigid.
    pub(crate) fn assembled_entries(&self) -> usize {
        match &self.data.delassus {
            Delassus::Assembled(matrix) => matrix.stored(),
            Delassus::Global(_) | Delassus::Rigid(_) => {
                self.formed_delassus.get().map_or(0, SparseMatrix::stored)
            }
        }
    }

    /// Whether it was given by M, D, k and b.
    pub(crate) fn is_matrix_free(&self) -> bool {
        self.degrees_of_freedom().is_some()
    }

    /// ‖A − Aᵀ‖/‖A‖ of N if it is given, else of M.
    pub(crate) fn asymmetry(&self) -> f64 {
        self.data.delassus.asymmetry()
    }

    /// M, Dᵀ, k and b; `None` for an assembled problem.
    pub(crate) fn global_system(&self) -> Option<Cow<'_, GlobalSystem>> {
        self.data.delassus.global_system(self.blocks())
    }

    /// The sparse M and D that were given, with what has been found out about M.
    pub(crate) fn global_form(&self) -> Option<&GlobalForm> {
        match &self.data.delassus {
            Delassus::Global(form) => Some(form),
            Delassus::Assembled(_) | Delassus::Rigid(_) => None,
        }
    }

    /// M and D as rigid bodies, if they were given or recognised as such.
    pub(crate) fn rigid_system(&self) -> Option<&RigidSystem> {
        self.data.delassus.rigid_system()
    }

    /// N by groups of rows.
    pub(crate) fn block_sparse(&self) -> BlockSparse {
        BlockSparse::new(&self.delassus(), self.groups())
    }

    /// N in 3×3 tiles.
    pub(crate) fn tiled(&self) -> TiledMatrix {
        TiledMatrix::new(&self.delassus(), self.groups(), self.work.clone())
    }

    /// J with JJᵀ = WDᵀM⁻¹DW, where the diagonal W holds these weights, three for each group of
    /// rows; `None` unless the bodies are rigid.
    pub(crate) fn whitened_jacobian(&self, weights: &[Vector3<f64>]) -> Option<WhitenedJacobian> {
        let system = self.rigid_system()?;
        let work = self.work.clone();
        Some(WhitenedJacobian::new(system, self.groups(), weights, work))
    }
}
