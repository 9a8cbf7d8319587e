//! Each block's set as Gy + h ∈ C, where C is a product of Clarabel's cones.

use std::ops::Range;

use clarabel::solver::SupportedConeT;

use crate::problems::{
    BlockLaw, BlockPart, Bounds, Constraint, Laws, PaddedLaw, Problem, Pyramid, SetLaw,
    SparseMatrix, Triplet,
};

const NORMAL: [f64; 3] = [1.0, 0.0, 0.0];

/// G, h and C.
pub(super) struct ConeRows {
    entries: Vec<Triplet>,
    columns: usize,
    /// h.
    pub offsets: Vec<f64>,
    pub cones: Vec<SupportedConeT<f64>>,
}

impl ConeRows {
    fn empty(problem: &Problem) -> Self {
        Self {
            entries: Vec::new(),
            columns: problem.rows(),
            offsets: Vec::new(),
            cones: Vec::new(),
        }
    }

    /// The sets of the scaled impulses y = γ/`impulse_units`.
    pub fn of_impulses(problem: &Problem, laws: &Laws, impulse_units: &[f64]) -> Self {
        let mut rows = Self::empty(problem);
        for part in problem.block_parts() {
            match laws.constraint(&part) {
                Constraint::Sets(sets) => rows.add_friction_sets(&part, sets.given()),
                Constraint::Padded(padded) => match padded.law {
                    BlockLaw::Bilateral => {}
                    BlockLaw::Bounded(bounds) => {
                        rows.add_bounds(&part, bounds.times(1.0 / impulse_units[part.rows.start]));
                    }
                    BlockLaw::Unilateral => rows.add_half_spaces(&part, &[NORMAL]),
                    BlockLaw::Wedge(_) => rows.add_wedge(&part),
                    BlockLaw::Cone(_) => rows.add_round_cone(&part, 1..part.rows.len()),
                    BlockLaw::Pyramid(_, pyramid) => rows.add_pyramid(&part, pyramid),
                },
            }
        }
        rows
    }

    /// The dual sets, which the scaled velocities lie in. `None` unless every block is plain.
    pub fn of_velocities(problem: &Problem, laws: &Laws) -> Option<Self> {
        let mut rows = Self::empty(problem);
        for part in problem.block_parts() {
            let Constraint::Padded(PaddedLaw { law, mu }) = laws.constraint(&part) else {
                return None;
            };
            match law {
                BlockLaw::Bounded(_) => return None,
                BlockLaw::Bilateral => {
                    rows.add_row(&part, &NORMAL, 0.0);
                    rows.cones.push(SupportedConeT::ZeroConeT(1));
                }
                BlockLaw::Unilateral => rows.add_half_spaces(&part, &[NORMAL]),
                // Without friction, the tangential velocities are free.
                BlockLaw::Wedge(_) | BlockLaw::Cone(_) | BlockLaw::Pyramid(..) if mu == 0.0 => {
                    rows.add_half_spaces(&part, &[NORMAL]);
                }
                // The wedge and the round cone are their own duals.
                BlockLaw::Wedge(_) => rows.add_wedge(&part),
                BlockLaw::Cone(_) => rows.add_round_cone(&part, 1..part.rows.len()),
                // A pyramid's dual has a side for each of its edges.
                BlockLaw::Pyramid(_, pyramid) => {
                    let sides: Vec<_> = pyramid
                        .directions
                        .iter()
                        .map(|&[x, y]| [1.0, x, y])
                        .collect();
                    rows.add_half_spaces(&part, &sides);
                }
            }
        }
        Some(rows)
    }

    /// G.
    pub fn matrix(&self) -> SparseMatrix {
        SparseMatrix::assemble(
            self.offsets.len(),
            self.columns,
            self.entries.iter().copied(),
        )
    }

    /// One row of G on the block's first columns, and its entry of h.
    fn add_row(&mut self, part: &BlockPart<'_>, row: &[f64], offset: f64) {
        for (column, &value) in part.rows.clone().zip(row) {
            self.entries.push((self.offsets.len(), column, value));
        }
        self.offsets.push(offset);
    }

    /// The set in which each of these rows is not negative.
    fn add_half_spaces(&mut self, part: &BlockPart<'_>, rows: &[[f64; 3]]) {
        for row in rows {
            self.add_row(part, row, 0.0);
        }
        self.cones
            .push(SupportedConeT::NonnegativeConeT(rows.len()));
    }

    fn add_wedge(&mut self, part: &BlockPart<'_>) {
        self.add_half_spaces(part, &[[1.0, 1.0, 0.0], [1.0, -1.0, 0.0]]);
    }

    fn add_pyramid(&mut self, part: &BlockPart<'_>, pyramid: &Pyramid) {
        let normals = pyramid.side_normals.iter();
        let sides: Vec<_> = normals
            .map(|&[x, y]| [pyramid.inradius(), -x, -y])
            .collect();
        self.add_half_spaces(part, &sides);
    }

    /// The norm of these rows of the block is at most its normal row.
    fn add_round_cone(&mut self, part: &BlockPart<'_>, set: Range<usize>) {
        self.cones
            .push(SupportedConeT::SecondOrderConeT(1 + set.len()));
        for row in std::iter::once(0).chain(set) {
            let mut unit_row = vec![0.0; part.rows.len()];
            unit_row[row] = 1.0;
            self.add_row(part, &unit_row, 0.0);
        }
    }

    fn add_friction_sets(&mut self, part: &BlockPart<'_>, law: SetLaw<'_>) {
        if let Some(pyramid) = law.pyramid() {
            self.add_pyramid(part, pyramid);
            return;
        }
        for set in law.sets().spans() {
            self.add_round_cone(part, set);
        }
    }

    fn add_bounds(&mut self, part: &BlockPart<'_>, bounds: Bounds) {
        if bounds.lower == bounds.upper {
            self.add_row(part, &[1.0], -bounds.lower);
            self.cones.push(SupportedConeT::ZeroConeT(1));
            return;
        }
        for (sign, bound) in [(1.0, bounds.lower), (-1.0, bounds.upper)] {
            if bound.is_finite() {
                // Unless it is scaled down, a distant bound takes the load's digits.
                let weight = sign / bound.abs().max(1.0);
                self.add_row(part, &[weight], -weight * bound);
                self.cones.push(SupportedConeT::NonnegativeConeT(1));
            }
        }
    }
}
