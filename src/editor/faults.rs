//! Words a fault for the editor: its message, then advice that names the editor's own controls.

use super::commands::Command;
use crate::base::error::bytes;
use crate::{Error, Fault, FaultKind};

/// The label of the Build window's switch for [`FaultKind::OverwritesInput`].
pub const OVERWRITE_INPUTS: &str = "Write over the graph's inputs, this once";

fn advice(kind: FaultKind) -> Option<String> {
    Some(match kind {
        FaultKind::OverwritesInput => {
            format!("Change the export's path or the output folder, or tick \"{OVERWRITE_INPUTS}\" and build again.")
        }
        FaultKind::OverBudget { needed_bytes } => format!(
            "In Edit > GPU settings, raise the memory budget to at least {}, or choose Automatic.",
            bytes(needed_bytes)
        ),
        FaultKind::OutOfMemory => {
            "In Edit > GPU settings, set a lower memory budget, so that the work is done in smaller parts.".to_owned()
        }
        FaultKind::NotFrozen => "Select the freeze node and press Freeze.".to_owned(),
        _ => return None,
    })
}

fn with_advice(text: String, kind: FaultKind) -> String {
    match advice(kind) {
        Some(advice) => format!("{}. {advice}", text.trim_end_matches('.')),
        None => text,
    }
}

/// The message and the advice, for a place that already shows which node or parameter is meant.
pub fn describe(fault: &Fault) -> String {
    with_advice(fault.message.clone(), fault.kind())
}

/// The place, the message and the advice. The editor shows nodes rather than a file's text, so a fault on a node is
/// given without its file and line.
pub fn describe_with_place(fault: &Fault) -> String {
    let text = match fault.node {
        Some(_) => Fault { file: None, line: None, ..fault.clone() }.to_string(),
        None => fault.to_string(),
    };
    with_advice(text, fault.kind())
}

/// A line for each fault of the error.
pub fn describe_error(error: &Error) -> String {
    match error {
        Error::Faults(faults) => faults.iter().map(describe_with_place).collect::<Vec<_>>().join("\n"),
        other => other.to_string(),
    }
}

pub fn kinds(error: &Error) -> impl Iterator<Item = FaultKind> {
    let faults = if let Error::Faults(faults) = error { &faults[..] } else { &[] };
    faults.iter().map(Fault::kind)
}

/// The command that opens the control which the advice names, if that is in another window.
pub fn remedy(kind: FaultKind) -> Option<Command> {
    matches!(kind, FaultKind::OverBudget { .. } | FaultKind::OutOfMemory).then_some(Command::Settings)
}
