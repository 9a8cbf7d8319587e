//! What the tests share.

use std::path::{Path, PathBuf};
use std::process::Command;

use conebench::{Block, Outcome, Problem, ProblemFile, Registry, Settings, SparseMatrix};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde_json::Value;

pub const MODELS: [&str; 4] = [
    "law=coulomb,facets=0",
    "law=relaxed,facets=0",
    "law=coulomb,facets=5",
    "law=relaxed,facets=4,fit=outer",
];

pub fn project_file(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

pub fn dataset(name: &str) -> Problem {
    read(&project_file(&format!("datasets/{name}.hdf5")))
}

pub fn shared(relative: &str) -> PathBuf {
    project_file("../shared").join(relative)
}

pub fn shared_files(folder: &str) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = std::fs::read_dir(shared(folder))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.retain(|path| {
        path.extension()
            .is_some_and(|extension| extension != "json")
    });
    paths.sort();
    paths
}

/// The piles of 220 and 2,000 spheres. The larger ones beside them are for benchmarks.
pub fn small_stacks() -> Vec<PathBuf> {
    vec![
        shared("stacks/stack220.hdf5"),
        shared("stacks/stack2000.hdf5"),
    ]
}

pub fn read(path: &Path) -> Problem {
    ProblemFile::read(path).unwrap().problem
}

pub fn parse(text: &str) -> Problem {
    ProblemFile::parse(text).unwrap().problem
}

/// One contact with N = I.
pub fn contact(mu: f64, free_velocity: [f64; 3]) -> Problem {
    parse(&format!(
        r#"{{"N": [[1,0,0],[0,1,0],[0,0,1]], "r": {free_velocity:?}, "mu": {mu:?}}}"#
    ))
}

pub fn limits(tolerance: f64, max_iterations: u64) -> Settings {
    let mut settings = Settings::default();
    (settings.tolerance, settings.max_iterations) = (tolerance, max_iterations);
    settings
}

pub fn solve_with(problem: &Problem, spec: &str, settings: &Settings) -> Outcome {
    Registry::standard()
        .contender(spec)
        .unwrap()
        .run(problem, settings)
        .unwrap()
}

pub fn solve(problem: &Problem, spec: &str) -> Outcome {
    solve_with(problem, spec, &Settings::default())
}

/// The spec with more options.
pub fn with(spec: &str, options: &str) -> String {
    format!(
        "{spec}{}{options}",
        if spec.contains(':') { ',' } else { ':' }
    )
}

/// Every registered method and local solver that takes this model. Only those that the manual says
/// cannot are left out, so one that refuses a model by mistake fails the tests that use it.
pub fn specs_for(model: &str) -> Vec<String> {
    let registry = Registry::standard();
    let names_cone = model.contains("facets=0");
    let names_pyramid = model.contains("facets=") && !names_cone;
    let takes_model = |name: &&str| match *name {
        "apgd" => !model.contains("coulomb"),
        "ipm" => !names_pyramid,
        "lemke" | "nsgs:local=lemke" | "nsgs:local=qp" => !names_cone,
        _ => true,
    };
    let names = registry
        .methods()
        .iter()
        .map(|method| method.name())
        .filter(|name| !name.ends_with("-gpu"));
    let variants = [
        "pgs:order=colored",
        "nsgs:local=lemke",
        "nsgs:local=qp",
        "nsgs:local=sphere",
    ];
    names
        .chain(variants)
        .filter(takes_model)
        .map(|name| with(name, model))
        .collect()
}

pub fn norm(values: &[f64]) -> f64 {
    values.iter().map(|value| value * value).sum::<f64>().sqrt()
}

pub fn distance(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    norm(&a.iter().zip(b).map(|(a, b)| a - b).collect::<Vec<_>>())
}

