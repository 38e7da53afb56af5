//! `cuesta._native`: Cuesta's Rust library, for the Python code in `python/cuesta`, which gives it its public form.
//!
//! Descriptions cross as JSON.

mod engine;
mod errors;
mod graph;
mod plane;
mod values;
mod work;

use std::ffi::OsString;
use std::path::PathBuf;

use pyo3::prelude::*;

use self::errors::Raise;
use self::values::json;

/// Runs the command line on this thread, since a window needs the main one.
#[pyfunction]
fn command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| cuesta::__main(&arguments))
}

#[pyfunction]
fn editor(py: Python<'_>, file: Option<PathBuf>) -> u8 {
    py.detach(|| cuesta::__editor_main(file.as_deref()))
}

#[pyfunction]
fn search_kinds(query: &str) -> PyResult<String> {
    json(&cuesta::Kind::search(query))
}

#[pyfunction]
fn kind(name: &str) -> PyResult<String> {
    json(&cuesta::Kind::named(name).raise()?)
}

#[pymodule(name = "_native")]
fn native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<graph::Graph>()?;
    module.add_class::<graph::Data>()?;
    module.add_class::<plane::Plane>()?;
    module.add_class::<engine::Engine>()?;
    module.add_class::<engine::Simulation>()?;
    module.add_function(wrap_pyfunction!(command, module)?)?;
    module.add_function(wrap_pyfunction!(editor, module)?)?;
    module.add_function(wrap_pyfunction!(search_kinds, module)?)?;
    module.add_function(wrap_pyfunction!(kind, module)?)
}
