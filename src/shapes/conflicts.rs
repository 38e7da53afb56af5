//! Finds drawn heights that cannot all hold.

use glam::Vec2;

use super::{Shape, Shapes, Survey};
use crate::drawing::{Role, geometry};

/// No terrain between two exact heights is steeper than this.
const STEEPEST: f32 = 1.5;
/// Smaller differences of height are met closely enough.
const TOLERANCE_M: f32 = 0.05;

/// A point or an outline at which the terrain must have one height.
struct Demand<'a> {
    shape: &'a Shape,
    line: Vec<Vec2>,
    height: f32,
}

impl Demand<'_> {
    fn title(&self) -> String {
        format!("{} at {} m", self.shape.title(), self.height)
    }

    /// The point of `other` that is nearest to this demand, and how far away it is.
    fn gap_to(&self, other: &Self) -> (Vec2, f32) {
        let far = |place: Vec2| match geometry::contains(&self.line, place) {
            true => (place, 0.0),
            false => (place, geometry::nearest(&self.line, place).1),
        };
        other.line.iter().copied().map(far).min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
    }
}

fn demands(shape: &Shape) -> Vec<Demand<'_>> {
    if shape.role.is_level_area() {
        return vec![Demand { shape, line: shape.line(), height: shape.level() }];
    }
    shape.held_points().map(|vertex| Demand { shape, line: vec![vertex.place], height: vertex.height }).collect()
}

pub fn find(shapes: &mut Shapes, land: &Survey) {
    let (all, mut found): (Vec<_>, Vec<_>) = (shapes.list.iter().flat_map(demands).collect(), Vec::new());
    let bounds: Vec<_> = all.iter().map(|demand| geometry::Rect::around(demand.line.iter().copied())).collect();
    for (index, one) in all.iter().enumerate() {
        if one.height < land.sea {
            found.push((bounds[index].centre(), format!("{} lies below the sea", one.title())));
        }
        for (other, other_bounds) in all[..index].iter().zip(&bounds) {
            let rise = (one.height - other.height).abs();
            let apart = (bounds[index].min - other_bounds.max).max(other_bounds.min - bounds[index].max).max_element();
            if rise < TOLERANCE_M || apart * STEEPEST > rise || std::ptr::eq(one.shape, other.shape) {
                continue;
            }
            let (there, back) = (one.gap_to(other), other.gap_to(one));
            let (place, gap) = if there.1 < back.1 { there } else { back };
            let (first, second) = (other.title(), one.title());
            if gap == 0.0 {
                found.push((place, format!("{first} and {second} overlap")));
            } else if gap * STEEPEST < rise {
                found.push((place, format!("{first} and {second} are only {gap:.0} m apart")));
            }
        }
    }
    for river in shapes.with_role(Role::River) {
        for site in all.iter().filter(|demand| demand.shape.role == Role::Site) {
            if let Some(vertex) = river.vertices.iter().find(|vertex| geometry::contains(&site.line, vertex.place)) {
                found.push((vertex.place, format!("{} cuts through {}", river.title(), site.title())));
            }
        }
        let lake_at = |place| {
            let mut lakes = all.iter().filter(|demand| demand.shape.role == Role::Lake);
            lakes.find(|lake| geometry::contains(&lake.line, place)).map(|lake| lake.height)
        };
        let fixed = river.vertices.iter().filter_map(|vertex| {
            Some((vertex.place, lake_at(vertex.place).or(vertex.is_height_typed.then_some(vertex.height))?))
        });
        let fixed: Vec<_> = fixed.collect();
        if let Some([(_, upper), (place, lower)]) = fixed.windows(2).find(|pair| pair[1].1 > pair[0].1 + TOLERANCE_M) {
            found.push((*place, format!("{} would have to climb from {upper} m to {lower} m", river.title())));
        }
    }
    found.into_iter().for_each(|(place, message)| shapes.conflict(place, message));
}
