//! Draws stored results: one figure for a paper, or the whole report again.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::charts::plot::{Axis, Figure, POINTS_CSV_START, Panel, pdf, raster};
use crate::common::outputs::check_output;
use crate::common::{Result, atomic, ensure, invalid};
use crate::harness::Bench;
pub use crate::harness::report::convergence::{Abscissa, Quantity};
use crate::harness::report::groups::by_problem;
use crate::harness::report::overview::overviews;
use crate::harness::report::styles::SolverStyles;
use crate::harness::report::{comparison, convergence, selection};
use crate::harness::results::{Record, Results};
use crate::problems::formats::extension;

/// More do not fit on a page.
const MOST_PANELS: usize = 12;
/// In millimetres, as the other lengths: a journal's column, and the width of its text.
const COLUMN_WIDTH: f64 = 85.0;
const TEXT_WIDTH: f64 = 175.0;
/// About three quarters of a column's width.
const PANEL_HEIGHT: f64 = 62.0;
/// Panels stand side by side as long as each gets this much.
const NARROWEST_SHARED_PANEL: f64 = 80.0;
/// Below this the labels leave no space for the axes.
const SHORTEST_SIDE: f64 = 40.0;
/// Above this a PNG takes very much memory.
const LONGEST_SIDE: f64 = 500.0;
/// Makes the labels about 7.5 pt in print.
const PIXELS_PER_MM: f64 = 4.7;
/// 600 dots per inch, since a millimetre-sized SVG is read at 96.
const PNG_ZOOM: f32 = 6.25;

/// A figure or a report of runs that are stored in `results.json` files. Nothing is solved.
///
/// The fields from `quantity` to `yrange` are for a single figure, and an error with a report.
///
/// ```
/// use conebench::commands::compare::Compare;
/// use conebench::commands::plot::{Abscissa, Plot, PlotFiles};
/// use conebench::{Bench, ProblemFile};
///
/// let bench = Bench::default();
/// let folder = tempfile::tempdir()?;
/// let json = r#"{"dimension": 2, "N": [[2, 1], [1, 3]], "r": [-1, 0.1], "mu": 0.5}"#;
/// let problem = ProblemFile::parse(json)?;
/// let mut compare = Compare::new([problem], ["pgs", "pgj"]);
/// compare.out = Some(folder.path().into());
/// compare.run(&bench)?;
///
/// let mut plot = Plot::new([folder.path()], folder.path().join("figure.svg"));
/// plot.solvers = vec!["pgj".to_owned()];
/// plot.against = Some(Abscissa::Iteration);
/// let PlotFiles::Figure { image, data, .. } = plot.run(&bench)? else {
///     unreachable!("the name ends in .svg");
/// };
///
/// assert!(std::fs::read_to_string(image)?.contains(r#"width="85mm""#));
/// let points = std::fs::read_to_string(data)?;
/// assert!(points.contains(",pgj,iteration,1.0,") && !points.contains(",pgs,"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Plot {
    /// One or more `results.json` files, or their folders.
    pub results: Vec<PathBuf>,
    /// A `.svg`, `.png` or `.pdf` file, whose data goes beside it as CSV; or a folder, for a whole
    /// report.
    pub out: PathBuf,
    /// Keeps the problems whose name has one of these in it or matches it as a glob. With none,
    /// all.
    pub problems: Vec<String>,
    /// Keeps the runs whose label is one of these or matches it as a glob. With none, all.
    pub solvers: Vec<String>,
    /// Pairs of a label and the name to show it under, applied in turn.
    pub renames: Vec<(String, String)>,
    /// The vertical axis. By default the residual.
    pub quantity: Option<Quantity>,
    /// The horizontal axis. By default time, which is also the only one for a profile.
    pub against: Option<Abscissa>,
    /// Draws performance profiles in place of convergence.
    pub profile: bool,
    /// In millimetres. By default 85, a column, or 175 for several panels.
    pub width: Option<f64>,
    /// Of one panel without the legend, in millimetres. By default 62.
    pub height: Option<f64>,
    /// The figure's title. By default it has none.
    pub title: Option<String>,
    /// Replaces the horizontal axis' label.
    pub xlabel: Option<String>,
    /// Replaces the vertical axis' label.
    pub ylabel: Option<String>,
    /// Fixes the ends of the horizontal axis.
    pub xrange: Option<AxisRange>,
    /// Fixes the ends of the vertical axis.
    pub yrange: Option<AxisRange>,
}

