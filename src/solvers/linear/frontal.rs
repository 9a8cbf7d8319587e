//! A multifrontal LU for a matrix of small dense blocks whose pattern is symmetric.
//!
//! faer orders the blocks and finds the supernodes, once, and its dense kernels factor the fronts.
//! Rows are exchanged only within a supernode. faer's own sparse LU allows any exchange, and for that
//! it works on the pattern of AᵀA, which on a pile of spheres is many times fuller.

use faer::dyn_stack::{MemBuffer, MemStack, StackReq};
use faer::linalg::lu::partial_pivoting::factor::lu_in_place;
use faer::linalg::matmul::matmul;
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_unit_lower_triangular_in_place,
};
use faer::sparse::SymbolicSparseColMatRef;
use faer::sparse::linalg::cholesky::{
    CholeskySymbolicParams, SymbolicCholeskyRaw, SymmetricOrdering, factorize_symbolic_cholesky,
};
use faer::sparse::linalg::{SupernodalThreshold, SymbolicSupernodalParams};
use faer::{Accum, MatMut, Par, Side};

use crate::problems::SparseMatrix;

/// Supernodes of up to so many blocks are merged if that adds at most this share of zeros.
const RELAXATION: [(usize, f64); 3] = [(3, 0.6), (10, 0.2), (usize::MAX, 0.05)];

/// A supernode's unknowns and the later ones that they touch. Its numbers are two panels by columns:
/// all rows of its own columns, then its own rows of the later columns.
struct Front {
    first: usize,
    width: usize,
    later: Vec<usize>,
    offset: usize,
    children: Vec<usize>,
    /// Where each of `later` stands in the parent's front.
    in_parent: Vec<usize>,
}

impl Front {
    fn height(&self) -> usize {
        self.width + self.later.len()
    }

    fn local(&self, unknown: usize) -> usize {
        if unknown < self.first + self.width {
            unknown - self.first
        } else {
            self.width + self.later.partition_point(|&other| other < unknown)
        }
    }
}

/// Where a block's first entry is stored, and the distance between its columns.
#[derive(Clone, Copy)]
pub(super) struct Place {
    offset: usize,
    stride: usize,
}

pub(super) struct Frontal {
    /// Each node's first unknown in the order of elimination, and its front.
    nodes: Vec<(usize, usize)>,
    fronts: Vec<Front>,
    pub unknowns: usize,
    pub entries: usize,
    /// Of one factorisation.
    pub flops: f64,
    values: Vec<f64>,
    /// The row that each unknown's equation came from, within its front.
    pivots: Vec<usize>,
    /// The Schur complements that wait for their parents.
    updates: Vec<Vec<f64>>,
}

impl Frontal {
    /// Analyses a symmetric pattern of nodes with these numbers of unknowns. `None` if faer runs out of room.
    pub fn new(sizes: &[usize], pattern: &SparseMatrix) -> Option<Self> {
        let (count, (offsets, indices, _)) = (sizes.len(), pattern.compressed_rows());
        let parameters = CholeskySymbolicParams {
            supernodal_flop_ratio_threshold: SupernodalThreshold::FORCE_SUPERNODAL,
            supernodal_params: SymbolicSupernodalParams {
                relax: Some(&RELAXATION),
            },
            ..Default::default()
        };
        let pattern = SymbolicSparseColMatRef::new_checked(count, count, offsets, None, indices);
        let symbolic =
            factorize_symbolic_cholesky(pattern, Side::Lower, SymmetricOrdering::Amd, parameters)
                .ok()?;
        let order = symbolic.perm()?.arrays().0;
        let groups: Vec<(std::ops::Range<usize>, Vec<usize>)> = match symbolic.raw() {
            SymbolicCholeskyRaw::Supernodal(tree) => (0..tree.n_supernodes())
                .map(|index| {
                    (
                        tree.supernode_begin()[index]..tree.supernode_end()[index],
                        tree.supernode(index).pattern().to_vec(),
                    )
                })
                .collect(),
            SymbolicCholeskyRaw::Simplicial(_) => vec![(0..count, Vec::new())],
        };
        let mut starts = vec![0];
        order
            .iter()
            .for_each(|&node| starts.push(starts[starts.len() - 1] + sizes[node]));
        let mut this = Self {
            nodes: vec![(0, 0); count],
            fronts: Vec::new(),
            unknowns: starts[count],
            entries: 0,
            flops: 0.0,
            values: Vec::new(),
            pivots: Vec::new(),
            updates: Vec::new(),
        };
        for (index, (own, pattern)) in groups.iter().enumerate() {
            own.clone()
                .for_each(|at| this.nodes[order[at]] = (starts[at], index));
            let mut later: Vec<usize> = pattern
                .iter()
                .flat_map(|&at| starts[at]..starts[at + 1])
                .collect();
            later.sort_unstable();
            let (width, rest) = (starts[own.end] - starts[own.start], later.len());
            this.fronts.push(Front {
                first: starts[own.start],
                width,
                later,
                offset: this.entries,
                children: Vec::new(),
                in_parent: Vec::new(),
            });
            this.entries += width * (width + 2 * rest);
            this.flops += 2.0 / 3.0 * (((width + rest) as f64).powi(3) - (rest as f64).powi(3));
        }
        for (index, (_, pattern)) in groups.iter().enumerate() {
            let Some(parent) = pattern.iter().min().map(|&at| this.nodes[order[at]].1) else {
                continue;
            };
            this.fronts[index].in_parent = this.fronts[index]
                .later
                .iter()
                .map(|&unknown| this.fronts[parent].local(unknown))
                .collect();
            this.fronts[parent].children.push(index);
        }
        Some(this)
    }

