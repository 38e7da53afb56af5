//! Reads a manifest into a [`Kind`]. Built-in kinds and users' own pass through the same code.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{
    Body, Input, Kind, Layer, Output, Param, ParamType, PortType, Reach, Relay, Traits, layer_shader, title_of,
};
use crate::base::error::unknown;
use crate::syntax::{Item, Reader, Record};
use crate::{Error, Result, Value, World};

const VERSION: u32 = 1;
const FIELDS: &[&str] = &[
    "version",
    "name",
    "title",
    "category",
    "keywords",
    "help",
    "shader",
    "masked",
    "mask_layer",
    "moves_ground",
    "inputs",
    "outputs",
    "params",
    "presets",
];
const BUILT_IN_FIELDS: &[&str] = &[
    "solver",
    "exporter",
    "relay",
    "flat_only",
    "world_size",
    "reads_elevation",
    "uses_elevation",
    "holds_shapes",
    "draws_shapes",
    "maps_from",
    "maps_to",
    "outside_value",
    "layer_shader",
];
const RELAYS: &[(&str, Relay)] = &[
    ("through", Relay::Through),
    ("recipe_input", Relay::RecipeInput),
    ("recipe_output", Relay::RecipeOutput),
    ("choice", Relay::Choice),
    ("frozen", Relay::Frozen),
];
/// Users' kinds cannot output shapes or weights, and cannot take those or channels.
const OUTPUT_TYPES: &[(&str, PortType)] = PortType::NAMES.split_at(2).1;
const INPUT_TYPES: &[(&str, PortType)] = PortType::NAMES.split_at(3).1;
/// WebGPU promises 16 sampled textures to a shader.
const MAX_INPUTS: usize = 16;

