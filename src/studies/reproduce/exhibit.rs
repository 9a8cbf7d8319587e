//! What a figure declares, and the part of the page that it fills.

use super::claim::{self, Claim, Finding};
use super::lab::{Lab, Log};
use super::trial::{Trace, Trial};
use crate::charts::plot::{Axis, Figure, Panel, Series, Style, thinned};
use crate::charts::{Page, Table};
use crate::common::words::{grouped, rounded, scientific};
use crate::common::{Result, named_enum};

/// The longer side of a frame, in pixels.
const FRAME_SIZE: f64 = 560.0;

named_enum! {
    pub(crate) enum Origin {
        /// The paper gives the set-up and numbers.
        Reproduced = "reproduced",
        /// From a caption and claims.
        Reconstructed = "reconstructed",
        /// The paper makes the claim and shows no experiment.
        Extension = "our extension",
    }
}

pub(crate) struct Declaration {
    pub name: &'static str,
    pub source: &'static str,
    pub(super) origin: Origin,
    /// The time that it takes on two cores, at the default size and the full one.
    pub(super) seconds: [f64; 2],
    pub(super) make: fn(&Lab<'_>, &mut Exhibit<'_>) -> Result<()>,
}

pub(super) struct Exhibit<'a> {
    name: &'static str,
    page: &'a mut Page,
    claims: Vec<Claim>,
}

impl<'a> Exhibit<'a> {
    pub fn new(name: &'static str, page: &'a mut Page) -> Self {
        Self {
            name,
            page,
            claims: Vec::new(),
        }
    }

    /// What was run, and where that departs from the paper or fills a gap in it.
    pub fn describe(&mut self, set_up: &str, differences: &str) {
        self.page.paragraph(set_up);
        self.page
            .paragraph(format!("Differences and gaps: {differences}"));
    }

    /// Panels without data are left out.
    pub fn plot(&mut self, title: &str, mut panels: Vec<Panel>, caption: &str) {
        panels.retain(Panel::has_data);
        if panels.is_empty() {
            self.page
                .paragraph(format!("{title}: the runs gave nothing to draw."));
        } else {
            self.page
                .plot(self.name, Figure::new(title, panels), caption);
        }
    }

    pub fn table(&mut self, table: Table) {
        self.page.table(table);
    }

    /// The frames of a trial that was filmed.
    pub fn frames(&mut self, trial: &Trial, trace: &Trace) -> Result<()> {
        let scene = trial.scene()?;
        let film = trace.film(scene.view);
        let stills = film
            .stills(&scene.world, usize::MAX, FRAME_SIZE)
            .into_iter();
        let captioned =
            stills.map(|(frame, picture)| (format!("t = {} s", rounded(frame.time)), picture));
        self.page.stills(&format!("{} frame", self.name), captioned);
        Ok(())
    }

    /// What each run cost, and how well its steps were solved.
    pub fn costs(&mut self, traces: &[Trace]) {
        let cost = if traces.iter().all(|trace| trace.timed) {
            "solver, ms a step"
        } else {
            "solver, ms a step (runs side by side)"
        };
        let headers = [
            "run",
            "model",
            "steps",
            "iterations a step",
            cost,
            "mean residual",
            "deepest overlap, m",
        ];
        let mut table = Table::new(&headers, 2);
        table.rows.extend(traces.iter().map(|trace| {
            vec![
                (&trace.label).into(),
                trace.model.into(),
                trace.steps.len().into(),
                rounded(trace.mean(.., |step| step.iterations as f64)).into(),
                rounded(1e3 * trace.mean(.., |step| step.solve_seconds)).into(),
                scientific(trace.mean(.., |step| step.residual)).into(),
                scientific(trace.peak(.., |step| step.penetration)).into(),
            ]
        }));
        self.table(table);
    }

    pub fn claim(&mut self, claim: Claim) {
        self.claims.push(claim);
    }

    /// Ends the section with its claims, and returns them.
    pub fn close(self, log: &Log) -> Vec<Finding> {
        let claims = self
            .claims
            .into_iter()
            .map(|claim| claim.needs("a run without --quick", !log.cut_short));
        let findings: Vec<Finding> = claims.map(|claim| claim.finding(self.name)).collect();
        let (table, notes) = claim::details(&findings);
        self.page.table(table);
        self.page.remarks([notes, log.failures.clone()].concat());
        findings
    }
}

/// A curve for each run, in one panel for each friction model.
pub(super) fn by_model(
    traces: &[Trace],
    x: &Axis,
    y: &Axis,
    points: impl Fn(&Trace) -> Vec<[f64; 2]>,
) -> Vec<Panel> {
    let panel = |runs: Vec<(usize, &Trace)>| {
        let curve = |&(index, trace): &(usize, &Trace)| Series {
            label: trace.label.clone(),
            points: thinned(&points(trace)),
            style: Style {
                width: 1.3,
                ..Style::nth(index)
            },
        };
        Panel {
            title: runs[0].1.model.to_string(),
            ..Panel::new(x.clone(), y.clone(), runs.iter().map(curve).collect())
        }
    };
    grouped(traces.iter().enumerate(), |(_, trace)| trace.model)
        .into_iter()
        .map(panel)
        .collect()
}

/// One solver's sweep: a curve for each row, with a point for each of its runs.
pub(super) fn swept(
    rows: &[Vec<Trace>],
    labels: &[String],
    [x, y]: [&Axis; 2],
    point: impl Fn(usize, &Trace) -> [f64; 2],
) -> Panel {
    let curve = |(index, (row, label)): (usize, (&Vec<Trace>, &String))| {
        Series::marked(
            label,
            index,
            row.iter()
                .enumerate()
                .map(|(column, trace)| point(column, trace))
                .collect(),
        )
    };
    let title = format!("{}, {}", rows[0][0].label, rows[0][0].model);
    Panel {
        title,
        ..Panel::new(
            x.clone(),
            y.clone(),
            rows.iter().zip(labels).enumerate().map(curve).collect(),
        )
    }
}

pub(super) fn simulated_time() -> Axis {
    Axis::linear("simulated time (s)")
}
