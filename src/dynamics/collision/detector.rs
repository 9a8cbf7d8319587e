//! Finds a world's contacts: the points that are within the envelope, or will be during the step.

use rayon::prelude::*;

use super::broad::BroadPhase;
use super::collider::{Collider, ColliderMotion, ITEMS_PER_TASK};
use super::contact::{ContactPair, ContactPoint, DetectedContact};
use super::narrow::{PosedShape, push_contact_points};
use crate::dynamics::Space;
use crate::dynamics::Vector;
use crate::dynamics::integration::IntegrationParameters;
use crate::dynamics::world::World;

/// Up to this many colliders, the look-ahead follows each as far as it goes.
const MOST_COLLIDERS_FOLLOWED_FULLY: usize = 1000;
/// Beyond that, the colliders times the cube of the look-ahead in radii are held to this, since the
/// pairs grow as that product. It gives 7 radii for 1,000 colliders, and never less than 1.
const LOOKAHEAD_BUDGET: f64 = 4e5;

/// Points of one pair that are nearer than this share of the smaller shape's radius are one
/// contact. Aligned boxes would otherwise have eight or nine.
const SAME_POINT_SHARE: f64 = 1e-3;

pub(crate) struct CollisionDetector {
    pub colliders: Vec<Collider>,
    broad_phase: BroadPhase,
    /// Those of the latest detection, sorted by their colliders.
    pub contacts: Vec<DetectedContact>,
    /// The colliders that move further in a step than the look-ahead follows them.
    pub too_fast: usize,
}

impl CollisionDetector {
    /// A detector that has not looked for contacts yet.
    pub fn new(world: &World) -> Self {
        let colliders = Collider::all_of(world);
        Self {
            broad_phase: BroadPhase::new(world, &colliders),
            colliders,
            contacts: Vec::new(),
            too_fast: 0,
        }
    }

    /// Replaces the contacts by those of the world's present state.
    pub(in crate::dynamics) fn detect(
        &mut self,
        world: &World,
        integration: &IntegrationParameters,
    ) {
        let envelope = integration.envelope;
        let horizon = if integration.lookahead {
            integration.step
        } else {
            0.0
        };
        let motions = self.motions(world, horizon);
        self.too_fast = motions.iter().filter(|motion| motion.is_too_fast).count();
        self.broad_phase
            .update(world, &self.colliders, &motions, envelope);

        let narrow_phase = NarrowPhase {
            world,
            colliders: &self.colliders,
            motions: &motions,
            envelope,
            horizon,
        };
        let tasks = self.broad_phase.pairs.par_chunks(ITEMS_PER_TASK);
        let found: Vec<Vec<DetectedContact>> =
            tasks.map(|pairs| narrow_phase.contacts(pairs)).collect();

        self.contacts.clear();
        self.contacts
            .reserve_exact(found.iter().map(Vec::len).sum());
        for contacts in found {
            self.contacts.extend(contacts);
        }
    }

    /// Each collider's motion over `horizon` seconds.
    fn motions(&self, world: &World, horizon: f64) -> Vec<ColliderMotion> {
        let count = self.colliders.len();
        let most_radii = if count <= MOST_COLLIDERS_FOLLOWED_FULLY {
            f64::MAX
        } else {
            (LOOKAHEAD_BUDGET / count as f64).cbrt().max(1.0)
        };
        self.colliders
            .par_iter()
            .with_min_len(ITEMS_PER_TASK)
            .map(|collider| collider.motion(world, horizon, most_radii))
            .collect()
    }

    /// From the first body's centre to the contact point.
    pub fn arm(&self, world: &World, contact: &DetectedContact) -> Vector {
        let collider = &self.colliders[contact.colliders[0] as usize];
        contact.point.on_first - collider.body(world).centre()
    }

