//! A figure as a TikZ picture of pgfplots axes, which a paper sets in its own font.
//!
//! It shows what the SVG shows: the axes have the same ends and ticks, and the curves are clipped
//! here.

use plotters::style::RGBColor;

use super::cartesian::{Y_LABEL_PITCH, x_label_pitch};
use super::clip::{PlotPoint, is_inside, visible_pieces};
use super::curve::{end_marker_place, path, spread_bars, spread_outline};
use super::figure::{Axis, Figure, Panel, Series};
use super::layout::SIDE_MARGIN;
use super::legend::{LABEL_GAP, Legend, SAMPLE_LENGTH};
use super::scale::Scale;
use super::style::{EndMarker, MarkShape, SPREAD_OPACITY, SeriesKind, Style};
use super::text::{EXPONENT_END, EXPONENT_START, LABEL_SIZE, fitted};
use crate::charts::latex_text::{escape_latex, text_width};

/// How [`Figure::pgfplots`] begins, by which its files are known from others.
pub(crate) const PGFPLOTS_START: &str = "% A conebench figure.";

const MILLIMETRES_PER_POINT: f64 = 25.4 / 72.27;
/// Computer Modern is drawn this much wider at a small size.
const EM_OVER_SIZE: f64 = 1.07;
/// For a figure that states no size in print.
const MILLIMETRES_PER_CSS_PIXEL: f64 = 25.4 / 96.0;

/// In ems: the blank on each side of a label. TikZ's own would follow the document's font.
const LABEL_PADDING: f64 = 0.3;
/// In ems: the vertical axis' label, which stands on its side, with its blank.
const Y_LABEL_THICKNESS: f64 = 1.8;

/// In CSS pixels: the least space that a panel leaves around its frame for the labels.
const LEFT_MARGIN: f64 = 72.0;
const RIGHT_MARGIN: f64 = 20.0;
const TOP_MARGIN: f64 = 8.0;
const TITLE_HEIGHT: f64 = 22.0;
const BOTTOM_MARGIN: f64 = 50.0;
/// The radius of a marker.
const MARK_SIZE: f64 = 2.6;

/// Writes one figure.
struct TikzPicture<'a> {
    figure: &'a Figure,
    millimetres_per_pixel: f64,
    /// The size of its font.
    points: f64,
    text: String,
}

/// A panel's two scales, which take fractions back to values.
struct ValueScales {
    x: Scale,
    y: Scale,
}

impl Figure {
    /// For `\input`, in a document that uses the package pgfplots. No panel may be polar.
    pub fn pgfplots(&self) -> String {
        let millimetres_per_pixel = self
            .millimetres_per_pixel
            .unwrap_or(MILLIMETRES_PER_CSS_PIXEL);
        let points = (LABEL_SIZE * millimetres_per_pixel / MILLIMETRES_PER_POINT).round();
        let font = format!("\\fontsize{{{points}}}{{{}}}\\selectfont", points + 2.0);
        let padding = format!("inner sep={:.2}pt, outer sep=0pt", LABEL_PADDING * points);
        let mut picture = TikzPicture {
            figure: self,
            millimetres_per_pixel,
            points,
            text: format!(
                "{PGFPLOTS_START} It needs \\usepackage{{pgfplots}}.\n\
                 \\begin{{tikzpicture}}[font={font}, {padding}]\n\\pgfplotsset{{compat=1.16}}\n"
            ),
        };
        let [panel_width, panel_height] = self.panel_size;
        let width = panel_width * self.columns as f64;
        if !self.title.is_empty() {
            let place = picture.place((0.5 * width, 0.0));
            let title = escape_latex(&self.title);
            picture.text += &format!("\\node[above] at {place} {{{title}}};\n");
        }
        for (index, panel) in self.panels.iter().enumerate() {
            let left = (index % self.columns) as f64 * panel_width;
            let top = (index / self.columns) as f64 * panel_height;
            picture.add_panel(panel, (left, top));
        }
        let rows = self.panels.len().div_ceil(self.columns);
        picture.add_legend(width, rows as f64 * panel_height);
        picture.text + "\\end{tikzpicture}%\n"
    }
}

