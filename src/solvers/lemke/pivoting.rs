//! Lemke's complementary pivoting (Cottle, Pang & Stone 1992, §4.4) on
//!
//!   w = Mz + dz₀ + q.
//!
//! 1. Each joint's z enters the basis for good, and holds a joint's w at zero.
//! 2. The artificial z₀ enters just far enough to lift the most negative w to zero.
//! 3. The complement of the variable that has just left enters, until another reaches zero and
//!    leaves. This goes on until z₀ is zero.
//!
//! M has a diagonal near 1 and q is scaled to a load near 1, so the tolerances are plain numbers.

use super::basis::{BasicValues, Basis, LcpVariable};
use super::cycle::CycleWatch;
use super::lcp::Lcp;
use super::ratio_test::{RatioTest, TieRule, least_covered_w};
use crate::problems::load_unit;
use crate::problems::slices::max_abs;

/// With z₀ below this, the basis solves the problem to rounding although z₀ has not left it.
const NEGLIGIBLE_ARTIFICIAL: f64 = 1e-12;
/// A basic variable this far below zero, relative to the largest z, shows that rounding has lost
/// the path.
const INFEASIBLE: f64 = 1e-7;
/// In that test the largest z counts for at most this, so that a runaway z cannot excuse any error.
const LARGEST_EXCUSING_Z: f64 = 1e6;
/// Joints enter in rounds, the best conditioned first. Each round takes pivots down to its entry
/// here, and the joints that are left after the last are redundant.
const JOINT_PIVOTS: [f64; 4] = [1e-1, 1e-4, 1e-8, 1e-12];
/// A joint's z holds its own row unless another's pivot is this many times larger, as only an
/// unsymmetric or indefinite N allows.
const OWN_ROW_PREFERENCE: f64 = 100.0;

/// How the method ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PivotingEnd {
    Solved,
    /// Nothing stops the entering variable.
    Ray,
    /// A basis came back.
    Cycle,
    /// The basis is no longer feasible.
    Breakdown,
}

/// Where the search for the next joint goes on.
#[derive(Clone, Copy, Default)]
struct JointSearch {
    /// An index of [`JOINT_PIVOTS`].
    round: usize,
    first_column: usize,
}

#[derive(Clone, Copy)]
enum PivotingPhase {
    /// The joints enter, and then z₀.
    Joints(JointSearch),
    /// This variable enters next.
    Complementary(LcpVariable),
    Ended(PivotingEnd),
}

/// One run of the method. It keeps its buffers from one problem to the next.
pub(crate) struct Pivoting {
    phase: PivotingPhase,
    basis: Basis,
    /// q times `unit`.
    constant: Vec<f64>,
    /// The power of two that brings the load near 1.
    unit: f64,
    values: BasicValues,
    /// How fast the values change as the entering variable grows.
    rates: BasicValues,
    /// After a ray, the entering variable that `rates` belong to.
    unblocked: Option<LcpVariable>,
    ratio_test: RatioTest,
    cycle_watch: CycleWatch,
}

impl Default for Pivoting {
    fn default() -> Self {
        Self::new(TieRule::Lexicographic)
    }
}

impl Pivoting {
    pub(super) fn new(tie_rule: TieRule) -> Self {
        Self {
            phase: PivotingPhase::Ended(PivotingEnd::Solved),
            basis: Basis::default(),
            constant: Vec::new(),
            unit: 1.0,
            values: BasicValues::default(),
            rates: BasicValues::default(),
            unblocked: None,
            ratio_test: RatioTest::new(tie_rule),
            cycle_watch: CycleWatch::default(),
        }
    }

    /// Starts from z = 0, on the q of this r.
    pub fn begin(&mut self, lcp: &Lcp, free_velocities: &[f64]) {
        self.constant.clear();
        for row in 0..lcp.size() {
            self.constant.push(lcp.constant(row, free_velocities));
        }
        let loads = (0..lcp.size()).map(|row| lcp.load(row, self.constant[row]));
        self.unit = load_unit(loads);
        for value in &mut self.constant {
            *value *= self.unit;
        }
        self.basis.reset(lcp);
        self.values.z.clear();
        self.basis.solve(lcp, &self.constant, &mut self.values);
        self.cycle_watch = CycleWatch::default();
        self.phase = PivotingPhase::Joints(JointSearch::default());
    }

    /// Makes one pivot, or else says how the method has ended.
    pub fn pivot(&mut self, lcp: &Lcp) -> Option<PivotingEnd> {
        match self.phase {
            PivotingPhase::Joints(search) => {
                if self.bring_in_joint(lcp, search) {
                    return None;
                }
                self.bring_in_artificial(lcp)
            }
            PivotingPhase::Complementary(entering) => self.bring_in_complement(lcp, entering),
            PivotingPhase::Ended(end) => Some(end),
        }
    }

