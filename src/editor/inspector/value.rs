//! The widget for each type of parameter.

use std::hash::{BuildHasher, RandomState};

use egui::{DragValue, Ui, vec2};

use super::{curve, formula, gradient, typed};
use crate::catalog::{Param, ParamType};
use crate::editor::theme;
use crate::value::color::{self, Gradient};
use crate::{Value, syntax};

const NUMBER_WIDTH: f32 = 68.0;
const SEED_WIDTH: f32 = 90.0;
const AUTO_WIDTH: f32 = 42.0;

pub enum Change {
    To(Value),
    /// The user asks to pick a file.
    Browse,
    /// The user asks to take a gradient from a photo.
    Photo,
}

/// A new seed that is short enough to read out, and differs from the current one.
pub fn new_seed(present: f64) -> f64 {
    ((present as u64 % 100_000 + 1 + RandomState::new().hash_one(0) % 99_999) % 100_000) as f64
}

fn slider_range(param: &Param, value: f64) -> [f64; 2] {
    let tight = param.limits.filter(|[low, high]| high - low <= 1e4);
    // If the manifest declares no range, the slider reaches the next power of ten.
    let reach = 10f64.powf(value.abs().max(1.0).log10().ceil());
    param.range.or(tight).unwrap_or([if value < 0.0 { -reach } else { 0.0 }, reach])
}

/// A comma before three digits groups thousands, and any other marks the decimals.
fn parse_number(text: &str) -> Option<f64> {
    let groups = text.split(',').skip(1).all(|group| group.split('.').next().is_some_and(|digits| digits.len() == 3));
    let plain = text.replace(',', if groups && !text.starts_with("0,") { "" } else { "." });
    plain.parse().ok().filter(|number: &f64| number.is_finite())
}

/// A number to drag or type. Returns the new value, within the parameter's limits.
pub fn number(ui: &mut Ui, param: &Param, name: &str, present: f64, width: f32) -> Option<f64> {
    let ([low, high], [least, most]) = (slider_range(param, present), param.hard_range());
    let whole = matches!(param.param_type, ParamType::Integer | ParamType::Seed);
    let unit = if ["", "°"].contains(&&*param.unit) { param.unit.clone() } else { format!(" {}", param.unit) };
    let mut value = present;
    let field =
        DragValue::new(&mut value).range(least..=most).clamp_existing_to_range(false).update_while_editing(false);
    let field = field.speed(if param.param_type == ParamType::Seed { 0.1 } else { (high - low) / 400.0 }).suffix(unit);
    let shown = |value: f64| match value.abs() {
        1e6.. if !whole => format!("{value:e}"),
        // More digits would not fit the field.
        1e3.. => Value::from((value * 1e2).round() / 1e2).to_string(),
        _ => Value::from((value * 1e6).round() / 1e6).to_string(),
    };
    // egui parses the text again when the field loses focus. That must not round a value which was not edited.
    let read = |text: &str| {
        if text == shown(present) {
            Some(present)
        } else if let Some(kilometres) = text.trim().strip_suffix("km").filter(|_| param.unit == "m") {
            parse_number(kilometres.trim()).map(|kilometres| kilometres * 1e3)
        } else {
            parse_number(text.trim().trim_end_matches(&param.unit).trim())
        }
    };
    let field = field.custom_formatter(|value, _| shown(value)).custom_parser(read);
    let changed = theme::named(ui.add_sized(vec2(width, ui.spacing().interact_size.y), field), name).changed();
    Some(if whole { value.round() } else { value }).filter(|value| changed && *value != present)
}

fn slider(ui: &mut Ui, param: &Param, present: f64, width: f32) -> Option<f64> {
    let ([low, high], [least, most], mut value) = (slider_range(param, present), param.hard_range(), present);
    ui.spacing_mut().slider_width = width - NUMBER_WIDTH - ui.spacing().item_spacing.x;
    let slider = egui::Slider::new(&mut value, low..=high).show_value(false).clamping(egui::SliderClamping::Never);
    let slider = slider.logarithmic(low > 0.0 && high / low >= 100.0);
    let slider = if param.param_type == ParamType::Integer { slider.step_by(1.0) } else { slider };
    let slid = theme::named(ui.add(slider), &format!("{} slider", param.name)).changed();
    number(ui, param, &param.name, present, NUMBER_WIDTH).or(slid.then(|| value.max(least).min(most)))
}

