//! What `info` finds out about a problem.

use serde::Serialize;

use super::results::ROUNDING_ASYMMETRY;
use crate::common::named_enum;
use crate::problems::operator::rigid::Geometry;
use crate::problems::slices::norm;
use crate::problems::spectrum::{Spectrum, has_definite_mass};
use crate::problems::{BlockKind, Judge, Law, Measure, Problem, ProblemFile};
use crate::solvers::{Advice, Method, ProblemProperties, Registry};

/// A problem's size, structure and conditioning, and the solvers that suit it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Diagnosis {
    /// The dataset's name, or the file's path.
    pub problem: String,
    /// The hash of the problem's numbers.
    pub problem_hash: String,
    /// The title that the file gives it.
    pub title: String,
    /// The description that the file gives it.
    pub description: String,
    /// Whether N is given, or M and D.
    pub form: ProblemForm,
    /// The number of rows.
    pub rows: usize,
    /// The law that the file says it was posed under.
    pub law: Option<Law>,
    /// The number of contacts of all kinds.
    pub contacts: usize,
    /// The number of 2D contacts.
    pub planar_contacts: usize,
    /// The number of contacts with friction sets, which is what torsion, rolling and unequal
    /// coefficients make.
    pub set_contacts: usize,
    /// The number of bounded rows.
    pub bounded_rows: usize,
    /// The number of unilateral rows.
    pub unilateral_rows: usize,
    /// The number of bilateral rows.
    pub bilateral_rows: usize,
    /// The contacts' friction coefficients, in all of their sets; `None` if there is no contact.
    pub friction: Option<FrictionRange>,
    /// The rows whose compliance is positive; `None` if there is none.
    pub compliance: Option<ComplianceRange>,
    /// The size of M, where it is known.
    pub degrees_of_freedom: Option<usize>,
    /// The number of moving bodies. It is known where the sweeps need no N.
    pub rigid_bodies: Option<usize>,
    /// The contacts in the compact form that the sweeps are fastest on.
    pub sphere_contacts: usize,
    /// The groups of blocks that do not affect each other.
    pub islands: usize,
    /// The rows of the largest such group.
    pub largest_island_rows: usize,
    /// ‖A − Aᵀ‖/‖A‖ in the Frobenius norm, of N or else of M.
    pub asymmetry: f64,
    /// The eigenvalues of N; `None` for a problem with no rows, or whose numbers overflow.
    pub spectrum: Option<Spectrum>,
    /// Whether M is positive definite, where it is known.
    pub definite_mass: Option<bool>,
    /// Whether the file holds one triangle of M.
    pub triangular_mass: bool,
    /// ‖r‖.
    pub free_velocity_norm: f64,
    /// The scaled residual of the stored solution, under its own model, else under the file's law,
    /// and else on the Coulomb cone.
    pub stored_solution_residual: Option<f64>,
    /// The number of guesses that the file holds.
    pub stored_guesses: usize,
    /// What the reader found doubtful.
    pub warnings: Vec<String>,
    /// What each method says of itself for this problem. It is empty unless N has a positive
    /// eigenvalue.
    pub solvers: Vec<SolverAdvice>,
}

named_enum! {
    /// How a problem's N is given.
    #[non_exhaustive]
    pub enum ProblemForm {
        /// As a matrix.
        Assembled = "assembled",
        /// As DᵀM⁻¹D.
        MatrixFree = "matrix-free",
    }
}

/// The range of μ. In JSON it is the list of its two ends.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FrictionRange {
    /// The smallest μ.
    pub smallest: f64,
    /// The largest μ.
    pub largest: f64,
}

impl Serialize for FrictionRange {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        [self.smallest, self.largest].serialize(serializer)
    }
}

/// The positive entries of R.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ComplianceRange {
    /// Their number.
    pub rows: usize,
    /// The smallest.
    pub smallest: f64,
    /// The largest.
    pub largest: f64,
}

/// Whether one method suits a problem.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SolverAdvice {
    /// The method's name.
    pub solver: String,
    /// What it says.
    #[serde(flatten)]
    pub advice: Advice,
}

