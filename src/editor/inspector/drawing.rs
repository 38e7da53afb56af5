//! The settings of the brush, and the list of curves.

use egui::{RichText, Ui};

use super::row;
use super::value::{self, Change};
use super::world::setting;
use crate::Value;
use crate::catalog::{Param, ParamType};
use crate::drawing::{Curve, Role, Strokes};
use crate::editor::model::Model;
use crate::editor::theme;
use crate::editor::toolbox::role_color;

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
    let list = egui::ComboBox::from_id_salt(id).width(ui.available_width()).height(400.0).selected_text(role.name());
    let shown = list.show_ui(ui, |ui| {
        Role::NAMES.iter().for_each(|(name, option)| drop(ui.selectable_value(role, *option, *name)))
    });
    theme::named(shown.response, id);
}

/// Shows the list of curves, and returns it after any change. Without `has_roles`, the curves are only routes.
pub fn curves(ui: &mut Ui, model: &mut Model, mut curves: Vec<Curve>, has_roles: bool) -> Value {
    let (span_m, toolbox) = (model.graph().world().longer_m(), &mut model.toolbox);
    if has_roles {
        row(ui, "draw next".into(), "The role of the next curve that you draw.", |ui| {
            role_list(ui, "Role of the next curve", &mut toolbox.role)
        });
    }
    help(
        ui,
        "Drag on the land to draw, or click point by point and press Enter. Drag a point or its handle; click a curve to add a point, and right-click one to remove it. Alt-drag moves the camera.",
    );
    ui.horizontal_wrapped(|ui| {
        for (index, curve) in curves.iter().enumerate() {
            let name = RichText::new(format!("{} {}", if has_roles { curve.role.name() } else { "route" }, index + 1));
            let is_chosen = toolbox.curve.is_some_and(|(chosen, _)| chosen == index);
            if ui
                .selectable_label(is_chosen, if is_chosen { name } else { name.color(role_color(curve.role)) })
                .clicked()
            {
                (toolbox.curve, toolbox.extending) = (Some((index, 0)), false);
            }
        }
    });
    if let Some((index, _)) = toolbox.curve.filter(|(index, _)| *index < curves.len()) {
        let frame = egui::Frame::NONE.fill(theme::CARD).corner_radius(6).inner_margin(6);
        if frame.show(ui, |ui| curve(ui, &mut curves[index], span_m, has_roles)).inner {
            curves.remove(index);
            toolbox.curve = None;
        }
    }
    Curve::list_value(&curves)
}

/// Shows one curve's settings, and returns whether the user removed it.
fn curve(ui: &mut Ui, curve: &mut Curve, span_m: f64, has_roles: bool) -> bool {
    if has_roles {
        let mut role = curve.role;
        row(ui, "role".into(), "A new role resets the height, width and slopes.", |ui| {
            role_list(ui, "Role", &mut role)
        });
        if role != curve.role {
            *curve = curve.with_role(role);
        }
        let help =
            "The height of a ridge's summit, a river's source or a cliff's step. For other roles, the curve's level.";
        let height = setting("curve height", ParamType::Number, "m", [-500.0, 4000.0], [-1e7, 1e7], help);
        curve.height = field(ui, height, curve.height.map(Value::from), true).and_then(|value| value.number());
        let width = setting(
            "width",
            ParamType::Number,
            "m",
            [0.002 * span_m, 0.2 * span_m],
            [0.0, 1e9],
            "How far its slopes reach on each side.",
        );
        curve.width = field(ui, width, curve.width.map(Value::from), true).and_then(|value| value.number());
        let slopes = setting(
            "slopes",
            ParamType::Point,
            "°",
            [15.0, 89.0],
            [0.0, 89.0],
            "The slopes on the left and right. For a closed curve, inside and outside.",
        );
        curve.slopes = field(ui, slopes, curve.slopes.map(|[left, right]| (left, right).into()), true)
            .and_then(|value| value.pair());
        if let Some(side) = curve.high_side
            && ui.button("Swap its high and low sides").clicked()
        {
            curve.high_side = Some(side.opposite());
        }
    }
    let buttons = |ui: &mut Ui| {
        ui.checkbox(&mut curve.closed, "Closed");
        ui.button("Remove the curve").clicked()
    };
    ui.horizontal(buttons).inner
}
