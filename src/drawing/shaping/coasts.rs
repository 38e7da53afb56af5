//! Closes coasts, and decides which side of each is land. Land and sea alternate across them.

use glam::Vec2;

use super::{Setting, Shaped};
use crate::drawing::geometry::{self, Rect, Side};
use crate::drawing::{Curve, Role};

/// The approximate limit on other curves that vote on which side of a coast is land.
const MAX_VOTERS: usize = 256;

struct Coast {
    line: Vec<Vec2>,
    bounds: Rect,
    height: f32,
}

pub struct Coasts {
    all: Vec<Coast>,
    /// Whether the ground outside every coast is land. It is true if there are no coasts.
    pub outside_is_land: bool,
}

impl Coasts {
    pub fn shape(shaped: &mut [Shaped], curves: &[Curve], setting: &Setting) -> Self {
        let others = shaped.iter().filter(|one| one.role != Role::Coast).step_by(shaped.len() / MAX_VOTERS + 1);
        let drawn: Vec<_> = others.map(|one| one.middle()).collect();
        let (world, mut any_open) = (setting.world(), false);
        let (mut coasts, mut known) = (Self { all: Vec::new(), outside_is_land: false }, None::<(f32, usize, bool)>);
        for (one, curve) in shaped.iter_mut().zip(curves).filter(|(one, _)| one.role == Role::Coast) {
            let inside = if geometry::runs_off(&one.line, world) {
                any_open = true;
                geometry::smaller_side(&one.line, world)
            } else {
                one.close_straight();
                Side::of(geometry::area(&one.line))
            };
            one.enclose(inside, world);
            // Of the coasts that state their land side, the longest wins.
            let length = geometry::length(&one.line);
            if let Some(side) = curve.high_side.filter(|_| known.is_none_or(|(longest, ..)| length > longest)) {
                known = Some((length, coasts.all.len(), side == inside));
            }
            let (line, height) = (one.line.clone(), one.height.unwrap_or(setting.low));
            coasts.all.push(Coast { bounds: Rect::around(line.iter().copied()), line, height });
        }
        let is_nested = |index: usize| coasts.is_within_odd(setting.most_central(&coasts.all[index].line), Some(index));
        let nested: Vec<_> = (0..coasts.all.len()).map(is_nested).collect();
        coasts.outside_is_land = match known {
            Some((_, index, holds_land)) => nested[index] == holds_land,
            // Beside an open coast, the land is where most of the other curves are.
            None if any_open => {
                2 * drawn.iter().filter(|point| coasts.is_within_odd(**point, None)).count() < drawn.len()
            }
            None => coasts.all.is_empty(),
        };
        for (one, is_nested) in shaped.iter_mut().filter(|one| one.role == Role::Coast).zip(nested) {
            one.is_hollow = is_nested != coasts.outside_is_land;
        }
        coasts
    }

    /// Whether an odd number of coasts, not counting the one at `except`, enclose a point.
    fn is_within_odd(&self, point: Vec2, except: Option<usize>) -> bool {
        let encloses = |(index, coast): &(usize, &Coast)| {
            Some(*index) != except && coast.bounds.margin(point) > 0.0 && geometry::contains(&coast.line, point)
        };
        self.all.iter().enumerate().filter(encloses).count() % 2 == 1
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// The distance from a point to the nearest water, and that water's position and height.
    pub fn nearest_water(&self, point: Vec2) -> Option<(f32, Vec2, f32)> {
        let mut best: Option<(f32, Vec2, f32)> = None;
        for coast in &self.all {
            let limit = best.map_or(f32::MAX, |(far, ..)| far);
            if -coast.bounds.margin(point) < limit {
                let (piece, far) = geometry::nearest(&coast.line, point);
                best = if far < limit { Some((far, coast.line[piece], coast.height)) } else { best };
            }
        }
        let is_at_sea = self.is_within_odd(point, None) == self.outside_is_land;
        best.map(|(far, shore, height)| if is_at_sea { (0.0, point, height) } else { (far, shore, height) })
    }
}
