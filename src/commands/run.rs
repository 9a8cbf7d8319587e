//! The work of `conebench run`.
