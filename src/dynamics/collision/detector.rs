//! Finds a world's contacts: the points that are within the envelope, or will be during the step.

use rayon::prelude::*;

use super::broad::BroadPhase;
use super::collider::{Collider, ColliderMotion, ITEMS_PER_TASK};
use super::contact::{ContactPair, DetectedContact};
use super::lookahead::Lookahead;
use super::pair::ColliderPair;
use super::ricochet::RicochetFilter;
use super::seams::SeamSmoother;
use crate::dynamics::Vector;
use crate::dynamics::integration::IntegrationParameters;
use crate::dynamics::world::World;

/// Up to this many colliders, the look-ahead follows each as far as it goes.
const MOST_COLLIDERS_FOLLOWED_FULLY: usize = 1000;
/// Beyond that, the colliders times the cube of the look-ahead in radii are held to this, since the
/// pairs grow as that product. It gives 7 radii for 1,000 colliders, and never less than 1.
const LOOKAHEAD_BUDGET: f64 = 4e5;

pub(crate) struct CollisionDetector {
    pub colliders: Vec<Collider>,
    broad_phase: BroadPhase,
    /// Those of the latest detection, sorted by their colliders.
    pub contacts: Vec<DetectedContact>,
    /// The colliders that move further in a step than the look-ahead follows them.
    pub too_fast: usize,
    /// The body of the first of them.
    pub too_fast_body: Option<usize>,
    /// Whether any shape has an edge, without which there is no seam.
    has_edges: bool,
    /// Whether every free body is one sphere about its centre.
    pub has_only_balls: bool,
    pub has_springs: bool,
    /// The least half thickness of a free shape.
    pub least_half_thickness: f64,
}

impl CollisionDetector {
    /// A detector that has not looked for contacts yet.
    pub fn new(world: &World) -> Self {
        let colliders = Collider::all_of(world);
        Self {
            broad_phase: BroadPhase::new(world, &colliders),
            has_edges: colliders.iter().any(|collider| collider.has_edges),
            has_only_balls: colliders
                .iter()
                .all(|collider| collider.fits_sphere_contact),
            has_springs: colliders.iter().any(|collider| collider.is_compliant),
            least_half_thickness: colliders
                .iter()
                .map(Collider::free_half_thickness)
                .fold(f64::INFINITY, f64::min),
            colliders,
            contacts: Vec::new(),
            too_fast: 0,
            too_fast_body: None,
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
        let first_too_fast = motions.iter().position(|motion| motion.is_too_fast);
        self.too_fast_body = first_too_fast.map(|index| self.colliders[index].body as usize);
        self.broad_phase
            .update(world, &self.colliders, &motions, envelope);

        let narrow_phase = NarrowPhase {
            world,
            colliders: &self.colliders,
            motions: &motions,
            lookahead: Lookahead { envelope, horizon },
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
        if self.has_edges {
            let smoother = SeamSmoother {
                world,
                colliders: &self.colliders,
                lookahead: narrow_phase.lookahead,
            };
            smoother.smooth(&mut self.contacts, |colliders| {
                narrow_phase.travel(colliders)
            });
        }
        let mut moving = self.colliders.iter().zip(&motions);
        if moving.any(|(collider, motion)| motion.travel > collider.half_thickness) {
            let filter = RicochetFilter {
                world,
                colliders: &self.colliders,
                lookahead: narrow_phase.lookahead,
                restitution: integration.restitution,
            };
            filter.filter(&mut self.contacts, |colliders| {
                narrow_phase.travel(colliders)
            });
        }
    }

    /// Whether two colliders would get contacts if they met.
    pub fn may_collide(&self, first: &Collider, second: &Collider) -> bool {
        self.broad_phase.may_collide(first, second)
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
    lookahead: Lookahead,
}

impl NarrowPhase<'_> {
    fn contacts(&self, pairs: &[[u32; 2]]) -> Vec<DetectedContact> {
        let mut contacts = Vec::with_capacity(pairs.len());
        let mut points = Vec::new();
        for &colliders in pairs {
            let pair = ColliderPair::new(self.world, self.colliders, colliders);
            let [first, second] = pair.colliders;
            if first.is_sphere && second.is_sphere {
                let motions = colliders.map(|index| &self.motions[index as usize]);
                let radii = [first.bounding_radius, second.bounding_radius];
                if let Some(point) = self.lookahead.of_spheres(motions, radii) {
                    contacts.push(DetectedContact { colliders, point });
                }
            } else {
                self.lookahead
                    .find_contacts(pair, self.travel(colliders), &mut points);
                contacts.extend(
                    points
                        .iter()
                        .map(|&point| DetectedContact { colliders, point }),
                );
            }
        }
        contacts
    }

    /// How far the gap between two colliders can close during the step.
    fn travel(&self, colliders: [u32; 2]) -> f64 {
        let [first, second] = colliders.map(|index| &self.motions[index as usize]);
        let mut travel = first.travel + second.travel;
        let other = &self.colliders[colliders[1] as usize];
        if other.is_wall() {
            // The part of a turning wall that is near the first collider.
            let radius = self.colliders[colliders[0] as usize].bounding_radius;
            let arm = (first.centre - second.centre).norm() + radius;
            travel += self.lookahead.horizon * other.tumbling_rate(self.world) * arm;
        }
        travel
    }
}
