//! The contact points of two convex shapes at given poses.
//!
//! `separation.rs` finds the normal. Each shape's outline is then clipped to the flat faces with
//! which the other looks along that normal, so that two faces touch at every corner of the area
//! that they share.

use super::contact::ContactPoint;
use super::flat_face::FlatFace;
use super::line_contact::push_line_contacts;
use super::outline::outline_towards;
use super::separation::{SHALLOW_SHARE, Separation, SolidPair, Witness};
use crate::dynamics::Vector;

/// Gaps that differ by less than this share of the thinner shape's half thickness are equal, and a
/// face reaches that far beyond its edges.
const EQUAL_GAP_SHARE: f64 = 1e-7;

/// Points that are nearer than this share are one contact. Aligned boxes would otherwise have
/// eight.
const SAME_POINT_SHARE: f64 = 1e-2;

/// Among more points than this, none is looked for that lies between two others, since the search
/// takes the cube of their number.
const MOST_POINTS_THINNED: usize = 24;

impl SolidPair<'_> {
    /// Replaces `points` by the contacts that have a gap of up to `range`.
    pub fn find_contacts(&self, range: f64, points: &mut Vec<ContactPoint>) {
        points.clear();
        let face = self.best_face();
        if let Some(face) = face {
            if face.gap > range {
                return;
            }
            let has_plane = self.has_plane();
            if has_plane || face.gap > -SHALLOW_SHARE * self.half_thickness {
                self.push_face_contacts(face.normal, points);
            }
            if has_plane && !self.is_attained(face, points) {
                let lowest = self.first.support(face.normal);
                points.push(ContactPoint::new(face.normal, lowest, face.gap));
            }
            if self.is_attained(face, points) {
                self.keep_needed(range, points);
                return;
            }
            points.clear();
        }

        let Some(witness) = self.search(face, range) else {
            return;
        };
        if !self.first.is_strictly_convex() && !self.second.is_strictly_convex() {
            self.push_face_contacts(witness.separation.normal, points);
            let mut least = witness.separation;
            least.gap -= self.equal_gaps();
            push_line_contacts(self, least, points);
        }
        if !self.is_attained(witness.separation, points) {
            points.push(self.nearest_contact(witness));
        }
        self.keep_needed(range, points);
    }

    /// As [`Self::find_contacts`], for a normal that is given. Only flat faces give points.
    pub fn find_contacts_along(&self, normal: Vector, range: f64, points: &mut Vec<ContactPoint>) {
        points.clear();
        self.push_face_contacts(normal, points);
        self.keep_needed(range, points);
    }

    fn equal_gaps(&self) -> f64 {
        EQUAL_GAP_SHARE * self.half_thickness + self.rounding
    }

    /// Whether one of the points is as deep as the shapes are along this direction.
    fn is_attained(&self, separation: Separation, points: &[ContactPoint]) -> bool {
        let deep_enough = separation.gap + self.equal_gaps();
        points.iter().any(|point| point.gap <= deep_enough)
    }

    /// The one nearest or deepest point. On a strictly convex shape it follows from the normal.
    fn nearest_contact(&self, witness: Witness) -> ContactPoint {
        let Separation { normal, gap } = witness.separation;
        let on_first = if self.first.is_strictly_convex() {
            self.first.support(normal)
        } else if self.second.is_strictly_convex() {
            self.second.support(-normal) - normal * gap
        } else {
            witness.on_first
        };
        ContactPoint::new(normal, on_first, gap)
    }

    /// Adds the points at which either shape's outline lies over a flat face of the other.
    fn push_face_contacts(&self, normal: Vector, points: &mut Vec<ContactPoint>) {
        let slack = self.equal_gaps();
        for face in FlatFace::all_facing(&self.second, -normal) {
            for segment in outline_towards(&self.first, &face) {
                for end in face.clip(segment, -normal, slack).into_iter().flatten() {
                    let mut point = ContactPoint::new(normal, end, face.height(end, -normal));
                    if self.is_touching(point.gap) {
                        point.on_second = end;
                    }
                    points.push(point);
                }
            }
        }
        for face in FlatFace::all_facing(&self.first, normal) {
            for segment in outline_towards(&self.second, &face) {
                for end in face.clip(segment, normal, slack).into_iter().flatten() {
                    let gap = face.height(end, normal);
                    let mut point = ContactPoint::new(normal, end - normal * gap, gap);
                    if self.is_touching(gap) {
                        point.on_first = end;
                    }
                    points.push(point);
                }
            }
        }
    }

    /// A contact that touches acts on both bodies at one point. Otherwise the points of two faces
    /// that turn together would ask for slightly different motions, and no solver would converge.
    fn is_touching(&self, gap: f64) -> bool {
        gap.abs() <= SAME_POINT_SHARE * self.half_thickness
    }

    /// Leaves out the points that are beyond the range, and those that others make redundant.
    fn keep_needed(&self, range: f64, points: &mut Vec<ContactPoint>) {
        let spacing = SAME_POINT_SHARE * self.half_thickness;
        let mut kept = 0;
        for index in 0..points.len() {
            let point = points[index].within(self.space);
            if point.gap > range {
                continue;
            }
            let is_same = |earlier: &&mut ContactPoint| {
                (earlier.on_first - point.on_first).norm_squared() <= spacing * spacing
            };
            if let Some(earlier) = points[..kept].iter_mut().find(is_same) {
                if point.gap < earlier.gap - self.equal_gaps() {
                    *earlier = point;
                }
            } else {
                points[kept] = point;
                kept += 1;
            }
        }
        points.truncate(kept);

        if points.len() <= MOST_POINTS_THINNED {
            for index in (0..points.len()).rev() {
                if self.lies_between_others(index, points, spacing) {
                    points.remove(index);
                }
            }
        }
    }

    /// Whether a point lies within `spacing` of the line between two others, and is no deeper.
    fn lies_between_others(&self, index: usize, points: &[ContactPoint], spacing: f64) -> bool {
        let point = &points[index];
        for (place, start) in points.iter().enumerate() {
            for end in &points[..place] {
                let line = end.on_first - start.on_first;
                let offset = point.on_first - start.on_first;
                let along = offset.dot(&line);
                if along <= 0.0 || along >= line.norm_squared() {
                    continue;
                }
                let share = along / line.norm_squared();
                let is_on_line = (offset - line * share).norm_squared() <= spacing * spacing;
                let gap_on_line = start.gap + share * (end.gap - start.gap);
                if is_on_line && point.gap >= gap_on_line - self.equal_gaps() {
                    return true;
                }
            }
        }
        false
    }
}
