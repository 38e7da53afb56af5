//! Buffers that are bound to a pass only until the end of a scope, and then go back to the pool.

use std::ops::{Deref, DerefMut};

use super::pass::Pass;
use crate::Result;
use crate::gpu::{Buffer, Commands};

/// A pass with some temporary bindings. Dropping it unbinds them, whichever buffers they hold by then.
#[must_use]
pub struct Scratch<'p> {
    pass: &'p mut Pass,
    names: Vec<&'static str>,
}

impl Pass {
    /// Makes `names` temporary: whatever is bound to them is unbound when the result is dropped.
    pub fn scope(&mut self, names: &[&'static str]) -> Scratch<'_> {
        Scratch { pass: self, names: names.to_vec() }
    }

    /// Binds a new plane to each of `names`, until the result is dropped.
    pub fn scratch(&mut self, gpu: &mut dyn Commands, names: &[&'static str]) -> Result<Scratch<'_>> {
        let mut scratch = self.scope(names);
        scratch.planes(gpu, names)?;
        Ok(scratch)
    }

    /// Binds `buffer` to `name`, until the result is dropped.
    pub fn with(&mut self, name: &'static str, buffer: &Buffer) -> Scratch<'_> {
        self.scope(&[]).and(name, buffer)
    }
}

impl Scratch<'_> {
    /// Adds one more temporary binding.
    pub fn and(mut self, name: &'static str, buffer: &Buffer) -> Self {
        self.names.push(name);
        self.pass.args.set(name, buffer);
        self
    }
}

impl Drop for Scratch<'_> {
    fn drop(&mut self) {
        self.names.iter().for_each(|name| self.pass.args.unset(name));
    }
}

impl Deref for Scratch<'_> {
    type Target = Pass;

    fn deref(&self) -> &Pass {
        self.pass
    }
}

impl DerefMut for Scratch<'_> {
    fn deref_mut(&mut self) -> &mut Pass {
        self.pass
    }
}
