//! Keeps a body from catching on the seam between two shapes that lie flush.
//!
//! A box that slides from one tile to the next meets that tile's edge, whose normal may point
//! against it. But the first tile holds the box above a plane that the second does not rise
//! through. So the contact with the second takes the first one's normal.

use super::collider::Collider;
use super::contact::DetectedContact;
use super::lookahead::Lookahead;
use super::pair::ColliderPair;
use super::solid::Solid;
use crate::dynamics::Vector;
use crate::dynamics::world::World;

/// A ledge counts as flush up to this share of the half thickness of the shape that meets it.
const FLUSH_SHARE: f64 = 1e-4;

/// Two normals of a polytope differ if they are more than this many radians apart. Less comes
/// from a slight tilt of the polytope itself.
const POLYTOPE_ANGLE: f64 = 1e-2;

/// A round shape meets an edge with any normal, so for it only rounding is allowed for.
const ROUND_ANGLE: f64 = 1e-7;

/// The contacts of one pair, as one of its two colliders has them.
#[derive(Clone, Copy)]
struct Neighbour {
    /// Indices of colliders.
    own: u32,
    other: u32,
    /// The index of the pair's first contact.
    first_contact: usize,
    /// From the other collider to the own one.
    normal: Vector,
    /// On the other collider.
    point: Vector,
    /// The number of the pair's contacts, and the gap of the first.
    points: usize,
    gap: f64,
}

/// A surface above a point.
struct SurfaceLevel {
    normal: Vector,
    /// In metres, and how fast that grows.
    height: f64,
    speed: f64,
}

pub(super) struct SeamSmoother<'a> {
    pub world: &'a World,
    pub colliders: &'a [Collider],
    pub lookahead: Lookahead,
}

