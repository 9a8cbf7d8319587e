//! Cost against a parameter, with the exponent of the power law that fits it.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::Value;

use super::groups::{RepeatedRun, SuccessCriterion, labelling_run};
use super::presentation::Presentation;
use super::styles::{SolverStyles, StyledSolver};
use crate::charts::plot::{Axis, Figure, Panel, Series, SeriesKind, Spread};
use crate::charts::{Page, Table};
use crate::common::grouping::grouped;
use crate::common::power_law::PowerLaw;
use crate::common::words::MISSING;
use crate::common::{Result, invalid};
use crate::harness::changes::CHANGE_SEPARATOR;
use crate::harness::results::Record;
use crate::solvers::{Cost, Run, Spec, Status};

/// The sizes that every problem has.
const CONTACTS: &str = "contacts";
const ROWS: &str = "rows";
/// Problems that differ only in this are samples of one, and share a panel.
const SEED: &str = "seed";

/// An exponent is fitted to so many different values of the parameter, or more. Through two, any
/// costs would lie on a line.
const FEWEST_VALUES: usize = 3;
/// A page draws so many of a study's panels. `plot --problem` draws any other.
const MOST_PAGE_PANELS: usize = 12;
/// The last digit of a slope in a legend.
const LEAST_SHOWN_MARGIN: f64 = 0.01;
/// In CSS pixels.
const FIT_WIDTH: f64 = 0.9;

/// The p of cost ≈ c·xᵖ for one solver, by least squares on the logarithms of its solved runs.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FittedExponent {
    /// The problems and the friction model.
    pub panel: String,
    /// The solver.
    pub label: String,
    /// What a table adds to the label of a solver whose times need a warning.
    #[serde(skip)]
    timing_tag: String,
    /// p. It is NaN, like its interval, unless three values of x were solved.
    pub exponent: f64,
    /// The lower end of p's 95% confidence interval.
    pub low: f64,
    /// Its upper end.
    pub high: f64,
    /// The points that were solved, or did their fixed work. The repeats of a run are one point, at
    /// their median.
    pub fitted: usize,
    /// All the points, solved or not.
    pub points: usize,
}

/// The runs' cost against one parameter.
pub(crate) struct Scaling {
    pub panels: Vec<Panel>,
    pub fits: Vec<FittedExponent>,
    pub remarks: Vec<String>,
}

/// A run with its place in the study.
struct PlacedRun<'a> {
    record: &'a Record,
    x: f64,
    /// The problems that it is compared on.
    family: String,
    /// Its label, without the parameter if that is one of the solver's options.
    curve: String,
    /// The runs that share this and a label make one point.
    point: &'a str,
}

/// What one solver needed at one value.
struct MeasuredPoint {
    x: f64,
    cost: f64,
    range: [f64; 2],
    /// Whether its runs did all that was asked, so that the cost is more than a lower bound.
    is_complete: bool,
}

/// The value of a parameter, a size or an option in a run.
fn value_of(record: &Record, key: &str) -> Option<Value> {
    match (record.parameters.get(key), key) {
        (Some(value), _) => Some(value.clone()),
        (None, CONTACTS) => Some(record.run.contacts.into()),
        (None, ROWS) => Some(record.rows.into()),
        (None, _) => record.run.options.get(key).cloned(),
    }
}

/// All that these runs' cost can be drawn against.
pub(crate) fn possible_keys(records: &[Record]) -> BTreeSet<&str> {
    let mut keys = BTreeSet::from([CONTACTS, ROWS]);
    for record in records {
        keys.extend(
            record
                .parameters
                .keys()
                .chain(record.run.options.keys())
                .map(String::as_str),
        );
    }
    keys
}

/// The parameters that are numbers, and take several values in these runs.
pub(super) fn varied_keys<'a>(records: &[&'a Record]) -> Vec<&'a str> {
    let parameters = records.iter().flat_map(|record| &record.parameters);
    let mut keys = Vec::new();
    for same_key in grouped(parameters, |&(key, _)| key) {
        let (key, first) = same_key[0];
        let are_numbers = same_key.iter().all(|(_, value)| value.is_number());
        if key != SEED && are_numbers && same_key.iter().any(|&(_, value)| value != first) {
            keys.push(key.as_str());
        }
    }
    keys
}

