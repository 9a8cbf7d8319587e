//! The frictional contact problem, in either of its forms.

use std::borrow::Cow;
use std::ops::Range;

use super::global::{GlobalSystem, InverseMass};
use super::islands::components;
use super::rigid::RigidSystem;
use super::{Block, SparseMatrix, recognise};
use crate::common::{Result, ensure};

/// Find impulses γ and velocities u = Nγ + r that obey each block's law.
///
/// A problem is either *assembled* (N and r) or *matrix-free* (M, D, k and b, with N = DᵀM⁻¹D
/// and r = DᵀM⁻¹k + b). It keeps its input's numbers and row order. Every solver takes both forms.
///
/// ```
/// use conebench::{Block, Problem, SparseMatrix};
///
/// let identity = SparseMatrix::from_rows(&[[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]])?;
/// let problem = Problem::assembled(vec![Block::Contact(0.5)], identity, vec![-1.0, 2.0, 0.0])?;
/// assert_eq!(problem.velocities(&[1.0, -0.5, 0.0])?, [0.0, 1.5, 0.0]);
/// # Ok::<(), conebench::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Problem {
    blocks: Vec<Block>,
    /// The first row of each block, then the number of rows.
    starts: Vec<usize>,
    free_velocities: Vec<f64>,
    /// m_i: the mean diagonal entry of N_ii, or 1 if that is not positive.
    block_scales: Vec<f64>,
    /// The blocks whose m_i is 1 for want of a positive diagonal.
    unscaled_blocks: usize,
    form: Form,
}

#[derive(Clone, Debug)]
enum Form {
    Assembled(SparseMatrix),
    /// The judge works on `system`, as it was given; sweeps work on `rigid` where there is one.
    Global {
        system: Box<GlobalSystem>,
        inverse_mass: InverseMass,
        rigid: Option<RigidSystem>,
    },
    /// Straight from the time stepper. `free_motion` is M⁻¹k for each body.
    Rigid {
        system: RigidSystem,
        free_motion: Vec<[f64; 6]>,
        bias: Vec<f64>,
    },
}

impl Problem {
    /// A problem given by N and r.
    pub fn assembled(
        blocks: Vec<Block>,
        delassus: SparseMatrix,
        free_velocities: Vec<f64>,
    ) -> Result<Self> {
        let rows = checked_rows(&blocks)?;
        check_shape("N", &delassus, rows, rows)?;
        check_vector("r", &free_velocities, rows)?;
        let diagonal: Vec<f64> = (0..rows).map(|row| delassus.entry(row, row)).collect();
        Self::new(
            blocks,
            free_velocities,
            &diagonal,
            Form::Assembled(delassus),
        )
    }

    /// A problem given by Mv = Dγ + k and u = Dᵀv + b. D has a row for each degree of freedom.
    ///
    /// Rigid bodies are recognised, and then N is never formed for a sweep.
    pub fn matrix_free(
        blocks: Vec<Block>,
        mass: SparseMatrix,
        directions: &SparseMatrix,
        momentum: Vec<f64>,
        bias: Vec<f64>,
    ) -> Result<Self> {
        let (rows, dofs) = (checked_rows(&blocks)?, mass.rows());
        check_shape("M", &mass, dofs, dofs)?;
        check_shape("D", directions, dofs, rows)?;
        check_vector("k", &momentum, dofs)?;
        check_vector("b", &bias, rows)?;
        let inverse_mass = InverseMass::new(&mass)?;
        let system = Box::new(GlobalSystem {
            mass,
            jacobian: directions.transposed(),
            momentum,
            bias,
        });
        let free_velocities = plus(
            system
                .jacobian
                .times(&inverse_mass.times(system.momentum.clone())),
            &system.bias,
        );
        let diagonal = inverse_mass.delassus_diagonal(&system.jacobian);
        let rigid = recognise::rigid_system(&system, &blocks);
        Self::new(
            blocks,
            free_velocities,
            &diagonal,
            Form::Global {
                system,
                inverse_mass,
                rigid,
            },
        )
    }

