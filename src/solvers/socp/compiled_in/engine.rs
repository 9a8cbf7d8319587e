//! Calls Clarabel, and checks its claims that a problem has no solution.

use std::sync::{Arc, mpsc};
use std::time::Instant;

use clarabel::solver::{DefaultInfo, DefaultSettings, DefaultSolver, IPSolver, SolverStatus};

use super::abandon::unless_interrupted;
use super::program::ConicProgram;
use crate::common::Interruption;
use crate::problems::slices::max_abs;
use crate::problems::{Problem, RayProof, Work};
use crate::solvers::ray::Ray;
use crate::solvers::{Details, Mark, Settings, Status, Stop, Task};

/// An interior-point method that has not ended after this many steps will not.
pub(super) const MOST_STEPS: u64 = 200;
/// Below this relative asymmetry, symmetrising changes only roundings.
const ROUNDING_ASYMMETRY: f64 = 1e-14;
/// Impulses may lie on a ray if mγ is this many times Nγ. Ordinary piles reach some thousands, and
/// an interior point on a ray ends near 10¹⁵.
const RUNAWAY: f64 = 1e10;
/// With fewer rows, facets and degrees of freedom than this, no step of Clarabel is long enough to
/// matter to a limit, and a thread would add to its time.
const SMALLEST_SIZE_FOR_THREAD: usize = 300;
/// A step is taken to last at most this many times as long as the one before.
const SLOWEST_STEP_OVER_LAST: f64 = 1.3;

fn clarabel_settings() -> DefaultSettings<f64> {
    DefaultSettings {
        verbose: false,
        // The judge decides when to stop, so Clarabel's own tolerances are as tight as doubles
        // allow.
        tol_gap_abs: 1e-16,
        tol_gap_rel: 1e-16,
        tol_feas: 1e-15,
        tol_infeas_abs: 1e-12,
        tol_infeas_rel: 1e-12,
        iterative_refinement_reltol: 1e-15,
        iterative_refinement_abstol: 1e-15,
        static_regularization_constant: 1e-10,
        // Steps nearer the boundary leave the iterates off centre, where the natural residual on a
        // round cone is the square root of the gap: about 100 times larger on sphere piles.
        max_step_fraction: 0.9,
        // The program is already scaled block by block, and rescaling it costs accuracy.
        equilibrate_enable: false,
        // A presolved program cannot take another r.
        presolve_enable: false,
        max_threads: 1,
        max_iter: MOST_STEPS as u32,
        ..DefaultSettings::default()
    }
}

/// Clarabel, set up with a task's conic program.
pub(super) struct ClarabelEngine<'a> {
    task: Task<'a>,
    program: Arc<ConicProgram>,
    /// `None` once it has been left behind at a limit.
    solver: Option<DefaultSolver<f64>>,
    /// Whether Clarabel has claimed a ray that the judge did not confirm.
    has_claimed_false_ray: bool,
}

impl<'a> ClarabelEngine<'a> {
    pub fn new(task: &Task<'a>) -> Result<Self, Stop> {
        let problem = task.problem.with_own_count();
        let model = task.model;
        let program = within_limits(task, move || Arc::new(ConicProgram::new(&problem, model)))?;
        let vectors = program.vectors(task.problem.free_velocities());
        let shared = Arc::clone(&program);
        let solver = within_limits(task, move || {
            DefaultSolver::new(
                &shared.quadratic,
                &vectors.linear,
                &shared.constraints,
                &vectors.offsets,
                &shared.cones,
                clarabel_settings(),
            )
        })?;
        Ok(Self {
            task: *task,
            solver: Some(solver.map_err(refusal)?),
            program,
            has_claimed_false_ray: false,
        })
    }

    fn solver(&mut self) -> Result<&mut DefaultSolver<f64>, Stop> {
        self.solver
            .as_mut()
            .ok_or_else(|| self.task.stop_for_interruption())
    }

    /// Replaces r.
    pub fn set_free_velocities(&mut self, free_velocities: &[f64]) -> Result<(), Stop> {
        let vectors = self.program.vectors(free_velocities);
        self.solver()?.update_q(&vectors.linear).map_err(refusal)?;
        self.solver()?.update_b(&vectors.offsets).map_err(refusal)
    }

    /// Solves within the task's time limit. The marks count seconds from `begun`.
    ///
    /// It fails with a ray if the judge confirms that no solution exists. Clarabel also claims one
    /// where the solution is merely large. Then it is started again, and may make no such claim.
    pub fn solve(&mut self, most_steps: u64, begun: Instant) -> Result<ClarabelRun, Stop> {
        let run = self.run_and_check_for_ray(most_steps, begun)?;
        if !run.claims_ray() {
            return Ok(run);
        }
        self.has_claimed_false_ray = true;
        let mut settings = self.solver()?.settings().clone();
        settings.tol_infeas_rel = 0.0;
        settings.reduced_tol_infeas_rel = 0.0;
        self.solver()?.update_settings(settings).map_err(refusal)?;
        self.run_and_check_for_ray(most_steps, begun)
    }

