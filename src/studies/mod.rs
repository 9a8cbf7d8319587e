//! The friction study and the papers' figures. They use the harness as a researcher does.

pub(crate) mod friction;
pub(crate) mod reproduce;
