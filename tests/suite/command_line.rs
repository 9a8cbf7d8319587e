//! The program as a user runs it.

use crate::formats::DAT;
use crate::support::Desk;

#[test]
fn solve_saves_an_answer_that_verify_and_guess_take() {
    let desk = Desk::new();
    for file in ["a.json", "a.hdf5"] {
        let solved = desk
            .succeed(&format!(
                "solve forklift -s lemke:law=relaxed,facets=6 --save {file} --json"
            ))
            .json();
        for key in [
            "solver",
            "law",
            "facets",
            "status",
            "iterations",
            "residual",
            "objective",
            "contacts",
            "threads",
            "seconds",
            "judge_seconds",
        ] {
            assert!(!solved[key].is_null(), "{key}");
        }
        let verdict = desk
            .succeed(&format!("verify forklift {file} --json"))
            .json();
        assert_eq!(
            (&verdict["residual"], &verdict["facets"]),
            (&solved["residual"], &6.into())
        );
        assert_eq!(
            desk.run(&format!("verify forklift {file} --law coulomb --facets 0"))
                .status,
            1
        );
        assert_eq!(
            desk.succeed(&format!(
                "solve forklift -s pgs --facets 6 --guess {file} --json"
            ))
            .json()["iterations"],
            0
        );
    }
    let unsolved = desk.run("solve sphere-stack -s pgs --max-iter 3 --json");
    assert!(
        unsolved.status == 1
            && unsolved.json()["facets"].is_null()
            && unsolved.json()["status"] == "iteration-limit"
    );
}

#[test]
fn convert_keeps_the_problem() {
    let desk = Desk::new();
    desk.write("a.dat", DAT);
    desk.succeed("convert a.dat b.hdf5");
    desk.succeed("convert b.hdf5 c.json");
    let described = desk.succeed("info . --json").json();
    assert!(
        described.as_array().unwrap().len() == 3
            && described[0]["problem_hash"] == described[2]["problem_hash"]
    );
}

#[test]
fn compare_reports_each_model_apart_and_goes_on_past_a_bad_file() {
    let desk = Desk::new();
    desk.write("set/<b>.dat", DAT);
    desk.write("set/bad.dat", &DAT[..20]);
    let reply = desk.run("compare set -s pgs -s pgs:omega=9,label=<i> -s nsgs --repeats 3 --out r");
    assert!(
        reply.status == 2
            && reply.err.contains("bad.dat")
            && reply.out.contains("index.html")
            && reply.out.contains("median")
    );
    let results = desk.json("r/results.json");
    let runs = results["runs"].as_array().unwrap();
    assert!(
        runs.len() == 9
            && results["skipped"].as_array().unwrap().len() == 1
            && results["provenance"]["processor"].is_string()
    );
    assert!(
        runs[0]["problem"] == "set/<b>.dat"
            && runs[0]["options"]["omega"] == 1.0
            && runs[0]["history"].as_array().unwrap().len() > 3
    );
    let page = desk.text("r/index.html");
    assert!(!page.contains("<b>") && !page.contains("<i>") && page.matches("<svg").count() == 2);
    assert!(
        !desk.text("r/b-dat-relaxed-cone.svg").contains("nsgs")
            && desk.text("r/b-dat-coulomb-cone.csv").contains("nsgs")
    );
    assert!(
        std::fs::read(desk.path("r/b-dat-coulomb-cone.png"))
            .unwrap()
            .starts_with(b"\x89PNG")
    );
}

#[test]
fn a_diverged_run_is_marked_in_the_plot() {
    let desk = Desk::new();
    assert!(
        desk.succeed("compare sphere-stack -s pgj:omega=1 -s pgs --max-iter 300")
            .out
            .contains("diverged")
    );
    assert!(
        desk.text("conebench-report/sphere-stack-relaxed-cone.svg")
            .contains("pgj:omega=1 (diverged)")
    );
}

#[test]
fn the_default_line_up_has_every_solver_that_list_shows() {
    let desk = Desk::new();
    let runs = desk.succeed("compare forklift --max-iter 20 --json").json()["runs"].clone();
    for solver in desk.succeed("list --json").json()["solvers"]
        .as_array()
        .unwrap()
    {
        let name = solver["name"].as_str().unwrap();
        assert!(
            name.ends_with("-gpu")
                || runs
                    .as_array()
                    .unwrap()
                    .iter()
                    .any(|run| run["solver"] == name),
            "{name}"
        );
    }
    assert!(
        desk.succeed("list --external mine=cp{solution}")
            .out
            .contains("mine: An external program")
    );
}

