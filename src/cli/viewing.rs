//! The flags by which `plot` and `table` pick stored runs and name them.

use std::path::PathBuf;

use clap::Args;

use super::flags::real;
use crate::commands::plot::Selection;
use crate::harness::results::ProblemKind;
use crate::solvers::Cost;

#[derive(Args)]
#[command(next_help_heading = "Which runs, and by what cost")]
pub(super) struct ViewFlags {
    /// Keep the problems whose name has this in it or matches this glob; repeat for more
    #[arg(long, value_name = "NAME")]
    pub problem: Vec<String>,

    /// Keep the runs whose label is this or matches this glob; repeat for more
    #[arg(short, long, value_name = "LABEL")]
    pub solver: Vec<String>,

    /// seconds, iterations, products, factorizations or a solver's own counter [default: that of
    /// the runs' budget, or else seconds]
    #[arg(long)]
    pub cost: Option<Cost>,

    /// End each run where its history first meets this tolerance
    #[arg(long, value_parser = real, allow_hyphen_values = true)]
    tol: Option<f64>,

    /// Add the built-in solvers' stored runs on the same datasets. Their times are not used
    #[arg(long)]
    stored: bool,

    /// Keep the problems with at least N contacts
    #[arg(long, value_name = "N")]
    min_contacts: Option<usize>,

    /// Keep those with at most N
    #[arg(long, value_name = "N")]
    max_contacts: Option<usize>,

    /// Keep the problems with at least N rows
    #[arg(long, value_name = "N")]
    min_rows: Option<usize>,

    /// Keep those with at most N
    #[arg(long, value_name = "N")]
    max_rows: Option<usize>,

    /// Keep the problems of this kind: assembled, matrix-free, 3d, 2d, friction-sets, unilateral,
    /// joints, bounded or compliant; repeat to narrow
    #[arg(long)]
    kind: Vec<ProblemKind>,

    /// Leave out the problems of this kind; repeat for more
    #[arg(long, value_name = "KIND")]
    not_kind: Vec<ProblemKind>,

    /// Show a label under another name; repeat for more
    #[arg(long, num_args = 2, value_names = ["LABEL", "NAME"])]
    rename: Vec<String>,

    /// A TOML file of the solvers' names, colours and order, and of the size and the font
    #[arg(long, value_name = "FILE")]
    pub style: Option<PathBuf>,
}

impl ViewFlags {
    pub fn selection(&self) -> Selection {
        Selection {
            stored: self.stored,
            tolerance: self.tol,
            min_contacts: self.min_contacts,
            max_contacts: self.max_contacts,
            min_rows: self.min_rows,
            max_rows: self.max_rows,
            kinds: self.kind.clone(),
            not_kinds: self.not_kind.clone(),
            in_memory: Vec::new(),
        }
    }

    pub fn renames(&self) -> Vec<(String, String)> {
        let (pairs, _) = self.rename.as_chunks::<2>();
        pairs.iter().cloned().map(Into::into).collect()
    }
}
