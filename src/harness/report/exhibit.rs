//! The panels of one figure for a paper.

use super::convergence::{self, Quantity};
use super::costs::{CountedRuns, check_cost, counter_names};
use super::groups::by_problem;
use super::overview::overviews;
use super::presentation::{Optimum, Presentation};
use super::scaling::{FittedExponent, Scaling, possible_keys};
use super::sequences::sequences;
use crate::charts::plot::Panel;
use crate::common::grouping::grouped;
use crate::common::{Result, ensure, invalid, suggestion};
use crate::harness::results::Record;
use crate::solvers::{Cost, Status};

/// The horizontal axis of a sequence.
const STEP: &str = "step";

/// An answer with a larger residual has an objective that may be wrong in its first digits.
const LARGEST_RESIDUAL_OF_OPTIMUM: f64 = 1e-6;

/// What a figure shows.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ExhibitKind {
    /// A quantity against the cost so far.
    Convergence,
    Profile,
    /// Each step's cost or residual.
    Sequence,
    /// The cost against this parameter.
    Scaling(String),
}

/// What a name for the horizontal axis stands for.
pub(crate) enum NamedAxis {
    Cost(Cost),
    Other(ExhibitKind),
}

impl NamedAxis {
    /// A parameter of a study wins over all else, and a solver's option only over nothing.
    pub fn of(name: &str, records: &[Record]) -> Result<Self> {
        let scaling = Self::Other(ExhibitKind::Scaling(name.to_owned()));
        if records
            .iter()
            .any(|record| record.parameters.contains_key(name))
        {
            return Ok(scaling);
        }
        if name == STEP && records.iter().any(|record| record.step.is_some()) {
            return Ok(Self::Other(ExhibitKind::Sequence));
        }
        let counters = counter_names(records);
        if let Ok(cost) = name.parse()
            && (!matches!(cost, Cost::Counter(_)) || counters.contains(name))
        {
            return Ok(Self::Cost(cost));
        }
        let keys = possible_keys(records);
        if keys.contains(name) {
            return Ok(scaling);
        }
        ensure!(name != STEP, "--against step needs the runs of a sequence");
        let mut known = vec!["time", "iteration"];
        known.extend(counters);
        known.extend(keys);
        Err(invalid!(
            "these runs have no `{name}` to draw against; {}",
            suggestion(name, &known)
        ))
    }
}

/// A figure's panels, each of which has something to show.
#[derive(Default)]
pub(crate) struct Exhibit {
    pub panels: Vec<Panel>,
    /// What its caption should say.
    pub remarks: Vec<String>,
    pub fits: Vec<FittedExponent>,
}

impl Exhibit {
    pub fn new(
        kind: &ExhibitKind,
        quantity: Option<Quantity>,
        records: &[Record],
        presentation: &Presentation,
    ) -> Result<Self> {
        let mut exhibit = Self::default();
        let mut shown: Vec<&Record> = records.iter().collect();
        let shows_cost = !(*kind == ExhibitKind::Sequence && quantity.is_some());
        if shows_cost {
            check_cost(records, &presentation.cost)?;
            let is_by_problem = matches!(kind, ExhibitKind::Sequence | ExhibitKind::Scaling(_));
            let is_shared = |record: &Record| presentation.cost.is_shared_by(&record.run);
            ensure!(
                !(is_by_problem && records.iter().all(is_shared)),
                "the problems of a batch have no times of their own to draw; use --cost products, \
                 or run them without --batch"
            );
            let counted = CountedRuns::new(records, &presentation.cost);
            shown = counted.records;
            exhibit.remarks = counted.remarks;
        }
        match (kind, quantity) {
            (ExhibitKind::Convergence, _) => {
                exhibit.add_convergence(
                    &shown,
                    quantity.unwrap_or(Quantity::Residual),
                    presentation,
                )?;
            }
            (ExhibitKind::Profile, None) => exhibit.add_profiles(&shown, presentation),
            (ExhibitKind::Sequence, None | Some(Quantity::Residual)) => {
                exhibit.add_sequences(&shown, shows_cost, presentation);
            }
            (ExhibitKind::Scaling(key), None) => {
                let scaling = Scaling::new(&shown, key, presentation)?;
                exhibit.panels = scaling.panels;
                exhibit.fits = scaling.fits;
                exhibit.remarks.extend(scaling.remarks);
            }
            (_, Some(quantity)) => {
                return Err(invalid!(
                    "--quantity {quantity} has no effect on this figure, which compares costs; \
                     drop it, or pick the cost with --cost"
                ));
            }
        }
        exhibit.panels.retain(Panel::has_data);
        exhibit.add_timing_remarks(&shown, presentation);
        Ok(exhibit)
    }

