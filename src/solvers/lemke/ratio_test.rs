//! Which variable leaves the basis: the first to reach zero, and a rule for ties.
//!
//! M has a diagonal near 1 and q a load near 1, so the tolerances are plain numbers.

use super::basis::{BasicValues, Basis, LcpVariable};
use super::lcp::Lcp;
use crate::problems::slices::max_abs;

/// A rate below this share of the largest is taken for a rounded zero, as redundant contacts give.
const SMALLEST_PIVOT: f64 = 1e-9;
/// Before a ray is believed, rates down to this share get a chance to block it.
const LAST_RESORT_PIVOT: f64 = 1e-13;
/// Variables that reach zero within this distance of each other are tied.
const TIE: f64 = 1e-12;
/// Among tied variables, one whose rate is below this share of the fastest would ruin the basis.
const SMALLEST_TIED_PIVOT: f64 = 1e-4;
/// The tie of the entries of the lexicographic comparison, relative to their size.
const LEXICOGRAPHIC_TIE: f64 = 1e-9;

/// Which of several variables that reach zero together leaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TieRule {
    /// The one that would reach zero first if q were q + (ε, ε², …). No basis can then come back.
    Lexicographic,
    /// The first of them. The method can cycle.
    First,
}

/// The least w_i/d_i, or 0 if no w is negative. Its opposite is the z₀ that makes the basis
/// feasible.
pub(super) fn least_covered_w(lcp: &Lcp, values: &BasicValues) -> f64 {
    let rows = lcp.complementary_rows();
    let ratios = rows.map(|row| values.w[row] / lcp.cover()[row]);
    ratios.fold(0.0, f64::min)
}

/// A basic variable that could stop the entering one.
#[derive(Clone, Copy)]
struct Blocker {
    variable: LcpVariable,
    /// The rate at which it nears zero. It is positive.
    speed: f64,
}

pub(super) struct RatioTest {
    tie_rule: TieRule,
    /// The candidates that are left.
    blockers: Vec<Blocker>,
}

impl RatioTest {
    pub fn new(tie_rule: TieRule) -> Self {
        Self {
            tie_rule,
            blockers: Vec::new(),
        }
    }

    /// The w that reaches zero last as z₀ grows and lifts the negative ones.
    pub fn last_to_reach_zero(
        &mut self,
        lcp: &Lcp,
        basis: &Basis,
        values: &BasicValues,
    ) -> LcpVariable {
        let least = least_covered_w(lcp, values);
        self.blockers.clear();
        for row in lcp.complementary_rows() {
            if values.w[row] / lcp.cover()[row] <= least + TIE {
                self.blockers.push(Blocker {
                    variable: LcpVariable::W(row),
                    speed: lcp.cover()[row],
                });
            }
        }
        self.break_tie(lcp, basis)
    }

    /// The variable that falls to zero first at these rates; `None` if none does, which is a ray.
    pub fn first_to_reach_zero(
        &mut self,
        lcp: &Lcp,
        basis: &Basis,
        values: &BasicValues,
        rates: &BasicValues,
    ) -> Option<LcpVariable> {
        let largest_rate = max_abs(&rates.z).max(max_abs(&rates.w));
        for smallest_pivot in [SMALLEST_PIVOT, LAST_RESORT_PIVOT] {
            self.collect_falling(lcp, basis, rates, smallest_pivot * largest_rate);
            self.keep_first_to_reach_zero(basis, values);
            if self.blockers.is_empty() {
                continue;
            }
            // z₀ wins any tie, since its leaving ends the method.
            let artificial = LcpVariable::Z(lcp.artificial());
            if self
                .blockers
                .iter()
                .any(|blocker| blocker.variable == artificial)
            {
                return Some(artificial);
            }
            self.drop_small_pivots();
            return Some(self.break_tie(lcp, basis));
        }
        None
    }

    /// Lists the variables that must stay non-negative and that fall faster than `least_speed`.
    fn collect_falling(&mut self, lcp: &Lcp, basis: &Basis, rates: &BasicValues, least_speed: f64) {
        self.blockers.clear();
        for (row, &rate) in rates.w.iter().enumerate() {
            if -rate > least_speed && !lcp.is_joint(row) {
                self.blockers.push(Blocker {
                    variable: LcpVariable::W(row),
                    speed: -rate,
                });
            }
        }
        for (column, rate) in basis.z_entries(rates) {
            if -rate > least_speed && !lcp.is_joint(column) {
                self.blockers.push(Blocker {
                    variable: LcpVariable::Z(column),
                    speed: -rate,
                });
            }
        }
    }

    /// Keeps those that reach zero before any has passed it by more than a tie.
    fn keep_first_to_reach_zero(&mut self, basis: &Basis, values: &BasicValues) {
        let tie = TIE * max_abs(&values.z).max(1.0);
        let distance = |blocker: &Blocker| basis.entry(values, blocker.variable).max(0.0);
        let mut longest_step = f64::INFINITY;
        for blocker in &self.blockers {
            longest_step = longest_step.min((distance(blocker) + tie) / blocker.speed);
        }
        self.blockers
            .retain(|blocker| distance(blocker) / blocker.speed <= longest_step);
    }

    fn drop_small_pivots(&mut self) {
        let speeds = self.blockers.iter().map(|blocker| blocker.speed);
        let least_speed = SMALLEST_TIED_PIVOT * speeds.fold(0.0, f64::max);
        self.blockers.retain(|blocker| blocker.speed >= least_speed);
    }

    fn break_tie(&mut self, lcp: &Lcp, basis: &Basis) -> LcpVariable {
        if self.tie_rule == TieRule::Lexicographic {
            for row in lcp.complementary_rows() {
                if self.blockers.len() == 1 {
                    break;
                }
                self.keep_first_if_perturbed(lcp, basis, row);
            }
        }
        self.blockers[0].variable
    }

    /// Keeps those that would reach zero first if this row's q were a little larger.
    fn keep_first_if_perturbed(&mut self, lcp: &Lcp, basis: &Basis, row: usize) {
        if !basis.is_tight(row) {
            // That raises the row's own w and nothing else.
            self.blockers
                .retain(|blocker| blocker.variable != LcpVariable::W(row));
            return;
        }
        let delay = |blocker: &Blocker| -basis.slope(lcp, blocker.variable, row) / blocker.speed;
        let least = self
            .blockers
            .iter()
            .map(delay)
            .fold(f64::INFINITY, f64::min);
        let bound = least + LEXICOGRAPHIC_TIE * least.abs().max(1.0);
        if bound.is_finite() {
            self.blockers.retain(|blocker| delay(blocker) <= bound);
        }
    }
}
