//! A shader that is set up for one job, with its parameters, grid and inputs bound. A solver binds its own buffers by
//! name, and runs entry points. A name that the shader does not declare fails the next dispatch.

use std::sync::Arc;

use super::codegen::{self, Reading};
use super::{Job, NodeContext, journal};
use crate::catalog::{Kind, ParamType, PortType};
use crate::gpu::{Args, Buffer, Commands, Field, Module, Source, Surface};
use crate::{Grid, Result, Value, World};

/// Up to this ratio of cell sizes, shrinking by interpolation aliases less than a filter blurs.
const INTERPOLATED_UP_TO: f64 = 1.3;
/// Stands in for the last column or row along an axis that has no edge.
const ENDLESS: f64 = (1 << 24) as f64;

pub struct Pass {
    pub args: Args,
    /// All the code except that of the inputs, which depends on what is bound.
    pub source: Source,
    inputs: Vec<(String, Reading)>,
    module: Option<Arc<Module>>,
    pub grid: Grid,
    world: World,
    /// Whether the node's state repeats where the world does. If not, it is mirrored past the seam.
    state_wraps: bool,
    /// In a block, the world's column and row of its first sample.
    block_corner: Option<[f64; 2]>,
}

/// Adds the declarations that a kind's manifest implies to its shader.
pub fn declare(source: &mut Source, kind: &Kind, values: &[Value]) {
    let outputs: String = source.outputs.iter().map(|name| codegen::output(name)).collect();
    source.add_generated(&(journal::constants() + &codegen::params(kind, values) + &codegen::colors(kind) + &outputs));
}

impl Job<'_, '_> {
    /// A built-in shader over the job's grid.
    pub(super) fn pass(&self, shader: &str) -> Result<Pass> {
        Ok(self.pass_on(Source::embedded(shader, self.context.surface(self.grid))?, self.grid))
    }

    /// A shader over `grid`, with the needs for the kind's input ports bound.
    pub(super) fn pass_on(&self, mut source: Source, grid: Grid) -> Pass {
        let node = self.context.node;
        declare(&mut source, &node.kind, &node.values);
        // The user names the splat layers, and their names may not be valid in WGSL.
        let has_layers = node.kind.params.iter().any(|param| param.param_type == ParamType::Layers);
        let ports = node.kind.inputs.iter().filter(|_| !has_layers);
        let ports = ports.flat_map(|input| {
            codegen::planes_of(input).into_iter().map(|name| (name, Reading::Constant(input.default.unwrap_or(0.0))))
        });
        let others = source.inputs.iter().map(|name| (name.clone(), Reading::Constant(0.0)));
        let (inputs, world) = (ports.chain(others).collect(), *self.context.world);
        let state_wraps = self.context.solver.state_wraps(self.context);
        let mut pass =
            Pass { args: Args::default(), inputs, source, module: None, grid, world, state_wraps, block_corner: None };
        if !self.gpu.wants_kernels() {
            return pass;
        }
        pass.set_grid(self.context);
        if self.block().is_some() {
            pass.set_block(self.shift());
        }
        pass.set_params(self.context);
        pass.args.set("cuesta_journal", self.journal.0);
        pass.args.set("cuesta.record", self.journal.1);
        for (need, fields) in self.given.iter().filter(|(need, _)| need.input.is_some() && !has_layers) {
            let name = need.name.trim_start_matches(codegen::FAR);
            let Some(port) = node.kind.input(name) else { continue };
            for (plane, field) in codegen::planes_of(&node.kind.inputs[port]).iter().zip(fields) {
                if name == need.name {
                    pass.read_window(plane, field, need.grid)
                } else {
                    pass.read_around(plane, field, need.grid)
                }
            }
        }
        pass
    }

    /// Binds the need called `name`, if the job has one, to the shader's `#input` of that name.
    pub(super) fn bind_need(&self, pass: &mut Pass, name: &str) {
        if let Some((need, fields)) = self.given.iter().find(|(need, _)| need.name == name) {
            pass.read_window(name, &fields[0], need.grid);
        }
    }

    /// A built-in shader that defines `fn node(at)`, over `grid`. [`Pass::evaluate`] runs it. With `masked`, the
    /// node's mask blends the result with its first input.
    pub(super) fn pointwise(&self, shader: &str, grid: Grid, masked: bool) -> Result<Pass> {
        let mut source = Source::embedded(shader, self.context.surface(grid))?;
        let kind = &self.context.node.kind;
        let masked = (masked && self.context.is_masked()).then(|| kind.inputs[0].name.as_str());
        codegen::add_main(&mut source, &[], 0, masked);
        Ok(self.pass_on(source, grid))
    }
}

