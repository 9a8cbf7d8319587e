//! `local=sphere`: the closed form for W = diag(a, b, b), on one block at a time.

use super::local_problem::{LocalBlock, LocalProblem};
use crate::kernels::closed_form;
use crate::problems::real::{componentwise, scale};

/// Whether `local=sphere` can take this block. Single rows need no closed form, and so pass.
pub(super) fn applies(block: &LocalBlock) -> bool {
    !block.block().is_contact() || closed_form::applies(block.kind, &block.matrix)
}

/// The solution of a contact to which the closed form [`applies`].
#[inline]
pub(super) fn solve(local: &LocalProblem<'_>) -> [f64; 3] {
    let tangential = 1.0 / local.block.matrix[1][1];
    let inverse_diagonal = [1.0 / local.block.matrix[0][0], tangential, tangential];
    let sticking = scale(-1.0, componentwise(inverse_diagonal, local.free_velocity));
    closed_form::solution(local.law, sticking, local.block.mu, inverse_diagonal)
}
