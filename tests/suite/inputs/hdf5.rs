//! FCLIB files as h5py and MATLAB write them.

use crate::support::{ONE_GIBIBYTE, Output, TestDir, project_file, quoted};

/// The files in `bad/` that `tests/hdf5_forms.py` writes, each with words of its refusal.
const REFUSED_HDF5: &[(&str, &str)] = &[
    ("table", "one column"),
    ("from-one", "start at 0"),
    ("fraction", "whole numbers"),
    ("no-triplets", "nz is 0"),
    ("unwritten", "claims"),
    ("bomb", "memory"),
    ("zstd", "filter zstd"),
    ("lz4", "filter lz4"),
    ("blosc", "filter blosc"),
    ("linked", "other files"),
    ("link-outside", "other files"),
    (
        "link-to-nowhere",
        "/fclib_local/V is a link that leads nowhere",
    ),
    ("link-circle", "circle"),
    ("negative-c", "/fclib_global/C has -2.0"),
    ("triangular-c", "one triangle"),
    ("large-c", "/fclib_global/C is 3 by 3"),
    ("rolling-vector", "vectors/mu_r"),
    ("bound", "vectors/max_impulse"),
    ("in-a-subgroup", "`compliance`"),
    ("base-attribute", "`index_base`"),
    ("index-base", "W/index_base"),
    ("half-a-joint", "/fclib_local/V is missing"),
    ("scale-attribute", "scale_factor"),
    ("packed-elsewhere", "symmetric_packed"),
    ("packed-in-words", "`symmetry`"),
    ("packed-on-values", "`storage`"),
    ("called-symmetric", "one triangle"),
    ("is-symmetric", "`is_symmetric`"),
    ("like-a-statistic", "W/rank_one_update"),
    ("like-a-mark", "classical_bound"),
    ("packed-camel", "symmetricPacked"),
    ("packed-at-root", "which matrix"),
    ("packed-disagrees", "disagree"),
];

/// Those that are read with a warning, each with words of it.
const WARNED_HDF5: &[(&str, &str)] = &[
    ("coupled-c", "added to N"),
    ("good/described", "`timestep`"),
    ("good/not-packed", "W/cond"),
    ("unmarked", "W is triangular"),
    ("called-unsymmetric", "W is triangular"),
    ("unmarked-joints", "R is triangular"),
    ("good/file-attribute", "`scale_factor` of the file"),
];

/// Runs the manual's recipes, and the script that writes HDF5 in many forms.
fn write_files_with_python(dir: &TestDir) {
    let manual = std::fs::read_to_string(project_file("docs/formats.md")).unwrap();
    let mut recipes = String::new();
    for after_opening in manual.split("```python\n").skip(1) {
        let (code, _) = after_opening.split_once("```").unwrap();
        recipes.push_str(code);
    }
    dir.write("recipes.py", recipes);
    for script in [dir.path("recipes.py"), project_file("tests/hdf5_forms.py")] {
        let mut python = dir.command_of("python3", &quoted(script));
        Output::of(&mut python).assert_status(0);
    }
}

/// The folder holds so many problems, all the same as the file `clean`.
#[track_caller]
fn assert_all_read_as(dir: &TestDir, folder: &str, count: usize, clean: &str) {
    let expected = dir.problem_hash(clean);
    let found = dir.run_ok(&format!("info {folder} --json")).json();
    let problems = found.as_array().unwrap();
    assert_eq!(problems.len(), count);
    for problem in problems {
        assert_eq!(problem["problem_hash"], expected, "{}", problem["problem"]);
    }
}

fn assert_the_named_command_removes_a_filter(dir: &TestDir) {
    dir.assert_refused("info bad/zstd.hdf5", "`h5repack -f NONE OLD.hdf5 NEW.hdf5`");
    let mut repack = dir.command_of("h5repack", "-f NONE bad/zstd.hdf5 repacked.hdf5");
    repack.env("HDF5_PLUGIN_PATH", dir.read_text("plugins.txt"));
    Output::of(&mut repack).assert_status(0);
    assert_eq!(
        dir.problem_hash("repacked.hdf5"),
        dir.problem_hash("clean.json")
    );
}

#[test]
#[ignore = "needs h5py, hdf5plugin, SciPy and h5repack"]
fn files_from_h5py_and_scipy_give_the_problem() {
    let dir = TestDir::new();
    write_files_with_python(&dir);
    dir.run_ok("convert N.mtx converted.hdf5 --r r.txt --mu mu.txt");
    assert_eq!(
        dir.problem_hash("converted.hdf5"),
        dir.problem_hash("problem.hdf5")
    );
    assert_all_read_as(&dir, "good", 21, "clean.json");
    assert_all_read_as(&dir, "joint", 13, "joint.json");
    assert_all_read_as(&dir, "long", 3, "long.json");
    for name in ["diagonal-c", "coupled-c"] {
        assert_eq!(
            dir.problem_hash(&format!("{name}.hdf5")),
            dir.problem_hash(&format!("{name}.json"))
        );
    }
    assert_eq!(dir.run_ok("info good/statistics.hdf5").stderr, "");
    dir.assert_refused("verify clean.json solution-table.hdf5", "one column");
    for (name, words) in WARNED_HDF5 {
        let warnings = dir.run_ok(&format!("info {name}.hdf5")).stderr;
        assert!(warnings.contains(words), "{name}: {warnings}");
    }
    assert_the_named_command_removes_a_filter(&dir);
    for (name, words) in REFUSED_HDF5 {
        let output = dir.run_limited(ONE_GIBIBYTE, &format!("info bad/{name}.hdf5"));
        output.assert_status(2);
        assert!(output.stderr.contains(words), "{name}: {}", output.stderr);
    }
}
