//! Makes tables for a paper from stored results.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::figure_files::check_replaceable;
use crate::charts::{COLUMN_WIDTH, Cell, Table};
use crate::common::outputs::check_output;
use crate::common::{Result, atomic, ensure, invalid};
use crate::harness::Bench;
use crate::harness::report::costs::{CountedRuns, check_cost};
pub use crate::harness::report::selection::Selection;
use crate::harness::report::selection::{RunView, Viewing};
use crate::harness::report::tables::{TitledTable, paper_tables};
use crate::problems::formats::extension;
use crate::solvers::Cost;

/// How a LaTeX file of tables begins, by which it is known from others.
const LATEX_START: &str = "% Tables by conebench.";
/// In millimetres. A narrower table has no room for two columns, and a wider one fits no page.
const WIDTHS: std::ops::RangeInclusive<f64> = 40.0..=500.0;

/// Tables of runs that are stored in `results.json` files, with the best of each comparison in
/// bold. Nothing is solved.
///
/// Several problems give a row each, with the solvers as columns. One problem or a sequence gives a
/// row for each solver.
///
/// ```
/// use conebench::commands::compare::Compare;
/// use conebench::commands::table::Tabulate;
/// use conebench::{Bench, Cost};
///
/// let bench = Bench::default();
/// let folder = tempfile::tempdir()?;
/// let mut compare = Compare::new(["tower", "chain"], ["pgs", "apgd"]);
/// compare.out = Some(folder.path().into());
/// compare.run(&bench)?;
///
/// let mut tabulate = Tabulate::new([folder.path()]);
/// tabulate.cost = Some(Cost::products());
/// assert!(tabulate.run(&bench)?.latex.contains(r"\textbf"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tabulate {
    /// One or more `results.json` files, or their folders.
    pub results: Vec<PathBuf>,
    /// A `.tex`, `.md` or `.csv` file. With `None`, nothing is written.
    pub out: Option<PathBuf>,
    /// As in a [plot](super::plot::Plot::problems).
    pub problems: Vec<String>,
    /// As in a [plot](super::plot::Plot::solvers).
    pub solvers: Vec<String>,
    /// As in a [plot](super::plot::Plot::renames).
    pub renames: Vec<(String, String)>,
    /// More runs, fewer, or another tolerance.
    pub selection: Selection,
    /// What the tables compare by. By default that of the runs' budget, or else time.
    pub cost: Option<Cost>,
    /// A style's TOML file, for the names, their order and the width.
    pub style: Option<PathBuf>,
    /// Gives only each solver's count of solved problems and its mean cost.
    pub summary: bool,
    /// The most that a LaTeX table may take, in millimetres. By default 85, a column.
    pub width: Option<f64>,
}

/// What [`Tabulate::run`] made.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Tables {
    /// For a terminal.
    pub text: String,
    /// For `\input`, in a document that uses the package booktabs.
    pub latex: String,
    /// As Markdown.
    pub markdown: String,
    /// What their captions should say.
    pub remarks: Vec<String>,
}

impl Tabulate {
    /// All runs of these files, by their times.
    pub fn new(results: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self {
            results: results.into_iter().map(Into::into).collect(),
            out: None,
            problems: Vec::new(),
            solvers: Vec::new(),
            renames: Vec::new(),
            selection: Selection::default(),
            cost: None,
            style: None,
            summary: false,
            width: None,
        }
    }

    /// Makes the tables, and writes their file if there is one.
    pub fn run(&self, bench: &Bench) -> Result<Tables> {
        let viewing = Viewing {
            files: &self.results,
            problems: &self.problems,
            solvers: &self.solvers,
            renames: &self.renames,
            selection: &self.selection,
            cost: self.cost.clone(),
            style: self.style.as_deref(),
        };
        let RunView {
            results,
            presentation,
            mut remarks,
        } = viewing.view(bench.observer())?;
        let width = self
            .width
            .or(presentation.sheet.width)
            .unwrap_or(COLUMN_WIDTH);
        ensure!(
            WIDTHS.contains(&width),
            "--width takes {} to {} mm",
            WIDTHS.start(),
            WIDTHS.end()
        );
        check_cost(&results.runs, &presentation.cost)?;
        let counted = CountedRuns::new(&results.runs, &presentation.cost);
        remarks.extend(counted.remarks);
        let titled = paper_tables(&counted.records, self.summary, &presentation);
        ensure!(
            !titled.is_empty(),
            "no problem has a run of every solver; pick some with -s"
        );
        let tables = Tables::new(&titled, remarks, width);
        if let Some(path) = &self.out {
            let is_too_long = |titled: &TitledTable| !titled.table.fits_latex_page(width);
            if extension(path) == "tex" && titled.iter().any(is_too_long) {
                let advice =
                    "the table is too long for a float; \\input it outside one, or use --summary";
                bench.observer().warn(advice);
            }
            self.write(path, &tables, &titled)?;
        }
        Ok(tables)
    }

    fn write(&self, path: &Path, tables: &Tables, titled: &[TitledTable]) -> Result<()> {
        check_output(path, self.results.iter().map(PathBuf::as_path))?;
        let bytes = match (extension(path).as_str(), titled) {
            ("tex", _) => {
                check_replaceable(path, LATEX_START.as_bytes(), "a table of conebench's")?;
                tables.latex.clone().into_bytes()
            }
            ("md", _) => tables.markdown.clone().into_bytes(),
            ("csv", [only]) => only.table.csv()?,
            ("csv", several) => {
                return Err(invalid!(
                    "a CSV file holds one table, and these runs make {}; pick one model's \
                     solvers with -s",
                    several.len()
                ));
            }
            _ => {
                let name = path.display();
                return Err(invalid!(
                    "cannot write {name}; end the name in .tex, .md or .csv"
                ));
            }
        };
        atomic::write(path, &bytes)
    }
}

impl Tables {
    /// `remarks` are those on all the tables.
    fn new(titled: &[TitledTable], remarks: Vec<String>, width: f64) -> Self {
        let mut tables = Self {
            text: String::new(),
            latex: format!("{LATEX_START} They need \\usepackage{{booktabs}}.\n"),
            markdown: String::new(),
            remarks,
        };
        for TitledTable {
            title,
            table,
            remarks,
        } in titled
        {
            let title = Cell::from(title).text;
            tables.text += &format!("{title}\n{}\n", table.text());
            tables.latex += &format!("% {title}\n");
            // In print, only a title tells one of several tables from the others.
            if titled.len() > 1 {
                tables.latex += &Table::latex_title(&title);
                tables.markdown += &Table::markdown_title(&title);
            }
            tables.latex += &table.latex(width);
            tables.markdown += &format!("{}\n", table.markdown());
            for remark in remarks {
                if !tables.remarks.contains(remark) {
                    tables.remarks.push(remark.clone());
                }
            }
        }
        for remark in &tables.remarks {
            tables.latex += &format!("% {}\n", Cell::from(remark).text);
        }
        tables
    }
}
