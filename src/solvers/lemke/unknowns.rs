//! One block's unknowns z in the LCP, with γ = γ₀ + Gz, and its entries of E and e.
//!
//! A contact has the unknowns γ_n, β_1 … β_k and λ, with γ_T = Σβ_j d_j, and the rows
//!
//!   u_n ⊥ γ_n,   d_j·u_T + λ ⊥ β_j,   μγ_n − Σβ_j ⊥ λ.
//!
//! The relaxed law has u_n − μλ in the first. A contact without friction has only γ_n.
//!
//! A bounded row starts from the allowed impulse γ₀ that is nearest to zero. For each sign ± in
//! which it has room, it has an unknown β, and if that room is finite a λ too:
//!
//!   ±u + λ ⊥ β,   room − β ⊥ λ.

use crate::problems::{BlockLaw, BlockPart, Bounds, Constraint, Laws, PaddedLaw, SetLaw, Triplet};

/// The two edges of a 2D contact's wedge, which are exact.
const WEDGE_EDGES: [[f64; 2]; 2] = [[1.0, 0.0], [-1.0, 0.0]];

/// A block as the LCP takes it.
pub(crate) struct LcpBlock<'a> {
    shape: LcpShape<'a>,
    /// Its impulses are this times its unknowns: 1/√m_i, which gives M a diagonal near 1.
    weight: f64,
}

enum LcpShape<'a> {
    Joint,
    Bounded(Bounds),
    /// A unilateral row is a contact of one row.
    Contact(LcpContact<'a>),
}

struct LcpContact<'a> {
    rows: usize,
    /// The d_j; none without friction.
    edges: &'a [[f64; 2]],
    mu: f64,
    /// The μ of each tangent over `mu`.
    stretch: [f64; 2],
    is_coulomb: bool,
}

/// Gᵀ, E, e and γ₀, while they are gathered block by block.
#[derive(Default)]
pub(super) struct LcpEntries {
    pub generators: Vec<Triplet>,
    /// E: the terms in λ, and the rows of λ.
    pub friction: Vec<Triplet>,
    /// e: for each unknown so far, the room in its row.
    pub rooms: Vec<f64>,
    /// For each unknown so far, whether it belongs to a joint.
    pub joints: Vec<bool>,
    /// γ₀ for each of the problem's rows so far.
    pub origin: Vec<f64>,
}

impl<'a> LcpBlock<'a> {
    /// `None` if its friction sets are no pyramid. On 3D contacts, the model must be one.
    pub(super) fn of(part: &BlockPart<'a>, laws: &'a Laws) -> Option<Self> {
        match laws.constraint(part) {
            Constraint::Padded(law) => Some(Self::of_padded(law, part.scale)),
            Constraint::Sets(sets) => Self::of_sets(sets.given(), part.scale),
        }
    }

    /// For a block with this m_i.
    ///
    /// # Panics
    /// On a round cone with friction.
    pub fn of_padded(PaddedLaw { law, mu }: PaddedLaw<'a>, scale: f64) -> Self {
        let contact = |rows: usize, edges: &'a [[f64; 2]]| {
            LcpShape::Contact(LcpContact {
                rows,
                edges: if mu > 0.0 { edges } else { &[] },
                mu,
                stretch: [1.0; 2],
                is_coulomb: law.is_coulomb(),
            })
        };
        let shape = match law {
            BlockLaw::Pyramid(_, pyramid) => contact(3, &pyramid.directions),
            BlockLaw::Wedge(_) => contact(2, &WEDGE_EDGES),
            BlockLaw::Unilateral => contact(1, &[]),
            BlockLaw::Bilateral => LcpShape::Joint,
            BlockLaw::Bounded(bounds) => LcpShape::Bounded(bounds),
            BlockLaw::Cone(_) => {
                assert!(mu == 0.0, "an LCP has no round cone");
                contact(3, &[])
            }
        };
        Self {
            shape,
            weight: 1.0 / scale.sqrt(),
        }
    }

    fn of_sets(law: SetLaw<'a>, scale: f64) -> Option<Self> {
        let pyramid = law.pyramid()?;
        let coefficients = law.sets().coefficients();
        let mu = coefficients[1].max(coefficients[2]);
        let contact = LcpContact {
            rows: coefficients.len(),
            edges: &pyramid.directions,
            mu,
            stretch: [coefficients[1] / mu, coefficients[2] / mu],
            is_coulomb: law.is_coulomb(),
        };
        Some(Self {
            shape: LcpShape::Contact(contact),
            weight: 1.0 / scale.sqrt(),
        })
    }

    /// The number of its unknowns.
    pub(super) fn unknowns(&self) -> usize {
        match &self.shape {
            LcpShape::Joint => 1,
            LcpShape::Bounded(bounds) => {
                let rooms = directions_of(*bounds).map(|direction| direction.room);
                rooms.map(|room| 1 + usize::from(room.is_finite())).sum()
            }
            LcpShape::Contact(contact) if contact.edges.is_empty() => 1,
            LcpShape::Contact(contact) => contact.edges.len() + 2,
        }
    }
}

