//! The time-stepped simulations. A build runs one to its end, and the editor or a game runs it a step at a time,
//! through the same [`Run`]. A step depends only on its number, so the way that steps are batched changes no result.

pub(super) mod droplets;
mod eruptions;
pub(super) mod lava;
mod pour;
mod run;
pub(super) mod snow;
pub(super) mod water;
pub(super) mod wind;

pub use run::Run;
use serde::Deserialize;

use self::run::Process;
use super::levels::{Levelled, Output};
use super::pass::Pass;
use super::{Job, Need, NodeContext, Usage, for_node, journal};
use crate::catalog::ParamType;
use crate::gpu::Field;
use crate::graph::Resolved;
use crate::value::Cover;
use crate::{Fault, Grid, Result, Source};

const DEFAULT_CELLS: u32 = 1024;
/// A build that is coarser than this level is a draft: it simulates on its own level.
const LEAST_PREVIEW_CELLS: u32 = 256;
/// Any other build simulates on the level that is asked for, up to this one or its own.
const MOST_PREVIEW_CELLS: u32 = 2048;
/// The hard limits of the parameters `steps` and `cell_size`.
const MAX_STEPS: f64 = 1e7;
#[cfg(feature = "editor")]
const LEAST_CELL_M: f64 = 0.001;
/// Sources, rain, sliding and weathering act slowly, so each is applied once for this many steps.
const SLOW_STEPS: u32 = 4;
/// A dry run takes two slow steps, because the second replaces the list of sources while the first is still bound.
const DRY_RUN_STEPS: u32 = 2 * SLOW_STEPS;
/// How many times a run reports its progress.
const PROGRESS_REPORTS: u32 = 200;
/// A simulation warns if its cells are this many times as large as both the build's and an imported file's.
const MUCH_COARSER: f64 = 3.0;

/// The parameters that every time-stepped kind has.
#[derive(Deserialize)]
struct Params {
    steps: Option<f64>,
    cell_size: Option<f64>,
}

/// A time-stepped kind.
pub struct Stepped {
    shader: &'static str,
    /// The state planes, which the shader writes under these names.
    state: &'static [&'static str],
    outputs: &'static [(&'static str, Output)],
    /// What the view draws over the land, and the outputs that it is drawn from, in the order of
    /// `shaders/view/cover.wgsl`.
    pub cover: Option<(Cover, &'static [&'static str])>,
    /// The parameter that is at fault if a run takes too many steps.
    length_param: &'static str,
    /// Whether it runs on across the seams of a world that wraps.
    crosses_seams: bool,
    pub(super) model: &'static dyn Model,
}

/// The behaviour of one time-stepped kind.
pub(super) trait Model: Sync {
    /// The number of steps in a whole run on the level of `grid`.
    fn length(&self, context: NodeContext<'_>, grid: Grid) -> f64;

    /// Binds and fills the planes, which must include `surface` and `soil`.
    fn start(&self, job: &mut Job<'_, '_>, pass: &mut Pass) -> Result<Box<dyn Process>>;

    /// The cells of the lattice to run on, for a kind that does not take them from `cell_size` and the build's level.
    fn own_cells(&self, _context: NodeContext<'_>, _is_draft: bool) -> Option<u32> {
        None
    }

    /// If `cells` are too few for the world, the patch that is simulated in its place. A patch has no inputs, and
    /// repeats along both axes.
    fn patch(&self, _context: NodeContext<'_>, _cells: u32) -> Option<Grid> {
        None
    }

    /// What an output on `grid` needs if it is made from a patch.
    fn needs_with_patch(&self, _context: NodeContext<'_>, _grid: Grid, _patch: Grid) -> Vec<Need> {
        Vec::new()
    }

    fn output_from_patch(&self, _job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        unreachable!("only a kind with a patch is asked")
    }

    /// For a kind with sources, the length from which its speed and its time step are derived.
    fn span_m(&self, _context: NodeContext<'_>) -> Option<f64> {
        None
    }

    fn sea_level(&self, context: NodeContext<'_>) -> Option<f64> {
        context.world.sea_level
    }

    /// See [`Levelled::makes_own_ground`].
    fn makes_own_ground(&self, _context: NodeContext<'_>) -> bool {
        false
    }

    /// Whether the result depends on the level that `cell_size` asks for, even when a coarser level runs.
    #[cfg(feature = "editor")]
    fn depends_on_requested_level(&self) -> bool {
        false
    }

    /// A warning about settings that have no effect.
    fn warning(&self, _context: NodeContext<'_>) -> Option<&'static str> {
        None
    }
}

/// The node's solver, if it is time-stepped and the node is not bypassed.
pub fn of(node: &Resolved) -> Option<&'static Stepped> {
    for_node(node).stepped()
}

impl NodeContext<'_> {
    /// The name of the parameter that lists the node's sources, and the sources.
    pub fn sources(&self) -> Option<(&str, Vec<Source>)> {
        let (name, value) = self.param_of_type(ParamType::Sources)?;
        Some((name, Source::list(value).ok()?))
    }

