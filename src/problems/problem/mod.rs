//! The frictional contact problem, in either of its forms.

mod matrices;
mod products;

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::operator::global::GlobalSystem;
use super::operator::rigid::RigidSystem;
use super::operator::{Delassus, GlobalForm, RigidForm, RowGroups, WorkCounter};
use super::scales::BlockScales;
use super::slices::add_to;
use super::validation::{check_blocks, check_shape, check_vector};
use super::{
    Block, BlockKind, BlockList, BlockPart, Bounds, FrictionModel, FrictionSets, Laws, SparseMatrix,
};
use crate::common::{Result, ensure};

/// Find impulses γ and velocities u = Nγ + r that obey each block's law.
///
/// A problem is either *assembled* (N and r) or *matrix-free* (M, D, k and b, with N = DᵀM⁻¹D
/// and r = DᵀM⁻¹k + b). It keeps its input's numbers and row order. Every solver takes both forms.
///
/// A [`BlockList`] adds bounded rows, friction sets and compliance to either form. The compliance
/// is part of N wherever N is returned or applied.
///
/// A problem never changes, and a clone shares its numbers, so it is cheap to own one.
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
    data: Arc<ProblemData>,
    work: WorkCounter,
    /// N without the compliance, once a solver has formed it. Like the work, it belongs to one run.
    formed_delassus: Arc<OnceLock<SparseMatrix>>,
    path: Option<Arc<Path>>,
}

#[derive(Debug)]
struct ProblemData {
    /// A compliance of all zeros is left out.
    list: BlockList,
    groups: RowGroups,
    /// N without the compliance.
    delassus: Delassus,
    /// r.
    free_velocities: Vec<f64>,
    scales: BlockScales,
}

/// # Making a problem
impl Problem {
    /// A problem given by N and r.
    pub fn assembled(
        blocks: Vec<Block>,
        delassus: SparseMatrix,
        free_velocities: Vec<f64>,
    ) -> Result<Self> {
        Self::assembled_from(blocks.into(), delassus, free_velocities)
    }

    /// As [`Self::assembled`], for any kinds of block. The list's compliance is added to this N.
    pub fn assembled_from(
        blocks: BlockList,
        delassus: SparseMatrix,
        free_velocities: Vec<f64>,
    ) -> Result<Self> {
        check_blocks(&blocks)?;
        let rows = blocks.rows();
        check_shape("N", &delassus, rows, rows)?;
        check_vector("r", &free_velocities, rows)?;
        Self::new(blocks, Delassus::Assembled(delassus), free_velocities)
    }

    /// A problem given by Mv = Dγ + k and u = Dᵀv + b. D has a row for each degree of freedom.
    ///
    /// Rigid bodies are recognised, and then N is never formed for a sweep.
    ///
    /// ```
    /// use conebench::{Block, Problem, SparseMatrix};
    ///
    /// // A mass of 2 falls at speed 3 on a floor that sinks at speed 1.
    /// let mass = SparseMatrix::from_rows(&[[2.0, 0.0], [0.0, 2.0]])?;
    /// let up = SparseMatrix::from_rows(&[[0.0], [1.0]])?;
    /// let blocks = vec![Block::Unilateral];
    /// let problem = Problem::matrix_free(blocks, mass.clone(), &up, vec![0.0, -6.0], vec![1.0])?;
    /// assert_eq!(problem.velocities(&[4.0])?, [0.0]);
    ///
    /// assert_eq!(problem.mass(), Some(mass));
    /// assert_eq!(problem.directions(), Some(up));
    /// assert_eq!(problem.momentum(), Some(vec![0.0, -6.0]));
    /// assert_eq!(problem.bias(), Some(vec![1.0]));
    /// assert_eq!(problem.to_assembled()?.mass(), None);
    /// # Ok::<(), conebench::Error>(())
    /// ```
    pub fn matrix_free(
        blocks: Vec<Block>,
        mass: SparseMatrix,
        directions: &SparseMatrix,
        momentum: Vec<f64>,
        bias: Vec<f64>,
    ) -> Result<Self> {
        Self::matrix_free_from(blocks.into(), mass, directions, momentum, bias)
    }

    /// As [`Self::matrix_free`], for any kinds of block and with the list's compliance.
    pub fn matrix_free_from(
        blocks: BlockList,
        mass: SparseMatrix,
        directions: &SparseMatrix,
        momentum: Vec<f64>,
        bias: Vec<f64>,
    ) -> Result<Self> {
        let system = GlobalSystem {
            mass,
            jacobian: directions.transposed(),
            momentum,
            bias,
        };
        Self::of_system(blocks, system)
    }

