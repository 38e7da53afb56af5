//! Converts values between Python and Rust.

use bytemuck::Pod;
use pyo3::buffer::{Element, PyBuffer};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub fn json(value: &impl Serialize) -> PyResult<String> {
    serde_json::to_string(value).map_err(|error| PyValueError::new_err(error.to_string()))
}

pub fn from_json<T: DeserializeOwned>(text: &str) -> PyResult<T> {
    serde_json::from_str(text).map_err(|error| PyValueError::new_err(error.to_string()))
}

/// A parameter's value, from the plain types that `cuesta.graph` has reduced it to.
#[derive(FromPyObject)]
pub enum Plain {
    Bool(bool),
    Number(f64),
    Text(String),
    Map(std::collections::BTreeMap<String, Plain>),
    List(Vec<Plain>),
}

impl From<Plain> for cuesta::Value {
    fn from(plain: Plain) -> Self {
        match plain {
            Plain::Bool(flag) => flag.into(),
            Plain::Number(number) => number.into(),
            Plain::Text(text) => text.into(),
            Plain::Map(entries) => Self::Map(entries.into_iter().map(|(key, value)| (key, value.into())).collect()),
            Plain::List(items) => items.into(),
        }
    }
}

/// The numbers in an array, in row order.
pub fn numbers<T: Element>(array: &Bound<'_, PyAny>) -> PyResult<Vec<T>> {
    PyBuffer::get(array)?.to_vec(array.py())
}

/// Bytes that NumPy can use as a writable array without another copy.
pub fn bytes<'py, T: Pod>(py: Python<'py>, numbers: &[T]) -> Bound<'py, PyByteArray> {
    PyByteArray::new(py, bytemuck::cast_slice(numbers))
}