/// `load_shader` returns the path and text of the shader that the manifest names.
pub fn read(
    path: &Path,
    text: &str,
    root: &Item,
    built_in: bool,
    load_shader: impl FnOnce(&str) -> Result<(PathBuf, String)>,
) -> Result<Kind> {
    let mut reader = Reader::new(Some(path));
    if !reader.version(root, VERSION) {
        return Err(Error::Faults(reader.faults));
    }
    let fields = [FIELDS, if built_in { BUILT_IN_FIELDS } else { &[] }].concat();
    let record = reader.record(root, &fields);
    let mut hasher = blake3::Hasher::new();
    hasher.update(text.as_bytes());
    let solver = reader.text(record.get("solver"), "solver").map(Body::Solver);
    let exporter = reader.text(record.get("exporter"), "exporter").map(Body::Exporter);
    let relay = reader.choice(record.get("relay"), "relay", RELAYS).map(Body::Relay);
    let body = match solver.or(exporter).or(relay) {
        Some(body) => body,
        None => {
            let name = reader.required(&record, "shader");
            let (path, text) = reader.text(name, "shader").map_or(Ok(Default::default()), |name| load_shader(&name))?;
            hasher.update(text.as_bytes());
            Body::Shader { path, text }
        }
    };
    let (output_types, input_types) =
        if built_in { (PortType::NAMES, PortType::NAMES) } else { (OUTPUT_TYPES, INPUT_TYPES) };
    let name = reader.required(&record, "name");
    let name = reader.text(name, "name").unwrap_or_default();
    let mut kind = Kind {
        title: reader.text(record.get("title"), "title").unwrap_or_else(|| title_of(&name)),
        name,
        keywords: keywords(&mut reader, &record),
        category: reader.text(record.get("category"), "category").unwrap_or_else(|| "custom".to_owned()),
        help: optional_text(&mut reader, &record, "help"),
        params: list(&mut reader, record.get("params"), param),
        inputs: Vec::new(),
        outputs: list(&mut reader, record.get("outputs"), |reader, item| output(reader, item, output_types)),
        presets: Vec::new(),
        masked: reader.flag(record.get("masked"), "masked"),
        body,
        traits: Traits {
            moves_ground: reader.flag(record.get("moves_ground"), "moves_ground"),
            outside_value: reader.text(record.get("outside_value"), "outside_value"),
            flat_only: reader.flag(record.get("flat_only"), "flat_only"),
            made_for: reader.number(record.get("world_size"), "world_size").map(|side| World::new([side; 2], 2)),
            reads_elevation: reader.flag(record.get("reads_elevation"), "reads_elevation"),
            uses_elevation: reader.flag(record.get("uses_elevation"), "uses_elevation"),
            holds_shapes: reader.flag(record.get("holds_shapes"), "holds_shapes"),
            draws_shapes: reader.flag(record.get("draws_shapes"), "draws_shapes"),
            maps_from: reader.text(record.get("maps_from"), "maps_from"),
            maps_to: reader.text(record.get("maps_to"), "maps_to"),
            ..Traits::default()
        },
        built_in,
        hash: hasher.finalize(),
    };
    kind.inputs = list(&mut reader, record.get("inputs"), |reader, item| input(reader, item, input_types, &kind));
    if kind.traits.holds_shapes && kind.input(Layer::Shapes.name()).is_none() {
        let help = "Summits, passes, sites, lakes and roads, whose heights this node keeps.";
        let shapes = Input::plain(Layer::Shapes.name(), PortType::Shapes, help, Some(0.0));
        kind.inputs.push(Input { layer: Some(Layer::Shapes), ..shapes });
    }
    if kind.masked {
        add_mask(&mut reader, root, &record, &mut kind);
    } else if let Some(item) = record.get("mask_layer") {
        reader.fault(item, "`mask_layer` needs `masked: true`");
    }
    check_layers(&mut reader, root, &kind);
    add_presets(&mut reader, record.get("presets"), &mut kind);
    if let Some(shader) = reader.text(record.get("layer_shader"), "layer_shader").filter(|_| built_in) {
        match layer_shader::kinds_for(&kind, &shader) {
            Some(kinds) => kind.traits.layer_kinds = kinds,
            None => reader.fault(root, format!("there is no built-in shader \"{shader}\"")),
        }
    }
    if kind.outputs.is_empty() && !built_in && reader.faults.is_empty() {
        reader.fault(root, "a kind needs at least one entry in `outputs`");
    }
    if !built_in && kind.params.iter().any(|param| param.param_type == ParamType::Layers) {
        reader.fault(root, "only built-in kinds have a parameter of type \"layers\"");
    }
    if kind.inputs.iter().map(|input| input.port_type.planes()).sum::<usize>() > MAX_INPUTS && !built_in {
        reader.fault(root, format!("a kind has at most {MAX_INPUTS} inputs, where a colour counts as three"));
    }
    Error::unless(reader.faults, kind)
}

/// The `keywords` of a manifest or a recipe.
pub fn keywords(reader: &mut Reader, record: &Record<'_>) -> Vec<String> {
    reader.items(record.get("keywords")).iter().filter_map(|word| reader.text(word, "keywords")).collect()
}

fn optional_text(reader: &mut Reader, record: &Record<'_>, name: &str) -> String {
    reader.text(record.get(name), name).unwrap_or_default()
}

/// Reads a list of named entries, and reports duplicate names.
fn list<T>(reader: &mut Reader, item: Option<&Item>, read: impl Fn(&mut Reader, &Item) -> Option<T>) -> Vec<T> {
    let items = reader.items(item);
    let mut seen = HashSet::new();
    for item in items {
        if let Some(name) = reader.text(item.peek("name"), "name").filter(|name| !seen.insert(name.clone())) {
            reader.fault(item, format!("duplicate name: \"{name}\" is given twice"));
        }
    }
    items.iter().filter_map(|item| read(reader, item)).collect()
}

/// Reads a name that can be part of a WGSL identifier.
fn identifier(reader: &mut Reader, item: Option<&Item>) -> Option<String> {
    let name = reader.text(item, "name")?;
    check_identifier(reader, item?, &name);
    Some(name)
}

