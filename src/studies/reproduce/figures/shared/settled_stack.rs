//! The one time step of the settled sphere stack on which Tasora & Anitescu study convergence.

use crate::common::grouping::grouped;
use crate::harness::datasets::Dataset;
use crate::harness::report::convergence::{self, Abscissa};
use crate::problems::{Assessment, Problem};
use crate::solvers::{Run, Settings, Status};
use crate::studies::reproduce::figures::prelude::*;

pub(crate) const DIFFERENCES: &str = "The paper's own snapshot is not published, so this is the \
    dataset sphere-stack, made with its masses, box and friction. Each further seed settles a pile \
    of its own. Each run starts from zero impulses and sweeps in file order. The violation is the \
    largest speed at which two bodies still approach.";

/// The paper's quantity, the violation, and the judge's residual.
pub(crate) const VIOLATION_AND_RESIDUAL: [Quantity; 2] =
    [Quantity::ApproachSpeed, Quantity::Residual];

/// A user's solver stops at this residual, where its curve would end in rounding errors.
const USER_TOLERANCE: f64 = 1e-10;
/// Or after this many seconds, since its iterations may cost far more than a sweep.
const USER_SECONDS: f64 = 10.0;
/// A curve is shown up to this many times the highest start, so that one which grows does not
/// flatten the others.
const HEADROOM: f64 = 30.0;
/// The sweeps after which an [`OmegaScan`] compares the step lengths.
const SCAN_SWEEPS: u64 = 3000;

/// The last step of the scene `sphere-stack`, to be solved from zero impulses.
pub(crate) struct SettledStack {
    problem: Problem,
}

/// The limits of a run that does exactly this many sweeps, unless it diverges.
fn fixed_sweeps(count: u64) -> Settings {
    Settings {
        tolerance: 0.0,
        max_iterations: count,
        ..Settings::default()
    }
}

impl SettledStack {
    /// The dataset in the first pass, which was made with seed 1. Then a new pile for each seed.
    pub fn load(runner: &FigureRunner<'_>) -> Result<Self> {
        let problem = if runner.is_shown() {
            Dataset::SPHERE_STACK.load()?.problem
        } else {
            runner.last_problem(&Trial::new("sphere-stack", "pgs:order=colored"))?
        };
        Ok(Self { problem })
    }

    /// Each spec's run of this many sweeps, with its history.
    pub fn run(
        &self,
        runner: &mut FigureRunner<'_>,
        specs: &[impl AsRef<str>],
        sweeps: u64,
    ) -> Result<Vec<Run>> {
        let limits = Settings {
            history: true,
            ..fixed_sweeps(sweeps)
        };
        self.solve(runner, specs, &limits)
    }

    /// What the judge finds after each of the first sweeps.
    pub fn assess_each_sweep(
        &self,
        runner: &FigureRunner<'_>,
        spec: &str,
        sweeps: u64,
    ) -> Result<Vec<Assessment>> {
        runner.assess_each_iteration(&self.problem, spec, sweeps)
    }

    /// A method's residual against ω, from 0.1 to 1.9 in steps of 0.02.
    pub fn scan_omega(&self, runner: &mut FigureRunner<'_>, method: &str) -> Result<OmegaScan> {
        let omegas: Vec<f64> = (5..=95).map(|step| f64::from(step) / 50.0).collect();
        let specs: Vec<String> = omegas
            .iter()
            .map(|omega| format!("{method}:omega={omega}"))
            .collect();
        let runs = self.solve(runner, &specs, &fixed_sweeps(SCAN_SWEEPS))?;
        let residuals = runs.iter().map(|run| match run.status {
            Status::Diverged => f64::INFINITY,
            _ => run.assessment.residual,
        });
        let points = paired(omegas, residuals);
        Ok(OmegaScan { points })
    }

    /// Runs the user's solvers for as many iterations as the figure's own runs.
    pub fn add_user_runs<'a>(
        &self,
        runner: &mut FigureRunner<'_>,
        own: &'a [Run],
    ) -> Result<ConvergenceRuns<'a>> {
        let iterations = own.iter().map(|run| run.iterations).max().unwrap_or(0);
        let limits = Settings {
            tolerance: USER_TOLERANCE,
            max_iterations: iterations,
            time_limit: Some(USER_SECONDS),
            history: true,
            ..Settings::default()
        };
        let specs = runner.user_solvers();
        let users = self.solve(runner, &specs, &limits)?;
        Ok(ConvergenceRuns {
            own,
            users,
            iterations,
        })
    }

    fn solve(
        &self,
        runner: &mut FigureRunner<'_>,
        specs: &[impl AsRef<str>],
        limits: &Settings,
    ) -> Result<Vec<Run>> {
        let answers = runner.solve(&self.problem, specs, limits)?;
        Ok(answers
            .into_iter()
            .map(|answer| answer.record.run)
            .collect())
    }
}

