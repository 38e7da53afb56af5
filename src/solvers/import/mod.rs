//! `import`: the file stays on the host, and only the filtered window that is asked for is uploaded.

mod crop;
mod land;
mod reproject;

use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

pub use land::{Land, Placement};

use super::{Job, Need, NodeContext, Part, Solver};
use crate::formats::read::{Channel, Heights, Reading, SourceFile};
use crate::formats::resample::{self, Axis};
use crate::formats::{self, ByteOrder, Raster, frozen};
use crate::gpu::Field;
use crate::value::color::Gradient;
use crate::{Fault, Grid, Result};

pub struct Import;

/// What has been decoded and is still in use, so that a change of crop or fit reads no file again.
static DECODED: Mutex<Vec<(blake3::Hash, Reading, Weak<Heights>)>> = Mutex::new(Vec::new());

/// A file that a node reads.
pub struct Imported {
    pub file: SourceFile,
    land: OnceLock<Land>,
    /// Its contents if it is a frozen result.
    pub(super) frozen: OnceLock<Result<Vec<frozen::Level>>>,
    /// Its colours if it is a photo.
    pub(super) palette: OnceLock<Result<Gradient>>,
}

fn reading(context: NodeContext<'_>) -> Result<Reading> {
    let size = context.node.value("size").pair();
    if size.is_some_and(|size| size.iter().any(|side| side.fract() != 0.0)) {
        return Err(Fault::new("`size` must be two whole numbers").into());
    }
    let by_engine = match context.choice("preset") {
        "unity" => Some([0.0, context.number("unity_height")].map(|metres| metres + context.number("unity_y"))),
        "unreal" => Some(
            [-256.0, 256.0].map(|end| (end * context.number("unreal_scale_z") + context.number("unreal_z")) / 100.0),
        ),
        _ => None,
    };
    let range = context.node.value("range").pair();
    Ok(Reading {
        range: range.or(by_engine),
        is_open_ended: range.is_none() && by_engine.is_some(),
        channel: Channel::NAMES
            .iter()
            .find(|(name, _)| *name == context.choice("channel"))
            .map_or(Channel::Auto, |(_, channel)| *channel),
        size: size.map(|size| size.map(|side| side as u32)),
        bits: context.optional("bits").map(|bits| bits as u32),
        byte_order: [("little", ByteOrder::Little), ("big", ByteOrder::Big)]
            .into_iter()
            .find(|(name, _)| *name == context.choice("byte_order"))
            .map(|(_, order)| order),
        signed: Some(context.choice("sign")).filter(|sign| *sign != "auto").map(|sign| sign == "signed"),
        channel_count: context.optional("channel_count").map(|count| count as usize),
        tile_layout: None,
        flip: [context.flag("flip_x"), context.flag("flip_y")],
        deterrace: context.flag("deterrace"),
        void: context.optional("void"),
        height_unit: Some(context.choice("height_unit")).and_then(formats::geo::units::named),
        shared_edges: Some(context.choice("tile_edges"))
            .filter(|edges| *edges != "auto")
            .map(|edges| edges == "shared"),
    })
}

fn decoded(file: &SourceFile, reading: Reading) -> Result<Arc<Heights>> {
    let known = || DECODED.lock().unwrap_or_else(PoisonError::into_inner);
    let found = known()
        .iter()
        .filter(|(hash, read, _)| (*hash, read) == (file.hash, &reading))
        .find_map(|(.., heights)| heights.upgrade());
    let heights = found.map_or_else(|| file.decode(&reading).map(Arc::new), Ok)?;
    let mut known = known();
    known.retain(|(.., other)| other.strong_count() > 0 && other.as_ptr() != Arc::as_ptr(&heights));
    known.push((file.hash, reading, Arc::downgrade(&heights)));
    Ok(heights)
}

impl Imported {
    pub fn new(file: SourceFile) -> Self {
        Self { file, land: OnceLock::new(), frozen: OnceLock::new(), palette: OnceLock::new() }
    }

    /// The file of an `import` node, outside an evaluation.
    pub fn open(context: NodeContext<'_>) -> Result<Self> {
        SourceFile::read(Path::new(context.choice("path")))
            .map(Self::new)
            .map_err(|error| error.at(&context.node.fault_in("path", "")))
    }

