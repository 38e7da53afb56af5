//! `erode`: rivers, sediment and talus together, from coarse to fine. `docs/erosion.md` has the method.

use super::levels::{Levelled, Output};
use super::pass::Pass;
use super::routing::Router;
use super::{Job, Need, NodeContext, Solver, journal};
use crate::gpu::{Buffer, Field, Recorder};
use crate::{Grid, Result};

const CHANGE: usize = 0;
const SOIL: usize = 1;
const FLOW: usize = 2;
const TALUS: usize = 3;
const STATE: [&str; 4] = ["change", "soil_change", "flow", "talus"];
/// The first level's state goes on with these, and that of the last whole level then with its drainage.
const SURVEY: [&str; 3] = ["steepness", "typical_slope", "lowest"];
const LEVEL_MAPS: [&str; 4] = ["softness", "rock_drop", "floor", "local_slope"];

/// Main valleys come out about this many cells of the first level apart.
const CELLS_TO_A_FEATURE: f64 = 10.0;
const DEFAULT_FIRST_CELLS: u32 = 64;
const LEAST_FIRST_CELLS: u32 = 8;
/// The levels at the first depths bend the land, so outputs start at this depth.
const SHOWN_DEPTH: u32 = 2;
/// Without reshaping, the first level already works as at this depth.
const DETAIL_DEPTH: u32 = 3;
const DETAIL_FIRST_CELLS: u32 = 2048;
const SEDIMENT_SWEEPS: u32 = 6;
/// A breached river falls this many quanta a sample: enough to survive rounding to a float.
const BREACH_DROP: u32 = 32;

/// The work at one depth.
struct Schedule {
    /// The rivers are routed afresh in each round, and then work for `steps` steps.
    rounds: u32,
    steps: u32,
    talus_sweeps: u32,
    /// The radius in cells over which cut rock rebounds.
    rebound: f64,
}

const SCHEDULES: [Schedule; 5] = [
    Schedule { rounds: 16, steps: 2, talus_sweeps: 2, rebound: 16.0 },
    Schedule { rounds: 16, steps: 2, talus_sweeps: 5, rebound: 10.5 },
    Schedule { rounds: 10, steps: 2, talus_sweeps: 4, rebound: 8.0 },
    Schedule { rounds: 5, steps: 2, talus_sweeps: 3, rebound: 6.5 },
    Schedule { rounds: 4, steps: 2, talus_sweeps: 2, rebound: 5.3 },
];
/// Uplifted ground starts with no valleys at all, and needs this many times the rounds.
const UPLIFT_ROUNDS: u32 = 3;

pub struct Erode;

impl Levelled for Erode {
    const PLANES: u64 = 19;
    const FADED_PLANES: usize = STATE.len();
    const ON_PLANETS: bool = true;

    fn outputs(&self) -> &[Output] {
        &[
            Output::Height(CHANGE),
            Output::Soil(SOIL),
            Output::Raised(FLOW),
            Output::Lowered(CHANGE),
            Output::Raised(SOIL),
            Output::Raised(TALUS),
        ]
    }

    fn first_level(&self, context: NodeContext<'_>) -> u32 {
        let default = if context.flag("reshape") { DEFAULT_FIRST_CELLS } else { DETAIL_FIRST_CELLS };
        context
            .optional("feature_size")
            .map_or(default, |size| context.world.level_near(size / CELLS_TO_A_FEATURE))
            .max(LEAST_FIRST_CELLS)
    }

    /// A build coarser than the default's first output is still taken from it, so that even a
    /// thumbnail shows the same valleys.
    fn levels(&self, context: NodeContext<'_>) -> [u32; 2] {
        let (first, build) = (self.first_level(context), context.world.build_level());
        if let Some(last) = context.planet_level() {
            return [first.min(last), last];
        }
        if !context.flag("reshape") {
            return [first.min((build / 2).max(LEAST_FIRST_CELLS)); 2];
        }
        let first = first.min((build >> SHOWN_DEPTH).max(DEFAULT_FIRST_CELLS));
        // An overview of the whole world must not have to join blocks.
        [first, if context.node.draft { first } else { (first << SHOWN_DEPTH).min(first.max(2 * context.world.block)) }]
    }

