//! A node as the canvas shows it: its shape, its ports, and how it is painted.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use egui::emath::TSTransform;
use egui::text::{LayoutJob, TextWrapping};
use egui::{Align2, Color32, CornerRadius, FontId, Painter, Pos2, Rect, Shape, Stroke, StrokeKind, Vec2, pos2, vec2};

use crate::catalog::{Kind, PortType};
use crate::editor::model::Model;
use crate::editor::theme::{self, ACCENT, ERROR, FAINT, TEXT};
use crate::graph::node_of;
use crate::{Graph, Node};

pub const WIDTH: f32 = 164.0;
const HEADER: f32 = 24.0;
const ROW: f32 = 16.0;
const FOOTER: f32 = 20.0;
const THUMBNAIL: f32 = 54.0;
/// Beyond this, floats are too coarse to place a card.
const FARTHEST: f64 = 1e6;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Side {
    Input,
    Output,
}

pub struct Port {
    pub name: String,
    pub port_type: PortType,
}

pub struct Card {
    pub name: String,
    pub kind: Option<Arc<Kind>>,
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
    pub rect: Rect,
    /// Whether its outputs and its first input are unwired, so that it can be dropped into a wire.
    pub is_loose: bool,
}

pub fn to_canvas(position: [f64; 2]) -> Pos2 {
    position.map(|along| along.clamp(-FARTHEST, FARTHEST) as f32).into()
}

pub fn to_file(position: Pos2) -> [f64; 2] {
    [position.x, position.y].map(|along| along.round().into())
}

/// A card for each node, in order of name.
pub fn cards(graph: &Graph, kind_of: impl Fn(&Node) -> Option<Arc<Kind>>) -> Vec<Card> {
    // A node of unknown kind gets the ports that its wires name.
    let mut used: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for (node, output) in
        graph.nodes.values().flat_map(|node| node.inputs.values()).filter_map(|source| source.split_once('.'))
    {
        used.entry(node).or_default().insert(output);
    }
    let feeding: BTreeSet<_> =
        graph.nodes.values().flat_map(|node| node.inputs.values()).map(|source| node_of(source)).collect();
    let card = |(name, node): (&String, &Node)| {
        let port = |name: &str, port_type| Port { name: name.to_owned(), port_type };
        let kind = kind_of(node);
        let mut inputs: Vec<_> =
            kind.iter().flat_map(|kind| &kind.inputs).map(|input| port(&input.name, input.port_type)).collect();
        let strays = node.inputs.keys().filter(|name| kind.as_ref().is_none_or(|kind| kind.input(name).is_none()));
        inputs.extend(strays.map(|name| port(name, PortType::Any)));
        let outputs: Vec<_> = match &kind {
            Some(kind) => kind.outputs.iter().map(|output| port(&output.name, output.port_type)).collect(),
            None => [&""]
                .into_iter()
                .chain(used.get(name.as_str()).into_iter().flatten())
                .map(|name| port(name, PortType::Any))
                .collect(),
        };
        let body = (inputs.len().max(outputs.len()) as f32 * ROW).max(THUMBNAIL) + 8.0;
        let corner = graph.layout.get(name).map_or(Pos2::ZERO, |position| to_canvas(*position));
        let is_fed = inputs.first().is_some_and(|first| node.inputs.contains_key(&first.name));
        Card {
            is_loose: !is_fed && !feeding.contains(name.as_str()),
            name: name.clone(),
            kind,
            inputs,
            outputs,
            rect: Rect::from_min_size(corner, vec2(WIDTH, HEADER + body + FOOTER)),
        }
    };
    graph.nodes.iter().map(card).collect()
}

pub fn find(cards: &[Card], name: &str) -> Option<usize> {
    cards.binary_search_by(|card| card.name.as_str().cmp(name)).ok()
}

/// The card and output that `"node"` or `"node.output"` names.
pub fn find_output(cards: &[Card], source: &str) -> Option<(usize, usize)> {
    let index = find(cards, node_of(source))?;
    let named = |port: &Port| source.split_once('.').is_none_or(|(_, output)| port.name == output);
    Some((index, cards[index].outputs.iter().position(named)?))
}

/// Paints in screen coordinates, so that text is sharp at every zoom.
pub struct Pen {
    pub painter: Painter,
    pub to_screen: TSTransform,
}

impl Pen {
    pub fn font(&self, size: f32) -> Option<FontId> {
        // Each size is rasterised afresh, so there must not be too many.
        Some((size * self.to_screen.scaling * 2.0).round() / 2.0).filter(|size| *size >= 5.5).map(FontId::proportional)
    }

