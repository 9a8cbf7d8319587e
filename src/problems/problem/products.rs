//! Products with a problem's N, and the count of a solver's work.

use std::sync::Arc;

use super::Problem;
use crate::common::Result;
use crate::problems::Work;
use crate::problems::operator::{ProductScratch, WorkCounter};
use crate::problems::slices::add_to;

/// # Products and their count
impl Problem {
    /// u = Nγ + r. It counts as one product.
    pub fn velocities(&self, impulses: &[f64]) -> Result<Vec<f64>> {
        self.check_impulses(impulses)?;
        Ok(self.velocities_at(impulses))
    }

    /// What has been counted on this problem and on its clones.
    pub fn work(&self) -> Work {
        self.work.total()
    }

    /// A clone whose count of work starts from zero and is kept apart from this one's. A solver's
    /// task holds such a clone, so that a run's work is the solver's alone.
    ///
    /// ```
    /// use conebench::{Block, Problem, SparseMatrix};
    ///
    /// let delassus = SparseMatrix::from_rows(&[[2.0]])?;
    /// let problem = Problem::assembled(vec![Block::Unilateral], delassus, vec![-1.0])?;
    /// let counted = problem.with_own_count();
    /// counted.velocities(&[0.5])?;
    /// counted.count_products(2);
    /// assert_eq!(counted.work().products, 3);
    /// assert_eq!(problem.work().products, 0);
    /// # Ok::<(), conebench::Error>(())
    /// ```
    pub fn with_own_count(&self) -> Self {
        Self {
            data: Arc::clone(&self.data),
            work: WorkCounter::default(),
            formed_delassus: Arc::default(),
            path: self.path.clone(),
        }
    }

    /// Counts products that a solver made with its own copy of N. A sweep counts as one.
    #[inline]
    pub fn count_products(&self, count: u64) {
        self.work.add_products(count);
    }

    /// Counts factorisations that a solver made.
    pub fn count_factorizations(&self, count: u64) {
        self.work.add_factorizations(count);
    }

    /// Adds to a counter of the solver's own, such as `restarts`. Each run and each point of its
    /// history then holds it. A solver may have eight.
    ///
    /// It fails if the name is no word, or is one that the bench measures, such as `seconds`.
    pub fn count(&self, name: &str, count: u64) -> Result<()> {
        self.work.add(name, count)
    }

    /// One block's rows of u = Nγ + r, for a Gauss-Seidel method. A pass over all the blocks
    /// counts as one product. A matrix-free problem forms N for it once, and keeps that.
    ///
    /// ```
    /// use conebench::{Block, Problem, SparseMatrix};
    ///
    /// let delassus = SparseMatrix::from_rows(&[[2.0, 1.0], [1.0, 3.0]])?;
    /// let problem = Problem::assembled(vec![Block::Unilateral; 2], delassus, vec![-1.0, -1.0])?;
    /// assert_eq!(problem.block_velocities(0, &[1.0, 2.0])?, [3.0]);
    /// assert_eq!(problem.block_velocities(1, &[1.0, 2.0])?, [6.0]);
    /// assert_eq!(problem.work().products, 1);
    /// # Ok::<(), conebench::Error>(())
    /// ```
    pub fn block_velocities(&self, block: usize, impulses: &[f64]) -> Result<Vec<f64>> {
        self.check_impulses(impulses)?;
        self.check_block(block)?;
        let rows = self.block_rows(block);
        self.work.add_rows(rows.len() as u64, self.rows() as u64);
        let delassus = self.kept_delassus();
        let mut velocities = self.free_velocities()[rows.clone()].to_vec();
        for (velocity, row) in velocities.iter_mut().zip(rows) {
            *velocity += delassus.row_times(row, impulses);
            if let Some(compliance) = self.compliance() {
                *velocity += compliance[row] * impulses[row];
            }
        }
        Ok(velocities)
    }

    /// out ← Nγ.
    pub(crate) fn apply(&self, out: &mut [f64], impulses: &[f64], scratch: &mut ProductScratch) {
        self.count_products(1);
        let delassus = &self.data.delassus;
        delassus.apply(self.blocks(), out, impulses, scratch);
        if let Some(compliance) = self.compliance() {
            for (row, response) in out.iter_mut().enumerate() {
                *response += compliance[row] * impulses[row];
            }
        }
    }

    /// Nγ.
    pub(crate) fn response(&self, impulses: &[f64]) -> Vec<f64> {
        let mut response = vec![0.0; self.rows()];
        self.apply(&mut response, impulses, &mut ProductScratch::default());
        response
    }

    /// Nᵀγ.
    pub(crate) fn transposed_response(&self, impulses: &[f64]) -> Vec<f64> {
        let has_symmetric_mass = self.is_matrix_free() && self.asymmetry() == 0.0;
        if has_symmetric_mass {
            return self.response(impulses);
        }
        self.count_products(1);
        self.delassus().transposed_times(impulses)
    }

    /// [`Self::velocities`] for impulses of the right length.
    pub(crate) fn velocities_at(&self, impulses: &[f64]) -> Vec<f64> {
        let mut velocities = self.response(impulses);
        add_to(&mut velocities, self.free_velocities());
        velocities
    }

    /// M⁻¹Dγ; `None` for an assembled problem.
    pub(crate) fn body_response(&self, impulses: &[f64]) -> Option<Vec<f64>> {
        self.data.delassus.body_response(self.blocks(), impulses)
    }

    /// v = M⁻¹(Dγ + k); `None` for an assembled problem.
    pub(crate) fn body_velocities(&self, impulses: &[f64]) -> Option<Vec<f64>> {
        let mut velocities = self.body_response(impulses)?;
        add_to(&mut velocities, &self.data.delassus.free_motion()?);
        Some(velocities)
    }
}
