//! What a user meets in a build without GPU support.

use conebench::Status;

use crate::support::{AssertText, TestDir, one_contact, solve};

const REMEDY: &str = "no GPU support; build it again with `--features gpu`";

#[test]
fn the_gpu_solvers_are_listed_and_say_how_to_get_them() {
    let dir = TestDir::new();
    for name in ["pgs-gpu", "pgj-gpu", "ansgs-gpu"] {
        dir.run_ok("list").stdout.assert_contains(name);
        let run = solve(&one_contact(0.5, [-1.0, 0.0, 0.0]), name).run;
        assert_eq!(run.status, Status::Unsupported);
        assert!(run.reason.unwrap().ends_with(REMEDY));
    }
    dir.assert_refused("solve forklift -s pgs-gpu --device 0", REMEDY);
}

#[test]
fn the_default_line_up_leaves_the_gpu_solvers_out() {
    let table = TestDir::new()
        .run_ok("compare forklift --max-iter 5")
        .stdout;
    table.assert_contains("pgj");
    table.assert_lacks("-gpu");
}
