//! Files of every released format version still open, and the folders import one way.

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
    is_shareable::<conebench::Judge<'_>>();
};

#[test]
fn each_folder_imports_only_from_those_above_it() {
    let layers = [
        "common", "problems", "kernels", "gpu", "solvers", "dynamics", "charts", "harness",
        "studies", "commands", "cli",
    ];
    for (index, layer) in layers.iter().enumerate() {
        let pattern = format!(
            "{}/**/*.rs",
            glob::Pattern::escape(project_file("src").join(layer).to_str().unwrap())
        );
        let files: Vec<_> = glob::glob(&pattern).unwrap().map(Result::unwrap).collect();
        assert!(!files.is_empty());
        for path in files {
            let source = std::fs::read_to_string(&path).unwrap();
            assert!(
                !layers[index + 1..]
                    .iter()
                    .any(|below| source.contains(&format!("crate::{below}"))),
                "{path:?}"
            );
        }
    }
}
