//! Collects a simulation's warnings as it runs.

use std::ops::ControlFlow;

use super::energy::EnergyBalance;
use super::overlap::OverlapWatch;
use super::single_step::{fast_rotation, open_joint};
use super::solves::SolveWatch;
use super::tunnelling::StepPaths;
use super::warning::{SimulationWarning, Symptom, WarningKind};
use crate::common::Result;
use crate::dynamics::body::Body;
use crate::dynamics::{Simulation, Step, StepObserver};

/// Among warnings of one step, the likelier cause comes first.
const KINDS: [WarningKind; 6] = [
    WarningKind::Unconverged,
    WarningKind::Rotation,
    WarningKind::Tunnelling,
    WarningKind::Penetration,
    WarningKind::JointError,
    WarningKind::Energy,
];

/// Looks for each kind of fault until it has found it once.
pub(crate) struct RunMonitor {
    warnings: Vec<SimulationWarning>,
    /// The bodies at the start of the step.
    before: Vec<Body>,
    /// It starts with the first step, once the bodies have been moved apart.
    energy: Option<EnergyBalance>,
    overlaps: OverlapWatch,
    solves: SolveWatch,
}

impl RunMonitor {
    pub fn new(planned_steps: u64) -> Self {
        Self {
            warnings: Vec::new(),
            before: Vec::new(),
            energy: None,
            overlaps: OverlapWatch::default(),
            solves: SolveWatch::new(planned_steps),
        }
    }

    /// The earliest first, since it often causes the others.
    pub fn into_warnings(mut self) -> Vec<SimulationWarning> {
        self.warnings.sort_by_key(|warning| warning.step);
        self.warnings
    }

    fn look_for(
        &mut self,
        kind: WarningKind,
        simulation: &Simulation,
        step: &Step,
    ) -> Option<Symptom> {
        let before = &self.before;
        match kind {
            WarningKind::Energy => self.energy.as_mut()?.check(simulation, step, before),
            WarningKind::JointError => open_joint(simulation, step),
            WarningKind::Penetration => self.overlaps.check(simulation, step),
            WarningKind::Tunnelling => StepPaths {
                simulation,
                step,
                before,
            }
            .check(),
            WarningKind::Rotation => fast_rotation(simulation, step),
            WarningKind::Unconverged => self.solves.check(simulation, step),
        }
    }
}

impl StepObserver for RunMonitor {
    fn before_step(&mut self, simulation: &Simulation) -> Result<()> {
        self.before.clone_from(&simulation.world.bodies);
        self.energy
            .get_or_insert_with(|| EnergyBalance::new(simulation));
        Ok(())
    }

    fn after_step(&mut self, simulation: &Simulation, step: &Step) -> Result<ControlFlow<()>> {
        // A step that fails is an error, and has not moved the bodies.
        if step.failure.is_some() {
            return Ok(ControlFlow::Continue(()));
        }
        for kind in KINDS {
            let is_known = self.warnings.iter().any(|warning| warning.kind == kind);
            if !is_known && let Some(symptom) = self.look_for(kind, simulation, step) {
                self.warnings.push(symptom.into_warning(kind, simulation));
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}
