//! The gate's table: each way in which a solver can get worse, for each kind of run.

use serde_json::{Value, json};

use crate::support::{Desk, project_file};

/// One run of each kind, made three times.
const KINDS: [(&str, &str, &str); 5] = [
    ("solved", "solved", "sphere-stack -s apgd --tol 1e-3"),
    (
        "limited",
        "iteration-limit",
        "sphere-stack -s pgs --max-iter 200",
    ),
    (
        "fixed",
        "iteration-limit",
        "sphere-stack -s pgs --max-iter 200 --tol 0",
    ),
    ("stalled", "stalled", "p.json -s pgs:omega=2 --max-iter 200"),
    ("diverged", "diverged", "sphere-stack -s pgj:omega=1"),
];

fn desk_with_baselines() -> Desk {
    let desk = Desk::new();
    desk.write(
        "p.json",
        r#"{"blocks": ["bilateral"], "N": [[1]], "r": [1]}"#,
    );
    for (kind, status, words) in KINDS {
        desk.succeed(&format!("compare {words} --repeats 3 --out {kind}"));
        // The table is about the rules, so the machine's noise is taken out.
        let mut results = desk.json(&format!("{kind}/results.json"));
        for run in results["runs"].as_array_mut().unwrap() {
            assert_eq!(run["status"], status, "{kind}");
            run["seconds"] = (1.0 + 0.01 * run["repeat"].as_f64().unwrap()).into();
        }
        desk.write(&format!("{kind}.json"), results.to_string());
    }
    desk
}

fn multiply(run: &mut Value, key: &str, factor: f64) {
    run[key] = match run[key].as_u64() {
        Some(count) => json!((count as f64 * factor) as u64),
        None => json!(run[key].as_f64().unwrap() * factor),
    };
}

