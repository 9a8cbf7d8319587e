//! One real problem under every model, with each error measured against a reference.
//!
//! An error is a difference of velocities. Where M is known it is in the kinetic-energy norm,
//! ‖Δv‖²_M = ΔγᵀNΔγ, relative to the change of velocity that the reference's impulses cause. Otherwise
//! it is ‖Δu‖/‖r̃‖.

use std::f64::consts::TAU;

use rand::{RngExt, SeedableRng};
use serde::Serialize;

use super::{FITS, Plan, each};
use crate::common::Result;
use crate::problems::real::{difference, inner, norm};
use crate::problems::{
    Block, FrictionModel, Judge, Law, Measure, ModelFields, Problem, ProblemFile, SparseMatrix,
};
use crate::solvers::{Outcome, Registry, Settings, Status};

/// A point is solved to the first residual and then to the second. The distance between the two answers
/// bounds the solver's error.
const TOLERANCES: [f64; 2] = [1e-7, 1e-9];
/// A model's error is shown only if the solver's is this many times smaller, or both are negligible.
const MARGIN: f64 = 10.0;
pub(super) const NEGLIGIBLE: f64 = 1e-5;

#[derive(Clone, Serialize)]
pub(crate) struct Point {
    #[serde(flatten)]
    pub model: FrictionModel,
    /// 0 for the file's own tangent frames.
    pub frames: u32,
    /// Against the cone under the same law; `None` for a missing point.
    pub error: Option<f64>,
    pub solver_error: Option<f64>,
    /// Contacts that are open, sticking or sliding here and not on the cone.
    pub changed_contacts: Option<usize>,
    /// `auto` from a cold start to 1e-8, in the file's own frames; `None` if it ran out of time.
    pub seconds: Option<f64>,
}

#[derive(Serialize)]
pub(crate) struct Findings {
    pub problem: String,
    /// What a reader of the result should know about the problem.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub problem_warnings: Vec<String>,
    pub contacts: usize,
    /// The sets of tangent frames: the file's own, then its rotations.
    pub frames: u32,
    /// `kinetic energy` or `contact velocities`.
    pub norm: &'static str,
    /// The relaxed cone against the Coulomb cone.
    pub relaxation_error: Option<f64>,
    pub relaxation_changed_contacts: Option<usize>,
    /// Between two Coulomb references that were reached from different starts.
    pub reference_disagreement: Option<f64>,
    pub points: Vec<Point>,
}

/// A well-solved answer in the file's own frames.
struct Answer {
    impulses: Vec<f64>,
    /// The same, solved less well.
    rough: Vec<f64>,
    states: Vec<usize>,
}

struct Bench<'a> {
    registry: &'a Registry,
    problem: &'a Problem,
    plan: &'a Plan,
}

