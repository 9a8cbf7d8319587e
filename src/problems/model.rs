//! The four friction models: a law and a shape.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::common::{Error, Result, ensure, named_enum};

/// The fewest facets that enclose a volume.
const MIN_FACETS: u32 = 3;
/// The most facets that a pyramid may have. At this count it is within 3e-7 of the cone.
pub(crate) const MAX_FACETS: u32 = 4096;

named_enum! {
    /// Which velocity û is complementary to the impulse: K ∋ γ ⊥ û ∈ K*.
    #[non_exhaustive]
    pub enum Law {
        /// û = u + μ‖u_T‖e_n on the cone: exact Coulomb friction.
        Coulomb = "coulomb",
        /// û = u: the convex cone complementarity problem. A sliding contact lifts off.
        Relaxed = "relaxed",
    }
}

named_enum! {
    /// How a pyramid sits on the cone.
    #[non_exhaustive]
    pub enum Fit {
        /// The edges lie on the cone, the first along tangent 1.
        Inner = "inner",
        /// The facets touch the cone, the first along tangent 1. Four of them make box friction.
        Outer = "outer",
    }
}

/// A friction law on a cone or on a pyramid.
///
/// ```
/// use conebench::{Fit, FrictionModel, Law};
///
/// let box_friction = FrictionModel::pyramid(Law::Coulomb, 4, Fit::Outer)?;
/// assert_eq!(box_friction.facets(), Some(4));
/// assert_eq!(FrictionModel::COULOMB.facets(), None);
/// # Ok::<(), conebench::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "ModelFields", into = "ModelFields")]
pub struct FrictionModel {
    law: Law,
    /// `None` for the round cone.
    pyramid: Option<PyramidShape>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct PyramidShape {
    pub facets: u32,
    pub fit: Fit,
}

impl FrictionModel {
    /// Exact Coulomb friction, which FCLIB files mean.
    pub const COULOMB: Self = Self::cone(Law::Coulomb);
    /// The convex relaxation on the round cone.
    pub const RELAXED: Self = Self::cone(Law::Relaxed);

    /// A law on the round cone.
    pub const fn cone(law: Law) -> Self {
        Self { law, pyramid: None }
    }

    /// A law on a pyramid of 3 to 4096 facets.
    pub fn pyramid(law: Law, facets: u32, fit: Fit) -> Result<Self> {
        ensure!(
            (MIN_FACETS..=MAX_FACETS).contains(&facets),
            "a pyramid cannot have {facets} facets; use {MIN_FACETS} to {MAX_FACETS}, or 0 for \
             the cone"
        );
        Ok(Self {
            law,
            pyramid: Some(PyramidShape { facets, fit }),
        })
    }

    /// The law.
    pub fn law(self) -> Law {
        self.law
    }

    /// The number of facets; `None` for the cone.
    pub fn facets(self) -> Option<u32> {
        self.pyramid.map(|shape| shape.facets)
    }

    /// The pyramid's fit; `None` for the cone.
    pub fn fit(self) -> Option<Fit> {
        self.pyramid.map(|shape| shape.fit)
    }

    pub(super) fn pyramid_shape(self) -> Option<PyramidShape> {
        self.pyramid
    }
}

impl fmt::Display for FrictionModel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let law = match self.law {
            Law::Coulomb => "Coulomb",
            Law::Relaxed => "relaxed",
        };
        match self.pyramid {
            None => write!(formatter, "{law} cone"),
            Some(PyramidShape { facets, fit }) => {
                write!(formatter, "{law} pyramid, {facets} facets, {fit}")
            }
        }
    }
}

/// The parts of a model that a user named. The others come from a default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ModelFields {
    /// Coulomb's law or the relaxed one.
    pub law: Option<Law>,
    /// The pyramid's facets; 0 names the cone.
    pub facets: Option<u32>,
    /// How the pyramid sits on the cone.
    pub fit: Option<Fit>,
}

impl ModelFields {
    /// Names every part, so that no default shows through.
    pub(crate) fn exactly(model: FrictionModel) -> Self {
        Self {
            facets: Some(model.facets().unwrap_or(0)),
            ..model.into()
        }
    }

    /// These parts, and the other's where these are not named.
    pub(crate) fn or(self, other: Self) -> Self {
        Self {
            law: self.law.or(other.law),
            facets: self.facets.or(other.facets),
            fit: self.fit.or(other.fit),
        }
    }

    /// Whether the model has every part that is named here.
    pub(crate) fn admits(self, model: FrictionModel) -> bool {
        self.over(model).is_ok_and(|named| named == model)
    }

    /// The model with these parts, and the default's where these are not named.
    pub(crate) fn over(self, default: FrictionModel) -> Result<FrictionModel> {
        let law = self.law.unwrap_or(default.law);
        match self.facets.or(default.facets()) {
            None | Some(0) => Ok(FrictionModel::cone(law)),
            Some(facets) => {
                let fit = self.fit.or(default.fit()).unwrap_or(Fit::Inner);
                FrictionModel::pyramid(law, facets, fit)
            }
        }
    }
}

impl From<FrictionModel> for ModelFields {
    fn from(model: FrictionModel) -> Self {
        Self {
            law: Some(model.law),
            facets: model.facets(),
            fit: model.fit(),
        }
    }
}

impl TryFrom<ModelFields> for FrictionModel {
    type Error = Error;

    fn try_from(fields: ModelFields) -> Result<Self> {
        fields.over(Self::COULOMB)
    }
}
