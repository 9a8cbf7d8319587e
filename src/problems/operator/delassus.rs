//! The Delassus operator N in the form in which a problem was given.

use std::borrow::Cow;

use super::global::{GlobalSystem, InverseMass};
use super::groups::RowGroups;
use super::islands::{BodyIslands, MassParts};
use super::patches::Patches;
use super::recognise;
use super::rigid::{BODY_DOFS, RigidSystem};
use crate::common::{Interruption, Result};
use crate::problems::slices::add_to;
use crate::problems::{Block, SparseMatrix};

/// N itself, or the M, D, k and b behind it. Its functions take the problem's blocks.
#[derive(Debug)]
pub(crate) enum Delassus {
    Assembled(SparseMatrix),
    Global(Box<GlobalForm>),
    Rigid(RigidForm),
}

/// Sparse M and D, as a file or a caller gives them.
#[derive(Debug)]
pub(crate) struct GlobalForm {
    /// The numbers as they were given, on which the judge works.
    pub system: GlobalSystem,
    pub islands: BodyIslands,
    /// ‖M − Mᵀ‖/‖M‖.
    mass_asymmetry: f64,
    inverse_mass: InverseMass,
    /// The same as rigid bodies, if it is made of them. Sweeps work on this.
    rigid: Option<RigidSystem>,
}

/// Rigid bodies, straight from the time stepper.
#[derive(Debug)]
pub(crate) struct RigidForm {
    pub system: RigidSystem,
    /// M⁻¹k for each body, the ground included.
    pub free_motion: Vec<[f64; 6]>,
    /// b.
    pub bias: Vec<f64>,
}

/// Memory for the bodies' part of a matrix-free product. It grows on first use, and what it holds
/// never affects a result.
#[derive(Default)]
pub(crate) struct ProductScratch {
    momenta: Vec<f64>,
    motion: Vec<f64>,
}

impl Delassus {
    /// out ← Nγ.
    pub fn apply(
        &self,
        blocks: &[Block],
        out: &mut [f64],
        impulses: &[f64],
        scratch: &mut ProductScratch,
    ) {
        match self {
            Self::Assembled(matrix) => matrix.apply(out, impulses),
            Self::Global(form) => {
                let motion = form.motion(impulses, scratch);
                form.system.jacobian.apply(out, motion);
            }
            Self::Rigid(form) => {
                let motion = form.motion(blocks, impulses, scratch);
                form.system.apply_jacobian(blocks, out, motion);
            }
        }
    }

    /// M⁻¹Dγ; `None` if N is assembled.
    pub fn body_response(&self, blocks: &[Block], impulses: &[f64]) -> Option<Vec<f64>> {
        let mut scratch = ProductScratch::default();
        let motion = match self {
            Self::Assembled(_) => return None,
            Self::Global(form) => form.motion(impulses, &mut scratch),
            Self::Rigid(form) => without_ground(form.motion(blocks, impulses, &mut scratch)),
        };
        Some(motion.to_vec())
    }

    /// M⁻¹k; `None` if N is assembled.
    pub fn free_motion(&self) -> Option<Cow<'_, [f64]>> {
        match self {
            Self::Assembled(_) => None,
            Self::Global(form) => Some(Cow::Owned(form.free_motion())),
            Self::Rigid(form) => Some(Cow::Borrowed(without_ground(&form.free_motion))),
        }
    }

    /// The diagonal of N.
    pub fn diagonal(&self, blocks: &[Block]) -> Vec<f64> {
        match self {
            Self::Assembled(matrix) => (0..matrix.rows())
                .map(|row| matrix.entry(row, row))
                .collect(),
            Self::Global(form) => form.inverse_mass.delassus_diagonal(&form.system.jacobian),
            Self::Rigid(form) => form.diagonal(blocks),
        }
    }

    /// N as a matrix, which the matrix-free forms compute anew on each call. `None` if that is
    /// interrupted.
    pub fn assembled(
        &self,
        blocks: &[Block],
        interruption: Interruption<'_>,
    ) -> Option<Cow<'_, SparseMatrix>> {
        let formed = match self {
            Self::Assembled(matrix) => return Some(Cow::Borrowed(matrix)),
            Self::Global(form) => form
                .inverse_mass
                .delassus(&form.system.jacobian, interruption),
            Self::Rigid(form) => {
                let inverse_mass = InverseMass::Explicit(form.system.inverse_mass_matrix());
                inverse_mass.delassus(&form.system.jacobian_matrix(blocks), interruption)
            }
        };
        formed.map(Cow::Owned)
    }

    /// ‖A − Aᵀ‖/‖A‖ of N if it is assembled, else of M.
    pub fn asymmetry(&self) -> f64 {
        match self {
            Self::Assembled(matrix) => matrix.asymmetry(),
            Self::Global(form) => form.mass_asymmetry,
            Self::Rigid(_) => 0.0,
        }
    }

    /// The number of rows of M; `None` if N is assembled.
    pub fn degrees_of_freedom(&self) -> Option<usize> {
        match self {
            Self::Assembled(_) => None,
            Self::Global(form) => Some(form.system.mass.rows()),
            Self::Rigid(form) => Some(form.system.degrees_of_freedom()),
        }
    }

    /// M, Dᵀ, k and b as sparse matrices and vectors; `None` if N is assembled.
    pub fn global_system(&self, blocks: &[Block]) -> Option<Cow<'_, GlobalSystem>> {
        match self {
            Self::Assembled(_) => None,
            Self::Global(form) => Some(Cow::Borrowed(&form.system)),
            Self::Rigid(form) => Some(Cow::Owned(form.to_global(blocks))),
        }
    }

    /// M and D as rigid bodies, if they were given or recognised as such.
    pub fn rigid_system(&self) -> Option<&RigidSystem> {
        match self {
            Self::Assembled(_) => None,
            Self::Global(form) => form.rigid.as_ref(),
            Self::Rigid(form) => Some(&form.system),
        }
    }
}

