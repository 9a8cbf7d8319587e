//! Measures every model of the plan along one motion.

use super::drift::DriftMeter;
use super::findings::{Drift, ModelOnMotion, MotionErrors, Nudge, TurnError};
use super::reference::{ReferenceMotion, ReferenceStep};
use super::step_errors::StepErrorMeter;
use crate::common::Result;
use crate::dynamics::Scene;
use crate::harness::Bench;
use crate::harness::executor::side_by_side;
use crate::harness::source::Source;
use crate::problems::{FrictionModel, Problem, ProblemFile};

use crate::studies::friction::plan::{FrictionPlan, NEGLIGIBLE_ERROR};
use crate::studies::friction::race::SolverRace;

/// The turns at which a pyramid follows the whole motion, by default.
const MOST_DEFAULT_TURNS: usize = 12;
const FEWEST_DEFAULT_TURNS: usize = 3;
/// Between those, the turns times the contacts of all steps. Many contacts slide in all directions
/// at once, and so meet their worst in fewer turns.
const DEFAULT_TURNED_CONTACTS: usize = 24_000;
/// A slide's error peaks sharply where it is about to change from one edge to the next. So the
/// worst step is tried at this many turns, which finds that peak to within 2%.
const FINE_TURNS: u32 = 120;
/// The steps on which the solvers are timed.
const TIMED_STEPS: usize = 8;
/// In m/s. If even this push takes the bodies far, no model can follow the motion.
const TINY_NUDGE: f64 = 1e-9;
/// The seeds of each nudge's directions.
const NUDGE_SEEDS: u64 = 3;

/// Steps a scene on the Coulomb cone, and measures each model's errors and drift.
pub(crate) fn examine_scene(
    bench: &Bench,
    scene: &Scene,
    plan: &FrictionPlan,
    show_progress: &(dyn Fn(&str) + Sync),
) -> Result<MotionErrors> {
    let (motion, trajectory) = ReferenceMotion::of_scene(bench, scene, plan)?;
    let drift_meter = DriftMeter {
        bench,
        scene,
        reference: &trajectory,
        body_labels: &motion.body_labels,
        time_limit: plan.time_limit,
    };
    MotionExamination::new(bench, &motion, plan, Some(drift_meter)).run(show_progress)
}

/// Measures each model's errors from the recorded states of one sequence.
pub(crate) fn examine_sequence(
    bench: &Bench,
    name: String,
    sources: &[&Source],
    plan: &FrictionPlan,
    read: impl Fn(&Source) -> Result<ProblemFile>,
    show_progress: &(dyn Fn(&str) + Sync),
) -> Result<MotionErrors> {
    let motion = ReferenceMotion::of_sequence(bench, name, sources, plan, read)?;
    MotionExamination::new(bench, &motion, plan, None).run(show_progress)
}

struct MotionExamination<'a> {
    plan: &'a FrictionPlan,
    error_meter: StepErrorMeter<'a>,
    /// `None` for a sequence, which cannot be stepped.
    drift_meter: Option<DriftMeter<'a>>,
}

impl<'a> MotionExamination<'a> {
    fn new(
        bench: &'a Bench,
        motion: &'a ReferenceMotion,
        plan: &'a FrictionPlan,
        drift_meter: Option<DriftMeter<'a>>,
    ) -> Self {
        let error_meter = StepErrorMeter {
            bench,
            motion,
            typical_change: motion.typical_change(),
            time_limit: plan.time_limit,
        };
        Self {
            plan,
            error_meter,
            drift_meter,
        }
    }

    fn run(&self, show_progress: &(dyn Fn(&str) + Sync)) -> Result<MotionErrors> {
        let motion = self.error_meter.motion;
        let mut models = side_by_side(&self.plan.models()?, self.plan.jobs, |&model| {
            show_progress(&format!("{}: {model}", motion.name));
            self.measure(model)
        })?;
        // The solvers are timed with nothing beside them.
        let problems = self.timed_problems();
        for found in &mut models {
            show_progress(&format!("{}: timing the {}", motion.name, found.model));
            let race = SolverRace {
                bench: self.error_meter.bench,
                problems: &problems,
                model: found.model,
                time_limit: self.plan.time_limit,
            };
            found.best = race.run()?.best;
        }
        let mut errors = MotionErrors {
            motion: motion.name.clone(),
            headline: String::new(),
            recommendations: Vec::new(),
            warnings: motion.warnings.clone(),
            steps: motion.all_steps,
            measured_steps: motion.steps.len(),
            sliding_steps: motion.steps.iter().filter(|step| step.slides).count(),
            has_coulomb_states: motion.has_coulomb_states,
            typical_change: self.error_meter.typical_change,
            nudges: self.nudges()?,
            models,
        };
        errors.recommendations = errors.recommend(self.plan.target_error);
        errors.headline = errors.write_headline(self.plan.target_error);
        Ok(errors)
    }

