//! A solver outside the crate that gets every command: the extragradient method.
//!
//!     cargo run --release --example own_solver -- compare sphere-stack -s extragradient -s pgj

use std::process::ExitCode;

use conebench::{Block, FrictionModel, Law, Method, Progress, Registry, Solve, Solver, Started, Status, Stop, Task};

struct Extragradient {
    omega: f64,
}

struct Iteration<'a> {
    task: Task<'a>,
    omega: f64,
    impulses: Vec<f64>,
}

impl Solver for Extragradient {
    fn iteration(&self) -> &str {
        "pair of projections"
    }

    fn start<'a>(&'a mut self, task: &Task<'a>) -> Result<Started<'a>, Stop> {
        if task.model.facets().is_some() {
            return Err(Stop::new(Status::Unsupported, "it projects on the round cone only"));
        }
        let impulses = task.guess.map_or_else(|| vec![0.0; task.problem.rows()], <[f64]>::to_vec);
        Ok(Started::Stepwise(Box::new(Iteration { task: *task, omega: self.omega, impulses })))
    }
}

fn length(vector: &[f64]) -> f64 {
    vector.iter().map(|part| part * part).sum::<f64>().sqrt()
}

impl Iteration<'_> {
    /// Π_K(γ − ωû/m), with û taken at `probe`.
    fn projected_step(&self, probe: &[f64]) -> Vec<f64> {
        let problem = self.task.problem;
        let mut trial = problem.velocities(probe).expect("there is one impulse for each row");
        for (index, &block) in problem.blocks().iter().enumerate() {
            let (rows, mu) = (problem.block_rows(index), block.friction());
            let part = &mut trial[rows.clone()];
            if self.task.model.law() == Law::Coulomb {
                part[0] += mu * length(&part[1..]);
            }
            for (value, impulse) in part.iter_mut().zip(&self.impulses[rows]) {
                *value = impulse - self.omega * *value / problem.block_scales()[index];
            }
            let slip = length(&part[1..]);
            if block != Block::Bilateral && (slip > mu * part[0] || part[0] < 0.0) {
                part[0] = ((part[0] + mu * slip) / (1.0 + mu * mu)).max(0.0);
                let shrink = mu * part[0] / slip.max(f64::MIN_POSITIVE);
                part[1..].iter_mut().for_each(|value| *value *= shrink);
            }
        }
        trial
    }
}

impl Solve for Iteration<'_> {
    fn advance(&mut self, iterations: u64) -> Progress {
        for _ in 0..iterations {
            self.impulses = self.projected_step(&self.projected_step(&self.impulses));
        }
        Progress::Continuing
    }

    fn copy_impulses(&mut self, impulses: &mut [f64]) {
        impulses.copy_from_slice(&self.impulses);
    }
}

fn main() -> Result<ExitCode, conebench::Error> {
    let mut registry = Registry::standard();
    registry.add(Method::new("extragradient", "Korpelevich's extragradient method", |options| {
        options.model(FrictionModel::RELAXED)?;
        Ok(Box::new(Extragradient { omega: options.number("omega", 0.2, 1e-6..=2.0, "the step length")? }))
    }))?;
    Ok(conebench::cli::main(registry))
}
