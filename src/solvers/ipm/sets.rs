//! A contact with friction sets on the central path.
//!
//! Each set k has a cone of its own, which holds X_k = (x_n, x_k) and Z_k = (t_k, z_k). So X = Ex,
//! where E repeats the normal row, and the contact's z is EᵀZ: the t_k share z_n. The path is
//!
//!   z = S(ÑSx + r̃) + Σ‖z_k‖e,   X_k∘Z_k = τe.
//!
//! The first equation gives Δz, as in `linearised`. Then ΔZ = FΔz + Vw, where F shares z_n equally
//! and the columns of V move slack from one set to the next. With P_z V = QR, the second reads
//!
//!   Qᵀ(P_x EΔx + P_z FΔz) + Rw = Qᵀ(target − P_z Z).
//!
//! Its first rows give w. R is zero in the others, which are the contact's rows of the system.

use std::ops::Range;

use nalgebra::{DMatrix, DVector, Dyn};

use super::cone::{ConeScaling, step_to_boundary};
use super::linearised::Convexification;
use super::region::first_slack;
use crate::problems::FrictionSets;
use crate::solvers::linear::DenseCoefficients;

/// The cones of one contact.
pub(super) struct SetCones {
    pub block: usize,
    /// The contact's diagonal of S.
    pub scaling: DVector<f64>,
    /// Each set's rows of the contact.
    sets: Vec<Range<usize>>,
    /// Each set's entries of X and Z.
    cones: Vec<Range<usize>>,
    /// E.
    repeating: DMatrix<f64>,
    /// F.
    sharing: DMatrix<f64>,
    /// V.
    exchanges: DMatrix<f64>,
}

/// A contact's x and Z, or their changes.
pub(super) struct SetPair {
    pub x: DVector<f64>,
    pub slacks: DVector<f64>,
}

impl SetCones {
    pub fn new(block: usize, friction: &FrictionSets) -> Self {
        let sets: Vec<Range<usize>> = friction.spans().collect();
        let rows = friction.coefficients().len();
        let size = rows - 1 + sets.len();
        let mut cones = Vec::with_capacity(sets.len());
        let mut repeating = DMatrix::zeros(size, rows);
        for (index, set) in sets.iter().enumerate() {
            // Each earlier set has added a normal row.
            let cone = set.start - 1 + index..set.end + index;
            for (entry, row) in cone.clone().zip(std::iter::once(0).chain(set.clone())) {
                repeating[(entry, row)] = 1.0;
            }
            cones.push(cone);
        }
        let mut sharing = repeating.clone();
        sharing.column_mut(0).unscale_mut(sets.len() as f64);
        let mut exchanges = DMatrix::zeros(size, sets.len() - 1);
        for (column, pair) in cones.windows(2).enumerate() {
            exchanges[(pair[0].start, column)] = -1.0;
            exchanges[(pair[1].start, column)] = 1.0;
        }
        Self {
            block,
            scaling: DVector::from_column_slice(friction.coefficients()),
            sets,
            cones,
            repeating,
            sharing,
            exchanges,
        }
    }

    /// On the cones' axes, given the contact's r̃_n.
    pub fn start(&self, free_velocity: f64, first_impulse: f64) -> SetPair {
        let slack = first_slack(free_velocity);
        let mut x = DVector::zeros(self.scaling.len());
        x[0] = first_impulse / slack;
        let slacks = self.sharing.column(0) * slack;
        SetPair { x, slacks }
    }

    /// X·Z on the path, in units of τ.
    pub fn degree(&self) -> usize {
        self.cones.len()
    }

    /// X·Z.
    pub fn gap(&self, point: &SetPair) -> f64 {
        (&self.repeating * &point.x).dot(&point.slacks)
    }

    /// How far a point can move along a direction before an X_k or a Z_k leaves its cone.
    pub fn longest_step(&self, point: &SetPair, direction: &SetPair) -> f64 {
        let impulses = &self.repeating * &point.x;
        let impulse_changes = &self.repeating * &direction.x;
        let mut longest = f64::INFINITY;
        for (from, along) in [
            (&impulses, &impulse_changes),
            (&point.slacks, &direction.slacks),
        ] {
            for cone in &self.cones {
                let step = step_to_boundary(
                    &from.as_slice()[cone.clone()],
                    &along.as_slice()[cone.clone()],
                );
                longest = longest.min(step);
            }
        }
        longest
    }
}

/// One cone's entries of X or Z.
fn part_of(vector: &DVector<f64>, cone: &Range<usize>) -> DVector<f64> {
    vector.rows_range(cone.clone()).into_owned()
}

/// The path's first equation at a point.
struct LinearisedSlack {
    /// d.
    defect: DVector<f64>,
    /// FL, which takes (SÑS + δI)Δx + d to FΔz.
    response: DMatrix<f64>,
}

