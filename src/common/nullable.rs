//! JSON has no infinity and no NaN: both are written as `null`. These read them back.

use serde::{Deserialize, Deserializer};

/// For a residual, where anything that is not finite counts as ∞.
pub(crate) fn or_infinity<'de, D: Deserializer<'de>>(source: D) -> Result<f64, D::Error> {
    Ok(Option::deserialize(source)?.unwrap_or(f64::INFINITY))
}

/// For any other number.
pub(crate) fn or_nan<'de, D: Deserializer<'de>>(source: D) -> Result<f64, D::Error> {
    Ok(Option::deserialize(source)?.unwrap_or(f64::NAN))
}

/// For a key that earlier files lack.
pub(crate) fn unknown() -> f64 {
    f64::NAN
}
