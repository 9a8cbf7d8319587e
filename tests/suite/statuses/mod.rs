//! A status is true of its run: `ray` has a certificate, and `stalled` has really stopped.

mod driver;
mod rays;
mod slow_progress;
