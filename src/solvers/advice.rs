//! The terms in which a method says whether a problem suits it, from size and structure alone.
//!
//! The limits here are empirical. `docs/solvers.md` has the experience behind them.

use serde::Serialize;

/// Above about this many rows in an island, a factorisation of a 3D pile takes too long.
const MOST_ROWS_TO_FACTOR: usize = 100_000;
/// Sweeps need about as many iterations as the condition number, so above this one they are slow.
const LARGEST_CONDITION_FOR_SWEEPS: f64 = 1e4;

/// What `info` has found out about a problem whose N is not zero. The eigenvalues are those of N
/// scaled by each block's m_i, and are estimates where the problem is large.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProblemProperties {
    /// The number of rows.
    pub rows: usize,
    /// The number of contacts of all kinds.
    pub contacts: usize,
    /// The number of 2D contacts.
    pub planar_contacts: usize,
    /// The number of contacts with friction sets, which is what torsion, rolling and unequal
    /// coefficients make.
    pub set_contacts: usize,
    /// The number of those that a pyramid cannot stand for.
    pub unfaceted_contacts: usize,
    /// Whether M and D are given and every row has a compliance, so that the relaxed law is a
    /// minimisation over the velocities.
    pub has_primal_form: bool,
    /// The rows of the largest group of blocks that affect each other.
    pub largest_island_rows: usize,
    /// Whether N, or M if N is not given, differs from its transpose by more than rounding.
    pub is_unsymmetric: bool,
    /// Whether N has a negative eigenvalue, or M is not positive definite.
    pub is_indefinite: bool,
    /// The largest eigenvalue. It is positive.
    pub largest_eigenvalue: f64,
    /// The largest eigenvalue over the smallest that is not zero.
    pub condition: f64,
    /// The number of eigenvalues that are zero.
    pub redundant_rows: usize,
}

/// Whether a method suits a problem, and why.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Advice {
    /// Whether nothing speaks against the method.
    pub suits: bool,
    /// What the method is good for if it suits, and otherwise what speaks against it.
    pub reason: String,
}

impl Advice {
    /// The method suits the problem, for this reason.
    pub fn suits(reason: impl Into<String>) -> Self {
        Self {
            suits: true,
            reason: reason.into(),
        }
    }

    /// Advises against the method if `obstacle_applies`. Of several obstacles, the first is given.
    #[must_use]
    pub fn unless(self, obstacle_applies: bool, obstacle: &str) -> Self {
        if self.suits && obstacle_applies {
            return Self {
                suits: false,
                reason: obstacle.to_owned(),
            };
        }
        self
    }

    pub(super) fn unless_indefinite(self, problem: &ProblemProperties) -> Self {
        self.unless(problem.is_indefinite, "it needs a positive semidefinite N")
    }

    pub(super) fn unless_unsymmetric(self, problem: &ProblemProperties) -> Self {
        self.unless(problem.is_unsymmetric, "it needs a symmetric N")
    }

    pub(super) fn unless_too_large_to_factor(self, problem: &ProblemProperties) -> Self {
        self.unless(
            problem.largest_island_rows > MOST_ROWS_TO_FACTOR,
            "an island is too large to factor in good time",
        )
    }

    /// Redundancy counts too: the contacts that end up loaded can be far worse conditioned than all
    /// of them together.
    pub(super) fn unless_ill_conditioned(self, problem: &ProblemProperties) -> Self {
        self.unless(
            problem.condition > LARGEST_CONDITION_FOR_SWEEPS || problem.redundant_rows > 0,
            "good for a few digits; redundancy or a large condition number can make the rest slow",
        )
    }
}
