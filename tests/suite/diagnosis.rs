//! `info`, against spectra that are known in closed form.

use std::f64::consts::PI;

use serde_json::{Value, json};

use crate::support::Desk;

fn info(problem: &Value) -> Value {
    let desk = Desk::new();
    desk.write("p.json", problem.to_string());
    desk.succeed("info p.json");
    desk.succeed("info p.json --json").json()
}

fn suits(found: &Value, solver: &str) -> bool {
    found["solvers"]
        .as_array()
        .unwrap()
        .iter()
        .find(|advice| advice["solver"] == solver)
        .unwrap()["suits"]
        == true
}

/// Chains of unilateral rows with N = tridiag(−1, 2, −1), in which every row stands twice.
fn doubled_chains(chains: usize, length: usize) -> Value {
    let rows = 2 * chains * length;
    let mut entries = Vec::new();
    for row in 0..rows {
        let first_of_chain = row - row % (2 * length);
        for column in first_of_chain..first_of_chain + 2 * length {
            match (row / 2).abs_diff(column / 2) {
                0 => entries.push(json!([row, column, 2])),
                1 => entries.push(json!([row, column, -1])),
                _ => {}
            }
        }
    }
    json!({
        "N": {"rows": rows, "columns": rows, "entries": entries},
        "r": vec![-1; rows],
        "blocks": vec!["unilateral"; rows],
    })
}

#[test]
fn conditioning_and_redundancy_match_the_closed_form() {
    for (chains, length, estimated, tolerance) in [(1, 200, false, 1e-8), (30, 50, true, 0.05)] {
        let found = info(&doubled_chains(chains, length));
        let spectrum = &found["spectrum"];
        let angle = PI / (2.0 * (length + 1) as f64);
        let error =
            |key: &str, expected: f64| (spectrum[key].as_f64().unwrap() / expected - 1.0).abs();
        assert!(
            error("condition", angle.tan().powi(-2)) < tolerance,
            "{spectrum}"
        );
        assert!(
            error("largest", 4.0 * angle.cos().powi(2)) < 1e-8,
            "{spectrum}"
        );
        // The sampling error is about √(rows/2), or 2.6% here.
        assert!(
            error("redundant_rows", (chains * length) as f64) < 2.0 * tolerance,
            "{spectrum}"
        );
        assert!(
            spectrum["estimated"] == estimated
                && spectrum["indefinite"] == false
                && found["islands"] == chains
        );
        assert!(!suits(&found, "pgs") && suits(&found, "ipm"));
    }
}

#[test]
fn a_triangular_or_indefinite_mass_and_an_unsymmetric_n_are_named() {
    let with_mass = |mass: Value| {
        info(&json!({
            "M": mass, "D": [[1, 0], [0, 1]], "k": [-1, 0], "b": [0, 0], "mu": 0.5, "dimension": 2,
        }))
    };
    let triangular = with_mass(json!([[2, 1], [0, 2]]));
    let indefinite = with_mass(json!([[1, 2], [2, 1]]));
    assert!(
        triangular["triangular_mass"] == true
            && triangular["definite_mass"] == true
            && suits(&triangular, "socp")
    );
    assert!(
        indefinite["definite_mass"] == false
            && indefinite["spectrum"]["indefinite"] == true
            && !suits(&indefinite, "socp")
    );
    let skewed = info(&json!({"N": [[2, 1], [0, 2]], "r": [-1, 0], "mu": 0.5, "dimension": 2}));
    assert!(skewed["definite_mass"].is_null() && !suits(&skewed, "apgd") && suits(&skewed, "nsgs"));
    let slightly =
        info(&json!({"N": [[1, 0], [0, -5e-4]], "r": [-1, 0], "mu": 0.5, "dimension": 2}));
    assert!(
        slightly["spectrum"]["indefinite"] == true && slightly["spectrum"]["redundant_rows"] == 0
    );
    assert!(info(&json!({"N": [], "r": [], "mu": 0.5}))["spectrum"].is_null());
}
