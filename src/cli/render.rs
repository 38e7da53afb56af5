//! `cuesta render`: the editor's view as a PNG, with no window.

use std::path::PathBuf;
use std::sync::Arc;

use glam::Vec2;

use super::{AdapterArgs, CacheArgs, GraphArgs, print};
use crate::formats::{self, Staged};
use crate::view::{Baked, Camera, Look, MapCamera, Renderer, Sources, Subject, Sun, Surface};
use crate::{Control, Fault, Result};

#[derive(clap::Args)]
pub struct RenderArgs {
    #[command(flatten)]
    graph: GraphArgs,
    /// The picture to write
    #[arg(long, value_name = "FILE.png")]
    out: PathBuf,
    /// The NODE or NODE.OUTPUT to show [default: the land that the graph exports]
    #[arg(long, value_name = "NAME")]
    node: Option<String>,
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1600x900", value_parser = size)]
    size: [u32; 2],
    /// Draw the 2D map, with contours
    #[arg(long, conflicts_with_all = ["camera", "surface", "haze"])]
    map: bool,
    /// The compass bearing that the camera looks along, and how far it looks down, in degrees [default: 20,30]
    #[arg(long, value_name = "BEARING,PITCH", value_parser = angles, allow_hyphen_values = true)]
    camera: Option<[f32; 2]>,
    /// The place to look at, in metres from the centre [default: the middle of the land]
    #[arg(long, value_name = "EAST,NORTH", value_parser = pair, allow_hyphen_values = true)]
    target: Option<[f32; 2]>,
    /// Metres from the camera to that place, or that a map's height spans [default: enough to show all the land]
    #[arg(long, value_name = "METRES", value_parser = |text: &str| number(text, 1e-3, 1e10))]
    distance: Option<f32>,
    /// The sun's compass bearing and its height above the horizon, in degrees [default: 290,28]
    #[arg(long, value_name = "BEARING,HEIGHT", value_parser = angles, allow_hyphen_values = true)]
    sun: Option<[f32; 2]>,
    /// What covers the land
    #[arg(long, value_enum, default_value = "natural")]
    surface: Surface,
    /// From 0, clear air, to 1 [default: 0.3]
    #[arg(long, value_name = "AMOUNT", value_parser = |text: &str| number(text, 0.0, 1.0))]
    haze: Option<f32>,
    /// Leave out the sea
    #[arg(long)]
    no_water: bool,
    #[command(flatten)]
    cache: CacheArgs,
    #[command(flatten)]
    adapter: AdapterArgs,
}

fn number(text: &str, low: f32, high: f32) -> Result<f32, String> {
    let number = text.trim().parse().ok().filter(|number| (low..=high).contains(number));
    number.ok_or_else(|| format!("expected a number from {low} to {high}, found \"{text}\""))
}

fn pair(text: &str) -> Result<[f32; 2], String> {
    let (first, second) = text.split_once(',').ok_or("expected two numbers with a comma between them")?;
    Ok([number(first, -1e9, 1e9)?, number(second, -1e9, 1e9)?])
}

fn angles(text: &str) -> Result<[f32; 2], String> {
    let angles = Some(pair(text)?).filter(|[_, up]| (0.0..=90.0).contains(up));
    angles.ok_or_else(|| "the second angle must be from 0 to 90".to_owned())
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |side: &str| side.parse().ok().filter(|side| (1..=8192).contains(side));
    let sides = text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| "expected a size such as 1920x1080, up to 8192 a side".to_owned())
}

impl RenderArgs {
    fn look(&self, subject: &Subject) -> Look {
        let (usual, aspect) = (Look::default(), self.size[0] as f32 / self.size[1] as f32);
        let mut camera = self.camera.map_or(usual.camera, |[bearing, pitch]| Camera { bearing, pitch, ..usual.camera });
        camera.frame(subject, aspect);
        let mut map = MapCamera::framing(subject, aspect);
        if let Some(place) = self.target.map(|metres| Vec2::from(metres) / subject.span_m()) {
            (camera.target, map.centre) = (place.extend(subject.height(place)), place);
        }
        if let Some(distance) = self.distance.map(|metres| metres / subject.span_m()) {
            (camera.distance, map.height) = (distance, distance);
        }
        camera.keep_above(subject);
        Look {
            flat: self.map,
            contours: self.map,
            camera,
            map,
            sun: self.sun.map_or(usual.sun, |[bearing, elevation]| Sun { bearing, elevation }),
            surface: self.surface,
            water: !self.no_water,
            haze: self.haze.unwrap_or(usual.haze),
            ..usual
        }
    }
}

pub fn run(args: &RenderArgs) -> Result<()> {
    let graph = args.graph.load()?;
    let program = graph.checked()?;
    let fault = |message| Fault::in_file(&args.graph.graph, message);
    let name = args.node.clone().or_else(|| program.main_output());
    let name = name.ok_or_else(|| fault("there is nothing to show: the graph has no nodes".to_owned()))?;
    let sources = Sources::named(&program, &name).map_err(fault)?;
    if formats::Format::for_export(&args.out) != Ok(formats::Format::Png) {
        return Err(Fault::in_file(&args.out, "a picture's name must end in .png").into());
    }
    formats::make_folder_of(&args.out)?;

    let mut engine = args.adapter.open(args.cache.options())?;
    let subject = Subject::evaluate(&mut engine, &program, sources, program.world.resolution - 1, &Control::default())?;
    let (look, mut renderer) = (args.look(&subject), Renderer::new(&engine.gpu.device, &engine.gpu.queue)?);
    let picture = renderer.draw(&mut Baked::new(Arc::new(subject)), None, &look, args.size)?;
    let rows = renderer.read(&picture)?;
    Staged::write(&args.out, |out| formats::encode_png(out, args.size, 8, true, rows.into_iter()))?
        .synced()?
        .commit()?;
    print(&format!("{}\n", args.out.display()))
}