impl Pass {
    fn set_grid(&mut self, context: NodeContext<'_>) {
        let (world, grid, args) = (context.world, self.grid, &mut self.args);
        args.set("cuesta.origin", grid.origin);
        args.set("cuesta.size", grid.size);
        args.set("cuesta.first", [0, 0]);
        args.set("cuesta.last", world.whole(grid.cells).last());
        args.set("cuesta.shift", [0, 0]);
        args.set("cuesta.world_last", world.whole(grid.cells).last());
        args.set("cuesta.period", world.period(grid.cells));
        args.set("cuesta.centre", world.size.map(|side| side / 2.0 / context.cell_m(grid)));
        args.set("cuesta.world", world.size);
        args.set("cuesta.takes_mask", u32::from(context.node.any_type == PortType::Mask));
        args.set("cuesta.cell", context.cell_m(grid));
        args.set("cuesta.sea_level", world.sea_level.unwrap_or(f32::MIN.into()));
        args.set("cuesta.cells", grid.cells);
        args.set("cuesta.radii", world.planet().map_or([0.0; 2], |planet| [planet.radius, planet.radii().z]));
        if world.is_planet() {
            args.set("cuesta.origin", if grid.is_stack() { [0; 2] } else { grid.origin });
            args.set("cuesta.first", [-ENDLESS; 2]);
            args.set("cuesta.last", [ENDLESS; 2]);
            args.set("cuesta.world_last", [grid.cells; 2]);
        }
    }

    /// Makes the shader see the pass's grid as a whole world, placed where the block is.
    fn set_block(&mut self, shift: [f64; 2]) {
        let (world, cell_m) = (self.world, self.world.cell_m(self.grid.cells));
        self.args.set("cuesta.origin", [0, 0]);
        self.args.set("cuesta.last", self.grid.size.map(|side| side - 1));
        self.args.set("cuesta.shift", shift);
        self.block_corner = Some(shift);
        self.args.set("cuesta.centre", [0, 1].map(|axis| world.size[axis] / 2.0 / cell_m - shift[axis]));
    }

    /// Makes the shader see no edge along each axis that `is_open`.
    pub fn open_edges(&mut self, is_open: [bool; 2]) {
        let last = self.world.whole(self.grid.cells).last();
        self.args.set("cuesta.first", is_open.map(|is_open| if is_open { -ENDLESS } else { 0.0 }));
        self.args.set("cuesta.last", [0, 1].map(|axis| if is_open[axis] { ENDLESS } else { last[axis].into() }));
    }

    pub fn is_on_stack(&self) -> bool {
        self.source.surface == Surface::Stack
    }

    /// Binds the whole of `field` to the input `name`.
    pub fn read(&mut self, name: &str, field: &Field) {
        self.read_window(name, field, field.grid());
    }

    /// Binds a window of a field of the node's state.
    pub fn read_state(&mut self, name: &str, (field, window): &(Field, Grid)) {
        self.read_window(name, field, *window);
        if !self.state_wraps && self.world.wraps() {
            self.args.set(
                &format!("cuesta_inputs.period_{name}"),
                self.world.period(window.cells).map(|period| -f64::from(period)),
            );
        }
    }

    /// Reads are clamped to `window`, so that a result never depends on how much more is cached.
    fn read_window(&mut self, name: &str, field: &Field, window: Grid) {
        // If the shader has no such input, this binding is undeclared, and so the next dispatch fails.
        self.args.set(&format!("cuesta_in_{name}"), field);
        let Some((_, reading)) = self.inputs.iter_mut().find(|(known, _)| known == name) else { return };
        let ratio = f64::from(window.cells) / f64::from(self.grid.cells);
        let wanted = match ratio {
            _ if self.source.surface == Surface::Face => match *reading {
                kept @ (Reading::WithSurroundings | Reading::OnLevel) => kept,
                _ if window.is_stack() => Reading::OnStack,
                _ => Reading::OnFace,
            },
            1.0 => Reading::Direct,
            ..=INTERPOLATED_UP_TO => Reading::Interpolated,
            _ => Reading::Filtered,
        };
        if std::mem::replace(reading, wanted) != wanted {
            self.module = None;
        }
        self.args.set(&format!("cuesta_inputs.origin_{name}"), field.grid().origin);
        self.args.set(&format!("cuesta_inputs.low_{name}"), window.origin);
        self.args.set(&format!("cuesta_inputs.high_{name}"), window.last());
        self.args.set(&format!("cuesta_inputs.ratio_{name}"), ratio);
        let period = if self.world.is_planet() { [window.cells; 2] } else { self.world.period(window.cells) };
        self.args.set(&format!("cuesta_inputs.period_{name}"), period);
    }

