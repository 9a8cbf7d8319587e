//! What each family of solvers does on its own. `cases.rs` has what all of them must do.

mod auto;
#[cfg(unix)]
mod external;
mod interior_points;
mod islands;
mod limits;
mod momentum;
mod pivoting;
mod primal;
mod sweeps;
