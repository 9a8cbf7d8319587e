//! Counts the contacts that slide. Without them, friction models cannot be told apart.

use crate::problems::Problem;
use crate::problems::slices::{max_abs, norm};

/// A contact counts as sliding if its slip, and what its friction takes off that slip, are both
/// this share of the largest change of velocity at any contact. Less could hardly give an error
/// of the default target's size.
const LEAST_SLIP_SHARE: f64 = 0.01;

/// The contacts that slide under these impulses, of those that a pyramid can stand for.
pub(super) fn sliding_contacts(problem: &Problem, impulses: &[f64]) -> usize {
    let changes = problem.response(impulses);
    let velocities = problem.velocities_at(impulses);
    let mut largest_change: f64 = 0.0;
    let mut slips = Vec::new();
    for part in problem.block_parts() {
        if part.takes_facets() {
            largest_change = largest_change.max(max_abs(part.of(&changes)));
            let slip = norm(&part.of(&velocities)[1..]);
            let braking = part.scale * norm(&part.of(impulses)[1..]);
            slips.push(slip.min(braking));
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
    }
}
