//! The names in an FCLIB file, and in the group `/conebench`, which other readers ignore.

/// The version of the group `/conebench`.
pub(super) const VERSION: i32 = 1;
pub(super) const VERSION_PATH: &str = "conebench/format_version";
/// Each block's kind, if the blocks are not FCLIB's contacts followed by equality rows.
pub(super) const BLOCK_KINDS_PATH: &str = "conebench/block_kinds";
/// Each row's place in the file, beside the blocks' kinds.
pub(super) const ROW_MAP_PATH: &str = "conebench/row_map";
/// The lower left part of N, where that is not Vᵀ.
pub(super) const LOWER_COUPLING_PATH: &str = "conebench/Vt";
/// The friction model of `/solution`, as JSON.
pub(super) const MODEL_PATH: &str = "conebench/model";

/// Marks a matrix of which only one triangle is stored, as an attribute of its group or as a
/// dataset in it.
pub(super) const SYMMETRIC_PACKED: &str = "symmetric_packed";

/// FCLIB's two forms of a problem, each in a group of its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FclibForm {
    /// Assembled: N = [W V; Vᵀ R] and r = [q; s].
    Local,
    /// Matrix-free: M, D = [H G], k = f and b = [w; b].
    Global,
}

impl FclibForm {
    /// The group that holds the problem.
    pub fn root(self) -> &'static str {
        match self {
            Self::Local => "fclib_local",
            Self::Global => "fclib_global",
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
            Self::Global => &["M", "H"],
        }
    }

    /// The vectors that every problem of this form has.
    pub fn vectors(self) -> &'static [&'static str] {
        match self {
            Self::Local => &["q", "mu"],
            Self::Global => &["f", "w", "mu"],
        }
    }

    /// The matrices that equality rows add. The first couples them to the rest.
    pub fn equality_matrices(self) -> &'static [&'static str] {
        match self {
            Self::Local => &["V", "R"],
            Self::Global => &["G"],
        }
    }

    /// The two parts of r, or of b for a matrix-free problem.
    pub fn row_vector(self) -> SplitVector {
        match self {
            Self::Local => SplitVector {
                contacts: "q",
                equalities: "s",
            },
            Self::Global => SplitVector {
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
