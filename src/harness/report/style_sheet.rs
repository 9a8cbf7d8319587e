//! A paper's style: its solvers' names, colours and order, and its figures' size and font.

use std::collections::HashMap;
use std::path::Path;

use plotters::style::RGBColor;

use super::groups::ProblemRuns;
use crate::charts::plot::{Color, Dashes, Font};
use crate::common::document::{Node, Value};
use crate::common::grouping::grouped;
use crate::common::limits::LARGEST_TOML;
use crate::common::{Result, ensure, text};
use crate::harness::paths::folder_of;
use crate::harness::results::Record;
use crate::solvers::{Run, Spec};

const VERSION: u32 = 1;
const KEYS: &[&str] = &[
    "version",
    "width",
    "height",
    "font",
    "font_size",
    "timing_tags",
    "solver",
    "problems",
];
const SOLVER_KEYS: &[&str] = &["label", "name", "color", "dashes"];

/// In points. Smaller text cannot be read in print, and larger leaves a column no space to plot.
const FONT_SIZES: std::ops::RangeInclusive<f64> = 5.0..=14.0;

/// A style file. What it leaves out is `None`.
#[derive(Default)]
pub(crate) struct StyleSheet {
    /// In millimetres.
    pub width: Option<f64>,
    pub height: Option<f64>,
    pub font: Option<Font>,
    /// Of the axes' labels, in points.
    pub font_size: Option<f64>,
    /// Whether it leaves out the mark of a time that this program did not measure on real hardware.
    pub hides_timing_tags: bool,
    /// In the order of legends and tables.
    solvers: Vec<SolverEntry>,
    /// The name to show for each of some problems.
    problems: HashMap<String, String>,
}

pub(super) struct SolverEntry {
    label: String,
    name: Option<String>,
    pub color: Option<RGBColor>,
    pub dashes: Option<Dashes>,
}

impl StyleSheet {
    pub fn read(path: &Path) -> Result<Self> {
        let toml = text::read_within(path, LARGEST_TOML)?;
        Self::parse(&toml, folder_of(path)).map_err(|error| error.in_file(path))
    }

    /// A font's file is looked for from `folder`.
    fn parse(toml: &str, folder: &Path) -> Result<Self> {
        let root = Node::parse(toml)?;
        root.check_version(VERSION)?;
        root.check_keys(KEYS)?;
        let mut sheet = Self {
            width: root.get("width").map(number).transpose()?,
            height: root.get("height").map(number).transpose()?,
            font: root
                .get("font")
                .map(|node| font(node, folder))
                .transpose()?,
            font_size: root.get("font_size").map(font_size).transpose()?,
            hides_timing_tags: !root.read_or("timing_tags", true, Node::flag)?,
            ..Self::default()
        };
        for table in root.items_of("solver") {
            let entry = SolverEntry::read(table)?;
            if sheet
                .solvers
                .iter()
                .any(|earlier| earlier.label == entry.label)
            {
                return Err(table.error(format!("`{}` is listed twice; keep one", entry.label)));
            }
            sheet.solvers.push(entry);
        }
        if let Some(problems) = root.get("problems") {
            if !matches!(problems.value, Value::Table(_)) {
                return Err(problems.error("expected a table of a name for each problem"));
            }
            for node in problems.entries() {
                sheet.problems.insert(node.key.clone(), shown_name(node)?);
            }
        }
        Ok(sheet)
    }

    /// The place of the entry for a run's label. One for `pgs` also serves `pgs:law=coulomb` and
    /// `pgs (warm)`, unless those have their own.
    fn place_of(&self, label: &str) -> Option<usize> {
        let (joined, _) = split_suffix(label);
        let place = |serves: &dyn Fn(&str) -> bool| {
            self.solvers.iter().position(|entry| serves(&entry.label))
        };
        place(&|listed| listed == label)
            .or_else(|| place(&|listed| listed == joined))
            .or_else(|| place(&|listed| without_law(listed) == without_law(joined)))
    }

    pub(super) fn entry(&self, label: &str) -> Option<&SolverEntry> {
        Some(&self.solvers[self.place_of(label)?])
    }

    /// What it shows this label as.
    pub(super) fn solver_name(&self, label: &str) -> String {
        if let Some(entry) = self.entry(label)
            && let Some(name) = &entry.name
        {
            let (_, suffix) = split_suffix(label);
            return if entry.label == label {
                name.clone()
            } else {
                format!("{name}{suffix}")
            };
        }
        label.to_owned()
    }

