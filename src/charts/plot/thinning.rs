//! Shortens a long curve without changing how it looks.

/// A longer curve is plotted by the least and the greatest value of each of this many stretches,
/// which is more than a panel has pixels across.
const STRETCHES: usize = 600;

/// Few enough points to draw, with every peak and trough kept.
pub(crate) fn thinned(points: &[[f64; 2]]) -> Vec<[f64; 2]> {
    let stretch_length = points.len().div_ceil(STRETCHES).max(1);
    let mut kept = Vec::new();
    for stretch in points.chunks(stretch_length) {
        let mut lowest = 0;
        let mut highest = 0;
        for (index, [_, height]) in stretch.iter().enumerate() {
            // Of equal values the first is the lowest and the last the highest, so that a flat
            // stretch keeps both its ends.
            if height.total_cmp(&stretch[lowest][1]).is_lt() {
                lowest = index;
            }
            if height.total_cmp(&stretch[highest][1]).is_ge() {
                highest = index;
            }
        }
        kept.push(stretch[lowest.min(highest)]);
        if lowest != highest {
            kept.push(stretch[lowest.max(highest)]);
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_curve_keeps_its_spikes_and_its_order() {
        let mut points: Vec<[f64; 2]> = (0..100_000).map(|step| [f64::from(step), 1.0]).collect();
        points[4_321][1] = 9.0;
        points[77_777][1] = -9.0;
        let kept = thinned(&points);
        assert!(kept.len() <= 2 * STRETCHES);
        assert!(kept.contains(&[4_321.0, 9.0]) && kept.contains(&[77_777.0, -9.0]));
        assert!(kept.is_sorted_by(|a, b| a[0] < b[0]));
        assert_eq!(thinned(&points[..STRETCHES]), points[..STRETCHES]);
    }
}
