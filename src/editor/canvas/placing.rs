//! Where nodes go: the automatic layout, and room for new ones.

use std::collections::BTreeMap;

use egui::{Pos2, Rect, vec2};
use petgraph::unionfind::UnionFind;

use super::card::{self, Card};
use super::wiring::{self, End, Link};
use super::{fitting, following, frames, widget};
use crate::catalog::PortType;
use crate::editor::model::Model;
use crate::graph::{Edit, node_of};
use crate::{Graph, Node};

/// From one column of cards to the next.
const COLUMN: f32 = card::WIDTH + widget::GAP;
/// How far a stand-in for a layer sits below its node, so that the terrain's wire passes above it.
const STAND_IN_DROP: f32 = 52.0;

pub fn bounds<'a>(cards: impl IntoIterator<Item = &'a Card>) -> Rect {
    cards.into_iter().fold(Rect::NOTHING, |bounds, card| bounds | card.rect)
}

fn cards_of(graph: &Graph) -> Vec<Card> {
    card::cards(graph, |node| graph.kind_of(node))
}

/// A tidy top-left corner for each card. Unconnected parts of the graph are set in rows, because the panel is wide.
fn arrange(cards: &[Card], links: &[Link]) -> Vec<Pos2> {
    let mut corners = widget::arrange(cards, links);
    let mut joined = UnionFind::new(cards.len());
    for link in links {
        joined.union(link.from, link.to);
    }
    let mut parts: BTreeMap<usize, Rect> = BTreeMap::new();
    for (index, card) in cards.iter().enumerate() {
        *parts.entry(joined.find(index)).or_insert(Rect::NOTHING) |=
            Rect::from_min_size(corners[index], card.rect.size());
    }
    let mut parts: Vec<_> = parts.into_iter().map(|(part, area)| (part, area.expand(widget::GAP / 2.0))).collect();
    parts.sort_by(|a, b| b.1.width().total_cmp(&a.1.width()));
    let width = (parts.iter().map(|(_, area)| area.area()).sum::<f32>() * 5.0).sqrt();
    let (mut next, mut bottom, mut shifts) = (Pos2::ZERO, 0f32, BTreeMap::new());
    for (part, area) in parts {
        if next.x > 0.0 && next.x + area.width() > width {
            next = Pos2::new(0.0, bottom);
        }
        shifts.insert(part, next - area.min);
        (next.x, bottom) = (next.x + area.width(), bottom.max(next.y + area.height()));
    }
    corners.iter_mut().enumerate().for_each(|(index, corner)| *corner += shifts[&joined.find(index)]);
    corners
}

/// The edit that lays out the whole graph. Each frame is moved and resized to keep its nodes.
pub fn arrangement(graph: &Graph) -> Edit {
    let cards = cards_of(graph);
    let corners = arrange(&cards, &wiring::links(graph, &cards));
    let moved = || cards.iter().zip(&corners);
    let mut edits =
        vec![Edit::Move(moved().map(|(card, corner)| (card.name.clone(), card::to_file(*corner))).collect())];
    for (index, frame) in graph.frames.iter().enumerate() {
        let held = moved().filter(|(card, _)| frames::rect(frame).contains(card.rect.center()));
        let area = held.map(|(card, corner)| Rect::from_min_size(*corner, card.rect.size())).reduce(Rect::union);
        let fitted = area.and_then(frames::around).map(|new| crate::graph::Frame {
            position: new.position,
            size: new.size,
            ..frame.clone()
        });
        edits.extend(fitted.map(|frame| Edit::Frame { index, frame: Some(frame) }));
    }
    Edit::All(edits)
}