    fn measure(&self, model: FrictionModel) -> Result<ModelOnMotion> {
        let turns = self.errors_by_turn(model)?;
        let worst = worst_of(&turns).clone();
        let is_turned_worse = worst.turn > 0.0 && worst.error > Some(NEGLIGIBLE_ERROR);
        Ok(ModelOnMotion {
            model,
            drift: self.drift(model, 0.0)?,
            turned_drift: if is_turned_worse {
                self.drift(model, worst.turn)?
            } else {
                None
            },
            best: None,
            worst,
            turns,
        })
    }

    /// In rising order of the turns. A cone needs no turning.
    fn errors_by_turn(&self, model: FrictionModel) -> Result<Vec<TurnError>> {
        let meter = &self.error_meter;
        let Some(facets) = model.facets() else {
            return Ok(vec![meter.measure(model, 0.0)?]);
        };
        let mut errors = Vec::new();
        for turn in even_turns(facets, self.turn_count()) {
            errors.push(meter.measure(model, turn)?);
        }
        if errors.len() > 1
            && let Some(step) = worst_of(&errors).step
            && let Some(turn) = meter.worst_turn_in(step, model, &even_turns(facets, FINE_TURNS))?
            && let Err(place) = errors.binary_search_by(|tried| tried.turn.total_cmp(&turn))
        {
            errors.insert(place, meter.measure(model, turn)?);
        }
        Ok(errors)
    }

    fn turn_count(&self) -> u32 {
        let steps = &self.error_meter.motion.steps;
        let contacts: usize = steps.iter().map(|step| step.problem.contacts()).sum();
        let affordable = DEFAULT_TURNED_CONTACTS / contacts.max(1);
        let default = affordable.clamp(FEWEST_DEFAULT_TURNS, MOST_DEFAULT_TURNS) as u32;
        self.plan
            .rotations
            .map_or(default, |rotations| rotations + 1)
    }

    fn drift(&self, model: FrictionModel, turn: f64) -> Result<Option<Drift>> {
        match &self.drift_meter {
            Some(meter) => meter.of_model(model, turn).map(Some),
            None => Ok(None),
        }
    }

    /// Evenly spread over the steps in which a contact slides, or else over those with a contact.
    fn timed_problems(&self) -> Vec<&Problem> {
        let steps = &self.error_meter.motion.steps;
        let any_slides = steps.iter().any(|step| step.slides);
        let is_telling = |step: &&ReferenceStep| {
            if any_slides {
                step.slides
            } else {
                step.problem.contacts() > 0
            }
        };
        let telling: Vec<&ReferenceStep> = steps.iter().filter(is_telling).collect();
        let stride = telling.len().div_ceil(TIMED_STEPS).max(1);
        telling
            .into_iter()
            .step_by(stride)
            .map(|step| &step.problem)
            .collect()
    }

    /// A tiny push, and one as large as the error that the target allows in one step.
    fn nudges(&self) -> Result<Vec<Nudge>> {
        let Some(meter) = &self.drift_meter else {
            return Ok(Vec::new());
        };
        let allowed_error = self.plan.target_error * self.error_meter.typical_change;
        let mut speeds = vec![TINY_NUDGE];
        if allowed_error > TINY_NUDGE {
            speeds.push(allowed_error);
        }
        let seeds: Vec<u64> = (0..NUDGE_SEEDS)
            .map(|offset| self.plan.seed.wrapping_add(offset))
            .collect();
        let mut nudges = Vec::new();
        for speed in speeds {
            let drifts = side_by_side(&seeds, self.plan.jobs, |&seed| meter.of_nudge(speed, seed))?;
            let largest = drifts
                .into_iter()
                .max_by(|one, other| one.distance.total_cmp(&other.distance));
            nudges.extend(largest.map(|drift| Nudge { speed, drift }));
        }
        Ok(nudges)
    }
}

/// So many angles in degrees, from 0. A pyramid repeats after the angle of one facet.
fn even_turns(facets: u32, count: u32) -> Vec<f64> {
    let angle = |turn: u32| 360.0 * f64::from(turn) / f64::from(facets * count);
    (0..count).map(angle).collect()
}

/// The first that has the largest error.
fn worst_of(turns: &[TurnError]) -> &TurnError {
    let mut worst = &turns[0];
    for turn in turns {
        if turn.error > worst.error {
            worst = turn;
        }
    }
    worst
}
