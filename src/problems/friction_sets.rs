//! The friction sets of a contact, and the coordinates in which they are judged and solved.

use std::ops::Range;

use super::block::BlockVector;

/// The friction of a contact whose rows are the normal and then one set after another. The rows j
/// of each set obey Σ (γ_j/μ_j)² ≤ γ_n², and a row with μ_j = 0 has no impulse.
#[derive(Clone, Debug, PartialEq)]
pub struct FrictionSets {
    /// μ_j for each row of the contact. The normal row has 1.
    coefficients: Vec<f64>,
    /// The first row of each set, then the number of rows.
    first_rows: Vec<usize>,
}

impl FrictionSets {
    pub(crate) fn new<Set: AsRef<[f64]>>(sets: &[Set]) -> Self {
        let mut coefficients = vec![1.0];
        let mut first_rows = vec![1];
        for set in sets {
            coefficients.extend_from_slice(set.as_ref());
            first_rows.push(coefficients.len());
        }
        Self {
            coefficients,
            first_rows,
        }
    }

    /// The coefficients of each set.
    pub fn iter(&self) -> impl Iterator<Item = &[f64]> {
        self.spans().map(|rows| &self.coefficients[rows])
    }

    /// The rows of each set, counted from the contact's normal row.
    #[inline]
    pub(crate) fn spans(&self) -> impl ExactSizeIterator<Item = Range<usize>> {
        self.first_rows.windows(2).map(|ends| ends[0]..ends[1])
    }

    /// μ_j for each row of the contact. The normal row has 1.
    #[inline]
    pub(crate) fn coefficients(&self) -> &[f64] {
        &self.coefficients
    }

    /// The sets that the impulses lie in once each row is divided by its positive weight.
    pub(crate) fn of_impulses_over(&self, weights: &[f64]) -> Self {
        let mut sets = self.clone();
        for row in 1..weights.len() {
            sets.coefficients[row] *= weights[0] / weights[row];
        }
        sets
    }

    /// Whether it is one ellipse in the tangent plane, which a pyramid can stand for.
    pub(crate) fn takes_facets(&self) -> bool {
        self.first_rows == [1, 3] && self.coefficients.iter().all(|&mu| mu > 0.0)
    }
}

/// The largest coefficient of a set.
pub(super) fn largest(set: &[f64]) -> f64 {
    set.iter().copied().fold(0.0, f64::max)
}

/// A contact in the coordinates y = γ/S, whose velocities are Su. S is diagonal.
#[derive(Clone, Debug)]
pub(crate) struct StretchedSets {
    /// The diagonal of S.
    pub stretch: Vec<f64>,
    /// The sets that y lies in.
    pub sets: FrictionSets,
}

impl StretchedSets {
    /// S_j = μ_j / (the largest of its set), which makes each set round. A set of zeros has 1.
    fn round(given: &FrictionSets) -> Self {
        let mut stretch = vec![1.0; given.coefficients.len()];
        let mut sets = given.clone();
        for rows in given.spans() {
            let radius = largest(&given.coefficients[rows.clone()]);
            if radius == 0.0 {
                continue;
            }
            for row in rows {
                stretch[row] = given.coefficients[row] / radius;
                sets.coefficients[row] = if stretch[row] > 0.0 { radius } else { 0.0 };
            }
        }
        Self { stretch, sets }
    }

    /// S_j = √(m_i/N_jj), which gives every row of SNS the diagonal entry m_i. A row whose N_jj is
    /// not positive has 1.
    fn balanced(given: &FrictionSets, diagonal: &[f64], scale: f64) -> Self {
        let mut stretch = vec![1.0; diagonal.len()];
        for (factor, entry) in stretch.iter_mut().zip(diagonal) {
            let wanted = (scale / entry).sqrt();
            if wanted.is_normal() {
                *factor = wanted;
            }
        }
        let mut sets = given.clone();
        for row in 1..stretch.len() {
            sets.coefficients[row] *= stretch[0] / stretch[row];
        }
        Self { stretch, sets }
    }

    /// `factor`·γ/S. A row with S_j = 0 must have no impulse, and keeps any that it has as it is.
    pub fn impulse(&self, impulse: &[f64], factor: f64) -> BlockVector {
        let rows = impulse.iter().zip(&self.stretch);
        let divisor = |stretch: f64| if stretch > 0.0 { stretch } else { 1.0 };
        rows.map(|(value, &stretch)| value * factor / divisor(stretch))
            .collect()
    }

    /// `factor`·Su. The same product takes y back to γ.
    pub fn times(&self, velocity: &[f64], factor: f64) -> BlockVector {
        let rows = velocity.iter().zip(&self.stretch);
        rows.map(|(value, stretch)| value * factor * stretch)
            .collect()
    }
}

/// A contact's friction sets in each of the coordinates that it is taken in.
#[derive(Clone, Debug)]
pub(crate) struct SetContact {
    pub given: FrictionSets,
    /// The judge's coordinates.
    pub round: StretchedSets,
    /// The solvers' coordinates. Torques and forces have other units, and without this the rows of
    /// torsion and rolling would converge thousands of times slower or faster than the rest.
    pub balanced: StretchedSets,
}

impl SetContact {
    /// It is not balanced until N is known.
    pub(super) fn new(given: FrictionSets) -> Self {
        let round = StretchedSets::round(&given);
        Self {
            balanced: round.clone(),
            round,
            given,
        }
    }

    /// The trace of SN_iiS in the judge's coordinates, from the diagonal of N_ii.
    pub(super) fn round_trace(&self, diagonal: &[f64]) -> f64 {
        let rows = diagonal.iter().zip(&self.round.stretch);
        rows.map(|(entry, stretch)| entry * stretch * stretch).sum()
    }

    /// Takes the diagonal of N_ii, and m_i.
    pub(super) fn balance(&mut self, diagonal: &[f64], scale: f64) {
        self.balanced = StretchedSets::balanced(&self.given, diagonal, scale);
    }
}