fn check_identifier(reader: &mut Reader, item: &Item, name: &str) {
    let fits = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_';
    if !name.starts_with(|c: char| c.is_ascii_lowercase()) || !name.chars().all(fits) {
        reader.fault(
            item,
            format!("\"{name}\" must start with a small letter and go on with small letters, digits and _"),
        );
    }
}

fn name_of(reader: &mut Reader, record: &Record<'_>) -> Option<String> {
    let item = reader.required(record, "name");
    identifier(reader, item)
}

fn input(reader: &mut Reader, item: &Item, types: &[(&str, PortType)], kind: &Kind) -> Option<Input> {
    // The last is for built-in kinds.
    const FIELDS: [&str; 9] =
        ["name", "type", "help", "default", "layer", "margin_cells", "margin_metres", "overview", "extremes"];
    let (record, params) = (reader.record(item, &FIELDS[..if kind.built_in { 9 } else { 8 }]), &kind.params);
    let metres = reader.text(record.get("margin_metres"), "margin_metres");
    let numbers = || params.iter().filter(|param| param.param_type == ParamType::Number).map(|param| &param.name);
    if let Some(name) = metres.as_ref().filter(|name| !numbers().any(|known| known == *name)) {
        reader.fault(item, unknown("number parameter", name, numbers()));
    }
    let cells =
        reader.whole(record.get("margin_cells"), "margin_cells").map_or(0, |n| n.try_into().unwrap_or(u32::MAX));
    Some(Input {
        port_type: reader.choice(record.get("type"), "type", types).unwrap_or(PortType::Any),
        help: optional_text(reader, &record, "help"),
        default: reader.number(record.get("default"), "default"),
        reach: if reader.flag(record.get("overview"), "overview") {
            Reach::Overview
        } else {
            Reach::Near { cells, metres }
        },
        layer: reader.choice(record.get("layer"), "layer", Layer::NAMES),
        extremes: reader.flag(record.get("extremes"), "extremes"),
        name: name_of(reader, &record)?,
    })
}

fn output(reader: &mut Reader, item: &Item, types: &[(&str, PortType)]) -> Option<Output> {
    let record = reader.record(item, &["name", "type", "unit", "help", "layer", "continues"]);
    let names = |item| reader.items(Some(item)).iter().filter_map(|name| reader.text(name, "continues")).collect();
    Some(Output {
        continues: record.get("continues").map(names),
        layer: reader.choice(record.get("layer"), "layer", Layer::NAMES),
        port_type: reader.choice(record.get("type"), "type", types).unwrap_or(PortType::Any),
        unit: optional_text(reader, &record, "unit"),
        help: optional_text(reader, &record, "help"),
        name: name_of(reader, &record)?,
    })
}

fn param(reader: &mut Reader, item: &Item) -> Option<Param> {
    let record = reader.record(item, &["name", "type", "unit", "default", "range", "limits", "choices", "help"]);
    let choices = reader.items(record.get("choices"));
    let param_type = reader.choice(record.get("type"), "type", ParamType::NAMES).unwrap_or(ParamType::Number);
    let choice = |reader: &mut Reader, item| match param_type {
        ParamType::Integer => reader.value(item).map(|value| value.to_string()),
        _ => identifier(reader, Some(item)),
    };
    let param = Param {
        param_type,
        unit: optional_text(reader, &record, "unit"),
        default: record.get("default").and_then(|item| reader.value(item)),
        range: reader.range(record.get("range"), "range"),
        limits: reader.range(record.get("limits"), "limits"),
        choices: choices.iter().filter_map(|item| choice(reader, item)).collect(),
        help: optional_text(reader, &record, "help"),
        name: name_of(reader, &record)?,
    };
    if let Some(Err(reason)) = param.default.as_ref().map(|default| param.check(default)) {
        reader.fault(item, format!("the default of \"{}\" is wrong: {reason}", param.name));
    }
    Some(param)
}

