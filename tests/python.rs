//! Installs the Python package as a user would, and runs its tests.
#![cfg(unix)]

use std::io::Write;
use std::path::Path;
use std::process::Command;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Runs a command in the repository's root. If it fails, returns what it printed.
fn run(command: &mut Command) -> Result<(), String> {
    let output = command.current_dir(ROOT).output();
    let output = output.map_err(|error| format!("{command:?}: {error}"))?;
    if output.status.success() {
        return Ok(());
    }
    let printed = [output.stdout, output.stderr].concat();
    let printed = String::from_utf8_lossy(&printed);
    Err(format!("{command:?}\n{printed}"))
}

/// Makes a virtual environment with the tests' requirements, unless it is there.
fn prepare(environment: &Path) -> Result<(), String> {
    if !environment.join("bin/pip").exists() {
        let mut create = Command::new("python3");
        run(create.args(["-m", "venv"]).arg(environment))?;
    }
    let mut install = Command::new(environment.join("bin/pip"));
    run(install.args(["install", "--requirement", "python/tests/requirements.txt"]))
}

#[test]
fn the_python_package_installs_and_passes_its_tests() {
    let environment = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("venv");
    if let Err(failure) = prepare(&environment) {
        let is_required = std::env::var_os("CONEBENCH_REQUIRE_PYTHON").is_some();
        assert!(!is_required, "{failure}");
        // The test harness captures `eprintln!`, but not this.
        _ = writeln!(std::io::stderr(), "the Python tests are skipped: {failure}");
        return;
    }
    let programs = environment.join("bin");
    let search_path = std::env::var("PATH").unwrap_or_default();

    let mut install = Command::new(programs.join("pip"));
    install.args(["install", "--force-reinstall", "--no-deps", "."]);
    // An isolated build has a new interpreter each time, for which PyO3 would be compiled again.
    install.arg("--no-build-isolation");
    install.env("PATH", format!("{}:{search_path}", programs.display()));
    install.env("MATURIN_PEP517_ARGS", "--profile dev");
    let mut pytest = Command::new(programs.join("pytest"));
    pytest.args(["--quiet", "--tb=short"]);

    for command in [&mut install, &mut pytest] {
        if let Err(failure) = run(command) {
            panic!("{failure}");
        }
    }
}
