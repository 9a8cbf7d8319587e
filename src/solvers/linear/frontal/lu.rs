//! The numbers of a multifrontal LU: assembly, factorisation and solves.

use std::sync::Arc;

use fearless_simd::{Level, dispatch};

use super::dense::{DenseFront, EliminationScratch, scatter_add, subtract_scaled};
use super::tree::{AssemblyTree, Front, TileAddress};
use crate::common::Interruption;

/// The limits are looked at after this many floating-point operations: some hundredths of a second.
const FLOPS_BETWEEN_LIMITS: f64 = 1e8;
/// Writing this many fresh zeros takes some hundredths of a second, which no limit minds. It saves
/// the second fault of a page that is read before it is written.
const MOST_ENTRIES_CLEARED_AT_ONCE: usize = 1 << 22;

/// A matrix on an analysed pattern, which [`Self::factor`] replaces by its factors.
pub(crate) struct FrontalLu {
    tree: Arc<AssemblyTree>,
    /// The panels of every front.
    values: Vec<f64>,
    /// The row that each unknown's equation came from, within its front.
    pivots: Vec<usize>,
}

impl FrontalLu {
    /// It takes its memory at the first [`Self::clear`].
    pub fn new(tree: &Arc<AssemblyTree>) -> Self {
        Self {
            tree: Arc::clone(tree),
            values: Vec::new(),
            pivots: Vec::new(),
        }
    }

    /// Starts a new matrix, of zeros.
    pub fn clear(&mut self) {
        let entries = self.tree.entries();
        if self.values.is_empty() && entries > MOST_ENTRIES_CLEARED_AT_ONCE {
            // The system hands out these zeros page by page, as the work comes to them.
            self.values = vec![0.0; entries];
        } else {
            self.values.clear();
            self.values.resize(entries, 0.0);
        }
        self.pivots.resize(self.tree.unknowns(), 0);
    }

    /// Adds `entry(row, column)` to a tile of this shape.
    #[inline]
    pub fn add(
        &mut self,
        tile: TileAddress,
        rows: usize,
        columns: usize,
        entry: impl Fn(usize, usize) -> f64,
    ) {
        for column in 0..columns {
            let stored = &mut self.values[tile.offset + column * tile.stride..][..rows];
            for (row, value) in stored.iter_mut().enumerate() {
                *value += entry(row, column);
            }
        }
    }

    /// Replaces the matrix by its factors. They are not finite if it is singular. Returns false
    /// if it is interrupted.
    #[must_use]
    pub fn factor(&mut self, interruption: Interruption<'_>) -> bool {
        let fronts = &self.tree.fronts;
        let widest = fronts.iter().map(|front| front.width).max().unwrap_or(0);
        let mut scratch = EliminationScratch::new(widest);
        // For each front, the Schur complement that waits for its parent.
        let mut complements = vec![Vec::new(); fronts.len()];
        let mut flops = FLOPS_BETWEEN_LIMITS;
        for (index, front) in fronts.iter().enumerate() {
            if flops >= FLOPS_BETWEEN_LIMITS {
                if interruption.is_due() {
                    return false;
                }
                flops = 0.0;
            }
            flops += front.flops();
            let mut dense = DenseFront::new(front, &mut self.values[front.panels()]);
            for &child in &front.children {
                let complement = std::mem::take(&mut complements[child]);
                dense.extend_add(&fronts[child].rows_in_parent, &complement);
            }
            if !dense.eliminate(&mut self.pivots[front.own()], &mut scratch, interruption) {
                return false;
            }
            complements[index] = dense.complement;
        }
        true
    }

    /// Replaces b by A⁻¹b. Both are in the order of elimination.
    pub fn solve(&self, vector: &mut [f64]) {
        dispatch!(Level::new(), _ => self.substitute(vector));
    }

    /// It is compiled for each instruction set, and all give the same bits.
    #[inline(always)]
    fn substitute(&self, vector: &mut [f64]) {
        let mut scratch = Vec::new();
        for front in &self.tree.fronts {
            self.substitute_forward(front, vector, &mut scratch);
        }
        for front in self.tree.fronts.iter().rev() {
            self.substitute_backward(front, vector);
        }
    }