impl GlobalForm {
    /// Fails if M is singular.
    pub fn new(blocks: &[Block], system: GlobalSystem) -> Result<Self> {
        let mass_parts = MassParts::new(&system.mass);
        let patches = Patches::new(&system.jacobian, &RowGroups::new(blocks));
        let mass_asymmetry = system.mass.asymmetry();
        Ok(Self {
            inverse_mass: InverseMass::new(&system.mass, &mass_parts.dofs, mass_asymmetry)?,
            islands: BodyIslands::new(patches, &mass_parts),
            mass_asymmetry,
            rigid: recognise::rigid_system(&system, blocks),
            system,
        })
    }

    /// r = DᵀM⁻¹k + b.
    pub fn free_velocities(&self) -> Vec<f64> {
        let mut velocities = self.system.jacobian.times(&self.free_motion());
        add_to(&mut velocities, &self.system.bias);
        velocities
    }

    /// M⁻¹Dγ.
    fn motion<'a>(&self, impulses: &[f64], scratch: &'a mut ProductScratch) -> &'a [f64] {
        let ProductScratch { momenta, motion } = scratch;
        let dofs = self.system.mass.rows();
        momenta.resize(dofs, 0.0);
        motion.resize(dofs, 0.0);
        self.system.jacobian.apply_transposed(momenta, impulses);
        self.inverse_mass.apply(motion, momenta);
        motion
    }

    /// M⁻¹k.
    fn free_motion(&self) -> Vec<f64> {
        self.inverse_mass.times(&self.system.momentum)
    }
}

impl RigidForm {
    /// r = DᵀM⁻¹k + b.
    pub fn free_velocities(&self, blocks: &[Block]) -> Vec<f64> {
        let mut velocities = vec![0.0; self.bias.len()];
        self.system
            .apply_jacobian(blocks, &mut velocities, &self.free_motion);
        add_to(&mut velocities, &self.bias);
        velocities
    }

    /// M⁻¹Dγ for each body, the ground included.
    fn motion<'a>(
        &self,
        blocks: &[Block],
        impulses: &[f64],
        scratch: &'a mut ProductScratch,
    ) -> &'a [[f64; 6]] {
        let length = BODY_DOFS * self.system.bodies.len();
        scratch.motion.resize(length, 0.0);
        let (bodies, _) = scratch.motion.as_chunks_mut();
        self.system.apply_directions(blocks, bodies, impulses);
        self.system.apply_inverse_mass(bodies);
        bodies
    }

    fn diagonal(&self, blocks: &[Block]) -> Vec<f64> {
        let mut diagonal = Vec::with_capacity(self.bias.len());
        for (index, block) in blocks.iter().enumerate() {
            for first in (0..block.rows()).step_by(3) {
                let rows = first..block.rows().min(first + 3);
                let tile = self.system.diagonal_tile(index, rows.clone(), rows.clone());
                diagonal.extend((0..rows.len()).map(|row| tile[row][row]));
            }
        }
        diagonal
    }

    fn to_global(&self, blocks: &[Block]) -> GlobalSystem {
        let mass = self.system.mass_matrix();
        GlobalSystem {
            jacobian: self.system.jacobian_matrix(blocks),
            momentum: mass.times(without_ground(&self.free_motion)),
            mass,
            bias: self.bias.clone(),
        }
    }
}

/// A vector of the bodies as one of the degrees of freedom.
fn without_ground(bodies: &[[f64; 6]]) -> &[f64] {
    bodies[1..].as_flattened()
}
