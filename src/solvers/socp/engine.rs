//! Calls Clarabel.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use clarabel::solver::{DefaultInfo, DefaultSettings, DefaultSolver, IPSolver, SolverStatus};

use super::program::Program;
use crate::problems::RayProof;
use crate::solvers::ray::{Ray, has_run_away};
use crate::solvers::{Mark, Settings, Status, Stop, Task};

/// An interior-point method that has not ended by then will not.
pub(super) const MOST_STEPS: u64 = 200;
/// Below this asymmetry, symmetrising changes only roundings.
const ROUNDING: f64 = 1e-14;

pub(super) struct Engine {
    program: Program,
    solver: DefaultSolver<f64>,
    /// Whether Clarabel has claimed a ray that the judge did not confirm.
    claimed_false_ray: bool,
}

/// One call of Clarabel.
pub(super) struct Attempt {
    pub impulses: Vec<f64>,
    pub marks: Vec<Mark>,
    pub status: SolverStatus,
}

fn refusal(error: impl std::fmt::Display) -> Stop {
    Stop::new(
        Status::Unsupported,
        format!("Clarabel refused the problem: {error}"),
    )
}

impl Engine {
    pub fn new(program: Program, free_velocities: &[f64]) -> Result<Self, Stop> {
        // The judge decides when to stop, so Clarabel's own tolerances are as tight as doubles allow.
        let settings = DefaultSettings {
            verbose: false,
            tol_gap_abs: 1e-16,
            tol_gap_rel: 1e-16,
            tol_feas: 1e-15,
            tol_infeas_abs: 1e-12,
            tol_infeas_rel: 1e-12,
            iterative_refinement_reltol: 1e-15,
            iterative_refinement_abstol: 1e-15,
            presolve_enable: false,
            // Steps nearer the boundary leave the iterates off centre, where the natural residual on a
            // round cone is the square root of the gap: about 100 times larger on sphere piles.
            max_step_fraction: 0.9,
            static_regularization_constant: 1e-10,
            // The program is already scaled block by block, and rescaling it costs accuracy.
            equilibrate_enable: false,
            max_threads: 1,
            max_iter: MOST_STEPS as u32,
            ..DefaultSettings::default()
        };
        let [linear, bounds] = program.vectors(free_velocities);
        let solver = DefaultSolver::new(
            &program.quadratic,
            &linear,
            &program.constraints,
            &bounds,
            &program.cones,
            settings,
        )
        .map_err(refusal)?;
        Ok(Self {
            program,
            solver,
            claimed_false_ray: false,
        })
    }

    pub fn set_free_velocities(&mut self, free_velocities: &[f64]) -> Result<(), Stop> {
        let [linear, bounds] = self.program.vectors(free_velocities);
        self.solver
            .update_q(&linear)
            .and_then(|()| self.solver.update_b(&bounds))
            .map_err(refusal)
    }

    /// As [`Self::attempt`], but fails with a ray if the judge confirms that no solution exists. Clarabel also
    /// claims one where the solution is merely large. Then it is started again, and may make no such claim.
    pub fn checked_attempt(
        &mut self,
        task: &Task<'_>,
        steps: u64,
        begun: Instant,
    ) -> Result<Attempt, Stop> {
        let attempt = self.attempt(steps, begun, task.deadline);
        attempt.check_for_ray(task)?;
        if !attempt.found_ray() {
            return Ok(attempt);
        }
        self.claimed_false_ray = true;
        let mut settings = self.solver.settings().clone();
        settings.tol_infeas_rel = 0.0;
        settings.reduced_tol_infeas_rel = 0.0;
        self.solver.update_settings(settings).map_err(refusal)?;
        let attempt = self.attempt(steps, begun, task.deadline);
        attempt.check_for_ray(task)?;
        Ok(attempt)
    }

    /// Solves from Clarabel's own start, for at most `steps` steps. Marks count seconds from `begun`.
    pub fn attempt(&mut self, steps: u64, begun: Instant, deadline: Option<Instant>) -> Attempt {
        let log: Arc<Mutex<Vec<Mark>>> = Arc::default();
        let marks = Arc::clone(&log);
        self.solver
            .set_termination_callback(move |info: &DefaultInfo<f64>| {
                let mark = Mark::new(info.iterations.into(), begun.elapsed().as_secs_f64());
                marks
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .push(mark);
                mark.iteration >= steps
                    || deadline.is_some_and(|deadline| Instant::now() >= deadline)
            });
        self.solver.solve();
        let marks = std::mem::take(&mut *log.lock().unwrap_or_else(PoisonError::into_inner));
        Attempt {
            impulses: self.program.impulses(&self.solver.solution),
            marks,
            status: self.solver.solution.status,
        }
    }

    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        let asymmetry = self.program.asymmetry;
        if asymmetry > ROUNDING {
            notes.push(format!(
                "the matrix was symmetrised; its relative asymmetry is {asymmetry:.1e}"
            ));
        }
        if self.claimed_false_ray {
            notes.push(
                "Clarabel claimed a ray that the judge could not confirm, and was started again"
                    .to_owned(),
            );
        }
        notes
    }
}

impl Attempt {
    pub fn steps(&self) -> u64 {
        self.marks.last().map_or(0, |mark| mark.iteration)
    }

    /// Whether Clarabel returned a certificate that there is no solution, in place of an iterate.
    fn found_ray(&self) -> bool {
        use SolverStatus::{
            AlmostDualInfeasible, AlmostPrimalInfeasible, DualInfeasible, PrimalInfeasible,
        };
        matches!(
            self.status,
            PrimalInfeasible | DualInfeasible | AlmostPrimalInfeasible | AlmostDualInfeasible
        )
    }

    /// Fails with a ray if Clarabel's certificate, or an answer that has run away, proves that no solution exists.
    fn check_for_ray(&self, task: &Task<'_>) -> Result<(), Stop> {
        let has_ended = !self.was_cut_short();
        if self.found_ray() || (has_ended && has_run_away(task.problem, &self.impulses)) {
            let ray = Ray::refined(task, self.impulses.clone());
            if ray.proof == RayProof::NoSolution {
                return Err(Stop::ray(
                    ray.direction,
                    "Clarabel found the objective unbounded",
                ));
            }
        }
        Ok(())
    }

    /// Whether the callback ended it before Clarabel would have.
    pub fn was_cut_short(&self) -> bool {
        self.status == SolverStatus::CallbackTerminated && self.steps() < MOST_STEPS
    }

    pub fn stop(&self, settings: &Settings) -> Stop {
        match self.status {
            SolverStatus::CallbackTerminated if self.steps() >= settings.max_iterations => {
                Stop::iteration_limit(settings)
            }
            _ if self.was_cut_short() => Stop::time_limit(settings),
            status => Stop::finished(format!(
                "Clarabel reached the end of its accuracy, with the status {status}"
            )),
        }
    }
}
