//! Notes on a residual: where it depends on the unit of mass, where a published measure is used
//! beyond the problems that its source takes, and where a pyramid leaves contacts as they are.

use super::measure::Measure;
use crate::common::words::counted;
use crate::problems::{BlockKind, FrictionModel, Law, Problem};

impl Measure {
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

impl FrictionModel {
    /// A note, if this is a pyramid and some of the problem's contacts keep their ellipsoids.
    pub(crate) fn caveat(self, problem: &Problem) -> Option<String> {
        self.facets()?;
        let count = problem.unfaceted_contacts();
        if count == 0 {
            return None;
        }
        Some(format!(
            "facets apply only to a contact with one friction set of two positive coefficients, \
             and so not to {} here",
            counted(count, "contact")
        ))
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
    let is_global = problem.is_matrix_free();
    let has_other_blocks = problem.count_of(BlockKind::Contact) < problem.blocks().len();
    if has_pyramids(problem, model) {
        Some("pyramids")
    } else if problem.first_wider_block().is_some() {
        Some("bounded rows and friction sets in general")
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
    } else if problem.first_wider_block().is_some() {
        Some("bounded rows or friction sets")
    } else if problem.is_matrix_free() {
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