    /// A node's first entry in the vectors that [`Self::solve`] takes.
    #[inline]
    pub fn start(&self, node: usize) -> usize {
        self.nodes[node].0
    }

    pub fn place(&self, row_node: usize, column_node: usize) -> Place {
        let ((row, row_front), (column, column_front)) =
            (self.nodes[row_node], self.nodes[column_node]);
        let front = &self.fronts[row_front.min(column_front)];
        let (row, column, width, height) = (
            front.local(row),
            front.local(column),
            front.width,
            front.height(),
        );
        if column < width {
            Place {
                offset: front.offset + column * height + row,
                stride: height,
            }
        } else {
            Place {
                offset: front.offset + width * height + (column - width) * width + row,
                stride: width,
            }
        }
    }

    pub fn clear(&mut self) {
        self.values.clear();
        self.values.resize(self.entries, 0.0);
    }

    /// Adds `entry(row, column)` to a block of this shape.
    #[inline]
    pub fn add(
        &mut self,
        place: Place,
        [rows, columns]: [usize; 2],
        entry: impl Fn(usize, usize) -> f64,
    ) {
        for column in 0..columns {
            let stored = &mut self.values[place.offset + column * place.stride..][..rows];
            stored
                .iter_mut()
                .enumerate()
                .for_each(|(row, value)| *value += entry(row, column));
        }
    }

    /// Replaces the matrix by its factors. They are not finite if it is singular.
    pub fn factor(&mut self) {
        self.pivots.resize(self.unknowns, 0);
        self.updates.resize(self.fronts.len(), Vec::new());
        let widest = self
            .fronts
            .iter()
            .map(|front| front.width)
            .max()
            .unwrap_or(0);
        let (mut memory, mut inverse, mut column_copy) = (
            MemBuffer::new(StackReq::new::<usize>(2 * widest)),
            vec![0; widest],
            Vec::new(),
        );
        for (index, front) in self.fronts.iter().enumerate() {
            let (width, height, rest) = (front.width, front.height(), front.later.len());
            let (left, top) =
                self.values[front.offset..][..width * (height + rest)].split_at_mut(width * height);
            let mut update = vec![0.0; rest * rest];
            for &child in &front.children {
                let (places, addend) = (
                    &self.fronts[child].in_parent,
                    std::mem::take(&mut self.updates[child]),
                );
                let (own_rows, later_rows) =
                    places.split_at(places.partition_point(|&place| place < width));
                for (&column, values) in places.iter().zip(addend.chunks(places.len())) {
                    if column < width {
                        scatter(&mut left[column * height..], places, 0, values);
                    } else {
                        scatter(&mut top[(column - width) * width..], own_rows, 0, values);
                        scatter(
                            &mut update[(column - width) * rest..],
                            later_rows,
                            width,
                            &values[own_rows.len()..],
                        );
                    }
                }
            }
            let pivots = &mut self.pivots[front.first..][..width];
            let (mut corner, mut below) =
                MatMut::from_column_major_slice_mut(left, height, width).split_at_row_mut(width);
            lu_in_place(
                corner.as_mut(),
                pivots,
                &mut inverse[..width],
                Par::Seq,
                MemStack::new(&mut memory),
                Default::default(),
            );
            if rest > 0 {
                top.chunks_mut(width)
                    .for_each(|column| permute(column, pivots, &mut column_copy));
                let mut beside = MatMut::from_column_major_slice_mut(top, width, rest);
                solve_unit_lower_triangular_in_place(corner.as_ref(), beside.as_mut(), Par::Seq);
                solve_lower_triangular_in_place(
                    corner.as_ref().transpose(),
                    below.as_mut().transpose_mut(),
                    Par::Seq,
                );
                matmul(
                    MatMut::from_column_major_slice_mut(&mut update, rest, rest),
                    Accum::Add,
                    below.as_ref(),
                    beside.as_ref(),
                    -1.0,
                    Par::Seq,
                );
            }
            self.updates[index] = update;
        }
    }

