//! Projections against their defining properties.

use proptest::prelude::*;

use super::pyramid::Pyramid;
use super::{Constraint, Laws};
use crate::problems::real::{cross, dot, sub};
use crate::problems::{Block, Fit, FrictionModel, Law};

/// A pyramid with this many edges stands for the cone.
const EDGES_OF_A_CONE: u32 = 20_000;

/// The edges (1, μd_j) from their definition.
fn edges(model: FrictionModel, mu: f64) -> Vec<[f64; 3]> {
    let facets = model.facets().unwrap_or(EDGES_OF_A_CONE);
    let half = std::f64::consts::PI / f64::from(facets);
    let is_outer = model.fit() == Some(Fit::Outer);
    let first = if is_outer { half } else { 0.0 };
    let length = if is_outer { mu / half.cos() } else { mu };
    (0..facets)
        .map(|j| first + 2.0 * half * f64::from(j))
        .map(|angle| [1.0, length * angle.cos(), length * angle.sin()])
        .collect()
}

fn models() -> impl Strategy<Value = FrictionModel> {
    let facets = prop_oneof![3..40_u32, Just(4096)];
    let fits = prop_oneof![Just(Fit::Inner), Just(Fit::Outer)];
    let pyramids = (facets, fits)
        .prop_map(|(facets, fit)| FrictionModel::pyramid(Law::Coulomb, facets, fit).unwrap());
    prop_oneof![Just(FrictionModel::COULOMB), pyramids]
}

fn vectors() -> impl Strategy<Value = [f64; 3]> {
    proptest::array::uniform3(prop_oneof![Just(0.0), Just(1.0), Just(-1.0), -3.0..3.0])
}

proptest! {
    /// Moreau: p = Π_K(z) exactly when p ∈ K, p − z ∈ K* and p ⊥ p − z.
    #[test]
    fn a_projection_splits_a_vector_between_the_set_and_its_polar(
        z in vectors(),
        mu in prop_oneof![Just(0.0), Just(1e-200), 0.0..3.0],
        model in models(),
    ) {
        let point = Laws::new(model).of_contact().project(z, mu).point;
        let edges = edges(model, mu);
        prop_assert!(dot(point, sub(point, z)).abs() < 1e-12);
        prop_assert!(edges.iter().all(|&edge| dot(edge, sub(point, z)) > -1e-12));
        let circumradius = edges[0][1].hypot(edges[0][2]);
        prop_assert!(point[0] >= 0.0);
        prop_assert!(point[1].hypot(point[2]) <= circumradius * point[0] + 1e-12);
        if model.facets().is_some() {
            for (index, &edge) in edges.iter().enumerate() {
                let next = edges[(index + 1) % edges.len()];
                prop_assert!(dot(cross(edge, next), point) > -1e-12);
            }
        }
    }

    #[test]
    fn a_pyramids_slip_speed_is_the_largest_over_its_edges(
        velocity in vectors(),
        model in models(),
    ) {
        let mut largest = 0.0_f64;
        for edge in edges(model, 1.0) {
            largest = largest.max(-edge[1] * velocity[1] - edge[2] * velocity[2]);
        }
        let found = Laws::new(model).of_contact().slip_speed(velocity);
        let tolerance = if model.facets().is_some() { 1e-12 } else { 1e-6 };
        prop_assert!((found - largest).abs() < tolerance);
    }
}

#[test]
fn a_polygon_of_size_zero_projects_every_slide_on_zero_exactly() {
    for facets in 3..=33 {
        for fit in [Fit::Inner, Fit::Outer] {
            let pyramid = Pyramid::new(facets, fit);
            let mut slides = pyramid.side_normals.clone();
            slides.extend(&pyramid.directions);
            for x in [-1.0, 0.0, 1.0] {
                slides.extend([[x, -1.0], [x, 0.0], [x, 1.0]]);
            }
            for [x, y] in slides {
                let nearest = pyramid.project_on_section([1e7 * x, 1e7 * y], 0.0);
                assert_eq!(nearest, [0.0; 2], "{facets} {fit}: {x} {y}");
            }
        }
    }
}

#[test]
fn blocks_that_are_no_3d_contacts_keep_their_rows_and_ignore_the_facets() {
    let laws = Laws::new(FrictionModel::pyramid(Law::Coulomb, 3, Fit::Outer).unwrap());
    let project = |block, z: &[f64]| {
        let mut nearest = z.to_vec();
        Constraint::Padded(laws.of_plain(block)).project(&mut nearest);
        nearest
    };
    assert_eq!(
        project(Block::PlanarContact(1.0), &[0.0, -2.0]),
        [1.0, -1.0]
    );
    assert_eq!(project(Block::Unilateral, &[-2.0]), [0.0]);
    assert_eq!(project(Block::Unilateral, &[2.0]), [2.0]);
    assert_eq!(project(Block::Bilateral, &[-2.0]), [-2.0]);
}
