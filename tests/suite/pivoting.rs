//! Lemke's method and the local solvers.

use conebench::{Block, Problem, SparseMatrix, Status};
use nalgebra::{DMatrix, DVector, Matrix3};
use proptest::prelude::*;

use crate::support::{dataset, distance, limits, norm, parse, solve, solve_with, with};

fn lcp(matrix: &DMatrix<f64>, constant: &[f64]) -> Problem {
    let size = constant.len();
    let entries =
        (0..size).flat_map(|row| (0..size).map(move |column| (row, column, matrix[(row, column)])));
    Problem::assembled(
        vec![Block::Unilateral; size],
        SparseMatrix::from_triplets(size, size, entries).unwrap(),
        constant.to_vec(),
    )
    .unwrap()
}

/// The w of every complementary basis that solves the LCP.
fn enumerate(matrix: &DMatrix<f64>, constant: &[f64]) -> Vec<DVector<f64>> {
    let (size, constant) = (constant.len(), DVector::from_column_slice(constant));
    let solution = |chosen: usize| {
        let is_z = |index: usize| chosen >> index & 1 == 1;
        let basis = DMatrix::from_fn(size, size, |row, column| {
            if is_z(column) {
                -matrix[(row, column)]
            } else {
                f64::from(row == column)
            }
        });
        let values = (basis.determinant().abs() > 0.5).then(|| basis.lu().solve(&constant))??;
        (values.min() > -1e-9)
            .then(|| DVector::from_fn(size, |row, _| if is_z(row) { 0.0 } else { values[row] }))
    };
    (0..1 << size).filter_map(solution).collect()
}

