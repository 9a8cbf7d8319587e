//! The measures of a residual.

use crate::common::{Result, ensure, named_enum};
use crate::problems::{BlockKind, Problem};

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
        if problem.is_matrix_free() {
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
}