    /// The cells of the level that `cell_size` asks for.
    fn requested_level(&self) -> u32 {
        self.params::<Params>().cell_size.map_or(DEFAULT_CELLS, |cell_m| self.world.level_near(cell_m))
    }
}

impl Stepped {
    /// The cells of the lattice that the simulation runs on.
    fn cells(&self, context: NodeContext<'_>) -> u32 {
        let build = context.world.build_level();
        let is_draft = context.node.draft || build < LEAST_PREVIEW_CELLS;
        let finest = if is_draft { build } else { build.max(MOST_PREVIEW_CELLS) };
        self.model.own_cells(context, is_draft).unwrap_or_else(|| context.requested_level().min(finest))
    }

    /// The patch that is simulated in place of the world, if there is one.
    pub fn patch(&self, context: NodeContext<'_>) -> Option<Grid> {
        self.model.patch(context, self.cells(context))
    }

    /// For each axis, whether the simulation's last sample lies next to its first.
    fn joined_axes(&self, context: NodeContext<'_>) -> [bool; 2] {
        let (is_patch, period) = (self.patch(context).is_some(), context.world.period(self.cells(context)));
        period.map(|period| is_patch || (self.crosses_seams && period > 0))
    }

    /// The samples that the simulation runs on. Across a seam, the one that repeats the first is left out.
    pub fn grid(&self, context: NodeContext<'_>) -> Grid {
        let (cells, joined) = (self.cells(context), self.joined_axes(context));
        let (whole, period) = (context.world.whole(cells), context.world.period(cells));
        let size = [0, 1].map(|axis| if joined[axis] { period[axis] } else { whole.size[axis] });
        self.patch(context).unwrap_or(Grid { size, ..whole })
    }

    /// A note for the report, unless the simulation covers the world as any finer build's would.
    pub(super) fn note(&self, context: NodeContext<'_>) -> Option<String> {
        let cells = self.cells(context);
        let message = if cells < self.model.own_cells(context, false).unwrap_or(context.requested_level()) {
            let enough = if context.requested_level() > MOST_PREVIEW_CELLS { context.requested_level() } else { 0 };
            let resolution = enough.max(LEAST_PREVIEW_CELLS) + 1;
            format!("it ran as a draft on a coarser grid; from resolution {resolution} up, the result differs")
        } else {
            self.patch(context)?;
            "the world is too large to simulate whole, so the terrain does not steer the result".to_owned()
        };
        Some(context.node.place.with_message(message).to_string())
    }

    /// The number of steps in a run that is not stopped early.
    pub fn length(&self, context: NodeContext<'_>) -> u32 {
        self.model.length(context, self.grid(context)).round() as u32
    }

    /// Solver steps for each requested step. `steps` counts on the level that `cell_size` asks for, so that a coarser
    /// build or a draft stops at the same moment.
    fn steps_per_requested_step(&self, context: NodeContext<'_>) -> f64 {
        let counted = self.model.length(context, context.world.whole(context.requested_level())).round();
        let is_scaled = (context.node.draft || context.params::<Params>().cell_size.is_some()) && counted > 0.0;
        if is_scaled { f64::from(self.length(context)) / counted } else { 1.0 }
    }

    /// The step at which a build stops.
    pub fn end(&self, context: NodeContext<'_>) -> u32 {
        let Params { steps, .. } = context.params();
        steps.map_or(self.length(context), |steps| (steps * self.steps_per_requested_step(context)).round() as u32)
    }

