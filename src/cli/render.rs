//! `cuesta render`: the editor's view as a picture or an animation, with no window.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::progress::with_bar;
use super::{AdapterArgs, CacheArgs, GraphArgs, print_paths, tell};
use crate::capture::Sources;
use crate::formats::{self, Gate, OutputFolder};
use crate::graph::{ALTITUDES_M, Program, Shot, Wire};
use crate::solvers::stepped;
use crate::still::{self, PictureOptions, Portrait};
use crate::view::{Look, Quality, Renderer, Scenery, Surface};
use crate::{Control, Fault, Result};

const JPEG_QUALITY: u8 = 80;
/// The placeholder for the frame number in the output's name.
const FRAME: &str = "{frame}";

#[derive(clap::Args)]
pub struct RenderArgs {
    #[command(flatten)]
    graph: GraphArgs,
    /// The picture to write: a .png or a .jpg
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The NODE or NODE.OUTPUT to show [default: the terrain that the graph exports]
    #[arg(long, value_name = "NAME")]
    node: Option<String>,
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1600x900", value_parser = size)]
    size: [u32; 2],
    /// Draw the 2D map, with contours
    #[arg(long, conflicts_with_all = ["camera", "surface", "haze"])]
    map: bool,
    /// The compass bearing that the camera looks along, and how far it looks down, in degrees. It looks further down if
    /// the land would hide its target [default: 20,30]
    #[arg(long, value_name = "BEARING,PITCH", value_parser = |text: &str| angles(text, -90.0), allow_hyphen_values = true)]
    camera: Option<[f64; 2]>,
    /// The point to look at, in metres from the centre [default: the middle of the terrain]
    #[arg(long, value_name = "EAST,NORTH", value_parser = pair, allow_hyphen_values = true)]
    target: Option<[f64; 2]>,
    /// The camera's distance from the target, or the north-south extent of a map [default: enough to show all the
    /// terrain]
    #[arg(long, value_name = "METRES", value_parser = |text: &str| number(text, 1e-3, 1e10))]
    distance: Option<f64>,
    /// Stand on the ground, at the target or at the latitude and longitude, with a figure for scale. The camera looks
    /// level, unless --camera says otherwise
    #[arg(long, conflicts_with_all = ["map", "distance", "altitude"])]
    walk: bool,
    /// On a planet: the camera's latitude, in degrees north [default: 20]
    #[arg(long, value_name = "DEGREES", value_parser = |text: &str| number(text, -90.0, 90.0), allow_hyphen_values = true)]
    latitude: Option<f64>,
    /// On a planet: the camera's longitude, in degrees east [default: 0]
    #[arg(long, value_name = "DEGREES", value_parser = |text: &str| number(text, -360.0, 360.0), allow_hyphen_values = true)]
    longitude: Option<f64>,
    /// On a planet: the camera's height above the ground or the sea [default: enough to show the whole planet]
    #[arg(long, value_name = "METRES", value_parser = |text: &str| number(text, ALTITUDES_M[0], ALTITUDES_M[1]))]
    altitude: Option<f64>,
    /// The sun's compass bearing and its height above the horizon, in degrees [default: 290,28]
    #[arg(long, value_name = "BEARING,HEIGHT", value_parser = |text: &str| angles(text, 0.0), allow_hyphen_values = true)]
    sun: Option<[f64; 2]>,
    /// How the terrain is coloured
    #[arg(long, value_enum, default_value = "natural")]
    surface: Surface,
    /// The amount of haze, from 0 (clear air) to 1 [default: 0.3]
    #[arg(long, value_name = "AMOUNT", value_parser = |text: &str| number(text, 0.0, 1.0))]
    haze: Option<f64>,
    /// Render a simulation in N frames: an animated PNG, or one file for each frame if the name contains {frame}
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000))]
    frames: Option<u32>,
    /// Ignore the view that is saved in the graph, which otherwise sets the node, the camera and the light
    #[arg(long)]
    no_view: bool,
    /// Leave out the sea, rivers and lakes
    #[arg(long)]
    no_water: bool,
    /// Leave out trees and rocks
    #[arg(long)]
    no_trees: bool,
    /// How much work goes into the picture [default: best, or low on a software adapter]
    #[arg(long, value_enum)]
    quality: Option<Quality>,
    #[command(flatten)]
    cache: CacheArgs,
    #[command(flatten)]
    adapter: AdapterArgs,
}

