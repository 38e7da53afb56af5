//! The values and resources for a kernel, by the names that its shader gives them.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::pool::Lease;
use super::{Buffer, Field};

#[derive(Debug, Clone)]
pub enum Arg {
    /// A scalar or vector, converted to whatever type the shader declares.
    Numbers([f64; 4]),
    /// An array, copied as it is.
    Words(Vec<u32>),
    Resource(Arc<Lease>),
}

/// A texture or buffer goes by its variable's name, and a uniform's member by `variable.member`.
#[derive(Default)]
pub struct Args(FxHashMap<String, Arg>);

impl Args {
    pub fn set(&mut self, name: &str, value: impl Into<Arg>) {
        match self.0.get_mut(name) {
            Some(old) => *old = value.into(),
            None => drop(self.0.insert(name.to_owned(), value.into())),
        }
    }

    pub fn get(&self, name: &str) -> Option<&Arg> {
        self.0.get(name)
    }

    /// The buffer that is bound to `name` now.
    pub fn buffer(&self, name: &str) -> crate::Result<Buffer> {
        let Some(Arg::Resource(lease)) = self.get(name) else { return Err(super::kernel::missing(name)) };
        Ok(Buffer(lease.clone()))
    }

    /// Lets go of a resource, so that the pool can hand it out again.
    pub fn remove(&mut self, name: &str) {
        self.0.remove(name);
    }

    pub fn swap(&mut self, first: &str, second: &str) {
        if let [Some(first), Some(second)] = self.0.get_disjoint_mut([first, second]) {
            std::mem::swap(first, second);
        }
    }
}

macro_rules! numbers_from {
    ($($number:ty),+) => {$(
        impl From<$number> for Arg {
            fn from(number: $number) -> Self {
                Self::Numbers([number.into(), 0.0, 0.0, 0.0])
            }
        }

        impl From<[$number; 2]> for Arg {
            fn from([x, y]: [$number; 2]) -> Self {
                Self::Numbers([x.into(), y.into(), 0.0, 0.0])
            }
        }
    )+};
}
numbers_from!(f64, u32, i32);

impl From<&Buffer> for Arg {
    fn from(buffer: &Buffer) -> Self {
        Self::Resource(buffer.0.clone())
    }
}

impl From<&Field> for Arg {
    fn from(field: &Field) -> Self {
        Self::Resource(field.lease.clone())
    }
}
