//! Draws a series, in a panel or as its sample in the legend.

use super::canvas::{Canvas, Coordinates, CssPixels};
use super::clip::{PlotPoint, is_inside, visible_pieces};
use super::figure::Series;
use super::scale::Scale;
use super::style::{EndMarker, SeriesKind, Style};
use crate::common::Result;

/// In CSS pixels, as the other radii: the dots of [`SeriesKind::Dots`].
const DOT_RADIUS: f64 = 2.65;
/// The dots of [`SeriesKind::Marked`].
const MARK_RADIUS: f64 = 2.45;
/// A point of a line that is broken on both sides, and would else not be seen.
const LONE_POINT_RADIUS: f64 = 1.85;

/// Where the two dots of a sample stand along it, clear of the end marker.
const SAMPLE_DOTS: [f64; 2] = [0.1, 0.55];

/// Draws the visible part of a series. The coordinates take fractions of the two scales.
pub(super) fn draw_series(
    canvas: &mut Canvas,
    coordinates: &impl Coordinates,
    series: &Series,
    x_scale: &Scale,
    y_scale: &Scale,
) -> Result<()> {
    let style = series.style;
    let color = style.pen().color;
    let path = path(series, x_scale, y_scale);
    let pieces = visible_pieces(&path);
    canvas.lines(coordinates, &pieces, style.pen())?;

    let lone_pieces = pieces.iter().filter(|piece| piece.len() == 1);
    let lone_points: Vec<PlotPoint> = lone_pieces.map(|piece| piece[0]).collect();
    match style.kind {
        SeriesKind::Line | SeriesKind::Level => {
            canvas.dots(coordinates, &lone_points, LONE_POINT_RADIUS, color)?;
        }
        SeriesKind::Dots => canvas.dots(coordinates, &lone_points, DOT_RADIUS, color)?,
        SeriesKind::Marked => {
            let mut points: Vec<PlotPoint> = path.iter().flatten().copied().collect();
            points.retain(|&point| is_inside(point));
            canvas.dots(coordinates, &points, MARK_RADIUS, color)?;
        }
    }

    // A mark of success must stand at the true last point, not where the visible part ends.
    let ends_in_view = matches!(path.last(), Some(&Some(last)) if is_inside(last));
    if let Some(&last) = pieces.last().and_then(|piece| piece.last())
        && (ends_in_view || style.end_marker == EndMarker::Cross)
    {
        canvas.end_marker(coordinates, last, style.end_marker, color)?;
    }
    Ok(())
}

/// The series in fractions of the scales, with `None` wherever its line breaks.
fn path(series: &Series, x_scale: &Scale, y_scale: &Scale) -> Vec<Option<PlotPoint>> {
    let place = |[x, y]: [f64; 2]| Some((x_scale.fraction(x)?, y_scale.fraction(y)?));
    let mut path = Vec::new();
    for &[x, y] in &series.points {
        match series.style.kind {
            SeriesKind::Line | SeriesKind::Marked => path.push(place([x, y])),
            SeriesKind::Dots => path.extend([None, place([x, y])]),
            SeriesKind::Level => {
                if let Some(height) = y_scale.fraction(y) {
                    path.extend([Some((0.0, height)), Some((1.0, height))]);
                }
            }
        }
    }
    path
}

/// Draws a horizontal sample of a style that starts at `(left, y)`, in [`CssPixels`].
pub(super) fn draw_sample(
    canvas: &mut Canvas,
    style: Style,
    (left, y): PlotPoint,
    length: f64,
) -> Result<()> {
    let color = style.pen().color;
    let along = |share: f64| (left + share * length, y);
    if style.kind == SeriesKind::Dots {
        canvas.dots(&CssPixels, &SAMPLE_DOTS.map(along), DOT_RADIUS, color)?;
    } else {
        canvas.lines(&CssPixels, &[vec![along(0.0), along(1.0)]], style.pen())?;
    }
    if style.kind == SeriesKind::Marked {
        canvas.dots(&CssPixels, &[along(0.5)], MARK_RADIUS, color)?;
    }
    canvas.end_marker(&CssPixels, along(1.0), style.end_marker, color)
}
