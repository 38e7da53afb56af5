//! Describes a [`Graph`] as the [`Form`] of a file: which fields it has, and how new text is laid out.

use std::collections::HashMap;
use std::sync::Arc;

use super::read::{DEFAULT_PLANET_SIZE, VERSION};
use super::{Frame, Graph, Node, Origin, Parameter};
use crate::syntax::{Breaks, Entry, Excerpt, Form, Group, Identity, Source};
use crate::{Value, World};

fn optional_text(text: &str) -> Option<Form> {
    (!text.is_empty()).then(|| Form::value(text))
}

fn world(world: &World) -> Form {
    let usual = World::new(world.size, world.resolution);
    let shape = world.planet().map(|planet| {
        let fields = [("radius", planet.radius), ("flattening", planet.flattening)];
        let mut shape = Group::record(Breaks::Never, fields.map(|(name, number)| (name, Some(Form::value(number)))));
        shape.name = "Planet";
        Form::Group(shape)
    });
    let fields = [
        ("shape", shape),
        ("size", (!world.is_planet() || world.size != DEFAULT_PLANET_SIZE).then(|| Form::pair(world.size))),
        ("resolution", Some(Form::value(world.resolution))),
        ("seed", Some(Form::Whole(world.seed))),
        ("sea_level", world.sea_level.map(Form::value)),
        ("wrap", (world.wrap != usual.wrap).then(|| Form::value(world.wrap.name()))),
        ("block", (world.block != usual.block).then(|| Form::value(world.block))),
        ("block_margin", (world.block_margin != usual.block_margin).then(|| Form::value(world.block_margin))),
    ];
    Form::Group(Group::record(Breaks::Never, fields))
}

fn parameter(parameter: &Parameter) -> (Form, &Origin) {
    let Parameter { value, range, slider, unit, help, origin } = parameter;
    let fields = [
        ("default", Some(Form::Value(value.clone()))),
        ("range", range.map(Form::pair)),
        ("slider", slider.map(Form::pair)),
        ("unit", optional_text(unit)),
        ("help", optional_text(help)),
    ];
    (Form::Group(Group::record(Breaks::Never, fields)), origin)
}

fn node(node: &Node) -> (Form, &Origin) {
    let Node { kind, params, inputs, bypassed, locked_seed, ignored_layers, provided: _, origin } = node;
    let layers = ignored_layers.iter().map(|layer| Form::value(layer.name()));
    let inputs = inputs.iter().map(|(name, source)| Entry::new(name, Form::value(source.as_str())));
    let params = params.iter().map(|(name, value)| Entry::new(name, Form::Value(value.clone())));
    let fields = [
        ("kind", Some(Form::value(kind.as_str()))),
        ("bypass", bypassed.then_some(Form::Value(Value::Bool(true)))),
        ("lock_seed", locked_seed.map(Form::Whole)),
        ("ignore_layers", Group::list(Breaks::Never, layers).unless_empty()),
        ("inputs", Group::map(Breaks::Never, inputs).unless_empty()),
        ("params", Group::map(Breaks::Usually, params).unless_empty()),
    ];
    (Form::Group(Group::record(Breaks::Usually, fields)), origin)
}

fn frame(frame: &Frame) -> Form {
    let Frame { title, note, position, size } = frame;
    let fields = [
        ("title", Form::value(title.as_str())),
        ("note", Form::value(note.as_str())),
        ("position", Form::pair(*position)),
        ("size", Form::pair(*size)),
    ];
    Form::Group(Group::record(Breaks::Never, fields.map(|(name, value)| (name, Some(value)))))
}

/// The text of nodes or parameters that were copied from elsewhere. Each source is scanned once.
pub(super) struct Excerpts {
    field: &'static str,
    by_source: HashMap<*const Source, HashMap<String, Excerpt>>,
}

impl Excerpts {
    pub fn of_field(field: &'static str) -> Self {
        Self { field, by_source: HashMap::new() }
    }

    pub fn get(&mut self, origin: &Origin) -> Option<&Excerpt> {
        let (source, name) = origin.entry.as_ref()?;
        self.by_source.entry(Arc::as_ptr(source)).or_insert_with(|| source.excerpts(self.field)).get(&**name)
    }
}

impl Graph {
    pub(super) fn to_form(&self) -> Form {
        let parameters = self.section("parameters", self.parameters.iter().map(|(name, own)| (name, parameter(own))));
        let nodes = self.section("nodes", self.nodes.iter().map(|(name, own)| (name, node(own))));
        let keywords = self.keywords.iter().map(|word| Form::value(word.as_str()));
        let fields = [
            ("version", Some(Form::value(VERSION))),
            ("category", optional_text(&self.category)),
            ("keywords", Group::list(Breaks::Never, keywords).unless_empty()),
            ("help", optional_text(&self.help)),
            ("world", Some(world(&self.world))),
            ("view", self.shot.to_form()),
            ("parameters", parameters.unless_empty()),
            ("nodes", Some(Form::Group(nodes))),
            ("layout", self.layout_section().unless_empty()),
            ("frames", Group::list(Breaks::Always, self.frames.iter().map(frame)).unless_empty()),
        ];
        let mut root = Group::record(Breaks::Always, fields);
        root.name = "Graph";
        Form::Group(root)
    }

    /// Which entry of the graph's text belongs to the node or parameter that is now called `name`, if any does.
    fn identity(&self, name: &str, origin: &Origin) -> Option<Identity> {
        let written = origin.name_in(self.source.as_ref())?;
        Some(if written == name { Identity::SameKey } else { Identity::RenamedFrom(written.to_owned()) })
    }

    fn section<'a>(&self, field: &'static str, items: impl Iterator<Item = (&'a String, (Form, &'a Origin))>) -> Group {
        let (mut items, mut excerpts) = (items.collect::<Vec<_>>(), Excerpts::of_field(field));
        items.sort_by_key(|(_, (_, origin))| origin.serial);
        let entry = |(name, (value, origin)): (&String, (Form, &Origin))| {
            let copied = || Some(Identity::Copied(excerpts.get(origin)?.clone().into()));
            let identity = self.identity(name, origin).or_else(copied).unwrap_or(Identity::New);
            Entry { key: name.clone(), value, identity }
        };
        Group::map(Breaks::Always, items.into_iter().map(entry))
    }

    /// Positions are listed in the order of their nodes, and are renamed with them.
    fn layout_section(&self) -> Group {
        let origin = |name: &str| self.nodes.get(name).map(|node| &node.origin);
        let mut positions: Vec<_> = self.layout.iter().collect();
        positions.sort_by_cached_key(|(name, _)| origin(name).map(|origin| origin.serial));
        let entry = |(name, position): (&String, &[f64; 2])| {
            let identity = origin(name).and_then(|origin| self.identity(name, origin)).unwrap_or(Identity::SameKey);
            Entry { key: name.clone(), value: Form::pair(*position), identity }
        };
        Group::map(Breaks::Always, positions.into_iter().map(entry))
    }
}
