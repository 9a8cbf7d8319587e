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
/// worst step is tried at this many turns, which finds that peak to within
/// [`super::recommendation::TURN_SEARCH_SHORTFALL`].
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
    let drift_meter = (!motion.steps.is_empty()).then_some(drift_meter);
    MotionExamination::new(bench, &motion, plan, drift_meter).run(show_progress)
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
    /// `None` for a sequence, which cannot be stepped, and if no step was solved on the cone.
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
            typical_changes: motion.typical_changes(),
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
        let mut tried_models = self.plan.models()?;
        if motion.is_planar() {
            tried_models.retain(|model| model.facets().is_none());
        }
        let mut models = side_by_side(&tried_models, self.plan.jobs, |&model| {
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
            typical_changes: self.error_meter.typical_changes.clone(),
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
        let mut turned_drifts = Vec::new();
        // The turn that gives the largest error in one step may give hardly any drift.
        for turned in &turns[1..] {
            if turned.error > Some(NEGLIGIBLE_ERROR) {
                turned_drifts.extend(self.drift(model, turned.turn)?);
            }
        }
        Ok(ModelOnMotion {
            model,
            drift: self.drift(model, 0.0)?,
            turned_drift: Drift::largest_of(&turned_drifts),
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

    /// A tiny push, and one as large as the error that the target allows each body in one step.
    fn nudges(&self) -> Result<Vec<Nudge>> {
        let Some(meter) = &self.drift_meter else {
            return Ok(Vec::new());
        };
        let changes = &self.error_meter.typical_changes;
        let tiny_speeds = vec![TINY_NUDGE; meter.body_labels.len()];
        let allowed_errors = changes.iter().map(|change| self.plan.target_error * change);
        let seeds: Vec<u64> = (0..NUDGE_SEEDS)
            .map(|offset| self.plan.seed.wrapping_add(offset))
            .collect();
        let mut nudges = Vec::new();
        for speeds in [tiny_speeds, allowed_errors.collect()] {
            let speed = speeds.iter().copied().fold(0.0, f64::max);
            if speed < TINY_NUDGE {
                continue;
            }
            let drifts = side_by_side(&seeds, self.plan.jobs, |&seed| {
                meter.of_nudge(&speeds, seed)
            })?;
            nudges.extend(Drift::largest_of(&drifts).map(|drift| Nudge {
                speed,
                coasting_distance: speed * meter.duration(),
                drift,
            }));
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
