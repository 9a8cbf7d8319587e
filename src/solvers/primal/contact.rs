//! A contact's impulse x = Π(z), with its derivatives. `blocks` has the meaning of x and z.

use crate::problems::{Block, BlockPart, BlockVector, FrictionSets, Laws, SetLaw};
use crate::solvers::dual::Dual;

/// Coefficients that differ by less than this share are one, apart from rounding. MuJoCo chooses R
/// so that its cones are round in these units.
const ROUND_WITHIN: f64 = 1e-14;

/// The set that x lies in.
pub(super) enum PrimalContact {
    /// ‖x_T‖ ≤ μx_n, in any number of rows.
    Cone(f64),
    /// Any other contact. Its derivatives come from dual numbers.
    Sets(Box<GeneralContact>),
}

pub(super) struct GeneralContact {
    sets: FrictionSets,
    laws: Laws,
}

impl GeneralContact {
    fn law(&self) -> SetLaw<'_> {
        self.laws.of_sets(&self.sets)
    }
}

/// The first and second derivative of a cost along a line.
#[derive(Clone, Copy, Default)]
pub(super) struct LineDerivatives {
    pub slope: f64,
    pub curvature: f64,
}

/// What the derivative Π′ is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stiffness {
    Zero,
    Identity,
    Matrix,
}

/// Where a z lies against a round cone.
enum ConeRegion {
    Open,
    Sticking,
    Sliding(SlidingPoint),
}

struct SlidingPoint {
    /// x_n.
    normal: f64,
    /// 1/‖z_T‖, or 0 where there is neither friction nor slip.
    inverse_length: f64,
    /// 1/(1 + μ²).
    share: f64,
}

impl PrimalContact {
    /// `None` for a single row. `weights` holds 1/√R for each of the block's rows.
    #[inline(always)]
    pub fn new(part: &BlockPart<'_>, weights: &[f64], laws: &Laws) -> Option<Self> {
        let has_facets = laws.of_contact().pyramid().is_some();
        let contact = match part.block {
            Block::Unilateral | Block::Bilateral | Block::Bounded => return None,
            Block::PlanarContact(mu) => Self::Cone(mu * weights[0] / weights[1]),
            Block::Contact(mu) => match round_coefficient(&[mu, mu], weights) {
                Some(round) if !has_facets || round == 0.0 => Self::Cone(round),
                _ => Self::of_sets(&FrictionSets::new(&[[mu, mu]]), weights, laws),
            },
            Block::SetContact { .. } => {
                let given = &part.set_contact().given;
                let is_ellipsoid =
                    given.spans().len() == 1 && !(has_facets && given.takes_facets());
                if is_ellipsoid
                    && let Some(round) = round_coefficient(&given.coefficients()[1..], weights)
                {
                    return Some(Self::Cone(round));
                }
                Self::of_sets(given, weights, laws)
            }
        };
        Some(contact)
    }

    fn of_sets(given: &FrictionSets, weights: &[f64], laws: &Laws) -> Self {
        Self::Sets(Box::new(GeneralContact {
            sets: given.of_impulses_over(weights),
            laws: laws.clone(),
        }))
    }

    /// x ← Π(z). Returns what Π′ is there.
    #[inline(always)]
    pub fn project(&self, z: &[f64], x: &mut [f64]) -> Stiffness {
        match *self {
            // A plain contact is compiled on its own, so that its loops unroll.
            Self::Cone(mu) if z.len() == 3 => project_on_cone(mu, &z[..3], &mut x[..3]),
            Self::Cone(mu) => project_on_cone(mu, z, x),
            Self::Sets(ref contact) => project_on_sets(contact.law(), z, x),
        }
    }

    /// Writes Π′(z) row by row, where [`Self::project`] has found it to be a matrix.
    #[inline(always)]
    pub fn stiffness(&self, z: &[f64], matrix: &mut [f64]) {
        match *self {
            Self::Cone(mu) => cone_stiffness(mu, z, matrix),
            Self::Sets(ref contact) => sets_stiffness(contact.law(), z, matrix),
        }
    }

    /// Π(z + αd)·d and its derivative by α.
    #[inline(always)]
    pub fn along(&self, z: &[f64], d: &[f64], alpha: f64) -> LineDerivatives {
        match *self {
            Self::Cone(mu) if z.len() == 3 => along_cone(mu, &z[..3], &d[..3], alpha),
            Self::Cone(mu) => along_cone(mu, z, d, alpha),
            Self::Sets(ref contact) => along_sets(contact.law(), z, d, alpha),
        }
    }
}

/// The μ of x, if one set with these coefficients is round in units of √R.
fn round_coefficient(coefficients: &[f64], weights: &[f64]) -> Option<f64> {
    let stretched = |row: usize| coefficients[row] * weights[0] / weights[row + 1];
    let first = stretched(0);
    let is_like_first = |row: usize| (stretched(row) - first).abs() <= ROUND_WITHIN * first;
    (1..coefficients.len()).all(is_like_first).then_some(first)
}

