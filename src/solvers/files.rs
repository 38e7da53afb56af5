//! Reads the files of a node as its solver would, without a GPU, to find their faults.

use std::path::Path;

use super::{Imported, NodeContext};
use crate::Result;
use crate::formats::read::SourceFile;

pub fn check_files(context: NodeContext<'_>) -> Result<()> {
    let node = context.node;
    // A recipe's files are read by the nodes inside it.
    if node.bypassed || node.kind.is_recipe() || node.passes_first_output() {
        return Ok(());
    }
    for (param, value) in node.kind.params.iter().zip(&node.values) {
        let Some(path) = param.file(value) else { continue };
        let file = SourceFile::read(Path::new(path)).map_err(|error| error.at(&node.fault_in(&param.name, "")))?;
        context.solver.check_file(context, &param.name, &Imported::new(file))?;
    }
    Ok(())
}