    /// A problem on rigid bodies, with each body's velocity in the absence of impulses.
    pub(crate) fn rigid(
        blocks: Vec<Block>,
        system: RigidSystem,
        free_motion: Vec<[f64; 6]>,
        bias: Vec<f64>,
    ) -> Result<Self> {
        let free_velocities = plus(system.row_velocities(&blocks, &free_motion), &bias);
        let mut diagonal = Vec::with_capacity(bias.len());
        for (index, block) in blocks.iter().enumerate() {
            let entries = system.diagonal_block(index, block.rows());
            diagonal.extend((0..block.rows()).map(|row| entries[row][row]));
        }
        Self::new(
            blocks,
            free_velocities,
            &diagonal,
            Form::Rigid {
                system,
                free_motion,
                bias,
            },
        )
    }

    fn new(
        blocks: Vec<Block>,
        free_velocities: Vec<f64>,
        diagonal: &[f64],
        form: Form,
    ) -> Result<Self> {
        ensure!(
            u32::try_from(diagonal.len()).is_ok(),
            "a problem can have at most {} rows",
            u32::MAX
        );
        check_vector("r", &free_velocities, diagonal.len())?;
        check_vector("the diagonal of N", diagonal, diagonal.len())?;
        let mut starts = Vec::with_capacity(blocks.len() + 1);
        starts.push(0);
        blocks
            .iter()
            .for_each(|block| starts.push(starts[starts.len() - 1] + block.rows()));
        let mut block_scales = Vec::with_capacity(blocks.len());
        let mut unscaled_blocks = 0;
        for span in starts.windows(2) {
            let mean = diagonal[span[0]..span[1]].iter().sum::<f64>() / (span[1] - span[0]) as f64;
            if mean > 0.0 {
                block_scales.push(mean);
            } else {
                block_scales.push(1.0);
                unscaled_blocks += 1;
            }
        }
        Ok(Self {
            blocks,
            starts,
            free_velocities,
            block_scales,
            unscaled_blocks,
            form,
        })
    }

    /// The blocks, in row order.
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// The rows of the block with this index.
    ///
    /// # Panics
    /// If there is no such block.
    #[inline]
    pub fn block_rows(&self, block: usize) -> Range<usize> {
        self.starts[block]..self.starts[block + 1]
    }

    /// The length of γ, u and r.
    pub fn rows(&self) -> usize {
        self.free_velocities.len()
    }

    /// The number of 3D and 2D contacts.
    pub fn contacts(&self) -> usize {
        self.blocks.iter().filter(|block| block.rows() > 1).count()
    }

    /// r: the velocities in the absence of impulses.
    pub fn free_velocities(&self) -> &[f64] {
        &self.free_velocities
    }

    /// m_i for each block: the mean diagonal entry of N_ii, or 1 if that is not positive.
    pub fn block_scales(&self) -> &[f64] {
        &self.block_scales
    }

    /// How many blocks have no positive mean diagonal, so that their m_i does not follow the unit of mass.
    pub(crate) fn unscaled_blocks(&self) -> usize {
        self.unscaled_blocks
    }

    /// u = Nγ + r.
    pub fn velocities(&self, impulses: &[f64]) -> Result<Vec<f64>> {
        self.check_impulses(impulses)?;
        Ok(self.velocities_at(impulses))
    }

