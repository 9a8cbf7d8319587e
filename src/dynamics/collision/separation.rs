//! The normal of a contact between two convex shapes A and B.
//!
//! Along a unit vector n, the two are separated by
//!
//! ```text
//! s(n) = min over B of n·x − max over A of n·x.
//! ```
//!
//! The largest s is their distance, or minus the depth of their overlap, and its n is the normal.
//! Any n can be scored exactly, so several are tried and the best is taken. Nothing is singular
//! where the shapes just touch, and a face's own normal is found to rounding.

use smallvec::SmallVec;

use super::gjk::{DifferencePoint, Nearest, nearest_points};
use super::solid::Solid;
use crate::dynamics::shape::Shape;
use crate::dynamics::{Space, Vector};

/// Lengths are known to this many machine epsilons of the coordinates that they come from.
const ROUNDING_EPSILONS: f64 = 8.0;

/// The distance of curved shapes is found to this share of the thinner one's half thickness.
const ACCURACY_SHARE: f64 = 1e-11;

/// In an overlap of up to this share, a normal that is good locally serves without a further
/// search, since no other can be better by more.
pub(super) const SHALLOW_SHARE: f64 = 1e-4;

/// Shapes that touch are moved this far apart for GJK, as a share of the smaller radius. Each round
/// of [`SolidPair::refined`] cuts the normal's error by about this factor.
const CLEARANCE_SHARE: f64 = 1e-3;

/// They are never moved further than this share of the half thickness, or the rounds would crawl
/// around the edge of a thin plate.
const WIDEST_CLEARANCE: f64 = 0.03;

/// Shallow overlaps need two or three rounds. A deep one converges slowly, and need not be exact.
const MOST_REFINEMENTS: usize = 12;

/// Overlapping shapes are shrunk until they part, each time by this many times more.
const SHRINK_FACTOR: f64 = 4.0;

/// From [`CLEARANCE_SHARE`] of the half thickness, these reach 16 of those.
const MOST_SHRINKINGS: usize = 8;

/// A direction and its score.
#[derive(Clone, Copy)]
pub(super) struct Separation {
    /// n, from the first shape to the second.
    pub normal: Vector,
    /// s(n), in metres.
    pub gap: f64,
}

/// The best direction, with the point of the first shape that is nearest to the second.
#[derive(Clone, Copy)]
pub(super) struct Witness {
    pub separation: Separation,
    pub on_first: Vector,
}

/// Two convex shapes. Only the second may be a plane.
pub(super) struct SolidPair<'a> {
    pub first: Solid<'a>,
    pub second: Solid<'a>,
    pub space: Space,
    /// The smaller of the two half thicknesses.
    pub half_thickness: f64,
    /// The smaller of the two bounding radii.
    pub radius: f64,
    /// Lengths that differ by less than this are equal.
    pub rounding: f64,
}

/// The rounding error of lengths between points that lie up to this far from the origin.
pub(crate) fn rounding_at(distance: f64) -> f64 {
    ROUNDING_EPSILONS * f64::EPSILON * distance
}

