//! Reads the text of a graph file into a [`Graph`].

use std::path::Path;
use std::sync::Arc;

use super::{Frame, Graph, Node, Origin, Parameter, Place, Shot};
use crate::catalog::{Layer, manifest};
use crate::syntax::{self, Item, Reader, Source};
use crate::world::sphere::RADII_M;
use crate::{Error, Fault, Result, Shape, World, Wrap};

pub const VERSION: u32 = 1;
/// The `size` of a planet whose file has none. It is used only if the world is later made flat.
pub const DEFAULT_PLANET_SIZE: [f64; 2] = [10_000.0; 2];

pub fn graph(source: Source, file: Option<&Path>) -> Result<Graph> {
    let graph = without_checking(Arc::new(source), file)?;
    // The readable part of a faulty file is checked too, so that one run lists everything there is to fix.
    if graph.read_faults.is_empty() { Ok(graph) } else { graph.resolve().unless_faulty().map(|_| graph) }
}

/// Parses a graph. Faults in single entries are stored in the graph instead of being returned.
pub fn without_checking(source: Arc<Source>, file: Option<&Path>) -> Result<Graph> {
    let root = syntax::parse(&source.normalized());
    from_tree(source, &root.map_err(|fault| Fault { file: file.map(Path::to_owned), ..fault })?, file)
}

/// Like [`without_checking`], for a text that has already been parsed into `root`.
pub fn unchecked(text: &str, root: &Item, file: Option<&Path>) -> Result<Graph> {
    from_tree(Arc::new(Source::new(text)), root, file)
}

fn from_tree(source: Arc<Source>, root: &Item, file: Option<&Path>) -> Result<Graph> {
    let mut reader = Reader::new(file);
    if !reader.version(root, VERSION) {
        return Err(Error::Faults(reader.faults));
    }
    if root.peek("shader").is_some() && root.peek("nodes").is_none() {
        reader.fault(root, "this is a node's manifest, and not a graph; to check or run it, use it in a graph");
        return Err(Error::Faults(reader.faults));
    }
    const FIELDS: [&str; 10] =
        ["version", "help", "category", "keywords", "world", "view", "parameters", "nodes", "layout", "frames"];
    let record = reader.record(root, &FIELDS);
    let mut graph = Graph { file: file.map(Path::to_owned), ..Graph::new(World::new([1.0, 1.0], 2)) };
    if let Some(item) = reader.required(&record, "world") {
        world(&mut reader, item, &mut graph);
    }
    [graph.help, graph.category] =
        ["help", "category"].map(|name| reader.text(record.get(name), name).unwrap_or_default());
    graph.keywords = manifest::keywords(&mut reader, &record);
    graph.shot = record.get("view").map(|item| Shot::read(&mut reader, item)).unwrap_or_default();
    for (name, item) in reader.entries(record.get("layout")) {
        graph.layout.extend(reader.pair(item, name).map(|position| (name.to_owned(), position)));
    }
    graph.frames = reader.items(record.get("frames")).iter().map(|item| frame(&mut reader, item)).collect();
    let nodes = reader.required(&record, "nodes");
    let nodes = reader.entries(nodes);
    for (name, item) in reader.entries(record.get("parameters")) {
        parameter(&mut reader, name, item, Origin::read_from(&source, name), &mut graph);
    }
    for (name, item) in nodes {
        node(&mut reader, name, item, Origin::read_from(&source, name), &mut graph);
    }
    Ok(Graph { source: Some(source), read_faults: reader.faults, ..graph })
}

fn world(reader: &mut Reader, item: &Item, graph: &mut Graph) {
    const FIELDS: [&str; 8] = ["shape", "size", "resolution", "seed", "sea_level", "wrap", "block", "block_margin"];
    let record = reader.record(item, &FIELDS);
    graph.lines.extend(FIELDS.iter().filter_map(|name| Some((Place::World(name), record.get(name)?.line))));
    let world = &mut graph.world;
    world.shape = record.get("shape").map_or(Shape::Flat, |item| shape(reader, item));
    let size = if record.get("shape").is_none_or(|item| item.is_text("flat")) {
        reader.required(&record, "size")
    } else {
        record.get("size")
    };
    world.size = reader.pair(size, "size").unwrap_or(DEFAULT_PLANET_SIZE);
    let resolution = reader.required(&record, "resolution");
    world.resolution =
        reader.whole(resolution, "resolution").map_or(world.resolution, |n| n.try_into().unwrap_or(u32::MAX));
    world.seed = reader.whole(record.get("seed"), "seed").unwrap_or(0);
    let sea_level = record.get("sea_level").filter(|item| reader.value(item).is_some_and(|value| !value.is_auto()));
    world.sea_level = reader.number(sea_level, "sea_level");
    for (name, cells) in [("block", &mut world.block), ("block_margin", &mut world.block_margin)] {
        *cells = reader.whole(record.get(name), name).map_or(*cells, |number| number.try_into().unwrap_or(u32::MAX));
    }
    world.wrap = reader.choice(record.get("wrap"), "wrap", &Wrap::NAMES).unwrap_or(world.wrap);
}

