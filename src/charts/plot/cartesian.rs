//! A panel with a horizontal and a vertical axis. Lengths are in CSS pixels.

use plotters::prelude::{Cartesian2d, ChartBuilder, EmptyElement, PathElement, TRANSPARENT};
use plotters::style::text_anchor::HPos;

use super::canvas::{Canvas, Viewport, stroke, text_style, units};
use super::curve::{draw_series, draw_spread};
use super::figure::{Axis, Panel};
use super::font::Font;
use super::scale::Scale;
use super::style::{AXIS_PEN, GRID_PEN};
use super::text::{LABEL_SIZE, SMALL_SIZE};
use crate::common::Result;

/// From the panel's top to the baseline of its title.
pub(super) const TITLE_BASELINE: f64 = 19.0;

/// The space above the frame, without a title and with one.
const TOP_MARGIN: f64 = 10.0;
const TOP_MARGIN_WITH_TITLE: f64 = 26.0;
/// Half of the last tick's label stands out into this. A wider label shortens the frame.
const RIGHT_MARGIN: f64 = 16.0;
/// The blank left of the vertical axis' label, and under the horizontal one's.
const OUTER_MARGIN: f64 = 7.0;
/// Under the frame, for the ticks, their labels and the axis' label.
const X_LABELS_HEIGHT: f64 = 39.0;
/// Left of the frame, for the ticks and the axis' label. The ticks' labels add their width.
const Y_LABELS_WIDTH: f64 = 24.0;
/// They count as at least this wide, so that most panels of a column line up.
const NARROWEST_TICK_LABEL: f64 = 26.0;
/// How much longer than the frame a title or an axis' label may be.
const X_LABEL_OVERHANG: f64 = 24.0;
const Y_LABEL_OVERHANG: f64 = 20.0;

/// The length of axis that one tick's label needs.
pub(super) const Y_LABEL_PITCH: f64 = 28.0;
const LINEAR_X_LABEL_PITCH: f64 = 54.0;
const LOG_X_LABEL_PITCH: f64 = 40.0;

const MAJOR_TICK_LENGTH: f64 = 4.0;
const MINOR_TICK_LENGTH: f64 = 2.2;
/// Plotters centres a tick's label as if it were in lower case. Digits have to be this much lower.
const DIGIT_DROP: f64 = 1.1;

/// A panel's scales, and the rectangle that they span.
struct Axes {
    frame: Viewport,
    x: Scale,
    y: Scale,
}

impl Axes {
    /// The vertical scale comes first, since its labels' width decides the frame's.
    fn new(panel: &Panel, viewport: Viewport, font: &Font) -> Self {
        let points = panel.showable_points();
        let top_margin = if panel.title.is_empty() {
            TOP_MARGIN
        } else {
            TOP_MARGIN_WITH_TITLE
        };
        let height = viewport.height - top_margin - X_LABELS_HEIGHT - OUTER_MARGIN;
        let y_values = points.iter().map(|&[_, y]| y);
        let y = Scale::new(&panel.y, y_values, height / Y_LABEL_PITCH);

        let mut widest_label = NARROWEST_TICK_LABEL;
        for (_, label) in y.major_ticks() {
            widest_label = widest_label.max(font.width(label, SMALL_SIZE));
        }
        // However long the labels are, a frame is left.
        let left_margin = OUTER_MARGIN + Y_LABELS_WIDTH + widest_label.min(0.5 * viewport.width);
        let room = viewport.width - left_margin;
        let widest = room - RIGHT_MARGIN;

        let x_values = points.iter().map(|&[x, _]| x);
        let x = Scale::new(&panel.x, x_values, widest / x_label_pitch(&panel.x));
        let width = x.length_within(widest, room, |label| font.width(label, SMALL_SIZE));

        let frame = Viewport {
            left: viewport.left + left_margin,
            top: viewport.top + top_margin,
            width,
            height,
        };
        Self { frame, x, y }
    }
}

