//! The work of `conebench solve`.
