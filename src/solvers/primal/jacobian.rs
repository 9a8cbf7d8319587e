//! An island's J = Dᵀ/√R, stored densely patch by patch, and its products.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x4};

use super::blocks::PrimalBlocks;
use super::contact::Stiffness;
use super::envelope::EnvelopeMatrix;
use super::quad::{LoadedTile, QUAD, Quad, load, total};
use crate::problems::SparseMatrix;

/// Two free bodies have this many strips at most. Room for them spares the vectors their growing.
const USUAL_STRIPS: usize = 4;
/// Patches of one plain contact are the most common, and their loops are compiled on their own.
const CONTACT_ROWS: usize = 3;

/// A patch has a *strip* for each quad that it moves, which holds that quad's part of every row.
struct DensePatch {
    /// Its rows in the island, and its first row in the problem.
    rows: Range<usize>,
    given_row: usize,
    /// Its part of [`PatchJacobian::quads`], and where its part of the entries starts.
    strips: Range<usize>,
    first_entry: usize,
    /// Its part of the island's contacts.
    contacts: Range<usize>,
}

impl DensePatch {
    /// The places of a strip among the patch's entries.
    #[inline(always)]
    fn strip(&self, strip: usize) -> Range<usize> {
        let height = self.rows.end - self.rows.start;
        strip * height..(strip + 1) * height
    }

    #[inline(always)]
    fn entries(&self) -> Range<usize> {
        self.first_entry..self.first_entry + self.strips.len() * self.rows.len()
    }
}

/// What the next patch is made from.
pub(super) struct PatchSource<'a> {
    /// Dᵀ.
    pub jacobian: &'a SparseMatrix,
    /// The patch's rows and degrees of freedom in the problem.
    pub rows: Range<usize>,
    pub dofs: &'a [usize],
    /// For each degree of freedom of the problem, its number in its island.
    pub local_dofs: &'a [usize],
}

#[derive(Default)]
pub(super) struct PatchJacobian {
    patches: Vec<DensePatch>,
    /// Each strip's quad, rising through a patch.
    quads: Vec<usize>,
    entries: Vec<Quad>,
    /// For each quad, where its latest strip starts among the entries.
    strip_starts: Vec<usize>,
    /// Memory for a patch's Π′J, and for one contact's Π′.
    weighted: Vec<Quad>,
    stiffness: Vec<f64>,
}

impl PatchJacobian {
    /// Begins an island with this many quads, patches and rows, and keeps its memory.
    pub fn reset(&mut self, quads: usize, patches: usize, rows: usize) {
        self.patches.clear();
        self.patches.reserve(patches);
        self.quads.clear();
        self.quads.reserve(USUAL_STRIPS * patches);
        self.entries.clear();
        self.entries.reserve(USUAL_STRIPS * rows);
        self.strip_starts.clear();
        self.strip_starts.resize(quads, usize::MAX);
    }

    /// Adds a patch, whose blocks are the last in `blocks`.
    pub fn push(&mut self, source: &PatchSource<'_>, blocks: &PrimalBlocks) {
        let height = source.rows.len();
        let first_strip = self.quads.len();
        let first_entry = self.entries.len();
        for &dof in source.dofs.iter().rev() {
            let quad = source.local_dofs[dof] / QUAD;
            if std::mem::replace(&mut self.strip_starts[quad], first_entry) != first_entry {
                self.quads.push(quad);
            }
        }
        self.quads[first_strip..].sort_unstable();
        for (strip, &quad) in self.quads[first_strip..].iter().enumerate() {
            self.strip_starts[quad] = first_entry + strip * height;
        }
        let patch = DensePatch {
            rows: blocks.rows() - height..blocks.rows(),
            given_row: source.rows.start,
            strips: first_strip..self.quads.len(),
            first_entry,
            contacts: self.patches.last().map_or(0, |last| last.contacts.end)
                ..blocks.contacts.len(),
        };
        self.entries.resize(patch.entries().end, Quad::default());
        let (entries, strip_starts) = (self.entries.as_mut_slice(), self.strip_starts.as_slice());
        for (offset, &weight) in blocks.weights[patch.rows.clone()].iter().enumerate() {
            for (dof, value) in source.jacobian.row(patch.given_row + offset) {
                let local = source.local_dofs[dof];
                entries[strip_starts[local / QUAD] + offset][local % QUAD] = weight * value;
            }
        }
        self.patches.push(patch);
    }

