//! Collects the notes and warnings that solvers add to an evaluation's report.

use super::{Files, NodeContext};
use crate::Result;
use crate::graph::Program;

/// Returns the files of a node, or `None` if the evaluation does not use that node.
pub type FilesOf<'a> = dyn Fn(usize) -> Option<&'a Files> + 'a;

#[derive(Default)]
pub struct Remarks {
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

/// How an evaluation uses one node.
pub struct Usage<'a> {
    pub files: &'a Files,
    /// Whether the node's first output is used, rather than only its others.
    pub is_used_as_land: &'a dyn Fn() -> bool,
    /// The metres between the samples of the finest elevation data upstream of the node, if there is any.
    pub finest_data_m: &'a dyn Fn() -> Option<f64>,
}

/// The notes and the warnings for the report.
pub fn remarks(
    program: &Program,
    files_of: &FilesOf<'_>,
    is_used_as_land: &dyn Fn(usize) -> bool,
) -> Result<[Vec<String>; 2]> {
    let context = |index: usize| NodeContext::new(&program.world, &program.nodes[index]);
    let spacing_m = |index: usize| context(index).solver.sample_spacing_m(context(index), files_of(index)?);
    let mut all = Remarks::default();
    for index in 0..program.nodes.len() {
        let (Some(files), context) = (files_of(index), context(index)) else { continue };
        let finest_data_m = &|| {
            let upstream = program.upstream_of([index]);
            (0..index).filter(|&other| upstream[other]).filter_map(spacing_m).min_by(f64::total_cmp)
        };
        let usage = Usage { files, is_used_as_land: &|| is_used_as_land(index), finest_data_m };
        let Remarks { notes, warnings } = context.solver.remarks(context, &usage)?;
        all.notes.extend(notes);
        all.warnings.extend(warnings);
    }
    Ok([all.notes, all.warnings])
}
