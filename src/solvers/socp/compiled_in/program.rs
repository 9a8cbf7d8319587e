//! The relaxed problem in Clarabel's form: minimise ½xᵀPx + qᵀx subject to b − Ax ∈ C.
//!
//! With S = diag(1, μ, μ)/√m_i for each block, γ = Sy turns K into the cone or pyramid of μ = 1,
//! and K* into its dual acting on Su. No entry is divided by μ. G is the matrix for which
//! Gy ∈ C says that y lies in the set at hand.

use clarabel::algebra::CscMatrix;
use clarabel::solver::{DefaultSolution, SupportedConeT};

use crate::problems::operator::global::GlobalSystem;
use crate::problems::{
    Block, BlockLaw, FrictionModel, Laws, Problem, SparseMatrix, Triplet, load_unit,
};

/// A block that separates at more than this many times the load is scaled down to the load.
/// Clarabel would otherwise lose the load's digits beside it, and from about 10⁷ on would take the
/// problem for infeasible.
const WIDE_GAP: f64 = 1e5;

/// What the program's x stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ProgramForm {
    /// Where M and D are known: minimise ½δvᵀMδv subject to S(Dᵀδv + r) in the dual set. It is as
    /// sparse as D, and y is made of its multipliers.
    Primal,
    /// Otherwise: minimise ½yᵀSNSy + (Sr)ᵀy over the set itself.
    Dual,
}

pub(super) struct ConicProgram {
    form: ProgramForm,
    /// The upper triangle of P.
    pub quadratic: CscMatrix<f64>,
    /// A.
    pub constraints: CscMatrix<f64>,
    /// C.
    pub cones: Vec<SupportedConeT<f64>>,
    /// GS in the primal form, and S in the dual one. It takes r into the program, and its transpose
    /// takes the program's answer to γ.
    map: SparseMatrix,
    /// The program's velocities are the problem's times this, so that the load is about 1.
    unit: f64,
    /// ‖N − Nᵀ‖/‖N‖, or that of M, before it was symmetrised.
    pub asymmetry: f64,
}

/// The parts of the program that depend on r.
pub(super) struct ProgramVectors {
    /// q.
    pub linear: Vec<f64>,
    /// b.
    pub offsets: Vec<f64>,
}

impl ConicProgram {
    pub fn new(problem: &Problem, model: FrictionModel) -> Self {
        let mut loads = Vec::with_capacity(problem.blocks().len());
        for part in problem.block_parts() {
            let load = part.block.load(&problem.free_velocities()[part.rows]);
            loads.push(load / part.scale.sqrt());
        }
        let unit = load_unit(loads.iter().copied());
        let scaling = scaling_matrix(problem, &loads, unit);
        let laws = Laws::new(model);
        match problem.global_system() {
            Some(system) => {
                let sets = ConeRows::of(problem, &laws, ProgramForm::Primal);
                Self::primal(&system, sets, &scaling, unit)
            }
            None => {
                let sets = ConeRows::of(problem, &laws, ProgramForm::Dual);
                Self::dual(&problem.delassus(), sets, scaling, unit)
            }
        }
    }

    /// With δv = Wx, where the diagonal W gives WMW a diagonal of 1: P = WMW and A = −GSDᵀW.
    fn primal(system: &GlobalSystem, sets: ConeRows, scaling: &SparseMatrix, unit: f64) -> Self {
        let mut weights = vec![1.0; system.mass.rows()];
        for (dof, weight) in weights.iter_mut().enumerate() {
            let mass = system.mass.entry(dof, dof);
            if mass > 0.0 {
                *weight = 1.0 / mass.sqrt();
            }
        }
        let weighting = diagonal(&weights);
        let map = sets.matrix.product(scaling);
        Self {
            form: ProgramForm::Primal,
            quadratic: upper_triangle(&weighting.product(&system.mass).product(&weighting)),
            constraints: negated(&map.product(&system.jacobian).product(&weighting)),
            cones: sets.cones,
            map,
            unit,
            asymmetry: system.mass.asymmetry(),
        }
    }

    /// With x = y: P = SNS and A = −G.
    fn dual(delassus: &SparseMatrix, sets: ConeRows, scaling: SparseMatrix, unit: f64) -> Self {
        Self {
            form: ProgramForm::Dual,
            quadratic: upper_triangle(&scaling.product(delassus).product(&scaling)),
            constraints: negated(&sets.matrix),
            cones: sets.cones,
            map: scaling,
            unit,
            asymmetry: delassus.asymmetry(),
        }
    }

    /// q and b for this r.
    pub fn vectors(&self, free_velocities: &[f64]) -> ProgramVectors {
        let mut mapped = self.map.times(free_velocities);
        for value in &mut mapped {
            *value *= self.unit;
        }
        match self.form {
            ProgramForm::Primal => ProgramVectors {
                linear: vec![0.0; self.constraints.n],
                offsets: mapped,
            },
            ProgramForm::Dual => ProgramVectors {
                linear: mapped,
                offsets: vec![0.0; self.constraints.m],
            },
        }
    }

