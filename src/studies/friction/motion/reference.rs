//! The motion against which the models are measured: each step's problem, with its answer on the
//! Coulomb cone.

use std::ops::ControlFlow;

use super::body_speeds::SpeedMeter;
use crate::common::Result;
use crate::common::sample::median;
use crate::common::words::counted;
use crate::dynamics::{RunMonitor, Scene, Simulation, Step};
use crate::harness::Bench;
use crate::harness::executor::{RunRequest, Runner};
use crate::harness::source::Source;
use crate::problems::{FrictionModel, Law, ModelFields, Problem, ProblemFile};
use crate::solvers::Settings;
use crate::studies::friction::plan::FrictionPlan;
use crate::studies::friction::set_contacts::set_contact_warnings;
use crate::studies::friction::slip::sliding_contacts;
use crate::studies::friction::trajectory::{AccurateStepper, Trajectory, accurate_impulses};

/// A change of velocity below this share of the motion's largest is rounding.
const ROUNDING_SHARE: f64 = 1e-6;

/// One step that was solved on the Coulomb cone.
pub(super) struct ReferenceStep {
    pub number: u64,
    pub problem: Problem,
    pub impulses: Vec<f64>,
    pub meter: SpeedMeter,
    /// What the impulses change of each body's velocity.
    pub changes: Vec<f64>,
    /// Whether a contact slides.
    pub slides: bool,
}

impl ReferenceStep {
    fn new(number: u64, problem: Problem, impulses: Vec<f64>) -> Self {
        let meter = SpeedMeter::of(&problem);
        Self {
            number,
            changes: meter.speeds(&problem, &impulses),
            slides: sliding_contacts(&problem, &impulses) > 0,
            meter,
            problem,
            impulses,
        }
    }
}

pub(super) struct ReferenceMotion {
    pub name: String,
    /// The steps that the motion has, solved or not.
    pub all_steps: usize,
    pub steps: Vec<ReferenceStep>,
    /// What the moving bodies are called. Empty for a sequence, whose files hold no names.
    pub body_labels: Vec<String>,
    pub has_coulomb_states: bool,
    pub warnings: Vec<String>,
}

impl ReferenceMotion {
    fn new(name: String, all_steps: usize) -> Self {
        Self {
            name,
            all_steps,
            steps: Vec::new(),
            body_labels: Vec::new(),
            has_coulomb_states: true,
            warnings: Vec::new(),
        }
    }

    /// Steps a scene on the Coulomb cone, whichever law it names, as far as the steps can be
    /// solved.
    pub fn of_scene(
        bench: &Bench,
        scene: &Scene,
        plan: &FrictionPlan,
    ) -> Result<(Self, Trajectory)> {
        let mut motion = Self::new(plan.scene_title(), scene.steps as usize);
        let world = &scene.world;
        for (index, body) in world.bodies.iter().enumerate() {
            if world.is_free(body) {
                motion.body_labels.push(world.label_of(index));
            }
        }
        let mut monitor = RunMonitor::new(scene.steps);
        let mut keep_step = |_: &Simulation, step: &Step| {
            if Trajectory::accepts(step) {
                motion.add(
                    step.statistics.step,
                    step.problem.clone(),
                    step.impulses.clone(),
                );
            }
            Ok(ControlFlow::Continue(()))
        };
        let stepper = AccurateStepper {
            bench,
            model: FrictionModel::COULOMB,
            time_limit: plan.reference_time_limit(),
        };
        let trajectory = stepper.run_to(
            scene.clone(),
            scene.steps,
            vec![&mut keep_step, &mut monitor],
        )?;
        for warning in monitor.into_warnings() {
            motion.warn(warning.message);
        }
        if !trajectory.is_complete {
            motion.warn(format!(
                "step {} could not be solved on the Coulomb cone, so the motion ends there; try \
                 a larger --time-limit or fewer bodies",
                motion.steps.len() + 1
            ));
        }
        if world.space.is_planar() {
            motion.warn(
                "facets do not apply to a planar scene, so only the laws can differ".to_owned(),
            );
        }
        Ok((motion, trajectory))
    }

    /// Solves the steps of one sequence on the Coulomb cone. `read` gives each one's file.
    pub fn of_sequence(
        bench: &Bench,
        name: String,
        sources: &[&Source],
        plan: &FrictionPlan,
        read: impl Fn(&Source) -> Result<ProblemFile>,
    ) -> Result<Self> {
        let mut motion = Self::new(name, sources.len());
        let mut runner = Runner::new(bench);
        for source in sources {
            let Some(place) = source.place() else {
                continue;
            };
            let file = read(source)?;
            if let Some(limits) = &place.sequence.recorded_with {
                motion.note_recording(bench, &limits.solver, &file);
            }
            let guess = file.guesses.first().map(Vec::as_slice);
            let time_limit = plan.reference_time_limit();
            let model = FrictionModel::COULOMB;
            if let Some(impulses) =
                accurate_impulses(&mut runner, &file.problem, model, guess, time_limit)?
            {
                motion.add(place.step.step, file.problem, impulses);
            }
        }
        let unsolved = motion.all_steps - motion.steps.len();
        if unsolved > 0 {
            motion.warn(format!(
                "{} could not be solved on the Coulomb cone; try a larger --time-limit",
                counted(unsolved, "step")
            ));
        }
        Ok(motion)
    }

    /// Notes if the solver that recorded a step had the relaxed law.
    fn note_recording(&mut self, bench: &Bench, spec: &str, file: &ProblemFile) {
        let request = RunRequest::new(spec, ModelFields::default(), &Settings::default());
        let recorder = request.contender_under(bench.registry(), file.law);
        let law = recorder.map(|recorder| recorder.model().law()).ok();
        if law.or(file.law) == Some(Law::Relaxed) {
            self.has_coulomb_states = false;
            self.warn(
                "it was recorded under the relaxed law, which leaves sliding contacts apart and \
                 hides their errors; record it with `-s auto --law coulomb`, or use --scene"
                    .to_owned(),
            );
        }
    }

    fn add(&mut self, number: u64, problem: Problem, impulses: Vec<f64>) {
        let has_sets = |problem: &Problem| problem.set_contacts().next().is_some();
        if has_sets(&problem) && !self.steps.iter().any(|step| has_sets(&step.problem)) {
            for warning in set_contact_warnings(&problem) {
                self.warn(format!("from step {number}, {warning}"));
            }
        }
        self.steps
            .push(ReferenceStep::new(number, problem, impulses));
    }

    fn warn(&mut self, warning: String) {
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// The median change of a body's velocity in one step, among the bodies that get any; 0 if none
    /// does.
    pub fn typical_change(&self) -> f64 {
        let mut changes = Vec::new();
        for step in &self.steps {
            changes.extend(&step.changes);
        }
        let largest = changes.iter().copied().fold(0.0, f64::max);
        changes.retain(|&change| change > ROUNDING_SHARE * largest);
        if changes.is_empty() {
            0.0
        } else {
            median(&changes)
        }
    }

    /// What the moving body with this index is called.
    pub fn body_label(&self, index: usize) -> String {
        match self.body_labels.get(index) {
            Some(label) => label.clone(),
            None => format!("moving body {}", index + 1),
        }
    }
}
