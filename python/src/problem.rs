//! A problem in Python's hands: its making, its numbers and its kernels.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use conebench::{
    Block, BlockList, FrictionModel, Input, Law, ModelFields, Parameters, ProblemFile, Solution,
};
use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::exceptions::PyNotImplementedError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use pythonize::{Depythonizer, pythonize};
use serde_json::{Value, json};

use crate::account::Account;
use crate::arrays::{Array, MatrixParts, TripletArrays, packed_rows, rows_of};
use crate::call::Call;
use crate::errors::{guarded, refusal};
use crate::keywords::Keywords;

/// From this many rows on, a kernel lets other threads have the GIL. A smaller one takes
/// microseconds, and getting the GIL back from a busy thread takes five milliseconds.
const FEWEST_ROWS_WITHOUT_GIL: usize = 1000;

/// What `conebench.Problem` wraps.
#[pyclass(frozen, module = "conebench._native")]
pub(crate) struct Problem {
    file: Arc<ProblemFile>,
    /// The kernels' default: in a run the model that is judged, and otherwise the problem's own.
    model: FrictionModel,
    account: Account,
    parameters: Parameters,
}

impl From<ProblemFile> for Problem {
    fn from(file: ProblemFile) -> Self {
        Self {
            model: FrictionModel::cone(file.law.unwrap_or(Law::Coulomb)),
            file: Arc::new(file),
            account: Account::default(),
            parameters: Parameters::new(),
        }
    }
}

impl Problem {
    /// The problem that a solver is given, whose answer is judged on this model.
    pub fn of_run(problem: conebench::Problem, model: FrictionModel, account: Account) -> Self {
        let mut file = ProblemFile::from(problem);
        file.law = Some(model.law());
        Self {
            file: Arc::new(file),
            model,
            account,
            parameters: Parameters::new(),
        }
    }

    pub fn as_input(&self, name: &str) -> Input {
        Input::with_parameters(
            name,
            ProblemFile::clone(&self.file),
            self.parameters.clone(),
        )
    }

    pub fn numbers(&self) -> &conebench::Problem {
        &self.file.problem
    }

    fn kernel<'py>(
        &self,
        py: Python<'py>,
        work: impl FnOnce() -> conebench::Result<Vec<f64>> + Send,
    ) -> PyResult<Array<'py>> {
        let values = if self.numbers().rows() < FEWEST_ROWS_WITHOUT_GIL {
            guarded(work)?
        } else {
            py.detach(|| guarded(work))?
        };
        Ok(PyArray1::from_vec(py, values))
    }

    /// The kernels' model, with the parts that these keywords name in its place.
    fn model_under(&self, keywords: Option<Keywords<'_>>) -> PyResult<FrictionModel> {
        let Some(keywords) = keywords else {
            return Ok(self.model);
        };
        let own = ModelFields::from(self.model);
        let mut fields = keywords.model()?;
        fields.law = fields.law.or(own.law);
        fields.facets = fields.facets.or(own.facets);
        fields.fit = fields.fit.or(own.fit);
        fields.try_into().map_err(refusal)
    }

    /// An entry of a JSON problem's `blocks`.
    fn describe_block(&self, index: usize) -> PyResult<Value> {
        let problem = self.numbers();
        if let Some(bounds) = problem.bounds(index) {
            // An infinite bound becomes null.
            return Ok(json!({"kind": "bounded", "lower": bounds.lower, "upper": bounds.upper}));
        }
        if let Some(sets) = problem.friction_sets(index) {
            return Ok(json!({"kind": "contact", "friction": sets.iter().collect::<Vec<_>>()}));
        }
        match problem.blocks()[index] {
            Block::Contact(_) => Ok(json!("contact")),
            Block::PlanarContact(_) => Ok(json!("planar-contact")),
            Block::Unilateral => Ok(json!("unilateral")),
            Block::Bilateral => Ok(json!("bilateral")),
            other => Err(PyNotImplementedError::new_err(format!(
                "the block {other:?} has no form in Python"
            ))),
        }
    }
}

fn described_blocks(keys: &Bound<'_, PyDict>, rows: usize) -> PyResult<BlockList> {
    guarded(|| BlockList::described(&mut Depythonizer::from_object(keys), rows))
}

#[pymethods]
impl Problem {
    #[staticmethod]
    fn assembled(
        py: Python<'_>,
        keys: &Bound<'_, PyDict>,
        delassus: TripletArrays<'_>,
        free_velocities: PyReadonlyArray1<'_, f64>,
    ) -> PyResult<Self> {
        let free_velocities = free_velocities.to_vec()?;
        let blocks = described_blocks(keys, free_velocities.len())?;
        let delassus = delassus.copied()?;
        Call::default().run(py, move |_| {
            let file = ProblemFile::assembled(blocks, delassus.into_matrix()?, free_velocities)?;
            Ok(file.into())
        })
    }

