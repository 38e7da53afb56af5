//! `cuesta freeze`.

use std::path::{Component, Path, PathBuf};

use super::{AdapterArgs, CacheArgs, GraphArgs, print, tell};
use crate::base::error::unknown;
use crate::{Control, Fault, Graph, Result, Value, formats};

#[derive(clap::Args)]
pub struct FreezeArgs {
    #[command(flatten)]
    graph: GraphArgs,
    /// The freeze nodes to save, even if they are frozen already [default: all that are not]
    nodes: Vec<String>,
    #[command(flatten)]
    cache: CacheArgs,
    #[command(flatten)]
    adapter: AdapterArgs,
}

/// The file that a node names, whether or not it is there.
fn named(graph: &Graph, node: &str) -> Option<PathBuf> {
    let path = graph.bound(graph.nodes[node].params.get("path")?).ok().filter(|path| !path.is_auto())?;
    path.text().map(PathBuf::from)
}

pub fn run(args: &FreezeArgs) -> Result<()> {
    let (mut graph, file) = (args.graph.load()?, &args.graph.graph);
    let all: Vec<_> = graph
        .nodes
        .iter()
        .filter(|(_, node)| node.is_relay(crate::catalog::Relay::Frozen))
        .map(|(name, _)| name.clone())
        .collect();
    if let Some(name) = args.nodes.iter().find(|name| !all.contains(name)) {
        return Err(Fault::in_file(file, unknown("freeze node", name, &all)).into());
    }
    if all.is_empty() {
        return Err(Fault::in_file(file, "the graph has no node of kind \"freeze\"").into());
    }
    let folder = graph.folder().to_owned();
    let is_open = |name: &String| named(&graph, name).is_none_or(|path| !folder.join(path).exists());
    let mut chosen: Vec<_> = all
        .iter()
        .filter(|name| if args.nodes.is_empty() { is_open(name) } else { args.nodes.contains(name) })
        .collect();
    if chosen.is_empty() {
        tell("note: every freeze node has its result; name one to save it again");
        return Ok(());
    }
    // One that feeds another goes first.
    chosen.sort_by_key(|name| graph.upstream([name.as_str()]).len());
    let mut engine = args.adapter.open(args.cache.options())?;
    for name in chosen {
        // A graph from elsewhere must not choose to write outside its folder, nor over anything.
        let is_free = |path: &PathBuf| {
            path.components().all(|part| matches!(part, Component::Normal(_)))
                && folder.join(path).symlink_metadata().is_err()
        };
        let kept = named(&graph, name).filter(is_free);
        let path = kept.clone().unwrap_or_else(|| graph.new_frozen_name(name).into());
        engine.freeze(&graph, name, &folder.join(&path), &Control::default())?;
        print(&format!("{}\n", folder.join(&path).display()))?;
        if kept.is_none() {
            let (setting, value) = (format!("{name}.path"), Value::from(path.to_string_lossy().into_owned()).escaped());
            graph.set(&setting, value.clone())?;
            note_in(file, &setting, value)?;
        }
    }
    Ok(())
}

/// Changes one setting in a graph's file, which gets none of the command's options.
fn note_in(file: &Path, setting: &str, value: Value) -> Result<()> {
    let mut stored = Graph::load(file)?;
    stored.set(setting, value)?;
    formats::write_through(file, stored.to_brief_text().as_bytes())
}
