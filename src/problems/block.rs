//! The kinds of constraint that a problem's rows belong to.

/// A group of consecutive rows with one law.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Block {
    /// Three rows, ordered normal, tangent 1, tangent 2, with the friction coefficient μ ≥ 0.
    Contact(f64),
    /// Two rows, normal and tangent, with μ. Its cone is a wedge, so facets do not apply.
    PlanarContact(f64),
    /// One row with 0 ≤ γ ⊥ u ≥ 0.
    Unilateral,
    /// One row with u = 0 and a free impulse.
    Bilateral,
}

impl Block {
    /// The number of rows.
    pub fn rows(self) -> usize {
        match self {
            Self::Contact(_) => 3,
            Self::PlanarContact(_) => 2,
            Self::Unilateral | Self::Bilateral => 1,
        }
    }

    /// The friction coefficient; 0 for a single row.
    pub fn friction(self) -> f64 {
        match self {
            Self::Contact(mu) | Self::PlanarContact(mu) => mu,
            Self::Unilateral | Self::Bilateral => 0.0,
        }
    }

    /// A contact of 2 or 3 rows.
    pub(crate) fn contact(rows: usize, mu: f64) -> Self {
        if rows == 2 {
            Self::PlanarContact(mu)
        } else {
            Self::Contact(mu)
        }
    }
}

/// A block's rows, filled up with zeros. A 2D contact or a unilateral row is then a 3D contact
/// whose missing components stay zero.
#[inline(always)]
pub(crate) fn padded(rows: &[f64]) -> [f64; 3] {
    match *rows {
        [normal, first, second] => [normal, first, second],
        [normal, tangent] => [normal, tangent, 0.0],
        _ => [rows[0], 0.0, 0.0],
    }
}

/// The inverse of [`padded`].
#[inline(always)]
pub(crate) fn store_unpadded(value: [f64; 3], rows: &mut [f64]) {
    match rows {
        [normal, first, second] => [*normal, *first, *second] = value,
        [normal, tangent] => [*normal, *tangent] = [value[0], value[1]],
        _ => rows[0] = value[0],
    }
}