    fn earlier_levels(&self, context: NodeContext<'_>, grid: Grid) -> Vec<Need> {
        let (wide, drainage) = drainage(context);
        let mut needs = context.state(
            "first",
            STATE.len()..STATE.len() + SURVEY.len(),
            context.under(grid, self.levels(context)[0]),
        );
        if grid.cells > wide {
            needs.extend(context.state("wide", [drainage], context.under(grid, wide)));
        }
        needs
    }

    fn solve(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        let context = job.context;
        let fineness = job.grid.cells / self.levels(context)[0];
        let depth = fineness.ilog2() + if context.flag("reshape") { 0 } else { DETAIL_DEPTH };
        let schedule = &SCHEDULES[(depth as usize).min(SCHEDULES.len() - 1)];
        let uplifting = fineness == 1 && !job.given("uplift").is_empty();
        let rounds = if context.number("strength") > 0.0 {
            schedule.rounds * if uplifting { UPLIFT_ROUNDS } else { 1 }
        } else {
            0
        };

        let mut pass = job.pass("erode/level.wgsl")?;
        pass.args.set("level.depth", depth);
        pass.args.set("level.steps", rounds * schedule.steps);
        pass.args.set("level.fineness", fineness);
        let (wide, drainage) = drainage(context);
        let has_inflow = job.take_inflow(&mut pass, wide, [("drainage", drainage)])?;
        let survey = start(job, &mut pass)?;
        let receivers = pass.plane(job.gpu, &["receiver"])?;
        let catchments = pass.plane(job.gpu, &["catchment"])?;
        let mut level = Level {
            router: Router::new(job, &receivers)?,
            brush_cost: pass.set_brush(schedule.rebound),
            pass,
            catchments,
        };
        let (gpu, drains) = (&mut *job.gpu, context.flag("drain") && rounds > 0);
        for round in 0..rounds {
            level.route(gpu)?;
            // The first level lets sediment fill its hollows a little before their rims are cut.
            if drains && if depth == 0 { round > rounds / 8 } else { round == 0 } {
                level.breach(gpu)?;
            }
            level.work(gpu, schedule)?;
            (job.progress)(round as f32 / rounds as f32);
        }
        level.route(gpu)?;
        if drains {
            level.breach(gpu)?;
        }
        let mut pass = level.pass;
        if has_inflow {
            level.router.find_greatest_inflow(gpu, &mut pass)?;
        }
        pass.run(gpu, "wash_out", 1.0)?;
        pass.count(gpu, journal::AFTER)?;
        pass.release(&["load"]);
        let mut state = pass.write_all(gpu, &STATE)?;
        pass.run(gpu, "finish", 4.0)?;
        state.extend(survey);
        if job.grid.cells == wide {
            state.push(pass.write(gpu, "drainage")?);
            pass.run(gpu, "describe_drainage", 2.0)?;
        }
        Ok(state)
    }
}

/// The cells of the last level that is solved whole, and the position of the drainage in its state.
fn drainage(context: NodeContext<'_>) -> (u32, usize) {
    let wide = Erode.whole_cells(context).unwrap_or_default();
    (wide, STATE.len() + if wide == Erode.levels(context)[0] { SURVEY.len() } else { 0 })
}

