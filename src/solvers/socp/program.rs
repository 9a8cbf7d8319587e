//! The relaxed problem as a conic program: minimise ½xᵀPx + qᵀx subject to b − Ax ∈ C.
//!
//! With S = diag(1, μ, μ)/√m_i for each block, γ = Sy turns K into the cone or pyramid of μ = 1,
//! and K* into its dual acting on Su. No entry is divided by μ.
//!
//! - **Primal**, where M and D are known: minimise ½δvᵀMδv subject to S(Dᵀδv + r) in the dual set.
//!   It is as sparse as D, and y is made of its multipliers.
//! - **Dual**, otherwise: minimise ½yᵀSNSy + (Sr)ᵀy over the set itself.

use clarabel::algebra::CscMatrix;
use clarabel::solver::{DefaultSolution, SupportedConeT};

use crate::problems::friction::Friction;
use crate::problems::real::{max_abs, unit_scale};
use crate::problems::{Block, FrictionModel, Problem, SparseMatrix, Triplet};

/// A block that separates at more than this many times the load is scaled down to the load. Clarabel would
/// otherwise lose the load's digits beside it, and from about 10⁷ on would take the problem for infeasible.
const WIDE_GAP: f64 = 1e5;

type ConeOfSize = fn(usize) -> SupportedConeT<f64>;

pub(super) struct Program {
    /// The upper triangle of P.
    pub quadratic: CscMatrix<f64>,
    pub constraints: CscMatrix<f64>,
    pub cones: Vec<SupportedConeT<f64>>,
    /// Primal: from u to the rows of C; its transpose takes the multipliers to γ. Dual: S.
    map: SparseMatrix,
    primal: bool,
    /// The program's velocities are the problem's times this, so that the load is about 1.
    unit: f64,
    /// ‖N − Nᵀ‖/‖N‖, or that of M, before it was symmetrised.
    pub asymmetry: f64,
}

impl Program {
    pub fn new(problem: &Problem, model: FrictionModel) -> Self {
        let pressures: Vec<f64> = (0..problem.blocks().len())
            .map(|block| pressure(problem, block))
            .collect();
        let unit = unit_scale(pressures.iter().copied().fold(0.0, f64::max));
        let mut scales = Vec::with_capacity(problem.rows());
        for (index, &block) in problem.blocks().iter().enumerate() {
            let gap = -pressures[index] * unit;
            let divisor =
                problem.block_scales()[index].sqrt() * if gap > WIDE_GAP { gap } else { 1.0 };
            scales.extend(
                (0..block.rows())
                    .map(|row| if row == 0 { 1.0 } else { block.friction() } / divisor),
            );
        }
        let scaling = diagonal(&scales);
        let global = problem.global_system();
        let (rows, cones) = cone_rows(problem, &Friction::new(model), global.is_some());
        let (quadratic, constraints, map, asymmetry) = match &global {
            Some(system) => {
                let weights = (0..system.mass.rows()).map(|dof| system.mass.entry(dof, dof));
                let weights: Vec<f64> = weights
                    .map(|mass| if mass > 0.0 { 1.0 / mass.sqrt() } else { 1.0 })
                    .collect();
                let (weighting, map) = (diagonal(&weights), rows.product(&scaling));
                let constraints = map.product(&system.jacobian).product(&weighting);
                (
                    weighting.product(&system.mass).product(&weighting),
                    constraints,
                    map,
                    system.mass.asymmetry(),
                )
            }
            None => {
                let delassus = problem.delassus();
                (
                    scaling.product(&delassus).product(&scaling),
                    rows,
                    scaling,
                    delassus.asymmetry(),
                )
            }
        };
        Self {
            quadratic: compressed_columns(&quadratic.symmetric_part(), 1.0).to_triu(),
            constraints: compressed_columns(&constraints, -1.0),
            cones,
            map,
            primal: global.is_some(),
            unit,
            asymmetry,
        }
    }