impl TikzPicture<'_> {
    fn length(&self, pixels: f64) -> String {
        format!("{:.2}mm", pixels * self.millimetres_per_pixel)
    }

    /// In CSS pixels.
    fn em(&self) -> f64 {
        EM_OVER_SIZE * self.points * MILLIMETRES_PER_POINT / self.millimetres_per_pixel
    }

    /// An estimate of a text's width, in CSS pixels.
    fn width_of(&self, text: &str) -> f64 {
        text_width(text) * self.em()
    }

    /// With the blank around it. An exponent counts at full size, which errs on the wide side.
    fn tick_label_width(&self, label: &str) -> f64 {
        let letters = label.replace([EXPONENT_START, EXPONENT_END], "");
        self.width_of(&letters) + 2.0 * LABEL_PADDING * self.em()
    }

    /// The space left of the frame. However long the labels are, a frame is left.
    fn left_margin(&self, y: &Scale) -> f64 {
        let mut margin = LEFT_MARGIN;
        for (_, label) in y.major_ticks() {
            margin = margin.max(self.tick_label_width(label) + Y_LABEL_THICKNESS * self.em());
        }
        margin.min(0.5 * self.figure.panel_size[0])
    }

    /// Of a point in CSS pixels from the first panel's upper left corner, with y downwards.
    fn place(&self, (x, y): PlotPoint) -> String {
        format!("({},{})", self.length(x), self.length(-y))
    }

    fn add_panel(&mut self, panel: &Panel, (left, top): PlotPoint) {
        let [width, height] = self.figure.panel_size;
        let title_height = if panel.title.is_empty() {
            0.0
        } else {
            TITLE_HEIGHT
        };
        let frame_height = height - TOP_MARGIN - title_height - BOTTOM_MARGIN;
        let points = panel.showable_points();
        let y_values = points.iter().map(|&[_, y]| y);
        let y = Scale::new(&panel.y, y_values, frame_height / Y_LABEL_PITCH);
        let left_margin = self.left_margin(&y);
        let room = width - left_margin;
        let widest = room - RIGHT_MARGIN;
        let x_values = points.iter().map(|&[x, _]| x);
        let x = Scale::new(&panel.x, x_values, widest / x_label_pitch(&panel.x));
        let frame_width = x.length_within(widest, room, |label| self.tick_label_width(label));
        let scales = ValueScales { x, y };
        let title = fitted(&panel.title, frame_width + RIGHT_MARGIN, |title| {
            self.width_of(title)
        });
        let options = [
            format!(
                "at={{{}}}",
                self.place((left + left_margin, top + height - BOTTOM_MARGIN))
            ),
            format!("scale only axis, width={}", self.length(frame_width)),
            format!("height={}", self.length(frame_height)),
            format!(
                "title={{{}}}, title style={{yshift=-1.5ex}}",
                escape_latex(&title)
            ),
            axis_options('x', &panel.x, &scales.x),
            axis_options('y', &panel.y, &scales.y),
            "grid=major, grid style={black!10}, scaled ticks=false, clip=false".to_owned(),
        ];
        self.text += &format!("\\begin{{axis}}[\n  {}]\n", options.join(",\n  "));
        for series in &panel.series {
            self.add_spread(series, &scales);
        }
        for series in &panel.series {
            self.add_series(series, &scales);
        }
        self.text += "\\end{axis}\n";
    }

    fn add_spread(&mut self, series: &Series, scales: &ValueScales) {
        let color = color(series.style.color);
        let outline = spread_outline(series, &scales.x, &scales.y);
        let filled = format!("draw=none, fill={color}, fill opacity={SPREAD_OPACITY}");
        self.add_plot(&filled, &outline, scales);
        for bar in spread_bars(series, &scales.x, &scales.y) {
            self.add_plot(&format!("color={color}, mark=-"), &bar, scales);
        }
    }

    fn add_series(&mut self, series: &Series, scales: &ValueScales) {
        let style = series.style;
        self.text += &format!("% {}\n", escape_latex(&series.label));
        let path = path(series, &scales.x, &scales.y);
        let pieces = visible_pieces(&path);
        let mut dots = Vec::new();
        for piece in &pieces {
            match piece[..] {
                [lone] => dots.push(lone),
                _ => self.add_plot(&self.line_options(style), piece, scales),
            }
        }
        if style.kind == SeriesKind::Marked {
            dots = path
                .iter()
                .flatten()
                .copied()
                .filter(|&point| is_inside(point))
                .collect();
        }
        let marker = match style.kind {
            SeriesKind::LowerBounds => EndMarker::Ring,
            _ => EndMarker::Dot,
        };
        self.add_plot(&self.marker_options(style, marker), &dots, scales);
        if let Some(end) = end_marker_place(style, &path, &pieces) {
            self.add_plot(
                &self.marker_options(style, style.end_marker),
                &[end],
                scales,
            );
        }
    }

    /// The points are fractions of the scales.
    fn add_plot(&mut self, options: &str, points: &[PlotPoint], scales: &ValueScales) {
        if points.is_empty() {
            return;
        }
        self.text += &format!("\\addplot[{options}] coordinates {{\n");
        for &(x, y) in points {
            self.text += &format!(
                "  ({:.9e},{:.9e})\n",
                scales.x.value_at(x),
                scales.y.value_at(y)
            );
        }
        self.text += "};\n";
    }

    fn line_options(&self, style: Style) -> String {
        let mut options = format!(
            "color={}, line width={}",
            color(style.color),
            self.length(style.width)
        );
        if !style.dashes.is_empty() {
            options += ", dash pattern=";
            for (word, &length) in ["on", "off"].iter().cycle().zip(style.dashes) {
                options += &format!("{word} {} ", self.length(length));
            }
        }
        options.trim_end().to_owned()
    }

    fn marker_options(&self, style: Style, marker: EndMarker) -> String {
        let (outline, turn) = match style.shape {
            MarkShape::Circle => ("", 0.0),
            MarkShape::Polygon { corners: 3, turn } => ("triangle", turn),
            MarkShape::Polygon { corners: 4, turn } => ("square", turn),
            MarkShape::Polygon { turn, .. } => ("pentagon", turn),
        };
        let mark = match marker {
            EndMarker::None => "none".to_owned(),
            EndMarker::Dot => format!("{outline}*, mark options={{rotate={turn}}}"),
            EndMarker::Ring => format!("{outline}*, mark options={{rotate={turn}, fill=white}}"),
            EndMarker::Cross => "x, thick".to_owned(),
        };
        let size = self.length(MARK_SIZE);
        format!(
            "only marks, color={}, mark size={size}, mark={mark}",
            color(style.color)
        )
    }

    fn add_legend(&mut self, width: f64, top: f64) {
        let legend = Legend::new(self.figure, width - 2.0 * SIDE_MARGIN, |label| {
            self.width_of(label)
        });
        for entry in legend.entries(SIDE_MARGIN, top) {
            let (x, y) = entry.start;
            let middle = self.place((x + 0.5 * SAMPLE_LENGTH, y));
            if entry.style.kind != SeriesKind::Dots {
                let options = self.line_options(entry.style);
                let end = self.place((x + SAMPLE_LENGTH, y));
                self.text += &format!("\\draw[{options}] {} -- {end};\n", self.place(entry.start));
            }
            if matches!(entry.style.kind, SeriesKind::Dots | SeriesKind::Marked) {
                let options = self.marker_options(entry.style, EndMarker::Dot);
                self.text += &format!("\\draw[{options}] plot coordinates {{{middle}}};\n");
            }
            let place = self.place((x + SAMPLE_LENGTH + 0.5 * LABEL_GAP, y));
            let label = escape_latex(&entry.text);
            self.text += &format!("\\node[right, inner ysep=0] at {place} {{\\strut {label}}};\n");
        }
    }
}

