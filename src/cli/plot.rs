//! `conebench plot`.

use std::path::PathBuf;

use clap::Args;

use super::console::{Console, Exit};
use super::flags::real;
use super::viewing::ViewFlags;
use crate::commands::plot::{AxisRange, FittedExponent, Plot, PlotFiles, Quantity};
use crate::common::Result;
use crate::harness::Bench;

#[derive(Args)]
pub(super) struct PlotArgs {
    /// One or more results.json files
    #[arg(value_name = "RESULTS", required = true)]
    results: Vec<PathBuf>,
    /// A .svg, .png, .pdf or .tex file, whose data goes beside it as CSV; or a folder, for a whole
    /// report. A .tex file is pgfplots, which also goes beside a PDF
    #[arg(long, value_name = "PATH", default_value = "conebench-plot.svg")]
    out: PathBuf,
    /// residual, objective, objective-gap, approach-speed, cone-violation, joint-violation or
    /// increment [default: residual; along a sequence, the cost]
    #[arg(long, conflicts_with = "profile")]
    quantity: Option<Quantity>,
    /// The horizontal axis. For convergence: time, iteration or a counter. For the cost: step, a
    /// parameter, contacts, rows or a solver's option [default: the cost; along a sequence, step]
    #[arg(long, value_name = "NAME")]
    against: Option<String>,
    /// Draw performance profiles in place of convergence
    #[arg(long)]
    profile: bool,
    /// In millimetres [default: 85, a column; 175 for several panels]
    #[arg(long, value_name = "MM", value_parser = real)]
    width: Option<f64>,
    /// Of one panel without the legend, in millimetres [default: 62]
    #[arg(long, value_name = "MM", value_parser = real)]
    height: Option<f64>,
    /// The figure's title. An empty one also removes a lone panel's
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
    xrange: Option<AxisRange>,
    /// Either end may be left out
    #[arg(long, value_name = "LOW:HIGH", value_parser = range, allow_hyphen_values = true)]
    yrange: Option<AxisRange>,
    #[command(flatten)]
    view: ViewFlags,
}

fn range(word: &str) -> Result<AxisRange, String> {
    let Some((low, high)) = word.split_once(':') else {
        return Err("write LOW:HIGH, such as 1e-8:1".to_owned());
    };
    let range = AxisRange {
        low: range_end(low)?,
        high: range_end(high)?,
    };
    range.check_order().map_err(|error| error.to_string())?;
    Ok(range)
}

fn range_end(word: &str) -> Result<Option<f64>, String> {
    if word.is_empty() {
        return Ok(None);
    }
    real(word).map(Some)
}

impl PlotArgs {
    pub fn run(self, bench: &Bench, console: &Console) -> Result<Exit> {
        match self.into_request().run(bench)? {
            PlotFiles::Figure {
                image,
                data,
                pgfplots,
                fits,
                remarks,
            } => {
                let mut text = String::new();
                for file in [Some(image), Some(data), pgfplots].into_iter().flatten() {
                    text += &format!("{}\n", file.display());
                }
                if !fits.is_empty() {
                    text += &FittedExponent::table(&fits).text();
                }
                console.print(&text)?;
                console.note_all(&remarks);
            }
            PlotFiles::Report { page } => {
                console.print(&format!("Report: {}\n", page.display()))?
            }
        }
        Ok(Exit::Done)
    }

    fn into_request(self) -> Plot {
        Plot {
            results: self.results,
            out: self.out,
            selection: self.view.selection(),
            renames: self.view.renames(),
            problems: self.view.problem,
            solvers: self.view.solver,
            cost: self.view.cost,
            style: self.view.style,
            quantity: self.quantity,
            against: None,
            against_name: self.against,
            profile: self.profile,
            width: self.width,
            height: self.height,
            title: self.title,
            xlabel: self.xlabel,
            ylabel: self.ylabel,
            xrange: self.xrange,
            yrange: self.yrange,
        }
    }
}
