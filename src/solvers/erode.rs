//! `erode`: rivers, sediment and talus together, from coarse to fine. `docs/erosion.md` describes the method.

use serde::Deserialize;

use super::levels::{CHANGE, Levelled, Output, SOIL_CHANGE};
use super::pass::Pass;
use super::routing::{Router, WIDE};
use super::{Job, Need, NodeContext, Solver, journal};
use crate::gpu::{Buffer, Commands, Field};
use crate::{Grid, Result};

/// Main valleys come out about this many cells of the first level apart.
const CELLS_PER_FEATURE: f64 = 10.0;
const DEFAULT_FIRST_CELLS: u32 = 64;
const LEAST_FIRST_CELLS: u32 = 8;
/// A level's depth is the number of levels before it. The first levels bend the land, so outputs start at this depth.
const SHOWN_DEPTH: u32 = 2;
/// Without reshaping, the first level works as if it were at this depth.
const DETAIL_DEPTH: u32 = 3;
const DETAIL_FIRST_CELLS: u32 = 2048;
/// The work at each depth. Deeper levels use the last entry.
const SCHEDULES: [Schedule; 5] = [
    Schedule { rounds: 16, steps: 2, talus_sweeps: 2, rebound_cells: 16.0 },
    Schedule { rounds: 16, steps: 2, talus_sweeps: 5, rebound_cells: 10.5 },
    Schedule { rounds: 10, steps: 2, talus_sweeps: 4, rebound_cells: 8.0 },
    Schedule { rounds: 5, steps: 2, talus_sweeps: 3, rebound_cells: 6.5 },
    Schedule { rounds: 4, steps: 2, talus_sweeps: 2, rebound_cells: 5.3 },
];
/// Uplifted ground starts with no valleys at all, and needs this many times the rounds.
const UPLIFT_ROUNDS: u32 = 3;
/// For the first 1/n of its rounds, the first level lets sediment fill its hollows before their rims are cut.
const FILLING_DIVISOR: u32 = 8;
const SEDIMENT_SWEEPS: u32 = 6;
/// A breached river falls this many quanta per sample, which is enough to survive rounding to a float.
const BREACH_DROP: u32 = 32;

// Costs of a dispatch, in samples of a simple pass.
const SIMPLE_COST: f64 = 1.0;
const LIGHT_COST: f64 = 2.0;
const NEIGHBOURS_COST: f64 = 4.0;
const TRANSPORT_COST: f64 = 6.0;
const SETUP_COST: f64 = 100.0;
const SUMMARY_COST: f64 = 256.0;

/// The sizes that `summarise` in `erode/survey.wgsl` is written for.
const SUMMARY_THREADS: [u32; 2] = [64, 1];
const SUMMARY_WORDS: u64 = 2;

const FLOW: &str = "flow";
const TALUS: &str = "talus";
/// The state planes of every level.
const RESULTS: [&str; 4] = [CHANGE, SOIL_CHANGE, FLOW, TALUS];
/// The extra state planes of the first level, which every later level reads.
const SURVEY: [&str; 3] = ["steepness", "typical_slope", "lowest"];
/// The extra state plane of the finest whole level, from which blocks take their inflow.
const DRAINAGE: &str = "drainage";
/// Maps that each level computes at its start and then only reads.
const LEVEL_MAPS: [&str; 4] = ["softness", "rock_drop", "floor", "local_slope"];
/// The name of the need for the first level's state.
const FIRST: &str = "first";

#[derive(Deserialize)]
struct Params {
    strength: f64,
    feature_size: Option<f64>,
    reshape: bool,
    drain: bool,
}

struct Schedule {
    /// The rivers are routed again in each round, and then erode for `steps` steps.
    rounds: u32,
    steps: u32,
    talus_sweeps: u32,
    /// The radius over which cut rock rebounds.
    rebound_cells: f64,
}

pub struct Erode;

impl Levelled for Erode {
    const ON_PLANETS: bool = true;

    fn outputs(&self) -> &[(&str, Output)] {
        &[
            ("height", Output::Height(CHANGE)),
            ("soil", Output::Soil(SOIL_CHANGE)),
            ("flow", Output::Raised(FLOW)),
            ("wear", Output::Lowered(CHANGE)),
            ("deposits", Output::Raised(SOIL_CHANGE)),
            ("talus", Output::Raised(TALUS)),
        ]
    }