    /// One line, cut short at `width`. Text too small to read is left out.
    pub fn text(&self, at: Pos2, align: Align2, text: &str, size: f32, width: f32, color: Color32) {
        let Some(font) = self.font(size) else { return };
        let mut job = LayoutJob::simple_singleline(text.to_owned(), font, color);
        job.wrap = TextWrapping::truncate_at_width((width * self.to_screen.scaling).round());
        let galley = self.painter.layout_job(job);
        self.painter.galley(align.anchor_size(self.to_screen * at, galley.size()).min, galley, color);
    }

    pub fn radius(&self, radius: f32) -> CornerRadius {
        (radius * self.to_screen.scaling).into()
    }
}

/// A diamond in place of the socket of an input that a layer feeds. If the input is `unwired`, a dashed stub shows that
/// something arrives there all the same.
fn paint_layer_mark(pen: &Pen, socket: Pos2, unwired: bool) {
    let on_screen = |x: f32, y: f32| pen.to_screen * (socket + vec2(x, y));
    let corners = vec![on_screen(0.0, -6.0), on_screen(6.0, 0.0), on_screen(0.0, 6.0), on_screen(-6.0, 0.0)];
    pen.painter.add(Shape::convex_polygon(corners, theme::LAYER, Stroke::NONE));
    let stroke = Stroke::new(2.0 * pen.to_screen.scaling, theme::LAYER);
    for x in [-12.0, -19.0].into_iter().filter(|_| unwired) {
        pen.painter.line_segment([on_screen(x, 0.0), on_screen(x + 4.0, 0.0)], stroke);
    }
}

impl Card {
    pub fn ports(&self, side: Side) -> &[Port] {
        if side == Side::Input { &self.inputs } else { &self.outputs }
    }

    pub fn all_ports(&self) -> impl Iterator<Item = (Side, usize)> + use<> {
        let inputs = (0..self.inputs.len()).map(|index| (Side::Input, index));
        inputs.chain((0..self.outputs.len()).map(|index| (Side::Output, index)))
    }

    pub fn socket(&self, side: Side, index: usize) -> Pos2 {
        let x = if side == Side::Input { self.rect.left() } else { self.rect.right() };
        pos2(x, self.rect.top() + HEADER + 4.0 + (index as f32 + 0.5) * ROW)
    }

    /// The area in which a press grabs a port.
    pub fn grip(&self, side: Side, index: usize) -> Rect {
        Rect::from_center_size(self.socket(side, index), vec2(26.0, ROW))
    }

    /// How a wire names an output.
    pub fn source(&self, output: usize) -> String {
        if output == 0 { self.name.clone() } else { format!("{}.{}", self.name, self.outputs[output].name) }
    }

    pub fn port_type(&self, model: &Model, side: Side, index: usize) -> PortType {
        let found = (side == Side::Output).then(|| model.results.health.output_type(&self.name, index));
        found.flatten().unwrap_or(self.ports(side)[index].port_type)
    }

    pub fn port_help(&self, model: &Model, side: Side, index: usize) -> String {
        let help = self.kind.as_ref().and_then(|kind| match side {
            Side::Input => Some(&kind.inputs.get(index)?.help),
            Side::Output => Some(&kind.outputs.get(index)?.help),
        });
        let port_type = self.port_type(model, side, index).name();
        let name = &self.ports(side)[index].name;
        let text = format!("{name} ({port_type})\n{}", help.map_or("", String::as_str));
        let feeds = model.results.layers.feeds_of_port(&self.name, name).filter(|_| side == Side::Input);
        feeds.fold(text.trim_end().to_owned(), |text, feed| format!("{text}\n\n{}", feed.text))
    }

