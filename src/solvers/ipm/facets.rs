//! A contact with a friction pyramid on the central path.
//!
//! Its x lies in the pyramid of μ = 1, whose sides are inequalities a_j = q_j·x ≥ 0. They are
//! q_0 = e, and q_j = (c, −n_j) for each facet with the outward normal n_j at the distance c. Each
//! has a multiplier w_j, and the path is
//!
//!   S(ÑSx + r̃) = Σ w_j p_j,   a_j w_j = τ.
//!
//! Under the relaxed law p_j = q_j. Under Coulomb's a facet's p_j is (0, −n_j), since sliding does
//! not open the contact. With the Δw_j eliminated, the contact's rows of the system are
//!
//!   (Σ (w_j/a_j) p_j q_jᵀ + δI + SÑS)Δx = Σ (target_j/a_j − w_j) p_j − d.
//!
//! The ratios w_j/a_j end many orders of magnitude apart. So the rows are taken in the basis of the
//! three p_j with the largest ratios, where no large term rounds a small one away.

use nalgebra::{DVector, Matrix3, Vector3};

use super::linearised::Convexification;
use super::region::first_slack;
use crate::problems::BlockLaw;
use crate::solvers::linear::GroupCoefficients;

/// Two p_j are parallel, or three in a plane, if they span less than this. It is far above
/// rounding, and far below what neighbouring facets span.
const LEAST_SPAN: f64 = 1e-9;

/// The q_j, which all contacts share.
pub(super) struct PyramidSides {
    normals: Vec<Vector3<f64>>,
    is_coulomb: bool,
}

/// A contact's a_j and w_j, or their changes. The a_j are unknowns of their own, so that they keep
/// their digits as they vanish.
#[derive(Clone)]
pub(super) struct FacetPair {
    pub slacks: DVector<f64>,
    pub multipliers: DVector<f64>,
}

impl FacetPair {
    pub fn moved(&self, length: f64, direction: &Self) -> Self {
        let moved = |values: &DVector<f64>, changes| {
            values.zip_map(changes, |value, change: f64| value + length * change)
        };
        Self {
            slacks: moved(&self.slacks, &direction.slacks),
            multipliers: moved(&self.multipliers, &direction.multipliers),
        }
    }

    /// Σ a_j w_j.
    pub fn gap(&self) -> f64 {
        self.slacks.dot(&self.multipliers)
    }

    /// The contact's own trust in the slip term: `when_loaded`, or 1 if it is open. The facets'
    /// multipliers of an open contact swing widely, and any distrust would turn that into a defect.
    fn slip_trust(&self, when_loaded: f64) -> f64 {
        let loaded_share = self.slacks[0] / (self.slacks[0] + self.multipliers[0]);
        1.0 - (1.0 - when_loaded) * loaded_share
    }

    /// How far it can move along a direction before an a_j or a w_j is negative.
    pub fn longest_step(&self, direction: &Self) -> f64 {
        let values = self.slacks.iter().chain(&self.multipliers);
        let changes = direction.slacks.iter().chain(&direction.multipliers);
        let mut longest = f64::INFINITY;
        for (value, change) in values.zip(changes) {
            if value + longest * change < 0.0 {
                longest = -value / change;
            }
        }
        longest
    }

    /// τ, less `weight` times the second-order term of this predicted change.
    pub fn corrected_targets(&self, tau: f64, weight: f64) -> DVector<f64> {
        self.slacks.zip_map(&self.multipliers, |slack, multiplier| {
            tau - weight * slack * multiplier
        })
    }
}

impl PyramidSides {
    /// Those of a 3D contact's law.
    pub fn new(law: BlockLaw<'_>) -> Self {
        let mut normals = Vec::new();
        if let Some(pyramid) = law.pyramid() {
            normals.push(Vector3::x());
            for &[first, second] in &pyramid.side_normals {
                normals.push(Vector3::new(pyramid.inradius(), -first, -second));
            }
        }
        Self {
            normals,
            is_coulomb: law.is_coulomb(),
        }
    }

    pub fn count(&self) -> usize {
        self.normals.len()
    }

    /// The point on the axis whose x_n is that of a round cone's start, given the contact's r̃_n.
    /// Each of its products is `first_impulse`.
    pub fn start(&self, free_velocity: f64, first_impulse: f64) -> (Vector3<f64>, FacetPair) {
        let x = Vector3::x() * (first_impulse / first_slack(free_velocity));
        let slacks = DVector::from_fn(self.count(), |side, _| self.normals[side].dot(&x));
        let multipliers = slacks.map(|slack| first_impulse / slack);
        (
            x,
            FacetPair {
                slacks,
                multipliers,
            },
        )
    }

    /// p_j. With less than full trust in Coulomb's law, it lies nearer to the relaxed law's.
    fn reaction(&self, side: usize, slip_trust: f64) -> Vector3<f64> {
        let mut reaction = self.normals[side];
        if self.is_coulomb && side > 0 {
            reaction.x *= 1.0 - slip_trust;
        }
        reaction
    }
}

