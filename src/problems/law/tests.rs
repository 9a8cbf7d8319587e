//! Projections against their defining properties.

use proptest::prelude::*;

use crate::problems::friction::Friction;
use crate::problems::real::{dot, sub};
use crate::problems::{Block, Fit, FrictionModel, Law};

/// The edges (1, μd_j) from their definition; many of them stand for the cone.
fn edges(shape: Option<(u32, Fit)>, mu: f64) -> Vec<[f64; 3]> {
    let (facets, fit) = shape.unwrap_or((20_000, Fit::Inner));
    let half = std::f64::consts::PI / f64::from(facets);
    let (first, length) = if fit == Fit::Outer {
        (half, mu / half.cos())
    } else {
        (0.0, mu)
    };
    (0..facets)
        .map(|j| first + 2.0 * half * f64::from(j))
        .map(|angle| [1.0, length * angle.cos(), length * angle.sin()])
        .collect()
}

fn shapes() -> impl Strategy<Value = Option<(u32, Fit)>> {
    proptest::option::of((
        prop_oneof![3..40_u32, Just(4096)],
        prop_oneof![Just(Fit::Inner), Just(Fit::Outer)],
    ))
}

fn friction(shape: Option<(u32, Fit)>) -> Friction {
    Friction::new(shape.map_or(FrictionModel::COULOMB, |(facets, fit)| {
        FrictionModel::pyramid(Law::Coulomb, facets, fit).unwrap()
    }))
}

fn vectors() -> impl Strategy<Value = [f64; 3]> {
    proptest::array::uniform3(prop_oneof![Just(0.0), Just(1.0), Just(-1.0), -3.0..3.0])
}

proptest! {
    /// Moreau: p = Π_K(z) exactly when p ∈ K, p − z ∈ K* and p ⊥ p − z.
    #[test]
    fn a_projection_splits_a_vector_between_the_set_and_its_polar(
        z in vectors(), mu in prop_oneof![Just(0.0), Just(1e-200), 0.0..3.0], shape in shapes(),
    ) {
        let point = friction(shape).law_of(Block::Contact(mu)).project(z, mu).point;
        let edges = edges(shape, mu);
        prop_assert!(dot(point, sub(point, z)).abs() < 1e-12);
        prop_assert!(edges.iter().all(|&edge| dot(edge, sub(point, z)) > -1e-12));
        prop_assert!(point[0] >= 0.0 && point[1].hypot(point[2]) <= edges[0][1].hypot(edges[0][2]) * point[0] + 1e-12);
        if shape.is_some() {
            for (a, b) in edges.iter().zip(edges.iter().cycle().skip(1)) {
                prop_assert!(dot(crate::problems::real::cross(*a, *b), point) > -1e-12);
            }
        }
    }

    #[test]
    fn a_pyramids_slip_speed_is_the_largest_over_its_edges(velocity in vectors(), shape in shapes()) {
        let largest = edges(shape, 1.0).iter().map(|edge| -edge[1] * velocity[1] - edge[2] * velocity[2]).fold(0.0, f64::max);
        let found = friction(shape).law_of(Block::Contact(1.0)).slip_speed(velocity);
        let tolerance = if shape.is_some() { 1e-12 } else { 1e-6 };
        prop_assert!((found - largest).abs() < tolerance);
    }
}

#[test]
fn a_polygon_of_size_zero_projects_every_slide_on_zero_exactly() {
    for facets in 3..=33 {
        for fit in [Fit::Inner, Fit::Outer] {
            let pyramid = super::pyramid::Pyramid::new(facets, fit);
            let on_the_grid = [-1.0, 0.0, 1.0]
                .into_iter()
                .flat_map(|x| [[x, -1.0], [x, 0.0], [x, 1.0]]);
            for [x, y] in on_the_grid
                .chain(pyramid.side_normals.clone())
                .chain(pyramid.directions.clone())
            {
                assert_eq!(
                    pyramid.project_on_section([1e7 * x, 1e7 * y], 0.0),
                    [0.0; 2],
                    "{facets} {fit}: {x} {y}"
                );
            }
        }
    }
}
