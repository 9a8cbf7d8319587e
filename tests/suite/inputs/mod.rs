//! Files as people have them: each reads as the clean file does, or the message names the cause.

mod formats;
mod hdf5;
mod impulse_tables;
mod text;
