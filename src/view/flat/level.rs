//! Bakes the textures of one level once, and its shadows once for each sun, so that a frame only samples them.

use std::sync::Arc;

use glam::Vec2;
use wgpu::{TextureFormat, TextureUsages, TextureView};

use crate::Result;
use crate::catalog::PortType;
use crate::gpu::{Arg, Args, Bindings, mip_level};
use crate::value::Cover;
use crate::view::renderer::Kit;
use crate::view::target::WRITTEN;
use crate::view::{Maps, Subject, Sun, ramps};

/// The largest side of the shadow map. Shadows are soft, so a finer map would take longer and look the same.
const SUNLIGHT_SAMPLES: u32 = 2049;
/// Each mipmapped texture, and the entry point that bakes it.
const BAKED: [[&str; 2]; 6] = [
    ["slopes", "bake_slopes"],
    ["colors", "bake_colors"],
    ["mixes", "bake_mixes"],
    ["waters", "bake_waters"],
    ["covers", "bake_covers"],
    ["sunlight_map", "bake_sunlight"],
];
const WATERS: usize = 3;
const COVERS: usize = 4;
const SUNLIGHT: usize = 5;

pub struct Level {
    pub subject: Arc<Subject>,
    /// The uniform and the textures that drawing needs.
    pub bindings: Bindings,
    heights: TextureView,
    baked: [Option<TextureView>; BAKED.len()],
    sun: Option<Sun>,
}

/// The uniform `level`. `whole` sets the scales of colours, so that all levels share them.
fn uniform(subject: &Subject, parent: &Subject, whole: &Subject) -> Args {
    let (grid, drape, mut args) = (subject.grid(), whole.drape.as_ref(), Args::default());
    let origin = |subject: &Subject| glam::UVec2::from(subject.grid().origin).as_dvec2();
    for (name, other) in [("level.to_parent", parent), ("level.to_whole", whole)] {
        let scale = f64::from(other.grid().cells) / f64::from(grid.cells);
        args.set(name, (origin(subject) * scale - origin(other)).extend(scale));
    }
    let ([low, high], sea_m) = (whole.heights_m(), whole.sea().map_or(-1e30, |sea| sea * whole.span_m()));
    let shore = low.max(sea_m);
    args.set(
        "level.drape_ramp",
        Arg::words(&ramps::colors(ramps::of(drape.map_or(PortType::Data, |drape| drape.port_type)))),
    );
    args.set("level.inside", Arg::words(&subject.unfaded()));
    args.set("level.origin", grid.origin);
    args.set("level.last", grid.size.map(|side| side - 1));
    args.set("level.drape_scale", Vec2::from(drape.map_or([0.0, 1.0], |drape| drape.scale.range)));
    args.set("level.land_m", Vec2::new(shore, high.max(shore + shore.abs().max(1.0) * 1e-3)));
    args.set("level.sea_m", f64::from(sea_m));
    args.set("level.drape_exponent", f64::from(drape.map_or(1.0, |drape| drape.scale.exponent)));
    args.set("level.cells", grid.cells);
    args.set("level.cell_m", f64::from(subject.span_m() / subject.cells()));
    args.set("level.cover", subject.cover.as_ref().map_or(0, |(cover, _)| *cover as u32 + 1));
    let Maps { masks_are_stacked, water_is_in_land, water_is_painted, .. } = subject.maps;
    for (name, flag) in [
        ("level.has_drape", drape.is_some()),
        ("level.drape_is_color", drape.is_some_and(|drape| drape.port_type == PortType::Color)),
        ("level.has_masks", subject.maps.has_materials()),
        ("level.masks_are_stacked", masks_are_stacked),
        ("level.has_water", has_water(subject)),
        ("level.water_is_in_land", water_is_in_land),
        ("level.water_is_painted", water_is_painted),
    ] {
        args.set(name, u32::from(flag));
    }
    args
}

fn has_water(subject: &Subject) -> bool {
    let floods = subject.drape.is_none() && matches!(subject.cover, Some((Cover::Water, _)));
    floods || subject.maps.has_water()
}

