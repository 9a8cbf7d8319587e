//! Figures are checked by reading their SVG back with an independent parser, usvg.

use resvg::usvg::{Color, Group, Node, Paint, Path, Rect};

use super::csv::POINTS_CSV_START;
use super::figure::{Axis, Figure, Panel, Series};
use super::font::Font;
use super::raster::{parse, png};
use super::scale::Scale;
use super::style::{EndMarker, Style};
use super::text::{EXPONENT_END, EXPONENT_START};

/// In CSS pixels. Plotters' units are hundredths.
const ACCURACY: f32 = 0.05;

/// The shapes and texts of a figure, in CSS pixels.
#[derive(Default)]
struct ParsedFigure {
    paths: Vec<Path>,
    texts: Vec<String>,
}

impl ParsedFigure {
    fn of(figure: &Figure) -> Self {
        let mut parsed = Self::default();
        parsed.add(parse(&figure.svg().unwrap(), &figure.font).unwrap().root());
        parsed
    }

    fn add(&mut self, group: &Group) {
        for node in group.children() {
            match node {
                Node::Group(inner) => self.add(inner),
                Node::Path(path) => self.paths.push(Path::clone(path)),
                Node::Text(text) => {
                    let chunks = text.chunks().iter().map(|chunk| chunk.text());
                    self.texts.push(chunks.collect());
                }
                Node::Image(_) => {}
            }
        }
    }

    /// The bounds of the paths for which `paint_of` gives this colour.
    fn bounds(&self, color: Color, paint_of: fn(&Path) -> Option<&Paint>) -> Vec<Rect> {
        let paint = Paint::Color(color);
        let chosen = self
            .paths
            .iter()
            .filter(|path| paint_of(path) == Some(&paint));
        chosen.map(Path::abs_bounding_box).collect()
    }

    /// The lines in the first style.
    fn lines(&self) -> Vec<Rect> {
        self.bounds(first_color(), |path| Some(path.stroke()?.paint()))
    }

    /// The dots in the first style.
    fn dots(&self) -> Vec<Rect> {
        self.bounds(first_color(), |path| Some(path.fill()?.paint()))
    }

    /// The outline of the axes, which is drawn after their ticks.
    fn frame(&self) -> Rect {
        let grey = Color::new_rgb(0x33, 0x33, 0x33);
        let lines = self.bounds(grey, |path| Some(path.stroke()?.paint()));
        lines[lines.len() - 1]
    }

    /// Asserts that `bounds` spans these fractions of the frame, as left, right, bottom and top.
    fn assert_spans(&self, bounds: Rect, fractions: [f32; 4]) {
        let frame = self.frame();
        let [left, right, bottom, top] = fractions;
        let errors = [
            bounds.left() - (frame.left() + left * frame.width()),
            bounds.right() - (frame.left() + right * frame.width()),
            bounds.bottom() - (frame.bottom() - bottom * frame.height()),
            bounds.top() - (frame.bottom() - top * frame.height()),
        ];
        let is_exact = errors.iter().all(|error| error.abs() < ACCURACY);
        assert!(is_exact, "{errors:?}");
    }
}

fn first_color() -> Color {
    Color::new_rgb(0x00, 0x72, 0xb2)
}

/// A line through the heights at x = 0, 1, …, with no legend.
fn line_figure(y: Axis, heights: &[f64], end_marker: EndMarker) -> Figure {
    let points = (0..).map(f64::from).zip(heights);
    let series = Series {
        label: String::new(),
        points: points.map(|(x, &y)| [x, y]).collect(),
        style: Style::nth(0).with_end_marker(end_marker),
        ..Series::default()
    };
    let x = Axis::linear("x").with_range(0.0, 4.0);
    Figure::new("", vec![Panel::new(x, y, vec![series])])
}

fn four_decades() -> Axis {
    Axis::log("y").with_range(1e-4, 1.0)
}

#[test]
fn what_a_log_axis_cannot_show_breaks_the_line() {
    for unshowable in [0.0, -1e-3, f64::NAN, f64::INFINITY] {
        let heights = [1.0, 0.1, unshowable, 0.01, 0.001];
        let parsed = ParsedFigure::of(&line_figure(four_decades(), &heights, EndMarker::None));
        let [before, after] = parsed.lines()[..] else {
            panic!("{unshowable} does not break the line");
        };
        parsed.assert_spans(before, [0.0, 0.25, 0.75, 1.0]);
        parsed.assert_spans(after, [0.75, 1.0, 0.25, 0.5]);
        assert!(parsed.dots().is_empty());
    }
}

