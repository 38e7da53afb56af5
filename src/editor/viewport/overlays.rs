//! The overlays on the view: the readout, the sun's dial, the wipe and the scale bar.

use egui::{Align2, Color32, CursorIcon, FontId, Painter, Pos2, Rect, Response, Sense, Stroke, Ui, pos2, vec2};
use glam::Vec2;

use super::{Compare, Viewport, charts};
use crate::catalog::PortType;
use crate::editor::preview::Results;
use crate::editor::theme::{self, ACCENT, FAINT, SHADE, TEXT, figure};
use crate::value::color;
use crate::view::{Subject, round_step};

const DRAFT: &str = "Draft: the land will still change";
pub const MARGIN: f32 = 10.0;

/// Text on a dark background.
pub fn tag(painter: &Painter, at: Pos2, align: Align2, text: &str, size: f32) -> Rect {
    let galley = painter.layout(
        text.to_owned(),
        FontId::proportional(size),
        TEXT,
        (painter.clip_rect().width() - 60.0).min(560.0),
    );
    let area = align.anchor_size(at, galley.size() + vec2(size * 1.2, size * 0.7));
    painter.rect_filled(area, 5, SHADE);
    painter.galley(area.center() - galley.size() / 2.0, galley, TEXT);
    area
}

pub fn message(painter: &Painter, text: &str) {
    tag(painter, painter.clip_rect().center(), Align2::CENTER_CENTER, text, 15.0);
}

fn readout(subject: &Subject, place: Vec2) -> String {
    let seen =
        place + subject.region.map_or(Vec2::ZERO, |centre| glam::DVec2::from(centre).as_vec2() / subject.span_m());
    let metres = |spans: f32| format!("{:.*} m", usize::from(subject.span_m() < 2000.0), spans * subject.span_m());
    let mut parts = vec![format!("east {}", metres(seen.x)), format!("north {}", metres(seen.y))];
    if subject.land.is_some() {
        parts.push(format!("height {:.1} m", subject.height(place) * subject.span_m()));
        parts.push(format!("slope {:.0}°", subject.slope_degrees(place)));
    }
    parts.extend(subject.drape.iter().map(|drape| {
        let values = drape.planes.iter().map(|plane| plane.at(subject.sample(place)));
        match drape.port_type {
            PortType::Color => {
                values.fold("#".to_owned(), |text, light| format!("{text}{:02x}", color::from_linear(light)))
            }
            _ => format!("value {} {}", values.map(figure).collect::<String>(), drape.unit),
        }
    }));
    parts.join("    ")
}

