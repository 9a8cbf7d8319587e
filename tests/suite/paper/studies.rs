//! Grids of parameters, the families with known answers, and fitted exponents.

use conebench::commands::plot::{Plot, PlotFiles};
use conebench::{Bench, Cost, FrictionModel, Input, Judge, Measure, ProblemFile};
use serde_json::json;

use super::counts;
use crate::support::{AssertText, TestDir};

/// The impulse that holds 1 kg for a step.
const WEIGHT: f64 = 0.0981;

fn read(name: &str) -> ProblemFile {
    Input::from(name).read(&Bench::default()).unwrap()
}

#[test]
fn each_familys_answer_passes_the_judge_under_both_laws() {
    for name in [
        "tower;bodies=1",
        "tower;bodies=30;mass_ratio=1e4;mu=0",
        "chain;bodies=7;mass_ratio=0.01",
        "table;legs=3",
        "table;legs=101;mu=1;push=1",
    ] {
        let file = read(name);
        for model in [FrictionModel::COULOMB, FrictionModel::RELAXED] {
            let judge = Judge::new(&file.problem, model, Measure::Scaled);
            let residual = judge.residual(&file.solution.as_ref().unwrap().impulses);
            assert!(residual < 1e-9, "{name}: {residual}");
        }
    }
}

#[test]
fn a_solver_finds_the_weights_that_statics_gives() {
    let dir = TestDir::new();
    let impulses = |problem: &str| -> Vec<f64> {
        dir.run_ok(&format!(
            "solve '{problem}' -s newton --tol 1e-11 --save x.json"
        ));
        serde_json::from_value(dir.read_json("x.json")["impulses"].clone()).unwrap()
    };
    for family in ["tower", "chain"] {
        let found = impulses(&format!("{family};bodies=3;mass_ratio=10"));
        let masses = [12.0, 0.0, 0.0, 11.0, 0.0, 0.0, 10.0, 0.0, 0.0];
        for (impulse, mass) in found.iter().zip(masses) {
            assert!(
                (impulse - WEIGHT * mass).abs() < 1e-9,
                "{family}: {found:?}"
            );
        }
    }
    let found = impulses("table;legs=9;mu=0.4;push=0.5");
    let total = |row: usize| found.iter().skip(row).step_by(3).sum::<f64>();
    assert!((total(0) - WEIGHT).abs() < 1e-9 && (total(1) + 0.2 * WEIGHT).abs() < 1e-9);
}

#[test]
fn a_suites_runs_hold_the_grid_values_of_their_problem_and_their_solver() {
    let dir = TestDir::new();
    dir.write(
        "a.json",
        r#"{"N": [[1,0,0],[0,1,0],[0,0,1]], "r": [-1,2,0], "mu": 0.9}"#,
    );
    dir.write(
        "suite.toml",
        r#"problems = [
           { scene = "incline", set = { steps = 2 }, grid = { bodies = [1, 2] }, solver = "nsgs" },
           { path = "a.json", grid = { mu = [0.1, 0.5] } },
           ]
           solvers = [{ spec = "pgs:law=coulomb", grid = { omega = [0.5, 1] } }]"#,
    );
    dir.run_ok("run suite.toml --out c");
    let runs = dir.runs("c");
    assert_eq!(runs[0]["parameters"], json!({"bodies": 1, "omega": 0.5}));
    assert_eq!(runs[7]["parameters"], json!({"mu": 0.5, "omega": 1}));
    assert_eq!(counts(&runs[..4], "/contacts"), [4, 4, 8, 8]);
    // It slides with γ = (1, −μ, 0), so f = ½(1 + μ²) − 1 − 2μ.
    for (run, mu) in [(&runs[5], 0.1), (&runs[7], 0.5)] {
        let objective = 0.5 * (1.0 + mu * mu) - 1.0 - 2.0 * mu;
        assert!((run["objective"].as_f64().unwrap() - objective).abs() < 1e-7);
    }
    dir.read_text("c/runs.csv").assert_contains("parameters.mu");
    dir.run_ok("check c/results.json");

    dir.run_ok("plot c --against omega --problem mu=0.5 --cost iterations --out f.svg");
    let data = dir.read_text("f.csv");
    data.assert_contains(&format!(
        ",pgs:law=coulomb,omega,1.0,iterations,{}.0",
        runs[7]["iterations"]
    ));
    assert_eq!(data.lines().count(), 3);
    dir.assert_refused("plot c --against bodys", "bodies");
}

#[test]
fn a_scenes_file_is_a_problem_and_any_solver_steps_it() {
    let dir = TestDir::new();
    dir.write(
        "mine.toml",
        dir.run_ok("simulate incline --print-recipe").stdout,
    );
    dir.run_ok("simulate mine.toml --steps 9 -s newton --export last.json");
    let stepped = dir.problem_hash("'mine.toml;steps=9;solver=newton'");
    assert_eq!(stepped, dir.problem_hash("last.json"));
    assert_ne!(
        stepped,
        dir.problem_hash("'mine.toml;steps=9;solver=pgj:omega=0.001'")
    );
    dir.assert_refused("solve incline", "write scene:incline");
}

