//! The work of `conebench check`.
