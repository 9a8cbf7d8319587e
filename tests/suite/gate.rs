//! `check` and `plot`.

use serde_json::Value;

use crate::support::Desk;

const RACE: &str =
    "compare forklift sphere-stack --tol 1e-3 --max-iter 20000 -s apgd -s pgs:label=mine";

#[track_caller]
fn assert_regressed(desk: &Desk, results: &str, reason: &str) {
    let reply = desk.run(&format!(
        "check old/results.json {results} --junit j.xml --markdown m.md"
    ));
    assert!(
        reply.status == 1 && reply.out.contains(reason),
        "{}{}",
        reply.out,
        reply.err
    );
    assert!(
        desk.text("j.xml")
            .contains(&format!("<failure message=\"{reason}"))
            && desk.text("m.md").contains(reason)
    );
}

fn edited(desk: &Desk, edit: impl FnOnce(&mut Vec<Value>)) -> &'static str {
    let mut results = desk.json("old/results.json");
    edit(results["runs"].as_array_mut().unwrap());
    desk.write("edited.json", results.to_string());
    "edited.json"
}

#[test]
fn an_unchanged_solver_passes_twenty_times_on_any_threads() {
    let desk = Desk::new();
    desk.succeed(
        "compare forklift --max-iter 500 -s pgs:order=random -s pgj -s nsgs -s lemke -s auto \
         -s socp --out old",
    );
    for round in 0..20 {
        assert!(
            desk.succeed(&format!(
                "check old/results.json --threads {}",
                1 + round % 3
            ))
            .out
            .contains("6 unchanged")
        );
    }
}

#[test]
fn each_planted_change_fails_for_its_own_reason() {
    let desk = Desk::new();
    desk.succeed(&format!("{RACE} --out old"));
    desk.succeed(&format!("{RACE},omega=0.7 --out slower"));
    assert_regressed(&desk, "slower/results.json", "more iterations");
    assert!(desk.text("conebench-check/index.html").contains("<svg"));
    assert!(
        desk.succeed("check slower/results.json old/results.json")
            .out
            .contains("fewer iterations")
    );
    desk.succeed("check old/results.json slower/results.json --iteration-growth 1");
    assert_regressed(&desk, edited(&desk, |runs| _ = runs.pop()), "missing run");
    assert_regressed(
        &desk,
        edited(&desk, |runs| runs[0]["fingerprint"][0] = 1e3.into()),
        "moved velocities",
    );
    desk.refuse(
        "check old/results.json slower/results.json --time",
        "--repeats",
    );
    desk.succeed("check old/results.json slower/results.json --update");
    desk.succeed("check old/results.json slower/results.json");
}

#[test]
fn a_worse_residual_at_equal_iterations_fails() {
    let desk = Desk::new();
    desk.succeed("compare sphere-stack --max-iter 1000 -s pgs:label=mine --out old");
    desk.succeed("compare sphere-stack --max-iter 1000 -s pgs:label=mine,omega=0.5 --out new");
    assert_regressed(&desk, "new/results.json", "worse residual");
}

