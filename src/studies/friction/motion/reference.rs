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
use crate::problems::{Block, FrictionModel, Law, ModelFields, Problem, ProblemFile};
use crate::solvers::Settings;
use crate::studies::friction::plan::FrictionPlan;
use crate::studies::friction::set_contacts::set_contact_warnings;
use crate::studies::friction::slip::sliding_contacts;
use crate::studies::friction::trajectory::{AccurateStepper, Trajectory, accurate_impulses};

/// A change of velocity below this share of the motion's largest is too near the solver's error to
/// divide by.
const LEAST_CHANGE_SHARE: f64 = 1e-4;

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

    /// For each body, its median change of velocity over the steps in which it gets one. Each has
    /// its own, so that a fast mechanism elsewhere in the scene cannot hide its errors.
    pub fn typical_changes(&self) -> Vec<f64> {
        let all_changes = self.steps.iter().flat_map(|step| &step.changes);
        let least_change = LEAST_CHANGE_SHARE * all_changes.copied().fold(0.0, f64::max);
        let bodies = self.steps.iter().map(|step| step.changes.len()).max();
        let mut typical_changes = Vec::new();
        for body in 0..bodies.unwrap_or(0) {
            let own = self.steps.iter().filter_map(|step| step.changes.get(body));
            let mut changes: Vec<f64> = own.copied().collect();
            changes.retain(|&change| change > least_change);
            if changes.is_empty() {
                typical_changes.push(least_change);
            } else {
                typical_changes.push(median(&changes));
            }
        }
        typical_changes
    }

    /// Whether it has planar contacts and none that a pyramid can stand for.
    pub fn is_planar(&self) -> bool {
        let mut has_planar_contact = false;
        for part in self
            .steps
            .iter()
            .flat_map(|step| step.problem.block_parts())
        {
            if part.takes_facets() {
                return false;
            }
            has_planar_contact |= matches!(part.block, Block::PlanarContact(_));
        }
        has_planar_contact
    }

    /// What the moving body with this index is called.
    pub fn body_label(&self, index: usize) -> String {
        match self.body_labels.get(index) {
            Some(label) => label.clone(),
            None => format!("moving body {}", index + 1),
        }
    }
}