pub(super) fn x_label_pitch(axis: &Axis) -> f64 {
    if axis.logarithmic {
        LOG_X_LABEL_PITCH
    } else {
        LINEAR_X_LABEL_PITCH
    }
}

pub(super) fn draw_panel(canvas: &mut Canvas, panel: &Panel, viewport: Viewport) -> Result<()> {
    let axes = Axes::new(panel, viewport, &canvas.font);
    let title = canvas.font.fitted(
        &panel.title,
        LABEL_SIZE,
        axes.frame.width + X_LABEL_OVERHANG,
    );
    let baseline = (axes.frame.centre_x(), viewport.top + TITLE_BASELINE);
    canvas.text(&title, LABEL_SIZE, baseline, HPos::Center)?;

    let coordinates = draw_mesh(canvas, panel, &axes, viewport)?;
    draw_minor_ticks(canvas, &coordinates, &axes)?;
    let outline = vec![(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0), (0.0, 0.0)];
    canvas.lines(&coordinates, &[outline], AXIS_PEN)?;
    for series in &panel.series {
        draw_spread(canvas, &coordinates, series, &axes.x, &axes.y)?;
    }
    for series in &panel.series {
        draw_series(canvas, &coordinates, series, &axes.x, &axes.y)?;
    }
    Ok(())
}

/// Draws the grid, the major ticks and all labels, and returns the coordinates inside the frame.
fn draw_mesh(
    canvas: &mut Canvas,
    panel: &Panel,
    axes: &Axes,
    viewport: Viewport,
) -> Result<Cartesian2d<Scale, Scale>> {
    let frame = axes.frame;
    let top_margin = frame.top - viewport.top;
    let left_margin = frame.left - viewport.left;
    let right_margin = viewport.width - left_margin - frame.width;
    let font = canvas.font.clone();
    let x_label = font.fitted(&panel.x.label, LABEL_SIZE, frame.width + X_LABEL_OVERHANG);
    let y_label_length = frame.height + 2.0 * top_margin + Y_LABEL_OVERHANG;
    let y_label = font.fitted(&panel.y.label, LABEL_SIZE, y_label_length);

    canvas.draw(|area| {
        let mut chart = ChartBuilder::on(&viewport.area(area))
            .margin_top(units(top_margin))
            .margin_right(units(right_margin))
            .margin_bottom(units(OUTER_MARGIN))
            .margin_left(units(OUTER_MARGIN))
            .x_label_area_size(units(X_LABELS_HEIGHT))
            .y_label_area_size(units(left_margin - OUTER_MARGIN))
            .build_cartesian_2d(axes.x.clone(), axes.y.clone())?;
        chart
            .configure_mesh()
            .bold_line_style(stroke(GRID_PEN))
            .light_line_style(TRANSPARENT)
            .axis_style(stroke(AXIS_PEN))
            .set_all_tick_mark_size(units(MAJOR_TICK_LENGTH))
            .label_style(text_style(&font, SMALL_SIZE))
            .y_label_offset(units(DIGIT_DROP))
            .axis_desc_style(text_style(&font, LABEL_SIZE))
            .x_desc(x_label)
            .y_desc(y_label)
            .draw()?;
        Ok(chart.as_coord_spec().clone())
    })
}

/// Plotters' mesh has no minor ticks.
fn draw_minor_ticks(
    canvas: &mut Canvas,
    coordinates: &Cartesian2d<Scale, Scale>,
    axes: &Axes,
) -> Result<()> {
    let length = units(MINOR_TICK_LENGTH);
    let tick_to = |tip| PathElement::new([(0, 0), tip], stroke(AXIS_PEN));
    canvas.draw(|area| {
        let area = area.apply_coord_spec(coordinates.clone());
        for x in axes.x.minor_ticks() {
            area.draw(&(EmptyElement::at((x, 0.0)) + tick_to((0, length))))?;
        }
        for y in axes.y.minor_ticks() {
            area.draw(&(EmptyElement::at((0.0, y)) + tick_to((-length, 0))))?;
        }
        Ok(())
    })
}
