//! Writes a [`Graph`] as the text of a file: in order of name, one value to a line, so that it diffs well.

use std::fmt::Write as _;

use super::read::{UNUSED_SIZE, VERSION};
use super::{Frame, Graph, Node, Parameter};
use crate::Value;

fn pair([first, second]: [f64; 2]) -> Value {
    (first, second).into()
}

fn comments(lines: &[String], indent: &str) -> String {
    lines.iter().map(|line| format!("{indent}{line}\n")).collect()
}

/// A field of the graph that holds `entries` in `brackets`; nothing if there are none.
fn section(name: &str, [open, close]: [char; 2], entries: impl Iterator<Item = String>) -> String {
    let entries: String = entries.collect();
    if entries.is_empty() { entries } else { format!("    {name}: {open}\n{entries}    {close},\n") }
}

/// A field that holds text, between `before` and `after`; nothing if it is empty.
fn words(before: &str, name: &str, text: &str, after: &str) -> String {
    if text.is_empty() { String::new() } else { format!("{before}{name}: {text:?}{after}") }
}

fn parameter((name, parameter): (&String, &Parameter)) -> String {
    let [range, slider] = [("range", parameter.range), ("slider", parameter.slider)]
        .map(|(name, ends)| ends.map_or(String::new(), |ends| format!(", {name}: {}", pair(ends))));
    let [unit, help] =
        [("unit", &parameter.unit), ("help", &parameter.help)].map(|(name, text)| words(", ", name, text, ""));
    format!(
        "{}        {name:?}: (default: {}{range}{slider}{unit}{help}),\n",
        comments(&parameter.comments, "        "),
        parameter.value
    )
}

/// A value of a node. Strokes and curves get a line each.
fn long(value: &Value) -> String {
    match value {
        Value::Strokes(strokes) => long(&strokes.to_list()),
        Value::List(items) if matches!(items.first(), Some(Value::Map(_))) => {
            format!(
                "[\n{}                ]",
                items.iter().map(|item| format!("                    {item},\n")).collect::<String>()
            )
        }
        short => short.to_string(),
    }
}

fn frame(frame: &Frame) -> String {
    let Frame { title, note, position, size } = frame;
    format!("        (title: {title:?}, note: {note:?}, position: {}, size: {}),\n", pair(*position), pair(*size))
}

impl Graph {
    /// Every parameter of a built-in kind is written, so that the file keeps its meaning if a default ever changes.
    pub(crate) fn to_text(&self) -> String {
        self.text(true)
    }

    /// With only the parameters that are set, for a command that must change no more of a user's file than it says.
    pub(crate) fn to_brief_text(&self) -> String {
        self.text(false)
    }

    fn text(&self, with_defaults: bool) -> String {
        let world = &self.world;
        let usual = crate::World::new(world.size, world.resolution);
        let unusual = [
            world.sea_level.map(|level| format!(", sea_level: {}", Value::from(level))),
            world.wraps().then(|| format!(", wrap: {:?}", world.wrap.name())),
            (world.block != usual.block).then(|| format!(", block: {}", world.block)),
            (world.block_margin != usual.block_margin).then(|| format!(", block_margin: {}", world.block_margin)),
        ];
        let unusual: String = unusual.into_iter().flatten().collect();
        let shape = world.planet().map_or(String::new(), |planet| {
            format!(
                "shape: Planet(radius: {}, flattening: {}), ",
                Value::from(planet.radius),
                Value::from(planet.flattening)
            )
        });
        let has_size = !world.is_planet() || world.size != UNUSED_SIZE;
        let size = if has_size { format!("size: {}, ", pair(world.size)) } else { String::new() };
        let nodes: String = self.nodes.iter().map(|(name, node)| self.node_text(name, node, with_defaults)).collect();
        let place = |(name, position): (&String, &[f64; 2])| format!("        {name:?}: {},\n", pair(*position));
        [
            comments(&self.comments, ""),
            format!("Graph(\n    version: {VERSION},\n"),
            words("    ", "category", &self.category, ",\n"),
            words("    ", "help", &self.help, ",\n"),
            format!("    world: ({shape}{size}resolution: {}, seed: {}{unusual}),\n", world.resolution, world.seed),
            self.shot.to_text(),
            section("parameters", ['{', '}'], self.parameters.iter().map(parameter)),
            format!("    nodes: {{\n{nodes}    }},\n"),
            section("layout", ['{', '}'], self.layout.iter().map(place)),
            section("frames", ['[', ']'], self.frames.iter().map(frame)),
            ")\n".to_owned(),
        ]
        .concat()
    }

    fn node_text(&self, name: &str, node: &Node, with_defaults: bool) -> String {
        let mut params = node.params.clone();
        // The defaults of a user's recipe are left to it, so that editing it updates its uses.
        if let Some(kind) = self.kind_of(node).filter(|kind| with_defaults && (kind.built_in || !kind.is_recipe())) {
            // While the preset is a graph parameter, what it sets has no one value to write.
            let varies = params.get("preset").is_some_and(|preset| preset.binding().is_some());
            let preset = self.preset_of(node);

            for param in kind.params.iter().filter(|param| !(varies && kind.presets_set(&param.name))) {
                if let Some(default) = kind.default_of(&param.name, preset.as_deref()) {
                    params.entry(param.name.clone()).or_insert_with(|| default.escaped());
                }
            }
        }
        let mut text = comments(&node.comments, "        ");
        let _ = writeln!(text, "        {name:?}: (\n            kind: {:?},", node.kind);
        if node.bypassed {
            text += "            bypass: true,\n";
        }
        if let Some(seed) = node.locked_seed {
            let _ = writeln!(text, "            lock_seed: {seed},");
        }
        if !node.ignored_layers.is_empty() {
            let names: Vec<_> = node.ignored_layers.iter().map(|layer| format!("\"{}\"", layer.name())).collect();
            let _ = writeln!(text, "            ignore_layers: [{}],", names.join(", "));
        }
        if !node.inputs.is_empty() {
            let inputs: Vec<_> = node.inputs.iter().map(|(input, source)| format!("{input:?}: {source:?}")).collect();
            let _ = writeln!(text, "            inputs: {{{}}},", inputs.join(", "));
        }
        if !params.is_empty() {
            let lines: String =
                params.iter().map(|(name, value)| format!("                {name:?}: {},\n", long(value))).collect();
            let _ = writeln!(text, "            params: {{\n{lines}            }},");
        }
        text + "        ),\n"
    }
}