    /// N. A matrix-free problem forms it anew on each call.
    pub fn delassus(&self) -> Cow<'_, SparseMatrix> {
        match &self.form {
            Form::Assembled(delassus) => Cow::Borrowed(delassus),
            Form::Global {
                system,
                inverse_mass,
                ..
            } => Cow::Owned(inverse_mass.delassus(&system.jacobian)),
            Form::Rigid {
                system,
                free_motion,
                bias,
            } => {
                let jacobian = system.to_global(&self.blocks, free_motion, bias).jacobian;
                Cow::Owned(InverseMass::Explicit(system.inverse_mass()).delassus(&jacobian))
            }
        }
    }

    /// The same problem in the assembled form.
    pub fn to_assembled(&self) -> Result<Self> {
        Self::assembled(
            self.blocks.clone(),
            self.delassus().into_owned(),
            self.free_velocities.clone(),
        )
    }

    /// The number of degrees of freedom; `None` for an assembled problem.
    pub fn degrees_of_freedom(&self) -> Option<usize> {
        match &self.form {
            Form::Assembled(_) => None,
            Form::Global { system, .. } => Some(system.mass.rows()),
            Form::Rigid { system, .. } => Some(6 * (system.bodies.len() - 1)),
        }
    }

    /// ‖A − Aᵀ‖/‖A‖ of N if it is given, else of M.
    pub(crate) fn asymmetry(&self) -> f64 {
        match &self.form {
            Form::Assembled(delassus) => delassus.asymmetry(),
            Form::Global { system, .. } => system.mass.asymmetry(),
            Form::Rigid { .. } => 0.0,
        }
    }

    pub(crate) fn count(&self, kind: Block) -> usize {
        self.blocks.iter().filter(|&&block| block == kind).count()
    }

    pub(crate) fn check_impulses(&self, impulses: &[f64]) -> Result<()> {
        let (given, rows) = (impulses.len(), self.rows());
        ensure!(
            given == rows,
            "there are {given} impulses, but the problem has {rows} rows; give one for each row"
        );
        Ok(())
    }

    /// [`Self::velocities`] for impulses of the right length.
    pub(crate) fn velocities_at(&self, impulses: &[f64]) -> Vec<f64> {
        plus(self.response(impulses), &self.free_velocities)
    }

    /// Nγ.
    pub(crate) fn response(&self, impulses: &[f64]) -> Vec<f64> {
        match &self.form {
            Form::Assembled(delassus) => delassus.times(impulses),
            Form::Global {
                system,
                inverse_mass,
                ..
            } => system
                .jacobian
                .times(&inverse_mass.times(system.jacobian.transposed_times(impulses))),
            Form::Rigid { system, .. } => system.row_velocities(
                &self.blocks,
                &system.velocity_changes(&self.blocks, impulses),
            ),
        }
    }

    /// Nᵀγ.
    pub(crate) fn transposed_response(&self, impulses: &[f64]) -> Vec<f64> {
        if self.degrees_of_freedom().is_some() && self.asymmetry() == 0.0 {
            self.response(impulses)
        } else {
            self.delassus().transposed_times(impulses)
        }
    }

    /// M⁻¹Dγ; `None` for an assembled problem.
    pub(crate) fn body_response(&self, impulses: &[f64]) -> Option<Vec<f64>> {
        match &self.form {
            Form::Assembled(_) => None,
            Form::Global {
                system,
                inverse_mass,
                ..
            } => Some(inverse_mass.times(system.jacobian.transposed_times(impulses))),
            Form::Rigid { system, .. } => {
                Some(system.velocity_changes(&self.blocks, impulses)[1..].concat())
            }
        }
    }

    /// v = M⁻¹(Dγ + k); `None` for an assembled problem.
    pub(crate) fn body_velocities(&self, impulses: &[f64]) -> Option<Vec<f64>> {
        let change = self.body_response(impulses)?;
        match &self.form {
            Form::Assembled(_) => None,
            Form::Global {
                system,
                inverse_mass,
                ..
            } => Some(plus(change, &inverse_mass.times(system.momentum.clone()))),
            Form::Rigid { free_motion, .. } => Some(plus(change, free_motion[1..].as_flattened())),
        }
    }

    /// M, Dᵀ, k and b; `None` for an assembled problem.
    pub(crate) fn global_system(&self) -> Option<Cow<'_, GlobalSystem>> {
        match &self.form {
            Form::Assembled(_) => None,
            Form::Global { system, .. } => Some(Cow::Borrowed(system)),
            Form::Rigid {
                system,
                free_motion,
                bias,
            } => Some(Cow::Owned(system.to_global(
                &self.blocks,
                free_motion,
                bias,
            ))),
        }
    }

    pub(crate) fn rigid_system(&self) -> Option<&RigidSystem> {
        match &self.form {
            Form::Assembled(_) => None,
            Form::Global { rigid, .. } => rigid.as_ref(),
            Form::Rigid { system, .. } => Some(system),
        }
    }

    /// The problem whose impulses and velocities are this one's times an orthogonal matrix.
    pub(crate) fn in_frames(&self, rotation: &SparseMatrix) -> Result<Self> {
        let Some(system) = self.global_system() else {
            let delassus = rotation
                .product(&self.delassus())
                .product(&rotation.transposed());
            return Self::assembled(
                self.blocks.clone(),
                delassus,
                rotation.times(&self.free_velocities),
            );
        };
        let directions = rotation.product(&system.jacobian).transposed();
        Self::matrix_free(
            self.blocks.clone(),
            system.mass.clone(),
            &directions,
            system.momentum.clone(),
            rotation.times(&system.bias),
        )
    }

    /// The problem of these blocks alone, whose indices rise. It keeps the form, and the bodies that they move.
    pub(crate) fn subset(&self, kept: &[usize]) -> Result<Self> {
        let blocks = kept.iter().map(|&block| self.blocks[block]).collect();
        let rows: Vec<usize> = kept
            .iter()
            .flat_map(|&block| self.block_rows(block))
            .collect();
        let pick = |values: &[f64], indices: &[usize]| {
            indices.iter().map(|&index| values[index]).collect()
        };
        let Some(system) = self.global_system() else {
            return Self::assembled(
                blocks,
                self.delassus().principal(&rows),
                pick(&self.free_velocities, &rows),
            );
        };
        let mut loaded = vec![false; system.mass.rows()];
        rows.iter()
            .flat_map(|&row| system.jacobian.row(row))
            .for_each(|(dof, _)| loaded[dof] = true);
        let body_size = self
            .rigid_system()
            .map_or(1, |rigid| loaded.len() / (rigid.bodies.len() - 1).max(1))
            .max(1);
        let couplings = system
            .mass
            .triplets()
            .map(|(row, column, _)| (row, column))
            .chain((0..loaded.len()).map(|dof| (dof, dof - dof % body_size)));
        let mut dofs: Vec<usize> = components(loaded.len(), couplings)
            .into_iter()
            .filter(|part| part.iter().any(|&dof| loaded[dof]))
            .flatten()
            .collect();
        dofs.sort_unstable();
        let directions = system.jacobian.part(&rows, &dofs).transposed();
        Self::matrix_free(
            blocks,
            system.mass.principal(&dofs),
            &directions,
            pick(&system.momentum, &dofs),
            pick(&system.bias, &rows),
        )
    }

    /// For each row, the index of its block.
    pub(crate) fn row_owners(&self) -> Vec<usize> {
        self.blocks
            .iter()
            .enumerate()
            .flat_map(|(index, block)| std::iter::repeat_n(index, block.rows()))
            .collect()
    }
}

