//! The parameters of the time stepper, and the term b that they give each constraint.
//!
//! A step's constraint velocities are u = Dᵀv⁺ + b. The schemes and the stabilisations differ in
//! what b holds of a contact's gap Φ and of a joint's error Ψ.

use super::Vector;
use crate::common::named_enum;

/// Under Moreau's scheme a gap counts as closed up to this share of the envelope, which keeps a
/// resting contact from flickering.
const CLOSED_GAP_SHARE: f64 = 1e-3;

named_enum! {
    /// How impacts are treated, and how positions follow from velocities.
    pub(super) enum IntegrationScheme {
        /// Semi-implicit Euler with plastic impacts (Anitescu & Hart 2004; Tasora & Anitescu 2011).
        Plastic = "plastic",
        /// Moreau's θ-method with Newton's restitution (Renouf & Acary 2006, §2).
        Moreau = "moreau",
    }
}

named_enum! {
    /// What becomes of an overlap Φ < 0 or a joint's error Ψ (Tasora & Anitescu 2011, §5.2).
    pub(super) enum Stabilization {
        /// Φ/h: it is undone in one step.
        Full = "full",
        /// It stays.
        None = "none",
        /// It stays, and a gap is ignored too: every contact in the envelope counts as closed.
        /// This is Hart & Anitescu's unstabilised scheme.
        Zero = "zero",
        /// KΦ/h.
        Scaled = "scaled",
        /// max(Φ/h, −A); Ψ/h for joints.
        Clamped = "clamped",
        /// A second, frictionless problem moves the bodies and leaves their velocities.
        Post = "post",
    }
}

/// How a scene is stepped.
#[derive(Clone, Copy, Debug)]
pub(super) struct IntegrationParameters {
    /// h, in seconds.
    pub step: f64,
    /// In m/s².
    pub gravity: Vector,
    /// Shapes nearer than this many metres are in contact.
    pub envelope: f64,
    /// Whether shapes that will come within the envelope during the step count too.
    pub lookahead: bool,
    pub scheme: IntegrationScheme,
    /// Positions advance with θv⁺ + (1 − θ)v. The plastic scheme has θ = 1.
    pub theta: f64,
    /// Newton's coefficient e, for Moreau's scheme.
    pub restitution: f64,
    pub stabilization: Stabilization,
    /// K, for [`Stabilization::Scaled`].
    pub stabilization_factor: f64,
    /// A in m/s, for [`Stabilization::Clamped`].
    pub recovery_speed: f64,
    /// The solver's iterations for [`Stabilization::Post`].
    pub position_iterations: u64,
    /// Whether a step starts from the impulses of the one before.
    pub warm_start: bool,
}

/// The time from t to t + h, through which positions advance with θv⁺ + (1 − θ)v.
#[derive(Clone, Copy)]
pub(super) struct StepInterval {
    /// t, in seconds.
    pub start: f64,
    /// h, in seconds.
    pub length: f64,
    pub theta: f64,
}

impl StepInterval {
    pub fn middle(self) -> f64 {
        self.start + 0.5 * self.length
    }

    pub fn end(self) -> f64 {
        self.start + self.length
    }

    /// t + θh, at which forces are taken.
    pub fn load_time(self) -> f64 {
        self.start + self.theta * self.length
    }

    /// The same interval with θ = 1, in which a joint's rows do not depend on the old velocities.
    pub fn implicit(self) -> Self {
        Self { theta: 1.0, ..self }
    }
}

impl IntegrationParameters {
    /// The interval of the step that follows this many.
    pub fn interval_after(&self, steps: u64) -> StepInterval {
        StepInterval {
            start: steps as f64 * self.step,
            length: self.step,
            theta: self.theta,
        }
    }

    /// The term of b that undoes a joint's error Ψ.
    pub fn joint_bias(&self, error: f64) -> f64 {
        match self.stabilization {
            Stabilization::Full | Stabilization::Clamped => error / self.step,
            Stabilization::Scaled => self.stabilization_factor * error / self.step,
            Stabilization::None | Stabilization::Zero | Stabilization::Post => 0.0,
        }
    }

    /// The term of b that undoes an overlap: as for a joint, unless it is clamped. 0 if Φ ≥ 0.
    fn overlap_bias(&self, gap: f64) -> f64 {
        let unclamped = self.joint_bias(gap.min(0.0));
        if self.stabilization == Stabilization::Clamped {
            unclamped.max(-self.recovery_speed)
        } else {
            unclamped
        }
    }

    /// A contact's b in the plastic scheme. Its term Φ/h lets a gap close within the step.
    pub fn plastic_contact_bias(&self, gap: f64) -> f64 {
        let clearance = if self.stabilization == Stabilization::Zero {
            0.0
        } else {
            gap.max(0.0)
        };
        clearance / self.step + self.overlap_bias(gap)
    }

    /// A contact's b in Moreau's scheme: e·u_n, with the normal velocity before the step, or the
    /// stabilisation's term if that asks for more. `None` if the contact is open at mid-step, and
    /// so takes no part.
    pub fn moreau_contact_bias(&self, gap: f64, normal_velocity: f64) -> Option<f64> {
        let midstep_gap = gap + 0.5 * self.step * normal_velocity;
        let is_closed = midstep_gap <= CLOSED_GAP_SHARE * self.envelope;
        if !is_closed {
            return None;
        }
        let rebound = self.restitution * normal_velocity;
        Some(rebound.min(self.overlap_bias(gap)))
    }
}
