//! Keeps two bodies that stick to each other in their place.
//!
//! A sticking contact has no relative velocity at the start of a step. But each body then moves on
//! a path of its own: a box on a turntable goes straight, while the table under it turns. What the
//! two slip by in this way is remembered, and the next step's b takes it back. It is one rigid
//! motion for each pair of bodies, so that their contacts never ask for different things.

use super::body::{Body, BodyKind};
use super::collision::{CollisionDetector, ContactPair, rounding_at};
use super::geometry::{SpatialVector, inverse_transform_point};
use super::integration::StepInterval;
use super::velocity_problem::VelocityProblem;
use super::world::World;
use super::{Rotation, Vector, transform_point};

/// Two bodies turn together if their spins differ by at most this share of the slower one's. A
/// round shape then does not roll on the other.
const TOGETHER_SHARE: f64 = 0.5;

/// So do two that both move, if they turn against each other by at most this many radians in a
/// step. Rolling that slowly is mistaken for a slip of 2e-7 of its way.
const TOGETHER_ANGLE: f64 = 1e-3;

/// Beyond this many radians in a step, a velocity no longer moves a body where it points, and
/// cannot take a slip back.
const LARGEST_TURN: f64 = 1.0;

/// The slips of the latest step, sorted by their bodies.
#[derive(Default)]
pub(super) struct SlipMemory {
    slips: Vec<PairSlip>,
}

/// How the body with the higher index has slipped on the other.
struct PairSlip {
    bodies: [usize; 2],
    point: Vector,
    /// The displacement at that point, and a rotation vector.
    motion: SpatialVector,
}

/// One step's motion of all the bodies.
pub(super) struct StepMotion<'a> {
    pub interval: StepInterval,
    /// The world at the start of the step, and its contacts.
    pub world: &'a World,
    pub detector: &'a CollisionDetector,
    /// The bodies with the velocities v⁺ that the solver gave them.
    pub pushed: &'a [Body],
    /// The bodies at the end of the step.
    pub moved: &'a [Body],
}

/// A contact that carries a load.
struct LoadedContact {
    /// The lower index first.
    bodies: [usize; 2],
    /// Its index among the detector's.
    index: u32,
    /// ‖u_T‖, in m/s.
    sliding_speed: f64,
}

/// Where a body's point went in a step, and where its velocities alone would have taken it. Under
/// Moreau's scheme, a share 1 − θ of each step's displacement belongs to the step before.
struct PointTravel {
    actual: SpatialVector,
    planned: SpatialVector,
}

impl SlipMemory {
    /// Two bodies, a point and a motion.
    const NUMBERS: usize = 11;

    /// How far a contact's second body has slipped on its first, at the contact's point.
    #[inline]
    pub fn at(&self, pair: &ContactPair<'_>) -> Option<Vector> {
        if self.slips.is_empty() {
            return None;
        }
        let bodies = ordered(pair.bodies());
        let place = self.slips.binary_search_by_key(&bodies, |slip| slip.bodies);
        let PairSlip { point, motion, .. } = &self.slips[place.ok()?];
        let slip = motion.linear + motion.angular.cross(&(pair.point.on_first - point));
        Some(if bodies == pair.bodies() { slip } else { -slip })
    }

    /// Replaces the slips by those of a step that has just been taken.
    pub fn update(&mut self, step: &StepMotion<'_>, posed: &VelocityProblem, impulses: &[f64]) {
        self.slips.clear();
        if !step.can_slip() {
            return;
        }
        let mut loaded = step.loaded_contacts(posed, impulses);
        loaded.sort_by(|one, other| {
            let by_bodies = one.bodies.cmp(&other.bodies);
            by_bodies.then(one.sliding_speed.total_cmp(&other.sliding_speed))
        });
        loaded.dedup_by_key(|contact| contact.bodies);
        for contact in loaded {
            let slip = step.slip_of(&contact);
            let distance = slip.motion.linear.norm();
            // A contact that slides by more than it slips does not stick.
            let sticks = contact.sliding_speed * step.interval.length <= distance;
            let turns_fast =
                |&body: &usize| step.pushed[body].spin.norm() * step.interval.length > LARGEST_TURN;
            if sticks
                && distance > rounding_at(slip.point.norm())
                && !contact.bodies.iter().any(turns_fast)
            {
                self.slips.push(slip);
            }
        }
    }

    /// Appends the number of slips, and then each.
    pub fn push_numbers(&self, numbers: &mut Vec<f64>) {
        numbers.push(self.slips.len() as f64);
        for slip in &self.slips {
            numbers.extend(slip.bodies.map(|body| body as f64));
            numbers.extend(&slip.point);
            numbers.extend(slip.motion.to_array());
        }
    }

    /// The inverse of [`Self::push_numbers`], which takes its numbers off the front. `None` if
    /// there are too few.
    pub fn take_numbers(numbers: &mut &[f64]) -> Option<Self> {
        let count = *numbers.split_off_first()? as usize;
        let (entries, _) = numbers
            .split_off(..count.checked_mul(Self::NUMBERS)?)?
            .as_chunks();
        let slip = |&[first, second, x, y, z, ref motion @ ..]: &[f64; Self::NUMBERS]| PairSlip {
            bodies: [first as usize, second as usize],
            point: Vector::new(x, y, z),
            motion: SpatialVector::from_array(*motion),
        };
        Some(Self {
            slips: entries.iter().map(slip).collect(),
        })
    }
}

