//! The work of `conebench compare`.
