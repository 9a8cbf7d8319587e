//! Whether the tests on a device can run.

use std::io::Write;

use conebench::Status;

use crate::support::{one_contact, solve};

/// Whether there is an adapter with f64. Without one a test says that it is skipped, or fails if CI
/// asks.
pub fn has_adapter() -> bool {
    let run = solve(&one_contact(0.5, [-1.0, 0.0, 0.0]), "pgs-gpu:precision=f64").run;
    if run.status != Status::Unsupported {
        return true;
    }
    let reason = run.reason.unwrap();
    let is_required = std::env::var_os("CONEBENCH_REQUIRE_GPU").is_some();
    assert!(!is_required, "{reason}");
    // The test harness captures `eprintln!`, but not this.
    _ = writeln!(std::io::stderr(), "a GPU test is skipped: {reason}");
    false
}
