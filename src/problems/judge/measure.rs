//! The measures of a residual, and the problems on which each published one equals its source.

use crate::common::{Result, ensure, named_enum};
use crate::problems::{BlockKind, FrictionModel, Law, Problem};

/// The version of the measures' definitions, which every result states.
pub(crate) const MEASURE_VERSION: u32 = 2;

named_enum! {
    /// How the error of an answer is turned into one number. F is the natural map,
    /// F_i = m_iγ_i − Π_K(m_iγ_i − û_i), and the published measures take m_i = 1.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Measure {
        /// The larger of [`Self::Natural`] and a hundredth of a cross-check that has other blind
        /// spots.
        #[default]
        Scaled = "scaled",
        /// ‖F‖ / ‖r‖.
        Faf = "faf",
        /// Siconos' own error: ‖F‖ over max(‖r‖, ‖γ‖, ‖u‖) for assembled contacts, over
        /// max(‖γ‖, ‖u‖) for a matrix-free problem, and over ‖r‖ for a plain LCP. A huge impulse
        /// fools it.
        Siconos = "siconos",
        /// FCLIB's merit function: ‖F‖ / (1 + √‖r‖) of the contacts, plus ‖u‖ / (1 + ‖r‖) of the
        /// joints.
        Fclib = "fclib",
        /// max(‖F‖, ε‖mγ‖) / ‖r̃‖. A huge μ, a fast body that flies past or a joint in other
        /// units fools it.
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
        } else if problem.count_of(BlockKind::Unilateral) == problem.blocks().len() {
            Self::Lcp
        } else {
            Self::Mixed
        }
    }
}

impl Measure {
    /// Whether F is scaled by the blocks' m_i and has a rounding floor.
    pub(crate) fn is_scaled(self) -> bool {
        match self {
            Self::Scaled | Self::Natural => true,
            Self::Faf | Self::Siconos | Self::Fclib | Self::SiconosLocal | Self::FclibPooled => {
                false
            }
        }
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
            Self::Fclib => problem.count_of(BlockKind::Bilateral) == 0,
            Self::Faf | Self::Natural | Self::SiconosLocal | Self::FclibPooled => true,
        }
    }

    /// Fails where the measure's source would give another number than the judge.
    pub(crate) fn check(self, problem: &Problem) -> Result<()> {
        ensure!(
            self != Self::Siconos || SiconosForm::of(problem) != SiconosForm::Mixed,
            "the measure `siconos` is not offered for an assembled problem with joints or mixed \
             kinds of block, where Siconos' error depends on how its file groups the rows; use \
             --measure scaled or siconos-local"
        );
        Ok(())
    }

    /// What a reader of this measure's residual should know about it on this problem, if anything.
    pub(crate) fn caveat(self, problem: &Problem, model: FrictionModel) -> Option<String> {
        match self {
            Self::Scaled | Self::Natural => mass_unit_note(problem),
            Self::Siconos => Some(self.extension_note("Siconos", siconos_lacks(problem, model)?)),
            Self::Fclib => Some(self.extension_note("FCLIB", fclib_lacks(problem, model)?)),
            Self::Faf | Self::SiconosLocal | Self::FclibPooled => None,
        }
    }

    fn extension_note(self, source: &str, lacking: &str) -> String {
        format!("{source} has no such measure for {lacking}, so `{self}` extends its formula here")
    }
}

/// A warning, if some m_i does not follow the unit of mass.
fn mass_unit_note(problem: &Problem) -> Option<String> {
    let unscaled = problem.unscaled_blocks();
    if unscaled == 0 {
        return None;
    }
    Some(format!(
        "N has no positive diagonal in {unscaled} of its blocks, so the residual depends on the \
         unit of mass; trust it only if the cone violation is far below the impulses"
    ))
}

/// What Siconos has no error function for in this problem and model, if anything.
fn siconos_lacks(problem: &Problem, model: FrictionModel) -> Option<&'static str> {
    let is_global = problem.degrees_of_freedom().is_some();
    let has_other_blocks = problem.count_of(BlockKind::Contact) < problem.blocks().len();
    if has_pyramids(problem, model) {
        Some("pyramids")
    } else if is_global && has_other_blocks {
        Some("a global problem with other blocks than 3D contacts")
    } else if !is_global && has_relaxed_contacts(problem, model) {
        Some("the relaxed law on a local problem")
    } else {
        None
    }
}

/// What FCLIB has no merit function for in this problem and model, if anything.
fn fclib_lacks(problem: &Problem, model: FrictionModel) -> Option<&'static str> {
    if has_pyramids(problem, model) {
        Some("pyramids")
    } else if problem.degrees_of_freedom().is_some() {
        Some("a global problem")
    } else if problem.count_of(BlockKind::PlanarContact) > 0 {
        Some("2D contacts")
    } else if has_relaxed_contacts(problem, model) {
        Some("the relaxed law")
    } else {
        None
    }
}

fn has_pyramids(problem: &Problem, model: FrictionModel) -> bool {
    model.facets().is_some() && problem.count_of(BlockKind::Contact) > 0
}

fn has_relaxed_contacts(problem: &Problem, model: FrictionModel) -> bool {
    model.law() == Law::Relaxed && problem.contacts() > 0
}
