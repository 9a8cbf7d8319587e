//! Lays a figure out: title, panels and legend.

use super::canvas::{Canvas, fitted, text_width};
use super::scale::Scale;
use super::{Figure, Panel, Series, SeriesKind};

const TITLE_SIZE: f64 = 14.0;
const LABEL_SIZE: f64 = 12.5;
const SMALL_SIZE: f64 = 11.5;
const LEGEND_SAMPLE: f64 = 36.0;
const LEGEND_PITCH: f64 = 17.0;
const MARK_RADIUS: f64 = 1.8;
const EDGE: f64 = 12.0;

pub(super) fn figure(figure: &Figure) -> String {
    let mut canvas = Canvas::default();
    let [panel_width, panel_height] = figure.panel_size;
    let width = panel_width * figure.columns as f64;
    let mut top = 0.0;
    if !figure.title.is_empty() {
        canvas.text(
            [0.5 * width, 20.0],
            TITLE_SIZE,
            "middle",
            &fitted(&figure.title, TITLE_SIZE, width - 2.0 * EDGE),
        );
        top = 24.0;
    }
    for row in figure.panels.chunks(figure.columns) {
        for (column, content) in row.iter().enumerate() {
            (if content.polar { polar_panel } else { panel })(
                &mut canvas,
                content,
                [column as f64 * panel_width, top],
                figure.panel_size,
            );
        }
        top += panel_height;
    }
    let bottom = legend(&mut canvas, figure, top, width);
    canvas.into_svg(
        [width, bottom + 4.0],
        figure.millimetres_per_pixel,
        &figure.title,
    )
}

/// Draws the legend in as many columns as fit, and returns its lower edge.
fn legend(canvas: &mut Canvas, figure: &Figure, top: f64, width: f64) -> f64 {
    let mut entries: Vec<&Series> = Vec::new();
    for series in figure.panels.iter().flat_map(|panel| &panel.series) {
        if !series.label.is_empty() && entries.iter().all(|entry| entry.label != series.label) {
            entries.push(series);
        }
    }
    let room = width - 2.0 * EDGE;
    let column_width = |column: &[&Series]| -> f64 {
        column
            .iter()
            .map(|entry| text_width(&entry.label, SMALL_SIZE))
            .fold(0.0, f64::max)
            + LEGEND_SAMPLE
            + 26.0
    };
    let total_width = |rows: usize| -> f64 { entries.chunks(rows).map(column_width).sum() };
    let rows = (1..entries.len())
        .find(|&rows| total_width(rows) <= room)
        .unwrap_or(entries.len().max(1));
    let mut left = EDGE + 0.5 * (room - total_width(rows) + 16.0).max(0.0);
    for column in entries.chunks(rows) {
        for (row, Series { label, style, .. }) in column.iter().enumerate() {
            let y = top + (row as f64 + 0.5) * LEGEND_PITCH;
            if style.trace == SeriesKind::Dots {
                [0.1, 0.55].into_iter().for_each(|share| {
                    canvas.dot(
                        [left + share * LEGEND_SAMPLE, y],
                        2.0,
                        style.color,
                        style.color,
                    )
                });
            } else {
                canvas.lines(
                    &[vec![[left, y], [left + LEGEND_SAMPLE, y]]],
                    style.color,
                    style.width,
                    style.dashes,
                );
            }
            if style.trace == SeriesKind::Marked {
                canvas.dot(
                    [left + 0.5 * LEGEND_SAMPLE, y],
                    MARK_RADIUS,
                    style.color,
                    style.color,
                );
            }
            canvas.ending([left + LEGEND_SAMPLE, y], style);
            let text = fitted(label, SMALL_SIZE, room - LEGEND_SAMPLE - 10.0);
            canvas.text(
                [left + LEGEND_SAMPLE + 10.0, y + 4.0],
                SMALL_SIZE,
                "start",
                &text,
            );
        }
        left += column_width(column);
    }
    top + rows.min(entries.len()) as f64 * LEGEND_PITCH
}

/// The rectangle inside the axes.
struct Frame {
    left: f64,
    bottom: f64,
    width: f64,
    height: f64,
}

impl Frame {
    fn at(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        [self.left + x * self.width, self.bottom - y * self.height]
    }
}

