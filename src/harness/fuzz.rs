//! Seeded damage to every kind of file that the program reads. None may panic, and none may be
//! `solved` wrongly. `CONEBENCH_FUZZ=100` runs a hundred times as many.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::Limits;
use super::campaign::Suite;
use super::results::Results;
use crate::common::Result;
use crate::dynamics::Simulation;
use crate::dynamics::scene::Recipe;
use crate::problems::formats::market::{self, FrictionCoefficients};
use crate::problems::spectrum::Spectrum;
use crate::problems::{Block, BlockKind, Problem, ProblemFile, Solution};
use crate::solvers::{Registry, Settings, Status};

/// A copy is damaged in up to this many places, so that some copies can still be read.
const MOST_FAULTS: i32 = 3;
/// The bytes that one fault overwrites or removes at most: those of one f64.
const LONGEST_FAULT: usize = 8;
/// The bytes of a damaged copy that a failure prints.
const BYTES_SHOWN: usize = 3000;
/// The error allowed in each of Coulomb's conditions, relative to the largest term of u. It is a
/// hundred times the solvers' tolerance, because the judge measures in another norm.
const CONDITION_TOLERANCE: f64 = 1e-6;

/// What takes the place of a number in a text.
const REPLACEMENTS: &[&str] = &[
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

/// One of each layout and storage: dense, in blocks, global and sparse, an LCP, a mixed problem.
const DAT_FILES: &[&str] = &[
    "3 1 0 3 3 3 3 2 0.25 0 0.25 1 0 0 0 1 -1 0.5 0 0.5",
    "2 2 1 4 4 2 2 2 2 4 2 4 3 2 0 1 2 0 1 0 2 0 0 1 1 3 0 0 1 -1 0.5 -2 0.1 0.3 0.6",
    "2 1 2 2 2 1 CSparse\ntriplet: 2-by-2, nzmax: 2 nnz: 2\n0 0 : 2\n1 1 : 3\n\
     2 2 2 2 CSparse\n2-by-2, nzmax: 2 nnz: 2, 1-norm: 1\n\
     col 0 : locations 0 to 0\n0 : 1\ncol 1 : locations 1 to 1\n1 : 1\n-1 0.5 0 0 0.4",
    "2 0 2 2 2 2 2 1 1 2 -1 -3",
    "1 4 4 2 2 2 1 4 1 4 3 2 0 1 2 0 1 0 2 1 1 0 0 0 1 0 0 0 1 1 -1 0.2 0 2 4 0.5",
];

fn project_file(relative: &str) -> Vec<u8> {
    let project = Path::new(env!("CARGO_MANIFEST_DIR"));
    std::fs::read(project.join(relative)).unwrap()
}

fn fixture(name: &str) -> Vec<u8> {
    project_file(&format!("tests/fixtures/version-1/{name}"))
}

/// A copy with a few faults, of the kinds that befall a binary file or a text.
fn damaged(original: &[u8], seed: u64) -> Vec<u8> {
    let mut generator = Pcg64Mcg::seed_from_u64(seed);
    let mut bytes = original.to_vec();
    let is_binary = original.contains(&0);
    for _ in 0..generator.random_range(1..=MOST_FAULTS) {
        let start = generator.random_range(0..=bytes.len());
        let length = generator.random_range(1..=LONGEST_FAULT);
        let span = start..bytes.len().min(start + length);
        // Each numbered fault has one chance in ten.
        match generator.random_range(0..10) {
            0 => bytes.truncate(start),
            1 if !span.is_empty() => bytes[start] = generator.random(),
            _ if is_binary => flip_or_fill(&mut bytes[span], &mut generator),
            2 => drop(bytes.drain(span)),
            _ => {
                let replacement = REPLACEMENTS[generator.random_range(0..REPLACEMENTS.len())];
                bytes.splice(next_number(&bytes, start), replacement.bytes());
            }
        }
    }
    bytes
}

/// Flips a bit of the first byte, or fills all with one that makes a zero, a huge number or a NaN.
fn flip_or_fill(bytes: &mut [u8], generator: &mut Pcg64Mcg) {
    if !bytes.is_empty() && generator.random() {
        bytes[0] ^= 1 << generator.random_range(0..8);
    } else {
        let fillers = [0, 0x7f, 0xff];
        bytes.fill(fillers[generator.random_range(0..fillers.len())]);
    }
}

/// The first number from this offset on; empty at the end of a text that has none.
fn next_number(text: &[u8], from: usize) -> Range<usize> {
    let is_in_number = |byte: &&u8| byte.is_ascii_digit() || b".-".contains(byte);
    let before = text[from..].iter().take_while(|byte| !is_in_number(byte));
    let start = from + before.count();
    let length = text[start..].iter().take_while(is_in_number).count();
    start..start + length
}

/// Shows `read` the sample and then damaged copies, of which it must refuse some and take some.
fn fuzz(sample: &[u8], copies: u64, read: impl Fn(&Path) -> Result<()>) {
    let factor: u64 = std::env::var("CONEBENCH_FUZZ").map_or(1, |text| text.parse().unwrap());
    let copies = copies * factor;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("input");
    std::fs::write(&path, sample).unwrap();
    read(&path).unwrap();

    let mut refused = 0;
    for seed in 0..copies {
        let bytes = damaged(sample, seed);
        std::fs::write(&path, &bytes).unwrap();
        let Ok(result) = catch_unwind(AssertUnwindSafe(|| read(&path))) else {
            let shown = &bytes[..bytes.len().min(BYTES_SHOWN)];
            panic!("seed {seed}: {}", String::from_utf8_lossy(shown));
        };
        if result.is_err_and(|error| !error.to_string().is_empty()) {
            refused += 1;
        }
    }
    assert!(0 < refused && refused < copies, "{refused} refused");
}

/// Coulomb's conditions, checked one by one without the judge's projection.
fn assert_obeys_coulomb(problem: &Problem, impulses: &[f64]) {
    let mut velocities = problem.free_velocities().to_vec();
    let mut term_sizes: Vec<f64> = velocities.iter().map(|value| value.abs()).collect();
    for (row, column, value) in problem.delassus().triplets() {
        velocities[row] += value * impulses[column];
        term_sizes[row] += (value * impulses[column]).abs();
    }
    let size = term_sizes.into_iter().fold(f64::MIN_POSITIVE, f64::max);

    for (index, part) in problem.block_parts().enumerate() {
        let mut impulse = Vec::new();
        let mut velocity = Vec::new();
        for row in part.rows {
            impulse.push(impulses[row] / size * part.scale);
            velocity.push(velocities[row] / size);
        }
        let errors = coulomb_errors(part.block, &impulse, &velocity);
        let mu = part.block.friction();
        let allowed = CONDITION_TOLERANCE * (1.0 + mu) * (1.0 + mu);
        let all_hold = errors.iter().all(|&error| error <= allowed);
        assert!(all_hold, "block {index}: {errors:?}");
    }
}

/// By how much a block fails each of its conditions: u = 0 for a bilateral row, and for any other
/// u_n ≥ 0, γ_n ≥ 0, ‖γ_T‖ ≤ μγ_n and γᵀu + μ‖u_T‖γ_n = 0.
fn coulomb_errors(block: Block, impulse: &[f64], velocity: &[f64]) -> Vec<f64> {
    if block.is_bilateral() {
        return vec![velocity[0].abs()];
    }
    let mu = block.friction();
    let pressure = impulse[0];
    let friction = tangential_length(impulse);
    let slip = tangential_length(velocity);
    let power: f64 = impulse.iter().zip(velocity).map(|(a, b)| a * b).sum();
    let gap = power + mu * slip * pressure;
    vec![
        -velocity[0],
        -pressure,
        friction - mu * pressure,
        gap.abs() / (1.0 + pressure.abs()),
    ]
}

fn tangential_length(vector: &[f64]) -> f64 {
    vector[1..].iter().copied().fold(0.0, f64::hypot)
}

fn on_one_thread(max_iterations: u64) -> Settings {
    Settings {
        max_iterations,
        threads: 1,
        ..Settings::default()
    }
}

/// What could be read must crash neither `info` nor a solver, and a verdict on it must be right.
fn solve(problem: &Problem) -> Result<()> {
    Spectrum::of(problem);
    for spec in ["nsgs", "pgs:law=coulomb", "newton"] {
        let mut contender = Registry::standard().contender(spec)?;
        let outcome = contender.run(problem, &on_one_thread(60))?;
        let run = &outcome.run;
        assert_ne!(run.status, Status::Crashed, "{spec}: {:?}", run.reason);
        if run.status == Status::Solved {
            assert_obeys_coulomb(problem, &outcome.impulses);
        }
    }
    Ok(())
}

#[test]
fn damaged_problems() {
    let read_and_solve = |path: &Path| solve(&ProblemFile::read(path)?.problem);
    for text in DAT_FILES {
        fuzz(text.as_bytes(), 1000, read_and_solve);
    }
    let typed = r#"{"N": [[2,0.25,0],[0.25,1,0],[0,0,1]], "r": [-1,0.5,0], "mu": 0.5}"#;
    fuzz(typed.as_bytes(), 1000, read_and_solve);
    fuzz(&fixture("problem.json"), 1000, read_and_solve);
    fuzz(&fixture("problem.hdf5"), 1000, read_and_solve);
}

/// The conditions above are those of plain blocks, so these are held only to crashing no solver.
#[test]
fn damaged_wider_problems() {
    let read_and_solve = |path: &Path| {
        let problem = ProblemFile::read(path)?.problem;
        Spectrum::of(&problem);
        for spec in [
            "auto",
            "pgj",
            "admm",
            "ipm",
            "lemke",
            "newton:facets=5",
            "socp",
        ] {
            let mut contender = Registry::standard().contender(spec)?;
            let run = contender.run(&problem, &on_one_thread(20))?.run;
            assert_ne!(run.status, Status::Crashed, "{spec}: {:?}", run.reason);
        }
        Ok(())
    };
    for path in [
        "tests/fixtures/version-2/problem.json",
        "tests/fixtures/version-2/problem.hdf5",
        "datasets/robot-arm.json",
    ] {
        fuzz(&project_file(path), 500, read_and_solve);
    }
}

#[test]
fn damaged_compressed_problems() {
    let sample = project_file("datasets/sphere-stack.hdf5");
    fuzz(&sample, 300, |path| ProblemFile::read(path).map(drop));
}

#[test]
fn damaged_matrix_market_files() {
    let matrices = [
        "%%MatrixMarket matrix coordinate real symmetric\n%\n3 3 4\n\
         1 1 2\n2 1 0.25\n2 2 1\n3 3 1\n",
        "%%MatrixMarket matrix array real general\n3 3\n2\n0\n0\n0\n1\n0\n0\n0\n1\n",
    ];
    let vectors = [
        "# r\n-1\n0.5\n0\n",
        "%%MatrixMarket matrix coordinate real general\n3 1 2\n1 1 -1\n2 1 0.5\n",
    ];
    let folder = tempfile::tempdir().unwrap();
    let sound_matrix = folder.path().join("N.mtx");
    let sound_vector = folder.path().join("r.txt");
    std::fs::write(&sound_matrix, matrices[0]).unwrap();
    std::fs::write(&sound_vector, vectors[0]).unwrap();

    let read_and_solve = |matrix: &Path, vector: &Path| {
        let mu = FrictionCoefficients::Shared(0.5);
        solve(&market::read(matrix, vector, &mu, BlockKind::Contact)?.problem)
    };
    for text in matrices {
        fuzz(text.as_bytes(), 500, |path| {
            read_and_solve(path, &sound_vector)
        });
    }
    for text in vectors {
        fuzz(text.as_bytes(), 500, |path| {
            read_and_solve(&sound_matrix, path)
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
    fuzz(&fixture("suite.toml"), 1000, read_whole_suite);
}

/// Each part is read even if another is refused, so that none escapes the damage.
fn read_whole_suite(path: &Path) -> Result<()> {
    let suite = Suite::read(path)?;
    let externals = suite.externals();
    let repeats = suite.repeats();
    let memory_limit = suite.memory_limit_mib();
    let slurm_options = suite.slurm_options();
    externals?;
    repeats?;
    memory_limit?;
    slurm_options?;
    let registry = Registry::standard();
    suite.requests(&registry, Settings::default(), &Limits::default())?;
    Ok(())
}

#[test]
fn damaged_scenes() {
    let mut recipes = Recipe::all_built_in().unwrap();
    let stored = String::from_utf8(fixture("scene.toml")).unwrap();
    recipes.push(Recipe::parse("", stored).unwrap());
    for recipe in recipes {
        // A scene of many bodies is made small, to be quick.
        let mut changes = Vec::new();
        if recipe.parameters().iter().any(|node| node.key == "bodies") {
            changes.push("bodies=20");
        }
        fuzz(recipe.text.as_bytes(), 150, |path| {
            step_twice(path, &changes)
        });
    }
}

fn step_twice(scene: &Path, changes: &[&str]) -> Result<()> {
    let recipe = Recipe::find(scene.to_str().unwrap())?;
    let mut simulation = Simulation::new(recipe.scene(changes)?);
    let mut contender = Registry::standard().contender("pgs")?;
    for _ in 0..2 {
        simulation.step(&mut contender, &on_one_thread(5))?;
    }
    Ok(())
}
