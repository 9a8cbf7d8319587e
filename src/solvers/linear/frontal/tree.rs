//! The analysis of a pattern: the order of elimination, the fronts, and where each number is
//! stored.

use std::ops::Range;

use faer::Side;
use faer::sparse::SymbolicSparseColMatRef;
use faer::sparse::linalg::SymbolicSupernodalParams;
use faer::sparse::linalg::cholesky::{
    CholeskySymbolicParams, SymbolicCholeskyRaw, SymmetricOrdering, factorize_symbolic_cholesky,
};

use crate::problems::operator::cholesky::ALWAYS_SUPERNODAL;

/// faer merges supernodes of up to so many nodes if that adds at most this share of zeros, since
/// dense kernels are slow on small fronts. The figures are empirical.
const AMALGAMATION: [(usize, f64); 3] = [(3, 0.6), (10, 0.2), (usize::MAX, 0.05)];
/// A supernode with more own unknowns becomes a chain of fronts. The limits are looked at between
/// fronts, and one of this width takes hundredths of a second to factor.
const WIDEST_FRONT: usize = 768;

/// A supernode's own unknowns and the later ones that they touch, as a dense matrix
///
///   ┌ F₁₁ F₁₂ ┐ own
///   └ F₂₁ F₂₂ ┘ later
///
/// Two panels of it are stored, each by columns: the left one, F₁₁ over F₂₁, and then the top one,
/// F₁₂. F₂₂ is handed to the parent.
pub(super) struct Front {
    /// The first of its own unknowns, which are consecutive.
    pub first: usize,
    /// The number of its own unknowns.
    pub width: usize,
    /// The later unknowns, rising.
    pub later: Vec<usize>,
    /// Where its panels begin among the stored numbers.
    pub offset: usize,
    /// The fronts that hand their F₂₂ to this one.
    pub children: Vec<usize>,
    /// The row of the parent's front that each of `later` has.
    pub rows_in_parent: Vec<usize>,
}

impl Front {
    pub fn height(&self) -> usize {
        self.width + self.later.len()
    }

    pub fn own(&self) -> Range<usize> {
        self.first..self.first + self.width
    }

    /// Where its two panels lie among the stored numbers.
    pub fn panels(&self) -> Range<usize> {
        self.offset..self.offset + self.width * (self.height() + self.later.len())
    }

    /// The floating-point operations that eliminate its own unknowns.
    pub fn flops(&self) -> f64 {
        let height = self.height() as f64;
        let later = self.later.len() as f64;
        2.0 / 3.0 * (height.powi(3) - later.powi(3))
    }

    /// The row, and the column, that an unknown has in this front.
    fn row_of(&self, unknown: usize) -> usize {
        if unknown < self.own().end {
            unknown - self.first
        } else {
            self.width + self.later.partition_point(|&other| other < unknown)
        }
    }
}

/// Where the tile between two nodes is stored.
#[derive(Clone, Copy)]
pub(crate) struct TileAddress {
    /// Of its first entry.
    pub(super) offset: usize,
    /// The distance between its columns.
    pub(super) stride: usize,
}

impl TileAddress {
    /// The address of the part of the tile that starts at this row and column.
    pub fn part_from(self, row: usize, column: usize) -> Self {
        Self {
            offset: self.offset + row + column * self.stride,
            stride: self.stride,
        }
    }
}

#[derive(Clone, Copy, Default)]
struct EliminatedNode {
    /// Its first unknown, in the order of elimination.
    first: usize,
    size: usize,
    front: usize,
}

/// The fronts of a pattern. Unknowns are numbered in the order of their elimination.
pub(crate) struct AssemblyTree {
    nodes: Vec<EliminatedNode>,
    /// Children come before their parents.
    pub(super) fronts: Vec<Front>,
}

impl AssemblyTree {
    /// Analyses the pattern in which nodes with these numbers of unknowns are coupled in these
    /// pairs, both ways, and each with itself. `None` if faer runs out of memory.
    pub fn new(sizes: &[usize], couplings: &[(usize, usize)]) -> Option<Self> {
        let ordering = NodeOrdering::new(sizes.len(), couplings)?;
        // The first unknown of each position in the order, and then the number of unknowns.
        let mut starts = vec![0];
        for (position, &node) in ordering.nodes.iter().enumerate() {
            starts.push(starts[position] + sizes[node]);
        }

        let mut supernodes = Vec::with_capacity(ordering.supernodes.len());
        for supernode in ordering.supernodes {
            supernode.push_as_chain(&starts, &mut supernodes);
        }

        let mut tree = Self {
            nodes: vec![EliminatedNode::default(); sizes.len()],
            fronts: Vec::new(),
        };
        for supernode in &supernodes {
            for position in supernode.own.clone() {
                let node = ordering.nodes[position];
                tree.nodes[node] = EliminatedNode {
                    first: starts[position],
                    size: sizes[node],
                    front: tree.fronts.len(),
                };
            }
            tree.add_front(supernode, &starts);
        }
        // A front's parent is the one that eliminates the first of its later unknowns.
        for (child, supernode) in supernodes.iter().enumerate() {
            if let Some(&position) = supernode.later.iter().min() {
                let parent = tree.nodes[ordering.nodes[position]].front;
                tree.link(child, parent);
            }
        }
        Some(tree)
    }

    fn add_front(&mut self, supernode: &Supernode, starts: &[usize]) {
        let mut later = Vec::new();
        for &position in &supernode.later {
            later.extend(starts[position]..starts[position + 1]);
        }
        later.sort_unstable();
        let first = starts[supernode.own.start];
        self.fronts.push(Front {
            first,
            width: starts[supernode.own.end] - first,
            later,
            offset: self.entries(),
            children: Vec::new(),
            rows_in_parent: Vec::new(),
        });
    }

