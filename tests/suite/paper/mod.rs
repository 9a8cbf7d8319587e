//! A paper's experiments: work counts, sequences, studies, profiles, print, and `explain`.

mod explain;
mod print;
mod sequences;
mod stored;
mod studies;
mod work;

use serde_json::Value;

/// One whole number from each run, by its JSON pointer.
fn counts(runs: &[Value], pointer: &str) -> Vec<u64> {
    let count = |run: &Value| run.pointer(pointer).unwrap().as_u64().unwrap();
    runs.iter().map(count).collect()
}
