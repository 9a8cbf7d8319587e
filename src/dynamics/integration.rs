//! The parameters of the time stepper, and the term b that they give each constraint.
//!
//! A step's constraint velocities are u = Dᵀv⁺ + b. The schemes and the stabilisations differ in
//! what b holds of a contact's gap Φ and of a joint's error Ψ.

use super::Vector;
use crate::common::named_enum;
use crate::solvers::Settings;

/// Under Moreau's scheme a gap counts as closed up to this share of the envelope, which keeps a
/// resting contact from flickering.
const CLOSED_GAP_SHARE: f64 = 1e-3;

/// Under Moreau's scheme an impact is fast if one step would sink it in by more than this share of
/// the half thickness. That is half of the depth that raises a warning.
const DEEPEST_IMPACT_SHARE: f64 = 0.25;

/// Impacts count as simultaneous if their times differ by less than this share of a step.
const SIMULTANEOUS_SHARE: f64 = 1e-3;

/// Under Moreau's scheme an overlap is at rest if a step changes it by less than this share.
const RESTING_SHARE: f64 = 0.1;

/// Under Moreau's scheme a body rests in an overlap of up to this share of its half thickness.
const RESTING_DEPTH_SHARE: f64 = 1e-3;

/// Under `split`, velocities undo an overlap at up to this share of what gravity adds in a step.
/// That throws a body up by gh²/32: 0.03 mm at h = 0.01 s.
const RECOVERY_SHARE_OF_FALL: f64 = 0.25;

/// They may add this share of the speed at which the bodies pass each other. A body that follows
/// a curved wall needs it to keep its energy.
const RECOVERY_SHARE_OF_SPEED: f64 = 0.1;

/// Under `split`, a correction of the positions is solved to this residual. It is linear, so more
/// digits would be wasted.
const CORRECTION_TOLERANCE: f64 = 1e-4;

/// Under Moreau's scheme, two bodies that stuck still rest on each other if their gap, and a step's
/// change of it, are at most this many of their slips, or this share of gh².
const RESTING_SLIPS: f64 = 4.0;
const RESTING_SHARE_OF_FALL: f64 = 0.25;

/// This share of such a gap closes in each step. With θ = ½, much more would overshoot.
const RESTING_CLOSURE: f64 = 0.25;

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
        /// Velocities undo what they can without throwing a body, and a second problem moves the
        /// bodies out of the rest.
        Split = "split",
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
    /// The solver's iterations for a correction of the positions.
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

/// A contact before a step.
#[derive(Clone, Copy)]
pub(super) struct Approach {
    /// Φ, in metres.
    pub gap: f64,
    /// u_n: negative if the bodies approach.
    pub speed: f64,
    /// Of the thinner free shape.
    pub half_thickness: f64,
}