fn ordered([first, second]: [usize; 2]) -> [usize; 2] {
    [first.min(second), first.max(second)]
}

impl StepMotion<'_> {
    /// Balls that only roll, on supports that do not turn, keep their place by themselves.
    fn can_slip(&self) -> bool {
        let is_moving_support = |body: &Body| {
            let is_driven = matches!(self.world.prototype(body).kind, BodyKind::Driven(_));
            is_driven && (self.interval.theta < 1.0 || body.spin != Vector::zeros())
        };
        !self.detector.has_only_balls
            || !self.world.joints.is_empty()
            || self.world.bodies.iter().any(is_moving_support)
    }

    fn loaded_contacts(&self, posed: &VelocityProblem, impulses: &[f64]) -> Vec<LoadedContact> {
        let velocities = posed.problem.velocities_at(impulses);
        let rows = self.world.space.contact_kind().rows();
        let mut loaded = Vec::new();
        for (block, &index) in posed.contacts.iter().enumerate() {
            let first_row = posed.problem.block_rows(block).start;
            let pair = self.pair(index);
            if impulses[first_row] > 0.0 && pair.friction() > 0.0 {
                let tangential = &velocities[first_row + 1..first_row + rows];
                let squares = tangential.iter().map(|speed| speed * speed);
                loaded.push(LoadedContact {
                    bodies: ordered(pair.bodies()),
                    index,
                    sliding_speed: squares.sum::<f64>().sqrt(),
                });
            }
        }
        loaded
    }

    fn pair(&self, contact: u32) -> ContactPair<'_> {
        let contact = &self.detector.contacts[contact as usize];
        self.detector.pair(self.world, contact)
    }

    fn slip_of(&self, contact: &LoadedContact) -> PairSlip {
        let pair = self.pair(contact.index);
        let point = pair.point.on_first;
        let [first, second] = pair.bodies();
        let spins = [self.pushed[first].spin, self.pushed[second].spin];
        let slower = if spins[0].norm() <= spins[1].norm() {
            first
        } else {
            second
        };
        let relative_spin = (spins[1] - spins[0]).norm();
        let is_fixed = matches!(
            self.world.prototype(&self.pushed[slower]).kind,
            BodyKind::Fixed
        );
        let turn_together = relative_spin <= TOGETHER_SHARE * self.pushed[slower].spin.norm()
            || (!is_fixed && relative_spin * self.interval.length <= TOGETHER_ANGLE);
        let centres = [pair.first, pair.second].map(|collider| {
            let pose = collider.pose(self.world);
            let local = inverse_transform_point(&pose, point);
            Some(transform_point(
                &pose,
                collider.shape(self.world).rolling_centre(local)?,
            ))
        });

        let mut motion = if turn_together || centres == [None, None] {
            self.slip_of_fixed_point([first, second], point, self.turn_of(slower))
        } else {
            self.slip_of_rolling_point([first, second], centres)
        };
        if contact.bodies != [first, second] {
            motion = -motion;
        }
        PairSlip {
            bodies: contact.bodies,
            point: self.carried(slower, point),
            motion,
        }
    }

    /// The contact stays at one point of each body. The planned motion turns with the slower one.
    fn slip_of_fixed_point(
        &self,
        bodies: [usize; 2],
        point: Vector,
        turn: Rotation,
    ) -> SpatialVector {
        let [first, second] = bodies.map(|body| self.travel(body, point));
        let relative_turn = self.turn_of(bodies[1]) * self.turn_of(bodies[0]).inverse();
        let actual = second.actual - first.actual;
        let planned = second.planned - first.planned;
        SpatialVector {
            linear: actual.linear - turn * planned.linear,
            angular: actual.angular + relative_turn.scaled_axis() - turn * planned.angular,
        }
    }

    /// The contact moves over both surfaces, so only the paths of the centres of rolling count.
    fn slip_of_rolling_point(
        &self,
        bodies: [usize; 2],
        centres: [Option<Vector>; 2],
    ) -> SpatialVector {
        let [first, second] = [0, 1].map(|side| {
            let own_centre = self.world.bodies[bodies[side]].centre();
            let travel = self.travel(bodies[side], centres[side].unwrap_or(own_centre));
            travel.actual.linear - travel.planned.linear
        });
        SpatialVector {
            linear: second - first,
            angular: Vector::zeros(),
        }
    }

    /// The angular part of `actual` lacks the body's turn, since turns do not add up as vectors.
    fn travel(&self, body: usize, point: Vector) -> PointTravel {
        let step = self.interval.length;
        let lag = (1.0 - self.interval.theta) * step;
        let start = &self.world.bodies[body];
        let end_point = self.carried(body, point);
        let mut actual = self.moved[body]
            .twist()
            .at(end_point - self.moved[body].centre())
            * lag;
        actual.linear += end_point - point;
        let arm = point - start.centre();
        let mut planned = self.pushed[body].twist().at(arm) * step;
        planned += start.twist().at(arm) * lag;
        PointTravel { actual, planned }
    }

    /// Where the step has taken a body's point.
    fn carried(&self, body: usize, point: Vector) -> Vector {
        let arm = point - self.world.bodies[body].centre();
        self.moved[body].centre() + self.turn_of(body) * arm
    }

    fn turn_of(&self, body: usize) -> Rotation {
        self.moved[body].pose.rotation * self.world.bodies[body].pose.rotation.inverse()
    }
}