fn number(text: &str, low: f64, high: f64) -> Result<f64, String> {
    let number = text.trim().parse().ok().filter(|number| (low..=high).contains(number));
    number.ok_or_else(|| format!("expected a number from {low} to {high}, found \"{text}\""))
}

fn pair(text: &str) -> Result<[f64; 2], String> {
    let (first, second) = text.split_once(',').ok_or("expected two numbers with a comma between them")?;
    Ok([number(first, -1e9, 1e9)?, number(second, -1e9, 1e9)?])
}

fn angles(text: &str, least: f64) -> Result<[f64; 2], String> {
    let angles = Some(pair(text)?).filter(|[_, up]| (least..=90.0).contains(up));
    angles.ok_or_else(|| format!("the second angle must be from {least} to 90"))
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |side: &str| side.parse().ok().filter(|side| (1..=still::MAX_SIDE).contains(side));
    let sides = super::args::two(text, &['x', 'X'], side);
    sides.ok_or_else(|| format!("expected a size such as 1920x1080, up to {} a side", still::MAX_SIDE))
}

impl RenderArgs {
    fn options(&self) -> PictureOptions {
        let Self { size, map, walk, camera, target, distance, sun, haze, latitude, longitude, altitude, .. } = *self;
        let output = self.node.clone();
        PictureOptions { output, size, map, walk, camera, target, distance, sun, haze, latitude, longitude, altitude }
    }

    fn look(&self) -> Look {
        Look {
            flat: self.map,
            contours: self.map,
            surface: self.surface,
            water: !self.no_water,
            props: !self.no_trees,
            ..Look::default()
        }
    }
}

pub fn run(args: &RenderArgs) -> Result<()> {
    let mut graph = args.graph.load()?;
    if args.no_view {
        graph.shot = Shot::default();
    }
    // Colours would hide the surface that was asked for.
    graph.shot.node.take_if(|_| args.surface != Surface::Natural);
    let program = crate::build::checked(&graph)?;
    let fault = |message| Fault::in_file(&args.graph.graph, message);
    let options = args.options();
    options.check_shape(program.world.is_planet(), "--").map_err(fault)?;
    if program.world.is_planet() && args.frames.is_some() {
        return Err(fault("--frames is for flat worlds".to_owned()).into());
    }
    let name = args.node.clone().or_else(|| graph.first_shown(&program));
    let name = name.ok_or_else(|| fault("there is nothing to show: the graph has no nodes".to_owned()))?;
    let sources = Sources::named(&program, &name).map_err(fault)?;
    if formats::ending(&args.out) != "png" && (args.frames.is_some() || !is_jpeg(&args.out)) {
        return Err(Fault::in_file(&args.out, "a picture's name must end in .png, or without --frames in .jpg").into());
    }
    let sources = if args.frames.is_some() { upstream_simulation(&program, sources).map_err(fault)? } else { sources };
    args.graph.check_frozen_settings(&graph, &|program| {
        program.wire(&name).into_iter().map(|wire| program.real(wire).node).collect()
    })?;
    let (folder, file) = output_of(&args.out, &Gate::reading(graph.inputs(&program)))?;
    frame_names(&file, args.frames)
        .unwrap_or(vec![file.clone()])
        .iter()
        .try_for_each(|name| folder.check(name).map(drop))?;

    let mut engine = args.adapter.open(args.cache.options())?;
    let quality = args.quality.unwrap_or(Quality::for_stills(engine.adapter()));
    let (shot, mut renderer) =
        (options.shot(&graph.shot), Renderer::new(&engine.gpu.device, &engine.gpu.queue, quality)?);
    let portrait = Portrait {
        program: &program,
        sources,
        shot: &shot,
        look: args.look(),
        walks: args.walk,
        size: args.size,
        most_cells: u32::MAX,
    };
    let Some(frames) = args.frames else {
        let rows = with_bar(&Control::default(), |control| portrait.draw(&mut engine, &mut renderer, control))?;
        return write_picture(&folder, &file, args.size, rows);
    };

    let (built, look) = with_bar(&Control::default(), |control| portrait.scenery(&mut engine, quality, control))?;
    let heights_m = built.subject.heights_m();
    drop(built);
    let (node, grid) = (sources.shown.node, program.world.whole(program.world.resolution - 1));
    let mut simulation = engine.simulate_on(&program, node, grid, &Control::default())?;
    let end = u64::from(simulation.end());
    let pictures = (1..=frames).map(|frame| {
        let steps = (end * u64::from(frame) / u64::from(frames)) as u32;
        simulation.step(&mut engine, steps - simulation.steps())?;
        let mut subject = crate::capture::watch(&mut engine, &program, sources, &mut simulation)?;
        // The height tints and the base of the terrain block follow the range of heights, and would drift as it grew.
        subject
            .land
            .iter_mut()
            .for_each(|land| land.extremes = formats::extremes(&[land.extremes, heights_m].concat()));
        portrait.flat(&engine, &mut renderer, &mut Scenery::new(Arc::new(subject)), &look)
    });
    write_frames(&folder, &file, args.size, frames, pictures)
}

