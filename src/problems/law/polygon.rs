//! A pyramid with another μ along each tangent, whose edges are (1, μ₁d_j1, μ₂d_j2).
//!
//! It lacks the symmetry by which [`Pyramid`] folds a vector, so its sides are tried in turn.

use super::pyramid::Pyramid;
use crate::problems::real::Scalar;

/// The pyramid's section at the height 1.
#[derive(Clone, Copy)]
pub(super) struct Polygon<'a> {
    pub pyramid: &'a Pyramid,
    /// Both are positive.
    pub coefficients: [f64; 2],
}

/// The side from one corner to the next, anticlockwise. The polygon has `normal`·p ≤ `offset`.
struct PolygonSide {
    from: [f64; 2],
    to: [f64; 2],
    normal: [f64; 2],
    offset: f64,
}

impl PolygonSide {
    /// How far outside of this side a point is at this height, times the normal's length.
    fn excess<R: Scalar>(&self, point: [R; 2], height: R) -> R {
        along(point, self.normal) - height.times(self.offset)
    }

    /// The point moved back along the normal, by this multiple of it.
    fn moved_in<R: Scalar>(&self, point: [R; 2], multiple: R) -> [R; 2] {
        [0, 1].map(|axis| point[axis] - multiple.times(self.normal[axis]))
    }

    /// Whether a point lies in the angle between the two corners.
    fn spans<R: Scalar>(&self, point: [R; 2]) -> bool {
        let is_before_start = along(point, [self.from[1], -self.from[0]]).is_positive();
        let is_past_end = along(point, [-self.to[1], self.to[0]]).is_positive();
        !is_before_start && !is_past_end
    }
}

impl Polygon<'_> {
    fn corner(self, index: usize) -> [f64; 2] {
        let directions = &self.pyramid.directions;
        let [x, y] = directions[index % directions.len()];
        [x * self.coefficients[0], y * self.coefficients[1]]
    }

    fn sides(self) -> impl Iterator<Item = PolygonSide> {
        let [first_mu, second_mu] = self.coefficients;
        let normals = self.pyramid.side_normals.iter().enumerate();
        normals.map(move |(index, &[x, y])| PolygonSide {
            from: self.corner(index),
            to: self.corner(index + 1),
            normal: [x / first_mu, y / second_mu],
            offset: self.pyramid.inradius(),
        })
    }

    /// The corner with the highest score.
    fn best_corner<R: Scalar>(self, score: impl Fn([f64; 2]) -> R) -> [f64; 2] {
        let mut best = self.corner(0);
        for side in self.sides() {
            if score(best).below(score(side.to)) {
                best = side.to;
            }
        }
        best
    }

    /// The largest product of a corner with this vector.
    pub fn support<R: Scalar>(self, tangent: [R; 2]) -> R {
        along(tangent, self.best_corner(|corner| along(tangent, corner)))
    }

    /// The nearest point of the section at this height; `None` if the vector lies in it.
    pub fn nearest_of_section<R: Scalar>(self, tangent: [R; 2], height: R) -> Option<[R; 2]> {
        if !height.is_positive() {
            return Some(tangent.map(|part| part.times(0.0)));
        }
        let mut is_inside = true;
        for side in self.sides() {
            let excess = side.excess(tangent, height);
            if !excess.is_positive() {
                continue;
            }
            is_inside = false;
            // The foot is found along the side, so a far point cannot round it off the polygon.
            let run = [side.to[0] - side.from[0], side.to[1] - side.from[1]];
            let from_start = [0, 1].map(|axis| tangent[axis] - height.times(side.from[axis]));
            let share = along(from_start, run).times(1.0 / square(run));
            if share.is_positive() && share.below(height) {
                return Some(
                    [0, 1].map(|axis| height.times(side.from[axis]) + share.times(run[axis])),
                );
            }
        }
        if is_inside {
            return None;
        }
        // The nearest corner c has the largest 2c·z − t‖c‖².
        let score = |corner| along(tangent, corner).times(2.0) - height.times(square(corner));
        Some(self.best_corner(score).map(|part| height.times(part)))
    }

    /// Π_K(z): a point of a facet or of an edge, or the apex; `None` if z lies in K.
    pub fn nearest<R: Scalar>(self, z: [R; 3]) -> Option<[R; 3]> {
        let tangent = [z[1], z[2]];
        let mut is_inside = true;
        for side in self.sides() {
            let excess = side.excess(tangent, z[0]);
            if !excess.is_positive() {
                continue;
            }
            is_inside = false;
            // The facet's plane has the normal (−offset, normal).
            let multiple = excess.times(1.0 / (square(side.normal) + side.offset * side.offset));
            let foot = side.moved_in(tangent, multiple);
            let height = z[0] + multiple.times(side.offset);
            if height.is_positive() && side.spans(foot) {
                return Some([height, foot[0], foot[1]]);
            }
        }
        if is_inside {
            return None;
        }
        let on_edge = |corner| z[0] + along(tangent, corner);
        let edge_square = |corner| 1.0 + square(corner);
        let corner =
            self.best_corner(|corner| on_edge(corner).times(1.0 / edge_square(corner).sqrt()));
        let height = on_edge(corner)
            .times(1.0 / edge_square(corner))
            .positive_part();
        Some([height, height.times(corner[0]), height.times(corner[1])])
    }
}

/// p·d.
fn along<R: Scalar>(point: [R; 2], direction: [f64; 2]) -> R {
    point[0].times(direction[0]) + point[1].times(direction[1])
}

fn square([x, y]: [f64; 2]) -> f64 {
    x * x + y * y
}
