//! Checks on the crate as a whole.

#[cfg(test)]
mod dependencies;
pub mod fuzz;
