//! The editor's colours and sizes, and the few simple widgets that every panel uses.

use egui::{Color32, CornerRadius, FontId, Response, RichText, Stroke, TextStyle, Ui, vec2};

use crate::catalog::PortType;

pub const CANVAS: Color32 = Color32::from_rgb(23, 25, 29);
pub const PANEL: Color32 = Color32::from_rgb(33, 36, 42);
pub const CARD: Color32 = Color32::from_rgb(44, 48, 56);
pub const LINE: Color32 = Color32::from_rgb(60, 65, 75);
pub const TEXT: Color32 = Color32::from_rgb(226, 229, 235);
pub const FAINT: Color32 = Color32::from_rgb(158, 165, 178);
pub const ACCENT: Color32 = Color32::from_rgb(244, 162, 84);
pub const ERROR: Color32 = Color32::from_rgb(255, 122, 116);
/// Marks the inputs that layers feed. No port type has this colour.
pub const LAYER: Color32 = Color32::from_rgb(84, 226, 214);
/// The background of text that is drawn over the view.
pub const SHADE: Color32 = Color32::from_rgba_premultiplied(14, 16, 20, 205);

pub fn apply(context: &egui::Context) {
    context.set_theme(egui::Theme::Dark);
    // A typed value must be committed before the click that ends the typing selects something else.
    context.options_mut(|options| options.input_options.surrender_focus_on = egui::SurrenderFocusOn::Presses);
    context.all_styles_mut(|style| {
        style.text_styles.insert(TextStyle::Heading, FontId::proportional(19.0));
        style.text_styles.insert(TextStyle::Small, FontId::proportional(11.5));
        style.spacing.item_spacing = vec2(6.0, 5.0);
        style.spacing.button_padding = vec2(7.0, 3.0);
        style.spacing.interact_size.y = 21.0;
        style.spacing.slider_rail_height = 5.0;
        style.spacing.tooltip_width = 320.0;
        style.interaction.selectable_labels = false;
        style.interaction.tooltip_delay = 0.35;
        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, PANEL, CANVAS);
        (visuals.error_fg_color, visuals.hyperlink_color, visuals.weak_text_color) = (ERROR, ACCENT, Some(FAINT));
        visuals.window_stroke = Stroke::new(1.0, LINE);
        visuals.selection.bg_fill = Color32::from_rgb(140, 88, 44);
        visuals.selection.stroke = Stroke::new(1.0, Color32::from_rgb(255, 226, 196));
        visuals.slider_trailing_fill = true;
        // Blinking would keep an idle window drawing.
        visuals.text_cursor.blink = false;
        visuals.handle_shape = egui::style::HandleShape::Rect { aspect_ratio: 0.45 };
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, Color32::from_rgb(48, 52, 60));
        let states = [
            (&mut widgets.inactive, 54),
            (&mut widgets.hovered, 70),
            (&mut widgets.active, 84),
            (&mut widgets.open, 62),
        ];
        for (state, grey) in states {
            state.bg_fill = Color32::from_rgb(grey, grey + 4, grey + 13);
            (state.weak_bg_fill, state.corner_radius, state.expansion) = (state.bg_fill, CornerRadius::same(4), 0.0);
        }
        (widgets.noninteractive.fg_stroke.color, widgets.inactive.fg_stroke.color) = (TEXT, TEXT);
    });
}

pub fn port_color(port_type: PortType) -> Color32 {
    match port_type {
        PortType::Height => Color32::from_rgb(136, 200, 116),
        PortType::Mask => Color32::from_rgb(240, 212, 110),
        PortType::Data => Color32::from_rgb(110, 178, 240),
        PortType::Color | PortType::Channels => Color32::from_rgb(226, 130, 214),
        PortType::Weights => Color32::from_rgb(244, 150, 96),
        PortType::Shapes => Color32::from_rgb(240, 240, 240),
        PortType::Any => Color32::from_rgb(176, 182, 194),
    }
}

/// The colours of the built-in categories.
const CATEGORIES: [(&str, Color32); 12] = [
    ("landform", Color32::from_rgb(88, 112, 48)),
    ("generate", Color32::from_rgb(58, 108, 72)),
    ("draw", Color32::from_rgb(134, 62, 84)),
    ("erode", Color32::from_rgb(138, 82, 52)),
    ("rock", Color32::from_rgb(112, 92, 84)),
    ("adjust", Color32::from_rgb(70, 84, 118)),
    ("mask", Color32::from_rgb(118, 104, 50)),
    ("water", Color32::from_rgb(44, 102, 132)),
    ("color", Color32::from_rgb(136, 66, 112)),
    ("picture", Color32::from_rgb(114, 70, 120)),
    ("graph", Color32::from_rgb(66, 78, 88)),
    ("file", Color32::from_rgb(82, 88, 100)),
];

pub fn category_color(category: &str) -> Color32 {
    CATEGORIES.iter().find(|(name, _)| *name == category).map_or(Color32::from_rgb(52, 110, 108), |(_, color)| *color)
}

pub fn srgb([red, green, blue]: crate::value::color::Srgb) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

/// The highlighted default button of a dialog.
pub fn main_button(ui: &mut Ui, text: &str) -> Response {
    ui.add(egui::Button::new(RichText::new(text).color(Color32::BLACK)).fill(ACCENT))
}

pub fn section(ui: &mut Ui, title: &str) {
    ui.add_space(8.0);
    ui.label(RichText::new(title.to_uppercase()).small().color(FAINT).extra_letter_spacing(1.0));
}

pub fn hint(ui: &mut Ui, text: &str) {
    ui.label(RichText::new(text).color(FAINT));
}

/// Gives a widget with no text of its own a name, for screen readers.
pub fn named(response: Response, name: &str) -> Response {
    response.ctx.accesskit_node_builder(response.id, |node| node.set_label(name));
    response
}

/// A window of fixed size, which leaves the rest of the editor usable.
pub fn window<'a>(context: &egui::Context, title: &str, is_open: &'a mut bool) -> egui::Window<'a> {
    let frame = egui::Frame::window(&context.global_style()).inner_margin(12);
    egui::Window::new(title.to_owned()).open(is_open).collapsible(false).resizable(false).frame(frame)
}

/// A dialog that takes all input until it is answered.
pub fn dialog<T>(
    context: &egui::Context,
    title: &str,
    width: f32,
    contents: impl FnOnce(&mut Ui) -> T,
) -> egui::ModalResponse<T> {
    let frame = egui::Frame::popup(&context.global_style()).inner_margin(20).corner_radius(8);
    egui::Modal::new(egui::Id::new(title)).frame(frame).show(context, |ui| {
        ui.set_width(width.min(context.content_rect().width() - 80.0));
        ui.spacing_mut().item_spacing.y = 9.0;
        ui.heading(title);
        contents(ui)
    })
}

/// A number to about three significant figures.
pub fn figure(value: f32) -> String {
    match value.abs() {
        0.0 => "0".to_owned(),
        ..0.001 | 1e7.. => format!("{value:.2e}"),
        size => {
            let text = format!("{value:.*}", (2.0 - size.log10().floor()).max(0.0) as usize);
            if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').to_owned() } else { text }
        }
    }
}

/// A distance in metres or kilometres.
pub fn length(metres: f32) -> String {
    if metres.abs() >= 1000.0 { format!("{} km", figure(metres / 1000.0)) } else { format!("{} m", figure(metres)) }
}
