//! The papers' figures, each with a verdict on its claims.

mod claim;
mod exhibit;
mod figures;
mod lab;
mod numbers;
mod settled;
mod trial;

use std::path::{Path, PathBuf};

use claim::{Finding, Verdict};
use exhibit::{Declaration, Exhibit, Origin};
pub(crate) use figures::FIGURES;
use lab::Lab;
use serde::Serialize;

use crate::charts::{Cell, Page, Table};
use crate::common::{Result, atomic, invalid, named_enum, suggestion, text};
use crate::harness::Observer;
use crate::harness::results::Provenance;
use crate::solvers::{External, Registry, Settings};

named_enum! {
    pub(crate) enum Size {
        /// The default sizes, with every simulation cut to a few steps.
        Quick = "quick",
        Default = "default",
        /// The papers' own.
        Full = "full",
    }
}

pub(crate) struct Request {
    pub figures: Vec<&'static Declaration>,
    pub size: Size,
    /// The specs of the user's solvers.
    pub guests: Vec<String>,
    pub externals: Vec<External>,
    /// The threads and the device.
    pub machine: Settings,
}

/// The figures of these names, each once; with none, all of them.
pub(crate) fn find(names: &[String]) -> Result<Vec<&'static Declaration>> {
    let known: Vec<&str> = FIGURES.iter().map(|figure| figure.name).collect();
    if let Some(name) = names.iter().find(|name| !known.contains(&name.as_str())) {
        return Err(invalid!(
            "there is no figure `{}`; {}",
            text::excerpt(name),
            suggestion(name, &known)
        ));
    }
    Ok(FIGURES
        .iter()
        .filter(|figure| names.is_empty() || names.iter().any(|name| name == figure.name))
        .collect())
}

impl Request {
    /// On two cores, without the user's solvers.
    pub fn expected_seconds(&self) -> f64 {
        let seconds = |figure: &&Declaration| match self.size {
            Size::Quick => 1.0,
            Size::Default => figure.seconds[0],
            Size::Full => figure.seconds[1],
        };
        self.figures.iter().map(seconds).sum()
    }

    /// The command line that makes one of the figures.
    fn command(&self, figure: &str) -> String {
        let mut words: Vec<String> = ["conebench", "reproduce", figure].map(str::to_owned).into();
        words.extend((self.size != Size::Default).then(|| format!("--{}", self.size)));
        for external in &self.externals {
            words.extend([
                "--external".to_owned(),
                format!("{}={}", external.name, shell_line(&external.words)),
            ]);
        }
        words.extend(
            self.guests
                .iter()
                .flat_map(|spec| ["-s".to_owned(), spec.clone()]),
        );
        shell_line(&words)
    }
}

fn shell_line(words: &[String]) -> String {
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}

/// `results.json`.
#[derive(Serialize)]
pub(crate) struct Reproduction {
    format: &'static str,
    version: u32,
    provenance: Provenance,
    size: Size,
    solvers: Vec<String>,
    figures: Vec<Made>,
    claims: Vec<Finding>,
}

#[derive(Serialize)]
struct Made {
    name: &'static str,
    source: &'static str,
    origin: Origin,
    command: String,
    /// The runs that ended early, and why.
    failures: Vec<String>,
}

impl Reproduction {
    /// A row for each figure, with the count of each verdict.
    fn overview(&self) -> Table {
        let verdicts = [Verdict::Holds, Verdict::Fails, Verdict::Untestable];
        let mut table = Table::new(
            &[
                "figure",
                "hold",
                "do not hold",
                "not testable",
                "kind",
                "source",
            ],
            6,
        );
        for made in &self.figures {
            let count = |verdict: Verdict| -> Cell {
                self.claims
                    .iter()
                    .filter(|claim| claim.figure == made.name && claim.verdict == verdict)
                    .count()
                    .into()
            };
            let [hold, fail, untestable] = verdicts.map(count);
            table.rows.push(vec![
                made.name.into(),
                hold,
                fail,
                untestable,
                made.origin.into(),
                made.source.into(),
            ]);
        }
        table
    }

    pub fn verdicts(&self) -> Table {
        claim::summary(&self.claims)
    }
}

/// Makes the figures and writes their report. Returns the results with the page's path.
pub(crate) fn reproduce(
    registry: &Registry,
    request: &Request,
    folder: &Path,
    observer: &dyn Observer,
) -> Result<(Reproduction, PathBuf)> {
    let mut results = Reproduction {
        format: "conebench-reproduction",
        version: 1,
        provenance: Provenance::here(request.machine.threads),
        size: request.size,
        solvers: request.guests.clone(),
        figures: Vec::new(),
        claims: Vec::new(),
    };
    let (mut lab, mut sections) = (Lab::new(registry, request, folder, observer), Page::new(""));
    for (
        index,
        &&Declaration {
            name,
            source,
            origin,
            make,
            ..
        },
    ) in request.figures.iter().enumerate()
    {
        let command = request.command(name);
        sections.section(name);
        sections.paragraph(format!("{source}: {origin}."));
        sections.code(&command);
        lab.begin(index);
        let mut exhibit = Exhibit::new(name, &mut sections);
        make(&lab, &mut exhibit)?;
        let log = lab.end();
        log.failures
            .iter()
            .for_each(|failure| observer.warn(&format!("{name}: {failure}")));
        results.claims.extend(exhibit.close(&log));
        results.provenance.device = results.provenance.device.or(log.device);
        results.figures.push(Made {
            name,
            source,
            origin,
            command,
            failures: log.failures,
        });
    }
    let mut page = Page::new("The papers' figures");
    page.paragraph(format!(
        "{} Size: {}.",
        results.provenance.sentence(),
        request.size
    ));
    page.paragraph(
        "A figure is reproduced if its paper gives the set-up and numbers, reconstructed if it is rebuilt from a caption \
         and claims, and our extension if the paper makes the claim without an experiment. Each verdict follows from the \
         measured number and the criterion beside it. Where a paper gives no number, the criterion is our reading of its words.",
    );
    page.table(results.overview());
    page.links(&["results.json"]);
    page.append(sections);
    atomic::create_folder(folder)?;
    atomic::write(
        &folder.join("results.json"),
        text::readable_json(&results)?.as_bytes(),
    )?;
    page.write(folder).map(|path| (results, path))
}
