//! The passes of `erode` on one level. Scratch planes are held only while in use, so the stages share their memory.

use super::{
    DRAINAGE, Erode, FIRST, LANDFORM, NETWORK, Params, RESULTS, STREAMS, SURVEY, VALLEY_MAPS, network_cells, wide_cells,
};
use crate::Result;
use crate::gpu::Commands;
use crate::solvers::levels::Levelled;
use crate::solvers::pass::Pass;
use crate::solvers::routing::Router;
use crate::solvers::{Job, journal};

/// Without reshaping, the first level works as if it were at this depth.
const DETAIL_DEPTH: u32 = 3;
/// The work on a level that forms valleys, by depth. Deeper levels use the last entry.
const SCHEDULES: [Schedule; 5] = [
    Schedule { rounds: 16, sediment_sweeps: 8, slope_cells: 16.0, hold_cells: 32.0 },
    Schedule { rounds: 8, sediment_sweeps: 8, slope_cells: 10.5, hold_cells: 20.0 },
    Schedule { rounds: 6, sediment_sweeps: 8, slope_cells: 8.0, hold_cells: 14.0 },
    Schedule { rounds: 4, sediment_sweeps: 0, slope_cells: 8.0, hold_cells: 9.0 },
    Schedule { rounds: 3, sediment_sweeps: 0, slope_cells: 8.0, hold_cells: 6.0 },
];
/// Coarser weights would show as stripes around a lifted summit.
const BRUSH_BITS: u32 = 15;
const SLOPE_SWEEPS: u32 = 4;
/// One lift may miss a summit's height, because it shares ground with its neighbours.
const SUMMIT_CORRECTIONS: u32 = 3;
const CREST_SWEEPS: u32 = 4;
/// The ground within this many hillslopes moves with a summit, but that radius stays within these limits in cells.
const SUMMIT_HILLSLOPES: f64 = 2.0;
const SUMMIT_CELLS: [f64; 2] = [8.0, 32.0];
/// A breached river falls at least this many quanta per sample, which is enough to survive rounding to a float.
const BREACH_DROP: u32 = 32;

// Costs of a dispatch, in samples of a simple pass.
const SIMPLE_COST: f64 = 1.0;
const LIGHT_COST: f64 = 2.0;
const NEIGHBOURS_COST: f64 = 4.0;
const TRANSPORT_COST: f64 = 6.0;
const GATHER_COST: f64 = 20.0;
const NOISE_COST: f64 = 100.0;
const SUMMARY_COST: f64 = 256.0;

/// The sizes that `summarise` in `erode/survey.wgsl` is written for.
const SUMMARY_THREADS: [u32; 2] = [64, 1];
const SUMMARY_WORDS: u64 = 2;

/// The maps that every level computes at its start and then only reads.
const LEVEL_MAPS: [&str; 4] = ["floor", "ceiling", "mobility", "sharpness"];
/// The further maps of a level that forms valleys.
const SLOPE_MAPS: [&str; 3] = ["wall", "onset", "bed_offset"];

struct Schedule {
    /// The rivers are routed again in each round.
    rounds: u32,
    sediment_sweeps: u32,
    /// The radius over which the land's own steepness is averaged.
    slope_cells: f64,
    /// The radius over which the land keeps its mean height.
    hold_cells: f64,
}

pub(super) struct Level {
    schedule: &'static Schedule,
    summit_cells: f64,
    erodes: bool,
    /// Whether the rims of pits are cut, so that the land drains.
    drains: bool,
    is_first: bool,
    /// Whether outputs are taken from this level.
    is_shown: bool,
    forms_valleys: bool,
    router: Router,
}