fn axis_options(name: char, axis: &Axis, scale: &Scale) -> String {
    let mode = if axis.logarithmic { "log" } else { "linear" };
    let value = |fraction: f64| format!("{:.9e}", scale.value_at(fraction));
    let major = Vec::from_iter(scale.major_ticks().map(|(fraction, _)| value(fraction)));
    let minor = Vec::from_iter(scale.minor_ticks().map(value));
    let labels = Vec::from_iter(scale.major_ticks().map(|(_, label)| tick_label(label)));
    let options = [
        format!(
            "{name}mode={mode}, {name}min={}, {name}max={}",
            value(0.0),
            value(1.0)
        ),
        format!("{name}label={{{}}}", escape_latex(&axis.label)),
        format!("{name}tick={{{}}}", major.join(",")),
        format!("{name}ticklabels={{{}}}", labels.join(",")),
        format!("minor {name}tick={{{}}}", minor.join(",")),
    ];
    options.join(",\n  ")
}

fn tick_label(label: &str) -> String {
    let signs = label.replace('−', "-").replace('×', "{\\times}");
    let mathematics = signs
        .replace(EXPONENT_START, "^{")
        .replace(EXPONENT_END, "}");
    format!("${mathematics}$")
}

fn color(RGBColor(red, green, blue): RGBColor) -> String {
    format!("{{rgb,255:red,{red};green,{green};blue,{blue}}}")
}
