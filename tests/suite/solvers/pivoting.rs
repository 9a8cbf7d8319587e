//! Lemke's method and the local solvers.

use conebench::{Block, Problem, SparseMatrix, Status};
use nalgebra::{DMatrix, DVector, Matrix3};
use proptest::prelude::*;

use crate::support::{
    AssertText, dataset, distance, limits, norm, parse_problem, solve, solve_with, with_options,
};

/// 0 ≤ z ⊥ w = Mz + q ≥ 0.
#[derive(Debug)]
struct DenseLcp {
    matrix: DMatrix<f64>,
    constant: DVector<f64>,
}

impl DenseLcp {
    fn to_problem(&self) -> Problem {
        let rows = self.matrix.row_iter();
        let rows: Vec<Vec<f64>> = rows.map(|row| row.iter().copied().collect()).collect();
        let blocks = vec![Block::Unilateral; rows.len()];
        let matrix = SparseMatrix::from_rows(&rows).unwrap();
        Problem::assembled(blocks, matrix, self.constant.as_slice().to_vec()).unwrap()
    }

    /// The w of every complementary basis that solves it. Its numbers must be whole.
    fn solutions(&self) -> Vec<DVector<f64>> {
        let size = self.constant.len();
        let mut solutions = Vec::new();
        for chosen in 0..1_usize << size {
            let basic_z: Vec<usize> = (0..size).filter(|index| chosen >> index & 1 == 1).collect();
            let mut basis = DMatrix::identity(size, size);
            for &column in &basic_z {
                basis.set_column(column, &-self.matrix.column(column));
            }
            // The determinant is whole, so this means that the basis is singular.
            if basis.determinant().abs() <= 0.5 {
                continue;
            }
            let mut values = basis.lu().solve(&self.constant).unwrap();
            if values.min() > -1e-9 {
                for &row in &basic_z {
                    values[row] = 0.0;
                }
                solutions.push(values);
            }
        }
        solutions
    }
}

/// Small whole numbers, so that ties and singular bases abound.
fn integers(count: usize, bound: i32) -> impl Strategy<Value = Vec<f64>> {
    proptest::collection::vec((-bound..=bound).prop_map(f64::from), count)
}

prop_compose! {
    /// M has a positive semidefinite part of rank 2 at most and, half of the time, a skew part.
    fn semidefinite_lcp()(size in 1..7_usize)(
        root in integers(2 * size, 1),
        skew in integers(size * size, 1),
        constant in integers(size, 2),
        is_symmetric in any::<bool>(),
    ) -> DenseLcp {
        let size = constant.len();
        let root = DMatrix::from_vec(size, 2, root);
        let skew = DMatrix::from_vec(size, size, skew) * f64::from(!is_symmetric);
        DenseLcp {
            matrix: &root * root.transpose() + &skew - skew.transpose(),
            constant: DVector::from_vec(constant),
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(3000))]

    /// On a positive semidefinite matrix, Lemke's method finds a solution exactly if there is one.
    #[test]
    fn lemke_agrees_with_the_enumeration_of_all_bases(lcp in semidefinite_lcp()) {
        let outcome = solve(&lcp.to_problem(), "lemke");
        let solutions = lcp.solutions();
        let expected = if solutions.is_empty() { Status::Ray } else { Status::Solved };
        prop_assert_eq!(outcome.run.status, expected);
        // It needs no restart, so the only note is the judge's on a zero diagonal.
        let has_zero_diagonal = lcp.matrix.diagonal().iter().any(|&entry| entry == 0.0);
        prop_assert_eq!(outcome.run.notes.len(), usize::from(has_zero_diagonal));
        if lcp.matrix == lcp.matrix.transpose() && let Some(unique) = solutions.first() {
            prop_assert!(distance(&outcome.velocities, unique.as_slice()) < 1e-9);
        }
    }

    /// With μ small against W's coupling the solution is unique. Beyond that, each must still find
    /// one.
    #[test]
    fn the_local_solvers_agree_on_one_contact(
        root in proptest::array::uniform9(-1.0..1.0),
        free in proptest::array::uniform3(-1.0..1.0),
        mu in prop_oneof![0.0..0.3, 0.3..3.0],
        diagonal in any::<bool>(),
        facets in prop_oneof![Just(0), 3..10_u32],
        outer in any::<bool>(),
        relaxed in any::<bool>(),
    ) {
        let root: Matrix3<f64> = Matrix3::from_column_slice(&root);
        let mut block: Matrix3<f64> = root * root.transpose() + Matrix3::identity();
        let mut locals = vec!["newton"];
        if diagonal {
            block = Matrix3::from_diagonal(&[block.m11, block.m22, block.m22].into());
            locals.push("sphere");
        }
        if facets > 0 {
            locals.extend(["lemke", "qp"]);
        }
        let matrix = SparseMatrix::from_rows(&block.data.0).unwrap();
        let problem = Problem::assembled(vec![Block::Contact(mu)], matrix, free.to_vec()).unwrap();
        let law = if relaxed { "relaxed" } else { "coulomb" };
        let fit = if outer && facets > 0 { ",fit=outer" } else { "" };
        let one_sweep = |local: &str| {
            let spec = format!("nsgs:local={local},law={law},facets={facets}{fit}");
            solve_with(&problem, &spec, &limits(1e-10, 1))
        };
        let is_unique = mu <= 0.3 || relaxed || diagonal;
        for local in locals {
            let outcome = one_sweep(local);
            prop_assert_eq!(outcome.run.status, Status::Solved, "{}", local);
            if is_unique {
                let newton = one_sweep("newton");
                prop_assert!(distance(&outcome.impulses, &newton.impulses) < 1e-9, "{}", local);
            }
        }
    }
}