#[test]
#[cfg(unix)]
fn a_wrong_projection_loses_the_solve_and_no_command_comes_from_a_baseline() {
    let desk = Desk::new();
    desk.write(
        "p.json",
        r#"{"N": [[1,0,0],[0,1,0],[0,0,1]], "r": [-1,3,4], "mu": 0.5}"#,
    );
    desk.write("round.txt", r#"{"impulses": [1, -0.3, -0.4]}"#);
    desk.write("clamped.txt", r#"{"impulses": [1, -0.5, -0.5]}"#);
    assert_eq!(
        desk.run_words(&[
            "compare",
            "p.json",
            "-s",
            "mine",
            "--external",
            "mine=cp round.txt {solution}",
            "--out",
            "old"
        ])
        .status,
        0
    );
    desk.refuse("check old/results.json", "--external");
    let reply = desk.run_words(&[
        "check",
        "old/results.json",
        "--external",
        "mine=cp clamped.txt {solution}",
    ]);
    assert!(
        reply.status == 1 && reply.out.contains("lost solve"),
        "{}",
        reply.out
    );
}

#[test]
fn time_counts_only_on_request_and_on_one_machine() {
    let desk = Desk::new();
    desk.succeed("compare forklift -s lemke --repeats 3 --out old");
    let slow = edited(&desk, |runs| {
        runs.iter_mut().for_each(|run| run["seconds"] = 1e6.into())
    });
    desk.succeed(&format!("check old/results.json {slow}"));
    assert_regressed(&desk, &format!("{slow} --time"), "slower");
    desk.write(
        "elsewhere.json",
        desk.text(slow)
            .replace("\"processor\":\"", "\"processor\":\"another "),
    );
    desk.refuse(
        "check old/results.json elsewhere.json --time",
        "different machines",
    );
}

#[test]
fn plot_merges_picks_and_sizes() {
    let desk = Desk::new();
    desk.succeed("compare forklift sphere-stack --max-iter 50 -s pgs -s pgj --out a");
    desk.succeed("compare forklift --max-iter 50 -s pgs --out b");
    desk.succeed(
        "plot a/results.json b/results.json --problem fork -s pgs* \
         --quantity increment --against iteration --ylabel change --out f.svg",
    );
    let svg = desk.text("f.svg");
    assert!(
        svg.contains("width=\"85mm\"")
            && svg.contains("pgs (b)")
            && svg.contains("change")
            && !svg.contains("pgj")
    );
    desk.succeed("plot a --out f.pdf");
    assert!(
        std::fs::read(desk.path("f.pdf"))
            .unwrap()
            .starts_with(b"%PDF")
            && desk.text("f.csv").contains("sphere-stack")
    );
    desk.refuse("plot a --yrange 0:1", "above 0");
    desk.refuse("plot a -s nsgs", "no run is labelled");
    desk.refuse(
        "plot a --profile --against iteration",
        "--against iteration has no effect",
    );
    desk.refuse("plot a --profile --quantity objective", "--quantity");
    desk.refuse(
        "plot a --against iteration --out folder",
        "--against has no effect",
    );
    desk.refuse("plot a --problem fork --problem typo", "--problem typo");
    desk.refuse("plot a --rename pg* sweeps", "--rename has no effect");
}

#[test]
fn a_profile_shows_the_share_solved_within_each_factor() {
    let desk = Desk::new();
    desk.succeed("compare forklift sphere-stack --max-iter 1 -s pgs -s pgj --out old");
    let timed = edited(&desk, |runs| {
        for (run, (status, seconds)) in runs.iter_mut().zip([
            ("solved", 1.0),
            ("solved", 4.0),
            ("stalled", 0.1),
            ("solved", 2.0),
        ]) {
            (run["status"], run["seconds"]) = (status.into(), seconds.into());
        }
    });
    desk.succeed(&format!("plot {timed} --profile --out p.svg"));
    let steps: Vec<String> = desk
        .text("p.csv")
        .lines()
        .skip(1)
        .map(|line| {
            line.replace("\"time, relative to the fastest solver\",", "")
                .replace("share of problems solved,", "")
        })
        .collect();
    let expected = [
        "pgs,1.0,0.5",
        "pgs,6.0,0.5",
        "pgj,1.0,0.5",
        "pgj,4.0,0.5",
        "pgj,4.0,1.0",
        "pgj,6.0,1.0",
    ];
    assert_eq!(
        steps,
        expected.map(|step| format!("\"relaxed cone, 1e-8 scaled\",{step}"))
    );
}

#[test]
fn runs_that_time_cut_short_pass_when_they_are_rerun() {
    let desk = Desk::new();
    desk.succeed("compare sphere-stack --time-limit 0.02 --out old");
    desk.succeed("check old/results.json");
}

#[test]
fn an_overview_keeps_tolerances_apart_and_counts_only_shared_problems() {
    let desk = Desk::new();
    desk.succeed("compare forklift sphere-stack brazil-nut -s pgs --max-iter 9 --out a");
    desk.succeed("compare forklift sphere-stack -s pgj --max-iter 9 --out b");
    desk.succeed("compare forklift sphere-stack -s apgd --max-iter 9 --tol 0.1 --out c");
    desk.succeed("plot a b c --out all");
    let page = desk.text("all/index.md");
    assert!(
        page.contains("| pgs | 0 of 2 |")
            && page.contains("ran there: 1 problem")
            && page.contains("relaxed cone, 1e-1 scaled"),
        "{page}"
    );
}
