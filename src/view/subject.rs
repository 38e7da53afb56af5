//! What a picture is of: some land, and perhaps an output that is draped on it.

use std::collections::VecDeque;

use glam::{Vec2, Vec3};

use super::Scale;
use crate::catalog::PortType;
use crate::graph::{Program, Wire};
use crate::solvers::Site;
use crate::solvers::stepped::{self, Cover};
use crate::{Control, Engine, Fault, Field, Result, Simulation, World, formats};

/// Data with no land of its own stands as land if it spans this share of the world's side.
const LEAST_RELIEF: f32 = 0.002;

/// One plane of an output, on the GPU for drawing and on the host for reading out.
pub struct Plane {
    pub field: Field,
    pub values: Vec<f32>,
    pub extremes: [f32; 2],
}

impl Plane {
    pub fn read(engine: &mut Engine, field: Field, control: &Control) -> Result<Self> {
        let values = engine.record(control, |recorder| recorder.download(&field, field.grid()))?;
        Ok(Self { extremes: formats::extremes(&values), values, field })
    }

    /// The bilinear value at a column and row, which are held to the plane.
    pub fn at(&self, sample: Vec2) -> f32 {
        let [width, height] = self.field.grid().size.map(|side| side as usize);
        let sample = sample.max(Vec2::ZERO);
        let (x, y) = ((sample.x as usize).min(width - 2), (sample.y as usize).min(height - 2));
        let share = (sample - Vec2::new(x as f32, y as f32)).min(Vec2::ONE);
        let row = |y: usize| self.values[y * width + x] * (1.0 - share.x) + self.values[y * width + x + 1] * share.x;
        row(y) * (1.0 - share.y) + row(y + 1) * share.y
    }

    /// Some tens of thousands of the values, from all over the plane.
    pub fn sampled(&self) -> impl Iterator<Item = f32> {
        self.values.iter().copied().step_by((self.values.len() / 60_000) | 1)
    }
}

/// A mask, data or a colour, to lay over the land.
pub struct Drape {
    pub planes: Vec<Plane>,
    pub port_type: PortType,
    pub unit: String,
    pub scale: Scale,
}

/// The outputs that a subject is made from.
#[derive(Debug, Clone, Copy)]
pub struct Sources {
    pub shown: Wire,
    /// The land that `shown` belongs to, if it is not land itself.
    pub land: Option<Wire>,
}

impl Sources {
    /// For `"node"` or `"node.output"`. An export stands for what it writes.
    pub fn named(program: &Program, name: &str) -> Result<Self, String> {
        let export = program.nodes.iter().find(|node| node.name == name && node.kind.is_export());
        let shown = export.and_then(|export| export.written[0]).map_or_else(|| program.wire(name), Ok)?;
        Ok(Self::of(program, shown))
    }

    /// The land of an output is its own node's height, or else the nearest height that feeds it.
    pub fn of(program: &Program, shown: Wire) -> Self {
        let is_land = |wire: &Wire| program.port_type(*wire) == PortType::Height;
        let (mut open, mut seen) = (VecDeque::from([shown]), vec![false; program.nodes.len()]);
        while let Some(wire) = open.pop_front() {
            let node = &program.nodes[wire.node];
            if let Some(land) = [wire, Wire { output: 0, ..wire }].into_iter().find(is_land) {
                return Self { shown, land: Some(land).filter(|land| *land != shown) };
            }
            if !std::mem::replace(&mut seen[wire.node], true) {
                open.extend(node.written.iter().flatten());
            }
        }
        Self { shown, land: None }
    }

    /// The cover of the land that is shown, or of that under a velocity, with the outputs that make it.
    fn cover(&self, program: &Program) -> Option<(Cover, &'static [&'static str])> {
        let node = &program.nodes[self.shown.node];
        let is_drawn = self.shown.output == 0 || node.kind.outputs[self.shown.output].name.starts_with("velocity");
        stepped::of(node).filter(|_| is_drawn)?.cover
    }

    /// What is shown, then its land, then the cover's outputs.
    fn wires(&self, program: &Program) -> Vec<Wire> {
        let (names, outputs) =
            (self.cover(program).map_or(&[][..], |(_, names)| names), &program.nodes[self.shown.node].kind.outputs);
        let covering = names.iter().filter_map(|name| outputs.iter().position(|output| output.name == *name));
        [self.shown].into_iter().chain(self.land).chain(covering.map(|output| Wire { output, ..self.shown })).collect()
    }
}

