//! Carries impulses from one step to the next.
//!
//! A contact is known by its two colliders and, where they touch at several points, by which point
//! is nearest. Impulses are kept in world axes, so a turning tangent frame does not matter.

use std::ops::Range;

use nalgebra::Vector3;
use smallvec::SmallVec;

use super::Vector;
use super::collision::{CollisionDetector, DetectedContact};
use super::problem_builder::turning_axes;
use super::velocity_problem::VelocityProblem;
use super::world::World;

/// The impulses of the latest step.
#[derive(Default)]
pub(super) struct ImpulseCache {
    /// Those that carried a load, sorted as the detector's contacts are.
    contacts: Vec<CachedImpulse>,
    /// One for each of the joints' rows.
    joints: Vec<f64>,
}

struct CachedImpulse {
    colliders: [u32; 2],
    /// From the first body's centre to the contact point.
    arm: Vector3<f32>,
    impulse: Vector,
    /// Of torsional and rolling friction.
    angular_impulse: Vector,
}

impl CachedImpulse {
    /// Two colliders, the arm and the two impulses.
    const NUMBERS: usize = 11;

    fn to_numbers(&self) -> [f64; Self::NUMBERS] {
        let [first, second] = self.colliders;
        let [a, b, c] = self.arm.cast::<f64>().into();
        let [x, y, z] = self.impulse.into();
        let [p, q, r] = self.angular_impulse.into();
        [first.into(), second.into(), a, b, c, x, y, z, p, q, r]
    }

    fn from_numbers(&[first, second, a, b, c, x, y, z, p, q, r]: &[f64; Self::NUMBERS]) -> Self {
        Self {
            colliders: [first as u32, second as u32],
            arm: Vector::new(a, b, c).cast(),
            impulse: Vector::new(x, y, z),
            angular_impulse: Vector::new(p, q, r),
        }
    }
}

/// The contacts of a step's problem, by their place in it.
pub(super) struct StepContacts<'a> {
    pub world: &'a World,
    pub detector: &'a CollisionDetector,
    pub posed: &'a VelocityProblem,
}

impl StepContacts<'_> {
    fn count(&self) -> usize {
        self.posed.contacts.len()
    }

    fn contact(&self, place: usize) -> &DetectedContact {
        &self.detector.contacts[self.posed.contacts[place] as usize]
    }

    /// A contact's rows in the problem.
    fn rows(&self, place: usize) -> Range<usize> {
        self.posed.problem.block_rows(place)
    }

    /// The normal row and those of sliding. Any others of a contact are of turning.
    fn linear_rows(&self) -> usize {
        self.world.space.contact_kind().rows()
    }

    /// Each of the joints' blocks is one row.
    fn first_joint_row(&self) -> usize {
        let problem = &self.posed.problem;
        problem.rows() - (problem.blocks().len() - self.count())
    }

    fn turning_axes(&self, place: usize) -> SmallVec<[Vector; 3]> {
        let pair = self.detector.pair(self.world, self.contact(place));
        turning_axes(
            &pair.surface(self.world),
            &self.axes(place),
            self.world.space,
        )
    }

    fn axes(&self, place: usize) -> [Vector; 3] {
        let normal = self.contact(place).point.normal;
        self.world.contact_axes(normal)
    }

    /// From the first body's centre to the contact point.
    fn arm(&self, place: usize) -> Vector3<f32> {
        self.detector.arm(self.world, self.contact(place)).cast()
    }

    /// The contact of the cached one's colliders that is nearest to it. If they have any, the first
    /// is at `first_place`.
    fn nearest(&self, cached: &CachedImpulse, first_place: usize) -> Option<usize> {
        let distance = |place: usize| (self.arm(place) - cached.arm).norm_squared();
        (first_place..self.count())
            .take_while(|&place| self.contact(place).colliders == cached.colliders)
            .min_by(|&one, &other| distance(one).total_cmp(&distance(other)))
    }
}

impl ImpulseCache {
    /// Keeps the answer to a step's problem. The bodies must not have moved yet.
    pub fn store(&mut self, step: &StepContacts<'_>, impulses: &[f64]) {
        impulses[step.first_joint_row()..].clone_into(&mut self.joints);
        self.contacts.clear();
        for place in 0..step.count() {
            let components = &impulses[step.rows(place)];
            if components[0] == 0.0 {
                continue;
            }
            let mut impulse = Vector::zeros();
            let (along, about) = components.split_at(step.linear_rows());
            for (axis, &component) in step.axes(place).iter().zip(along) {
                impulse += axis * component;
            }
            let mut angular_impulse = Vector::zeros();
            if !about.is_empty() {
                for (axis, &component) in step.turning_axes(place).iter().zip(about) {
                    angular_impulse += axis * component;
                }
            }
            self.contacts.push(CachedImpulse {
                colliders: step.contact(place).colliders,
                arm: step.arm(place),
                impulse,
                angular_impulse,
            });
        }
    }

    /// A guess in which each cached impulse goes to the nearest contact of its two colliders.
    pub fn guess(&self, step: &StepContacts<'_>) -> Vec<f64> {
        let mut guess = vec![0.0; step.posed.problem.rows()];
        // Both lists are sorted by colliders, so one pass merges them.
        let mut next = 0;
        for cached in &self.contacts {
            while next < step.count() && step.contact(next).colliders < cached.colliders {
                next += 1;
            }
            if let Some(place) = step.nearest(cached, next) {
                let (along, about) = guess[step.rows(place)].split_at_mut(step.linear_rows());
                for (component, axis) in along.iter_mut().zip(step.axes(place)) {
                    *component += axis.dot(&cached.impulse);
                }
                if !about.is_empty() {
                    for (component, axis) in about.iter_mut().zip(step.turning_axes(place)) {
                        *component += axis.dot(&cached.angular_impulse);
                    }
                }
            }
        }
        let joint_guess = &mut guess[step.first_joint_row()..];
        for (guessed, &impulse) in joint_guess.iter_mut().zip(&self.joints) {
            *guessed = impulse;
        }
        guess
    }

    /// Appends the number of joint rows, their impulses, and then the contacts.
    pub fn push_numbers(&self, numbers: &mut Vec<f64>) {
        numbers.push(self.joints.len() as f64);
        numbers.extend(&self.joints);
        for contact in &self.contacts {
            numbers.extend(contact.to_numbers());
        }
    }

    /// The inverse of [`Self::push_numbers`]. `None` if there are too few.
    pub fn from_numbers(numbers: &[f64]) -> Option<Self> {
        let (&joint_rows, rest) = numbers.split_first()?;
        let (joints, contacts) = rest.split_at_checked(joint_rows as usize)?;
        let (contacts, _) = contacts.as_chunks();
        Some(Self {
            contacts: contacts.iter().map(CachedImpulse::from_numbers).collect(),
            joints: joints.to_vec(),
        })
    }
}
