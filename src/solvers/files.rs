//! Reads the files of a node as its solver would, with no GPU, to find what is wrong with them.

use std::path::Path;

use super::{Imported, Site, for_node};
use crate::Result;
use crate::formats::read::SourceFile;

pub fn check_files(site: Site<'_>) -> Result<()> {
    let node = site.node;
    // A recipe's files are read by the nodes inside it.
    if node.bypassed || node.kind.recipe().is_some() {
        return Ok(());
    }
    for (param, value) in node.kind.params.iter().zip(&node.values) {
        let Some(path) = param.file(value) else { continue };
        let file = SourceFile::read(Path::new(path)).map_err(|error| error.at(&node.fault_in(&param.name, "")))?;
        for_node(node).check_file(site, &param.name, &Imported::new(file))?;
    }
    Ok(())
}
