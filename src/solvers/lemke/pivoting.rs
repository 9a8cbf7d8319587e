//! Lemke's complementary pivoting with the lexicographic rule (Cottle, Pang & Stone 1992, §4.4 and §4.9).
//!
//! M has a diagonal near 1 and q is scaled to a load near 1, so the tolerances are plain numbers.

use super::basis::{Basis, Values, Variable};
use super::lcp::Lcp;
use crate::problems::real::{max_abs, unit_scale};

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
/// With z₀ below this, the basis solves the problem to rounding although z₀ has not left it.
const NEGLIGIBLE_COVER: f64 = 1e-12;
/// A basic variable this far below zero, relative to the largest, shows that rounding has lost the path.
const LOST: f64 = 1e-7;
/// Joints enter in rounds, the best conditioned first. Those below the last bound are redundant.
const JOINT_PIVOTS: [f64; 4] = [1e-1, 1e-4, 1e-8, 1e-12];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PivotingEnd {
    Solved,
    Ray,
    /// A basis came back.
    Cycle,
    /// The basis is no longer feasible.
    Breakdown,
}

#[derive(Clone, Copy)]
enum Stage {
    /// The round of [`JOINT_PIVOTS`] and the next unknown to try.
    Joints(usize, usize),
    /// The next entering variable.
    Complementary(Variable),
    Ended(PivotingEnd),
}

/// One run of the method. It keeps its buffers from one problem to the next.
pub(crate) struct Pivoting {
    basis: Basis,
    /// q times `unit`.
    constant: Vec<f64>,
    unit: f64,
    stage: Stage,
    values: Values,
    rates: Values,
    /// Each with the rate at which it falls.
    blockers: Vec<(Variable, f64)>,
    /// The entering variable of a ray, which `rates` belong to.
    unblocked: Option<Variable>,
    lexicographic: bool,
    watch: CycleWatch,
}

/// Brent's cycle detection on a hash of the basis.
#[derive(Default)]
struct CycleWatch {
    hash: u64,
    remembered: u64,
    pivots: u64,
}

impl CycleWatch {
    fn repeats(&mut self, exchanged: [Variable; 2]) -> bool {
        for variable in exchanged {
            let (Variable::W(index) | Variable::Z(index)) = variable;
            self.hash ^= twox_hash::XxHash64::oneshot(
                u64::from(variable == Variable::W(index)),
                &index.to_le_bytes(),
            );
        }
        self.pivots += 1;
        let repeats = self.hash == self.remembered;
        if self.pivots.is_power_of_two() {
            self.remembered = self.hash;
        }
        repeats
    }
}

impl Default for Pivoting {
    fn default() -> Self {
        Self {
            basis: Basis::default(),
            constant: Vec::new(),
            unit: 1.0,
            stage: Stage::Ended(PivotingEnd::Solved),
            values: Values::default(),
            rates: Values::default(),
            blockers: Vec::new(),
            unblocked: None,
            lexicographic: true,
            watch: CycleWatch::default(),
        }
    }
}

impl Pivoting {
    /// With the rule off, a tie goes to the first of the tied, and the method can cycle.
    pub fn with_rule(lexicographic: bool) -> Self {
        Self {
            lexicographic,
            ..Self::default()
        }
    }

    /// Starts on q = Gᵀr.
    pub fn begin(&mut self, lcp: &Lcp, free_velocities: &[f64]) {
        let entry = |index: usize| lcp.constant(index, free_velocities);
        self.constant.clear();
        self.constant.extend((0..lcp.size()).map(entry));
        let load = self
            .constant
            .iter()
            .zip(&lcp.free)
            .map(|(&value, &free)| if free { value.abs() } else { -value });
        self.unit = unit_scale(load.fold(0.0, f64::max));
        self.constant
            .iter_mut()
            .for_each(|value| *value *= self.unit);
        self.basis.reset(lcp.size());
        self.values.z.clear();
        self.watch = CycleWatch::default();
        self.basis.solve(lcp, &self.constant, &mut self.values);
        self.stage = Stage::Joints(
            if lcp.free.contains(&true) {
                0
            } else {
                JOINT_PIVOTS.len()
            },
            0,
        );
    }