impl Diagnosis {
    pub(crate) fn new(name: String, file: &ProblemFile, registry: &Registry) -> Self {
        let problem = &file.problem;
        let form = match problem.degrees_of_freedom() {
            Some(_) => ProblemForm::MatrixFree,
            None => ProblemForm::Assembled,
        };
        let island_rows = rows_of_islands(problem);
        let mut diagnosis = Self {
            problem: name,
            problem_hash: problem.hash(),
            title: file.title.clone(),
            description: file.description.clone(),
            form,
            rows: problem.rows(),
            law: file.law,
            contacts: problem.contacts(),
            set_contacts: problem.set_contacts().count(),
            bounded_rows: problem.count_of(BlockKind::Bounded),
            planar_contacts: problem.count_of(BlockKind::PlanarContact),
            unilateral_rows: problem.count_of(BlockKind::Unilateral),
            bilateral_rows: problem.count_of(BlockKind::Bilateral),
            friction: friction_range(problem),
            compliance: compliance_range(problem),
            degrees_of_freedom: problem.degrees_of_freedom(),
            rigid_bodies: problem.rigid_system().map(|system| system.moving_bodies()),
            sphere_contacts: count_sphere_contacts(problem),
            islands: island_rows.len(),
            largest_island_rows: island_rows.iter().copied().max().unwrap_or(0),
            asymmetry: problem.asymmetry(),
            spectrum: Spectrum::of(problem),
            definite_mass: has_definite_mass(problem),
            triangular_mass: file.has_mirrored_mass(),
            free_velocity_norm: norm(problem.free_velocities()),
            stored_solution_residual: stored_solution_residual(file),
            stored_guesses: file.guesses.len(),
            warnings: file.warnings.clone(),
            solvers: Vec::new(),
        };
        if let Some(properties) = diagnosis.properties(problem) {
            diagnosis.solvers = advice_of_methods(registry, &properties);
        }
        diagnosis
    }

    /// What the methods base their advice on. `None` unless N has a positive eigenvalue.
    fn properties(&self, problem: &Problem) -> Option<ProblemProperties> {
        let spectrum = self.spectrum.as_ref()?;
        let properties = ProblemProperties {
            rows: self.rows,
            contacts: self.contacts,
            planar_contacts: self.planar_contacts,
            set_contacts: self.set_contacts,
            unfaceted_contacts: problem.unfaceted_contacts(),
            has_primal_form: problem.has_primal_form(),
            largest_island_rows: self.largest_island_rows,
            is_unsymmetric: self.asymmetry > ROUNDING_ASYMMETRY,
            is_indefinite: spectrum.indefinite || self.definite_mass == Some(false),
            largest_eigenvalue: spectrum.largest,
            condition: spectrum.condition,
            redundant_rows: spectrum.redundant_rows,
        };
        (spectrum.largest > 0.0).then_some(properties)
    }
}

fn advice_of_methods(registry: &Registry, properties: &ProblemProperties) -> Vec<SolverAdvice> {
    let mut methods: Vec<&Method> = registry.methods().iter().collect();
    methods.sort_by_key(|method| method.advice_rank());
    let mut all_advice = Vec::new();
    for method in methods {
        if let Some(advice) = method.advice(properties) {
            let solver = method.name().to_owned();
            all_advice.push(SolverAdvice { solver, advice });
        }
    }
    all_advice
}

fn rows_of_islands(problem: &Problem) -> Vec<usize> {
    let mut rows = Vec::new();
    for island in problem.islands() {
        let blocks = island.iter().map(|&block| problem.blocks()[block]);
        rows.push(blocks.map(|block| block.rows()).sum());
    }
    rows
}

fn friction_range(problem: &Problem) -> Option<FrictionRange> {
    let mut coefficients = Vec::new();
    for (index, block) in problem.blocks().iter().enumerate() {
        if let Some(sets) = problem.friction_sets(index) {
            coefficients.extend(sets.iter().flatten());
        } else if block.is_contact() {
            coefficients.push(block.friction());
        }
    }
    Some(FrictionRange {
        smallest: coefficients.iter().copied().reduce(f64::min)?,
        largest: coefficients.iter().copied().reduce(f64::max)?,
    })
}

fn compliance_range(problem: &Problem) -> Option<ComplianceRange> {
    let positive = problem
        .compliance()?
        .iter()
        .copied()
        .filter(|&value| value > 0.0);
    Some(ComplianceRange {
        rows: positive.clone().count(),
        smallest: positive.clone().reduce(f64::min)?,
        largest: positive.reduce(f64::max)?,
    })
}

fn count_sphere_contacts(problem: &Problem) -> usize {
    let Some(system) = problem.rigid_system() else {
        return 0;
    };
    let links = system.links.iter();
    links
        .filter(|link| matches!(link.geometry, Geometry::Sphere(_)))
        .count()
}

fn stored_solution_residual(file: &ProblemFile) -> Option<f64> {
    let solution = file.solution.as_ref()?;
    let judge = Judge::new(&file.problem, file.model_of(solution), Measure::Scaled);
    Some(judge.residual(&solution.impulses))
}
