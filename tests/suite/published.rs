//! The published measures against the libraries that define them.

use std::path::Path;
use std::process::Command;

use conebench::{Block, FrictionModel, Judge, Measure, ProblemFile};

use crate::support::{Desk, limits, read, shared_files, solve_with};

/// `function` is a word that `tests/published_errors.c` takes.
#[track_caller]
fn assert_equal_to_source(desk: &Desk, function: &str, path: &Path, measure: Measure) {
    let problem = read(path);
    let early = solve_with(&problem, "pgs:omega=0.3,law=coulomb", &limits(0.0, 3)).impulses;
    // Each of ‖r‖, ‖γ‖ and ‖u‖ is the largest for some of these.
    for factor in [0.0, 0.7, 1e4] {
        let impulses: Vec<f64> = early.iter().map(|value| factor * value).collect();
        desk.write(
            "impulses.txt",
            impulses
                .iter()
                .map(|value| format!("{value:e}\n"))
                .collect::<String>(),
        );
        let output = Command::new(desk.path("errors"))
            .arg(function)
            .arg(path)
            .arg(desk.path("impulses.txt"))
            .output();
        let printed = String::from_utf8(output.unwrap().stdout).unwrap();
        let theirs: f64 = printed.lines().last().unwrap().parse().unwrap();
        let ours = Judge::new(&problem, FrictionModel::COULOMB, measure).residual(&impulses);
        assert!(
            (ours - theirs).abs() <= 1e-8 * theirs + 1e-13,
            "{function}, {path:?}, {factor}: {ours}, not {theirs}"
        );
    }
}

#[test]
#[ignore = "needs ../shared and Debian's Siconos"]
fn on_the_corpus_each_published_measure_equals_its_source() {
    let desk = Desk::new();
    desk.compile_with_siconos("tests/published_errors.c", "errors");
    let mut functions = std::collections::BTreeSet::new();
    for path in ["corpus/3d", "corpus/2d", "corpus/lcp", "corpus/mixed"]
        .into_iter()
        .flat_map(shared_files)
    {
        let file = ProblemFile::read(&path).unwrap();
        let is_global = file.problem.degrees_of_freedom().is_some();
        let is_mixed = path.parent().unwrap().ends_with("mixed");
        let function = match file.problem.blocks()[0] {
            _ if is_mixed || path.extension().unwrap() != "dat" => None,
            Block::Contact(_) => Some(if is_global { "gfc3d" } else { "fc3d" }),
            Block::PlanarContact(_) => (!is_global).then_some("fc2d"),
            _ => Some("lcp"),
        };
        if let Some(function) = function {
            assert_equal_to_source(&desk, function, &path, Measure::Siconos);
            functions.insert(function);
        }
        if !is_global && function != Some("fc2d") {
            // As FCLIB has the problem: in compressed columns, with contacts first and no map of
            // the rows.
            let copy = desk.path("copy.hdf5");
            ProblemFile::from(contacts_first(&file.problem))
                .write(&copy)
                .unwrap();
            assert_equal_to_source(&desk, "fclib", &copy, Measure::Fclib);
        }
    }
    assert_eq!(functions.len(), 4);
}

/// The problem with each unilateral row as a contact of μ = 0, and the joints last.
fn contacts_first(problem: &conebench::Problem) -> conebench::Problem {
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
    let delassus = conebench::SparseMatrix::from_triplets(rows, rows, entries).unwrap();
    conebench::Problem::assembled(blocks, delassus, free_velocities).unwrap()
}
