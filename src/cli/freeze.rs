//! `cuesta freeze`: saves the inputs of freeze nodes, and records the new files in the graph.

use std::path::{Component, Path, PathBuf};

use super::progress::with_bar;
use super::terminal::print_paths;
use super::{AdapterArgs, CacheArgs, GraphArgs, tell};
use crate::base::error::unknown;
use crate::build;
use crate::catalog::Relay;
use crate::{Control, Fault, Graph, Result, Value};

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

/// The `path` of a freeze node, whether or not that file exists.
fn frozen_path(graph: &Graph, node: &str) -> Option<PathBuf> {
    let path = graph.bound(graph.nodes[node].params.get("path")?).ok().filter(|path| !path.is_auto())?;
    path.text().map(PathBuf::from)
}

pub fn run(args: &FreezeArgs) -> Result<()> {
    let (mut graph, file) = (args.graph.load()?, &args.graph.graph);
    let all: Vec<_> =
        graph.nodes.iter().filter(|(_, node)| node.is_relay(Relay::Frozen)).map(|(name, _)| name.clone()).collect();
    if let Some(name) = args.nodes.iter().find(|name| !all.contains(name)) {
        return Err(Fault::in_file(file, unknown("freeze node", name, &all)).into());
    }
    if all.is_empty() {
        return Err(Fault::in_file(file, "the graph has no node of kind \"freeze\"").into());
    }
    let folder = graph.folder().to_owned();
    let needs_freezing = |name: &String| frozen_path(&graph, name).is_none_or(|path| !folder.join(path).exists());
    let mut chosen: Vec<_> = all
        .iter()
        .filter(|name| if args.nodes.is_empty() { needs_freezing(name) } else { args.nodes.contains(name) })
        .collect();
    if chosen.is_empty() {
        tell("note: every freeze node is frozen already; name one to save it again");
        return Ok(());
    }
    // A freeze node that feeds another is saved first.
    chosen.sort_by_key(|name| graph.upstream([name.as_str()]).len());
    let mut engine = args.adapter.open(args.cache.options())?;
    for name in chosen {
        // Someone else's graph must not be able to write outside its folder or overwrite a file.
        let is_free = |path: &PathBuf| {
            path.components().all(|part| matches!(part, Component::Normal(_)))
                && folder.join(path).symlink_metadata().is_err()
        };
        let kept = frozen_path(&graph, name).filter(is_free);
        let path = kept.clone().unwrap_or_else(|| build::new_frozen_name(&graph, name).into());
        with_bar(&Control::default(), |control| {
            build::freeze(&mut engine, &graph, name, &folder.join(&path), control)
        })?;
        print_paths(&[folder.join(&path)])?;
        if kept.is_none() {
            let (setting, value) = (format!("{name}.path"), Value::from(path.to_string_lossy().into_owned()).escaped());
            graph.set(&setting, value.clone())?;
            save_setting(file, &setting, value)?;
        }
    }
    Ok(())
}

/// Changes one setting in a graph file. The file is loaded again, so that overrides such as `--set` are not saved.
fn save_setting(file: &Path, setting: &str, value: Value) -> Result<()> {
    let mut stored = Graph::load(file)?;
    stored.set(setting, value)?;
    stored.save(file)
}
