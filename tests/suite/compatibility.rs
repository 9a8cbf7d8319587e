//! Files of every released format version still open, and the public types keep their traits.

use conebench::{FrictionModel, ProblemFile, Solution};

use crate::support::{Desk, project_file};

#[test]
fn files_of_format_version_1_open_whole() {
    let desk = Desk::new();
    for entry in std::fs::read_dir(project_file("tests/fixtures/version-1"))
        .unwrap()
        .map(Result::unwrap)
    {
        std::fs::copy(entry.path(), desk.path(entry.file_name().to_str().unwrap())).unwrap();
    }
    let [text, binary] =
        ["problem.json", "problem.hdf5"].map(|name| ProblemFile::read(desk.path(name)).unwrap());
    let saved = Solution::read(desk.path("solution.json")).unwrap();
    assert_eq!(saved.model, Some(FrictionModel::COULOMB));
    for file in [text, binary] {
        assert_eq!(
            (file.problem.hash().as_str(), file.title.as_str()),
            ("03b61173cfb5db9d", "Each kind of block")
        );
        assert_eq!(
            (
                file.solution.as_ref(),
                file.guesses.len(),
                file.warnings.len()
            ),
            (Some(&saved), 1, 0)
        );
    }
    desk.succeed("verify problem.hdf5 solution.json");
    desk.succeed("plot results.json --problem problem.json --out again.svg");
    desk.succeed("check results.json");
    desk.succeed("run suite.toml --out campaign");
    desk.succeed("check results.json campaign/results.json");
    let summary = desk.succeed("simulate scene.toml --json").json();
    assert_eq!(
        [
            &summary["steps"],
            &summary["bodies"],
            &summary["bilateral_rows"]
        ],
        [30, 3, 6]
    );
}

/// Fails to compile if a public type loses a trait that programs rely on without naming it.
const _: fn() = || {
    fn is_shareable<T: Send + Sync + std::panic::UnwindSafe + std::panic::RefUnwindSafe>() {}
    is_shareable::<ProblemFile>();
    is_shareable::<conebench::Settings>();
    is_shareable::<conebench::Outcome>();
    is_shareable::<conebench::Judge<'_>>();
};
