//! One export: where it goes, what range it spans, and its files.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use crate::catalog::PortType;
use crate::formats::{self, Format, Sidecar, Staged};
use crate::graph::{Program, Resolved, Wire};
use crate::{Control, Fault, Grid, Result, color};

/// Above this resolution a fitted range comes from level 1025, which any tile can know.
const FITTED_UP_TO: u32 = 4097;
pub const RANGE_RESOLUTION: u32 = 1025;
/// Room on each side of that level's range for the detail that finer levels add.
const RANGE_MARGIN: f64 = 0.05;

pub struct Export<'a> {
    pub node: &'a Resolved,
    pub input: Wire,
    /// Relative to the output folder.
    path: PathBuf,
    format: Format,
    /// What 0 and full scale mean, unless that is fitted to the data.
    range: Option<[f64; 2]>,
}

/// The node's path below the output folder, and the format that it names.
fn destination(program: &Program, node: &Resolved) -> Result<(PathBuf, Format), Fault> {
    // A backslash separates on one system only, and a graph must mean the same on all.
    let text = node.value("path").text().unwrap_or_default().replace('\\', "/");
    let mut path = PathBuf::new();
    for component in Path::new(&text).components() {
        match component {
            Component::Normal(name) if !name.to_string_lossy().contains([':', '\0']) => path.push(name),
            Component::CurDir => {}
            Component::ParentDir if path.pop() => {}
            _ => {
                return Err(node.fault_in(
                    "path",
                    format!("\"{text}\" must be a relative path that stays inside the output folder"),
                ));
            }
        }
    }
    let format = Format::for_export(&path).map_err(|message| node.fault_in("path", message))?;
    if format != Format::Png && node.inputs[0].is_some_and(|input| program.port_type(input) == PortType::Color) {
        return Err(node.fault_in("path", "a colour can only be written as a PNG"));
    }
    if format != Format::Png && node.value("bits").number() == Some(8.0) {
        return Err(node.fault_in("bits", "only a PNG can be written with 8 bits"));
    }
    if node.value("bits").number().is_some_and(|bits| bits != 8.0 && bits != 16.0) {
        return Err(node.fault_in("bits", "a PNG has 8 or 16 bits"));
    }
    Ok((path, format))
}

pub fn check_paths(program: &Program) -> Vec<Fault> {
    // Some file systems ignore letter case.
    let mut taken: BTreeMap<PathBuf, String> = BTreeMap::new();
    let mut check = |node: &Resolved| {
        let (path, _) = destination(program, node)?;
        let lower = PathBuf::from(path.to_string_lossy().to_lowercase());
        // A path sorts just before those below it.
        let below = taken
            .range::<PathBuf, _>(&lower..)
            .next()
            .filter(|(other, _)| other.starts_with(&lower))
            .map(|(_, name)| name);
        if let Some(other) = below.or_else(|| lower.ancestors().find_map(|folder| taken.get(folder))) {
            return Err(
                node.fault_in("path", format!("{} clashes with the path of the export \"{other}\"", path.display()))
            );
        }
        taken.insert(lower, node.name.clone());
        Ok(())
    };
    program.nodes.iter().filter(|node| node.is_written()).filter_map(|node| check(node).err()).collect()
}

impl<'a> Export<'a> {
    pub fn new(program: &Program, node: &'a Resolved) -> Result<Self> {
        let (path, format) = destination(program, node)?;
        let input = node.inputs[0].ok_or_else(|| node.place.saying("nothing is wired to it"))?;
        let unscaled = format == Format::R32 || matches!(program.port_type(input), PortType::Mask | PortType::Color);
        Ok(Self { node, input, path, format, range: node.value("range").pair().or(unscaled.then_some([0.0, 1.0])) })
    }

    /// Whether [`Export::write`] needs the samples of level [`RANGE_RESOLUTION`].
    pub fn needs_coarse(&self, grid: Grid) -> bool {
        self.range.is_none() && grid.resolution() > FITTED_UP_TO
    }

    pub fn make_folder(&self, out: &Path) -> Result<()> {
        Ok(formats::make_folder_of(&out.join(&self.path))?)
    }

    /// The file and its sidecar under temporary names, and a warning if samples were clipped.
    pub fn write(
        &self,
        out: &Path,
        samples: &Samples,
        coarse: Option<&[f32]>,
        control: &Control,
    ) -> Result<([Staged; 2], Option<String>)> {
        let [min, max] = formats::extremes(&samples.values);
        let [low, high] = self.range.unwrap_or_else(|| {
            let [low, high] = coarse.map_or([min, max], formats::extremes).map(f64::from);
            let margin = coarse.map_or(0.0, |_| (high - low) * RANGE_MARGIN);
            // Level ground is written as 0, with a range that can still be read back.
            [low - margin, if high > low { high + margin } else { low + low.abs().max(1.0) }]
        });
        if [min, max].iter().any(|&end| !(((f64::from(end) - low) / (high - low)) as f32).is_finite()) {
            return Err(Fault::new("`range` is too narrow for the data to be written as floats").into());
        }
        let (path, size) = (out.join(&self.path), samples.size);
        let eight_bit = self.node.value("bits").number() == Some(8.0);
        let file = Staged::write(&path, |out| {
            formats::encode(
                &mut Cancellable { out, control },
                self.format,
                size,
                &samples.values,
                [low, high],
                eight_bit,
            )
        });
        control.check()?;
        let file = file?.synced()?;
        let sidecar = Sidecar {
            width: Some(size[0]),
            height: Some(size[1]),
            cell: Some(samples.cell_m),
            extent: Some(size.map(|side| f64::from(side - 1) * samples.cell_m)),
            range: Some([low, high]),
            min: Some(min),
            max: Some(max),
        };
        let sidecar = Staged::write(&Sidecar::path_for(&path), |out| {
            writeln!(out, "{}", serde_json::to_string_pretty(&sidecar)?)
        })?;
        let clipped = samples.values.iter().filter(|sample| !(low as f32..=high as f32).contains(sample)).count();
        let warning = (clipped > 0 && self.format != Format::R32).then(|| {
            let share = clipped as f64 / samples.values.len() as f64 * 100.0;
            let message = format!("{clipped} samples ({share:.2}%) were clipped to the range {low} to {high}; the data spans {min} to {max}");
            self.node.place.saying(message).to_string()
        });
        Ok(([file, sidecar.synced()?], warning))
    }
}

/// A field on the host.
pub struct Samples {
    pub values: Vec<f32>,
    pub size: [u32; 2],
    pub cell_m: f64,
}

impl Samples {
    /// The values of one plane, or the sRGB values of a colour's three, sample by sample.
    pub fn values_of(mut planes: Vec<Vec<f32>>) -> Vec<f32> {
        match &planes[..] {
            [_] => planes.swap_remove(0),
            _ => {
                (0..planes[0].len()).flat_map(|at| planes.iter().map(move |plane| color::encoded(plane[at]))).collect()
            }
        }
    }
}

/// Stops a long write as soon as the build is cancelled.
struct Cancellable<'a> {
    out: &'a mut dyn Write,
    control: &'a Control,
}

impl Write for Cancellable<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.control.check().map_err(io::Error::other)?;
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