    /// Makes room for [`Self::add_stiffness`], and widens each row of an envelope to hold it.
    pub fn prepare_stiffness(&mut self, widths: &mut [usize], blocks: &PrimalBlocks) {
        let mut most_entries = self.weighted.len();
        for patch in &self.patches {
            most_entries = most_entries.max(patch.entries().len());
            let quads = &self.quads[patch.strips.clone()];
            for &quad in quads {
                widths[quad] = widths[quad].max(quad - quads[0]);
            }
        }
        self.weighted.resize(most_entries, Quad::default());
        let sizes = blocks.contacts.iter().map(|placed| placed.rows.len());
        self.stiffness.resize(sizes.max().unwrap_or(0).pow(2), 0.0);
    }

    /// The tiles that its numbers would fill.
    pub fn stored_tiles(&self) -> usize {
        self.entries.len() / QUAD
    }

    /// Calls `visit` with each row's number in the island and in the problem.
    #[inline(always)]
    pub fn for_each_row(&self, mut visit: impl FnMut(usize, usize)) {
        for patch in &self.patches {
            for (row, given) in patch.rows.clone().zip(patch.given_row..) {
                visit(row, given);
            }
        }
    }

    /// d ← −Jp.
    pub fn rates(&self, rates: &mut [f64], direction: &[Quad]) {
        dispatch!(Level::new(), simd => self.rates_on(simd, rates, direction));
    }

    #[inline(always)]
    fn rates_on<S: Simd>(&self, simd: S, rates: &mut [f64], direction: &[Quad]) {
        for patch in &self.patches {
            let entries = &self.entries[patch.entries()];
            let quads = &self.quads[patch.strips.clone()];
            let own = &mut rates[patch.rows.clone()];
            if let Ok(own) = <&mut [f64; CONTACT_ROWS]>::try_from(&mut *own) {
                let mut sums = [f64x4::splat(simd, 0.0); CONTACT_ROWS];
                for (strip, &quad) in entries.as_chunks::<CONTACT_ROWS>().0.iter().zip(quads) {
                    for row in 0..CONTACT_ROWS {
                        sums[row] -= load(simd, &strip[row]) * load(simd, &direction[quad]);
                    }
                }
                *own = [total(sums[0]), total(sums[1]), total(sums[2])];
                continue;
            }
            let height = own.len();
            for (row, rate) in own.iter_mut().enumerate() {
                let mut sums = f64x4::splat(simd, 0.0);
                for (strip, &quad) in quads.iter().enumerate() {
                    sums -=
                        load(simd, &entries[strip * height + row]) * load(simd, &direction[quad]);
                }
                *rate = total(sums);
            }
        }
    }

    /// g ← g − Jᵀx.
    pub fn subtract_impulses(&self, gradient: &mut [Quad], impulses: &[f64]) {
        dispatch!(Level::new(), simd => self.subtract_impulses_on(simd, gradient, impulses));
    }

    #[inline(always)]
    fn subtract_impulses_on<S: Simd>(&self, simd: S, gradient: &mut [Quad], impulses: &[f64]) {
        for patch in &self.patches {
            let own = &impulses[patch.rows.clone()];
            let entries = &self.entries[patch.entries()];
            let quads = &self.quads[patch.strips.clone()];
            if own.len() == CONTACT_ROWS {
                subtract_momenta(simd, gradient, quads, entries, &own[..CONTACT_ROWS]);
            } else {
                subtract_momenta(simd, gradient, quads, entries, own);
            }
        }
    }

