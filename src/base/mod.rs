//! What every other module may use: errors, cancellation, reading files, and the files compiled into the program.

pub mod control;
pub mod embedded;
pub mod error;
pub mod files;
pub mod text;
