//! `conebench plot`.

use std::path::PathBuf;

use clap::Args;

use super::console::{Console, Exit};
use super::flags::real;
use crate::commands::plot::{Abscissa, AxisRange, Plot, PlotFiles, Quantity};
use crate::common::Result;
use crate::harness::Bench;

#[derive(Args)]
pub(super) struct PlotArgs {
    /// One or more results.json files
    #[arg(value_name = "RESULTS", required = true)]
    results: Vec<PathBuf>,
    /// A .svg, .png or .pdf file, whose data goes beside it as CSV; or a folder, for a whole
    /// report
    #[arg(long, value_name = "PATH", default_value = "conebench-plot.svg")]
    out: PathBuf,
    /// Keep the problems whose name has this in it or matches this glob; repeat for more
    #[arg(long, value_name = "NAME")]
    problem: Vec<String>,
    /// Keep the runs whose label is this or matches this glob; repeat for more
    #[arg(short, long, value_name = "LABEL")]
    solver: Vec<String>,
    /// residual, objective, approach-speed, cone-violation, joint-violation or increment
    /// [default: residual]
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
    xrange: Option<AxisRange>,
    /// Either end may be left out
    #[arg(long, value_name = "LOW:HIGH", value_parser = range, allow_hyphen_values = true)]
    yrange: Option<AxisRange>,
    /// Show a label under another name; repeat for more
    #[arg(long, num_args = 2, value_names = ["LABEL", "NAME"])]
    rename: Vec<String>,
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
        let text = match self.into_request().run(bench)? {
            PlotFiles::Figure { image, data } => {
                format!("{}\n{}\n", image.display(), data.display())
            }
            PlotFiles::Report { page } => format!("Report: {}\n", page.display()),
        };
        console.print(&text)?;
        Ok(Exit::Done)
    }

    fn into_request(self) -> Plot {
        let (pairs, _) = self.rename.as_chunks::<2>();
        Plot {
            results: self.results,
            out: self.out,
            problems: self.problem,
            solvers: self.solver,
            renames: pairs.iter().cloned().map(Into::into).collect(),
            quantity: self.quantity,
            against: self.against,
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