#[test]
fn a_degenerate_lcp_cycles_without_the_lexicographic_rule() {
    // The last row needs z₄ = 1, which opens the others: the only solution is (0, 0, 0, 1).
    let rows = [
        [1.0, 3.0, 1.0, 2.0],
        [0.0, 1.0, 0.0, 2.0],
        [3.0, 0.0, 1.0, 3.0],
        [0.0, 0.0, 0.0, 1.0],
    ];
    let lcp = DenseLcp {
        matrix: DMatrix::from_row_slice(4, 4, rows.as_flattened()),
        constant: DVector::repeat(4, -1.0),
    };
    let run = solve(&lcp.to_problem(), "lemke:lexicographic=false").run;
    assert_eq!(run.status, Status::Stalled, "{run:?}");
    run.reason.unwrap().assert_contains("cycles");

    let outcome = solve(&lcp.to_problem(), "lemke");
    assert!(outcome.run.notes.is_empty());
    assert!(distance(&outcome.impulses, &[0.0, 0.0, 0.0, 1.0]) < 1e-14);
}

#[test]
fn redundant_joints_are_dropped_and_contradictory_ones_are_no_success() {
    let twice = |second: f64| {
        parse_problem(&format!(
            r#"{{"blocks": ["bilateral", "bilateral", "unilateral"],
                 "N": [[1,1,1],[1,1,1],[1,1,2]], "r": [1,{second},-1]}}"#
        ))
    };
    let outcome = solve(&twice(1.0), "lemke");
    assert_eq!(outcome.run.status, Status::Solved);
    assert!((outcome.impulses[2] - 2.0).abs() < 1e-14);
    assert_eq!(solve(&twice(2.0), "lemke").run.status, Status::Inaccurate);
}

fn assert_agrees_with_pivoting_on_relaxed_pyramids(name: &str) {
    let problem = dataset("forklift");
    let settings = limits(1e-9, 5_000_000);
    let bound = 1e-6 * norm(problem.free_velocities());
    for model in ["law=relaxed,facets=4", "law=relaxed,facets=7,fit=outer"] {
        let lemke = solve_with(&problem, &with_options("lemke", model), &settings);
        let other = solve_with(&problem, &with_options(name, model), &settings);
        assert_eq!(lemke.run.status, Status::Solved);
        assert!(
            distance(&lemke.velocities, &other.velocities) < bound,
            "{model}"
        );
    }
}

#[test]
fn sweeps_agree_with_pivoting_on_relaxed_pyramids() {
    assert_agrees_with_pivoting_on_relaxed_pyramids("pgs");
}

#[test]
#[cfg(feature = "clarabel")]
fn clarabel_agrees_with_pivoting_on_relaxed_pyramids() {
    assert_agrees_with_pivoting_on_relaxed_pyramids("socp");
}

#[test]
fn what_does_not_suit_is_declined_with_the_way_out() {
    let large = solve(&dataset("brazil-nut"), "lemke").run;
    assert_eq!(large.status, Status::TooLarge);
    large.reason.unwrap().assert_contains("nsgs:local=lemke");
    let angular = solve(&dataset("forklift"), "nsgs:local=sphere").run;
    assert_eq!(angular.status, Status::Unsupported);
    angular.reason.unwrap().assert_contains("local=newton");
}

fn two_unilateral_rows(matrix: &str, free: &str) -> Problem {
    parse_problem(&format!(
        r#"{{"blocks": ["unilateral", "unilateral"], "N": {matrix}, "r": {free}}}"#
    ))
}

#[test]
fn a_nearly_singular_problem_is_not_called_unsolvable() {
    let problem = two_unilateral_rows("[[1,-1],[-1,1.000000001]]", "[0,-1]");
    let run = solve_with(&problem, "lemke", &limits(1e-3, 100)).run;
    assert_eq!(run.status, Status::Solved);
}

#[test]
#[cfg(feature = "clarabel")]
fn a_symmetrised_problem_is_not_called_unsolvable() {
    let run = solve(&two_unilateral_rows("[[1,-2],[0,1]]", "[-1,-1]"), "socp").run;
    assert_ne!(run.status, Status::Ray, "{run:?}");
    assert!(run.notes.concat().contains("symmetrised"), "{run:?}");
}
