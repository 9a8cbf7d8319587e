//! The JSON form of a problem: `{"N": [[1,0,0],[0,1,0],[0,0,1]], "r": [-1,2,0], "mu": 0.5}`.

use std::fmt;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::raw::{ROLLING_FRICTION, RawMatrix, global_file};
use crate::common::text::lenient_json;
use crate::common::text::{readable_json, versioned_json};
use crate::common::{Result, ensure, invalid, named_enum};
use crate::problems::{Block, Problem, ProblemFile, Solution, SparseMatrix, Triplet};

const FORMAT: &str = "conebench-problem";
const VERSION: u32 = 1;
/// Matrices up to this many rows and columns are written out in full.
const LARGEST_DENSE: usize = 12;

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Document {
    format: String,
    version: u32,
    #[serde(skip_serializing_if = "String::is_empty")]
    title: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    description: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    math_info: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    dimension: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    blocks: Option<Vec<Kind>>,
    mu: Option<Coefficients>,
    #[serde(rename = "N", skip_serializing_if = "Option::is_none")]
    delassus: Option<Matrix>,
    #[serde(rename = "r", skip_serializing_if = "Option::is_none")]
    free_velocities: Option<Vec<f64>>,
    #[serde(rename = "M", skip_serializing_if = "Option::is_none")]
    mass: Option<Matrix>,
    #[serde(rename = "D", skip_serializing_if = "Option::is_none")]
    directions: Option<Matrix>,
    #[serde(rename = "k", skip_serializing_if = "Option::is_none")]
    momentum: Option<Vec<f64>>,
    #[serde(rename = "b", skip_serializing_if = "Option::is_none")]
    bias: Option<Vec<f64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    solution: Option<Solution>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    guesses: Vec<Vec<f64>>,
}

named_enum! {
    enum Kind {
        Contact = "contact",
        PlanarContact = "planar-contact",
        Unilateral = "unilateral",
        Bilateral = "bilateral",
    }
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "mu must be a number or a list of numbers")]
enum Coefficients {
    Shared(f64),
    Each(Vec<f64>),
}

#[derive(Serialize)]
#[serde(untagged)]
enum Matrix {
    Dense(Vec<Vec<f64>>),
    Sparse(Entries),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entries {
    rows: usize,
    columns: usize,
    entries: Vec<Triplet>,
}

/// A derived untagged reader would lose the position and the cause of an error inside the matrix.
impl<'de> Deserialize<'de> for Matrix {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        struct EitherForm;
        impl<'de> Visitor<'de> for EitherForm {
            type Value = Matrix;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str(
                    "a matrix: a list of rows, or an object with rows, columns and entries",
                )
            }
            fn visit_seq<A: SeqAccess<'de>>(self, rows: A) -> Result<Matrix, A::Error> {
                Deserialize::deserialize(SeqAccessDeserializer::new(rows)).map(Matrix::Dense)
            }
            fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Matrix, A::Error> {
                Deserialize::deserialize(MapAccessDeserializer::new(fields)).map(Matrix::Sparse)
            }
        }
        source.deserialize_any(EitherForm)
    }
}

impl Matrix {
    fn new(matrix: &SparseMatrix) -> Self {
        let (rows, columns) = (matrix.rows(), matrix.columns());
        if (1..=LARGEST_DENSE).contains(&rows) && columns <= LARGEST_DENSE {
            return Self::Dense(
                (0..rows)
                    .map(|i| (0..columns).map(|j| matrix.entry(i, j)).collect())
                    .collect(),
            );
        }
        Self::Sparse(Entries {
            rows,
            columns,
            entries: matrix.triplets().collect(),
        })
    }

    fn raw(self, name: &str) -> Result<RawMatrix> {
        let Entries {
            rows,
            columns,
            entries,
        } = match self {
            Self::Sparse(entries) => entries,
            Self::Dense(rows) => {
                let matrix =
                    SparseMatrix::from_rows(&rows).map_err(|error| invalid!("{name}: {error}"))?;
                Entries {
                    rows: matrix.rows(),
                    columns: matrix.columns(),
                    entries: matrix.triplets().collect(),
                }
            }
        };
        Ok(RawMatrix {
            entries,
            ..RawMatrix::new(name, rows, columns)
        })
    }
}

pub(super) fn parse(text: &str) -> Result<ProblemFile> {
    lenient_json(text, parse_strictly)
}