pub struct Subject {
    pub world: World,
    /// Without it the land is level, at 0.
    pub land: Option<Plane>,
    pub drape: Option<Drape>,
    /// What a simulation has put on its land. Under a drape, only the water's velocity is drawn from it.
    pub cover: Option<(Cover, Vec<Field>)>,
    /// If it is a region, which is then drawn as a world of its own: where its centre lies in the real one, in metres.
    #[cfg_attr(not(feature = "editor"), expect(dead_code))]
    pub region: Option<[f64; 2]>,
}

impl Subject {
    pub fn evaluate(
        engine: &mut Engine,
        program: &Program,
        sources: Sources,
        cells: u32,
        control: &Control,
    ) -> Result<Self> {
        let grid = program.world.whole(cells);
        let targets: Vec<_> = sources.wires(program).into_iter().map(|wire| (wire, grid)).collect();
        let fields = engine.run(program, &targets, control)?;
        Self::of(engine, program, sources, fields, control)
    }

    /// Only the window `grid` of the world.
    #[cfg(feature = "editor")]
    pub fn region(
        engine: &mut Engine,
        program: &Program,
        sources: Sources,
        grid: crate::Grid,
        control: &Control,
    ) -> Result<Self> {
        let targets: Vec<_> = sources.wires(program).into_iter().map(|wire| (wire, grid)).collect();
        let fields = engine.run(program, &targets, control)?;
        let fields = engine.record(control, |recorder| {
            let alone =
                |planes: Vec<Field>| planes.into_iter().map(|field| Ok(recorder.crop(field, grid)?.alone())).collect();
            fields.into_iter().map(alone).collect()
        })?;
        let (subject, cell_m) =
            (Self::of(engine, program, sources, fields, control)?, program.world.cell_m(grid.cells));
        let size = grid.size.map(|side| f64::from(side - 1) * cell_m);
        let [east, south] =
            [0, 1].map(|axis| f64::from(grid.origin[axis]) * cell_m + (size[axis] - program.world.size[axis]) / 2.0);
        Ok(Self { world: World { size, ..subject.world }, region: Some([east, -south]), ..subject })
    }

    /// A simulation as it is now. `sources` must be of its node.
    pub fn watch(
        engine: &mut Engine,
        program: &Program,
        sources: Sources,
        simulation: &mut Simulation,
    ) -> Result<Self> {
        let name = |wire: Wire| &program.nodes[wire.node].kind.outputs[wire.output].name;
        let field = |wire| Ok(vec![simulation.field(engine, name(wire))?]);
        let fields = sources.wires(program).into_iter().map(field).collect::<Result<_>>()?;
        Self::of(engine, program, sources, fields, &Control::default())
    }

    /// From the planes of each of the sources' wires.
    fn of(
        engine: &mut Engine,
        program: &Program,
        sources: Sources,
        mut fields: Vec<Vec<Field>>,
        control: &Control,
    ) -> Result<Self> {
        let covering = fields.split_off(1 + usize::from(sources.land.is_some())).concat();
        let cover = sources.cover(program).map(|(cover, _)| (cover, covering));
        let site = Site {
            world: &program.world,
            node: &program.nodes[program.real(sources.land.unwrap_or(sources.shown)).node],
        };
        let world = World { sea_level: site.own_sea(), ..program.world };
        let read =
            |fields: Vec<Field>| fields.into_iter().take(3).map(|field| Plane::read(engine, field, control)).collect();
        let mut outputs = fields.into_iter().map(read).collect::<Result<Vec<Vec<_>>>>()?.into_iter();
        let mut planes = outputs.next().ok_or_else(|| Fault::new("there is nothing to show"))?;
        let land = outputs.next().and_then(|mut land| land.pop());
        let (port_type, [low, high]) = (program.port_type(sources.shown), planes[0].extremes);
        let port_type = if port_type.is_picture() { PortType::Color } else { port_type };
        let has_relief = high - low > LEAST_RELIEF * world.longer_m() as f32;
        if port_type == PortType::Height || (port_type == PortType::Data && land.is_none() && has_relief) {
            return Ok(Self { world, land: planes.pop(), drape: None, cover, region: None });
        }
        let unit = program.nodes[sources.shown.node].kind.outputs[sources.shown.output].unit.clone();
        Ok(Self {
            world,
            land,
            drape: Some(Drape { scale: Scale::of(&planes[0], port_type), planes, port_type, unit }),
            cover,
            region: None,
        })
    }