/// Gives a position to every node that has none, and leaves the others where they are.
pub fn place_all(graph: &mut Graph) {
    graph.layout.retain(|name, _| graph.nodes.contains_key(name));
    if graph.layout.len() == graph.nodes.len() {
        return;
    }
    let mut cards = cards_of(graph);
    let links = wiring::links(graph, &cards);
    let corners = arrange(&cards, &links);
    let mut placed: Vec<_> = cards.iter().map(|card| graph.layout.contains_key(&card.name)).collect();
    let shift = placed.iter().position(|placed| *placed).map(|first| cards[first].rect.min - corners[first]);
    let mut order: Vec<_> = (0..cards.len()).filter(|index| !placed[*index]).collect();
    order.sort_by(|a, b| corners[*a].x.total_cmp(&corners[*b].x));
    for index in order {
        let mut corner = corners[index];
        if let Some(shift) = shift {
            // The node keeps the automatic layout's offset from a node that feeds it.
            let source = links.iter().find(|link| link.to == index && placed[link.from]);
            let wanted = corner + source.map_or(shift, |link| cards[link.from].rect.min - corners[link.from]);
            let others: Vec<_> =
                cards.iter().zip(&placed).filter(|(_, placed)| **placed).map(|(card, _)| card.rect).collect();
            corner = clear_of(&others, Rect::from_min_size(wanted, cards[index].rect.size()));
        }
        (cards[index].rect, placed[index]) = (Rect::from_min_size(corner, cards[index].rect.size()), true);
        graph.layout.insert(cards[index].name.clone(), card::to_file(corner));
    }
}

/// Moves `wanted` down until it overlaps none of `others`, and returns its corner.
pub fn clear_of(others: &[Rect], mut wanted: Rect) -> Pos2 {
    while let Some(other) = others.iter().find(|other| other.expand(4.0).intersects(wanted)) {
        wanted = wanted.translate(vec2(0.0, other.bottom() + 18.0 - wanted.top()));
    }
    wanted.min
}

/// Adds `node` near `place`, or else beside the node at the end of `wire`, and connects it to that wire if it can.
/// Returns the area that the new cards cover.
pub fn add(model: &mut Model, wanted_name: &str, mut node: Node, place: Option<Pos2>, wire: Option<&End>) -> Rect {
    let graph = model.graph();
    let name = graph.free_name(wanted_name);
    let mut joins = None;
    let (neighbour, leftwards) = match wire {
        Some(End::Output(source)) => {
            following::wire(model, &mut node, source);
            (Some(node_of(source)).filter(|_| !node.inputs.is_empty()), false)
        }
        Some(End::Input(taker, input)) => {
            let wanted = model.kind_named(taker).and_then(|kind| Some(kind.inputs[kind.input(input)?].port_type));
            let source = graph.source_for(&name, &node, wanted.unwrap_or(PortType::Any));
            joins = Some(Edit::Wire { node: taker.clone(), input: input.clone(), source: Some(source) });
            (Some(taker.as_str()), true)
        }
        None => (None, false),
    };
    let stand_in = following::wire_stand_in(model, &name, &mut node);
    let node = following::settings(model, fitting::fitted(model, node));
    let cards = card::cards(&graph, |node| model.kind(node));
    let size_of = |node: &Node| {
        card::cards(Graph::new(*graph.world()).add("new", node.clone()), |node| model.kind(node))[0].rect.size()
    };
    // A stand-in for a layer takes a column of its own, between the terrain and the new node.
    let columns = if stand_in.is_some() { 2.0 } else { 1.0 };
    let beside = neighbour
        .and_then(|name| card::find(&cards, name))
        .map(|index| cards[index].rect.min + vec2(columns * COLUMN, 0.0));
    let below = || if cards.is_empty() { Pos2::ZERO } else { bounds(&cards).left_bottom() };
    // This leaves the pointer at the new node's first port.
    let at_pointer = place.map(|place| place - vec2(if leftwards { card::WIDTH } else { 0.0 }, 36.0));
    let mut others: Vec<_> = cards.iter().map(|card| card.rect).collect();
    let (mut edits, mut area) = (Vec::new(), Rect::NOTHING);
    let mut add_near = |name: String, node: Node, wanted: Pos2| {
        let size = size_of(&node);
        let corner = clear_of(&others, Rect::from_min_size(wanted, size));
        others.push(Rect::from_min_size(corner, size));
        area |= Rect::from_min_size(corner, size);
        edits.push(Edit::Add { name, node, position: card::to_file(corner) });
        corner
    };
    let corner = add_near(name.clone(), node, at_pointer.or(beside).unwrap_or_else(below));
    if let Some((name, node)) = stand_in {
        add_near(name, node, corner + vec2(-COLUMN, STAND_IN_DROP));
    }
    model.edit(Edit::All(edits.into_iter().chain(joins).collect()));
    // The next node should follow the one that the user asked for, so the stand-in is not selected.
    if model.selected().contains(&name) {
        model.select([name].into());
    }
    area
}
