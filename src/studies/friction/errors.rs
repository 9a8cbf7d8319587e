//! Solves one problem under every model, and measures each answer against a reference.
//!
//! An error is a difference of velocities, in the problem's [`ErrorNorm`]. The references are the
//! answers on the cone, one for each law.

use super::findings::{ErrorNorm, FacetingError, ProblemErrors};
use super::plan::{FrictionPlan, LAWS, NEGLIGIBLE_ERROR};
use super::race::{ACCURATE_SOLVER, SolverRace};
use super::slip::sliding_contacts;
use super::tangent_frames::{OWN_FRAMES, frame_count, rotation};
use crate::common::Result;
use crate::harness::Bench;
use crate::harness::executor::{RunRequest, Runner, side_by_side};
use crate::problems::slices::{difference, inner, norm};
use crate::problems::{
    ContactState, FrictionModel, Judge, Law, Measure, ModelFields, Problem, ProblemFile,
};
use crate::solvers::{Outcome, Settings, Status};

/// An answer is solved to the rough residual and from there to the fine one. The distance between
/// the two bounds the solver's error.
const ROUGH_TOLERANCE: f64 = 1e-7;
const FINE_TOLERANCE: f64 = 1e-9;

/// A model's error is shown only if the solver's is this many times smaller, or both are
/// negligible.
const SOLVER_ERROR_MARGIN: f64 = 10.0;
/// The second Coulomb reference, which only tests uniqueness, gets this many times the time limit.
const SECOND_REFERENCE_TIME_FACTOR: f64 = 5.0;

/// A well-solved answer, turned back to the file's own frames.
struct AccurateAnswer {
    impulses: Vec<f64>,
    /// The same, solved less well.
    rough_impulses: Vec<f64>,
    states: Vec<ContactState>,
}

/// How far an answer is from a reference.
struct Deviation {
    /// `None` if the solver's error could account for too much of it.
    model_error: Option<f64>,
    solver_error: f64,
    changed_contacts: usize,
}

/// One model in one set of frames, to be measured against the reference of its law.
struct PlannedPoint<'a> {
    model: FrictionModel,
    frames: u32,
    reference: Option<&'a AccurateAnswer>,
    /// The answer on the Coulomb cone.
    coulomb: Option<&'a AccurateAnswer>,
}

/// Measures the errors of all the plan's models on a problem.
pub(super) fn examine(
    bench: &Bench,
    name: String,
    file: &ProblemFile,
    plan: &FrictionPlan,
) -> Result<ProblemErrors> {
    let problem = &file.problem;
    let meter = ErrorMeter::new(bench, problem, plan);
    let references = side_by_side(&LAWS, plan.jobs, |&law| meter.reference(law))?;
    let coulomb = references[0].as_ref();
    let relaxed = references[1].as_ref();

    let mut errors = ProblemErrors {
        problem: name,
        problem_warnings: file.warnings.clone(),
        contacts: problem.contacts(),
        sliding_contacts: coulomb.map(|answer| sliding_contacts(problem, &answer.impulses)),
        frames: frame_count(problem, plan.rotations),
        norm: meter.norm,
        relaxation_error: None,
        relaxation_changed_contacts: None,
        reference_disagreement: None,
        points: Vec::new(),
    };
    if let Some(coulomb) = coulomb
        && let Some(relaxed) = relaxed
    {
        let relaxation = meter.deviation(relaxed, coulomb);
        errors.relaxation_error = relaxation.model_error;
        errors.relaxation_changed_contacts = Some(relaxation.changed_contacts);
        errors.reference_disagreement = meter.disagreement(coulomb, relaxed)?;
    }

    let mut points = Vec::new();
    for model in plan.models()? {
        let reference = match model.law() {
            Law::Coulomb => coulomb,
            Law::Relaxed => relaxed,
        };
        for frames in 0..errors.frames {
            points.push(PlannedPoint {
                model,
                frames,
                reference,
                coulomb,
            });
        }
    }
    errors.points = side_by_side(&points, plan.jobs, |point| meter.measure(point))?;
    meter.time_solvers(&mut errors.points)?;
    Ok(errors)
}

/// Finds answers to one problem, and the distances between them.
struct ErrorMeter<'a> {
    bench: &'a Bench,
    problem: &'a Problem,
    plan: &'a FrictionPlan,
    norm: ErrorNorm,
}

impl<'a> ErrorMeter<'a> {
    fn new(bench: &'a Bench, problem: &'a Problem, plan: &'a FrictionPlan) -> Self {
        let norm = match problem.degrees_of_freedom() {
            Some(_) => ErrorNorm::KineticEnergy,
            None => ErrorNorm::ContactVelocities,
        };
        Self {
            bench,
            problem,
            plan,
            norm,
        }
    }

    /// The answer on a law's cone, from a cold start.
    fn reference(&self, law: Law) -> Result<Option<AccurateAnswer>> {
        let time_limit = self.plan.reference_time_limit();
        self.accurate_answer(FrictionModel::cone(law), OWN_FRAMES, None, time_limit)
    }

    /// How far from the Coulomb reference a second one is, which starts from the relaxed answer.
    fn disagreement(
        &self,
        coulomb: &AccurateAnswer,
        relaxed: &AccurateAnswer,
    ) -> Result<Option<f64>> {
        let time_limit = SECOND_REFERENCE_TIME_FACTOR * self.plan.time_limit;
        let guess = Some(relaxed.impulses.as_slice());
        match self.accurate_answer(FrictionModel::COULOMB, OWN_FRAMES, guess, time_limit)? {
            Some(second) => Ok(self.deviation(&second, coulomb).model_error),
            None => Ok(None),
        }
    }

