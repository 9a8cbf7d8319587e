//! What the host and `sweep.wgsl` must agree on about one dispatch.
//!
//! A *batch* is a set of blocks of one kind that one dispatch works on, with an invocation for
//! each. It keeps each field for all of its blocks in turn, so that neighbouring invocations read
//! neighbouring addresses.

use bytemuck::{Pod, Zeroable};

use crate::kernels::jacobian::{FIELDS_PER_ROW, SPHERE_FIELDS};
use crate::problems::BlockKind;

/// The invocations in a workgroup, as in `sweep.wgsl`.
pub(super) const GROUP: usize = 64;
/// The blocks whose entries of N interleave, as in `sweep.wgsl`. Each field of a batch is padded
/// to a multiple of it.
pub(super) const SLICE: usize = 32;

// The fields of a block's constants, counted from the end of r as in `sweep.wgsl`. Only a bounded
// row has the last two.
pub(super) const MU: usize = 0;
pub(super) const ETA: usize = 1;
pub(super) const SCALE: usize = 2;
pub(super) const LOWER: usize = 3;
pub(super) const UPPER: usize = 4;

/// The distance between two fields of a batch that has this many items.
pub(super) fn stride_of(items: usize) -> usize {
    items.next_multiple_of(SLICE)
}

/// The entry points of `sweep.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum EntryPoint {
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
    /// Adds the workgroups' sums up.
    Total,
}

impl EntryPoint {
    pub const ALL: [Self; 6] = [
        Self::Sweep,
        Self::Load,
        Self::Gather,
        Self::Rest,
        Self::Measure,
        Self::Total,
    ];
}

/// One launch of a shader.
#[derive(Clone, Copy, Debug)]
pub(super) struct Dispatch {
    pub entry_point: EntryPoint,
    /// The segment of the plan whose buffers it binds.
    pub segment: usize,
    /// The index of its [`BatchUniform`] in the plan.
    pub batch: usize,
    pub invocations: usize,
}

/// How a batch's blocks act on the others. The values are the constants of `sweep.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum BatchForm {
    /// Through two bodies, by a sphere contact's compact Jacobian.
    Sphere = 0,
    /// Through two bodies, by general rows of Dᵀ.
    Rows = 1,
    /// Through the assembled N.
    Matrix = 2,
}

/// What all blocks of a batch have in common. A stage's batches run in this type's order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct BatchKind {
    pub form: BatchForm,
    /// Never one with friction sets.
    pub block: BlockKind,
    /// Whether the constants hold R. An assembled N has it on its diagonal.
    pub has_compliance: bool,
}

impl BatchKind {
    /// The first field of R, counted from the end of r.
    pub fn first_compliance_field(self) -> usize {
        if self.block == BlockKind::Bounded {
            UPPER + 1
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
            BatchForm::Sphere => SPHERE_FIELDS,
            BatchForm::Rows => FIELDS_PER_ROW * self.block.rows(),
            BatchForm::Matrix => 0,
        }
    }

    /// The fields that hold a block's impulse. The shaders give every contact two tangents.
    pub fn impulse_fields(self) -> usize {
        if self.block.rows() == 1 { 1 } else { 3 }
    }

    /// A uniform that says nothing but this kind.
    pub fn uniform(self) -> BatchUniform {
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
        BatchUniform {
            form: self.form as u32,
            kind,
            rows: self.block.rows() as u32,
            compliance: compliance as u32,
            jacobian: self.first_jacobian_field() as u32,
            ..BatchUniform::default()
        }
    }
}

/// `Batch` of `sweep.wgsl`, which explains the fields.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct BatchUniform {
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

/// Fills a [`BatchUniform`] up to 256 bytes, an alignment that every adapter takes for a uniform.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct UniformPadding([u32; 19], [u32; 32]);

const _: () = assert!(size_of::<BatchUniform>() == 256);
