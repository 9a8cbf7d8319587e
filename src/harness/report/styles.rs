//! The colour and dashes of each solver, which are the same in every figure.
//!
//! They follow from the solver's spec, not from its place in a legend. A built-in method with its
//! default options always has its own. Any other solver has a colour that it prefers, and takes
//! the next only if a rival in the same results has that one.

use std::collections::HashMap;

use plotters::style::RGBColor;
use twox_hash::XxHash64;

use super::style_sheet::StyleSheet;
use crate::charts::plot::{Color, Dashes, Style};
use crate::common::grouping::grouped;
use crate::harness::Warm;
use crate::harness::results::Record;
use crate::problems::FrictionModel;
use crate::solvers::Spec;

/// Methods that share a colour differ in their dashes. A solid line is left for a new method.
const BUILT_IN: [(&str, Color, Dashes); 16] = [
    ("pgs", Color::Blue, Dashes::Long),
    ("pgj", Color::Orange, Dashes::Dotted),
    ("apgd", Color::Green, Dashes::DashDot),
    ("admm", Color::Purple, Dashes::Dashed),
    ("nsgs", Color::Sky, Dashes::Short),
    ("newton", Color::Wine, Dashes::DashDotDot),
    ("ipm", Color::Olive, Dashes::DashDot),
    ("auto", Color::Black, Dashes::Dotted),
    ("socp", Color::Sky, Dashes::DashDotDot),
    ("lemke", Color::Wine, Dashes::Dotted),
    ("ansgs", Color::Orange, Dashes::Dashed),
    ("nncg", Color::Green, Dashes::Short),
    ("pgs-gpu", Color::Purple, Dashes::DashDot),
    ("pgj-gpu", Color::Wine, Dashes::Dashed),
    ("primal-newton", Color::Wine, Dashes::Long),
    ("primal-cg", Color::Purple, Dashes::Short),
];

/// No built-in method has these, so a new solver stands out and keeps its colour.
const FOR_NEW_METHODS: [Color; 2] = [Color::Vermilion, Color::Indigo];

/// For a solver's cold starts beside its warm ones.
const COLD_DASHES: Dashes = Dashes::Dashed;

/// These keys of a spec do not make it another solver.
const NEUTRAL_KEYS: [&str; 4] = ["label", "law", "facets", "fit"];

/// A solver that needs a style.
pub(super) struct StyledSolver {
    pub label: String,
    /// Its spec without the [`NEUTRAL_KEYS`].
    identity: String,
    method: String,
    model: FrictionModel,
    /// Whether it started the steps of a sequence from zero.
    is_cold: bool,
}

/// Who chooses a colour first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum ColorPrecedence {
    InStyleSheet,
    BuiltIn,
    NewMethod,
    Variant,
}

impl StyledSolver {
    /// `varied` is an option that takes several values along one curve.
    pub fn new(record: &Record, label: &str, varied: Option<&str>) -> Self {
        let run = &record.run;
        let mut identity = run.spec.clone();
        if let Ok(mut spec) = run.spec.parse::<Spec>() {
            spec.values
                .retain(|key, _| !NEUTRAL_KEYS.contains(&key.as_str()) && Some(&**key) != varied);
            identity = spec.to_string();
        }
        Self {
            label: label.to_owned(),
            identity,
            method: run.solver.clone(),
            model: run.model,
            is_cold: record.start == Some(Warm::None),
        }
    }

    fn precedence(&self, sheet: &StyleSheet) -> ColorPrecedence {
        if sheet
            .entry(&self.label)
            .is_some_and(|entry| entry.color.is_some())
        {
            ColorPrecedence::InStyleSheet
        } else if built_in(&self.identity).is_some() {
            ColorPrecedence::BuiltIn
        } else if built_in(&self.method).is_none() {
            ColorPrecedence::NewMethod
        } else {
            ColorPrecedence::Variant
        }
    }

