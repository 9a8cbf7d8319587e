//! The work of `conebench reproduce`.
