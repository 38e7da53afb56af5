//! The time-stepped simulations. A build runs one to its end, and the editor or a game a step at a time,
//! through the same [`Run`]. A step depends only on its number, so batches cannot change a result.

mod droplets;
mod eruptions;
mod lava;
mod pour;
mod snow;
mod water;
mod wind;

use super::levels::{Levelled, Output};
use super::pass::Pass;
use super::{Job, NodeContext, journal};
use crate::catalog::{Body, ParamType};
use crate::gpu::{self, Buffer, Field, Recorder};
use crate::graph::Resolved;
use crate::value::Cover;
use crate::{Fault, Grid, Result, Source};

const DEFAULT_CELLS: u32 = 1024;
/// The hard limits of the parameters `steps` and `cell_size`.
const MAX_STEPS: f64 = 1e7;
const LEAST_CELL_M: f64 = 0.001;
/// Sources, rain, sliding and weathering are slow, so each is done for this many steps at once.
const SLOW_STEPS: u32 = 4;

/// A time-stepped kind.
pub struct Stepped {
    outputs: &'static [Output],
    /// With the outputs that it is drawn from, in the order of `shaders/view/cover.wgsl`.
    pub cover: Option<(Cover, &'static [&'static str])>,
    /// The steps of a whole run on a level.
    length: fn(NodeContext<'_>, Grid) -> f64,
    /// For a kind with sources, the length from which its speed and its step follow.
    span_m: Option<fn(NodeContext<'_>) -> f64>,
    shader: &'static str,
    /// Sets up the planes, which include `surface` and `soil`.
    start: fn(&mut Job<'_, '_>, &mut Pass) -> Result<Box<dyn Process>>,
}

/// The part of a run that differs between kinds.
trait Process: Send + Sync {
    fn step(&mut self, gpu: &mut Recorder<'_>, pass: &mut Pass, number: u32, sources: &[Source]) -> Result<()>;

    /// The fields that outputs are made from, after `steps` steps. The run is left as it is.
    fn state(&mut self, gpu: &mut Recorder<'_>, pass: &mut Pass, steps: u32) -> Result<Vec<Field>>;

    /// The planes that hold material beside `surface`, each with the ledger that it belongs to.
    fn stock(&self) -> &'static [(&'static str, u32)];
}

pub fn of(node: &Resolved) -> Option<&'static Stepped> {
    let Body::Solver(name) = &node.kind.body else { return None };
    let stepped = match name.as_str() {
        "droplets" => &droplets::DROPLETS,
        "lava" => &lava::LAVA,
        "snow" => &snow::SNOW,
        "water" => &water::WATER,
        "wind" => &wind::WIND,
        _ => return None,
    };
    (!node.bypassed).then_some(stepped)
}

impl NodeContext<'_> {
    /// The node's sources, and the name of the parameter that lists them.
    pub fn sources(&self) -> Option<(&str, Vec<Source>)> {
        let param = self.node.kind.params.iter().find(|param| param.param_type == ParamType::Sources)?;
        Some((&param.name, Source::list(self.node.value(&param.name)).ok()?))
    }

    fn wanted_level(&self) -> u32 {
        self.optional("cell_size").map_or(DEFAULT_CELLS, |cell_m| self.world.level_near(cell_m))
    }

    /// The sea that the node's land lies in: its own if it is a fluid's, and else the world's.
    pub fn own_sea(&self) -> Option<f64> {
        let world = self.world.sea_level;
        match of(self.node).and_then(|stepped| stepped.cover) {
            Some((Cover::Water, _)) => self.optional("sea_level").or(world),
            // As `sea_level` in the shader.
            Some((Cover::Lava, _)) => {
                self.optional("sea_level").or(world).or(self.node.inputs[0].is_none().then_some(0.0))
            }
            _ => world,
        }
    }
}

