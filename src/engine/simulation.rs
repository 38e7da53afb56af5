//! A time-stepped node, driven a step at a time by the editor or a game.

use std::collections::HashMap;
use std::fmt;

use super::Engine;
use crate::error::unknown;
use crate::gpu::{Buffer, Field, Recorder};
use crate::graph::{Program, Resolved};
use crate::solvers::stepped::{self, Run, Stepped};
use crate::solvers::{Job, Need, Part, Site, Solver, journal};
use crate::{Control, Error, Fault, Graph, Grid, Ledger, Result, Source, World};

/// A run of `water`, `lava`, `wind`, `snow` or `droplets`, from [`Engine::simulate`].
///
/// Until it is steered, its outputs after `n` steps are those of the node with `steps` set to `n`, bit for
/// bit, however the steps were batched (unless `cell_size` is finer than the build; see `docs/simulations.md`). Only [`Simulation::ledger`], [`Simulation::water_ledger`] and long
/// batches of steps wait for the GPU.
pub struct Simulation {
    setting: Setting,
    run: Run,
    /// The state since the last change.
    state: Option<Vec<Field>>,
    /// What went wrong in the middle of a step, after which the state means nothing.
    failure: Option<Error>,
}

/// The node, and all that it needs of others.
struct Setting {
    world: World,
    node: Resolved,
    stepped: &'static Stepped,
    /// Where outputs are given.
    grid: Grid,
    /// By position in the kind, and window.
    inputs: HashMap<(usize, Grid), Vec<Field>>,
    journal: Buffer,
}

impl Setting {
    fn site(&self) -> Site<'_> {
        Site { world: &self.world, node: &self.node }
    }

    fn job<T>(
        &self,
        gpu: &mut Recorder<'_>,
        part: Part,
        state: &[Field],
        work: impl FnOnce(&mut Job<'_, '_>) -> Result<T>,
    ) -> Result<T> {
        let site = self.site();
        let grid = if part == Part::State { self.stepped.grid(site) } else { self.grid };
        let needs = self.stepped.needs(site, part, grid);
        let fields = |need: &Need| need.input.map_or(state, |input| &self.inputs[&(input, need.grid)]).to_vec();
        let given = needs.iter().map(|need| (need, fields(need))).collect();
        let (files, journal) = (&HashMap::new(), (&self.journal, 0));
        work(&mut Job { site, part, grid, gpu, given, files, journal, memo: &(), progress: &|_| {} })
    }
}

impl Engine {
    /// Evaluates the inputs of a time-stepped node, and gives its run before the first step.
    pub fn simulate(&mut self, graph: &Graph, node: &str) -> Result<Simulation> {
        let program = graph.checked()?;
        let node = program
            .wire(node)
            .map_err(|message| Fault { file: graph.file().map(Into::into), ..Fault::new(message) })?;
        self.simulate_on(
            &program,
            program.real(node).node,
            program.world.grid(program.world.resolution),
            &Control::default(),
        )
    }

    pub(crate) fn simulate_on(
        &mut self,
        program: &Program,
        node: usize,
        grid: Grid,
        control: &Control,
    ) -> Result<Simulation> {
        let (world, node) = (program.world, program.nodes[node].clone());
        let site = Site { world: &world, node: &node };
        let not_stepped =
            "only water, lava, wind, snow and droplets run in steps, and only while they are not bypassed";
        let stepped = stepped::of(&node).ok_or_else(|| node.place.saying(not_stepped))?;
        let outputs = (0..node.kind.outputs.len()).flat_map(|output| stepped.needs(site, Part::Output(output), grid));
        let needs = outputs.chain(stepped.needs(site, Part::State, stepped.grid(site)));
        let wanted: Vec<_> = needs.filter_map(|need| Some((need.input?, need.grid))).collect();
        let targets: Vec<_> = wanted.iter().filter_map(|&(input, grid)| Some((node.inputs[input]?, grid))).collect();
        let inputs = wanted.into_iter().zip(self.run(program, &targets, control)?).collect();
        let place = node.place.clone();
        let started = self.record(control, |gpu| {
            let setting =
                Setting { journal: gpu.zeroed(journal::RECORD_WORDS as u64)?, world, node, stepped, grid, inputs };
            let run = setting.job(gpu, Part::State, &[], |job| stepped.start(job))?;
            gpu.submit()?;
            Ok(Simulation { setting, run, state: None, failure: None })
        });
        started.map_err(|error| error.at(&place))
    }
}

impl Simulation {
    /// The steps taken so far.
    pub fn steps(&self) -> u32 {
        self.run.steps
    }

    /// The steps of the node's whole run. It may be stepped on past them.
    pub fn length(&self) -> u32 {
        self.setting.stepped.length(self.setting.site())
    }

    /// The step at which a build stops.
    pub(crate) fn end(&self) -> u32 {
        self.setting.stepped.end(self.setting.site())
    }

    /// The simulated seconds in a step of `water` or `lava`. The other kinds keep no clock.
    pub fn step_seconds(&self) -> Option<f64> {
        self.setting.stepped.pace(self.setting.site()).map(|pace| pace.step_s())
    }

    /// Takes `count` steps on the engine that made this simulation.
    pub fn step(&mut self, engine: &mut Engine, count: u32) -> Result<()> {
        self.change(engine, |gpu, run| (0..count).try_for_each(|_| run.step(gpu)))
    }