    /// What it shows a problem or a sequence as. A name may be listed without its folders.
    pub(super) fn problem_name<'a>(&'a self, name: &'a str) -> &'a str {
        let file_name = name.rsplit('/').next().unwrap_or(name);
        let listed = self
            .problems
            .get(name)
            .or_else(|| self.problems.get(file_name));
        listed.map_or(name, String::as_str)
    }

    /// The same for a problem, which otherwise goes by its title.
    pub(super) fn problem_title<'a>(&'a self, problem: &ProblemRuns<'a>) -> &'a str {
        let name = problem.first.problem.as_str();
        let shown = self.problem_name(name);
        if shown == name { problem.title } else { shown }
    }

    /// Whether it lists solvers, and none of those that made these runs.
    pub(super) fn misses(&self, records: &[Record]) -> bool {
        let is_listed = |record: &Record| self.entry(&record.run.label).is_some();
        !self.solvers.is_empty() && !records.iter().any(is_listed)
    }

    /// Puts the runs in its order, and gives them its names.
    pub(super) fn arrange(&self, records: &mut [Record]) -> Result<()> {
        let name_of = |run: &Run| (self.solver_name(&run.label), run.model);
        for same_name in grouped(records.iter().map(|record| &record.run), |run| name_of(run)) {
            let first = &same_name[0].label;
            for other in same_name.iter().map(|run| &run.label) {
                ensure!(
                    other == first,
                    "the style shows both `{first}` and `{other}` as `{}`; tell them apart",
                    self.solver_name(first)
                );
            }
        }
        records.sort_by_cached_key(|record| self.place_of(&record.run.label).unwrap_or(usize::MAX));
        for record in records {
            record.run.label = self.solver_name(&record.run.label);
        }
        Ok(())
    }
}

impl SolverEntry {
    fn read(table: &Node) -> Result<Self> {
        table.check_keys(SOLVER_KEYS)?;
        Ok(Self {
            label: table.require("label")?.text()?.to_owned(),
            name: table.get("name").map(shown_name).transpose()?,
            color: table.get("color").map(color).transpose()?,
            dashes: table.get("dashes").map(Node::variant).transpose()?,
        })
    }
}

/// A label, and what joining results may have added to it in brackets.
fn split_suffix(label: &str) -> (&str, &str) {
    let start = label.rfind(" (").filter(|_| label.ends_with(')'));
    label.split_at(start.unwrap_or(label.len()))
}

/// A label that is a spec, without its law.
fn without_law(label: &str) -> String {
    let Ok(mut spec) = label.parse::<Spec>() else {
        return label.to_owned();
    };
    spec.values.remove("law");
    spec.to_string()
}

fn number(node: &Node) -> Result<f64> {
    match node.value {
        Value::Number(value) => Ok(value),
        _ => Err(node.error("expected a number")),
    }
}

fn shown_name(node: &Node) -> Result<String> {
    let name = node.text()?;
    if name.trim().is_empty() {
        return Err(node.error("the name is empty"));
    }
    Ok(name.to_owned())
}

fn font_size(node: &Node) -> Result<f64> {
    let size = number(node)?;
    if !FONT_SIZES.contains(&size) {
        return Err(node.error(format!(
            "give {} to {} pt",
            FONT_SIZES.start(),
            FONT_SIZES.end()
        )));
    }
    Ok(size)
}

fn font(node: &Node, folder: &Path) -> Result<Font> {
    match node.text()? {
        "sans" => Ok(Font::sans()),
        "serif" => Ok(Font::serif()),
        name if folder.join(name).is_file() => {
            let data = std::fs::read(folder.join(name)).map_err(|error| node.error(error))?;
            Font::parse(data).map_err(|error| node.error(format!("{name} {error}")))
        }
        name => Err(node.error(format!(
            "`{name}` is no file; give sans, serif or a font's file"
        ))),
    }
}

/// A name of the palette, or `#rrggbb`.
fn color(node: &Node) -> Result<RGBColor> {
    let Some(digits) = node.text()?.strip_prefix('#') else {
        return Ok(node.variant::<Color>()?.rgb());
    };
    let is_rgb =
        digits.len() == "rrggbb".len() && digits.chars().all(|digit| digit.is_ascii_hexdigit());
    match u32::from_str_radix(digits, 16) {
        Ok(number) if is_rgb => {
            let [_, red, green, blue] = number.to_be_bytes();
            Ok(RGBColor(red, green, blue))
        }
        _ => Err(node.error("write a colour as #rrggbb, such as #0072b2")),
    }
}
