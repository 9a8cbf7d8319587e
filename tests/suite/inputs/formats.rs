//! The project's own formats and Siconos' `.dat`: what is written reads back, and means the same.

use conebench::{Fit, FrictionModel, Law, Problem, ProblemFile, Solution};
use proptest::prelude::*;

use crate::support::{AssertText, CONTACT_DAT, TestDir, distance, parse_problem, random_problem};

/// The file with a solution, a guess and a title.
fn with_extras(problem: Problem, title: String) -> ProblemFile {
    let rows = 0..problem.rows();
    let impulses: Vec<f64> = rows.map(|row| (row as f64 + 0.1).ln()).collect();
    let model = FrictionModel::pyramid(Law::Relaxed, 6, Fit::Outer).unwrap();
    let mut file = ProblemFile::from(problem);
    file.solution = Some(Solution::new(impulses.clone(), Some(model)));
    file.guesses = vec![impulses];
    file.title = title;
    file
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(60))]

    #[test]
    fn a_written_file_reads_back_whole(
        seed in 0..1000_u64,
        blocks in 0..12_usize,
        assembled in any::<bool>(),
        name in prop::sample::select(vec!["p.json", "p.hdf5"]),
        title in "\\PC{0,20}",
    ) {
        let mut problem = random_problem(seed, blocks);
        if assembled {
            problem = problem.to_assembled().unwrap();
        }
        let file = with_extras(problem, title);
        let dir = TestDir::new();
        file.write(dir.path(name)).unwrap();
        let back = ProblemFile::read(dir.path(name)).unwrap();
        prop_assert_eq!(back.problem.hash(), file.problem.hash());
        prop_assert_eq!(back.problem.blocks(), file.problem.blocks());
        prop_assert_eq!(back.solution, file.solution);
        prop_assert_eq!(back.guesses, file.guesses);
        prop_assert_eq!(back.title, file.title);
    }
}

#[test]
fn a_dat_file_and_typed_json_give_one_problem() {
    let typed =
        parse_problem(r#"{"N": [[2,0.25,0],[0.25,1,0],[0,0,1]], "r": [-0.001,0.5,0], "mu": 0.5}"#);
    let repeated = r#"{
        "N": {"rows": 3, "columns": 3,
              "entries": [[2,2,1],[0,0,1.5],[1,0,0.25],[0,1,0.25],[1,1,1],[0,0,0.5]]},
        "r": [-0.001,0.5,0], "mu": [0.5]}"#;
    assert_eq!(parse_problem(CONTACT_DAT).hash(), typed.hash());
    assert_eq!(parse_problem(repeated).hash(), typed.hash());
    let velocities = typed.velocities(&[1.0, 0.0, 0.0]).unwrap();
    assert!(distance(&velocities, &[1.999, 0.75, 0.0]) < 1e-15);
}

#[test]
fn a_dense_dat_matrix_is_stored_by_columns() {
    let problem = parse_problem(&CONTACT_DAT.replace("2 0.25 0\n", "2 7 0\n"));
    let velocities = problem.velocities(&[1.0, 0.0, 0.0]).unwrap();
    assert_eq!(velocities[1], 7.5);
}

#[test]
fn a_bad_dat_file_is_refused_with_its_cause() {
    let cases = [
        (CONTACT_DAT.replace("\n0.5\n", "\nnan\n"), "contact 0"),
        (CONTACT_DAT.replace("\n0.5\n", "\n-0.5\n"), "mu = -0.5"),
        (
            CONTACT_DAT[..CONTACT_DAT.len() - 6].to_owned(),
            "ended while reading entry 2 of q",
        ),
        (
            "3\n2000000000\n0\n6000000000\n6000000000\n6000000000 6000000000\n1 2 3".to_owned(),
            "claims too much",
        ),
        (String::new(), "empty"),
    ];
    for (text, cause) in cases {
        let message = ProblemFile::parse(&text).unwrap_err().to_string();
        message.assert_contains(cause);
    }
}
