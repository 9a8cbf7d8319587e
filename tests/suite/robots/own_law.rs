//! The law that a file states is the default of every command.

use serde_json::Value;

use crate::support::{AssertText, TestDir};

const NOTE: &str = "law=relaxed is the file's own";

/// One sliding contact with N = I. Its relaxed answer is (2.8, −0.84, −1.12).
fn write_contact(dir: &TestDir, name: &str, keys: &str) {
    let numbers = r#""N": [[1,0,0],[0,1,0],[0,0,1]], "r": [-1,3,4], "mu": 0.5"#;
    dir.write(name, format!("{{{numbers}, {keys}}}"));
}

/// As a simulator writes it.
fn with_simulators_file() -> TestDir {
    let dir = TestDir::new();
    let answer = r#""solution": {"law": "relaxed", "impulses": [2.8, -0.84, -1.12]}"#;
    write_contact(&dir, "posed.json", answer);
    dir
}

fn law_of(dir: &TestDir, line: &str) -> Value {
    dir.run(&format!("{line} --json")).json()["law"].clone()
}

#[test]
fn it_serves_unless_a_spec_or_a_flag_names_one_and_the_output_says_so() {
    let dir = with_simulators_file();
    dir.run_ok("solve posed.json").stdout.assert_contains(NOTE);
    assert_eq!(law_of(&dir, "solve posed.json -s nsgs:facets=4"), "relaxed");
    assert_eq!(law_of(&dir, "info posed.json"), "relaxed");
    for named in ["-s nsgs:law=coulomb", "--law coulomb"] {
        let line = format!("solve posed.json {named}");
        assert_eq!(law_of(&dir, &line), "coulomb");
        dir.run_ok(&line).stdout.assert_lacks("file's own");
    }
    dir.write("answer.txt", "2.8 -0.84 -1.12");
    dir.run_ok("verify posed.json answer.txt")
        .stdout
        .assert_contains(NOTE);
    dir.run_failing("verify posed.json answer.txt --law coulomb");
}

#[test]
fn a_solver_that_cannot_take_it_keeps_its_own_and_says_so() {
    let dir = TestDir::new();
    write_contact(&dir, "posed.json", r#""law": "coulomb""#);
    assert_eq!(law_of(&dir, "solve posed.json -s pgs"), "coulomb");
    assert_eq!(law_of(&dir, "solve posed.json -s apgd"), "relaxed");
    dir.run_ok("solve posed.json -s apgd")
        .stdout
        .assert_contains("cannot take");
}

#[test]
fn it_survives_conversion_and_saving_an_answer_never_makes_one() {
    let dir = with_simulators_file();
    dir.run_ok("convert posed.json a.hdf5");
    dir.run_ok("solve a.hdf5 --law coulomb --save b.hdf5");
    dir.run_ok("convert b.hdf5 c.json");
    assert_eq!(law_of(&dir, "solve c.json"), "relaxed");

    write_contact(&dir, "plain.json", r#""title": "no law""#);
    dir.run_ok("solve plain.json --law relaxed --save d.hdf5");
    dir.run_ok("convert d.hdf5 e.json");
    assert_eq!(law_of(&dir, "solve d.hdf5"), "coulomb");
    assert_eq!(law_of(&dir, "solve e.json"), "coulomb");
}

#[test]
fn comparisons_and_campaigns_take_each_files_own_and_a_check_repeats_them() {
    let dir = with_simulators_file();
    write_contact(&dir, "plain.json", r#""compliance": 0.1"#);
    dir.write(
        "suite.toml",
        "problems = ['posed.json', 'plain.json']\nsolvers = 'nsgs'",
    );
    dir.run_ok("compare posed.json plain.json -s nsgs --out compared");
    dir.run_ok("run suite.toml --out campaign");
    for folder in ["compared", "campaign"] {
        let runs = dir.runs(folder);
        for run in &runs {
            let expected = if run["problem"] == "posed.json" {
                "relaxed"
            } else {
                "coulomb"
            };
            assert_eq!(run["law"], expected, "{folder}");
        }
        assert_eq!(runs.len(), 2);
        dir.read_text(&format!("{folder}/index.md"))
            .assert_contains("own; name a law");
        dir.run_ok(&format!("check {folder}/results.json"));
    }
}

#[test]
fn the_default_lineup_is_the_one_that_naming_it_gives() {
    let dir = with_simulators_file();
    dir.run_ok("compare posed.json --out own");
    dir.run_ok("compare posed.json --law relaxed --out named");
    let [own, named] = ["own", "named"].map(|folder| {
        let runs = dir.runs(folder).into_iter();
        runs.map(|run| [run["label"].clone(), run["law"].clone()])
            .collect::<Vec<_>>()
    });
    assert_eq!(own, named);
}