    /// Makes one pivot, or else says how the method has ended.
    pub fn pivot(&mut self, lcp: &Lcp) -> Option<PivotingEnd> {
        let cover = Variable::Z(lcp.size());
        let (entering, leaving) = match self.stage {
            Stage::Ended(ending) => return Some(ending),
            Stage::Joints(round, next) => match self.next_joint(lcp, round, next) {
                Some(pair) => pair,
                None => {
                    // z₀ enters just far enough to lift the most negative w to zero.
                    let rows = || (0..lcp.size()).filter(|&row| !lcp.free[row]);
                    let lowest = rows()
                        .map(|row| self.values.w[row] / lcp.cover[row])
                        .fold(0.0, f64::min);
                    if lowest >= 0.0 {
                        return self.end(PivotingEnd::Solved);
                    }
                    self.basis.rates(lcp, cover, &mut self.rates);
                    let tied =
                        rows().filter(|&row| self.values.w[row] / lcp.cover[row] <= lowest + TIE);
                    self.blockers.clear();
                    self.blockers
                        .extend(tied.map(|row| (Variable::W(row), lcp.cover[row])));
                    (cover, self.break_tie(lcp))
                }
            },
            Stage::Complementary(entering) => {
                self.basis.rates(lcp, entering, &mut self.rates);
                match self
                    .blocking(lcp, SMALLEST_PIVOT)
                    .or_else(|| self.blocking(lcp, LAST_RESORT_PIVOT))
                {
                    Some(leaving) => (entering, leaving),
                    None => {
                        self.unblocked = Some(entering);
                        return self.end(PivotingEnd::Ray);
                    }
                }
            }
        };
        if let Stage::Complementary(_) = self.stage {
            self.basis
                .lift_to_zero(lcp, leaving, &mut self.values, &mut self.constant);
        }
        self.basis
            .exchange(lcp, entering, leaving, &self.rates, &mut self.values);
        // Values are checked against q itself, so that no error is handed from one pivot to the next.
        self.basis.solve(lcp, &self.constant, &mut self.values);
        let repeats = self.watch.repeats([entering, leaving]);
        self.stage = match leaving {
            Variable::W(row) if lcp.free[row] => self.stage,
            _ if !self.is_feasible(lcp) => Stage::Ended(PivotingEnd::Breakdown),
            _ if self.basis.entry(&self.values, cover) <= NEGLIGIBLE_COVER => {
                Stage::Ended(PivotingEnd::Solved)
            }
            _ if repeats => Stage::Ended(PivotingEnd::Cycle),
            Variable::W(index) => Stage::Complementary(Variable::Z(index)),
            Variable::Z(index) => Stage::Complementary(Variable::W(index)),
        };
        None
    }

    fn is_feasible(&self, lcp: &Lcp) -> bool {
        let floor = -LOST * max_abs(&self.values.z).clamp(1.0, 1e6);
        let mut values = self
            .basis
            .basic
            .iter()
            .copied()
            .zip(&self.values.z)
            .chain(self.values.w.iter().enumerate());
        values.all(|(index, &value)| value >= floor || lcp.free.get(index) == Some(&true))
    }

    /// How the method has ended, if that is known without another try at a pivot.
    pub fn ending(&self) -> Option<PivotingEnd> {
        if let Stage::Ended(ending) = self.stage {
            Some(ending)
        } else {
            None
        }
    }

    fn end(&mut self, ending: PivotingEnd) -> Option<PivotingEnd> {
        self.stage = Stage::Ended(ending);
        Some(ending)
    }

    /// The next joint impulse to enter for good, and the row that it holds at zero: its own unless
    /// another is a far better pivot, as only an unsymmetric or indefinite N allows.
    fn next_joint(
        &mut self,
        lcp: &Lcp,
        first_round: usize,
        next: usize,
    ) -> Option<(Variable, Variable)> {
        for (round, &smallest) in JOINT_PIVOTS.iter().enumerate().skip(first_round) {
            for column in (if round == first_round { next } else { 0 }..lcp.size())
                .filter(|&column| lcp.free[column])
            {
                if self.basis.is_basic(column) {
                    continue;
                }
                self.basis.rates(lcp, Variable::Z(column), &mut self.rates);
                let size =
                    |row: usize| self.rates.w[row].abs() * if row == column { 100.0 } else { 1.0 };
                let rows =
                    (0..lcp.size()).filter(|&row| lcp.free[row] && !self.basis.is_tight(row));
                let best = rows.max_by(|&a, &b| size(a).total_cmp(&size(b)));
                if let Some(row) = best.filter(|&row| {
                    self.rates.w[row].abs() >= smallest * max_abs(&self.rates.z).max(1.0)
                }) {
                    self.stage = Stage::Joints(round, column + 1);
                    return Some((Variable::Z(column), Variable::W(row)));
                }
            }
        }
        None
    }

