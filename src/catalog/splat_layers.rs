//! A kind with a list of splat layers has an input and an output for each, named after it.

use super::{Input, Kind, Output, PortType};
use crate::value::color::Srgb;
use crate::{Value, syntax};

/// An 8-bit splat map divides 255 among its layers, so more could not all be present.
const MAX_LAYERS: usize = 255;

/// The names in a list of splat layers. The last layer covers whatever the others leave.
pub fn layer_names(value: &Value) -> Result<Vec<&str>, String> {
    let names = value.list().and_then(|names| names.iter().map(Value::text).collect::<Option<Vec<_>>>());
    let names = names.filter(|names| (1..=MAX_LAYERS).contains(&names.len()));
    let names = names.ok_or_else(|| {
        format!("expected 1 to {MAX_LAYERS} names, as in [\"rock\", \"grass\"], found {}", value.brief())
    })?;
    for (index, name) in names.iter().enumerate() {
        syntax::check_name(name)?;
        // Each names a file, and some file systems ignore letter case.
        if names[..index].iter().chain(&["weights"]).any(|other| other.eq_ignore_ascii_case(name)) {
            return Err(format!("the name \"{name}\" is taken"));
        }
    }
    Ok(names)
}

/// The colour in which the view shows a splat layer: one that its name suggests, or else one chosen by its position.
pub fn layer_color(name: &str, index: usize) -> Srgb {
    const NAMED: [(&[&str], Srgb); 7] = [
        (&["snow", "ice"], [240, 243, 248]),
        (&["rock", "cliff", "stone"], [122, 116, 112]),
        (&["sand", "beach"], [222, 198, 140]),
        (&["soil", "dirt", "mud", "earth"], [128, 88, 54]),
        (&["forest", "tree", "wood"], [36, 84, 44]),
        (&["grass", "meadow"], [112, 156, 66]),
        (&["water", "river", "sea", "lake"], [58, 116, 178]),
    ];
    const OTHERS: [Srgb; 6] =
        [[214, 96, 77], [146, 104, 190], [232, 170, 52], [64, 176, 170], [218, 128, 176], [92, 104, 200]];
    let name = name.to_lowercase();
    NAMED
        .iter()
        .find(|(words, _)| words.iter().any(|word| name.contains(word)))
        .map_or(OTHERS[index % OTHERS.len()], |(_, color)| *color)
}

impl Kind {
    pub(super) fn add_splat_layers(&mut self, value: Option<Value>) {
        let Some(names) = value.as_ref().and_then(|value| layer_names(value).ok()) else { return };
        let help = "Mask for this splat layer: the fraction it covers of what the splat layers above it leave.";
        self.inputs
            .extend(names[..names.len() - 1].iter().map(|name| Input::plain(name, PortType::Mask, help, Some(0.0))));
        let help = "This splat layer's final weight.";
        self.outputs.extend(names.iter().map(|name| Output::plain(name, PortType::Mask, help)));
    }
}
