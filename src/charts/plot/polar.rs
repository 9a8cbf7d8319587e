//! A panel whose x is an angle in degrees and whose y is a radius. Lengths are in CSS pixels.

use plotters::coord::CoordTranslate;
use plotters::style::text_anchor::HPos;

use super::canvas::{Canvas, CssPixels, Viewport};
use super::cartesian::TITLE_BASELINE;
use super::clip::PlotPoint;
use super::curve::draw_series;
use super::figure::Panel;
use super::scale::Scale;
use super::style::{AXIS_PEN, GRID_PEN};
use super::text::{LABEL_SIZE, SMALL_SIZE};
use crate::common::Result;

/// Around the disc, for the angles' labels and the title.
const MARGIN: f64 = 36.0;
/// The title pushes the disc's centre this far below the panel's.
const CENTRE_DROP: f64 = 12.0;
/// The title keeps this much of the panel's width clear.
const TITLE_CLEARANCE: f64 = 12.0;

const MOST_RINGS: f64 = 5.0;
/// The degrees of one side of a ring's polygon: too few to see a corner.
const RING_STEP: usize = 3;
/// The degrees between spokes.
const SPOKE_STEP: usize = 45;

/// The rings' labels stand at this angle in degrees, between two spokes.
const RING_LABEL_ANGLE: f64 = 67.5;
const RING_LABEL_SIZE: f64 = 10.0;
/// From the rim to the middle of an angle's label, and what its width adds at the sides.
const ANGLE_LABEL_GAP: f64 = 10.0;
const ANGLE_LABEL_HALF_WIDTH: f64 = 8.0;
/// In ems: from the middle of a digit down to its baseline.
const HALF_DIGIT_HEIGHT: f64 = 0.35;

/// Places fractions of the scale of angles and of the scale of radii on a disc.
#[derive(Clone)]
struct PolarCoordinates {
    centre: PlotPoint,
    radius: f64,
    angles: Scale,
}

impl PolarCoordinates {
    /// The point at this angle and this fraction of the disc's radius, in [`CssPixels`].
    fn pixel(&self, degrees: f64, fraction: f64) -> PlotPoint {
        let (sin, cos) = degrees.to_radians().sin_cos();
        let (x, y) = self.centre;
        let distance = self.radius * fraction;
        (x + distance * cos, y - distance * sin)
    }

    fn ring(&self, fraction: f64) -> Vec<PlotPoint> {
        let angles = (0..=360).step_by(RING_STEP).map(f64::from);
        angles.map(|angle| self.pixel(angle, fraction)).collect()
    }
}

impl CoordTranslate for PolarCoordinates {
    type From = PlotPoint;

    fn translate(&self, &(angle, radius): &PlotPoint) -> (i32, i32) {
        let degrees = self.angles.position_at(angle);
        CssPixels.translate(&self.pixel(degrees, radius))
    }
}

fn spoke_angles() -> impl Iterator<Item = f64> {
    (0..360).step_by(SPOKE_STEP).map(f64::from)
}

pub(super) fn draw_panel(canvas: &mut Canvas, panel: &Panel, viewport: Viewport) -> Result<()> {
    let title = canvas
        .font
        .fitted(&panel.title, LABEL_SIZE, viewport.width - TITLE_CLEARANCE);
    let baseline = (viewport.centre_x(), viewport.top + TITLE_BASELINE);
    canvas.text(&title, LABEL_SIZE, baseline, HPos::Center)?;

    let points = panel.showable_points();
    let radii = Scale::new(&panel.y, points.iter().map(|&[_, y]| y), MOST_RINGS);
    let centre_y = viewport.top + 0.5 * viewport.height + CENTRE_DROP;
    let disc = PolarCoordinates {
        centre: (viewport.centre_x(), centre_y),
        radius: 0.5 * viewport.width.min(viewport.height) - MARGIN,
        // The spokes stand in for this scale's ticks.
        angles: Scale::new(&panel.x, points.iter().map(|&[x, _]| x), 0.0),
    };
    draw_grid(canvas, &disc, &radii)?;
    for series in &panel.series {
        draw_series(canvas, &disc, series, &disc.angles, &radii)?;
    }
    draw_labels(canvas, &disc, &radii)
}

fn draw_grid(canvas: &mut Canvas, disc: &PolarCoordinates, radii: &Scale) -> Result<()> {
    let mut grid = Vec::new();
    for (fraction, _) in radii.major_ticks() {
        grid.push(disc.ring(fraction));
    }
    for angle in spoke_angles() {
        grid.push(vec![disc.centre, disc.pixel(angle, 1.0)]);
    }
    canvas.lines(&CssPixels, &grid, GRID_PEN)?;
    canvas.lines(&CssPixels, &[disc.ring(1.0)], AXIS_PEN)
}

fn draw_labels(canvas: &mut Canvas, disc: &PolarCoordinates, radii: &Scale) -> Result<()> {
    for angle in spoke_angles() {
        let gap = ANGLE_LABEL_GAP + ANGLE_LABEL_HALF_WIDTH * angle.to_radians().cos().abs();
        let (x, y) = disc.pixel(angle, 1.0 + gap / disc.radius);
        let baseline = (x, y + HALF_DIGIT_HEIGHT * SMALL_SIZE);
        canvas.text(&format!("{angle}°"), SMALL_SIZE, baseline, HPos::Center)?;
    }
    for (fraction, label) in radii.major_ticks() {
        if fraction > 0.0 {
            let (x, y) = disc.pixel(RING_LABEL_ANGLE, fraction);
            let baseline = (x, y + HALF_DIGIT_HEIGHT * RING_LABEL_SIZE);
            canvas.text_on_white(label, RING_LABEL_SIZE, baseline)?;
        }
    }
    Ok(())
}