fn pair(ui: &mut Ui, param: &Param, present: [f64; 2], width: f32) -> Option<Value> {
    let names = if param.param_type == ParamType::Range { ["low", "high"] } else { ["x", "y"] };
    let width = (width - ui.spacing().item_spacing.x) / 2.0;
    let [first, second] =
        [0, 1].map(|end| number(ui, param, &format!("{} {}", param.name, names[end]), present[end], width));
    let mut new = [first.unwrap_or(present[0]), second.unwrap_or(present[1])];
    // If one end of a range is moved past the other, it pushes the other along.
    if param.param_type == ParamType::Range && new[0] >= new[1] {
        let span = (present[1] - present[0]).abs().max(1e-3);
        new = if first.is_some() { [new[0], new[0] + span] } else { [new[1] - span, new[1]] };
    }
    first.or(second).map(|_| (new[0], new[1]).into())
}

/// The value to start from when the user switches off "auto".
fn in_place_of_auto(param: &Param) -> Value {
    let [low, high] = slider_range(param, 0.0);
    let middle = if low <= 0.0 {
        0f64.min(high)
    } else {
        egui::emath::smart_aim::best_in_range_f64(low + (high - low) * 0.1, low + (high - low) * 0.3)
    };
    match param.param_type {
        ParamType::Range => (low.max(0.0).min(high - 1.0), high).into(),
        ParamType::Point => (middle, middle).into(),
        ParamType::Bool => false.into(),
        _ => middle.into(),
    }
}

/// Edits any value as the text that a graph file would contain.
pub fn as_text(ui: &mut Ui, name: &str, value: Option<&Value>, width: f32) -> Option<Value> {
    let text = typed(ui, ui.id().with("text"), name, &value.map(Value::to_string).unwrap_or_default(), |field| {
        field.desired_width(width - 8.0)
    })?;
    Some(syntax::parse_value(&text).unwrap_or_else(|| text.into()))
}

/// Takes exactly this width, because a widget that grew would widen the panel in every frame.
fn room(ui: &mut Ui, width: f32) -> Ui {
    let area = ui.allocate_space(vec2(width, ui.spacing().interact_size.y)).1;
    ui.new_child(egui::UiBuilder::new().max_rect(area))
}

/// The part of a parameter's widget that stands beside its label, `width` wide.
pub fn inline(ui: &mut Ui, param: &Param, value: Option<&Value>, width: f32) -> Option<Change> {
    let ui = &mut room(ui, width);
    if !param.allows_auto() {
        return set_value(ui, param, value, width);
    }
    let is_auto = value.is_some_and(Value::is_auto);
    let toggle = ui.add(
        egui::Button::new(if param.param_type == ParamType::File { "none" } else { "auto" })
            .selected(is_auto)
            .min_size(vec2(AUTO_WIDTH, 0.0)),
    );
    if theme::named(toggle, &format!("{} auto", param.name)).clicked() {
        if is_auto && param.param_type == ParamType::File {
            return Some(Change::Browse);
        }
        return Some(Change::To(if is_auto { in_place_of_auto(param) } else { "auto".into() }));
    }
    let width = ui.available_width();
    (!is_auto).then(|| set_value(ui, param, value, width)).flatten()
}

/// The drop-down list for an integer with only a few values. `describe` labels each value, and `None` is "auto".
pub fn offered(
    ui: &mut Ui,
    param: &Param,
    value: Option<&Value>,
    width: f32,
    describe: impl Fn(Option<f64>) -> String,
) -> Option<Change> {
    let (ui, present) = (&mut room(ui, width), value.and_then(Value::number));
    let options = param.allows_auto().then_some(None).into_iter().chain(param.whole_choices().into_iter().map(Some));
    let list =
        egui::ComboBox::from_id_salt("offered").width(width).truncate().height(400.0).selected_text(describe(present));
    let shown = list.show_ui(ui, |ui| {
        options.filter(|option| ui.selectable_label(*option == present, describe(*option)).clicked()).last()
    });
    theme::named(shown.response, &param.name);
    shown.inner.flatten().map(|chosen| Change::To(chosen.map_or("auto".into(), Value::from)))
}

