//! One channel of a map, which NumPy takes over without a copy.

use pyo3::prelude::*;
use pyo3::types::PyDict;

#[pyclass(module = "cuesta._native")]
pub struct Plane {
    size: [u32; 2],
    /// Never touched again once NumPy has its address. An array keeps this object alive.
    samples: Vec<f32>,
}

impl Plane {
    pub fn new(size: [u32; 2], samples: Vec<f32>) -> Self {
        Self { size, samples }
    }
}

#[pymethods]
impl Plane {
    #[getter]
    fn __array_interface__<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (interface, is_read_only) = (PyDict::new(py), false);
        interface.set_item("version", 3)?;
        interface.set_item("typestr", if cfg!(target_endian = "little") { "<f4" } else { ">f4" })?;
        interface.set_item("shape", (self.size[1], self.size[0]))?;
        interface.set_item("data", (self.samples.as_mut_ptr().expose_provenance(), is_read_only))?;
        Ok(interface)
    }
}