/// A figure's own runs on the stack, and those of the user's solvers.
pub(crate) struct ConvergenceRuns<'a> {
    own: &'a [Run],
    users: Vec<Run>,
    /// The limit that the user's solvers had.
    iterations: u64,
}

impl ConvergenceRuns<'_> {
    /// Plots each quantity against the sweeps. With a user's solver there is also a plot against
    /// time, since its iterations are other work.
    pub fn plot(
        &self,
        section: &mut FigureSection<'_>,
        title: &str,
        quantities: &[Quantity],
        caption: &str,
    ) {
        section.plot(title, self.panels(Abscissa::Iteration, quantities), caption);
        if self.users.is_empty() {
            return;
        }
        let caption = format!(
            "The same runs against time. Your solvers stop at a residual of {USER_TOLERANCE:e}, \
             {} iterations or {USER_SECONDS} s.",
            self.iterations
        );
        let panels = self.panels(Abscissa::Time, &[Quantity::Residual]);
        section.plot(title, panels, &caption);
    }

    /// A panel for each friction model and quantity.
    fn panels(&self, abscissa: Abscissa, quantities: &[Quantity]) -> Vec<Panel> {
        let styles = (0..).map(Style::nth);
        let styled = self.own.iter().chain(&self.users).zip(styles);
        let models = grouped(styled, |(run, _)| run.model);
        let mut panels = Vec::new();
        for runs in &models {
            for &quantity in quantities {
                let mut panel = convergence_panel(runs, abscissa, quantity);
                if models.len() > 1 {
                    let (first, _) = runs[0];
                    panel.title = first.model.to_string();
                }
                panels.push(panel);
            }
        }
        panels
    }
}

/// A convergence panel in the paper's quantities, with their units.
pub(crate) fn convergence_panel(
    runs: &[(&Run, Style)],
    abscissa: Abscissa,
    quantity: Quantity,
) -> Panel {
    let mut panel = convergence::panel(runs, abscissa, quantity);
    match quantity {
        Quantity::ApproachSpeed => panel.y.label = "violation (m/s)".to_owned(),
        Quantity::Increment => panel.y.label = "‖Δγ‖ of one iteration (N·s)".to_owned(),
        _ => {}
    }
    panel.y.high = ceiling(&panel.series);
    panel
}

/// The height at which the curves are cut, if any of them grows that far.
fn ceiling(curves: &[Series]) -> Option<f64> {
    let mut highest_start: f64 = 0.0;
    for curve in curves {
        if let Some(&[_, start]) = curve.points.iter().find(|&&[_, y]| y > 0.0) {
            highest_start = highest_start.max(start);
        }
    }
    let ceiling = HEADROOM * highest_start;
    let mut points = curves.iter().flat_map(|curve| &curve.points);
    points.any(|&[_, y]| y > ceiling).then_some(ceiling)
}

/// A quantity after this many sweeps; NaN if the run ended sooner. The count must be a power of ten
/// or the run's last, which a history always holds.
pub(crate) fn after_sweeps(run: &Run, count: u64, quantity: Quantity) -> f64 {
    match run.history.iter().find(|point| point.iteration == count) {
        Some(point) => quantity.of(point),
        None => f64::NAN,
    }
}

/// How a method's convergence depends on its step length.
pub(crate) struct OmegaScan {
    /// Pairs of ω and the residual, in rising order of ω. A diverged run has the residual ∞.
    pub points: Vec<[f64; 2]>,
}

impl OmegaScan {
    /// What [`Self::limit`] is, in the report's words.
    pub const LIMIT: &str = "the largest ω up to which 3,000 sweeps end no worse than with ω = 0.1";

    /// Where the method stops converging.
    pub fn limit(&self) -> f64 {
        let [_, first_residual] = self.points[0];
        let points = self.points.iter();
        let converging = points.take_while(|&&[_, residual]| residual <= first_residual);
        converging.last().map_or(f64::NAN, |&[omega, _]| omega)
    }
}
