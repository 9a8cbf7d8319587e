//! The points of the central path, the cones and bounds that hold them, and Newton's directions.

use std::sync::Arc;

use nalgebra::{DVector, Vector3};

use super::facets::{FacetPair, LinearisedFacets, PyramidSides};
use super::linearised::{ConePoint, Convexification, LinearisedBlock};
use super::region::{BlockPair, Region};
use super::sets::{LinearisedSets, SetCones, SetPair};
use crate::solvers::Stop;
use crate::solvers::linear::{Coefficients, Factorization, PaddedVector, ScaledLaw, ScaledProblem};

/// A point (x, z), or a direction (Δx, Δz).
pub(super) struct PrimalDual {
    pub x: PaddedVector,
    pub z: PaddedVector,
    /// The Z of each contact with friction sets.
    set_slacks: Vec<DVector<f64>>,
    /// The a_j and w_j of each contact with a pyramid.
    facets: Vec<FacetPair>,
}

impl PrimalDual {
    fn zeros(groups: usize) -> Self {
        Self {
            x: PaddedVector::zeros(groups),
            z: PaddedVector::zeros(groups),
            set_slacks: Vec::new(),
            facets: Vec::new(),
        }
    }

    fn of_group(&self, group: usize) -> BlockPair {
        BlockPair {
            x: self.x[group],
            z: self.z[group],
        }
    }

    fn set_group(&mut self, group: usize, pair: BlockPair) {
        self.x[group] = pair.x;
        self.z[group] = pair.z;
    }

    pub fn moved(&self, length: f64, direction: &Self) -> Self {
        let slacks = self.set_slacks.iter().zip(&direction.set_slacks);
        let facets = self.facets.iter().zip(&direction.facets);
        Self {
            facets: facets
                .map(|(pair, change)| pair.moved(length, change))
                .collect(),
            x: self.x.plus_scaled(length, &direction.x),
            z: self.z.plus_scaled(length, &direction.z),
            set_slacks: slacks
                .map(|(slack, change)| slack + change * length)
                .collect(),
        }
    }

    pub fn is_finite(&self) -> bool {
        let of_sets: f64 = self.set_slacks.iter().map(DVector::norm).sum();
        let of_facets: f64 = self.facets.iter().map(FacetPair::gap).sum();
        (self.x.norm() + self.z.norm() + of_sets + of_facets).is_finite()
    }
}

/// What a direction aims the products x∘z at.
pub(super) struct PathTargets {
    of_groups: PaddedVector,
    of_sets: Vec<DVector<f64>>,
    of_facets: Vec<DVector<f64>>,
}

/// The problem's regions, and the path's equations as they were last linearised.
pub(super) struct CentralPath<'a> {
    scaled: Arc<ScaledProblem<'a>>,
    /// One for each group of rows.
    regions: Vec<Region>,
    set_contacts: Vec<SetCones>,
    /// The blocks that have a pyramid, and its sides. The cone has none.
    faceted_contacts: Vec<usize>,
    sides: PyramidSides,
    /// The diagonal of S.
    scaling: PaddedVector,
    /// Whether some contact obeys Coulomb's law.
    pub has_slip_term: bool,
    linearised: Vec<LinearisedBlock>,
    linearised_sets: Vec<LinearisedSets>,
    linearised_facets: Vec<LinearisedFacets>,
    /// The δ of the linearisation.
    regularisation: f64,
    pub jacobian: Factorization<'a>,
}

impl<'a> CentralPath<'a> {
    pub fn new(scaled: Arc<ScaledProblem<'a>>) -> Self {
        let blocks = scaled.blocks().len();
        let mut regions = vec![Region::Apart; scaled.groups().count()];
        let mut set_contacts = Vec::new();
        let mut faceted_contacts = Vec::new();
        let mut scaling = PaddedVector::zeros(regions.len());
        for (block, region) in regions.iter_mut().enumerate().take(blocks) {
            match scaled.law_of(block) {
                ScaledLaw::Padded(law) if law.law.pyramid().is_some() => {
                    faceted_contacts.push(block);
                    scaling[block] = Vector3::new(1.0, law.mu, law.mu);
                }
                ScaledLaw::Padded(law) => {
                    *region = Region::of(law);
                    scaling[block] = region.scaling();
                }
                ScaledLaw::Sets(law) if law.pyramid().is_some() => {
                    faceted_contacts.push(block);
                    scaling[block] = Vector3::from_column_slice(law.sets().coefficients());
                }
                ScaledLaw::Sets(law) => set_contacts.push(SetCones::new(block, law.sets())),
            }
        }
        for contact in &set_contacts {
            scaled.set_rows_of(contact.block, &mut scaling, contact.scaling.as_slice());
        }
        Self {
            has_slip_term: (0..blocks).any(|block| scaled.law_of(block).is_coulomb()),
            jacobian: Factorization::new(&scaled),
            sides: PyramidSides::new(scaled.contact_law()),
            faceted_contacts,
            linearised_facets: Vec::new(),
            scaled,
            regions,
            set_contacts,
            scaling,
            linearised: Vec::new(),
            linearised_sets: Vec::new(),
            regularisation: 0.0,
        }
    }