/// Whether this key of a run belongs to its solver, and not to its problem.
fn is_option(record: &Record, key: &str) -> bool {
    let is_change = record
        .problem
        .contains(&format!("{CHANGE_SEPARATOR}{key}="));
    let in_spec = record
        .run
        .spec
        .parse::<Spec>()
        .is_ok_and(|spec| spec.values.contains_key(key));
    let is_default = !record.parameters.contains_key(key) && record.run.options.contains_key(key);
    !is_change && (in_spec || is_default)
}

impl<'a> PlacedRun<'a> {
    /// Whether it is one step of a sequence, and a point on its own.
    fn is_lone_step(&self) -> bool {
        self.record.sequence.is_some() && self.point == self.record.problem
    }

    /// `None` if the run has no such parameter.
    fn new(record: &'a Record, key: &str) -> Result<Option<Self>> {
        let Some(value) = value_of(record, key) else {
            return Ok(None);
        };
        let Some(x) = value.as_f64() else {
            return Err(invalid!(
                "{key}={value} is no number, so it makes no axis; use `table`"
            ));
        };
        let is_size = !record.parameters.contains_key(key) && matches!(key, CONTACTS | ROWS);
        // Along a sequence the cost is that of all its steps.
        let whole = record.sequence.as_ref().unwrap_or(&record.problem);
        let mut placed = Self {
            record,
            x,
            family: whole.clone(),
            curve: record.run.label.clone(),
            point: if is_size { &record.problem } else { whole },
        };
        if is_size {
            let original = whole.split_once(CHANGE_SEPARATOR);
            placed.family = original.map_or("", |(name, _)| name).to_owned();
        } else if is_option(record, key) {
            placed.curve = label_without(&record.run, key);
        } else {
            placed.family = family_of(record, whole, key);
        }
        Ok(Some(placed))
    }
}

/// A problem's name without this parameter and its seed. A problem in memory has only its other
/// parameters to go by.
fn family_of(record: &Record, name: &str, key: &str) -> String {
    let is_kept = |other: &str| other != key && other != SEED;
    let mut parts = Vec::new();
    if name.contains(&format!("{CHANGE_SEPARATOR}{key}=")) {
        for part in name.split(CHANGE_SEPARATOR) {
            if part.split_once('=').is_none_or(|(other, _)| is_kept(other)) {
                parts.push(part.to_owned());
            }
        }
    } else {
        for (other, value) in &record.parameters {
            if is_kept(other) && !is_option(record, other) {
                parts.push(format!("{other}={value}"));
            }
        }
    }
    parts.join(&CHANGE_SEPARATOR.to_string())
}

/// The label of a run without the value of one option, wherever a spec or a grid has put that.
fn label_without(run: &Run, key: &str) -> String {
    let Ok(mut spec) = run.spec.parse::<Spec>() else {
        return run.label.clone();
    };
    let Some(value) = spec.values.remove(key) else {
        return run.label.clone();
    };
    match run.label.strip_prefix(&run.spec) {
        Some(suffix) => format!("{spec}{suffix}"),
        None => run.label.replace(&format!(" {key}={value}"), ""),
    }
}

/// Whether a run had no tolerance, and did all its iterations. One that diverged or ran out of time
/// or budget did less work than the others.
fn did_fixed_work(record: &Record) -> bool {
    let run = &record.run;
    run.tolerance == 0.0
        && run.status == Status::IterationLimit
        && run.iterations == record.max_iterations
}

