//! The work of `conebench friction`.
