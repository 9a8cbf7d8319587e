//! Saved answers.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::list::List;
use super::table::{ImpulseTable, JsonImpulses};
use super::{Content, ProblemFile, fclib, market};
use crate::common::text::lenient_json;
use crate::common::text::{readable_json, versioned_json};
use crate::common::{Result, invalid};
use crate::problems::{FrictionModel, ModelFields, Problem};

const FORMAT: &str = "conebench-solution";
const VERSION: u32 = 1;

/// Impulses in the problem's own row order, with the friction model that they were found for.
///
/// ```
/// use conebench::{FrictionModel, ProblemFile, Solution};
///
/// let mut file = ProblemFile::parse(r#"{"N": [[2]], "r": [-1], "blocks": ["unilateral"]}"#)?;
/// file.solution = Some(Solution::new(vec![0.5], Some(FrictionModel::COULOMB)));
/// assert_eq!(ProblemFile::parse(&file.to_json()?)?.solution, file.solution);
/// # Ok::<(), conebench::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "SolutionFields", into = "SolutionFields")]
#[non_exhaustive]
pub struct Solution {
    /// γ, flat.
    pub impulses: Vec<f64>,
    /// `None` if the file does not say.
    pub model: Option<FrictionModel>,
    /// The file's table, if the impulses were flattened from one.
    table: Option<ImpulseTable>,
}

#[derive(Serialize, Deserialize)]
struct SolutionFields {
    #[serde(flatten)]
    model: ModelFields,
    impulses: JsonImpulses,
}

impl PartialEq for Solution {
    fn eq(&self, other: &Self) -> bool {
        self.impulses == other.impulses && self.model == other.model
    }
}

impl From<Solution> for SolutionFields {
    fn from(solution: Solution) -> Self {
        let impulses = JsonImpulses::Flat(solution.impulses.into_iter().map(Some).collect());
        Self {
            model: solution.model.map(Into::into).unwrap_or_default(),
            impulses,
        }
    }
}

impl TryFrom<SolutionFields> for Solution {
    type Error = crate::common::Error;

    fn try_from(fields: SolutionFields) -> Result<Self> {
        let model = (fields.model != ModelFields::default())
            .then(|| fields.model.try_into())
            .transpose()?;
        Ok(Self::from_table(fields.impulses.into(), model))
    }
}

impl Solution {
    /// An answer, with its model if that is known.
    pub fn new(impulses: Vec<f64>, model: Option<FrictionModel>) -> Self {
        Self {
            impulses,
            model,
            table: None,
        }
    }

    fn from_table(table: ImpulseTable, model: Option<FrictionModel>) -> Self {
        Self {
            impulses: table.flattened(),
            model,
            table: table.columns().is_some().then_some(table),
        }
    }

    /// Checks that these are impulses of this problem, and orders a table of them by its blocks. Returns a
    /// warning if that order was not the plain one.
    pub fn fit_to(&mut self, problem: &Problem) -> Result<Option<String>> {
        let mut warning = None;
        if let Some(table) = self.table.take() {
            let block_rows: Vec<usize> =
                problem.blocks().iter().map(|block| block.rows()).collect();
            let arranged = table.arranged(&block_rows)?;
            self.impulses = arranged.impulses;
            warning = arranged.warning;
        }
        problem.check_impulses(&self.impulses)?;
        Ok(warning)
    }

    /// Reads JSON with an `impulses` list, plain numbers, or the solution stored in a problem file.
    /// A table may have a contact in each row or in each column; [`Self::fit_to`] settles which.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::read_stored(path.as_ref(), false)
    }

    /// As [`Self::read`], but a problem file whose solution is missing or all zero gives its first guess.
    pub fn read_guess(path: impl AsRef<Path>) -> Result<Self> {
        Self::read_stored(path.as_ref(), true)
    }

    fn read_stored(path: &Path, or_guess: bool) -> Result<Self> {
        let stored = |file: ProblemFile| -> Result<Self> {
            let blank = file
                .solution
                .as_ref()
                .is_none_or(|found| found.impulses.iter().all(|&value| value == 0.0));
            let guess = file
                .guesses
                .into_iter()
                .next()
                .filter(|_| or_guess && blank);
            let found = guess
                .map(|impulses| Self::new(impulses, None))
                .or(file.solution);
            // A solution that could not be read has left its cause among the warnings.
            let causes: String = file
                .warnings
                .iter()
                .map(|warning| format!(" ({warning})"))
                .collect();
            found.ok_or_else(|| {
                invalid!("holds a problem but no solution{causes}; make one with `conebench solve --save`")
            })
        };
        match Content::of(path)? {
            Content::Hdf5 => fclib::read(path).and_then(stored),
            Content::Text(text) => {
                Self::parse(&text).or_else(|error| match super::json::parse(&text) {
                    Ok(file) => stored(file),
                    Err(_) => Err(error),
                })
            }
        }
        .map_err(|error| error.in_file(path))
    }

    fn parse(text: &str) -> Result<Self> {
        match text.trim_start().chars().next() {
            Some('{') => lenient_json(text, |text| versioned_json(text, FORMAT, VERSION)),
            Some('[') => lenient_json(text, |text| {
                let impulses = serde_json::from_str(text)
                    .map_err(|error| invalid!("not a list of impulses: {error}"))?;
                SolutionFields {
                    model: ModelFields::default(),
                    impulses,
                }
                .try_into()
            }),
            _ if market::is_market(text) => Err(invalid!(
                "is a Matrix Market file; write the impulses as plain numbers"
            )),
            _ => List::parse(text).map(|list| Self::from_table(list.table, None)),
        }
    }

    /// The JSON document, with the keys of `extra` before the impulses.
    pub(crate) fn to_json(&self, extra: &impl Serialize) -> Result<String> {
        #[derive(Serialize)]
        struct Document<'a, Extra> {
            format: &'a str,
            version: u32,
            #[serde(flatten)]
            extra: &'a Extra,
            #[serde(flatten)]
            solution: &'a Solution,
        }
        readable_json(&Document {
            format: FORMAT,
            version: VERSION,
            extra,
            solution: self,
        })
    }
}