fn plus(mut sum: Vec<f64>, addend: &[f64]) -> Vec<f64> {
    sum.iter_mut()
        .zip(addend)
        .for_each(|(sum, addend)| *sum += addend);
    sum
}

fn checked_rows(blocks: &[Block]) -> Result<usize> {
    for (index, block) in blocks.iter().filter(|block| block.rows() > 1).enumerate() {
        let mu = block.friction();
        // Beyond this bound μ² overflows in the projection.
        ensure!(
            (0.0..=1e100).contains(&mu),
            "contact {index} (counted from 0) has the friction coefficient mu = {mu:?}; it must be finite and at least 0"
        );
    }
    Ok(blocks.iter().map(|block| block.rows()).sum())
}

fn check_shape(name: &str, matrix: &SparseMatrix, rows: usize, columns: usize) -> Result<()> {
    let (found_rows, found_columns) = (matrix.rows(), matrix.columns());
    ensure!(
        (found_rows, found_columns) == (rows, columns),
        "{name} is {found_rows} by {found_columns}, but must be {rows} by {columns}"
    );
    Ok(())
}

fn check_vector(name: &str, values: &[f64], length: usize) -> Result<()> {
    ensure!(
        values.len() == length,
        "{name} has {} entries, but must have {length}",
        values.len()
    );
    for (index, value) in values.iter().enumerate() {
        ensure!(
            value.is_finite(),
            "entry {index} of {name} is {value}; it must be finite"
        );
    }
    Ok(())
}
