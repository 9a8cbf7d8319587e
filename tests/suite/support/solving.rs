//! One solve through the library.

use conebench::{Method, Outcome, Problem, Registry, Settings, Solver};

pub const COULOMB_CONE: &str = "law=coulomb,facets=0";
pub const RELAXED_CONE: &str = "law=relaxed,facets=0";
pub const COULOMB_PYRAMID: &str = "law=coulomb,facets=5";
pub const RELAXED_BOX: &str = "law=relaxed,facets=4,fit=outer";

/// Each law on each shape, as the options of a spec.
pub const MODELS: [&str; 4] = [COULOMB_CONE, RELAXED_CONE, COULOMB_PYRAMID, RELAXED_BOX];

/// The default settings with these limits. A tolerance of 0 runs all the iterations.
pub fn limits(tolerance: f64, max_iterations: u64) -> Settings {
    let mut settings = Settings::default();
    settings.tolerance = tolerance;
    settings.max_iterations = max_iterations;
    settings
}

pub fn solve(problem: &Problem, spec: &str) -> Outcome {
    solve_with(problem, spec, &Settings::default())
}

pub fn solve_with(problem: &Problem, spec: &str, settings: &Settings) -> Outcome {
    solve_from(problem, spec, None, settings)
}

pub fn solve_from(
    problem: &Problem,
    spec: &str,
    guess: Option<&[f64]>,
    settings: &Settings,
) -> Outcome {
    let mut contender = Registry::standard().contender(spec).unwrap();
    contender.run_from(problem, guess, settings).unwrap()
}

/// Runs a solver that a test has defined.
pub fn solve_with_own<S>(problem: &Problem, solver: S, settings: &Settings) -> Outcome
where
    S: Solver + Clone + Sync + 'static,
{
    let method = Method::new("mine", "", move |_| Ok(Box::new(solver.clone())));
    let mut registry = Registry::standard();
    registry.add(method).unwrap();
    let mut contender = registry.contender("mine").unwrap();
    contender.run(problem, settings).unwrap()
}

/// The spec with more options.
pub fn with_options(spec: &str, options: &str) -> String {
    let separator = if spec.contains(':') { ',' } else { ':' };
    format!("{spec}{separator}{options}")
}
