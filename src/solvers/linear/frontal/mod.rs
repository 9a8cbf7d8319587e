//! A multifrontal LU for a matrix of small dense tiles whose pattern is symmetric.
//!
//! A *node* is a group of unknowns that stay together: those of a block, or of a body. faer orders
//! the nodes and finds the supernodes, once, and its dense kernels factor the fronts. Rows are
//! exchanged only within a supernode. faer's own sparse LU allows any exchange, and for that it
//! works on the pattern of AᵀA, which on a pile of spheres is many times fuller.

mod dense;
mod lu;
mod tree;

pub(super) use lu::FrontalLu;
pub(super) use tree::{AssemblyTree, TileAddress};
