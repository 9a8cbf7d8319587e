//! Carries impulses from one step to the next.
//!
//! A contact is known by its two colliders and, where they touch at several points, by which point
//! is nearest. Impulses are kept in world axes, so a turning tangent frame does not matter.

use nalgebra::Vector3;

use super::Vector;
use super::assemble::{Assembly, frame};
use super::collision::{Contact, Detector};
use super::world::World;

struct Remembered {
    colliders: [u32; 2],
    /// From the first body's centre.
    arm: Vector3<f32>,
    impulse: Vector,
}

#[derive(Default)]
pub(super) struct Memory {
    /// Sorted as the detector's contacts are.
    contacts: Vec<Remembered>,
    joints: Vec<f64>,
}

fn arm(world: &World, detector: &Detector, contact: &Contact) -> Vector3<f32> {
    let body = &world.bodies[detector.colliders[contact.colliders[0] as usize].body as usize];
    (contact.touch.point - body.centre()).cast()
}

impl Memory {
    /// The number of joint rows, their impulses, then eight numbers for each contact.
    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        let contacts = self.contacts.iter().flat_map(
            |&Remembered {
                 colliders: [first, second],
                 arm,
                 impulse,
             }| {
                [
                    first.into(),
                    second.into(),
                    arm.x.into(),
                    arm.y.into(),
                    arm.z.into(),
                    impulse.x,
                    impulse.y,
                    impulse.z,
                ]
            },
        );
        std::iter::once(self.joints.len() as f64)
            .chain(self.joints.iter().copied())
            .chain(contacts)
    }

    pub fn from_numbers(numbers: &[f64]) -> Option<Self> {
        let (&count, rest) = numbers.split_first()?;
        let (joints, contacts) = rest.split_at_checked(count as usize)?;
        let contact = |&[first, second, a, b, c, x, y, z]: &[f64; 8]| Remembered {
            colliders: [first as u32, second as u32],
            arm: Vector::new(a, b, c).cast(),
            impulse: Vector::new(x, y, z),
        };
        Some(Self {
            contacts: contacts.as_chunks().0.iter().map(contact).collect(),
            joints: joints.to_vec(),
        })
    }

    pub fn remember(
        &mut self,
        world: &World,
        detector: &Detector,
        assembly: &Assembly,
        impulses: &[f64],
    ) {
        let rows = if world.planar { 2 } else { 3 };
        let (on_contacts, on_joints) = impulses.split_at(rows * assembly.contacts.len());
        self.contacts.clear();
        let loaded = assembly
            .contacts
            .iter()
            .zip(on_contacts.chunks(rows))
            .filter(|(_, impulse)| impulse[0] != 0.0);
        self.contacts.extend(loaded.map(|(&index, impulse)| {
            let contact = &detector.contacts[index as usize];
            let impulse = frame(contact.touch.normal, world.planar)
                .iter()
                .zip(impulse)
                .map(|(axis, &size)| axis * size)
                .sum();
            Remembered {
                colliders: contact.colliders,
                arm: arm(world, detector, contact),
                impulse,
            }
        }));
        on_joints.clone_into(&mut self.joints);
    }

    /// A guess in which each remembered impulse goes to the nearest contact of its pair.
    pub fn recall(&self, world: &World, detector: &Detector, assembly: &Assembly) -> Vec<f64> {
        let rows = if world.planar { 2 } else { 3 };
        let contact = |place: usize| &detector.contacts[assembly.contacts[place] as usize];
        let mut guess = vec![0.0; assembly.problem.rows()];
        let (mut first, count) = (0, assembly.contacts.len());
        for old in &self.contacts {
            while first < count && contact(first).colliders < old.colliders {
                first += 1;
            }
            let distance =
                |place: &usize| (arm(world, detector, contact(*place)) - old.arm).norm_squared();
            let same_pair =
                (first..count).take_while(|&place| contact(place).colliders == old.colliders);
            if let Some(place) = same_pair.min_by(|a, b| distance(a).total_cmp(&distance(b))) {
                let axes = frame(contact(place).touch.normal, world.planar);
                guess[rows * place..][..rows]
                    .iter_mut()
                    .zip(axes)
                    .for_each(|(part, axis)| *part += axis.dot(&old.impulse));
            }
        }
        guess[rows * count..]
            .iter_mut()
            .zip(&self.joints)
            .for_each(|(part, &impulse)| *part = impulse);
        guess
    }
}
