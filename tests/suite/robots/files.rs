//! The wider problem in each format.

use conebench::{Block, FrictionModel, Law, ProblemFile, Solution};

use crate::support::{
    AssertText, TestDir, WiderKinds, parse_problem, project_file, random_wider_problem,
};

#[test]
fn json_and_hdf5_hold_every_kind_in_both_forms_with_the_law_and_the_answers() {
    let dir = TestDir::new();
    let problem = random_wider_problem(1, 12, WiderKinds::All);
    for form in [problem.to_assembled().unwrap(), problem] {
        let impulses: Vec<f64> = (0..form.rows()).map(|row| 0.1 * row as f64).collect();
        let mut file = ProblemFile::from(form);
        file.title = "every kind".to_owned();
        file.law = Some(Law::Relaxed);
        file.solution = Some(Solution::new(
            impulses.clone(),
            Some(FrictionModel::COULOMB),
        ));
        file.guesses = vec![impulses];
        for name in ["wide.json", "wide.hdf5"] {
            file.write(dir.path(name)).unwrap();
            let read = ProblemFile::read(dir.path(name)).unwrap();
            assert_eq!(read.problem.hash(), file.problem.hash(), "{name}");
            assert_eq!(read.to_json().unwrap(), file.to_json().unwrap(), "{name}");
            assert_eq!(read.warnings, [""; 0]);
        }
    }
}

#[test]
fn the_files_of_format_version_2_open_whole() {
    for name in ["problem.json", "problem.hdf5"] {
        let file =
            ProblemFile::read(project_file(&format!("tests/fixtures/version-2/{name}"))).unwrap();
        let problem = &file.problem;
        assert_eq!(file.law, Some(Law::Relaxed));
        assert_eq!(
            problem.blocks()[..2],
            [Block::PlanarContact(0.5), Block::Bounded]
        );
        let bounds = problem.bounds(1).unwrap();
        assert_eq!([bounds.lower, bounds.upper], [f64::NEG_INFINITY, 0.25]);
        let sets: Vec<&[f64]> = problem.friction_sets(2).unwrap().iter().collect();
        assert_eq!(sets, [&[0.5, 0.25][..], &[0.125]]);
        let velocities = problem.velocities(&[1.0; 7]).unwrap();
        assert_eq!(velocities, [0.0, 1.5, 0.5, 0.25, 2.0, 0.0, 1.5]);
    }
}

/// One block on as many rows of the identity.
fn alone(block: &str, rows: usize, more_keys: &str) -> String {
    let entries: Vec<String> = (0..rows).map(|row| format!("[{row}, {row}, 1]")).collect();
    let matrix = format!(
        r#"{{"rows": {rows}, "columns": {rows}, "entries": [{}]}}"#,
        entries.join(",")
    );
    format!(
        r#"{{"blocks": [{block}], "N": {matrix}, "r": {:?}{more_keys}}}"#,
        vec![-1; rows]
    )
}

