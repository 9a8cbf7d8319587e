//! `plot`: figures and reports from stored results.

use crate::support::{AssertText, TestDir};

#[test]
fn plot_merges_picks_and_sizes() {
    let dir = TestDir::new();
    dir.run_ok("compare forklift sphere-stack --max-iter 50 -s pgs -s pgj --out a");
    dir.run_ok("compare forklift --max-iter 50 -s pgs --out b");
    dir.run_ok(
        "plot a/results.json b/results.json --problem fork -s pgs* \
         --quantity increment --against iteration --ylabel change --out f.svg",
    );
    let svg = dir.read_text("f.svg");
    svg.assert_contains("width=\"85mm\"");
    svg.assert_contains("pgs (b)");
    svg.assert_contains("change");
    svg.assert_lacks("pgj");
    dir.run_ok("plot a --out f.pdf");
    assert!(dir.read_bytes("f.pdf").starts_with(b"%PDF"));
    dir.read_text("f.csv").assert_contains("sphere-stack");
    dir.assert_refused("plot a --yrange 0:1", "above 0");
    dir.assert_refused("plot a -s nsgs", "no run is labelled");
    dir.assert_refused(
        "plot a --profile --against iteration",
        "--against iteration has no effect",
    );
    dir.assert_refused("plot a --profile --quantity objective", "--quantity");
    dir.assert_refused(
        "plot a --against iteration --out folder",
        "--against has no effect",
    );
    dir.assert_refused("plot a --problem fork --problem typo", "--problem typo");
    dir.assert_refused("plot a --rename pg* sweeps", "--rename has no effect");
}

#[test]
fn a_profile_shows_the_share_solved_within_each_factor() {
    let dir = TestDir::new();
    dir.run_ok("compare forklift sphere-stack --max-iter 1 -s pgs -s pgj --out old");
    // PGS and PGJ on the first problem, then on the second.
    let endings = [
        ("solved", 1.0),
        ("solved", 4.0),
        ("stalled", 0.1),
        ("solved", 2.0),
    ];
    dir.edit_runs("old/results.json", "timed.json", |runs| {
        for (run, (status, seconds)) in runs.iter_mut().zip(endings) {
            run["status"] = status.into();
            run["seconds"] = seconds.into();
        }
    });
    dir.run_ok("plot timed.json --profile --out p.svg");

    let without_axes = dir
        .read_text("p.csv")
        .replace("\"time, relative to the fastest solver\",", "")
        .replace("share of problems solved,", "");
    let steps: Vec<&str> = without_axes.lines().skip(1).collect();
    let expected = [
        "pgs,1.0,0.5",
        "pgs,6.0,0.5",
        "pgj,1.0,0.5",
        "pgj,4.0,0.5",
        "pgj,4.0,1.0",
        "pgj,6.0,1.0",
    ];
    assert_eq!(
        steps,
        expected.map(|step| format!("\"relaxed cone, 1e-8 scaled\",{step}"))
    );
}

#[test]
fn an_overview_keeps_tolerances_apart_and_counts_only_shared_problems() {
    let dir = TestDir::new();
    dir.run_ok("compare forklift sphere-stack brazil-nut -s pgs --max-iter 9 --out a");
    dir.run_ok("compare forklift sphere-stack -s pgj --max-iter 9 --out b");
    dir.run_ok("compare forklift sphere-stack -s apgd --max-iter 9 --tol 0.1 --out c");
    dir.run_ok("plot a b c --out all");
    let page = dir.read_text("all/index.md");
    page.assert_contains("| pgs | 0 of 2 |");
    page.assert_contains("ran there: 1 problem");
    page.assert_contains("relaxed cone, 1e-1 scaled");
}