    /// Solves with one front's columns of L, after exchanging its rows.
    #[inline(always)]
    fn substitute_forward(&self, front: &Front, vector: &mut [f64], rows: &mut Vec<f64>) {
        let pivots = &self.pivots[front.own()];
        rows.clear();
        rows.extend(pivots.iter().map(|&row| vector[front.first + row]));
        rows.resize(front.height(), 0.0);

        let left_panel = &self.values[front.offset..][..front.width * front.height()];
        for (index, column) in left_panel.chunks(front.height()).enumerate() {
            let (solved, unsolved) = rows.split_at_mut(index + 1);
            subtract_scaled(unsolved, solved[index], &column[index + 1..]);
        }
        let (own, later) = rows.split_at(front.width);
        vector[front.own()].copy_from_slice(own);
        scatter_add(vector, &front.later, 0, later);
    }

    /// Solves with one front's rows of U.
    #[inline(always)]
    fn substitute_backward(&self, front: &Front, vector: &mut [f64]) {
        let panels = &self.values[front.panels()];
        let (left_panel, top_panel) = panels.split_at(front.width * front.height());
        let (own, beyond) = vector[front.first..].split_at_mut(front.width);
        for (column, &unknown) in top_panel.chunks(front.width).zip(&front.later) {
            subtract_scaled(own, beyond[unknown - front.own().end], column);
        }
        for (index, column) in left_panel.chunks(front.height()).enumerate().rev() {
            own[index] /= column[index];
            let (unsolved, solved) = own.split_at_mut(index);
            subtract_scaled(unsolved, solved[0], column);
        }
    }

