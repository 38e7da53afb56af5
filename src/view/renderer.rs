//! The renderer that flat worlds and planets share. They draw their own terrain into its G-buffer, and it does the
//! rest. `shaders/view/all.wgsl` lists the stages.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;

use glam::{DVec2, DVec3, Mat4, Vec2};
use wgpu::{BufferUsages, TextureUsages, TextureView};

use super::target::{G_BUFFER, Target, WRITTEN};
use super::{Quality, Surface, Viewpoint, flat, ramps};
use crate::Result;
use crate::gpu::{self, Arg, Args, Bindings, Drawing, Pipelines, Source, begin_drawing, guarded, mip_level};

/// The ground's textures repeat after this many metres, so that their coordinates stay precise as `f32`.
const TEXTURE_PERIOD_M: f64 = 2048.0;
const SWATCHES: u32 = 8;
/// The weight of earlier frames while the camera moves.
const MOVING_HISTORY: f64 = 0.8;
/// The figure's parts and the vertices of each, as in `figure.wgsl`.
const FIGURE_PARTS: [u32; 2] = [8, 600];
const FIGURE: Drawing = Drawing { culls: false, ..drawing("figure_vertex", "thing_fragment", &[]) };
/// The ground of a planet.
pub const GLOBE: Drawing =
    drawing("globe_vertex", "globe_fragment", &wgpu::vertex_attr_array![0 => Sint32x4, 1 => Sint32x4, 2 => Uint32x4]);

/// A pipeline that draws into the G-buffer.
pub const fn drawing(
    vertex: &'static str,
    fragment: &'static str,
    instance: &'static [wgpu::VertexAttribute],
) -> Drawing {
    Drawing { vertex, fragment: Some(fragment), instance, targets: &G_BUFFER, has_depth: true, culls: true }
}

/// Everything about a frame except its terrain. Lengths are in metres, in the axes of the viewpoint.
#[derive(Clone, Copy, PartialEq)]
pub struct Frame {
    pub viewpoint: Viewpoint,
    pub near: f32,
    /// How far the picture is shifted, in pixels. The renderer sets it.
    pub jitter: DVec2,
    pub sun: DVec3,
    pub haze: f32,
    pub space: [f32; 3],
    pub surface: Surface,
    pub shadows: bool,
    /// The position of the figure's feet.
    pub figure: Option<DVec3>,
    /// The time, which moves the water.
    pub seconds: f32,
    pub on_planet: bool,
    pub has_sea: bool,
    /// The radii of the air's lower edge, and the eye's position from their centre.
    pub air: [DVec3; 2],
    /// The lowest dry ground and the highest.
    pub land_m: [f32; 2],
}

/// The terrain of a frame, or of a strip of it.
pub trait Terrain {
    /// Records what must come before drawing. It may change the uniform `view` through `args`, and returns the
    /// resources that it adds.
    fn prepare(
        &mut self,
        kit: &Kit,
        encoder: &mut wgpu::CommandEncoder,
        frame: &Frame,
        args: &mut Args,
    ) -> Result<Bindings>;

