//! The part of the report that one figure fills.

use super::claim::Claim;
use super::record::TrialRecord;
use super::trial::Trial;
use crate::charts::plot::{Figure, Panel};
use crate::charts::{Page, Table};
use crate::common::Result;
use crate::common::words::{rounded, scientific};

/// The longer side of a frame, in pixels.
const FRAME_SIZE: f64 = 560.0;

/// Text, plots and tables appear in the order in which they are added. The claims come last.
pub(super) struct FigureSection<'a> {
    figure: &'static str,
    page: &'a mut Page,
    claims: Vec<Claim>,
}

impl<'a> FigureSection<'a> {
    pub fn new(figure: &'static str, page: &'a mut Page) -> Self {
        Self {
            figure,
            page,
            claims: Vec::new(),
        }
    }

    /// Says what was run, and where that departs from the paper or fills a gap in it.
    pub fn describe(&mut self, set_up: &str, differences: &str) {
        self.page.paragraph(set_up);
        self.page
            .paragraph(format!("Differences and gaps: {differences}"));
    }

    /// Adds a plot. Panels without data are left out.
    pub fn plot(&mut self, title: &str, mut panels: Vec<Panel>, caption: &str) {
        panels.retain(Panel::has_data);
        if panels.is_empty() {
            self.page
                .paragraph(format!("{title}: the runs gave nothing to draw."));
        } else {
            self.page
                .plot(self.figure, Figure::new(title, panels), caption);
        }
    }

    pub fn paragraph(&mut self, text: &str) {
        self.page.paragraph(text);
    }

    pub fn table(&mut self, table: Table) {
        self.page.table(table);
    }

    /// Adds the frames of a trial that was [filmed](Trial::filmed).
    pub fn frames<M>(&mut self, trial: &Trial<M>, record: &TrialRecord<M>) -> Result<()> {
        let scene = trial.scene(None)?;
        let film = record.film(scene.view);
        let stills = film.captioned_stills(&scene.world, usize::MAX, FRAME_SIZE);
        self.page.gallery(&format!("{} frame", self.figure), stills);
        Ok(())
    }

    /// Adds a table of what each simulation cost, and how well its steps were solved.
    pub fn costs<M>(&mut self, records: &[TrialRecord<M>]) {
        let time_header = if records.iter().all(|record| record.ran_alone) {
            "solver, ms a step"
        } else {
            "solver, ms a step (runs side by side)"
        };
        let headers = [
            "run",
            "model",
            "steps",
            "iterations a step",
            time_header,
            "mean residual",
            "deepest overlap, m",
        ];
        let mut table = Table::new(&headers, 2);
        for record in records {
            table.rows.push(vec![
                record.label.as_str().into(),
                record.model.into(),
                record.steps.len().into(),
                rounded(record.mean(|step| step.iterations as f64)).into(),
                rounded(1e3 * record.mean(|step| step.solve_seconds)).into(),
                scientific(record.mean(|step| step.residual)).into(),
                scientific(record.peak(|step| step.penetration)).into(),
            ]);
        }
        self.table(table);
    }

    pub fn claim(&mut self, claim: Claim) {
        self.claims.push(claim);
    }

    pub fn into_claims(self) -> Vec<Claim> {
        self.claims
    }
}