/// From z_n and ‖z_T‖².
#[inline(always)]
fn cone_region(mu: f64, normal: f64, tangent_square: f64) -> ConeRegion {
    if normal > 0.0 && tangent_square < mu * mu * normal * normal {
        return ConeRegion::Sticking;
    }
    let length = tangent_square.sqrt();
    let height = normal + mu * length;
    if height <= 0.0 {
        return ConeRegion::Open;
    }
    let share = 1.0 / (1.0 + mu * mu);
    ConeRegion::Sliding(SlidingPoint {
        normal: share * height,
        inverse_length: if length > 0.0 { 1.0 / length } else { 0.0 },
        share,
    })
}

#[inline(always)]
fn region_of(mu: f64, z: &[f64]) -> ConeRegion {
    let mut tangent_square = 0.0;
    for value in &z[1..] {
        tangent_square += value * value;
    }
    cone_region(mu, z[0], tangent_square)
}

#[inline(always)]
fn project_on_cone(mu: f64, z: &[f64], x: &mut [f64]) -> Stiffness {
    match region_of(mu, z) {
        ConeRegion::Open => {
            x.fill(0.0);
            Stiffness::Zero
        }
        ConeRegion::Sticking => {
            x.copy_from_slice(z);
            Stiffness::Identity
        }
        ConeRegion::Sliding(point) => {
            x[0] = point.normal;
            for row in 1..z.len() {
                x[row] = mu * point.normal * point.inverse_length * z[row];
            }
            Stiffness::Matrix
        }
    }
}

/// Where it slides in the direction t, Π′ = eeᵀ/(1 + μ²) + (μx_n/‖z_T‖)(I_T − ttᵀ), with
/// e = (1, μt).
#[inline(always)]
fn cone_stiffness(mu: f64, z: &[f64], matrix: &mut [f64]) {
    let ConeRegion::Sliding(point) = region_of(mu, z) else {
        unreachable!("only a sliding contact's Π′ is a matrix");
    };
    let rows = z.len();
    let across = mu * point.normal * point.inverse_length;
    let along = point.share * mu * mu - across;
    matrix[0] = point.share;
    for row in 1..rows {
        let direction = z[row] * point.inverse_length;
        matrix[row] = point.share * mu * direction;
        matrix[row * rows] = matrix[row];
        for column in 1..rows {
            matrix[row * rows + column] = along * direction * z[column] * point.inverse_length;
        }
        matrix[row * rows + row] += across;
    }
}

#[inline(always)]
fn along_cone(mu: f64, z: &[f64], d: &[f64], alpha: f64) -> LineDerivatives {
    let normal = z[0] + alpha * d[0];
    // The products z_T·z_T, z_T·d_T and d_T·d_T at z + αd.
    let mut z_square = 0.0;
    let mut mixed = 0.0;
    let mut d_square = 0.0;
    for row in 1..z.len() {
        let moved = z[row] + alpha * d[row];
        z_square += moved * moved;
        mixed += moved * d[row];
        d_square += d[row] * d[row];
    }
    match cone_region(mu, normal, z_square) {
        ConeRegion::Open => LineDerivatives::default(),
        ConeRegion::Sticking => LineDerivatives {
            slope: normal * d[0] + mixed,
            curvature: d[0] * d[0] + d_square,
        },
        ConeRegion::Sliding(point) => {
            let length_rate = mixed * point.inverse_length;
            let height_rate = d[0] + mu * length_rate;
            let turning = (d_square - length_rate * length_rate).max(0.0) * point.inverse_length;
            LineDerivatives {
                slope: point.normal * height_rate,
                curvature: point.share * height_rate * height_rate + mu * point.normal * turning,
            }
        }
    }
}

#[inline(never)]
fn project_on_sets(law: SetLaw<'_>, z: &[f64], x: &mut [f64]) -> Stiffness {
    x.copy_from_slice(&law.project(z).point);
    let lacks_friction = law.sets().coefficients().contains(&0.0);
    if x[0] == 0.0 {
        Stiffness::Zero
    } else if x == z && !lacks_friction {
        Stiffness::Identity
    } else {
        Stiffness::Matrix
    }
}

#[inline(never)]
fn sets_stiffness(law: SetLaw<'_>, z: &[f64], matrix: &mut [f64]) {
    let rows = z.len();
    for first in (0..rows).step_by(Dual::VARIABLES) {
        let mut variables: BlockVector<Dual> = z.iter().copied().map(Dual::fixed).collect();
        for (variable, slope) in variables[first..].iter_mut().zip(Dual::IDENTITY) {
            variable.slope = slope;
        }
        let nearest = law.project(&variables).point;
        for (row, entry) in nearest.iter().enumerate() {
            for (column, slope) in (first..rows).zip(entry.slope) {
                matrix[row * rows + column] = slope;
            }
        }
    }
}

#[inline(never)]
fn along_sets(law: SetLaw<'_>, z: &[f64], d: &[f64], alpha: f64) -> LineDerivatives {
    let mut moved = BlockVector::new();
    for (&start, &rate) in z.iter().zip(d) {
        moved.push(Dual {
            value: start + alpha * rate,
            slope: [rate, 0.0, 0.0],
        });
    }
    let mut derivatives = LineDerivatives::default();
    for (entry, rate) in law.project(&moved).point.iter().zip(d) {
        derivatives.slope += entry.value * rate;
        derivatives.curvature += entry.slope[0] * rate;
    }
    derivatives
}