    fn draw(&mut self, kit: &Kit, pass: &mut wgpu::RenderPass<'_>, frame: &Frame, bindings: &Bindings) -> Result<()>;
}

/// What stays the same from frame to frame.
pub struct Kit {
    pub pipelines: Arc<Pipelines>,
    pub quality: Quality,
    pub view: wgpu::Buffer,
    /// The shared resources, and an empty one for each that a terrain may leave out.
    pub bindings: Bindings,
    /// One texel of 0.
    pub zero: TextureView,
    /// The textures of the ground's materials, until the first frame fills them.
    blank_swatches: Option<TextureView>,
}

pub struct Renderer {
    pub(super) kit: Kit,
    pub(super) target: Option<Target>,
    last: Option<Frame>,
    /// Whether the terrain has changed a little since then.
    is_stirred: bool,
    /// How many frames the picture blends since anything changed, and how many were drawn since it started afresh.
    blended: u32,
    drawn: u32,
    /// The thread that compiles the pipelines early, and what tells it to stop.
    compiler: Option<(JoinHandle<Result<()>>, Arc<AtomicBool>)>,
}

impl Drop for Renderer {
    /// A driver may crash if the program ends while it is compiling.
    fn drop(&mut self) {
        if let Some((thread, is_over)) = self.compiler.take() {
            is_over.store(true, Ordering::Relaxed);
            let _ = thread.join();
        }
    }
}

fn all_drawings() -> Vec<Drawing> {
    [&flat::DRAWINGS[..], &[FIGURE, GLOBE]].concat()
}

/// The constants that the shaders share with Rust, and the G-buffer's struct.
fn generated(quality: Quality, backend: wgpu::Backend) -> String {
    let super::quality::Settings { steps, shadow_side, .. } = quality.settings();
    // OpenGL passes depth through a range from -1 to 1, which rounds the depth of far ground to 0.
    let [member, value] =
        if backend == wgpu::Backend::Gl { ["@builtin(frag_depth) depth: f32", "depth"] } else { [""; 2] };
    format!(
        "const STEPS = {steps}; const SHADOW_SIDE = {shadow_side}.0;
        const TEXTURE_PERIOD = {TEXTURE_PERIOD_M:?}; const RAMP_COLORS = {}; {}
        struct Stored {{ @location(0) a: vec4f, @location(1) b: vec4f, @location(2) c: vec4f, @location(3) d: vec2u, {member} }}
        fn with_depth(a: vec4f, b: vec4f, c: vec4f, d: vec2u, depth: f32) -> Stored {{ return Stored(a, b, c, d, {value}); }}",
        ramps::COLORS,
        flat::constants(),
    )
}

impl Kit {
    fn new(device: &wgpu::Device, queue: &wgpu::Queue, quality: Quality) -> Result<Self> {
        let mut source = Source::embedded("view/all.wgsl", gpu::Surface::Screen)?;
        source.add_generated(&generated(quality, device.adapter_info().backend));
        let pipelines = Arc::new(Pipelines::new(device, queue, &source)?);
        let anisotropy = if gpu::is_software(&device.adapter_info()) { 1 } else { quality.settings().anisotropy };
        let sampler = |address_mode, anisotropy_clamp| {
            device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u: address_mode,
                address_mode_v: address_mode,
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                mipmap_filter: wgpu::MipmapFilterMode::Linear,
                anisotropy_clamp,
                ..Default::default()
            })
        };
        let (view, zero) =
            (pipelines.blank_uniform("view"), pipelines.texture([1; 3], WRITTEN, TextureUsages::empty(), false));
        let no_marks = pipelines.buffer(&[0u32; 6], BufferUsages::STORAGE);
        let bindings = flat::SHADOW_MAPS
            .into_iter()
            .fold(Bindings::default(), |bindings, name| bindings.texture(name, &zero))
            .sampler("blend", sampler(wgpu::AddressMode::ClampToEdge, anisotropy.div_ceil(2)))
            .sampler("tiling", sampler(wgpu::AddressMode::Repeat, anisotropy))
            .buffer("view", &view)
            .buffer("flat_world", &pipelines.blank_uniform("flat_world"))
            .buffer("marks", &no_marks)
            .buffer("mark_lists", &no_marks);
        let side = quality.settings().swatch_side;
        let swatches = pipelines.texture([side, side, SWATCHES], WRITTEN, TextureUsages::STORAGE_BINDING, true);
        let bindings = bindings.texture("swatches", &swatches);
        Ok(Self { bindings, pipelines, quality, view, zero, blank_swatches: Some(swatches) })
    }

    fn fill_swatches(&self) {
        let (Some(finished), pipelines) = (&self.blank_swatches, &self.pipelines) else { return };
        let (size, mut encoder) = (finished.texture().size(), pipelines.encoder());
        let shaped =
            pipelines.texture([size.width, size.height, SWATCHES], WRITTEN, TextureUsages::STORAGE_BINDING, false);
        let mut pass = encoder.begin_compute_pass(&Default::default());
        let read = Bindings::default().texture("swatches", &shaped);
        pipelines.dispatch(
            &mut pass,
            "shape_swatches",
            &Bindings::default().texture("written_swatches", &shaped),
            size,
        );
        pipelines.dispatch(
            &mut pass,
            "slope_swatches",
            &read.texture("written_swatches", &mip_level(finished, 0)),
            size,
        );
        pipelines.fill_mip_levels(
            &mut pass,
            ["halve_swatches", "written_swatches", "swatches"],
            &self.bindings,
            finished,
        );
        drop(pass);
        pipelines.submit(encoder);
    }
}

impl Frame {
    /// From metres relative to the eye into clip space.
    pub(super) fn to_clip(self) -> Mat4 {
        let shift = (self.jitter * DVec2::new(-1.0, 1.0) / self.viewpoint.half()).as_vec2().extend(0.0);
        Mat4::from_translation(shift) * self.viewpoint.to_clip(self.near)
    }

