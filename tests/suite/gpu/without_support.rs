//! What a user meets in a build without GPU support.

use conebench::Status;

use crate::support::{Desk, contact, solve};

const REMEDY: &str = "no GPU support; build it again with `--features gpu`";

#[test]
fn the_gpu_solvers_are_listed_and_say_how_to_get_them() {
    let desk = Desk::new();
    for name in ["pgs-gpu", "pgj-gpu"] {
        assert!(desk.succeed("list").out.contains(name));
        let run = solve(&contact(0.5, [-1.0, 0.0, 0.0]), name).run;
        assert_eq!(run.status, Status::Unsupported);
        assert!(run.reason.unwrap().ends_with(REMEDY));
    }
    desk.refuse("solve forklift -s pgs-gpu --device 0", REMEDY);
}

#[test]
fn the_default_line_up_leaves_the_gpu_solvers_out() {
    let table = Desk::new().succeed("compare forklift --max-iter 5").out;
    assert!(table.contains("pgj") && !table.contains("-gpu"), "{table}");
}
