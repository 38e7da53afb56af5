//! Draws a flat world: its terrain on one or more levels, the trees and rocks on it, and its roads.

mod level;
mod marks;
mod patches;
mod props;
mod scenery;
mod shadows;
mod square;

use glam::{DVec2, DVec3, Vec2};
use wgpu::TextureView;

pub use self::props::{Model, Prop, Props};
pub use self::scenery::{Dressing, Scenery};
pub use self::shadows::{NO_SHADOW, SHADOW_MAPS};
use super::camera::direction;
use super::renderer::{Frame, Kit, Terrain, drawing};
use super::{Look, Renderer, Subject, Surface, target};
use crate::Result;
use crate::gpu::{Args, Bindings, Drawing, begin_drawing, guarded};

/// The air over a flat world is that of a planet at least this large, in metres and in the world's longer sides.
const LEAST_RADIUS: [f64; 2] = [6_371_000.0, 300.0];
/// However high the eye is, it sees the sky as from this height, in planet radii.
const HIGHEST_IN_AIR: f64 = 4e-4;
const SEA: Drawing = Drawing { culls: false, ..drawing("sea_vertex", "sea_fragment", &[]) };
const MAP: Drawing =
    Drawing { targets: &[target::PICTURE], has_depth: false, ..drawing("map_vertex", "map_fragment", &[]) };
pub(super) const DRAWINGS: [Drawing; 5] = [patches::GROUND, props::SEEN, props::CASTING, SEA, MAP];

/// The constants that the shaders share with Rust.
pub(super) fn constants() -> String {
    format!(
        "const QUADS = {}; const FADE = {:?}; const MARK_CELLS = {}u; const POINT_COLUMNS = {}u; const CASCADES = {};",
        patches::QUADS,
        scenery::FADE,
        marks::CELLS,
        props::COLUMNS,
        SHADOW_MAPS.len()
    )
}

/// Scenery as one look shows it. `reference` sets the height scales, so that two strips of a picture share them.
struct Shown<'a> {
    scenery: &'a mut Scenery,
    reference: &'a Subject,
    look: &'a Look,
}

impl Look {
    /// The height of the sea if it is shown, or else of the floor, in metres.
    fn base_m(&self, subject: &Subject) -> f32 {
        subject.sea().filter(|_| self.water).unwrap_or(subject.floor()) * subject.span_m()
    }

    fn frame(&self, scenery: &Scenery, size: [u32; 2]) -> Frame {
        let (subject, span_m) = (&scenery.subject, scenery.subject.span_m());
        let viewpoint = self.camera.viewpoint(span_m, size);
        let radius = LEAST_RADIUS[0].max(LEAST_RADIUS[1] * f64::from(span_m));
        let altitude = (viewpoint.eye.z - f64::from(self.base_m(subject))).clamp(0.0, HIGHEST_IN_AIR * radius);
        Frame {
            viewpoint,
            near: (self.camera.distance * span_m / 100.0).min(0.05),
            jitter: DVec2::ZERO,
            sun: direction(self.sun.bearing, self.sun.elevation).as_dvec3(),
            haze: self.haze,
            space: [0.0; 3],
            surface: if self.flat { Surface::Heights } else { self.surface },
            shadows: self.shadows,
            figure: self.figure.map(|place| (place.extend(scenery.surface(place)) * span_m).as_dvec3()),
            seconds: self.seconds,
            on_planet: false,
            has_sea: self.water && subject.sea().is_some(),
            air: [DVec3::splat(radius), DVec3::Z * (radius + altitude)],
            land_m: self.land_m(subject),
        }
    }
}

impl Shown<'_> {
    fn has_props(&self) -> bool {
        self.look.props && (self.look.surface == Surface::Natural || self.scenery.subject.drape.is_some())
    }

    fn uniform(&self, frame: &Frame) -> Args {
        let (Self { reference, look, .. }, subject, mut args) = (self, &self.scenery.subject, Args::default());
        let (eye, base_m) = (look.camera.eye(), look.base_m(reference));
        let from_centre = eye.distance(glam::Vec3::Z * base_m / subject.span_m());
        args.set("flat_world.eye", subject.place_from_corner(eye.truncate()));
        args.set("flat_world.extent", subject.extent());
        args.set("flat_world.eye_m", frame.viewpoint.eye.z);
        args.set("flat_world.map_centre", subject.place_from_corner(look.map.centre));
        args.set("flat_world.shows_water", u32::from(look.water));
        for (name, value) in [
            ("flat_world.span_m", subject.span_m()),
            ("flat_world.base_m", base_m),
            ("flat_world.contour_m", if look.contours { look.contour_m(reference) } else { 0.0 }),
            ("flat_world.mist", (1.0 - crate::shapes::smoothstep(0.95, 1.3, from_centre)) * (8.0 * look.haze).min(1.0)),
            ("flat_world.map_pixel", look.map.height / frame.viewpoint.size[1] as f32),
        ] {
            args.set(name, f64::from(value));
        }
        args
    }
}

