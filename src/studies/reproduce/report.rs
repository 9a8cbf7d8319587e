//! Makes the chosen figures one after another, and writes their results and their page.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::claim::{CheckedClaim, ClaimVerdict};
use super::claim_tables;
use super::figure::{FigureOrigin, PaperFigure};
use super::plan::{FigurePlan, FigureSize};
use super::runner::{FigurePlace, FigureRunner};
use super::section::FigureSection;
use crate::charts::{Page, Table};
use crate::common::{Result, atomic, text};
use crate::harness::Bench;
use crate::harness::executor::Store;
use crate::harness::results::{FILE_NAME, Provenance};

const FORMAT: &str = "conebench-reproduction";
const VERSION: u32 = 1;

const INTRODUCTION: &str = "A figure is reproduced if its paper gives the set-up and numbers, \
    reconstructed if it is rebuilt from a caption and claims, and our extension if the paper \
    makes the claim without an experiment. Each verdict follows from the measured number and the \
    criterion beside it. Where a paper gives no number, the criterion is our reading of its words.";

/// The figures that were made and the verdicts on their claims, as `results.json` holds them.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Reproduction {
    format: &'static str,
    version: u32,
    /// The version and the machine.
    pub provenance: Provenance,
    /// The size of the experiments.
    pub size: FigureSize,
    /// The specs of the solvers that joined the figures' own.
    pub solvers: Vec<String>,
    /// The figures, in the order of the report.
    pub figures: Vec<FigureSummary>,
    /// The claims of all figures, in the same order.
    pub claims: Vec<CheckedClaim>,
    /// The report's `index.html`, if one was written.
    #[serde(skip)]
    pub page: Option<PathBuf>,
}

/// An entry of `figures` in `results.json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FigureSummary {
    /// Its name on the command line, and that of its files.
    pub name: &'static str,
    /// The paper, and the place in it.
    pub source: &'static str,
    /// How much of the experiment the paper gives.
    pub origin: FigureOrigin,
    /// The command line that makes this figure alone.
    pub command: String,
    /// The runs that ended early, and why.
    pub failures: Vec<String>,
}

/// Makes the figures. With a folder, their runs are stored in it and their report is written to it.
pub(crate) fn reproduce(
    bench: &Bench,
    figures: &[&PaperFigure],
    plan: &FigurePlan,
    folder: Option<&Path>,
) -> Result<Reproduction> {
    let mut results = Reproduction::new(plan);
    let store = folder.map(|folder| Store::new(bench, folder));
    let mut sections = Page::new("");
    for (index, figure) in figures.iter().enumerate() {
        bench.cancellation().check()?;
        let place = FigurePlace {
            name: figure.name,
            index,
            figures: figures.len(),
        };
        let runner = FigureRunner::new(bench, plan, store.as_ref(), place);
        let command = plan.command(figure.name, bench.externals());
        results.add_figure(figure, command, runner, &mut sections)?;
    }
    if let Some(folder) = folder {
        results.page = Some(results.write(sections, folder)?);
    }
    Ok(results)
}

impl Reproduction {
    fn new(plan: &FigurePlan) -> Self {
        Self {
            format: FORMAT,
            version: VERSION,
            provenance: Provenance::here(plan.threads),
            size: plan.size,
            solvers: plan.user_solvers.clone(),
            figures: Vec::new(),
            claims: Vec::new(),
            page: None,
        }
    }

    /// Makes a figure in a new section of the page, and takes in its claims.
    fn add_figure(
        &mut self,
        figure: &PaperFigure,
        command: String,
        mut runner: FigureRunner<'_>,
        page: &mut Page,
    ) -> Result<()> {
        page.section(figure.name);
        page.paragraph(format!("{}: {}.", figure.source, figure.origin));
        page.code(&command);
        let mut section = FigureSection::new(figure.name, page);
        (figure.make)(&mut runner, &mut section)?;

        let log = runner.finish();
        self.claims.extend(section.close(&log));
        if self.provenance.device.is_none() {
            self.provenance.device.clone_from(&log.device);
        }
        self.figures.push(FigureSummary {
            name: figure.name,
            source: figure.source,
            origin: figure.origin,
            command,
            failures: log.failures(),
        });
        Ok(())
    }

    /// Writes `results.json`, and the page with the figures' sections. Returns the page's path.
    fn write(&self, sections: Page, folder: &Path) -> Result<PathBuf> {
        let mut page = Page::new("The papers' figures");
        page.paragraph(format!(
            "{} Size: {}.",
            self.provenance.sentence(),
            self.size
        ));
        page.paragraph(INTRODUCTION);
        page.table(self.overview());
        page.links(&[FILE_NAME]);
        page.append(sections);

        atomic::create_folder(folder)?;
        let json = text::readable_json(self)?;
        atomic::write(&folder.join(FILE_NAME), json.as_bytes())?;
        page.write(folder)
    }

    /// A row for each figure, with the count of each verdict.
    fn overview(&self) -> Table {
        let headers = [
            "figure",
            "hold",
            "do not hold",
            "not testable",
            "kind",
            "source",
        ];
        let mut table = Table::new(&headers, headers.len());
        for figure in &self.figures {
            table.rows.push(vec![
                figure.name.into(),
                self.count(figure, ClaimVerdict::Holds).into(),
                self.count(figure, ClaimVerdict::Fails).into(),
                self.count(figure, ClaimVerdict::Untestable).into(),
                figure.origin.into(),
                figure.source.into(),
            ]);
        }
        table
    }

    /// The number of a figure's claims that have this verdict.
    fn count(&self, figure: &FigureSummary, verdict: ClaimVerdict) -> usize {
        let claims = self
            .claims
            .iter()
            .filter(|claim| claim.figure == figure.name);
        claims.filter(|claim| claim.verdict == verdict).count()
    }

    /// The table that the command prints: every claim on one line.
    pub fn text(&self) -> String {
        claim_tables::summary(&self.claims).text()
    }
}