fn add_mask(reader: &mut Reader, root: &Item, record: &Record<'_>, kind: &mut Kind) {
    if kind.inputs.is_empty() || kind.input("mask").is_some() {
        reader.fault(root, "`masked` needs a first input to change, and adds the input \"mask\" itself");
    }
    let firsts = kind.inputs.first().zip(kind.outputs.first());
    if firsts.is_some_and(|(input, output)| input.port_type.is_picture() != output.port_type.is_picture()) {
        reader.fault(
            root,
            "`masked` mixes the first output with the first input, so it cannot be a colour unless both are",
        );
    }
    let help = "Mask of where the node acts: fully at 1, not at all at 0.";
    let layer = reader.choice(record.get("mask_layer"), "mask_layer", Layer::NAMES);
    kind.inputs.push(Input { layer, ..Input::plain("mask", PortType::Mask, help, Some(1.0)) });
}

/// A layer is one number at each sample, and may be missing.
fn check_layers(reader: &mut Reader, root: &Item, kind: &Kind) {
    for (index, input) in kind.inputs.iter().enumerate().filter(|(_, input)| input.layer.is_some()) {
        if index == 0 || input.default.is_none() || input.port_type.is_picture() {
            let rule = "must come after the height that carries it, have a `default`, and not be a colour";
            reader.fault(root, format!("the input \"{}\" takes a layer, so it {rule}", input.name));
        }
    }
    let ports = kind.inputs.iter().map(|input| (&input.name, input.layer, input.port_type));
    for (name, layer, port_type) in ports.chain(kind.outputs.iter().map(|out| (&out.name, out.layer, out.port_type))) {
        if layer == Some(Layer::Shapes) && port_type != PortType::Shapes {
            reader.fault(root, format!("\"{name}\" is a map, so it cannot be the layer of shapes"));
        }
    }
    for output in &kind.outputs {
        if output.layer.is_some() && output.port_type.is_picture() {
            reader.fault(root, format!("the output \"{}\" is a colour, so it cannot be a layer", output.name));
        }
        for name in output.continues.iter().flatten() {
            match kind.input(name).map(|input| &kind.inputs[input]) {
                None => reader.fault(root, unknown("input", name, kind.inputs.iter().map(|input| &input.name))),
                Some(input) if input.port_type.is_picture() != output.port_type.is_picture() => reader.fault(
                    root,
                    format!("\"{}\" cannot continue \"{name}\", because only one of them is a colour", output.name),
                ),
                Some(_) => {}
            }
        }
    }
    let is_number = |port_type: Option<PortType>| port_type.is_some_and(|port_type| !port_type.is_picture());
    let firsts =
        [kind.inputs.first().map(|input| input.port_type), kind.outputs.first().map(|output| output.port_type)];
    if kind.traits.moves_ground && !firsts.into_iter().all(is_number) {
        reader.fault(root, "`moves_ground` needs a first input and a first output that are not colours");
    }
}

fn add_presets(reader: &mut Reader, item: Option<&Item>, kind: &mut Kind) {
    for (preset, values) in reader.entries(item) {
        check_identifier(reader, values, preset);
        let mut settings = Vec::new();
        for (name, item) in reader.entries(values) {
            let Some(value) = reader.value(item) else { continue };
            let names = kind.params.iter().map(|param| &param.name);
            let index = kind.param(name).ok_or_else(|| unknown("parameter", name, names));
            match index.and_then(|index| kind.params[index].check(&value)) {
                Ok(()) => settings.push((name.to_owned(), value)),
                Err(reason) => reader.fault(item, reason),
            }
        }
        kind.presets.push((preset.to_owned(), settings));
    }
    let (Some(item), Some((first, _))) = (item, kind.presets.first()) else { return };
    if kind.param("preset").is_some() {
        reader.fault(item, "`presets` adds the parameter \"preset\" itself");
    }
    let help = "Sets the defaults of the other parameters. Values that you set yourself override it.";
    let preset = Param::plain("preset", ParamType::Choice, Some(Value::from(first.as_str())), help);
    kind.params.insert(0, Param { choices: kind.presets.iter().map(|(name, _)| name.clone()).collect(), ..preset });
}