impl Terrain for Shown<'_> {
    fn prepare(
        &mut self,
        kit: &Kit,
        encoder: &mut wgpu::CommandEncoder,
        frame: &Frame,
        args: &mut Args,
    ) -> Result<Bindings> {
        let own = Bindings::default().buffer("flat_world", &kit.pipelines.uniform("flat_world", &self.uniform(frame))?);
        let (bindings, is_lit) = (kit.bindings.and(&own), self.look.shadows && !self.look.flat);
        self.scenery.bake(kit, encoder, &bindings, is_lit.then_some(self.look.sun))?;
        let shadows = shadows::cast(self.scenery, kit, encoder, (frame, &bindings), is_lit && self.has_props(), args)?;
        Ok(own.and(&self.scenery.marks(kit)).and(&shadows))
    }

    fn draw(&mut self, kit: &Kit, pass: &mut wgpu::RenderPass<'_>, frame: &Frame, bindings: &Bindings) -> Result<()> {
        let sight = square::Sight::of_eye(frame);
        // Leaves are cheap to shade, and hide much ground, which is not.
        if self.has_props() {
            props::draw(self.scenery, kit, pass, &sight, bindings)?;
        }
        patches::draw(self.scenery, kit, pass, &sight, bindings);
        if frame.has_sea {
            kit.pipelines.choose(pass, &SEA, &bindings.and(&self.scenery.levels[0].bindings));
            pass.draw(0..48, 0..1);
        }
        Ok(())
    }
}

impl Renderer {
    /// Draws a frame of `scenery`. `before` is other scenery to compare it with, drawn left of the given fraction of the
    /// width. The picture is valid until the next call.
    pub fn draw_flat(
        &mut self,
        scenery: &mut Scenery,
        before: Option<(&mut Scenery, f32)>,
        look: &Look,
        size: [u32; 2],
    ) -> Result<TextureView> {
        let (frame, reference) = (look.frame(scenery, size), &scenery.subject.clone());
        let split = before.as_ref().map_or(0, |(_, share)| ((share * size[0] as f32) as u32).min(size[0]));
        let parts = before.map(|(before, _)| (before, 0)).into_iter().chain([(scenery, split)]);
        let mut shown: Vec<_> = parts.map(|(scenery, start)| (Shown { scenery, reference, look }, start)).collect();
        if look.flat {
            return self.draw_map(&frame, &mut shown);
        }
        let mut strips: Vec<_> = shown.iter_mut().map(|(shown, start)| (shown as &mut dyn Terrain, *start)).collect();
        self.draw(&frame, &mut strips)
    }

    /// Each strip is drawn over the right part of the one before.
    fn draw_map(&mut self, frame: &Frame, strips: &mut [(Shown<'_>, u32)]) -> Result<TextureView> {
        let target = self.take_target(frame.viewpoint.size)?;
        let (kit @ Kit { pipelines, .. }, [width, height]) = (&self.kit, target.size);
        guarded(&pipelines.device, || {
            let (mut encoder, mut args) = (pipelines.encoder(), frame.args(frame));
            pipelines.rewrite(&kit.view, "view", &args)?;
            for (shown, start) in strips {
                let bindings = kit.bindings.and(&shown.prepare(kit, &mut encoder, frame, &mut args)?);
                let mut pass = begin_drawing(&mut encoder, std::slice::from_ref(&target.picture), None, true);
                pipelines.choose(&mut pass, &MAP, &bindings.and(&shown.scenery.levels[0].bindings));
                pass.set_scissor_rect(*start, 0, width - *start, height);
                pass.draw(0..3, 0..1);
            }
            pipelines.submit(encoder);
            Ok(())
        })?;
        Ok(self.keep_finished(target))
    }
}

impl Subject {
    /// A place as the shaders give it: east and south of the north-west corner.
    fn place_from_corner(&self, place: Vec2) -> Vec2 {
        (place - self.north_west()) * Vec2::new(1.0, -1.0)
    }

    /// The last sample's place from the corner.
    fn extent(&self) -> Vec2 {
        Vec2::from(self.grid().last().map(|last| last as f32)) / self.cells()
    }
}
