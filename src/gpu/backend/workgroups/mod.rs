//! The path for small problems and islands: a workgroup for each, which does a whole solve in one
//! dispatch.

mod island;
mod segment;
mod session;
mod shapes;
mod split;
mod turns;

pub(super) use island::ProblemIslands;
pub(super) use session::WorkgroupSession;
pub(super) use shapes::WorkgroupShapes;
pub(super) use split::IslandSplit;