impl SolidPair<'_> {
    pub fn has_plane(&self) -> bool {
        matches!(self.second.shape, Shape::Plane)
    }

    /// The score of a unit vector. Neither shape may be a plane.
    fn along(&self, normal: Vector) -> Separation {
        let gap = normal.dot(&(self.second.support(-normal) - self.first.support(normal)));
        Separation { normal, gap }
    }

    /// The best among the normals of the flat faces; `None` if there is no such face.
    pub fn best_face(&self) -> Option<Separation> {
        let mut best: Option<Separation> = None;
        let mut consider = |normal: Vector, gap: f64| {
            if self.space.contains(normal) && best.is_none_or(|best| gap > best.gap) {
                best = Some(Separation { normal, gap });
            }
        };
        self.second.visit_flat_faces(|outwards, point| {
            consider(-outwards, -self.first.reach(point, -outwards));
        });
        if !self.has_plane() {
            self.first.visit_flat_faces(|outwards, point| {
                consider(outwards, -self.second.reach(point, -outwards));
            });
        }
        best
    }

    /// The best of all directions, given [`Self::best_face`]. `None` if they are over `range`
    /// apart. Neither shape may be a plane.
    pub fn search(&self, face: Option<Separation>, range: f64) -> Option<Witness> {
        let mut exact = face;
        for direction in self.directions_of_symmetry() {
            let Some(normal) = self.space.flattened(direction).try_normalize(self.rounding) else {
                continue;
            };
            for candidate in [self.along(normal), self.along(-normal)] {
                if exact.is_none_or(|best| candidate.gap > best.gap + self.rounding) {
                    exact = Some(candidate);
                }
            }
        }
        let exact = exact.unwrap_or_else(|| self.along(Vector::z()));
        if exact.gap > range {
            return None;
        }

        let mut best = self.refined(exact);
        // Out of an overlap there are several ways that are locally the shortest.
        if best.separation.gap < -SHALLOW_SHARE * self.half_thickness
            && let Some(start) = self.direction_when_shrunk(exact.normal)
        {
            let other = self.refined(self.along(start));
            if other.separation.gap > best.separation.gap {
                best = other;
            }
        }
        // On a curved shape, GJK's direction has only half of the digits.
        if exact.gap >= best.separation.gap - self.rounding {
            best.separation = exact;
        }
        Some(best)
    }

    /// The normals that round shapes have when they lie squarely on each other.
    fn directions_of_symmetry(&self) -> SmallVec<[Vector; 4]> {
        let offset = self.second.centre - self.first.centre;
        let mut directions = SmallVec::new();
        let axes = [self.first.axis(), self.second.axis()];
        for axis in axes.into_iter().flatten() {
            directions.push(axis.cross(&offset.cross(&axis)));
        }
        if let [Some(first_axis), Some(second_axis)] = axes {
            directions.push(first_axis.cross(&second_axis));
        }
        directions.push(offset);
        directions
    }

    /// Climbs from a direction n to a local maximum of s.
    ///
    /// Once B is moved by tn, clear of A, GJK gives the n' with the largest s(n') + t n·n'. So
    /// s(n') ≥ s(n): this is the proximal point method.
    fn refined(&self, start: Separation) -> Witness {
        let roundings = self.first.rounding() + self.second.rounding();
        let clearance = (CLEARANCE_SHARE * self.radius).min(WIDEST_CLEARANCE * self.half_thickness);
        let mut best = Witness {
            separation: start,
            on_first: self.first.support(start.normal),
        };
        for _ in 0..MOST_REFINEMENTS {
            let Separation { normal, gap } = best.separation;
            let shift = (clearance - (gap + roundings)).max(0.0);
            let moved = |direction: Vector| self.second.core_support(direction) + normal * shift;
            let Some(nearest) = self.nearest(|to| self.first.core_support(to), moved, normal)
            else {
                break;
            };
            let found = self.along(nearest.normal);
            best.on_first = nearest.on_first + nearest.normal * self.first.rounding();
            if found.gap > gap {
                best.separation = found;
            }
            if shift == 0.0 || found.gap <= gap + self.accuracy() {
                break;
            }
        }
        best
    }

    /// The normal of two overlapping shapes, once they are shrunk just enough to part.
    fn direction_when_shrunk(&self, guess: Vector) -> Option<Vector> {
        let mut depth = CLEARANCE_SHARE * self.half_thickness;
        for _ in 0..MOST_SHRINKINGS {
            let first = |direction: Vector| self.first.shrunk_support(direction, depth);
            let second = |direction: Vector| self.second.shrunk_support(direction, depth);
            if let Some(nearest) = self.nearest(first, second, guess) {
                return Some(nearest.normal);
            }
            depth *= SHRINK_FACTOR;
        }
        None
    }

    fn accuracy(&self) -> f64 {
        self.rounding.max(ACCURACY_SHARE * self.half_thickness)
    }

    /// GJK on two sets, each given by its farthest point along a direction.
    fn nearest(
        &self,
        first: impl Fn(Vector) -> Vector,
        second: impl Fn(Vector) -> Vector,
        guess: Vector,
    ) -> Option<Nearest> {
        let lowest = |direction: Vector| {
            let on_first = first(direction);
            DifferencePoint {
                difference: self.space.flattened(second(-direction) - on_first),
                on_first,
            }
        };
        nearest_points(lowest, guess, self.accuracy())
    }
}
