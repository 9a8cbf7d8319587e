//! What a body's surface is like, and what two surfaces make of a contact.

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Surface {
    /// μ.
    pub friction: f64,
    /// The largest torque about the normal over the normal force, in metres.
    pub torsional_friction: f64,
    /// The same for the torque about the tangents.
    pub rolling_friction: f64,
    /// `None` if it is rigid.
    pub spring: Option<ContactSpring>,
}

/// A spring and a damper side by side, at each point of a contact. They push and never pull.
#[derive(Clone, Copy, Debug)]
pub(super) struct ContactSpring {
    /// k, in N/m.
    pub stiffness: f64,
    /// c, in N·s/m.
    pub damping: f64,
}

/// The terms that make a normal row compliant: 0 ≤ γ ⊥ u + Rγ + b ≥ 0.
pub(super) struct CompliantRow {
    pub compliance: f64,
    pub bias: f64,
}

impl Surface {
    /// Whether it is rigid, with sliding friction alone.
    pub fn is_plain(&self) -> bool {
        self.torsional_friction == 0.0 && self.rolling_friction == 0.0 && self.spring.is_none()
    }

    /// That of a contact with another surface. The slipperier one decides on sliding. Torsion,
    /// rolling and compliance come from yielding, so the one that yields more decides on them.
    pub fn against(&self, other: &Self) -> Self {
        let springs = self.spring.into_iter().chain(other.spring);
        Self {
            friction: self.friction.min(other.friction),
            torsional_friction: self.torsional_friction.max(other.torsional_friction),
            rolling_friction: self.rolling_friction.max(other.rolling_friction),
            spring: springs.min_by(|one, other| {
                let by_stiffness = one.stiffness.total_cmp(&other.stiffness);
                by_stiffness.then(other.damping.total_cmp(&one.damping))
            }),
        }
    }
}

impl ContactSpring {
    /// The force is taken at t + θh, with the mean normal velocity ū = θu⁺ + (1 − θ)u:
    ///
    /// ```text
    /// γ = −h (k(Φ + θhū) + cū)
    /// ```
    ///
    /// Across an open gap the damper must not act, so there the row only says when the gap closes.
    pub fn row(self, gap: f64, old_speed: f64, step: f64, theta: f64) -> CompliantRow {
        let resistance = theta * step * self.stiffness + self.damping;
        let closing_speed = if gap > 0.0 {
            gap / (theta * step)
        } else {
            self.stiffness * gap / resistance
        };
        CompliantRow {
            compliance: 1.0 / (theta * step * resistance),
            bias: ((1.0 - theta) * old_speed + closing_speed) / theta,
        }
    }

    /// ½kΦ² of an overlap, in joules.
    pub fn energy(self, gap: f64) -> f64 {
        0.5 * self.stiffness * gap.min(0.0).powi(2)
    }
}
