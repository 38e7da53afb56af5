//! Cuesta's errors as the exceptions of `cuesta.errors`.

use cuesta::{Error, FaultKind};
use pyo3::prelude::*;

pub trait Raise<T> {
    fn raise(self) -> PyResult<T>;
}

impl<T> Raise<T> for cuesta::Result<T> {
    fn raise(self) -> PyResult<T> {
        self.map_err(|error| {
            Python::attach(|py| exception(py, &error).map_or_else(|failure| failure, PyErr::from_value))
        })
    }
}

/// The fault's kind, and what a Python program can do about it.
fn kind_and_advice(kind: FaultKind) -> (&'static str, String) {
    match kind {
        FaultKind::OverwritesInput => ("overwrites_input", "; to allow that, pass overwrite_inputs=True".to_owned()),
        FaultKind::NotFrozen => ("not_frozen", "; `cuesta freeze` writes it".to_owned()),
        FaultKind::OverBudget { needed_bytes } => {
            ("over_budget", format!("; use Engine(memory={needed_bytes}) or more"))
        }
        FaultKind::OutOfMemory => ("out_of_memory", "; give the Engine a lower `memory`".to_owned()),
        FaultKind::HasProvidedData => ("invalid", ", or save with without_data=True".to_owned()),
        _ => ("invalid", String::new()),
    }
}

fn exception<'py>(py: Python<'py>, error: &Error) -> PyResult<Bound<'py, PyAny>> {
    let errors = py.import("cuesta.errors")?;
    let Error::Faults(faults) = error else { return errors.call_method1("GpuError", (error.to_string(),)) };
    let faults = faults.iter().map(|fault| {
        let ((kind, advice), cuesta::Fault { file, line, node, parameter, message, .. }) =
            (kind_and_advice(fault.kind()), fault);
        errors.call_method1("Fault", (format!("{message}{advice}"), node, parameter, file, line, kind))
    });
    errors.call_method1("GraphError", (faults.collect::<PyResult<Vec<_>>>()?,))
}
