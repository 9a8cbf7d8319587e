//! One rigid body's 6×6 block of M.

use nalgebra::{Matrix6, Vector6};

/// A body's mass matrix. Vectors hold three linear components, then three angular ones.
#[derive(Clone, Debug)]
pub(crate) enum BodyMass {
    /// diag(m, m, m, I, I, I). The ground's are infinite.
    Isotropic {
        mass: f64,
        inertia: f64,
    },
    General(Box<GeneralMass>),
}

/// A symmetric positive definite mass matrix.
#[derive(Clone, Debug)]
pub(crate) struct GeneralMass {
    matrix: Matrix6<f64>,
    /// L⁻¹, where M = LLᵀ. In the coordinates Lᵀv the body's mass matrix is the identity.
    whitening: Matrix6<f64>,
}

/// M⁻¹ of an isotropic body.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mobility {
    /// 1/m.
    pub linear: f64,
    /// 1/I.
    pub angular: f64,
}

impl BodyMass {
    pub const GROUND: Self = Self::Isotropic {
        mass: f64::INFINITY,
        inertia: f64::INFINITY,
    };

    /// `None` unless the matrix is positive definite. Only its lower triangle counts.
    pub fn new(matrix: Matrix6<f64>) -> Option<Self> {
        let mass = matrix[(0, 0)];
        let inertia = matrix[(3, 3)];
        let diagonal = Vector6::new(mass, mass, mass, inertia, inertia, inertia);
        if mass > 0.0 && inertia > 0.0 && matrix == Matrix6::from_diagonal(&diagonal) {
            return Some(Self::Isotropic { mass, inertia });
        }
        let lower = matrix.cholesky()?.l();
        let whitening = lower.solve_lower_triangular(&Matrix6::identity())?;
        Some(Self::General(Box::new(GeneralMass { matrix, whitening })))
    }

    pub fn is_isotropic(&self) -> bool {
        matches!(self, Self::Isotropic { .. })
    }

    /// Mv.
    pub fn momentum(&self, velocity: [f64; 6]) -> [f64; 6] {
        match self {
            Self::Isotropic { mass, inertia } => scale_halves(velocity, *mass, *inertia),
            Self::General(general) => (general.matrix * Vector6::from(velocity)).into(),
        }
    }

    /// M⁻¹p.
    #[inline]
    pub fn velocity(&self, momentum: [f64; 6]) -> [f64; 6] {
        match self {
            Self::Isotropic { mass, inertia } => scale_halves(momentum, 1.0 / mass, 1.0 / inertia),
            Self::General(general) => {
                let whitened = general.whitening * Vector6::from(momentum);
                general.whitening.tr_mul(&whitened).into()
            }
        }
    }

    /// A Jacobian row in coordinates where the body is isotropic.
    #[inline]
    pub fn whiten(&self, row: [f64; 6]) -> [f64; 6] {
        match self {
            Self::Isotropic { .. } => row,
            Self::General(general) => (general.whitening * Vector6::from(row)).into(),
        }
    }

    /// M⁻¹ in the coordinates of [`Self::whiten`].
    #[inline]
    pub fn whitened_mobility(&self) -> Mobility {
        match self {
            Self::Isotropic { mass, inertia } => Mobility {
                linear: 1.0 / mass,
                angular: 1.0 / inertia,
            },
            Self::General(_) => Mobility {
                linear: 1.0,
                angular: 1.0,
            },
        }
    }
}

/// The vector with its linear and its angular half each multiplied by a factor.
#[inline]
pub(super) fn scale_halves([x, y, z, p, q, r]: [f64; 6], linear: f64, angular: f64) -> [f64; 6] {
    [
        x * linear,
        y * linear,
        z * linear,
        p * angular,
        q * angular,
        r * angular,
    ]
}