    /// The colours that it would take, the best first.
    fn preferred_colors(&self) -> Vec<RGBColor> {
        let hash = XxHash64::oneshot(0, self.identity.as_bytes());
        let rotated = |colors: &[Color]| {
            let mut colors = colors.to_vec();
            let first = hash % colors.len() as u64;
            colors.rotate_left(first as usize);
            colors
        };
        let mut colors = match (built_in(&self.identity), built_in(&self.method)) {
            (Some((own, _)), _) => return vec![own.rgb()],
            (None, Some((of_method, _))) => vec![of_method],
            (None, None) => rotated(&FOR_NEW_METHODS),
        };
        colors.extend(rotated(&Color::SEQUENCE));
        colors.into_iter().map(Color::rgb).collect()
    }
}

fn built_in(name: &str) -> Option<(Color, Dashes)> {
    let &(_, color, dashes) = BUILT_IN.iter().find(|(known, ..)| *known == name)?;
    Some((color, dashes))
}

/// Each label's style.
#[derive(Default)]
pub(crate) struct SolverStyles(HashMap<String, Style>);

impl SolverStyles {
    /// The result does not depend on the solvers' order.
    pub(super) fn new(solvers: impl IntoIterator<Item = StyledSolver>, sheet: &StyleSheet) -> Self {
        let by_label = grouped(solvers, |solver| solver.label.clone());
        let mut solvers: Vec<&StyledSolver> = by_label.iter().map(|same| &same[0]).collect();
        solvers.sort_by_key(|solver| {
            (
                solver.precedence(sheet),
                &solver.identity,
                solver.is_cold,
                &solver.label,
            )
        });
        let mut taken: Vec<(&StyledSolver, Style)> = Vec::new();
        for solver in solvers {
            let entry = sheet.entry(&solver.label);
            let color = entry.and_then(|entry| entry.color);
            let mut color = color.unwrap_or_else(|| free_color(solver, &taken));
            let is_warm_twin =
                |other: &StyledSolver| other.identity == solver.identity && !other.is_cold;
            let own_dashes = built_in(&solver.method).map(|(_, dashes)| dashes);
            let mut preferred = entry.and_then(|entry| entry.dashes).or(own_dashes);
            if solver.is_cold && taken.iter().any(|(other, _)| is_warm_twin(other)) {
                color = paler(color);
                preferred = Some(COLD_DASHES);
            }
            let mut candidates = preferred
                .into_iter()
                .chain(Dashes::SEQUENCE)
                .map(|dashes| Style::line(color, dashes));
            let is_free = |style: &Style| taken.iter().all(|(_, other)| other != style);
            let style = candidates
                .find(is_free)
                .unwrap_or(Style::line(color, Dashes::Solid));
            taken.push((solver, style));
        }
        Self(
            taken
                .into_iter()
                .map(|(solver, style)| (solver.label.clone(), style))
                .collect(),
        )
    }

    pub fn of(&self, label: &str) -> Style {
        self.0.get(label).copied().unwrap_or_default()
    }

    /// The same styles, for labels that are now shown under other names.
    pub(super) fn renamed(self, name_of: impl Fn(&str) -> String) -> Self {
        let mut by_label: Vec<(String, Style)> = self.0.into_iter().collect();
        // A new name takes over from a label that it hides, whatever the map's order.
        by_label.sort_by_key(|(label, _)| (name_of(label) != *label, label.clone()));
        Self(
            by_label
                .into_iter()
                .map(|(label, style)| (name_of(&label), style))
                .collect(),
        )
    }
}

/// Halfway to white. Dashes alone cannot tell two jagged curves apart, so a solver's cold starts
/// have this beside its warm ones.
fn paler(RGBColor(red, green, blue): RGBColor) -> RGBColor {
    let [red, green, blue] = [red, green, blue].map(|part| part.midpoint(u8::MAX));
    RGBColor(red, green, blue)
}

/// The colour that this solver has under another label, or else the first that no rival has.
fn free_color(solver: &StyledSolver, taken: &[(&StyledSolver, Style)]) -> RGBColor {
    if let Some((_, style)) = taken
        .iter()
        .find(|(other, _)| other.identity == solver.identity)
    {
        return style.color;
    }
    let rivals_with = |color: &RGBColor| {
        let is_rival = |(other, style): &&(&StyledSolver, Style)| {
            other.model == solver.model && style.color == *color
        };
        taken.iter().filter(is_rival).count()
    };
    let colors = solver.preferred_colors().into_iter();
    colors.min_by_key(rivals_with).unwrap_or(Color::Black.rgb())
}