impl Stepped {
    /// The whole of the level that it runs on.
    pub fn grid(&self, context: NodeContext<'_>) -> Grid {
        context.world.whole(self.levels(context)[0])
    }

    /// The steps of a run that is not stopped.
    pub fn length(&self, context: NodeContext<'_>) -> u32 {
        (self.length)(context, self.grid(context)).round() as u32
    }

    /// The steps here to each that `steps` counts. It counts on the level that `cell_size` names, so a
    /// coarser build or a draft stops at the same moment.
    fn steps_to_a_count(&self, context: NodeContext<'_>) -> f64 {
        let counted = (self.length)(context, context.world.whole(context.wanted_level())).round();
        let is_scaled = (context.node.draft || context.optional("cell_size").is_some()) && counted > 0.0;
        if is_scaled { f64::from(self.length(context)) / counted } else { 1.0 }
    }

    /// The step at which a build stops.
    pub fn end(&self, context: NodeContext<'_>) -> u32 {
        context
            .optional("steps")
            .map_or(self.length(context), |steps| (steps * self.steps_to_a_count(context)).round() as u32)
    }

    /// The parameters with which a build stops at `step`, and does on this level at any finer resolution.
    #[cfg(feature = "editor")]
    pub fn stop_at(&self, context: NodeContext<'_>, step: u32) -> Vec<(&'static str, f64)> {
        let (grid, step) = (self.grid(context), f64::from(step));
        // The count of droplets follows the level that is wanted, which so must stay as it is.
        if std::ptr::eq(self, &droplets::DROPLETS) && grid.cells != context.wanted_level() {
            return vec![("steps", (step / self.steps_to_a_count(context).max(1e-9)).round().min(MAX_STEPS))];
        }
        let digits = 10f64.powf(2.0 - context.cell_m(grid).log10().floor());
        let cell_m = ((context.cell_m(grid) * digits).round() / digits).max(LEAST_CELL_M);
        let pinned = Some(("cell_size", cell_m)).filter(|_| context.world.level_near(cell_m) == grid.cells);
        [("steps", step.min(MAX_STEPS))].into_iter().chain(pinned).collect()
    }

    pub fn pace(&self, context: NodeContext<'_>) -> Option<pour::Pace> {
        self.span_m.map(|span_m| pour::Pace::new(context, self.grid(context), span_m(context)))
    }

    /// What cannot be run: sources outside the world or too strong, and endless runs.
    pub fn faults(&self, context: NodeContext<'_>) -> Vec<Fault> {
        let mut faults = Vec::new();
        if let Some(((param, sources), pace)) = context.sources().zip(self.pace(context)) {
            let reasons =
                sources.iter().zip(1..).filter_map(|(source, number)| Some((number, pace.check(source).err()?)));
            faults.extend(
                reasons.map(|(number, reason)| context.node.fault_in(param, format!("source {number}: {reason}"))),
            );
        }
        let steps = (self.length)(context, self.grid(context));
        if steps > MAX_STEPS {
            let message = format!(
                "it needs {steps:.0} steps to stay stable, past the limit of {MAX_STEPS}; shorten it, or raise `cell_size`"
            );
            faults.push(context.node.fault_in("duration", message));
        }
        faults
    }

    /// Says so if it is `lava` with a volume that nothing can erupt.
    pub fn warning(&self, context: NodeContext<'_>) -> Option<String> {
        let (_, vents) =
            context.sources().filter(|_| std::ptr::eq(self, &lava::LAVA) && context.node.wired("vents").is_none())?;
        let is_unused = vents.iter().all(|vent| vent.rate.is_some())
            && context.number("volume") * context.number("eruptions") > 0.0;
        let message =
            "`volume` is unused, since eruptions come only from a vent with no rate; add one, or set `volume` to 0";
        is_unused.then(|| context.node.place.with_message(message).to_string())
    }