impl SeamSmoother<'_> {
    /// `travel` says how far the gap between two colliders can close.
    pub fn smooth(&self, contacts: &mut Vec<DetectedContact>, travel: impl Fn([u32; 2]) -> f64) {
        let normals = self.borrowed_normals(contacts);
        if normals.iter().all(Option::is_none) {
            return;
        }
        let found = std::mem::take(contacts);
        let mut points = Vec::new();
        let mut first_contact = 0;
        for of_pair in found.chunk_by(DetectedContact::has_same_colliders) {
            if let Some(normal) = normals[first_contact] {
                let colliders = of_pair[0].colliders;
                let pair = ColliderPair::new(self.world, self.colliders, colliders);
                let bodies = pair.bodies();
                let range = self.lookahead.envelope + travel(colliders);
                pair.solids(&bodies)
                    .find_contacts_along(normal, range, &mut points);
                self.lookahead.keep_reachable(&bodies, range, &mut points);
                contacts.extend(
                    points
                        .iter()
                        .map(|&point| DetectedContact { colliders, point }),
                );
            } else {
                contacts.extend_from_slice(of_pair);
            }
            first_contact += of_pair.len();
        }
    }

    /// At the index of each pair's first contact, the normal that the pair should have instead.
    fn borrowed_normals(&self, contacts: &[DetectedContact]) -> Vec<Option<Vector>> {
        let mut normals = vec![None; contacts.len()];
        let neighbours = self.neighbours(contacts);
        let mut supports: Vec<Neighbour> = Vec::new();
        for around in neighbours.chunk_by(|one, other| one.own == other.own) {
            // The broadest and nearest support decides. A floor has thousands, but they share a
            // plane.
            supports.clear();
            supports.extend(around);
            supports.sort_by(|one, other| {
                other
                    .points
                    .cmp(&one.points)
                    .then(one.gap.total_cmp(&other.gap))
            });
            supports.dedup_by(|one, other| {
                one.normal == other.normal && one.normal.dot(&(one.point - other.point)) == 0.0
            });
            for neighbour in around {
                let is_settled = |normals: &[Option<Vector>], one: &Neighbour| {
                    normals[one.first_contact].is_some()
                };
                if is_settled(&normals, neighbour) {
                    continue;
                }
                let mut unsettled = supports
                    .iter()
                    .filter(|one| one.other != neighbour.other && !is_settled(&normals, one));
                let flush = unsettled.find_map(|support| self.flush_normal(neighbour, support));
                if let Some(up) = flush
                    && (neighbour.normal - up).norm() > self.least_angle(neighbour)
                {
                    let is_first = contacts[neighbour.first_contact].colliders[0] == neighbour.own;
                    let sign = if is_first { -1.0 } else { 1.0 };
                    normals[neighbour.first_contact] = Some(up * sign);
                }
            }
        }
        normals
    }

    /// Each collider's neighbours that have flat faces, sorted by that collider.
    fn neighbours(&self, contacts: &[DetectedContact]) -> Vec<Neighbour> {
        let mut neighbours = Vec::new();
        let mut first_contact = 0;
        for of_pair in contacts.chunk_by(DetectedContact::has_same_colliders) {
            let [first, second] = of_pair[0].colliders;
            let point = of_pair[0].point;
            let both = [
                Neighbour {
                    own: first,
                    other: second,
                    first_contact,
                    normal: -point.normal,
                    point: point.on_second,
                    points: of_pair.len(),
                    gap: point.gap,
                },
                Neighbour {
                    own: second,
                    other: first,
                    first_contact,
                    normal: point.normal,
                    point: point.on_first,
                    points: of_pair.len(),
                    gap: point.gap,
                },
            ];
            for neighbour in both {
                let other = self.collider(neighbour.other);
                let has_face = other.has_edges || other.is_plane;
                if has_face && !self.collider(neighbour.own).is_wall() {
                    neighbours.push(neighbour);
                }
            }
            first_contact += of_pair.len();
        }
        neighbours.sort_by_key(|neighbour| neighbour.own);
        neighbours
    }

    fn collider(&self, index: u32) -> &Collider {
        &self.colliders[index as usize]
    }

    fn least_angle(&self, neighbour: &Neighbour) -> f64 {
        if self.collider(neighbour.own).is_polytope {
            POLYTOPE_ANGLE
        } else {
            ROUND_ANGLE
        }
    }

    /// The normal of a neighbour's top, if that stays level with a support's plane, or up to one
    /// envelope below it, through the step.
    fn flush_normal(&self, neighbour: &Neighbour, support: &Neighbour) -> Option<Vector> {
        let own = self.collider(neighbour.own);
        let other = self.collider(neighbour.other);
        let least_angle = self.least_angle(neighbour);
        let up = support.normal;
        let centre = other.centre_on(self.world, other.body(self.world));
        if !other.has_edges || up.dot(&(centre - support.point)) > 0.0 {
            return None;
        }
        let [top, supporting] = [neighbour, support]
            .map(|side| self.level_of(self.collider(side.other), neighbour.point, up, least_angle));
        let ledge = top.height - supporting.height;
        let rise = self.lookahead.horizon * (top.speed - supporting.speed);
        let tolerance = FLUSH_SHARE * own.half_thickness;
        let is_flush =
            ledge >= -self.lookahead.envelope.max(tolerance) && ledge + rise.max(0.0) <= tolerance;
        is_flush.then_some(top.normal)
    }

    /// The level of a collider's face that is within `angle` of `up`, or else of its highest point.
    fn level_of(&self, collider: &Collider, point: Vector, up: Vector, angle: f64) -> SurfaceLevel {
        let solid = Solid::new(collider.shape(self.world), &collider.pose(self.world));
        let mut level = SurfaceLevel {
            normal: up,
            height: solid.reach(point, up),
            speed: up.dot(&collider.body(self.world).velocity_at(point)),
        };
        let mut least_angle = angle;
        solid.visit_flat_faces(|normal, on_face| {
            let apart = (normal - up).norm();
            if apart <= least_angle {
                least_angle = apart;
                level.normal = normal;
                level.height = normal.dot(&(on_face - point));
            }
        });
        level
    }
}
