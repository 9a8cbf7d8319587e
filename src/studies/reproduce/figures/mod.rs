//! The figures. Each is one file with a declaration, and one line in [`FIGURES`].
//!
//! A figure's `make` reads as its experiment: the set-up, the runs, the plots and the claims. Where
//! a paper gives no number, a claim's criterion is our reading of its words. A ratio that only has
//! to show which of two is larger is held against 1.

mod brazil_nut;
mod brazil_nut_2d;
mod cannonballs;
mod ellipse;
mod forklift_scaling;
mod hourglass;
mod lambda;
mod lift_off;
mod local_solvers;
mod masonry;
mod omega_increment;
mod omega_residual;
mod pebble_bed;
mod penetration;
mod pgs_pgj;
mod post_stabilization;
mod prelude;
mod redundancy;
mod shared;
mod stack_height;

use super::figure::PaperFigure;
use crate::common::{Result, ensure, suggestion, text};

/// In the order of the report.
pub(crate) const FIGURES: &[PaperFigure] = &[
    omega_residual::FIGURE,
    omega_increment::FIGURE,
    lambda::FIGURE,
    stack_height::FIGURE,
    pgs_pgj::FIGURE,
    penetration::FIGURE,
    post_stabilization::FIGURE,
    forklift_scaling::FIGURE,
    pebble_bed::FIGURE,
    hourglass::FIGURE,
    lift_off::FIGURE,
    redundancy::FIGURE,
    local_solvers::FIGURE,
    brazil_nut::FIGURE,
    masonry::FIGURE,
    ellipse::FIGURE,
    cannonballs::FIGURE,
    brazil_nut_2d::FIGURE,
];

/// The figures of these names, each once and in the order of the report; with no name, all of them.
pub(crate) fn figures_named(names: &[String]) -> Result<Vec<&'static PaperFigure>> {
    let known: Vec<&str> = FIGURES.iter().map(|figure| figure.name).collect();
    for name in names {
        ensure!(
            known.contains(&name.as_str()),
            "there is no figure `{}`; {}",
            text::excerpt(name),
            suggestion(name, &known)
        );
    }
    let mut figures: Vec<&PaperFigure> = FIGURES.iter().collect();
    if !names.is_empty() {
        figures.retain(|figure| names.iter().any(|name| name == figure.name));
    }
    Ok(figures)
}