    /// Pivots on the next joint that is not redundant. Returns false if there is none.
    fn bring_in_joint(&mut self, lcp: &Lcp, mut search: JointSearch) -> bool {
        while let Some(&smallest_pivot) = JOINT_PIVOTS.get(search.round) {
            for column in search.first_column..lcp.size() {
                if !lcp.is_joint(column) || self.basis.is_basic(column) {
                    continue;
                }
                self.basis
                    .rates(lcp, LcpVariable::Z(column), &mut self.rates);
                if let Some(row) = self.row_for_joint(lcp, column, smallest_pivot) {
                    search.first_column = column + 1;
                    self.phase = PivotingPhase::Joints(search);
                    self.exchange(lcp, LcpVariable::Z(column), LcpVariable::W(row));
                    return true;
                }
            }
            search.round += 1;
            search.first_column = 0;
        }
        false
    }

    /// The row that an entering joint would hold at zero; `None` if its pivot is too small.
    fn row_for_joint(&self, lcp: &Lcp, column: usize, smallest_pivot: f64) -> Option<usize> {
        let merit = |row: usize| {
            let preference = if row == column {
                OWN_ROW_PREFERENCE
            } else {
                1.0
            };
            self.rates.w[row].abs() * preference
        };
        let open_rows = lcp.joint_rows().filter(|&row| !self.basis.is_tight(row));
        let best = open_rows.max_by(|&a, &b| merit(a).total_cmp(&merit(b)))?;
        let least_pivot = smallest_pivot * max_abs(&self.rates.z).max(1.0);
        (self.rates.w[best].abs() >= least_pivot).then_some(best)
    }

    fn bring_in_artificial(&mut self, lcp: &Lcp) -> Option<PivotingEnd> {
        if least_covered_w(lcp, &self.values) >= 0.0 {
            return self.end(PivotingEnd::Solved);
        }
        let entering = LcpVariable::Z(lcp.artificial());
        self.basis.rates(lcp, entering, &mut self.rates);
        let leaving = self
            .ratio_test
            .last_to_reach_zero(lcp, &self.basis, &self.values);
        self.exchange(lcp, entering, leaving);
        self.phase = self.phase_after(lcp, leaving);
        None
    }

    fn bring_in_complement(&mut self, lcp: &Lcp, entering: LcpVariable) -> Option<PivotingEnd> {
        self.basis.rates(lcp, entering, &mut self.rates);
        let blocking =
            self.ratio_test
                .first_to_reach_zero(lcp, &self.basis, &self.values, &self.rates);
        let Some(leaving) = blocking else {
            self.unblocked = Some(entering);
            return self.end(PivotingEnd::Ray);
        };
        self.basis
            .lift_to_zero(lcp, leaving, &mut self.values, &mut self.constant);
        self.exchange(lcp, entering, leaving);
        self.phase = self.phase_after(lcp, leaving);
        None
    }

    fn exchange(&mut self, lcp: &Lcp, entering: LcpVariable, leaving: LcpVariable) {
        self.basis
            .exchange(lcp, entering, leaving, &self.rates, &mut self.values);
        // The values are checked against q itself, so that no pivot hands its error to the next.
        self.basis.solve(lcp, &self.constant, &mut self.values);
        self.cycle_watch.observe(entering, leaving);
    }

    /// What follows a pivot along the path.
    fn phase_after(&self, lcp: &Lcp, left: LcpVariable) -> PivotingPhase {
        let artificial = self
            .basis
            .entry(&self.values, LcpVariable::Z(lcp.artificial()));
        if !self.is_feasible(lcp) {
            PivotingPhase::Ended(PivotingEnd::Breakdown)
        } else if artificial <= NEGLIGIBLE_ARTIFICIAL {
            PivotingPhase::Ended(PivotingEnd::Solved)
        } else if self.cycle_watch.has_cycled() {
            PivotingPhase::Ended(PivotingEnd::Cycle)
        } else {
            PivotingPhase::Complementary(left.complement())
        }
    }

    /// Whether every variable but the joints' is non-negative, to rounding.
    fn is_feasible(&self, lcp: &Lcp) -> bool {
        let floor = -INFEASIBLE * max_abs(&self.values.z).clamp(1.0, LARGEST_EXCUSING_Z);
        let is_allowed = |(index, value): (usize, f64)| value >= floor || lcp.is_joint(index);
        let mut w_entries = self.values.w.iter().copied().enumerate();
        self.basis.z_entries(&self.values).all(is_allowed) && w_entries.all(is_allowed)
    }

    fn end(&mut self, end: PivotingEnd) -> Option<PivotingEnd> {
        self.phase = PivotingPhase::Ended(end);
        Some(end)
    }

    /// Whether the basis is known to be a solution, without another try at a pivot.
    pub(super) fn is_solved(&self) -> bool {
        matches!(self.phase, PivotingPhase::Ended(PivotingEnd::Solved))
    }

