//! The projections on bounds and on friction sets against their defining properties.

use std::f64::consts::PI;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::Laws;
use crate::problems::slices::{difference, inner, norm};
use crate::problems::{BlockList, Fit, FrictionModel, Law, Problem, SparseMatrix};

const TRIALS: usize = 2000;
/// Of a vector's norm, or of its square.
const ROUNDING: f64 = 1e-12;

/// One block with N = I.
fn alone(add_block: impl FnOnce(&mut BlockList)) -> Problem {
    let mut blocks = BlockList::new();
    add_block(&mut blocks);
    let rows = blocks.rows();
    let identity = SparseMatrix::diagonal(&vec![1.0; rows]);
    Problem::assembled_from(blocks, identity, vec![0.0; rows]).unwrap()
}

/// One to three sets of one to five rows. They are round, uneven or wildly so, and some rows have
/// no friction.
fn random_sets(random: &mut Pcg64Mcg) -> Vec<Vec<f64>> {
    let mut sets = Vec::new();
    for _ in 0..random.random_range(1..=3) {
        let shared = random.random_range(0.01..2.0);
        let kind = random.random_range(0..3);
        let mut set = Vec::new();
        for _ in 0..random.random_range(1..=5) {
            set.push(match kind {
                _ if random.random_bool(0.05) => 0.0,
                0 => shared,
                1 => random.random_range(0.01..2.0),
                _ => 10_f64.powf(random.random_range(-8.0..4.0)),
            });
        }
        sets.push(set);
    }
    sets
}

/// Some entries are zero, and some tiny.
fn random_vector(random: &mut Pcg64Mcg, rows: usize) -> Vec<f64> {
    let mut entry = || match random.random_range(0..8) {
        0 => 0.0,
        1 => random.random_range(-1e-6..1e-6),
        _ => random.random_range(-3.0..3.0),
    };
    (0..rows).map(|_| entry()).collect()
}

/// Moreau: p = Π_K(z) exactly when p ∈ K, p − z ∈ K* and p ⊥ p − z.
#[test]
fn the_projection_on_friction_sets_is_idempotent_and_splits_a_vector_orthogonally() {
    let mut random = Pcg64Mcg::seed_from_u64(1);
    for _ in 0..TRIALS {
        let sets = random_sets(&mut random);
        let problem = alone(|blocks| blocks.push_contact(&sets));
        let z = random_vector(&mut random, problem.rows());
        let project = |z: &[f64]| problem.project(FrictionModel::RELAXED, z).unwrap();
        let point = project(&z);
        let residual = difference(&point, &z);
        let case = format!("{sets:?} at {z:?}");

        assert!(
            norm(&difference(&project(&point), &point)) <= ROUNDING * norm(&z),
            "{case}"
        );
        assert!(
            inner(&point, &residual).abs() <= ROUNDING * inner(&z, &z),
            "{case}"
        );
        let mut rows = point.iter().zip(&residual).skip(1);
        let mut support = 0.0;
        let mut largest = 1.0_f64;
        for set in &sets {
            let mut gauge = Vec::new();
            let mut weighted = Vec::new();
            for (&mu, (&impulse, &velocity)) in set.iter().zip(&mut rows) {
                assert!(mu > 0.0 || impulse == 0.0, "{case}");
                gauge.push(if mu > 0.0 { impulse / mu } else { 0.0 });
                weighted.push(mu * velocity);
                largest = largest.max(mu);
            }
            assert!(norm(&gauge) <= point[0] * (1.0 + ROUNDING), "{case}");
            support += norm(&weighted);
        }
        assert!(
            support <= residual[0] + ROUNDING * largest * norm(&z),
            "{case}"
        );
    }
}

