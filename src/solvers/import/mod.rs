//! `import`: the file stays on the host, and only the filtered window that is asked for is uploaded.

mod crop;
mod land;
mod reproject;

use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

pub use land::{Land, Placement};

use super::{Job, Need, Part, Site, Solver};
use crate::color::Gradient;
use crate::formats::read::{Channel, Heights, Reading, SourceFile};
use crate::formats::resample::{self, Axis};
use crate::formats::{self, ByteOrder, Raster, frozen};
use crate::gpu::Field;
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

fn reading(site: Site<'_>) -> Result<Reading> {
    let size = site.node.value("size").pair();
    if size.is_some_and(|size| size.iter().any(|side| side.fract() != 0.0)) {
        return Err(Fault::new("`size` must be two whole numbers").into());
    }
    let by_engine = match site.choice("preset") {
        "unity" => Some([0.0, site.number("unity_height")].map(|metres| metres + site.number("unity_y"))),
        "unreal" => {
            Some([-256.0, 256.0].map(|end| (end * site.number("unreal_scale_z") + site.number("unreal_z")) / 100.0))
        }
        _ => None,
    };
    let range = site.node.value("range").pair();
    Ok(Reading {
        range: range.or(by_engine),
        is_open_ended: range.is_none() && by_engine.is_some(),
        channel: Channel::NAMES
            .iter()
            .find(|(name, _)| *name == site.choice("channel"))
            .map_or(Channel::Auto, |(_, channel)| *channel),
        size: size.map(|size| size.map(|side| side as u32)),
        bits: site.optional("bits").map(|bits| bits as u32),
        byte_order: [("little", ByteOrder::Little), ("big", ByteOrder::Big)]
            .into_iter()
            .find(|(name, _)| *name == site.choice("byte_order"))
            .map(|(_, order)| order),
        signed: Some(site.choice("sign")).filter(|sign| *sign != "auto").map(|sign| sign == "signed"),
        channel_count: site.optional("channel_count").map(|count| count as usize),
        tile_layout: None,
        flip: [site.flag("flip_x"), site.flag("flip_y")],
        deterrace: site.flag("deterrace"),
        void: site.optional("void"),
        height_unit: Some(site.choice("height_unit")).and_then(formats::geo::units::named),
        shared_edges: Some(site.choice("tile_edges")).filter(|edges| *edges != "auto").map(|edges| edges == "shared"),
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
    pub fn open(site: Site<'_>) -> Result<Self> {
        SourceFile::read(Path::new(site.choice("path")))
            .map(Self::new)
            .map_err(|error| error.at(&site.node.fault_in("path", "")))
    }

    pub fn whole(&self, site: Site<'_>) -> Result<Arc<Heights>> {
        reading(site).and_then(|reading| decoded(&self.file, reading)).map_err(|error| error.at(&site.node.place))
    }

    /// The layouts that a raw file may have, if it is unclear, with pictures of up to `side` samples a side.
    pub fn raw_candidates(&self, site: Site<'_>, side: u32) -> Result<Vec<(formats::read::RawLayout, Raster)>> {
        Ok(self.file.raw_candidates(&reading(site)?, side))
    }

    pub fn land(&self, site: Site<'_>) -> Result<&Land> {
        if let Some(land) = self.land.get() {
            return Ok(land);
        }
        let land = Land::new(site, self.whole(site)?)?;
        Ok(self.land.get_or_init(|| land))
    }

    /// What was guessed of the file, and if it is used as land, what makes it poor for that.
    pub fn remarks(&self, site: Site<'_>, is_land: bool) -> Result<[Vec<String>; 2]> {
        let land = self.land(site)?;
        let said =
            |message: &String| format!("{}: {}", site.node.place.saying(self.file.path.display().to_string()), message);
        Ok([
            land.whole.notes.iter().map(said).collect(),
            land.warnings(site).iter().filter(|_| is_land).map(said).collect(),
        ])
    }
}

impl Solver for Import {
    fn needs(&self, _: Site<'_>, _: Part, _: Grid) -> Vec<Need> {
        Vec::new()
    }

    fn check_file(&self, site: Site<'_>, _: &str, file: &Imported) -> Result<()> {
        file.land(site)?.placement(site).map(drop)
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        let (site, grid, imported) = (job.site, job.grid, &job.files["path"]);
        let land = imported.land(site)?;
        let Placement { first, spacing_m } = land.placement(site)?;
        let axes = [0, 1].map(|axis| {
            let step = site.cell_m(grid) / spacing_m[axis];
            Axis::repeating(
                first[axis],
                step,
                grid.origin[axis]..grid.last()[axis] + 1,
                site.world.period(grid.cells)[axis],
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
            let heights = imported.file.decode(&Reading { channel, deterrace: false, ..reading(site)? })?;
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
