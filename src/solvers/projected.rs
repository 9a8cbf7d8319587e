//! `pgs` and `pgj`: Algorithms 2 and 1 of Tasora & Anitescu (2011).
//!
//! Each block takes γ_i ← λ Π_K(γ_i − ωη_i û_i) + (1 − λ)γ_i with η_i = 1/m_i. Gauss-Seidel reads
//! the newest velocities, and Jacobi those of the last sweep.

use std::ops::Bound;

use super::options::POSITIVE;
use super::{Cadence, Details, Method, Options, Progress, Solve, Solver, Started, Stop, Task};
use crate::common::Result;
use crate::kernels::{BlockOperator, Matrix3, Order, Relaxation, Scheme, Sweeper};
use crate::problems::block::padded;
use crate::problems::real::{difference, dot, inner, norm};
use crate::problems::{FrictionModel, Problem};

/// Small, so that ω is halved only where a sweep all but fails to descend.
const USUAL_MARGIN: f64 = 1e-3;

pub(super) fn pgs() -> Method {
    Method::new(
        "pgs",
        "Projected Gauss-Seidel (Tasora & Anitescu 2011, Algorithm 2)",
        |options| {
            let (order, seed) = read_order(options)?;
            Projected::build(options, Scheme::GaussSeidel { order, seed }, 1.0)
        },
    )
}

pub(super) fn pgj() -> Method {
    Method::new(
        "pgj",
        "Projected Jacobi (Tasora & Anitescu 2011, Algorithm 1)",
        |options| Projected::build(options, Scheme::Jacobi, 0.2),
    )
}

pub(super) fn read_order(options: &mut Options) -> Result<(Order, u64)> {
    let order = options.variant("order", "the order of the blocks in a sweep")?;
    let seed = options.count("seed", 0, "the seed of order=random")?;
    if seed != 0 && order != Order::Random {
        options.note_no_effect("seed", "order=random");
    }
    Ok((order, seed))
}

pub(super) fn read_relaxation(options: &mut Options, omega: f64) -> Result<Relaxation> {
    let unit_interval = (Bound::Excluded(0.0), Bound::Included(1.0));
    Ok(Relaxation {
        omega: options.number("omega", omega, POSITIVE, "the step length ω")?,
        lambda: options.number(
            "lambda",
            1.0,
            unit_interval,
            "the smoothing λ; lower is slower and safer",
        )?,
    })
}

#[derive(Clone, Copy)]
struct Projected {
    scheme: Scheme,
    relaxation: Relaxation,
    /// β of assumption A3, if ω is to be halved where it fails.
    margin: Option<f64>,
    /// Stop when ‖Δv‖ of a sweep is below this, in the problem's velocity unit. 0 never stops.
    update_tolerance: f64,
}

impl Projected {
    fn build(options: &mut Options, scheme: Scheme, omega: f64) -> Result<Box<dyn Solver>> {
        options.model(FrictionModel::RELAXED)?;
        let relaxation = read_relaxation(options, omega)?;
        let halve = options.flag(
            "halve",
            false,
            "undo a sweep that breaks the paper's assumption A3, and halve ω",
        )?;
        let beta = options.number(
            "beta",
            USUAL_MARGIN,
            POSITIVE,
            "the margin β of A3, relative to each block's m_i",
        )?;
        if beta != USUAL_MARGIN && !halve {
            options.note_no_effect("beta", "halve=true");
        }
        let update_tolerance = options.number(
            "update_tol",
            0.0,
            0.0..,
            "also stop when a sweep's velocity update ‖Δv‖ is below this",
        )?;
        Ok(Box::new(Self {
            scheme,
            relaxation,
            margin: halve.then_some(beta),
            update_tolerance,
        }))
    }
}

impl Solver for Projected {
    fn iteration(&self) -> &str {
        "sweep"
    }

