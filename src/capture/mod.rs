//! Evaluates what the view is to draw. The view itself takes only the resulting textures.

mod dressing;
mod scene;
mod sources;

pub use dressing::dressing;
pub use scene::{Scatter, Scene};
pub use sources::Sources;

use crate::graph::{Program, Wire};
use crate::solvers::NodeContext;
use crate::value::{Cover, PortType};
use crate::view::{Drape, Maps, Plane, Scale, Subject};
use crate::{Control, Engine, Fault, Field, Grid, Result, Simulation, World, formats};

/// Data that belongs to no terrain is drawn as terrain if its range is more than this fraction of the world's side.
const LEAST_RELIEF: f32 = 0.002;

pub fn read_plane(engine: &mut Engine, field: Field, control: &Control) -> Result<Plane> {
    let values = engine.record(control, |recorder| recorder.download(&field, field.grid()))?;
    Ok(Plane { extremes: formats::extremes(&values), values, field })
}

/// The channels of each wire in [`Sources::wires`], and then of each in [`Sources::maps`], on exactly `grid`.
/// Shapes that belong to no terrain get level ground.
fn fields_of(
    engine: &mut Engine,
    program: &Program,
    sources: Sources,
    grid: Grid,
    control: &Control,
) -> Result<Vec<Vec<Field>>> {
    let maps = sources.maps(program).fields.into_iter().map(|(_, wire)| wire);
    let targets: Vec<_> = sources.wires(program).into_iter().chain(maps).map(|wire| (wire, grid)).collect();
    let mut fields = engine.run(program, &targets, control)?;
    if program.port_type(sources.shown) == PortType::Shapes {
        fields[0] =
            vec![engine.record(control, |recorder| recorder.upload(grid, &vec![0.0; grid.samples() as usize]))?];
    }
    for field in fields.iter_mut().flatten().filter(|field| field.grid() != grid) {
        *field = engine.record(control, |recorder| recorder.crop(field.clone(), grid))?;
    }
    Ok(fields)
}

pub fn evaluate(
    engine: &mut Engine,
    program: &Program,
    sources: Sources,
    cells: u32,
    control: &Control,
) -> Result<Subject> {
    let fields = fields_of(engine, program, sources, program.world.whole(cells), control)?;
    subject_of(engine, program, sources, fields, control)
}

/// Evaluates a window of the world, to be drawn within the whole. The camera may be moving meanwhile.
pub fn window(
    engine: &mut Engine,
    program: &Program,
    sources: Sources,
    grid: Grid,
    control: &Control,
) -> Result<Subject> {
    engine.gpu.yields = true;
    let fields = fields_of(engine, program, sources, grid, control);
    engine.gpu.yields = false;
    subject_of(engine, program, sources, fields?, control)
}

/// Evaluates a window of the world, to be drawn as a world of its own.
#[cfg(feature = "editor")]
pub fn region(
    engine: &mut Engine,
    program: &Program,
    sources: Sources,
    grid: Grid,
    control: &Control,
) -> Result<Subject> {
    let fields = fields_of(engine, program, sources, grid, control)?;
    let fields = fields.into_iter().map(|planes| planes.into_iter().map(Field::alone).collect()).collect();
    let (subject, cell_m) = (subject_of(engine, program, sources, fields, control)?, program.world.cell_m(grid.cells));
    let size = grid.size.map(|side| f64::from(side - 1) * cell_m);
    let [east, south] =
        [0, 1].map(|axis| f64::from(grid.origin[axis]) * cell_m + (size[axis] - program.world.size[axis]) / 2.0);
    Ok(Subject { world: World { size, ..subject.world }, region: Some([east, -south]), ..subject })
}

/// Captures a simulation's current state. `sources` must name outputs of the simulated node.
pub fn watch(engine: &mut Engine, program: &Program, sources: Sources, simulation: &mut Simulation) -> Result<Subject> {
    let name = |wire: Wire| &program.nodes[wire.node].kind.outputs[wire.output].name;
    let field = |wire| Ok(vec![simulation.field(engine, name(wire))?]);
    let fields = sources.wires(program).into_iter().map(field).collect::<Result<_>>()?;
    subject_of(engine, program, sources, fields, &Control::default())
}

/// Builds a subject from `fields`, which has the channels of each wire in [`Sources::wires`]. Those of its maps may
/// follow.
fn subject_of(
    engine: &mut Engine,
    program: &Program,
    sources: Sources,
    mut fields: Vec<Vec<Field>>,
    control: &Control,
) -> Result<Subject> {
    let Maps { fields: named, masks_are_stacked, water_is_in_land, water_is_painted } = sources.maps(program);
    let named = named.into_iter().map(|(name, _)| name).zip(fields.split_off(sources.wires(program).len()).concat());
    let maps = Maps { fields: named.collect(), masks_are_stacked, water_is_in_land, water_is_painted };
    let covering = fields.split_off(1 + usize::from(sources.land.is_some())).concat();
    let cover = sources.cover(program).map(|(cover, _)| (cover, covering));
    let pooled =
        maps.fields.iter().find(|(name, _)| *name == Maps::WATER[1] && !water_is_in_land).map(|(_, depth)| depth);
    let flowing = cover.as_ref().filter(|(cover, _)| matches!(cover, Cover::Water | Cover::Lava));
    let liquid = pooled.or(flowing.and_then(|(_, fields)| fields.first())).cloned();
    let liquid = liquid.map(|depth| read_plane(engine, depth, control)).transpose()?;
    let context =
        NodeContext::new(&program.world, &program.nodes[program.real(sources.land.unwrap_or(sources.shown)).node]);
    let world = World { sea_level: context.own_sea(), ..program.world };
    let read =
        |fields: Vec<Field>| fields.into_iter().take(3).map(|field| read_plane(engine, field, control)).collect();
    let mut outputs = fields.into_iter().map(read).collect::<Result<Vec<Vec<_>>>>()?.into_iter();
    let mut planes = outputs.next().ok_or_else(|| Fault::new("there is nothing to show"))?;
    let land = outputs.next().and_then(|mut land| land.pop());
    let (port_type, [low, high]) = (program.port_type(sources.shown), planes[0].extremes);
    let port_type = if port_type.is_picture() { PortType::Color } else { port_type };
    let has_relief = high - low > LEAST_RELIEF * world.longer_m() as f32;
    if matches!(port_type, PortType::Height | PortType::Shapes)
        || (port_type == PortType::Data && land.is_none() && has_relief)
    {
        return Ok(Subject { world, land: planes.pop(), drape: None, cover, maps, liquid, region: None });
    }
    let unit = program.nodes[sources.shown.node].kind.outputs[sources.shown.output].unit.clone();
    Ok(Subject {
        world,
        land,
        drape: Some(Drape { scale: Scale::of(&planes[0], port_type), planes, port_type, unit }),
        cover,
        maps,
        liquid,
        region: None,
    })
}