/// The subject's fields, by their names in `bake.wgsl`.
fn fields(subject: &Subject, zero: &TextureView) -> Bindings {
    let covering = subject.cover.iter().flat_map(|(_, fields)| fields);
    // A drape with one plane is grey.
    let draped = subject.drape.iter().flat_map(|drape| drape.planes.iter().cycle()).map(|plane| &plane.field);
    let (land, cover, colors) = (["land"], ["cover_0", "cover_1", "cover_2", "cover_3"], ["red", "green", "blue"]);
    let given = (land.into_iter().zip(subject.land.as_ref().map(|land| &land.field)))
        .chain(cover.into_iter().zip(covering))
        .chain(colors.into_iter().zip(draped))
        .chain(subject.maps.fields.iter().map(|(name, field)| (*name, field)));
    let all = [&land[..], &cover, &colors, &Maps::MATERIALS.map(|[_, name]| name), &Maps::WATER].concat();
    let empty = all.into_iter().fold(Bindings::default(), |bindings, name| bindings.texture(name, zero));
    given.fold(empty, |bindings, (name, field)| bindings.texture(name, &field.view()))
}

impl Level {
    /// Records the baking of `subject`. `coarser` has the levels before it, starting with the whole world.
    pub fn new(
        kit: &Kit,
        pass: &mut wgpu::ComputePass<'_>,
        shared: &Bindings,
        subject: Arc<Subject>,
        coarser: &[Self],
    ) -> Result<Self> {
        let [parent, whole] =
            [coarser.last(), coarser.first()].map(|level| level.map_or(&subject, |level| &level.subject));
        let uniform = kit.pipelines.uniform("level", &uniform(&subject, parent, whole))?;
        let new = |[width, height]: [u32; 2], format| {
            kit.pipelines.texture([width, height, 1], format, TextureUsages::STORAGE_BINDING, format == WRITTEN)
        };
        let size = subject.grid().size;
        let shrink = size[0].max(size[1]).div_ceil(SUNLIGHT_SAMPLES);
        let baked: [_; BAKED.len()] = std::array::from_fn(|index| match index {
            WATERS if !has_water(&subject) => None,
            COVERS if subject.cover.is_none() => None,
            SUNLIGHT => Some(new(size.map(|side| (side - 1).div_ceil(shrink) + 1), WRITTEN)),
            _ => Some(new(size, WRITTEN)),
        });
        let heights = new(size, TextureFormat::R32Float);
        let bindings = BAKED.iter().zip(&baked).fold(
            Bindings::default().buffer("level", &uniform).texture("heights", &heights),
            |bindings, ([name, _], view)| bindings.texture(name, view.as_ref().unwrap_or(&kit.zero)),
        );
        let level = Self { subject, bindings, heights, baked, sun: None };
        let bindings = level.baking(kit, shared, coarser).and(&fields(&level.subject, &kit.zero));
        let size = level.heights.texture().size();
        kit.pipelines.dispatch(
            pass,
            "bake_heights",
            &bindings.clone().texture("written_heights", &level.heights),
            size,
        );
        (0..SUNLIGHT).for_each(|index| level.fill(kit, pass, &bindings, index, coarser));
        Ok(level)
    }

    /// The bytes of GPU memory that its textures take.
    pub fn bytes(&self) -> u64 {
        let texels = |view: &TextureView| u64::from(view.texture().width()) * u64::from(view.texture().height());
        4 * texels(&self.heights) + self.baked.iter().flatten().map(texels).sum::<u64>() * 8 * 4 / 3
    }

    fn baking(&self, kit: &Kit, shared: &Bindings, coarser: &[Self]) -> Bindings {
        (shared.and(&self.bindings))
            .texture("parent_heights", coarser.last().map_or(&kit.zero, |parent| &parent.heights))
            .texture("whole_heights", &coarser.first().unwrap_or(self).heights)
    }

    /// Records the baking of shadows, unless they are already baked for this sun.
    pub fn light(
        &mut self,
        kit: &Kit,
        pass: &mut wgpu::ComputePass<'_>,
        shared: &Bindings,
        sun: Sun,
        coarser: &[Self],
    ) {
        if self.sun.replace(sun) != Some(sun) {
            self.fill(kit, pass, &self.baking(kit, shared, coarser), SUNLIGHT, coarser);
        }
    }

    /// Bakes one of [`BAKED`] with all its mip levels.
    fn fill(&self, kit: &Kit, pass: &mut wgpu::ComputePass<'_>, bindings: &Bindings, index: usize, coarser: &[Self]) {
        let Some(view) = &self.baked[index] else { return };
        let parent = coarser.last().and_then(|parent| parent.baked[index].as_ref()).unwrap_or(&kit.zero);
        let first = bindings.clone().texture("written", &mip_level(view, 0)).texture("parent", parent);
        kit.pipelines.dispatch(pass, BAKED[index][1], &first, view.texture().size());
        kit.pipelines.fill_mip_levels(pass, ["halve", "written", "parent"], &kit.bindings, view);
    }
}