impl Level {
    /// Binds everything that the level reads and keeps. A later binding of an input would compile the shader again.
    pub fn new(job: &mut Job<'_, '_>, pass: &mut Pass) -> Result<Self> {
        let (context, cells) = (job.context, job.grid.cells);
        let (params, [first, shown]) = (context.params::<Params>(), Erode.levels(context));
        let (is_first, network) = (cells == first, network_cells(context).min(cells));
        let depth = (cells / first).ilog2() + if params.reshape { 0 } else { DETAIL_DEPTH };
        pass.args.set("level.depth", depth);
        pass.args.set("level.round", 0);
        pass.args.set("level.breach_drop", BREACH_DROP);
        pass.args.set("level.fineness", cells / first);
        pass.args.set("level.network_ratio", f64::from(network) / f64::from(cells));
        job.inherit::<Erode>(pass);
        job.bind_wide_planes(pass, &[DRAINAGE]);
        job.bind_inflow_ring(pass, wide_cells(context))?;
        let network_planes = [&VALLEY_MAPS[..], &STREAMS].concat();
        for (need, planes, is_own) in [(FIRST, &SURVEY[..], is_first), (NETWORK, &network_planes, cells == network)] {
            if is_own {
                bind_own_maps(job.gpu, pass, planes)?;
            } else {
                planes.iter().for_each(|name| _ = job.plane(need, name).inspect(|plane| pass.read_state(name, plane)));
            }
        }
        bind_own_maps(job.gpu, pass, &LEVEL_MAPS)?;
        bind_own_maps(job.gpu, pass, if cells == network { &SLOPE_MAPS } else { &[] })?;
        pass.planes(job.gpu, &["surface", "soil", "catchment"])?;
        let receivers = pass.plane(job.gpu, &["receiver"])?;
        Ok(Self {
            schedule: &SCHEDULES[(depth as usize).min(SCHEDULES.len() - 1)],
            summit_cells: (SUMMIT_HILLSLOPES * params.hillslope / context.cell_m(job.grid))
                .clamp(SUMMIT_CELLS[0], SUMMIT_CELLS[1]),
            erodes: params.strength > 0.0,
            drains: params.drain && params.strength > 0.0,
            is_first,
            is_shown: cells >= shown,
            forms_valleys: cells == network,
            router: Router::new(job, &receivers)?,
        })
    }

    pub fn solve(mut self, job: &mut Job<'_, '_>, pass: &mut Pass) -> Result<()> {
        if self.is_first {
            survey(job.gpu, pass)?;
        }
        pass.choose_quantum(job.gpu)?;
        {
            let pass = &mut *pass.scratch(job.gpu, &["bottom"])?;
            start(job, pass)?;
            pass.count(job.gpu, journal::BEFORE)?;
            match (self.erodes, self.forms_valleys) {
                (true, true) => self.form_valleys(job, pass)?,
                (true, false) => self.cut_gullies(job.gpu, pass)?,
                (false, _) => {}
            }
        }
        let (has_inflow, is_wide) = (job.has_inflow(), job.grid.cells == wide_cells(job.context));
        let gpu = &mut *job.gpu;
        if self.forms_valleys {
            self.route(gpu, pass)?;
            self.breach(gpu, pass)?;
        }
        pass.write_all(gpu, &LANDFORM)?;
        pass.run(gpu, "keep_landform", SIMPLE_COST)?;
        if self.erodes && self.is_shown && !pass.is_on_stack() {
            self.dress(gpu, pass)?;
        } else if !self.forms_valleys {
            self.route(gpu, pass)?;
        }
        if has_inflow {
            self.router.find_greatest_inflow(gpu, pass)?;
        }
        pass.count(gpu, journal::AFTER)?;
        pass.write_all(gpu, &RESULTS)?;
        pass.run(gpu, "finish", NEIGHBOURS_COST)?;
        if is_wide {
            pass.write(gpu, DRAINAGE)?;
            pass.run(gpu, "describe_drainage", LIGHT_COST)?;
        }
        Ok(())
    }

    fn route(&mut self, gpu: &mut dyn Commands, pass: &mut Pass) -> Result<()> {
        pass.run(gpu, "choose_receivers", NEIGHBOURS_COST)?;
        self.router.drain_pits(gpu, &pass.args.buffer("surface")?, None)?;
        self.router.sum(gpu, &pass.args.buffer("catchment")?)
    }