    pub fn whole(&self, context: NodeContext<'_>) -> Result<Arc<Heights>> {
        reading(context).and_then(|reading| decoded(&self.file, reading)).map_err(|error| error.at(&context.node.place))
    }

    /// The layouts that a raw file may have, if it is unclear, with pictures of up to `side` samples a side.
    pub fn raw_candidates(
        &self,
        context: NodeContext<'_>,
        side: u32,
    ) -> Result<Vec<(formats::read::RawLayout, Raster)>> {
        Ok(self.file.raw_candidates(&reading(context)?, side))
    }

    pub fn land(&self, context: NodeContext<'_>) -> Result<&Land> {
        if let Some(land) = self.land.get() {
            return Ok(land);
        }
        let land = Land::new(context, self.whole(context)?)?;
        Ok(self.land.get_or_init(|| land))
    }

    /// What was guessed of the file, and if it is used as land, what makes it poor for that.
    pub fn remarks(&self, context: NodeContext<'_>, is_land: bool) -> Result<[Vec<String>; 2]> {
        let land = self.land(context)?;
        let said = |message: &String| {
            format!("{}: {}", context.node.place.with_message(self.file.path.display().to_string()), message)
        };
        Ok([
            land.whole.notes.iter().map(said).collect(),
            land.warnings(context).iter().filter(|_| is_land).map(said).collect(),
        ])
    }
}

impl Solver for Import {
    fn needs(&self, _: NodeContext<'_>, _: Part, _: Grid) -> Vec<Need> {
        Vec::new()
    }

    fn check_file(&self, context: NodeContext<'_>, _: &str, file: &Imported) -> Result<()> {
        file.land(context)?.placement(context).map(drop)
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        let (context, grid, imported) = (job.context, job.grid, &job.files["path"]);
        let land = imported.land(context)?;
        let Placement { first, spacing_m } = land.placement(context)?;
        let axes = [0, 1].map(|axis| {
            let step = context.cell_m(grid) / spacing_m[axis];
            Axis::repeating(
                first[axis],
                step,
                grid.origin[axis]..grid.last()[axis] + 1,
                context.world.period(grid.cells)[axis],
            )
        });
        // Refused here if it is too large, before the host spends memory on it.
        drop(job.gpu.field(grid)?);
        let shares = |raster: &Raster, [low, high]: [f64; 2]| {
            let mut values = resample::window(raster, &axes, formats::extremes(&raster.samples));
            values.iter_mut().for_each(|value| {
                *value = ((f64::from(*value) - low) / (high - low).max(1e-30)).clamp(0.0, 1.0) as f32
            });
            values
        };
        let full_scale = |heights: &Heights, [low, high]: [f32; 2]| {
            heights.range.unwrap_or(if low >= 0.0 && high <= 1.5 { [0.0, 1.0] } else { [low.into(), high.into()] })
        };
        let channel = |channel| -> Result<_> {
            let heights = imported.file.decode(&Reading { channel, deterrace: false, ..reading(context)? })?;
            Ok(shares(&land.alike(&heights)?, full_scale(&heights, formats::extremes(&heights.raster.samples))))
        };
        let planes = match (job.part, &land.whole.voids) {
            (Part::Output(1), None) => vec![vec![0.0; grid.samples() as usize]],
            (Part::Output(1), Some(voids)) => {
                let Raster { size, samples } = land.cropped(voids);
                vec![shares(&Raster { size, samples: samples.into_iter().map(f32::from).collect() }, [0.0, 1.0])]
            }
            (Part::Output(2), _) => vec![shares(land.raster(), full_scale(&land.whole, land.extremes))],
            (Part::Output(3), _) => [Channel::Red, Channel::Green, Channel::Blue, Channel::Alpha]
                .into_iter()
                .map(channel)
                .collect::<Result<_>>()?,
            _ => vec![resample::window(land.raster(), &axes, land.extremes)],
        };
        planes.iter().map(|values| job.gpu.upload(grid, values)).collect()
    }
}