    /// Adds JᵀΠ′J to a matrix whose envelope [`Self::prepare_stiffness`] has seen to.
    pub fn add_stiffness(&mut self, hessian: &mut EnvelopeMatrix, blocks: &PrimalBlocks) {
        dispatch!(Level::new(), simd => self.add_stiffness_on(simd, hessian, blocks));
    }

    #[inline(always)]
    fn add_stiffness_on<S: Simd>(
        &mut self,
        simd: S,
        hessian: &mut EnvelopeMatrix,
        blocks: &PrimalBlocks,
    ) {
        for patch in &self.patches {
            let entries = &self.entries[patch.entries()];
            let activity = &blocks.activity[patch.rows.clone()];
            let weighted = if activity.contains(&0.0) {
                let stiffness = &mut self.stiffness;
                if !weigh(simd, &mut self.weighted, patch, entries, blocks, stiffness) {
                    continue;
                }
                &self.weighted
            } else {
                entries
            };
            let quads = &self.quads[patch.strips.clone()];
            for (left, &row_quad) in quads.iter().enumerate() {
                let left_rows = &weighted[patch.strip(left)];
                for (right, &column_quad) in quads[..left + 1].iter().enumerate() {
                    let stored = hessian.tile_mut(row_quad, column_quad);
                    let mut tile = LoadedTile::new(simd, stored);
                    for (x, y) in left_rows.iter().zip(&entries[patch.strip(right)]) {
                        tile.add_outer_product(load(simd, x), y);
                    }
                    tile.store(stored);
                }
            }
        }
    }
}

/// g ← g − Jᵀx of one patch, which has these quads, entries and impulses.
#[inline(always)]
fn subtract_momenta<S: Simd>(
    simd: S,
    gradient: &mut [Quad],
    quads: &[usize],
    entries: &[Quad],
    impulses: &[f64],
) {
    let height = impulses.len();
    for (strip, &quad) in quads.iter().enumerate() {
        let sum = weighted_sum(simd, impulses, &entries[strip * height..][..height]);
        (load(simd, &gradient[quad]) - sum).store_array(&mut gradient[quad]);
    }
}

/// `weighted` ← Π′J of a patch with these entries. Returns whether any of it is not zero.
#[inline(always)]
fn weigh<S: Simd>(
    simd: S,
    weighted: &mut [Quad],
    patch: &DensePatch,
    entries: &[Quad],
    blocks: &PrimalBlocks,
    stiffness: &mut [f64],
) -> bool {
    let activity = &blocks.activity[patch.rows.clone()];
    for strip in 0..patch.strips.len() {
        let products = weighted[patch.strip(strip)].iter_mut();
        for ((product, row), &factor) in products.zip(&entries[patch.strip(strip)]).zip(activity) {
            (load(simd, row) * factor).store_array(product);
        }
    }
    let mut is_stiff = activity.contains(&1.0);
    for placed in &blocks.contacts[patch.contacts.clone()] {
        if placed.stiffness != Stiffness::Matrix {
            continue;
        }
        is_stiff = true;
        let size = placed.rows.len();
        placed
            .contact
            .stiffness(&blocks.trial[placed.rows.clone()], stiffness);
        for strip in 0..patch.strips.len() {
            let first = patch.strip(strip).start + placed.rows.start - patch.rows.start;
            for row in 0..size {
                let product = weighted_sum(
                    simd,
                    &stiffness[row * size..],
                    &entries[first..first + size],
                );
                product.store_array(&mut weighted[first + row]);
            }
        }
    }
    is_stiff
}

/// The sum of some rows of a strip, each times its factor.
#[inline(always)]
fn weighted_sum<S: Simd>(simd: S, factors: &[f64], rows: &[Quad]) -> f64x4<S> {
    let mut sum = f64x4::splat(simd, 0.0);
    for (&factor, row) in factors.iter().zip(rows) {
        sum += load(simd, row) * factor;
    }
    sum
}