/// Sets up the surface and the level's maps. On the first level, gives the survey that it made.
fn start(job: &mut Job<'_, '_>, pass: &mut Pass) -> Result<Vec<Field>> {
    job.inherit(pass);
    let earlier: Vec<_> = (0..SURVEY.len()).filter_map(|index| job.plane("first", STATE.len() + index)).collect();
    let masked = !job.given("mask").is_empty() && !pass.is_on_stack();
    let gpu = &mut *job.gpu;
    let mut survey = Vec::new();
    if earlier.is_empty() {
        pass.args.set("summary", &gpu.buffer(2)?);
        survey = pass.write_all(gpu, &SURVEY)?;
        pass.run_threads(gpu, "summarise", [64, 1], 256.0)?;
        pass.run(gpu, "describe", 100.0)?;
    }
    SURVEY.iter().zip(&survey).for_each(|(name, field)| pass.read(name, field));
    SURVEY.iter().zip(&earlier).for_each(|(name, plane)| pass.read_state(name, plane));
    pass.choose_quantum(gpu)?;
    pass.planes(gpu, &["surface", "soil", "load"])?;
    if masked {
        pass.find_nearest(gpu)?;
    } else {
        pass.args.set("nearest", &gpu.buffer(1)?);
    }
    let maps = pass.write_all(gpu, &LEVEL_MAPS)?;
    pass.run(gpu, "start", 100.0)?;
    pass.release(&["nearest"]);
    LEVEL_MAPS.iter().zip(&maps).for_each(|(name, field)| pass.read(name, field));
    pass.count(gpu, journal::BEFORE)?;
    Ok(survey)
}

/// One level in progress. Scratch planes are held only while in use, so routing and erosion share them.
struct Level {
    pass: Pass,
    router: Router,
    catchments: Buffer,
    brush_cost: f64,
}

impl Level {
    fn route(&mut self, gpu: &mut Recorder<'_>) -> Result<()> {
        self.pass.run(gpu, "choose_receivers", 4.0)?;
        self.router.drain_pits(gpu, &self.pass.args.buffer("surface")?, None)?;
        self.router.sum(gpu, &self.catchments)
    }

    fn breach(&mut self, gpu: &mut Recorder<'_>) -> Result<()> {
        let breached = self.pass.plane(gpu, &["breached"])?;
        self.pass.run(gpu, "start_breach", 1.0)?;
        self.router.descend(gpu, &breached, BREACH_DROP)?;
        self.pass.run(gpu, "breach", 2.0)?;
        self.pass.release(&["breached"]);
        Ok(())
    }

    /// The steps between two routings.
    fn work(&mut self, gpu: &mut Recorder<'_>, schedule: &Schedule) -> Result<()> {
        const SPARE: [&str; 3] = ["next_surface", "next_load", "next_water"];
        let pass = &mut self.pass;
        pass.planes(gpu, &["water", "bed_of"])?;
        pass.run(gpu, "start_water", 1.0)?;
        for _ in 0..schedule.steps {
            pass.planes(gpu, &SPARE)?;
            pass.run(gpu, "clear_inflows", 1.0)?;
            for _ in 0..SEDIMENT_SWEEPS {
                pass.run(gpu, "carry_sediment", 6.0)?;
                pass.advance(&["surface", "load", "water"]);
            }
            pass.release(&SPARE);

            pass.planes(gpu, &["power", "graded", "cut"])?;
            pass.plane(gpu, &["rebounding", "unspread"])?;
            pass.run(gpu, "measure_power", 4.0)?;
            pass.run(gpu, "incise", 6.0)?;
            pass.release(&["graded"]);
            pass.args.set("half_spread", &gpu.buffer(pass.grid.samples() * if pass.is_on_stack() { 2 } else { 1 })?);
            pass.run(gpu, "spread_rebound", self.brush_cost)?;
            pass.run(gpu, "apply_cuts", self.brush_cost)?;
            pass.release(&["power", "cut", "rebounding", "unspread", "half_spread"]);

            pass.planes(gpu, &["next_surface", "next_soil"])?;
            for _ in 0..schedule.talus_sweeps {
                pass.run(gpu, "slide_talus", 4.0)?;
                pass.advance(&["surface", "soil"]);
            }
            pass.release(&["next_surface", "next_soil"]);
        }
        pass.release(&["water", "bed_of"]);
        Ok(())
    }
}
