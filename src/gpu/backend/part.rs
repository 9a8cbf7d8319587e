//! What the host and the shaders must agree on about a *part*: some blocks of one kind. It keeps
//! each field for all of its blocks in turn, so that neighbouring invocations read neighbouring
//! addresses. On the grid a part is one dispatch, and in a workgroup each block is a part.

use bytemuck::{Pod, Zeroable};

use crate::kernels::jacobian::{FIELDS_PER_ROW, SPHERE_FIELDS};
use crate::problems::BlockKind;

/// The invocations in a workgroup of the grid.
pub(super) const GRID_LANES: usize = 64;
/// The most blocks whose entries of N interleave, as in `blocks.wgsl`.
pub(super) const SLICE: usize = 32;

// The fields of a block's constants, counted from the end of r as in `blocks.wgsl`. Only a contact
// under momentum has the fourth, and only a bounded row the last two.
pub(super) const MU: usize = 0;
pub(super) const ETA: usize = 1;
pub(super) const SCALE: usize = 2;
pub(super) const TANGENT_ETA: usize = 3;
pub(super) const LOWER: usize = 3;
pub(super) const UPPER: usize = 4;

/// The distance between two fields of a part that has this many items: whole slices, unless it
/// is smaller than one.
pub(super) fn stride_of(items: usize) -> usize {
    if items < SLICE {
        items
    } else {
        items.next_multiple_of(SLICE)
    }
}

/// The entry points of `grid.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum GridEntry {
    /// Updates the impulses, and passes their changes on.
    Sweep,
    /// Passes the whole impulses on.
    Load,
    /// Sums momenta that were left in slots.
    Gather,
    /// Clears the bodies' velocity changes.
    Rest,
    /// Sums the squares of F and mγ within each workgroup.
    Measure,
    /// Adds those sums up, and stops the solve if they pass.
    EndTest,
    /// Gives the bodies their momentum.
    Extrapolate,
    /// Chooses the next sweep's momentum.
    EndSweep,
}

impl GridEntry {
    /// Those that every method uses, and those that only momentum does.
    pub const PLAIN: [Self; 6] = [
        Self::Sweep,
        Self::Load,
        Self::Gather,
        Self::Rest,
        Self::Measure,
        Self::EndTest,
    ];
    pub const OF_MOMENTUM: [Self; 2] = [Self::Extrapolate, Self::EndSweep];

    pub fn name(self) -> &'static str {
        match self {
            Self::Sweep => "sweep",
            Self::Load => "load",
            Self::Gather => "gather",
            Self::Rest => "rest",
            Self::Measure => "measure",
            Self::EndTest => "end_test",
            Self::Extrapolate => "extrapolate",
            Self::EndSweep => "end_sweep",
        }
    }
}

/// How a part's blocks act on the others. The values are the constants of `blocks.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum PartForm {
    /// Through two bodies, by a sphere contact's compact Jacobian.
    Sphere = 0,
    /// Through two bodies, by general rows of Dᵀ.
    Rows = 1,
    /// Through the assembled N.
    Matrix = 2,
}

/// What all blocks of a part have in common. A stage's parts run in this type's order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct PartKind {
    pub form: PartForm,
    /// Never one with friction sets.
    pub block: BlockKind,
    /// Whether the constants hold R. An assembled N has it on its diagonal.
    pub has_compliance: bool,
    pub has_momentum: bool,
}

impl PartKind {
    pub fn has_tangent_eta(self) -> bool {
        self.has_momentum && self.block.rows() > 1
    }

    /// The first field of R, counted from the end of r.
    pub fn first_compliance_field(self) -> usize {
        if self.block == BlockKind::Bounded {
            UPPER + 1
        } else if self.has_tangent_eta() {
            TANGENT_ETA + 1
        } else {
            SCALE + 1
        }
    }

    /// The first field of the Jacobian, counted from the end of r.
    pub fn first_jacobian_field(self) -> usize {
        let compliance_fields = if self.has_compliance {
            self.block.rows()
        } else {
            0
        };
        self.first_compliance_field() + compliance_fields
    }

    /// The fields that hold a block's Jacobian.
    pub fn jacobian_fields(self) -> usize {
        match self.form {
            PartForm::Sphere => SPHERE_FIELDS,
            PartForm::Rows => FIELDS_PER_ROW * self.block.rows(),
            PartForm::Matrix => 0,
        }
    }

    /// The fields that hold a block's impulse. The shaders give every contact two tangents, and
    /// momentum keeps the last sweep's impulse too.
    pub fn impulse_fields(self) -> usize {
        let one_impulse = if self.block.rows() == 1 { 1 } else { 3 };
        one_impulse * if self.has_momentum { 2 } else { 1 }
    }

    /// A uniform that says nothing but this kind.
    pub fn uniform(self) -> PartUniform {
        // The constants of `friction.wgsl`.
        let kind = match self.block {
            BlockKind::Unilateral => 0,
            BlockKind::Bilateral => 1,
            BlockKind::PlanarContact => 2,
            BlockKind::Contact => 3,
            BlockKind::Bounded => 4,
            BlockKind::SetContact { .. } => unreachable!("the solvers refuse friction sets"),
        };
        let compliance = if self.has_compliance {
            self.first_compliance_field()
        } else {
            0
        };
        PartUniform {
            form: self.form as u32,
            kind,
            rows: self.block.rows() as u32,
            compliance: compliance as u32,
            jacobian: self.first_jacobian_field() as u32,
            ..PartUniform::default()
        }
    }
}

/// `Part` of `blocks.wgsl`, which explains the fields.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct PartUniform {
    pub count: u32,
    pub stride: u32,
    pub form: u32,
    pub kind: u32,
    pub rows: u32,
    pub compliance: u32,
    pub jacobian: u32,
    pub deferred: u32,
    pub constants: u32,
    pub links: u32,
    pub impulses: u32,
    pub momenta: u32,
    pub sums: u32,
    pub padding: UniformPadding,
}

/// Fills a [`PartUniform`] up to 256 bytes, an alignment that every adapter takes for a uniform.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct UniformPadding([u32; 19], [u32; 32]);

const _: () = assert!(size_of::<PartUniform>() == 256);