/// The shown output if its node is a simulation, and otherwise the terrain of the last simulation upstream of it.
fn upstream_simulation(program: &Program, sources: Sources) -> Result<Sources, String> {
    let used = program.upstream_of([sources.shown.node]);
    let node = (0..used.len()).rfind(|&node| used[node] && stepped::of(&program.nodes[node]).is_some());
    let node =
        node.ok_or("--frames needs a water, lava, wind, snow or droplets node, and the picture depends on none")?;
    if node == sources.shown.node {
        return Ok(sources);
    }
    tell(format!("note: showing \"{}\", the last node that runs in steps", program.nodes[node].name));
    Ok(Sources::of(program, Wire { node, output: 0 }))
}

/// The deepest folder of `path` that all frames share, and the rest of the path.
fn output_of(path: &Path, gate: &Gate) -> Result<(OutputFolder, PathBuf)> {
    let first_varying = path.ancestors().take_while(|path| path.to_string_lossy().contains(FRAME)).last();
    let (folder, _) = gate.beside(first_varying.unwrap_or(path))?;
    let name = path.strip_prefix(folder.path()).unwrap_or(path).to_owned();
    Ok((folder, name))
}

/// The name of each frame, if they are to be separate files.
fn frame_names(pattern: &Path, frames: Option<u32>) -> Option<Vec<PathBuf>> {
    let pattern = pattern.to_str().filter(|name| name.contains(FRAME))?;
    Some((1..=frames?).map(|number| pattern.replace(FRAME, &format!("{number:04}")).into()).collect())
}

fn is_jpeg(path: &Path) -> bool {
    ["jpg", "jpeg"].contains(&&*formats::ending(path))
}

/// Writes rows of red, green and blue, and prints the file's path.
pub fn write_picture(folder: &OutputFolder, name: &Path, size: [u32; 2], rows: Vec<Vec<u8>>) -> Result<()> {
    let path = folder.write(name, |out| {
        if is_jpeg(name) {
            let mut encoder = image::codecs::jpeg::JpegEncoder::new_with_quality(out, JPEG_QUALITY);
            let encoded = encoder.encode(&rows.concat(), size[0], size[1], image::ExtendedColorType::Rgb8);
            return encoded.map_err(std::io::Error::other);
        }
        let band = |band: std::ops::Range<u32>| Ok(rows[band.start as usize..band.end as usize].concat());
        formats::write::png::encode(out, size, 3, 8, band)
    })?;
    print_paths(&[path])
}

fn write_frames(
    folder: &OutputFolder,
    name: &Path,
    size: [u32; 2],
    count: u32,
    pictures: impl Iterator<Item = Result<Vec<Vec<u8>>>>,
) -> Result<()> {
    if let Some(names) = frame_names(name, Some(count)) {
        return pictures.zip(names).try_for_each(|(rows, name)| write_picture(folder, &name, size, rows?));
    }
    let mut failure = None;
    let drawn = pictures.map_while(|rows| rows.map_err(|error| failure = Some(error)).ok()).map(|rows| rows.concat());
    let staged = folder.stage(name, |out| formats::write::png::encode_animation(out, size, count, drawn));
    let paths = folder.commit(vec![failure.map_or(staged, Err)?.synced()?])?;
    print_paths(&paths)
}
