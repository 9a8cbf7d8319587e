//! The work of `conebench plot`.