    /// Steps on to `goal`, telling `control` how far it is. If that cancels it, the run can go on later.
    #[cfg(feature = "editor")]
    pub(crate) fn catch_up(&mut self, engine: &mut Engine, goal: u32, control: &Control) -> Result<()> {
        let (node, resolution) =
            (self.setting.node.name.clone(), self.setting.stepped.grid(self.setting.site()).cells + 1);
        self.change(engine, |gpu, run| {
            while run.steps < goal && control.check().is_ok() {
                run.step(gpu)?;
                if run.steps % (goal / 100).max(1) == 0 {
                    control.report(&crate::Progress {
                        node: &node,
                        resolution,
                        fraction: run.steps as f32 / goal as f32,
                    });
                }
            }
            Ok(())
        })?;
        control.check()
    }

    /// Raises a round hill by `metres` at its centre, or digs a pit if that is negative. `centre` is in
    /// metres east and north of the world's.
    pub fn raise(&mut self, engine: &mut Engine, centre: [f64; 2], radius: f64, metres: f64) -> Result<()> {
        if !(centre.iter().chain([&radius, &metres]).all(|number| number.abs() <= 1e12) && radius >= 1e-9) {
            return Err(self.fault("to raise or dig, the centre and height must be finite, and the radius above 0"));
        }
        self.change(engine, |gpu, run| run.raise(gpu, centre, radius, metres))
    }

    /// The graph's springs or vents, and those added since.
    pub fn sources(&self) -> &[Source] {
        &self.run.sources
    }

    /// Opens a spring of `water` or a vent of `lava`, which flows steadily until it is removed.
    pub fn add_source(&mut self, source: Source) -> Result<()> {
        let pace = self.setting.stepped.pace(self.setting.site());
        let pace = pace.ok_or_else(|| self.fault("only water and lava have sources"))?;
        let all = Source::list_value(&[self.sources(), std::slice::from_ref(&source)].concat());
        Source::list(&all).and_then(|_| pace.check(&source)).map_err(|reason| self.fault(reason))?;
        self.run.sources.push(source);
        Ok(())
    }

    /// Closes a source that equals `source`, and says whether there was one.
    pub fn remove_source(&mut self, source: &Source) -> bool {
        let found = self.sources().iter().position(|known| known == source);
        found.map(|index| self.run.sources.remove(index)).is_some()
    }

    /// Puts sources that have been checked in place of all that there are.
    #[cfg(feature = "editor")]
    pub(crate) fn steer(&mut self, sources: Vec<Source>) {
        self.run.sources = sources;
    }

    /// One of the node's outputs as it is now, at the world's resolution. Later steps leave it unchanged.
    pub fn field(&mut self, engine: &mut Engine, output: &str) -> Result<Field> {
        let names = || self.setting.node.kind.outputs.iter().map(|output| &output.name);
        let output =
            names().position(|name| name == output).ok_or_else(|| self.fault(unknown("output", output, names())))?;
        let Self { setting, run, state, failure } = self;
        record(engine, setting, failure, |gpu| {
            let state = if let Some(state) = state { state } else { state.insert(run.state(gpu)?) };
            Ok(setting.job(gpu, Part::Output(output), state, |job| setting.stepped.run(job))?.swap_remove(0))
        })
    }

    /// The account of the ground so far: rock, soil, sand, snow and lava, with all that is on the move.
    pub fn ledger(&mut self, engine: &mut Engine) -> Result<Ledger> {
        self.ledgers(engine)?[0].ok_or_else(|| self.fault("the GPU kept no ledger"))
    }

    /// The account of the water so far, if the node is `water`.
    pub fn water_ledger(&mut self, engine: &mut Engine) -> Result<Option<Ledger>> {
        Ok(self.ledgers(engine)?[1])
    }

    fn ledgers(&mut self, engine: &mut Engine) -> Result<journal::Ledgers> {
        let Self { setting, run, failure, .. } = self;
        let words = record(engine, setting, failure, |gpu| {
            run.count(gpu, journal::AFTER)?;
            gpu.read_words(&setting.journal)
        })?;
        Ok(journal::ledgers(&words, setting.world.cell_m(setting.stepped.grid(setting.site()).cells)))
    }

    fn change(
        &mut self,
        engine: &mut Engine,
        work: impl FnOnce(&mut Recorder<'_>, &mut Run) -> Result<()>,
    ) -> Result<()> {
        self.state = None;
        record(engine, &self.setting, &mut self.failure, |gpu| work(gpu, &mut self.run))
    }

    fn fault(&self, message: impl Into<String>) -> Error {
        self.setting.node.place.saying(message).into()
    }
}

/// Sends `work` to the GPU without waiting for it. If it fails, so does all that follows.
fn record<T>(
    engine: &mut Engine,
    setting: &Setting,
    failure: &mut Option<Error>,
    work: impl FnOnce(&mut Recorder<'_>) -> Result<T>,
) -> Result<T> {
    if !engine.gpu.pool.owns_buffer(&setting.journal) {
        return Err(Error::Gpu("this simulation was made by another engine".to_owned()));
    }
    failure.clone().map_or(Ok(()), Err)?;
    let sent = engine.record(&Control::default(), |gpu| work(gpu).and_then(|value| gpu.submit().map(|()| value)));
    sent.map_err(|error| failure.insert(error.at(&setting.node.place)).clone())
}

impl fmt::Debug for Simulation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut shown = f.debug_struct("Simulation");
        shown.field("node", &self.setting.node.name).field("steps", &self.steps()).finish_non_exhaustive()
    }
}