/// The ends of an axis. One that is `None` follows the data.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct AxisRange {
    /// The left or lower end.
    pub low: Option<f64>,
    /// The right or upper end.
    pub high: Option<f64>,
}

/// What [`Plot::run`] wrote.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum PlotFiles {
    /// A single figure.
    #[non_exhaustive]
    Figure {
        /// The SVG, PNG or PDF file.
        image: PathBuf,
        /// Its points as CSV.
        data: PathBuf,
    },
    /// A whole report.
    #[non_exhaustive]
    Report {
        /// Its `index.html`.
        page: PathBuf,
    },
}

#[derive(Clone, Copy)]
enum ImageFormat {
    Svg,
    Png,
    Pdf,
}

impl ImageFormat {
    fn of(path: &Path) -> Result<Self> {
        match extension(path).as_str() {
            "svg" => Ok(Self::Svg),
            "png" => Ok(Self::Png),
            "pdf" => Ok(Self::Pdf),
            _ => Err(invalid!(
                "cannot write {}; end the name in .svg, .png or .pdf",
                path.display()
            )),
        }
    }

    fn encode(self, figure: &Figure) -> Result<Vec<u8>> {
        let svg = figure.svg()?;
        match self {
            Self::Svg => Ok(svg.into_bytes()),
            Self::Png => raster::png(&svg, PNG_ZOOM),
            Self::Pdf => pdf::pdf(&svg),
        }
    }
}

impl AxisRange {
    /// Fails if both ends are given, and in the wrong order.
    pub(crate) fn check_order(self) -> Result<()> {
        match (self.low, self.high) {
            (Some(low), Some(high)) if low >= high => {
                Err(invalid!("the low end must be below the high one"))
            }
            _ => Ok(()),
        }
    }
}

impl Plot {
    /// All runs of these files, with the residual against time.
    pub fn new(
        results: impl IntoIterator<Item = impl Into<PathBuf>>,
        out: impl Into<PathBuf>,
    ) -> Self {
        Self {
            results: results.into_iter().map(Into::into).collect(),
            out: out.into(),
            problems: Vec::new(),
            solvers: Vec::new(),
            renames: Vec::new(),
            quantity: None,
            against: None,
            profile: false,
            width: None,
            height: None,
            title: None,
            xlabel: None,
            ylabel: None,
            xrange: None,
            yrange: None,
        }
    }

    /// Writes the files.
    pub fn run(&self, bench: &Bench) -> Result<PlotFiles> {
        let mut results = Results::merge(&self.results)?;
        selection::select(&mut results.runs, &self.problems, &self.solvers)?;
        for (label, name) in &self.renames {
            selection::rename(&mut results.runs, label, name)?;
        }
        bench.cancellation().check()?;
        if extension(&self.out).is_empty() || self.out.is_dir() {
            self.write_report(&results)
        } else {
            self.write_figure(&results.runs)
        }
    }

    fn write_report(&self, results: &Results) -> Result<PlotFiles> {
        let figure_flags = [
            ("--quantity", self.quantity.is_some()),
            ("--against", self.against.is_some()),
            ("--profile", self.profile),
            ("--width", self.width.is_some()),
            ("--height", self.height.is_some()),
            ("--title", self.title.is_some()),
            ("--xlabel", self.xlabel.is_some()),
            ("--ylabel", self.ylabel.is_some()),
            ("--xrange", self.xrange.is_some()),
            ("--yrange", self.yrange.is_some()),
        ];
        for (flag, is_given) in figure_flags {
            ensure!(
                !is_given,
                "{flag} has no effect on a whole report; end --out in .svg, .png or .pdf"
            );
        }
        atomic::create_folder(&self.out)?;
        let page = comparison::write_page(results, &self.out)?;
        Ok(PlotFiles::Report { page })
    }

