//! Large worlds, at a small size: blocks are shrunk until a few hundred samples need dozens.

mod blocks;
mod farm;
mod sets;
mod tiles;
mod wrap;

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use cuesta::Graph;
use serde_json::Value as Json;
use tempfile::TempDir;

use crate::support::*;

const LAND: &str = r#""land": (kind: "noise", params: {"wavelength": 500, "height": 500, "octaves": 6}),"#;
/// A solver in blocks, and a filter with a margin after it.
const SLID: &str = r#""slid": (kind: "thermal", inputs: {"height": "land"}, params: {"reach": 150, "sweeps": 6}),
    "steep": (kind: "slope_mask", inputs: {"height": "slid"}),"#;

/// A world of 1000 × 750 m and 97 × 73 samples, whose level 129 is solved in blocks.
fn small_blocks(nodes: &str) -> String {
    graph_text(nodes).replace("(1000, 1000), resolution: 33", "(1000, 750), resolution: 97, block: 32, block_margin: 8")
}

fn export(name: &str, source: &str, path: &str) -> String {
    format!(r#""{name}": (kind: "export", inputs: {{"field": "{source}"}}, params: {{"path": "{path}"}}),"#)
}

/// Writes `g.ron`, which exports `h.r16` and `m.r32`.
fn two_exports(folder: &TempDir) {
    write(
        folder,
        "g.ron",
        small_blocks(&[LAND, SLID, &export("h", "slid", "h.r16"), &export("m", "steep", "m.r32")].concat()),
    );
}

/// The name and contents of each file in the folder that is not hidden.
fn visible_files(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let files = std::fs::read_dir(folder)
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_file());
    let named = files.map(|path| (path.file_name().unwrap().to_str().unwrap().to_owned(), path));
    named.filter(|(name, _)| !name.starts_with('.')).map(|(name, path)| (name, std::fs::read(path).unwrap())).collect()
}

fn shell(folder: &TempDir, line: &str) -> Command {
    let (ours, mut command) = (program(folder), Command::new("sh"));
    command.current_dir(folder).envs(ours.get_envs().filter_map(|(name, value)| Some((name, value?))));
    command.env("CUESTA", ours.get_program()).env("HOME", folder.path()).args(["-c", line]);
    command
}

fn json(folder: &TempDir, name: &str) -> Json {
    serde_json::from_slice(&contents(folder, name)).unwrap()
}

/// The mean absolute second difference from west to east, in the given columns.
fn mean_curvature(map: &Map, columns: impl Iterator<Item = usize>) -> f32 {
    let bends: Vec<_> = columns
        .flat_map(|x| (0..map.height).map(move |y| (map.at(x - 1, y) - 2.0 * map.at(x, y) + map.at(x + 1, y)).abs()))
        .collect();
    bends.iter().sum::<f32>() / bends.len() as f32
}

fn transposed(map: &Map) -> Map {
    Map::from_fn(map.height, map.width, |x, y| map.at(y, x))
}