impl Viewport {
    pub(super) fn overlays(&mut self, ui: &Ui, response: &Response, subject: &Subject, results: &Results, draws: bool) {
        let (painter, inside) = (ui.painter_at(self.area), self.area.shrink(MARGIN));
        let wipe_x = self.area.left() + self.area.width() * self.wipe;
        let pointer =
            response.hover_pos().filter(|_| !self.is_flying && (!response.dragged() || self.cutting || draws));
        let before = self.before.as_ref().map(|before| before.subject.clone());
        let under = before.as_deref().filter(|_| pointer.is_some_and(|at| at.x < wipe_x)).unwrap_or(subject);
        let text = match pointer.and_then(|at| self.place_at(under, at)) {
            _ if self.is_walking => self.walker_readout(),
            Some(place) => readout(self.finest(under, place), place),
            None if self.cutting => "Drag a line across the land".to_owned(),
            None if draws => "Drag to draw, Alt-drag to move the camera, scroll to zoom".to_owned(),
            None if self.look.flat => "Drag to pan, scroll to zoom".to_owned(),
            None => "Drag to orbit, Shift-drag to pan, scroll to zoom, right button and WASD to fly".to_owned(),
        };
        let area = tag(&painter, inside.left_bottom(), Align2::LEFT_BOTTOM, &text, 12.0);
        ui.interact(area, ui.id().with("readout"), Sense::hover())
            .widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Label, true, &text));
        if self.look.flat {
            self.scale(&painter, area.left_top() - vec2(0.0, 6.0), subject);
        }
        if !self.is_walking {
            charts::legend(ui, &painter, inside.right_bottom(), subject, &self.look, &self.histogram);
        }
        self.sun_dial(ui, inside.right_top() + vec2(-28.0, 28.0));
        if self.is_draft {
            let area = tag(&painter, inside.center_top() + vec2(0.0, 26.0), Align2::CENTER_TOP, DRAFT, 12.0);
            ui.interact(area, ui.id().with("draft"), Sense::hover())
                .widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Label, true, DRAFT));
        }
        if let Some(cause) = results.detail_fault.as_ref().filter(|_| !self.windows.is_empty()) {
            tag(
                &painter,
                inside.center_top() + vec2(0.0, 26.0),
                Align2::CENTER_TOP,
                &format!("No finer level: {cause}"),
                12.0,
            );
        }
        if self.before.is_some() {
            self.wipe_handle(ui, wipe_x);
        } else if self.compare == Compare::Input && !results.is_busy {
            tag(&painter, inside.center_top(), Align2::CENTER_TOP, "This node has no input to compare with", 12.0);
        }
        if let Some(line) = self.section.filter(|[start, end]| self.cutting && start != end) {
            let points =
                (0..=120).filter_map(|step| self.on_screen(subject, line[0].lerp(line[1], step as f32 / 120.0)));
            painter.line(points.collect(), Stroke::new(2.0, ACCENT));
            for (end, name) in line.into_iter().zip(["A", "B"]) {
                self.on_screen(subject, end)
                    .map(|at| tag(&painter, at - vec2(0.0, 4.0), Align2::CENTER_BOTTOM, name, 11.0));
            }
            let plot = Rect::from_min_size(inside.min, vec2((inside.width() * 0.27).max(240.0), 110.0));
            let summary = charts::section(&painter, plot, subject, before.as_deref(), line);
            ui.interact(plot, ui.id().with("section"), Sense::hover())
                .widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Label, true, &summary));
        }
    }

    /// The finest window of `subject` at a place.
    fn finest<'a>(&'a self, subject: &'a Subject, place: Vec2) -> &'a Subject {
        let scenery =
            self.scenery.as_ref().filter(|scenery| std::ptr::eq(&*scenery.subject, subject) && !self.look.flat);
        scenery.map_or(subject, |scenery| scenery.finest_at(place))
    }

    /// Where the walker stands, and how fine the ground is there.
    fn walker_readout(&self) -> String {
        let (place, Some(scenery)) = (self.look.camera.eye().truncate(), &self.scenery) else { return String::new() };
        let subject = scenery.finest_at(place);
        format!(
            "{}    cell {} m\n{}",
            readout(subject, place),
            figure(subject.span_m() / subject.cells()),
            super::walk::HINT
        )
    }

    /// A bar of a round length, and the distance between contours.
    fn scale(&self, painter: &Painter, corner: Pos2, subject: &Subject) {
        let metres_a_point = self.look.map.height * subject.span_m() / self.area.height();
        let metres = round_step(metres_a_point * 130.0);
        let has_contours = self.look.contours && subject.land.is_some();
        let contours = if has_contours {
            format!("Contours every {}", theme::length(self.look.contour_m(subject)))
        } else {
            String::new()
        };
        let area = Align2::LEFT_BOTTOM.anchor_size(corner, vec2(190.0, if has_contours { 42.0 } else { 24.0 }));
        let (start, font) = (area.left_top() + vec2(8.0, 12.0), FontId::proportional(11.5));
        let end = start + vec2(metres / metres_a_point, 0.0);
        painter.rect_filled(area, 5, SHADE);
        painter.line(vec![start - vec2(0.0, 4.0), start, end, end - vec2(0.0, 4.0)], Stroke::new(1.5, TEXT));
        painter.text(end + vec2(6.0, -1.0), Align2::LEFT_CENTER, theme::length(metres), font.clone(), TEXT);
        painter.text(start + vec2(0.0, 18.0), Align2::LEFT_CENTER, contours, font, FAINT);
    }

    /// A dial that shows the sky from above, turned to match the view. The user drags the sun in it.
    pub(super) fn sun_dial(&mut self, ui: &Ui, centre: Pos2) {
        const RADIUS: f32 = 28.0;
        const HORIZON: f32 = RADIUS - 6.0;
        let response = ui.interact(
            Rect::from_center_size(centre, egui::Vec2::splat(2.0 * RADIUS)),
            ui.id().with("sun"),
            Sense::drag(),
        );
        let response = theme::named(response, "Sun")
            .on_hover_cursor(CursorIcon::Grab)
            .on_hover_text("Drag the sun. The rim is the horizon.");
        let (ahead, sun) = (if self.look.flat { 0.0 } else { self.look.camera.bearing }, &mut self.look.sun);
        if let Some(offset) = response.interact_pointer_pos().map(|at| at - centre) {
            sun.bearing = (offset.x.atan2(-offset.y).to_degrees() + ahead).rem_euclid(360.0);
            sun.elevation = (90.0 * (1.0 - offset.length() / HORIZON)).max(2.0);
            ui.ctx().request_repaint();
        }
        let toward = |bearing: f32| egui::Vec2::angled((bearing - ahead - 90.0).to_radians());
        let painter = ui.painter_at(self.area);
        painter.circle_filled(centre, RADIUS, SHADE);
        painter.circle_stroke(centre, HORIZON, Stroke::new(1.0, theme::LINE));
        painter.text(
            centre + toward(0.0) * (HORIZON - 2.0),
            Align2::CENTER_CENTER,
            "N",
            FontId::proportional(11.0),
            TEXT,
        );
        painter.circle_filled(
            centre + toward(sun.bearing) * HORIZON * (1.0 - sun.elevation / 90.0),
            5.0,
            Color32::from_rgb(255, 214, 110),
        );
    }

    fn wipe_handle(&mut self, ui: &Ui, x: f32) {
        let grip = Rect::from_x_y_ranges(x - 7.0..=x + 7.0, self.area.y_range());
        let response = theme::named(ui.interact(grip, ui.id().with("wipe"), Sense::drag()), "Wipe")
            .on_hover_cursor(CursorIcon::ResizeHorizontal);
        if let Some(at) = response.interact_pointer_pos() {
            self.wipe = ((at.x - self.area.left()) / self.area.width()).clamp(0.02, 0.98);
            ui.ctx().request_repaint();
        }
        let (painter, top) = (ui.painter_at(self.area), self.area.top() + MARGIN);
        painter.vline(x, self.area.y_range(), Stroke::new(1.5, Color32::WHITE));
        painter.circle(grip.center(), 7.0, SHADE, Stroke::new(1.5, Color32::WHITE));
        tag(&painter, pos2(x - 6.0, top), Align2::RIGHT_TOP, "Before", 12.0);
        tag(&painter, pos2(x + 6.0, top), Align2::LEFT_TOP, "After", 12.0);
    }
}
