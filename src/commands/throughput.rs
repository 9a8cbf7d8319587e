//! The work of `conebench throughput`.
