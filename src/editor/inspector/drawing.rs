//! The settings of the brush, and the list of curves.

use egui::{RichText, Ui};

use super::row;
use super::value::{self, Change};
use super::world::setting;
use crate::Value;
use crate::catalog::{Param, ParamType};
use crate::drawing::{Curve, Knot, Role, Route, Strokes};
use crate::editor::commands::Command;
use crate::editor::model::Model;
use crate::editor::toolbox::role_color;
use crate::editor::{kinds, theme};

pub fn help(ui: &mut Ui, text: &str) {
    ui.label(RichText::new(text).small().color(theme::FAINT));
}

/// The row of one setting. If it `may_be_auto`, `None` shows as "auto". Returns the value after any change.
pub fn field(ui: &mut Ui, mut param: Param, present: Option<Value>, may_be_auto: bool) -> Option<Value> {
    param.default = may_be_auto.then(|| "auto".into());
    let shown = present.clone().unwrap_or_else(|| "auto".into());
    let row = |ui: &mut Ui| {
        row(ui, param.name.clone().into(), &param.help, |ui| {
            value::inline(ui, &param, Some(&shown), ui.available_width())
        })
        .1
    };
    match ui.push_id(&param.name, row).inner {
        Some(Change::To(value)) => Some(value).filter(|value| !value.is_auto()),
        _ => present,
    }
}

pub fn number(ui: &mut Ui, param: Param, present: f64) -> f64 {
    field(ui, param, Some(present.into()), false).and_then(|value| value.number()).unwrap_or(present)
}

/// Shows the brush settings. Returns an empty list of strokes if the user clears them.
pub fn brush(ui: &mut Ui, model: &mut Model, param: &Param, strokes: &Strokes) -> Option<Value> {
    let (span_m, toolbox) = (model.graph().world().longer_m(), &mut model.toolbox);
    ui.horizontal_wrapped(|ui| {
        for tool in toolbox.tools_of(param) {
            ui.selectable_value(&mut toolbox.tool, tool, tool.name());
        }
    });
    let share = |name, help| setting(name, ParamType::Number, "", [0.0, 1.0], [0.0, 1.0], help);
    let radius = setting(
        "radius",
        ParamType::Number,
        "m",
        [0.002 * span_m, 0.25 * span_m],
        [1e-4 * span_m, span_m],
        "The keys [ and ] change it too.",
    );
    let present = crate::drawing::tidy((toolbox.radius * span_m) as f32, span_m as f32);
    toolbox.radius =
        Some(number(ui, radius, present)).filter(|new| *new != present).map_or(toolbox.radius, |new| new / span_m);
    toolbox.strength = number(ui, share("strength", "The strength of one stroke."), toolbox.strength);
    toolbox.falloff =
        number(ui, share("falloff", "The fraction of the radius over which the brush fades out."), toolbox.falloff);
    help(ui, "Drag on the land. Ctrl does the opposite; Alt-drag moves the camera.");
    let cleared = ui
        .add_enabled(strokes.count() > 0, egui::Button::new(format!("Clear the strokes ({})", strokes.count())))
        .clicked();
    cleared.then(|| Value::Strokes(Strokes::default()))
}

fn role_list(ui: &mut Ui, id: &str, role: &mut Role) {
    let list = egui::ComboBox::from_id_salt(id)
        .width(ui.available_width())
        .height(520.0)
        .selected_text(role.name().replace('_', " "));
    let shown = list.show_ui(ui, |ui| {
        Role::DRAWN.iter().for_each(|(name, option)| drop(ui.selectable_value(role, *option, name.replace('_', " "))))
    });
    theme::named(shown.response, id);
}

/// Shows the list of curves, and returns it after any change.
pub fn curves(ui: &mut Ui, model: &mut Model, mut curves: Vec<Curve>) -> Value {
    let (span_m, has_roles, toolbox) = (model.graph().world().longer_m(), model.draws_roles(), &mut model.toolbox);
    if has_roles {
        row(ui, "draw next".into(), "The role of the next curve that you draw.", |ui| {
            role_list(ui, "Role of the next curve", &mut toolbox.role)
        });
    }
    help(
        ui,
        "Drag on the land to draw, or click point by point and press Enter. Drag a point or its handle; click a curve to add a point, and right-click one to remove it. The corners of its frame move, turn and scale a curve. Alt-drag moves the camera.",
    );
    ui.horizontal_wrapped(|ui| {
        for (index, curve) in curves.iter().enumerate() {
            let numbered = || format!("{} {}", if has_roles { curve.role.name() } else { "route" }, index + 1);
            let name = RichText::new(if curve.name.is_empty() { numbered() } else { curve.name.clone() });
            let is_chosen = toolbox.curve.is_some_and(|(chosen, _)| chosen == index);
            if ui
                .selectable_label(is_chosen, if is_chosen { name } else { name.color(role_color(curve.role)) })
                .clicked()
            {
                (toolbox.curve, toolbox.extending) = (Some((index, 0)), false);
            }
        }
    });
    if let Some((index, knot)) = toolbox.curve.filter(|(index, _)| *index < curves.len()) {
        let frame = egui::Frame::NONE.fill(theme::CARD).corner_radius(6).inner_margin(6);
        model.commands.extend(frame.show(ui, |ui| curve(ui, &mut curves[index], knot, span_m, has_roles)).inner);
    }
    if let Some(name) = model.only_selected().filter(|_| has_roles).map(str::to_owned) {
        for (kind, button) in kinds::missing_builders(model, &name, &curves) {
            if ui
                .button(button)
                .on_hover_text(format!("Curves are only a plan. This adds a {kind} node, which builds them."))
                .clicked()
            {
                model.commands.push(Command::Insert(kind, name.clone()));
            }
        }
    }
    Curve::list_value(&curves)
}