/// What is needed of a contact, besides its A, B and C, to find b and the changes.
pub(super) struct LinearisedFacets {
    /// d = S(ÑSx + r̃) − Σ w_j p_j.
    pub defect: Vector3<f64>,
    point: FacetPair,
    /// The sides whose p_j are the basis, and the matrix that gives coordinates in it.
    basis: [usize; 3],
    to_basis: Matrix3<f64>,
    /// Each p_j in the basis.
    reactions: Vec<Vector3<f64>>,
    /// Rows of one size let the factorisation pick its pivots well.
    row_weights: Vector3<f64>,
}

impl LinearisedFacets {
    /// `scaling` is the contact's diagonal of S, and `velocity` its part of ÑSx + r̃.
    pub fn new(
        sides: &PyramidSides,
        point: &FacetPair,
        scaling: Vector3<f64>,
        velocity: Vector3<f64>,
        convexification: Convexification,
    ) -> (Self, GroupCoefficients) {
        let mut defect = scaling.component_mul(&velocity);
        let slip_trust = point.slip_trust(convexification.slip_trust);
        let mut reactions = Vec::with_capacity(sides.count());
        for (side, multiplier) in point.multipliers.iter().enumerate() {
            defect -= sides.reaction(side, 1.0) * *multiplier;
            reactions.push(sides.reaction(side, slip_trust));
        }
        let ratios = point.multipliers.component_div(&point.slacks);
        let basis = stiffest_basis(&reactions, &ratios);
        let columns = Matrix3::from_columns(&basis.map(|side| reactions[side]));
        let to_basis = columns.try_inverse().unwrap_or(Matrix3::repeat(f64::NAN));
        for reaction in &mut reactions {
            let coordinates = to_basis * *reaction;
            *reaction = coordinates.map(|entry| if entry.abs() < LEAST_SPAN { 0.0 } else { entry });
        }

        let mut own = to_basis * convexification.regularisation;
        for (side, reaction) in reactions.iter().enumerate() {
            own += reaction * ratios[side] * sides.normals[side].transpose();
        }
        let response = to_basis * Matrix3::from_diagonal(&scaling);
        let row_weights =
            Vector3::from_fn(|row, _| 1.0 / (own.row(row).amax() + response.row(row).amax()));
        let coefficients = GroupCoefficients {
            own: Matrix3::from_diagonal(&row_weights) * own,
            response: Matrix3::from_diagonal(&row_weights) * response,
            scaling,
        };
        let linearised = Self {
            defect,
            point: point.clone(),
            basis,
            to_basis,
            reactions,
            row_weights,
        };
        (linearised, coefficients)
    }

    /// The contact's part of b, for these targets of its products.
    pub fn right_side(&self, targets: &DVector<f64>) -> Vector3<f64> {
        let point = &self.point;
        let mut sum = -self.to_basis * self.defect;
        for (side, reaction) in self.reactions.iter().enumerate() {
            sum += reaction * (targets[side] / point.slacks[side] - point.multipliers[side]);
        }
        sum.component_mul(&self.row_weights)
    }

    /// The Δa_j and Δw_j, from the contact's Δx and its part of (SÑS + δI)Δx.
    pub fn change(
        &self,
        sides: &PyramidSides,
        targets: &DVector<f64>,
        dx: Vector3<f64>,
        response: Vector3<f64>,
    ) -> FacetPair {
        let FacetPair {
            slacks,
            multipliers,
        } = &self.point;
        let missing = |side: usize| targets[side] - slacks[side] * multipliers[side];
        let mut da = DVector::from_fn(sides.count(), |side, _| sides.normals[side].dot(&dx));
        let mut dw = DVector::from_fn(sides.count(), |side, _| {
            (missing(side) - multipliers[side] * da[side]) / slacks[side]
        });
        // Dividing by a vanishing a_j magnifies the rounding of Δx. So a stiff side of the basis
        // takes its Δw_j from the path's first equation.
        let mut of_basis = self.to_basis * (response + self.defect);
        for (side, reaction) in self.reactions.iter().enumerate() {
            if !self.basis.contains(&side) {
                of_basis -= reaction * dw[side];
            }
        }
        for (&side, &change) in self.basis.iter().zip(&of_basis) {
            if multipliers[side] > slacks[side] {
                dw[side] = change;
                da[side] = (missing(side) - slacks[side] * change) / multipliers[side];
            }
        }
        FacetPair {
            slacks: da,
            multipliers: dw,
        }
    }
}

/// Three sides with independent p_j. Each adds the most to those before, weighted by its ratio.
fn stiffest_basis(reactions: &[Vector3<f64>], ratios: &DVector<f64>) -> [usize; 3] {
    let best_by = |span: &dyn Fn(&Vector3<f64>) -> f64| {
        let mut best = 0;
        let mut best_score = 0.0;
        for (side, reaction) in reactions.iter().enumerate() {
            let span = span(reaction);
            if span > LEAST_SPAN && span * ratios[side] > best_score {
                best = side;
                best_score = span * ratios[side];
            }
        }
        best
    };
    let first = best_by(&|_| 1.0);
    let second = best_by(&|reaction| reactions[first].cross(reaction).amax());
    let across = reactions[first].cross(&reactions[second]);
    let third = best_by(&|reaction| across.dot(reaction).abs());
    [first, second, third]
}
