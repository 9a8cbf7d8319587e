//! The operators of a problem: Dγ, Dᵀv, M⁻¹ and N = DᵀM⁻¹D, in each form that a solver needs.
//!
//! | Form | Holds | Serves |
//! |---|---|---|
//! | [`Delassus`] | N, or M and D, as they were given | the judge, and plain products |
//! | [`rigid::RigidSystem`] | M and D by bodies and links | sweeps that never form N |
//! | [`BlockSparse`] | N by [`RowGroups`] | sweeps on an assembled N |
//! | [`TiledMatrix`] | N in 3×3 tiles | factorisations on the blocks, and the GPU |
//! | [`WhitenedJacobian`] | J with N = JJᵀ | factorisations on the bodies |
//!
//! The compliance is part of [`BlockSparse`] and [`TiledMatrix`]. Whoever uses another form must
//! add it.
//!
//! A product is `apply(out, x)`, which keeps nothing from one call to the next. Products with the
//! whole of N are counted in the problem's [`Work`].

mod block_sparse;
mod body_mass;
pub(crate) mod cholesky;
mod delassus;
pub(crate) mod factors;
pub(crate) mod global;
mod graph;
mod groups;
mod islands;
mod lists;
mod mass_factors;
mod patches;
mod recognise;
pub(crate) mod rigid;
pub(crate) mod sphere_contact;
mod tiled;
mod whitened;
mod work;

pub(crate) use block_sparse::BlockSparse;
pub(super) use delassus::{Delassus, RigidForm};
pub(crate) use delassus::{GlobalForm, ProductScratch};
pub(crate) use graph::connected_components;
pub(crate) use groups::{GROUP_ROWS, RowGroup, RowGroups};
pub(crate) use islands::BodyIslands;
pub(super) use islands::MassParts;
pub(super) use patches::Patches;
pub(crate) use tiled::{Tile, TiledMatrix};
pub(crate) use whitened::WhitenedJacobian;
pub use work::Work;
pub(super) use work::WorkCounter;

#[cfg(test)]
mod tests;
