//! The stored results, and times from other machines.

use conebench::commands::compare::Compare;
use conebench::{Bench, Input, Results, Status};

use crate::support::{AssertText, TestDir};

/// A run of at most so many iterations is quick to repeat.
const FEW_ITERATIONS: u64 = 300;

#[test]
fn the_stored_runs_are_what_the_solvers_still_do() {
    let stored = Results::stored().unwrap();
    for dataset in Input::dataset_names() {
        assert!(stored.runs.iter().any(|record| record.problem == dataset));
    }
    let mut repeated = 0;
    for record in &stored.runs {
        let run = &record.run;
        // These sum in the order of the processor's lanes, or may hand over to one that does.
        let follows_processor = ["nncg", "ansgs", "auto"].contains(&run.solver.as_str());
        let is_quick = run.iterations <= FEW_ITERATIONS && record.rows <= 200;
        if run.status != Status::Solved || follows_processor || !is_quick {
            continue;
        }
        let comparison =
            Compare::new([record.problem.as_str()], [&run.spec]).run(&Bench::default());
        let now = &comparison.unwrap().results.runs[0];
        assert_eq!(now.problem_hash, record.problem_hash);
        let [old, new] = [run, &now.run].map(|run| run.work.unwrap().products);
        assert!(
            old.abs_diff(new) <= 2 + old / 5,
            "{} on {}: {old} products are stored, and now it takes {new}; make the results again",
            run.spec,
            record.problem
        );
        repeated += 1;
    }
    assert!(repeated > 40, "{repeated}");
}

#[test]
fn a_new_solver_stands_beside_the_stored_ones_by_counts_and_never_by_time() {
    let dir = TestDir::new();
    dir.run_ok("compare soft-tower -s pgj:omega=0.3,label=mine -s pgs --out mine");
    let direct = dir.run_ok("solve soft-tower -s apgd --json").json();
    dir.run_ok("table mine --stored --cost products --out t.csv");
    let table = dir.read_text("t.csv");
    table.assert_contains(&format!(
        "apgd,{},{},",
        direct["iterations"], direct["work"]["products"]
    ));
    assert_eq!(table.matches("\npgs,").count(), 1);
    table.assert_lacks("time");
    dir.assert_refused("plot mine --stored", "different machines");
    dir.run_ok("plot mine --stored --out all");
    dir.read_text("all/index.html").assert_lacks("solver time");

    dir.assert_refused("table mine --stored -s apgd", "never compared");

    // The same method must not beat itself by stopping more exactly.
    dir.run_ok("compare soft-tower -s pgs:omega=0.99999999999,label=twin --out twin");
    dir.run_ok("table twin --stored --tol 1e-5 -s twin -s pgs --cost products --out t.md");
    assert_eq!(
        dir.read_text("t.md")
            .lines()
            .filter(|line| line.contains("**"))
            .count(),
        2
    );
    dir.run_ok("compare soft-tower -s pgj:omega=0.3 --tol 1e-5 --out loose");
    dir.assert_refused("table loose --stored --cost products", "run it to 1e-8 too");

    dir.run_ok("compare tower -s pgs --out other");
    dir.assert_refused("table other --stored --cost products", "no stored run");
}

#[test]
fn times_of_two_processors_share_no_figure() {
    let dir = TestDir::new();
    dir.run_ok("compare tower chain -s pgs --out here");
    dir.run_ok("compare tower chain -s apgd --out there");
    let mut there = dir.read_json("there/results.json");
    there["provenance"]["processor"] = "An abacus".into();
    dir.write("there/results.json", there.to_string());
    for line in [
        "plot here there",
        "plot here there --profile",
        "table here there",
    ] {
        dir.assert_refused(line, "An abacus");
    }
    dir.run_ok("plot here there --profile --cost products");
    dir.run_ok("plot here there -s apgd");
}
