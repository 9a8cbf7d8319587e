//! The built-in scenes do what their papers describe.

use super::support::{body, run_watched, scene};
use crate::dynamics::Space;
use crate::dynamics::scene::Recipe;
use crate::dynamics::world::World;

const COLORED: &str = "pgs:order=colored";

#[test]
fn the_papers_spheres_settle_within_two_millimetres() {
    run_watched("sphere-stack", &[], COLORED, |simulation, step| {
        assert!(simulation.time() < 4.5 || step.statistics.penetration < 2e-3);
    });
}

#[test]
fn the_forklift_lifts_and_carries_its_pallet() {
    let end = run_watched("forklift", &[], COLORED, |_, step| {
        assert!(step.statistics.joint_error < 1e-3);
        assert_eq!(step.statistics.bilateral_rows, 34);
    });
    assert_eq!(end.world.free_bodies().count(), 8);
    let pallet = body(&end, "pallet");
    let place = pallet.centre();
    assert!(place.z > 0.4 && place.x > 5.0 && place.y < -2.0, "{place}");
    assert!(pallet.velocity.norm() < 1e-3);
}

/// The mean share of the grains that are below the nut, over the last five of twenty shakes.
fn nut_rank(change: &str) -> f64 {
    let mut ranks = Vec::new();
    let changes = ["bodies=300", "width=14", "shakes=20", change];
    run_watched("brazil-nut", &changes, COLORED, |simulation, _| {
        let height = body(simulation, "nut").centre().z;
        let bodies = simulation.world.free_bodies();
        let below = bodies.filter(|(body, _)| body.centre().z < height).count();
        ranks.push(below as f64 / 300.0);
    });
    let last_quarter = &ranks[ranks.len() * 3 / 4..];
    last_quarter.iter().sum::<f64>() / (ranks.len() / 4) as f64
}

#[test]
fn the_large_sphere_rises_and_the_controls_do_not() {
    let rank = nut_rank("seed=1");
    assert!(rank > 0.75, "{rank}");
    for control in ["nut_radius=1", "wall_friction=0"] {
        let rank = nut_rank(control);
        assert!(rank < 0.65, "{control}: {rank}");
    }
}

fn smallest_radius(world: &World) -> f64 {
    world
        .free_bodies()
        .map(|(body, _)| world.prototype(body).bounding_radius(Space::Spatial))
        .fold(f64::INFINITY, f64::min)
}

#[test]
fn every_scene_steps_without_deep_overlaps() {
    for recipe in Recipe::all_built_in().unwrap() {
        let name = &recipe.name;
        let has_size = recipe.parameters().iter().any(|node| node.key == "bodies");
        let change = if has_size { "bodies=60" } else { "seed=2" };
        // Scenes range from centimetres to metres, so overlaps are relative to the smallest body.
        let mut shares = Vec::new();
        let mut most_contacts = 0;
        run_watched(name, &["steps=100", change], "pgs", |simulation, step| {
            shares.push(step.statistics.penetration / smallest_radius(&simulation.world));
            most_contacts = most_contacts.max(step.statistics.contacts);
            assert!(step.statistics.kinetic_energy.is_finite(), "{name}");
        });
        // An impact sinks in for a step where a scene has no look-ahead.
        let is_shallow = shares.iter().all(|&share| share < 0.3);
        assert!(is_shallow && shares[99] < 0.005, "{name}: {shares:?}");
        assert!(most_contacts > 0, "{name}");
    }
}

#[test]
fn every_shape_piles_up_without_deep_overlaps() {
    for shape in ["box", "cylinder", "hull", "ellipse", "compound"] {
        let change = format!("shape={shape}");
        let changes = ["bodies=20", "width=8", "steps=300", &change];
        let end = run_watched("sphere-stack", &changes, "pgs", |_, step| {
            let penetration = step.statistics.penetration;
            assert!(penetration < 0.1, "{shape}: {penetration}");
        });
        for (body, _) in end.world.free_bodies() {
            assert!(body.centre().min() > 0.5, "{shape}");
            assert!(body.velocity.norm() < 5.0, "{shape}");
        }
    }
}

#[test]
fn recirculation_returns_every_pebble_to_the_top() {
    let mut recycled = 0;
    let changes = ["bodies=600", "duration=1.5"];
    let end = run_watched("pebble-bed", &changes, "pgs", |_, step| {
        recycled += step.statistics.recycled;
    });
    assert!(recycled > 50);
    for (pebble, _) in end.world.free_bodies() {
        assert!(pebble.centre().z > -0.31);
    }
}

#[test]
fn a_dense_fill_takes_a_box_with_more_places_than_can_be_counted() {
    let scene = scene("sphere-stack", &["start=dense", "bodies=3", "width=1e25"]);
    assert_eq!(scene.world.free_bodies().count(), 3);
}
