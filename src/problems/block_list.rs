//! A problem's blocks with all of their numbers, and its compliance.

use super::Block;
use super::bounds::Bounds;
use super::friction_sets::{FrictionSets, SetContact, largest};

/// The laws of a problem's rows, where a list of [`Block`]s cannot say all: bounded rows, friction
/// sets and compliance. The numbers are checked when a problem is made of it.
///
/// ```
/// use conebench::{Block, BlockList, Problem, SparseMatrix};
///
/// let mut blocks = BlockList::new();
/// // A motor, then a contact with sliding and rolling friction.
/// blocks.push_bounded(-2.0, 2.0);
/// blocks.push_contact(&[[0.5, 0.5], [0.01, 0.01]]);
/// blocks.set_compliance(vec![0.0, 0.5, 0.0, 0.0, 0.0, 0.0]);
///
/// let identity = SparseMatrix::from_triplets(6, 6, (0..6).map(|row| (row, row, 1.0)))?;
/// let problem = Problem::assembled_from(blocks, identity, vec![0.0; 6])?;
/// assert_eq!(problem.blocks()[0], Block::Bounded);
/// assert_eq!(problem.bounds(0).unwrap().upper, 2.0);
/// assert_eq!(problem.velocities(&[1.0; 6])?, [1.0, 1.5, 1.0, 1.0, 1.0, 1.0]);
/// # Ok::<(), conebench::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct BlockList {
    pub(super) blocks: Vec<Block>,
    /// One for each block, up to the last that has any.
    details: Vec<BlockDetail>,
    /// R, one number for each row.
    pub(super) compliance: Option<Vec<f64>>,
}

/// The numbers of a block that do not fit in a [`Block`].
#[derive(Clone, Debug)]
enum BlockDetail {
    None,
    Bounds(Bounds),
    Sets(Box<SetContact>),
}

impl From<Vec<Block>> for BlockList {
    fn from(blocks: Vec<Block>) -> Self {
        Self {
            blocks,
            ..Self::default()
        }
    }
}

impl BlockList {
    /// A list with no blocks and no compliance.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a 3D or 2D contact, a unilateral row or a bilateral row.
    pub fn push(&mut self, block: Block) {
        self.blocks.push(block);
    }

    /// Adds a row with `lower` ≤ γ ≤ `upper`. An absent bound is infinite. Bounds that make a
    /// unilateral or a bilateral row give that block.
    pub fn push_bounded(&mut self, lower: f64, upper: f64) {
        let bounds = Bounds { lower, upper };
        if bounds == Bounds::NONE {
            self.push(Block::Bilateral);
        } else if bounds == Bounds::NOT_NEGATIVE {
            self.push(Block::Unilateral);
        } else {
            self.push_with(Block::Bounded, BlockDetail::Bounds(bounds));
        }
    }

    /// Adds a contact with these friction sets, each of which lists its rows' coefficients. Sets
    /// that make a plain contact, or with none a unilateral row, give that block.
    pub fn push_contact<Set: AsRef<[f64]>>(&mut self, sets: &[Set]) {
        let Some(first_set) = sets.first().map(Set::as_ref) else {
            self.push(Block::Unilateral);
            return;
        };
        match *first_set {
            [mu] if sets.len() == 1 => self.push(Block::PlanarContact(mu)),
            [mu, other] if sets.len() == 1 && mu == other => self.push(Block::Contact(mu)),
            _ => {
                let given = FrictionSets::new(sets);
                let block = Block::SetContact {
                    rows: u32::try_from(given.coefficients().len()).unwrap_or(u32::MAX),
                    mu: largest(first_set),
                };
                self.push_with(block, BlockDetail::Sets(Box::new(SetContact::new(given))));
            }
        }
    }

    /// Sets R ≥ 0, one number for each row, so that u = (N + diag R)γ + r.
    pub fn set_compliance(&mut self, compliance: Vec<f64>) {
        self.compliance = Some(compliance);
    }

    /// The number of rows so far.
    pub fn rows(&self) -> usize {
        self.blocks.iter().map(|block| block.rows()).sum()
    }

    /// Adds a block of another list, without its compliance.
    pub(crate) fn push_copy(&mut self, other: &Self, index: usize) {
        match other.details.get(index) {
            None | Some(BlockDetail::None) => self.push(other.blocks[index]),
            Some(detail) => self.push_with(other.blocks[index], detail.clone()),
        }
    }

    /// The same list, in which every contact has this μ. One with several friction sets has them
    /// all scaled alike, so that the largest coefficient of its first is μ.
    pub(super) fn with_friction(&self, mu: f64) -> Self {
        let mut changed = Self {
            compliance: self.compliance.clone(),
            ..Self::default()
        };
        for (index, &block) in self.blocks.iter().enumerate() {
            match block {
                Block::Contact(_) | Block::PlanarContact(_) => {
                    changed.push(block.kind().with_friction(mu));
                }
                Block::SetContact { mu: own, .. } if own > 0.0 => {
                    let given = self.set_contact(index).map(|contact| &contact.given);
                    let mut sets = Vec::new();
                    for set in given.into_iter().flat_map(FrictionSets::iter) {
                        sets.push(Vec::from_iter(set.iter().map(|each| mu * (each / own))));
                    }
                    changed.push_contact(&sets);
                }
                Block::SetContact { .. }
                | Block::Unilateral
                | Block::Bilateral
                | Block::Bounded => {
                    changed.push_copy(self, index);
                }
            }
        }
        changed
    }

    fn push_with(&mut self, block: Block, detail: BlockDetail) {
        self.details.resize(self.blocks.len(), BlockDetail::None);
        self.details.push(detail);
        self.blocks.push(block);
    }

    /// Whether some block is not [plain](Block::is_plain).
    pub(super) fn has_details(&self) -> bool {
        !self.details.is_empty()
    }

    #[inline]
    pub(super) fn bounds(&self, index: usize) -> Option<Bounds> {
        match self.details.get(index)? {
            BlockDetail::Bounds(bounds) => Some(*bounds),
            BlockDetail::None | BlockDetail::Sets(_) => None,
        }
    }

    #[inline]
    pub(super) fn set_contact(&self, index: usize) -> Option<&SetContact> {
        match self.details.get(index)? {
            BlockDetail::Sets(contact) => Some(contact),
            BlockDetail::None | BlockDetail::Bounds(_) => None,
        }
    }

    pub(super) fn set_contact_mut(&mut self, index: usize) -> Option<&mut SetContact> {
        match self.details.get_mut(index)? {
            BlockDetail::Sets(contact) => Some(contact),
            BlockDetail::None | BlockDetail::Bounds(_) => None,
        }
    }
}