    /// q and b for these free velocities.
    pub fn vectors(&self, free_velocities: &[f64]) -> [Vec<f64>; 2] {
        let mapped = self
            .map
            .times(free_velocities)
            .into_iter()
            .map(|value| value * self.unit)
            .collect();
        if self.primal {
            [vec![0.0; self.constraints.n], mapped]
        } else {
            [mapped, vec![0.0; self.constraints.m]]
        }
    }

    pub fn impulses(&self, solution: &DefaultSolution<f64>) -> Vec<f64> {
        let scaled = self.map.transposed_times(if self.primal {
            &solution.z
        } else {
            &solution.x
        });
        scaled.into_iter().map(|value| value / self.unit).collect()
    }
}

/// About how far a block's r is from needing no impulse, over √m_i. It is negative for an open gap.
fn pressure(problem: &Problem, index: usize) -> f64 {
    let block = problem.blocks()[index];
    let free = &problem.free_velocities()[problem.block_rows(index)];
    let speed = if block == Block::Bilateral {
        free[0].abs()
    } else {
        block.friction() * max_abs(&free[1..]) - free[0]
    };
    speed / problem.block_scales()[index].sqrt()
}

/// The matrix G and the cones C with Gy ∈ C exactly when y lies in the friction set of μ = 1, or,
/// if `dual_set`, in the dual of that set.
fn cone_rows(
    problem: &Problem,
    friction: &Friction,
    dual_set: bool,
) -> (SparseMatrix, Vec<SupportedConeT<f64>>) {
    let (mut entries, mut cones, mut count): (Vec<Triplet>, _, _) = (Vec::new(), Vec::new(), 0);
    for (index, &block) in problem.blocks().iter().enumerate() {
        let (rows, cone): (Vec<[f64; 3]>, ConeOfSize) =
            match (block, friction.law_of(block).pyramid) {
                (Block::Bilateral, _) if !dual_set => continue,
                (Block::Bilateral, _) => (vec![[1.0, 0.0, 0.0]], SupportedConeT::ZeroConeT),
                _ if block.rows() == 1 || dual_set && block.friction() == 0.0 => {
                    (vec![[1.0, 0.0, 0.0]], SupportedConeT::NonnegativeConeT)
                }
                (Block::PlanarContact(_), _) => (
                    vec![[1.0, 1.0, 0.0], [1.0, -1.0, 0.0]],
                    SupportedConeT::NonnegativeConeT,
                ),
                (_, None) => (
                    vec![[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]],
                    SupportedConeT::SecondOrderConeT,
                ),
                (_, Some(pyramid)) if dual_set => (
                    pyramid
                        .directions
                        .iter()
                        .map(|&[x, y]| [1.0, x, y])
                        .collect(),
                    SupportedConeT::NonnegativeConeT,
                ),
                (_, Some(pyramid)) => {
                    let sides = pyramid
                        .side_normals
                        .iter()
                        .map(|&[x, y]| [pyramid.inradius(), -x, -y]);
                    (sides.collect(), SupportedConeT::NonnegativeConeT)
                }
            };
        cones.push(cone(rows.len()));
        for row in rows {
            entries.extend(
                problem
                    .block_rows(index)
                    .zip(row)
                    .map(|(column, value)| (count, column, value)),
            );
            count += 1;
        }
    }
    (
        SparseMatrix::assemble(count, problem.rows(), entries),
        cones,
    )
}

fn diagonal(values: &[f64]) -> SparseMatrix {
    SparseMatrix::assemble(
        values.len(),
        values.len(),
        values
            .iter()
            .enumerate()
            .map(|(at, &value)| (at, at, value)),
    )
}

fn compressed_columns(matrix: &SparseMatrix, factor: f64) -> CscMatrix<f64> {
    let transposed = matrix.transposed();
    let (offsets, rows, values) = transposed.compressed_rows();
    let values = values.iter().map(|value| value * factor).collect();
    CscMatrix::new(
        matrix.rows(),
        matrix.columns(),
        offsets.to_vec(),
        rows.to_vec(),
        values,
    )
}