    /// A run before its first step. The job is that of the state.
    pub fn start(&self, job: &mut Job<'_, '_>) -> Result<Run> {
        let mut source = gpu::Source::embedded(self.shader, job.context.surface(job.grid))?;
        source.add_generated(&format!("const SLOW_STEPS = {SLOW_STEPS}u;\n"));
        let mut pass = job.pass_on(source, job.grid);
        pass.args.set("clock.length", self.length(job.context).max(1));
        set_clock(&mut pass, 0);
        pass.choose_quantum(job.gpu)?;
        let process = (self.start)(job, &mut pass)?;
        let (sources, journal) = (job.context.sources().unwrap_or_default().1, (job.journal.0.clone(), job.journal.1));
        let mut run = Run { pass, process, sources, journal, steps: 0 };
        run.count(job.gpu, journal::BEFORE)?;
        Ok(run)
    }
}

impl Levelled for Stepped {
    const SINGLE_SCALE: bool = true;

    fn outputs(&self) -> &[Output] {
        self.outputs
    }

    fn makes_own_ground(&self, context: NodeContext<'_>) -> bool {
        std::ptr::eq(self, &lava::LAVA) && context.node.inputs[0].is_none()
    }

    fn first_level(&self, context: NodeContext<'_>) -> u32 {
        context.wanted_level()
    }

    fn solve(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        let (mut run, end) = (self.start(job)?, self.end(job.context));
        while run.steps < end {
            run.step(job.gpu)?;
            if run.steps % (end / 200).max(1) == 0 {
                (job.progress)(run.steps as f32 / end as f32);
            }
        }
        run.count(job.gpu, journal::AFTER)?;
        run.state(job.gpu)
    }
}

/// A simulation under way.
pub struct Run {
    pass: Pass,
    process: Box<dyn Process>,
    pub sources: Vec<Source>,
    journal: (Buffer, u32),
    pub steps: u32,
}

fn set_clock(pass: &mut Pass, step: u32) {
    pass.args.set("clock.step", step);
    // Multiples of the golden ratio fall evenly over every stretch of steps, and over every fourth.
    pass.args.set("clock.dither", step.wrapping_mul(0x9e37_79b9) >> 16);
}

impl Run {
    pub fn step(&mut self, gpu: &mut Recorder<'_>) -> Result<()> {
        self.process.step(gpu, &mut self.pass, self.steps, &self.sources)?;
        self.steps = self.steps.saturating_add(1);
        set_clock(&mut self.pass, self.steps);
        Ok(())
    }

    pub fn state(&mut self, gpu: &mut Recorder<'_>) -> Result<Vec<Field>> {
        self.process.state(gpu, &mut self.pass, self.steps)
    }

    /// Adds up all material afresh, as the ledgers' `entry`.
    pub fn count(&mut self, gpu: &mut Recorder<'_>, entry: u32) -> Result<()> {
        let (journal, record) = &self.journal;
        journal::LEDGERS.iter().for_each(|ledger| gpu.clear(journal, record + ledger + entry, 2));
        self.pass.count(gpu, entry)?;
        self.process.stock().iter().try_for_each(|(plane, ledger)| self.pass.count_plane(gpu, plane, *ledger, entry))
    }

    pub fn raise(&mut self, gpu: &mut Recorder<'_>, centre: [f64; 2], radius_m: f64, metres: f64) -> Result<()> {
        self.pass.args.set("digging.centre", centre);
        self.pass.args.set("digging.radius", radius_m);
        self.pass.args.set("digging.metres", metres);
        self.pass.run(gpu, "dig", 1.0)
    }
}

/// The fields that the entry `finish` writes, and `finish_more` after it, since a pass writes four at most.
fn finish(gpu: &mut Recorder<'_>, pass: &mut Pass, names: &[&str]) -> Result<Vec<Field>> {
    let fields = pass.write_all(gpu, names)?;
    ["finish", "finish_more"][..names.len().div_ceil(4)].iter().try_for_each(|entry| pass.run(gpu, entry, 2.0))?;
    Ok(fields)
}