impl LinearisedSlack {
    /// `slip_trust` is `None` under the relaxed law.
    fn new(
        contact: &SetCones,
        point: &SetPair,
        velocity: &DVector<f64>,
        slip_trust: Option<f64>,
    ) -> Self {
        let z = contact.repeating.tr_mul(&point.slacks);
        let mut defect = contact.scaling.component_mul(velocity) - &z;
        let mut slip_inverse = DMatrix::identity(z.len(), z.len());
        for set in &contact.sets {
            let slip = z.rows_range(set.clone()).norm();
            if let Some(trust) = slip_trust
                && slip > 0.0
            {
                defect[0] += slip;
                for row in set.clone() {
                    slip_inverse[(0, row)] = trust * z[row] / slip;
                }
            }
        }
        Self {
            defect,
            response: &contact.sharing * slip_inverse,
        }
    }
}

/// What is needed of a contact, besides its A, B and C, to find b and ΔZ.
pub(super) struct LinearisedSets {
    slack: LinearisedSlack,
    slacks: DVector<f64>,
    /// Each cone's W.
    scalings: Vec<ConeScaling<Dyn>>,
    /// P_x E.
    by_x: DMatrix<f64>,
    /// P_z.
    by_z: DMatrix<f64>,
    /// R⁻¹ times the first rows of Qᵀ, which gives w.
    exchanged: DMatrix<f64>,
    /// The other rows of Qᵀ, times a factor that gives the system's rows one size.
    kept: DMatrix<f64>,
}

impl LinearisedSets {
    /// `velocity` is the contact's part of ÑSx + r̃.
    pub fn new(
        contact: &SetCones,
        point: SetPair,
        velocity: &DVector<f64>,
        has_slip_term: bool,
        convexification: Convexification,
    ) -> (Self, DenseCoefficients) {
        let slip_trust = has_slip_term.then_some(convexification.slip_trust);
        let slack = LinearisedSlack::new(contact, &point, velocity, slip_trust);
        let impulses = &contact.repeating * &point.x;
        let size = impulses.len();
        let mut scalings = Vec::with_capacity(contact.cones.len());
        let mut by_x = DMatrix::zeros(size, size);
        let mut by_z = DMatrix::zeros(size, size);
        for cone in &contact.cones {
            let x = part_of(&impulses, cone);
            let z = part_of(&point.slacks, cone);
            let scaling = ConeScaling::at(&x, &z);
            by_x.view_range_mut(cone.clone(), cone.clone())
                .copy_from(&scaling.by_x(&z));
            by_z.view_range_mut(cone.clone(), cone.clone())
                .copy_from(&scaling.by_z(&x));
            scalings.push(scaling);
        }
        let by_x = by_x * &contact.repeating;

        let factors = (&by_z * &contact.exchanges).qr();
        let mut rotation = DMatrix::identity(size, size);
        factors.q_tr_mul(&mut rotation);
        let exchanges = contact.exchanges.ncols();
        let mut exchanged = rotation.rows_range(..exchanges).into_owned();
        factors.r().solve_upper_triangular_mut(&mut exchanged);
        let kept = rotation.rows_range(exchanges..);

        let by_response = kept * &by_z * &slack.response;
        let own = kept * &by_x + &by_response * convexification.regularisation;
        let response = by_response * DMatrix::from_diagonal(&contact.scaling);
        let row_weight = 1.0 / (own.amax() + response.amax());
        let coefficients = DenseCoefficients {
            own: own * row_weight,
            response: response * row_weight,
            scaling: contact.scaling.clone(),
        };
        let linearised = Self {
            slack,
            slacks: point.slacks,
            scalings,
            by_x,
            by_z,
            exchanged,
            kept: kept * row_weight,
        };
        (linearised, coefficients)
    }

    /// ‖d‖².
    pub fn squared_defect(&self) -> f64 {
        self.slack.defect.norm_squared()
    }

    /// What the corrector aims the products at: τe, less `weight` times the second-order term of
    /// the predicted change.
    pub fn target(
        &self,
        contact: &SetCones,
        tau: f64,
        predicted: &SetPair,
        weight: f64,
    ) -> DVector<f64> {
        let impulse_changes = &contact.repeating * &predicted.x;
        let mut target = DVector::zeros(self.slacks.len());
        for (cone, scaling) in contact.cones.iter().zip(&self.scalings) {
            let dx = part_of(&impulse_changes, cone);
            let dz = part_of(&predicted.slacks, cone);
            target
                .rows_range_mut(cone.clone())
                .copy_from(&scaling.target(tau, &dx, &dz, weight));
        }
        target
    }

    /// The contact's part of b, for these targets of its products.
    pub fn right_side(&self, target: &DVector<f64>) -> DVector<f64> {
        let reached = &self.by_z * (&self.slacks + &self.slack.response * &self.slack.defect);
        &self.kept * (target - reached)
    }

    /// ΔZ, from the contact's parts of Δx and of (SÑS + δI)Δx.
    pub fn slack_change(
        &self,
        contact: &SetCones,
        dx: &DVector<f64>,
        response: &DVector<f64>,
        target: &DVector<f64>,
    ) -> DVector<f64> {
        let shared = &self.slack.response * (response + &self.slack.defect);
        let reached = &self.by_z * (&self.slacks + &shared) + &self.by_x * dx;
        shared + &contact.exchanges * (&self.exchanged * (target - reached))
    }
}