    fn write_figure(&self, runs: &[Record]) -> Result<PlotFiles> {
        let figure = self.figure(runs)?;
        let bytes = ImageFormat::of(&self.out)?.encode(&figure)?;
        let image = self.out.clone();
        let data = self.out.with_extension("csv");
        for output in [&image, &data] {
            check_output(output, self.results.iter().map(PathBuf::as_path))?;
        }
        if let Ok(earlier) = std::fs::read(&data) {
            ensure!(
                earlier.starts_with(POINTS_CSV_START),
                "{} is not a plot's data, and would be replaced; pick another name for --out",
                data.display()
            );
        }
        atomic::write(&image, &bytes)?;
        atomic::write(&data, &figure.csv()?)?;
        Ok(PlotFiles::Figure { image, data })
    }

    /// The panels at their size in print.
    fn figure(&self, runs: &[Record]) -> Result<Figure> {
        let mut panels = self.panels(runs)?;
        for panel in &mut panels {
            adjust(&mut panel.x, self.xlabel.as_deref(), self.xrange)?;
            adjust(&mut panel.y, self.ylabel.as_deref(), self.yrange)?;
        }
        let usual_width = match panels.len() {
            1 => COLUMN_WIDTH,
            _ => TEXT_WIDTH,
        };
        let width = self.width.unwrap_or(usual_width);
        let height = self.height.unwrap_or(PANEL_HEIGHT);
        let sides = SHORTEST_SIDE..=LONGEST_SIDE;
        ensure!(
            sides.contains(&width) && sides.contains(&height),
            "--width and --height take {SHORTEST_SIDE} to {LONGEST_SIDE} mm"
        );
        let columns = ((width / NARROWEST_SHARED_PANEL) as usize).clamp(1, panels.len());
        let panel_width = width / columns as f64;
        Ok(Figure {
            title: self.title.clone().unwrap_or_default(),
            panels,
            columns,
            panel_size: [panel_width * PIXELS_PER_MM, height * PIXELS_PER_MM],
            millimetres_per_pixel: Some(1.0 / PIXELS_PER_MM),
        })
    }

    /// At least one, and each has something to show.
    fn panels(&self, runs: &[Record]) -> Result<Vec<Panel>> {
        let quantity = self.quantity.unwrap_or(Quantity::Residual);
        let against = self.against.unwrap_or(Abscissa::Time);
        let mut panels = if self.profile {
            ensure!(
                self.quantity.is_none(),
                "--quantity has no effect with --profile, which compares times; drop one of them"
            );
            ensure!(
                against == Abscissa::Time,
                "--against {against} has no effect with --profile, which compares times; \
                 drop one of them"
            );
            profile_panels(runs)
        } else {
            convergence_panels(runs, against, quantity)
        };
        panels.retain(Panel::has_data);
        ensure!(
            !panels.is_empty(),
            "these runs have no {quantity} to draw; they need a history, \
             and a log axis needs values above 0"
        );
        ensure!(
            panels.len() <= MOST_PANELS,
            "that would be {} panels; pick some with --problem, or use --profile",
            panels.len()
        );
        Ok(panels)
    }
}

/// One panel for each friction model, tolerance and measure.
fn profile_panels(runs: &[Record]) -> Vec<Panel> {
    let styles = SolverStyles::all_distinct(runs);
    let problems = by_problem(runs);
    let mut panels = Vec::new();
    for overview in overviews(&problems) {
        let mut panel = overview.performance_profile(&styles);
        panel.title = overview.criterion.title();
        panels.push(panel);
    }
    panels
}

/// One panel for each problem and each group of comparable runs on it.
fn convergence_panels(runs: &[Record], against: Abscissa, quantity: Quantity) -> Vec<Panel> {
    let styles = SolverStyles::all_distinct(runs);
    let mut panels = Vec::new();
    for problem in by_problem(runs) {
        for group in &problem.groups {
            let mut panel = convergence::panel(&styles.styled_runs(group), against, quantity);
            panel.title = format!("{}: {}", problem.title, group.criterion.model());
            panels.push(panel);
        }
    }
    panels
}

/// Gives an axis the label and the ends that were asked for.
fn adjust(axis: &mut Axis, label: Option<&str>, range: Option<AxisRange>) -> Result<()> {
    let range = range.unwrap_or_default();
    range.check_order()?;
    for end in [range.low, range.high].into_iter().flatten() {
        ensure!(
            axis.can_show(end),
            "a range must be finite, and above 0 on the log axis `{}`",
            axis.label
        );
    }
    axis.low = range.low.or(axis.low);
    axis.high = range.high.or(axis.high);
    if let Some(label) = label {
        axis.label = label.to_owned();
    }
    Ok(())
}