    fn state_planes(&self, context: NodeContext<'_>, cells: u32) -> Vec<&'static str> {
        let survey = SURVEY.into_iter().filter(|_| cells <= self.levels(context)[0]);
        RESULTS.into_iter().chain(survey).chain((cells == wide_cells(context)).then_some(DRAINAGE)).collect()
    }

    fn is_categorical(&self, plane: &str) -> bool {
        !RESULTS.contains(&plane)
    }

    fn first_level(&self, context: NodeContext<'_>) -> u32 {
        let Params { feature_size, reshape, .. } = context.params();
        let default = if reshape { DEFAULT_FIRST_CELLS } else { DETAIL_FIRST_CELLS };
        feature_size.map_or(default, |size| context.world.level_near(size / CELLS_PER_FEATURE)).max(LEAST_FIRST_CELLS)
    }

    /// A build that is coarser than the first shown level of the defaults is still taken from that level, so that
    /// even a thumbnail shows the same valleys.
    fn levels(&self, context: NodeContext<'_>) -> [u32; 2] {
        let (first, build) = (self.first_level(context), context.world.build_level());
        if let Some(last) = context.planet_level() {
            return [first.min(last), last];
        }
        if !context.params::<Params>().reshape {
            return [first.min((build / 2).max(LEAST_FIRST_CELLS)); 2];
        }
        let first = first.min((build >> SHOWN_DEPTH).max(DEFAULT_FIRST_CELLS));
        // An overview of the whole world must not have to join blocks.
        [first, if context.node.draft { first } else { (first << SHOWN_DEPTH).min(first.max(2 * context.world.block)) }]
    }

    fn earlier_levels(&self, context: NodeContext<'_>, grid: Grid) -> Vec<Need> {
        let mut needs = context.state(FIRST, &SURVEY, context.under(grid, self.levels(context)[0]));
        let wide = wide_cells(context);
        if grid.cells > wide {
            needs.extend(context.state(WIDE, &[DRAINAGE], context.under(grid, wide)));
        }
        needs
    }

    fn solve(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        let (context, wide) = (job.context, wide_cells(job.context));
        let mut pass = job.pass("erode/level.wgsl")?;
        job.inherit(&mut pass);
        job.bind_wide_planes(&mut pass, &[DRAINAGE]);
        job.bind_inflow_ring(&mut pass, wide)?;
        let level = Level::new(job, &mut pass, job.grid.cells / self.levels(context)[0])?;
        bind_survey(job, &mut pass)?;
        pass.choose_quantum(job.gpu)?;
        pass.planes(job.gpu, &["surface", "soil"])?;
        level.erode(job, &mut pass)?;
        pass.write_all(job.gpu, &RESULTS)?;
        pass.run(job.gpu, "finish", NEIGHBOURS_COST)?;
        if job.grid.cells == wide {
            pass.write(job.gpu, DRAINAGE)?;
            pass.run(job.gpu, "describe_drainage", LIGHT_COST)?;
        }
        job.state_written_by(&pass)
    }
}

/// The cells of the finest level that is solved whole.
fn wide_cells(context: NodeContext<'_>) -> u32 {
    Erode.whole_cells(context).unwrap_or_default()
}

/// Binds the first level's survey of the land. On the first level, this computes it.
fn bind_survey(job: &mut Job<'_, '_>, pass: &mut Pass) -> Result<()> {
    if !job.given(FIRST).is_empty() {
        for name in SURVEY {
            job.plane(FIRST, name).inspect(|plane| pass.read_state(name, plane));
        }
        return Ok(());
    }
    pass.args.set("summary", &job.gpu.buffer(SUMMARY_WORDS)?);
    pass.write_all(job.gpu, &SURVEY)?;
    pass.run_threads(job.gpu, "summarise", SUMMARY_THREADS, SUMMARY_COST)?;
    pass.run(job.gpu, "describe", SETUP_COST)?;
    pass.read_written(&SURVEY)
}

/// Fills the surface, the soil and the level's maps.
fn start(job: &mut Job<'_, '_>, pass: &mut Pass) -> Result<()> {
    let mut pass = pass.scope(&["nearest"]);
    if job.context.is_masked() && !pass.is_on_stack() {
        pass.find_nearest(job.gpu)?;
    } else {
        // The shader declares this buffer even if there is no mask to measure from.
        pass.args.set("nearest", &job.gpu.buffer(1)?);
    }
    pass.write_all(job.gpu, &LEVEL_MAPS)?;
    pass.run(job.gpu, "start", SETUP_COST)?;
    pass.read_written(&LEVEL_MAPS)
}

/// The work on one level. Scratch planes are held only while in use, so routing and erosion share their memory.
struct Level {
    depth: u32,
    schedule: &'static Schedule,
    rounds: u32,
    /// Whether the rims of pits are cut, so that the land drains.
    breaches: bool,
    router: Router,
    catchments: Buffer,
    brush_cost: f64,
}

impl Level {
    /// `fineness` is the level's cells divided by those of the first level.
    fn new(job: &mut Job<'_, '_>, pass: &mut Pass, fineness: u32) -> Result<Self> {
        let params: Params = job.context.params();
        let depth = fineness.ilog2() + if params.reshape { 0 } else { DETAIL_DEPTH };
        let schedule = &SCHEDULES[(depth as usize).min(SCHEDULES.len() - 1)];
        let is_uplifting = fineness == 1 && !job.given("uplift").is_empty();
        let rounds =
            if params.strength > 0.0 { schedule.rounds * if is_uplifting { UPLIFT_ROUNDS } else { 1 } } else { 0 };
        pass.args.set("level.depth", depth);
        pass.args.set("level.steps", rounds * schedule.steps);
        pass.args.set("level.fineness", fineness);
        let receivers = pass.plane(job.gpu, &["receiver"])?;
        Ok(Self {
            depth,
            schedule,
            rounds,
            breaches: params.drain && rounds > 0,
            router: Router::new(job, &receivers)?,
            catchments: pass.plane(job.gpu, &["catchment"])?,
            brush_cost: pass.set_brush(schedule.rebound_cells),
        })
    }

