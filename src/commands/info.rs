//! Describes problems: their size, structure and conditioning, and the solvers that suit them.

use serde::{Serialize, Serializer};

use crate::common::{Error, Result};
pub use crate::harness::diagnosis::{
    ComplianceRange, Diagnosis, FrictionRange, ProblemForm, SolverAdvice,
};
use crate::harness::source::Source;
use crate::harness::{Bench, Input};
pub use crate::problems::spectrum::Spectrum;

/// The diagnosis of some problems.
///
/// ```
/// use conebench::commands::info::Info;
/// use conebench::{Bench, ProblemFile};
///
/// // Both rows push the same way, so one of them is redundant.
/// let text = r#"{"N": [[1, 1], [1, 1]], "r": [-1, -1], "blocks": ["unilateral", "unilateral"]}"#;
/// let found = Info::new([ProblemFile::parse(text)?]).run(&Bench::default())?;
///
/// let diagnosis = &found.problems[0];
/// assert_eq!(diagnosis.islands, 1);
/// assert_eq!(diagnosis.spectrum.as_ref().unwrap().redundant_rows, 1);
/// let sweeps = diagnosis.solvers.iter().find(|entry| entry.solver == "pgs").unwrap();
/// assert!(!sweeps.advice.suits);
/// # Ok::<(), conebench::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Info {
    /// With none, the plain built-in datasets.
    pub problems: Vec<Input>,
}

/// What [`Info::run`] found. In JSON it is one object if one problem was named, and a list of them
/// for a folder or for several.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Diagnoses {
    /// One for each problem that could be read.
    pub problems: Vec<Diagnosis>,
    /// Why each of the others could not. The bench's observer has heard these too.
    pub skipped: Vec<String>,
    is_of_one_problem: bool,
}

impl Info {
    /// The diagnosis of these problems.
    pub fn new(problems: impl IntoIterator<Item = impl Into<Input>>) -> Self {
        Self {
            problems: problems.into_iter().map(Into::into).collect(),
        }
    }

    /// Reads and examines each problem. The advice is that of the bench's solvers.
    pub fn run(&self, bench: &Bench) -> Result<Diagnoses> {
        let mut found = Diagnoses {
            problems: Vec::new(),
            skipped: Vec::new(),
            is_of_one_problem: self.names_one_problem(),
        };
        for source in Source::all_of(&self.problems, bench.observer())? {
            bench.cancellation().check()?;
            match source.read(bench) {
                Ok(file) => {
                    let diagnosis = Diagnosis::new(source.name(), &file, bench.registry());
                    found.problems.push(diagnosis);
                }
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                Err(error) => {
                    bench.observer().skip(&error);
                    found.skipped.push(error.to_string());
                }
            }
        }
        Ok(found)
    }

    fn names_one_problem(&self) -> bool {
        match &self.problems[..] {
            [Input::Named(name)] => !name.is_dir(),
            [Input::InMemory { .. }] => true,
            _ => false,
        }
    }
}

impl Serialize for Diagnoses {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.problems[..] {
            [only] if self.is_of_one_problem => only.serialize(serializer),
            several => several.serialize(serializer),
        }
    }
}
