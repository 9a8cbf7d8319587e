//! The nearest points of two convex sets A and B that lie apart (Gilbert, Johnson & Keerthi 1988).
//!
//! They give the point of the difference B − A that is nearest to the origin. A simplex of the
//! difference's points closes in on it.

use smallvec::{SmallVec, smallvec};

use crate::dynamics::Vector;

/// Polytopes take a few. Curved shapes gain a digit in about three.
const MOST_ITERATIONS: usize = 64;

/// A point of B − A, and the point of A that it comes from.
#[derive(Clone, Copy)]
pub(super) struct DifferencePoint {
    pub difference: Vector,
    pub on_first: Vector,
}

/// The outcome of a search.
#[derive(Clone, Copy)]
pub(super) struct Nearest {
    /// The unit vector from A to B.
    pub normal: Vector,
    /// The nearest point of A.
    pub on_first: Vector,
}

/// Up to three points of the difference, and the nearest point of their convex hull.
struct Simplex {
    corners: SmallVec<[DifferencePoint; 3]>,
    nearest: DifferencePoint,
}

/// `lowest` gives the point of B − A that lies least far along a direction. `None` if the sets
/// are not more than `tolerance` apart.
pub(super) fn nearest_points(
    lowest: impl Fn(Vector) -> DifferencePoint,
    guess: Vector,
    tolerance: f64,
) -> Option<Nearest> {
    let mut simplex = Simplex::of_point(lowest(guess));
    let mut best_normal = None;
    let mut best_gap = 0.0;
    for _ in 0..MOST_ITERATIONS {
        // The true distance lies between the gap along any direction and the simplex's distance.
        let distance = simplex.distance();
        let normal = simplex.nearest.difference.try_normalize(tolerance)?;
        let newest = lowest(normal);
        let gap = normal.dot(&newest.difference);
        if gap > best_gap {
            best_gap = gap;
            best_normal = Some(normal);
        }
        if distance - best_gap <= tolerance {
            break;
        }
        let grown = simplex.with(newest);
        if grown.distance() >= distance {
            break;
        }
        simplex = grown;
    }
    Some(Nearest {
        normal: best_normal?,
        on_first: simplex.nearest.on_first,
    })
}

impl Simplex {
    fn distance(&self) -> f64 {
        self.nearest.difference.norm()
    }

    /// The nearest among the simplices that join the new point to at most two of the corners.
    /// If the origin lies within all four points, the search stalls with no positive gap.
    fn with(&self, newest: DifferencePoint) -> Self {
        let mut best = Self::of_point(newest);
        let mut consider = |candidate: Option<Self>| {
            if let Some(candidate) = candidate
                && candidate.distance() < best.distance()
            {
                best = candidate;
            }
        };
        for (place, &corner) in self.corners.iter().enumerate() {
            consider(Self::of_segment(newest, corner));
            for &earlier in &self.corners[..place] {
                consider(Self::of_triangle(newest, corner, earlier));
            }
        }
        best
    }

    fn of_point(point: DifferencePoint) -> Self {
        Self {
            corners: smallvec![point],
            nearest: point,
        }
    }

    /// `None` unless the nearest point lies between the ends.
    fn of_segment(start: DifferencePoint, end: DifferencePoint) -> Option<Self> {
        let edge = end.difference - start.difference;
        let length_squared = edge.norm_squared();
        let share = -start.difference.dot(&edge) / length_squared;
        if !(0.0..=1.0).contains(&share) {
            return None;
        }
        // Cross products keep it at right angles to the edge, however long that is.
        let difference = edge.cross(&start.difference.cross(&edge)) / length_squared;
        Some(Self {
            corners: smallvec![start, end],
            nearest: DifferencePoint {
                difference,
                on_first: start.on_first.lerp(&end.on_first, share),
            },
        })
    }

    /// `None` unless the nearest point lies within the triangle.
    fn of_triangle(a: DifferencePoint, b: DifferencePoint, c: DifferencePoint) -> Option<Self> {
        let to_b = b.difference - a.difference;
        let to_c = c.difference - a.difference;
        // Of two long sides that are nearly parallel, the cross product would lose its digits.
        let across = c.difference - b.difference;
        let normal = if across.norm_squared() < to_c.norm_squared() {
            to_b.cross(&across)
        } else {
            to_b.cross(&to_c)
        };
        let area_squared = normal.norm_squared();
        let share_of_b = normal.dot(&to_c.cross(&a.difference)) / area_squared;
        let share_of_c = normal.dot(&a.difference.cross(&to_b)) / area_squared;
        let share_of_a = 1.0 - share_of_b - share_of_c;
        let is_inside = share_of_a >= 0.0 && share_of_b >= 0.0 && share_of_c >= 0.0;
        is_inside.then(|| Self {
            corners: smallvec![a, b, c],
            nearest: DifferencePoint {
                difference: normal * (normal.dot(&a.difference) / area_squared),
                on_first: a.on_first * share_of_a
                    + b.on_first * share_of_b
                    + c.on_first * share_of_c,
            },
        })
    }
}