    /// The ratio test: the variable that reaches zero first. z₀ wins any tie.
    fn blocking(&mut self, lcp: &Lcp, smallest_pivot: f64) -> Option<Variable> {
        let Self {
            basis,
            rates,
            values,
            blockers,
            ..
        } = self;
        let smallest = smallest_pivot * max_abs(&rates.z).max(max_abs(&rates.w));
        let bounded = |index: usize| lcp.free.get(index) != Some(&true);
        let of_w = rates
            .w
            .iter()
            .enumerate()
            .filter(|&(row, _)| bounded(row))
            .map(|(row, &rate)| (Variable::W(row), -rate));
        let of_z = basis
            .basic
            .iter()
            .zip(&rates.z)
            .filter(|&(&index, _)| bounded(index))
            .map(|(&index, &rate)| (Variable::Z(index), -rate));
        blockers.clear();
        blockers.extend(of_w.chain(of_z).filter(|&(_, fall)| fall > smallest));
        let (value, slack) = (
            |variable| basis.entry(values, variable).max(0.0),
            TIE * max_abs(&values.z).max(1.0),
        );
        let longest = blockers
            .iter()
            .map(|&(variable, fall)| (value(variable) + slack) / fall)
            .reduce(f64::min)?;
        blockers.retain(|&(variable, fall)| value(variable) / fall <= longest);
        let cover = Variable::Z(lcp.size());
        if blockers.iter().any(|&(variable, _)| variable == cover) {
            return Some(cover);
        }
        let fastest = blockers.iter().map(|&(_, fall)| fall).reduce(f64::max)?;
        blockers.retain(|&(_, fall)| fall >= SMALLEST_TIED_PIVOT * fastest);
        Some(self.break_tie(lcp))
    }

    /// The blocker that would reach zero first if q were q + (ε, ε², …).
    fn break_tie(&mut self, lcp: &Lcp) -> Variable {
        let Self {
            basis, blockers, ..
        } = self;
        for row in (0..lcp.size()).filter(|&row| self.lexicographic && !lcp.free[row]) {
            if blockers.len() == 1 {
                break;
            } else if !basis.is_tight(row) {
                // This ε raises that row's own w and nothing else.
                blockers.retain(|&(variable, _)| variable != Variable::W(row));
                continue;
            }
            let ratio =
                |&(variable, fall): &(Variable, f64)| -basis.slope(lcp, variable, row) / fall;
            let least = blockers.iter().map(ratio).fold(f64::INFINITY, f64::min);
            let bound = least + LEXICOGRAPHIC_TIE * least.abs().max(1.0);
            if bound.is_finite() {
                blockers.retain(|blocker| ratio(blocker) <= bound);
            }
        }
        blockers[0].0
    }

    /// After a ray, calls `add` with the terms of the direction of γ = Gz along it, each with its row.
    pub fn add_ray(&self, lcp: &Lcp, mut add: impl FnMut(usize, f64)) {
        let mut rates: Vec<(usize, f64)> = self
            .basis
            .basic
            .iter()
            .copied()
            .zip(self.rates.z.iter().copied())
            .collect();
        if let Some(Variable::Z(entering)) = self.unblocked {
            rates.push((entering, 1.0));
        }
        for (index, rate) in rates.into_iter().filter(|&(index, _)| index < lcp.size()) {
            for (row, weight) in lcp.generators.row(index) {
                add(row, weight * rate);
            }
        }
    }

    /// Calls `add` with the terms of γ = Gz in the current basis, each with its row.
    pub fn add_impulses(&self, lcp: &Lcp, mut add: impl FnMut(usize, f64)) {
        for (&index, &value) in self
            .basis
            .basic
            .iter()
            .zip(&self.values.z)
            .filter(|&(&index, _)| index < lcp.size())
        {
            lcp.generators
                .row(index)
                .for_each(|(row, weight)| add(row, weight * value / self.unit));
        }
    }
}
