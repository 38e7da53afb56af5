//! A game's use of a planet: it lands a camera, keeps a mesh for each patch, and asks for the ground underfoot.
//!
//!     cargo run --release --example planet [GRAPH OUTPUT]

use std::collections::HashMap;
use std::time::Instant;

use cuesta::{Control, Engine, EngineOptions, Graph, PatchMesh, Planet, PlanetOptions, Sky};

const SIZE: [u32; 2] = [1280, 720];
const FRAMES: u32 = 600;
const LATITUDE: f64 = -39.55;
const LONGITUDE: f64 = 27.3;

fn main() -> cuesta::Result<()> {
    let mut args = std::env::args().skip(1);
    let graph = Graph::load(args.next().unwrap_or("graphs/planet.ron".to_owned()))?;
    let mut engine = Engine::new(EngineOptions::default().memory(1 << 30))?;
    let mut planet =
        Planet::new(&mut engine, &graph, &args.next().unwrap_or("colors".to_owned()), PlanetOptions::default())?;

    // Collisions do not wait for the camera: they come from the finest level, anywhere.
    let ground = planet.height(&mut engine, LATITUDE, LONGITUDE)?;
    let underfoot = planet.collider(&mut engine, LATITUDE, LONGITUDE)?.mesh();
    println!("the ground is at {ground:.2} m, on a collider of {} triangles", underfoot.triangles.len());

    let sky = Sky::new(planet.position(LATITUDE, LONGITUDE - 50.0, 0.0));
    let mut meshes: HashMap<u64, PatchMesh> = HashMap::new();
    for frame in 0..=FRAMES {
        let (started, share) = (Instant::now(), f64::from(frame) / f64::from(FRAMES));
        let altitude = 2.0 * 5e6f64.powf(1.0 - share);
        let view = planet.viewpoint([LATITUDE, LONGITUDE, ground + altitude], 0.0, 90.0 - 80.0 * share, SIZE);
        if frame == 0 || frame == FRAMES {
            planet.settle(&mut engine, &view, &Control::default())?;
        }
        planet.update(&mut engine, &view, 1.0 / 60.0)?;
        // Either let Cuesta draw, and lay the game's own things over `picture.color` by `picture.depth`…
        let picture = planet.draw(&engine, &sky)?;
        let milliseconds = started.elapsed().as_secs_f64() * 1e3;
        // …or draw the patches' meshes, each at its origin less the eye. A mesh is good for as long as its id is.
        let mut earlier = std::mem::take(&mut meshes);
        for patch in planet.patches() {
            meshes.insert(patch.id(), earlier.remove(&patch.id()).unwrap_or_else(|| patch.mesh()));
        }
        if frame % 60 == 0 {
            let (patches, megabytes, width) = (meshes.len(), planet.bytes() >> 20, picture.color.width());
            println!(
                "{altitude:>10.0} m up: {patches} patches, {megabytes} MiB, {milliseconds:.1} ms for {width} pixels across"
            );
        }
    }
    println!("the ground is drawn at {:.2} m", planet.drawn_height(LATITUDE, LONGITUDE));
    Ok(())
}
