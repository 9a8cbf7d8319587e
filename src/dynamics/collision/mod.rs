//! Collision detection with an envelope. Contacts come sorted by their colliders, whatever the
//! number of threads.

mod broad;
mod grid;
mod narrow;

use broad::BroadPhase;
pub(super) use grid::Grid;
pub(super) use narrow::{Touch, wall_distance};
use rayon::prelude::*;

use super::rules::Rules;
use super::shape::Shape;
use super::world::World;
use super::{Pose, Vector, transform_point};

/// The items of one task for a thread.
pub(super) const CHUNK: usize = 4096;
/// Points of one pair that are nearer than this share of the smaller shape's size are one contact.
const SAME_POINT: f64 = 1e-3;

/// One shape of one body.
pub(super) struct Collider {
    pub body: u32,
    part: u32,
    group: u32,
    /// Whether its body moves under forces.
    pub free: bool,
    /// Whether it is a sphere about the centre of an isotropic body, so that the compact Jacobian serves.
    pub compact: bool,
    is_sphere: bool,
    /// The radius of a sphere about its origin that holds it.
    pub reach: f64,
    pub friction: f64,
}

impl Collider {
    fn part<'w>(&self, world: &'w World) -> &'w (Pose, Shape) {
        &world
            .prototype(&world.bodies[self.body as usize])
            .part_pairs[self.part as usize]
    }

    fn pose(&self, world: &World) -> Pose {
        world.bodies[self.body as usize].pose * self.part(world).0
    }
}

#[derive(Clone, Copy)]
struct Placement {
    centre: Vector,
    /// How far its surface may advance in the coming step; 0 without look-ahead.
    travel: f64,
    capped: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Contact {
    pub colliders: [u32; 2],
    pub touch: Touch,
}

pub(super) struct Detector {
    pub colliders: Vec<Collider>,
    broad: BroadPhase,
    pub contacts: Vec<Contact>,
    /// The colliders that move further in a step than the look-ahead reaches.
    pub too_fast: usize,
}

impl Detector {
    pub fn new(world: &World) -> Self {
        let mut colliders = Vec::with_capacity(world.bodies.len());
        for (index, body) in world.bodies.iter().enumerate() {
            let (prototype, inertial) = (world.prototype(body), world.inertial(body));
            colliders.extend(prototype.part_pairs.iter().enumerate().map(
                |(part, (offset, shape))| {
                    let is_sphere = matches!(shape, Shape::Sphere(_));
                    let centred = is_sphere && offset.translation.vector == Vector::zeros();
                    Collider {
                        body: index as u32,
                        part: part as u32,
                        group: body.group,
                        free: inertial.is_some(),
                        compact: inertial
                            .is_none_or(|inertial| centred && inertial.isotropic().is_some()),
                        is_sphere,
                        reach: shape.bounding_radius(world.planar),
                        friction: prototype.friction,
                    }
                },
            ));
        }
        Self {
            broad: BroadPhase::new(world, &colliders),
            colliders,
            contacts: Vec::new(),
            too_fast: 0,
        }
    }

    pub fn detect(&mut self, world: &World, rules: &Rules) {
        let horizon = if rules.lookahead { rules.step } else { 0.0 };
        // The look-ahead in a shape's own radii. The pairs grow with its cube, so a crowd gets less.
        let crowd = self.colliders.len() as f64;
        let farthest = if crowd <= 1000.0 {
            f64::MAX
        } else {
            (4e5 / crowd).cbrt().max(1.0)
        };
        let placements = self
            .colliders
            .par_iter()
            .with_min_len(CHUNK)
            .map(|collider| {
                let body = &world.bodies[collider.body as usize];
                let centre = transform_point(&body.pose, collider.part(world).0.translation.vector);
                let swing = if collider.is_sphere || collider.reach.is_infinite() {
                    0.0
                } else {
                    body.spin.norm() * collider.reach
                };
                let wanted = horizon * (body.velocity_at(centre).norm() + swing);
                Placement {
                    centre,
                    travel: wanted.min(farthest * collider.reach),
                    capped: wanted > farthest * collider.reach,
                }
            });
        let placements: Vec<Placement> = placements.collect();
        self.too_fast = placements
            .iter()
            .filter(|placement| placement.capped)
            .count();
        self.broad
            .update(world, &self.colliders, &placements, rules.envelope);
        let chunks = self.broad.pairs.par_chunks(CHUNK).map(|pairs| {
            let (mut contacts, mut touches) = (Vec::with_capacity(pairs.len()), Vec::new());
            for &pair in pairs {
                let [first, second] = pair.map(|index| &self.colliders[index as usize]);
                let [here, there] = pair.map(|index| &placements[index as usize]);
                let range = rules.envelope + here.travel + there.travel;
                if first.is_sphere && second.is_sphere {
                    let clearance = first.reach + second.reach;
                    if (there.centre - here.centre).norm_squared() <= (clearance + range).powi(2) {
                        touches.push(Touch::of_sphere(
                            here.centre,
                            first.reach,
                            there.centre,
                            clearance,
                        ));
                    }
                } else {
                    general_touches(world, [first, second], range, &mut touches);
                }
                let approach = |touch: &Touch| -> f64 {
                    let [first, second] = [first, second].map(|collider| {
                        world.bodies[collider.body as usize].velocity_at(touch.point)
                    });
                    touch.normal.dot(&(first - second))
                };
                let counts = |touch: &Touch| {
                    touch.gap <= rules.envelope
                        || touch.gap <= range
                            && touch.gap - horizon * approach(touch) <= rules.envelope
                };
                contacts.extend(touches.drain(..).filter(counts).map(|touch| Contact {
                    colliders: pair,
                    touch,
                }));
            }
            contacts
        });
        let chunks: Vec<Vec<Contact>> = chunks.collect();
        self.contacts.clear();
        self.contacts
            .reserve_exact(chunks.iter().map(Vec::len).sum());
        chunks
            .into_iter()
            .for_each(|chunk| self.contacts.extend(chunk));
    }

    /// Over the contacts that overlap; 0 if none does.
    pub fn mean_penetration(&self) -> f64 {
        let depths = self
            .contacts
            .iter()
            .map(|contact| -contact.touch.gap)
            .filter(|&depth| depth > 0.0);
        let (sum, count) = depths.fold((0.0, 0.0_f64), |(sum, count), depth| {
            (sum + depth, count + 1.0)
        });
        sum / count.max(1.0)
    }

    pub fn max_penetration(&self) -> f64 {
        self.contacts.iter().fold(0.0, |deepest, contact| {
            if -contact.touch.gap > deepest {
                -contact.touch.gap
            } else {
                deepest
            }
        })
    }
}

/// Fills the empty `touches`, flattened into the plane if the scene is planar, with each point once.
fn general_touches(
    world: &World,
    [first, second]: [&Collider; 2],
    range: f64,
    touches: &mut Vec<Touch>,
) {
    narrow::touches(
        [&first.pose(world), &second.pose(world)],
        [&first.part(world).1, &second.part(world).1],
        range,
        touches,
    );
    let mut kept = 0;
    for index in 0..touches.len() {
        let mut touch = touches[index];
        if world.planar {
            (touch.normal.y, touch.point.y) = (0.0, 0.0);
            touch.normal.normalize_mut();
        }
        let repeats = |earlier: &Touch| {
            (earlier.point - touch.point).norm() <= SAME_POINT * first.reach.min(second.reach)
        };
        if touch.normal.x.is_finite() && !touches[..kept].iter().any(repeats) {
            touches[kept] = touch;
            kept += 1;
        }
    }
    touches.truncate(kept);
}
