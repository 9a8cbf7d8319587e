//! Cuts a path to the unit square, which is a panel in fractions of its axes.

/// x and y, as plotters takes them.
pub(super) type PlotPoint = (f64, f64);

/// In axis lengths. A value at an axis' end stays inside in spite of rounding.
const EDGE_SLACK: f64 = 1e-9;

pub(super) fn is_within_axis(fraction: f64) -> bool {
    (-EDGE_SLACK..=1.0 + EDGE_SLACK).contains(&fraction)
}

pub(super) fn is_inside((x, y): PlotPoint) -> bool {
    is_within_axis(x) && is_within_axis(y)
}

/// The connected parts of a path that lie in the square. A missing point breaks the path, so a
/// part may be a single point.
pub(super) fn visible_pieces(path: &[Option<PlotPoint>]) -> Vec<Vec<PlotPoint>> {
    let mut pieces: Vec<Vec<PlotPoint>> = Vec::new();
    let mut previous = None;
    for &point in path {
        match (previous, point) {
            (Some(from), Some(to)) => add_segment(&mut pieces, from, to),
            (None, Some(first)) if is_inside(first) => pieces.push(vec![first]),
            _ => {}
        }
        previous = point;
    }
    pieces
}

/// If `from` is inside, it is the end of the last piece.
fn add_segment(pieces: &mut Vec<Vec<PlotPoint>>, from: PlotPoint, to: PlotPoint) {
    let Some([start, end]) = clipped(from, to) else {
        // The slack lets a point be inside although no part of the segment to it is.
        if is_inside(to) {
            pieces.push(vec![to]);
        }
        return;
    };
    match pieces.last_mut() {
        Some(piece) if is_inside(from) => piece.push(end),
        _ => pieces.push(vec![start, end]),
    }
}

/// The part of a segment in the square, by Liang and Barsky's method: from + t (to − from) is
/// inside for the t that are between both pairs of edges.
fn clipped(from: PlotPoint, to: PlotPoint) -> Option<[PlotPoint; 2]> {
    if is_inside(from) && is_inside(to) {
        return Some([from, to]);
    }
    let mut enter: f64 = 0.0;
    let mut leave: f64 = 1.0;
    for (start, end) in [(from.0, to.0), (from.1, to.1)] {
        if start != end {
            let at_low_edge = (0.0 - start) / (end - start);
            let at_high_edge = (1.0 - start) / (end - start);
            enter = enter.max(at_low_edge.min(at_high_edge));
            leave = leave.min(at_low_edge.max(at_high_edge));
        } else if !(0.0..=1.0).contains(&start) {
            return None;
        }
    }
    let point_at = |t: f64| (from.0 + t * (to.0 - from.0), from.1 + t * (to.1 - from.1));
    (enter <= leave).then_some([point_at(enter), point_at(leave)])
}

#[cfg(test)]
mod tests {
    use super::visible_pieces;

    #[test]
    fn a_line_is_cut_where_it_leaves_and_where_it_comes_back() {
        let path = [(0.0, 0.5), (0.5, 1.5), (1.0, 0.5)].map(Some);
        let expected = [[(0.0, 0.5), (0.25, 1.0)], [(0.75, 1.0), (1.0, 0.5)]];
        assert_eq!(visible_pieces(&path), expected);
    }

    #[test]
    fn a_segment_with_both_ends_outside_shows_only_if_it_crosses() {
        let across = [(-1.0, 0.0), (3.0, 1.0)].map(Some);
        assert_eq!(visible_pieces(&across), [[(0.0, 0.25), (1.0, 0.5)]]);
        let past_a_corner = [(-1.0, 0.5), (0.5, 2.0)].map(Some);
        assert!(visible_pieces(&past_a_corner).is_empty());
        let along_above = [(0.0, 2.0), (1.0, 2.0)].map(Some);
        assert!(visible_pieces(&along_above).is_empty());
    }
}
