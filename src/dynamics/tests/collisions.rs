//! Collision detection against a search of all pairs, and against tunnelling.

use std::collections::HashSet;

use super::support::{assert_near, body, run_watched};
use crate::dynamics::Simulation;

/// The pairs of bodies that have a contact, both ways round.
fn detected_pairs(simulation: &Simulation) -> HashSet<[usize; 2]> {
    let mut pairs = HashSet::new();
    for contact in &simulation.detector.contacts {
        let pair = simulation.detector.pair(&simulation.world, contact);
        let first = pair.first.body as usize;
        let second = pair.second.body as usize;
        pairs.insert([first, second]);
        pairs.insert([second, first]);
    }
    pairs
}

#[test]
fn the_detector_finds_every_overlap_that_a_search_of_all_pairs_does() {
    let mut overlaps = 0;
    let changes = ["bodies=150", "steps=300", "max_iter=3"];
    run_watched("brazil-nut", &changes, "pgs", |simulation, step| {
        let world = &simulation.world;
        let detected = detected_pairs(simulation);
        let mut spheres: Vec<_> = world.bodies.iter().enumerate().collect();
        spheres.retain(|(_, body)| world.is_free(body));
        for (place, &(first_index, first)) in spheres.iter().enumerate() {
            for &(second_index, second) in &spheres[..place] {
                let radii = world.bounding_radius(first) + world.bounding_radius(second);
                let overlap = radii - (first.centre() - second.centre()).norm();
                if overlap > 0.0 {
                    assert!(detected.contains(&[first_index, second_index]));
                    assert!(overlap <= step.statistics.penetration + 1e-12);
                    overlaps += 1;
                }
            }
        }
    });
    assert!(overlaps > 1000, "{overlaps}");
}

#[test]
fn a_small_fast_sphere_does_not_pass_through_a_thin_plate() {
    let scene = "
        duration = 2
        [[body]]
        fixed = true
        shape = { kind = 'box', size = [1, 1, 0.02] }
        [[body]]
        name = 'shot'
        position = [0, 0, 4]
        shape = { kind = 'sphere', radius = 0.005 }";
    let end = run_watched(scene, &[], "pgs", |_, step| {
        assert!(step.statistics.penetration < 1e-6);
    });
    assert_near(body(&end, "shot").centre().z, 0.015, 1e-6);
}
