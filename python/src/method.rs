//! A solver that is written in Python, as an entry of the library's registry.

use std::collections::BTreeMap;
use std::sync::Arc;

use conebench::{Error, Method, Options, Solver, Started, Status, Stop, Task};
use numpy::PyArray1;
use pyo3::exceptions::PyException;
use pyo3::prelude::*;

use crate::account::Account;
use crate::call::Caller;
use crate::problem::Problem;
use crate::{generator, restarted};

/// What `_lineup.Entry` says of a solver.
#[derive(FromPyObject)]
pub(crate) struct PythonMethod {
    name: String,
    /// The law that it is written for, if it states one.
    law: Option<String>,
    /// What one iteration is.
    iteration: String,
    /// Whether its impulses may stand still while it makes progress.
    may_rest: bool,
    /// Whether it is run anew for each iterate, in place of being a generator.
    restarts: bool,
    /// Each option's default as text; `None` if it has none.
    defaults: BTreeMap<String, Option<String>>,
    takes_any_option: bool,
    /// The options whose text, in angle brackets, names an object that the package has at hand.
    named_objects: Vec<(String, String)>,
    /// Calls the user's function, given the problem, the guess and the options' texts.
    start: Py<PyAny>,
}

impl PythonMethod {
    pub fn for_registry(self: &Arc<Self>, caller: &Caller) -> Method {
        let method = Arc::clone(self);
        let solvers_caller = caller.clone();
        let build = move |options: &mut Options| -> conebench::Result<Box<dyn Solver>> {
            Ok(Box::new(PythonSolver {
                options: method.read_options(options)?,
                method: Arc::clone(&method),
                caller: solvers_caller.clone(),
            }))
        };
        let hosts_caller = caller.clone();
        let entry = Method::new(&self.name, "a solver in Python", build)
            .with_host(move |job| hosts_caller.hand_over(job))
            .without_device();
        // The decorator has checked the law.
        match self.law.as_deref().map(str::parse) {
            Some(Ok(law)) => entry.with_law(law),
            Some(Err(_)) | None => entry,
        }
    }

    fn read_options(&self, options: &mut Options) -> conebench::Result<BTreeMap<String, String>> {
        let given = options.unread_keys();
        let mut texts = BTreeMap::new();
        for (key, default) in &self.defaults {
            if default.is_none() && !given.contains(key) {
                let cause = format!("the option `{key}` has no default; give it a value");
                return Err(Error::Invalid(cause));
            }
            let text = options.text(key, default.as_deref().unwrap_or_default(), "");
            texts.insert(key.clone(), text);
        }
        if self.takes_any_option {
            for key in options.unread_keys() {
                let text = options.text(&key, "", "");
                texts.insert(key, text);
            }
        }
        for (key, text) in &texts {
            if text.starts_with('<') && !self.named_objects.contains(&(key.clone(), text.clone())) {
                return Err(Error::Invalid(format!(
                    "{key}={text} only names an object; give the solver with that option, to \
                     `check` as solvers=[...]"
                )));
            }
        }
        Ok(texts)
    }
}

struct PythonSolver {
    method: Arc<PythonMethod>,
    options: BTreeMap<String, String>,
    caller: Caller,
}

impl PythonSolver {
    fn call_function(
        &self,
        py: Python<'_>,
        task: &Task<'_>,
        account: &Account,
    ) -> PyResult<Py<PyAny>> {
        // The sum over a restarted solver's many runs would be the work of none of them.
        let problem = if self.method.restarts {
            task.problem.with_own_count()
        } else {
            task.problem.clone()
        };
        let problem = Problem::of_run(problem, task.model, account.clone());
        let guess = PyArray1::from_vec(py, task.initial_impulses());
        self.method.start.call1(py, (problem, guess, &self.options))
    }
}

impl Solver for PythonSolver {
    fn iteration(&self) -> &str {
        &self.method.iteration
    }

    fn start<'a>(&'a mut self, task: &Task<'a>) -> Result<Started<'a>, Stop> {
        let account = Account::default();
        let caller = &self.caller;
        let made = Python::attach(|py| self.call_function(py, task, &account))
            .map_err(|exception| stop_for(exception, caller))?;
        if self.method.restarts {
            let recording = restarted::record(&made, task, caller)?;
            return Ok(Started::Recorded(Box::new(recording)));
        }
        Ok(Started::Stepwise(Box::new(generator::GeneratorSolve {
            generator: made,
            task: *task,
            caller,
            account,
            may_rest: self.method.may_rest,
            impulses: task.initial_impulses(),
            iterations: 0,
            seconds: 0.0,
        })))
    }
}

/// How a run ends whose solver raised this. What is no `Exception`, such as `KeyboardInterrupt`,
/// ends the whole call.
pub(crate) fn stop_for(exception: PyErr, caller: &Caller) -> Stop {
    Python::attach(|py| {
        let ending = if exception.is_instance_of::<PyException>(py) {
            ending_of(py, exception)
        } else {
            Err(exception)
        };
        ending.unwrap_or_else(|interruption| {
            caller.interrupt(interruption);
            Stop::new(Status::Crashed, "the run was interrupted")
        })
    })
}

fn ending_of(py: Python<'_>, exception: PyErr) -> PyResult<Stop> {
    let solvers = py.import("conebench._solver")?;
    let ending = solvers.call_method1("ending_of", (exception.into_value(py),))?;
    let (is_refusal, reason): (bool, String) = ending.extract()?;
    let status = if is_refusal {
        Status::Unsupported
    } else {
        Status::Crashed
    };
    Ok(Stop::new(status, reason))
}
