//! How today's measures relate to those of earlier results, so that like is compared with like.

use super::measure::{Measure, SiconosForm};
use crate::problems::{BlockKind, Problem};

/// The version of the measures' definitions, which every result states.
pub(crate) const MEASURE_VERSION: u32 = 2;

impl Measure {
    /// The measure that this name stood for in version 1 of the definitions.
    pub(crate) fn as_of_version_1(self) -> Self {
        match self {
            Self::Scaled => Self::Natural,
            Self::Siconos => Self::SiconosLocal,
            Self::Fclib => Self::FclibPooled,
            unchanged => unchanged,
        }
    }

    /// The name that this measure had in version 1, if that name now stands for another.
    pub(crate) fn name_in_version_1(self) -> Option<Self> {
        [Self::Scaled, Self::Siconos, Self::Fclib]
            .into_iter()
            .find(|name| name.as_of_version_1() == self)
    }

    /// Whether version 1 of this measure gives every answer to this problem the same residual.
    pub(crate) fn equals_version_1_on(self, problem: &Problem) -> bool {
        match self {
            Self::Scaled => false,
            Self::Siconos => SiconosForm::of(problem) == SiconosForm::Local,
            Self::Fclib => problem.count_of(BlockKind::Bilateral) == 0,
            Self::Faf | Self::Natural | Self::SiconosLocal | Self::FclibPooled => true,
        }
    }
}
