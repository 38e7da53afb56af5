//! One square of a planet, evaluated on one level.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{DVec2, DVec3, I64Vec2};
use wgpu::TextureFormat;

use super::key::{Key, QUARTERS};
use super::land::Land;
use crate::gpu::{self, Arg, Args, Field, Lease, Recorder, Source, Surface};
use crate::graph::Wire;
use crate::view::Maps;
use crate::{Control, Engine, Fault, Grid, Readback, Result, formats};

#[derive(Debug)]
pub struct Tile {
    /// Unique among all tiles.
    pub id: u64,
    pub key: Key,
    pub parent: Option<Arc<Tile>>,
    /// The heights of the mesh's vertices, row by row. `vertex_heights` is the copy on the GPU.
    heights: Vec<f32>,
    pub vertex_heights: Field,
    /// Textures with one texel for each sample. `shaders/tile.wgsl` describes their contents.
    pub colors: Arc<Lease>,
    pub shapes: Arc<Lease>,
    pub mixes: Arc<Lease>,
    pub quarters: [Bounds; 4],
}

/// The bounding volume of a quarter of a tile. It covers both the tile's own shape and its parent's.
#[derive(Debug, Clone, Copy)]
pub struct Bounds {
    pub centre: DVec3,
    pub radius: f64,
    pub heights: [f64; 2],
    /// A bounding cone: the direction of the centre, and the largest angle from that direction.
    pub direction: DVec3,
    pub angle: f64,
    /// The largest vertical distance between the mesh and a sample.
    pub error_m: f64,
}

/// A tile that the GPU is still computing.
pub struct PendingTile {
    pub key: Key,
    parent: Option<Arc<Tile>>,
    painted: (Field, [Arc<Lease>; 3]),
    vertices: Readback,
}

fn window(land: &Land, key: Key, margin: i64) -> Grid {
    let side = i64::from(land.tile_cells);
    Grid::on_face(land.tile_cells << key.depth, key.face, key.at * side - margin, (key.at + 1) * side + margin)
}

fn targets(land: &Land, key: Key) -> Vec<(Wire, Grid)> {
    land.wires().map(|wire| (wire, window(land, key, 1))).collect()
}

impl PendingTile {
    pub fn new(
        engine: &mut Engine,
        land: &Land,
        key: Key,
        parent: Option<Arc<Tile>>,
        control: &Control,
    ) -> Result<Self> {
        let targets = targets(land, key);
        let (mut channels, mut made) = (vec![Vec::new(); targets.len()], None);
        let mut evaluation = land.evaluation.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        evaluation.ask(&[targets]).resume(engine, control, &mut |recorder, target, fields| {
            channels[target] = fields;
            if channels.iter().all(|fields| !fields.is_empty()) {
                let painted = paint(recorder, land, window(land, key, 0), &channels)?;
                made = Some((recorder.download_later(&painted.0)?, painted));
            }
            Ok(())
        })?;
        let (vertices, painted) = made.expect("an evaluation that succeeds hands over every target");
        Ok(Self { key, parent, painted, vertices })
    }

    pub fn wait(&self, engine: &mut Engine, land: &Land) -> Result<Tile> {
        loop {
            gpu::finish(&engine.gpu.device)?;
            if let Some(tile) = self.poll(engine, land)? {
                return Ok(tile);
            }
        }
    }

    /// The tile, once the GPU has made it.
    pub fn poll(&self, engine: &mut Engine, land: &Land) -> Result<Option<Tile>> {
        let Some(mut heights) = self.vertices.poll()? else { return Ok(None) };
        let errors = heights.split_off(heights.len() / 2);
        if heights.iter().all(|height| height.is_finite()) && errors.iter().all(|error| *error >= 0.0) {
            return Ok(Some(Tile::new(self, land, heights, &errors)));
        }
        // Some value is not finite. Evaluate again the ordinary way, which reports the node that caused it.
        engine.forget_results();
        engine.run(&land.program, &targets(land, self.key), &Control::default())?;
        Err(Fault::new("the planet's heights are too great to draw").into())
    }
}

impl Tile {
    fn new(pending: &PendingTile, land: &Land, heights: Vec<f32>, errors: &[f32]) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let (key, parent, (vertex_heights, [colors, shapes, mixes])) =
            (pending.key, pending.parent.clone(), pending.painted.clone());
        let (quads, inherited) = (land.quads(), parent.as_ref().map(|parent| &parent.heights));
        let quarters = QUARTERS.map(|quarter| {
            let span = |values: &[f32], first: I64Vec2, count: i64| {
                let rows = (first.y..=first.y + count).map(|row| (row * (2 * quads + 1) + first.x) as usize);
                rows.map(|start| formats::extremes(&values[start..=start + count as usize]))
                    .fold(formats::EMPTY_RANGE, formats::widened)
            };
            let above =
                inherited.map(|heights| span(heights, key.quarter().0 * quads + quarter * quads / 2, quads / 2));
            let heights =
                formats::widened(span(&heights, quarter * quads, quads), above.unwrap_or(formats::EMPTY_RANGE));
            let square = Key { depth: key.depth + 1, at: 2 * key.at + quarter, ..key };
            Bounds::of(
                land,
                square,
                heights.map(|height| land.surface(height.into())),
                span(errors, quarter * quads, quads - 1)[1].into(),
            )
        });
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            key,
            parent,
            heights,
            vertex_heights,
            colors,
            shapes,
            mixes,
            quarters,
        }
    }

    pub fn height(&self, vertex: I64Vec2) -> f64 {
        self.heights[vertex.y as usize * self.vertex_heights.grid().size[0] as usize + vertex.x as usize].into()
    }
}

