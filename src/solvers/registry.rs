//! The methods by name, and a method with its options set.

use super::{
    Method, OptionHelp, Options, Outcome, Settings, Solver, Spec, admm, apgd, auto, driver, ipm,
    lemke, newton, nsgs, on_device, projected, socp,
};
use crate::common::{Result, ensure, invalid, suggestion};
use crate::kernels::with_threads;
use crate::problems::{FrictionModel, ModelFields, Problem};

/// The methods that specs can name.
///
/// ```
/// use conebench::{Block, Problem, Registry, Settings, SparseMatrix, Status};
///
/// let problem = Problem::assembled(vec![Block::Unilateral], SparseMatrix::from_rows(&[[2.0]])?, vec![-1.0])?;
/// let outcome = Registry::standard().contender("pgs:omega=0.8")?.run(&problem, &Settings::default())?;
/// assert_eq!(outcome.run.status, Status::Solved);
/// assert!((outcome.impulses[0] - 0.5).abs() < 1e-8);
/// # Ok::<(), conebench::Error>(())
/// ```
#[derive(Clone)]
pub struct Registry {
    methods: Vec<Method>,
}

impl Registry {
    /// The built-in methods.
    pub fn standard() -> Self {
        Self {
            methods: vec![
                projected::pgs().without_device(),
                projected::pgj().without_device(),
                on_device::pgs(),
                on_device::pgj(),
                nsgs::method().without_device(),
                lemke::method().without_device(),
                socp::method().without_device(),
                apgd::method().without_device(),
                admm::method().without_device(),
                newton::method().without_device(),
                ipm::method().without_device(),
                auto::method().without_device(),
            ],
        }
    }

    /// Adds a method. Its name must be new, and made of letters, digits, `-`, `_` and `.`.
    pub fn add(&mut self, method: Method) -> Result<()> {
        let name = method.name();
        ensure!(
            !name.is_empty()
                && name
                    .chars()
                    .all(|letter| letter.is_alphanumeric() || "-_.".contains(letter)),
            "`{name}` cannot name a solver; use letters, digits, -, _ and ."
        );
        ensure!(
            self.methods.iter().all(|known| known.name() != name),
            "the solver `{name}` exists; pick another name"
        );
        self.methods.push(method);
        Ok(())
    }

    /// Every method, in the order of adding.
    pub fn methods(&self) -> &[Method] {
        &self.methods
    }

    /// The solver for a spec such as `pgs:omega=0.8,law=coulomb`.
    pub fn contender(&self, spec: &str) -> Result<Contender> {
        self.contender_with(spec, ModelFields::default())
    }

    /// As [`Self::contender`], with `shared` for the parts of the model that the spec does not name.
    pub(crate) fn contender_with(&self, text: &str, shared: ModelFields) -> Result<Contender> {
        let spec: Spec = text.parse()?;
        let method = self
            .methods
            .iter()
            .find(|method| method.name() == spec.name)
            .ok_or_else(|| {
                let names: Vec<&str> = self.methods.iter().map(Method::name).collect();
                invalid!(
                    "there is no solver `{}`; {}",
                    spec.name,
                    suggestion(&spec.name, &names)
                )
            })?;
        let build = || -> Result<Contender> {
            let mut options = Options::new(&spec, shared)?;
            let solver = method.build(&mut options)?;
            let model = options.finish()?;
            let label = spec
                .values
                .get("label")
                .cloned()
                .unwrap_or_else(|| spec.to_string());
            Ok(Contender {
                solver,
                name: spec.name.clone(),
                spec: spec.to_string(),
                label,
                model,
                options: options.declared,
                notes: options.notes,
                may_use_device: method.may_use_device(),
                on_replay: None,
            })
        };
        build().map_err(|error| invalid!("solver {}: {error}", spec.name))
    }
}

/// A solver with its options and its friction model, ready for any number of problems.
pub struct Contender {
    pub(crate) solver: Box<dyn Solver>,
    pub(crate) name: String,
    pub(crate) spec: String,
    pub(crate) label: String,
    pub(crate) model: FrictionModel,
    pub(crate) options: Vec<OptionHelp>,
    /// Remarks on the options, for each of its runs.
    pub(super) notes: Vec<String>,
    /// False if [`Settings::device`] is known to mean nothing to it.
    pub(crate) may_use_device: bool,
    pub(super) on_replay: Option<Box<dyn Fn() + Send + Sync>>,
}

impl Contender {
    /// The spec's `label`, or else the spec with its keys sorted.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// The model that it solves and is judged on.
    pub fn model(&self) -> FrictionModel {
        self.model
    }

    /// Has `listener` called each time that a run fetches an iterate from a recording. That comes
    /// after the solve and may outlast its time limit, so it tells a watchdog that nothing hangs.
    pub(crate) fn on_replay(&mut self, listener: impl Fn() + Send + Sync + 'static) {
        self.on_replay = Some(Box::new(listener));
    }

    pub(crate) fn unstarted(&self, problem: &Problem, settings: &Settings) -> Outcome {
        driver::unstarted(self, problem, settings)
    }

    /// Solves from zero impulses. A solver's failure is a status, not an error.
    pub fn run(&mut self, problem: &Problem, settings: &Settings) -> Result<Outcome> {
        self.run_from(problem, None, settings)
    }

    /// Solves from a guess, if there is one.
    pub fn run_from(
        &mut self,
        problem: &Problem,
        guess: Option<&[f64]>,
        settings: &Settings,
    ) -> Result<Outcome> {
        settings.check()?;
        if let Some(guess) = guess {
            problem.check_impulses(guess)?;
            ensure!(
                guess.iter().all(|value| value.is_finite()),
                "the guess holds a number that is not finite"
            );
        }
        settings.cancellation.check()?;
        let outcome = with_threads(settings.threads, || {
            driver::run(self, problem, guess, settings)
        });
        settings.cancellation.check()?;
        Ok(outcome)
    }
}
