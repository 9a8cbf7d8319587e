//! The words by which problems are sorted into kinds.

use crate::common::named_enum;
use crate::problems::{Block, Problem};

named_enum! {
    /// Something that a problem has or is. Most problems are of several kinds.
    #[non_exhaustive]
    pub enum ProblemKind {
        /// It is given by N and r.
        Assembled = "assembled",
        /// It is given by M, D, k and b.
        MatrixFree = "matrix-free",
        /// It has contacts of three rows.
        Spatial = "3d",
        /// It has contacts of two rows.
        Planar = "2d",
        /// It has contacts with torsional, rolling or anisotropic friction.
        FrictionSets = "friction-sets",
        /// It has unilateral rows.
        Unilateral = "unilateral",
        /// It has bilateral rows.
        Joints = "joints",
        /// It has bounded rows.
        Bounded = "bounded",
        /// It has compliance.
        Compliant = "compliant",
    }
}

impl ProblemKind {
    pub(super) fn all_of(problem: &Problem) -> Vec<Self> {
        let form = if problem.is_matrix_free() {
            Self::MatrixFree
        } else {
            Self::Assembled
        };
        let mut kinds = vec![form];
        for block in problem.blocks() {
            let kind = match block {
                Block::Contact(_) => Self::Spatial,
                Block::PlanarContact(_) => Self::Planar,
                Block::SetContact { .. } => Self::FrictionSets,
                Block::Unilateral => Self::Unilateral,
                Block::Bilateral => Self::Joints,
                Block::Bounded => Self::Bounded,
            };
            if !kinds.contains(&kind) {
                kinds.push(kind);
            }
        }
        if problem.compliance().is_some() {
            kinds.push(Self::Compliant);
        }
        kinds
    }
}