    /// One panel or more for each problem and each group of comparable runs on it.
    fn add_convergence(
        &mut self,
        records: &[&Record],
        quantity: Quantity,
        presentation: &Presentation,
    ) -> Result<()> {
        for problem in by_problem(records.iter().copied()) {
            let name = presentation.sheet.problem_title(&problem);
            for group in &problem.groups {
                let title = format!("{name}: {}", group.criterion.model());
                for mut panel in
                    convergence::panels(group, &presentation.cost, quantity, presentation)
                {
                    panel.title.clone_from(&title);
                    self.panels.push(panel);
                }
                if quantity == Quantity::ObjectiveGap {
                    let optimum = presentation.optimum(group.solvers[0].record());
                    self.remarks
                        .extend(optimum.map(|optimum| optimum_remark(name, optimum)));
                }
                for run in group.solvers.iter().map(|solver| solver.run()) {
                    if run.status != Status::Solved && run.tolerance > 0.0 {
                        self.remarks
                            .push(format!("On {name}, {} ended as {}.", run.label, run.status));
                    }
                }
            }
        }
        if quantity == Quantity::ObjectiveGap {
            ensure!(
                records.iter().any(|record| record.unique_velocities),
                "only the relaxed law with a symmetric N minimises an objective, so these runs \
                 have no gap; run them with --law relaxed"
            );
        }
        Ok(())
    }

    /// One panel for each friction model, tolerance and measure.
    fn add_profiles(&mut self, records: &[&Record], presentation: &Presentation) {
        let problems = by_problem(records.iter().copied());
        for overview in overviews(&problems, presentation) {
            let mut panel = overview.performance_profile();
            panel.title = overview.criterion.title();
            self.remarks.push(overview.scope_remark());
            self.panels.push(panel);
        }
    }

    fn add_sequences(
        &mut self,
        records: &[&Record],
        shows_cost: bool,
        presentation: &Presentation,
    ) {
        if records.iter().any(|record| record.sequence.is_none()) {
            self.remarks
                .push("Problems that belong to no sequence are left out.".to_owned());
        }
        for sequence in sequences(records) {
            let mut panel = if shows_cost {
                sequence.cost_panel(presentation)
            } else {
                sequence.residual_panel(presentation)
            };
            panel.title = sequence.title(presentation);
            self.panels.push(panel);
            self.remarks.push(sequence.method());
            self.remarks.extend(sequence.remarks());
        }
    }

    /// A tag that the legend leaves out still belongs in the caption.
    fn add_timing_remarks(&mut self, records: &[&Record], presentation: &Presentation) {
        if presentation.cost != Cost::Seconds || !presentation.sheet.hides_timing_tags {
            return;
        }
        let tagged = records
            .iter()
            .map(|record| &record.run)
            .filter(|run| !run.label_warning().is_empty());
        for same in grouped(tagged, |run| &run.label) {
            self.remarks.push(format!(
                "The legend does not say: {}.",
                same[0].shown_label()
            ));
        }
    }
}

fn optimum_remark(
    problem: &str,
    Optimum {
        objective,
        residual,
    }: Optimum,
) -> String {
    let mut remark = format!(
        "On {problem}, f* = {objective:.10e} is that of the most accurate answer, whose residual \
         is {residual:.1e}. A curve ends where its own comes within ten times that."
    );
    if residual > LARGEST_RESIDUAL_OF_OPTIMUM {
        remark += " That is too rough to trust the gaps; add a solver such as ipm:law=relaxed.";
    }
    remark
}
