//! One model's error in each step, from the state that the Coulomb cone has reached.

use super::findings::TurnError;
use super::reference::{ReferenceMotion, ReferenceStep};
use crate::common::Result;
use crate::common::sample::median;
use crate::harness::Bench;
use crate::harness::executor::Runner;
use crate::problems::FrictionModel;
use crate::problems::slices::difference;
use crate::studies::friction::plan::NEGLIGIBLE_ERROR;
use crate::studies::friction::tangent_frames::common_turn;
use crate::studies::friction::trajectory::accurate_impulses;

/// Each unsolved step may cost the whole time limit, so a model is given up after this many.
const MOST_UNSOLVED_STEPS: usize = 3;

/// The body that a model moves most wrongly in one step.
#[derive(Default)]
struct BodyError {
    /// Among the moving bodies.
    body: usize,
    error: f64,
}

pub(super) struct StepErrorMeter<'a> {
    pub bench: &'a Bench,
    pub motion: &'a ReferenceMotion,
    /// The least that each body's error is relative to. Without it, a graze would count as much as
    /// a blow.
    pub typical_changes: Vec<f64>,
    /// Seconds for each solve.
    pub time_limit: f64,
}

impl StepErrorMeter<'_> {
    /// Solves every step under a model whose pyramids are turned by so many degrees.
    pub fn measure(&self, model: FrictionModel, turn: f64) -> Result<TurnError> {
        let mut runner = Runner::new(self.bench);
        let mut measured = TurnError {
            turn,
            ..TurnError::default()
        };
        let mut sliding_errors = Vec::new();
        let mut unsolved_steps = 0;
        for step in &self.motion.steps {
            let Some(impulses) = self.solve(&mut runner, step, model, turn)? else {
                unsolved_steps += 1;
                if unsolved_steps == MOST_UNSOLVED_STEPS {
                    break;
                }
                continue;
            };
            let worst = self.worst_body(step, &impulses);
            measured.history.push([step.number as f64, worst.error]);
            if step.slides {
                sliding_errors.push(worst.error);
            }
            self.keep_if_worse(&mut measured, step, &worst);
        }
        measured.missing_steps = self.motion.steps.len() - measured.history.len();
        measured.median_error = (!sliding_errors.is_empty()).then(|| median(&sliding_errors));
        Ok(measured)
    }

    /// Of these turns, the one that gives the largest error in the step with this number.
    pub fn worst_turn_in(
        &self,
        number: u64,
        model: FrictionModel,
        turns: &[f64],
    ) -> Result<Option<f64>> {
        let Some(step) = self.motion.steps.iter().find(|step| step.number == number) else {
            return Ok(None);
        };
        let mut runner = Runner::new(self.bench);
        let mut largest_error = 0.0;
        let mut worst_turn = None;
        let mut unsolved_turns = 0;
        for &turn in turns {
            let Some(impulses) = self.solve(&mut runner, step, model, turn)? else {
                unsolved_turns += 1;
                if unsolved_turns == MOST_UNSOLVED_STEPS {
                    break;
                }
                continue;
            };
            let error = self.worst_body(step, &impulses).error;
            if error > largest_error {
                largest_error = error;
                worst_turn = Some(turn);
            }
        }
        Ok(worst_turn)
    }

    /// The step's impulses under the model, in the motion's own frames. Starting from the cone's
    /// keeps to their branch where Coulomb's law has several solutions.
    fn solve(
        &self,
        runner: &mut Runner<'_>,
        step: &ReferenceStep,
        model: FrictionModel,
        turn: f64,
    ) -> Result<Option<Vec<f64>>> {
        if model == FrictionModel::COULOMB || step.problem.contacts() == 0 {
            return Ok(Some(step.impulses.clone()));
        }
        let rotation = common_turn(&step.problem, turn.to_radians());
        let turned = step.problem.in_frames(&rotation)?;
        let guess = rotation.times(&step.impulses);
        let impulses = accurate_impulses(runner, &turned, model, Some(&guess), self.time_limit)?;
        Ok(impulses.map(|impulses| rotation.transposed_times(&impulses)))
    }

    fn worst_body(&self, step: &ReferenceStep, impulses: &[f64]) -> BodyError {
        let deviations = step
            .meter
            .speeds(&step.problem, &difference(impulses, &step.impulses));
        let mut worst = BodyError::default();
        for (body, (&deviation, change)) in deviations.iter().zip(&step.changes).enumerate() {
            let scale = change.max(self.typical_changes[body]);
            // If the cone never gives an impulse, any that a model gives is wholly wrong.
            let error = if scale > 0.0 {
                deviation / scale
            } else {
                f64::from(deviation > 0.0)
            };
            if error > worst.error {
                worst = BodyError { body, error };
            }
        }
        worst
    }

    fn keep_if_worse(&self, measured: &mut TurnError, step: &ReferenceStep, worst: &BodyError) {
        let earlier = measured.error.unwrap_or(0.0);
        measured.error = Some(earlier.max(worst.error));
        // Of steps whose errors are alike, as in a steady slide, the first is named.
        if worst.error > earlier + NEGLIGIBLE_ERROR {
            measured.step = Some(step.number);
            measured.body = step
                .meter
                .has_bodies()
                .then(|| self.motion.body_label(worst.body));
        }
    }
}