    /// The iterate after this many steps, from a rerun that counts neither as time nor as work.
    pub fn impulses_after(&mut self, steps: u64) -> Option<Vec<f64>> {
        let rerun = self.run(steps, Instant::now(), false).ok()?;
        (rerun.steps() == steps).then_some(rerun.impulses)
    }

    /// Fails with a ray if Clarabel's certificate, or an answer that has run away, proves that no
    /// solution exists.
    fn run_and_check_for_ray(
        &mut self,
        most_steps: u64,
        begun: Instant,
    ) -> Result<ClarabelRun, Stop> {
        let problem = self.task.problem;
        let run = self.run(most_steps, begun, true)?;
        // Clarabel factors its system once to find its start, and once for each step.
        problem.count_factorizations(run.steps() + 1);
        let has_ended = !run.was_cut_short();
        if run.claims_ray() || (has_ended && has_run_away(problem, &run.impulses)) {
            let ray = Ray::refined(&self.task, run.impulses.clone());
            if ray.proof == RayProof::NoSolution {
                let reason = "Clarabel found the objective unbounded";
                return Err(Stop::ray(ray.direction, reason));
            }
        }
        Ok(run)
    }

    /// Runs Clarabel from its own start, until it ends, meets a limit or is cancelled.
    fn run(
        &mut self,
        most_steps: u64,
        begun: Instant,
        is_timed: bool,
    ) -> Result<ClarabelRun, Stop> {
        let task = self.task;
        let (sender, marks) = mpsc::channel();
        let cancellation = task.settings.cancellation.clone();
        let deadline = task.deadline.filter(|_| is_timed);
        let latest_end = task.latest_end();
        let earlier_factorizations = task.problem.work().factorizations;
        let mut last_call = Instant::now();
        let should_stop = move |info: &DefaultInfo<f64>| {
            let mut mark = Mark::new(info.iterations.into(), begun.elapsed().as_secs_f64());
            mark.work = Some(Work::new(0, earlier_factorizations + mark.iteration + 1));
            let is_left_behind = sender.send(mark).is_err();
            // A step that ended too late would lose the iterates before it too.
            let next_call = Instant::now() + last_call.elapsed().mul_f64(SLOWEST_STEP_OVER_LAST);
            last_call = Instant::now();
            let is_late = Interruption::new(&cancellation, deadline).is_due()
                || latest_end.is_some_and(|end| next_call > end);
            mark.iteration >= most_steps || is_late || is_left_behind
        };
        let mut solver = self
            .solver
            .take()
            .ok_or_else(|| task.stop_for_interruption())?;
        solver.set_termination_callback(should_stop);
        let solver = self.solver.insert(within_limits(&task, move || {
            solver.solve();
            solver
        })?);
        Ok(ClarabelRun {
            impulses: self.program.impulses(&solver.solution),
            marks: marks.try_iter().collect(),
            status: solver.solution.status,
        })
    }

    pub fn describe(&self, details: &mut Details) {
        let asymmetry = self.program.asymmetry;
        if asymmetry > ROUNDING_ASYMMETRY {
            details.notes.push(format!(
                "the matrix was symmetrised; its relative asymmetry is {asymmetry:.1e}"
            ));
        }
        if self.has_claimed_false_ray {
            let note =
                "Clarabel claimed a ray that the judge could not confirm, and was started again";
            details.notes.push(note.to_owned());
        }
    }
}

/// Does long work, and gives up waiting for it at the run's latest end or at a cancellation.
fn within_limits<T: Send + 'static>(
    task: &Task<'_>,
    call: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Stop> {
    let problem = task.problem;
    let facets = task.model.facets().unwrap_or(0) as usize * problem.blocks().len();
    let size = problem.rows() + problem.degrees_of_freedom().unwrap_or(0) + facets;
    if size < SMALLEST_SIZE_FOR_THREAD {
        return Ok(call());
    }
    let interruption = Interruption::new(&task.settings.cancellation, task.latest_end());
    unless_interrupted(interruption, call).ok_or_else(|| {
        let stop = task.stop_for_interruption();
        let reason = format!("{}; Clarabel was left in the middle of a step", stop.reason);
        Stop::new(stop.status, reason)
    })
}