    /// The point on the cones' axes whose impulses are `first_impulse` times the load.
    pub fn start(&self, first_impulse: f64) -> PrimalDual {
        let free_velocities = self.scaled.free_velocities();
        let mut point = PrimalDual::zeros(self.regions.len());
        for (group, region) in self.regions.iter().enumerate() {
            point.set_group(group, region.start(free_velocities[group].x, first_impulse));
        }
        for contact in &self.set_contacts {
            let start = contact.start(free_velocities[contact.block].x, first_impulse);
            self.scaled
                .set_rows_of(contact.block, &mut point.x, start.x.as_slice());
            point.set_slacks.push(start.slacks);
        }
        for &block in &self.faceted_contacts {
            let (x, pair) = self.sides.start(free_velocities[block].x, first_impulse);
            point.x[block] = x;
            point.facets.push(pair);
        }
        point
    }

    /// The part of the contact with friction sets that has this place among them.
    fn of_sets(&self, place: usize, point: &PrimalDual) -> SetPair {
        SetPair {
            x: self
                .scaled
                .vector_of(self.set_contacts[place].block, &point.x),
            slacks: point.set_slacks[place].clone(),
        }
    }

    pub fn linearise_and_factor(
        &mut self,
        point: &PrimalDual,
        convexification: Convexification,
    ) -> Result<(), Stop> {
        let velocities = self.scaled.velocities(&self.times_s(&point.x));
        let mut coefficients = Coefficients::unset(velocities.len());
        self.regularisation = convexification.regularisation;
        self.linearised.clear();
        for (group, &velocity) in velocities.iter().enumerate() {
            let pair = point.of_group(group);
            let (linearised, row) = match self.regions[group] {
                Region::Free => LinearisedBlock::of_joint(velocity),
                Region::Fixed(_) => LinearisedBlock::of_fixed_row(),
                Region::Apart => LinearisedBlock::of_contact_apart(),
                Region::Interval(interval) => {
                    LinearisedBlock::of_interval(interval, pair, velocity.x, convexification)
                }
                Region::Cone(friction_scaling) => {
                    let slip = if self.has_slip_term {
                        pair.z.yz().norm()
                    } else {
                        0.0
                    };
                    let point = ConePoint {
                        x: pair.x,
                        z: pair.z,
                        friction_scaling,
                        velocity,
                        slip,
                    };
                    LinearisedBlock::of_cone(&point, convexification)
                }
            };
            self.linearised.push(linearised);
            coefficients.set_group(group, row);
        }
        self.linearise_contacts_apart(point, &velocities, convexification, &mut coefficients);
        self.jacobian.factor(coefficients)
    }

    fn linearise_contacts_apart(
        &mut self,
        point: &PrimalDual,
        velocities: &PaddedVector,
        convexification: Convexification,
        coefficients: &mut Coefficients,
    ) {
        self.linearised_sets.clear();
        for (place, contact) in self.set_contacts.iter().enumerate() {
            let pair = self.of_sets(place, point);
            let velocity = self.scaled.vector_of(contact.block, velocities);
            let (linearised, rows) = LinearisedSets::new(
                contact,
                pair,
                &velocity,
                self.has_slip_term,
                convexification,
            );
            self.linearised_sets.push(linearised);
            coefficients.set_block(self.scaled.groups(), contact.block, rows);
        }
        self.linearised_facets.clear();
        for (&block, pair) in self.faceted_contacts.iter().zip(&point.facets) {
            let (linearised, rows) = LinearisedFacets::new(
                &self.sides,
                pair,
                self.scaling[block],
                velocities[block],
                convexification,
            );
            self.linearised_facets.push(linearised);
            coefficients.set_group(block, rows);
        }
    }

    /// Products of zero.
    pub fn end_targets(&self, point: &PrimalDual) -> PathTargets {
        PathTargets {
            of_groups: PaddedVector::zeros(self.regions.len()),
            of_facets: vec![DVector::zeros(self.sides.count()); point.facets.len()],
            of_sets: point
                .set_slacks
                .iter()
                .map(|slacks| DVector::zeros(slacks.len()))
                .collect(),
        }
    }

    /// Products of τe, less `weight` times the second-order term of a predicted direction.
    pub fn corrected_targets(&self, tau: f64, predicted: &PrimalDual, weight: f64) -> PathTargets {
        let mut targets = self.end_targets(predicted);
        for (group, linearised) in self.linearised.iter().enumerate() {
            targets.of_groups[group] = linearised.target(tau, predicted.of_group(group), weight);
        }
        for (place, linearised) in self.linearised_sets.iter().enumerate() {
            let change = self.of_sets(place, predicted);
            targets.of_sets[place] =
                linearised.target(&self.set_contacts[place], tau, &change, weight);
        }
        for (target, change) in targets.of_facets.iter_mut().zip(&predicted.facets) {
            *target = change.corrected_targets(tau, weight);
        }
        targets
    }