/// The seconds until a gap closes at the normal velocity u_n; ∞ if the bodies do not approach.
pub(super) fn time_of_impact(gap: f64, speed: f64) -> f64 {
    if speed < 0.0 {
        gap.max(0.0) / -speed
    } else {
        f64::INFINITY
    }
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

    /// The times at which formulas are evaluated: the start, the middle and the end.
    pub fn samples(self) -> [f64; 3] {
        [self.start, self.middle(), self.end()]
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

    /// Whether the stabilisation takes back the errors of earlier steps at all.
    pub fn corrects_errors(&self) -> bool {
        !matches!(
            self.stabilization,
            Stabilization::None | Stabilization::Zero
        )
    }

    /// Turns a step's limits into those of a correction of the positions.
    pub fn limit_correction(&self, settings: &mut Settings) {
        if self.stabilization == Stabilization::Split {
            settings.max_iterations = settings.max_iterations.max(self.position_iterations);
            settings.tolerance = settings.tolerance.max(CORRECTION_TOLERANCE);
        } else {
            settings.max_iterations = self.position_iterations;
        }
    }

    /// Whether a joint's b also holds the error that the coming step would make.
    pub fn foresees_joint_errors(&self) -> bool {
        self.stabilization == Stabilization::Split && self.scheme == IntegrationScheme::Plastic
    }

    /// The term of b that undoes a joint's error Ψ. Under `split` the positions are corrected
    /// instead: with a warm start, this term makes an unfinished solve oscillate.
    pub fn joint_bias(&self, error: f64) -> f64 {
        if self.stabilization == Stabilization::Split {
            0.0
        } else {
            self.error_bias(error)
        }
    }

    /// The term of b that undoes an error or an overlap at the stabilisation's rate.
    fn error_bias(&self, error: f64) -> f64 {
        match self.stabilization {
            // Moreau's scheme would keep such a velocity for ever.
            Stabilization::Split if self.scheme == IntegrationScheme::Moreau => 0.0,
            Stabilization::Split | Stabilization::Full | Stabilization::Clamped => {
                error / self.step
            }
            Stabilization::Scaled => self.stabilization_factor * error / self.step,
            Stabilization::None | Stabilization::Zero | Stabilization::Post => 0.0,
        }
    }

    /// The term of b that undoes an overlap, at up to the recovery speed. 0 if Φ ≥ 0.
    #[inline]
    fn overlap_bias(&self, gap: f64, passing_speed: impl FnOnce() -> f64) -> f64 {
        if gap >= 0.0 {
            return 0.0;
        }
        let recovery_speed = match self.stabilization {
            Stabilization::Clamped => self.recovery_speed,
            Stabilization::Split => self.gentle_speed(passing_speed()),
            _ => f64::INFINITY,
        };
        self.error_bias(gap).max(-recovery_speed)
    }

    /// The speed at which an overlap can be undone without throwing a body.
    fn gentle_speed(&self, passing_speed: f64) -> f64 {
        RECOVERY_SHARE_OF_FALL * self.gravity.norm() * self.step
            + RECOVERY_SHARE_OF_SPEED * passing_speed
    }

    /// Whether `split` stabilisation must move the bodies out of an overlap.
    pub fn is_excessive(&self, contact: Approach, passing_speed: f64) -> bool {
        let depth = -contact.gap;
        match self.scheme {
            IntegrationScheme::Plastic => depth > self.step * self.gentle_speed(passing_speed),
            // A bouncing body leaves by itself, and lifting it would give it energy.
            IntegrationScheme::Moreau => {
                let is_resting = self.step * contact.speed.abs() < RESTING_SHARE * depth;
                let share = if is_resting {
                    RESTING_DEPTH_SHARE
                } else {
                    DEEPEST_IMPACT_SHARE
                };
                depth > share * contact.half_thickness
            }
        }
    }

    /// A contact's b in the plastic scheme. Its term Φ/h lets a gap close within the step.
    #[inline]
    pub fn plastic_contact_bias(&self, gap: f64, passing_speed: impl FnOnce() -> f64) -> f64 {
        let clearance = if self.stabilization == Stabilization::Zero {
            0.0
        } else {
            gap.max(0.0)
        };
        clearance / self.step + self.overlap_bias(gap, passing_speed)
    }

    /// A contact's b in Moreau's scheme: e·u_n, or the stabilisation's term if that asks for more.
    /// `None` if the contact takes no part, since it is open at mid-step and its impact is not
    /// fast.
    ///
    /// `first_impact` is the time of the earliest that either body has. A later one may never
    /// happen, so it only keeps its gap from closing beyond zero.
    pub fn moreau_contact_bias(&self, contact: Approach, first_impact: f64) -> Option<f64> {
        let midstep_gap = contact.gap + 0.5 * self.step * contact.speed;
        let is_closed = midstep_gap <= CLOSED_GAP_SHARE * self.envelope;
        if !is_closed && !self.sinks_deep(contact, 1.0) {
            return None;
        }
        if contact.gap > self.envelope
            && time_of_impact(contact.gap, contact.speed)
                > first_impact + SIMULTANEOUS_SHARE * self.step
        {
            return Some(contact.gap / self.step);
        }
        let rebound = self.restitution * contact.speed;
        Some(rebound.min(self.overlap_bias(contact.gap, || 0.0)))
    }

    /// The same for two bodies that stuck in the last step, and slipped by this distance. On a
    /// moving support their paths part a little in each step, which is no impact and no lift-off.
    /// `None` if it is more.
    pub fn moreau_sticking_bias(&self, contact: Approach, slip: f64) -> Option<f64> {
        let fall = self.gravity.norm() * self.step * self.step;
        let distance = contact.gap.max(self.step * contact.speed.abs());
        if distance > (RESTING_SLIPS * slip).max(RESTING_SHARE_OF_FALL * fall) {
            return None;
        }
        let closing = RESTING_CLOSURE * contact.gap.max(0.0) / self.step;
        Some(closing + self.overlap_bias(contact.gap, || 0.0))
    }

    /// The θ that Moreau's scheme needs for a contact. An impact's step still moves the bodies by
    /// h·u_n(1 − θ − θe). If that sinks them deep, θ is raised until they end the step touching.
    pub fn theta_for(&self, contact: Approach, is_compliant: bool) -> f64 {
        if is_compliant {
            // A spring that is still open at mid-step would not act at all.
            let is_missed = contact.gap > 0.0 && self.sinks_deep(contact, 1.0);
            return if is_missed { 1.0 } else { self.theta };
        }
        if !self.sinks_deep(contact, 1.0 - self.theta * (1.0 + self.restitution)) {
            return self.theta;
        }
        let free_share = contact.gap.max(0.0) / (-self.step * contact.speed);
        ((1.0 - free_share) / (1.0 + self.restitution)).clamp(self.theta, 1.0)
    }

    /// Whether a contact sinks too far if it keeps its speed for this share of a step.
    pub fn sinks_deep(&self, contact: Approach, share: f64) -> bool {
        let travel = -contact.speed.min(0.0) * self.step * share;
        travel - contact.gap.max(0.0) > DEEPEST_IMPACT_SHARE * contact.half_thickness
    }
}