    /// The non-zero entries as (row, column, value), before the matrix is factored.
    #[cfg(test)]
    pub fn triplets(&self) -> Vec<(usize, usize, f64)> {
        let mut triplets = Vec::new();
        for front in &self.tree.fronts {
            let all: Vec<usize> = front.own().chain(front.later.iter().copied()).collect();
            let mut values = self.values[front.panels()].iter();
            for (index, &column) in all.iter().enumerate() {
                let is_left = index < front.width;
                let rows = if is_left { &all } else { &all[..front.width] };
                for (&row, &value) in rows.iter().zip(&mut values) {
                    if value != 0.0 {
                        triplets.push((row, column, value));
                    }
                }
            }
        }
        triplets
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::{DMatrix, DVector};
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64Mcg;

    use super::*;
    use crate::common::Cancellation;

    /// A tile of a node with itself. Its diagonal is zero and its large entries lie beside that, so
    /// its rows have to be exchanged.
    fn diagonal_tile(size: usize, generator: &mut Pcg64Mcg) -> DMatrix<f64> {
        let mut tile = DMatrix::from_fn(size, size, |_, _| generator.random_range(-1.0..1.0));
        tile.fill_diagonal(0.0);
        for row in 0..size {
            tile[(row, (row + 1) % size)] = 30.0;
        }
        tile
    }

    /// Fills a pattern with unsymmetric numbers, and returns the same matrix as a dense one.
    fn fill(
        matrix: &mut FrontalLu,
        nodes: usize,
        couplings: &[(usize, usize)],
        generator: &mut Pcg64Mcg,
    ) -> DMatrix<f64> {
        let tree = Arc::clone(&matrix.tree);
        let mut tiles = Vec::new();
        for node in 0..nodes {
            tiles.push((node, node, diagonal_tile(tree.size_of(node), generator)));
        }
        for &(first, second) in couplings.iter().filter(|(first, second)| first != second) {
            for (row, column) in [(first, second), (second, first)] {
                let entry = |_, _| generator.random_range(-1.0..1.0);
                let tile = DMatrix::from_fn(tree.size_of(row), tree.size_of(column), entry);
                tiles.push((row, column, tile));
            }
        }

        let mut dense = DMatrix::zeros(tree.unknowns(), tree.unknowns());
        matrix.clear();
        for (row, column, tile) in tiles {
            let address = tree.address(row, column);
            matrix.add(address, tile.nrows(), tile.ncols(), |i, j| tile[(i, j)]);
            let mut view = dense.view_range_mut(tree.unknowns_of(row), tree.unknowns_of(column));
            view += tile;
        }
        dense
    }

    fn one_node(entry: impl Fn(usize, usize) -> f64) -> FrontalLu {
        let tree = Arc::new(AssemblyTree::new(&[2], &[]).unwrap());
        let mut matrix = FrontalLu::new(&tree);
        matrix.clear();
        matrix.add(tree.address(0, 0), 2, 2, entry);
        matrix
    }

    #[test]
    fn the_solution_matches_a_dense_lu_on_random_patterns_and_after_refactoring() {
        let mut generator = Pcg64Mcg::seed_from_u64(7);
        let mut most_parents = 0;
        let patterns = [
            (1, 0),
            (2, 1),
            (9, 0),
            (12, 60),
            (40, 40),
            (90, 150),
            (120, 130),
        ];
        for (nodes, edges) in patterns {
            let sizes: Vec<usize> = (0..nodes).map(|node| [3, 1, 6, 2][node % 4]).collect();
            let mut any_node = || generator.random_range(0..nodes);
            let couplings: Vec<_> = (0..edges).map(|_| (any_node(), any_node())).collect();
            let tree = Arc::new(AssemblyTree::new(&sizes, &couplings).unwrap());
            let parents = tree
                .fronts
                .iter()
                .filter(|front| !front.children.is_empty());
            most_parents = most_parents.max(parents.count());

            let mut matrix = FrontalLu::new(&tree);
            for _ in 0..2 {
                let dense = fill(&mut matrix, nodes, &couplings, &mut generator);
                for (row, column, value) in matrix.triplets() {
                    assert_eq!(value, dense[(row, column)]);
                }
                let entry = |_, _| generator.random_range(-1.0..1.0);
                let mut vector = DVector::from_fn(tree.unknowns(), entry);
                let expected = dense.lu().solve(&vector).unwrap();
                assert!(matrix.factor(Interruption::default()));
                matrix.solve(vector.as_mut_slice());
                let error = (vector - &expected).norm();
                assert!(error < 1e-12 * expected.norm(), "{nodes} nodes");
            }
        }
        assert!(most_parents > 5, "{most_parents}");
    }

    #[test]
    fn a_dense_matrix_that_is_cut_into_a_chain_of_fronts_has_the_dense_solution() {
        let nodes = 44;
        let couplings: Vec<_> = (0..nodes)
            .flat_map(|node| (0..node).map(move |other| (node, other)))
            .collect();
        let tree = Arc::new(AssemblyTree::new(&vec![25; nodes], &couplings).unwrap());
        assert_eq!(tree.fronts.len(), 2);
        let mut matrix = FrontalLu::new(&tree);
        let dense = fill(
            &mut matrix,
            nodes,
            &couplings,
            &mut Pcg64Mcg::seed_from_u64(8),
        );
        let expected = DVector::from_fn(tree.unknowns(), |row, _| (row as f64).sin());
        let mut vector = dense * &expected;
        assert!(matrix.factor(Interruption::default()));
        matrix.solve(vector.as_mut_slice());
        assert!((vector - &expected).norm() < 1e-9 * expected.norm());
    }

    #[test]
    fn a_singular_matrix_has_no_finite_solution() {
        let mut matrix = one_node(|_, _| 1.0);
        assert!(matrix.factor(Interruption::default()));
        let mut vector = [1.0, 2.0];
        matrix.solve(&mut vector);
        assert!(vector.iter().any(|value| !value.is_finite()));
    }

    #[test]
    fn a_cancelled_factorisation_cannot_pass_for_a_finished_one() {
        let mut identity = one_node(|row, column| f64::from(row == column));
        let cancellation = Cancellation::default();
        cancellation.cancel();
        assert!(!identity.factor(Interruption::new(&cancellation, None)));
    }
}