fn shape(reader: &mut Reader, item: &Item) -> Shape {
    if item.is_text("flat") {
        return Shape::Flat;
    }
    if !item.has_entries() || item.name.as_deref().is_some_and(|name| name != "Planet") {
        reader.fault(item, "`shape` is \"flat\" or a planet, as in Planet(radius: 6371000, flattening: 0.0034)");
        return Shape::Flat;
    }
    let record = reader.record(item, &["radius", "flattening"]);
    let radius = reader.required(&record, "radius");
    Shape::Planet {
        radius: reader.number(radius, "radius").unwrap_or(*RADII_M.end()),
        flattening: reader.number(record.get("flattening"), "flattening").unwrap_or(0.0),
    }
}

fn frame(reader: &mut Reader, item: &Item) -> Frame {
    let record = reader.record(item, &["title", "note", "position", "size"]);
    let [position, size] = ["position", "size"].map(|name| {
        let item = reader.required(&record, name);
        reader.pair(item, name).unwrap_or_default()
    });
    let [title, note] = ["title", "note"].map(|name| reader.text(record.get(name), name).unwrap_or_default());
    Frame { title, note, position, size }
}

fn parameter(reader: &mut Reader, name: &str, item: &Item, origin: Origin, graph: &mut Graph) {
    reader.place.parameter = Some(name.to_owned());
    let record = reader.record(item, &["default", "range", "slider", "unit", "help"]);
    let [unit, help] = ["unit", "help"].map(|name| reader.text(record.get(name), name).unwrap_or_default());
    let [range, slider] = ["range", "slider"].map(|name| reader.range(record.get(name), name));
    if let Some(value) = reader.required(&record, "default").and_then(|item| reader.value(item)) {
        graph.parameters.insert(name.to_owned(), Parameter { value, range, slider, unit, help, origin });
    }
    graph.lines.insert(Place::Parameter(name.to_owned()), item.line);
    reader.place.parameter = None;
}

fn node(reader: &mut Reader, name: &str, item: &Item, origin: Origin, graph: &mut Graph) {
    reader.place.node = Some(name.to_owned());
    let record = reader.record(item, &["kind", "params", "inputs", "bypass", "lock_seed", "ignore_layers"]);
    let kind = reader.required(&record, "kind");
    let mut node = Node { origin, ..Node::new(reader.text(kind, "kind").unwrap_or_default()) };
    node.bypassed = reader.flag(record.get("bypass"), "bypass");
    node.locked_seed = reader.whole(record.get("lock_seed"), "lock_seed");
    let layers = reader.items(record.get("ignore_layers"));
    node.ignored_layers = layers.iter().filter_map(|item| reader.choice(Some(item), "layer", Layer::NAMES)).collect();
    graph.lines.insert(Place::Node(name.to_owned()), item.line);
    graph.lines.extend(kind.map(|kind| (Place::Kind(name.to_owned()), kind.line)));
    for (input, item) in reader.entries(record.get("inputs")) {
        node.inputs.extend(reader.text(item, input).map(|source| (input.to_owned(), source)));
        graph.lines.insert(Place::Input(name.to_owned(), input.to_owned()), item.line);
    }
    for (param, item) in reader.entries(record.get("params")) {
        reader.place.parameter = Some(param.to_owned());
        node.params.extend(reader.value(item).map(|value| (param.to_owned(), value)));
        graph.lines.insert(Place::Param(name.to_owned(), param.to_owned()), item.line);
    }
    reader.place.parameter = None;
    graph.nodes.insert(name.to_owned(), node);
}
