//! The names in an FCLIB file, and in the group `/conebench`, which other readers ignore.

/// The version of the group `/conebench`.
pub(super) const VERSION: i32 = 2;
/// A problem that FCLIB holds is written in this version, which every release reads.
pub(super) const PLAIN_VERSION: i32 = 1;
pub(super) const VERSION_PATH: &str = "conebench/format_version";
/// Each block's kind, if the blocks are not FCLIB's contacts followed by equality rows.
pub(super) const BLOCK_KINDS_PATH: &str = "conebench/block_kinds";
/// Each row's place in the file, beside the blocks' kinds.
pub(super) const ROW_MAP_PATH: &str = "conebench/row_map";
/// The lower left part of N, where that is not Vᵀ.
pub(super) const LOWER_COUPLING_PATH: &str = "conebench/Vt";
/// The friction model of `/solution`, as JSON.
pub(super) const MODEL_PATH: &str = "conebench/model";
/// The law that the problem was posed under.
pub(super) const LAW_PATH: &str = "conebench/law";
/// The group of a problem that FCLIB cannot hold.
pub(super) const WIDER_PROBLEM: &str = "conebench/problem";

/// FFCLIB's matrix of the equality rows, Gᵀv + b + Cl = 0.
pub(super) const COMPLIANCE: &str = "C";

/// Marks a matrix of which only one triangle is stored, as an attribute of its group or as a
/// dataset in it.
pub(super) const SYMMETRIC_PACKED: &str = "symmetric_packed";

/// FCLIB's forms of a problem, each in a group of its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FclibForm {
    /// Assembled: N = [W V; Vᵀ R] and r = [q; s].
    Local,
    /// Matrix-free: M, D = [H G], k = f and b = [w; b].
    Global,
    /// The same with five rows for each contact, and μ_r.
    GlobalRolling,
}

impl FclibForm {
    /// Of several in one file, the first is read.
    pub const ALL: [Self; 3] = [Self::Local, Self::Global, Self::GlobalRolling];

    /// The group that holds the problem.
    pub fn root(self) -> &'static str {
        match self {
            Self::Local => "fclib_local",
            Self::Global => "fclib_global",
            Self::GlobalRolling => "fclib_global_rolling",
        }
    }

    /// The path of a member of that group.
    pub fn path(self, name: &str) -> String {
        format!("{}/{name}", self.root())
    }

    pub fn vector_path(self, name: &str) -> String {
        format!("{}/vectors/{name}", self.root())
    }

    /// The matrices that every problem of this form has.
    pub fn matrices(self) -> &'static [&'static str] {
        match self {
            Self::Local => &["W"],
            Self::Global | Self::GlobalRolling => &["M", "H"],
        }
    }

    /// The vectors that every problem of this form has.
    pub fn vectors(self) -> &'static [&'static str] {
        match self {
            Self::Local => &["q", "mu"],
            Self::Global => &["f", "w", "mu"],
            Self::GlobalRolling => &["f", "w", "mu", "mu_r"],
        }
    }

    /// The matrices that equality rows add. The first couples them to the rest.
    pub fn equality_matrices(self) -> &'static [&'static str] {
        match self {
            Self::Local => &["V", "R"],
            Self::Global | Self::GlobalRolling => &["G"],
        }
    }

    /// The matrices that equality rows may add.
    pub fn optional_matrices(self) -> &'static [&'static str] {
        match self {
            Self::Local => &[],
            Self::Global | Self::GlobalRolling => &[COMPLIANCE],
        }
    }

    /// The two parts of r, or of b for a matrix-free problem.
    pub fn row_vector(self) -> SplitVector {
        match self {
            Self::Local => SplitVector {
                contacts: "q",
                equalities: "s",
            },
            Self::Global | Self::GlobalRolling => SplitVector {
                contacts: "w",
                equalities: "b",
            },
        }
    }
}

/// The two datasets of a vector with a value for each row.
pub(super) struct SplitVector {
    /// The name of its values on the contact rows.
    pub contacts: &'static str,
    /// The name of those on the equality rows, if there are any.
    pub equalities: &'static str,
}

/// The two parts of γ, in a solution or a guess.
pub(super) const IMPULSES: SplitVector = SplitVector {
    contacts: "r",
    equalities: "l",
};