    fn link(&mut self, child: usize, parent: usize) {
        let later = self.fronts[child].later.iter();
        let rows = later.map(|&unknown| self.fronts[parent].row_of(unknown));
        self.fronts[child].rows_in_parent = rows.collect();
        self.fronts[parent].children.push(child);
    }

    /// The size of the matrix.
    pub fn unknowns(&self) -> usize {
        self.fronts.last().map_or(0, |front| front.own().end)
    }

    /// The numbers that the factors take.
    pub fn entries(&self) -> usize {
        self.fronts.last().map_or(0, |front| front.panels().end)
    }

    /// The floating-point operations of one factorisation.
    pub fn flops(&self) -> f64 {
        self.fronts.iter().map(Front::flops).sum()
    }

    /// The number of a node's unknowns.
    #[inline]
    #[cfg(test)]
    pub fn size_of(&self, node: usize) -> usize {
        self.nodes[node].size
    }

    /// A node's entries in a vector that is in the order of elimination.
    #[inline]
    pub fn unknowns_of(&self, node: usize) -> Range<usize> {
        let EliminatedNode { first, size, .. } = self.nodes[node];
        first..first + size
    }

    /// Where the tile between two coupled nodes is stored: in the front that is eliminated first.
    pub fn address(&self, row_node: usize, column_node: usize) -> TileAddress {
        let row_node = self.nodes[row_node];
        let column_node = self.nodes[column_node];
        let front = &self.fronts[row_node.front.min(column_node.front)];
        let row = front.row_of(row_node.first);
        let column = front.row_of(column_node.first);
        if column < front.width {
            TileAddress {
                offset: front.offset + column * front.height() + row,
                stride: front.height(),
            }
        } else {
            let top_panel = front.offset + front.width * front.height();
            TileAddress {
                offset: top_panel + (column - front.width) * front.width + row,
                stride: front.width,
            }
        }
    }

    /// The address of each node's tile with itself.
    pub fn diagonal_addresses(&self) -> Vec<TileAddress> {
        let nodes = 0..self.nodes.len();
        nodes.map(|node| self.address(node, node)).collect()
    }
}

/// Nodes that are eliminated together, by their positions in the order.
struct Supernode {
    own: Range<usize>,
    /// The later ones that they touch, fill included.
    later: Vec<usize>,
}

impl Supernode {
    /// Adds it to a list, cut into pieces that are no wider than [`WIDEST_FRONT`]. `starts` holds
    /// the first unknown of each position.
    fn push_as_chain(mut self, starts: &[usize], list: &mut Vec<Self>) {
        let mut first = self.own.start;
        for position in self.own.clone().skip(1) {
            if starts[position + 1] - starts[first] > WIDEST_FRONT {
                let later = (position..self.own.end).chain(self.later.iter().copied());
                list.push(Self {
                    own: first..position,
                    later: later.collect(),
                });
                first = position;
            }
        }
        self.own.start = first;
        list.push(self);
    }
}

/// For each node, the earlier ones that it is coupled to and then itself, as compressed columns.
fn upper_triangle(count: usize, couplings: &[(usize, usize)]) -> (Vec<usize>, Vec<usize>) {
    let mut columns: Vec<Vec<usize>> = (0..count).map(|node| vec![node]).collect();
    for &(first, second) in couplings {
        columns[first.max(second)].push(first.min(second));
    }
    let mut offsets = vec![0];
    let mut indices = Vec::new();
    for mut column in columns {
        column.sort_unstable();
        column.dedup();
        indices.extend(column);
        offsets.push(indices.len());
    }
    (offsets, indices)
}

/// What faer's symbolic Cholesky factorisation finds, with the approximate minimum degree order.
struct NodeOrdering {
    /// The node at each position.
    nodes: Vec<usize>,
    supernodes: Vec<Supernode>,
}

impl NodeOrdering {
    fn new(count: usize, couplings: &[(usize, usize)]) -> Option<Self> {
        let (offsets, indices) = upper_triangle(count, couplings);
        let pattern = SymbolicSparseColMatRef::new_checked(count, count, &offsets, None, &indices);

        let parameters = CholeskySymbolicParams {
            supernodal_flop_ratio_threshold: ALWAYS_SUPERNODAL,
            supernodal_params: SymbolicSupernodalParams {
                relax: Some(&AMALGAMATION),
            },
            ..Default::default()
        };
        let symbolic =
            factorize_symbolic_cholesky(pattern, Side::Upper, SymmetricOrdering::Amd, parameters)
                .ok()?;

        let supernodes = match symbolic.raw() {
            SymbolicCholeskyRaw::Supernodal(tree) => (0..tree.n_supernodes())
                .map(|index| Supernode {
                    own: tree.supernode_begin()[index]..tree.supernode_end()[index],
                    later: tree.supernode(index).pattern().to_vec(),
                })
                .collect(),
            // Only a pattern with no nodes comes here.
            SymbolicCholeskyRaw::Simplicial(_) => vec![Supernode {
                own: 0..count,
                later: Vec::new(),
            }],
        };
        let (nodes, _positions) = symbolic.perm()?.arrays();
        Some(Self {
            nodes: nodes.to_vec(),
            supernodes,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn islands_store_their_own_numbers_and_no_others() {
        let nodes = 600;
        for island in [1, 2, 3, 30] {
            let mut couplings = Vec::new();
            for node in 0..nodes {
                for other in node - node % island..node {
                    couplings.push((node, other));
                }
            }
            let tree = AssemblyTree::new(&vec![3; nodes], &couplings).unwrap();
            let dense_island = (3 * island).pow(2);
            assert_eq!(tree.entries(), nodes / island * dense_island, "{island}");
        }
    }
}