/// A row for a number of metres that may be "auto".
fn metres(ui: &mut Ui, name: &str, [range, limits]: [[f64; 2]; 2], help: &str, present: &mut Option<f64>) {
    let param = setting(name, ParamType::Number, "m", range, limits, help);
    *present = field(ui, param, present.map(Value::from), true).and_then(|value| value.number());
}

/// The slider's range and the limits of a height.
const HEIGHTS: [[f64; 2]; 2] = [[-500.0, 4000.0], [-1e7, 1e7]];

/// Shows the settings of a curve as a whole.
fn whole_curve(ui: &mut Ui, curve: &mut Curve, span_m: f64) {
    if curve.role == Role::Road {
        metres(
            ui,
            "road width",
            [[2.0, 40.0], [0.0, 1e9]],
            "Auto is the width that the roads node gives.",
            &mut curve.width,
        );
        let mut is_found = curve.route.unwrap_or(Route::usual(curve.knots.len())) == Route::Found;
        let tip = "The roads node finds a way from each point to the next. Otherwise it follows the curve.";
        if ui.checkbox(&mut is_found, "Find a route between the points").on_hover_text(tip).changed() {
            curve.route = Some(if is_found { Route::Found } else { Route::Drawn });
        }
        return;
    }
    if curve.role == Role::SeaCliff {
        metres(ui, "curve height", HEIGHTS, "The height of the cliff's top. Auto keeps the land's.", &mut curve.height);
    }
    if curve.role.is_for_later() {
        return help(ui, "Draw it along the shore. A coast node then builds it.");
    }
    let help = "The height of a ridge's top, a river's source or a cliff's step. For other roles, the curve's level.";
    metres(ui, "curve height", HEIGHTS, help, &mut curve.height);
    let widths = [[0.002 * span_m, 0.2 * span_m], [0.0, 1e9]];
    metres(ui, "width", widths, "How far its slopes reach on each side.", &mut curve.width);
    let help = "The slopes on the left and right. For a closed curve, inside and outside.";
    let slopes = setting("slopes", ParamType::Point, "°", [15.0, 89.0], [0.0, 89.0], help);
    curve.slopes =
        field(ui, slopes, curve.slopes.map(|[left, right]| (left, right).into()), true).and_then(|value| value.pair());
    if let Some(side) = curve.high_side
        && ui.button("Swap its high and low sides").clicked()
    {
        curve.high_side = Some(side.opposite());
    }
}

/// Shows the settings of the chosen point of a curve with this `role`.
fn point(ui: &mut Ui, knot: &mut Knot, role: Role, span_m: f64) {
    let help = "Metres east and north of the world's centre.";
    let place = setting("point position", ParamType::Point, "m", [-span_m / 2.0, span_m / 2.0], [-1e9, 1e9], help);
    let typed = field(ui, place, Some((knot.place[0], knot.place[1]).into()), false);
    knot.place = typed.and_then(|value| value.pair()).unwrap_or(knot.place);
    if matches!(role, Role::Ridge | Role::Valley | Role::River | Role::Road | Role::SeaCliff) {
        metres(
            ui,
            "point height",
            HEIGHTS,
            "The exact height of the ground, the water or the road here.",
            &mut knot.height,
        );
    }
    if !role.is_point() && !matches!(role, Role::Protected | Role::SeaCliff | Role::Beach) {
        let help = "The width of a river's water or a road here. For other roles, how far the slopes reach.";
        metres(ui, "point width", [[1.0, 0.1 * span_m], [0.0, 1e9]], help, &mut knot.width);
    }
}

/// Shows one curve's settings, and returns the command of any button that was pressed.
fn curve(ui: &mut Ui, curve: &mut Curve, knot: usize, span_m: f64, has_roles: bool) -> Option<Command> {
    row(ui, "name".into(), "Its name in exported files and in messages.", |ui| {
        theme::named(
            ui.add(egui::TextEdit::singleline(&mut curve.name).desired_width(f32::INFINITY)),
            "Name of the curve",
        )
    });
    if has_roles {
        let mut role = curve.role;
        row(ui, "role".into(), "A new role resets the heights, widths and slopes.", |ui| {
            role_list(ui, "Role", &mut role)
        });
        if role != curve.role {
            *curve = curve.with_role(role);
        }
    }
    if has_roles || curve.role == Role::Road {
        whole_curve(ui, curve, span_m);
    }
    let (role, last) = (curve.role, curve.knots.len() - 1);
    point(ui, &mut curve.knots[knot.min(last)], role, span_m);
    let buttons = |ui: &mut Ui| {
        if !role.is_point() && !role.is_level_area() {
            ui.checkbox(&mut curve.closed, "Closed");
        }
        let buttons = [("Duplicate the curve", Command::Duplicate), ("Remove the curve", Command::Delete)];
        buttons.map(|(label, command)| ui.button(label).clicked().then_some(command)).into_iter().flatten().next()
    };
    ui.horizontal_wrapped(buttons).inner
}