    /// γ.
    pub fn impulses(&self, solution: &DefaultSolution<f64>) -> Vec<f64> {
        let answer = match self.form {
            ProgramForm::Primal => &solution.z,
            ProgramForm::Dual => &solution.x,
        };
        let scaled = self.map.transposed_times(answer);
        scaled.iter().map(|value| value / self.unit).collect()
    }
}

/// S. `loads` holds each block's load over √m_i, which is negative for an open gap.
fn scaling_matrix(problem: &Problem, loads: &[f64], unit: f64) -> SparseMatrix {
    let mut entries = Vec::with_capacity(problem.rows());
    for (part, load) in problem.block_parts().zip(loads) {
        let mut divisor = part.scale.sqrt();
        let gap = -load * unit;
        if gap > WIDE_GAP {
            divisor *= gap;
        }
        entries.push(1.0 / divisor);
        entries.resize(part.rows.end, part.block.friction() / divisor);
    }
    diagonal(&entries)
}

/// G and C.
struct ConeRows {
    matrix: SparseMatrix,
    cones: Vec<SupportedConeT<f64>>,
}

impl ConeRows {
    fn of(problem: &Problem, laws: &Laws, form: ProgramForm) -> Self {
        let mut entries: Vec<Triplet> = Vec::new();
        let mut cones = Vec::new();
        let mut rows = 0;
        for part in problem.block_parts() {
            let Some(set) = BlockSet::of(part.block, laws, form) else {
                continue;
            };
            cones.push(set.cone);
            for row in set.rows {
                for (column, value) in part.rows.clone().zip(row) {
                    entries.push((rows, column, value));
                }
                rows += 1;
            }
        }
        Self {
            matrix: SparseMatrix::assemble(rows, problem.rows(), entries),
            cones,
        }
    }
}

/// One block's rows of G, padded to three columns, and its cone of C.
struct BlockSet {
    rows: Vec<[f64; 3]>,
    cone: SupportedConeT<f64>,
}

impl BlockSet {
    const NORMAL: [f64; 3] = [1.0, 0.0, 0.0];

    /// The set of the block's velocity in the primal form, and of its impulse in the dual one.
    /// `None` if that is free.
    fn of(block: Block, laws: &Laws, form: ProgramForm) -> Option<Self> {
        let is_primal = form == ProgramForm::Primal;
        let set = match laws.of(block) {
            BlockLaw::Bilateral if is_primal => Self {
                rows: vec![Self::NORMAL],
                cone: SupportedConeT::ZeroConeT(1),
            },
            BlockLaw::Bilateral => return None,
            BlockLaw::Unilateral => Self::half_spaces(vec![Self::NORMAL]),
            // Without friction, the tangential velocities are free.
            BlockLaw::Wedge(_) | BlockLaw::Cone(_) | BlockLaw::Pyramid(..)
                if is_primal && block.friction() == 0.0 =>
            {
                Self::half_spaces(vec![Self::NORMAL])
            }
            // The wedge and the round cone are their own duals.
            BlockLaw::Wedge(_) => Self::half_spaces(vec![[1.0, 1.0, 0.0], [1.0, -1.0, 0.0]]),
            BlockLaw::Cone(_) => Self {
                rows: vec![Self::NORMAL, [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]],
                cone: SupportedConeT::SecondOrderConeT(3),
            },
            // A pyramid's dual has a side for each of its edges.
            BlockLaw::Pyramid(_, pyramid) if is_primal => {
                let edges = pyramid.directions.iter();
                Self::half_spaces(edges.map(|&[x, y]| [1.0, x, y]).collect())
            }
            BlockLaw::Pyramid(_, pyramid) => {
                let sides = pyramid.side_normals.iter();
                Self::half_spaces(sides.map(|&[x, y]| [pyramid.inradius(), -x, -y]).collect())
            }
        };
        Some(set)
    }

    /// The set in which each of these rows is non-negative.
    fn half_spaces(rows: Vec<[f64; 3]>) -> Self {
        Self {
            cone: SupportedConeT::NonnegativeConeT(rows.len()),
            rows,
        }
    }
}

fn diagonal(values: &[f64]) -> SparseMatrix {
    let entries = (0..values.len()).map(|index| (index, index, values[index]));
    SparseMatrix::assemble(values.len(), values.len(), entries)
}

/// Of the symmetric part.
fn upper_triangle(matrix: &SparseMatrix) -> CscMatrix<f64> {
    compressed_columns(&matrix.symmetric_part()).to_triu()
}

fn negated(matrix: &SparseMatrix) -> CscMatrix<f64> {
    let mut negated = compressed_columns(matrix);
    for value in &mut negated.nzval {
        *value = -*value;
    }
    negated
}

fn compressed_columns(matrix: &SparseMatrix) -> CscMatrix<f64> {
    let transposed = matrix.transposed();
    let (offsets, rows, values) = transposed.compressed_rows();
    CscMatrix::new(
        matrix.rows(),
        matrix.columns(),
        offsets.to_vec(),
        rows.to_vec(),
        values.to_vec(),
    )
}
