//! The one time step of the settled sphere stack on which Tasora & Anitescu study convergence.

use super::exhibit::Exhibit;
use super::lab::Lab;
use crate::charts::plot::{Axis, Panel, Style};
use crate::common::Result;
use crate::common::words::grouped;
use crate::harness::datasets::Dataset;
use crate::harness::report::convergence::{self, Abscissa, Quantity};
use crate::problems::{Assessment, Problem};
use crate::solvers::{Run, Settings, Status};

pub(super) const DIFFERENCES: &str = "The paper's own snapshot is not published, so this is the dataset sphere-stack, \
    made with its masses, box and friction. Each run starts from zero impulses and sweeps in file order. The violation \
    is the largest speed at which two bodies still approach.";

/// A user's solver stops here, where its curve would end in rounding errors.
const GUEST_TOLERANCE: f64 = 1e-10;
const GUEST_SECONDS: f64 = 10.0;
/// How far above its start a curve is shown.
const HEADROOM: f64 = 30.0;
/// The sweeps after which step lengths are compared.
const SCAN_SWEEPS: u64 = 3000;

pub(super) struct Settled<'a> {
    lab: &'a Lab<'a>,
    problem: Problem,
}

fn sweeps(max_iterations: u64, history: bool) -> Settings {
    Settings {
        tolerance: 0.0,
        max_iterations,
        history,
        ..Settings::default()
    }
}

impl<'a> Settled<'a> {
    pub fn new(lab: &'a Lab<'a>) -> Result<Self> {
        Ok(Self {
            lab,
            problem: Dataset::SPHERE_STACK.load()?.problem,
        })
    }

    fn solve(&self, specs: &[impl AsRef<str> + Sync], settings: &Settings) -> Result<Vec<Run>> {
        Ok(self
            .lab
            .solve(&self.problem, specs, settings)?
            .into_iter()
            .map(|(run, _)| run)
            .collect())
    }

    /// Each spec's run of this many sweeps, with its history.
    pub fn run(&self, specs: &[impl AsRef<str> + Sync], count: u64) -> Result<Vec<Run>> {
        self.solve(specs, &sweeps(count, true))
    }

    /// What the judge finds after each of the first sweeps. A history would skip some.
    pub fn each_sweep(&self, spec: &str, count: usize) -> Result<Vec<Assessment>> {
        let (mut contender, mut impulses) = (
            self.lab.contender(spec, None)?,
            vec![0.0; self.problem.rows()],
        );
        let sweep = |_| {
            let outcome = contender.run_from(&self.problem, Some(&impulses), &sweeps(1, false))?;
            impulses = outcome.impulses;
            Ok(outcome.run.assessment)
        };
        (0..count).map(sweep).collect()
    }

    /// A method's residual against ω, from 0.1 to 1.9 in steps of 0.02.
    pub fn scan(&self, method: &str) -> Result<Scan> {
        let omegas: Vec<f64> = (5..=95).map(|step| f64::from(step) / 50.0).collect();
        let specs: Vec<String> = omegas
            .iter()
            .map(|omega| format!("{method}:omega={omega}"))
            .collect();
        let residual = |run: Run| {
            if run.status == Status::Diverged {
                f64::INFINITY
            } else {
                run.assessment.residual
            }
        };
        let residuals = self
            .solve(&specs, &sweeps(SCAN_SWEEPS, false))?
            .into_iter()
            .map(residual);
        Ok(Scan(
            omegas
                .into_iter()
                .zip(residuals)
                .map(<[f64; 2]>::from)
                .collect(),
        ))
    }

    /// Plots each quantity against the sweeps, with the user's solvers. Those also get a plot against
    /// time, since their iterations are other work.
    pub fn plot(
        &self,
        exhibit: &mut Exhibit<'_>,
        title: &str,
        runs: &[Run],
        quantities: &[Quantity],
        caption: &str,
    ) -> Result<()> {
        let count = runs.iter().map(|run| run.iterations).max().unwrap_or(0);
        let limits = Settings {
            tolerance: GUEST_TOLERANCE,
            time_limit: Some(GUEST_SECONDS),
            ..sweeps(count, true)
        };
        let guests = self.solve(&self.lab.with_guests(&[]), &limits)?;
        let styled = runs
            .iter()
            .chain(&guests)
            .enumerate()
            .map(|(index, run)| (run, Style::nth(index)));
        let models = grouped(styled, |(run, _)| run.model);
        let panels = |abscissa: Abscissa, quantities: &[Quantity]| -> Vec<Panel> {
            let pairs = models
                .iter()
                .flat_map(|runs| quantities.iter().map(move |&quantity| (runs, quantity)));
            let titled = pairs.map(|(runs, quantity)| Panel {
                title: if models.len() > 1 {
                    runs[0].0.model.to_string()
                } else {
                    String::new()
                },
                ..panel(runs, abscissa, quantity)
            });
            titled.collect()
        };
        exhibit.plot(title, panels(Abscissa::Iteration, quantities), caption);
        if !guests.is_empty() {
            let caption = format!(
                "The same runs against time. Your solvers stop at a residual of {GUEST_TOLERANCE:e}, {count} iterations or {GUEST_SECONDS} s."
            );
            exhibit.plot(
                title,
                panels(Abscissa::Time, &[Quantity::Residual]),
                &caption,
            );
        }
        Ok(())
    }
}

/// A convergence panel in the paper's quantities, with their units.
pub(super) fn panel(runs: &[(&Run, Style)], abscissa: Abscissa, quantity: Quantity) -> Panel {
    let panel = convergence::panel(runs, abscissa, quantity);
    let label = match quantity {
        Quantity::ApproachSpeed => "violation (m/s)",
        Quantity::Increment => "‖Δγ‖ of one iteration (N·s)",
        _ => &panel.y.label,
    };
    // A curve that grows is cut, so that it does not flatten the others.
    let ceiling = HEADROOM
        * panel
            .series
            .iter()
            .filter_map(|series| series.points.iter().find(|point| point[1] > 0.0))
            .fold(0.0, |most, point| point[1].max(most));
    let high = panel
        .series
        .iter()
        .flat_map(|series| &series.points)
        .any(|point| point[1] > ceiling)
        .then_some(ceiling);
    Panel {
        y: Axis {
            label: label.to_owned(),
            high,
            ..panel.y
        },
        ..panel
    }
}

/// A quantity after this many sweeps, which must be a power of ten or the run's last; NaN if the run ended sooner.
pub(super) fn after(run: &Run, count: u64, quantity: Quantity) -> f64 {
    run.history
        .iter()
        .find(|point| point.iteration == count)
        .map_or(f64::NAN, |point| quantity.of(point))
}

/// Pairs of ω and the residual, in rising order.
pub(super) struct Scan(pub Vec<[f64; 2]>);

impl Scan {
    pub const LIMIT: &str = "the largest ω up to which 3,000 sweeps end no worse than with ω = 0.1";

    /// See [`Self::LIMIT`].
    pub fn limit(&self) -> f64 {
        self.0
            .iter()
            .take_while(|point| point[1] <= self.0[0][1])
            .last()
            .map_or(f64::NAN, |point| point[0])
    }
}