    pub fn pair<'a>(&'a self, world: &'a World, contact: &'a DetectedContact) -> ContactPair<'a> {
        let first = &self.colliders[contact.colliders[0] as usize];
        let second = &self.colliders[contact.colliders[1] as usize];
        ContactPair {
            point: &contact.point,
            first,
            second,
            first_body: first.body(world),
            second_body: second.body(world),
        }
    }

    /// The depth −Φ of each contact that overlaps.
    fn penetrations(&self) -> impl Iterator<Item = f64> {
        let depths = self.contacts.iter().map(|contact| -contact.point.gap);
        depths.filter(|&depth| depth > 0.0)
    }

    /// Over the contacts that overlap; 0 if none does.
    pub fn mean_penetration(&self) -> f64 {
        let mut sum = 0.0;
        let mut count: usize = 0;
        for depth in self.penetrations() {
            sum += depth;
            count += 1;
        }
        sum / count.max(1) as f64
    }

    /// 0 if no contact overlaps.
    pub fn max_penetration(&self) -> f64 {
        self.penetrations().fold(0.0, f64::max)
    }
}

/// Turns the pairs that may touch into contacts.
struct NarrowPhase<'a> {
    world: &'a World,
    colliders: &'a [Collider],
    motions: &'a [ColliderMotion],
    envelope: f64,
    /// The seconds that the look-ahead covers.
    horizon: f64,
}

impl NarrowPhase<'_> {
    fn contacts(&self, pairs: &[[u32; 2]]) -> Vec<DetectedContact> {
        let mut contacts = Vec::with_capacity(pairs.len());
        let mut points = Vec::new();
        for &colliders in pairs {
            let first = &self.colliders[colliders[0] as usize];
            let second = &self.colliders[colliders[1] as usize];
            let first_motion = &self.motions[colliders[0] as usize];
            let second_motion = &self.motions[colliders[1] as usize];
            // No wider gap can come within the envelope during the step.
            let range = self.envelope + first_motion.travel + second_motion.travel;

            if first.is_sphere && second.is_sphere {
                let farthest = first.bounding_radius + second.bounding_radius + range;
                let offset = second_motion.centre - first_motion.centre;
                if offset.norm_squared() <= farthest.powi(2) {
                    points.push(ContactPoint::of_spheres(
                        first_motion.centre,
                        first.bounding_radius,
                        second_motion.centre,
                        second.bounding_radius,
                    ));
                }
            } else {
                self.find_distinct_points(first, second, range, &mut points);
            }

            for point in points.drain(..) {
                let is_contact = point.gap <= self.envelope
                    || (point.gap <= range && self.will_enter_envelope(first, second, &point));
                if is_contact {
                    contacts.push(DetectedContact { colliders, point });
                }
            }
        }
        contacts
    }

    /// Whether the present velocities bring the point within the envelope by the horizon.
    fn will_enter_envelope(
        &self,
        first: &Collider,
        second: &Collider,
        point: &ContactPoint,
    ) -> bool {
        let first_velocity = first.body(self.world).velocity_at(point.on_first);
        let second_velocity = second.body(self.world).velocity_at(point.on_first);
        let approach_speed = point.normal.dot(&(first_velocity - second_velocity));
        point.gap - self.horizon * approach_speed <= self.envelope
    }

    /// Fills the empty `points` with each of the pair's once, in the plane if the scene is planar.
    fn find_distinct_points(
        &self,
        first: &Collider,
        second: &Collider,
        range: f64,
        points: &mut Vec<ContactPoint>,
    ) {
        push_contact_points(&self.posed(first), &self.posed(second), range, points);

        let least_spacing = SAME_POINT_SHARE * first.bounding_radius.min(second.bounding_radius);
        let mut kept = 0;
        for index in 0..points.len() {
            let mut point = points[index];
            if self.world.space == Space::Planar {
                point.on_first.y = 0.0;
                point.normal.y = 0.0;
                point.normal.normalize_mut();
            }
            let has_normal = point.normal.x.is_finite();
            let is_repeated = points[..kept]
                .iter()
                .any(|earlier| (earlier.on_first - point.on_first).norm() <= least_spacing);
            if has_normal && !is_repeated {
                points[kept] = point;
                kept += 1;
            }
        }
        points.truncate(kept);
    }

    fn posed(&self, collider: &Collider) -> PosedShape<'_> {
        PosedShape {
            pose: collider.pose(self.world),
            shape: collider.shape(self.world),
        }
    }
}
