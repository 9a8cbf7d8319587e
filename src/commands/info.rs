//! The work of `conebench info`.
