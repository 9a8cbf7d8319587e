//! Seeded damage to every kind of file that the program reads. None may panic, and none may be `solved` wrongly.
//! `CONEBENCH_FUZZ=100` runs a hundred times as many.

use std::path::{Path, PathBuf};

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::campaign::suite::Suite;
use super::results::Results;
use crate::common::Result;
use crate::dynamics::Simulation;
use crate::dynamics::scene::{RECIPES, Recipe};
use crate::problems::formats::market::{self, Coefficients};
use crate::problems::spectrum::Spectrum;
use crate::problems::{Block, Problem, ProblemFile, Solution};
use crate::solvers::{Registry, Settings, Status};

const WORDS: &[&str] = &[
    "0",
    "1",
    "2",
    "3",
    "5",
    "-1",
    "0.5",
    "-0",
    "1e308",
    "-1e308",
    "1e-320",
    "1e30",
    "nan",
    "inf",
    "4294967296",
    "18446744073709551615",
    "99999999999999999999",
    "1D5",
    "0,5",
    "",
    " ",
    "\n",
    "\"",
    "'",
    "[",
    "]",
    "{",
    "}",
    ",",
    "#",
    "%",
    "\\",
    "é",
    "\u{feff}",
    "null",
    "true",
    "[]",
    "{}",
    "\"1/0\"",
    "\"t\"",
    "(((",
    "[[[[[[",
];

const DAT_FILES: &[&str] = &[
    "3 1 0 3 3 3 3 2 0.25 0 0.25 1 0 0 0 1 -1 0.5 0 0.5",
    "2 2 1 4 4 2 2 2 2 4 2 4 3 2 0 1 2 0 1 0 2 0 0 1 1 3 0 0 1 -1 0.5 -2 0.1 0.3 0.6",
    "2 1 2 2 2 1 CSparse\ntriplet: 2-by-2, nzmax: 2 nnz: 2\n0 0 : 2\n1 1 : 3\n2 2 2 2 CSparse\n2-by-2, nzmax: 2 nnz: 2, 1-norm: 1\n\
     col 0 : locations 0 to 0\n0 : 1\ncol 1 : locations 1 to 1\n1 : 1\n-1 0.5 0 0 0.4",
    "2 0 2 2 2 2 2 1 1 2 -1 -3",
    "1 4 4 2 2 2 1 4 1 4 3 2 0 1 2 0 1 0 2 1 1 0 0 0 1 0 0 0 1 1 -1 0.2 0 2 4 0.5",
];

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("tests/fixtures/version-1")
            .join(name),
    )
    .unwrap()
}

fn damaged(original: &[u8], generator: &mut Pcg64Mcg) -> Vec<u8> {
    let (mut bytes, binary) = (original.to_vec(), original.contains(&0));
    for _ in 0..generator.random_range(1..=3) {
        let at = generator.random_range(0..=bytes.len());
        let end = bytes.len().min(at + generator.random_range(1..=8));
        let in_number = |byte: &&u8| byte.is_ascii_digit() || b".-".contains(byte);
        match generator.random_range(0..10) {
            0 => bytes.truncate(at),
            1 if at < end => bytes[at] = generator.random(),
            _ if binary && at < end && generator.random() => {
                bytes[at] ^= 1 << generator.random_range(0..8)
            }
            _ if binary => bytes[at..end].fill([0, 0x7f, 0xff][generator.random_range(0..3)]),
            2 => drop(bytes.drain(at..end)),
            _ => {
                let start = at
                    + bytes[at..]
                        .iter()
                        .take_while(|byte| !in_number(byte))
                        .count();
                let number = start..start + bytes[start..].iter().take_while(in_number).count();
                bytes.splice(
                    number,
                    WORDS[generator.random_range(0..WORDS.len())].bytes(),
                );
            }
        }
    }
    bytes
}

/// Shows `read` the sample and then `rounds` damaged copies, of which it must refuse some and take some.
fn fuzz(sample: &[u8], rounds: u64, read: impl Fn(&Path) -> Result<()>) {
    let folder = tempfile::tempdir().unwrap();
    let (path, factor): (PathBuf, u64) = (
        folder.path().join("input"),
        std::env::var("CONEBENCH_FUZZ").map_or(1, |text| text.parse().unwrap()),
    );
    std::fs::write(&path, sample).unwrap();
    read(&path).unwrap();
    let mut refused = 0;
    for seed in 0..rounds * factor {
        let bytes = damaged(sample, &mut Pcg64Mcg::seed_from_u64(seed));
        std::fs::write(&path, &bytes).unwrap();
        match std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| read(&path))) {
            Ok(result) => {
                refused += u64::from(result.is_err_and(|error| !error.to_string().is_empty()))
            }
            Err(_) => panic!(
                "seed {seed}: {}",
                String::from_utf8_lossy(&bytes[..bytes.len().min(3000)])
            ),
        }
    }
    assert!(
        0 < refused && refused < rounds * factor,
        "{refused} refused"
    );
}