    /// How often the basis has been factored since the last call.
    pub(super) fn take_factorizations(&mut self) -> u64 {
        std::mem::take(&mut self.basis.factorizations)
    }

    /// Calls `add` with the row and the value of each term of γ = Gz, in the current basis.
    pub fn add_impulses(&self, lcp: &Lcp, mut add: impl FnMut(usize, f64)) {
        for (index, value) in self.basis.z_entries(&self.values) {
            if index == lcp.artificial() {
                continue;
            }
            for (row, weight) in lcp.generators().row(index) {
                add(row, weight * value / self.unit);
            }
        }
    }

    /// After a ray, as [`Self::add_impulses`] for the direction of γ along it.
    pub(super) fn add_ray(&self, lcp: &Lcp, mut add: impl FnMut(usize, f64)) {
        let mut z_rates: Vec<(usize, f64)> = self.basis.z_entries(&self.rates).collect();
        if let Some(LcpVariable::Z(entering)) = self.unblocked {
            z_rates.push((entering, 1.0));
        }
        z_rates.retain(|&(index, _)| index != lcp.artificial());
        for (index, rate) in z_rates {
            for (row, weight) in lcp.generators().row(index) {
                add(row, weight * rate);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problems::{Block, Fit, FrictionModel, Law, Laws, SparseMatrix};
    use crate::solvers::lemke::unknowns::LcpBlock;

    struct Solved {
        end: PivotingEnd,
        pivots: usize,
        impulses: Vec<f64>,
        ray: Vec<f64>,
    }

    /// In box friction.
    fn solve<const ROWS: usize>(
        blocks: &[Block],
        delassus: [[f64; ROWS]; ROWS],
        free_velocities: [f64; ROWS],
    ) -> Solved {
        let laws = Laws::new(FrictionModel::pyramid(Law::Coulomb, 4, Fit::Outer).unwrap());
        let delassus = SparseMatrix::from_rows(&delassus).unwrap();
        let of_block = |&block: &Block| LcpBlock::of_padded(laws.of_plain(block), 1.0);
        let lcp = Lcp::new(&blocks.iter().map(of_block).collect::<Vec<_>>(), &delassus);
        let mut pivoting = Pivoting::default();
        pivoting.begin(&lcp, &free_velocities);
        let mut pivots = 0;
        let end = loop {
            match pivoting.pivot(&lcp) {
                Some(end) => break end,
                None => pivots += 1,
            }
        };
        let mut impulses = vec![0.0; ROWS];
        pivoting.add_impulses(&lcp, |row, value| impulses[row] += value);
        let mut ray = vec![0.0; ROWS];
        pivoting.add_ray(&lcp, |row, value| ray[row] += value);
        Solved {
            end,
            pivots,
            impulses,
            ray,
        }
    }

    fn assert_solution(solved: &Solved, expected: &[f64]) {
        assert_eq!(solved.end, PivotingEnd::Solved);
        for (found, expected) in solved.impulses.iter().zip(expected) {
            assert!((found - expected).abs() < 1e-14, "{:?}", solved.impulses);
        }
    }

    #[test]
    fn each_loaded_row_of_a_definite_lcp_takes_one_pivot_after_that_of_z0() {
        let delassus = [[2.0, 1.0], [1.0, 2.0]];
        let both = solve(&[Block::Unilateral; 2], delassus, [-5.0, -6.0]);
        assert_solution(&both, &[4.0 / 3.0, 7.0 / 3.0]);
        assert_eq!(both.pivots, 3);
        let neither = solve(&[Block::Unilateral; 2], delassus, [5.0, 0.0]);
        assert_solution(&neither, &[0.0, 0.0]);
        assert_eq!(neither.pivots, 0);
    }

    #[test]
    fn box_friction_slides_along_one_tangent_and_sticks_along_the_other() {
        let identity = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
        let solved = solve(&[Block::Contact(0.5)], identity, [-1.0, 3.0, 0.2]);
        assert_solution(&solved, &[1.0, -0.5, -0.2]);
    }

    #[test]
    fn a_joint_with_a_zero_diagonal_holds_another_joints_row() {
        let solved = solve(
            &[Block::Bilateral; 2],
            [[0.0, 1.0], [1.0, 0.0]],
            [2.0, -3.0],
        );
        assert_solution(&solved, &[3.0, -2.0]);
    }

    #[test]
    fn a_body_that_is_crushed_between_two_walls_gives_the_ray_of_equal_pushes() {
        let solved = solve(
            &[Block::Unilateral; 2],
            [[1.0, -1.0], [-1.0, 1.0]],
            [-1.0, -2.0],
        );
        assert_eq!(solved.end, PivotingEnd::Ray);
        assert_eq!(solved.ray, [1.0, 1.0]);
    }
}