    fn erode(mut self, job: &mut Job<'_, '_>, pass: &mut Pass) -> Result<()> {
        let pass = &mut *pass.scratch(job.gpu, &["load"])?;
        start(job, pass)?;
        let (has_inflow, rounds) = (job.has_inflow(), job.iterations(self.rounds, 1));
        let gpu = &mut *job.gpu;
        pass.count(gpu, journal::BEFORE)?;
        for round in 0..rounds {
            self.route(gpu, pass)?;
            if self.breaches && if self.depth == 0 { round > self.rounds / FILLING_DIVISOR } else { round == 0 } {
                self.breach(gpu, pass)?;
            }
            self.run_steps(gpu, pass)?;
            (job.progress)(round as f32 / self.rounds as f32);
        }
        self.route(gpu, pass)?;
        if self.breaches {
            self.breach(gpu, pass)?;
        }
        if has_inflow {
            self.router.find_greatest_inflow(gpu, pass)?;
        }
        pass.run(gpu, "wash_out", SIMPLE_COST)?;
        pass.count(gpu, journal::AFTER)
    }

    fn route(&mut self, gpu: &mut dyn Commands, pass: &mut Pass) -> Result<()> {
        pass.run(gpu, "choose_receivers", NEIGHBOURS_COST)?;
        self.router.drain_pits(gpu, &pass.args.buffer("surface")?, None)?;
        self.router.sum(gpu, &self.catchments)
    }

    fn breach(&mut self, gpu: &mut dyn Commands, pass: &mut Pass) -> Result<()> {
        let mut pass = pass.scratch(gpu, &["breached"])?;
        pass.run(gpu, "start_breach", SIMPLE_COST)?;
        self.router.descend(gpu, &pass.args.buffer("breached")?, BREACH_DROP)?;
        pass.run(gpu, "breach", LIGHT_COST)
    }

    /// Runs the steps between two routings.
    fn run_steps(&self, gpu: &mut dyn Commands, pass: &mut Pass) -> Result<()> {
        let mut pass = pass.scratch(gpu, &["water", "bed_of"])?;
        pass.run(gpu, "start_water", SIMPLE_COST)?;
        for _ in 0..self.schedule.steps {
            Self::carry_sediment(gpu, &mut pass)?;
            self.incise(gpu, &mut pass)?;
            self.slide_talus(gpu, &mut pass)?;
        }
        Ok(())
    }

    fn carry_sediment(gpu: &mut dyn Commands, pass: &mut Pass) -> Result<()> {
        let mut pass = pass.scratch(gpu, &["next_surface", "next_load", "next_water"])?;
        pass.run(gpu, "clear_inflows", SIMPLE_COST)?;
        for _ in 0..SEDIMENT_SWEEPS {
            pass.run(gpu, "carry_sediment", TRANSPORT_COST)?;
            pass.advance(&["surface", "load", "water"]);
        }
        Ok(())
    }

    fn incise(&self, gpu: &mut dyn Commands, pass: &mut Pass) -> Result<()> {
        let pass = pass.scratch(gpu, &["power", "cut", "rebounding"])?;
        // The brush library reads the same plane under its own name.
        let rebounding = pass.args.buffer("rebounding")?;
        let mut pass = pass.and("unspread", &rebounding);
        {
            let mut pass = pass.scratch(gpu, &["graded"])?;
            pass.run(gpu, "measure_power", NEIGHBOURS_COST)?;
            pass.run(gpu, "incise", TRANSPORT_COST)?;
        }
        let half_spread = gpu.buffer(pass.grid.samples() * if pass.is_on_stack() { 2 } else { 1 })?;
        let mut pass = pass.and("half_spread", &half_spread);
        pass.run(gpu, "spread_rebound", self.brush_cost)?;
        pass.run(gpu, "apply_cuts", self.brush_cost)
    }

    fn slide_talus(&self, gpu: &mut dyn Commands, pass: &mut Pass) -> Result<()> {
        let mut pass = pass.scratch(gpu, &["next_surface", "next_soil"])?;
        for _ in 0..self.schedule.talus_sweeps {
            pass.run(gpu, "slide_talus", NEIGHBOURS_COST)?;
            pass.advance(&["surface", "soil"]);
        }
        Ok(())
    }
}
