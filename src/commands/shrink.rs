//! The work of `conebench shrink`.
