//! Tells the user when a frozen node keeps an option from having any effect.

use std::path::Path;

use super::tell;
use crate::graph::Program;
use crate::{Graph, Result};

/// Picks the nodes whose results a command delivers.
pub type Targets<'a> = &'a dyn Fn(&Program) -> Vec<usize>;

/// The exports named in `only`, or all if that is empty.
pub fn exports(program: &Program, only: &[String]) -> Vec<usize> {
    let is_built = |index: &usize| {
        program.nodes[*index].is_written() && (only.is_empty() || only.contains(&program.nodes[*index].name))
    };
    (0..program.nodes.len()).filter(is_built).collect()
}

/// Fails if `change` reaches no target because of a frozen node. Warns if only a part of it does.
fn check(graph: &Graph, option: &str, change: impl FnOnce(&mut Graph), targets: Targets<'_>) -> Result<()> {
    // Most graphs have nothing frozen, and a batch asks for each of its rows.
    let may_freeze = graph.nodes.values().any(|node| node.kind == "freeze" || node.kind.ends_with(".ron"));
    let Some(before) = may_freeze.then(|| graph.resolve()).filter(Program::has_frozen_nodes) else { return Ok(()) };
    let mut changed = graph.clone();
    change(&mut changed);
    let after = changed.resolve();
    let Some(blocked) = after.blocked_change(&before, targets(&after)) else { return Ok(()) };
    let (place, name) = (&blocked.frozen.place, &blocked.frozen.name);
    if blocked.reaches_otherwise {
        tell(format!("warning: {}", place.saying(format!("it is frozen, so {option} does not change what it gives"))));
        return Ok(());
    }
    let cure = if blocked.frozen.is_outermost() { format!(", or pass --set {name}.path=auto") } else { String::new() };
    Err(place.saying(format!("it is frozen, so {option} would change nothing; thaw it{cure}")).into())
}

/// For a name, its value as text, and the folder that a file is named from.
pub fn check_setting(graph: &Graph, (name, text, folder): (&str, &str, &Path), targets: Targets<'_>) -> Result<()> {
    // A setting that cannot be made is reported when the graph is built.
    check(graph, &format!("setting {name}"), |graph| drop(graph.set_from_text(name, text, folder)), targets)
}

pub fn check_seeds(graph: &Graph, targets: Targets<'_>) -> Result<()> {
    check(graph, "another seed", |graph| graph.world_mut().seed ^= 1, targets)
}

pub fn warn_of_seed(graph: &Graph, targets: Targets<'_>) {
    let _ = check_seeds(graph, targets).map_err(|error| tell(format!("warning: {error}")));
}
