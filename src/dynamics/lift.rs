//! Keeps the correction of positions from feeding Moreau's scheme with energy.
//!
//! A body on a curved path drifts into its support, or out of its joint, and is lifted back a
//! little in every step. The scheme has no losses that would hide that. So each mechanism, and each
//! body without a joint, is slowed by the potential energy that it has gained.

use super::Vector;
use super::body::Body;
use super::world::World;

/// A lift comes from drift if it takes at most this share of the kinetic energy. A larger one
/// undoes an impact, which has lost that energy already.
const DRIFT_SHARE_OF_ENERGY: f64 = 0.05;

/// So does one of at most this share of the bodies' size, however slowly they move.
const DRIFT_SHARE_OF_SIZE: f64 = 0.005;

/// Of a mechanism or a single body, all in joules.
#[derive(Clone, Copy, Default)]
struct LiftAccount {
    lift: f64,
    /// That of a lift by [`DRIFT_SHARE_OF_SIZE`].
    small_lift: f64,
    kinetic_energy: f64,
}

impl LiftAccount {
    /// The share of the kinetic energy that is paid; negative for bodies that were lowered.
    fn payment(self) -> Option<f64> {
        let share = self.lift / self.kinetic_energy;
        let is_small = self.lift > 0.0 && self.lift <= self.small_lift;
        (is_small || share.abs() <= DRIFT_SHARE_OF_ENERGY).then(|| share.min(1.0))
    }
}

/// The world's bodies were `uncorrected` before their positions were corrected.
pub(super) fn pay_for_lift(world: &mut World, uncorrected: &[Body], gravity: Vector) {
    let mechanisms = world.mechanisms();
    let payer = |index: usize| mechanisms[index].unwrap_or(index);
    let mut accounts = vec![LiftAccount::default(); world.bodies.len()];
    for (index, body) in world.bodies.iter().enumerate() {
        if let Some(inertial) = world.inertial(body) {
            let account = &mut accounts[payer(index)];
            let weight = gravity * inertial.mass;
            account.lift -= weight.dot(&(body.centre() - uncorrected[index].centre()));
            account.small_lift += weight.norm() * DRIFT_SHARE_OF_SIZE * inertial.gyration_radius();
            account.kinetic_energy += inertial.kinetic_energy(body);
        }
    }
    for (index, body) in world.bodies.iter_mut().enumerate() {
        if let Some(share) = accounts[payer(index)].payment() {
            body.set_twist(body.twist() * (1.0 - share).sqrt());
        }
    }
}