    /// The uniform `view`, for a frame that follows `last`.
    pub(super) fn args(&self, last: &Self) -> Args {
        let (Viewpoint { eye, axes: [forward, right, up], focal_length, size }, mut args) =
            (self.viewpoint, Args::default());
        let (jitter, moved) = (self.jitter, Mat4::from_translation((eye - last.viewpoint.eye).as_vec3()));
        let to_last_clip = Self { jitter, ..*last }.to_clip() * moved;
        args.set("view.to_clip", Arg::words(&[self.to_clip()]));
        args.set("view.to_last_clip", Arg::words(&[to_last_clip]));
        args.set("view.to_shadow", Arg::words(&[flat::NO_SHADOW; flat::SHADOW_MAPS.len()]));
        args.set("view.height_ramp", Arg::words(&ramps::colors(&ramps::HEIGHTS)));
        args.set("view.ray", forward + (right * jitter.x - up * jitter.y) / focal_length);
        args.set("view.ray_right", right / focal_length);
        args.set("view.ray_down", -up / focal_length);
        args.set("view.sun", self.sun);
        args.set("view.space", Arg::words(&self.space));
        args.set("view.radii", self.air[0]);
        args.set("view.eye_in_air", self.air[1] / self.air[0]);
        args.set("view.eye_in_textures", eye.rem_euclid(DVec3::splat(TEXTURE_PERIOD_M)));
        args.set("view.figure", Arg::Numbers(self.figure.map_or([0.0; 4], |feet| (feet - eye).extend(1.0).into())));
        args.set("view.figure_ahead", self.sun.any_orthonormal_vector() + 0.5 * self.sun);
        args.set("view.pixels", size);
        args.set("view.columns", [0, size[0]]);
        args.set("view.land_m", Vec2::from(self.land_m));
        for (name, value) in [("view.near", self.near), ("view.haze", self.haze), ("view.seconds", self.seconds)] {
            args.set(name, f64::from(value));
        }
        for (name, value) in [
            ("view.on_planet", self.on_planet.into()),
            ("view.has_sea", self.has_sea.into()),
            ("view.shadows", self.shadows.into()),
            ("view.surface", self.surface as u32),
            ("view.frame", 0),
            ("view.history", 0),
            ("view.is_still", 0),
        ] {
            args.set(name, value);
        }
        args
    }
}