    #[staticmethod]
    fn matrix_free(
        py: Python<'_>,
        keys: &Bound<'_, PyDict>,
        mass: TripletArrays<'_>,
        directions: TripletArrays<'_>,
        momentum: PyReadonlyArray1<'_, f64>,
        bias: PyReadonlyArray1<'_, f64>,
    ) -> PyResult<Self> {
        let momentum = momentum.to_vec()?;
        let bias = bias.to_vec()?;
        let blocks = described_blocks(keys, bias.len())?;
        let mass = mass.copied()?;
        let directions = directions.copied()?;
        Call::default().run(py, move |_| {
            let mass = mass.into_matrix()?;
            let directions = directions.into_matrix()?;
            Ok(ProblemFile::matrix_free(blocks, mass, &directions, momentum, bias)?.into())
        })
    }

    #[staticmethod]
    fn read(py: Python<'_>, call: &Call, name: PathBuf) -> PyResult<Self> {
        call.run(py, move |bench| {
            let input = Input::from(name);
            Ok(Self {
                parameters: input.parameters()?,
                ..input.read(bench)?.into()
            })
        })
    }

    #[staticmethod]
    fn dataset(py: Python<'_>, name: String) -> PyResult<Self> {
        Call::default().run(py, move |bench| {
            Ok(Input::dataset(&name)?.read(bench)?.into())
        })
    }

    #[staticmethod]
    fn from_json(py: Python<'_>, json: String) -> PyResult<Self> {
        Call::default().run(py, move |_| Ok(ProblemFile::parse(&json)?.into()))
    }

    fn to_json(&self, py: Python<'_>) -> PyResult<String> {
        let file = Arc::clone(&self.file);
        Call::default().run(py, move |_| file.to_json())
    }

    fn write(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        let file = Arc::clone(&self.file);
        Call::default().run(py, move |_| file.write(path))
    }