    /// [`Self::matrix_free_from`] for a caller that has Dᵀ.
    pub(crate) fn of_system(blocks: BlockList, system: GlobalSystem) -> Result<Self> {
        check_blocks(&blocks)?;
        let rows = blocks.rows();
        let dofs = system.mass.rows();
        check_shape("M", &system.mass, dofs, dofs)?;
        if system.jacobian.rows() != rows || system.jacobian.columns() != dofs {
            check_shape("D", &system.jacobian.transposed(), dofs, rows)?;
        }
        check_vector("k", &system.momentum, dofs)?;
        check_vector("b", &system.bias, rows)?;
        let form = GlobalForm::new(&blocks.blocks, system)?;
        let free_velocities = form.free_velocities();
        Self::new(blocks, Delassus::Global(Box::new(form)), free_velocities)
    }

    /// A problem on rigid bodies, with each body's velocity in the absence of impulses, and b.
    pub(crate) fn rigid(
        blocks: BlockList,
        system: RigidSystem,
        free_motion: Vec<[f64; 6]>,
        bias: Vec<f64>,
    ) -> Result<Self> {
        let form = RigidForm {
            system,
            free_motion,
            bias,
        };
        let free_velocities = form.free_velocities(&blocks.blocks);
        Self::new(blocks, Delassus::Rigid(form), free_velocities)
    }

    fn new(mut list: BlockList, delassus: Delassus, free_velocities: Vec<f64>) -> Result<Self> {
        let is_zero = |compliance: &mut Vec<f64>| compliance.iter().all(|&value| value == 0.0);
        list.compliance.take_if(is_zero);
        let mut diagonal = delassus.diagonal(&list.blocks);
        if let Some(compliance) = &list.compliance {
            add_to(&mut diagonal, compliance);
        }
        let rows = diagonal.len();
        ensure!(
            u32::try_from(rows).is_ok(),
            "a problem can have at most {} rows",
            u32::MAX
        );
        check_vector("r", &free_velocities, rows)?;
        check_vector("the diagonal of N", &diagonal, rows)?;

        let data = ProblemData {
            scales: BlockScales::new(&mut list, &diagonal),
            groups: RowGroups::new(&list.blocks),
            list,
            delassus,
            free_velocities,
        };
        Ok(Self {
            data: Arc::new(data),
            work: WorkCounter::default(),
            formed_delassus: Arc::default(),
            path: None,
        })
    }

    /// The file that a command read it from, beside which a solver may find more about it.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub(crate) fn set_path(&mut self, path: &Path) {
        self.path = Some(path.into());
    }

    /// The same problem in the assembled form.
    pub fn to_assembled(&self) -> Result<Self> {
        Self::assembled_from(
            self.block_list().clone(),
            self.delassus_without_compliance().into_owned(),
            self.free_velocities().to_vec(),
        )
    }
}

/// # Blocks and rows
impl Problem {
    /// The blocks, in row order.
    #[inline]
    pub fn blocks(&self) -> &[Block] {
        &self.data.list.blocks
    }

    /// The blocks with all of their numbers and the compliance, to make another problem with.
    pub fn block_list(&self) -> &BlockList {
        &self.data.list
    }

    /// The bounds of the block with this index; `None` unless it is [`Block::Bounded`].
    pub fn bounds(&self, block: usize) -> Option<Bounds> {
        self.data.list.bounds(block)
    }

    /// The sets of the block with this index; `None` unless it is a [`Block::SetContact`].
    pub fn friction_sets(&self, block: usize) -> Option<&FrictionSets> {
        Some(&self.data.list.set_contact(block)?.given)
    }

    /// R, one number for each row; `None` if all are zero.
    #[inline]
    pub fn compliance(&self) -> Option<&[f64]> {
        self.data.list.compliance.as_deref()
    }

    /// The rows of the block with this index.
    ///
    /// # Panics
    /// If there is no such block.
    #[inline]
    pub fn block_rows(&self, block: usize) -> Range<usize> {
        self.data.groups.block_rows(block)
    }

    /// The length of γ, u and r.
    pub fn rows(&self) -> usize {
        self.data.free_velocities.len()
    }

    /// The number of contacts of all kinds.
    pub fn contacts(&self) -> usize {
        let blocks = self.blocks().iter();
        blocks.filter(|block| block.is_contact()).count()
    }