/// Runs `shaders/tile.wgsl`. Returns its `vertices` field, and the textures of colours, shapes and materials.
fn paint(
    recorder: &mut Recorder<'_>,
    land: &Land,
    window: Grid,
    channels: &[Vec<Field>],
) -> Result<(Field, [Arc<Lease>; 3])> {
    let module = recorder.gpu.modules.get(&Source::embedded("tile.wgsl", Surface::Face)?, "", String::new)?;
    let (channels, masks) = channels.split_at(channels.len() - land.masks.len());
    let (ground, drape, mut args) = (&channels[0][0], &channels[channels.len() - 1], Args::default());
    let (stride, vertices) = (window.size[0].next_multiple_of(64), [2 * land.quads() as u32 + 1; 2]);
    let inset = |field: &Field| [0, 1].map(|axis| window.origin[axis] - field.grid().origin[axis]);
    args.set("ramp.colors", Arg::Words(land.ramp.as_flattened().iter().map(|channel| channel.to_bits()).collect()));
    args.set("tile.radii", Arg::Numbers(land.planet.radii().extend(0.0).to_array()));
    args.set("tile.cells", window.cells);
    args.set("tile.side", land.tile_cells);
    args.set("tile.step", land.vertex_cells());
    args.set("tile.first", window.origin);
    args.set("tile.in_land", inset(ground));
    args.set("tile.in_drape", inset(&drape[0]));
    args.set("tile.stride", stride);
    args.set("tile.relief", u32::from(land.ground.is_some()));
    args.set("tile.sea_level", land.program.world.sea_level.unwrap_or(0.0));
    args.set("tile.scale", land.drape_scale.map(f64::from));
    args.set("tile.is_color", u32::from(land.is_color()));
    args.set("land", ground);
    ["red", "green", "blue"].into_iter().zip(drape.iter().cycle()).for_each(|(name, plane)| args.set(name, plane));
    args.set("tile.has_masks", u32::from(!masks.is_empty()));
    for (index, [_, name]) in Maps::MATERIALS[..4].iter().enumerate() {
        let mask = masks.get(index).map_or(ground, |mask| &mask[0]);
        args.set(name, mask);
        args.set(&format!("tile.in_{name}"), inset(mask));
    }
    let texels = u64::from(stride * window.size[1]);
    let (colors, shapes, mixes) = (recorder.buffer(texels)?, recorder.buffer(2 * texels)?, recorder.buffer(texels)?);
    let heights = recorder.exact_field(window.window([0; 2], [vertices[0], 2 * vertices[1]]))?;
    args.set("colors", &colors);
    args.set("shapes", &shapes);
    args.set("mixes", &mixes);
    args.set("vertices", &heights);
    // A tile is small, so its dispatches need not be split into bands.
    recorder.dispatch(&module, "paint", &mut args, window.size, 0.0)?;
    recorder.dispatch(&module, "weave", &mut args, vertices, 0.0)?;
    let pictures = [
        recorder.picture(&colors, stride, window.size, TextureFormat::Rgba8UnormSrgb)?,
        recorder.picture(&shapes, 2 * stride, window.size, TextureFormat::Rgba16Float)?,
        recorder.picture(&mixes, stride, window.size, TextureFormat::Rgba8Unorm)?,
    ];
    Ok((heights, pictures))
}

impl Bounds {
    fn of(land: &Land, square: Key, heights: [f64; 2], error_m: f64) -> Self {
        let direction = square.direction(DVec2::splat(0.5));
        let centre = land.planet.position(direction, (heights[0] + heights[1]) / 2.0);
        let rim = (0..9).map(|index| square.direction(DVec2::new(f64::from(index % 3), f64::from(index / 3)) / 2.0));
        let reach = |corner: DVec3| heights.map(|height| land.planet.position(corner, height).distance(centre));
        let angle = rim.clone().map(|corner| 2.0 * (corner.distance(direction) / 2.0).asin()).fold(0.0, f64::max);
        Self { centre, radius: 1.02 * rim.flat_map(reach).fold(0.0, f64::max), heights, direction, angle, error_m }
    }
}
