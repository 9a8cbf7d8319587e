//! The measures of a residual, and the problems on which each published one equals its source.

use crate::common::{Result, ensure, named_enum};
use crate::problems::{Block, FrictionModel, Law, Problem};

/// The version of the measures' definitions, which every result states.
pub(crate) const MEASURE_VERSION: u32 = 2;

named_enum! {
    /// How the error of an answer is turned into one number. F is the natural map,
    /// F_i = m_iγ_i − Π_K(m_iγ_i − û_i), and the published measures take m_i = 1.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Measure {
        /// The larger of [`Self::Natural`] and a hundredth of a cross-check that has other blind spots.
        #[default]
        Scaled = "scaled",
        /// ‖F‖ / ‖r‖.
        Faf = "faf",
        /// Siconos' own error: ‖F‖ over max(‖r‖, ‖γ‖, ‖u‖) for assembled contacts, over max(‖γ‖, ‖u‖)
        /// for a matrix-free problem, and over ‖r‖ for a plain LCP. A huge impulse fools it.
        Siconos = "siconos",
        /// FCLIB's merit function: ‖F‖ / (1 + √‖r‖) of the contacts, plus ‖u‖ / (1 + ‖r‖) of the joints.
        Fclib = "fclib",
        /// max(‖F‖, ε‖mγ‖) / ‖r̃‖. A huge μ, a fast body that flies past or a joint in other units fools it.
        Natural = "natural",
        /// ‖F‖ / max(‖r‖, ‖γ‖, ‖u‖), whatever the problem's form.
        SiconosLocal = "siconos-local",
        /// ‖F‖ / (1 + √‖r‖), with the joints' rows among the others.
        FclibPooled = "fclib-pooled",
    }
}

/// What Siconos takes a problem for. It has another error function for each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SiconosForm {
    /// `fc3d_compute_error` or `fc2d_compute_error`.
    Local,
    /// `gfc3d_compute_error`.
    Global,
    /// `lcp_compute_error`.
    Lcp,
    /// `gmp_compute_error`.
    Mixed,
}

impl SiconosForm {
    pub fn of(problem: &Problem) -> Self {
        if problem.degrees_of_freedom().is_some() {
            Self::Global
        } else if problem.contacts() == problem.blocks().len() {
            Self::Local
        } else if problem.count(Block::Unilateral) == problem.blocks().len() {
            Self::Lcp
        } else {
            Self::Mixed
        }
    }
}

impl Measure {
    /// Whether F is scaled by the blocks' m_i and has a rounding floor.
    pub(crate) fn is_scaled(self) -> bool {
        matches!(self, Self::Scaled | Self::Natural)
    }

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
            Self::Fclib => problem.count(Block::Bilateral) == 0,
            Self::Faf | Self::Natural | Self::SiconosLocal | Self::FclibPooled => true,
        }
    }

    /// Fails where the measure's source would give another number than the judge.
    pub(crate) fn check(self, problem: &Problem) -> Result<()> {
        ensure!(
            self != Self::Siconos || SiconosForm::of(problem) != SiconosForm::Mixed,
            "the measure `siconos` is not offered for an assembled problem with joints or mixed kinds of block, where \
             Siconos' error depends on how its file groups the rows; use --measure scaled or siconos-local"
        );
        Ok(())
    }

    /// What a reader of this measure's residual should know about it on this problem, if anything.
    pub(crate) fn caveat(self, problem: &Problem, model: FrictionModel) -> Option<String> {
        if !self.is_scaled() {
            return self.extension_note(problem, model);
        }
        let unscaled = problem.unscaled_blocks();
        (unscaled > 0).then(|| {
            format!(
                "N has no positive diagonal in {unscaled} of its blocks, so the residual depends on the unit of \
                 mass; trust it only if the cone violation is far below the impulses"
            )
        })
    }

    /// A remark, if the measure's source has no error function for this problem or model.
    fn extension_note(self, problem: &Problem, model: FrictionModel) -> Option<String> {
        let is_global = problem.degrees_of_freedom().is_some();
        let has_planar_contacts = problem
            .blocks()
            .iter()
            .any(|block| matches!(block, Block::PlanarContact(_)));
        let has_round_cones = problem
            .blocks()
            .iter()
            .any(|block| matches!(block, Block::Contact(_)));
        let has_single_rows = problem.contacts() < problem.blocks().len();
        let is_relaxed = model.law() == Law::Relaxed && problem.contacts() > 0;
        let source = match self {
            Self::Siconos => "Siconos",
            Self::Fclib => "FCLIB",
            _ => return None,
        };
        let lacking = match self {
            _ if model.facets().is_some() && has_round_cones => "pyramids",
            Self::Fclib if is_global => "a global problem",
            Self::Fclib if has_planar_contacts => "2D contacts",
            Self::Fclib if is_relaxed => "the relaxed law",
            Self::Siconos if is_global && (has_planar_contacts || has_single_rows) => {
                "a global problem with other blocks than 3D contacts"
            }
            Self::Siconos if is_relaxed && !is_global => "the relaxed law on a local problem",
            _ => return None,
        };
        Some(format!(
            "{source} has no such measure for {lacking}, so `{self}` extends its formula here"
        ))
    }
}