/// A way in which a bounded row's impulse can leave γ₀.
struct BoundedDirection {
    sign: f64,
    /// How far it is to the bound.
    room: f64,
}

/// A row whose bounds are equal keeps one direction with no room, so that it has unknowns.
fn directions_of(bounds: Bounds) -> impl Iterator<Item = BoundedDirection> {
    let origin = bounds.nearest(0.0);
    let up = BoundedDirection {
        sign: 1.0,
        room: bounds.upper - origin,
    };
    let down = BoundedDirection {
        sign: -1.0,
        room: origin - bounds.lower,
    };
    let goes_up = up.room > 0.0 || down.room == 0.0;
    let goes_down = down.room > 0.0;
    [goes_up.then_some(up), goes_down.then_some(down)]
        .into_iter()
        .flatten()
}

impl LcpEntries {
    pub fn add_block(&mut self, block: &LcpBlock<'_>) {
        match &block.shape {
            LcpShape::Joint => {
                let unknown = self.add_unknown(0.0);
                self.joints[unknown] = true;
                self.generators
                    .push((unknown, self.origin.len(), block.weight));
                self.origin.push(0.0);
            }
            LcpShape::Bounded(bounds) => self.add_bounded(*bounds, block.weight),
            LcpShape::Contact(contact) => self.add_contact(contact, block.weight),
        }
    }

    /// Returns its index.
    fn add_unknown(&mut self, room: f64) -> usize {
        self.joints.push(false);
        self.rooms.push(room);
        self.joints.len() - 1
    }

    fn add_bounded(&mut self, bounds: Bounds, weight: f64) {
        for BoundedDirection { sign, room } in directions_of(bounds) {
            let beta = self.add_unknown(0.0);
            self.generators
                .push((beta, self.origin.len(), sign * weight));
            if room.is_finite() {
                let lambda = self.add_unknown(room / weight);
                self.friction.push((beta, lambda, 1.0));
                self.friction.push((lambda, beta, -1.0));
            }
        }
        self.origin.push(bounds.nearest(0.0));
    }

    fn add_contact(&mut self, contact: &LcpContact<'_>, weight: f64) {
        let first_row = self.origin.len();
        self.origin.resize(first_row + contact.rows, 0.0);
        let normal = self.add_unknown(0.0);
        self.generators.push((normal, first_row, weight));
        if contact.edges.is_empty() {
            return;
        }
        let lambda = normal + contact.edges.len() + 1;
        for edge in contact.edges {
            let beta = self.add_unknown(0.0);
            for (tangent, direction) in edge[..contact.rows - 1].iter().enumerate() {
                let component = direction * contact.stretch[tangent];
                self.generators
                    .push((beta, first_row + 1 + tangent, weight * component));
            }
            self.friction.push((beta, lambda, 1.0));
            self.friction.push((lambda, beta, -1.0));
        }
        self.add_unknown(0.0);
        self.friction.push((lambda, normal, contact.mu));
        if !contact.is_coulomb {
            self.friction.push((normal, lambda, -contact.mu));
        }
    }
}
