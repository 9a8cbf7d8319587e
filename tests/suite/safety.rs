//! Limits, failed writes, and text that must stay text.

use crate::support::{AssertText, CONTACT_DAT, ONE_GIBIBYTE, Output, TestDir, quoted};

#[cfg(target_os = "linux")]
#[test]
fn a_text_that_is_past_a_limit_is_refused_in_one_gibibyte() {
    let dir = TestDir::new();
    let refuse = |command: &str, text: &str, words: &str| {
        dir.write("file", text);
        let output = dir.run_limited(ONE_GIBIBYTE, &format!("{command} file"));
        output.assert_error(words);
    };
    let nested = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));

    let huge_dat = "3 2000000000 1 6000000000 6000000000 9000000000 2000000000 2000000000 3 6";
    refuse("solve", huge_dat, "claims too much");
    let huge_json = r#"{"N": {"rows": 3000000000, "columns": 3000000000, "entries": []},
        "r": [1, 2, 3], "mu": 1}"#;
    refuse("solve", huge_json, "need 3 by 3");
    refuse("solve", &format!("{{\"mu\": {nested}}}"), "recursion limit");
    let dense = format!("3 1400 0 4200 4200 4200 4200 {}", "1 ".repeat(4200 * 4200));
    refuse("solve", &dense, "memory");

    refuse("simulate", &format!("step = {nested}"), "recurs");
    let formula = format!("step = \"{}1\"", "(".repeat(100_000));
    refuse("simulate", &formula, "500");
    let bodies = "[[body]]\ncount = 1e12\nshape = { kind = 'sphere', radius = 1 }";
    refuse("simulate", bodies, "10000000");
    let dropped = "[[assembly]]\ncount = 1e6\n[[assembly.body]]\ncount = 1e6\nwhen = 'i < 0'";
    refuse("simulate", dropped, "drops more");
    refuse("simulate", &"\n".repeat(17 << 20), "16 MiB");
}

#[cfg(target_os = "linux")]
#[test]
fn a_huge_or_endless_file_is_refused_in_one_gibibyte() {
    let dir = TestDir::new();
    dir.write("file", CONTACT_DAT.repeat(1000));
    for (length, words) in [(2 << 30, "memory"), (65 << 30, "65536 MiB")] {
        let file = std::fs::File::options().write(true).open(dir.path("file"));
        file.unwrap().set_len(length).unwrap();
        let output = dir.run_limited(ONE_GIBIBYTE, "solve file");
        output.assert_error(words);
    }
    for line in ["simulate /dev/zero", "check /dev/zero", "solve /dev/zero"] {
        dir.run_limited(ONE_GIBIBYTE, line).assert_error("text");
    }
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_leaves_the_old_file_and_no_other() {
    let dir = TestDir::new();
    dir.run_ok("convert brazil-nut big.hdf5");
    for name in ["p.json", "p.hdf5"] {
        dir.write(name, "old");
        let before = dir.entry_count();
        // The limit on a file's size stands in for a full disk.
        let output = dir.run_limited(
            "trap '' XFSZ; ulimit -f 100",
            &format!("convert big.hdf5 {name}"),
        );
        output.assert_status(2);
        output.stderr.assert_contains("cannot be written");
        assert_eq!(dir.read_text(name), "old");
        assert_eq!(dir.entry_count(), before);
    }
}

#[test]
fn a_closed_pipe_is_an_error() {
    let dir = TestDir::new();
    for line in [
        "list",
        "solve forklift --json",
        "completions bash",
        "--help",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = Output::of(dir.command(line).stdout(writer));
        output.assert_status(2);
        assert!(
            output.stderr.starts_with("error: cannot print"),
            "{output:?}"
        );
    }
}

#[test]
fn no_command_overwrites_its_input() {
    let dir = TestDir::new();
    dir.write("p.dat", CONTACT_DAT);
    dir.run_ok("convert p.dat p.json");
    dir.run_ok("compare p.dat -s pgs --out r");
    dir.write("in/results.json", dir.read_text("p.json"));
    dir.write(
        "scene.json",
        "steps = 1\n[[body]]\nshape = { kind = 'sphere', radius = 1 }",
    );
    dir.write("r.json", "1 2 3");
    dir.write(
        "N.mtx",
        "%%MatrixMarket matrix coordinate real general\n3 3 0\n",
    );
    for line in [
        "convert p.json ./p.json",
        "convert N.mtx r.json --r r.json --mu 0.5",
        "solve p.dat --guess r.json --save r.json",
        "shrink p.json -s pgj:omega=9 --out p.json",
        "simulate scene.json --export scene.json",
        "check r/results.json --junit r/results.json",
        "compare in/results.json -s pgs --out in",
        "friction in/results.json --out in",
    ] {
        dir.assert_refused(line, "also an input");
    }
}

#[test]
fn labels_and_file_names_stay_text_in_every_output() {
    let dir = TestDir::new();
    let file = "<b>&$x_1$;.dat";
    let label = "=<i>&\\%#\"";
    dir.write(file, CONTACT_DAT);
    dir.write("other.dat", CONTACT_DAT);
    let spec = quoted(format!("pgs:label={label}"));
    dir.run_ok(&format!(
        "compare {} other.dat -s {spec} -s pgj --out r",
        quoted(file)
    ));
    for entry in std::fs::read_dir(dir.path("r")).unwrap() {
        let path = entry.unwrap().path();
        let text = String::from_utf8_lossy(&std::fs::read(&path).unwrap()).into_owned();
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("html" | "svg" | "md") => {
                assert!(!text.contains("<b>") && !text.contains("<i>"), "{path:?}")
            }
            Some("csv") => assert!(!text.contains(",=") && !text.contains(",\"="), "{path:?}"),
            _ => {}
        }
    }
    dir.read_text("r/tables.tex").assert_contains(r"\&\$x\_1\$");
    dir.read_text("r/index.html")
        .assert_contains("=&lt;i&gt;&amp;");
}

#[test]
fn piped_output_has_no_colours_and_no_progress_bar() {
    let dir = TestDir::new();
    for line in [
        "compare forklift -s pgs --max-iter 9",
        "simulate ellipse",
        "--help",
        "solv",
    ] {
        let output = Output::of(dir.command(line).env("TERM", "xterm-256color"));
        let printed = output.stdout + &output.stderr;
        // An escape starts a colour, and a carriage return redraws a bar.
        assert!(!printed.contains(['\x1b', '\r']), "{line}");
    }
}

#[test]
fn each_shell_gets_its_completions() {
    let dir = TestDir::new();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = dir.run_ok(&format!("completions {shell}")).stdout;
        assert!(script.contains("reproduce"), "{shell}");
        assert!(script.contains("time-limit"), "{shell}");
    }
}
