//! The work of `conebench convert`.
