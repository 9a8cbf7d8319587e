//! `conebench plot`.

use std::path::PathBuf;

use clap::Args;

use super::console::{Console, Exit};
use super::flags::real;
use crate::charts::plot::{Axis, Figure, Panel, pdf, raster};
use crate::common::outputs::check_output;
use crate::common::{Result, atomic, ensure, invalid};
use crate::harness::Bench;
use crate::harness::report::comparison;
use crate::harness::report::convergence::{Abscissa, Quantity, panel};
use crate::harness::report::groups::by_problem;
use crate::harness::report::overview::overviews;
use crate::harness::report::styles::SolverStyles;
use crate::harness::results::Results;
use crate::problems::formats::extension;

const MOST_PANELS: usize = 12;
/// In millimetres: about three quarters of a column's width.
const PANEL_HEIGHT: f64 = 62.0;
/// Makes the labels about 7.5 pt in print.
const PIXELS_PER_MM: f64 = 4.7;
/// 600 dots per inch, since a millimetre-sized SVG is read at 96.
const PNG_ZOOM: f32 = 6.25;

#[derive(Args)]
pub(super) struct Plot {
    /// One or more results.json files
    #[arg(value_name = "RESULTS", required = true)]
    results: Vec<PathBuf>,
    /// A .svg, .png or .pdf file, whose data goes beside it as CSV; or a folder, for a whole report
    #[arg(long, value_name = "PATH", default_value = "conebench-plot.svg")]
    out: PathBuf,
    /// Keep the problems whose name has this in it or matches this glob; repeat for more
    #[arg(long, value_name = "NAME")]
    problem: Vec<String>,
    /// Keep the runs whose label is this or matches this glob; repeat for more
    #[arg(short, long, value_name = "LABEL")]
    solver: Vec<String>,
    /// residual, objective, approach-speed, cone-violation, joint-violation or increment [default: residual]
    #[arg(long, conflicts_with = "profile")]
    quantity: Option<Quantity>,
    /// time or iteration; a profile is of time [default: time]
    #[arg(long)]
    against: Option<Abscissa>,
    /// Draw performance profiles in place of convergence
    #[arg(long)]
    profile: bool,
    /// In millimetres [default: 85, a column; 175 for several panels]
    #[arg(long, value_name = "MM", value_parser = real)]
    width: Option<f64>,
    /// Of one panel without the legend, in millimetres [default: 62]
    #[arg(long, value_name = "MM", value_parser = real)]
    height: Option<f64>,
    /// The figure's title
    #[arg(long)]
    title: Option<String>,
    /// The horizontal axis' label
    #[arg(long)]
    xlabel: Option<String>,
    /// The vertical axis' label
    #[arg(long)]
    ylabel: Option<String>,
    /// Either end may be left out
    #[arg(long, value_name = "LOW:HIGH", value_parser = range, allow_hyphen_values = true)]
    xrange: Option<[Option<f64>; 2]>,
    /// Either end may be left out
    #[arg(long, value_name = "LOW:HIGH", value_parser = range, allow_hyphen_values = true)]
    yrange: Option<[Option<f64>; 2]>,
    /// Show a label under another name; repeat for more
    #[arg(long, num_args = 2, value_names = ["LABEL", "NAME"])]
    rename: Vec<String>,
}

fn range(word: &str) -> Result<[Option<f64>; 2], String> {
    let (low, high) = word
        .split_once(':')
        .ok_or("write LOW:HIGH, such as 1e-8:1")?;
    let end = |word: &str| (!word.is_empty()).then(|| real(word)).transpose();
    match [end(low)?, end(high)?] {
        [Some(low), Some(high)] if low >= high => {
            Err("the low end must be below the high one".to_owned())
        }
        ends => Ok(ends),
    }
}

fn adjust(axis: &mut Axis, label: Option<&String>, range: Option<[Option<f64>; 2]>) -> Result<()> {
    let [low, high] = range.unwrap_or_default();
    let allowed = |end: &f64| end.is_finite() && (*end > 0.0 || !axis.logarithmic);
    ensure!(
        low.iter().chain(&high).all(allowed),
        "a range must be finite, and above 0 on the log axis `{}`",
        axis.label
    );
    (axis.low, axis.high) = (low.or(axis.low), high.or(axis.high));
    label.inspect(|label| axis.label.clone_from(label));
    Ok(())
}

impl Plot {
    fn chosen(&self) -> Result<Results> {
        let mut results = Results::merge(&self.results)?;
        let matches = |pattern: &str, text: &str| {
            glob::Pattern::new(pattern).is_ok_and(|pattern| pattern.matches(text))
        };
        let has_problem =
            |name: &String, problem: &str| problem.contains(name) || matches(name, problem);
        let has_label = |name: &String, label: &str| label == name || matches(name, label);
        for name in &self.problem {
            ensure!(
                results
                    .runs
                    .iter()
                    .any(|record| has_problem(name, &record.problem)),
                "no run is left by --problem {name}; see the problems in the results"
            );
        }
        for name in &self.solver {
            ensure!(
                results
                    .runs
                    .iter()
                    .any(|record| has_label(name, &record.run.label)),
                "no run is labelled `{name}`; see the labels in the results"
            );
        }
        results.runs.retain(|record| {
            (self.problem.is_empty()
                || self
                    .problem
                    .iter()
                    .any(|name| has_problem(name, &record.problem)))
                && (self.solver.is_empty()
                    || self
                        .solver
                        .iter()
                        .any(|name| has_label(name, &record.run.label)))
        });
        ensure!(
            !results.runs.is_empty(),
            "no run is left; loosen --problem or --solver"
        );
        for [label, name] in self.rename.as_chunks().0 {
            ensure!(
                results.runs.iter().any(|record| record.run.label == *label),
                "no run is labelled `{label}` among those drawn, so --rename has no effect"
            );
            ensure!(
                results.runs.iter().all(|record| record.run.label != *name),
                "another run is labelled `{name}`; pick another name"
            );
            results
                .runs
                .iter_mut()
                .filter(|record| record.run.label == *label)
                .for_each(|record| record.run.label.clone_from(name));
        }
        Ok(results)
    }

