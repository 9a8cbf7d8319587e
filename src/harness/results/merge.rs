//! Joins several results into one.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::file::{FILE_NAME, Results};
use crate::common::{Result, ensure, invalid};
use crate::harness::sequence::Warm;

/// Results, and what tells them from the others.
struct NamedResults {
    name: String,
    results: Results,
}

impl Results {
    /// Joins files and results in memory. If two have one solver on one problem, every label gets
    /// the name of its results, or how they started their sequence.
    pub(crate) fn merge(paths: &[PathBuf], in_memory: &[(String, Self)]) -> Result<Self> {
        let mut parts = Vec::new();
        for path in paths {
            let name = short_name(path);
            parts.push(NamedResults {
                name,
                results: Self::read(path)?,
            });
        }
        for (name, results) in in_memory.iter().cloned() {
            parts.push(NamedResults { name, results });
        }
        check_same_sequences(&parts)?;
        if share_a_run(&parts) {
            let names = names_of(&parts);
            for (part, name) in parts.iter_mut().zip(names) {
                for record in &mut part.results.runs {
                    record.run.label += &format!(" ({name})");
                }
            }
        }
        let mut parts = parts.into_iter().map(|part| part.results);
        let mut joined = parts
            .next()
            .ok_or_else(|| invalid!("name a results file"))?;
        joined.mark_machine();
        for part in parts {
            joined.join(part);
        }
        Ok(joined)
    }

    /// Has each run say which machine timed it.
    pub(super) fn mark_machine(&mut self) {
        let machine = self.provenance.machine();
        for record in &mut self.runs {
            record.machine.get_or_insert_with(|| machine.clone());
        }
    }

    fn join(&mut self, mut other: Self) {
        other.mark_machine();
        self.provenance.include(&other.provenance);
        self.skipped.extend(other.skipped);
        for record in other.runs {
            self.add(record);
        }
    }
}

/// Reports know a sequence by its name. Two recordings under one would pass for the same motion.
fn check_same_sequences(parts: &[NamedResults]) -> Result<()> {
    let mut hashes = HashMap::new();
    for record in parts.iter().flat_map(|part| &part.results.runs) {
        if let (Some(sequence), Some(step)) = (&record.sequence, record.step) {
            let hash = &record.problem_hash;
            ensure!(
                *hashes.entry((sequence, step)).or_insert(hash) == hash,
                "these results are on different recordings named {sequence}, as step {step} \
                 shows; run the solvers on one of them"
            );
        }
    }
    Ok(())
}

/// Whether two of the results have a run of one label on one problem.
fn share_a_run(parts: &[NamedResults]) -> bool {
    let mut first_part_with_run = HashMap::new();
    for (index, part) in parts.iter().enumerate() {
        for record in &part.results.runs {
            let run = (&record.problem_hash, &record.run.label);
            if *first_part_with_run.entry(run).or_insert(index) != index {
                return true;
            }
        }
    }
    false
}

/// The parts' starts if those tell them apart, and else their own names, numbered if need be.
fn names_of(parts: &[NamedResults]) -> Vec<String> {
    let mut starts = Vec::new();
    for part in parts {
        let own: HashSet<Option<Warm>> = part
            .results
            .runs
            .iter()
            .map(|record| record.start)
            .collect();
        if let [Some(start)] = Vec::from_iter(own)[..] {
            starts.push(start_in_words(start).to_owned());
        }
    }
    if starts.len() == parts.len() && all_differ(&starts) {
        return starts;
    }
    let mut names: Vec<String> = parts.iter().map(|part| part.name.clone()).collect();
    if !all_differ(&names) {
        for (name, number) in names.iter_mut().zip(1..) {
            *name += &format!(" {number}");
        }
    }
    names
}

fn all_differ(names: &[String]) -> bool {
    HashSet::<&String>::from_iter(names).len() == names.len()
}

fn start_in_words(start: Warm) -> &'static str {
    match start {
        Warm::Own => "warm",
        Warm::Recorded => "recorded start",
        Warm::None => "cold",
    }
}

/// What tells a results file from others: its report's folder, or else its own name.
fn short_name(path: &Path) -> String {
    let folder_name = path.parent().and_then(Path::file_name);
    let name = match folder_name {
        Some(folder_name) if path.ends_with(FILE_NAME) => folder_name,
        _ => path.file_stem().unwrap_or_default(),
    };
    name.display().to_string()
}