/// Coulomb's conditions, checked one by one without the judge's projection.
fn assert_obeys_coulomb(problem: &Problem, impulses: &[f64]) {
    let mut velocities = problem.free_velocities().to_vec();
    let mut sizes: Vec<f64> = velocities.iter().map(|value| value.abs()).collect();
    for (row, column, value) in problem.delassus().triplets() {
        velocities[row] += value * impulses[column];
        sizes[row] += (value * impulses[column]).abs();
    }
    let size = sizes.into_iter().fold(f64::MIN_POSITIVE, f64::max);
    for (index, &block) in problem.blocks().iter().enumerate() {
        let (rows, mu) = (problem.block_rows(index), block.friction());
        let impulse: Vec<f64> = impulses[rows.clone()]
            .iter()
            .map(|value| value / size * problem.block_scales()[index])
            .collect();
        let velocity: Vec<f64> = velocities[rows].iter().map(|value| value / size).collect();
        let [friction, slip] = [&impulse, &velocity].map(|vector| {
            vector[1..]
                .iter()
                .fold(0.0, |length: f64, &part| length.hypot(part))
        });
        let power: f64 = impulse
            .iter()
            .zip(&velocity)
            .map(|(a, b)| a * b)
            .sum::<f64>()
            + mu * slip * impulse[0];
        let errors = match block {
            Block::Bilateral => vec![velocity[0].abs()],
            _ => vec![
                -velocity[0],
                -impulse[0],
                friction - mu * impulse[0],
                power.abs() / (1.0 + impulse[0].abs()),
            ],
        };
        assert!(
            errors
                .iter()
                .all(|&error| error <= 1e-6 * (1.0 + mu) * (1.0 + mu)),
            "block {index}: {errors:?}"
        );
    }
}

fn solve(file: ProblemFile) -> Result<()> {
    Spectrum::of(&file.problem);
    for spec in ["nsgs", "pgs:law=coulomb", "newton"] {
        let settings = Settings {
            max_iterations: 60,
            threads: 1,
            ..Settings::default()
        };
        let outcome = Registry::standard()
            .contender(spec)?
            .run(&file.problem, &settings)?;
        assert_ne!(
            outcome.run.status,
            Status::Crashed,
            "{spec}: {:?}",
            outcome.run.reason
        );
        if outcome.run.status == Status::Solved {
            assert_obeys_coulomb(&file.problem, &outcome.impulses);
        }
    }
    Ok(())
}

#[test]
fn damaged_problems() {
    let typed = r#"{"N": [[2,0.25,0],[0.25,1,0],[0,0,1]], "r": [-1,0.5,0], "mu": 0.5}"#;
    let texts = DAT_FILES
        .iter()
        .chain([&typed])
        .map(|text| text.as_bytes().to_vec());
    for sample in texts.chain(["problem.json", "problem.hdf5"].map(fixture)) {
        fuzz(&sample, 1000, |path| solve(ProblemFile::read(path)?));
    }
}

#[test]
fn damaged_compressed_problems() {
    let sample =
        std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("datasets/sphere-stack.hdf5"))
            .unwrap();
    fuzz(&sample, 300, |path| ProblemFile::read(path).map(drop));
}

#[test]
fn damaged_matrix_market_files() {
    let folder = tempfile::tempdir().unwrap();
    let samples = [
        (
            "N.mtx",
            "%%MatrixMarket matrix coordinate real symmetric\n%\n3 3 4\n1 1 2\n2 1 0.25\n2 2 1\n3 3 1\n",
        ),
        (
            "dense.mtx",
            "%%MatrixMarket matrix array real general\n3 3\n2\n0\n0\n0\n1\n0\n0\n0\n1\n",
        ),
        ("r.txt", "# r\n-1\n0.5\n0\n"),
        (
            "r.mtx",
            "%%MatrixMarket matrix coordinate real general\n3 1 2\n1 1 -1\n2 1 0.5\n",
        ),
    ];
    samples
        .iter()
        .for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let [matrix, vector] = ["N.mtx", "r.txt"].map(|name| folder.path().join(name));
    for (name, text) in samples {
        fuzz(text.as_bytes(), 500, |path| {
            let [matrix, vector] = if name.starts_with("r.") {
                [&matrix, path]
            } else {
                [path, &vector]
            };
            solve(market::read(matrix, vector, Coefficients::Shared(0.5), 3)?)
        });
    }
}

#[test]
fn damaged_answers_results_and_suites() {
    fuzz(&fixture("solution.json"), 1000, |path| {
        Solution::read(path).map(drop)
    });
    fuzz(&fixture("results.json"), 500, |path| {
        Results::read(path).map(drop)
    });
    fuzz(&fixture("suite.toml"), 1000, |path| {
        let suite = Suite::read(path)?;
        suite
            .externals()
            .and(suite.repeats())
            .and(suite.memory_limit_mib())
            .and(suite.slurm())?;
        suite
            .entrants(&Registry::standard(), &Settings::default(), &Ok)
            .map(drop)
    });
}

#[test]
fn damaged_scenes() {
    let recipes = RECIPES.iter().map(|(_, text)| text.as_bytes().to_vec());
    for sample in recipes.chain([fixture("scene.toml")]) {
        let recipe = Recipe::parse("", String::from_utf8(sample.clone()).unwrap()).unwrap();
        let changes: Vec<&str> = recipe
            .parameters()
            .iter()
            .filter(|node| node.key == "bodies")
            .map(|_| "bodies=20")
            .collect();
        fuzz(&sample, 150, |path| {
            let mut simulation =
                Simulation::new(Recipe::find(path.to_str().unwrap())?.scene(&changes)?);
            let (mut contender, settings) = (
                Registry::standard().contender("pgs")?,
                Settings {
                    max_iterations: 5,
                    threads: 1,
                    ..Settings::default()
                },
            );
            (0..2).try_for_each(|_| simulation.step(&mut contender, &settings).map(drop))
        });
    }
}