    fn figure(&self, results: &Results) -> Result<Figure> {
        let quantity = self.quantity.unwrap_or(Quantity::Residual);
        let against = self.against.unwrap_or(Abscissa::Time);
        let height = self.height.unwrap_or(PANEL_HEIGHT);
        ensure!(
            !self.profile || against == Abscissa::Time,
            "--against {against} has no effect with --profile, which compares times; drop one of them"
        );
        let (standings, styles) = (
            by_problem(&results.runs),
            SolverStyles::all_distinct(&results.runs),
        );
        let heats = standings.iter().flat_map(|standing| {
            standing
                .groups
                .iter()
                .map(move |heat| (standing.title, heat))
        });
        let mut panels: Vec<Panel> = if self.profile {
            overviews(&standings)
                .iter()
                .map(|league| Panel {
                    title: league.criterion.title(),
                    ..league.performance_profile(&styles)
                })
                .collect()
        } else {
            heats
                .map(|(title, heat)| Panel {
                    title: format!("{title}: {}", heat.criterion.model()),
                    ..panel(&styles.styled_runs(heat), against, quantity)
                })
                .collect()
        };
        panels.retain(Panel::has_data);
        ensure!(
            !panels.is_empty(),
            "these runs have no {quantity} to draw; they need a history, and a log axis needs values above 0"
        );
        ensure!(
            panels.len() <= MOST_PANELS,
            "that would be {} panels; pick some with --problem, or use --profile",
            panels.len()
        );
        for panel in &mut panels {
            adjust(&mut panel.x, self.xlabel.as_ref(), self.xrange)?;
            adjust(&mut panel.y, self.ylabel.as_ref(), self.yrange)?;
        }
        let width = self
            .width
            .unwrap_or(if panels.len() == 1 { 85.0 } else { 175.0 });
        ensure!(
            [width, height]
                .iter()
                .all(|length| (40.0..=500.0).contains(length)),
            "--width and --height take 40 to 500 mm"
        );
        let columns = panels.len().min((width / 80.0) as usize).max(1);
        let panel_size = [width / columns as f64, height].map(|length| length * PIXELS_PER_MM);
        Ok(Figure {
            columns,
            panel_size,
            millimetres_per_pixel: Some(1.0 / PIXELS_PER_MM),
            ..Figure::new(self.title.as_deref().unwrap_or_default(), panels)
        })
    }

    /// The first flag that was given and applies only to a single figure.
    fn figure_flag(&self) -> Option<&'static str> {
        let flags = [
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
        flags
            .into_iter()
            .find(|&(_, given)| given)
            .map(|(flag, _)| flag)
    }

    pub fn run(self, _bench: &Bench, console: &Console) -> Result<Exit> {
        let (results, inputs, kind) = (
            self.chosen()?,
            || self.results.iter().map(PathBuf::as_path),
            extension(&self.out),
        );
        if kind.is_empty() || self.out.is_dir() {
            if let Some(flag) = self.figure_flag() {
                return Err(invalid!(
                    "{flag} has no effect on a whole report; end --out in .svg, .png or .pdf"
                ));
            }
            atomic::create_folder(&self.out)?;
            return console
                .print(&format!(
                    "Report: {}\n",
                    comparison::write_page(&results, &self.out)?.display()
                ))
                .map(|()| Exit::Done);
        }
        let (figure, data) = (self.figure(&results)?, self.out.with_extension("csv"));
        let bytes = match kind.as_str() {
            "svg" => figure.svg().into_bytes(),
            "png" => raster::png(&figure.svg(), PNG_ZOOM)?,
            "pdf" => pdf::pdf(&figure.svg())?,
            _ => {
                return Err(invalid!(
                    "cannot write {}; end the name in .svg, .png or .pdf",
                    self.out.display()
                ));
            }
        };
        [&self.out, &data]
            .into_iter()
            .try_for_each(|path| check_output(path, inputs()))?;
        let foreign =
            std::fs::read(&data).is_ok_and(|earlier| !earlier.starts_with(b"panel,series,"));
        ensure!(
            !foreign,
            "{} is not a plot's data, and would be replaced; pick another name for --out",
            data.display()
        );
        atomic::write(&self.out, &bytes)?;
        atomic::write(&data, &figure.csv()?)?;
        console
            .print(&format!("{}\n{}\n", self.out.display(), data.display()))
            .map(|()| Exit::Done)
    }
}
