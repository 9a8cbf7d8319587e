//! Counts the contacts that slide. Without them, friction models cannot be told apart.

use crate::problems::slices::{max_abs, norm};
use crate::problems::{Block, Problem};

/// A contact counts as sliding if its slip, and the change of velocity that its own impulse gives
/// it, are both this share of the largest change at any contact. Less is a creep or a graze, and
/// too slight a test of a model.
const LEAST_SLIP_SHARE: f64 = 0.01;
/// Friction below this share of a contact's impulse is the solver's error.
const LEAST_FRICTION_SHARE: f64 = 1e-6;

/// The contacts that slide under these impulses, of those that are planar or take facets.
pub(super) fn sliding_contacts(problem: &Problem, impulses: &[f64]) -> usize {
    let changes = problem.response(impulses);
    let velocities = problem.velocities_at(impulses);
    let mut largest_change: f64 = 0.0;
    let mut slips = Vec::new();
    for part in problem.block_parts() {
        if part.takes_facets() || matches!(part.block, Block::PlanarContact(_)) {
            largest_change = largest_change.max(max_abs(part.of(&changes)));
            let slip = norm(&part.of(&velocities)[1..]);
            let impulse = part.of(impulses);
            if norm(&impulse[1..]) > LEAST_FRICTION_SHARE * norm(impulse) {
                slips.push(slip.min(part.scale * norm(impulse)));
            }
        }
    }
    let least_slip = LEAST_SLIP_SHARE * largest_change;
    slips.iter().filter(|&&slip| slip > least_slip).count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problems::ProblemFile;

    fn count(free_velocities: &str, impulses: [f64; 3]) -> usize {
        let json =
            format!(r#"{{"N": [[1,0,0], [0,1,0], [0,0,1]], "r": {free_velocities}, "mu": 0.5}}"#);
        sliding_contacts(&ProblemFile::parse(&json).unwrap().problem, &impulses)
    }

    #[test]
    fn a_contact_slides_only_if_it_slips_under_friction() {
        assert_eq!(count("[-1, 5, 0]", [1.0, -0.5, 0.0]), 1);
        assert_eq!(count("[-1, 0.4, 0]", [1.0, -0.4, 0.0]), 0);
        assert_eq!(count("[-1, 0.500001, 0]", [1.0, -0.5, 0.0]), 0);
        assert_eq!(count("[1, 5, 0]", [0.0; 3]), 0);
        assert_eq!(count("[-1, 5, 0]", [1.0, 0.0, 0.0]), 0);
        assert_eq!(count("[-1, 5, 0]", [1.0, -0.001, 0.0]), 1);
    }
}
