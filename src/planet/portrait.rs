//! Renders one picture of a planet, without a window.

use super::{Planet, PlanetOptions, Pose, Sky};
use crate::capture::Sources;
use crate::graph::{Program, Shot};
use crate::view::{Look, read_picture};
use crate::{Control, Engine, Result, gpu};

/// On a hardware GPU, pictures up to this many pixels a side are supersampled 2 × 2.
const MAX_SUPERSAMPLED_SIDE: u32 = 2048;
const TILE_BYTES: u64 = 2 << 30;

/// Returns rows of RGB bytes. `shot` places the camera and the sun.
pub fn portrait(
    engine: &mut Engine,
    program: Program,
    sources: Sources,
    (shot, mut look): (&Shot, Look),
    size: [u32; 2],
    control: &Control,
) -> Result<Vec<Vec<u8>>> {
    let is_supersampled = size.iter().all(|side| *side <= MAX_SUPERSAMPLED_SIDE) && !gpu::is_software(engine.adapter());
    let error = Some(if gpu::is_software(engine.adapter()) { 4.0 } else { 2.0 });
    let options = PlanetOptions { error, water: look.water, ..PlanetOptions::default() };
    let options = options.memory(engine.gpu.share.strict_limit().map_or(TILE_BYTES, |budget| budget / 2));
    let mut planet = Planet::of(engine, program, sources, options, control)?;
    let (land, scale) = (planet.scene.land.clone(), 1 + usize::from(is_supersampled));
    let pose = Pose::of(shot, &land.planet, |latitude, longitude| {
        Ok(land.surface(planet.height(engine, latitude, longitude)?))
    })?;
    planet.settle(engine, &pose.viewpoint(&land.planet, size.map(|side| side * scale as u32)), control)?;
    look.light(shot);
    let rows = read_picture(&engine.gpu, &planet.draw(engine, &Sky::of(&look, &pose))?.color)?;
    let mean = |rows: &[Vec<u8>], index: usize| {
        let columns = (0..scale).map(|column| (index / 3 * scale + column) * 3 + index % 3);
        let sum: usize = columns.flat_map(|column| rows.iter().map(move |row| usize::from(row[column]))).sum();
        ((sum + scale * scale / 2) / (scale * scale)) as u8
    };
    Ok(rows.chunks(scale).map(|rows| (0..3 * size[0] as usize).map(|index| mean(rows, index)).collect()).collect())
}