#[test]
fn a_change_that_cannot_be_made_is_refused() {
    let dir = TestDir::new();
    dir.assert_refused("solve 'tower;bodys=3'", "bodies");
    dir.assert_refused("solve 'tower;bodies=2.5'", "whole number");
    dir.assert_refused("solve 'forklift;bodies=3'", "only its mu can change");
    dir.assert_refused("solve 'forklift;mu=-1'", "at least 0");
    dir.assert_refused("solve 'forklift;mu=0,5'", "give a number");
    dir.assert_refused("compare tower --grid mu=1 --grid mu=2", "twice");
}

#[test]
fn the_exponent_is_that_of_the_solved_runs_and_says_how_many_those_are() {
    let dir = TestDir::new();
    dir.run_ok("compare tower --grid bodies=1,2,4,8,16 -s pgs --repeats 2 --out a");
    dir.edit_runs("a/results.json", "cubic.json", |runs| {
        for run in runs {
            let bodies = run["parameters"]["bodies"].as_f64().unwrap();
            run["seconds"] = (1e-3 * bodies.powi(3)).into();
            if bodies == 16.0 {
                run["status"] = "time-limit".into();
                run["seconds"] = 1.0.into();
            }
        }
    });
    let mut plot = Plot::new([dir.path("cubic.json")], dir.path("f.svg"));
    plot.against_name = Some("bodies".to_owned());
    let PlotFiles::Figure { fits, remarks, .. } = plot.run(&Bench::default()).unwrap() else {
        panic!("the name ends in .svg");
    };
    assert!((fits[0].low - 3.0).abs() < 1e-9 && (fits[0].high - 3.0).abs() < 1e-9);
    assert_eq!([fits[0].fitted, fits[0].points], [4, 5]);
    remarks[0].assert_contains("not fitted");
    dir.read_text("f.csv")
        .assert_contains("16.0,solver time (s),1.0,16.0,16.0,1.0,inf");
}

#[test]
fn gauss_seidel_needs_the_square_of_a_towers_height() {
    // N is the Laplacian of a path, on which a sweep cuts the error by 1 − O(1/n²).
    let dir = TestDir::new();
    dir.run_ok("compare tower --grid bodies=8,16,32 -s pgs --tol 1e-6 --out a");
    let mut plot = Plot::new([dir.path("a")], dir.path("f.svg"));
    plot.against_name = Some("contacts".to_owned());
    plot.cost = Some(Cost::products());
    let PlotFiles::Figure { fits, .. } = plot.run(&Bench::default()).unwrap() else {
        panic!("the name ends in .svg");
    };
    assert!((fits[0].exponent - 2.0).abs() < 0.1, "{fits:?}");
}

#[test]
fn more_seeds_do_not_narrow_the_interval_of_costs_that_follow_no_power_law() {
    let dir = TestDir::new();
    let interval = |seeds: &str| {
        dir.run_ok(&format!(
            "compare 'scene:incline;steps=1' --grid bodies=1,2,4 --grid seed={seeds} -s pgs --out a"
        ));
        dir.edit_runs("a/results.json", "bent.json", |runs| {
            for run in runs {
                run["seconds"] = if run["parameters"]["bodies"] == 4 {
                    9.0
                } else {
                    1.0
                }
                .into();
            }
        });
        let printed = dir
            .run_ok("plot bent.json --against bodies --out f.svg")
            .stdout;
        printed.split(['[', ']']).nth(1).unwrap().to_owned()
    };
    assert_eq!(interval("1"), interval("1,2,3"));
}

#[test]
fn fixed_work_is_fitted_only_where_all_of_it_was_done() {
    let dir = TestDir::new();
    let chains = "compare chain --grid bodies=2,4,8 --tol 0 --max-iter 3000";
    dir.run_ok(&format!("{chains} -s pgs -s pgj:omega=3 --out a"));
    assert_eq!(dir.runs("a")[1]["status"], "diverged");
    dir.run_ok(&format!(
        "{chains} -s apgd --budget 40 --cost products --out b"
    ));
    let mut plot = Plot::new([dir.path("a"), dir.path("b")], dir.path("f.svg"));
    plot.against_name = Some("bodies".to_owned());
    let PlotFiles::Figure { fits, remarks, .. } = plot.run(&Bench::default()).unwrap() else {
        panic!("the name ends in .svg");
    };
    assert_eq!(Vec::from_iter(fits.iter().map(|fit| fit.fitted)), [3, 0, 0]);
    assert!(fits[1].exponent.is_nan());
    remarks.concat().assert_contains("not of an answer");
}
