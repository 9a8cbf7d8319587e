//! Runs every registered solver. A new one joins in without an edit here.
//!
//! It may refuse a model, as an error of its spec, or decline a problem, as `unsupported` or
//! `too-large`. Either leaves it out of that case. The solvers in [`DOCUMENTED`] have no such
//! freedom, so one that refuses by mistake fails its tests.

use conebench::{
    Error, FrictionModel, Law, Method, Options, Outcome, Problem, Registry, Settings, Solver,
    Started, Status, Stop, Task,
};

use super::{
    COULOMB_CONE, ONE_JOINT_JSON, RELAXED_CONE, limits, one_contact, parse_problem, with_options,
};

/// The models that a solver takes.
#[derive(Clone, Copy)]
enum Takes {
    AllModels,
    RelaxedLaw,
    Pyramids,
}

/// What the manual promises of each method and local solver.
const DOCUMENTED: [(&str, Takes); 16] = [
    ("pgs", Takes::AllModels),
    ("pgs:order=colored", Takes::AllModels),
    ("pgj", Takes::AllModels),
    ("nsgs", Takes::AllModels),
    ("nsgs:local=lemke", Takes::Pyramids),
    ("nsgs:local=qp", Takes::Pyramids),
    ("nsgs:local=sphere", Takes::AllModels),
    ("lemke", Takes::Pyramids),
    ("socp", Takes::AllModels),
    ("apgd", Takes::RelaxedLaw),
    ("admm", Takes::AllModels),
    ("newton", Takes::AllModels),
    ("ipm", Takes::AllModels),
    ("ansgs", Takes::AllModels),
    ("nncg", Takes::AllModels),
    ("auto", Takes::AllModels),
];

impl Takes {
    /// A model without `facets` leaves the shape to the solver.
    fn includes(self, model: &str) -> bool {
        let names_cone = model.contains("facets=0");
        match self {
            Self::AllModels => true,
            Self::RelaxedLaw => !model.contains("law=coulomb"),
            Self::Pyramids => !names_cone,
        }
    }
}

/// Whether the method of this name is in [`DOCUMENTED`].
pub fn is_documented(name: &str) -> bool {
    DOCUMENTED.iter().any(|&(spec, _)| spec == name)
}

/// The GPU solvers need an adapter, so they have tests of their own.
pub fn needs_adapter(name: &str) -> bool {
    name.ends_with("-gpu")
}

/// The spec of every solver in the registry that takes this model.
pub fn specs_for(registry: &Registry, model: &str) -> Vec<String> {
    let mut specs = Vec::new();
    for (spec, takes) in DOCUMENTED {
        if takes.includes(model) {
            specs.push(with_options(spec, model));
        }
    }
    for method in registry.methods() {
        if is_documented(method.name()) || needs_adapter(method.name()) {
            continue;
        }
        let spec = with_options(method.name(), model);
        if registry.contender(&spec).is_ok() {
            specs.push(spec);
        }
    }
    specs
}

/// The outcome of every built-in solver in each of these models, as far as it takes them.
pub fn solve_with_all(problem: &Problem, models: &[&str], settings: &Settings) -> Vec<Outcome> {
    solve_with_all_in(&Registry::standard(), problem, models, settings)
}

fn solve_with_all_in(
    registry: &Registry,
    problem: &Problem,
    models: &[&str],
    settings: &Settings,
) -> Vec<Outcome> {
    let mut outcomes = Vec::new();
    for model in models {
        for spec in specs_for(registry, model) {
            let mut contender = registry.contender(&spec).unwrap();
            let outcome = contender.run(problem, settings).unwrap();
            let has_declined = matches!(outcome.run.status, Status::Unsupported | Status::TooLarge);
            if is_documented(&outcome.run.solver) || !has_declined {
                outcomes.push(outcome);
            }
        }
    }
    outcomes
}

/// Fails with what every solver must do, what this one did, and how a solver opts out of a case.
#[track_caller]
pub fn assert_solver(outcome: &Outcome, holds: bool, duty: &str) {
    let run = &outcome.run;
    assert!(
        holds,
        "Every solver must {duty}.\n\
         `{}` ended as {} after {} iterations, with the reason {:?} and the impulses {:?}.\n\
         A new solver that is not meant for this model or for these blocks should say so: \
         return `Error::Invalid` where it reads its options, or stop with `Status::Unsupported` \
         in `Solver::start`.",
        run.spec, run.status, run.iterations, run.reason, outcome.impulses
    );
}

/// A new solver that takes only the relaxed law and bilateral rows, and does nothing with them.
struct JointsOnly;

impl JointsOnly {
    fn build(options: &mut Options) -> Result<Box<dyn Solver>, Error> {
        if options.model(FrictionModel::RELAXED)?.law() == Law::Coulomb {
            return Err(Error::Invalid("it has no slip term".to_owned()));
        }
        Ok(Box::new(Self))
    }
}

impl Solver for JointsOnly {
    fn iteration(&self) -> &str {
        "step"
    }

    fn start<'a>(&'a mut self, task: &Task<'a>) -> Result<Started<'a>, Stop> {
        if task.problem.contacts() > 0 {
            return Err(Stop::new(Status::Unsupported, "it takes no contacts"));
        }
        Err(Stop::new(Status::Stalled, "it does nothing"))
    }
}

#[test]
fn a_new_solver_is_tested_on_what_it_takes_and_on_nothing_else() {
    let mut registry = Registry::standard();
    let method = Method::new("joints-only", "", JointsOnly::build);
    registry.add(method).unwrap();
    let is_tested = |problem: &Problem, model: &str| {
        let outcomes = solve_with_all_in(&registry, problem, &[model], &limits(1e-8, 9));
        outcomes
            .iter()
            .any(|outcome| outcome.run.solver == "joints-only")
    };
    let joint = parse_problem(ONE_JOINT_JSON);
    let contact = one_contact(0.5, [-1.0, 0.0, 0.0]);
    assert!(is_tested(&joint, RELAXED_CONE));
    assert!(!is_tested(&joint, COULOMB_CONE));
    assert!(!is_tested(&contact, RELAXED_CONE));
}