impl Bench<'_> {
    fn run(
        &self,
        problem: &Problem,
        model: FrictionModel,
        guess: Option<&[f64]>,
        tolerance: f64,
        patience: f64,
    ) -> Result<Option<Outcome>> {
        let settings = Settings {
            tolerance,
            threads: 1,
            time_limit: Some(patience * self.plan.time_limit),
            ..Settings::default()
        };
        let outcome = self
            .registry
            .contender_with("auto", ModelFields::exactly(model))?
            .run_from(problem, guess, &settings)?;
        Ok(Some(outcome).filter(|outcome| outcome.run.status == Status::Solved))
    }

    /// The matrix that takes vectors from the file's tangent frames to set number `frames`.
    fn rotation(&self, frames: u32) -> SparseMatrix {
        let (mut generator, mut entries) = (
            rand_pcg::Pcg64Mcg::seed_from_u64(self.plan.seed ^ u64::from(frames) << 48),
            Vec::new(),
        );
        for (index, block) in self.problem.blocks().iter().enumerate() {
            let (rows, (sin, cos)) = (
                self.problem.block_rows(index),
                (generator.random_range(0.0..TAU) * f64::from(frames > 0)).sin_cos(),
            );
            match (block, rows.start) {
                (Block::Contact(_), at) => entries.extend([
                    (at, at, 1.0),
                    (at + 1, at + 1, cos),
                    (at + 1, at + 2, sin),
                    (at + 2, at + 1, -sin),
                    (at + 2, at + 2, cos),
                ]),
                _ => entries.extend(rows.map(|row| (row, row, 1.0))),
            }
        }
        SparseMatrix::assemble(self.problem.rows(), self.problem.rows(), entries)
    }

    fn answer(
        &self,
        model: FrictionModel,
        frames: u32,
        guess: Option<&[f64]>,
        patience: f64,
    ) -> Result<Option<Answer>> {
        let rotation = self.rotation(frames);
        let (problem, guess) = (
            self.problem.in_frames(&rotation)?,
            guess.map(|guess| rotation.times(guess)),
        );
        let Some(rough) = self.run(&problem, model, guess.as_deref(), TOLERANCES[0], patience)?
        else {
            return Ok(None);
        };
        let fine = self.run(
            &problem,
            model,
            Some(&rough.impulses),
            TOLERANCES[1],
            patience,
        )?;
        Ok(fine.map(|fine| Answer {
            states: Judge::new(&problem, model, Measure::Scaled)
                .contact_states(&fine.impulses, &fine.velocities)
                .collect(),
            impulses: rotation.transposed_times(&fine.impulses),
            rough: rotation.transposed_times(&rough.impulses),
        }))
    }

    fn size(&self, impulses: &[f64]) -> f64 {
        let response = self.problem.response(impulses);
        if self.problem.degrees_of_freedom().is_some() {
            inner(impulses, &response).max(0.0).sqrt()
        } else {
            norm(&response)
        }
    }

    /// The model's error if it can be trusted, the solver's, and the contacts that change their state.
    fn compare(&self, answer: &Answer, reference: &Answer) -> (Option<f64>, f64, usize) {
        let scale = if self.problem.degrees_of_freedom().is_some() {
            [&reference.impulses, &answer.impulses]
                .map(|impulses| self.size(impulses))
                .into_iter()
                .find(|&size| size > 0.0)
        } else {
            Judge::new(self.problem, FrictionModel::COULOMB, Measure::Scaled).scaled_divisor()
        };
        let scale = scale.unwrap_or(1.0);
        let apart = |a: &[f64], b: &[f64]| self.size(&difference(a, b)) / scale;
        let (error, own) = (
            apart(&answer.impulses, &reference.impulses),
            apart(&answer.impulses, &answer.rough) + apart(&reference.impulses, &reference.rough),
        );
        let changed = answer
            .states
            .iter()
            .zip(&reference.states)
            .filter(|(a, b)| a != b)
            .count();
        (
            (MARGIN * own <= error || own.max(error) <= NEGLIGIBLE).then_some(error),
            own,
            changed,
        )
    }

    fn point(
        &self,
        model: FrictionModel,
        frames: u32,
        reference: Option<&Answer>,
    ) -> Result<Point> {
        let mut point = Point {
            model,
            frames,
            error: None,
            solver_error: None,
            changed_contacts: None,
            seconds: None,
        };
        let Some(reference) = reference else {
            return Ok(point);
        };
        // Starting from the reference keeps to its branch where Coulomb's law has several solutions.
        if let Some(answer) = self.answer(model, frames, Some(&reference.impulses), 1.0)? {
            let (error, own, changed) = self.compare(&answer, reference);
            (point.error, point.solver_error, point.changed_contacts) =
                (error, Some(own), error.map(|_| changed));
        }
        if frames == 0 && point.error.is_some() {
            point.seconds = self
                .run(
                    self.problem,
                    model,
                    None,
                    Settings::default().tolerance,
                    1.0,
                )?
                .map(|outcome| outcome.run.seconds);
        }
        Ok(point)
    }
}

pub(super) fn examine(
    registry: &Registry,
    name: String,
    file: &ProblemFile,
    plan: &Plan,
) -> Result<Findings> {
    // Every point rests on the references, so they get longer.
    const PATIENCE: f64 = 10.0;
    let problem = &file.problem;
    let (bench, laws) = (
        Bench {
            registry,
            problem,
            plan,
        },
        [Law::Coulomb, Law::Relaxed],
    );
    let references = each(&laws, plan.jobs, |&law| {
        bench.answer(FrictionModel::cone(law), 0, None, PATIENCE)
    })?;
    let (coulomb, relaxed) = (references[0].as_ref(), references[1].as_ref());
    let from_relaxed = relaxed
        .map(|relaxed| {
            bench.answer(
                FrictionModel::COULOMB,
                0,
                Some(&relaxed.impulses),
                PATIENCE / 2.0,
            )
        })
        .transpose()?
        .flatten();
    let relaxation = relaxed
        .zip(coulomb)
        .map(|(relaxed, coulomb)| bench.compare(relaxed, coulomb));
    // Over many contacts the angles average out. A few contacts need many tries to meet their worst.
    let frames = 1 + plan
        .rotations
        .unwrap_or((400 / problem.contacts().max(1)).clamp(2, 200) as u32);
    let mut tasks = Vec::new();
    for (law, reference) in laws.into_iter().zip(&references) {
        let pyramids = FITS.into_iter().flat_map(|fit| {
            plan.facets
                .iter()
                .map(move |&facets| FrictionModel::pyramid(law, facets, fit))
        });
        for model in std::iter::once(Ok(FrictionModel::cone(law)))
            .chain(pyramids)
            .collect::<Result<Vec<_>>>()?
        {
            tasks.extend((0..frames).map(|frames| (model, frames, reference.as_ref())));
        }
    }
    Ok(Findings {
        problem: name,
        problem_warnings: file.warnings.clone(),
        contacts: problem.contacts(),
        frames,
        norm: if problem.degrees_of_freedom().is_some() {
            "kinetic energy"
        } else {
            "contact velocities"
        },
        relaxation_error: relaxation.and_then(|found| found.0),
        relaxation_changed_contacts: relaxation.map(|found| found.2),
        reference_disagreement: from_relaxed
            .as_ref()
            .zip(coulomb)
            .and_then(|(other, coulomb)| bench.compare(other, coulomb).0),
        points: each(&tasks, plan.jobs, |&(model, frames, reference)| {
            bench.point(model, frames, reference)
        })?,
    })
}