    /// The same numbers, with the keywords' `law` and with this answer.
    fn annotated(
        &self,
        keywords: Keywords<'_>,
        solution: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Self> {
        let mut file = ProblemFile::clone(&self.file);
        file.law = keywords.named("law")?;
        if let Some(solution) = solution {
            let impulses = rows_of(solution, self.numbers(), "the solution")?;
            file.solution = Some(Solution::new(impulses, file.law.map(FrictionModel::cone)));
        }
        Ok(file.into())
    }

    /// The same numbers, with the impulses that a simulator started from.
    fn with_guess(&self, guess: &Bound<'_, PyAny>) -> PyResult<Self> {
        let mut file = ProblemFile::clone(&self.file);
        file.guesses = vec![rows_of(guess, self.numbers(), "the guess")?];
        Ok(file.into())
    }

    /// The same problem, whose runs hold these parameters.
    fn with_parameters(&self, parameters: &Bound<'_, PyDict>) -> PyResult<Self> {
        Ok(Self {
            file: Arc::clone(&self.file),
            model: self.model,
            account: self.account.clone(),
            parameters: pythonize::depythonize(parameters)?,
        })
    }

    fn parameters<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize::pythonize(py, &self.parameters)?)
    }

    /// It reads the impulses in place, since a copy would cost more than the block's rows.
    fn block_velocities<'py>(
        &self,
        block: usize,
        impulses: &Bound<'py, PyAny>,
    ) -> PyResult<Array<'py>> {
        let values = packed_rows(impulses, self.numbers(), "the impulses")?;
        let values = values.as_slice()?;
        let velocities = guarded(|| self.numbers().block_velocities(block, values))?;
        Ok(PyArray1::from_vec(impulses.py(), velocities))
    }

    fn project_block<'py>(
        &self,
        py: Python<'py>,
        block: usize,
        impulse: Vec<f64>,
        model: Option<Keywords<'py>>,
    ) -> PyResult<Array<'py>> {
        let model = self.model_under(model)?;
        let nearest = guarded(|| self.numbers().project_block(model, block, &impulse))?;
        Ok(PyArray1::from_vec(py, nearest))
    }

    fn block_with_slip<'py>(
        &self,
        py: Python<'py>,
        block: usize,
        velocity: Vec<f64>,
        model: Option<Keywords<'py>>,
    ) -> PyResult<Array<'py>> {
        let model = self.model_under(model)?;
        let modified = guarded(|| self.numbers().block_with_slip(model, block, &velocity))?;
        Ok(PyArray1::from_vec(py, modified))
    }

    fn velocities<'py>(&self, impulses: &Bound<'py, PyAny>) -> PyResult<Array<'py>> {
        let values = rows_of(impulses, self.numbers(), "the impulses")?;
        self.kernel(impulses.py(), || self.numbers().velocities(&values))
    }

    fn project<'py>(
        &self,
        impulses: &Bound<'py, PyAny>,
        model: Option<Keywords<'py>>,
    ) -> PyResult<Array<'py>> {
        let model = self.model_under(model)?;
        let values = rows_of(impulses, self.numbers(), "the impulses")?;
        self.kernel(impulses.py(), || self.numbers().project(model, &values))
    }

    fn with_slip<'py>(
        &self,
        velocities: &Bound<'py, PyAny>,
        model: Option<Keywords<'py>>,
    ) -> PyResult<Array<'py>> {
        let model = self.model_under(model)?;
        let values = rows_of(velocities, self.numbers(), "the velocities")?;
        self.kernel(velocities.py(), || self.numbers().with_slip(model, &values))
    }

    fn count(&self, keywords: Keywords<'_>) -> PyResult<()> {
        for name in keywords.keys()? {
            let count = keywords.count(&name)?.unwrap_or(0);
            self.numbers().count(&name, count).map_err(refusal)?;
            if name == "products" || name == "factorizations" {
                self.account.note_count();
            }
        }
        Ok(())
    }

    fn add_copying_time(&self, seconds: f64) {
        self.account.add_copying_seconds(seconds);
    }

    fn note_matrix_read(&self) {
        self.account.note_matrix_read();
    }

    /// The same for a problem and for those that solvers are given for it, which share its memory.
    fn identity(&self) -> usize {
        self.numbers().blocks().as_ptr().addr()
    }

    fn delassus<'py>(&self, py: Python<'py>) -> PyResult<MatrixParts<'py>> {
        let problem = self.numbers().clone();
        let (matrix, forming_seconds) = Call::default().run(py, move |_| {
            let begun = Instant::now();
            let matrix = problem.delassus();
            let forming_seconds = begun.elapsed().as_secs_f64();
            Ok((matrix.into_owned(), forming_seconds))
        })?;
        Ok(MatrixParts::of(py, &matrix, forming_seconds))
    }

    fn mass<'py>(&self, py: Python<'py>) -> Option<MatrixParts<'py>> {
        let matrix = py.detach(|| self.numbers().mass())?;
        Some(MatrixParts::of(py, &matrix, 0.0))
    }

    fn directions<'py>(&self, py: Python<'py>) -> Option<MatrixParts<'py>> {
        let matrix = py.detach(|| self.numbers().directions())?;
        Some(MatrixParts::of(py, &matrix, 0.0))
    }

    fn free_velocities<'py>(&self, py: Python<'py>) -> Array<'py> {
        PyArray1::from_slice(py, self.numbers().free_velocities())
    }

    fn momentum<'py>(&self, py: Python<'py>) -> Option<Array<'py>> {
        Some(PyArray1::from_vec(py, self.numbers().momentum()?))
    }

    fn bias<'py>(&self, py: Python<'py>) -> Option<Array<'py>> {
        Some(PyArray1::from_vec(py, self.numbers().bias()?))
    }

    fn compliance<'py>(&self, py: Python<'py>) -> Array<'py> {
        match self.numbers().compliance() {
            Some(compliance) => PyArray1::from_slice(py, compliance),
            None => PyArray1::zeros(py, self.rows(), false),
        }
    }

    /// Of the contacts that have no friction sets.
    fn mu<'py>(&self, py: Python<'py>) -> Array<'py> {
        let mut coefficients = Vec::new();
        for block in self.numbers().blocks() {
            if let Block::Contact(mu) | Block::PlanarContact(mu) = *block {
                coefficients.push(mu);
            }
        }
        PyArray1::from_vec(py, coefficients)
    }

    /// For each row, the m_i of its block.
    fn scales<'py>(&self, py: Python<'py>) -> Array<'py> {
        let mut scales = Vec::with_capacity(self.rows());
        for (block, &scale) in self.numbers().block_scales().iter().enumerate() {
            scales.resize(self.numbers().block_rows(block).end, scale);
        }
        PyArray1::from_vec(py, scales)
    }

    /// The first row of each block, then the number of rows.
    fn offsets<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i64>> {
        let mut offsets = vec![0];
        for block in 0..self.numbers().blocks().len() {
            offsets.push(self.numbers().block_rows(block).end as i64);
        }
        PyArray1::from_vec(py, offsets)
    }

    fn blocks<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let indices = 0..self.numbers().blocks().len();
        let blocks = indices.map(|index| self.describe_block(index));
        let blocks: Vec<Value> = blocks.collect::<PyResult<_>>()?;
        Ok(pythonize(py, &blocks)?)
    }

    fn solution<'py>(&self, py: Python<'py>) -> Option<Array<'py>> {
        let solution = self.file.solution.as_ref()?;
        Some(PyArray1::from_slice(py, &solution.impulses))
    }

    fn hash(&self, py: Python<'_>) -> String {
        py.detach(|| self.numbers().hash())
    }

    fn rows(&self) -> usize {
        self.numbers().rows()
    }

    fn contacts(&self) -> usize {
        self.numbers().contacts()
    }

    fn law(&self) -> Option<String> {
        Some(self.file.law?.to_string())
    }

    fn facets(&self) -> Option<u32> {
        self.model.facets()
    }

    fn fit(&self) -> Option<String> {
        Some(self.model.fit()?.to_string())
    }

    fn path(&self) -> Option<PathBuf> {
        Some(self.numbers().path()?.to_owned())
    }

    fn warnings(&self) -> Vec<String> {
        self.file.warnings.clone()
    }
}

#[pyfunction]
pub(crate) fn dataset_names() -> Vec<&'static str> {
    Input::dataset_names()
}