/// Small whole numbers, so that ties and singular bases abound.
fn integers(count: usize, bound: i32) -> impl Strategy<Value = Vec<f64>> {
    proptest::collection::vec((-bound..=bound).prop_map(f64::from), count)
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(3000))]

    /// On a positive semidefinite matrix, Lemke's method finds a solution exactly if there is one.
    #[test]
    fn lemke_agrees_with_the_enumeration_of_all_bases(
        (size, root, skew, constant) in (1..7_usize).prop_flat_map(|n| (Just(n), integers(2 * n, 1), integers(n * n, 1), integers(n, 2))),
        symmetric in any::<bool>(),
    ) {
        let (root, skew) = (DMatrix::from_vec(size, 2, root), DMatrix::from_vec(size, size, skew) * f64::from(!symmetric));
        let matrix = &root * root.transpose() + &skew - skew.transpose();
        let (outcome, solutions) = (solve(&lcp(&matrix, &constant), "lemke"), enumerate(&matrix, &constant));
        prop_assert_eq!(outcome.run.status, if solutions.is_empty() { Status::Ray } else { Status::Solved });
        // It needs no restart, so the only note is the judge's on a zero diagonal.
        let has_zero_diagonal = matrix.diagonal().iter().any(|&entry| entry == 0.0);
        prop_assert_eq!(outcome.run.notes.len(), usize::from(has_zero_diagonal));
        if let Some(unique) = solutions.first().filter(|_| symmetric) {
            prop_assert!(distance(&outcome.velocities, unique.as_slice()) < 1e-9);
        }
    }

    /// With μ small against W's coupling the solution is unique. Beyond that, each must still find one.
    #[test]
    fn the_local_solvers_agree_on_one_contact(
        root in proptest::array::uniform9(-1.0..1.0), free in proptest::array::uniform3(-1.0..1.0),
        mu in prop_oneof![0.0..0.3, 0.3..3.0], diagonal in any::<bool>(), facets in prop_oneof![Just(0), 3..10_u32],
        outer in any::<bool>(), relaxed in any::<bool>(),
    ) {
        let root: Matrix3<f64> = Matrix3::from_column_slice(&root);
        let mut block: Matrix3<f64> = root * root.transpose() + Matrix3::identity();
        if diagonal {
            block = Matrix3::from_diagonal(&[block.m11, block.m22, block.m22].into());
        }
        let problem = Problem::assembled(vec![Block::Contact(mu)], SparseMatrix::from_rows(&block.data.0).unwrap(), free.to_vec()).unwrap();
        let model = format!("law={},facets={facets}{}", if relaxed { "relaxed" } else { "coulomb" }, if outer && facets > 0 { ",fit=outer" } else { "" });
        let locals = [("newton", true), ("sphere", diagonal), ("lemke", facets > 0), ("qp", facets > 0)];
        let one_sweep = |local: &str| solve_with(&problem, &format!("nsgs:local={local},{model}"), &limits(1e-10, 1));
        for (local, _) in locals.into_iter().filter(|(_, applies)| *applies) {
            let outcome = one_sweep(local);
            prop_assert_eq!(outcome.run.status, Status::Solved, "{}", local);
            prop_assert!(mu > 0.3 && !relaxed && !diagonal || distance(&outcome.impulses, &one_sweep("newton").impulses) < 1e-9, "{}", local);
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
    let problem = lcp(
        &DMatrix::from_row_slice(4, 4, rows.as_flattened()),
        &[-1.0; 4],
    );
    let run = solve(&problem, "lemke:lexicographic=false").run;
    assert!(
        run.status == Status::Stalled && run.reason.as_ref().unwrap().contains("cycles"),
        "{run:?}"
    );
    let outcome = solve(&problem, "lemke");
    assert!(
        outcome.run.notes.is_empty() && distance(&outcome.impulses, &[0.0, 0.0, 0.0, 1.0]) < 1e-14
    );
}

#[test]
fn redundant_joints_are_dropped_and_contradictory_ones_are_no_success() {
    let twice = |second: f64| {
        parse(&format!(
            r#"{{"blocks": ["bilateral", "bilateral", "unilateral"], "N": [[1,1,1],[1,1,1],[1,1,2]], "r": [1,{second},-1]}}"#
        ))
    };
    let outcome = solve(&twice(1.0), "lemke");
    assert!(outcome.run.status == Status::Solved && (outcome.impulses[2] - 2.0).abs() < 1e-14);
    assert_eq!(solve(&twice(2.0), "lemke").run.status, Status::Inaccurate);
}

#[test]
fn pivoting_sweeps_and_the_interior_point_agree_on_a_relaxed_pyramid() {
    let problem = dataset("forklift");
    for model in ["law=relaxed,facets=4", "law=relaxed,facets=7,fit=outer"] {
        let [lemke, pgs, socp] = ["lemke", "pgs", "socp"]
            .map(|name| solve_with(&problem, &with(name, model), &limits(1e-9, 5_000_000)));
        assert_eq!(lemke.run.status, Status::Solved);
        let bound = 1e-6 * norm(problem.free_velocities());
        assert!(
            distance(&lemke.velocities, &pgs.velocities) < bound
                && distance(&lemke.velocities, &socp.velocities) < bound,
            "{model}"
        );
    }
}

#[test]
fn what_does_not_suit_is_declined_with_the_way_out() {
    let large = solve(&dataset("brazil-nut"), "lemke").run;
    assert!(large.status == Status::TooLarge && large.reason.unwrap().contains("nsgs:local=lemke"));
    let angular = solve(&dataset("forklift"), "nsgs:local=sphere").run;
    assert!(
        angular.status == Status::Unsupported && angular.reason.unwrap().contains("local=newton")
    );
}

#[test]
fn a_nearly_singular_or_symmetrised_problem_is_not_called_unsolvable() {
    let pair = |matrix: &str, free: &str| {
        parse(&format!(
            r#"{{"blocks": ["unilateral", "unilateral"], "N": {matrix}, "r": {free}}}"#
        ))
    };
    assert_eq!(
        solve_with(
            &pair("[[1,-1],[-1,1.000000001]]", "[0,-1]"),
            "lemke",
            &limits(1e-3, 100)
        )
        .run
        .status,
        Status::Solved
    );
    let run = solve(&pair("[[1,-2],[0,1]]", "[-1,-1]"), "socp").run;
    assert!(
        run.status != Status::Ray && run.notes.concat().contains("symmetrised"),
        "{run:?}"
    );
}
