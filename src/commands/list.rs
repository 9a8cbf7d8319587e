//! The work of `conebench list`.