    /// m_i for each block: the mean diagonal entry of N_ii, or 1 if that is not positive.
    /// Friction sets are first made round, as the judge does.
    #[inline]
    pub fn block_scales(&self) -> &[f64] {
        &self.data.scales.of_blocks
    }

    /// 1/η of each block's projected step: m_i, or more where compliance makes that unstable.
    #[inline]
    pub(crate) fn step_scales(&self) -> &[f64] {
        self.data
            .scales
            .of_steps
            .as_deref()
            .unwrap_or(self.block_scales())
    }

    /// The nearest impulses that the model allows: each block's projection Π_K. It counts as one
    /// projection.
    ///
    /// ```
    /// use conebench::{Block, FrictionModel, Problem, SparseMatrix};
    ///
    /// let blocks = vec![Block::PlanarContact(1.0), Block::Unilateral, Block::Bilateral];
    /// let identity = SparseMatrix::from_triplets(4, 4, (0..4).map(|row| (row, row, 1.0)))?;
    /// let problem = Problem::assembled(blocks, identity, vec![0.0; 4])?;
    /// let nearest = problem.project(FrictionModel::COULOMB, &[0.0, 2.0, -1.0, -1.0])?;
    /// assert_eq!(nearest, [1.0, 1.0, 0.0, -1.0]);
    /// # Ok::<(), conebench::Error>(())
    /// ```
    pub fn project(&self, model: FrictionModel, impulses: &[f64]) -> Result<Vec<f64>> {
        self.check_impulses(impulses)?;
        self.work.add_projections(1);
        Ok(self.projection(&Laws::new(model), impulses))
    }

    /// [`Self::project`] for the impulse of one block. It is not counted.
    pub fn project_block(
        &self,
        model: FrictionModel,
        block: usize,
        impulse: &[f64],
    ) -> Result<Vec<f64>> {
        let part = self.part_for(block, impulse)?;
        let mut nearest = impulse.to_vec();
        Laws::new(model).constraint(&part).project(&mut nearest);
        Ok(nearest)
    }

    /// [`Self::with_slip`] for the velocity of one block.
    pub fn block_with_slip(
        &self,
        model: FrictionModel,
        block: usize,
        velocity: &[f64],
    ) -> Result<Vec<f64>> {
        let part = self.part_for(block, velocity)?;
        let mut modified = velocity.to_vec();
        add_slip(&Laws::new(model), &part, &mut modified);
        Ok(modified)
    }