    pub fn solve(&self, vector: &mut [f64]) {
        let mut work = Vec::new();
        for front in &self.fronts {
            let (own, height) = (front.first..front.first + front.width, front.height());
            work.clear();
            work.extend(
                self.pivots[own.clone()]
                    .iter()
                    .map(|&row| vector[own.start + row]),
            );
            work.resize(height, 0.0);
            for (at, column) in self.values[front.offset..]
                .chunks(height)
                .take(front.width)
                .enumerate()
            {
                let (done, rest) = work.split_at_mut(at + 1);
                subtract(rest, done[at], &column[at + 1..]);
            }
            vector[own].copy_from_slice(&work[..front.width]);
            scatter(vector, &front.later, 0, &work[front.width..]);
        }
        for front in self.fronts.iter().rev() {
            let (width, height) = (front.width, front.height());
            let (left, top) = self.values[front.offset..].split_at(width * height);
            let (own, later) = vector[front.first..].split_at_mut(width);
            top.chunks(width)
                .zip(&front.later)
                .for_each(|(column, &unknown)| {
                    subtract(own, later[unknown - front.first - width], column)
                });
            for (at, column) in left.chunks(height).enumerate().rev() {
                own[at] /= column[at];
                let (rest, done) = own.split_at_mut(at);
                subtract(rest, done[0], column);
            }
        }
    }
}

#[inline]
fn scatter(target: &mut [f64], places: &[usize], shift: usize, values: &[f64]) {
    places
        .iter()
        .zip(values)
        .for_each(|(&place, value)| target[place - shift] += value);
}

#[inline]
fn subtract(target: &mut [f64], factor: f64, column: &[f64]) {
    target
        .iter_mut()
        .zip(column)
        .for_each(|(value, entry)| *value -= factor * entry);
}

fn permute(column: &mut [f64], pivots: &[usize], copy: &mut Vec<f64>) {
    copy.clear();
    copy.extend(pivots.iter().map(|&row| column[row]));
    column.copy_from_slice(copy);
}

#[cfg(test)]
mod tests {
    use nalgebra::{DMatrix, DVector};
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64Mcg;

    use super::{Frontal, SparseMatrix};

    /// Fills the blocks of this pattern with unsymmetric numbers, and returns the same matrix as a dense one.
    fn fill(
        factors: &mut Frontal,
        sizes: &[usize],
        pattern: &SparseMatrix,
        generator: &mut Pcg64Mcg,
    ) -> DMatrix<f64> {
        let mut dense = DMatrix::zeros(factors.unknowns, factors.unknowns);
        factors.clear();
        for (row_node, column_node, _) in pattern.triplets() {
            let [rows, columns] = [sizes[row_node], sizes[column_node]];
            // A node's large entries lie off its diagonal, which is zero, so its rows have to be exchanged.
            let block =
                DMatrix::from_fn(rows, columns, |row, column| match row_node == column_node {
                    true if column == (row + 1) % rows => 30.0,
                    true if column == row => 0.0,
                    _ => generator.random_range(-1.0..1.0),
                });
            factors.add(
                factors.place(row_node, column_node),
                [rows, columns],
                |row, column| block[(row, column)],
            );
            dense
                .view_mut(
                    (factors.start(row_node), factors.start(column_node)),
                    (rows, columns),
                )
                .copy_from(&block);
        }
        dense
    }

    #[test]
    fn the_solution_matches_a_dense_lu_on_random_patterns_and_after_refactoring() {
        let mut generator = Pcg64Mcg::seed_from_u64(7);
        let mut most_fronts = 0;
        for (nodes, edges) in [
            (1, 0),
            (2, 1),
            (9, 0),
            (12, 60),
            (40, 40),
            (90, 150),
            (120, 130),
        ] {
            let sizes: Vec<usize> = (0..nodes).map(|node| [3, 1, 6, 2][node % 4]).collect();
            let mut entries: Vec<_> = (0..nodes).map(|node| (node, node, 1.0)).collect();
            for _ in 0..edges {
                let [a, b] = [(); 2].map(|()| generator.random_range(0..nodes));
                entries.extend([(a, b, 1.0), (b, a, 1.0)]);
            }
            let pattern = SparseMatrix::assemble(nodes, nodes, entries);
            let mut factors = Frontal::new(&sizes, &pattern).unwrap();
            most_fronts = most_fronts.max(
                factors
                    .fronts
                    .iter()
                    .filter(|front| !front.children.is_empty())
                    .count(),
            );
            for _ in 0..2 {
                let dense = fill(&mut factors, &sizes, &pattern, &mut generator);
                let mut solution =
                    DVector::from_fn(factors.unknowns, |_, _| generator.random_range(-1.0..1.0));
                let expected = dense.lu().solve(&solution).unwrap();
                factors.factor();
                factors.solve(solution.as_mut_slice());
                assert!(
                    (solution - &expected).norm() < 1e-12 * expected.norm(),
                    "{nodes} nodes"
                );
            }
        }
        assert!(most_fronts > 5, "{most_fronts}");
    }

    #[test]
    fn a_singular_matrix_has_no_finite_solution() {
        let mut factors = Frontal::new(&[2], &SparseMatrix::assemble(1, 1, [(0, 0, 1.0)])).unwrap();
        factors.clear();
        factors.add(factors.place(0, 0), [2, 2], |_, _| 1.0);
        factors.factor();
        let mut solution = [1.0, 2.0];
        factors.solve(&mut solution);
        assert!(solution.iter().any(|value| !value.is_finite()));
    }
}