    pub fn paint(&self, pen: &Pen, model: &Model, node: &Node) {
        let (rect, zoom, painter) = (pen.to_screen * self.rect, pen.to_screen.scaling, &pen.painter);
        if !painter.clip_rect().expand(12.0).intersects(rect) {
            return;
        }
        let health = &model.results.health;
        let fault = health.faults_of(&self.name).next();
        let dim = |color: Color32| if node.bypassed { color.lerp_to_gamma(theme::CANVAS, 0.55) } else { color };
        let radius = pen.radius(6.0);
        painter.rect_filled(rect.translate(vec2(0.0, 2.0)).expand(1.5), radius, Color32::from_black_alpha(70));
        painter.rect_filled(rect, radius, dim(theme::CARD));
        let category = self.kind.as_ref().map_or(theme::LINE, |kind| theme::category_color(&kind.category));
        painter.rect_filled(
            rect.with_max_y(rect.top() + HEADER * zoom),
            CornerRadius { sw: 0, se: 0, ..radius },
            dim(category),
        );
        // When zoomed out the name grows, because nothing else can be read.
        let title = self.rect.left_top() + vec2(9.0, HEADER / 2.0);
        pen.text(
            title,
            Align2::LEFT_CENTER,
            &self.name,
            (11.0 / zoom).clamp(14.0, 21.0),
            WIDTH - 34.0,
            dim(Color32::WHITE),
        );
        if model.shown().map(node_of) == Some(&self.name) {
            let mark = if model.pinned.is_some() { "📌" } else { "👁" };
            pen.text(title + vec2(WIDTH - 16.0, 0.0), Align2::RIGHT_CENTER, mark, 14.0, 30.0, Color32::WHITE);
        }
        self.paint_thumbnail(pen, model, fault.is_some(), dim(Color32::WHITE));
        self.paint_footer(pen, model, node, fault.map(|fault| fault.message.as_str()));
        let selected = model.selected().contains(&self.name);
        if selected || fault.is_some() {
            painter.rect_stroke(
                rect,
                radius,
                Stroke::new(1.5, if selected { ACCENT } else { ERROR }),
                StrokeKind::Outside,
            );
        }
        for (side, index) in self.all_ports() {
            let (at, port) = (self.socket(side, index), &self.ports(side)[index]);
            let color = theme::port_color(self.port_type(model, side, index));
            let open = side == Side::Input && !node.inputs.contains_key(&port.name);
            let has_layer =
                side == Side::Input && model.results.layers.feeds_of_port(&self.name, &port.name).next().is_some();
            if has_layer {
                paint_layer_mark(pen, at, open);
            } else {
                let fill = if open { theme::CANVAS } else { color };
                painter.circle(pen.to_screen * at, 4.0 * zoom, fill, Stroke::new(1.4 * zoom, color));
            }
            let name_color = if has_layer {
                theme::LAYER
            } else if open {
                FAINT
            } else {
                TEXT
            };
            let (inward, align) =
                if side == Side::Input { (8.0, Align2::LEFT_CENTER) } else { (-8.0, Align2::RIGHT_CENTER) };
            // Below the thumbnail a name has more room.
            let room = if (index + 1) as f32 * ROW > THUMBNAIL + ROW { WIDTH } else { WIDTH - THUMBNAIL } / 2.0 - 8.0;
            pen.text(at + vec2(inward, 0.0), align, &port.name, 11.0, room, dim(name_color));
        }
    }

    fn paint_thumbnail(&self, pen: &Pen, model: &Model, has_fault: bool, tint: Color32) {
        let centre = pos2(self.rect.center().x, self.rect.top() + HEADER + 5.0 + THUMBNAIL / 2.0);
        let area = |size: Vec2| pen.to_screen * Rect::from_center_size(centre, size / size.max_elem() * THUMBNAIL);
        if let Some(texture) = model.results.thumbnails.get(&self.name) {
            pen.painter.image(
                texture.id(),
                area(texture.size_vec2()),
                Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)),
                tint,
            );
        } else {
            pen.painter.rect_filled(area(Vec2::splat(1.0)), 0, theme::CANVAS);
            pen.text(centre, Align2::CENTER_CENTER, if has_fault { "⚠" } else { "" }, 24.0, THUMBNAIL, ERROR);
        }
    }

    fn paint_footer(&self, pen: &Pen, model: &Model, node: &Node, fault: Option<&str>) {
        let (results, left) = (&model.results, self.rect.left_bottom() + vec2(9.0, -FOOTER / 2.0 - 1.0));
        if let Some(message) = fault {
            return pen.text(left, Align2::LEFT_CENTER, message, 11.0, WIDTH - 16.0, ERROR);
        }
        let running = results.running.as_ref().filter(|running| running.node == self.name);
        let (state, color) = match (running, results.milliseconds.get(&self.name)) {
            _ if node.bypassed => ("bypassed".to_owned(), ACCENT),
            _ if results.health.is_stopped(&self.name) => ("waiting".to_owned(), FAINT),
            (Some(running), _) => (format!("{:.0}%", running.fraction * 100.0), ACCENT),
            (None, Some(ms @ 1000.0..)) => (format!("{:.1} s", ms / 1000.0), FAINT),
            (None, Some(ms)) => (format!("{ms:.*} ms", if *ms < 1.0 { 2 } else { usize::from(*ms < 10.0) }), FAINT),
            (None, None) => (String::new(), FAINT),
        };
        let kind =
            self.kind.as_ref().map_or(&node.kind, |kind| if kind.has_own_title() { &kind.title } else { &kind.name });
        pen.text(left, Align2::LEFT_CENTER, kind, 11.0, WIDTH - 70.0, FAINT);
        pen.text(left + vec2(WIDTH - 18.0, 0.0), Align2::RIGHT_CENTER, &state, 11.0, 60.0, color);
        if let Some(running) = running {
            let bar =
                Rect::from_min_size(self.rect.left_top() + vec2(0.0, HEADER), vec2(WIDTH * running.fraction, 3.0));
            pen.painter.rect_filled(pen.to_screen * bar, 0, ACCENT);
        }
    }
}