    /// The block with this index, if there is one and these values are one for each of its rows.
    fn part_for(&self, block: usize, values: &[f64]) -> Result<BlockPart<'_>> {
        self.check_block(block)?;
        let part = self.part(block);
        ensure!(
            values.len() == part.rows.len(),
            "there are {} numbers, but block {block} has {} rows; give one for each row",
            values.len(),
            part.rows.len()
        );
        Ok(part)
    }

    /// û, which the model's law makes complementary to the impulses: these velocities, and under
    /// Coulomb's law the slip term on each contact's normal row.
    ///
    /// ```
    /// use conebench::{FrictionModel, ProblemFile};
    ///
    /// let json = r#"{"N": [[1,0,0],[0,1,0],[0,0,1]], "r": [-1,2,0], "mu": 0.5}"#;
    /// let problem = ProblemFile::parse(json)?.problem;
    /// let velocities = [1.0, 3.0, 4.0];
    /// assert_eq!(problem.with_slip(FrictionModel::COULOMB, &velocities)?, [3.5, 3.0, 4.0]);
    /// assert_eq!(problem.with_slip(FrictionModel::RELAXED, &velocities)?, velocities);
    /// # Ok::<(), conebench::Error>(())
    /// ```
    pub fn with_slip(&self, model: FrictionModel, velocities: &[f64]) -> Result<Vec<f64>> {
        ensure!(
            velocities.len() == self.rows(),
            "there are {} velocities, but the problem has {} rows; give one for each row",
            velocities.len(),
            self.rows()
        );
        let laws = Laws::new(model);
        let mut modified = velocities.to_vec();
        for part in self.block_parts() {
            add_slip(&laws, &part, &mut modified[part.rows.clone()]);
        }
        Ok(modified)
    }

    /// [`Self::project`] for impulses of the right length.
    pub(crate) fn projection(&self, laws: &Laws, impulses: &[f64]) -> Vec<f64> {
        let mut nearest = impulses.to_vec();
        for part in self.block_parts() {
            laws.constraint(&part).project(&mut nearest[part.rows]);
        }
        nearest
    }

    /// The block with this index, with its rows and its m_i.
    #[inline(always)]
    pub(crate) fn part(&self, index: usize) -> BlockPart<'_> {
        BlockPart {
            index,
            block: self.blocks()[index],
            rows: self.block_rows(index),
            scale: self.block_scales()[index],
            list: &self.data.list,
        }
    }

    /// Each block with its rows and its m_i.
    #[inline]
    pub(crate) fn block_parts(&self) -> impl Iterator<Item = BlockPart<'_>> {
        (0..self.blocks().len()).map(|index| self.part(index))
    }

    /// The blocks that are not [plain](Block::is_plain). It takes no time to find none.
    fn wider_blocks(&self) -> impl Iterator<Item = BlockPart<'_>> {
        let searched = if self.data.list.has_details() {
            self.blocks().len()
        } else {
            0
        };
        self.block_parts()
            .take(searched)
            .filter(|part| !part.block.is_plain())
    }

    /// The first bounded row or contact with friction sets.
    pub(crate) fn first_wider_block(&self) -> Option<BlockPart<'_>> {
        self.wider_blocks().next()
    }

    /// The contacts with friction sets.
    pub(crate) fn set_contacts(&self) -> impl Iterator<Item = BlockPart<'_>> {
        self.wider_blocks()
            .filter(|part| part.block.has_friction_sets())
    }

    /// The number of contacts with friction sets that a pyramid cannot stand for.
    pub(crate) fn unfaceted_contacts(&self) -> usize {
        let contacts = self.set_contacts();
        contacts.filter(|part| !part.takes_facets()).count()
    }

    /// Whether R > 0, which makes a semidefinite N definite.
    pub(crate) fn is_compliant_in_every_row(&self) -> bool {
        let compliance = self.compliance();
        compliance.is_some_and(|compliance| compliance.iter().all(|&value| value > 0.0))
    }

    /// Whether the relaxed law is a minimisation over the bodies' velocities, with no constraints.
    pub(crate) fn has_primal_form(&self) -> bool {
        self.is_matrix_free() && self.is_compliant_in_every_row()
    }

    /// Whether it has neither compliance, nor bounded rows, nor friction sets.
    pub(crate) fn is_plain(&self) -> bool {
        self.compliance().is_none() && self.first_wider_block().is_none()
    }

    /// The rows in groups of up to three.
    #[inline]
    pub(crate) fn groups(&self) -> &RowGroups {
        &self.data.groups
    }

    pub(crate) fn count_of(&self, kind: BlockKind) -> usize {
        let blocks = self.blocks().iter();
        blocks.filter(|block| block.kind() == kind).count()
    }

    /// For each row, the index of its block.
    pub(crate) fn row_owners(&self) -> Vec<usize> {
        let mut owners = Vec::with_capacity(self.rows());
        for (index, part) in self.block_parts().enumerate() {
            owners.resize(part.rows.end, index);
        }
        owners
    }

    /// For each row, the m_i of its block. The rows of friction sets have other units, so each has
    /// its own diagonal entry of N.
    pub(crate) fn row_scales(&self) -> Vec<f64> {
        let mut scales = Vec::with_capacity(self.rows());
        for part in self.block_parts() {
            scales.resize(part.rows.end, part.scale);
        }
        for part in self.set_contacts() {
            for (row, stretch) in part.rows.clone().zip(&part.set_contact().balanced.stretch) {
                scales[row] /= stretch * stretch;
            }
        }
        scales
    }

    /// How many blocks have no positive mean diagonal, so that their m_i does not follow the unit
    /// of mass.
    pub(crate) fn unscaled_blocks(&self) -> usize {
        self.data.scales.unscaled_blocks
    }

    fn check_block(&self, block: usize) -> Result<()> {
        let blocks = self.blocks().len();
        ensure!(
            block < blocks,
            "there is no block {block}; the problem has {blocks}, counted from 0"
        );
        Ok(())
    }

    pub(crate) fn check_impulses(&self, impulses: &[f64]) -> Result<()> {
        let given = impulses.len();
        let rows = self.rows();
        ensure!(
            given == rows,
            "there are {given} impulses, but the problem has {rows} rows; give one for each row"
        );
        Ok(())
    }
}

/// Makes û of a block's u.
fn add_slip(laws: &Laws, part: &BlockPart<'_>, velocity: &mut [f64]) {
    let constraint = laws.constraint(part);
    if constraint.is_coulomb() {
        velocity[0] += constraint.slip_term(velocity);
    }
}