    /// The parameter values that make a build stop at `step`, and keep it on this level at any finer resolution.
    #[cfg(feature = "editor")]
    pub fn stop_at(&self, context: NodeContext<'_>, step: u32) -> Vec<(&'static str, f64)> {
        let (grid, step) = (self.grid(context), f64::from(step));
        // Setting `cell_size` would then change the result, so only the steps are set.
        let has_own_cells = self.model.own_cells(context, false).is_some();
        if has_own_cells || (self.model.depends_on_requested_level() && grid.cells != context.requested_level()) {
            return vec![("steps", (step / self.steps_per_requested_step(context).max(1e-9)).round().min(MAX_STEPS))];
        }
        // The cell size is rounded to three significant digits.
        let scale = 10f64.powf(2.0 - context.cell_m(grid).log10().floor());
        let cell_m = ((context.cell_m(grid) * scale).round() / scale).max(LEAST_CELL_M);
        let pinned = Some(("cell_size", cell_m)).filter(|_| context.world.level_near(cell_m) == grid.cells);
        [("steps", step.min(MAX_STEPS))].into_iter().chain(pinned).collect()
    }

    pub fn pace(&self, context: NodeContext<'_>) -> Option<pour::Pace> {
        self.model.span_m(context).map(|span_m| pour::Pace::new(context, self.grid(context), span_m))
    }

    /// Finds sources that are outside the world or too strong, and runs that are too long.
    pub(super) fn check(&self, context: NodeContext<'_>) -> Vec<Fault> {
        let mut faults = Vec::new();
        if let Some(((param, sources), pace)) = context.sources().zip(self.pace(context)) {
            let reasons =
                sources.iter().zip(1..).filter_map(|(source, number)| Some((number, pace.check(source).err()?)));
            faults.extend(
                reasons.map(|(number, reason)| context.node.fault_in(param, format!("source {number}: {reason}"))),
            );
        }
        let steps = self.model.length(context, self.grid(context));
        if steps > MAX_STEPS {
            let message = format!(
                "the run needs {steps:.0} steps to stay stable, more than the limit of {MAX_STEPS}; shorten it, or \
                 raise `cell_size`"
            );
            faults.push(context.node.fault_in(self.length_param, message));
        }
        faults
    }

    pub(super) fn warnings(&self, context: NodeContext<'_>, usage: &Usage<'_>) -> Vec<String> {
        let (world, cell_m) = (context.world, context.cell_m(self.grid(context)));
        let is_much_finer = |spacing_m: &f64| cell_m >= MUCH_COARSER * spacing_m;
        let finest_m = is_much_finer(&world.cell_m(world.resolution - 1)).then(usage.finest_data_m).flatten();
        let takes_cell_size = self.model.own_cells(context, false).is_none();
        let coarse = finest_m.filter(|finest_m| takes_cell_size && is_much_finer(finest_m)).map(|finest_m| {
            format!(
                "it runs on cells of {cell_m:.1} m, but its imported input has samples {finest_m:.1} m apart; lower \
                 `cell_size` to use them"
            )
        });
        let messages = coarse.into_iter().chain(self.model.warning(context).map(str::to_owned));
        messages.map(|message| context.node.place.with_message(message).to_string()).collect()
    }

    pub(super) fn crosses_seams(&self) -> bool {
        self.crosses_seams
    }

    /// A run before its first step. `job` is the job for the node's state.
    pub fn start(&self, job: &mut Job<'_, '_>) -> Result<Run> {
        Run::new(self, job)
    }
}

impl Levelled for Stepped {
    const SINGLE_SCALE: bool = true;

    fn outputs(&self) -> &[(&str, Output)] {
        self.outputs
    }

    fn state_planes(&self, _: NodeContext<'_>, _: u32) -> Vec<&'static str> {
        self.state.into()
    }

    fn fills_hollows(&self) -> bool {
        matches!(self.cover, Some((Cover::Sand, _)))
    }

    fn makes_own_ground(&self, context: NodeContext<'_>) -> bool {
        self.model.makes_own_ground(context)
    }

    fn first_level(&self, context: NodeContext<'_>) -> u32 {
        self.cells(context)
    }

    fn levels(&self, context: NodeContext<'_>) -> [u32; 2] {
        [self.cells(context); 2]
    }

    fn stepped(&self) -> Option<&Stepped> {
        Some(self)
    }

    fn solve(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        let (mut run, end) = (self.start(job)?, job.iterations(self.end(job.context), DRY_RUN_STEPS));
        while run.steps < end {
            run.step(job.gpu)?;
            if run.steps % (end / PROGRESS_REPORTS).max(1) == 0 {
                (job.progress)(run.steps as f32 / end as f32);
            }
        }
        run.count(job.gpu, journal::AFTER)?;
        run.state(job.gpu)
    }
}
