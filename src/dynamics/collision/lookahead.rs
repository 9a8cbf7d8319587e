//! Contacts between shapes that are still apart, but may meet within the step.
//!
//! A contact keeps two shapes on either side of a plane. That of the present pose would also stop
//! a body that passes by, so the plane is taken from where the bodies' paths meet or come nearest.
//! A contact found at the time t has the gap Φ − t·u_n now, with its normal velocity u_n.

use super::collider::ColliderMotion;
use super::contact::ContactPoint;
use super::pair::ColliderPair;
use crate::dynamics::Vector;
use crate::dynamics::body::Body;

/// Shapes have met once their gap is below this share of the thinner one's half thickness.
const MET_SHARE: f64 = 1e-4;

/// Up to this many radians in a step, a point's path counts as straight.
const STRAIGHT_ANGLE: f64 = 0.1;

/// The bound on a turning shape's speed is loose, and would have the search crawl. So it alone
/// never shortens an advance below this share of the step.
const LEAST_ADVANCE_SHARE: f64 = 1.0 / 16.0;

/// A path that just grazes a shape halves its distance from the meeting point in each advance.
const MOST_ADVANCES: usize = 32;

/// Which contacts a step gets.
#[derive(Clone, Copy)]
pub(super) struct Lookahead {
    /// In metres.
    pub envelope: f64,
    /// The seconds that it covers; 0 without look-ahead.
    pub horizon: f64,
}

/// Where the search along two paths has stopped.
struct PathEnd {
    /// In seconds from now.
    time: f64,
    is_met: bool,
}

impl Lookahead {
    /// The contact of two spheres, if they have one.
    #[inline]
    pub fn of_spheres(
        self,
        [first, second]: [&ColliderMotion; 2],
        [first_radius, second_radius]: [f64; 2],
    ) -> Option<ContactPoint> {
        let offset = second.centre - first.centre;
        let touching = first_radius + second_radius;
        let range = self.envelope + first.travel + second.travel;
        if offset.norm_squared() > (touching + range).powi(2) {
            return None;
        }
        let present =
            ContactPoint::of_spheres(first.centre, first_radius, second.centre, second_radius);
        let shift = second.shift - first.shift;
        let final_gap = present.gap + present.normal.dot(&shift);
        if present.gap <= 0.0 || final_gap >= self.least_harmless_gap(present.gap) {
            return (present.gap.min(final_gap) <= self.envelope).then_some(present);
        }

        // The centres are offset + t·shift apart, for t from 0 to 1.
        let nearest_time = -offset.dot(&shift) / shift.norm_squared();
        let clearance_squared = (offset + shift * nearest_time).norm_squared() - touching.powi(2);
        let passes_by = clearance_squared > 0.0 && nearest_time < 1.0;
        if passes_by && present.gap > self.envelope {
            return None;
        }
        let meeting_time = nearest_time - (-clearance_squared.min(0.0)).sqrt() / shift.norm();
        let normal = (offset + shift * meeting_time.min(1.0)).normalize();
        let gap = (normal.dot(&offset) - touching).max(0.0);
        let point = ContactPoint {
            normal,
            on_first: first.centre + normal * first_radius,
            on_second: second.centre - normal * second_radius,
            gap,
        };
        (present.gap.min(gap + normal.dot(&shift)) <= self.envelope).then_some(point)
    }

    /// Replaces `points` by the contacts of any two shapes whose gap can close by up to `travel`.
    pub fn find_contacts(
        self,
        pair: ColliderPair<'_>,
        travel: f64,
        points: &mut Vec<ContactPoint>,
    ) {
        let range = self.envelope + travel;
        let bodies = pair.bodies();
        pair.find_contacts(&bodies, range, points);
        let Some(nearest) = nearest_of(points) else {
            return;
        };
        if self.needs_path(pair, &bodies, nearest, points) {
            let is_near = nearest.gap <= self.envelope;
            let meeting = self.follow_path(pair, bodies, range, points);
            let mut time = meeting.time;
            if !meeting.is_met && !is_near {
                // Whether shapes that miss each other come within the envelope shows at the
                // horizon.
                time = self.horizon;
                pair.find_contacts(&bodies.map(|body| body.after(time)), range, points);
            }
            let later = bodies.map(|body| body.after(time));
            points.retain_mut(|point| {
                let speed = point.normal_velocity(&later);
                point.on_first += bodies[0].centre() - later[0].centre();
                point.on_second += bodies[1].centre() - later[1].centre();
                point.gap = (point.gap - time * speed).max(0.0);
                // Points that move apart by then have passed each other.
                is_near || speed < 0.0
            });
        }
        self.keep_reachable(&bodies, range, points);
    }

