//! Files of every released format version still open, and the public types keep their traits.

use conebench::{FrictionModel, Judge, Outcome, ProblemFile, Settings, Solution};

use crate::support::{TestDir, project_file};

#[test]
fn files_of_format_version_1_open_whole() {
    let dir = TestDir::new();
    for entry in std::fs::read_dir(project_file("tests/fixtures/version-1")).unwrap() {
        let entry = entry.unwrap();
        std::fs::copy(entry.path(), dir.path(entry.file_name().to_str().unwrap())).unwrap();
    }
    let saved = Solution::read(dir.path("solution.json")).unwrap();
    assert_eq!(saved.model, Some(FrictionModel::COULOMB));
    for name in ["problem.json", "problem.hdf5"] {
        let file = ProblemFile::read(dir.path(name)).unwrap();
        assert_eq!(file.problem.hash(), "03b61173cfb5db9d");
        assert_eq!(file.title, "Each kind of block");
        assert_eq!(file.solution.as_ref(), Some(&saved));
        assert_eq!(file.guesses.len(), 1);
        assert!(file.warnings.is_empty(), "{:?}", file.warnings);
    }
    dir.run_ok("verify problem.hdf5 solution.json");
    dir.run_ok("plot results.json --problem problem.json --out again.svg");
    dir.run_ok("check results.json");
    dir.run_ok("run suite.toml --out campaign");
    dir.run_ok("check results.json campaign/results.json");
    let summary = dir.run_ok("simulate scene.toml --json").json();
    assert_eq!(summary["steps"], 30);
    assert_eq!(summary["bodies"], 3);
    assert_eq!(summary["bilateral_rows"], 6);
}

/// Fails to compile if a public type loses a trait that programs rely on without naming it.
const _: fn() = || {
    fn is_shareable<T: Send + Sync + std::panic::UnwindSafe + std::panic::RefUnwindSafe>() {}
    is_shareable::<ProblemFile>();
    is_shareable::<Settings>();
    is_shareable::<Outcome>();
    is_shareable::<Judge<'_>>();
};
