//! The loop that runs a simulation, and the observers that watch it.

use std::ops::ControlFlow;

use super::{Simulation, Step};
use crate::common::{Error, Result};
use crate::solvers::{Contender, Settings};

/// Watches a simulation. An observer's error ends the run, and [`Simulation::run_to`] returns it.
///
/// A closure with the signature of [`Self::after_step`] is an observer too.
pub(crate) trait StepObserver {
    /// Another step is about to be taken from this state.
    fn before_step(&mut self, _simulation: &Simulation) -> Result<()> {
        Ok(())
    }

    /// A step's problem has been solved. This includes a step that has a `failure`, which is the
    /// run's last. `Break` ends the run, once every observer has seen the step.
    fn after_step(&mut self, simulation: &Simulation, step: &Step) -> Result<ControlFlow<()>>;
}

impl<F: FnMut(&Simulation, &Step) -> Result<ControlFlow<()>>> StepObserver for F {
    fn after_step(&mut self, simulation: &Simulation, step: &Step) -> Result<ControlFlow<()>> {
        self(simulation, step)
    }
}

/// How a simulation ended.
#[must_use]
pub(crate) enum SimulationEnd {
    /// All the steps were taken. There is no last step if there was none to take.
    Completed { last_step: Option<Box<Step>> },
    /// An observer ended the run.
    Stopped,
    /// The solver's answer to this step must not be applied to the bodies, for this reason.
    SolverFailed { step: Box<Step>, reason: String },
    /// The step with this number could not be taken, as when a formula has no finite value.
    /// The error is never [`Error::Cancelled`].
    CannotStep { number: u64, error: Error },
}

impl Simulation {
    /// Takes steps until `steps_done` is `steps`, a step fails or an observer ends the run.
    ///
    /// It fails only with an observer's error, or with [`Error::Cancelled`].
    pub fn run_to(
        &mut self,
        steps: u64,
        contender: &mut Contender,
        settings: &Settings,
        observers: &mut [&mut dyn StepObserver],
    ) -> Result<SimulationEnd> {
        if self.steps_done == 0 && steps > 0 {
            self.separate_at_start(contender, settings)?;
        }
        while self.steps_done < steps {
            settings.cancellation.check()?;
            for observer in observers.iter_mut() {
                observer.before_step(self)?;
            }

            let number = self.steps_done + 1;
            let step = match self.step(contender, settings) {
                Ok(step) => step,
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                Err(error) => return Ok(SimulationEnd::CannotStep { number, error }),
            };

            let mut is_stopped = false;
            for observer in observers.iter_mut() {
                is_stopped |= observer.after_step(self, &step)?.is_break();
            }
            if let Some(reason) = step.failure.clone() {
                let step = Box::new(step);
                return Ok(SimulationEnd::SolverFailed { step, reason });
            }
            if is_stopped {
                return Ok(SimulationEnd::Stopped);
            }
            if number == steps {
                let last_step = Some(Box::new(step));
                return Ok(SimulationEnd::Completed { last_step });
            }
        }
        Ok(SimulationEnd::Completed { last_step: None })
    }
}