impl Renderer {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, quality: Quality) -> Result<Self> {
        let kit = guarded(device, || Kit::new(device, queue, quality))?;
        let mut renderer =
            Self { kit, target: None, last: None, is_stirred: false, blended: 0, drawn: 0, compiler: None };
        // A software driver does most of its compiling when it first draws.
        if !gpu::is_software(&device.adapter_info()) && !gpu::has_one_context(&device.adapter_info()) {
            renderer.start_compiling();
        }
        Ok(renderer)
    }

    fn start_compiling(&mut self) {
        let (pipelines, is_over) = (self.kit.pipelines.clone(), Arc::new(AtomicBool::new(false)));
        let seen = is_over.clone();
        let compile = move || pipelines.compile_early(&all_drawings(), &|| !seen.load(Ordering::Relaxed));
        self.compiler = std::thread::Builder::new().spawn(compile).ok().zip(Some(is_over));
    }

    #[cfg(test)]
    pub fn compile_all(&self) -> Result<()> {
        self.kit.pipelines.compile_early(&all_drawings(), &|| true)
    }

    /// Whether drawing now would have to wait for the driver's compiler.
    #[cfg(any(feature = "editor", test))]
    pub fn is_compiling(&self) -> bool {
        self.compiler.as_ref().is_some_and(|(thread, _)| !thread.is_finished())
    }

    pub fn quality(&self) -> Quality {
        self.kit.quality
    }

    /// The GPU memory that a renderer takes for pictures of `size`, without any terrain.
    pub fn bytes(quality: Quality, size: [u32; 2]) -> u64 {
        Target::bytes(size) + u64::from(SWATCHES * quality.settings().swatch_side.pow(2)) * 8 * 4 / 3
    }

    /// Makes the next frame owe nothing to the earlier ones.
    pub fn forget(&mut self) {
        self.last = None;
    }

    /// Says that the terrain has changed a little, so that the earlier frames must fade out.
    #[cfg(feature = "editor")]
    pub fn stir(&mut self) {
        self.is_stirred = true;
    }

    /// Whether drawing the last frame again would no longer improve it.
    pub fn is_settled(&self) -> bool {
        self.blended >= self.kit.quality.settings().frames
    }

    /// The depth buffer of the last frame.
    pub fn depth(&self) -> Option<&wgpu::Texture> {
        self.target.as_ref().map(|target| target.depth.texture())
    }

    /// Takes the target, or makes one if there is none of this size.
    pub(super) fn take_target(&mut self, size: [u32; 2]) -> Result<Target> {
        self.target.take().filter(|target| target.size == size).map(Ok).unwrap_or_else(|| {
            self.last = None;
            let target = guarded(&self.kit.pipelines.device, || {
                self.kit.fill_swatches();
                Target::new(&self.kit.pipelines, size)
            });
            target.inspect(|_| self.kit.blank_swatches = None)
        })
    }

    /// Keeps a target whose picture is complete in one frame.
    pub(super) fn keep_finished(&mut self, target: Target) -> TextureView {
        (self.last, self.blended) = (None, u32::MAX);
        self.target.insert(target).picture.clone()
    }

    /// Draws a frame, and blends it with those before. Each of `strips` is a terrain and the column at which it starts.
    /// The picture is valid until the next call.
    pub fn draw(&mut self, frame: &Frame, strips: &mut [(&mut dyn Terrain, u32)]) -> Result<TextureView> {
        let mut target = self.take_target(frame.viewpoint.size)?;
        let is_still = !std::mem::take(&mut self.is_stirred) && self.last == Some(*frame);
        // The depth buffer, by which earlier frames are followed, has only the last strip.
        let blends = self.kit.quality.settings().frames > 1 && strips.len() == 1;
        let last = self.last.replace(*frame).filter(|_| is_still || blends);
        self.drawn = last.map_or(0, |_| self.drawn + 1);
        self.blended = if is_still { self.blended + 1 } else { 1 };
        let jitter = (DVec2::new(0.754_877_67, 0.569_840_29) * f64::from(self.drawn) + 0.5).fract() - 0.5;
        let frame = &Frame { jitter, ..*frame };
        let mut args = frame.args(&last.unwrap_or(*frame));
        args.set("view.frame", self.drawn % 256);
        args.set("view.is_still", u32::from(is_still));
        let history = if is_still { 1.0 - 1.0 / f64::from(self.blended) } else { MOVING_HISTORY };
        args.set("view.history", last.map_or(0.0, |_| history));
        let ends: Vec<_> = strips.iter().skip(1).map(|(_, start)| *start).chain([target.size[0]]).collect();
        guarded(&self.kit.pipelines.device, || {
            for ((terrain, start), end) in strips.iter_mut().zip(ends) {
                args.set("view.columns", [*start, end]);
                self.draw_strip(&target, frame, *terrain, &mut args)?;
            }
            let mut encoder = self.kit.pipelines.encoder();
            let bindings = self.kit.bindings.and(&target.bindings()).texture("written", &target.spare);
            let size = target.picture.texture().size();
            self.kit.pipelines.dispatch(
                &mut encoder.begin_compute_pass(&Default::default()),
                "resolve",
                &bindings,
                size,
            );
            self.kit.pipelines.submit(encoder);
            Ok(())
        })?;
        std::mem::swap(&mut target.history, &mut target.spare);
        Ok(self.target.insert(target).picture.clone())
    }

    fn draw_strip(&self, target: &Target, frame: &Frame, terrain: &mut dyn Terrain, args: &mut Args) -> Result<()> {
        let (kit @ Kit { pipelines, .. }, mut encoder) = (&self.kit, self.kit.pipelines.encoder());
        let bindings = kit.bindings.and(&terrain.prepare(kit, &mut encoder, frame, args)?);
        pipelines.rewrite(&kit.view, "view", args)?;
        let mut pass = begin_drawing(&mut encoder, &target.g_buffer, Some(&target.depth), false);
        terrain.draw(kit, &mut pass, frame, &bindings)?;
        if frame.figure.is_some() {
            pipelines.choose(&mut pass, &FIGURE, &bindings);
            pass.draw(0..FIGURE_PARTS[1], 0..FIGURE_PARTS[0]);
        }
        drop(pass);
        let (mut pass, bindings) = (encoder.begin_compute_pass(&Default::default()), bindings.and(&target.bindings()));
        for (entry, written) in [("light", &target.spare), ("compose", &target.composed)] {
            pipelines.dispatch(
                &mut pass,
                entry,
                &bindings.clone().texture("written", written),
                written.texture().size(),
            );
        }
        drop(pass);
        pipelines.submit(encoder);
        Ok(())
    }

    /// Calls `draw` until the picture has settled, and returns it.
    pub fn still(&mut self, mut draw: impl FnMut(&mut Self) -> Result<TextureView>) -> Result<TextureView> {
        self.forget();
        loop {
            let picture = draw(self)?;
            if self.is_settled() {
                return Ok(picture);
            }
            gpu::finish(&self.kit.pipelines.device)?;
        }
    }
}
