//! The only module that uses `egui_graph`, which pans, zooms, selects, drags, aligns and lays out.
//!
//! That crate's sockets can only be grabbed from outside a node, and cannot pull a wire off an input. So its
//! nodes get no sockets, and ports are ordinary widgets on top of them.

use std::collections::BTreeSet;

use egui::emath::TSTransform;
use egui::{Pos2, Rangef, Rect, Response, Sense, Ui, Vec2};
use egui_graph::edge::EdgeShape;
use egui_graph::node::Node;
use egui_graph::{AutoPan, Graph, LayoutNode, LayoutParams, NodeId, View};

use super::card::{Card, Side};
use super::wiring::Link;

pub const ZOOMS: Rangef = Rangef { min: 0.04, max: 2.0 };
/// The room that the layout leaves between columns.
pub const GAP: f32 = 36.0;

/// What happened on the canvas in one frame.
pub struct Shown<T> {
    pub background: Response,
    pub to_screen: TSTransform,
    pub selection: Option<BTreeSet<String>>,
    /// Whether a drag of nodes has just ended.
    pub dropped: bool,
    /// The visible nodes, each with the index of its card.
    pub nodes: Vec<(usize, Response)>,
    pub ports: Vec<(usize, Side, usize, Response)>,
    pub beneath: T,
}

/// Runs the canvas over `cards`, moving those that are dragged. `beneath` adds widgets under them.
pub fn show<T>(
    ui: &mut Ui,
    visible: &mut Rect,
    cards: &mut [Card],
    selected: &BTreeSet<String>,
    beneath: impl FnOnce(&mut Ui) -> T,
) -> Shown<T> {
    let ids: Vec<_> = cards.iter().map(|card| NodeId::new(&card.name)).collect();
    let mut view =
        View { scene_rect: *visible, layout: ids.iter().zip(&*cards).map(|(id, card)| (*id, card.rect.min)).collect() };
    let graph = Graph::new("graph").background(false).dot_grid(false).zoom_range(ZOOMS).snap(None);
    let graph = graph.auto_pan(Some(AutoPan { margin: 6.0, max_speed: 500.0 }));
    let (mut nodes, mut ports) = (Vec::new(), Vec::new());
    let shown = graph.selected_nodes(selected.iter().map(NodeId::new).collect()).show(&mut view, ui, |ui, show| {
        let beneath = beneath(ui);
        show.nodes(ui, |context, ui| {
            for (index, (card, id)) in cards.iter().zip(&ids).enumerate() {
                let node = Node::from_id(*id).max_width(card.rect.width()).animation_time(0.0);
                let response = node.show_or_cull(context, ui, |node| {
                    node.framed_with(egui::Frame::NONE, |ui, _| {
                        let offset = ui.allocate_space(card.rect.size()).1.min - card.rect.min;
                        for (side, port) in card.all_ports() {
                            let id = egui::Id::new((id, side, port));
                            ports.push((
                                index,
                                side,
                                port,
                                ui.interact(card.grip(side, port).translate(offset), id, Sense::click_and_drag()),
                            ));
                        }
                    })
                });
                let response = response.into_inner();
                nodes.extend(response.inner.map(|()| (index, response.response)));
            }
        });
        (beneath, ui.ctx().layer_transform_to_global(ui.layer_id()).unwrap_or_default())
    });
    *visible = view.scene_rect;
    for (card, id) in cards.iter_mut().zip(&ids) {
        card.rect = Rect::from_min_size(view.layout.get(id).copied().unwrap_or(card.rect.min), card.rect.size());
    }
    let names = |chosen: std::collections::HashSet<NodeId>| {
        cards.iter().zip(&ids).filter(|(_, id)| chosen.contains(id)).map(|(card, _)| card.name.clone()).collect()
    };
    let (beneath, to_screen) = shown.inner;
    Shown {
        background: shown.response,
        to_screen,
        selection: shown.selection_changed.map(names),
        dropped: shown.nodes_moved,
        nodes,
        ports,
        beneath,
    }
}

/// The points of a wire from an output to an input.
pub fn wire(from: Pos2, to: Pos2) -> Vec<Pos2> {
    let step = (from.distance(to) / 24.0).max(6.0);
    EdgeShape::Bezier { curvature: 0.8, max_handle: 90.0 }
        .path((from, Vec2::RIGHT), &[], (to, Vec2::LEFT))
        .flatten(step)
        .collect()
}

/// A tidy position for each card, with data flowing from left to right.
pub fn arrange(cards: &[Card], links: &[Link]) -> Vec<Pos2> {
    let id = |card: usize| NodeId(card as u64);
    let node = |(index, card): (usize, &Card)| {
        let offsets =
            |side| (0..card.ports(side).len()).map(|port| card.socket(side, port).y - card.rect.top()).collect();
        (
            id(index),
            LayoutNode::new(card.rect.size()).input_offsets(offsets(Side::Input)).output_offsets(offsets(Side::Output)),
        )
    };
    let edges = links.iter().map(|link| ((id(link.from), link.output), (id(link.to), link.input)));
    let params = LayoutParams::new(egui::Direction::LeftToRight).layer_gap(GAP).node_gap(18.0).component_gap(GAP);
    let layout = egui_graph::layout(cards.iter().enumerate().map(node), edges, params);
    (0..cards.len()).map(|index| layout.get(&id(index)).copied().unwrap_or_default()).collect()
}
