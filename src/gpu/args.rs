//! The values and resources for a kernel, by the names that its shader gives them.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::kernel::missing;
use super::pool::Lease;
use super::{Buffer, Field, Module};
use crate::{Error, Grid, Result};

#[derive(Debug, Clone)]
pub enum Arg {
    /// A scalar or vector, converted to whatever type the shader declares.
    Numbers([f64; 4]),
    /// An array, copied as it is.
    Words(Vec<u32>),
    Resource(Arc<Lease>),
}

/// A texture or buffer is named by its variable, and a member of a uniform by `variable.member`.
///
/// A name that the shader's module does not declare makes the next dispatch fail.
#[derive(Default)]
pub struct Args {
    /// The position of each name in `values`. Names are never removed.
    positions: FxHashMap<String, usize>,
    values: Vec<(String, Option<Arg>)>,
    /// The id of the module that the names were last checked against, and how many of them were.
    checked: (Option<u64>, usize),
    /// For each name that this module declares, by its number there: the position in `values`.
    by_number: Vec<Option<usize>>,
}

impl Args {
    pub fn set(&mut self, name: &str, value: impl Into<Arg>) {
        self.replace(name, Some(value.into()));
    }

    /// Unbinds a resource, so that the pool can reuse it.
    pub fn unset(&mut self, name: &str) {
        self.replace(name, None);
    }

    pub fn swap(&mut self, first: &str, second: &str) {
        let value = self.replace(first, None);
        let other = self.replace(second, value);
        self.replace(first, other);
    }

    fn replace(&mut self, name: &str, value: Option<Arg>) -> Option<Arg> {
        if let Some(position) = self.positions.get(name) {
            return std::mem::replace(&mut self.values[*position].1, value);
        }
        self.positions.insert(name.to_owned(), self.values.len());
        self.values.push((name.to_owned(), value));
        None
    }

    pub fn get(&self, name: &str) -> Option<&Arg> {
        self.values[*self.positions.get(name)?].1.as_ref()
    }

    /// Like [`get`](Self::get) but much quicker, for a name of the module that was last checked.
    pub(super) fn numbered(&self, number: usize) -> Option<&Arg> {
        self.values[self.by_number[number]?].1.as_ref()
    }

    pub(super) fn resource(&self, name: &str) -> Result<&Arc<Lease>> {
        if let Some(Arg::Resource(lease)) = self.get(name) { Ok(lease) } else { Err(missing(name)) }
    }

    /// The buffer that is bound to `name` now.
    pub fn buffer(&self, name: &str) -> Result<Buffer> {
        Ok(Buffer(self.resource(name)?.clone()))
    }

    /// The texture that is bound to `name` now, as a field on `grid`.
    pub fn field(&self, name: &str, grid: Grid) -> Result<Field> {
        Ok(Field::new(self.resource(name)?.clone(), grid))
    }

    /// Fails if `module` does not declare one of the names. While the module stays the same, each name is checked once.
    pub(super) fn check_names(&mut self, module: &Module) -> Result<()> {
        if self.checked.0 != Some(module.id) {
            (self.checked, self.by_number) = ((Some(module.id), 0), vec![None; module.declared.len()]);
        }
        for (position, (name, _)) in self.values.iter().enumerate().skip(self.checked.1) {
            let undeclared = || Error::Gpu(format!("internal error: the shader {} declares no `{name}`", module.name));
            self.by_number[*module.declared.get(name).ok_or_else(undeclared)?] = Some(position);
        }
        self.checked.1 = self.values.len();
        Ok(())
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

impl Arg {
    /// An array or a matrix.
    pub fn words<T: bytemuck::Pod>(values: &[T]) -> Self {
        Self::Words(bytemuck::cast_slice(values).to_vec())
    }
}

impl From<glam::Vec2> for Arg {
    fn from(vector: glam::Vec2) -> Self {
        vector.as_dvec2().to_array().into()
    }
}

impl From<glam::DVec3> for Arg {
    fn from(vector: glam::DVec3) -> Self {
        Self::Numbers(vector.extend(0.0).into())
    }
}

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
