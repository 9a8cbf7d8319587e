//! `check`, the regression gate.

mod baselines;
mod changes;
#[cfg(unix)]
mod external;
mod limits;
mod rules;
