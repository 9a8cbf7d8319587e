//! The parameters of the time stepper.

use super::Vector;
use crate::common::named_enum;

named_enum! {
    pub(crate) enum Scheme {
        /// Semi-implicit Euler with plastic impacts (Anitescu & Hart 2004; Tasora & Anitescu 2011).
        Plastic = "plastic",
        /// Moreau's θ-method with Newton's restitution (Renouf & Acary 2006, §2).
        Moreau = "moreau",
    }
}

named_enum! {
    /// What becomes of an overlap Φ < 0 or a joint's error Ψ (Tasora & Anitescu 2011, §5.2).
    pub(crate) enum Stabilization {
        /// Φ/h: it is undone in one step.
        Full = "full",
        /// It stays.
        None = "none",
        /// It stays, and a gap is ignored too: every contact in the envelope counts as closed. This is
        /// Hart & Anitescu's unstabilised scheme.
        Zero = "zero",
        /// KΦ/h.
        Scaled = "scaled",
        /// max(Φ/h, −A); Ψ/h for joints.
        Clamped = "clamped",
        /// A second, frictionless problem moves the bodies and leaves their velocities.
        Post = "post",
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Rules {
    /// h, in seconds.
    pub step: f64,
    pub gravity: Vector,
    /// Shapes nearer than this are in contact.
    pub envelope: f64,
    /// Whether shapes that will come within the envelope during the step count too.
    pub lookahead: bool,
    pub scheme: Scheme,
    /// Positions advance with θv⁺ + (1 − θ)v. The plastic scheme has θ = 1.
    pub theta: f64,
    pub restitution: f64,
    pub stabilization: Stabilization,
    /// K.
    pub stabilization_factor: f64,
    /// A.
    pub recovery_speed: f64,
    pub position_iterations: u64,
    pub warm_start: bool,
}

impl Rules {
    /// The term of b for a joint's error.
    pub(super) fn joint_bias(&self, error: f64) -> f64 {
        match self.stabilization {
            Stabilization::Full | Stabilization::Clamped => error / self.step,
            Stabilization::Scaled => self.stabilization_factor * error / self.step,
            Stabilization::None | Stabilization::Zero | Stabilization::Post => 0.0,
        }
    }

    /// The term of b for a contact with this gap, whose normal velocity before the step `approach`
    /// gives. `None` if the contact takes no part in the step.
    pub(super) fn contact_bias(&self, gap: f64, approach: impl FnOnce() -> f64) -> Option<f64> {
        let recovery = match self.stabilization {
            Stabilization::Clamped => (gap.min(0.0) / self.step).max(-self.recovery_speed),
            _ => self.joint_bias(gap.min(0.0)),
        };
        if self.scheme == Scheme::Plastic {
            let clearance = if self.stabilization == Stabilization::Zero {
                0.0
            } else {
                gap.max(0.0)
            };
            return Some(clearance / self.step + recovery);
        }
        // A contact counts if it is closed at mid-step. The allowance keeps a resting one from flickering.
        let velocity = approach();
        (gap + 0.5 * self.step * velocity <= 1e-3 * self.envelope)
            .then(|| (self.restitution * velocity).min(recovery))
    }
}
