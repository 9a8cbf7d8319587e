//! What every figure is written with.

pub(super) use crate::charts::plot::{Axis, Panel, Series, SeriesKind, Style};
pub(super) use crate::common::Result;
pub(super) use crate::dynamics::world::World;
pub(super) use crate::harness::report::convergence::Quantity;
pub(super) use crate::studies::reproduce::claim::Criterion::{Above, AtMost, Between};
pub(super) use crate::studies::reproduce::claim::{Claim, Criterion};
pub(super) use crate::studies::reproduce::figure::{FigureOrigin, PaperFigure};
pub(super) use crate::studies::reproduce::panels::{by_model, over_time, solver_title};
pub(super) use crate::studies::reproduce::record::TrialRecord;
pub(super) use crate::studies::reproduce::repetition::Repetition;
pub(super) use crate::studies::reproduce::runner::FigureRunner;
pub(super) use crate::studies::reproduce::section::FigureSection;
pub(super) use crate::studies::reproduce::statistics::{
    exponent, largest, least, least_fall, mean, paired,
};
pub(super) use crate::studies::reproduce::trial::Trial;
