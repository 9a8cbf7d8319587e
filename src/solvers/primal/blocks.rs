//! An island's impulses as functions of the bodies' velocities.
//!
//! In units of √R, a block's impulse x = √R·γ is the projection Π(z) of z = −(Dᵀv + b)/√R on its
//! set, which those units stretch. Π is the gradient of the block's part of the cost.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x4};

use super::contact::{LineDerivatives, PrimalContact, Stiffness};
use super::quad::{QUAD, load, total};
use crate::problems::bounds::clamp;
use crate::problems::{Block, Bounds, Laws, Problem};
use crate::solvers::slices::set_to_zeros;

/// The bounds of a contact's rows, and of the rows that fill the last quad. They keep the
/// loops over all rows from doing anything there.
const NO_IMPULSE: Bounds = Bounds {
    lower: 0.0,
    upper: 0.0,
};

pub(super) struct PlacedContact {
    pub contact: PrimalContact,
    /// In the island.
    pub rows: Range<usize>,
    /// At the present z.
    pub stiffness: Stiffness,
}

/// Each vector has an entry for each of the island's rows.
#[derive(Default)]
pub(super) struct PrimalBlocks {
    pub contacts: Vec<PlacedContact>,
    /// 1/√R.
    pub weights: Vec<f64>,
    /// The bounds on x of single rows.
    lower: Vec<f64>,
    upper: Vec<f64>,
    /// z and x.
    pub trial: Vec<f64>,
    pub impulses: Vec<f64>,
    /// 1 in the rows where Π′ is the identity, and otherwise 0.
    pub activity: Vec<f64>,
}

impl PrimalBlocks {
    /// Begins an island with this many rows, and keeps its memory.
    pub fn reset(&mut self, rows: usize) {
        self.contacts.clear();
        for vector in [
            &mut self.weights,
            &mut self.lower,
            &mut self.upper,
            &mut self.trial,
        ] {
            vector.clear();
            vector.reserve(rows + QUAD);
        }
        self.lower
            .resize(rows.next_multiple_of(QUAD), NO_IMPULSE.lower);
        self.upper
            .resize(rows.next_multiple_of(QUAD), NO_IMPULSE.upper);
    }

    pub fn rows(&self) -> usize {
        self.trial.len()
    }

    /// Adds consecutive blocks, at v = M⁻¹k. They have these rows of the problem.
    pub fn push(
        &mut self,
        problem: &Problem,
        laws: &Laws,
        blocks: Range<usize>,
        rows: Range<usize>,
    ) {
        let first = self.rows();
        let compliance = &problem.compliance().unwrap_or_default()[rows.clone()];
        self.weights
            .extend(compliance.iter().map(|value| 1.0 / value.sqrt()));
        let free = problem.free_velocities()[rows.clone()].iter();
        self.trial.extend(
            free.zip(&self.weights[first..])
                .map(|(free, weight)| -weight * free),
        );

        let mut row = first;
        for (index, block) in blocks.clone().zip(&problem.blocks()[blocks]) {
            let own = row..row + block.rows();
            row = own.end;
            let bounds = match block {
                Block::Unilateral => Bounds::NOT_NEGATIVE,
                Block::Bilateral => Bounds::NONE,
                Block::Bounded => problem
                    .part(index)
                    .bounds()
                    .times(1.0 / self.weights[own.start]),
                Block::Contact(_) | Block::PlanarContact(_) | Block::SetContact { .. } => {
                    self.push_contact(problem, laws, index, own);
                    continue;
                }
            };
            self.lower[own.start] = bounds.lower;
            self.upper[own.start] = bounds.upper;
        }
    }

    fn push_contact(&mut self, problem: &Problem, laws: &Laws, block: usize, rows: Range<usize>) {
        let weights = &self.weights[rows.clone()];
        if let Some(contact) = PrimalContact::new(&problem.part(block), weights, laws) {
            self.contacts.push(PlacedContact {
                contact,
                rows,
                stiffness: Stiffness::Zero,
            });
        }
    }

    /// After the last block.
    pub fn finish(&mut self) {
        let rows = self.rows().next_multiple_of(QUAD);
        self.trial.resize(rows, 0.0);
        set_to_zeros(&mut self.impulses, rows);
        set_to_zeros(&mut self.activity, rows);
    }

    /// x ← Π(z), and notes what Π′ is.
    pub fn project(&mut self) {
        dispatch!(Level::new(), simd => self.project_single_rows(simd));
        let (impulses, activity) = (&mut self.impulses, &mut self.activity);
        for placed in &mut self.contacts {
            let rows = placed.rows.clone();
            placed.stiffness = placed
                .contact
                .project(&self.trial[rows.clone()], &mut impulses[rows.clone()]);
            if placed.stiffness == Stiffness::Identity {
                activity[rows].fill(1.0);
            }
        }
    }

    /// Π(z + αd)·d and its derivative by α.
    pub fn along(&self, rates: &[f64], alpha: f64) -> LineDerivatives {
        let mut sum = dispatch!(Level::new(), simd => self.along_single_rows(simd, rates, alpha));
        for placed in &self.contacts {
            let rows = placed.rows.clone();
            let own = placed
                .contact
                .along(&self.trial[rows.clone()], &rates[rows], alpha);
            sum.slope += own.slope;
            sum.curvature += own.curvature;
        }
        sum
    }

    /// The bounds of a quad of rows.
    #[inline(always)]
    fn bounds<S: Simd>(&self, simd: S, quad: usize) -> [f64x4<S>; 2] {
        let lower = load(simd, &self.lower.as_chunks().0[quad]);
        let upper = load(simd, &self.upper.as_chunks().0[quad]);
        [lower, upper]
    }

    #[inline(always)]
    fn project_single_rows<S: Simd>(&mut self, simd: S) {
        let (zero, one) = (f64x4::splat(simd, 0.0), f64x4::splat(simd, 1.0));
        for (quad, trial) in self.trial.as_chunks().0.iter().enumerate() {
            let trial = load(simd, trial);
            let [lower, upper] = self.bounds(simd, quad);
            clamp(trial, lower, upper).store_array(&mut self.impulses.as_chunks_mut().0[quad]);
            let is_inside = lower.simd_lt(trial) & trial.simd_lt(upper);
            is_inside
                .select(one, zero)
                .store_array(&mut self.activity.as_chunks_mut().0[quad]);
        }
    }

    #[inline(always)]
    fn along_single_rows<S: Simd>(&self, simd: S, rates: &[f64], alpha: f64) -> LineDerivatives {
        let zero = f64x4::splat(simd, 0.0);
        let mut slopes = zero;
        let mut curvatures = zero;
        for (quad, trial) in self.trial.as_chunks().0.iter().enumerate() {
            let rate = load(simd, &rates.as_chunks().0[quad]);
            let moved = load(simd, trial) + rate * alpha;
            let [lower, upper] = self.bounds(simd, quad);
            let nearest = clamp(moved, lower, upper);
            slopes += nearest * rate;
            curvatures += nearest.simd_eq(moved).select(rate * rate, zero);
        }
        LineDerivatives {
            slope: total(slopes),
            curvature: total(curvatures),
        }
    }
}
