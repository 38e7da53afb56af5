//! Shadow maps of the trees and rocks, in cascades around the eye. Each is kept until the eye has moved too far for it.

use glam::{DMat4, DVec3, DVec4, Mat4, Vec2, Vec4};
use wgpu::{TextureUsages, TextureView};

use super::square::Sight;
use super::{Scenery, props};
use crate::Result;
use crate::gpu::{Arg, Args, Bindings, DEPTH, begin_drawing};
use crate::view::renderer::{Frame, Kit};

pub const SHADOW_MAPS: [&str; 3] = ["near_shadows", "middle_shadows", "far_shadows"];
/// Takes every position to a point outside the map.
pub const NO_SHADOW: Mat4 = Mat4::from_cols(Vec4::ZERO, Vec4::ZERO, Vec4::ZERO, Vec4::splat(2.0));
/// The radius of the first cascade when the eye is on the ground, and how much larger each next one is.
const LEAST_RADIUS_M: f64 = 48.0;
const GROWTH: f64 = 6.0;
/// A cascade is centred this many radii ahead of the eye, and is drawn again when that point has moved this many.
const AHEAD: f64 = 0.6;
const SLACK: f64 = 0.25;

pub struct Cascade {
    pub map: TextureView,
    /// What the map was drawn for.
    aim: Aim,
    is_expired: bool,
}

#[derive(Clone, Copy)]
struct Aim {
    centre: DVec3,
    radius: f64,
    sun: DVec3,
    /// How far the map reaches towards the sun and away from it.
    depth: f64,
}

impl Cascade {
    pub fn expire(&mut self) {
        self.is_expired = true;
    }
}

impl Aim {
    fn sight(&self, eye: DVec3, side: u32) -> Sight {
        let right = DVec3::Z.cross(self.sun).normalize_or(DVec3::X);
        let (up, offset) = (self.sun.cross(right), eye - self.centre);
        let row = |axis: DVec3| axis.extend(axis.dot(offset));
        let depth = row(self.sun / (2.0 * self.depth)) + DVec4::W / 2.0;
        let to_clip = DMat4::from_cols(row(right / self.radius), row(up / self.radius), depth, DVec4::W).transpose();
        Sight {
            eye,
            to_clip: to_clip.as_mat4(),
            right,
            up,
            scale: Vec2::X * (f64::from(side) / 2.0 / self.radius) as f32,
        }
    }
}

/// Records the drawing of the maps that are out of date, sets `view.to_shadow` in `args`, and returns the maps.
pub fn cast(
    scenery: &mut Scenery,
    kit: &Kit,
    encoder: &mut wgpu::CommandEncoder,
    (frame, bindings): (&Frame, &Bindings),
    is_wanted: bool,
    args: &mut Args,
) -> Result<Bindings> {
    let (mut matrices, mut maps) = ([NO_SHADOW; SHADOW_MAPS.len()], Bindings::default());
    let (eye, side, span_m) =
        (frame.viewpoint.eye, kit.quality.settings().shadow_side, f64::from(scenery.subject.span_m()));
    let altitude = eye.z - f64::from(scenery.subject.height((eye.truncate() / span_m).as_vec2())) * span_m;
    let least = LEAST_RADIUS_M * (1.5 * altitude / LEAST_RADIUS_M).max(1.0).log2().ceil().exp2();
    let mut has_drawn = false;
    for (index, name) in SHADOW_MAPS.into_iter().enumerate().filter(|_| is_wanted) {
        let radius = least * GROWTH.powi(index as i32);
        if scenery.points.is_empty() || (index > 0 && radius > 2.0 * GROWTH * span_m) {
            break;
        }
        let centre = eye + frame.viewpoint.axes[0] * AHEAD * radius;
        let aim = Aim { centre, radius, sun: frame.sun, depth: 4.0 * radius + 500.0 };
        if index == scenery.cascades.len() {
            let map = kit.pipelines.texture([side, side, 1], DEPTH, TextureUsages::RENDER_ATTACHMENT, false);
            scenery.cascades.push(Cascade { map, aim: Aim { sun: DVec3::ZERO, ..aim }, is_expired: true });
        }
        let Cascade { map, aim: old, is_expired } = &scenery.cascades[index];
        let is_off = *is_expired || old.radius != radius || old.centre.distance(centre) > SLACK * radius;
        // A map that is only off centre still serves, so one such is enough for a frame.
        if old.sun != aim.sun || (is_off && (!has_drawn || kit.quality.settings().frames == 1)) {
            props::draw(
                scenery,
                kit,
                &mut begin_drawing(encoder, &[], Some(map), false),
                &aim.sight(eye, side),
                bindings,
            )?;
            (scenery.cascades[index].aim, scenery.cascades[index].is_expired, has_drawn) = (aim, false, true);
        }
        matrices[index] = scenery.cascades[index].aim.sight(eye, side).to_clip;
        maps = maps.texture(name, &scenery.cascades[index].map);
    }
    args.set("view.to_shadow", Arg::words(&matrices));
    Ok(maps)
}