impl MeasuredPoint {
    /// `None` if a run gave no answer, or its cost is not known.
    fn new(runs: &[&PlacedRun<'_>], cost: &Cost) -> Option<Self> {
        let mut point = Self {
            x: runs[0].x,
            cost: 0.0,
            range: [0.0; 2],
            is_complete: true,
        };
        for repeats in grouped(runs.iter().map(|run| run.record), |record| &record.problem) {
            let repeated = RepeatedRun::new(repeats);
            let spent = repeated.spent(cost)?;
            let [least, most] = repeated.range(cost)?;
            point.cost += spent;
            point.range = [point.range[0] + least, point.range[1] + most];
            point.is_complete &= repeated.solved() || did_fixed_work(repeated.record());
        }
        Some(point)
    }
}

impl Scaling {
    /// One panel for each family of problems and each criterion.
    pub fn new(records: &[&Record], key: &str, presentation: &Presentation) -> Result<Self> {
        let mut placed = Vec::new();
        let mut shared = 0;
        for record in records {
            if presentation.cost.is_shared_by(&record.run) {
                shared += 1;
            } else {
                placed.extend(PlacedRun::new(record, key)?);
            }
        }
        let mut scaling = Self {
            panels: Vec::new(),
            fits: Vec::new(),
            remarks: Vec::new(),
        };
        if shared > 0 {
            let remark = "Runs in a batch are left out, since they have no times of their own.";
            scaling.remarks.push(remark.to_owned());
        }
        if placed.len() + shared < records.len() {
            scaling
                .remarks
                .push(format!("Runs that have no {key} are left out."));
        }
        let solvers = placed
            .iter()
            .map(|run| StyledSolver::new(run.record, &run.curve, Some(key)));
        let merged_styles = SolverStyles::new(solvers, &presentation.sheet);
        for runs in grouped(&placed, |run| {
            (&run.family, SuccessCriterion::of(&run.record.run))
        }) {
            scaling.add_panel(&runs, key, presentation, &merged_styles);
        }
        if scaling.fits.iter().any(|fit| fit.fitted < fit.points) {
            scaling.remarks.push(
                "A run that was not solved is a ring at what it spent. It is not fitted, so the \
                 exponent may be too low."
                    .to_owned(),
            );
        }
        if placed.iter().any(|run| did_fixed_work(run.record)) {
            let remark = "With a tolerance of 0, the cost is that of a fixed number of iterations, \
                and not of an answer.";
            scaling.remarks.push(remark.to_owned());
        }
        if placed.iter().any(PlacedRun::is_lone_step) {
            let remark =
                "A sequence's steps depend on one another, so no exponent is fitted to them.";
            scaling.remarks.push(remark.to_owned());
        } else if scaling.fits.iter().any(|fit| fit.exponent.is_nan()) {
            scaling.remarks.push(format!(
                "An exponent needs solved runs at {FEWEST_VALUES} values of {key}, with every \
                 value and every cost above 0."
            ));
        }
        Ok(scaling)
    }

