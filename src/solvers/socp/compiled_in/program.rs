//! The relaxed problem in Clarabel's form: minimise ½xᵀPx + qᵀx subject to b − Ax ∈ C.
//!
//! With S = diag(1, μ, μ)/√m_i for each block, γ = Sy turns K into the cone or pyramid of μ = 1,
//! and K* into its dual acting on Su. No entry is divided by μ. In friction sets each row has its
//! own μ. Gy + h ∈ C says that y lies in the set at hand.

use clarabel::algebra::CscMatrix;
use clarabel::solver::{DefaultSolution, SupportedConeT};

use super::cone_rows::ConeRows;
use crate::problems::operator::global::GlobalSystem;
use crate::problems::{FrictionModel, Laws, Problem, SparseMatrix, Triplet, load_unit};

/// A block that separates at more than this many times the load is scaled down to the load.
/// Clarabel would otherwise lose the load's digits beside it, and from about 10⁷ on would take the
/// problem for infeasible.
const WIDE_GAP: f64 = 1e5;

/// What the program's x stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ProgramForm {
    /// For a plain problem whose M and D are known: minimise ½δvᵀMδv subject to S(Dᵀδv + r) in the
    /// dual set. It is as sparse as D, and y is made of its multipliers.
    Primal,
    /// Otherwise: minimise ½yᵀSNSy + (Sr)ᵀy over the set itself. x starts with y. Where M and D are
    /// known it goes on with δv = M⁻¹DSy, so that N is not formed.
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
    /// h, which is b in the dual form.
    offsets: Vec<f64>,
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
            let load = part.load(problem.free_velocities(), 1.0);
            loads.push(load / part.scale.sqrt());
        }
        let unit = load_unit(loads.iter().copied());
        let scaling = scaling_diagonal(problem, &loads, unit);
        let impulse_units: Vec<f64> = scaling.iter().map(|entry| entry / unit).collect();
        let scaling = SparseMatrix::diagonal(&scaling);
        let laws = Laws::new(model);

        let Some(system) = problem.global_system() else {
            let sets = ConeRows::of_impulses(problem, &laws, &impulse_units);
            return Self::dual(&problem.delassus(), sets, scaling, unit);
        };
        if problem.compliance().is_none()
            && let Some(sets) = ConeRows::of_velocities(problem, &laws)
        {
            return Self::primal(&system, sets, &scaling, unit);
        }
        let sets = ConeRows::of_impulses(problem, &laws, &impulse_units);
        Self::dual_with_bodies(&system, problem.compliance(), sets, scaling, unit)
    }

    /// With δv = Wx: P = WMW and A = −GSDᵀW.
    fn primal(system: &GlobalSystem, sets: ConeRows, scaling: &SparseMatrix, unit: f64) -> Self {
        let weighting = mass_weighting(&system.mass);
        let map = sets.matrix().product(scaling);
        Self {
            form: ProgramForm::Primal,
            quadratic: upper_triangle(&weighting.product(&system.mass).product(&weighting)),
            constraints: negated(&map.product(&system.jacobian).product(&weighting)),
            cones: sets.cones,
            offsets: sets.offsets,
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
            constraints: negated(&sets.matrix()),
            cones: sets.cones,
            offsets: sets.offsets,
            map: scaling,
            unit,
            asymmetry: delassus.asymmetry(),
        }
    }

    /// With x = (y, W⁻¹δv), and the second row of A an equation:
    ///
    ///   P = ┌ SRS   0  ┐    A = −┌  G     0   ┐
    ///       └  0   WMW ┘         └ WDS  −WMW  ┘
    fn dual_with_bodies(
        system: &GlobalSystem,
        compliance: Option<&[f64]>,
        mut sets: ConeRows,
        scaling: SparseMatrix,
        unit: f64,
    ) -> Self {
        let rows = scaling.rows();
        let dofs = system.mass.rows();
        let set_rows = sets.offsets.len();
        let weighting = mass_weighting(&system.mass);
        let mass = weighting
            .product(&system.mass.symmetric_part())
            .product(&weighting);
        let directions = weighting
            .product(&system.jacobian.transposed())
            .product(&scaling);

        let mut quadratic: Vec<Triplet> = placed(&mass, rows, rows).collect();
        if let Some(compliance) = compliance {
            let scaled = scaling
                .product(&SparseMatrix::diagonal(compliance))
                .product(&scaling);
            quadratic.extend(scaled.triplets());
        }
        let mut constraints: Vec<Triplet> = sets.matrix().triplets().collect();
        constraints.extend(placed(&directions, set_rows, 0));
        constraints.extend(
            placed(&mass, set_rows, rows).map(|(row, column, value)| (row, column, -value)),
        );
        sets.cones.push(SupportedConeT::ZeroConeT(dofs));
        sets.offsets.resize(set_rows + dofs, 0.0);
        Self {
            form: ProgramForm::Dual,
            quadratic: upper_triangle(&SparseMatrix::assemble(rows + dofs, rows + dofs, quadratic)),
            constraints: negated(&SparseMatrix::assemble(
                set_rows + dofs,
                rows + dofs,
                constraints,
            )),
            cones: sets.cones,
            offsets: sets.offsets,
            map: scaling,
            unit,
            asymmetry: system.mass.asymmetry(),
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
            ProgramForm::Dual => {
                mapped.resize(self.constraints.n, 0.0);
                ProgramVectors {
                    linear: mapped,
                    offsets: self.offsets.clone(),
                }
            }
        }
    }

    /// γ.
    pub fn impulses(&self, solution: &DefaultSolution<f64>) -> Vec<f64> {
        let answer = match self.form {
            ProgramForm::Primal => &solution.z,
            ProgramForm::Dual => &solution.x[..self.map.rows()],
        };
        let scaled = self.map.transposed_times(answer);
        scaled.iter().map(|value| value / self.unit).collect()
    }
}

/// The diagonal of S. `loads` holds each block's load over √m_i, which is negative for an open gap.
fn scaling_diagonal(problem: &Problem, loads: &[f64], unit: f64) -> Vec<f64> {
    let scales = problem.row_scales();
    let mut entries = Vec::with_capacity(problem.rows());
    for (part, load) in problem.block_parts().zip(loads) {
        let mut divisor = scales[part.rows.start].sqrt();
        let gap = -load * unit;
        if gap > WIDE_GAP {
            divisor *= gap;
        }
        if let Some(sets) = problem.friction_sets(part.index) {
            entries.extend(sets.coefficients().iter().map(|mu| mu / divisor));
        } else {
            entries.push(1.0 / divisor);
            entries.resize(part.rows.end, part.block.friction() / divisor);
        }
    }
    entries
}

/// The diagonal W that gives WMW a diagonal of 1.
fn mass_weighting(mass: &SparseMatrix) -> SparseMatrix {
    let mut weights = vec![1.0; mass.rows()];
    for (dof, weight) in weights.iter_mut().enumerate() {
        let entry = mass.entry(dof, dof);
        if entry > 0.0 {
            *weight = 1.0 / entry.sqrt();
        }
    }
    SparseMatrix::diagonal(&weights)
}

/// A matrix's entries as part of a larger one, in which it starts at this row and column.
fn placed(
    matrix: &SparseMatrix,
    first_row: usize,
    first_column: usize,
) -> impl Iterator<Item = Triplet> {
    let entries = matrix.triplets();
    entries.map(move |(row, column, value)| (first_row + row, first_column + column, value))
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
