//! `explain`, and the failure that `shrink` keeps.

use serde_json::{Value, json};

use crate::support::{AssertText, TestDir};

/// Writes a problem of separate contacts with μ = ½, whose blocks of N are these.
fn write_separate(dir: &TestDir, blocks: &[[[f64; 3]; 3]], free_velocities: &[f64]) {
    let mut delassus = vec![vec![0.0; 3 * blocks.len()]; 3 * blocks.len()];
    for (index, block) in blocks.iter().enumerate() {
        for (row, entries) in block.iter().enumerate() {
            delassus[3 * index + row][3 * index..3 * index + 3].copy_from_slice(entries);
        }
    }
    dir.write(
        "p.json",
        json!({"N": delassus, "r": free_velocities, "mu": 0.5}).to_string(),
    );
}

const IDENTITY: [[f64; 3]; 3] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];

#[test]
fn the_contact_whose_impulse_is_spoiled_comes_first_with_all_of_the_error() {
    let dir = TestDir::new();
    write_separate(
        &dir,
        &[IDENTITY; 3],
        &[1.0, 0.0, 0.0, -1.0, 0.2, 0.0, -1.0, 2.0, 0.0],
    );
    let right = [0.0, 0.0, 0.0, 1.0, -0.2, 0.0, 1.0, -0.5, 0.0];
    let states = ["open", "sticking", "sliding"];
    for row in 0..right.len() {
        let mut spoiled = right;
        spoiled[row] += 1e-3;
        dir.write("x.json", json!({"impulses": spoiled}).to_string());
        let found = dir.run_ok("explain p.json x.json --json").json();
        let blocks = found["blocks"].as_array().unwrap();
        assert_eq!(blocks.len(), 3);
        assert_eq!(blocks[0]["block"], row / 3);
        assert_eq!(blocks[0]["state"], states[row / 3]);
        assert!(blocks[0]["share"].as_f64().unwrap() > 1.0 - 1e-12);
        let distance = blocks[0]["reference"]["velocity_difference"]
            .as_f64()
            .unwrap();
        assert!((distance - 1e-3).abs() < 1e-7);
        assert_eq!(
            found["residual"],
            dir.run_failing("verify p.json x.json --json").json()["residual"]
        );
    }
    dir.write("x.json", json!({"impulses": right}).to_string());
    dir.run_ok("explain p.json x.json")
        .stdout
        .assert_contains("so it is solved");
}

#[test]
fn the_blocks_errors_add_up_to_the_judges_for_every_kind_of_block() {
    let dir = TestDir::new();
    for dataset in [
        "forklift",
        "robot-arm",
        "rolling-pile",
        "brushed-floor",
        "soft-tower",
    ] {
        let run = dir
            .run(&format!(
                "solve {dataset} -s pgs --max-iter 1 --save x.json --json"
            ))
            .json();
        let found = dir
            .run_ok(&format!("explain {dataset} x.json --json"))
            .json();
        let sum = |of: fn(&Value) -> f64| {
            found["blocks"]
                .as_array()
                .unwrap()
                .iter()
                .map(of)
                .sum::<f64>()
        };
        let error = sum(|block| block["error"].as_f64().unwrap().powi(2)).sqrt();
        let judged = run["natural"].as_f64().unwrap() * run["load_norm"].as_f64().unwrap();
        assert!((error / judged - 1.0).abs() < 1e-9, "{dataset}");
        assert!((sum(|block| block["share"].as_f64().unwrap()) - 1.0).abs() < 1e-9);
        assert_eq!(found["watched_solver"], "pgs");
    }
}

#[test]
fn a_contact_that_a_solver_opens_and_closes_in_turn_is_listed() {
    let dir = TestDir::new();
    // With m = 3, a step overshoots the second contact to u_n = 4/3, and the next opens it.
    let stiff = [[7.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    write_separate(&dir, &[IDENTITY, stiff], &[1.0, 0.0, 0.0, -1.0, 0.0, 0.0]);
    let found = dir
        .run_ok("explain p.json -s pgj:omega=1 --max-iter 9 --watch 20 --json")
        .json();
    assert_eq!(found["switching"].as_array().unwrap().len(), 1);
    assert_eq!(found["switching"][0]["block"], 1);
    assert_eq!(found["switching"][0]["switches"], 19);
}

#[test]
fn the_page_has_a_picture_only_where_there_is_geometry() {
    let dir = TestDir::new();
    dir.run_ok("explain tower -s pgs --max-iter 5 --out why");
    dir.read_text("why/contacts.csv")
        .assert_contains("the worst");
    write_separate(&dir, &[IDENTITY], &[-1.0, 0.0, 0.0]);
    dir.run_ok("explain p.json -s pgs --max-iter 0 --out why");
    dir.read_text("why/index.html")
        .assert_contains("There is no picture");
    assert!(!dir.path("why/contacts.svg").exists());
}

#[test]
fn shrink_keeps_the_contact_that_cycles_and_not_one_that_is_only_slow() {
    let dir = TestDir::new();
    let cycling = [[7.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    let slow = [[0.01, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    for place in 0..4 {
        let mut blocks = [slow; 4];
        blocks[place] = cycling;
        let mut free_velocities = [[-1e-3, 0.0, 0.0]; 4];
        free_velocities[place][0] = -1.0;
        write_separate(&dir, &blocks, free_velocities.as_flattened());
        let shrunk = dir
            .run_ok("shrink p.json -s pgj:omega=1 --max-iter 10 --out small.json --json")
            .json();
        assert_eq!(shrunk["run"]["status"], "iteration-limit");
        assert_eq!(shrunk["blocks"], json!([place]));
    }
}