    /// `merged_styles` are for the curves that join several labels.
    fn add_panel(
        &mut self,
        runs: &[&PlacedRun<'_>],
        key: &str,
        presentation: &Presentation,
        merged_styles: &SolverStyles,
    ) {
        let cost = &presentation.cost;
        let mut panel = Panel::new(Axis::log(key), Axis::log(&cost.axis_label()), Vec::new());
        panel.x.logarithmic = runs.iter().all(|run| run.x > 0.0);
        panel.title = runs[0].record.run.model.to_string();
        if !runs[0].family.is_empty() {
            panel.title = format!(
                "{}: {}",
                presentation.sheet.problem_name(&runs[0].family),
                panel.title
            );
        }
        for of_curve in grouped(runs.iter().copied(), |run| &run.curve) {
            let first = of_curve[0];
            let runs_of_curve = of_curve.iter().map(|run| &run.record.run);
            let mut series = presentation.series(labelling_run(runs_of_curve), cost);
            if of_curve.iter().any(|run| run.curve != run.record.run.label) {
                series.style = merged_styles.of(&first.curve);
                series.label = presentation.sheet.solver_name(&first.curve);
            }
            let by_point = grouped(of_curve, |run| (run.point, &run.record.run.label));
            let mut points: Vec<MeasuredPoint> = by_point
                .iter()
                .filter_map(|runs| MeasuredPoint::new(runs, cost))
                .collect();
            points.sort_by(|a, b| a.x.total_cmp(&b.x));
            let fit = add_curve(
                &mut panel,
                series,
                &points,
                by_point.len(),
                !runs.iter().any(|run| run.is_lone_step()),
            );
            self.fits.push(fit);
        }
        self.panels.push(panel);
    }

    /// A section with the first [`MOST_PAGE_PANELS`] that have several points, and the exponents.
    pub(super) fn add_to(&self, page: &mut Page, title: &str) {
        let has_curve = |panel: &&Panel| {
            panel.has_data() && panel.series.iter().any(|series| series.points.len() > 1)
        };
        let panels = Vec::from_iter(
            self.panels
                .iter()
                .filter(has_curve)
                .take(MOST_PAGE_PANELS)
                .cloned(),
        );
        if panels.is_empty() {
            return;
        }
        page.section(title);
        let caption = "Each line is the power law that fits a solver's solved runs. Its slope has \
            a 95% interval, and a bar is the range of the repeats.";
        for panel in panels {
            let name = format!("{title} {}", panel.title);
            page.plot(&name, Figure::new("", vec![panel]), caption);
        }
        page.table(FittedExponent::table(&self.fits));
        page.remarks(self.remarks.clone());
    }
}

impl FittedExponent {
    /// The exponents, with their intervals.
    pub(crate) fn table(fits: &[Self]) -> Table {
        let mut table = Table::new(
            &["problems", "solver", "exponent", "95% interval", "fitted"],
            2,
        );
        for fit in fits {
            let mut numbers = [MISSING.to_owned(), MISSING.to_owned()];
            if fit.exponent.is_finite() {
                numbers = [
                    format!("{:.2}", fit.exponent),
                    format!("[{:.2}, {:.2}]", fit.low, fit.high),
                ];
            }
            let label = format!("{}{}", fit.label, fit.timing_tag);
            let mut row = vec![fit.panel.as_str().into(), label.into()];
            row.extend(numbers.map(Into::into));
            row.push(format!("{} of {}", fit.fitted, fit.points).into());
            table.rows.push(row);
        }
        table
    }
}

/// Adds a solver's points, its unsolved ones and its fitted line. It was to have `planned` points.
fn add_curve(
    panel: &mut Panel,
    mut series: Series,
    points: &[MeasuredPoint],
    planned: usize,
    may_fit: bool,
) -> FittedExponent {
    let timing_tag = series.tag.clone();
    series.style = series.style.with_shape_of_dashes();
    let mut unsolved = series.clone();
    unsolved.style.kind = SeriesKind::LowerBounds;
    let mut line = series.clone();
    line.style = line.style.with_kind(SeriesKind::Fit).with_width(FIT_WIDTH);
    for point in points {
        if point.is_complete {
            let [low, high] = point.range.map(|end| [point.x, end]);
            series.points.push([point.x, point.cost]);
            series.spread.push(Spread { low, high });
        } else {
            unsolved.points.push([point.x, point.cost]);
        }
    }
    series.drop_empty_spread();
    let means = geometric_means(&series.points);
    let is_fittable = may_fit && panel.x.logarithmic && means.len() >= FEWEST_VALUES;
    let law = PowerLaw::fit(if is_fittable { &means } else { &[] });
    series.style.kind = SeriesKind::Dots;
    if law.exponent.is_finite() {
        let shown_margin = law.margin.max(LEAST_SHOWN_MARGIN);
        series.tag += &format!(", slope {:.2} ± {shown_margin:.2}", law.exponent);
        let ends = [means[0][0], means[means.len() - 1][0]];
        line.points = ends.map(|x| [x, law.at(x)]).to_vec();
    } else if means.len() == series.points.len() {
        series.style.kind = SeriesKind::Marked;
    }
    let fit = FittedExponent {
        panel: panel.title.clone(),
        label: series.label.clone(),
        timing_tag,
        exponent: law.exponent,
        low: law.exponent - law.margin,
        high: law.exponent + law.margin,
        fitted: series.points.len(),
        points: planned,
    };
    panel.series.push(series);
    panel.series.extend(
        [line, unsolved]
            .into_iter()
            .filter(|annex| !annex.points.is_empty()),
    );
    fit
}

/// One point for each x, of points in rising order. Several at one x would narrow the interval
/// even where the costs follow no power law.
fn geometric_means(points: &[[f64; 2]]) -> Vec<[f64; 2]> {
    let mut means = Vec::new();
    for same in points.chunk_by(|[one, _], [other, _]| one == other) {
        let logarithms: f64 = same.iter().map(|[_, cost]| cost.ln()).sum();
        means.push([same[0][0], (logarithms / same.len() as f64).exp()]);
    }
    means
}