    fn start<'a>(&'a mut self, task: &Task<'a>) -> Result<Started<'a>, Stop> {
        let problem = task.problem;
        let mut sweeper = Sweeper::new(problem, task.model, self.scheme);
        if let Some(guess) = task.guess {
            sweeper.set_impulses(guess);
        }
        let diagonal = (self.margin.is_some() && self.scheme != Scheme::Jacobi).then(|| {
            let operator = BlockOperator::new(problem);
            (0..problem.blocks().len())
                .map(|block| operator.diagonal_block(block))
                .collect()
        });
        Ok(Started::Stepwise(Box::new(Sweeping {
            problem,
            method: *self,
            sweeper,
            diagonal,
            halvings: 0,
        })))
    }
}

struct Sweeping<'a> {
    problem: &'a Problem,
    method: Projected,
    sweeper: Sweeper<'a>,
    /// The N_ii, for Gauss-Seidel's form of A3.
    diagonal: Option<Vec<Matrix3>>,
    halvings: u32,
}

impl Sweeping<'_> {
    /// One sweep, with the tests that need its Δγ.
    fn watched_sweep(&mut self) -> Option<Stop> {
        let [mut before, mut after] = [(); 2].map(|()| vec![0.0; self.problem.rows()]);
        self.sweeper.copy_impulses(&mut before);
        self.sweeper.sweep(self.method.relaxation, 1);
        self.sweeper.copy_impulses(&mut after);
        let change = difference(&after, &before);
        if self
            .method
            .margin
            .is_some_and(|margin| !self.descends(&change, margin))
        {
            self.sweeper.set_impulses(&before);
            self.method.relaxation.omega *= 0.5;
            self.halvings += 1;
            return None;
        }
        let threshold = self.method.update_tolerance;
        if threshold == 0.0 {
            return None;
        }
        let update = norm(
            &self
                .problem
                .body_response(&change)
                .unwrap_or_else(|| self.problem.response(&change)),
        );
        (update < threshold).then(|| {
            Stop::finished(format!(
                "the velocity update {update:.1e} fell below update_tol"
            ))
        })
    }

    /// Assumption A3, Δᵀ((λωB)⁻¹ + K − N/2)Δ ≥ βΔᵀB⁻¹Δ with B = diag(η_i). K is the block lower
    /// triangle of N for Gauss-Seidel, which leaves only −N_ii/2 in the form, and zero for Jacobi.
    fn descends(&self, change: &[f64], margin: f64) -> bool {
        let problem = self.problem;
        let parts =
            || (0..problem.blocks().len()).map(|block| padded(&change[problem.block_rows(block)]));
        let weighted: f64 = parts()
            .zip(problem.block_scales())
            .map(|(part, scale)| scale * dot(part, part))
            .sum();
        let curvature: f64 = match &self.diagonal {
            Some(blocks) => parts()
                .zip(blocks)
                .map(|(part, block)| dot(part, block.map(|row| dot(row, part))))
                .sum(),
            None => inner(change, &problem.response(change)),
        };
        let Relaxation { omega, lambda } = self.method.relaxation;
        weighted / (lambda * omega) - 0.5 * curvature >= margin * weighted
    }
}

impl Solve for Sweeping<'_> {
    fn advance(&mut self, iterations: u64) -> Progress {
        if self.method.margin.is_some() || self.method.update_tolerance > 0.0 {
            return Progress::of_each(iterations, || self.watched_sweep());
        }
        self.sweeper.sweep(self.method.relaxation, iterations);
        Progress::Continuing
    }

    fn copy_impulses(&mut self, impulses: &mut [f64]) {
        self.sweeper.copy_impulses(impulses);
    }

    /// A sweep that is undone changes only ω.
    fn hidden_state(&self) -> Vec<f64> {
        vec![self.method.relaxation.omega]
    }

    fn cadence(&self) -> Cadence {
        Cadence::Sweeps
    }

    fn describe(&self, details: &mut Details) {
        if self.halvings > 0 {
            let (count, omega) = (self.halvings, self.method.relaxation.omega);
            details.notes.push(format!(
                "assumption A3 failed in {count} of the sweeps; omega ended at {omega}"
            ));
        }
    }
}