fn panel(canvas: &mut Canvas, panel: &Panel, [left, top]: [f64; 2], [width, height]: [f64; 2]) {
    let points = || {
        panel.series.iter().flat_map(|series| {
            series
                .points
                .iter()
                .map(|&point| (series.style.trace, point))
        })
    };
    let shown = || {
        points().filter(|&(trace, [x, y])| {
            (trace == SeriesKind::Level || panel.x.shows(x)) && panel.y.shows(y)
        })
    };
    let (head, foot) = (if panel.title.is_empty() { 10.0 } else { 26.0 }, 46.0);
    let y_scale = Scale::new(
        &panel.y,
        shown().map(|(_, [_, y])| y),
        (height - head - foot) / 28.0,
    );
    let widest = y_scale
        .ticks
        .iter()
        .map(|tick| text_width(&tick.label.replace('^', ""), SMALL_SIZE))
        .fold(0.0, f64::max);
    let margin = widest.max(26.0) + 30.0;
    let frame = Frame {
        left: left + margin,
        bottom: top + height - foot,
        width: width - margin - 16.0,
        height: height - head - foot,
    };
    let x_scale = Scale::new(
        &panel.x,
        shown().map(|(_, [x, _])| x),
        frame.width / if panel.x.logarithmic { 40.0 } else { 54.0 },
    );

    axes(canvas, &frame, [&x_scale, &y_scale]);
    let [middle_x, middle_y] = frame.at([0.5, 0.5]);
    canvas.text(
        [middle_x, top + 19.0],
        LABEL_SIZE,
        "middle",
        &fitted(&panel.title, LABEL_SIZE, frame.width + 24.0),
    );
    canvas.text(
        [middle_x, frame.bottom + 36.0],
        LABEL_SIZE,
        "middle",
        &fitted(&panel.x.label, LABEL_SIZE, frame.width + 24.0),
    );
    canvas.upright_text(
        [left + 17.0, middle_y],
        LABEL_SIZE,
        &fitted(&panel.y.label, LABEL_SIZE, frame.height + 2.0 * head + 20.0),
    );

    for Series { points, style, .. } in &panel.series {
        let place = |&[x, y]: &[f64; 2]| {
            (panel.x.shows(x) && panel.y.shows(y))
                .then(|| [x_scale.fraction(x), y_scale.fraction(y)])
        };
        let path: Vec<Option<[f64; 2]>> = match style.trace {
            SeriesKind::Level => points
                .iter()
                .flat_map(|&[_, y]| {
                    [0.0, 1.0].map(|x| panel.y.shows(y).then(|| [x, y_scale.fraction(y)]))
                })
                .collect(),
            SeriesKind::Dots => points
                .iter()
                .flat_map(|point| [None, place(point)])
                .collect(),
            SeriesKind::Line | SeriesKind::Marked => points.iter().map(place).collect(),
        };
        let pieces: Vec<Vec<[f64; 2]>> = visible_pieces(&path)
            .into_iter()
            .map(|piece| piece.into_iter().map(|point| frame.at(point)).collect())
            .collect();
        canvas.lines(&pieces, style.color, style.width, style.dashes);
        for lone in pieces.iter().filter(|piece| piece.len() == 1) {
            canvas.dot(
                lone[0],
                if style.trace == SeriesKind::Dots {
                    2.0
                } else {
                    1.2
                },
                style.color,
                style.color,
            );
        }
        for &point in path
            .iter()
            .flatten()
            .filter(|&&point| style.trace == SeriesKind::Marked && is_inside(point))
        {
            canvas.dot(frame.at(point), MARK_RADIUS, style.color, style.color);
        }
        // A mark of success must stand at the true last point, not where the visible part ends.
        let ends_in_view = path.last().copied().flatten().is_some_and(is_inside);
        if let Some(&last) = pieces.last().and_then(|piece| piece.last())
            && (ends_in_view || style.ending == super::EndMarker::Cross)
        {
            canvas.ending(last, style);
        }
    }
}

