//! The work of `conebench simulate`.