    fn measure(&self, point: &PlannedPoint<'_>) -> Result<FacetingError> {
        let mut measured = FacetingError {
            model: point.model,
            frames: point.frames,
            error: None,
            solver_error: None,
            total_error: None,
            changed_contacts: None,
            seconds: None,
            best: None,
        };
        let Some(reference) = point.reference else {
            return Ok(measured);
        };
        // Starting from the reference keeps to its branch where Coulomb's law has several
        // solutions.
        let guess = Some(reference.impulses.as_slice());
        let time_limit = self.plan.time_limit;
        let Some(answer) = self.accurate_answer(point.model, point.frames, guess, time_limit)?
        else {
            return Ok(measured);
        };

        let deviation = self.deviation(&answer, reference);
        measured.error = deviation.model_error;
        measured.solver_error = Some(deviation.solver_error);
        if let Some(coulomb) = point.coulomb {
            measured.total_error = self.deviation(&answer, coulomb).model_error;
        }
        if measured.error.is_some() {
            measured.changed_contacts = Some(deviation.changed_contacts);
        }
        Ok(measured)
    }

    /// Times each model that has an error in the file's own frames, with nothing beside it.
    fn time_solvers(&self, points: &mut [FacetingError]) -> Result<()> {
        for point in points {
            if point.frames == OWN_FRAMES && point.error.is_some() {
                let race = SolverRace {
                    bench: self.bench,
                    problems: &[self.problem],
                    model: point.model,
                    time_limit: self.plan.time_limit,
                };
                let result = race.run()?;
                point.seconds = result.accurate_solver_seconds;
                point.best = result.best;
            }
        }
        Ok(())
    }

    /// Solves a model in a set of frames, from a guess in the file's own. Each of the two solves
    /// may take `time_limit` seconds.
    fn accurate_answer(
        &self,
        model: FrictionModel,
        frames: u32,
        guess: Option<&[f64]>,
        time_limit: f64,
    ) -> Result<Option<AccurateAnswer>> {
        let rotation = rotation(self.problem, self.plan.seed, frames);
        let turned = self.problem.in_frames(&rotation)?;

        let mut rough_request = request(model, ROUGH_TOLERANCE, time_limit);
        rough_request.guess = guess.map(|guess| rotation.times(guess));
        let Some(rough) = self.solved(&turned, &rough_request)? else {
            return Ok(None);
        };
        let fine_request =
            request(model, FINE_TOLERANCE, time_limit).starting_from(Some(&rough.impulses));
        let Some(fine) = self.solved(&turned, &fine_request)? else {
            return Ok(None);
        };

        let judge = Judge::new(&turned, model, Measure::Scaled);
        Ok(Some(AccurateAnswer {
            impulses: rotation.transposed_times(&fine.impulses),
            rough_impulses: rotation.transposed_times(&rough.impulses),
            states: judge.states(&fine.impulses, &fine.velocities),
        }))
    }

    /// A run's outcome, if the judge finds it solved.
    fn solved(&self, problem: &Problem, request: &RunRequest) -> Result<Option<Outcome>> {
        let outcome = Runner::new(self.bench).solve(problem, request)?;
        Ok((outcome.run.status == Status::Solved).then_some(outcome))
    }

    fn deviation(&self, answer: &AccurateAnswer, reference: &AccurateAnswer) -> Deviation {
        let scale = self.scale(answer, reference);
        let distance = |a: &[f64], b: &[f64]| self.velocity_change(&difference(a, b)) / scale;
        let error = distance(&answer.impulses, &reference.impulses);
        let solver_error = distance(&answer.impulses, &answer.rough_impulses)
            + distance(&reference.impulses, &reference.rough_impulses);
        let is_resolved = SOLVER_ERROR_MARGIN * solver_error <= error;
        let is_negligible = solver_error.max(error) <= NEGLIGIBLE_ERROR;
        let states = answer.states.iter().zip(&reference.states);
        Deviation {
            model_error: (is_resolved || is_negligible).then_some(error),
            solver_error,
            changed_contacts: states.filter(|(state, other)| state != other).count(),
        }
    }

    /// What the distance between two answers is relative to; 1 if nothing moves.
    fn scale(&self, answer: &AccurateAnswer, reference: &AccurateAnswer) -> f64 {
        match self.norm {
            ErrorNorm::KineticEnergy => {
                for impulses in [&reference.impulses, &answer.impulses] {
                    let change = self.velocity_change(impulses);
                    if change > 0.0 {
                        return change;
                    }
                }
                1.0
            }
            ErrorNorm::ContactVelocities => {
                let judge = Judge::new(self.problem, FrictionModel::COULOMB, Measure::Scaled);
                judge.scaled_divisor().unwrap_or(1.0)
            }
        }
    }

    /// The norm of the change of velocity that these impulses cause: √(γᵀNγ) or ‖Nγ‖.
    fn velocity_change(&self, impulses: &[f64]) -> f64 {
        let response = self.problem.response(impulses);
        match self.norm {
            ErrorNorm::KineticEnergy => inner(impulses, &response).max(0.0).sqrt(),
            ErrorNorm::ContactVelocities => norm(&response),
        }
    }
}

/// A cold start on one thread.
fn request(model: FrictionModel, tolerance: f64, time_limit: f64) -> RunRequest {
    let settings = Settings {
        tolerance,
        threads: 1,
        time_limit: Some(time_limit),
        ..Settings::default()
    };
    RunRequest::new(ACCURATE_SOLVER, ModelFields::exactly(model), &settings)
}