#[test]
fn a_line_that_leaves_the_range_keeps_its_slope_up_to_the_edge() {
    let figure = line_figure(four_decades(), &[1e-2, 1e-10], EndMarker::None);
    let parsed = ParsedFigure::of(&figure);
    // Two of the eight decades are in view, so the line ends a quarter of the way to x = 1.
    parsed.assert_spans(parsed.lines()[0], [0.0, 0.0625, 0.0, 0.5]);
}

#[test]
fn only_a_failure_is_marked_where_the_last_point_is_out_of_view() {
    let parsed = |last: f64, marker: EndMarker| {
        ParsedFigure::of(&line_figure(four_decades(), &[1.0, 0.1, last], marker))
    };
    assert_eq!(parsed(0.01, EndMarker::Dot).dots().len(), 1);
    for last in [0.0, 1e-9, f64::NAN] {
        assert!(parsed(last, EndMarker::Dot).dots().is_empty());
        assert!(parsed(last, EndMarker::Ring).dots().is_empty());
        // The curve and the two strokes of the cross.
        assert_eq!(parsed(last, EndMarker::Cross).lines().len(), 3);
    }
}

#[test]
fn a_point_between_two_breaks_is_a_dot() {
    let figure = line_figure(four_decades(), &[0.0, 0.01, 0.0], EndMarker::None);
    let parsed = ParsedFigure::of(&figure);
    assert!(parsed.lines().is_empty());
    assert_eq!(parsed.dots().len(), 1);
}

#[test]
fn a_polar_line_is_placed_by_its_angle_and_broken_like_any_other() {
    let points = vec![
        [0.0, 1.0],
        [90.0, 0.5],
        [135.0, f64::NAN],
        [180.0, 1.0],
        [270.0, 1.0],
    ];
    let series = Series {
        label: String::new(),
        points,
        style: Style::nth(0),
        ..Series::default()
    };
    let radius = Axis::linear("radius").with_range(0.0, 1.0);
    let mut panel = Panel::new(Axis::linear("angle"), radius, vec![series]);
    panel.polar = true;
    let parsed = ParsedFigure::of(&Figure::new("", vec![panel]));
    parsed.assert_spans(parsed.lines()[0], [0.5, 1.0, 0.5, 0.75]);
    parsed.assert_spans(parsed.lines()[1], [0.0, 0.5, 0.0, 0.5]);
}

const EXTREMES: [f64; 12] = [
    f64::NEG_INFINITY,
    f64::MIN,
    -1.0,
    0.0,
    5e-324,
    1e-300,
    1.0,
    1.0 + 1e-8,
    1e300,
    f64::MAX,
    f64::INFINITY,
    f64::NAN,
];

#[test]
fn every_range_of_extreme_numbers_is_drawn() {
    for axis in [Axis::linear("v"), Axis::log("v")] {
        for low in EXTREMES {
            for high in EXTREMES {
                let series = vec![Series::marked("s", 0, vec![[low, low], [high, high]])];
                let fixed = axis.clone().with_range(low, high);
                let cartesian = Panel::new(fixed, axis.clone(), series);
                let polar = Panel {
                    polar: true,
                    ..cartesian.clone()
                };
                let figure = Figure {
                    // The smallest that `plot` allows.
                    panel_size: [188.0, 188.0],
                    ..Figure::new("", vec![cartesian, polar])
                };
                let svg = figure.svg().unwrap();
                assert!(svg.len() < 40_000, "{low:e}..{high:e}");
                assert!(!svg.contains("NaN") && !svg.contains("inf"));
            }
        }
    }
}

#[test]
fn figures_without_data_are_drawn() {
    let empty = Panel::new(Axis::log("x"), Axis::linear("y"), Vec::new());
    for panels in [Vec::new(), vec![empty]] {
        let svg = Figure::new("nothing", panels).svg().unwrap();
        assert!(
            png(&svg, &Font::sans(), 0.25)
                .unwrap()
                .starts_with(b"\x89PNG")
        );
    }
}