#[test]
fn another_spelling_of_a_problem_has_its_hash_and_any_other_number_changes_it() {
    let hash =
        |block: &str, rows: usize, keys: &str| parse_problem(&alone(block, rows, keys)).hash();
    let round = r#"{"kind": "contact", "friction": [[0.5, 0.5]]}"#;
    assert_eq!(
        hash(round, 3, r#", "compliance": 0"#),
        hash(r#""contact""#, 3, r#", "mu": 0.5"#)
    );
    assert_eq!(
        hash(round, 3, r#", "compliance": 2"#),
        hash(round, 3, r#", "compliance": [2, 2, 2]"#)
    );
    assert_eq!(
        hash(r#"{"kind": "bounded"}"#, 1, ""),
        hash(r#""bilateral""#, 1, "")
    );
    assert_eq!(
        hash(r#"{"kind": "bounded", "lower": 0, "upper": null}"#, 1, ""),
        hash(r#""unilateral""#, 1, "")
    );

    let mut hashes = vec![
        hash(round, 3, ""),
        hash(round, 3, r#", "compliance": [2, 2, 2]"#),
        hash(round, 3, r#", "compliance": [2, 2, 3]"#),
        hash(r#"{"kind": "contact", "friction": [[0.5, 0.4]]}"#, 3, ""),
        hash(r#"{"kind": "contact", "friction": [[0.4, 0.5]]}"#, 3, ""),
        hash(r#"{"kind": "contact", "friction": [[0.5], [0.4]]}"#, 3, ""),
        hash(r#"{"kind": "bounded", "lower": -1}"#, 1, ""),
        hash(r#"{"kind": "bounded", "upper": -1}"#, 1, ""),
    ];
    let count = hashes.len();
    hashes.sort();
    hashes.dedup();
    assert_eq!(hashes.len(), count);
}

#[track_caller]
fn assert_refused(block: &str, rows: usize, more_keys: &str, cause: &str) {
    let error = ProblemFile::parse(&alone(block, rows, more_keys)).unwrap_err();
    error.to_string().assert_contains(cause);
}

#[test]
fn each_slip_in_a_bounded_row_or_in_the_compliance_is_refused_with_its_cause() {
    for (bounds, cause) in [
        (r#""lower": 1, "upper": 0"#, "no impulse lies"),
        (r#""low": 1"#, "unknown field `low`"),
        (r#""upper": Infinity"#, "write null"),
    ] {
        assert_refused(&format!(r#"{{"kind": "bounded", {bounds}}}"#), 1, "", cause);
    }
    assert_refused(r#""bounded""#, 1, "", "needs its bounds");
    assert_refused(r#"{"lower": 0}"#, 1, "", "missing field `kind`");
    for (keys, cause) in [
        (r#", "compliance": -1"#, "at least 0"),
        (r#", "compliance": [1, 1]"#, "has 2 entries"),
        (r#", "compliance": "soft""#, "number or a list"),
        (r#", "law": "convex""#, "relaxed"),
    ] {
        assert_refused(r#""unilateral""#, 1, keys, cause);
    }
}

#[test]
fn each_slip_in_friction_sets_is_refused_with_its_cause() {
    assert_refused(r#"{"kind": "contact"}"#, 3, "", "missing field `friction`");
    for (friction, keys, cause) in [
        ("[0.5, 0.5]", "", "list the sets"),
        ("[[0.5, -0.5]]", "", "at least 0"),
        ("[[0.5, 0.5], []]", "", "no coefficient"),
        ("[[0.5, 0.5, 0.1]]", "", "have 4 rows in all"),
        ("[[0.5, 0.4]]", r#", "mu": [0.5]"#, "of their own"),
    ] {
        let block = format!(r#"{{"kind": "contact", "friction": {friction}}}"#);
        assert_refused(&block, 3, keys, cause);
    }
}

#[test]
fn siconos_rolling_text_is_read_in_both_forms_and_a_cut_one_is_refused() {
    let identity = "0 5 5 5 5  1 0 0 0 0  0 1 0 0 0  0 0 1 0 0  0 0 0 1 0  0 0 0 0 1";
    let local = format!("5 1 {identity}  -1 2 0 0.5 0  0.6 0.05");
    let global = format!("5 1 {identity} {identity}  -1 2 0 0 0  0 0 0 0.5 0  0.6 0.05");
    for text in [local, global] {
        let file = ProblemFile::parse(&text).unwrap();
        let sets: Vec<&[f64]> = file.problem.friction_sets(0).unwrap().iter().collect();
        assert_eq!(sets, [[0.6, 0.6], [0.05, 0.05]]);
        assert_eq!(file.problem.free_velocities(), [-1.0, 2.0, 0.0, 0.5, 0.0]);
        assert_eq!(file.warnings, [""; 0]);
        let error = ProblemFile::parse(text.strip_suffix("0.05").unwrap()).unwrap_err();
        error.to_string().assert_contains("mu_r");
    }
}

#[test]
fn only_a_problem_that_needs_it_is_written_in_the_new_version() {
    let dir = TestDir::new();
    for (name, version) in [("forklift", 1), ("robot-arm", 2)] {
        dir.run_ok(&format!("convert {name} {name}.json"));
        assert_eq!(dir.read_json(&format!("{name}.json"))["version"], version);
    }
}

#[test]
fn shrink_keeps_the_numbers_of_the_blocks_that_are_left_and_the_law() {
    let dir = TestDir::new();
    let mut file = ProblemFile::from(random_wider_problem(2, 12, WiderKinds::All));
    file.law = Some(Law::Relaxed);
    file.write(dir.path("wide.json")).unwrap();
    let shrunk = dir
        .run_ok("shrink wide.json -s nsgs:local=lemke --out small.hdf5 --json")
        .json();
    let block = shrunk["blocks"][0].as_u64().unwrap() as usize;
    assert_eq!(shrunk["run"]["law"], "relaxed");

    let small = ProblemFile::read(dir.path("small.hdf5")).unwrap();
    let rows = file.problem.block_rows(block);
    assert_eq!(small.law, file.law);
    assert_eq!(small.problem.blocks().len(), 1);
    assert!(small.problem.friction_sets(0).is_some());
    assert_eq!(
        small.problem.friction_sets(0),
        file.problem.friction_sets(block)
    );
    assert_eq!(
        small.problem.compliance().unwrap(),
        &file.problem.compliance().unwrap()[rows]
    );
}