/// Checks the baseline of this kind against itself with each run edited. Returns the kinds of its
/// failures.
#[track_caller]
fn failures(desk: &Desk, kind: &str, edit: impl Fn(&mut Value)) -> Vec<String> {
    let mut results = desk.json(&format!("{kind}.json"));
    results["runs"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .for_each(edit);
    desk.write("new.json", results.to_string());
    let reply = desk.run(&format!(
        "check {kind}.json new.json --time --json --junit j.xml"
    ));
    let (report, junit) = (reply.json(), desk.text("j.xml"));
    let mut kinds = Vec::new();
    for finding in report["runs"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|pair| pair["findings"].as_array().unwrap())
    {
        if finding["verdict"] == "regressed" || finding["verdict"] == "undecided" {
            let body = junit
                .split("<failure")
                .nth(1)
                .and_then(|rest| rest.split_once('>'))
                .unwrap()
                .1;
            assert!(
                body.contains(finding["explanation"].as_str().unwrap()),
                "{junit}"
            );
            kinds.push(finding["kind"].as_str().unwrap().to_owned());
        }
    }
    assert_eq!(
        (reply.status == 0, report["passed"] == true),
        (kinds.is_empty(), kinds.is_empty()),
        "{kind}: {report}"
    );
    kinds
}

#[track_caller]
fn assert_red(desk: &Desk, kind: &str, expected: &str, edit: impl Fn(&mut Value)) {
    let found = failures(desk, kind, edit);
    assert!(
        found.iter().any(|name| name == expected),
        "{kind}: {found:?}, not {expected}"
    );
}

#[track_caller]
fn assert_green(desk: &Desk, kind: &str, edit: impl Fn(&mut Value)) {
    assert_eq!(failures(desk, kind, edit), Vec::<String>::new(), "{kind}");
}

#[test]
fn every_worse_status_is_red() {
    let desk = desk_with_baselines();
    let failed = ["diverged", "ray", "unsupported", "too-large", "crashed"];
    let rows: [(&[&str], &[&str], &str); 6] = [
        (
            &["solved"],
            &["iteration-limit", "time-limit", "stalled", "inaccurate"],
            "lost solve",
        ),
        (&["solved"], &failed, "lost solve"),
        (&["limited", "fixed", "stalled"], &failed, "new failure"),
        (
            &["limited", "fixed", "stalled"],
            &["time-limit"],
            "now out of time",
        ),
        (
            &["limited", "fixed"],
            &["stalled", "inaccurate"],
            "gives up",
        ),
        (
            &["diverged"],
            &["unsupported", "too-large", "crashed"],
            "new failure",
        ),
    ];
    for (kinds, statuses, expected) in rows {
        for (kind, status) in kinds
            .iter()
            .flat_map(|kind| statuses.iter().map(move |status| (kind, *status)))
        {
            assert_red(&desk, kind, expected, |run| run["status"] = status.into());
        }
    }
    for (kind, ..) in KINDS {
        let expected = if kind == "solved" {
            "lost solve"
        } else {
            "new failure"
        };
        assert_red(&desk, kind, expected, |run| {
            if run["repeat"] == 2 {
                run["status"] = "crashed".into();
            }
        });
    }
}

#[test]
fn worse_iterations_residuals_times_and_answers_are_red_for_every_kind_of_run() {
    let desk = desk_with_baselines();
    for kind in ["solved", "limited", "fixed", "stalled"] {
        assert_red(&desk, kind, "more iterations", |run| {
            multiply(run, "iterations", 2.0)
        });
        let worse = if kind == "solved" {
            "lost solve"
        } else {
            "worse residual"
        };
        assert_red(&desk, kind, worse, |run| multiply(run, "residual", 100.0));
        assert_red(&desk, kind, worse, |run| run["residual"] = Value::Null);
        assert_red(&desk, kind, "slower", |run| multiply(run, "seconds", 28.0));
        assert_red(&desk, kind, "slower", |run| multiply(run, "seconds", 1.3));
        assert_red(&desk, kind, "moved velocities", |run| {
            run["fingerprint"][0] = 1e3.into()
        });
        assert_red(&desk, kind, "missing run", |run| {
            run["label"] = "another".into()
        });
        assert_red(&desk, kind, "another model or tolerance", |run| {
            run["tolerance"] = 0.5.into()
        });
    }
    for (status, expected) in [
        ("time-limit", "now out of time"),
        ("iteration-limit", "lower iteration limit"),
    ] {
        assert_red(&desk, "diverged", expected, |run| {
            run["status"] = status.into();
            multiply(run, "iterations", 0.5);
        });
    }
    assert_red(&desk, "diverged", "no answer in time", |run| {
        run["status"] = "time-limit".into();
        run["iterations"] = 0.into();
    });
    desk.write(
        "ray.json",
        desk.text("diverged.json").replace("diverged", "ray"),
    );
    assert_red(&desk, "ray", "more iterations", |run| {
        multiply(run, "iterations", 2.0)
    });
    assert_red(&desk, "diverged", "slower", |run| {
        multiply(run, "seconds", 28.0)
    });
    for kind in ["limited", "fixed"] {
        assert_red(&desk, kind, "lower iteration limit", |run| {
            multiply(run, "iterations", 0.5)
        });
    }
}

#[test]
fn what_cannot_be_compared_is_no_pass() {
    let desk = desk_with_baselines();
    assert_red(&desk, "solved", "another measure", |run| {
        run["measure"] = "faf".into()
    });
    assert_red(&desk, "solved", "another measure", |run| {
        run["measure"] = "natural".into()
    });
    assert_red(&desk, "solved", "no fingerprint", |run| {
        run["fingerprint"] = json!([])
    });
    assert_red(&desk, "fixed", "timed differently", |run| {
        run["threads"] = 999.into()
    });
    assert_red(&desk, "fixed", "no iteration in common", |run| {
        multiply(run, "iterations", 2.0);
        multiply(run, "max_iterations", 2.0);
        run["history"] = json!([]);
    });
    desk.write(
        "timed.json",
        desk.text("fixed.json")
            .replace("iteration-limit", "time-limit"),
    );
    assert_red(&desk, "timed", "cut by its time limit", |run| {
        multiply(run, "iterations", 0.1)
    });
    assert_red(&desk, "timed", "worse residual", |run| {
        multiply(run, "residual", 100.0)
    });
    // Half the iterations in the same time.
    assert_red(&desk, "timed", "slower", |run| {
        multiply(run, "iterations", 0.5)
    });
}

#[test]
fn what_is_no_worse_is_green() {
    let desk = desk_with_baselines();
    for (kind, ..) in KINDS {
        assert_green(&desk, kind, |_| {});
        assert_green(&desk, kind, |run| multiply(run, "seconds", 0.1));
        assert_green(&desk, kind, |run| multiply(run, "seconds", 1.2));
        assert_green(&desk, kind, |run| multiply(run, "residual", 0.5));
    }
    assert_green(&desk, "solved", |run| multiply(run, "iterations", 0.5));
    assert_green(&desk, "limited", |run| multiply(run, "residual", 1.05));
    assert_green(&desk, "diverged", |run| {
        run["status"] = "iteration-limit".into()
    });
    desk.write(
        "renamed.json",
        desk.text("diverged.json")
            .replace("diverged", "iteration-limit"),
    );
    assert_eq!(
        desk.run("check diverged.json renamed.json --json").json()["runs"][0]["verdict"],
        "unchanged"
    );
    desk.succeed("compare sphere-stack -s pgs --max-iter 1000 --out longer");
    desk.succeed("check limited.json longer/results.json");
}

#[test]
fn a_solve_that_now_ends_at_a_time_limit_is_red() {
    let desk = Desk::new();
    desk.succeed("compare sphere-stack -s pgs --tol 1e-5 --out old");
    let reply = desk.run("check old/results.json --time-limit 1e-4");
    assert!(
        reply.status == 1 && reply.out.contains("lost solve"),
        "{}",
        reply.out
    );
}

/// A desk with the results `quick` and `slow` of one solver on one row, whose errors fall by 0.5
/// and 0.9 a sweep.
fn desk_with_quick_and_slow(limits: &str) -> Desk {
    let desk = Desk::new();
    desk.write(
        "p.json",
        r#"{"blocks": ["bilateral"], "N": [[1]], "r": [1]}"#,
    );
    for (omega, folder) in [(0.5, "quick"), (0.1, "slow")] {
        desk.succeed(&format!(
            "compare p.json -s pgs:omega={omega},label=a {limits} --out {folder}"
        ));
    }
    desk
}

#[track_caller]
fn assert_undecided_without_history(desk: &Desk, baseline: &str, folder: &str) {
    let mut results = desk.json(&format!("{folder}/results.json"));
    results["runs"][0]["history"] = json!([]);
    desk.write("bare.json", results.to_string());
    let reply = desk.run(&format!("check {baseline} bare.json"));
    assert!(
        reply.status == 1 && reply.out.contains("1 undecided"),
        "{}",
        reply.out
    );
}

#[test]
fn a_run_that_reaches_rounding_later_is_red() {
    for (limits, status) in [
        ("--tol 0 --max-iter 1000", "iteration-limit"),
        ("--tol 1e-17", "stalled"),
    ] {
        let desk = desk_with_quick_and_slow(limits);
        for folder in ["quick", "slow"] {
            assert_eq!(
                desk.json(&format!("{folder}/results.json"))["runs"][0]["status"],
                status
            );
        }
        let reply = desk.run("check quick slow");
        assert!(
            reply.status == 1 && reply.out.contains("more iterations"),
            "{}",
            reply.out
        );
        desk.succeed("check slow quick");
        desk.succeed("check slow");
        assert_undecided_without_history(&desk, "quick", "slow");
    }
}

#[test]
fn fixed_work_that_ends_sooner_at_rounding_is_green() {
    let desk = desk_with_quick_and_slow("--tol 0 --max-iter 1000");
    let mut results = desk.json("quick/results.json");
    results["runs"][0]["status"] = "inaccurate".into();
    results["runs"][0]["iterations"] = 900.into();
    desk.write("sooner.json", results.to_string());
    desk.succeed("check quick sooner.json");
}

#[test]
fn a_higher_limit_does_not_make_a_slower_solver_an_improvement() {
    let desk = desk_with_quick_and_slow("--max-iter 1000");
    desk.succeed("compare p.json -s pgs:omega=0.5,label=a --max-iter 15 --out quick-cut");
    desk.succeed("compare p.json -s pgs:omega=0.1,label=a --max-iter 100 --out slow-cut");
    for folder in ["quick", "slow"] {
        assert!(
            desk.succeed(&format!("check slow-cut {folder}"))
                .out
                .contains("1 improved"),
            "{folder}"
        );
    }
    let reply = desk.run("check quick-cut slow");
    assert!(
        reply.status == 1 && reply.out.contains("worse residual"),
        "{}",
        reply.out
    );
    assert!(
        desk.text("conebench-check/index.html")
            .contains("regressed: new solve and worse residual")
    );
    assert_undecided_without_history(&desk, "quick-cut", "slow");
}

#[test]
fn one_odd_repeat_does_not_switch_off_the_comparison_of_the_others() {
    let desk = desk_with_baselines();
    for (odd_status, key, expected) in [
        ("time-limit", "iterations", "more iterations"),
        ("crashed", "seconds", "slower"),
    ] {
        let mut results = desk.json("solved.json");
        results["runs"][0]["status"] = odd_status.into();
        desk.write("odd.json", results.to_string());
        assert_green(&desk, "odd", |_| {});
        assert_red(&desk, "odd", expected, |run| {
            if run["repeat"] != 0 {
                multiply(run, key, 20.0);
            }
        });
    }
}

/// Runs a command with the solver `mine`, which writes this answer to the problem `p.json`.
#[cfg(unix)]
fn with_answer(desk: &Desk, line: &str, answer: &str) -> crate::support::Reply {
    desk.write(
        "p.json",
        r#"{"blocks": ["bilateral"], "N": [[1]], "r": [1]}"#,
    );
    desk.write("answer.json", answer);
    desk.run_words(
        &line
            .split(' ')
            .chain(["--external", "mine=cp answer.json {solution}"])
            .collect::<Vec<_>>(),
    )
}

#[test]
#[cfg(unix)]
fn a_rerun_far_beyond_the_baselines_time_limit_is_held_to_it() {
    let desk = Desk::new();
    let taking =
        |seconds: f64| json!({"impulses": [-1], "iterations": 7, "seconds": seconds}).to_string();
    with_answer(
        &desk,
        "compare p.json -s mine --time-limit 1 --out old",
        &taking(0.5),
    );
    assert_eq!(with_answer(&desk, "check old", &taking(1.5)).status, 0);
    let reply = with_answer(&desk, "check old", &taking(2.5));
    assert!(
        reply.status == 1 && reply.out.contains("lost solve") && reply.out.contains("time-limit"),
        "{}",
        reply.out
    );
}

#[test]
#[cfg(unix)]
fn a_missing_count_of_iterations_is_never_taken_for_one() {
    let desk = Desk::new();
    with_answer(
        &desk,
        "compare p.json -s mine --out counted",
        r#"{"impulses": [-1], "iterations": 28}"#,
    );
    let reply = with_answer(&desk, "check counted", r#"{"impulses": [-1]}"#);
    assert!(
        reply.out.contains("1 undecided") && reply.out.contains("no count"),
        "{}",
        reply.out
    );

    let cut_at = |impulse: f64| {
        json!({"impulses": [impulse], "seconds": 0.9, "status": "time-limit"}).to_string()
    };
    with_answer(
        &desk,
        "compare p.json -s mine --time-limit 1 --out cut",
        &cut_at(-0.9),
    );
    assert!(
        with_answer(&desk, "check cut", &cut_at(-0.9))
            .out
            .contains("1 unchanged")
    );
    assert!(
        with_answer(&desk, "check cut", &cut_at(-0.8))
            .out
            .contains("1 undecided")
    );
}

#[test]
fn an_external_solver_that_a_baseline_or_a_suite_lacks_only_warns() {
    let desk = Desk::new();
    desk.succeed("compare forklift -s lemke --out old");
    desk.write("s.toml", "problems = ['forklift']\nsolvers = ['lemke']");
    for line in [
        "check old --external mine=cp{solution}",
        "check old --suite s.toml",
        "run s.toml --external mine=cp{solution}",
    ] {
        assert!(desk.succeed(line).err.contains("no effect"), "{line}");
    }
}

#[test]
fn a_check_that_ends_in_an_error_leaves_no_earlier_verdict() {
    let desk = Desk::new();
    desk.succeed("convert forklift p.json");
    desk.succeed("compare p.json -s lemke --out old");
    desk.succeed("check old --junit j.xml");
    std::fs::remove_file(desk.path("p.json")).unwrap();
    desk.refuse("check old --junit j.xml", "p.json");
    assert_eq!(desk.text("j.xml"), "");
}

#[test]
fn a_regression_cannot_hide_behind_a_copy_of_its_problem() {
    let desk = Desk::new();
    desk.succeed("convert forklift a.json");
    desk.succeed("convert forklift b.json");
    desk.succeed("compare a.json b.json -s lemke --out old");
    for index in 0..2 {
        let mut results = desk.json("old/results.json");
        results["runs"][index]["status"] = "crashed".into();
        desk.write("new.json", results.to_string());
        assert!(
            desk.run("check old/results.json new.json")
                .out
                .contains("1 regressed, 1 unchanged")
        );
    }
}

#[test]
fn one_failed_repeat_in_the_baseline_does_not_excuse_more() {
    let desk = Desk::new();
    desk.succeed("compare forklift -s lemke --repeats 4 --out all");
    for crashes in [1, 3] {
        let mut results = desk.json("all/results.json");
        for index in 0..crashes {
            results["runs"][index]["status"] = "crashed".into();
        }
        desk.write(&format!("{crashes}.json"), results.to_string());
    }
    desk.succeed("check 1.json 1.json");
    desk.succeed("check 3.json 1.json");
    let reply = desk.run("check 1.json 3.json");
    assert!(
        reply.status == 1 && reply.out.contains("3 of 4 unsolved"),
        "{}",
        reply.out
    );
}

#[test]
fn an_updated_baseline_keeps_the_limits_that_it_was_made_with() {
    let desk = Desk::new();
    desk.succeed("compare sphere-stack -s pgj --tol 0 --max-iter 1e9 --time-limit 0.1 --out old");
    let before = desk.json("old/results.json")["runs"][0].clone();
    desk.succeed("check old --update");
    for key in [
        "status",
        "iterations",
        "residual",
        "max_iterations",
        "time_limit",
    ] {
        assert_eq!(
            desk.json("old/results.json")["runs"][0][key],
            before[key],
            "{key}"
        );
    }
    // A limit that the run kept is what later reruns are held to.
    desk.succeed("compare forklift -s lemke --time-limit 50 --out kept");
    desk.succeed("check kept --update");
    assert_eq!(
        desk.json("kept/results.json")["runs"][0]["time_limit"],
        50.0
    );
}

/// The results with only what version 1 of the measures stored, under the name that the measure had
/// then.
fn as_version_1(desk: &Desk, folder: &str, name: &str) {
    let mut results = desk.json(&format!("{folder}/results.json"));
    for run in results["runs"].as_array_mut().unwrap() {
        run["measure"] = name.into();
        let added = [
            "measure_version",
            "natural",
            "cross_check",
            "equals_version_1",
        ];
        run.as_object_mut()
            .unwrap()
            .retain(|key, _| !added.contains(&key.as_str()));
    }
    desk.write(&format!("{folder}/results.json"), results.to_string());
}

#[test]
fn an_old_baseline_is_compared_under_the_definition_that_judged_it() {
    let desk = Desk::new();
    // The natural residual accepts this after far fewer sweeps than the cross-check does.
    desk.write(
        "p.json",
        r#"{"N": [[1,0,0],[0,1,0],[0,0,1]], "r": [-1e-4,10,0], "mu": 0.5}"#,
    );
    let race = "compare p.json -s pgs:law=coulomb,omega=0.1";
    desk.succeed(&format!("{race} --measure natural --out old"));
    desk.succeed(&format!("{race} --out new"));
    let iterations = |folder: &str| {
        desk.json(&format!("{folder}/results.json"))["runs"][0]["iterations"]
            .as_f64()
            .unwrap()
    };
    assert!(iterations("new") > 1.3 * iterations("old"));
    as_version_1(&desk, "old", "scaled");
    for line in [
        "check old/results.json",
        "check old/results.json new/results.json",
    ] {
        assert!(desk.succeed(line).out.contains("1 unchanged"), "{line}");
    }

    let race = "compare p.json sphere-stack -s pgs --max-iter 50";
    desk.succeed(&format!("{race} --measure siconos-local --out old"));
    desk.succeed(&format!("{race} --measure siconos --out new"));
    as_version_1(&desk, "old", "siconos");
    assert!(
        desk.succeed("check old/results.json")
            .out
            .contains("2 unchanged")
    );
    // The two definitions are one on the local problem, and differ on the global one.
    assert!(
        desk.run("check old/results.json new/results.json")
            .out
            .contains("1 undecided, 1 unchanged")
    );
}

#[test]
#[cfg(unix)]
fn a_programs_status_does_not_depend_on_how_long_it_takes_to_start() {
    let desk = Desk::new();
    desk.write(
        "p.json",
        r#"{"blocks": ["bilateral"], "N": [[1]], "r": [1]}"#,
    );
    desk.write(
        "solver.sh",
        r#"sleep $2; echo '{"impulses": [-0.9], "iterations": 7, "seconds": 0.001}' > $1"#,
    );
    let run = |delay: &str, words: &[&str]| {
        desk.run_words(
            &[
                words,
                &[
                    "--external",
                    &format!("mine=sh solver.sh {{solution}} {delay}"),
                ],
            ]
            .concat(),
        )
    };
    for (delay, folder) in [("0", "quick"), ("1.5", "slow")] {
        run(
            delay,
            &[
                "compare",
                "p.json",
                "-s",
                "mine",
                "--time-limit",
                "0.02",
                "--out",
                folder,
            ],
        );
        assert_eq!(
            desk.json(&format!("{folder}/results.json"))["runs"][0]["status"],
            "inaccurate"
        );
    }
    assert!(
        run("1.5", &["check", "quick/results.json"])
            .out
            .contains("Passed: of 1 run, 1 unchanged")
    );
    assert!(
        run("0", &["check", "slow/results.json"])
            .out
            .contains("Passed: of 1 run, 1 unchanged")
    );
}

#[test]
#[ignore = "needs NumPy, SciPy and h5py"]
fn twenty_unchanged_reruns_with_a_python_solver_are_green() {
    let desk = Desk::new();
    let script = project_file("examples/numpy_solver.py");
    let external = format!(
        "mine=python3 '{}' {{problem}} {{request}} {{solution}}",
        script.display()
    );
    desk.write(
        "p.json",
        r#"{"N": [[1,0,0],[0,1,0],[0,0,1]], "r": [-1,2,0], "mu": 0.5}"#,
    );
    // The time limit is shorter than Python's start. It cuts the program and the sweeps on the
    // pile.
    let race = "compare p.json sphere-stack -s mine -s pgs -s pgj:omega=1 -s nsgs -s ipm \
                --time-limit 0.1 --out old";
    let words: Vec<&str> = race.split(' ').chain(["--external", &external]).collect();
    assert_eq!(desk.run_words(&words).status, 0);
    assert_eq!(desk.json("old/results.json")["runs"][0]["status"], "solved");
    for _ in 0..20 {
        let reply = desk.run_words(&["check", "old/results.json", "--external", &external]);
        assert!(
            reply.status == 0 && reply.out.contains("10 unchanged"),
            "{}{}",
            reply.out,
            reply.err
        );
    }
}
