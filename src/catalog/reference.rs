//! The reference text for kinds, as `cuesta nodes` prints it and `docs/nodes.md` holds it.

use std::fmt::Write as _;
use std::sync::Arc;

use super::search::Offer;
use super::{Kind, Param, ParamType, PortType};

/// The order in which categories are listed: that of a typical graph.
const CATEGORIES: [&str; 12] =
    ["landform", "generate", "draw", "adjust", "erode", "rock", "water", "mask", "color", "picture", "graph", "file"];

/// Sorts the built-in categories into their order, and any others after them by name.
pub fn category_rank(category: &str) -> (usize, String) {
    (CATEGORIES.iter().position(|known| *known == category).unwrap_or(CATEGORIES.len()), category.to_owned())
}

fn by_category(kinds: &[Arc<Kind>]) -> Vec<&Kind> {
    let mut kinds: Vec<&Kind> = kinds.iter().map(|kind| &**kind).collect();
    kinds.sort_by_key(|kind| category_rank(&kind.category));
    kinds
}

/// `text`, after the kind's title if that says more than its name.
fn titled(kind: &Kind, text: &str) -> String {
    if kind.has_own_title() { format!("{}. {text}", kind.title) } else { text.to_owned() }
}

/// The line that lists a kind's keywords, if it has any.
pub fn keywords(kind: &Kind) -> Option<String> {
    (!kind.keywords.is_empty()).then(|| format!("Also found as: {}.", kind.keywords.join(", ")))
}

/// One line for each kind.
pub fn list(offers: &[&Offer]) -> String {
    let line = |Offer { called, kind }: &&Offer| {
        format!("{called:<15} {:<9} {}", kind.category, titled(kind, kind.summary())).trim_end().to_owned() + "\n"
    };
    offers.iter().map(line).collect()
}

fn port_type(port_type: PortType, unit: &str) -> String {
    let name = port_type.name();
    if unit.is_empty() { name } else { format!("{name}, {unit}") }
}

fn accepted(param: &Param) -> String {
    if param.param_type == ParamType::Choice || !param.whole_choices().is_empty() {
        return param.choices.join(", ");
    }
    let name = ParamType::NAMES.iter().find(|(_, known)| *known == param.param_type).map_or("", |(name, _)| name);
    let limits = param.limits.map_or(String::new(), |[low, high]| format!(" {low} to {high}"));
    format!("{}{limits} {}", name.replace('_', " "), param.unit).trim_end().to_owned()
}

/// A kind's ports and parameters: role, name, type, default and help.
pub fn rows(kind: &Kind) -> Vec<[String; 5]> {
    let inputs = kind.inputs.iter().map(|input| {
        let default = match input.layer {
            Some(layer) => format!("the {} layer", layer.name()),
            None => if input.default.is_some() { "optional" } else { "required" }.to_owned(),
        };
        ["input".into(), input.name.clone(), port_type(input.port_type, ""), default, input.help.clone()]
    });
    let outputs = kind.outputs.iter().map(|output| {
        let port_type = port_type(output.port_type, &output.unit);
        let layer = output.layer.map_or(String::new(), |layer| format!("becomes the {} layer", layer.name()));
        ["output".into(), output.name.clone(), port_type, layer, output.help.clone()]
    });
    let params = kind.params.iter().map(|param| {
        let default = param.default.as_ref().map_or("required".to_owned(), ToString::to_string);
        ["parameter".into(), param.name.clone(), accepted(param), default, param.help.clone()]
    });
    let presets = kind.presets.iter().map(|(name, values)| {
        let values: Vec<_> = values.iter().map(|(name, value)| format!("{name} {value}")).collect();
        let help = if values.is_empty() { "The defaults above.".to_owned() } else { values.join(", ") + "." };
        ["preset".into(), name.clone(), String::new(), String::new(), help]
    });
    inputs.chain(outputs).chain(params).chain(presets).collect()
}

/// Everything about one kind, for a terminal.
pub fn describe(kind: &Kind) -> String {
    let keywords = keywords(kind).map_or(String::new(), |line| line + "\n");
    let mut text = format!("{} ({})\n{}\n{keywords}\n", kind.name, kind.category, titled(kind, &kind.help));
    for [role, name, accepted, default, help] in rows(kind) {
        let facts: Vec<_> = [accepted, default].into_iter().filter(|fact| !fact.is_empty()).collect();
        let _ = writeln!(text, "{role:<9}  {name:<14}  {}\n{:27}{help}", facts.join("; "), "");
    }
    text
}

/// The whole catalogue as a Markdown page.
pub fn markdown(kinds: &[Arc<Kind>]) -> String {
    let mut page = String::from(
        "# Nodes\n\nGenerated from the manifests in `nodes/` by `cuesta nodes --markdown > docs/nodes.md`.\n\
         A wire that names only a node takes its first output. Any height, mask or data fits any input for one.\n\n\
         | Kind | Category | Purpose |\n|---|---|---|\n",
    );
    for kind in by_category(kinds) {
        let _ = writeln!(page, "| [`{0}`](#{0}) | {1} | {2} |", kind.name, kind.category, titled(kind, kind.summary()));
    }
    for kind in by_category(kinds) {
        let _ = writeln!(
            page,
            "\n## {}\n\n{}\n\n{}\n\n| | Name | Type | Default | Meaning |\n|---|---|---|---|---|",
            kind.name,
            titled(kind, &kind.help),
            keywords(kind).unwrap_or_default()
        );
        for [role, name, accepted, default, help] in rows(kind) {
            let _ = writeln!(page, "| {role} | `{name}` | {accepted} | {default} | {help} |");
        }
    }
    page
}