#[test]
fn bad_usage_gets_one_line_and_leaves_nothing() {
    let desk = Desk::new();
    desk.write(
        "p.json",
        r#"{"N": [[1,0,0],[0,1,0],[0,0,1]], "r": [-1,2,0], "mu": 0.5}"#,
    );
    desk.write("short.txt", "1 2");
    desk.write(
        "rolling.json",
        r#"{"dimension": 5, "N": [], "r": [], "mu": []}"#,
    );
    let cases = [
        ("solve p.json -s psg", "did you mean `pgs`"),
        ("solve p.json -s pgs:omgea=1", "did you mean `omega`"),
        ("solve p.json -s pgs:omega=-1", "above 0"),
        ("solve p.json -s pgs:omega=0,8", "point for decimals"),
        ("solve p.json -s pgs:facets=2", "2 facets"),
        ("solve p.json -s lemke:facets=0", "facets=3 or more"),
        ("solve p.json --fit outer", "--facets"),
        ("solve p.json --tol -1", "tolerance"),
        ("solve p.json --threads 0", "threads"),
        ("solve p.json --measure fab", "faf"),
        ("solve p.json --tolerance 1", "--tolerance"),
        ("solve p.json --save p.json", "also an input"),
        ("solve p.json --save a.txt", ".json"),
        ("solve p.json --save nowhere/a.json", "folder"),
        ("solve p.json --guess short.txt --save a.json", "3 rows"),
        ("solve sphere-stak", "sphere-stack"),
        ("solve rolling.json", "not supported"),
        ("verify p.json short.txt", "3 rows"),
        ("compare missing.dat", "no such file"),
        ("compare rolling.json", "not supported"),
        ("compare p.json -s pgs -s pgs", "label"),
        ("compare p.json --out short.txt", "is a file"),
        ("convert p.json", "OUTPUT"),
        ("solv p.json", "solve"),
        ("solve p.json --external mine=cp{solution}", "no effect"),
        (
            "verify p.json short.txt --external mine=cp{solution}",
            "no effect",
        ),
        ("check a.json b.json --time-limit 1", "--time-limit"),
        ("check a.json b.json --threads 1", "--threads"),
        ("simulate incline --print-recipe --set angle=3", "--set"),
        ("run s.toml --no-report --json", "--json"),
        ("throughput --no-gpu --device 0", "--device"),
        ("friction p.json --rotations 0 --seed 4", "no effect"),
    ];
    for (line, words) in cases {
        desk.refuse(line, words);
    }
}

#[test]
fn a_report_replaces_the_plots_of_the_one_before_and_nothing_else() {
    let desk = Desk::new();
    desk.succeed("compare forklift -s pgs -s nsgs --max-iter 9 --out r");
    desk.write("r/mine.svg", "");
    desk.succeed("compare forklift -s pgs --max-iter 9 --out r");
    assert_eq!(
        ["mine", "forklift-relaxed-cone", "forklift-coulomb-cone"]
            .map(|name| desk.path(&format!("r/{name}.svg")).exists()),
        [true, true, false]
    );
}

#[test]
fn a_file_never_takes_the_place_of_a_built_in_unnoticed() {
    let desk = Desk::new();
    desk.succeed("compare forklift -s lemke --out old");
    desk.succeed("reproduce lift-off --quick --out clean");
    for name in ["sliding-ball", "incline", "sphere-stack"] {
        desk.write(name, "steps = 1");
    }
    desk.write("forklift", DAT);
    desk.succeed("reproduce lift-off --quick --out beside");
    let plots = glob::glob(&format!("{}/*.csv", desk.path("clean").display()))
        .unwrap()
        .map(Result::unwrap);
    let names: Vec<String> = plots
        .map(|path| path.file_name().unwrap().to_str().unwrap().to_owned())
        .collect();
    assert!(!names.is_empty());
    for name in names {
        assert_eq!(
            desk.text(&format!("beside/{name}")),
            desk.text(&format!("clean/{name}"))
        );
    }
    desk.succeed("check old/results.json");
    for line in [
        "solve forklift",
        "simulate incline",
        "friction missing.json --scene incline",
    ] {
        assert!(desk.run(line).err.contains("not the built-in"), "{line}");
    }
}

#[test]
fn a_fit_that_the_spec_overrides_is_warned_of() {
    let desk = Desk::new();
    assert!(
        desk.succeed("solve forklift -s lemke:fit=inner --fit outer")
            .err
            .contains("--fit has no effect")
    );
    assert_eq!(desk.succeed("solve forklift -s lemke --fit outer").err, "");
}
