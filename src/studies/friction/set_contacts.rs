//! What the study cannot measure on contacts with friction sets.

use crate::common::words::counted;
use crate::common::{Result, ensure};
use crate::problems::{BlockKind, Problem};

/// Fails if the problem has friction sets and no contact that a pyramid could stand for. Each cone
/// would be compared with itself.
pub(super) fn check_has_pyramids(problem: &Problem) -> Result<()> {
    let unfaceted = problem.unfaceted_contacts();
    let others = problem.contacts() - problem.count_of(BlockKind::PlanarContact) - unfaceted;
    ensure!(
        unfaceted == 0 || others > 0,
        "facets apply to none of its contacts, so there is no pyramid to compare; they need one \
         friction set of two positive coefficients"
    );
    Ok(())
}

/// What the study leaves out of the contacts with friction sets.
pub(super) fn set_contact_warnings(problem: &Problem) -> Vec<String> {
    let mut warnings = Vec::new();
    let unfaceted = problem.unfaceted_contacts();
    if unfaceted > 0 {
        warnings.push(format!(
            "the errors leave out {} of its {}, which no pyramid can stand for",
            unfaceted,
            counted(problem.contacts(), "contact")
        ));
    }
    let anisotropic = problem.set_contacts().count() - unfaceted;
    if anisotropic > 0 {
        warnings.push(format!(
            "the frames of {} are not turned, since the coefficients belong to their axes",
            counted(anisotropic, "anisotropic contact")
        ));
    }
    warnings
}