fn parse_strictly(text: &str) -> Result<ProblemFile> {
    let document: Document = versioned_json(text, FORMAT, VERSION)?;
    let Document {
        dimension,
        blocks: kinds,
        mu,
        delassus,
        free_velocities,
        mass,
        directions,
        momentum,
        bias,
        ..
    } = document;
    let blocks = |rows: usize| blocks(rows, dimension, kinds, mu);
    let mut file: ProblemFile = match (delassus, free_velocities, mass, directions, momentum, bias)
    {
        (Some(delassus), Some(free_velocities), None, None, None, None) => {
            let rows = free_velocities.len();
            Problem::assembled(
                blocks(rows)?,
                delassus.raw("N")?.with_shape(rows, rows)?,
                free_velocities,
            )?
            .into()
        }
        (None, None, Some(mass), Some(directions), Some(momentum), Some(bias)) => {
            let directions = directions
                .raw("D")?
                .with_shape(momentum.len(), bias.len())?;
            global_file(
                blocks(bias.len())?,
                mass.raw("M")?,
                &directions,
                momentum,
                bias,
            )?
        }
        _ => {
            return Err(invalid!(
                "a problem needs either the keys N and r, or the keys M, D, k and b"
            ));
        }
    };
    let Document {
        title,
        description,
        math_info,
        mut solution,
        guesses,
        ..
    } = document;
    let misfit = |error: crate::common::Error| invalid!("in a stored solution or guess, {error}");
    if let Some(solution) = &mut solution {
        file.warnings
            .extend(solution.fit_to(&file.problem).map_err(misfit)?);
    }
    for impulses in &guesses {
        file.problem.check_impulses(impulses).map_err(misfit)?;
    }
    Ok(ProblemFile {
        title,
        description,
        math_info,
        solution,
        guesses,
        ..file
    })
}

fn blocks(
    rows: usize,
    dimension: Option<usize>,
    kinds: Option<Vec<Kind>>,
    mu: Option<Coefficients>,
) -> Result<Vec<Block>> {
    ensure!(dimension != Some(5), "{ROLLING_FRICTION}");
    ensure!(
        dimension.is_none() || kinds.is_none(),
        "give either dimension or blocks, not both"
    );
    let kinds = match (kinds, dimension.unwrap_or(3)) {
        (Some(kinds), _) => kinds,
        (None, size @ (2 | 3)) => {
            ensure!(
                rows.is_multiple_of(size),
                "{rows} rows do not make contacts of {size} rows each; set dimension to 2 or 3, or list the blocks"
            );
            vec![
                if size == 2 {
                    Kind::PlanarContact
                } else {
                    Kind::Contact
                };
                rows / size
            ]
        }
        (None, size) => return Err(invalid!("dimension is {size}; it must be 2 or 3")),
    };
    let contacts = kinds
        .iter()
        .filter(|kind| matches!(kind, Kind::Contact | Kind::PlanarContact))
        .count();
    let mu = match mu {
        Some(Coefficients::Shared(mu)) => vec![mu; contacts],
        Some(Coefficients::Each(mu)) => mu,
        None => Vec::new(),
    };
    ensure!(
        mu.len() == contacts,
        "mu has {} values for {contacts} contacts; give one number for all, or a list with one for each",
        mu.len()
    );
    let mut mu = mu.into_iter();
    let block = |kind: Kind| match kind {
        Kind::Contact => Block::Contact(mu.next().unwrap_or_default()),
        Kind::PlanarContact => Block::PlanarContact(mu.next().unwrap_or_default()),
        Kind::Unilateral => Block::Unilateral,
        Kind::Bilateral => Block::Bilateral,
    };
    let blocks: Vec<Block> = kinds.into_iter().map(block).collect();
    let needed: usize = blocks.iter().map(|block| block.rows()).sum();
    ensure!(
        needed == rows,
        "the blocks have {needed} rows in all, but the vectors have {rows}"
    );
    Ok(blocks)
}

pub(super) fn print(file: &ProblemFile) -> Result<String> {
    let problem = &file.problem;
    let mut stored = file
        .solution
        .iter()
        .map(|solution| &solution.impulses)
        .chain(&file.guesses)
        .flatten();
    ensure!(
        stored.all(|value| value.is_finite()),
        "JSON cannot hold the stored NaN or infinite impulses; write .hdf5"
    );
    let kind = |block: &Block| match block {
        Block::Contact(_) => Kind::Contact,
        Block::PlanarContact(_) => Kind::PlanarContact,
        Block::Unilateral => Kind::Unilateral,
        Block::Bilateral => Kind::Bilateral,
    };
    let dimension = [3, 2]
        .into_iter()
        .find(|&rows| problem.blocks().iter().all(|block| block.rows() == rows));
    let contacts = problem.blocks().iter().filter(|block| block.rows() > 1);
    let mut document = Document {
        format: FORMAT.to_owned(),
        version: VERSION,
        title: file.title.clone(),
        description: file.description.clone(),
        math_info: file.math_info.clone(),
        dimension,
        blocks: dimension
            .is_none()
            .then(|| problem.blocks().iter().map(kind).collect()),
        mu: Some(Coefficients::Each(
            contacts.map(|block| block.friction()).collect(),
        )),
        solution: file.solution.clone(),
        guesses: file.guesses.clone(),
        ..Document::default()
    };
    if let Some(system) = problem.global_system() {
        document.mass = Some(Matrix::new(&system.mass));
        document.directions = Some(Matrix::new(&system.jacobian.transposed()));
        document.momentum = Some(system.momentum.clone());
        document.bias = Some(system.bias.clone());
    } else {
        document.delassus = Some(Matrix::new(&problem.delassus()));
        document.free_velocities = Some(problem.free_velocities().to_vec());
    }
    readable_json(&document)
}

/// Whether the start of a JSON text has a key that only a problem has.
pub(super) fn suggests_problem(head: &str) -> bool {
    [FORMAT, "N", "M", "D", "mu"]
        .iter()
        .any(|word| head.contains(&format!("\"{word}\"")))
        && !head.contains("\"problem_hash\"")
}
