//! A saved answer, and its JSON form.

use serde::{Deserialize, Serialize};

use super::table::{ImpulseTable, JsonImpulses};
use crate::common::text::{lenient_json, readable_json, versioned_json};
use crate::common::{Error, Result, invalid};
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

impl Solution {
    /// An answer, with its model if that is known.
    pub fn new(impulses: Vec<f64>, model: Option<FrictionModel>) -> Self {
        Self {
            impulses,
            model,
            table: None,
        }
    }

    /// Takes the likeliest order, and keeps a real table until [`Self::fit_to`] can settle it.
    pub(super) fn from_table(table: ImpulseTable, model: Option<FrictionModel>) -> Self {
        let mut solution = Self::new(table.flattened(), model);
        if table.columns().is_some() {
            solution.table = Some(table);
        }
        solution
    }

    /// Checks that these are impulses of this problem, and orders a table of them by its blocks.
    /// Returns a warning if that order was not the plain one.
    pub fn fit_to(&mut self, problem: &Problem) -> Result<Option<String>> {
        let mut warning = None;
        if let Some(table) = self.table.take() {
            let blocks = problem.blocks();
            let block_rows: Vec<usize> = blocks.iter().map(|block| block.rows()).collect();
            let arranged = table.arranged(&block_rows)?;
            self.impulses = arranged.impulses;
            warning = arranged.warning;
        }
        problem.check_impulses(&self.impulses)?;
        Ok(warning)
    }

    /// Parses `{"impulses": [...], ...}`.
    pub(super) fn from_json_object(text: &str) -> Result<Self> {
        lenient_json(text, |text| versioned_json(text, FORMAT, VERSION))
    }

    /// Parses a bare list of impulses.
    pub(super) fn from_json_list(text: &str) -> Result<Self> {
        let impulses: JsonImpulses = lenient_json(text, |text| {
            serde_json::from_str(text).map_err(|error| invalid!("not a list of impulses: {error}"))
        })?;
        Ok(Self::from_table(impulses.into(), None))
    }

    /// The JSON document, with the keys of `extra` before the impulses.
    pub(crate) fn to_json(&self, extra: &impl Serialize) -> Result<String> {
        readable_json(&SolutionDocument {
            format: FORMAT,
            version: VERSION,
            extra,
            solution: self,
        })
    }
}

impl PartialEq for Solution {
    fn eq(&self, other: &Self) -> bool {
        self.impulses == other.impulses && self.model == other.model
    }
}

/// A file that holds an answer alone.
#[derive(Serialize)]
struct SolutionDocument<'a, Extra> {
    format: &'a str,
    version: u32,
    #[serde(flatten)]
    extra: &'a Extra,
    #[serde(flatten)]
    solution: &'a Solution,
}

/// The keys of an answer in JSON.
#[derive(Serialize, Deserialize)]
struct SolutionFields {
    #[serde(flatten)]
    model: ModelFields,
    impulses: JsonImpulses,
}

impl From<Solution> for SolutionFields {
    fn from(solution: Solution) -> Self {
        let values = solution.impulses.into_iter().map(Some).collect();
        Self {
            model: solution.model.map(ModelFields::from).unwrap_or_default(),
            impulses: JsonImpulses::Flat(values),
        }
    }
}

impl TryFrom<SolutionFields> for Solution {
    type Error = Error;

    fn try_from(fields: SolutionFields) -> Result<Self> {
        let model = if fields.model == ModelFields::default() {
            None
        } else {
            Some(FrictionModel::try_from(fields.model)?)
        };
        Ok(Self::from_table(fields.impulses.into(), model))
    }
}
