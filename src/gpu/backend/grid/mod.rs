//! The path for one large problem: an invocation for each block, and a dispatch for each colour.

mod plan;
mod segment;
mod session;
mod stages;
#[cfg(test)]
mod tests;

pub(super) use plan::GridPlan;
pub(super) use session::GridSession;
pub(super) use stages::is_crowded;