fn polar_panel(
    canvas: &mut Canvas,
    panel: &Panel,
    [left, top]: [f64; 2],
    [width, height]: [f64; 2],
) {
    let scale = Scale::new(
        &panel.y,
        panel
            .series
            .iter()
            .flat_map(|series| &series.points)
            .map(|point| point[1]),
        5.0,
    );
    let (centre, radius) = (
        [left + 0.5 * width, top + 0.5 * height + 12.0],
        0.5 * width.min(height) - 36.0,
    );
    let at = |degrees: f64, share: f64| {
        [
            centre[0] + radius * share * degrees.to_radians().cos(),
            centre[1] - radius * share * degrees.to_radians().sin(),
        ]
    };
    canvas.text(
        [centre[0], top + 19.0],
        LABEL_SIZE,
        "middle",
        &fitted(&panel.title, LABEL_SIZE, width - EDGE),
    );
    let ring = |share: f64| {
        (0..=120)
            .map(|step| at(3.0 * f64::from(step), share))
            .collect::<Vec<_>>()
    };
    let spokes = || (0..8).map(|spoke| 45.0 * f64::from(spoke));
    let grid: Vec<_> = scale
        .ticks
        .iter()
        .map(|tick| ring(tick.fraction))
        .chain(spokes().map(|angle| vec![centre, at(angle, 1.0)]))
        .collect();
    canvas.lines(&grid, "#e4e4e4", 0.8, "none");
    canvas.lines(&[ring(1.0)], "#333333", 0.9, "none");
    for Series { points, style, .. } in &panel.series {
        let path = points
            .iter()
            .map(|&[angle, value]| at(angle, scale.fraction(value).clamp(0.0, 1.0)))
            .collect();
        canvas.lines(&[path], style.color, style.width, style.dashes);
    }
    for angle in spokes() {
        let [x, y] = at(
            angle,
            1.0 + (10.0 + 8.0 * angle.to_radians().cos().abs()) / radius,
        );
        canvas.text([x, y + 4.0], SMALL_SIZE, "middle", &format!("{angle}°"));
    }
    for tick in scale.ticks.iter().filter(|tick| tick.fraction > 0.0) {
        let [x, y] = at(67.5, tick.fraction);
        canvas.boxed_text([x, y + 3.5], 10.0, &tick.label);
    }
}

fn axes(canvas: &mut Canvas, frame: &Frame, scales: [&Scale; 2]) {
    let (mut grid, mut marks) = (Vec::new(), Vec::new());
    for (axis, scale) in scales.into_iter().enumerate() {
        let at = |along: f64, across: f64| {
            frame.at(if axis == 0 {
                [along, across]
            } else {
                [across, along]
            })
        };
        for tick in &scale.ticks {
            let [x, y] = at(tick.fraction, 0.0);
            let length = if tick.label.is_empty() { 2.2 } else { 4.0 };
            marks.push(vec![
                [x, y],
                if axis == 0 {
                    [x, y + length]
                } else {
                    [x - length, y]
                },
            ]);
            if !tick.label.is_empty() {
                grid.push(vec![[x, y], at(tick.fraction, 1.0)]);
                let (place, anchor) = if axis == 0 {
                    ([x, y + 18.5], "middle")
                } else {
                    ([x - 6.5, y + 4.0], "end")
                };
                canvas.tick_label(place, SMALL_SIZE, anchor, &tick.label);
            }
        }
    }
    canvas.lines(&grid, "#e4e4e4", 0.8, "none");
    marks.push(
        [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0], [0.0, 0.0]]
            .map(|corner| frame.at(corner))
            .to_vec(),
    );
    canvas.lines(&marks, "#333333", 0.9, "none");
}

fn is_inside(point: [f64; 2]) -> bool {
    point.iter().all(|part| (-1e-9..=1.0 + 1e-9).contains(part))
}

/// The parts of a path that lie in the unit square. A missing point breaks the path.
fn visible_pieces(path: &[Option<[f64; 2]>]) -> Vec<Vec<[f64; 2]>> {
    let mut pieces: Vec<Vec<[f64; 2]>> = Vec::new();
    for (index, point) in path.iter().enumerate() {
        let Some(to) = *point else { continue };
        let from = index.checked_sub(1).and_then(|before| path[before]);
        match (
            from,
            from.and_then(|from| clipped(from, to)),
            pieces.last_mut(),
        ) {
            (Some(from), Some([_, end]), Some(piece)) if is_inside(from) => piece.push(end),
            (_, Some(segment), _) => pieces.push(segment.to_vec()),
            (_, None, _) if is_inside(to) => pieces.push(vec![to]),
            _ => {}
        }
    }
    pieces
}

/// The part of a segment in the unit square, by Liang and Barsky's method.
fn clipped(from: [f64; 2], to: [f64; 2]) -> Option<[[f64; 2]; 2]> {
    if is_inside(from) && is_inside(to) {
        return Some([from, to]);
    }
    let (mut enter, mut leave) = (0.0_f64, 1.0_f64);
    for (start, end) in from.into_iter().zip(to) {
        let [first, second] = [0.0, 1.0].map(|edge| (edge - start) / (end - start));
        if start != end {
            (enter, leave) = (enter.max(first.min(second)), leave.min(first.max(second)));
        } else if !(0.0..=1.0).contains(&start) {
            return None;
        }
    }
    (enter <= leave).then(|| {
        [enter, leave].map(|share| [0, 1].map(|axis| from[axis] + share * (to[axis] - from[axis])))
    })
}