    fn breach(&mut self, gpu: &mut dyn Commands, pass: &mut Pass) -> Result<()> {
        if !self.drains {
            return Ok(());
        }
        let mut pass = pass.scratch(gpu, &["breached"])?;
        pass.run(gpu, "start_breach", SIMPLE_COST)?;
        self.router.descend(gpu, &pass.args.buffer("breached")?, BREACH_DROP)?;
        pass.run(gpu, "breach", LIGHT_COST)
    }

    fn form_valleys(&mut self, job: &mut Job<'_, '_>, pass: &mut Pass) -> Result<()> {
        let (rounds, gpu) = (job.iterations(self.schedule.rounds, 2), &mut *job.gpu);
        let pass = &mut *pass.scratch(gpu, &["held", "load"])?;
        blur(gpu, pass, self.schedule.slope_cells, "square_slopes", ("prepare_slopes", NOISE_COST))?;
        for round in 0..rounds {
            pass.args.set("level.round", round);
            self.route(gpu, pass)?;
            if round == 0 && !self.is_first {
                pass.run(gpu, "restore_rivers", LIGHT_COST)?;
            }
            if round == 0 || self.is_first {
                self.breach(gpu, pass)?;
            }
            grade(gpu, pass)?;
            self.carry_sediment(gpu, pass)?;
            if round + 1 < rounds || !self.is_first {
                blur(gpu, pass, self.schedule.hold_cells, "measure_loss", ("hold", LIGHT_COST))?;
            }
            // Neighbouring summits share this wide lift, and the last round tidies up after it. Narrower ones then
            // correct each summit.
            if round + 2 == rounds {
                hold_summits(gpu, pass, self.summit_cells)?;
            }
            (job.progress)(round as f32 / rounds as f32);
        }
        pass.run(gpu, "roughen", NOISE_COST)?;
        let radius = (self.summit_cells / 2.0).max(SUMMIT_CELLS[0]);
        (0..SUMMIT_CORRECTIONS).try_for_each(|_| hold_summits(gpu, pass, radius))
    }

    fn carry_sediment(&self, gpu: &mut dyn Commands, pass: &mut Pass) -> Result<()> {
        if self.schedule.sediment_sweeps == 0 {
            return Ok(());
        }
        let mut pass = pass.scratch(gpu, &["water", "next_surface", "next_load", "next_water"])?;
        pass.run(gpu, "start_water", SIMPLE_COST)?;
        for _ in 0..self.schedule.sediment_sweeps {
            pass.run(gpu, "carry_sediment", TRANSPORT_COST)?;
            pass.advance(&["surface", "load", "water"]);
        }
        Ok(())
    }

    /// Pits are left alone here: the level before has drained the land, so they are few and shallow.
    fn cut_gullies(&mut self, gpu: &mut dyn Commands, pass: &mut Pass) -> Result<()> {
        {
            let mut pass = pass.scratch(gpu, &["next_surface"])?;
            for _ in 0..CREST_SWEEPS {
                pass.run(gpu, "sharpen_crests", TRANSPORT_COST)?;
                pass.advance(&["surface"]);
            }
        }
        pass.run(gpu, "start_runoff", GATHER_COST)?;
        self.router.sum(gpu, &pass.args.buffer("catchment")?)?;
        let mut pass = pass.scratch(gpu, &["gully"])?;
        pass.run(gpu, "measure_gullies", NEIGHBOURS_COST)?;
        pass.run(gpu, "cut_gullies", NEIGHBOURS_COST)
    }

    /// Adds rock, valley floors and channels to the landform, and then routes and drains the result.
    fn dress(&mut self, gpu: &mut dyn Commands, pass: &mut Pass) -> Result<()> {
        if self.forms_valleys {
            self.map_network(gpu, pass)?;
        }
        {
            let mut pass = pass.scratch(gpu, &["next_surface"])?;
            pass.run(gpu, "dress", 3.0 * NOISE_COST)?;
            pass.advance(&["surface"]);
        }
        pass.run(gpu, "trim_needles", LIGHT_COST)?;
        if !self.drains {
            return self.route(gpu, pass);
        }
        pass.run(gpu, "choose_receivers", NEIGHBOURS_COST)?;
        {
            let mut pass = pass.scratch(gpu, &["brim"])?;
            self.router.drain_pits(gpu, &pass.args.buffer("surface")?, Some(&pass.args.buffer("brim")?))?;
            pass.run(gpu, "fill_pockets", LIGHT_COST)?;
        }
        self.router.sum(gpu, &pass.args.buffer("catchment")?)?;
        self.breach(gpu, pass)
    }

