//! Impulses that come as a table, with a block in each row or in each column.

use serde_json::{Value, json};

use crate::support::{AssertText, TestDir};

/// The identity matrix, as a JSON problem holds it.
fn identity(rows: usize) -> Value {
    let entries: Vec<_> = (0..rows).map(|row| (row, row, 1)).collect();
    json!({"rows": rows, "columns": rows, "entries": entries})
}

/// The table as JSON and as plain text.
fn as_texts(table: &[Vec<f64>]) -> [String; 2] {
    let mut plain = String::new();
    for row in table {
        let words: Vec<String> = row.iter().map(f64::to_string).collect();
        plain.push_str(&words.join(" "));
        plain.push('\n');
    }
    [json!({"impulses": table}).to_string(), plain]
}

#[test]
fn a_table_of_impulses_is_read_by_its_contacts_whichever_way_it_lies() {
    let dir = TestDir::new();
    for (dimension, contacts) in [(3, 2), (3, 4), (3, 5), (2, 3), (2, 6)] {
        // With N = I and no friction limit, γ = −r solves the problem in no other order.
        let mut by_contact = vec![Vec::new(); contacts];
        let mut by_row = vec![Vec::new(); dimension];
        for (contact, of_contact) in by_contact.iter_mut().enumerate() {
            for (row, of_row) in by_row.iter_mut().enumerate() {
                let impulse = (100 / (1 + row) + contact) as f64;
                of_contact.push(impulse);
                of_row.push(impulse);
            }
        }
        let free_velocities: Vec<f64> = by_contact.concat().iter().map(|value| -value).collect();
        let delassus = identity(free_velocities.len());
        let problem = json!({"N": delassus, "r": free_velocities, "mu": 9, "dimension": dimension});
        dir.write("p.json", problem.to_string());
        for text in [as_texts(&by_contact), as_texts(&by_row)].concat() {
            dir.write("answer", &text);
            dir.run_ok("verify p.json answer");
            let run = dir.run_ok("solve p.json --guess answer --json").json();
            assert_eq!(run["iterations"], 0, "{text}");
        }
    }
    // The last problem has 12 rows, in contacts of two.
    dir.write("answer", "1 2 3\n4 5 6\n7 8 9\n10 11 12");
    dir.assert_refused("verify p.json answer", "neither the rows nor the columns");
}

#[test]
fn a_square_table_of_impulses_is_named_ambiguous() {
    let dir = TestDir::new();
    let problem = json!({"N": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]],
        "r": [-9, 1, -8, 2], "mu": 1, "dimension": 2});
    dir.write("p.json", problem.to_string());
    dir.write("answer", "9 -1\n8 -2");
    let warnings = dir.run_ok("verify p.json answer").stderr;
    warnings.assert_contains("could be a row or a column");
}

#[test]
fn a_table_of_impulses_with_joints_is_read_by_its_blocks_or_named_ambiguous() {
    let dir = TestDir::new();
    let blocks = [["contact"; 5].as_slice(), &["bilateral"; 3]].concat();
    let free_velocities: Vec<i32> = (1..=18).map(|row| -row).collect();
    let ball_joint = json!({"N": identity(18), "r": free_velocities, "mu": 9, "blocks": blocks});
    dir.write("p.json", ball_joint.to_string());
    dir.write("answer", "1 4 7 10 13 16\n2 5 8 11 14 17\n3 6 9 12 15 18");
    dir.run_ok("verify p.json answer")
        .stderr
        .assert_contains("in each column");

    let blocks = ["unilateral"; 6];
    let plain = json!({"N": identity(6), "r": free_velocities[..6], "blocks": blocks});
    dir.write("p.json", plain.to_string());
    dir.write("answer", "1 2 3\n4 5 6");
    dir.run_ok("verify p.json answer")
        .stderr
        .assert_contains("could run either way");
}

#[test]
fn one_impulse_may_be_a_bare_number() {
    let dir = TestDir::new();
    dir.write(
        "p.json",
        r#"{"blocks": ["bilateral"], "N": [[2]], "r": [1]}"#,
    );
    dir.write("answer.json", r#"{"impulses": -0.5}"#);
    dir.run_ok("verify p.json answer.json");
}
