//! Tells the user when a frozen node keeps an option from having any effect.

use std::path::PathBuf;

use super::tell;
use crate::graph::Program;
use crate::{Graph, Result};

/// Selects the nodes whose results a command writes.
pub type Targets<'a> = &'a dyn Fn(&Program) -> Vec<usize>;

/// The exports named in `only`, or all if that is empty.
pub fn exports(program: &Program, only: &[String]) -> Vec<usize> {
    let is_built = |index: &usize| {
        program.nodes[*index].is_written() && (only.is_empty() || only.contains(&program.nodes[*index].name))
    };
    (0..program.nodes.len()).filter(is_built).collect()
}

/// A cheap test that avoids resolving the graph. Most graphs have no frozen node, and a batch checks every row.
fn may_freeze(graph: &Graph) -> bool {
    graph.nodes.values().any(|node| node.is_relay(crate::catalog::Relay::Frozen) || node.kind.ends_with(".ron"))
}

/// Fails if a frozen node stops `change` from affecting any target. Warns if the change gets through on another path.
fn check(graph: &Graph, option: &str, change: impl FnOnce(&mut Graph), targets: Targets<'_>) -> Result<()> {
    let Some(before) = may_freeze(graph).then(|| graph.resolve()).filter(Program::has_frozen_nodes) else {
        return Ok(());
    };
    let mut changed = graph.clone();
    change(&mut changed);
    let after = changed.resolve();
    let Some(blocked) = after.blocked_change(&before, targets(&after)) else { return Ok(()) };
    let (place, name) = (&blocked.frozen.place, &blocked.frozen.name);
    if blocked.reaches_otherwise {
        tell(format!(
            "warning: {}",
            place.with_message(format!("it is frozen, so {option} does not change its output"))
        ));
        return Ok(());
    }
    let remedy =
        if blocked.frozen.is_outermost() { format!(", or pass --set {name}.path=auto") } else { String::new() };
    Err(place.with_message(format!("it is frozen, so {option} would change nothing; thaw it{remedy}")).into())
}

/// Checks each setting with all the others applied, since one of those may thaw the node. A setting is a name, its
/// value as text, and the folder that file paths are relative to.
pub fn check_settings(graph: &Graph, settings: &[(String, String, PathBuf)], targets: Targets<'_>) -> Result<()> {
    // An invalid setting is reported later, when the graph is built.
    let make = |graph: &mut Graph, (name, text, folder): &(String, String, PathBuf)| {
        drop(graph.set_from_text(name, text, folder))
    };
    settings.iter().filter(|_| may_freeze(graph)).try_for_each(|setting| {
        let mut before = graph.clone();
        settings.iter().filter(|other| other.0 != setting.0).for_each(|other| make(&mut before, other));
        check(&before, &format!("setting {}", setting.0), |graph| make(graph, setting), targets)
    })
}

pub fn check_seeds(graph: &Graph, targets: Targets<'_>) -> Result<()> {
    check(graph, "another seed", |graph| graph.world_mut().seed ^= 1, targets)
}

pub fn warn_if_seed_is_blocked(graph: &Graph, targets: Targets<'_>) {
    let _ = check_seeds(graph, targets).map_err(|error| super::diagnostics::warn("", error));
}