    /// On a planet, binds the window from which the input `name` is read away from the shader's own sample.
    fn read_around(&mut self, name: &str, field: &Field, window: Grid) {
        let far = format!("{}{name}", codegen::FAR);
        self.inputs
            .iter_mut()
            .filter(|(known, _)| known == name)
            .for_each(|(_, reading)| *reading = Reading::WithSurroundings);
        self.inputs.push((far.clone(), Reading::OnLevel));
        self.read_window(&far, field, window);
    }

    /// A new field on the pass's grid, which the shader fills through `put_NAME`.
    pub fn write(&mut self, gpu: &mut dyn Commands, name: &str) -> Result<Field> {
        let binding = format!("cuesta_out_{name}");
        // An earlier field of this name is unbound first, so that the pass never holds both.
        self.args.unset(&binding);
        let field = gpu.field(self.grid)?;
        self.args.set(&binding, &field);
        Ok(field)
    }

    /// The field that [`write`](Self::write) last created under `name`.
    pub fn written(&self, name: &str) -> Result<Field> {
        self.args.field(&format!("cuesta_out_{name}"), self.grid)
    }

    /// Binds each of the written fields `names` to the input of the same name.
    pub fn read_written(&mut self, names: &[&str]) -> Result<()> {
        for name in names {
            self.read(name, &self.written(name)?);
            // A block can be wider than a world that wraps, and its two copies of a sample can differ.
            if let Some(first) = self.block_corner {
                let last = [0, 1].map(|axis| first[axis] + f64::from(self.grid.size[axis] - 1));
                for (member, value) in [("origin", first), ("low", first), ("high", last), ("period", [0.0; 2])] {
                    self.args.set(&format!("cuesta_inputs.{member}_{name}"), value);
                }
            }
        }
        Ok(())
    }

    pub fn write_all(&mut self, gpu: &mut dyn Commands, names: &[&str]) -> Result<Vec<Field>> {
        names.iter().map(|name| self.write(gpu, name)).collect()
    }

    /// Swaps each plane `NAME` with the plane `next_NAME`, which a dispatch has just written.
    pub fn advance(&mut self, names: &[&str]) {
        names.iter().for_each(|name| self.args.swap(name, &format!("next_{name}")));
    }

    /// Binds one new buffer, with a word for each sample, to all of `names`. A shader may declare it
    /// under several names to use it as several types.
    pub fn plane(&mut self, gpu: &mut dyn Commands, names: &[&str]) -> Result<Buffer> {
        let buffer = gpu.buffer(self.grid.samples())?;
        names.iter().for_each(|name| self.args.set(name, &buffer));
        Ok(buffer)
    }

    /// Binds a new plane to each of `names`.
    pub fn planes(&mut self, gpu: &mut dyn Commands, names: &[&str]) -> Result<()> {
        names.iter().try_for_each(|name| self.plane(gpu, &[name]).map(drop))
    }

    fn module(&mut self, gpu: &mut dyn Commands) -> Result<Arc<Module>> {
        if let Some(module) = &self.module {
            return Ok(module.clone());
        }
        let inputs = || self.inputs.iter().map(|(name, reading)| (name.as_str(), *reading));
        let module = gpu.module(&self.source, &codegen::inputs_key(inputs()), &|| codegen::inputs(inputs()))?;
        Ok(self.module.insert(module).clone())
    }

    /// Runs `entry` with a thread for each sample, each costing `cost` samples of a simple pass.
    pub fn run(&mut self, gpu: &mut dyn Commands, entry: &str, cost: f64) -> Result<()> {
        self.run_threads(gpu, entry, self.grid.size, cost)
    }

    pub fn run_threads(&mut self, gpu: &mut dyn Commands, entry: &str, threads: [u32; 2], cost: f64) -> Result<()> {
        if !gpu.wants_kernels() {
            return Ok(());
        }
        let module = self.module(gpu)?;
        gpu.dispatch(&module, entry, &mut self.args, threads, cost)
    }

    /// Evaluates the shader's function `node` at every sample.
    pub fn evaluate(self, gpu: &mut dyn Commands, cost: f64) -> Result<Field> {
        Ok(self.evaluate_planes(gpu, 1, cost)?.swap_remove(0))
    }

    pub fn evaluate_planes(mut self, gpu: &mut dyn Commands, planes: usize, cost: f64) -> Result<Vec<Field>> {
        self.open_edges(self.world.period(self.grid.cells).map(|period| period > 0 || self.world.is_planet()));
        let fields = self.write_all(gpu, &codegen::RESULTS[..planes])?;
        self.run(gpu, "cuesta_main", cost)?;
        Ok(fields)
    }
}