    /// The Δx and Δz that bring each product to its target, from a solve of this relative accuracy.
    pub fn direction(&self, targets: &PathTargets, accuracy: f64) -> PrimalDual {
        let solution = self
            .jacobian
            .solve_refined(&self.right_side(targets), accuracy);
        let response = self.times_s(&self.scaled.response(&self.times_s(&solution)));
        let regularised = response.plus_scaled(self.regularisation, &solution);

        let mut direction = PrimalDual::zeros(solution.len());
        for (group, linearised) in self.linearised.iter().enumerate() {
            let change = linearised.change(
                solution[group],
                regularised[group],
                targets.of_groups[group],
            );
            direction.set_group(group, change);
        }
        for (place, linearised) in self.linearised_sets.iter().enumerate() {
            let contact = &self.set_contacts[place];
            let dx = self.scaled.vector_of(contact.block, &solution);
            let response = self.scaled.vector_of(contact.block, &regularised);
            let change = linearised.slack_change(contact, &dx, &response, &targets.of_sets[place]);
            direction.set_slacks.push(change);
        }
        for (place, &block) in self.faceted_contacts.iter().enumerate() {
            let change = self.linearised_facets[place].change(
                &self.sides,
                &targets.of_facets[place],
                solution[block],
                regularised[block],
            );
            direction.facets.push(change);
        }
        direction
    }

    /// b.
    fn right_side(&self, targets: &PathTargets) -> PaddedVector {
        let groups = self.linearised.iter().zip(targets.of_groups.iter());
        let mut right_side = groups
            .map(|(group, &target)| group.right_side(target))
            .collect();
        for (place, linearised) in self.linearised_sets.iter().enumerate() {
            let rows = linearised.right_side(&targets.of_sets[place]);
            let block = self.set_contacts[place].block;
            self.scaled
                .set_rows_of(block, &mut right_side, rows.as_slice());
        }
        for (place, &block) in self.faceted_contacts.iter().enumerate() {
            right_side[block] = self.linearised_facets[place].right_side(&targets.of_facets[place]);
        }
        right_side
    }

    /// How far a point can move along a direction before an x or a z leaves its region.
    pub fn longest_step(&self, point: &PrimalDual, direction: &PrimalDual) -> f64 {
        let mut longest = f64::INFINITY;
        for (group, region) in self.regions.iter().enumerate() {
            longest = longest.min(region.step_to_boundary(&point.x[group], &direction.x[group]));
            longest = longest.min(region.step_to_boundary(&point.z[group], &direction.z[group]));
        }
        for (place, contact) in self.set_contacts.iter().enumerate() {
            let step =
                contact.longest_step(&self.of_sets(place, point), &self.of_sets(place, direction));
            longest = longest.min(step);
        }
        for (pair, change) in point.facets.iter().zip(&direction.facets) {
            longest = longest.min(pair.longest_step(change));
        }
        longest
    }

    /// The least τ that a step may aim at. Under Coulomb's law a gap that closes ahead of the
    /// defect pins the pyramids to the wrong facets. Round cones can turn, and need no such floor.
    pub fn least_target(&self, gap: f64) -> f64 {
        if self.has_slip_term && !self.faceted_contacts.is_empty() {
            gap.min(self.defect())
        } else {
            0.0
        }
    }

    /// ‖x‖, without the slacks of bounded rows.
    pub fn size(&self, point: &PrimalDual) -> f64 {
        let groups = self.regions.iter().zip(point.x.iter());
        let x: PaddedVector = groups
            .map(|(region, &x)| region.without_slacks(x))
            .collect();
        x.norm()
    }

    /// The mean of x·z over the cones and bounds, which is τ on the path.
    pub fn gap(&self, point: &PrimalDual) -> f64 {
        let mut degree: usize = self.regions.iter().map(|region| region.degree()).sum();
        let mut sum = point.x.dot(&point.z);
        for (place, contact) in self.set_contacts.iter().enumerate() {
            degree += contact.degree();
            sum += contact.gap(&self.of_sets(place, point));
        }
        for pair in &point.facets {
            degree += self.sides.count();
            sum += pair.gap();
        }
        sum / degree.max(1) as f64
    }

    /// The norm of the error in the path's first equation, where that was linearised.
    pub fn defect(&self) -> f64 {
        let of_groups = self
            .linearised
            .iter()
            .map(|group| group.defect.norm_squared());
        let of_sets = self
            .linearised_sets
            .iter()
            .map(LinearisedSets::squared_defect);
        let of_facets = self
            .linearised_facets
            .iter()
            .map(|contact| contact.defect.norm_squared());
        of_groups
            .chain(of_sets)
            .chain(of_facets)
            .sum::<f64>()
            .sqrt()
    }

    /// Writes the γ of y = Sx.
    pub fn copy_impulses(&self, point: &PrimalDual, impulses: &mut [f64]) {
        self.scaled.unscale(&self.times_s(&point.x), impulses);
    }

    fn times_s(&self, vector: &PaddedVector) -> PaddedVector {
        vector.component_mul(&self.scaling)
    }
}
