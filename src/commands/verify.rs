//! The work of `conebench verify`.
