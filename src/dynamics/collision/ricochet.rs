//! Drops the look-ahead contacts that a fast body never gets to, since it hits a wall first.
//!
//! Each pair's contact assumes that both bodies go straight on. One that lies beyond a wall would
//! still act on the body as it glances off that wall. So its path is followed around the corner.

use super::collider::Collider;
use super::contact::DetectedContact;
use super::lookahead::Lookahead;
use super::pair::ColliderPair;
use crate::dynamics::body::Body;
use crate::dynamics::integration::time_of_impact;
use crate::dynamics::world::World;

/// A free body's first fast impact on a fixed or driven one.
#[derive(Clone, Copy)]
struct WallImpact {
    /// In seconds from now.
    time: f64,
    /// The body at that time, with its velocity after the impact.
    deflected: Body,
}

pub(super) struct RicochetFilter<'a> {
    pub world: &'a World,
    pub colliders: &'a [Collider],
    pub lookahead: Lookahead,
    /// Newton's coefficient e.
    pub restitution: f64,
}

impl RicochetFilter<'_> {
    /// `travel` says how far the gap between two colliders can close.
    pub fn filter(&self, contacts: &mut Vec<DetectedContact>, travel: impl Fn([u32; 2]) -> f64) {
        let impacts = self.first_impacts(contacts);
        let mut points = Vec::new();
        contacts.retain(|contact| {
            if contact.point.gap <= self.lookahead.envelope {
                return true;
            }
            let pair = ColliderPair::new(self.world, self.colliders, contact.colliders);
            let time = time_of_impact(
                contact.point.gap,
                contact.point.normal_velocity(&pair.bodies()),
            );
            let mut sides = (0..2).filter_map(|side| {
                let impact = impacts[pair.colliders[side].body as usize]?;
                (impact.time < time).then_some((side, impact))
            });
            let Some((side, impact)) = sides.next() else {
                return true;
            };
            let mut bodies = pair.bodies().map(|body| body.after(impact.time));
            bodies[side] = impact.deflected;
            let rest_of_step = Lookahead {
                horizon: self.lookahead.horizon - impact.time,
                ..self.lookahead
            };
            rest_of_step.will_meet(pair, bodies, travel(contact.colliders), &mut points)
        });
    }

    /// One for each of the world's bodies that would go deeper than its half thickness into a wall.
    fn first_impacts(&self, contacts: &[DetectedContact]) -> Vec<Option<WallImpact>> {
        let mut impacts: Vec<Option<WallImpact>> = vec![None; self.world.bodies.len()];
        for DetectedContact { colliders, point } in contacts {
            let pair = ColliderPair::new(self.world, self.colliders, *colliders);
            let (side, outwards) = match pair.colliders.map(|collider| collider.is_free) {
                [true, false] => (0, -point.normal),
                [false, true] => (1, point.normal),
                _ => continue,
            };
            let mover = pair.colliders[side];
            let bodies = pair.bodies();
            let speed = point.normal_velocity(&bodies);
            let is_fast = point.gap + self.lookahead.horizon * speed < -mover.half_thickness;
            let is_rigid = pair.colliders.iter().all(|collider| !collider.is_compliant);
            let time = time_of_impact(point.gap, speed);
            let earliest = &mut impacts[mover.body as usize];
            if is_fast && is_rigid && earliest.is_none_or(|earliest| time < earliest.time) {
                let mut deflected = bodies[side].after(time);
                deflected.velocity -= outwards * ((1.0 + self.restitution) * speed);
                *earliest = Some(WallImpact { time, deflected });
            }
        }
        impacts
    }
}