/// The labels of an axis with space for five, with `^` before an exponent.
fn labels(axis: Axis, values: &[f64]) -> Vec<String> {
    let scale = Scale::new(&axis, values.iter().copied(), 5.0);
    let plain = |label: &str| label.replace(EXPONENT_START, "^").replace(EXPONENT_END, "");
    scale.major_ticks().map(|(_, label)| plain(label)).collect()
}

#[test]
fn ticks_are_round_and_have_the_digits_that_tell_them_apart() {
    let linear = |values: &[f64]| labels(Axis::linear(""), values);
    assert_eq!(linear(&[-0.5, 1.0]), ["−0.5", "0", "0.5", "1.0"]);
    assert_eq!(
        linear(&[0.0, 4e7]),
        ["0", "1×10^7", "2×10^7", "3×10^7", "4×10^7"]
    );
    assert_eq!(linear(&[10.0]), ["9.0", "9.5", "10.0", "10.5", "11.0"]);
    let log = |values: &[f64]| labels(Axis::log(""), values);
    assert_eq!(log(&[0.1, 2.0]), ["0.1", "0.2", "0.5", "1", "2"]);
    assert_eq!(log(&[1e-8, 1e-7]), ["10^−8", "3×10^−8", "10^−7"]);
    assert_eq!(log(&[1e-300, 1e300]), ["10^−200", "10^0", "10^200"]);
}

#[test]
fn a_tick_stands_where_its_value_is_drawn() {
    let parsed = ParsedFigure::of(&line_figure(four_decades(), &[], EndMarker::None));
    let grid = parsed.bounds(Color::new_rgb(0xe4, 0xe4, 0xe4), |path| {
        Some(path.stroke()?.paint())
    });
    let horizontal: Vec<Rect> = grid.into_iter().filter(|line| line.width() > 1.0).collect();
    let decades: Vec<&String> = parsed
        .texts
        .iter()
        .filter(|text| text.starts_with("10"))
        .collect();
    assert_eq!(decades, ["10−4", "10−3", "10−2", "10−1", "100"]);
    for (line, height) in horizontal.into_iter().zip([0.0, 0.25, 0.5, 0.75, 1.0]) {
        parsed.assert_spans(line, [0.0, 1.0, height, height]);
    }
}

#[test]
fn users_text_stays_text() {
    let text = "</text><b>&amp; \"x^2\" {γ}";
    let hostile = format!("{text}\u{0}{EXPONENT_START}\u{ffff}");
    let series = vec![Series::marked(&hostile, 0, vec![[1.0, 1.0]])];
    let mut panel = Panel::new(Axis::linear(&hostile), Axis::linear(&hostile), series);
    panel.title.clone_from(&hostile);
    let parsed = ParsedFigure::of(&Figure::new(&hostile, vec![panel]));
    // Both titles, both axes and the legend.
    assert_eq!(
        parsed.texts.iter().filter(|found| *found == text).count(),
        5
    );
}

#[test]
fn a_long_title_is_cut_in_its_middle() {
    let title = format!("start{}end", " and on".repeat(500));
    let parsed = ParsedFigure::of(&Figure::new(&title, Vec::new()));
    let shown = &parsed.texts[0];
    assert!(shown.starts_with("start") && shown.contains('…') && shown.ends_with("end"));
    assert!(shown.len() < 100);
}

#[test]
fn the_data_has_every_point_exactly_and_no_formula() {
    let series = vec![
        Series::marked("=1+1, b", 0, vec![[-1.0, 0.0], [0.1 + 0.2, f64::NAN]]),
        Series::level("tolerance", 1e-8),
    ];
    let panel = Panel::new(Axis::linear("-"), Axis::log("@y"), series);
    let csv = Figure::new("", vec![panel]).csv().unwrap();
    let expected = "panel,series,x_quantity,x,y_quantity,y\n\
                    1,\"'=1+1, b\",-,-1.0,'@y,0.0\n\
                    1,\"'=1+1, b\",-,0.30000000000000004,'@y,NaN\n";
    assert_eq!(String::from_utf8_lossy(&csv), expected);
    assert!(csv.starts_with(POINTS_CSV_START));
}

#[test]
fn an_axis_is_shortened_until_its_last_label_fits() {
    let axis = Axis::linear("x").with_range(0.0, 10.0);
    let scale = Scale::new(&axis, std::iter::empty(), 5.0);
    assert_eq!(scale.length_within(100.0, 110.0, |_| 20.0), 100.0);
    assert_eq!(scale.length_within(100.0, 110.0, |_| 50.0), 85.0);
}
