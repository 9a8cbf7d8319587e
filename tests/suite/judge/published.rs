//! The published measures against their definitions, and against the libraries that define them.

use std::collections::BTreeSet;
use std::path::Path;

use conebench::{
    Block, FrictionModel, Judge, Measure, Outcome, Problem, ProblemFile, SparseMatrix, Status,
};

use crate::support::{
    AssertText, Output, TestDir, corpus_files, diagonal_problem, limits, parse_problem, quoted,
    read_problem, solve_with,
};

fn residual(problem: &Problem, measure: Measure, impulses: &[f64]) -> f64 {
    let judge = Judge::new(problem, FrictionModel::COULOMB, measure);
    judge.assess(impulses).unwrap().residual
}

fn solve_under(problem: &Problem, spec: &str, measure: Measure) -> Outcome {
    let mut settings = limits(1e-8, 100);
    settings.measure = measure;
    solve_with(problem, spec, &settings)
}

#[test]
fn with_a_joint_the_published_measures_have_their_sources_divisors() {
    let blocks = vec![Block::Contact(0.5), Block::Bilateral];
    let problem = diagonal_problem(blocks, &[1.0; 4], vec![-4.0, 0.0, 0.0, 3.0]);
    let by_parts = residual(&problem, Measure::Fclib, &[0.0; 4]);
    assert_eq!(by_parts, 4.0 / 3.0 + 3.0 / 4.0);
    let pooled = residual(&problem, Measure::FclibPooled, &[0.0; 4]);
    assert_eq!(pooled, 5.0 / (1.0 + 5.0_f64.sqrt()));

    let siconos = Judge::new(&problem, FrictionModel::COULOMB, Measure::Siconos);
    let refusal = siconos.assess(&[0.0; 4]).unwrap_err().to_string();
    refusal.assert_contains("siconos-local");
    let run = solve_under(&problem, "pgs", Measure::Siconos).run;
    assert_eq!(run.status, Status::Unsupported);
}

#[test]
fn on_a_global_problem_the_published_measures_have_their_sources_divisors() {
    let identity = "[[1,0,0],[0,1,0],[0,0,1]]";
    let problem = parse_problem(&format!(
        r#"{{"mu": 0.5, "M": {identity}, "D": {identity}, "k": [-4,0,0], "b": [0,0,0]}}"#
    ));
    let impulses = [3.0, 0.0, 0.0];
    assert_eq!(residual(&problem, Measure::Siconos, &impulses), 1.0 / 3.0);
    assert_eq!(
        residual(&problem, Measure::SiconosLocal, &impulses),
        1.0 / 4.0
    );
    let run = solve_under(&problem, "nsgs", Measure::Fclib).run;
    let notes = run.notes.concat();
    notes.assert_contains("FCLIB has no such measure for a global problem");
}

#[test]
fn on_an_lcp_siconos_divides_by_the_load() {
    let lcp = parse_problem(r#"{"blocks": ["unilateral"], "N": [[1]], "r": [-4]}"#);
    assert_eq!(residual(&lcp, Measure::Siconos, &[10.0]), 6.0 / 4.0);
}

/// `function` is a word that `tests/published_errors.c` takes.
#[track_caller]
fn assert_equal_to_source(dir: &TestDir, function: &str, path: &Path, measure: Measure) {
    let problem = read_problem(path);
    let early = solve_with(&problem, "pgs:omega=0.3,law=coulomb", &limits(0.0, 3)).impulses;
    // Each of ‖r‖, ‖γ‖ and ‖u‖ is the largest for some of these.
    for factor in [0.0, 0.7, 1e4] {
        let impulses: Vec<f64> = early.iter().map(|value| factor * value).collect();
        let lines: Vec<String> = impulses
            .iter()
            .map(|value| format!("{value:e}\n"))
            .collect();
        dir.write("impulses.txt", lines.concat());
        let arguments = format!("{function} {} impulses.txt", quoted(path));
        let printed = Output::of(&mut dir.command_of(dir.path("errors"), &arguments)).stdout;
        let theirs: f64 = printed.lines().last().unwrap().parse().unwrap();
        let ours = Judge::new(&problem, FrictionModel::COULOMB, measure).residual(&impulses);
        assert!(
            (ours - theirs).abs() <= 1e-8 * theirs + 1e-13,
            "{function}, {path:?}, {factor}: {ours}, not {theirs}"
        );
    }
}

/// The word for Siconos' error function on this file, if it has one.
fn siconos_function(path: &Path, problem: &Problem) -> Option<&'static str> {
    let is_mixed = path.parent().unwrap().ends_with("mixed");
    if is_mixed || path.extension().unwrap() != "dat" {
        return None;
    }
    let is_global = problem.degrees_of_freedom().is_some();
    match problem.blocks()[0] {
        Block::Contact(_) if is_global => Some("gfc3d"),
        Block::Contact(_) => Some("fc3d"),
        Block::PlanarContact(_) if is_global => None,
        Block::PlanarContact(_) => Some("fc2d"),
        _ => Some("lcp"),
    }
}

#[test]
#[ignore = "needs ../shared and Debian's Siconos"]
fn on_the_corpus_each_published_measure_equals_its_source() {
    let dir = TestDir::new();
    dir.compile_with_siconos("tests/published_errors.c", "errors");
    let mut functions = BTreeSet::new();
    for path in corpus_files(&["3d", "2d", "lcp", "mixed"]) {
        let problem = read_problem(&path);
        let function = siconos_function(&path, &problem);
        if let Some(function) = function {
            assert_equal_to_source(&dir, function, &path, Measure::Siconos);
            functions.insert(function);
        }
        let is_local = problem.degrees_of_freedom().is_none();
        if is_local && function != Some("fc2d") {
            // As FCLIB has the problem: in compressed columns, with contacts first and no map of
            // the rows.
            let copy = dir.path("copy.hdf5");
            let file = ProblemFile::from(contacts_first(&problem));
            file.write(&copy).unwrap();
            assert_equal_to_source(&dir, "fclib", &copy, Measure::Fclib);
        }
    }
    assert_eq!(functions.len(), 4);
}

/// The problem with each unilateral row as a contact of μ = 0, and the joints last.
fn contacts_first(problem: &Problem) -> Problem {
    let mut order: Vec<usize> = (0..problem.blocks().len()).collect();
    order.sort_by_key(|&block| problem.blocks()[block] == Block::Bilateral);
    let mut blocks = Vec::new();
    let mut places = vec![0; problem.rows()];
    let mut free_velocities = Vec::new();
    for index in order {
        let block = problem.blocks()[index];
        for row in problem.block_rows(index) {
            places[row] = free_velocities.len();
            free_velocities.push(problem.free_velocities()[row]);
        }
        if block == Block::Unilateral {
            free_velocities.extend([0.0; 2]);
            blocks.push(Block::Contact(0.0));
        } else {
            blocks.push(block);
        }
    }
    let delassus = problem.delassus();
    let entries = delassus
        .triplets()
        .map(|(row, column, value)| (places[row], places[column], value));
    let rows = free_velocities.len();
    let delassus = SparseMatrix::from_triplets(rows, rows, entries).unwrap();
    Problem::assembled(blocks, delassus, free_velocities).unwrap()
}