fn set_value(ui: &mut Ui, param: &Param, value: Option<&Value>, width: f32) -> Option<Change> {
    let (name, gap) = (&param.name, ui.spacing().item_spacing.x);
    let new = match (param.param_type, value) {
        (ParamType::Number | ParamType::Integer, Some(&Value::Number(present))) => {
            slider(ui, param, present, width).map(Value::from)
        }
        (ParamType::Seed, Some(&Value::Number(present))) => {
            let reseed = ui.add(egui::Button::new("🎲 Reseed").min_size(vec2(width - SEED_WIDTH - gap, 0.0)));
            let reseeded = theme::named(reseed, &format!("Reseed {name}")).clicked().then(|| new_seed(present));
            number(ui, param, name, present, SEED_WIDTH).or(reseeded).map(Value::from)
        }
        (ParamType::Bool, Some(&Value::Bool(mut flag))) => {
            theme::named(ui.checkbox(&mut flag, ""), name).changed().then(|| flag.into())
        }
        (ParamType::Choice, _) => {
            let present = value.and_then(Value::text).unwrap_or_default();
            let list = egui::ComboBox::from_id_salt("choice")
                .width(width)
                .height(400.0)
                .selected_text(present.replace('_', " "));
            let shown = list.show_ui(ui, |ui| {
                param
                    .choices
                    .iter()
                    .filter(|choice| ui.selectable_label(*choice == present, choice.replace('_', " ")).clicked())
                    .fold(None, |_, choice| Some(choice))
            });
            theme::named(shown.response, name);
            shown.inner.flatten().map(|choice| choice.as_str().into())
        }
        (ParamType::Point | ParamType::Range, Some(value)) if value.pair().is_some() => {
            pair(ui, param, value.pair()?, width)
        }
        (ParamType::Formula, Some(Value::Text(_))) => None,
        (ParamType::File | ParamType::OutputFile | ParamType::Text, None | Some(Value::Text(_))) => {
            let reads = param.param_type == ParamType::File;
            let room = width - 8.0 - if reads { 30.0 + gap } else { 0.0 };
            let path =
                typed(ui, ui.id().with("path"), name, value.and_then(Value::text).unwrap_or_default(), |field| {
                    field.desired_width(room)
                });
            if reads && theme::named(ui.button("🗁").on_hover_text("Choose a file"), &format!("Choose {name}")).clicked()
            {
                return Some(Change::Browse);
            }
            path.map(Value::from)
        }
        (ParamType::Color, Some(Value::Text(text))) if let Some(mut srgb) = color::parse(text) => {
            theme::named(ui.color_edit_button_srgb(&mut srgb), name).changed().then(|| color::to_text(srgb).into())
        }
        (
            ParamType::Curve
            | ParamType::Gradient
            | ParamType::Curves
            | ParamType::Strokes
            | ParamType::Sources
            | ParamType::Corrections
            | ParamType::Layers,
            Some(value),
        ) if param.check(value).is_ok() => None,
        _ => as_text(ui, name, value, width),
    };
    new.map(Change::To)
}

/// The editors that need the panel's whole width.
pub fn below(ui: &mut Ui, param: &Param, value: Option<&Value>, smooth: bool) -> Option<Change> {
    if let (ParamType::Formula, Some(Value::Text(text))) = (param.param_type, value) {
        return formula::show(ui, &param.name, text).map(|text| Change::To(text.into()));
    }
    let has_editor = matches!(param.param_type, ParamType::Curve | ParamType::Gradient);
    let value = value.filter(|value| has_editor && param.check(value).is_ok())?;
    let new = match param.param_type {
        ParamType::Curve => curve::show(ui, param, value.list()?.iter().filter_map(Value::pair).collect(), smooth),
        ParamType::Gradient => gradient::show(ui, &param.name, Gradient::from_value(value)?),
        _ => None,
    };
    if param.param_type == ParamType::Gradient && ui.button("Take it from a photo…").clicked() {
        return Some(Change::Photo);
    }
    new.filter(|new| new != value && param.check(new).is_ok()).map(Change::To)
}
