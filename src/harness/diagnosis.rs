//! What `info` finds out about a problem.

use serde::Serialize;

use super::advice::{self, Advice};
use crate::problems::formats::MIRRORED_MASS;
use crate::problems::islands::of_problem;
use crate::problems::real::norm;
use crate::problems::rigid::Geometry;
use crate::problems::spectrum::{Spectrum, has_definite_mass};
use crate::problems::{Block, FrictionModel, Judge, Measure, ProblemFile};

#[derive(Serialize)]
pub(crate) struct Diagnosis {
    pub problem: String,
    pub problem_hash: String,
    pub title: String,
    pub description: String,
    /// `assembled` or `matrix-free`.
    pub form: &'static str,
    pub rows: usize,
    pub contacts: usize,
    pub planar_contacts: usize,
    pub unilateral_rows: usize,
    pub bilateral_rows: usize,
    /// The smallest and the largest μ.
    pub friction: Option<[f64; 2]>,
    pub degrees_of_freedom: Option<usize>,
    /// Known where the sweeps need no N.
    pub rigid_bodies: Option<usize>,
    /// Contacts in the compact form that the sweeps are fastest on.
    pub sphere_contacts: usize,
    /// Groups of blocks that do not affect each other.
    pub islands: usize,
    pub largest_island_rows: usize,
    /// ‖A − Aᵀ‖/‖A‖ in the Frobenius norm, of N or else of M.
    pub asymmetry: f64,
    pub spectrum: Option<Spectrum>,
    /// Whether M is positive definite, where it is known.
    pub definite_mass: Option<bool>,
    /// Whether the file holds one triangle of M.
    pub triangular_mass: bool,
    pub free_velocity_norm: f64,
    /// The scaled residual of the stored solution, under its own model or else the Coulomb cone.
    pub stored_solution_residual: Option<f64>,
    pub stored_guesses: usize,
    pub warnings: Vec<String>,
    pub solvers: Vec<Advice>,
}

impl Diagnosis {
    pub fn new(name: String, file: &ProblemFile) -> Self {
        let problem = &file.problem;
        let coefficients = || {
            problem
                .blocks()
                .iter()
                .filter(|block| block.rows() > 1)
                .map(|block| block.friction())
        };
        let rigid = problem.rigid_system();
        let spheres = rigid
            .iter()
            .flat_map(|system| &system.links)
            .filter(|link| matches!(link.geometry, Geometry::Sphere(_)));
        let islands = of_problem(problem);
        let island_rows = islands.iter().map(|island| {
            island
                .iter()
                .map(|&block| problem.blocks()[block].rows())
                .sum()
        });
        let found = Self {
            problem: name,
            problem_hash: problem.hash(),
            title: file.title.clone(),
            description: file.description.clone(),
            form: if problem.degrees_of_freedom().is_some() {
                "matrix-free"
            } else {
                "assembled"
            },
            rows: problem.rows(),
            contacts: problem.contacts(),
            planar_contacts: problem
                .blocks()
                .iter()
                .filter(|block| block.rows() == 2)
                .count(),
            unilateral_rows: problem.count(Block::Unilateral),
            bilateral_rows: problem.count(Block::Bilateral),
            friction: coefficients()
                .reduce(f64::min)
                .zip(coefficients().reduce(f64::max))
                .map(Into::into),
            degrees_of_freedom: problem.degrees_of_freedom(),
            rigid_bodies: rigid.map(|system| system.bodies.len() - 1),
            sphere_contacts: spheres.count(),
            islands: islands.len(),
            largest_island_rows: island_rows.max().unwrap_or(0),
            asymmetry: problem.asymmetry(),
            spectrum: Spectrum::of(problem),
            definite_mass: has_definite_mass(problem),
            triangular_mass: file.warnings.iter().any(|warning| warning == MIRRORED_MASS),
            free_velocity_norm: norm(problem.free_velocities()),
            stored_solution_residual: file.solution.as_ref().map(|solution| {
                let model = solution.model.unwrap_or(FrictionModel::COULOMB);
                Judge::new(problem, model, Measure::Scaled).residual(&solution.impulses)
            }),
            stored_guesses: file.guesses.len(),
            warnings: file.warnings.clone(),
            solvers: Vec::new(),
        };
        Self {
            solvers: advice::for_problem(&found),
            ..found
        }
    }
}