fn refusal(error: impl std::fmt::Display) -> Stop {
    let reason = format!("Clarabel refused the problem: {error}");
    Stop::new(Status::Unsupported, reason)
}

/// Whether these impulses are so much larger than the velocities that they cause that they may lie
/// on a ray.
fn has_run_away(problem: &Problem, impulses: &[f64]) -> bool {
    let bound = RUNAWAY * max_abs(&problem.response(impulses));
    let mut parts = problem.block_parts();
    parts.any(|part| part.scale * max_abs(&impulses[part.rows]) > bound)
}

/// What one call of Clarabel gave.
pub(super) struct ClarabelRun {
    pub impulses: Vec<f64>,
    /// One for its start, and one for each step.
    pub marks: Vec<Mark>,
    status: SolverStatus,
}

impl ClarabelRun {
    pub fn steps(&self) -> u64 {
        self.marks.last().map_or(0, |mark| mark.iteration)
    }

    /// Whether Clarabel returned a certificate that there is no solution, in place of an iterate.
    fn claims_ray(&self) -> bool {
        matches!(
            self.status,
            SolverStatus::PrimalInfeasible
                | SolverStatus::DualInfeasible
                | SolverStatus::AlmostPrimalInfeasible
                | SolverStatus::AlmostDualInfeasible
        )
    }

    /// Whether the callback ended it before Clarabel would have.
    pub fn was_cut_short(&self) -> bool {
        self.status == SolverStatus::CallbackTerminated && self.steps() < MOST_STEPS
    }

    /// Why it ended. A cancelled run has no result, so it needs no stop of its own.
    pub fn stop(&self, settings: &Settings) -> Stop {
        let status = self.status;
        if status == SolverStatus::CallbackTerminated && self.steps() >= settings.max_iterations {
            Stop::iteration_limit(settings)
        } else if self.was_cut_short() {
            Stop::time_limit(settings)
        } else {
            Stop::finished(format!(
                "Clarabel reached the end of its accuracy, with the status {status}"
            ))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problems::slices::{difference, norm};
    use crate::problems::{Block, Fit, FrictionModel, Law, SparseMatrix};

    /// One contact with N = I and r = (−1, 3, 4), in the primal form and in the dual one.
    fn sliding_contacts() -> [Problem; 2] {
        let identity = SparseMatrix::assemble(3, 3, (0..3).map(|row| (row, row, 1.0)));
        let blocks = vec![Block::Contact(0.5)];
        let momentum = vec![-1.0, 3.0, 4.0];
        let problem =
            Problem::matrix_free(blocks, identity.clone(), &identity, momentum, vec![0.0; 3]);
        let problem = problem.unwrap();
        let assembled = problem.to_assembled().unwrap();
        [problem, assembled]
    }

    fn engine<'a>(
        problem: &'a Problem,
        model: FrictionModel,
        settings: &'a Settings,
    ) -> ClarabelEngine<'a> {
        let task = Task {
            problem,
            model,
            guess: None,
            settings,
            deadline: None,
        };
        ClarabelEngine::new(&task).unwrap()
    }

    #[test]
    fn both_forms_project_minus_r_on_the_cone_and_on_the_pyramid() {
        let settings = Settings::default();
        let box_friction = FrictionModel::pyramid(Law::Relaxed, 4, Fit::Outer).unwrap();
        for problem in sliding_contacts() {
            for (model, expected) in [
                (FrictionModel::RELAXED, [2.8, -0.84, -1.12]),
                (box_friction, [3.0, -1.5, -1.5]),
            ] {
                let mut engine = engine(&problem, model, &settings);
                let run = engine.solve(MOST_STEPS, Instant::now()).unwrap();
                let error = norm(&difference(&run.impulses, &expected));
                assert!(error < 1e-6, "{model}: {error}");
            }
        }
    }

    #[test]
    fn a_rerun_repeats_a_run_and_is_not_counted_as_work() {
        let settings = Settings::default();
        let [problem, _] = sliding_contacts();
        let mut engine = engine(&problem, FrictionModel::RELAXED, &settings);
        let run = engine.solve(3, Instant::now()).unwrap();
        assert!(run.was_cut_short());
        assert_eq!(engine.impulses_after(3), Some(run.impulses));
        assert_eq!(problem.work().factorizations, 4);
    }

    #[test]
    fn a_cancelled_run_takes_no_step() {
        let settings = Settings::default();
        settings.cancellation.cancel();
        let [problem, _] = sliding_contacts();
        let mut engine = engine(&problem, FrictionModel::RELAXED, &settings);
        assert_eq!(engine.solve(MOST_STEPS, Instant::now()).unwrap().steps(), 0);
        assert_eq!(engine.impulses_after(2), None);
    }
}