/// A matrix-free problem with every kind of block between bodies with full mass matrices. It has
/// more degrees of freedom than rows, so N is positive definite.
pub fn random_problem(seed: u64, blocks: usize) -> Problem {
    let mut generator = Pcg64Mcg::seed_from_u64(seed);
    let (bodies, mut mass, mut directions, mut kinds, mut rows) =
        (blocks + 1, Vec::new(), Vec::new(), Vec::new(), 0);
    for first in (0..bodies).map(|body| 6 * body) {
        let (weight, coupling) = (
            generator.random_range(0.5..4.0),
            generator.random_range(-0.2..0.2),
        );
        mass.extend((first..first + 6).map(|dof| (dof, dof, weight)).chain([
            (first + 3, first + 5, coupling),
            (first + 5, first + 3, coupling),
        ]));
    }
    for index in 0..blocks {
        let mu = generator.random_range(0.0..0.8);
        let block = [
            Block::Contact(mu),
            Block::PlanarContact(mu),
            Block::Contact(mu),
            Block::Unilateral,
            Block::Bilateral,
        ][(index + seed as usize) % 5];
        let pair = [index + 1, generator.random_range(0..=index)];
        for row in rows..rows + block.rows() {
            directions.extend(
                pair.iter()
                    .flat_map(|body| 6 * body..6 * body + 6)
                    .map(|dof| (dof, row, generator.random_range(-1.0..1.0))),
            );
        }
        rows += block.rows();
        kinds.push(block);
    }
    let mut vector = |length: usize| {
        (0..length)
            .map(|_| generator.random_range(-1.0..1.0))
            .collect::<Vec<f64>>()
    };
    let mass = SparseMatrix::from_triplets(6 * bodies, 6 * bodies, mass).unwrap();
    let directions = SparseMatrix::from_triplets(6 * bodies, rows, directions).unwrap();
    Problem::matrix_free(kinds, mass, &directions, vector(6 * bodies), vector(rows)).unwrap()
}

/// An empty folder in which the program runs.
pub struct Desk(tempfile::TempDir);

pub struct Reply {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Reply {
    /// The status of a process that a signal ended is −1.
    fn to(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self {
            status: output.status.code().unwrap_or(-1),
            out,
            err,
        }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out)
            .unwrap_or_else(|error| panic!("{error}: {}{}", self.out, self.err))
    }
}

impl Desk {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.text(name)).unwrap()
    }

    pub fn entries(&self) -> usize {
        std::fs::read_dir(self.0.path()).unwrap().count()
    }

    /// Builds one of the project's C programs here, against Debian's Siconos and FCLIB.
    pub fn compile_with_siconos(&self, source: &str, name: &str) {
        let line = "cc -O2 -o \"$0\" \"$1\" -I/usr/include/siconos -I/usr/include/siconos/numerics \
                    -I/usr/include/suitesparse $(pkg-config --cflags --libs hdf5) \
                    -lsiconos_numerics -lfclib -lm";
        let reply = Reply::to(
            Command::new("sh")
                .args(["-c", line])
                .arg(self.path(name))
                .arg(project_file(source)),
        );
        assert_eq!(reply.status, 0, "{}", reply.err);
    }

    pub fn command(&self, words: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_conebench"));
        command.args(words).current_dir(self.0.path());
        command
    }

    pub fn run_words(&self, words: &[&str]) -> Reply {
        Reply::to(&mut self.command(words))
    }

    /// Runs the line after these shell commands, which set limits.
    pub fn run_limited(&self, limits: &str, line: &str) -> Reply {
        let words = [
            "-c",
            &format!("{limits}; exec \"$0\" \"$@\""),
            env!("CARGO_BIN_EXE_conebench"),
        ];
        Reply::to(
            Command::new("sh")
                .args(words)
                .args(line.split_whitespace())
                .current_dir(self.0.path()),
        )
    }

    pub fn run(&self, line: &str) -> Reply {
        self.run_words(&line.split_whitespace().collect::<Vec<_>>())
    }

    #[track_caller]
    pub fn succeed(&self, line: &str) -> Reply {
        let reply = self.run(line);
        assert_eq!(reply.status, 0, "{line}: {}{}", reply.out, reply.err);
        reply
    }

    /// The command must give status 2 and one line with these words, and write nothing.
    #[track_caller]
    pub fn refuse(&self, line: &str, words: &str) {
        let before = self.entries();
        let Reply { status, out, err } = self.run(line);
        assert!(
            status == 2 && out.is_empty() && err.lines().count() == 1 && err.contains(words),
            "{line}: {status}, {out}{err}"
        );
        assert_eq!(self.entries(), before, "{line} left a file");
    }
}