    /// The plane that was asked for: the drape's first, or the land.
    pub fn shown(&self) -> &Plane {
        let draped = self.drape.as_ref().map(|drape| &drape.planes[0]);
        draped.or(self.land.as_ref()).expect("a subject has land or a drape")
    }

    pub fn span_m(&self) -> f32 {
        self.world.longer_m() as f32
    }

    pub fn cells(&self) -> f32 {
        self.shown().field.grid().cells as f32
    }

    /// The lowest and highest ground, in metres.
    pub fn heights_m(&self) -> [f32; 2] {
        self.land.as_ref().map_or([0.0; 2], |land| land.extremes)
    }

    /// The position of the first sample.
    pub fn north_west(&self) -> Vec2 {
        Vec2::new(-self.world.size[0] as f32, self.world.size[1] as f32) / 2.0 / self.span_m()
    }

    /// The corners of the box that holds the land.
    pub fn bounds(&self) -> [Vec3; 2] {
        let [width, height] = self.shown().field.grid().size.map(|side| (side - 1) as f32 / self.cells());
        let (corner, [low, high]) = (self.north_west(), self.heights_m().map(|metres| metres / self.span_m()));
        [Vec3::new(corner.x, corner.y - height, low), Vec3::new(corner.x + width, corner.y, high)]
    }

    /// The height of the table that the land stands on as a block.
    pub fn floor(&self) -> f32 {
        self.bounds()[0].z - 0.015
    }

    /// The sea's height, if there is a sea that reaches the block.
    pub fn sea(&self) -> Option<f32> {
        self.land.as_ref()?;
        self.world.sea_level.map(|level| level as f32 / self.span_m()).filter(|level| *level > self.floor())
    }

    pub fn covers(&self, place: Vec2) -> bool {
        let [low, high] = self.bounds().map(Vec3::truncate);
        place.cmpge(low).all() && place.cmple(high).all()
    }

    /// The column and row at a place.
    pub fn sample(&self, place: Vec2) -> Vec2 {
        (place - self.north_west()) * Vec2::new(1.0, -1.0) * self.cells()
    }

    pub fn height(&self, place: Vec2) -> f32 {
        self.land.as_ref().map_or(0.0, |land| land.at(self.sample(place)) / self.span_m())
    }

    pub fn slope_degrees(&self, place: Vec2) -> f32 {
        let [low, high] = self.bounds().map(Vec3::truncate);
        let rise = |axis: Vec2| {
            let [before, after] = [-1.0, 1.0].map(|side| (place + axis * side / self.cells()).clamp(low, high));
            (self.height(after) - self.height(before)) / before.distance(after)
        };
        rise(Vec2::X).hypot(rise(Vec2::Y)).atan().to_degrees()
    }

    /// The place at which a ray first meets the land, or the sea over it if `water` is drawn.
    pub fn hit(&self, eye: Vec3, ray: Vec3, water: bool) -> Option<Vec2> {
        let sea = self.sea().filter(|_| water).unwrap_or(f32::MIN);
        let [low, high] = self.bounds();
        let (near, far) = ((low - Vec3::Z * 1e-4 - eye) / ray, (high.with_z(high.z.max(sea) + 1e-4) - eye) / ray);
        let (enters, leaves) = (near.min(far).max_element().max(0.0), near.max(far).min_element());
        (enters < leaves).then_some(())?;
        let steps = ((leaves - enters) * self.cells() * 2.0).clamp(16.0, 16_384.0) as u32;
        let at = |step: f32| eye + ray * (enters + (leaves - enters) * step / steps as f32);
        let gap = |step: f32| at(step).z - self.height(at(step).truncate()).max(sea);
        let below = (0..=steps).map(|step| step as f32).find(|step| gap(*step) <= 0.0).filter(|step| *step > 0.0)?;
        Some(at(below - gap(below) / (gap(below) - gap(below - 1.0))).truncate())
    }
}