    /// Fills the maps of the valley floors and the streams.
    fn map_network(&mut self, gpu: &mut dyn Commands, pass: &mut Pass) -> Result<()> {
        let mut pass = pass.scratch(gpu, &["donor", "half_width", "bed_height"])?;
        pass.run(gpu, "find_donors", NEIGHBOURS_COST)?;
        pass.run(gpu, "trace_streams", GATHER_COST)?;
        {
            let mut pass = pass.scratch(gpu, &["nearest_river", "fill", "rise", "flooded"])?;
            for entry in ["find_rivers_in_rows", "widen_valleys", "flood_floors", "smooth_floors"] {
                pass.run(gpu, entry, GATHER_COST)?;
            }
        }
        if self.drains {
            self.router.descend(gpu, &pass.args.buffer("bed_height")?, BREACH_DROP)?;
        }
        pass.run(gpu, "store_beds", LIGHT_COST)
    }
}

/// Binds a new field to each of `names`, for one pass to write and later ones to read.
fn bind_own_maps(gpu: &mut dyn Commands, pass: &mut Pass, names: &[&str]) -> Result<()> {
    pass.write_all(gpu, names)?;
    pass.read_written(names)
}

/// Measures the input on the first level.
fn survey(gpu: &mut dyn Commands, pass: &mut Pass) -> Result<()> {
    let mut pass = pass.with("summary", &gpu.buffer(SUMMARY_WORDS)?);
    pass.run_threads(gpu, "summarise", SUMMARY_THREADS, SUMMARY_COST)?;
    pass.run(gpu, "describe", NOISE_COST)?;
    pass.run(gpu, "mark_summits", NOISE_COST)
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
    pass.run(job.gpu, "start", NOISE_COST)
}

/// Blurs the plane `unspread`, which the entry point `source` fills. The entry point `user` reads the result.
fn blur(gpu: &mut dyn Commands, pass: &mut Pass, radius: f64, source: &str, (user, cost): (&str, f64)) -> Result<()> {
    let brush_cost = pass.set_brush(radius, BRUSH_BITS);
    let half_spread = gpu.buffer(pass.grid.samples() * if pass.is_on_stack() { 2 } else { 1 })?;
    // The brush library reads the same plane under its own name.
    let unspread = gpu.buffer(pass.grid.samples())?;
    let mut pass = pass.with("half_spread", &half_spread).and("unblurred", &unspread).and("unspread", &unspread);
    pass.run(gpu, source, LIGHT_COST)?;
    pass.run(gpu, "blur_rows", brush_cost)?;
    pass.run(gpu, user, brush_cost + cost)
}

fn hold_summits(gpu: &mut dyn Commands, pass: &mut Pass, radius: f64) -> Result<()> {
    let mut pass = pass.scratch(gpu, &["lift", "summit_weight"])?;
    blur(gpu, &mut pass, radius, "find_summits", ("weigh_summits", SIMPLE_COST))?;
    blur(gpu, &mut pass, radius, "copy_lifts", ("hold_summits", LIGHT_COST))
}

/// Moves rivers and slopes towards their graded steepness.
fn grade(gpu: &mut dyn Commands, pass: &mut Pass) -> Result<()> {
    let mut pass = pass.scratch(gpu, &["before", "graded", "pace", "next_surface"])?;
    pass.run(gpu, "measure_grade", TRANSPORT_COST)?;
    pass.run(gpu, "grade_rivers", GATHER_COST)?;
    pass.advance(&["surface"]);
    for _ in 0..SLOPE_SWEEPS {
        pass.run(gpu, "grade_slopes", TRANSPORT_COST)?;
        pass.advance(&["surface"]);
    }
    pass.run(gpu, "gather_load", LIGHT_COST)
}