    /// Whether two shapes meet by the horizon, if their bodies start as these. `points` is scratch.
    pub fn will_meet(
        self,
        pair: ColliderPair<'_>,
        bodies: [Body; 2],
        travel: f64,
        points: &mut Vec<ContactPoint>,
    ) -> bool {
        let range = self.envelope + travel;
        pair.find_contacts(&bodies, range, points);
        self.follow_path(pair, bodies, range, points).is_met
    }

    /// Keeps the points that are within the envelope, or will be by the horizon.
    pub fn keep_reachable(self, bodies: &[Body; 2], range: f64, points: &mut Vec<ContactPoint>) {
        points.retain(|point| {
            point.gap <= self.envelope
                || (point.gap <= range && self.final_gap(point, bodies) <= self.envelope)
        });
    }

    /// A straight path underrates the gap at the horizon. That matters where it would stop a body,
    /// or give one that is outside the envelope a contact.
    #[inline]
    fn least_harmless_gap(self, present_gap: f64) -> f64 {
        if present_gap > self.envelope {
            self.envelope
        } else {
            0.0
        }
    }

    /// The gap at the horizon, if the point goes straight on.
    fn final_gap(self, point: &ContactPoint, bodies: &[Body; 2]) -> f64 {
        point.gap + self.horizon * point.normal_velocity(bodies)
    }

    /// Whether the shapes are apart, and the points of the present pose may mislead.
    fn needs_path(
        self,
        pair: ColliderPair<'_>,
        bodies: &[Body; 2],
        nearest: ContactPoint,
        points: &[ContactPoint],
    ) -> bool {
        let [first, second] = pair.colliders;
        let keeps_normal = first.is_sphere && second.is_plane;
        if keeps_normal || nearest.gap <= MET_SHARE * pair.half_thickness() {
            return false;
        }
        let turns_far = pair
            .colliders
            .iter()
            .any(|collider| self.horizon * collider.tumbling_rate(pair.world) > STRAIGHT_ANGLE);
        turns_far
            || points
                .iter()
                .any(|point| self.final_gap(point, bodies) < self.least_harmless_gap(nearest.gap))
    }

    /// Conservative advancement (Mirtich 1996): moves both bodies on for as long as their gap
    /// cannot close, and looks again. It stops where they meet, or where they no longer can within
    /// the step. It leaves the contacts of that time in `points`.
    fn follow_path(
        self,
        pair: ColliderPair<'_>,
        bodies: [Body; 2],
        range: f64,
        points: &mut Vec<ContactPoint>,
    ) -> PathEnd {
        let mut time = 0.0;
        for _ in 0..MOST_ADVANCES {
            let later = bodies.map(|body| body.after(time));
            let mut advance = f64::INFINITY;
            for point in points.iter() {
                advance = advance.min(self.safe_advance(pair, &later, point));
            }
            if advance == 0.0 {
                break;
            }
            if time + advance >= self.horizon {
                return PathEnd {
                    time,
                    is_met: false,
                };
            }
            time += advance;
            pair.find_contacts(&bodies.map(|body| body.after(time)), range, points);
        }
        PathEnd { time, is_met: true }
    }

    /// The seconds for which the gap at a point stays open; 0 if it is closed.
    fn safe_advance(self, pair: ColliderPair<'_>, bodies: &[Body; 2], point: &ContactPoint) -> f64 {
        if point.gap <= MET_SHARE * pair.half_thickness() {
            return 0.0;
        }
        let mut relative_velocity = Vector::zeros();
        let mut tumbling_speed = 0.0;
        for (side, sign) in [(0, -1.0), (1, 1.0)] {
            let collider = pair.colliders[side];
            if collider.is_wall() {
                relative_velocity += bodies[side].velocity_at(point.on_second) * sign;
            } else {
                let centre = collider.centre_on(pair.world, &bodies[side]);
                relative_velocity += bodies[side].velocity_at(centre) * sign;
                tumbling_speed += collider.tumbling_rate(pair.world) * collider.bounding_radius;
            }
        }
        let time_to_close = |speed: f64| point.gap / speed.max(f64::MIN_POSITIVE);
        let fastest = tumbling_speed - point.normal.dot(&relative_velocity);
        let at_present_speed = time_to_close(-point.normal_velocity(bodies));
        time_to_close(fastest).max(at_present_speed.min(LEAST_ADVANCE_SHARE * self.horizon))
    }
}

fn nearest_of(points: &[ContactPoint]) -> Option<ContactPoint> {
    let nearest = points
        .iter()
        .min_by(|one, other| one.gap.total_cmp(&other.gap));
    nearest.copied()
}
