//! Bodies that pass through each other within a step.
//!
//! The look-ahead covers the path that a body's old velocity gives it. One that is struck, or has
//! no look-ahead, goes another way. Its true path is then searched for other shapes.

use super::warning::{Symptom, listed};
use crate::common::words::scientific;
use crate::dynamics::body::Body;
use crate::dynamics::collision::{Collider, ColliderPair};
use crate::dynamics::geometry::SpatialVector;
use crate::dynamics::{Simulation, Step};

/// Each suspect is tried against every shape, so only this many of the worst are in a step.
const MOST_SUSPECTS: usize = 16;

/// A path is sampled in strides of this share of the suspect's half thickness.
const STRIDE_SHARE: f64 = 0.5;

/// It takes longer strides than that only if it is over 1,000 thicknesses long.
const MOST_SAMPLES: f64 = 4096.0;

/// A body has passed through if, on its way, it was deeper in another than at both ends by this
/// share of its half thickness.
const DEPTH_SHARE: f64 = 0.5;

/// A shape that has strayed from the path that was looked along.
struct Suspect<'a> {
    collider: &'a Collider,
    /// In its own half thicknesses.
    strayed: f64,
}

/// The step from the bodies `before` to the simulation's present ones.
pub(super) struct StepPaths<'a> {
    pub simulation: &'a Simulation,
    pub step: &'a Step,
    pub before: &'a [Body],
}

impl StepPaths<'_> {
    pub fn check(&self) -> Option<Symptom> {
        let detector = &self.simulation.detector;
        for suspect in self.suspects() {
            for other in &detector.colliders {
                let is_recycled = self.step.balance.recycled.contains(&(other.body as usize));
                if !is_recycled
                    && detector.may_collide(suspect.collider, other)
                    && self.passes_through(suspect.collider, other)
                {
                    return Some(self.symptom(suspect.collider, other));
                }
            }
        }
        let body = detector.too_fast_body?;
        Some(Symptom {
            step: self.step.statistics.step,
            bodies: vec![body],
            account: format!(
                "{} outruns the look-ahead, and may pass through another body",
                listed(self.simulation, &[body])
            ),
            remedy: "use a smaller step".to_owned(),
        })
    }

    /// A collider's body at the start of the step, and now.
    fn ends(&self, collider: &Collider) -> [Body; 2] {
        [
            self.before[collider.body as usize],
            *collider.body(&self.simulation.world),
        ]
    }

    /// How far a collider's surface has moved, at most.
    fn travel(&self, collider: &Collider) -> f64 {
        let world = &self.simulation.world;
        let [start, end] = self
            .ends(collider)
            .map(|body| collider.centre_on(world, &body));
        (end - start).norm() + self.sweep(collider)
    }

    /// The part of that which comes from turning.
    fn sweep(&self, collider: &Collider) -> f64 {
        if collider.is_wall() {
            return 0.0;
        }
        let angle = collider.tumbling_rate(&self.simulation.world) * self.simulation.step_size();
        angle * collider.bounding_radius
    }

    /// The worst first.
    fn suspects(&self) -> Vec<Suspect<'_>> {
        let Simulation {
            world,
            detector,
            integration,
            ..
        } = self.simulation;
        // A soft contact is looked ahead to, but may give way.

        let is_followed =
            integration.lookahead && !detector.has_springs && self.step.statistics.too_fast == 0;
        let horizon = if is_followed { integration.step } else { 0.0 };
        let mut suspects = Vec::new();
        for collider in &detector.colliders {
            if collider.is_wall()
                || self
                    .step
                    .balance
                    .recycled
                    .contains(&(collider.body as usize))
            {
                continue;
            }
            let [start, end] = self.ends(collider);
            // Most bodies of a large scene are balls that have hardly changed their velocity.
            let is_ball = collider.is_free && collider.fits_sphere_contact;
            let off_course = end.centre() - start.centre() - start.velocity * horizon;
            if is_ball
                && off_course.norm_squared() <= (DEPTH_SHARE * collider.half_thickness).powi(2)
            {
                continue;
            }
            let origin = collider.centre_on(world, &start);
            let foreseen = origin + start.velocity_at(origin) * horizon;
            let distance =
                (collider.centre_on(world, &end) - foreseen).norm() + self.sweep(collider);
            let strayed = distance.min(self.travel(collider)) / collider.half_thickness;
            if strayed > DEPTH_SHARE {
                suspects.push(Suspect { collider, strayed });
            }
        }
        suspects.sort_by(|one, other| other.strayed.total_cmp(&one.strayed));
        suspects.truncate(MOST_SUSPECTS);
        suspects
    }

    fn passes_through(&self, own: &Collider, other: &Collider) -> bool {
        let world = &self.simulation.world;
        let travel = self.travel(own) + self.travel(other);
        let [centre, other_centre] = [own, other].map(|one| one.centre_on(world, one.body(world)));
        if (other_centre - centre).norm() > own.bounding_radius + other.bounding_radius + travel {
            return false;
        }

        let pair = ColliderPair {
            world,
            colliders: [own, other],
        };
        let half_thickness = own.free_half_thickness().min(other.free_half_thickness());
        let paths = [self.ends(own), self.ends(other)];
        let mut points = Vec::new();
        let mut depth_at = |share: f64| {
            let bodies = paths.map(|[start, end]| between(start, end, share));
            pair.find_contacts(&bodies, 0.0, &mut points);
            points.iter().map(|point| -point.gap).fold(0.0, f64::max)
        };
        let too_deep = depth_at(0.0).max(depth_at(1.0)) + DEPTH_SHARE * half_thickness;
        let samples = (travel / (STRIDE_SHARE * half_thickness))
            .ceil()
            .min(MOST_SAMPLES);
        (1..samples as u32).any(|sample| depth_at(f64::from(sample) / samples) > too_deep)
    }

    fn symptom(&self, own: &Collider, other: &Collider) -> Symptom {
        let simulation = self.simulation;
        let bodies = vec![own.body as usize, other.body as usize];
        let travel = self.travel(own);
        let mut remedy = format!(
            "use a step of at most {} s",
            scientific(simulation.step_size() * own.half_thickness / travel)
        );
        if !simulation.integration.lookahead {
            remedy += ", or lookahead = true";
        }
        Symptom {
            step: self.step.statistics.step,
            account: format!(
                "{} moves by {} m in a step, and passes through {}",
                listed(simulation, &bodies[..1]),
                scientific(travel),
                listed(simulation, &bodies[1..])
            ),
            remedy,
            bodies,
        }
    }
}

/// The body at a share of its way, straight and by the shortest turn.
fn between(start: Body, end: Body, share: f64) -> Body {
    let turn = (end.pose.rotation * start.pose.rotation.inverse()).scaled_axis();
    let mut body = start;
    body.displace(
        SpatialVector {
            linear: end.centre() - start.centre(),
            angular: turn,
        } * share,
    );
    body
}
