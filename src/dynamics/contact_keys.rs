//! A key for each block of a step's problem, which stays the same for as long as its contact lasts.
//!
//! A contact's key names its two shapes, as in `3-17`. Where they touch at several points, the
//! further ones are `3-17.1` and so on, and each takes over the key of the nearest point of the
//! step before.

use std::collections::HashMap;

use super::{Simulation, Step, Vector};

/// Follows the contacts of a simulation.
#[derive(Default)]
pub(crate) struct ContactKeys {
    /// Each of the detector's contacts, before the present step.
    detected: Vec<ContactSite>,
    /// The points of each pair of shapes in the step before.
    earlier: HashMap<[u32; 2], Vec<NumberedPoint>>,
}

#[derive(Clone, Copy)]
struct ContactSite {
    colliders: [u32; 2],
    /// From the first body's centre.
    arm: Vector,
}

struct NumberedPoint {
    number: usize,
    arm: Vector,
}

impl ContactKeys {
    /// Notes where the contacts are, before the step moves the bodies.
    pub fn before_step(&mut self, simulation: &Simulation) {
        let detector = &simulation.detector;
        self.detected.clear();
        for contact in &detector.contacts {
            self.detected.push(ContactSite {
                colliders: contact.colliders,
                arm: detector.arm(&simulation.world, contact),
            });
        }
    }

    /// The keys of that step's blocks.
    pub fn keys_of(&mut self, step: &Step) -> Vec<String> {
        let mut sites = Vec::new();
        for &index in &step.contacts {
            sites.push(self.detected[index as usize]);
        }
        let mut keys = Vec::new();
        let earlier = std::mem::take(&mut self.earlier);
        for of_pair in sites.chunk_by(|one, other| one.colliders == other.colliders) {
            let colliders = of_pair[0].colliders;
            let before = earlier.get(&colliders).map_or(&[][..], Vec::as_slice);
            let points = numbered(of_pair, before);
            for point in &points {
                keys.push(key(colliders, point.number));
            }
            self.earlier.insert(colliders, points);
        }
        for row in 0..step.problem.blocks().len() - step.contacts.len() {
            keys.push(format!("joint-row-{row}"));
        }
        keys
    }
}

fn key([first, second]: [u32; 2], number: usize) -> String {
    match number {
        0 => format!("{first}-{second}"),
        _ => format!("{first}-{second}.{number}"),
    }
}

/// Pairs the points of two shapes with their earlier ones, the nearest first. A point that is left
/// over gets the lowest number that is free in both steps.
fn numbered(sites: &[ContactSite], earlier: &[NumberedPoint]) -> Vec<NumberedPoint> {
    let mut pairings = Vec::new();
    for (place, site) in sites.iter().enumerate() {
        for point in earlier {
            pairings.push(((site.arm - point.arm).norm(), place, point.number));
        }
    }
    pairings.sort_by(|(one, ..), (other, ..)| one.total_cmp(other));
    let mut numbers = vec![None; sites.len()];
    for (_, place, number) in pairings {
        if numbers[place].is_none() && !numbers.contains(&Some(number)) {
            numbers[place] = Some(number);
        }
    }

    let mut next_free = 0;
    let mut points = Vec::new();
    for (site, number) in sites.iter().zip(numbers) {
        while earlier.iter().any(|point| point.number == next_free) {
            next_free += 1;
        }
        points.push(NumberedPoint {
            number: number.unwrap_or(next_free),
            arm: site.arm,
        });
        if number.is_none() {
            next_free += 1;
        }
    }
    points
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbers_at(places: &[f64], earlier: &[NumberedPoint]) -> Vec<NumberedPoint> {
        let site = |&x: &f64| ContactSite {
            colliders: [0, 1],
            arm: Vector::new(x, 0.0, 0.0),
        };
        numbered(&places.iter().map(site).collect::<Vec<_>>(), earlier)
    }

    #[test]
    fn points_keep_their_numbers_when_they_are_reordered_lost_and_added() {
        let numbers = |points: &[NumberedPoint]| -> Vec<usize> {
            points.iter().map(|point| point.number).collect()
        };
        let first = numbers_at(&[0.0, 1.0, 2.0], &[]);
        assert_eq!(numbers(&first), [0, 1, 2]);
        let second = numbers_at(&[2.1, 0.1], &first);
        assert_eq!(numbers(&second), [2, 0]);
        let third = numbers_at(&[5.0, 0.2, 2.2, 7.0], &second);
        assert_eq!(numbers(&third), [1, 0, 2, 3]);
    }
}
