//! Limits, failed writes, and text that must stay text.

use std::process::Stdio;

use crate::formats::DAT;
use crate::support::Desk;

/// The command fails with one line that has these words, within 1 GiB of memory.
#[cfg(target_os = "linux")]
#[track_caller]
fn refuse_in_one_gibibyte(desk: &Desk, line: &str, words: &str) {
    let reply = desk.run_limited("ulimit -v 1048576", line);
    assert!(
        reply.status == 2 && reply.err.lines().count() == 1 && reply.err.contains(words),
        "{line}: {}",
        reply.err
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_text_that_is_past_a_limit_is_refused_in_one_gibibyte() {
    let desk = Desk::new();
    let refuse = |command: &str, text: &str, words: &str| {
        desk.write("file", text);
        refuse_in_one_gibibyte(&desk, &format!("{command} file"), words);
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
    let desk = Desk::new();
    desk.write("file", DAT.repeat(1000));
    for (length, words) in [(2 << 30, "memory"), (65 << 30, "65536 MiB")] {
        std::fs::File::options()
            .write(true)
            .open(desk.path("file"))
            .unwrap()
            .set_len(length)
            .unwrap();
        refuse_in_one_gibibyte(&desk, "solve file", words);
    }
    for line in ["simulate /dev/zero", "check /dev/zero", "solve /dev/zero"] {
        refuse_in_one_gibibyte(&desk, line, "text");
    }
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_leaves_the_old_file_and_no_other() {
    let desk = Desk::new();
    desk.succeed("convert brazil-nut big.hdf5");
    for name in ["p.json", "p.hdf5"] {
        desk.write(name, "old");
        let before = desk.entries();
        // The limit on a file's size stands in for a full disk.
        let reply = desk.run_limited(
            "trap '' XFSZ; ulimit -f 100",
            &format!("convert big.hdf5 {name}"),
        );
        assert!(
            reply.status == 2 && reply.err.contains("cannot be written"),
            "{}",
            reply.err
        );
        assert_eq!(desk.text(name), "old");
        assert_eq!(desk.entries(), before);
    }
}

#[test]
fn a_closed_pipe_is_an_error() {
    let desk = Desk::new();
    for words in [
        &["list"][..],
        &["solve", "forklift", "--json"],
        &["completions", "bash"],
        &["--help"],
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = desk
            .command(words)
            .stdout(writer)
            .stderr(Stdio::piped())
            .output()
            .unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(2) && message.starts_with("error: cannot print"),
            "{words:?}: {message}"
        );
    }
}

#[test]
fn no_command_overwrites_its_input() {
    let desk = Desk::new();
    desk.write("p.dat", DAT);
    desk.succeed("convert p.dat p.json");
    desk.succeed("compare p.dat -s pgs --out r");
    desk.write("in/results.json", desk.text("p.json"));
    desk.write(
        "scene.json",
        "steps = 1\n[[body]]\nshape = { kind = 'sphere', radius = 1 }",
    );
    desk.write("r.json", "1 2 3");
    desk.write(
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
        desk.refuse(line, "also an input");
    }
}

#[test]
fn labels_and_file_names_stay_text_in_every_output() {
    let desk = Desk::new();
    let file = "<b>&$x_1$;.dat";
    let label = "=<i>&\\%#\"";
    desk.write(file, DAT);
    desk.write("other.dat", DAT);
    let spec = format!("pgs:label={label}");
    assert_eq!(
        desk.run_words(&[
            "compare",
            file,
            "other.dat",
            "-s",
            &spec,
            "-s",
            "pgj",
            "--out",
            "r"
        ])
        .status,
        0
    );
    for entry in std::fs::read_dir(desk.path("r")).unwrap() {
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
    assert!(
        desk.text("r/tables.tex").contains(r"\&\$x\_1\$")
            && desk.text("r/index.html").contains("=&lt;i&gt;&amp;")
    );
}

#[test]
fn piped_output_has_no_colours_and_no_progress_bar() {
    let desk = Desk::new();
    for words in [
        &["compare", "forklift", "-s", "pgs", "--max-iter", "9"][..],
        &["simulate", "ellipse"],
        &["--help"],
        &["solv"],
    ] {
        let output = desk
            .command(words)
            .env("TERM", "xterm-256color")
            .output()
            .unwrap();
        assert!(
            ![output.stdout, output.stderr]
                .concat()
                .iter()
                .any(|byte| b"\x1b\r".contains(byte)),
            "{words:?}"
        );
    }
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = desk.succeed(&format!("completions {shell}")).out;
        assert!(
            script.contains("reproduce") && script.contains("time-limit"),
            "{shell}"
        );
    }
}