#[test]
fn the_projection_on_an_uneven_pyramid_is_idempotent_and_splits_a_vector_orthogonally() {
    let mut random = Pcg64Mcg::seed_from_u64(2);
    for _ in 0..TRIALS {
        let mu = [
            random.random_range(0.01..2.0),
            random.random_range(0.01..2.0),
        ];
        let facets = random.random_range(3..20);
        let half = PI / f64::from(facets);
        let (fit, first, length) = if random.random_bool(0.5) {
            (Fit::Inner, 0.0, 1.0)
        } else {
            (Fit::Outer, half, 1.0 / half.cos())
        };
        let model = FrictionModel::pyramid(Law::Coulomb, facets, fit).unwrap();
        let problem = alone(|blocks| blocks.push_contact(&[mu]));
        let z = random_vector(&mut random, 3);
        let point = problem.project(model, &z).unwrap();
        let residual = difference(&point, &z);
        let case = format!("{mu:?}, {model} at {z:?}");

        let again = problem.project(model, &point).unwrap();
        assert!(
            norm(&difference(&again, &point)) <= ROUNDING * norm(&z),
            "{case}"
        );
        assert!(
            inner(&point, &residual).abs() <= ROUNDING * inner(&z, &z),
            "{case}"
        );
        let mut slip = f64::NEG_INFINITY;
        for facet in 0..facets {
            let angle = first + 2.0 * half * f64::from(facet);
            let edge = [
                1.0,
                length * mu[0] * angle.cos(),
                length * mu[1] * angle.sin(),
            ];
            assert!(inner(&edge, &residual) >= -ROUNDING * norm(&z), "{case}");
            slip = slip.max(-inner(&edge[1..], &z[1..]));
            let (sin, cos) = (angle + half).sin_cos();
            let reach = cos * point[1] / mu[0] + sin * point[2] / mu[1];
            assert!(reach <= length * half.cos() * point[0] + ROUNDING, "{case}");
        }
        let found = Laws::new(model).constraint(&problem.part(0)).slip_term(&z);
        assert!((found - slip).abs() <= ROUNDING, "{case}");
    }
}

/// An interval is no cone, so the residual is normal to it at the projection: (p − z)(y − p) ≥ 0
/// for each y in it. Where the bound that is met is 0, that is orthogonality.
#[test]
fn the_projection_on_bounds_is_idempotent_and_its_residual_is_normal_to_them() {
    let mut random = Pcg64Mcg::seed_from_u64(3);
    for _ in 0..TRIALS {
        let mut ends = random_vector(&mut random, 2);
        ends.sort_by(f64::total_cmp);
        let lower = if random.random_bool(0.2) {
            f64::NEG_INFINITY
        } else {
            ends[0]
        };
        let upper = if random.random_bool(0.2) {
            f64::INFINITY
        } else {
            ends[1]
        };
        let problem = alone(|blocks| blocks.push_bounded(lower, upper));
        let project = |z: f64| problem.project(FrictionModel::COULOMB, &[z]).unwrap()[0];
        let z = random.random_range(-4.0..4.0);
        let point = project(z);

        assert!(lower <= point && point <= upper);
        assert_eq!(project(point), point);
        for other in [lower.max(-10.0), upper.min(10.0)] {
            assert!(
                (point - z) * (other - point) >= 0.0,
                "{lower} {upper} at {z}"
            );
        }
    }
}

#[test]
fn a_set_of_two_equal_coefficients_beside_a_frictionless_one_projects_as_a_plain_contact() {
    let plain = alone(|blocks| blocks.push_contact(&[[0.5, 0.5]]));
    let wider = alone(|blocks| blocks.push_contact(&[vec![0.5, 0.5], vec![0.0]]));
    let mut random = Pcg64Mcg::seed_from_u64(4);
    for _ in 0..TRIALS {
        let z = random_vector(&mut random, 4);
        let mut expected = plain.project(FrictionModel::COULOMB, &z[..3]).unwrap();
        expected.push(0.0);
        let found = wider.project(FrictionModel::COULOMB, &z).unwrap();
        assert!(norm(&difference(&found, &expected)) <= ROUNDING * norm(&z));
    }
}
