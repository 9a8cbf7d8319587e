//! A solver outside the crate that gets every command: Korpelevich's extragradient method.
//!
//! Let û be the velocities with the law's slip term, and m each block's scale. An iteration looks
//! ahead by one projected step, and then steps from γ again with the velocities found there:
//!
//!     γ' = Π_K(γ − ω û(γ)/m)        γ ← Π_K(γ − ω û(γ')/m)
//!
//! To race it:
//!
//!     cargo run --release --example own_solver -- compare sphere-stack -s extragradient -s pgj

use std::process::ExitCode;

use conebench::{
    FrictionModel, Law, Method, Options, Problem, Progress, Registry, Result, Solve, Solver,
    Started, Status, Stop, Task,
};

/// As for projected Jacobi, which diverges on piles of spheres above about 0.5.
const DEFAULT_OMEGA: f64 = 0.2;

fn main() -> Result<ExitCode> {
    let mut registry = Registry::standard();
    registry.add(method())?;
    Ok(conebench::cli::main(registry))
}

/// What `list` and the default line-up of `compare` know of the solver.
fn method() -> Method {
    Method::new("extragradient", "Korpelevich's extragradient method", build).without_device()
}

/// Reads a spec such as `extragradient:omega=0.3,law=coulomb`.
fn build(options: &mut Options) -> Result<Box<dyn Solver>> {
    options.model(FrictionModel::RELAXED)?;
    let omega = options.number("omega", DEFAULT_OMEGA, 1e-6..=2.0, "the step length")?;
    Ok(Box::new(Extragradient { omega }))
}

/// The method with its options set.
struct Extragradient {
    omega: f64,
}

impl Solver for Extragradient {
    fn iteration(&self) -> &str {
        "pair of projections"
    }

    fn start<'a>(&'a mut self, task: &Task<'a>) -> Result<Started<'a>, Stop> {
        if task.model.facets().is_some() {
            let reason = "it projects on the round cone only";
            return Err(Stop::new(Status::Unsupported, reason));
        }
        for block in 0..task.problem.blocks().len() {
            if task.problem.friction_sets(block).is_some() {
                let reason = format!("it has no slip term for the friction sets of block {block}");
                return Err(Stop::new(Status::Unsupported, reason));
            }
        }
        let solve = ExtragradientSolve {
            problem: task.problem,
            model: task.model,
            omega: self.omega,
            impulses: task.initial_impulses(),
        };
        Ok(Started::Stepwise(Box::new(solve)))
    }
}

/// The method at work on one problem. The driver decides when it stops.
struct ExtragradientSolve<'a> {
    problem: &'a Problem,
    model: FrictionModel,
    omega: f64,
    /// γ.
    impulses: Vec<f64>,
}

impl Solve for ExtragradientSolve<'_> {
    fn advance(&mut self, iterations: u64) -> Progress {
        for _ in 0..iterations {
            let look_ahead = self.step_with_velocities_at(&self.impulses);
            self.impulses = self.step_with_velocities_at(&look_ahead);
        }
        Progress::Continuing
    }

    fn copy_impulses(&mut self, impulses: &mut [f64]) {
        impulses.copy_from_slice(&self.impulses);
    }
}

impl ExtragradientSolve<'_> {
    /// Π_K(γ − ω û(point)/m).
    fn step_with_velocities_at(&self, point: &[f64]) -> Vec<f64> {
        let velocities = self.modified_velocities(point);
        let mut stepped = self.impulses.clone();
        for (block, scale) in self.problem.block_scales().iter().enumerate() {
            for row in self.problem.block_rows(block) {
                stepped[row] -= self.omega * velocities[row] / scale;
            }
        }
        let projected = self.problem.project(self.model, &stepped);
        projected.expect("there is one impulse for each row")
    }

    /// û: u under the relaxed law, and u + μ‖u_T‖ e_n under Coulomb's.
    fn modified_velocities(&self, impulses: &[f64]) -> Vec<f64> {
        let velocities = self.problem.velocities(impulses);
        let mut velocities = velocities.expect("there is one impulse for each row");
        if self.model.law() == Law::Coulomb {
            for (index, block) in self.problem.blocks().iter().enumerate() {
                // A block's normal row comes first, and only a contact has more.
                let velocity = &mut velocities[self.problem.block_rows(index)];
                velocity[0] += block.friction() * norm(&velocity[1..]);
            }
        }
        velocities
    }
}

fn norm(vector: &[f64]) -> f64 {
    vector.iter().map(|entry| entry * entry).sum::<f64>().sqrt()
}
